"""The exact posterior of a linear model with Gaussian noise and a Gaussian prior.

With prior variance σ²/λ the posterior mean is the `l2` fit, and the covariance of the weights is
σ² (ZᵀZ + λ ΓᵀΓ)⁻¹.
"""

from dataclasses import dataclass, replace

import numpy as np

from overfit.core.batch import Array
from overfit.models.features import Transform
from overfit.models.linear import Linear, LinearPath
from overfit.models.solvers.problem import Problem, Solution


@dataclass(frozen=True)
class PosteriorPath(LinearPath):
    problem: Problem
    noise_variance: Array  # (T, R, K)

    def take(self, trials: slice) -> "PosteriorPath":
        problem, variance = replace(self.problem, z=self.problem.z[trials]), self.noise_variance
        return PosteriorPath(
            **vars(super().take(trials)), problem=problem, noise_variance=variance[trials]
        )

    def spread(self, x: Array) -> Array:
        omega, z = self.problem.omega, self.problem.z
        root = np.diag(np.sqrt(omega.importance)) if omega.matrix is None else omega.matrix
        root = np.broadcast_to(root, (len(z), *root.shape))
        features, leverage = self.transform(x), []
        for lam in self.problem.lambdas:
            inverse = np.linalg.pinv(np.concatenate([z, np.sqrt(lam) * root], axis=1))
            leverage.append(((features @ inverse) ** 2).sum(2))
        return np.sqrt(np.stack(leverage, axis=2)[:, :, None] * self.noise_variance[:, None])


@dataclass(frozen=True, eq=False)
class BayesianLinear(Linear):
    """Where σ² is not known, each fit estimates it as its squared residuals over N − dof."""

    noise_variance: float | None = None

    def _path(
        self, transform: Transform, problem: Problem, solution: Solution, rows: int
    ) -> LinearPath:
        path = super()._path(transform, problem, solution, rows)
        if not self.diagnose:
            return path
        loss, dof = path.diagnostics["loss"], path.diagnostics["dof"]
        variance = loss * rows / np.where(dof < rows, rows - dof, np.nan)
        if self.noise_variance is not None:
            variance = np.full_like(loss, self.noise_variance)
        return PosteriorPath(**vars(path), problem=problem, noise_variance=variance)
