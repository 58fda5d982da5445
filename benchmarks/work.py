"""The work that is timed: a config for us, and for each peer the same work in its own terms."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from benchmarks import peers
from overfit.core.batch import Array
from overfit.results.results import Results


@dataclass(frozen=True)
class Peer:
    name: str
    job: peers.Job
    trials: int
    goal: float | None
    tolerance: float = 1e-7  # relative, on the answer


@dataclass(frozen=True)
class Work:
    name: str
    config: dict[str, Any]
    trials: tuple[int, int]  # our cost of one more trial is the slope between these two
    answer: Callable[[Results], Array]
    peers: list[Peer]


def write_table(folder: Path) -> None:
    """100,000 × 100, with correlated columns of mixed scales, of which 20 matter."""
    rng = np.random.default_rng(0)
    x = rng.normal(size=(100_000, 100)) + 0.5 * rng.normal(size=(100_000, 1))
    y = x[:, :20] @ rng.normal(size=20) + 10 * rng.normal(size=len(x))
    table = np.column_stack([x * rng.uniform(1, 50, 100) + 100, y])
    np.savetxt(folder / "table.csv", table, fmt="%.6g", delimiter=",")


def _lecture(regularizer: str, **more: Any) -> dict[str, Any]:
    return {
        "data": {"type": "legendre", "order": 15, "n": 30, "noise_variance": 0.5},
        "model": {"type": "polynomial", "degree": 15},
        "regularizer": {"type": regularizer, "penalize_bias": True},
        "sweep": {"lambda": "1e-4:10:50" if regularizer == "l2" else "1e-2:30:50"},
        **more,
    }


def _wave(model: dict[str, Any], regularizer: dict[str, Any]) -> dict[str, Any]:
    return {
        "data": {"type": "function", "formula": "sin(pi*x)", "n": 30, "noise_variance": 0.1},
        "model": model,
        "regularizer": regularizer,
        "sweep": {"lambda": "1e-4:10:50"},
    }


def _table(regularizer: str, lambdas: str) -> dict[str, Any]:
    return {
        "data": {"type": "table", "file": "table.csv"},
        "model": {"type": "linear"},
        "regularizer": {"type": regularizer},
        "validation": {"folds": 10, "nested": 0},
        "sweep": {"lambda": lambdas},
    }


def _network(hidden: list[int], checks: int) -> dict[str, Any]:
    """It trains on 30 rows. With checks, it is validated on 30 more."""
    data = {"type": "function", "formula": "sin(pi*x)", "n": 30, "noise_variance": 0.2}
    validated = {"data": data | {"n": 60}, "validation": {"size": 30, "shuffle": False}}
    return {
        "data": data,
        "model": {"type": "network", "hidden": hidden},
        "training": {"epochs": 2000, "check_every": 2000 // checks},
        **(validated if checks > 1 else {}),
    }


def _classifier(activation: str, epochs: int, check_every: int) -> dict[str, Any]:
    steps = {"batch_size": 100, "learning_rate": 0.001}
    return {
        "data": {"type": "glyphs", "n": 1000, "pixels": 16, "noise_variance": 0.5},
        "error": "misclassification",
        "model": {"type": "network", "hidden": 200, "activation": activation},
        "training": {"epochs": epochs, "check_every": check_every, **steps},
    }


def _column(name: str, rows: Any = slice(None)) -> Callable[[Results], Array]:
    return lambda results: results.curves[name][rows]


def _lowest_eval(results: Results) -> Array:
    return results.curves["eval"].min()


HEAT_MAP = {
    "data": {"type": "legendre", "order": 20},
    "model": {"type": "polynomial"},
    "sweep": {"n": "60:130:15", "noise_variance": "0:2.5:41", "degree": [2, 10]},
    "baseline": {"degree": 2},
}

# Trained peers start from weights of their own, so they agree only as two random fits do.
WORK = [
    Work(
        "Ridge: N = 30, degree 15, 50 values of λ",
        _lecture("l2"),
        (12_000, 72_000),
        _column("eout"),
        [
            Peer("`Ridge`, all alphas in one call", peers.ridge, 2000, 10),
            Peer("himalaya", peers.himalaya, 2000, 3),
        ],
    ),
    Work(
        "The same with 10 folds",
        _lecture("l2", validation={"folds": 10, "shuffle": False}),
        (12_000, 42_000),
        _column("eval"),
        [Peer("`Ridge`, once for each fold", peers.ridge_folds, 200, 60)],
    ),
    Work(
        "Lasso, the same size",
        _lecture("l1"),
        (12_000, 42_000),
        _column("eout"),
        [Peer("`lars_path`", peers.lars, 500, 25, 1e-4)],
    ),
    Work(
        "Heat map: 2 degrees × 15 sizes × 41 noise levels",
        HEAT_MAP,
        (10_000, 16_000),
        _column("eout"),
        [
            Peer("a loop of `legfit`", peers.legfit_each, 10, 200),
            Peer("`legfit`, all noise levels in one call", peers.legfit_together, 200, None),
        ],
    ),
    Work(
        "1-20-1 network: 2,000 epochs, 100 checks",
        _network([20], 100),
        (200, 1400),
        _column("eout", -1),
        [
            Peer("`MLPRegressor.fit`, without checks", peers.mlp_regressor, 12, 100, 0.25),
            Peer("JAX, Eout on 1,024 nodes", peers.jax_fine, 100, 3, 0.1),
            Peer("JAX, Eout on 64 nodes", peers.jax_coarse, 100, None, 0.1),
        ],
    ),
    Work(
        "1-20-1 network, without checks",
        _network([20], 1),
        (200, 1800),
        _column("eout", -1),
        [Peer("JAX", peers.jax_fine, 100, 3, 0.1)],
    ),
    Work(
        "1-16-16-1 network: 2,000 epochs, 100 checks",
        _network([16, 16], 100),
        (100, 500),
        _column("eout", -1),
        [Peer("JAX, Eout on 1,024 nodes", peers.jax_fine, 100, 2, 0.25)],
    ),
    Work(
        "1-16-16-1 network, without checks",
        _network([16, 16], 1),
        (100, 700),
        _column("eout", -1),
        [Peer("JAX", peers.jax_fine, 100, 2, 0.25)],
    ),
    Work(
        "256-200-10 classifier: ReLU, 200 epochs, batches of 100",
        _classifier("relu", 200, 200),
        (1, 4),
        _column("eout", -1),
        [Peer("`MLPClassifier` in float32", peers.mlp_classifier, 2, 2, 0.25)],
    ),
    Work(
        "256-200-10 classifier: tanh, 100 epochs, a check after each",
        _classifier("tanh", 100, 1),
        (1, 4),
        _column("eout", -1),
        [Peer("`MLPClassifier.partial_fit`", peers.mlp_classifier_checked, 1, 2, 0.25)],
    ),
    Work(
        "Smoothing spline: N = 30, 50 values of λ",
        _wave({"type": "spline", "knots": "all"}, {"type": "curvature"}),
        (1000, 3000),
        _column("eout"),
        [Peer("`make_smoothing_spline`", peers.smoothing_splines, 20, 10, 1e-4)],
    ),
    Work(
        "24 Gaussian bumps, the same size",
        _wave({"type": "rbf", "centres": 24, "width": 0.2}, {"penalize_bias": True}),
        (5000, 20_000),
        _column("eout"),
        [Peer("`Ridge`, all alphas in one call", peers.bumps, 2000, 10)],
    ),
    Work(
        "Ridge on 100,000 × 100: 10 folds, 100 values of λ",
        _table("l2", "0.1:1e6:100"),
        (1, 11),
        _lowest_eval,
        [Peer("`RidgeCV`, by its leave-one-out shortcut", peers.ridge_cv, 1, 20, 1e-3)],
    ),
    Work(
        "Lasso on the same table",
        _table("l1", "1e3:1e6:100"),
        (1, 11),
        _lowest_eval,
        [Peer("`LassoCV`", peers.lasso_cv, 1, 4, 1e-3)],
    ),
]
