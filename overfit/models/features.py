"""From inputs to features: a basis, and the scaling that each fit learns for itself."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from operator import itemgetter
from typing import Any

import numpy as np

from overfit.core import limits
from overfit.core.batch import Array
from overfit.core.errors import InputError
from overfit.core.layout import Layout

# A column whose values agree to this share of their size differs only by rounding. A spreadsheet
# keeps 15 digits.
_ROUNDING = 1e-13


@dataclass(frozen=True, eq=False)
class Terms:
    """A basis on given inputs: the q raw features, without the constant."""

    names: tuple[str, ...]
    values: Callable[..., Array]  # x (T or 1, M, d), and the knots if it has any → (T or 1, M, q)
    orders: tuple[int, ...]  # the degree of each, which `importance` calls q
    degree: int | None = None  # if all are polynomials in x, the highest degree
    boxed: bool = False  # whether `scale` maps the inputs to [-1, 1], instead of standardising
    redundant: int = 0  # how many may be combinations of the others without that being news
    reads: int | None = None  # how many of the inputs, if only the first few

    # Where local functions lie: fixed, or placed by each fit from its x (T, N, d).
    knots: Array | None = None
    place: Callable[[Array], Array] | None = None
    # From the knots, the diagonal blocks of an R with ‖R w‖² = ∫ g″², each (T or 1, any, terms).
    curvature: Callable[[Any], list[Array]] | None = None
    straight: int = 0  # how many directions of w have no curvature
    complete: bool = False  # whether no function at all would do better under that penalty

    def __call__(self, x: Array, knots: Array | None = None) -> Array:
        return self.values(x) if knots is None else self.values(x, knots)


def columns_of(layout: Layout, count: int | None = None) -> Terms:
    """The inputs themselves, or only the first `count`."""
    names = layout.names[:count]
    return Terms(names, itemgetter((..., slice(count))), (1,) * len(names), degree=1, reads=count)


@dataclass(frozen=True)
class Affine:
    """Each trial's own map u ↦ ((u − centre) · factor) @ axes."""

    centre: Array  # (T, 1, q)
    factor: Array  # (T, 1, q)
    axes: Array | None = None  # (T, q, components)

    def __call__(self, u: Array, ones: Array | float = 1.0) -> Array:
        scaled = (u - ones * self.centre) * self.factor
        return scaled if self.axes is None else scaled @ self.axes

    def take(self, trials: slice) -> "Affine":
        return Affine(*(_of_trials(part, trials) for part in (self.centre, self.factor, self.axes)))

    @property
    def magnification(self) -> Array:
        return np.hypot(1, self.centre * self.factor)

    def export(self) -> dict[str, list[float]]:
        """The first trial's centre and factor, as JSON values."""
        return {"centre": self.centre[0, 0].tolist(), "factor": self.factor[0, 0].tolist()}

    def pull_back(self, w: Array) -> tuple[Array, Array]:
        """For weights w (T, p, any) on the result: the offset (T, 1, any) and the weights on u."""
        on_u = (w if self.axes is None else self.axes @ w) * self.factor.mT
        return -self.centre @ on_u, on_u


