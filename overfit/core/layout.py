"""What the columns of a batch mean."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import accumulate, pairwise, starmap

import numpy as np

from overfit.core.batch import Array


@dataclass(frozen=True)
class Column:
    """One input as the user knows it. Text takes a 0/1 column of x for each of its levels."""

    name: str
    levels: tuple[str, ...] = ()
    two_valued: bool = False  # a number with at most two values, whose powers add nothing
    gaps_of: str | None = None  # for an indicator, the column whose missing values it marks

    @property
    def names(self) -> tuple[str, ...]:
        return tuple(f"{self.name}={level}" for level in self.levels) or (self.name,)


@dataclass(frozen=True)
class Layout:
    """The inputs and the target of a data source."""

    columns: tuple[Column, ...]
    target: str = "y"
    classes: tuple[str, ...] = ()  # of two, the second is coded +1
    image: tuple[int, int] | None = None  # height and width, when the inputs are pixels

    @classmethod
    def named(cls, *inputs: str, classes: Sequence[str] = ()) -> "Layout":
        return cls(tuple(Column(name) for name in inputs), classes=tuple(classes))

    @classmethod
    def numbered(cls, inputs: int) -> "Layout":
        """Inputs named x, or x1, x2, ..."""
        names = ["x"] if inputs == 1 else [f"x{i + 1}" for i in range(inputs)]
        return cls.named(*names)

    @property
    def names(self) -> tuple[str, ...]:
        """One name for each of the d columns of x."""
        return tuple(name for column in self.columns for name in column.names)

    @property
    def spans(self) -> list[tuple[Column, slice]]:
        """Each column, with where it lies in x."""
        edges = accumulate((len(column.names) for column in self.columns), initial=0)
        return list(zip(self.columns, starmap(slice, pairwise(edges)), strict=True))

    @property
    def outputs(self) -> int:
        return len(self.classes) if len(self.classes) > 2 else 1


def widest(columns: Sequence[Column]) -> str:
    """For a message about size: the category that makes up most of the inputs, if one does."""
    column = max(columns, key=lambda column: len(column.levels), default=Column(""))
    if 2 * len(column.levels) <= sum(len(other.names) for other in columns):
        return ""
    return f": '{column.name}' takes an input for each of its {len(column.levels):,} values"


def encode_classes(labels: Array, classes: int) -> Array:
    """Class numbers (...) as ±1 codes: (..., 1) for two classes, otherwise (..., classes)."""
    coded = np.arange(classes) if classes > 2 else np.array([1])
    return np.where(labels[..., None] == coded, 1.0, -1.0)


def decode_classes(outputs: Array, axis: int = -1) -> Array:
    """The class numbers that codes or scores along `axis` point to."""
    if outputs.shape[axis] > 1:
        return outputs.argmax(axis)
    return (outputs.squeeze(axis) > 0).astype(np.intp)
