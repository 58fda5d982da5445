"""What came of a batch of configs, claim by claim."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

from overfit.report.numbers import with_error
from overfit.results.results import Results

PLUS_MINUS = "± is the tolerance of an expected value, and the standard error of ours."


@dataclass(frozen=True)
class Kind:
    name: str  # as in summary.json
    heading: str
    meaning: str
    expected: str  # what its expected value is called
    verdicts: tuple[str, str]  # if it fails, and if it passes


_KINDS = (
    Kind(
        "published",
        "Published results",
        "A source states these, and we measured them again.",
        "Published",
        ("NOT REPRODUCED", "reproduced"),
    ),
    Kind(
        "misprint",
        "Printed numbers found to be off",
        "A source prints one number, and we find another.",
        "Corrected",
        ("NOT CONFIRMED", "misprint"),
    ),
    Kind(
        "finding",
        "Findings of our own",
        "No source gives these numbers. They hold for the set-up in the config.",
        "Expected",
        ("FAILS", "holds"),
    ),
)


@dataclass(frozen=True)
class Claim:
    """One check, in words."""

    claim: str
    kind: Kind
    source: str
    printed: str
    expected: str
    ours: str
    passed: bool

    @classmethod
    def of(cls, check: dict[str, Any]) -> "Claim":
        printed = "" if check["printed"] is None else f"{check['printed']:g}"
        ours = with_error(check["value"], check["se"]) or "no value"
        [kind] = (kind for kind in _KINDS if kind.name == check["kind"])
        source = check["source"] or ""
        return cls(check["claim"], kind, source, printed, check["expected"], ours, check["passed"])

    @property
    def verdict(self) -> str:
        return self.kind.verdicts[self.passed]

    @property
    def numbers(self) -> str:
        printed = f"printed {self.printed}; " if self.printed else ""
        return f"{printed}{self.kind.expected.lower()} {self.expected}; ours {self.ours}"


@dataclass
class Entry:
    """One config of a batch."""

    name: str
    title: str
    folder: str  # of its results, inside the batch's
    about: str = ""
    topic: str = ""
    claims: list[Claim] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)
    figures: list[str] = field(default_factory=list)
    moved: list[str] | None = None  # None unless it was compared with saved results
    error: str | None = None

    def describe(self, results: Results) -> None:
        self.title, self.about = results.summary["title"], results.config.get("about") or ""
        self.topic = results.config.get("topic") or self.topic
        self.claims = [Claim.of(check) for check in results.summary["checks"]]
        self.warnings = results.summary["warnings"]

    @property
    def status(self) -> int:
        """As an exit status."""
        failed = self.moved or not all(claim.passed for claim in self.claims)
        return 2 if self.error else 1 if failed else 0

    @property
    def picture(self) -> str | None:
        """The main figure, of those that a browser shows as an image."""
        return next(filter(is_picture, self.figures), None)


@dataclass(frozen=True)
class Scorecard:
    entries: list[Entry]

    @property
    def status(self) -> int:
        return max(entry.status for entry in self.entries)

    @property
    def any_ran(self) -> bool:
        return len(self.broken) < len(self.entries)

    @property
    def broken(self) -> list[Entry]:
        return [entry for entry in self.entries if entry.error]

    @property
    def moved(self) -> list[Entry]:
        return [entry for entry in self.entries if entry.moved]

    def by_topic(self) -> dict[str, list[Entry]]:
        """Those that ran, in the order of their topics' numbers. Topics without one come last."""
        topics: dict[str, list[Entry]] = {}
        for entry in sorted(self.entries, key=lambda entry: _numbered(entry.topic)[0]):
            if not entry.error:
                topics.setdefault(_numbered(entry.topic)[1], []).append(entry)
        return topics

    def by_kind(self) -> dict[Kind, list[tuple[Entry, Claim]]]:
        """The kinds that have any claims."""
        claims = [(entry, claim) for entry in self.entries for claim in entry.claims]
        found = {kind: [pair for pair in claims if pair[1].kind is kind] for kind in _KINDS}
        return {kind: own for kind, own in found.items() if own}

    def totals(self) -> Iterator[tuple[str, str, bool]]:
        """What was counted, how many are as they should be, and whether that is all of them."""
        yield _total("Configs", [not entry.error for entry in self.entries], "ran")
        for kind, claims in self.by_kind().items():
            yield _total(kind.heading, [claim.passed for _, claim in claims], "passed")
        if compared := [not entry.moved for entry in self.entries if entry.moved is not None]:
            yield _total("Against the saved results", compared, "unchanged")


def is_picture(file: str) -> bool:
    return not file.endswith(".pdf")


def _numbered(topic: str) -> tuple[list[float], str]:
    """`2.10 Weight decay` as [2, 10] and its words."""
    if found := re.fullmatch(r"(\d+(?:\.\d+)*)\.? +(.+)", topic):
        return [float(part) for part in found[1].split(".")], found[2]
    return [float("inf")], topic


def _total(label: str, outcomes: list[bool], word: str) -> tuple[str, str, bool]:
    return label, f"{sum(outcomes)} of {len(outcomes)} {word}", all(outcomes)
