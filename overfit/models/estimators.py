"""Models that fit one data set at a time in their own way: scikit-learn's, or a user's."""

import copy
import inspect
import warnings
from abc import abstractmethod
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from functools import cache, partial
from typing import Any

import numpy as np

from overfit.core.batch import Array, Batch
from overfit.core.block import Faults, FromPython, key
from overfit.core.errors import InputError, suggest
from overfit.core.layout import Layout, decode_classes
from overfit.core.registry import blamed, breach, checked, register
from overfit.core.streams import Streams
from overfit.data.source import Source
from overfit.models.features import Features, Transform
from overfit.models.learner import Learner, Path
from overfit.models.model import Axes, Model, Setup

Predict = Callable[[Array], Array]
Fitter = Callable[[Array, Array, int], Predict]

_LEAST_PROBABILITY = 1e-15  # a tree's 0 would make the cross-entropy infinite
_CONTRACT = (
    "it fits x (rows, inputs) and y (rows,), and then predicts a finite number or a class for "
    "each new row, or a row of probabilities if it offers those"
)


class Estimator(Model):
    is_random = True

    @abstractmethod
    def fit(self, x: Array, y: Array, seed: int) -> Predict:
        """From x (N, d) and numbers or class numbers y (N,): a function of new rows (M, d).

        That gives (M,), or the probabilities (M, classes) if the model `gives_probabilities`.
        """

    @property
    def gives_probabilities(self) -> bool:
        return False

    @property
    def name(self) -> str:
        return type(self).__name__

    def fitter(self, layout: Layout, probabilities: bool) -> tuple[Fitter, bool]:
        """`fit` for these data, and whether it will give probabilities."""
        return self.fit, self.gives_probabilities

    def learner(self, setup: Setup, source: Source, axes: Axes) -> Learner:
        layout = source.layout
        wanted = self.gives_probabilities and setup.error != "misclassification"
        fit, probabilities = self.fitter(layout, wanted and bool(layout.classes))
        logits = self.loss == "cross_entropy"
        return OneByOne(
            self.name, fit, self.featurize(setup, source), layout, logits, probabilities
        )

    def objective(self, setup: Setup) -> list[str]:
        return [self.name]

    def idle(self) -> dict[str, str]:
        return super().idle() | {"regularizer.negligible": "a model with weights"}

    def faults(self, setup: Setup) -> Faults:
        if setup.regularizer.type != "none":
            yield "regularizer", "An estimator brings its own penalty. Set it in model.params."
        if setup.training:
            yield "training", "An estimator trains itself. Use model.params."


@dataclass(frozen=True, eq=False)
class OneByOne(Learner):
    name: str
    fitter: Fitter
    features: Features
    layout: Layout
    logits: bool
    probabilities: bool  # whether the fits give those, and not just the class

    def footprint(self, rows: int) -> int:
        # A fitted estimator is far larger than its rows.
        return 100_000 + rows * len(self.features.raw_names)

    def path_size(self, rows: int) -> int:
        return 1_000 + 20 * rows  # as of a full tree

    def fit(self, batch: Batch, streams: Streams) -> Iterator[Path]:
        transform = self.features.learn(batch.x)
        z = transform(batch.x)[..., 1:]
        y = decode_classes(batch.y) if self.layout.classes else batch.y[..., 0].copy()
        seeds = (streams.uniform("estimator") * 2**31).astype(int).tolist()
        with blamed(self.name, _CONTRACT):
            fitted = [self.fitter(*each) for each in zip(z, y, seeds, strict=True)]
        return iter([EstimatorPath(self, transform, fitted)])

    def outputs(self, predict: Predict, z: Array) -> Array:
        """(M, R): a prediction, logits, or ±1 codes."""
        classes = len(self.layout.classes)
        shape = (len(z), classes) if classes and self.probabilities else (len(z),)
        chances = checked(self.name, _CONTRACT, shape, lambda: predict(z))
        if not classes:
            return chances[:, None]
        if not self.probabilities:
            if not np.isin(chances, range(classes)).all():
                raise breach(self.name, f"gave a class other than 0 to {classes - 1}", _CONTRACT)
            chances = np.eye(classes)[chances.astype(int)]
        if not self.logits:
            return 2 * chances[:, -self.layout.outputs :] - 1
        logits = np.log(np.maximum(chances, _LEAST_PROBABILITY))
        return logits if classes > 2 else logits[:, 1:] - logits[:, :1]


@dataclass(frozen=True)
class EstimatorPath(Path):
    learner: OneByOne
    transform: Transform
    fitted: list[Predict]
    diagnostics: dict[str, Array] = field(default_factory=dict)

    def predict(self, x: Array) -> Array:
        z = self.transform(x)[..., 1:]
        z = np.broadcast_to(z, (len(self.fitted), *z.shape[1:]))
        outputs = [self.learner.outputs(*pair) for pair in zip(self.fitted, z, strict=True)]
        return np.stack(outputs)[..., None]

    def take(self, trials: slice) -> "EstimatorPath":
        return replace(self, transform=self.transform.take(trials), fitted=self.fitted[trials])


# The simpler end of scikit-learn's parameters, where it is the same for all that have them.
_SIMPLER = dict.fromkeys(
    "alpha ccp_alpha epsilon l2_regularization min_impurity_decrease min_samples_leaf "  # noqa: SIM905
    "min_samples_split min_weight_fraction_leaf n_neighbors radius reg_param shrink_threshold "
    "shrinkage var_smoothing".split(),
    "larger",
) | dict.fromkeys(
    "C degree gamma hidden_layer_sizes max_depth max_iter max_leaf_nodes n_components n_knots "  # noqa: SIM905
    "n_nonzero_coefs".split(),
    "smaller",
)