@dataclass(frozen=True)
class Features:
    """A model's recipe for its p features: x → to_box → basis → standardise → 1 in front."""

    basis: Terms
    scale: bool = False
    components: int | None = None
    bias: bool = True
    smooth: bool = False  # whether the features are turned and scaled so that ∫ g″² = Σ w²

    def __post_init__(self) -> None:
        if len(self.basis.names) > limits.FEATURES:
            raise InputError(
                f"{len(self.basis.names):,} features are more than the limit of "
                f"{limits.FEATURES:,}. Name fewer columns in data.use; a text column counts once "
                "for each value.",
                "model",
            )
        if (self.components or 0) > len(self.basis.names):
            message = f"There are only {len(self.basis.names)} features. Lower it."
            raise InputError(message, "model.components")
        if not self.names:
            raise InputError("The model has no weights. Give it a feature or a bias.", "model")

    @property
    def names(self) -> tuple[str, ...]:
        """Of the p weights that are fitted and penalised."""
        components = tuple(f"pc{i + 1}" for i in range(self.components or 0))
        return self._with_bias("1", components or self.basis.names)

    @property
    def orders(self) -> tuple[int, ...]:
        """The degree of each of the p features. A penalty leaves those of degree 0 free."""
        if self.smooth:
            bent = len(self.basis.names) - self.basis.straight
            return self._with_bias(0, (0,) * self.basis.straight + (1,) * bent)
        return self._with_bias(0, (1,) * self.components if self.components else self.basis.orders)

    @property
    def raw_names(self) -> tuple[str, ...]:
        """Of the weights on the raw features, which is how they are reported."""
        return self._with_bias("1", self.basis.names)

    def _with_bias(self, first: Any, others: tuple[Any, ...]) -> tuple[Any, ...]:
        return (first, *others) if self.bias else others

    def terms(self, classes: Sequence[str]) -> Sequence[str]:
        """A linear model's reported weights: class by class, if there are more than two."""
        names = self.raw_names
        return [f"{name} → {c}" for c in classes for name in names] if len(classes) > 2 else names

    @property
    def boxed(self) -> bool:
        return self.scale and self.basis.boxed

    @property
    def standardised(self) -> bool:
        return self.scale and not self.basis.boxed

    @property
    def learns_basis(self) -> bool:
        """Whether the raw features depend on the training rows."""
        return self.boxed or self.basis.place is not None

    def learn_basis(self, x: Array) -> "Transform":
        """What the raw features take from x (T, N, d): each input's range, and the knots."""
        box, basis = None, self.basis
        if self.boxed:
            low, high = x.min(1, keepdims=True), x.max(1, keepdims=True)
            box = Affine((low + high) / 2, _reciprocal((high - low) / 2, varies(low, high)))
        knots = basis.place(x if box is None else box(x)) if basis.place else basis.knots
        if not self.smooth:
            return Transform(self, box, None, knots)
        assert basis.curvature
        return Transform(self, box, _unit_curvature(basis.curvature(knots), basis.straight), knots)

    def learn_standard(self, raw: Array, ones: Array, varying: Array) -> Affine | None:
        """The standardisation and the principal axes of raw features (T, n, q).

        `ones` (T, n, 1) is the constant column, which is not all 1 once the rows have been
        reduced. A column that is not `varying` (T, 1, q) becomes 0.
        """
        if not self.standardised and not self.components:
            return None
        count = ones.mT @ ones
        mean = ones.mT @ raw / count
        centred = raw - ones * mean
        factor = np.ones_like(mean)
        if self.standardised:
            variance = np.einsum("tnq,tnq->tq", centred, centred)[:, None] / count
            factor = _reciprocal(np.sqrt(variance), varying)
        axes = _principal_axes(centred * factor, self.components) if self.components else None
        # Centring would smuggle a constant term into a model that has none.
        return Affine(mean if self.bias else np.zeros_like(mean), factor, axes)

    def learn(self, x: Array) -> "Transform":
        """All the scaling of one fit, from its training inputs (T, N, d)."""
        transform = self.learn_basis(x)
        if not self.standardised and not self.components:
            return transform
        raw = transform.raw(x)
        varying = varies(raw.min(1, keepdims=True), raw.max(1, keepdims=True))
        standard = self.learn_standard(raw, np.ones_like(x[..., :1]), varying)
        return replace(transform, standard=standard)


