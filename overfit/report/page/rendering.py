"""Filling in the templates. Whatever goes into one is escaped."""

import base64
import re
from functools import cache
from pathlib import PurePath
from typing import Any
from urllib.parse import quote

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup, escape

from overfit.report.scorecard import PLUS_MINUS, is_picture

_MEDIA = {
    ".png": "image/png",
    ".gif": "image/gif",
    ".svg": "image/svg+xml",
    ".pdf": "application/pdf",
}


def render(template: str, **values: Any) -> bytes:
    return _environment().get_template(template).render(values).encode(errors="replace")


@cache
def _environment() -> Environment:
    environment = Environment(
        loader=PackageLoader(__package__),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
    )
    environment.policies["json.dumps_kwargs"] = {"separators": (",", ":"), "allow_nan": False}
    environment.filters |= {"embedded": _embedded, "notated": _notated}
    environment.filters |= {"paragraphs": _paragraphs, "url": _url}
    environment.globals |= {"plus_minus": PLUS_MINUS}
    environment.tests |= {"picture": is_picture}
    return environment


def _embedded(content: bytes, name: str) -> str:
    return f"data:{_MEDIA[PurePath(name).suffix]};base64,{base64.b64encode(content).decode()}"


def _notated(label: str) -> Markup:
    """Our symbols have subscripts, as in Q_f."""
    return Markup(re.sub(r"(?<=\b[EQ])_([a-z]+)", r"<sub>\1</sub>", escape(label)))


def _paragraphs(text: str | None) -> list[str]:
    return [part for part in re.split(r"\n\s*\n", text or "") if part.strip()]


def _url(path: str) -> str:
    return quote(path, errors="replace")
