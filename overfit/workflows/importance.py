"""Which columns matter, and whether a few of them give the target away.

A column is taken out of a fitted model by holding it at its mean. Its effect is how far that moves
the chosen model's outputs. It counts only if taking it out also raises the held-out error of a
sparse lasso. Unlike a freer fit, that one does not set columns of noise against each other.
"""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from overfit.core.batch import Array, Batch, Fold
from overfit.core.layout import decode_classes
from overfit.data.splits import Validation, most_folds, split
from overfit.engine.job import Job
from overfit.engine.metrics import Errors, tally
from overfit.engine.plan import Plan
from overfit.engine.statistics import Tally, effective_units, student, time_blocks
from overfit.models.filling import filled
from overfit.models.learner import Path
from overfit.workflows.evidence import fit_at, lambda_of, plain_error

_FOLDS = 5
_MOST_ROWS = 1_000  # of each fold, on which columns are taken out
_MANY_COLUMNS = 50  # beyond which only those that the lasso mostly keeps are tried
_CHANCE = 0.025  # of naming any column of noise
_MOST_LEAKS = 3


@dataclass(frozen=True)
class Importance:
    plan: Plan
    lasso: Job
    lambdas: tuple[float, float]  # its best, and the largest within one standard error of that

    @cached_property
    def survival(self) -> dict[str, float]:
        """The share of the folds in which the best lasso keeps a column, or any of its levels."""
        setup, source = self.lasso.setup, self.lasso.source
        names, terms = source.layout.names, setup.model.featurize(setup, source).raw_names
        owners = {names[i]: name for name, own in self._inputs.items() for i in own}
        weights = [path.weights[..., 0] for path, _, _ in self._fits if path.weights is not None]
        if not weights:  # as in an ensemble
            return {}
        alive = np.reshape(weights, (len(weights), -1, len(terms))) != 0  # by fold, class and term
        kept: dict[str, Any] = {}
        for term in range(int(setup.model.has_bias), len(terms)):
            name = owners.get(terms[term], terms[term])
            kept[name] = kept.get(name, False) | alive[..., term].any(1)
        shares = {name: float(own.mean()) for name, own in kept.items()}
        return dict(sorted(shares.items(), key=lambda item: -item[1]))

    def effects(self, chosen: int) -> dict[str, float]:
        """For each column, the standard deviation of its part in the chosen outputs.

        The largest comes first. With one output, a number's has the sign of its slope.
        """
        job, lam = lambda_of(self.plan, chosen)
        rows = self._split[0]
        path = fit_at(job, [lam], rows, self.plan.pilot)
        x = rows.x[:, _every_few(slice(0, rows.rows))]
        whole, means, effects = path.predict(x), rows.x.mean(1), {}
        numbers = {column.name for column in job.source.layout.columns if not column.levels}
        for name in self._candidates:
            part = (whole - path.predict(self._without([name], x, means)))[0, :, :, 0]
            part -= part.mean(0)
            signed = name in numbers and part.shape[1] == 1
            falls = signed and x[0, :, self._inputs[name][0]] @ part[:, 0] < 0
            effects[name] = float(np.sqrt((part**2).mean())) * (-1 if falls else 1)
        ranked = sorted(effects, key=lambda name: -abs(effects[name]))
        return {name: effects[name] for name in ranked if effects[name]}

    def enough(self, ranked: Sequence[str], error: float) -> list[str]:
        """The fewest of the first few columns that alone keep the held-out error under this."""
        for count in range(1, min(len(ranked), _MOST_LEAKS) + 1):
            others = self._inputs.keys() - set(ranked[:count])
            if self._scored([others], plain_error(self.lasso)).mean.item() <= error:
                return list(ranked[:count])
        return []

    def sorts_the_target(self, name: str) -> bool:
        """Whether the target is a rising or falling function of a column, or classes cut from it.

        Such a leak need not be linear, and a fit's threshold is never exact.
        """
        rows, classes = self._split[0], len(self.lasso.source.layout.classes)
        x = rows.x[0, :, self._inputs[name][0]]
        y = decode_classes(rows.y[0]) if classes else rows.y.ravel()
        order = x.argsort()
        steps = np.diff(y[order])
        if steps[np.diff(x[order]) == 0].any():
            return False
        return bool(np.count_nonzero(steps) < classes if classes else np.ptp(np.sign(steps)) < 2)

    def needed(self) -> list[str]:
        """By a paired t test for each column, with Bonferroni's allowance for how many they are."""
        names = self._candidates

        def rise(g: Array, y: Array) -> Array:
            errors = self.lasso.error(g, y)
            return errors[..., 1:] - errors[..., :1]

        if not names:
            return []
        rises = self._scored([[], *([name] for name in names)], rise)
        bar = student(effective_units(self._held), _CHANCE / len(self._inputs))
        sure = rises.mean > bar * rises.standard_error + self.plan.selection.tie
        return [name for name, own in zip(names, sure.ravel(), strict=True) if own]

    def _scored(self, removals: Sequence[Collection[str]], error: Errors) -> Tally:
        """The sparse lasso's held-out errors without each of these sets of columns."""
        outputs = [
            np.stack([path.predict(self._without(r, held.x, means))[..., 1] for r in removals], -1)
            for path, means, held in self._fits
        ]
        pieces = [(slice(0, self._held.rows), np.hstack(outputs))]
        return tally(error, pieces, self._held, False, time_blocks(self._held.times))

    def _without(self, names: Collection[str], x: Array, means: Array) -> Array:
        inputs, x = [i for name in names for i in self._inputs[name]], x.copy()
        x[..., inputs] = means[:, inputs]
        return x

    @cached_property
    def _candidates(self) -> list[str]:
        few = len(self._inputs) <= _MANY_COLUMNS
        return [name for name in self._inputs if few or self.survival.get(name, 1) > 0.5]

    @cached_property
    def _inputs(self) -> dict[str, list[int]]:
        """Where in x each column is: itself or its levels, and the indicator of its gaps."""
        inputs: dict[str, list[int]] = {}
        for column, span in self.lasso.source.layout.spans:
            owner = column.gaps_of or column.name
            inputs.setdefault(owner, []).extend(range(span.start, span.stop))
        return inputs

    @cached_property
    def _split(self) -> tuple[Batch, list[Fold]]:
        source, pilot = self.lasso.source, self.plan.pilot
        rows = filled(source.draw(pilot).batch, source.gaps)[0]
        folds = Validation(method="kfold", folds=_FOLDS if most_folds(rows) > _FOLDS else None)
        return split(rows, folds, source.layout, pilot, "importance")

    @cached_property
    def _fits(self) -> list[tuple[Path, Array, Batch]]:
        """For each fold: the lasso and the means (1, d) of the other rows, and its own rows."""
        rows, folds = self._split
        fits = []
        for fold in folds:
            train, held = rows.take(fold.train), rows.take(_every_few(fold.held))
            path = fit_at(self.lasso, self.lambdas, train, self.plan.pilot)
            fits.append((path, train.x.mean(1), held))
        return fits

    @cached_property
    def _held(self) -> Batch:
        rows, folds = self._split
        numbers = np.concatenate([np.arange(rows.rows)[_every_few(fold.held)] for fold in folds])
        return replace(rows, x=rows.x[..., :0]).take(numbers)


def _every_few(rows: slice) -> slice:
    return slice(rows.start, rows.stop, -(-(rows.stop - rows.start) // _MOST_ROWS))
