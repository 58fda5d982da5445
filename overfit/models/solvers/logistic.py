"""Logistic and softmax regression along a path of λ, with any elastic penalty."""

from dataclasses import replace

import numpy as np

from overfit.core.batch import Array
from overfit.models.losses import log_probabilities
from overfit.models.solvers import ridge, sparse
from overfit.models.solvers.least_squares import apply, column_lengths, orthonormalise, r_factor
from overfit.models.solvers.problem import Problem, Solution
from overfit.models.solvers.search import Found, Search, elastic_form

_FLAT = 1e-9  # the share of the loss that is left when the search asks whether there is a minimum
_ABSENT = 1e-6  # the rows that a class without any is credited with


def solve(problem: Problem) -> Solution:
    """Minimise Σ −ln P(true class) + λ Σ Ω(w_c), over the weights w_c of every output.

    Where weights that Ω does not restrain can separate some rows from the rest, there is no
    minimum: the weights are NaN and flagged `separable`. At λ = 0 that means all weights.
    """
    if problem.z.shape[2] == 1 and not problem.omega.importance.any():  # a constant: λ is idle
        problem = replace(problem, lambdas=np.ones_like(problem.lambdas))
    (trials, _, p), omega, zero = problem.z.shape, problem.omega, problem.lambdas == 0
    targets, outputs = 1.0 * (problem.y.mT > 0), problem.y.shape[2]
    w, dof = np.zeros((trials, p, outputs, len(zero))), np.zeros((trials, len(zero)))
    separable, diagnostics = np.zeros((trials, len(zero)), bool), {}
    if not zero.all():
        w, dof, separable[:] = _penalised(problem, targets)
    if zero.any():
        w[..., zero], rank, separable[:, zero] = _unpenalised(problem, targets)
        dof[:, zero], diagnostics["rank"] = rank * max(outputs - 1, 1), rank[:, None]
    if outputs > 1:  # softmax ignores a shift of all classes, and a smooth Ω is least without one
        smooth = omega.kink == 0
        w[:, smooth] -= w[:, smooth].mean(2, keepdims=True) - omega.toward[smooth, None, None]
    unsolved = np.isnan(w.sum((1, 2))) & ~separable
    np.copyto(w, np.nan, where=(separable | unsolved)[:, None, None])
    if problem.diagnose:
        diagnostics["dof"] = np.where(separable | unsolved, np.nan, dof)[:, None]
    return Solution(
        w, diagnostics | {"separable": separable[:, None], "unsolved": unsolved[:, None]}
    )


def _penalised(problem: Problem, targets: Array) -> tuple[Array, Array, Array]:
    """The weights (T, p, R, K), their degrees of freedom (T, K), and what is separable (T, 1)."""
    form, kink, bend = elastic_form(replace(problem, y=np.zeros_like(problem.y[..., :1])))
    (trials, n, q), start = form.a.shape, -form.b[..., 0]
    columns, lengths, basis = form.a.mT, form.lengths[:, 0], None
    if kink == 0 and q > n:  # weight decay keeps the weights in the span of the rows
        basis, columns = np.linalg.qr(columns)
        lengths, bend = (form.lengths @ np.abs(basis))[:, 0], bend[:n]
    f, separable = form.span.shape[2], np.zeros((trials, 1), bool)
    if f:
        targets = with_every_class(targets)
    free = _free(form.span, start, targets)
    if np.ptp(form.span, axis=1).max(initial=0) > 1e-12:  # a bias alone separates nothing
        separable = _maximum_likelihood(free)[1]
    search = replace(
        free,
        columns=np.hstack([free.columns, columns]),
        lengths=np.hstack([free.lengths, lengths]),
        kink=np.hstack([free.kink, np.full((trials, len(bend), targets.shape[1]), kink)]),
        bend=np.vstack([free.bend, bend]),
    )
    found = search.follow(problem.lambdas[None])
    along, v = np.split(found.weights, [f], axis=1)
    dof = search.dof(found) if problem.diagnose else np.zeros_like(found.lambdas)
    return form.weights(v if basis is None else apply(basis, v), along), dof, separable


def _unpenalised(problem: Problem, targets: Array) -> tuple[Array, Array, Array]:
    """Of the weights (T, p, R, 1) with the best logits, those with the smallest Ω.

    Also the rank, and whether the classes are separable, each (T, 1).
    """
    z, omega = problem.z, problem.omega
    lengths = column_lengths(z) if problem.lengths is None else problem.lengths
    r = r_factor(z) if z.shape[1] > z.shape[2] else z
    whitening = orthonormalise(r, lengths)[1]
    u, separable = _maximum_likelihood(_free(z @ whitening, z @ omega.toward, targets))
    if targets.shape[1] > 1:
        u -= u.mean(2, keepdims=True)
    logits = r @ (whitening @ u + omega.toward[:, None])
    failed = separable[..., None] | np.isnan(u[:, :1])
    matching = Problem(r, np.where(failed, 0, logits), omega, np.zeros(1), lengths=lengths)
    w = (ridge if omega.quadratic else sparse).solve(matching).weights
    rank = whitening.any(1).sum(1, keepdims=True)
    return np.where(failed[..., None], np.nan, w), rank, separable


def _free(span: Array, start: Array, targets: Array) -> Search:
    """The search over unpenalised columns (T, n, f), which are orthonormal or zero.

    Softmax has one class too many, so the weights of the commonest stay 0.
    """
    (trials, _, f), outputs = span.shape, targets.shape[1]
    kink = np.where(span.mT.any(2, keepdims=True), np.zeros(outputs), np.inf)
    if outputs > 1:
        kink[np.arange(trials), :, targets.sum(2).argmax(1)] = np.inf
    return Search(span.mT, np.ones((trials, f)), start, targets, kink, np.zeros((f, 1)))


def with_every_class(targets: Array) -> Array:
    """A free bias would fall forever for a class with no rows. A trace of one stops it."""
    _, outputs, n = targets.shape
    every = np.hstack([1 - targets, targets]) if outputs == 1 else targets
    traces = ~every.any(2, keepdims=True) * _ABSENT / n
    return (every * (1 - traces.sum(1, keepdims=True)) + traces)[:, -outputs:]


def _maximum_likelihood(search: Search) -> tuple[Array, Array]:
    """Some minimiser (T, f, R) of the loss alone, and whether there is none (T, 1)."""
    assert search.targets is not None
    found = towards_a_minimum(search)
    u, change = found.weights[..., 0], found.step.mT @ search.columns
    logits = search.start[:, None] + u.mT @ search.columns - change
    return u, is_separable(logits, change, search.targets)[:, None]


def towards_a_minimum(search: Search) -> Found:
    """Until the loss is flat, or below ln 2, where every row is on its own side already."""
    return replace(search, flat=_FLAT, enough=0.5, patience=0.0).follow(np.ones((1, 1)))


def is_separable(logits: Array, change: Array, targets: Array) -> Array:
    """(T,), from where that search has ended and Newton's next step, all (T, R, n).

    To first order the step takes each probability P to P (1 + change − E[change]), and those
    numbers make the gradient vanish. A minimum exists just if they can all be positive. So near
    one every factor is about 1, and on separable rows some factor is always 0 or less.
    """
    if change.shape[1] == 1:
        change = np.hstack([np.zeros_like(change), change])
    chances = np.exp(log_probabilities(logits, 1))
    factors = 1 + change - (chances * change).sum(1, keepdims=True)
    apart = np.abs(chances[:, -logits.shape[1] :] - targets).max((1, 2)) < 0.5
    return apart | (factors.min((1, 2)) < 0.5)
