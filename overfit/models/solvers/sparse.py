"""The lasso and the elastic net under squared loss, exactly.

The search takes any positive λ and any budget that binds. What is left is λ = 0.
"""

from dataclasses import replace

import numpy as np

from overfit.core.batch import Array
from overfit.models.solvers import least_squares
from overfit.models.solvers.least_squares import ROUNDING
from overfit.models.solvers.problem import Problem, Solution, StandardForm
from overfit.models.solvers.search import Found, Search, elastic_form

_REDUCE_ABOVE = 50  # columns, from which the zeros of an R factor repay its cost
_VANISHING = np.array([1e-3, 1e-6, 1e-9, 1e-12, 1e-15])  # shares of λ that stand in for λ → 0


def solve(problem: Problem) -> Solution:
    """Minimise ‖z w − y‖² + λ Σ γ (r |u| + (1 − r) u²), with u = w − t and r > 0.

    At λ = 0 that is least squares with the smallest Ω. A budget needs r = 1.
    """
    lambdas, (trials, _, outputs) = problem.lambdas, problem.y.shape
    form, kink, bend = elastic_form(problem)
    search = _search(form.a, form.b, form.lengths, kink, bend)
    shape, free = (trials, outputs, len(lambdas)), form.free_rank[:, None, None]
    if lambdas.all() and not problem.budget:
        found, diagnostics = search.follow(lambdas[None]), {}
    else:
        loose, rank = _unpenalised(form, kink, bend)
        found = _within(search, lambdas, loose) if problem.budget else search.follow(lambdas[None])
        zero = found.lambdas == 0
        np.copyto(found.weights, loose[..., None, None], where=zero[:, None, None])
        sizes = np.where(np.isnan(loose.sum(1)), np.nan, rank.repeat(outputs))
        np.copyto(found.sizes, sizes[:, None], where=zero)
        diagnostics = {"rank": free + rank[:, None, None]}
    diagnostics["unsolved"] = np.isnan(found.sizes).reshape(shape)
    if problem.diagnose:
        diagnostics["dof"] = free + search.dof(found).reshape(shape)
    if problem.budget:
        diagnostics["lambda"] = found.lambdas.reshape(shape)
    v = found.weights.reshape(trials, outputs, len(bend), len(lambdas)).swapaxes(1, 2)
    return Solution(form.weights(v), diagnostics)


def _search(a: Array, b: Array, lengths: Array, kink: float, bend: Array) -> Search:
    """A problem for each of the T·R outputs. Rows of zeros fill up the last vector of four."""
    (trials, n, q), outputs = a.shape, b.shape[2]
    if n > q + outputs > _REDUCE_ABOVE:
        a, b = np.split(least_squares.r_factor(np.concatenate([a, b], axis=2)), [q], axis=2)
        n = q + outputs
    padded = n + -n % 4
    columns, start = np.zeros((trials * outputs, q, padded)), np.zeros((trials * outputs, padded))
    columns.reshape(trials, outputs, q, padded)[..., :n] = a.mT[:, None]
    start[:, :n] = -b.mT.reshape(-1, n)
    lengths = lengths[:, 0].repeat(outputs, axis=0)
    return Search(columns, lengths, start, None, kink / 2, bend / 2)


def _unpenalised(form: StandardForm, kink: float, bend: Array) -> tuple[Array, Array]:
    """The least-squares fits with the smallest Ω, (T·R, q), and the rank (T,).

    Where there are many, that is the limit of the path as λ → 0. The limit is the same for any rows
    with the same row space, and orthonormal ones reach it soonest.
    """
    fits, _, rank = least_squares.solve(form.a, form.b, form.lengths, np.zeros(1))
    v = fits[..., 0].mT.copy()
    trials, outputs, q = v.shape
    if (many := rank < q).any():
        lengths = form.lengths[many]
        u, s, vt = np.linalg.svd(form.a[many] / lengths, full_matrices=False)
        kept = (np.arange(s.shape[1]) < rank[many, None])[..., None]
        b = u.mT @ form.b[many] * kept / np.maximum(s, ROUNDING)[..., None]
        white = _search(vt * kept * lengths, b, lengths, kink, bend)
        if bend.any():  # at so small a λ, a stale Hessian's error would pass for rounding
            white = replace(white, patience=0.0)
        omega = (kink * np.abs(v[many]) + bend.T * v[many] ** 2).sum(2)
        scale = np.divide((b**2).sum(1), omega, out=np.zeros_like(omega), where=omega > 0)
        # The last λ is too small to tell which weights should enter, and inherits its set.
        limit = white.follow(scale.reshape(-1, 1) * _VANISHING).weights[..., -1]
        v[many] = limit.reshape(-1, outputs, q)
    return v.reshape(trials * outputs, q), rank


def _within(search: Search, budgets: Array, loose: Array) -> Found:
    """The λ at which Σ|v| meets each budget, or 0 where the `loose` fit stays below it."""
    binding = ~(np.abs(loose).sum(1, keepdims=True) <= budgets)
    top = np.abs(search.columns @ search.start[..., None]).max(1, initial=0) / search.kink
    found = search.follow(top * binding, budgets)
    missed = np.abs(np.abs(found.weights).sum((1, 2)) - budgets) > 1e-4 * budgets
    np.copyto(found.weights, np.nan, where=(binding & missed)[:, None, None])
    found.sizes[binding & missed] = np.nan
    return found
