"""Numeric targets with Gaussian noise, whose squared Eout is known without test rows."""

from abc import abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cache, lru_cache, partial
from itertools import product
from typing import Any, ClassVar, Literal, Self

import numpy as np

from overfit.core import limits
from overfit.core.batch import Array, Batch, TestSet
from overfit.core.block import (
    FormulaText,
    FromPython,
    Integer,
    Interval,
    Number,
    PythonObject,
    Size,
    Whole,
    key,
)
from overfit.core.errors import InputError, about
from overfit.core.formula import Formula
from overfit.core.layout import Layout
from overfit.core.polynomials import composite_gauss, gauss, legendre
from overfit.core.registry import checked, register
from overfit.core.streams import Streams
from overfit.data.source import Draw, Drawn, Needs, Source

_PANELS = 128
_TEST_ROWS = 2000


@dataclass(frozen=True)
class Targets:
    """S targets for each of T trials."""

    f: Callable[[Array], Array]  # x (T or 1, M, d) → (T or 1, M, S)
    quadrature: Callable[[int | None], TestSet]  # as `Draw.test`, but without the noise


class Regression(Drawn):
    """y = f(x) + σ ε."""

    target_keys: ClassVar[tuple[str, ...]] = ("data.noise_variance",)
    random_target: ClassVar[bool] = True

    noise_variance: Size = key("σ² of the Gaussian noise on y.", 0.0, symbol="σ²")
    sample: Whole | None = key("Each number draws other rows from the same targets.", None)

    @property
    @abstractmethod
    def box(self) -> Array:
        """The range of each input, (d, 2)."""

    @abstractmethod
    def draw_inputs(self, streams: Streams, rows: int, *, test: bool = False) -> Array:
        """x, (T, rows, d)."""

    @abstractmethod
    def targets(self, blocks: Sequence[Self], streams: Streams) -> Targets:
        """The targets of S blocks that differ only in `target_keys`."""

    def width(self) -> int:
        """How many numbers it takes to work out f on one row."""
        return len(self.box)

    def source(self, needs: Needs) -> Source:
        return Noisy(needs.outputs or [self])


class Noisy(Source):
    """An output for each of R blocks. Signal and noise are drawn once, and mixed for each."""

    noise_variances: Array

    def __init__(self, blocks: Sequence[Any]) -> None:
        self._data: Regression = blocks[0]
        self.box = self._data.box
        self.layout = Layout.numbered(len(self.box))
        self._given = self._data.given_rows(self.layout)
        self.rows = blocks[0].n if self._given is None else len(self._given)
        self.given, self.has_twins = self._given is not None, self._given is None
        self.random_target = self._data.random_target and not self.given
        self.noise_variances = np.array([block.noise_variance for block in blocks])

        signals = [repr(block.without("noise_variance")) for block in blocks]
        numbers = {signal: i for i, signal in enumerate(dict.fromkeys(signals))}
        self._distinct = list(dict(zip(signals, blocks, strict=True)).values())
        self._signals = np.array([numbers[signal] for signal in signals])
        self._mix = np.vstack(
            [np.eye(len(numbers))[:, self._signals], np.sqrt(self.noise_variances)]
        )

    @property
    def footprint(self) -> int:
        return self.rows * (max(block.width() for block in self._distinct) + len(self._mix))

    def draw(self, streams: Streams) -> Draw:
        # Given rows have one target, the first trial's.
        first = Streams(streams.seed, range(1))
        targets = self._data.targets(self._distinct, first if self.given else streams)
        if self._data.sample:
            streams = streams.within(f"sample {self._data.sample}")

        def test(degree: int | None) -> TestSet:
            rule = targets.quadrature(degree)
            missed = rule.missed[:, self._signals] if isinstance(rule.missed, np.ndarray) else 0.0
            y = rule.y[..., self._signals]
            return replace(rule, y=y, missed=missed, noise=self.noise_variances)

        def fresh() -> TestSet:
            rows = self._sample(targets, streams.within("test"), _TEST_ROWS, test=True)
            return TestSet(rows.x, rows.y)

        return Draw(
            self._training_rows(targets, streams),
            test=cache(test),
            fresh=cache(fresh),
            target=lambda x: targets.f(x)[..., self._signals],
            twin=lambda: self._training_rows(targets, streams.fork(1)),
        )

    def _training_rows(self, targets: Targets, streams: Streams) -> Batch:
        if self._given is None:
            return self._sample(targets, streams, self.rows)
        rows = np.broadcast_to(self._given, (len(streams), *self._given.shape))
        return Batch(rows[..., :-1], rows[..., -1:], np.ones((1, len(self._signals))))

    def _sample(self, targets: Targets, streams: Streams, rows: int, test: bool = False) -> Batch:
        x = self._data.draw_inputs(streams, rows, test=test)
        parts = [targets.f(x), streams.normal("noise", rows, 1)]
        return Batch(x, np.concatenate(parts, axis=2), self._mix)


