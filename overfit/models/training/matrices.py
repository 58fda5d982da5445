"""Matrices for a group of trials, and their product: the one operation that has two forms.

A small network is too little work for a call of BLAS, and its rows are too short for a processor's
vector instructions. So eight trials train side by side, and the eight values of each number lie
next to each other in memory, one in each *lane*. A large network has one lane, and BLAS multiplies.
Everything but the product is a flat loop over numbers, which need not know the difference.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import DTypeLike

from overfit.core.batch import Array
from overfit.models.compiled import compiled
from overfit.models.training.intrinsics import add_product, gemm, gemv, load, store, zeros

# No loop allocates, so numba need not count references, which would cost more than a small
# product does. "contract" lets a·b + c be one instruction.
LOOP: dict[str, Any] = {"_nrt": False, "fastmath": {"contract"}}
INNER = LOOP | {"no_cpython_wrapper": True}  # for those that only other loops call
INLINE = INNER | {"inline": "always"}  # each level of calls would compile the levels below again

_AS_IS, _TRANSPOSED = ord("N"), ord("T")


@dataclass(frozen=True)
class Groups:
    """T trials in groups of `lanes`."""

    count: int
    lanes: int
    dtype: DTypeLike

    @cached_property
    def trials(self) -> Array:
        """The trial in each lane, (groups, lanes). The last trial also fills the spare lanes."""
        slots = np.arange(-(-self.count // self.lanes) * self.lanes)
        return np.minimum(slots, self.count - 1).reshape(-1, self.lanes)

    def pack(self, values: Array | float, size: int) -> Array:
        """(groups, size · lanes), from values that broadcast to (T, size)."""
        [room] = self.room(len(self.trials) * size)
        by_trial = np.broadcast_to(values, (self.count, size))
        room.reshape(-1, size, self.lanes).mT[:] = by_trial[self.trials]
        return room.reshape(len(self.trials), -1)

    def unpack(self, packed: Array) -> Array:
        """The inverse of `pack`, as a copy."""
        by_lane = packed.reshape(len(packed), -1, self.lanes).mT.copy()
        return by_lane.reshape(self.trials.size, -1)[: self.count]

    def room(self, *sizes: int) -> list[Array]:
        """Arrays for so many entries each, placed so that no entry straddles two cache lines."""
        block = np.empty(sum(sizes) * self.lanes + 16, self.dtype)
        start, arrays = -block.ctypes.data % 64 // block.itemsize, []
        for size in sizes:
            arrays.append(block[start : start + size * self.lanes])
            start += size * self.lanes
        return arrays


class Matrix(NamedTuple):
    """Entry (i, j) has its lanes from numbers[i · down + j · across] on."""

    numbers: Array
    rows: int
    columns: int
    down: int
    across: int


@compiled(**INNER)
def matrix(numbers: Array, rows: int, columns: int, lanes: int) -> Matrix:
    """The first of the numbers, row by row."""
    return Matrix(numbers[: rows * columns * lanes], rows, columns, columns * lanes, lanes)


@compiled(**INNER)
def transpose(a: Matrix) -> Matrix:
    return Matrix(a.numbers, a.columns, a.rows, a.across, a.down)


@compiled(**INNER)
def without_first_row(a: Matrix) -> Matrix:
    return Matrix(a.numbers[a.down :], a.rows - 1, a.columns, a.down, a.across)


@compiled(**INNER)
def gather(tables: Array, trials: Array, orders: Array, start: int, room: Matrix) -> Matrix:
    """For each lane's trial t, the rows orders[t, start:] of tables[t]. One table can serve all.

    Without any orders the rows come as they stand, and then a single lane needs no copy of them.
    """
    if len(orders) == 0 and len(trials) == 1 and room.down == room.columns:
        numbers = tables[trials[0] % len(tables), start : start + room.rows].reshape(-1)
        return Matrix(numbers, room.rows, room.columns, room.down, room.across)
    for lane, trial in enumerate(trials):
        table = tables[trial % len(tables)]
        for i in range(room.rows):
            # An unsigned index needs no test for counting from the end.
            row = np.uintp(orders[trial, start + i] if len(orders) else start + i)
            for j in range(room.columns):
                at = np.uintp(i * room.down + j * room.across + lane)
                room.numbers[at] = table[row, np.uintp(j)]
    return room


@compiled(**INNER)
def product(a: Matrix, b: Matrix, out: Matrix) -> None:
    """out = a b in every lane. `out` is stored row by row."""
    one_lane = out.across == 1
    if out.columns < min(out.rows, 2 if one_lane else 4):  # both forms want long rows
        a, b, out = transpose(b), transpose(a), transpose(out)
    if one_lane:
        _by_blas(a, b, out)
    elif a.columns <= 2:
        _of_two_terms(a, b, out)
    else:
        _by_tiles(a, b, out)


@compiled(**INLINE)
def _by_blas(a: Matrix, b: Matrix, out: Matrix) -> None:
    """BLAS reads column by column, so it is asked for the transpose, bᵀaᵀ."""
    one, zero = out.numbers.dtype.type(1), out.numbers.dtype.type(0)
    m, n, k = out.columns, out.rows, a.columns
    a_is, a_step = (_AS_IS, k) if a.down == k else (_TRANSPOSED, n)
    b_is, b_step, b_lines = (_AS_IS, m, k) if b.down == m else (_TRANSPOSED, k, m)
    left, right, result = b.numbers, a.numbers, out.numbers
    if n == 1:
        gemv(result, (b_is, b_step, b_lines, one, left, b_step, right, 1, zero, result, 1))
    else:
        gemm(result, (b_is, a_is, m, n, k, one, left, b_step, right, a_step, zero, result, m))


@compiled(**INLINE)
def _of_two_terms(a: Matrix, b: Matrix, out: Matrix) -> None:
    """As on the way from one input, or back from one output."""
    zero, last = zeros(out), a.columns - 1
    for i in range(out.rows):
        first, second = load(a, i, 0), load(a, i, last) if last else zero
        for j in range(out.columns):
            total = add_product(zero, first, load(b, 0, j))
            store(out, i, j, add_product(total, second, load(b, last, j)))


@compiled(**INLINE)
def _by_tiles(a: Matrix, b: Matrix, out: Matrix) -> None:
    """Two rows by four columns at a time, which stay in registers. At an edge, some repeat."""
    last = out.columns - 1
    for j0 in range(0, out.columns, 4):
        j1, j2, j3 = min(j0 + 1, last), min(j0 + 2, last), min(j0 + 3, last)
        for top in range(0, out.rows, 2):
            low = min(top + 1, out.rows - 1)
            top0 = top1 = top2 = top3 = low0 = low1 = low2 = low3 = zeros(out)
            for k in range(a.columns):
                upper, lower = load(a, top, k), load(a, low, k)
                b0, b1, b2, b3 = load(b, k, j0), load(b, k, j1), load(b, k, j2), load(b, k, j3)
                top0, low0 = add_product(top0, upper, b0), add_product(low0, lower, b0)
                top1, low1 = add_product(top1, upper, b1), add_product(low1, lower, b1)
                top2, low2 = add_product(top2, upper, b2), add_product(low2, lower, b2)
                top3, low3 = add_product(top3, upper, b3), add_product(low3, lower, b3)
            store(out, top, j0, top0), store(out, low, j0, low0)
            store(out, top, j1, top1), store(out, low, j1, low1)
            store(out, top, j2, top2), store(out, low, j2, low2)
            store(out, top, j3, top3), store(out, low, j3, low3)


@compiled(**INNER)
def fill(values: Array, value: float) -> None:
    for i in range(len(values)):
        values[i] = value


@compiled(**INNER)
def copy(values: Array, source: Array) -> None:
    for i in range(len(values)):
        values[i] = source[i]


@compiled(**INNER)
def multiply(values: Array, factors: Array) -> None:
    for i in range(len(values)):
        values[i] *= factors[i]


@compiled(**INNER)
def rescale(values: Array, factor: float, shift: float) -> None:
    a, b = values.dtype.type(factor), values.dtype.type(shift)
    for i in range(len(values)):
        values[i] = a * values[i] + b