@dataclass(frozen=True)
class Transform:
    """Features with the scaling that T fits have learnt."""

    features: Features
    box: Affine | None = None
    standard: Affine | None = None
    knots: Array | None = None

    def raw(self, x: Array) -> Array:
        """The raw features (T or 1, M, q) of x (T or 1, M, d)."""
        return self.features.basis(x if self.box is None else self.box(x), self.knots)

    def finish(self, raw: Array, ones: Array) -> Array:
        """The p features, from the raw ones and the constant column."""
        z = raw if self.standard is None else self.standard(raw, ones)
        if not self.features.bias:
            return z
        return np.concatenate([np.broadcast_to(ones, (*z.shape[:2], 1)), z], axis=2)

    def __call__(self, x: Array) -> Array:
        """The features (T or 1, M, p) of x (T or 1, M, d)."""
        return self.finish(self.raw(x), np.ones((1, 1, 1)))

    @property
    def magnification(self) -> Array | float:
        """How much centring has magnified each feature's relative rounding error, (T, 1, p).

        Without it, rounding would pass for a real direction among dependent columns such as
        year, age and year of birth.
        """
        if self.box is not None and self.box.centre.shape[2] > 1:
            return self.box.magnification.max(2, keepdims=True)
        if self.standard is None or self.standard.axes is not None:
            return 1.0
        bias = (int(self.features.bias), 0)
        return np.pad(self.standard.magnification, ((0, 0), (0, 0), bias), constant_values=1)

    def raw_weights(self, w: Array) -> Array:
        """Weights (T, p, any) on the features, as weights on [1, raw features]."""
        if self.standard is None:
            return w
        bias = int(self.features.bias)
        offset, on_raw = self.standard.pull_back(w[:, bias:])
        return np.concatenate([w[:, :1] + offset, on_raw], axis=1) if bias else on_raw

    def per_deviation(self, w: Array) -> Array | None:
        """Weights (T, terms, G, K) on the raw features, for one standard deviation of each.

        A bias has none, and gets NaN. Terms of several classes come class by class.
        """
        if self.standard is None or not self.features.standardised:
            return None
        deviations = _reciprocal(self.standard.factor[:, 0], np.array(True))
        deviations = np.pad(
            deviations, ((0, 0), (int(self.features.bias), 0)), constant_values=np.nan
        )
        return w * np.tile(deviations, w.shape[1] // deviations.shape[1])[..., None, None]

    def export(self, layers: Sequence[Array], activation: str | None) -> dict[str, Any]:
        """One hypothesis as JSON values, from its layers (inputs, units) on [1, raw features]."""
        bias = self.features.bias
        return {
            "activation": activation,
            "layers": [
                {"weights": w[int(bias) :].tolist(), "bias": (w[0] * bias).tolist()} for w in layers
            ],
            "box": self.box and self.box.export(),
            "knots": None if self.knots is None else self.knots[0].tolist(),
        }

    def take(self, trials: slice) -> "Transform":
        box, standard = (None if a is None else a.take(trials) for a in (self.box, self.standard))
        return Transform(self.features, box, standard, _of_trials(self.knots, trials))


def varies(low: Array, high: Array) -> Array:
    """Whether a column with these extremes is more than a constant with rounding errors."""
    return high - low > _ROUNDING * np.maximum(np.abs(low), np.abs(high))


def _of_trials(values: Any, trials: slice) -> Any:
    """What all trials share has a first axis of length 1."""
    return values if values is None or len(values) == 1 else values[trials]


def _unit_curvature(blocks: list[Array], straight: int) -> Affine:
    """The map after which ‖R w‖² is the sum of w² over all but the first `straight` features.

    With R = U diag(s) Vᵀ its axes are V/s. Each block gives its least s to the straight ones, if
    there are as many as blocks, and a block of zeros gives all.
    """
    trials, size = len(blocks[0]), sum(block.shape[2] for block in blocks)
    plain = sum(block.shape[2] for block in blocks if not block.any())
    axes, free, start = np.zeros((trials, size, size)), np.zeros(size, bool), 0
    for block in blocks:
        own = slice(start, start := start + block.shape[2])
        if not block.any():
            axes[:, own, own], free[own] = np.eye(block.shape[2]), True
            continue
        missing = max(block.shape[2] - block.shape[1], 0)
        _, s, vt = np.linalg.svd(np.pad(block, ((0, 0), (0, missing), (0, 0))), full_matrices=False)
        s = np.maximum(s, 1e-15 * s[:, :1])
        if straight > plain:
            s[:, -1], free[own.stop - 1] = 1, True
        axes[:, own, own] = vt.mT / s[:, None]
    order = np.argsort(~free, kind="stable")
    return Affine(np.zeros((1, 1, size)), np.ones((1, 1, size)), axes[..., order])


def _reciprocal(values: Array, where: Array) -> Array:
    return np.divide(1, values, out=np.zeros_like(values), where=where & (values > 0))


def _principal_axes(centred: Array, count: int) -> Array:
    """The first `count` right singular vectors, (T, q, count); 0 beyond the rank."""
    _, s, vt = np.linalg.svd(centred, full_matrices=False)
    largest = np.take_along_axis(vt, np.abs(vt).argmax(2, keepdims=True), 2)
    axes = (vt * np.sign(largest) * (s > 1e-13 * s[:, :1])[..., None])[:, :count].mT
    return np.pad(axes, ((0, 0), (0, 0), (0, count - axes.shape[2])))
