"""Bases of local functions, added up over the inputs: cubic splines and Gaussian bumps."""

import math
from abc import abstractmethod
from dataclasses import replace
from functools import partial
from typing import Any, Literal

import numpy as np

from overfit.core import limits
from overfit.core.batch import Array
from overfit.core.block import Faults, Integer, Positive, key
from overfit.core.errors import InputError
from overfit.core.layout import Layout
from overfit.core.polynomials import composite_gauss, gauss
from overfit.core.registry import register
from overfit.data.source import Source
from overfit.models.bases import Basis
from overfit.models.features import Terms
from overfit.models.model import Setup

_MOST_DEGREE = 256  # of a polynomial that stands in for bumps; past it, it would save nothing


class Additive(Basis):
    """Each of c continuous inputs gets m functions of its own. Other inputs come in as they are.

    Their knots, (T or 1, c, k), are where the functions lie.
    """

    scales_inputs = True

    @abstractmethod
    def functions(self, x: Array, knots: Array) -> Array:
        """(T, M, m) at one input's x (T or 1, M), from its knots (T or 1, k)."""

    @abstractmethod
    def bends(self, knots: Array) -> Array:
        """An R (T, any, m) with ‖R w‖² = ∫ g″² for one input, from its knots (T, k)."""

    def added_up(self, layout: Layout, letter: str, count: int) -> Terms:
        """`count` functions for each input, named like B1(x), B2(x), ..."""
        curved = _continuous(layout)
        if len(curved) * count > limits.FEATURES:
            raise InputError(
                f"{len(curved) * count:,} features are more than the limit of "
                f"{limits.FEATURES:,}. Use fewer knots or centres, or fewer inputs.",
                "model",
            )
        others = [i for i in range(len(layout.names)) if i not in curved]
        names = [f"{letter}{j + 1}({layout.names[i]})" for i in curved for j in range(count)]
        names += [layout.names[i] for i in others]
        return Terms(
            tuple(names),
            partial(self._values, curved, others),
            orders=(1,) * len(names),
            boxed=True,
            curvature=partial(self._curvature, len(others)),
            straight=len(others),
        )

    def _values(self, curved: list[int], others: list[int], x: Array, knots: Array) -> Array:
        parts = [self.functions(x[..., i], knots[:, c]) for c, i in enumerate(curved)]
        if others:
            trials = max(len(x), len(knots))
            parts.append(np.broadcast_to(x[..., others], (trials, x.shape[1], len(others))))
        return parts[0] if len(parts) == 1 else np.concatenate(parts, axis=2)

    def _curvature(self, others: int, knots: Array) -> list[Array]:
        blocks = [self.bends(knots[:, c]) for c in range(knots.shape[1])]
        return [*blocks, np.zeros((len(knots), 1, others))] if others else blocks


def _continuous(layout: Layout) -> list[int]:
    """The columns of x that have more than two values."""
    return [span.start for column, span in layout.spans if not (column.levels or column.two_valued)]


@register("spline")
class SplineModel(Additive):
    """Cubic B-splines of each input, added up. Beyond the training rows they go on straight."""

    knots: Integer | Literal["all"] = key(
        "So many at quantiles of each input, both ends included; or one at every training input.",
        simpler="smaller",
    )

    def scales_by_default(self, source: Source) -> bool:
        """Only several inputs need a common unit. With one, λ stays SciPy's."""
        return not source.synthetic and len(_continuous(source.layout)) > 1

    def faults(self, setup: Setup) -> Faults:
        if self.knots != "all" and self.knots < 2:
            yield "model.knots", "A spline has a knot at each end. Give 2 or more."

    def basis_on(self, layout: Layout, source: Source | None = None) -> Terms:
        count = max(source.rows if source else 0, 2) if self.knots == "all" else self.knots
        curved, terms = _continuous(layout), self.added_up(layout, "B", count + 2)
        return replace(
            terms,
            place=partial(self._place, curved, count),
            straight=terms.straight + len(curved),
            complete=self.knots == "all" and len(curved) == 1,
            # An input's functions add up to the constant, and tied knots leave some at 0.
            redundant=len(curved) * (count + 1),
        )

    def _place(self, curved: list[int], count: int, x: Array) -> Array:
        """Distinct and rising, with NaN at the end in place of those that would be tied."""
        values = np.sort(x[..., curved].mT)
        if self.knots != "all" or values.shape[2] > count:
            values = np.moveaxis(np.quantile(values, np.linspace(0, 1, count), axis=2), 0, 2)
        knots = np.full((*values.shape[:2], count), np.nan)
        tied = np.diff(values, prepend=-np.inf) <= 1e-10 * np.ptp(values, axis=2, keepdims=True)
        knots[..., : values.shape[2]] = np.sort(np.where(tied, np.nan, values))
        return knots

    def functions(self, x: Array, knots: Array) -> Array:
        trials = max(len(x), len(knots))
        values = np.zeros((trials, x.shape[1], knots.shape[1] + 2))
        x, knots = (np.broadcast_to(a, (trials, a.shape[1])) for a in (x, knots))
        for own, at, sites in zip(values, x, knots, strict=True):
            if spline := _b_splines(sites):
                inside = at.clip(spline.t[0], spline.t[-1])
                own[:, : len(spline.c)] = spline(inside)
                beyond = np.flatnonzero(at != inside)
                own[beyond, : len(spline.c)] += (
                    spline(inside[beyond], 1) * (at - inside)[beyond, None]
                )
        return values

    def bends(self, knots: Array) -> Array:
        """g″ is straight between knots, so two Gauss nodes in each gap are exact.

        The other rows charge for what g does not need: a function that is 0 throughout, and a
        constant, which the bias gives for free. That leaves the straight line as the only free one.
        """
        trials, count = knots.shape
        roots = np.zeros((trials, 2 * count + 1, count + 2))
        for root, sites in zip(roots, knots, strict=True):
            used = 0
            if spline := _b_splines(sites):
                used, width = len(spline.c), spline.t[-1] - spline.t[0]
                nodes, weights = composite_gauss(spline.t[3:-3], 2)
                root[: len(nodes), :used] = spline(nodes, 2) * np.sqrt(width * weights)[:, None]
                root[len(nodes), :used] = width**-1.5
            root[len(root) - count - 2 + used :, used:] = np.eye(count + 2 - used) * (
                root.max() or 1
            )
        return roots


