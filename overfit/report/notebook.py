"""What `Results` offers in Python: any figure as an object, and itself as a notebook shows it."""

from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from overfit.config.document import from_python
from overfit.core.errors import InputError
from overfit.report.figures import checked, draw, drawn, render
from overfit.report.figures.canvas import Canvas
from overfit.report.page import render_excerpt
from overfit.results.results import Results

if TYPE_CHECKING:
    from matplotlib.figure import Figure


def figure(results: Results, entry: dict[str, Any], ax: Any, style: Any) -> "Figure":
    axes = [] if ax is None else list(np.ravel(ax))
    entry = {name.removesuffix("_"): value for name, value in entry.items()}
    file = Path(entry.pop("file")) if entry.get("file") else None
    if file and axes:
        raise InputError("Your own axes are yours to save. Remove `file` or `ax`.")
    if not entry:
        main = _main(replace(results, config=results.config | {"style": None}))
        if main is None:
            raise InputError("This run has nothing to draw. Add a `sweep` or a `compare`.")
        entry = main.spec.model_dump(by_alias=True, exclude_defaults=True)
    entry["file"] = file and f"figure{file.suffix}"
    config = checked(results, [from_python(entry)], from_python(style) or None)
    canvas = draw(
        results, (config.figures or [])[0], axes, None if style is None else config.style or []
    )
    if file:
        file.write_bytes(render(canvas, file.name))
    return canvas.figure


def as_html(results: Results) -> str:
    """The main figure, and the tables that the terminal shows."""
    main = _main(results)
    name = "figure.gif" if main and main.spec.animated else "figure.png"
    return render_excerpt(results, {name: render(main, name)} if main else {})


def _main(results: Results) -> Canvas | None:
    """`figures: []` only asks that none be written."""
    config = results.config | {"figures": results.config.get("figures") or None}
    return next(drawn(replace(results, config=config)), None)
