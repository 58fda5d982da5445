"""Penalties: Ω(w) = Σ γⱼ φ(wⱼ − tⱼ), written once for the exact solvers and for training.

Weights are the last axis of every array here.
"""

from abc import abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np

from overfit.core.batch import Array
from overfit.core.block import (
    Block,
    Chance,
    Faults,
    FormulaText,
    Number,
    Positive,
    Share,
    Size,
    key,
)
from overfit.core.errors import InputError, about, suggest
from overfit.core.formula import Formula, find_name
from overfit.core.registry import Definition, breach, checked, register

# The keys that shape Ω, and those that act on each step of training.
OMEGA_KEYS = ("lambda", "budget", "penalize_bias", "importance", "matrix", "toward")
NOISES = ("dropout", "weight_noise", "activity_noise", "input_noise")
STEP_KEYS = (*NOISES, "max_norm")
LAMBDA, BUDGET = "regularizer.lambda", "regularizer.budget"


class Penalty(Definition, Block):
    """The Ω in Eaug = Ein + (λ/N) Ω(w), and the other ways to hold a trained model back."""

    registry: ClassVar[dict[str, Any]] = {}
    label: ClassVar[str] = "φ({w})"  # φ, for the objective line
    elastic: ClassVar[bool] = False  # whether smooth(u) = (1 − l1) u², which has faster solvers
    on_function: ClassVar[bool] = False  # whether Ω is ∫ g″², which the features turn into Σ w²
    pole: ClassVar[bool] = False  # whether φ is infinite at 0, so that no weight can change sign

    lambda_: Size | None = key(
        "The penalty's strength.", None, alias="lambda", symbol="λ", simpler="larger"
    )
    budget: Size | None = key(
        "The C in the constraint Ω(w) ≤ C, in place of λ.", None, symbol="C", simpler="smaller"
    )
    penalize_bias: bool = key("Whether Ω covers the bias.", False)
    negligible: Size | None = key(
        "`nonzero` counts weights above this. Default: β under `weight_elimination`, else 0.", None
    )
    importance: FormulaText | list[Size] | dict[str, Size] | None = key(
        "γ for each term of Ω: a formula in its degree q, a list, or {column: γ}.", None, symbol="γ"
    )
    matrix: list[list[Number]] | None = key("The Γ in Ω = ‖Γw‖².", None, min_length=1)
    toward: list[Number] | None = key("Shrink to these weights instead of 0.", None)
    dropout: Chance = key("The chance of dropping a hidden unit in a step.", 0.0, simpler="larger")
    weight_noise: Size = key("Standard deviation of noise on the weights.", 0.0, simpler="larger")
    activity_noise: Size = key(
        "Standard deviation of noise on the hidden activities.", 0.0, simpler="larger"
    )
    input_noise: Size = key("Standard deviation of noise on the inputs.", 0.0, simpler="larger")
    max_norm: Positive | None = key(
        "A cap on the length of each unit's incoming weights.", None, simpler="smaller"
    )

    @property
    def l1(self) -> float:
        """φ(u) = l1 |u| + smooth(u)."""
        return 0.0

    @abstractmethod
    def smooth(self, u: Array) -> Array:
        """φ without its |u| part, for each weight."""

    @abstractmethod
    def gradient(self, u: Array) -> Array:
        """The derivative of `smooth`."""

    def curvature(self, u: Array) -> Array:
        """The second derivative of `smooth`. It only steers Newton's method, so it may be rough."""
        step = 1e-6 * np.abs(u) + 1e-9
        return (self.gradient(u + step) - self.gradient(u - step)) / (2 * step)

    @property
    def quadratic(self) -> bool:
        return self.elastic and self.l1 == 0

    @property
    def threshold(self) -> float:
        """Weights up to this size do not count as nonzero."""
        return self.negligible or 0.0

    def omega(self, names: Sequence[str], orders: Sequence[int]) -> "Omega":
        """Ω for weights with these names and degrees, where degree 0 marks a bias.

        A list in the config has an entry for every weight, or for every weight but the bias.
        """
        if not self.is_ours():
            self.check_derivative()
        is_bias = np.asarray(orders) == 0
        covered = ~is_bias | self.penalize_bias
        importance, toward, matrix = np.zeros(len(is_bias)), np.zeros(len(is_bias)), None
        importance[covered] = _importance(self, names, np.asarray(orders), covered)
        if self.toward is not None:
            toward = _for_each_weight(self.toward, is_bias, "toward", for_bias=0.0)
        if self.matrix is not None:
            rows = [_for_each_weight(row, is_bias, "matrix", for_bias=0.0) for row in self.matrix]
            matrix = np.array(rows) * covered
        return Omega(self, importance, toward, matrix)

    def check_derivative(self) -> None:
        """A wrong gradient would give wrong fits without any sign, so try it on some weights."""
        name, step = type(self).__name__, 1e-6
        contract = "smooth(u) and its derivative gradient(u) give a finite number for each weight"
        u = np.array([[-3.13, -0.71, -0.047], [0.023, 0.37, 1.93]])
        above, below = (
            checked(name, contract, u.shape, lambda end=end: self.smooth(u + end))  # type: ignore[misc]
            for end in (step, -step)
        )
        gradient = checked(name, contract, u.shape, lambda: self.gradient(u))
        noise = 1e-8 * np.abs(above).max()
        if not np.allclose((above - below) / (2 * step), gradient, rtol=1e-3, atol=noise):
            raise breach(name, "has a gradient that is not the derivative of smooth", contract)

    def objective(self, loss: str) -> str:
        """What is minimised, in symbols."""
        weight = "w" if self.toward is None else "(w − t)"
        gamma = "" if self.importance is None else "γ·"
        omega = self.label if self.on_function else f"Σ {gamma}{self.label.replace('{w}', weight)}"
        if self.matrix is not None:
            omega = f"‖Γ{weight}‖²"
        return (
            f"{loss} + (λ/N) {omega}" if self.budget is None else f"{loss} subject to {omega} ≤ C"
        )

    def idle(self) -> dict[str, str]:
        """Dotted keys that have no effect here, each with what it would need."""
        return {}

    def faults(self, *, trained: bool, squared: bool, outputs: int) -> Faults:
        if self.lambda_ is None and self.budget is None:
            yield LAMBDA, f"The type {self.type} needs a strength. Set it, or sweep it."
        if self.matrix is not None and (not self.quadratic or self.importance is not None):
            fix = "Use the type l2, without `importance`."
            yield "regularizer.matrix", f"This makes Ω = ‖Γw‖². {fix}"
        if self.pole and (trained or not squared):
            fix = "Use another type."
            yield "regularizer.type", f"This needs an exact fit under squared loss. {fix}"
        if not (self.elastic or trained or (squared and self.l1 == 0)):
            reason = "With its |w| part" if squared else "With cross_entropy"
            yield "regularizer.type", f"{reason} this must be trained. Add `training: {{}}`."
        if self.budget is None:
            return
        if self.lambda_ is not None:
            yield BUDGET, "Give `lambda` or `budget`, not both."
        if not (self.elastic and self.l1 in (0, 1)):
            yield BUDGET, "A budget needs the type l1 or l2. Use lambda."
        if trained:
            yield BUDGET, "A budget needs an exact fit. Use lambda or max_norm."
        if not squared or outputs > 1:
            yield BUDGET, "A budget needs squared loss on a number or two classes. Use lambda."


