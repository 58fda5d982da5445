"""Error measures: the error on each row, which fits minimise and results report.

Under cross-entropy the outputs are logits; under squared loss they estimate y itself.
"""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np

from overfit.core.batch import Array
from overfit.core.layout import decode_classes
from overfit.core.registry import Definition, blamed, breach, register


def log_probabilities(logits: Array, axis: int) -> Array:
    """ln P(class) along `axis`. A single logit z stands for two classes with logits 0 and z."""
    if logits.shape[axis] == 1:
        logits = np.concatenate([np.zeros_like(logits), logits], axis)
    shifted = logits - logits.max(axis, keepdims=True)
    return shifted - np.log(np.exp(shifted).sum(axis, keepdims=True))


def expected_codes(logits: Array, axis: int) -> Array:
    """E[y] = 2 P(class) − 1 for each output along `axis`."""
    if logits.shape[axis] == 1:
        return np.tanh(logits / 2)
    return 2 * np.exp(log_probabilities(logits, axis)) - 1


@dataclass(frozen=True)
class ErrorMeasure(Definition, ABC):
    """An `error` of a config, for the outputs of one model."""

    registry: ClassVar[dict[str, Any]] = {}
    label: ClassVar[str] = ""
    needs_classes: ClassVar[bool] = False
    needs_probabilities: ClassVar[bool] = False

    logits: bool = False  # whether the model's outputs are
    classes: bool = False

    @abstractmethod
    def errors(self, g: Array, y: Array) -> Array:
        """(T, M, R, K), or for classes (T, M, 1, K), from g (T, M, R, K) and y (T, M, R, 1)."""

    def estimate(self, g: Array) -> Array:
        """Outputs in the units of y."""
        return expected_codes(g, 2) if self.logits else g

    def __call__(self, g: Array, y: Array) -> Array:
        """The errors for targets (T, M, R), in an array of their own. A failed fit's are NaN."""
        if self.is_ours():
            return self.errors(g, y[..., None])
        name, contract = type(self).__name__, "errors(g, y) gives a number for each row and fit"
        with blamed(name, contract):
            errors = np.array(self.errors(g, y[..., None]), float)
        failed = ~np.isfinite(g[:, :, :1] if self.classes else g)
        if errors.shape != failed.shape:
            raise breach(name, f"gave the shape {errors.shape}, not {failed.shape}", contract)
        if np.isnan(errors[~failed]).any():
            raise breach(name, "gave NaN", contract)
        return np.where(failed, np.nan, errors)


@register("squared")
class Squared(ErrorMeasure):
    """(g − y)², summed over the codes of classes."""

    label = "squared error"

    def errors(self, g: Array, y: Array) -> Array:
        squares = self.estimate(g) - y
        squares *= squares
        return squares.sum(2, keepdims=True) if self.classes else squares


@register("cross_entropy")
class CrossEntropy(ErrorMeasure):
    """−ln P(true class)."""

    label, needs_classes, needs_probabilities = "cross-entropy", True, True

    def errors(self, g: Array, y: Array) -> Array:
        if g.shape[2] == 1:
            margin = g * y
            return np.log1p(np.exp(-np.abs(margin))) - np.minimum(margin, 0)
        return -(log_probabilities(g, 2) * (y > 0)).sum(2, keepdims=True)


@register("misclassification")
class Misclassification(ErrorMeasure):
    """1 where the wrong class has the highest output."""

    label, needs_classes = "share misclassified", True

    def errors(self, g: Array, y: Array) -> Array:
        wrong = decode_classes(g, 2) != decode_classes(y, 2)
        return np.where(np.isnan(g[:, :, 0]), np.nan, wrong)[:, :, None]


def error_measure(name: str, loss: str, classes: bool) -> ErrorMeasure:
    """The error of this name, for a model that is fitted under `loss`."""
    return ErrorMeasure.registry[name](logits=loss == "cross_entropy", classes=classes)
