"""Experiments on overfitting and regularization: `overfit.run(config)` returns the tables."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from overfit.api import export as export
    from overfit.api import load as load
    from overfit.api import run as run
    from overfit.api import tune as tune
    from overfit.core.block import key as key
    from overfit.core.errors import InputError as InputError
    from overfit.core.layout import Layout as Layout
    from overfit.core.registry import register as register
    from overfit.data.sampled import Sampled as Sampled
    from overfit.engine.metrics import Metric as Metric
    from overfit.models.bases import Basis as Basis
    from overfit.models.estimators import Estimator as Estimator
    from overfit.models.losses import ErrorMeasure as ErrorMeasure
    from overfit.models.penalties import Penalty as Penalty
    from overfit.results.results import Results as Results

__version__ = "0.2.0"

_HOMES = {
    "Basis": "models.bases",
    "ErrorMeasure": "models.losses",
    "Estimator": "models.estimators",
    "InputError": "core.errors",
    "Layout": "core.layout",
    "Metric": "engine.metrics",
    "Penalty": "models.penalties",
    "Results": "results.results",
    "Sampled": "data.sampled",
    "export": "api",
    "key": "core.block",
    "load": "api",
    "register": "core.registry",
    "run": "api",
    "tune": "api",
}
__all__ = list(_HOMES)


def __getattr__(name: str) -> Any:
    # Loaded on first use, so that `overfit --help` does not wait for numpy.
    if name not in _HOMES:
        raise AttributeError(f"module 'overfit' has no attribute '{name}'")
    import_module("overfit.api")  # which registers our own definitions before any of a user's
    return getattr(import_module(f"overfit.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return [*__all__, "__version__"]