class Elastic(Penalty):
    """φ(u) = l1 |u| + (1 − l1) u²."""

    elastic = True

    def smooth(self, u: Array) -> Array:
        return (1 - self.l1) * u**2

    def gradient(self, u: Array) -> Array:
        return 2 * (1 - self.l1) * u


@register("none")
class NoPenalty(Elastic):
    """No penalty. The column `omega` then holds Σw²."""

    def objective(self, loss: str) -> str:
        return f"{loss}, with no penalty"

    def idle(self) -> dict[str, str]:
        needs = "a penalty: a lambda, and a type such as l2"
        return {f"regularizer.{name}": needs for name in OMEGA_KEYS}

    def faults(self, *, trained: bool, squared: bool, outputs: int) -> Faults:
        return iter(())


@register("l2")
class L2(Elastic):
    """Σw²: weight decay, or ridge."""

    label = "{w}²"


@register("l1")
class L1(Elastic):
    """Σ|w|: the lasso, which sets weights to exactly 0."""

    label = "|{w}|"

    @property
    def l1(self) -> float:
        return 1.0


@register("elastic_net")
class ElasticNet(Elastic):
    """r Σ|w| + (1 − r) Σw²."""

    label = "(r|{w}| + (1 − r){w}²)"

    l1_ratio: Share = key("The r.", 0.5, symbol="L1 ratio")

    @property
    def l1(self) -> float:
        return self.l1_ratio


@register("curvature")
class Curvature(Elastic):
    """∫ g″(x)² dx, for splines, bumps and polynomials. A straight line costs nothing."""

    label, on_function = "∫ g″(x)² dx", True

    def idle(self) -> dict[str, str]:
        names = ("penalize_bias", "importance", "matrix", "toward")
        return {f"regularizer.{name}": "a penalty on the weights, such as l2" for name in names}


