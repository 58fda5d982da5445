"""What a kind of data must define, and what the engine may ask of its source."""

import math
from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, ClassVar, Self

import numpy as np

from overfit.core.batch import Array, Batch, TestSet
from overfit.core.block import Block, Count, Number, key
from overfit.core.errors import InputError
from overfit.core.layout import Layout
from overfit.core.registry import Definition
from overfit.core.streams import Streams
from overfit.data.splits import Validation


@dataclass(frozen=True)
class Draw:
    """The data of some trials."""

    batch: Batch
    # Given that the hypotheses are polynomials of at most this degree (None: anything), the
    # cheapest test set that gives their Eout. Absent when there is nothing to test on.
    test: Callable[[int | None], TestSet] | None = None
    # Where `test` is a quadrature that holds for squared error only: rows for any other error.
    fresh: Callable[[], TestSet] | None = None
    target: Callable[[Array], Array] | None = None  # f: (1, M, d) → (T or 1, M, R)
    twin: Callable[[], Batch] | None = None  # other rows from the same targets

    def test_rows(self, squared: bool) -> TestSet | None:
        """The rows whose mean error is Eout, unless a quadrature gives it."""
        if self.fresh:
            return None if squared else self.fresh()
        return self.test and self.test(None)


class Source(ABC):
    """Draws data sets, and says what it offers. It is pickled to workers with all that it needs."""

    layout: Layout
    rows: int  # N; with groups, roughly
    box: Array | None = None  # (d, 2): the range of each input, for drawing

    synthetic = True  # whether Eout is known, and so may say which point is best
    given = False  # whether trials are repeats on the same rows, not independent data sets
    grouped = False  # whether fold sizes differ between trials, which are then drawn one by one
    in_time_order = False  # whether held-out rows come after the training rows
    random_target = False  # whether every trial has a target of its own
    has_twins = False  # whether a draw has a `twin`, which bias and variance need
    gaps: Sequence[int] = ()  # the inputs that are NaN in some rows, which each fit fills
    noise_variances: Array | None = None  # σ² of each output, (R,), where it is known

    # What a source that reads files has found out.
    filled: "Data | None" = None  # its block, with what the files settled
    header: Sequence[str] = ()  # the columns by which new rows can be read, for `predict`
    reading: Mapping[str, Any] = {}  # and JSON values that say how
    dates: Sequence[str] = ()  # the columns that hold dates
    hashes: Mapping[str, str] = {}
    notes: Sequence[str] = ()
    warnings: Sequence[str] = ()

    @abstractmethod
    def draw(self, streams: Streams) -> Draw: ...

    @property
    def footprint(self) -> int:
        """Roughly how many numbers one trial's draw holds."""
        return self.rows * (len(self.layout.names) + 2)

    def check_classes(self, validation: Validation | None) -> None:  # noqa: B027
        """Refuse a class that is too rare to be trained on whichever rows are held out."""


@dataclass(frozen=True)
class Needs:
    """What the rest of a config asks of its data."""

    classes: bool = False  # whether a target of numbers holds class labels
    formulas: Sequence[str] | None = None  # all that the models read, if they say
    outputs: Sequence[Any] = ()  # blocks that differ only in `target_keys`, to be drawn together
    memory: float = math.inf  # in GB, past which a trial will be refused


class Data(Definition, Block):
    """The `data` block of a config."""

    registry: ClassVar[dict[str, Any]] = {}
    # The keys that change y and leave x alone, so that one fit may serve many of their values.
    target_keys: ClassVar[tuple[str, ...]] = ()

    @abstractmethod
    def source(self, needs: Needs) -> Source: ...

    def with_defaults(self) -> Self:
        """Filled in, or an InputError for what can be refused before any row is read or drawn."""
        return self

    def idle(self) -> dict[str, str]:
        """Dotted keys that have no effect here, each with what it would need."""
        return {}


class Drawn(Data):
    """Data that the code draws. Given rows may stand in for the training rows, and keep an Eout."""

    n: Count | None = key("Training rows to draw.", None, symbol="N")
    rows: list[list[Number]] | None = key(
        "Given [x, y] rows, in place of `n`. Classes count from 0.", None, min_length=1
    )

    def with_defaults(self) -> Self:
        if (self.n is None) == (self.rows is None):
            raise InputError("Give one of `n` and `rows`.", "data.n")
        return self

    def given_rows(self, layout: Layout) -> Array | None:
        """(N, d + 1)."""
        if self.rows is None:
            return None
        width, classes = len(layout.names) + 1, range(len(layout.classes))
        for number, row in enumerate(self.rows):
            if len(row) != width:
                message = f"Give each row {width} numbers, with {layout.target} last."
                raise InputError(message, f"data.rows.{number}")
            if classes and row[-1] not in classes:
                message = f"The last number is the class. Use 0 to {classes[-1]}."
                raise InputError(message, f"data.rows.{number}")
        return np.array(self.rows)
