"""Which rows are held out. Each trial's rows are reordered, so that folds are shared ranges.

A split gives each unit the number of its part and sorts the rows by it. A unit is a row, a
group, or a stretch of time that cannot be cut.
"""

from itertools import pairwise
from typing import Literal

import numpy as np

from overfit.core.batch import Array, Batch, Fold
from overfit.core.block import Block, Integer, Number, Whole, key
from overfit.core.errors import InputError
from overfit.core.layout import Layout, decode_classes
from overfit.core.streams import Streams

DEFAULT_FOLDS = 10


# The keys that belong to one method.
METHOD_OF = {"folds": "kfold", "size": "holdout", "refit": "holdout"}


class Validation(Block):
    """How rows are held out, and how a candidate is chosen on them."""

    method: Literal["holdout", "kfold", "loo", "cp", "bic", "gcv"] | None = key(
        "The last three choose by that column, and hold out no rows. "
        "Default: `holdout` with a `size`, else `kfold`.",
        None,
    )
    size: Number = key(
        "Holdout: a fraction or a count of rows; negative takes the first.", 0.2, symbol="K"
    )
    folds: Integer | None = key(
        "For `kfold`. Default: 10, or as many as the data allow.", None, ge=2
    )
    shuffle: bool = key("Shuffle before splitting, keeping the classes in proportion.", True)
    rule: Literal["min", "one_se"] = key(
        "The lowest error, or the simplest within one standard error of it.", "min"
    )
    refit: bool | None = key(
        "Holdout: fit the choice again on all rows. Default: true, unless a model is trained.", None
    )
    nested: Whole | None = key(
        "Outer folds. Default: 5 for a table with a choice to make and no test rows, else 0.", None
    )

    @property
    def holds_out(self) -> bool:
        return self.method not in ("cp", "bic", "gcv")


def split(
    batch: Batch,
    validation: Validation,
    layout: Layout,
    streams: Streams,
    name: str,
    spare: int = 0,
) -> tuple[Batch, list[Fold]]:
    """The batch in a new order, drawn from the stream `name`, and its folds in that order.

    With groups or times, all trials of the batch must lead to folds of the same sizes.
    The first fold in time trains on at least 1 + `spare` times.
    """
    if not validation.holds_out:
        return batch, []
    _check(batch, validation)
    shuffled = validation.shuffle and validation.method != "loo" and batch.times is None
    noise = streams.uniform(name, batch.rows) if shuffled else None
    labels = decode_classes(batch.y) if shuffled and layout.classes else None
    if batch.groups is None and batch.times is None:
        order, sizes = _split_rows(batch.rows, validation, labels, noise)
    else:
        order, sizes = _split_units(batch, validation, labels, noise, spare)
    if (order != np.arange(batch.rows)).any():
        batch = batch.take(order)
    return batch, _folds(sizes, validation, forward=batch.times is not None)


def outer_split(
    batch: Batch, validation: Validation, layout: Layout, streams: Streams
) -> tuple[Batch, list[Fold]]:
    """The outer folds of nested validation. Where it can, the first has two times to split."""
    outer = Validation(method="kfold", folds=validation.nested, shuffle=validation.shuffle)
    spare = batch.times is not None and most_folds(batch) > (validation.nested or DEFAULT_FOLDS)
    return split(batch, outer, layout, streams, "outer folds", int(spare))


def most_folds(batch: Batch) -> int:
    """The largest number of folds that fits. The earliest time can only be trained on."""
    if batch.groups is None and batch.times is None:
        return batch.rows
    return int(_units(batch, 0).max()) + (batch.times is None)


def _check(batch: Batch, validation: Validation) -> None:
    most = most_folds(batch)
    timed = batch.times is not None
    if timed and batch.groups is not None and most < 1:
        raise InputError(
            "No point in time has every group wholly before or after it, so no split can both "
            "keep groups whole and look only forward. Remove `group` or `time`.",
            "data.group",
        )
    unit = "time" if timed else "row" if batch.groups is None else "group"
    if most + timed < 2:
        message = f"There is only one {unit}, so nothing can be held out. Give more {unit}s."
        raise InputError(message, "validation" if unit == "row" else f"data.{unit}")
    if validation.method == "kfold" and (validation.folds or 0) > most:
        fix = f"Use at most {most}" if most > 1 else "Use `method: holdout`"
        message = f"{validation.folds} folds do not fit {most + timed} {unit}s. {fix}."
        raise InputError(message, "validation.folds")
    if timed and validation.method == "holdout" and validation.size < 0:
        message = "With `time` the held-out rows are the latest. Give a positive size."
        raise InputError(message, "validation.size")


