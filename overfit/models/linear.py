"""Linear and polynomial models, fitted exactly along a path of λ or of budgets."""

from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import islice, pairwise
from typing import Any, Self

import numpy as np

from overfit.core import progress
from overfit.core.batch import Array, Batch, Fold
from overfit.core.layout import Layout
from overfit.core.streams import Streams
from overfit.models.features import Features, Transform
from overfit.models.learner import WORKSPACE, Axis, HeldOut, Learner, Path, in_stacks, predict_folds
from overfit.models.penalties import BUDGET, LAMBDA, Omega
from overfit.models.rows import Rows, without_each
from overfit.models.solvers import nonconvex, ridge
from overfit.models.solvers.held_out import by_hat_matrix
from overfit.models.solvers.least_squares import apply, column_lengths
from overfit.models.solvers.problem import Problem, Solution, StandardForm, most_active

_MOST_HELD_OUT = 8 * WORKSPACE  # numbers that the hat matrix may work on for one trial


@dataclass(frozen=True)
class LinearPath(Path):
    """Weights (T, terms, R, K) on the raw features, so that only the box is left to apply."""

    transform: Transform
    coefficients: Array
    diagnostics: dict[str, Array]
    classes: bool

    def predict(self, x: Array) -> Array:
        return apply(replace(self.transform, standard=None)(x), self.coefficients)

    def take(self, trials: slice) -> "LinearPath":
        taken = self.transform.take(trials), self.coefficients[trials]
        return LinearPath(*taken, self.diagnostics_of(trials), self.classes)

    @property
    def degree(self) -> int | None:
        return self.transform.features.basis.degree

    @property
    def weights(self) -> Array:
        w = self.coefficients
        return w.swapaxes(1, 2).reshape(len(w), -1, 1, w.shape[3]) if self.classes else w

    @property
    def scaled_weights(self) -> Array | None:
        return self.transform.per_deviation(self.weights)

    def export(self, k: int) -> dict[str, Any]:
        return self.transform.export([self.coefficients[0, :, :, k]], None)


