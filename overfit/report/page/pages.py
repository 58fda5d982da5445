"""What goes into each page."""

from collections.abc import Mapping
from pathlib import Path

from overfit.config.resolved import with_files
from overfit.config.yaml import dump_yaml
from overfit.report.digest import Digest, around_the_best, choices, headline
from overfit.report.page.explorer import explorer
from overfit.report.page.rendering import render
from overfit.report.scorecard import Claim, Scorecard
from overfit.results.results import TABLES, Results


def render_page(
    results: Results, figures: Mapping[str, bytes], gallery: str | None = None
) -> bytes:
    """Everything about one run, in one file. It links to the tables beside it, and a `gallery`."""
    return render(
        "report.html",
        summary=results.summary,
        about=results.config.get("about"),
        headline=headline(results),
        gallery=gallery,
        tables=[f"{name}.csv" for name in TABLES if getattr(results, name).size],
        explorer=explorer(results) if results.curves.size > 1 else None,
        digests=_digests(results),
        objectives=_objectives(results),
        figures=figures,
        claims=[Claim.of(check) for check in results.summary["checks"]],
        # A page is passed around, and should not give away where its author keeps files.
        config=dump_yaml(with_files(results.config, lambda name: Path(name).name)),
    )


def render_live(title: str, about: str | None) -> bytes:
    """The same charts and controls with no numbers yet, which the engine will send."""
    return render("live.html", title=title, about=about)


def render_excerpt(results: Results, figures: Mapping[str, bytes]) -> str:
    """The figures and the tables alone, for a notebook's cell."""
    parts = {"headline": headline(results), "digests": _digests(results), "figures": figures}
    return render("excerpt.html", summary=results.summary, **parts).decode()


def render_index(scorecard: Scorecard, page: str) -> bytes:
    """A batch's gallery and scorecard. `page` is the name of each run's own page."""
    return render("index.html", scorecard=scorecard, page=page)


def _digests(results: Results) -> list[Digest]:
    best = [] if "verdict" in results.summary else [around_the_best(results)]
    return best + ([choices(results)] if results.selection.size else [])


def _objectives(results: Results) -> dict[str, list[str]]:
    """Each objective, with the variants that have it."""
    variants: dict[str, list[str]] = {}
    for each in results.summary["objectives"]:
        variants.setdefault(each["objective"], []).extend(filter(None, [each["variant"]]))
    return variants