def _fold_count(validation: Validation, most: int) -> int:
    return most if validation.method == "loo" else validation.folds or min(DEFAULT_FOLDS, most)


def _held_rows(validation: Validation, rows: int) -> int:
    size = abs(validation.size)
    if 0 < size < 1:
        return min(max(int(size * rows + 0.5), 1), rows - 1)
    if size % 1 or not 0 < size < rows:
        raise InputError(
            f"Cannot hold out {size:g} of {rows} rows. "
            f"Give a fraction between 0 and 1, or a whole number from 1 to {rows - 1}.",
            "validation.size",
        )
    return int(size)


def _folds(sizes: Array, validation: Validation, forward: bool) -> list[Fold]:
    edges = [0, *np.cumsum(sizes).tolist()]
    parts = list(pairwise(edges))
    if forward:
        return [Fold(start, stop, stop) for start, stop in parts[1:]]
    if validation.method == "holdout":
        parts = [parts[validation.size > 0]]
    return [Fold(start, stop, edges[-1]) for start, stop in parts]


def _split_rows(
    rows: int, validation: Validation, labels: Array | None, noise: Array | None
) -> tuple[Array, Array]:
    """The order of independent rows, for all trials at once, and the size of each part."""
    if validation.method == "holdout":
        in_turn = (np.arange(rows) < _held_rows(validation, rows)) == (validation.size > 0)
        arrange = _interleave
    else:
        in_turn = np.arange(rows) % _fold_count(validation, rows)
        arrange = _line_up
    sizes = np.bincount(in_turn)
    if noise is None:
        return np.arange(rows), sizes
    parts = np.empty(noise.shape, np.min_scalar_type(len(sizes)))  # small types sort by radix
    np.put_along_axis(parts, arrange(labels, noise), in_turn, 1)
    return parts.argsort(kind="stable"), sizes


def _line_up(labels: Array | None, noise: Array) -> Array:
    """A random order, class by class: dealt out like cards, it gives each fold its share."""
    return (noise if labels is None else labels + noise).argsort()


def _interleave(labels: Array | None, noise: Array) -> Array:
    """A random order in which the first n have the classes in proportion, for every n."""
    order = _line_up(labels, noise)
    if labels is None:
        return order
    # Numbering the classes anew in each trial lets one count serve them all.
    own = np.sort(labels) + (labels.max() + 1) * np.arange(len(labels))[:, None]
    counts = np.bincount(own.ravel())
    ranks = np.arange(own.size).reshape(own.shape) - (counts.cumsum() - counts)[own]
    return np.take_along_axis(order, ((ranks + 0.5) / counts[own]).argsort(kind="stable"), 1)


def _split_units(
    batch: Batch, validation: Validation, labels: Array | None, noise: Array | None, spare: int
) -> tuple[Array, Array]:
    """The order of rows that are tied by group or time, and the size of each part."""
    orders = []
    for trial in range(batch.trials):
        units = _units(batch, trial)
        if batch.times is not None:
            sizes = np.bincount(np.maximum(units - spare, 0))
            parts = np.pad(_forward_parts(sizes, validation), (spare, 0))
        elif noise is None:
            parts = _block_parts(np.bincount(units), validation)
        else:
            classes = np.zeros_like(units) if labels is None else labels[trial]
            parts = _random_parts(units, validation, classes, noise[trial])
        within = () if batch.groups is None else (batch.groups[trial],)
        orders.append(np.lexsort((*within, units, parts[units])))
    return np.array(orders), np.bincount(parts[units])