@register("legendre")
class LegendreData(Regression):
    """A new random polynomial in every trial, with x uniform on [-1, 1] and f² averaging 1."""

    target_keys = ("data.order", "data.noise_variance")

    order: Integer = key("The target's degree.", symbol="Q_f", ge=0, le=limits.ORDER)

    @property
    def box(self) -> Array:
        return np.array([[-1.0, 1.0]])

    def width(self) -> int:
        return self.order + 1

    def draw_inputs(self, streams: Streams, rows: int, *, test: bool = False) -> Array:
        return 2 * streams.uniform("x", rows, 1) - 1

    def targets(self, blocks: Sequence[Self], streams: Streams) -> Targets:
        """f = Σ a_q L_q / √(Σ 1/(2q+1)), with standard normal a_q."""
        orders = np.array([block.order for block in blocks])
        degrees = np.arange(orders.max() + 1)
        power = 1 / (2 * degrees + 1)  # the mean of L_q²
        scales = (degrees[:, None] <= orders) / np.sqrt(power.cumsum()[orders])
        coefficients = streams.normal("target", len(degrees), 1) * scales  # (T, q, S)

        def quadrature(degree: int | None) -> TestSet:
            if degree is None:
                panels = max(_PANELS, 4 * len(degrees))
                x, weights = composite_gauss(np.linspace(-1, 1, panels + 1))
                return TestSet(x[None, :, None], _series(coefficients, x[None, :, None]), weights)
            # The terms above a hypothesis's degree are orthogonal to it, and add their own power.
            x, weights = gauss(degree + 1)
            low, high = coefficients[:, : degree + 1], coefficients[:, degree + 1 :]
            missed = power[degree + 1 :] @ high**2
            return TestSet(x[None, :, None], _series(low, x[None, :, None]), weights, missed)

        return Targets(partial(_series, coefficients), quadrature)


def _series(coefficients: Array, x: Array) -> Array:
    """Σ c_q L_q(x): (T, M, S) from coefficients (T, q, S) and x (T or 1, M, 1)."""
    return legendre(x[..., 0], coefficients.shape[1] - 1) @ coefficients


