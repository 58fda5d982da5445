"""Many problems for the active-set search: setting them up, and their degrees of freedom."""

from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from overfit.core.batch import Array
from overfit.models.losses import log_probabilities
from overfit.models.solvers import active_set
from overfit.models.solvers.least_squares import ROUNDING, diagonal, invert_triangle
from overfit.models.solvers.levels import LEVEL
from overfit.models.solvers.loss import LAYERS, OUTPUTS, TARGETS, WEIGHT, Loss
from overfit.models.solvers.problem import Problem, StandardForm, most_active

_ROUNDS = 10  # that one λ may take, for each weight that can be active and for 30 more
_BLOCK = 100_000  # numbers that stay in the cache
_MANY = 100  # active weights
_CALL = 5_000_000  # rows × weights × points in one call; Ctrl-C is heard only between calls


class Found(NamedTuple):
    weights: Array  # (B, q, R, K), NaN where the search failed
    lambdas: Array  # (B, K)
    sizes: Array  # (B, K): how many weights are active, or NaN
    step: Array  # (B, q, R): the last Newton step


def compile_loops(*, with_levels: bool = False) -> None:
    """Every search of a kind runs the same machine code, so the smallest will do."""
    one, levels = np.ones((1, 1)), np.zeros(0, LEVEL) if with_levels else None
    Search(one[None], one, one, None, 1.0, one, levels).follow(one)


def elastic_form(problem: Problem) -> tuple[StandardForm, float, Array]:
    """The standard form in which Ω = Σ kink |v| + ½ bendⱼ vⱼ², with its kink and bend (q, 1)."""
    omega, ratio = problem.omega, problem.omega.penalty.l1
    if ratio == 0:
        form = StandardForm(problem)
        return form, 0.0, np.full((form.a.shape[2], 1), 2.0)
    # With γ² for γ, the standard form's weights are v = γ u, so that Σ γ|u| = Σ|v|.
    squared = replace(omega, importance=omega.importance**2)
    bend = 2 * (1 - ratio) / omega.importance[omega.importance > 0, None]
    return StandardForm(replace(problem, omega=squared)), ratio, bend