def _units(batch: Batch, trial: int) -> Array:
    """Each row's unit, numbered in the order of time, or else of first appearance."""
    groups = None if batch.groups is None else _renumber(batch.groups[trial])
    if batch.times is None:
        assert groups is not None
        return groups
    times = np.unique(batch.times[trial], return_inverse=True)[1]
    return times if groups is None else _stretches(times, groups)[times]


def _renumber(groups: Array) -> Array:
    _, first, inverse = np.unique(groups, return_index=True, return_inverse=True)
    return first.argsort().argsort()[inverse]


def _stretches(times: Array, groups: Array) -> Array:
    """The stretch of each time. A new one starts where all earlier groups have ended."""
    ends = np.zeros(groups.max() + 1, int)
    np.maximum.at(ends, groups, times)
    reach = np.zeros(times.max() + 1, int)
    np.maximum.at(reach, times, ends[groups])
    closed = np.maximum.accumulate(reach) == np.arange(len(reach))
    return closed.cumsum() - closed


def _forward_parts(sizes: Array, validation: Validation) -> Array:
    """The part of each stretch of time. The first part takes the rows that are left over."""
    rows = sizes.sum()
    if validation.method == "holdout":
        return _cut(sizes, [rows - _held_rows(validation, rows)])
    folds = _fold_count(validation, len(sizes) - 1)
    return _cut(sizes, rows - rows // (folds + 1) * np.arange(folds, 0, -1))


def _block_parts(sizes: Array, validation: Validation) -> Array:
    """The part of each group, without shuffling."""
    rows = sizes.sum()
    if validation.method == "loo":
        return _by_size(np.arange(len(sizes)), sizes)
    if validation.method == "holdout":
        held = _held_rows(validation, rows)
        return _cut(sizes, [rows - held if validation.size > 0 else held])
    folds = _fold_count(validation, len(sizes))
    return _cut(sizes, rows * np.arange(1, folds) / folds)


def _random_parts(groups: Array, validation: Validation, labels: Array, noise: Array) -> Array:
    """The part of each group, drawn so that the parts are alike in size and in classes."""
    sizes = np.bincount(groups)
    noise, parts = noise[: len(sizes)], np.empty_like(sizes)
    rarest, share = _rarest_class(groups, labels)
    if validation.method == "holdout":
        order = _interleave(rarest[None], noise[None])[0]
        # A group with most of the rows comes last, or it would leave little to train on.
        order = order[np.argsort(2 * sizes[order] > len(groups), kind="stable")]
        held = _cut(sizes[order], [_held_rows(validation, len(groups))]) == 0
        parts[order] = held == (validation.size > 0)
        return parts
    # Shares and sizes are rounded, so that chance still decides among similar groups.
    order = np.lexsort((noise, np.log2(sizes).round(), (4 * share).round(), rarest))
    parts[order] = np.arange(len(sizes)) % _fold_count(validation, len(sizes))
    return _by_size(parts, sizes)


def _rarest_class(groups: Array, labels: Array) -> tuple[Array, Array]:
    """For each group, the rank of the rarest class that it has, and that class's share of it."""
    ranks = np.bincount(labels).argsort(kind="stable").argsort()[labels]
    rarest = np.full(groups.max() + 1, ranks.max())
    np.minimum.at(rarest, groups, ranks)
    return rarest, np.bincount(groups, ranks == rarest[groups]) / np.bincount(groups)


def _by_size(parts: Array, sizes: Array) -> Array:
    """The parts renumbered from large to small, so that equal folds can be solved together."""
    return np.argsort(-np.bincount(parts, sizes), kind="stable").argsort()[parts]


def _cut(sizes: Array, wanted: Array | list[int]) -> Array:
    """The part of each unit in a row of them, cut nearest to the `wanted` counts of rows."""
    nearest = np.searchsorted(sizes.cumsum() - sizes / 2, wanted)
    # Cuts that coincide, or lie at an end, are pushed apart until no part is empty.
    steps = np.arange(len(nearest))
    cuts = np.maximum.accumulate(np.clip(nearest - steps, 1, len(sizes) - len(steps))) + steps
    return np.searchsorted(cuts, np.arange(len(sizes)), side="right")
