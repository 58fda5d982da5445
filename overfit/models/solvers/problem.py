"""What every exact solver is given, and what it gives back."""

from dataclasses import dataclass, field

from overfit.core.batch import Array
from overfit.models.penalties import Omega


@dataclass(frozen=True)
class Problem:
    """Minimise Σ loss(z w, y) + λ Ω(w), which is N · Eaug, for each trial and each λ.

    Under squared loss each of the R outputs is a problem of its own, and the rows may have been
    reduced: any z and y with the same inner products give the same answer. So the bias, where
    there is one, is just column 0, and need not be all ones.
    """

    z: Array  # (T, n, p)
    y: Array  # (T, n, R)
    omega: Omega
    lambdas: Array  # (K,), in any order: values of λ, or of C
    budget: bool = False  # whether the lambdas are constraints Ω(w) ≤ C
    # The length (T, 1, p) that each column's rounding error is relative to, where centring has
    # made it larger than the column's own.
    lengths: Array | None = None


@dataclass(frozen=True)
class Solution:
    """The minimisers. One that could not be found is NaN and flagged `unsolved`."""

    weights: Array  # (T, p, R, K)
    # Arrays that broadcast to (T, R, K): `dof`, the `rank` of z, under a budget the matching
    # `lambda`, and the flags `separable` and `unsolved`.
    diagnostics: dict[str, Array] = field(default_factory=dict)
