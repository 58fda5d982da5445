"""The grid for `lambda: auto`, from the first trial's training rows."""

import math
from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from overfit.core.batch import Batch
from overfit.models.linear import Linear
from overfit.models.penalties import Omega
from overfit.models.solvers.problem import StandardForm
from overfit.models.solvers.ridge import Spectrum


class LambdaRange(NamedTuple):
    low: float  # a λ that no longer changes much
    high: float  # one that leaves only the free weights
    noiseless: bool = False  # then the best λ is 0 itself


def auto_grid(ranges: Iterable[LambdaRange], per_decade: int) -> list[float]:
    """Log-spaced values that cover all the ranges."""
    lows, highs, noiseless = zip(*ranges, strict=True)
    low, high = (math.log10(end) * per_decade for end in (min(lows), max(highs)))
    steps = range(math.floor(low), math.ceil(high + 0.02) + 1)
    grid = [float(f"{10 ** (step / per_decade):.3g}") for step in steps]
    return [0.0, *grid] if any(noiseless) else grid


def linear_range(learner: Linear, batch: Batch) -> LambdaRange:
    """From the singular values s of the features, under squared loss."""
    problem = learner.sketch(batch)
    form = StandardForm(problem)
    spectrum = Spectrum.by_svd(form)
    largest = float(spectrum.squares.max(initial=0))
    if not 0 < largest < math.inf:
        return LambdaRange(1.0, 1.0)
    depth, noiseless = _depth(form, spectrum, batch.rows)
    ends = _ends(problem.omega, form, largest, depth)
    return LambdaRange(*ends, noiseless and not learner.layout.classes)


def _ends(omega: Omega, form: StandardForm, largest: float, depth: float) -> tuple[float, float]:
    """Ridge's λ is on the scale of s², the lasso's on that of the gradient at 0."""
    if omega.quadratic:
        return depth * largest, 100 * largest
    if (l1 := omega.penalty.l1) == 0:  # a bounded φ competes with the whole loss
        loss = float((form.b**2).sum()) or 1.0
        return 1e-8 * loss, 10 * loss
    importance = omega.importance[omega.importance > 0]
    pull = 2 * float(np.abs(form.a.mT @ form.b / np.sqrt(importance)[:, None]).max()) or 1.0
    top = min(pull / l1, max(pull, 100 * largest / (1 - l1)) if l1 < 1 else math.inf)
    return depth * pull, top


def _depth(form: StandardForm, spectrum: Spectrum, rows: int) -> tuple[float, bool]:
    """How far down ridge's λ must go as a share of s²_max, and whether y has no noise.

    Five decades, or three past the minimum of generalised cross-validation if that is lower, but
    not far below s²_min, where nothing changes any more.
    """
    assert spectrum.u is not None
    squares = spectrum.squares[0] / spectrum.squares.max()
    along = spectrum.u[0].T @ form.b[0]
    outside = ((form.b[0] - spectrum.u[0] @ along) ** 2).sum()
    spare = rows - form.free_rank[0] - len(squares)
    lambdas = np.logspace(-20, 2, 89)
    shrink = lambdas / (squares[:, None] + lambdas)
    gcv = (outside + (along**2).sum(1) @ shrink**2) / (spare + shrink.sum(0)) ** 2
    if spare > 0 and outside < 1e-20 * (along**2).sum():
        return 1e-5, True
    # With rows to spare the minimum can be trusted, and other trials may be worse conditioned.
    floor = squares[squares > 1e-24].min() / (1000 if spare > 0 else 1)
    return min(1e-5, max(floor, lambdas[gcv.argmin()]) / 1000), False