@register("function")
class FunctionData(Regression):
    """A fixed target of one input, x, or of several, x1, x2, ..."""

    random_target = False

    formula: FromPython | FormulaText = key(
        "The target, such as `sin(pi*x)`, or from Python a function.", examples=["sin(pi*x)"]
    )
    inputs: Integer = key("How many there are.", 1, ge=1, le=limits.FEATURES)
    domain: Interval = key("Where Eout is taken, for each input.", (-1.0, 1.0))
    train_domain: Interval | None = key("Where x is drawn. Default: `domain`.", None)
    spacing: Literal["random", "even"] = key("How x is drawn.", "random")

    def with_defaults(self) -> Self:
        if self.spacing == "even" and self.inputs > 1:
            raise InputError("Only one input can be evenly spaced. Use random.", "data.spacing")
        return super().with_defaults().filled(train_domain=self.domain)

    def idle(self) -> dict[str, str]:
        drawing = ["data.train_domain", "data.spacing"] if self.rows else []
        return dict.fromkeys(drawing, "`n` in place of given rows")

    def source(self, needs: Needs) -> Source:
        for low, high in (self.domain, self.train_domain or self.domain):
            diagonal = np.linspace(low, high, 8 * _PANELS + 1)[None, :, None]
            _evaluate(self.formula, diagonal.repeat(self.inputs, 2))
        return super().source(needs)

    @property
    def box(self) -> Array:
        given = [x for row in self.rows or () for x in row[:-1]]
        ends = [*self.domain, *(given or self.train_domain or ())]
        return np.tile([min(ends), max(ends)], (self.inputs, 1))

    def draw_inputs(self, streams: Streams, rows: int, *, test: bool = False) -> Array:
        low, high = self.domain if test else self.train_domain or self.domain
        if self.spacing == "even" and not test:
            return np.tile(np.linspace(low, high, rows)[:, None], (len(streams), 1, 1))
        return low + (high - low) * streams.uniform("x", rows, self.inputs)

    def targets(self, blocks: Sequence[Self], streams: Streams) -> Targets:
        f = partial(_evaluate, self.formula)
        if self.inputs == 1:
            return Targets(f, partial(_project, self.formula, self.domain))

        @cache
        def sample() -> TestSet:
            x = self.draw_inputs(streams.within("test"), _TEST_ROWS, test=True)
            return TestSet(x, f(x))

        return Targets(f, lambda _: sample())

    def width(self) -> int:
        # Each trial also holds its test rows.
        return self.inputs if self.inputs == 1 else self.inputs * (1 + _TEST_ROWS // (self.n or 1))


def _evaluate(formula: str | PythonObject, x: Array) -> Array:
    """f (..., 1) at x (..., d)."""
    shape, inputs = (*x.shape[:-1], 1), np.split(x, x.shape[-1], axis=-1)
    with about("data.formula"):
        if isinstance(formula, str):
            columns = dict(zip(Layout.numbered(len(inputs)).names, inputs, strict=True))
            f = np.broadcast_to(_parse(formula).numbers(columns), shape)
        else:
            contract = "it takes an array for each input, and gives a finite number for each row"
            flat = [column.flatten() for column in inputs]
            f = checked(formula.name, contract, flat[0].shape, lambda: formula.value(*flat))
            f = f.reshape(shape)
        if np.abs(f).max() > limits.MAGNITUDE:
            raise InputError(f"This exceeds {limits.MAGNITUDE:g} on its domain. Scale it down.")
    return f


_parse = lru_cache(Formula)


@lru_cache
def _project(
    formula: str | PythonObject, domain: tuple[float, float], degree: int | None
) -> TestSet:
    """Against polynomials, f may be replaced by its nearest polynomial of their degree."""
    low, high = domain

    def place(u: Array) -> Array:
        return (low + (high - low) * (u + 1) / 2)[None, :, None]

    if degree is None:
        u, weights = composite_gauss(np.linspace(-1, 1, _PANELS + 1))
        return TestSet(place(u), _evaluate(formula, place(u)), weights)
    # Polynomials oscillate fastest near the ends, so the panels narrow there.
    u, weights = composite_gauss(-np.cos(np.linspace(0, np.pi, 2 * max(_PANELS, degree) + 1)))
    f, table = _evaluate(formula, place(u))[0, :, 0], legendre(u, degree)
    # The mean is set apart, or the rounding of a large one would spread to every coefficient.
    mean = weights @ f
    coefficients = (2 * np.arange(degree + 1) + 1) * ((weights * (f - mean)) @ table)
    missed = weights @ (f - mean - table @ coefficients) ** 2
    nodes, weights = gauss(degree + 1)
    nearest = mean + legendre(nodes, degree) @ coefficients
    return TestSet(place(nodes), nearest[None, :, None], weights, np.full((1, 1), missed))


@register("linear")
class LinearData(Regression):
    """Standard Gaussian inputs, and new random weights in every trial with f² averaging 1."""

    inputs: Integer = key("Number of inputs, x1, x2, ...", ge=1, le=limits.FEATURES)
    informative: Whole | None = key("The target uses the first so many. Default: all.", None)
    correlation: Number = key("Between every pair of inputs.", 0.0, gt=-1, lt=1)

    def with_defaults(self) -> Self:
        if (self.informative or 0) > self.inputs:
            raise InputError(f"There are only {self.inputs} inputs. Lower it.", "data.informative")
        if self.correlation <= (least := -1 / max(self.inputs - 1, 1)):
            message = f"{self.inputs} inputs cannot all correlate so. Keep it above {least:.3g}."
            raise InputError(message, "data.correlation")
        return super().with_defaults().filled(informative=self.inputs)

    @property
    def box(self) -> Array:
        return np.tile([-3.0, 3.0], (self.inputs, 1))

    def draw_inputs(self, streams: Streams, rows: int, *, test: bool = False) -> Array:
        return self._correlate(streams.normal("x", rows, self.inputs))

    def targets(self, blocks: Sequence[Self], streams: Streams) -> Targets:
        """f = wᵀx, with normal w of variance 1/informative."""
        used = self.inputs if self.informative is None else self.informative
        w = streams.normal("target", used, 1) / np.sqrt(max(used, 1))

        def f(x: Array) -> Array:
            return x[..., :used] @ w

        def quadrature(degree: int | None) -> TestSet:
            u, weights = self._test_points(degree, streams)
            x = self._correlate(u)
            return TestSet(x, f(x), weights)

        return Targets(f, quadrature)

    def _correlate(self, u: Array) -> Array:
        """Multiply by the symmetric square root of (1 − ρ) I + ρ 11ᵀ."""
        rho, d = self.correlation, self.inputs
        if rho == 0:
            return u
        across, along = np.sqrt(1 - rho), np.sqrt(1 + (d - 1) * rho)
        return across * u + (along - across) * u.mean(-1, keepdims=True)

    def _test_points(self, degree: int | None, streams: Streams) -> tuple[Array, Array | None]:
        """Points whose weighted mean is exact for a squared polynomial, or else a fresh sample."""
        d = self.inputs
        if degree is not None and degree <= 1:
            return np.sqrt(d) * np.vstack([np.eye(d), -np.eye(d)])[None], np.full(2 * d, 0.5 / d)
        if degree is not None and degree <= 30 and (degree + 1) ** d <= 2 * _TEST_ROWS:
            nodes, weights = np.polynomial.hermite_e.hermegauss(degree + 1)
            grid = np.array(list(product(range(degree + 1), repeat=d)))
            return nodes[grid][None], (weights / weights.sum())[grid].prod(1)
        return streams.normal("test", _TEST_ROWS, d), None
