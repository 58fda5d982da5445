"""Exact fits with one output, in which the levels of a category have no columns.

The weights are those of q features, the bias first, and then those of L levels.
"""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from overfit.core.batch import Array
from overfit.models.losses import log_probabilities
from overfit.models.solvers.least_squares import householder, negligible
from overfit.models.solvers.levels import LEVEL
from overfit.models.solvers.logistic import is_separable, towards_a_minimum, with_every_class
from overfit.models.solvers.search import Search


@dataclass(frozen=True)
class Grouped:
    """One trial's rows, sorted by level."""

    z: Array  # (n, q)
    y: Array  # (n,)
    lengths: Array  # (q,), which the features' rounding errors are relative to
    counts: Array  # (L,): the rows of each level. Any after those have none.
    stretch: Array  # (L,): a level's weight is this times what it adds to its rows
    importance: Array  # γ, (q + L,)

    @property
    def starts(self) -> Array:
        return self.counts.cumsum() - self.counts

    def sums(self, values: Array) -> Array:
        """Of each level, (L, any) from (n, any)."""
        return np.add.reduceat(values[: self.counts.sum()], self.starts)

    def less(self, values: Array, by_level: Array) -> Array:
        """Values (n, any), less those (L, any) of each row's level."""
        values = values.copy()
        values[: self.counts.sum()] -= by_level.repeat(self.counts, axis=0)
        return values

    def reduced(self) -> Self:
        """For squared loss: each level's mean as one row, then an R factor of the deviations."""
        table, root = np.column_stack([self.z, self.y]), np.sqrt(self.counts)
        means = self.sums(table) / self.counts[:, None]
        table = np.vstack([means * root[:, None], householder(self.less(table, means))])
        ones, stretch = np.ones_like(self.counts), self.stretch / root
        return replace(self, z=table[:, :-1], y=table[:, -1], counts=ones, stretch=stretch)


def solve(
    rows: Grouped, squared: bool, l1: float, lambdas: Array, *, diagnose: bool
) -> tuple[Array, dict[str, Array]]:
    """Minimise Σ loss + λ Σ γ (l1 |w| + (1 − l1) w²). At λ = 0, l1 must be 0 too.

    Gives the weights (q + L, K), and diagnostics (K,) as a `Solution` has them.
    """
    q, zero = rows.z.shape[1], lambdas == 0
    centre, unit = (rows.y.mean(), rows.y.std() or 1.0) if squared else (0.0, 1.0)
    if squared:  # the search ends at a decrement that suits a target of about 1
        rows = replace(rows, y=(rows.y - centre) / unit).reduced()
    stretch = np.append(np.ones(q), rows.stretch)
    half = 0.5 if squared else 1.0  # the search halves a squared loss
    kink = half * l1 * rows.importance * stretch / unit
    bend = half * 2 * (1 - l1) * rows.importance * stretch**2

    v, dof = np.zeros((len(stretch), len(lambdas))), np.zeros(len(lambdas))
    separable, diagnostics = np.zeros(len(lambdas), bool), {}
    if not zero.all():
        v = _search(rows, squared, kink, bend).follow(lambdas[None]).weights[0, :, 0]
    if zero.any():
        loose, rank, separable[zero] = _unpenalised(rows, squared, bend)
        v[:, zero], dof[zero], diagnostics["rank"] = loose[:, None], rank, np.full(len(zero), rank)
    failed = np.isnan(v).any(0)
    if diagnose:
        for k in np.flatnonzero(~zero & ~failed):
            active = (v[:, k] != 0) | (kink == 0)
            dof[k] = _dof(rows, squared, v[:, k], active, lambdas[k] * bend)
        diagnostics["dof"] = np.where(failed, np.nan, dof)
    w = v * stretch[:, None] * unit
    w[0] += centre
    return w, diagnostics | {"separable": separable, "unsolved": failed & ~separable}


