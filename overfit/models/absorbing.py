"""A linear model of a table with one category of many levels, such as a postcode.

It finds the same fits as `Linear`, without a column for each level. In the terms of econometrics
the category is absorbed: given the other weights, each level has a small problem of its own. So a
fit costs time in proportion to the levels, and not to their cube.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from overfit.core.batch import Array, Batch, Fold
from overfit.core.streams import Streams
from overfit.models.features import Affine, Transform, varies
from overfit.models.learner import HeldOut, Path
from overfit.models.linear import Linear, LinearPath, with_progress
from overfit.models.solvers.least_squares import column_lengths
from overfit.models.solvers.problem import Problem, Solution

_MANY_LEVELS = 100


def absorbing(linear: Linear) -> Linear:
    """The faster form of a learner whose features are the table's columns, if it has one."""
    features, omega = linear.features, linear.omega
    levels = max((len(column.levels) for column in linear.layout.columns), default=0)
    pays = levels >= max(_MANY_LEVELS, len(features.names) / 2)
    plain = features.standardised and not features.components and not linear.budget
    only_bias_free = features.bias and omega.importance[0] == 0 and omega.importance[1:].all()
    weight_by_weight = omega.penalty.elastic and omega.matrix is None and not omega.toward.any()
    # At λ = 0 the fit with the least Σ|w| is a linear programme.
    solvable = linear.layout.outputs == 1 and (omega.quadratic or linear.lambdas.all())
    if pays and plain and only_bias_free and weight_by_weight and solvable:
        return Absorbing(features, linear.layout, linear.loss, omega, linear.lambdas)
    return linear


@dataclass(frozen=True, eq=False)
class Absorbing(Linear):
    def fit(self, batch: Batch, streams: Streams) -> Iterator[Path]:
        return iter([self._fit(self._coded(batch))])

    def cross_fit(
        self, batch: Batch, folds: Sequence[Fold], streams: Streams
    ) -> Iterator[tuple[Path, HeldOut]]:
        coded, plain = self._coded(batch), self.without_diagnostics()
        held_out = (
            (fold.held, plain._fit(coded.take(fold.train)).predict(batch.x[:, fold.held]))
            for fold in folds
        )
        return iter([with_progress(self._fit(coded), held_out, batch.rows)])

    def memory(self, rows: int, folds: int) -> int:
        others = len(self._others)
        work = rows * (len(self.features.names) + 10 * others + 2 * len(self.lambdas))
        return 8 * (work + 6 * others**2 + 10 * self.path_size(rows))

    def compile(self) -> None:
        from overfit.models.solvers import search

        search.compile_loops(with_levels=True)

    def sketch(self, batch: Batch) -> Problem:
        """With only the level that the target leans on most."""
        x, y = batch.x[0, :, self._block], batch.y[0, :, 0]
        shares = x.mean(0)
        pulls = np.abs((y - y.mean()) @ x) / np.sqrt(shares * (1 - shares) + 1e-300)
        kept = np.append(self._others, self._block.start + pulls.argmax())
        z, lengths = self._standardised(batch.x[0][:, kept])[1:]
        importance = self.omega.importance[np.append(0, kept + 1)]
        omega = replace(self.omega, importance=importance, toward=0 * importance)
        return Problem(z[None], batch.y[:1], omega, self.lambdas, lengths=lengths[None, None])

    @cached_property
    def _block(self) -> slice:
        """The category's columns in x."""
        return max(reversed(self.layout.spans), key=lambda pair: len(pair[0].levels))[1]

    @cached_property
    def _others(self) -> Array:
        return np.delete(np.arange(len(self.features.basis.names)), self._block)

    def _coded(self, batch: Batch) -> Batch:
        """With the other inputs, and then the number of each row's level."""
        block = batch.x[..., self._block]
        return Batch(np.dstack([batch.x[..., self._others], block.argmax(2)]), batch.y)

    def _standardised(self, x: Array) -> tuple[Affine, Array, Array]:
        """For inputs (n, d): the map, the features (n, 1 + d), and their `lengths`."""
        x, ones = x[None], np.ones((1, len(x), 1))
        varying = varies(x.min(1, keepdims=True), x.max(1, keepdims=True))
        standard = self.features.learn_standard(x, ones, varying)
        assert standard
        transform = Transform(self.features, standard=standard)
        z = transform.finish(x, ones)
        return standard, z[0], (column_lengths(z) * transform.magnification)[0, 0]

    def _fit(self, coded: Batch) -> LinearPath:
        fits = list(map(self._fit_one, coded.x, coded.y[..., 0]))
        stacked = {name: np.stack([fit[name] for fit in fits])[:, None] for name in fits[0]}
        standard = Affine(stacked.pop("centre"), stacked.pop("factor"))
        transform, w = Transform(self.features, standard=standard), stacked.pop("weights")[:, 0]
        solution = Solution(w[:, :, None], stacked)
        diagnostics = self._diagnostics(None, solution, coded.rows) if self.diagnose else {}
        raw = transform.raw_weights(w)[:, :, None]
        return LinearPath(transform, raw, diagnostics, bool(self.layout.classes))

    def _fit_one(self, x: Array, y: Array) -> dict[str, Array]:
        """Each input's `centre` and `factor`, the `weights` (p, K), and diagnostics (K,)."""
        from overfit.models.solvers import absorbed  # it loads numba

        order = x[:, -1].argsort(kind="stable")
        levels, counts = np.unique(x[:, -1].astype(int), return_counts=True)
        levels, shares = self._block.start + levels, counts / len(y)
        deviations = np.sqrt(shares * (1 - shares)) if len(levels) > 1 else np.ones(1)
        standard, z, lengths = self._standardised(x[order, :-1])
        centre, factor = np.zeros((2, len(self.features.basis.names)))
        centre[self._others], factor[self._others] = standard.centre[0, 0], standard.factor[0, 0]
        centre[levels], factor[levels] = shares, 1 / deviations

        fitted = np.concatenate([[0], self._others + 1, levels + 1])
        importance, l1 = self.omega.importance[fitted], self.omega.penalty.l1
        rows = absorbed.Grouped(z, y[order], lengths, counts, deviations, importance)
        w = np.zeros((len(centre) + 1, len(self.lambdas)))
        w[fitted], diagnostics = absorbed.solve(
            rows, self.loss == "squared", l1, self.lambdas, diagnose=self.diagnose
        )
        w[0] += (shares / deviations) @ w[levels + 1]  # the solver does not centre the levels
        return diagnostics | {"centre": centre, "factor": factor, "weights": w}
