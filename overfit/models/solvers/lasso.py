"""The lasso and the elastic net under squared loss, exactly.

This file turns a `Problem` into standard form, and handles the two cases that are not simply a
positive λ: λ = 0, and a budget.
"""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from overfit.core.batch import Array
from overfit.models.learner import WORKSPACE
from overfit.models.solvers import direct, homotopy
from overfit.models.solvers.problem import Problem, Solution
from overfit.models.solvers.sparse_path import TOLERANCE, Sparse
from overfit.models.solvers.standard_form import ROUNDING, StandardForm, negligible

_VANISHING = np.array([1e-3, 1e-6, 1e-9, 1e-12, 1e-15])  # values of μ that stand in for μ → 0
_BISECTIONS = 45


def solve(problem: Problem) -> Solution:
    """Minimise ‖z w − y‖² + λ Σ γ (r |u| + (1 − r) u²), with u = w − t and r > 0.

    At λ = 0 that is least squares with the smallest Ω. A budget needs r = 1.
    """
    omega, (trials, _, outputs) = problem.omega, problem.y.shape
    # With γ² for γ, the standard form's weights are v = γ u, so that Σ γ|u| = Σ|v|.
    form = StandardForm(replace(problem, omega=replace(omega, importance=omega.importance**2)))
    ratio = omega.penalty.l1
    decay = 2 * (1 - ratio) / omega.kink[omega.kink > 0]
    parts = [
        _within_budget(sparse, problem.lambdas)
        if problem.budget
        else _penalised(sparse, problem.lambdas * ratio / 2)
        for sparse in _in_batches(form, decay, len(problem.lambdas))
    ]
    v, dof, mu = (_unflatten(arrays, trials, outputs) for arrays in zip(*parts, strict=True))
    unsolved = np.isnan(v[..., :1].sum(3))
    dof = np.where(unsolved, np.nan, dof + form.free_rank[:, None, None])
    diagnostics = {"dof": dof, "unsolved": unsolved} | (
        {"lambda": 2 * mu} if problem.budget else {}
    )
    return Solution(form.weights(np.moveaxis(v, 3, 1)), diagnostics)


def _in_batches(form: StandardForm, decay: Array, points: int) -> Iterator[Sparse]:
    """A problem for each trial and output, as many at a time as fit the workspace."""
    (trials, n, outputs), q = form.b.shape, len(decay)
    size = max(1, WORKSPACE // (1 + q * (q + n + points)))
    for start in range(0, trials * outputs, size):
        trial, output = np.divmod(np.arange(start, min(start + size, trials * outputs)), outputs)
        yield Sparse(form.a[trial], form.b[trial, :, output], form.lengths[trial, 0], decay)


def _unflatten(arrays: tuple[Array, ...], trials: int, outputs: int) -> Array:
    joined = arrays[0] if len(arrays) == 1 else np.concatenate(arrays)
    return joined.reshape(trials, outputs, *joined.shape[1:])


def _penalised(sparse: Sparse, lambdas: Array) -> tuple[Array, Array, Array]:
    """v (B, K, q), its degrees of freedom (B, K), and μ (B, K)."""
    mu, positive = np.broadcast_to(lambdas, (len(sparse.a), len(lambdas))), lambdas > 0
    if not sparse.decay.size:
        return np.zeros((*mu.shape, 0)), np.zeros(mu.shape), mu
    if positive.all():
        v = sparse.solve(mu)
        return v, sparse.dof(v, mu), mu
    v, dof = (np.repeat(x[:, None], len(lambdas), axis=1) for x in _unpenalised(sparse))
    if positive.any():
        v[:, positive], dof[:, positive], _ = _penalised(sparse, lambdas[positive])
    return v, dof, mu


def _unpenalised(sparse: Sparse) -> tuple[Array, Array]:
    """The least-squares fit with the smallest Ω, (B, q), and the rank (B,)."""
    fits, _, rank = direct.solve(
        sparse.a, sparse.b[..., None], sparse.lengths[:, None], np.zeros(1)
    )
    v = fits[:, :, 0, 0]
    ambiguous = (rank < v.shape[1]) & v.any(1)
    if ambiguous.any():
        v[ambiguous] = _smallest(sparse.take(ambiguous), v[ambiguous])
    return v, rank.astype(float)


def _smallest(sparse: Sparse, fit: Array) -> Array:
    """The v (B, q) of smallest Ω that predicts what `fit` does: the limit of the path as μ → 0.

    The limit is the same for any rows with that row space, and orthonormal ones reach it soonest.
    """
    u, s, vt = np.linalg.svd(sparse.a / sparse.lengths[:, None], full_matrices=False)
    kept = s > negligible(fit.shape[1])
    b = (sparse.b[:, None] @ u)[:, 0] * kept / np.maximum(s, ROUNDING)
    white = replace(sparse, a=vt * kept[..., None] * sparse.lengths[:, None], b=b)
    scale = (b**2).sum(1) / (np.abs(fit) + sparse.decay * fit**2).sum(1)
    v = white.solve(scale[:, None] * _VANISHING[0])[:, 0]
    # The last μ is too small to tell which weights should enter; each inherits that from the last.
    for share in _VANISHING[1:]:
        v = white.solve_carefully(scale * share, v)
    return v


def _within_budget(sparse: Sparse, budgets: Array) -> tuple[Array, Array, Array]:
    """As `_penalised`, at the μ where Σ|v| meets each budget, or at 0 where it stays below."""
    v, dof, mu = _penalised(sparse, np.zeros_like(budgets))
    binding = ~(np.abs(v).sum(2) <= budgets)
    if not binding.any():
        return v, dof, mu
    path = homotopy.follow(sparse.gram, np.zeros(len(v)))
    mu = path.reaching(budgets)
    # What is slack, or beyond the path's reach, gets a μ that is quick to check: one with v = 0.
    mu = np.where(binding & (mu > 0), mu, path.ends[0, :, None] + np.finfo(float).tiny)
    found = sparse.certify(path.at(mu), mu)
    problems, points = missed = np.nonzero(binding & ~_spends(found, budgets, TOLERANCE))
    if len(problems):
        found[missed], mu[missed] = _bisect(sparse.take(problems), budgets[points])
    v[binding], dof[binding] = found[binding], sparse.dof(found, mu)[binding]
    return v, dof, mu * binding


def _bisect(sparse: Sparse, budgets: Array) -> tuple[Array, Array]:
    """v (B, q) and μ (B,) for one budget each, by halving the range of log μ."""
    high = np.abs(sparse.gram.linear).max(1)
    low, v = high * ROUNDING**2, np.zeros_like(sparse.lengths)
    for _ in range(_BISECTIONS):
        middle = np.sqrt(low * high)
        tried = sparse.solve_carefully(middle, v)
        within = np.abs(tried).sum(1) <= budgets
        v[within], high[within], low[~within] = tried[within], middle[within], middle[~within]
    v[~_spends(v, budgets, 1e-4)] = np.nan
    return v, high


def _spends(v: Array, budgets: Array, tolerance: float) -> Array:
    return np.abs(np.abs(v).sum(-1) - budgets) <= tolerance * budgets