def _search(rows: Grouped, squared: bool, kink: Array, bend: Array) -> Search:
    """It finds the features' weights, and then what each level adds to its rows."""
    q, levels = rows.z.shape[1], np.zeros(len(rows.counts), LEVEL)
    levels["start"], levels["stop"] = rows.starts, rows.starts + rows.counts
    levels["kink"], levels["bend"] = kink[q:], bend[q:]
    start = -rows.y[None] if squared else np.zeros((1, len(rows.y)))
    targets = None if squared else with_every_class(1.0 * (rows.y > 0)[None, None])
    columns, lengths = rows.z.T[None], rows.lengths[None]
    return Search(columns, lengths, start, targets, kink[:q, None], bend[:q, None], levels)


def _unpenalised(rows: Grouped, squared: bool, bend: Array) -> tuple[Array, int, bool]:
    """The best fit with the least Σ bend v², its rank, and whether the classes are separable.

    Only what varies within the levels can improve on the levels alone. In the other directions,
    the bias among them, weight may move between the features and the levels.
    """
    q, counts = rows.z.shape[1], rows.counts[:, None]
    means = rows.sums(rows.z) / counts
    within = rows.less(rows.z, means)
    _, s, vt = np.linalg.svd(householder(within / rows.lengths))
    varying, axes = (s > negligible(q)).sum(), vt.T / rows.lengths[:, None]
    whitening, idle = axes[:, :varying] / s[:varying], axes[:, varying:]
    white, rank = within @ whitening, len(counts) + varying
    if squared:
        u, offsets = white.T @ rows.y, rows.sums(rows.y) / rows.counts
    elif found := _maximum_likelihood(replace(rows, z=white, lengths=np.ones(varying))):
        u, offsets = found
    else:
        return np.full(len(bend), np.nan), rank, True
    b = whitening @ u
    v, moves = np.append(b, offsets - means @ b), np.vstack([idle, -means @ idle])
    if np.isnan(v).any():
        return v, rank, False
    root = np.sqrt(bend)
    return v - moves @ np.linalg.lstsq(moves * root[:, None], v * root)[0], rank, False


def _maximum_likelihood(rows: Grouped) -> tuple[Array, Array] | None:
    """The features' weights and the levels' offsets, unless the classes are separable."""
    if (np.abs(rows.sums(rows.y)) == rows.counts).any():  # a level has only one class
        return None
    q, free = rows.z.shape[1], np.zeros(len(rows.counts) + rows.z.shape[1])
    found = towards_a_minimum(_search(rows, False, free, free))
    u, offsets = np.split(found.weights.ravel(), [q])
    change = rows.z @ found.step.ravel()
    logits = rows.less(rows.z @ u - change, -offsets)
    curvatures = _curvatures(logits)
    change = rows.less(change, rows.sums(curvatures * change) / rows.sums(curvatures))
    if is_separable(*(own[None, None] for own in (logits, change, rows.y > 0))):
        return None
    return u, offsets


def _dof(rows: Grouped, squared: bool, v: Array, active: Array, ridge: Array) -> float:
    """The trace of the hat matrix on the active weights, whose penalty has the curvatures `ridge`.

    A level whose loss has the curvature h counts h/(h + ridge). The features count tr (H + D)⁻¹H,
    with H the Hessian on what the levels leave of them, and D that of the whole penalty.
    """
    if not ridge.any():
        return active.sum()
    q = rows.z.shape[1]
    z, on_features, on_levels = rows.z[:, active[:q]], ridge[:q][active[:q]], ridge[q:, None]
    curvatures = np.ones_like(rows.y) if squared else _curvatures(rows.less(rows.z @ v[:q], -v[q:]))
    curvatures = curvatures[:, None]
    shares = active[q:, None] / (rows.sums(curvatures) + on_levels)
    taken = shares * rows.sums(curvatures * z)
    left = rows.less(z, taken)
    hessian = left.T @ (curvatures * left)
    penalty = np.diag(on_features) + taken.T @ (on_levels * taken)
    whole = hessian + penalty
    whole[np.diag_indices_from(whole)] *= 1 + 1e-14  # or rounding could make it singular
    of_features = np.trace(np.linalg.solve(whole, hessian))
    return (shares * rows.sums(curvatures)).sum() + of_features


def _curvatures(logits: Array) -> Array:
    """P (1 − P)"""
    return np.exp(log_probabilities(logits[None], 0).sum(0))