@register("weight_elimination")
class WeightElimination(Penalty):
    """Σw²/(β² + w²): decay for small weights, and a flat fee for large ones."""

    label = "{w}²/(β² + {w}²)"

    beta: Positive = key("The β.", 1.0, symbol="β")

    def smooth(self, u: Array) -> Array:
        return u**2 / (self.beta**2 + u**2)

    def gradient(self, u: Array) -> Array:
        return 2 * self.beta**2 * u / (self.beta**2 + u**2) ** 2

    def curvature(self, u: Array) -> Array:
        square = self.beta**2
        return 2 * square * (square - 3 * u * u) / (square + u * u) ** 3

    @property
    def threshold(self) -> float:
        return self.beta if self.negligible is None else self.negligible


@register("weight_growth")
class WeightGrowth(Penalty):
    """Σ1/w²: the lectures' example of a bad regularizer."""

    label, pole = "1/{w}²", True

    def smooth(self, u: Array) -> Array:
        return 1 / u**2

    def gradient(self, u: Array) -> Array:
        return -2 / u**3

    def curvature(self, u: Array) -> Array:
        return 6 / (u * u) ** 2


@dataclass(frozen=True, eq=False)
class Omega:
    """Ω for a model with p weights. With a `matrix` Γ it is ‖Γ(w − t)‖² instead."""

    penalty: Penalty
    importance: Array  # γ, (p,); 0 leaves a weight free
    toward: Array  # t, (p,)
    matrix: Array | None = None  # Γ, (any, p)

    @property
    def quadratic(self) -> bool:
        return self.penalty.quadratic

    @property
    def kink(self) -> Array:
        """The coefficient of |wⱼ − tⱼ| in Ω, (p,)."""
        return self.penalty.l1 * self.importance

    def value(self, w: Array) -> Array:
        """Ω, (...) from (..., p)."""
        u = w - self.toward if self.toward.any() else w
        if self.matrix is not None:
            return ((u @ self.matrix.T) ** 2).sum(-1)
        if self.quadratic:
            return np.einsum("...p,p->...", u * u, self.importance)
        if self.penalty.elastic and self.penalty.l1 == 1:
            return np.abs(u) @ self.importance
        covered = self.importance > 0
        smooth = self.penalty.smooth(u[..., covered])
        return smooth @ self.importance[covered] + np.abs(u) @ self.kink

    def gradient(self, w: Array) -> Array:
        """The gradient of Ω without its |·| part, (..., p)."""
        u = w - self.toward
        if self.matrix is not None:
            return 2 * (u @ self.matrix.T) @ self.matrix
        return self.importance * self.penalty.gradient(u)

    def nonzero(self, w: Array) -> Array:
        """How many weights count, (...) from (..., p)."""
        return (np.abs(w) > self.penalty.threshold).sum(-1, np.int32)


def _importance(
    penalty: Penalty, names: Sequence[str], orders: Array, covered: Array
) -> Array | float:
    """γ for the covered weights."""
    match penalty.importance:
        case str(text):
            with about("regularizer.importance"):
                gamma = Formula(text).numbers({"q": orders[covered]})
            if (gamma < 0).any():
                message = f"'{text}' is negative for some degree q. Make it 0 or more."
                raise InputError(message, "regularizer.importance")
            return gamma
        case list(values):
            return _for_each_weight(values, orders == 0, "importance", for_bias=1.0)[covered]
        case dict(by_name):
            return _by_name(by_name, names)[covered]
    return 1.0


def _by_name(by_name: dict[str, float], names: Sequence[str]) -> Array:
    """A text column's γ goes to each of its levels; what is not named gets 1."""
    columns = [name.partition("=")[0] for name in names]
    gamma = np.ones(len(names))
    for wanted, value in by_name.items():
        found = find_name(wanted, {*names, *columns})
        if found is None:
            message = f"The model has no term '{wanted}'. {suggest(wanted, columns)}"
            raise InputError(message, "regularizer.importance")
        gamma[[found in pair for pair in zip(names, columns, strict=True)]] = value
    return gamma


def _for_each_weight(values: Sequence[float], is_bias: Array, key: str, for_bias: float) -> Array:
    if len(values) == len(is_bias):
        return np.array(values, float)
    if len(values) != (~is_bias).sum():
        raise InputError(
            f"This gives {len(values)} numbers, and the model has {len(is_bias)} weights. "
            "Give one for each, in the order of weights.csv.",
            f"regularizer.{key}",
        )
    filled = np.full(len(is_bias), for_bias)
    filled[~is_bias] = values
    return filled