@dataclass(frozen=True, eq=False)
class Linear(Learner):
    """Minimises Ein + (λ/N) Ω(w) for each of `lambdas`, or under `budget` holds Ω(w) to each."""

    features: Features
    layout: Layout
    loss: str
    omega: Omega
    lambdas: Array
    budget: bool = False
    targets: int = 1
    diagnose: bool = True

    @property
    def axis(self) -> Axis:
        return Axis(BUDGET if self.budget else LAMBDA, self.lambdas.tolist())

    @property
    def reports(self) -> Collection[str]:
        return ("omega", "nonzero", "dof") if self.omega.penalty.elastic else ("omega", "nonzero")

    @cached_property
    def terms(self) -> Sequence[str]:
        return self.features.terms(self.layout.classes)

    def footprint(self, rows: int) -> int:
        return rows * len(self.features.raw_names) + 3 * self.path_size(rows)

    def path_size(self, rows: int) -> int:
        outputs = self.layout.outputs * self.targets
        return len(self.features.raw_names) * outputs * len(self.lambdas)

    def memory(self, rows: int, folds: int) -> int:
        """Long tables under squared loss are reduced, fold by fold; others are worked on whole."""
        width, outputs = len(self.features.raw_names), self.layout.outputs * self.targets
        if self.loss == "squared" and rows > 4 * width:
            work = 2 * rows * width + (folds + 8) * (width + outputs) ** 2 + 6 * _MOST_HELD_OUT
        else:
            work = 10 * rows * (width + outputs * len(self.lambdas)) + 6 * width**2
        if self._searches:  # a factor of the Hessian, and under a square its inverse for `dof`
            features = min(width, rows + 1) if self.omega.quadratic else width
            bends = self.omega.penalty.l1 < 1
            active = most_active(rows, features, self.layout.outputs, bends=bends)
            work += active**2 * (6 if bends else 1) + 8 * rows * outputs
        return 8 * (work + 10 * self.path_size(rows))

    def compile(self) -> None:
        if self._searches:
            from overfit.models.solvers import search

            search.compile_loops()

    def fit(self, batch: Batch, streams: Streams) -> Iterator[Path]:
        return iter([self._solve(*self.problem(batch), batch.rows)])

    def without_diagnostics(self) -> Self:
        return replace(self, diagnose=False)

    def problem(self, batch: Batch, *, reduce: bool = True) -> tuple[Transform, Problem]:
        """The scaling learnt from the batch, and the minimisation that remains."""
        transform = self.features.learn_basis(batch.x)
        return self._pose(transform, self._rows(transform, batch, reduce=reduce), batch.mix)

    def sketch(self, batch: Batch) -> Problem:
        """A problem that calls for the same range of λ."""
        return self.problem(batch)[1]

    def cross_fit(
        self, batch: Batch, folds: Sequence[Fold], streams: Streams
    ) -> Iterator[tuple[Path, HeldOut]]:
        batch = replace(batch, x=batch.x[..., : self.features.basis.reads])  # folds copy their rows
        if self.loss == "squared" and _tile(folds, batch.rows):
            if self._hat_pays(batch, folds):
                return iter([self._by_hat_matrix(batch, folds, streams)])
            if not self.features.learns_basis and batch.rows > 4 * len(self.features.raw_names):
                return iter([with_progress(*self._by_r_factors(batch, folds), batch.rows)])
        fits = super().cross_fit(batch, folds, streams)
        return (with_progress(path, held_out, batch.rows) for path, held_out in fits)

    @property
    def _solver(self) -> Callable[[Problem], Solution]:
        if not self._searches:
            return ridge.solve if self.omega.quadratic else nonconvex.solve
        from overfit.models.solvers import logistic, sparse  # these load numba

        return sparse.solve if self.loss == "squared" else logistic.solve

    @property
    def _searches(self) -> bool:
        """Whether the fit needs the compiled active-set search."""
        return self.loss != "squared" or (self.omega.penalty.elastic and not self.omega.quadratic)

    def _rows(self, transform: Transform, batch: Batch, *, reduce: bool = True) -> Rows:
        reduce = reduce and self.loss == "squared"
        raw = transform.raw(batch.x)
        return Rows.of(raw, batch.parts, extremes=self.features.standardised, reduce=reduce)

    def _pose(
        self, transform: Transform, rows: Rows, mix: Array | None
    ) -> tuple[Transform, Problem]:
        standard = self.features.learn_standard(rows.raw, rows.ones, rows.varies)
        transform = replace(transform, standard=standard or transform.standard)
        y, parts = (rows.parts, None) if mix is None else (rows.parts @ mix, (rows.parts, mix))
        z = transform.finish(rows.raw, rows.ones)
        lengths = column_lengths(z) * transform.magnification
        settings = self.omega, self.lambdas, self.budget
        return transform, Problem(z, y, *settings, lengths, parts, self.diagnose)

    def _solve(self, transform: Transform, problem: Problem, rows: int) -> LinearPath:
        return self._path(transform, problem, self._solver(problem), rows)

    def _path(
        self, transform: Transform, problem: Problem, solution: Solution, rows: int
    ) -> LinearPath:
        w = solution.weights
        raw = transform.raw_weights(w.reshape(*w.shape[:2], -1)).reshape(len(w), -1, *w.shape[2:])
        diagnostics = self._diagnostics(problem, solution, rows) if self.diagnose else {}
        return LinearPath(transform, raw, diagnostics, bool(self.layout.classes))

    def _diagnostics(
        self, problem: Problem | None, solution: Solution, rows: int
    ) -> dict[str, Array]:
        """With the training loss, if the `problem` makes it cheap."""
        w = np.moveaxis(solution.weights, 1, -1)
        totals = {"omega": self.omega.value(w), "nonzero": self.omega.nonzero(w)}
        diagnostics = {"lambda": self.lambdas} | solution.diagnostics
        if problem and self.loss == "squared":
            residuals = apply(problem.z, solution.weights)
            residuals -= problem.y[..., None]
            totals["loss"] = np.einsum("tnrk,tnrk->trk", residuals, residuals) / rows
            if "dof" in diagnostics:
                totals["dof"] = np.broadcast_to(diagnostics["dof"], w.shape[:3])
        if "rank" in diagnostics:  # with a penalty, it does no harm
            lacking = diagnostics.pop("rank") < min(rows, self._usual_rank)
            diagnostics["deficient"] = lacking & (diagnostics["lambda"] == 0)
        if len(self.layout.classes) > 2:
            totals = {name: value.sum(1, keepdims=True) for name, value in totals.items()}
            diagnostics = {
                name: v.max(1, keepdims=True) if v.ndim == 3 else v
                for name, v in diagnostics.items()
            }
        return diagnostics | totals

    @cached_property
    def _usual_rank(self) -> int:
        """A text column's levels add up to the constant, so terms with its last one add nothing."""
        last = [column.names[-1] for column in self.layout.columns if column.levels]
        kept = sum(not any(level in name for level in last) for name in self.features.names)
        return kept - self.features.basis.redundant

    def _hat_pays(self, batch: Batch, folds: Sequence[Fold]) -> bool:
        """Whether the shortcut applies, and its small systems cost less than decompositions."""
        if not self.omega.quadratic or self.budget:
            return False
        features = self.features
        if features.scale or features.components:
            return False
        # A smoothing spline is the best of all functions, so a fold's own knots would add nothing.
        if features.learns_basis and not (
            features.smooth and features.basis.complete and self.lambdas.all()
        ):
            return False
        size = max(fold.stop - fold.start for fold in folds)
        if size * batch.y[0].size * len(self.lambdas) > _MOST_HELD_OUT:
            return False
        rank = min(batch.rows, len(self.features.names))
        return size <= 20 and size**3 * len(self.lambdas) <= 4 * rank**3 + 10_000

    def _by_hat_matrix(
        self, batch: Batch, folds: Sequence[Fold], streams: Streams
    ) -> tuple[Path, HeldOut]:
        transform, problem = self.problem(batch, reduce=False)
        form = StandardForm(problem)
        spectrum = ridge.Spectrum.by_svd(form)
        solution = ridge.along_path(form, spectrum, self.lambdas)
        residuals, trusted = by_hat_matrix(form, spectrum, self.lambdas, folds)
        outputs = np.subtract(problem.y[..., None], residuals, out=residuals)
        if not trusted.all():
            trials, points = np.flatnonzero(~trusted.all(1)), np.flatnonzero(~trusted.all(0))
            doubtful = Batch(batch.x[trials], batch.y[trials])
            refit = replace(self, lambdas=self.lambdas[points], diagnose=False)
            [(_, held_out)] = Learner.cross_fit(refit, doubtful, folds, streams)
            for held, predicted in held_out:
                outputs[trials[:, None], held, :, points] = np.moveaxis(predicted, 3, 1)
        path = self._path(transform, problem, solution, batch.rows)
        return path, [(slice(0, batch.rows), outputs)]

    def _by_r_factors(self, batch: Batch, folds: Sequence[Fold]) -> tuple[Path, HeldOut]:
        """Reduce each fold once, and assemble every training set from the reduced folds."""
        unscaled = self.features.learn_basis(batch.x)
        pieces = [self._rows(unscaled, batch.take(fold.held)) for fold in folds]

        def fit(learner: Linear, rows: Rows) -> LinearPath:
            return learner._solve(*learner._pose(unscaled, rows, batch.mix), batch.rows)

        training, plain = without_each(pieces), self.without_diagnostics()
        stacks = in_stacks(folds, batch.trials * self.footprint(len(self.features.raw_names)))
        refits = ((some, fit(plain, Rows.stack([*islice(training, len(some))]))) for some in stacks)
        return fit(self, Rows.merge(pieces)), predict_folds(batch, refits)


def with_progress(path: Path, held_out: HeldOut, rows: int) -> tuple[Path, HeldOut]:
    """The folds are fitted only as their outputs are asked for."""

    def counted() -> HeldOut:
        for held, outputs in held_out:
            progress.advance(held.stop / rows)
            yield held, outputs

    return path, counted()


def _tile(folds: Sequence[Fold], rows: int) -> bool:
    """Whether the folds cover all rows, and each is trained on all the others."""
    ends = folds[0].start == 0 and folds[-1].stop == rows and all(f.end == rows for f in folds)
    return ends and all(a.stop == b.start for a, b in pairwise(folds))
