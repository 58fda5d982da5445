"""The error surface of a model with two penalised weights, for the picture of ball and diamond."""

from typing import Any, TypeGuard

import numpy as np

from overfit.core.batch import Batch
from overfit.models.learner import Learner
from overfit.models.linear import Linear


def has_contours(learner: Learner) -> TypeGuard[Linear]:
    if not isinstance(learner, Linear):
        return False
    omega, features = learner.omega, learner.features
    if not omega.penalty.elastic or omega.matrix is not None:
        return False
    # Neither components nor a standardised bias are among the weights that are reported.
    if features.components or features.smooth:
        return False
    if features.standardised and features.bias and omega.importance[0]:
        return False
    quadratic = learner.loss == "squared" and learner.layout.outputs == 1
    return quadratic and np.count_nonzero(omega.importance) == 2


def surface(learner: Linear, batch: Batch, target: int) -> dict[str, Any]:
    """Ein = ein + (w − centre)ᵀ H (w − centre) and Ω = Σ gamma · φ(w/unit − toward).

    w is in the units of weights.csv, and any free weights are at their best for each w.
    """
    transform, problem = learner.problem(batch)
    z, omega = problem.z[0], problem.omega
    pair, free = np.flatnonzero(omega.importance), z[:, omega.importance == 0]
    both = np.column_stack([z[:, pair], problem.y[0, :, target]])
    both -= free @ np.linalg.lstsq(free, both)[0]
    unit = np.diagonal(transform.raw_weights(np.eye(z.shape[1])[None])[0])[pair]
    a, b = both[:, :2] / np.where(unit == 0, 1, unit), both[:, 2]
    centre = np.linalg.lstsq(a, b)[0]
    (h11, h12), (_, h22) = (a.T @ a / batch.rows).tolist()
    ein = float(((a @ centre - b) ** 2).sum() / batch.rows)
    pairs = {
        "term": np.array(learner.terms)[pair],
        "centre": centre,
        "unit": unit,
        "gamma": omega.importance[pair],
        "toward": omega.toward[pair],
    }
    each = {f"{name}_{i + 1}": values[i].item() for i in (0, 1) for name, values in pairs.items()}
    return {"ein": ein, "l1": omega.penalty.l1, "h11": h11, "h12": h12, "h22": h22} | each
