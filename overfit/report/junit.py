"""The scorecard as JUnit XML: a suite for each config, and a test for each claim.

Its file may replace an earlier report, and nothing else.
"""

import os
import re
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from xml.etree.ElementTree import Element, ParseError, SubElement, XMLPullParser, indent, tostring

from overfit.core.errors import InputError
from overfit.report.scorecard import Entry, Scorecard
from overfit.results.folder import check_writable

# XML 1.0 has no way to write these, even escaped.
_ILLEGAL = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")
_ENOUGH_TO_TELL = 4096


def check_junit(file: Path) -> None:
    """Refuse, before any computing, what `write_junit` would."""
    with _writing(file):
        if file.exists() and not _replaceable(file):
            message = "This is not a JUnit report, so it will not be replaced."
            raise InputError(f"{message} Give --junit another file.", place=str(file))
        try:
            check_writable(file.parent)
        except InputError as error:
            raise error.__cause__ or error from None


def write_junit(scorecard: Scorecard, file: Path) -> None:
    """Whole or not at all, since half a report would not be recognised as one."""
    check_junit(file)
    with _writing(file):
        file.parent.mkdir(parents=True, exist_ok=True)
        draft = file.with_name(f".overfit-{os.getpid()}.xml")
        try:
            draft.write_bytes(as_junit(scorecard))
            draft.replace(file)
        finally:
            draft.unlink(missing_ok=True)


def _replaceable(file: Path) -> bool:
    if not file.is_file() or file.is_symlink():
        return False
    with file.open("rb") as stream:
        beginning = stream.read(_ENOUGH_TO_TELL)
    return not beginning or is_junit(beginning)


@contextmanager
def _writing(file: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        message = f"Cannot write the report here ({error.strerror}). Give --junit another file."
        raise InputError(message, place=str(file)) from error


def as_junit(scorecard: Scorecard) -> bytes:
    root = Element("testsuites", name="overfit")
    for entry in scorecard.entries:
        suite = SubElement(root, "testsuite", name=entry.name)
        suite.extend(list(_cases(entry)))
        _number_namesakes(suite)
        _count(suite)
    _count(root)
    indent(root)
    xml = _ILLEGAL.sub("\ufffd", tostring(root, encoding="unicode"))
    return f'<?xml version="1.0" encoding="utf-8"?>\n{xml}\n'.encode()


def is_junit(beginning: bytes) -> bool:
    """Whether a file that begins so is a JUnit report."""
    parser: XMLPullParser[Element] = XMLPullParser(["start"])
    try:
        parser.feed(beginning)
        _, root = next(parser.read_events())  # type: ignore[misc]
    except (ParseError, StopIteration, ValueError, LookupError):
        return False
    return isinstance(root, Element) and root.tag in ("testsuites", "testsuite")


def _cases(entry: Entry) -> Iterator[Element]:
    yield _case(entry.name, "runs", "error" if entry.error else None, entry.error or "")
    for claim in entry.claims:
        source = f" ({claim.source})" if claim.source else ""
        details = f"{claim.verdict}: {claim.numbers}{source}"
        outcome = "system-out" if claim.passed else "failure"
        yield _case(f"{entry.name}.{claim.kind.name}", claim.claim, outcome, details)
    if entry.moved is not None:
        failure, moved = "failure" if entry.moved else None, "\n".join(entry.moved)
        yield _case(entry.name, "agrees with the saved results", failure, moved)


def _case(group: str, name: str, outcome: str | None, details: str) -> Element:
    case = Element("testcase", classname=group, name=name)
    if outcome:
        message = {} if outcome == "system-out" else {"message": details.partition("\n")[0]}
        SubElement(case, outcome, message).text = details
    return case


def _number_namesakes(suite: Element) -> None:
    """A CI server tells tests apart by their names, and two claims may have the same words."""
    seen: Counter[str] = Counter()
    for case in suite:
        name = case.attrib["name"]
        seen[name] += 1
        if seen[name] > 1:
            case.set("name", f"{name} ({seen[name]})")


def _count(group: Element) -> None:
    for total, tag in (("tests", "testcase"), ("failures", "failure"), ("errors", "error")):
        group.set(total, str(len(group.findall(f".//{tag}"))))
