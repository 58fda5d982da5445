"""The keys that hold for a whole run. Those of a block are defined beside its mathematics."""

from typing import Any, Literal

from overfit.core import limits
from overfit.core.block import (
    Block,
    FormulaText,
    Integer,
    Interval,
    Names,
    Number,
    Positive,
    Size,
    Whole,
    key,
)

BEST = "best"  # stands for a key's best value, and for the winner among variants


class Figure(Block):
    """A figure to draw. Whatever is left out follows from the sweep."""

    type: Literal["curve", "heatmap", "fits", "weights", "contours"] = key("Its kind.", "curve")
    x: str | None = key("The swept key along the horizontal axis.", None)
    y: Names | None = key("Columns or formulas to draw; for a heat map, the vertical key.", None)
    by: Names | None = key("Keys that get a line or a panel each; a heat map's colour.", None)
    at: dict[str, Any] = key("Values (or lists of them, or `best`) for other keys.", {})
    in_: Literal["curves", "selection"] | None = key(
        "The table to draw. Default: `selection` if validation settles the other keys.",
        None,
        alias="in",
    )
    limits: Interval | None = key("The range of the vertical axis, or of the colours.", None)
    title: str | None = key("Default: the config's title.", None)
    file: str | None = key(
        "A file name ending in .png, .svg or .pdf.",
        None,
        pattern=r"^\w[\w .-]{0,99}\.(png|svg|pdf)$",
    )


class Check(Block):
    """A claim about one row of the results."""

    metric: FormulaText = key("A column, or a formula of columns.")
    in_: Literal["curves", "selection", "weights"] = key("The table.", "curves", alias="in")
    at: dict[str, Any] = key("Picks the row; `best` stands for a key's best value.", {})
    value: Number | None = key("The expected value.", None)
    within: Size | None = key("How far from `value` is still right.", None)
    above: Number | dict[str, Any] | None = key("A lower bound: a number, or another `at`.", None)
    below: Number | dict[str, Any] | None = key("An upper bound: a number, or another `at`.", None)
    claim: str | None = key("The claim in words.", None)
    source: str | None = key("Who published it. Without one, it is a finding of your own.", None)
    printed: Number | None = key("What the source printed, where that is off.", None)


class Config(Block):
    """The keys that hold for a whole run."""

    title: str | None = key("A heading for figures and the page.", None)
    about: str | None = key("A short explanation, shown on the page.", None)
    seed: Whole = key("Fixes every random draw.", 0)
    trials: Integer | None = key(
        "Data sets to draw, or repeats of the split on given rows. "
        "Default: 1000 for exact fits, 20 for trained ones, 1 on given rows.",
        None,
        ge=1,
        le=limits.TRIALS,
    )
    bias_variance: bool = key("Split Eout into bias, variance and noise.", False)
    memory: Positive = key("Gigabytes that one process may need. More is refused at once.", 4.0)
    sweep: dict[str, Any] = key("Key → values. Axes multiply.", {})
    compare: dict[str, dict[str, Any] | None] = key("Variant name → keys to override.", {})
    baseline: dict[str, Any] | None = key("The point that `eout_diff` is measured from.", None)
    figures: list[Figure] | None = key("Default: what the sweep calls for.", None, max_length=50)
    expect: list[Check] = key("Checks on the results.", [])