def _b_splines(sites: Array) -> Any:
    """All the cubic B-splines on these knots as one SciPy object, unless there is only one knot."""
    from scipy.interpolate import BSpline

    sites = sites[~np.isnan(sites)]
    if len(sites) < 2:
        return None
    clamped = np.concatenate([sites[:1].repeat(3), sites, sites[-1:].repeat(3)])
    return BSpline.construct_fast(clamped, np.eye(len(sites) + 2), 3)


@register("rbf")
class BumpsModel(Additive):
    """Gaussian bumps exp(−(x − c)²/(2 width²)) of each input, added up."""

    centres: Integer = key(
        "So many, evenly spread over the range of each input.", simpler="smaller", ge=2
    )
    width: Positive | None = key(
        "Of each bump; under `scale`, where the range is [-1, 1]. Default: their spacing.",
        None,
        simpler="larger",
    )

    def scales_by_default(self, source: Source) -> bool:
        return not source.synthetic or source.box is None

    def basis_on(self, layout: Layout, source: Source | None = None) -> Terms:
        terms = self.added_up(layout, "G", self.centres)
        if source is None:
            return terms
        box = self.input_range(source)[_continuous(layout)]
        knots = np.linspace(box[:, 0], box[:, 1], self.centres, axis=1)[None]
        # So many bumps are all but dependent, by design.
        terms = replace(terms, knots=knots, redundant=len(box) * (self.centres - 1))
        if len(layout.names) == len(box) == 1 and not self.scale:
            return replace(terms, degree=self._degree(knots[0, 0]))
        return terms

    def _width(self, knots: Array) -> Array:
        """(T, 1, 1). A constant input has no spacing, and its bumps are constant at any width."""
        spacing = (knots[:, 1] - knots[:, 0])[:, None, None]
        return (
            np.full_like(spacing, self.width) if self.width else np.where(spacing > 0, spacing, 1)
        )

    def _degree(self, centres: Array) -> int | None:
        """Of a polynomial that matches the bumps to rounding over their range.

        On a range of half-width h, the Legendre coefficients fall like exp(−(q · width/h)²/2).
        """
        spread = (centres[-1] - centres[0]) / 2 / self._width(centres[None]).item()
        degree = 32 + math.ceil(8.5 * spread)
        return degree if degree <= _MOST_DEGREE else None

    def functions(self, x: Array, knots: Array) -> Array:
        return np.exp(-0.5 * ((x[..., None] - knots[:, None]) / self._width(knots)) ** 2)

    def bends(self, knots: Array) -> Array:
        """Over the range of the centres."""
        width, half = self._width(knots), (knots[:, -1:] - knots[:, :1])[..., None] / 2
        nodes, weights = gauss(int(min(32 + 9 * (half / width).max(), 4000)))
        u = (knots[:, :1, None] + half * (1 + nodes[:, None]) - knots[:, None]) / width
        return (u**2 - 1) * np.exp(-(u**2) / 2) / width**2 * np.sqrt(2 * half * weights[:, None])