@register("sklearn")
class SklearnModel(Estimator):
    """An estimator with scikit-learn's interface. Sweep a parameter as `params.NAME`."""

    estimator: FromPython | str = key(
        "A class of scikit-learn, such as `DecisionTreeRegressor`, or from Python an object."
    )
    params: dict[str, Any] = key("Its parameters.", {})

    @property
    def name(self) -> str:
        if isinstance(self.estimator, str):
            return f"scikit-learn's {self.estimator}"
        return self.estimator.name

    @property
    def is_classifier(self) -> bool:
        if isinstance(self.estimator, str):
            return self.estimator in _catalogue("classifier") or super().is_classifier
        given = self.estimator.value
        if hasattr(given, "__sklearn_tags__"):
            return given.__sklearn_tags__().estimator_type == "classifier" or super().is_classifier
        return hasattr(given, "predict_proba") or super().is_classifier

    @property
    def gives_probabilities(self) -> bool:
        return self.loss != "squared" and hasattr(self._build(None), "predict_proba")

    def simpler(self, parameter: str) -> str | None:
        return _SIMPLER.get(parameter.rpartition("__")[2])

    def fit(self, x: Array, y: Array, seed: int) -> Predict:
        return _fit(self._build(None), 0, x, y, seed)

    def fitter(self, layout: Layout, probabilities: bool) -> tuple[Fitter, bool]:
        classes = len(layout.classes) if probabilities else 0
        return partial(_fit, self._build(layout), classes), probabilities

    def _build(self, layout: Layout | None) -> Any:
        """An unfitted estimator with `params`, checked as far as can be without rows."""
        params = {name: _parameter(name, value, layout) for name, value in self.params.items()}
        if isinstance(self.estimator, str):
            kind = self._named(layout)
            self._refuse_unknown(list(inspect.signature(kind).parameters))
            with _its_own_fault():
                estimator = kind(**params)
        else:
            estimator = _clone(self.estimator.value)
            if not (hasattr(estimator, "fit") and hasattr(estimator, "predict")):
                raise breach(self.name, "has no fit or no predict", _CONTRACT)
            if params:
                with blamed(self.name, "`params` need get_params and set_params"):
                    self._refuse_unknown(list(estimator.get_params()))
                    estimator.set_params(**params)
        if hasattr(estimator, "_parameter_constraints"):
            with _its_own_fault():
                estimator._validate_params()
        return estimator

    def _named(self, layout: Layout | None) -> Any:
        classes = bool(layout.classes) if layout else self.is_classifier
        wanted = "classifier" if classes else "regressor"
        if self.estimator not in (kinds := _catalogue(wanted)):
            message = f"scikit-learn has no {wanted} named '{self.estimator}'."
            raise InputError(f"{message} {suggest(str(self.estimator), kinds)}", "model.estimator")
        return kinds[self.estimator]

    def _refuse_unknown(self, known: list[str]) -> None:
        for name in self.params.keys() - known:
            message = f"{self.name} has no such parameter. {suggest(name, known)}"
            raise InputError(message, f"model.params.{name}")


@cache
def _catalogue(kind: str) -> dict[Any, Any]:
    try:
        from sklearn.utils import all_estimators
    except ImportError:
        message = "This needs scikit-learn. Install it with `pip install scikit-learn`."
        raise InputError(message, "model.type") from None
    return dict(all_estimators(kind))


def _parameter(name: str, value: Any, layout: Layout | None) -> Any:
    """A config's value as scikit-learn takes it. It knows the classes by their numbers."""
    if not (name.endswith("class_weight") and isinstance(value, dict) and layout):
        return getattr(value, "value", value)
    numbers = {str(i): i for i in range(len(layout.classes))}
    numbers |= {label: i for i, label in enumerate(layout.classes)}
    for label in value.keys() - numbers.keys():
        message = f"There is no class '{label}'. {suggest(label, layout.classes)}"
        raise InputError(message, f"model.params.{name}")
    return {numbers[label]: weight for label, weight in value.items()}


def _clone(estimator: Any) -> Any:
    if hasattr(estimator, "__sklearn_clone__"):
        return estimator.__sklearn_clone__()
    return copy.deepcopy(estimator)


def _fit(prototype: Any, classes: int, x: Array, y: Array, seed: int) -> Predict:
    """With `classes`, the fit gives so many probabilities."""
    estimator = _clone(prototype)
    params = estimator.get_params() if hasattr(estimator, "get_params") else {}
    if unset := [n for n, v in params.items() if n.endswith("random_state") and v is None]:
        estimator.set_params(**dict.fromkeys(unset, seed))
    tags = estimator.__sklearn_tags__() if hasattr(estimator, "__sklearn_tags__") else None
    with _its_own_fault():
        estimator.fit(x, y if tags is None or tags.target_tags.single_output else y[:, None])
    return partial(_predict, estimator, classes, np.unique(y) if classes else y[:0])


def _predict(estimator: Any, classes: int, seen: Array, x: Array) -> Array:
    with _its_own_fault():
        if not classes:
            predicted = np.asarray(estimator.predict(x))
            return predicted[:, 0] if predicted.shape[1:] == (1,) else predicted
        chances = np.zeros((len(x), classes))
        chances[:, seen] = estimator.predict_proba(x)
        return chances


@contextmanager
def _its_own_fault() -> Iterator[None]:
    """An estimator's complaints are about its parameters, and its warnings would never end."""
    try:
        with warnings.catch_warnings(action="ignore"):
            yield
    except (ValueError, TypeError) as error:
        message = f"The estimator says: {str(error).rstrip('.')}. Change it, or its parameters."
        raise InputError(message, "model.params") from error
