"""Models that are linear in their weights: a basis, fitted exactly or by gradient descent."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial
from itertools import product
from typing import Literal

import numpy as np

from overfit.core import limits
from overfit.core.batch import Array, Batch
from overfit.core.block import Names, Whole, key
from overfit.core.errors import InputError, about
from overfit.core.formula import Formula, find_name
from overfit.core.layout import Layout
from overfit.core.polynomials import gauss, legendre, monomials
from overfit.core.registry import blamed, checked, register
from overfit.data.source import Source
from overfit.models.absorbing import absorbing
from overfit.models.features import Terms, columns_of
from overfit.models.grid import LambdaRange, linear_range
from overfit.models.learner import Learner
from overfit.models.linear import Linear
from overfit.models.model import Axes, Model, Setup, known_noise
from overfit.models.penalties import BUDGET, LAMBDA
from overfit.models.posterior import BayesianLinear

_CONTRACT = (
    "expand(x) maps (..., inputs) to (..., terms), a finite column for each of names(inputs)"
)


class Basis(Model):
    """Define `names` and `expand`; or `basis_on`, to say more about the terms."""

    def names(self, inputs: Sequence[str]) -> Sequence[str]:
        """Of the q terms, without the constant."""
        raise NotImplementedError

    def expand(self, x: Array) -> Array:
        """The terms (..., q) at x (..., d)."""
        raise NotImplementedError

    def basis_on(self, layout: Layout, source: Source | None = None) -> Terms:
        with blamed(type(self).__name__, _CONTRACT):
            names = tuple(map(str, self.names(layout.names)))
        return Terms(
            names, partial(self._expanded, len(names)), (1,) * len(names), None, self.scales_inputs
        )

    def _expanded(self, terms: int, x: Array) -> Array:
        shape = (*x.shape[:-1], terms)
        return checked(type(self).__name__, _CONTRACT, shape, lambda: self.expand(x))

    def learner(self, setup: Setup, source: Source, axes: Axes) -> Learner:
        return self.trained(setup, source) if setup.training else self.exact(setup, source, axes)

    def exact(self, setup: Setup, source: Source, axes: Axes) -> Linear:
        """One fit gives the whole path of λ, or of the budget."""
        penalty, layout, loss = setup.regularizer, source.layout, str(self.loss)
        features = self.featurize(setup, source)
        # The weights that a fit must solve for together span no more than the rows do.
        independent = min(len(features.basis.names), source.rows)
        if loss == "cross_entropy" and independent * layout.outputs > limits.ACTIVE_WEIGHTS:
            raise InputError(
                f"{layout.outputs} classes × {independent:,} independent features are more than "
                f"the limit of {limits.ACTIVE_WEIGHTS:,} for an exact fit. Add `training: {{}}`.",
                "model",
            )
        budget = penalty.budget is not None
        lambdas = axes.get(BUDGET if budget else LAMBDA, [penalty.budget or penalty.lambda_ or 0.0])
        # Ridge is linear in y, so that one decomposition serves every target.
        shared = setup.data.target_keys if penalty.quadratic and not setup.ensemble else ()
        targets = math.prod(len(axes[name]) for name in shared if name in axes)
        omega = penalty.omega(features.names, features.orders)
        arguments = features, layout, loss, omega, np.array(lambdas, float), budget, targets
        if setup.is_bayesian:
            return BayesianLinear(*arguments, noise_variance=known_noise(source))
        return Linear(*arguments)

    def lambda_range(self, setup: Setup, source: Source, batch: Batch) -> LambdaRange:
        squared = self.model_copy(update={"loss": "squared"})
        return linear_range(squared.exact(replace(setup, ensemble=None), source, {}), batch)


_Term = dict[int, int]  # a product of powers, as {input: power}


@register("polynomial")
class PolynomialModel(Basis):
    """All products of the inputs up to a total degree."""

    scales_inputs = True

    degree: Whole = key("The highest total degree.", simpler="smaller")
    basis: Literal["legendre", "monomial"] = key("The polynomials of each input.", "legendre")

    def basis_on(self, layout: Layout, source: Source | None = None) -> Terms:
        terms, inputs = self._products(layout), layout.names
        pattern = "L{1}({0})" if self.basis == "legendre" else "{0}^{1}"
        names = tuple(
            "*".join(pattern.format(inputs[i], q) if q > 1 else inputs[i] for i, q in term.items())
            for term in terms
        )
        orders = tuple(sum(term.values()) for term in terms)
        values = partial(self._multiply, terms, max(orders, default=0))
        basis = Terms(names, values, orders, self.degree, self.scales_inputs)
        if source is None or len(inputs) > 1 or not terms:
            return basis
        return replace(basis, curvature=partial(self._curvature, source, len(terms)), straight=1)

    def _curvature(self, source: Source, degree: int, _knots: None) -> list[Array]:
        """Over the range of x. Gauss's rule is exact for g″²."""
        [(low, high)], (nodes, weights) = self.input_range(source), gauss(degree)
        x, power = low + (high - low) * (nodes + 1) / 2, np.polynomial.polynomial
        value, derive = (
            (np.polynomial.legendre.legval, np.polynomial.legendre.legder)
            if self.basis == "legendre"
            else (power.polyval, power.polyder)
        )
        bends = value(x, derive(np.eye(degree + 1)[:, 1:], 2)).T
        return [(bends * np.sqrt((high - low) * weights)[:, None])[None]]

    def _multiply(self, terms: list[_Term], top: int, x: Array) -> Array:
        table = (legendre if self.basis == "legendre" else monomials)(x, top)
        if x.shape[-1] == 1:
            return table[..., 0, 1:]
        products = np.ones((len(terms), *x.shape[:-1]))
        for feature, term in zip(products, terms, strict=True):
            for i, power in term.items():
                feature *= table[..., i, power]
        return np.moveaxis(products, 0, -1)

    def _products(self, layout: Layout) -> list[_Term]:
        """Lowest degree first. A product takes at most one of a column's inputs."""
        factors = [
            (range(span.start, span.stop), 1 if c.levels or c.two_valued else self.degree)
            for c, span in layout.spans
        ]
        self._refuse_too_many(factors)

        def products(total: int, first: int) -> Iterator[_Term]:
            if total == 0:
                yield {}
                return
            for column, (inputs, highest) in enumerate(factors[first:], first):
                for i, power in product(inputs, range(min(total, highest), 0, -1)):
                    yield from ({i: power} | rest for rest in products(total - power, column + 1))

        top = min(self.degree, sum(highest for _, highest in factors))
        return [term for total in range(1, top + 1) for term in products(total, 0)]

    def _refuse_too_many(self, factors: list[tuple[range, int]]) -> None:
        counts = np.ones(1)  # the products of each degree, as one column after another joins in
        for inputs, highest in factors:
            own = np.r_[1, np.full(min(highest, limits.FEATURES + 1), len(inputs))]
            counts = np.convolve(counts, own)[: self.degree + 1]
            if counts[1:].sum() > limits.FEATURES:
                raise InputError(
                    f"Degree {self.degree} on these inputs makes more than the limit of "
                    f"{limits.FEATURES:,} features. Lower the degree, or use fewer inputs.",
                    "model.degree",
                )