@dataclass(frozen=True)
class Search:
    """B problems of one shape: min loss(start + wᵀ columns) + λ Σ (kink |w| + ½ bend w²)."""

    columns: Array  # (B, q, n)
    lengths: Array  # (B, q), which the columns' rounding errors are relative to
    start: Array  # (B, n)
    targets: Array | None  # (B, R, n), the probabilities to aim for; None for the loss ½ ‖·‖²
    kink: Array | float  # broadcasts to (B, q, R); infinite for a weight that is to stay 0
    bend: Array  # (q, 1)
    levels: Array | None = None  # (L,) of LEVEL, for one problem. Their offsets follow its weights.
    flat: float = 1e-14  # cross-entropy ends at a decrement of this share of the loss
    enough: float = 0.0  # or at a loss below this
    patience: float = 0.5  # slow steps may cost this share of a new Hessian; 0 renews it always

    def follow(self, lambdas: Array, budgets: Array | None = None) -> Found:
        """The minima at `lambdas` (B or 1, K), but for a λ of 0, which is skipped.

        With `budgets` (K,), each λ only bounds from above the one at which Σ|w| meets the budget.
        """
        (problems, q, n), points, losses = self.columns.shape, lambdas.shape[1], self._losses()
        outputs = losses.rows.shape[2]
        path = np.zeros((problems, points), active_set.POINT)
        path["place"] = order = np.argsort(-lambdas.max(0) if budgets is None else budgets)
        path["lam"] = lambdas[:, order]
        path["budget"] = np.nan if budgets is None else budgets[order]
        scale = np.linalg.norm(self.start, axis=1, keepdims=True) if losses.squared else n**0.5
        path["noise"], path["solved"] = ROUNDING * scale, True

        most = most_active(n, q, outputs, bends=bool(self.bend.any()))
        active = active_set.empty(q * outputs, most)
        active.now["rounds"], active.now["patience"] = _ROUNDS * (most + 30), self.patience
        active.now["flat"], active.now["enough"] = self.flat, self.enough
        terms = q if self.levels is None else q + len(self.levels)
        w = np.zeros((problems, terms * outputs, points))
        size = max(1, _CALL // (n * (q + 1) * outputs))
        for first in range(0, path.size if terms else 0, size):
            active_set.follow(losses, active, path, w, first, min(first + size, path.size))

        failed, place = np.nonzero(path["solved"] == 0)
        w[failed, :, order[place]] = np.nan
        path = path[:, np.argsort(order)]
        step = losses.weights["step"].reshape(problems, q, outputs)
        sizes = np.where(path["solved"], path["size"], np.nan)
        return Found(w.reshape(problems, terms, outputs, points), path["lam"], sizes, step)

    def dof(self, found: Found) -> Array:
        """The trace of the hat matrix on the active weights, (B, K).

        With the loss's Hessian H there, and D = λ diag(bend), that is their count − tr (H + D)⁻¹D.
        """
        if not self.bend.any():
            return found.sizes
        wanted = ((found.sizes > 0) & (found.lambdas > 0))[:, None, None]
        w = np.where(wanted, found.weights, 0.0)
        active = (w != 0) | (wanted & (np.asarray(self.kink)[..., None] == 0))
        _, q, outputs, points = w.shape
        cells = points * q * outputs * (q * outputs + self.columns.shape[2])
        traces = [
            self._traces(b, w[b], active[b], found.lambdas[b]) for b in _blocks(len(w), cells)
        ]
        return found.sizes - np.concatenate(traces)

    def _traces(self, problems: slice, w: Array, active: Array, lambdas: Array) -> Array:
        """tr (H + D)⁻¹D for some problems, a few points at a time."""
        used = active.any((0, 2, 3))
        columns, bend = self.columns[problems, used], self.bend[used, 0]
        w, active = w[:, used].swapaxes(1, 3), active[:, used].swapaxes(1, 3)  # (B, K, R, features)
        gram = columns @ columns.mT if self.targets is None else None
        m, traces = active.sum((2, 3)).max(), np.empty(lambdas.shape)
        rest = np.arange(lambdas.shape[1])
        if gram is not None and len(gram) == 1 and m > _MANY:
            full = 3 * active[0, :, 0].sum(1) > 2 * len(bend)
            if full.sum() > 10:  # points, which repay a decomposition
                scaled = gram[0] / np.sqrt(np.outer(bend, bend))
                traces[0, full] = _traces_by_eigh(scaled, lambdas[0, full], active[0, full, 0])
                rest = rest[~full]
        for k in (rest[some] for some in _blocks(len(rest), m * (m + columns.shape[2]))):
            outputs, features = np.nonzero(active[:, k].any((0, 1)))
            if gram is None:
                logits = self.start[problems, None, None] + w[:, k] @ columns[:, None]
                hessians = _hessians(columns, logits, outputs, features)
            else:
                hessians = gram.take(features, axis=1).take(features, axis=2)[:, None]
            ridge = lambdas[:, k, None] * bend[features]
            traces[:, k] = _trace(hessians, ridge, active[:, k][:, :, outputs, features])
        return traces

    def _losses(self) -> Loss:
        """With all weights at 0. Each array has an axis of B in front."""
        problems, q, n = self.columns.shape
        outputs = 1 if self.targets is None else self.targets.shape[1]
        columns = np.require(self.columns, float, ["C", "W"])
        weights = np.zeros((problems, q, outputs), WEIGHT)
        weights["kink"], weights["bend"] = self.kink, self.bend
        weights["norm"] = np.sqrt(np.vecdot(columns, columns))[..., None]
        weights["length"] = self.lengths[..., None]
        weights["feature"], weights["output"] = np.arange(q)[:, None], np.arange(outputs)
        # Zeros at the end need no work, which halves it for an R factor. Vectors hold four numbers.
        zeros = (columns != 0)[..., ::-1].argmax(2)
        weights["end"] = (n - zeros // 4 * 4)[..., None]
        rows = np.zeros((problems, len(LAYERS), outputs, n))
        rows[:, OUTPUTS] = self.start[:, None]
        rows[:, TARGETS] = 0 if self.targets is None else self.targets
        flat = weights.reshape(problems, q * outputs)
        return Loss(self.targets is None, columns, flat, rows, self.levels)


def _blocks(count: int, cells: int, least: int = 1) -> list[slice]:
    """Runs of items that stay in the cache, if each has so many numbers."""
    size = max(least, 1, _BLOCK // (cells + 1))
    return [slice(first, first + size) for first in range(0, count, size)]


def _hessians(columns: Array, logits: Array, outputs: Array, features: Array) -> Array:
    """Of cross-entropy at logits (B, K, R, n), in m weights that join these outputs and features.

    The entry for (c, f) and (d, g) is Σ x_f x_g P_c (δ_cd − P_d) over the rows.
    """
    (*batch, classes, n), m = logits.shape, len(features)
    chances = np.exp(log_probabilities(logits, 2))
    # Summing the other classes keeps the digits that 1 − P would lose.
    spread = np.sqrt(chances * ((1 - np.eye(chances.shape[2])) @ chances))[:, :, -classes:]
    hessians, part = np.zeros((*batch, m, m)), np.empty((*batch, m, m))
    edges = np.searchsorted(outputs, np.arange(classes + 1))
    for rows in _blocks(n, m, least=m):
        chosen = columns[:, None, features, rows]
        if classes > 1:
            weighted = chances[:, :, outputs, rows] * chosen
            np.negative(weighted @ weighted.mT, out=part)
        for c in range(classes):
            own = slice(edges[c], edges[c + 1])
            weighted = spread[:, :, c, None, rows] * chosen[:, :, own]
            part[..., own, own] = weighted @ weighted.mT
        hessians += part
    return hessians


def _trace(hessians: Array, ridge: Array, active: Array) -> Array:
    """tr (H + D)⁻¹D on the weights that are active (B, K, m), for D = diag(ridge)."""
    masked = np.where(active[..., None] & active[..., None, :], hessians, 0.0)
    index = np.arange(active.shape[2])
    # A little more on the diagonal keeps rounding and underflow from making the matrix singular.
    raised = diagonal(hessians) * (1 + (20 + len(index)) * 2e-16) + 1e-100
    masked[..., index, index] = raised + ridge
    inverse = invert_triangle(np.linalg.cholesky(masked).mT)
    return np.vecdot(np.einsum("bkij,bkij->bki", inverse, inverse), ridge * active)


def _traces_by_eigh(gram: Array, lambdas: Array, active: Array) -> Array:
    """The same for D = λ where few weights are inactive, by taking those out of the whole.

    With M = λ (gram + λ)⁻¹ and the inactive weights I, it is tr M − tr (M_II)⁻¹(M²)_II.
    """
    squares, vectors = np.linalg.eigh(gram)
    traces = np.empty(len(lambdas))
    for k, lam in enumerate(lambdas):
        shares, out = lam / (np.maximum(squares, 0) + lam), vectors[~active[k]]
        # The second trace is Σ shares · leverage, for the rows of (out √shares)ᵀ.
        basis = np.linalg.qr((out * np.sqrt(shares)).T)[0]
        traces[k] = shares @ (1 - np.vecdot(basis, basis))
    return traces
