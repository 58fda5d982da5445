"""One learner on one source of data: the unit that the engine evaluates."""

from dataclasses import dataclass, replace
from functools import cached_property
from itertools import product
from typing import Any

import numpy as np

from overfit.config.schema import Config
from overfit.core import limits
from overfit.core.batch import COPIES, Array, Batch
from overfit.core.errors import InputError
from overfit.core.layout import widest
from overfit.core.streams import Streams
from overfit.data.source import Data, Draw, Source
from overfit.data.splits import DEFAULT_FOLDS, Validation, most_folds, outer_split, split
from overfit.models.learner import WORKSPACE, Learner
from overfit.models.losses import ErrorMeasure
from overfit.models.model import Setup

_BATCH_SIZES = (1000, 500, 200, 100, 50, 25, 20, 10, 5, 4, 2)
_OUTER_FOLDS = 5
_GRID = {1: 121, 2: 33}  # points along each input on which hypotheses are drawn
_OTHER_BYTES = 600_000_000  # for Python, its libraries and the tables


@dataclass(frozen=True, eq=False)
class Job:
    """It covers G · K points of the sweep: G targets that share their inputs, each along a path."""

    setup: Setup  # at its first point; the rest of the path is in `learner.axis`
    source: Source
    learner: Learner
    variant: str | None
    held: dict[str, Any]  # the swept keys that keep one value at all its points
    targets: list[tuple[dict[str, Any], Data]]  # each target's own swept values, and its block
    points: Array  # (G, K): the rows of the sweep's table
    tested: bool = False  # whether it has an Eout
    grid: Array | None = None  # (M, d): where to record predictions, if they can be drawn
    memory: int = 0  # the bytes that one trial needs

    @property
    def outer_folds(self) -> int:
        return (self.setup.validation and self.setup.validation.nested) or 0

    @property
    def criterion(self) -> str | None:
        """The metric that stands in for the validation error, where no rows are held out."""
        validation = self.setup.validation
        return validation.method if validation and not validation.holds_out else None

    @cached_property
    def error(self) -> ErrorMeasure:
        return self.setup.error_measure(self.source.layout)

    @cached_property
    def batch_size(self) -> int:
        """How many trials are fitted at once. Step noise depends on it, so only the job sets it."""
        if self.source.grouped:
            return 1
        rows = self.source.rows
        footprint = max(self.learner.footprint(rows), self.source.footprint)
        if self.setup.validation:  # all the held-out outputs of a stretch may come at once
            footprint = max(footprint, rows * len(self.targets) * self.learner.axis.stretch)
        sizes = (size for size in _BATCH_SIZES if size <= self.learner.largest_batch)
        return next((size for size in sizes if size * footprint <= WORKSPACE), 1)

    @cached_property
    def rows_at_once(self) -> int:
        """How many rows to predict at a time, to bound memory."""
        outputs = len(self.targets) * self.source.layout.outputs * self.learner.axis.stretch
        return max(WORKSPACE // (self.batch_size * outputs), 256)


def settle(job: Job, config: Config, pilot: Streams, *, choice: bool) -> tuple[Job, Draw]:
    """Draw the first trial, fill in what depends on its rows, and refuse now what cannot work.

    `choice` says whether validation has anything to choose among, apart from the job's own path.
    """
    source = job.source
    _check_memory(job, 0, config)
    draw = source.draw(pilot)
    _check_magnitudes(job, draw.batch)
    # Only the sizes matter to a split, so a long table's inputs need not be shuffled.
    rows, validation, folds = replace(draw.batch, x=draw.batch.x[..., :0]), job.setup.validation, 0
    source.check_classes(validation and validation.model_copy(update={"nested": 0}))
    if validation:
        folds = len(split(rows, validation, source.layout, pilot, "folds")[1])
        choice |= len(job.learner.axis.values[job.learner.axis.eligible]) > 1
        validation = _with_folds(validation, source, rows, pilot, choice and draw.test is None)
    settled = replace(
        job,
        setup=replace(job.setup, data=source.filled or job.setup.data, validation=validation),
        tested=draw.test is not None,
        grid=_grid(source, draw.batch),
        memory=_check_memory(job, folds, config),
    )
    return settled, draw


def _with_folds(
    validation: Validation, source: Source, rows: Batch, pilot: Streams, nest: bool
) -> Validation:
    """With its fold counts. `nest` says whether only outer folds can give an honest error."""
    most = most_folds(rows)
    nested = validation.filled(nested=min(_OUTER_FOLDS, most - source.in_time_order) if nest else 0)
    try:
        inner = _try_nesting(nested, source, rows, pilot)
    except InputError as error:
        if validation.nested:
            message = f"With {validation.nested} outer folds: {error.message} Or set this to 0."
            raise InputError(message, "validation.nested") from None
        nested, inner = validation.filled(nested=0), most
    # Where the count may have to shrink inside an outer fold or another trial, it stays open.
    may_shrink = most < 3 * DEFAULT_FOLDS and (nested.nested or source.grouped)
    if nested.method == "kfold" and not may_shrink and inner >= min(DEFAULT_FOLDS, most):
        return nested.filled(folds=min(DEFAULT_FOLDS, most))
    return nested


def _try_nesting(validation: Validation, source: Source, rows: Batch, pilot: Streams) -> int:
    """The most folds that fit inside every outer fold."""
    if validation.nested == 1:
        raise InputError("Nested validation needs two or more.")
    if validation.nested:
        source.check_classes(validation)
        rows, folds = outer_split(rows, validation, source.layout, pilot)
        rows = rows.take(min(folds, key=lambda fold: fold.train_size).train)
        split(rows, validation, source.layout, pilot, "folds")
    return most_folds(rows)


def _check_memory(job: Job, folds: int, config: Config) -> int:
    rows = 8 * COPIES * job.source.footprint
    fits = job.learner.memory(job.source.rows, folds) * (2 if config.bias_variance else 1)
    if (needed := _OTHER_BYTES + rows + fits) > config.memory * 1e9:
        fewer = "folds, rows, weights or members" if folds > 1 else "rows, weights or members"
        raise InputError(
            f"One trial would need about {needed / 1e9:,.1f} GB, more than the limit of "
            f"{config.memory:g} GB{widest(job.source.layout.columns)}. "
            f"Use fewer {fewer}, or raise this if the machine has room.",
            "memory",
        )
    return needed


def _check_magnitudes(job: Job, batch: Batch) -> None:
    """Of the inputs, the target, and features that are formulas."""
    layout, most = job.source.layout, limits.MAGNITUDE
    checked = [(layout.names, batch.x[0]), ((layout.target,), batch.y[0].reshape(-1, 1))]
    if job.setup.model.formulas:
        terms = job.setup.model.basis_on(layout)
        checked.append((terms.names, terms(batch.x[0, np.isfinite(batch.x[0]).all(1)])))
    for names, values in checked:
        sizes = np.fmax(np.fmax.reduce(values, initial=0), -np.fmin.reduce(values, initial=0))
        for column in np.flatnonzero((sizes > most) | ((sizes > 0) & (sizes < 1 / most))):
            raise InputError(
                f"The largest value of {names[column]} is {sizes[column]:.3g}, outside the "
                f"limit of {1 / most:g} to {most:g}. Change its unit.",
                "data",
            )


def _grid(source: Source, batch: Batch) -> Array | None:
    """Even steps over one or two numeric inputs.

    A curve also takes the first trial's x if they are few, or an interpolant would miss them.
    """
    columns = [column for column in source.layout.columns if not column.gaps_of]
    if source.box is None or len(columns) not in _GRID or any(c.levels for c in columns):
        return None
    steps, (low, high) = np.linspace(0, 1, _GRID[len(columns)]), source.box[: len(columns)].T
    grid = low + (high - low) * np.array(list(product(steps, repeat=len(columns))))
    if len(columns) > 1 or batch.rows > len(steps) // 2:
        return grid
    return np.union1d(grid, np.fmax(batch.x[0, :, :1], low))[:, None]