@register("linear")
class LinearModel(Basis):
    """A weighted sum of the columns, or of formulas of them."""

    features: Names | None = key("Formulas of the columns. Default: the columns.", None)
    terms: Whole | None = key(
        "Use only the first so many features, the bias not counted.", None, simpler="smaller"
    )
    bias: bool = key("Whether there is a constant term.", True)

    @property
    def has_bias(self) -> bool:
        return self.bias

    @property
    def formulas(self) -> Sequence[str] | None:
        return self.features

    def basis_on(self, layout: Layout, source: Source | None = None) -> Terms:
        with about("model.features"):
            terms = self._read(layout) if self.features else columns_of(layout, self.terms)
        if len(terms.names) < (self.terms or 0):
            message = f"There are only {len(terms.names)} features. Lower it."
            raise InputError(message, "model.terms")
        return terms

    def exact(self, setup: Setup, source: Source, axes: Axes) -> Linear:
        learner = super().exact(setup, source, axes)
        on_all_columns = self.features is None and self.terms is None
        return absorbing(learner) if on_all_columns and not setup.is_bayesian else learner

    def _read(self, layout: Layout) -> Terms:
        """Each feature is a column of x, or a formula. A text column stands for all its levels."""
        position = {name: i for i, name in enumerate(layout.names)}
        columns = {column.name: column.names for column in layout.columns}
        features: list[tuple[str, int | Formula]] = []
        for text in self.features or ():
            if found := text if text in columns else find_name(text, columns):
                features += [(name, position[name]) for name in columns[found]]
            else:
                features.append((text, Formula(text)))
                Formula(text).uses(columns)
        features = features[: self.terms]
        degree = None if any(isinstance(term, Formula) for _, term in features) else 1
        names = tuple(name for name, _ in features)
        return Terms(names, partial(_evaluate, layout, features), (1,) * len(names), degree)


def _evaluate(layout: Layout, features: list[tuple[str, int | Formula]], x: Array) -> Array:
    columns = _by_name(layout, x)
    values = np.empty((*x.shape[:-1], len(features)))
    with about("model.features"):
        for i, (_, term) in enumerate(features):
            values[..., i] = x[..., term] if isinstance(term, int) else term.numbers(columns)
    return values


def _by_name(layout: Layout, x: Array) -> dict[str, Array]:
    """The columns as a formula sees them: text as text."""
    columns = {}
    for column, span in layout.spans:
        block = x[..., span]
        if column.levels:
            level = np.where(block.any(-1), block.argmax(-1), -1)
            columns[column.name] = np.array([*column.levels, ""])[level]
        else:
            columns[column.name] = block[..., 0]
    return columns
