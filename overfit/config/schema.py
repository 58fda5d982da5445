"""The keys that hold for a whole run. Those of a block are defined beside its mathematics."""

from typing import Annotated, Any, Literal, Self

from pydantic import BeforeValidator, model_validator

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
    as_list,
    key,
)

BEST = "best"  # stands for a key's best value, and for the winner among variants
# The words of a figure's key, which `labels` may replace.
MARKS = (
    *("target", "fit", "mean fit", "single fits", "data", "training", "validation", "lowest"),
    *("validation's choice", "unstable mean", "±1 standard error", "±1 standard deviation"),
    *("no difference", "exactly 0", "a weight becomes exactly 0"),
    *("unconstrained", "solution", "other solutions"),
)


def is_style_file(style: Any) -> bool:
    return str(style).endswith(".mplstyle")


def _one_or_more(kind: Any) -> BeforeValidator:
    return BeforeValidator(as_list, json_schema_input_type=kind | list[kind])


class ReferenceLine(Block):
    """A line to compare with. A bare number or formula stands for `y`."""

    y: FormulaText | None = key("A number, or a formula of keys and columns.", None)
    x: FormulaText | None = key("In place of `y`: where a vertical line stands.", None)
    label: str | None = key("Its name. Default: the formula.", None)

    @model_validator(mode="before")
    @classmethod
    def _bare(cls, line: Any) -> Any:
        return {"y": line} if isinstance(line, str | int | float) else line

    @model_validator(mode="after")
    def _one_direction(self) -> Self:
        if (self.x is None) == (self.y is None):
            raise ValueError("A line needs either `y` or `x`. Give one of them.")
        return self


class Shade(Block):
    """The area between two curves."""

    between: Names = key("Two numbers, formulas, variants or labels of `lines`.")
    label: str | None = key("Its name.", None)

    @model_validator(mode="after")
    def _two_sides(self) -> Self:
        if len(self.between) != 2:
            raise ValueError("An area lies between two curves. Give both, as in [ein, eout].")
        return self


class Figure(Block):
    """A figure to draw. Whatever is left out follows from the sweep."""

    type: Literal["curve", "heatmap", "fits", "weights", "contours"] = key("Its kind.", "curve")
    x: str | None = key("The key, column or formula along the horizontal axis.", None)
    y: Names | None = key("Columns or formulas to draw; for a heat map, the vertical key.", None)
    by: Names | None = key("Keys that get a line or a panel each; a heat map's colour.", None)
    at: dict[str, Any] = key("Values (or lists of them, or `best`) for other keys.", {})
    in_: Literal["curves", "selection"] | None = key(
        "The table to draw. Default: `selection` if validation settles the other keys.",
        None,
        alias="in",
    )
    limits: Interval | None = key("The range of the vertical axis, or of the colours.", None)
    xlimits: Interval | None = key("The range of the horizontal axis.", None)
    xscale: Literal["linear", "log"] | None = key("Default: as the values are spaced.", None)
    yscale: Literal["linear", "log"] | None = key("Default: as the values call for.", None)
    lines: Annotated[list[ReferenceLine], _one_or_more(ReferenceLine | str | float)] = key(
        "Reference lines: numbers, formulas, or {y or x, label}.", []
    )
    shade: Annotated[list[Shade], _one_or_more(Shade)] = key(
        "Shaded areas, each {between: [one curve, another], label}.", []
    )
    title: str | None = key("Default: the config's title.", None)
    xlabel: str | None = key("The label of the horizontal axis.", None)
    ylabel: str | None = key("The label of the vertical axis.", None)
    labels: dict[str, str] | list[str] = key(
        "A name for each `y`, or {column, variant, value or term: its name}.", {}
    )
    math: bool = key("Whether `$...$` in the title and the labels is mathematics.", False)
    file: str | None = key(
        "A file name ending in .png, .svg, .pdf or, for an animation, .gif.",
        None,
        pattern=r"^\w[\w .-]{0,99}\.(png|svg|pdf|gif)$",
    )

    @property
    def animated(self) -> bool:
        return (self.file or "").endswith(".gif")

    @property
    def apart(self) -> list[str]:
        """The keys whose values it tells apart: those in `by`, and those with a list in `at`."""
        listed = [name for name, value in self.at.items() if isinstance(value, list)]
        return [name for name in dict.fromkeys([*(self.by or ()), *listed]) if name != "term"]

    @property
    def names(self) -> dict[str, str]:
        """`labels` as a mapping."""
        if isinstance(self.labels, dict):
            return self.labels
        return dict(zip(self.y or (), self.labels, strict=True))

    @model_validator(mode="after")
    def _keys_agree(self) -> Self:
        if isinstance(self.labels, list) and len(self.labels) != len(self.y or ()):
            raise ValueError("A list of `labels` names each `y`. Match them, or give {old: new}.")
        heights = None if self.type == "heatmap" else self.limits
        for scale, ends in ((self.xscale, self.xlimits), (self.yscale, heights)):
            if scale == "log" and ends and ends[0] <= 0:
                raise ValueError("A logarithmic axis cannot reach 0. Give positive limits.")
        if self.type == "contours" and "log" in (self.xscale, self.yscale):
            raise ValueError("Contours have linear axes. Remove the scale.")
        if self.shade and self.type not in ("curve", "fits"):
            raise ValueError("Only a `curve` and `fits` can be shaded. Remove `shade`.")
        if self.animated and self.type in ("heatmap", "contours"):
            raise ValueError("Only a `curve`, `fits` and `weights` can move. Name a .png file.")
        return self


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
    topic: str | None = key(
        "Its heading in a batch's gallery, after its place there, as in `2.1 Weight decay`. "
        "Default: its folder.",
        None,
    )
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
    style: Names | None = key(
        "The figures' look: matplotlib's style names, `slides`, or .mplstyle files.", None
    )
    figures: list[Figure] | None = key("Default: what the sweep calls for.", None, max_length=50)
    expect: list[Check] = key("Checks on the results.", [])
