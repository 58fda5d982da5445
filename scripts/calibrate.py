"""How honest `overfit tune` is, on many tables whose truth is known.

Usage: python scripts/calibrate.py [TABLES [WORD]]
Makes so many tables (default 200) of each kind, or of those with WORD in their name.
"""

import sys
import zlib
from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.signal import lfilter
from scipy.stats import norm

import overfit
from overfit.core.batch import Array
from overfit.models.export import SavedModel

FRESH = 20_000  # rows on which the real error is measured
MOST_FALSE, FEWEST_FOUND, LEAST_COVERED = 0.05, 0.9, 0.9


@dataclass(frozen=True)
class Kind:
    """y = `weight` · (the sum of the first `informative` columns) + noise. All have variance 1."""

    name: str
    rows: int
    columns: int
    informative: int = 0
    weight: float = 0.5
    clear: bool = True  # whether there are rows enough to expect that a signal is found
    positive: float | None = None  # for two classes, the share of the rows with the highest y
    memory: float | None = None  # the correlation from one time to the next; 1 is a random walk
    groups: bool = False  # 4 to 10, whose rows share half the variance of each column and the noise
    gaps: float | None = None  # 30% of the first column is missing, and y is so much higher there

    @property
    def has_signal(self) -> bool:
        return bool(self.informative or self.gaps)

    def table(self, rng: np.random.Generator) -> pd.DataFrame:
        """The rows to tune on, and then the fresh ones."""
        rows = np.arange(self.rows + FRESH)
        z, ties = rng.normal(size=(len(rows), self.columns + 1)), {}
        if self.memory is not None:
            step = np.sqrt(1 - self.memory**2) or 1.0
            z[0] /= step
            z, ties = lfilter([step], [1, -self.memory], z, axis=0), {"t": rows}
        if self.groups:
            group = np.where(rows < self.rows, rows % rng.integers(4, 11), rows)
            z, ties = (z + rng.normal(size=z.shape)[group]) / np.sqrt(2), {"g": group}
        x, noise = z[:, 1:], z[:, 0]
        if self.memory == 1 and self.informative:
            noise = rng.normal(size=len(rows))  # or y would wander off whatever the model
        y = self.weight * x[:, : self.informative].sum(1) + noise
        if self.gaps is not None:
            missing = rng.random(len(rows)) < 0.3
            x[missing, 0], y = np.nan, y + self.gaps * missing
        if self.positive:
            spread = np.sqrt(1 + self.informative * self.weight**2)
            y = np.where(y > spread * norm.isf(self.positive), "yes", "no")
        return pd.DataFrame(x).add_prefix("x").assign(**ties, y=y)


KINDS = [
    Kind("40 × 20, noise", 40, 20),
    Kind("200 × 5, noise", 200, 5),
    Kind("60 × 5, two classes, noise", 60, 5, positive=0.5),
    Kind("300 × 3, a class of 6%, noise", 300, 3, positive=0.06),
    Kind("200 × 3, unrelated random walks", 200, 3, memory=1),
    Kind("200 × 3, unrelated autocorrelated series", 200, 3, memory=0.8),
    Kind("120 × 3, 4 to 10 groups, noise", 120, 3, groups=True),
    Kind("200 × 3, gaps at random, noise", 200, 3, gaps=0),
    Kind("40 × 20, 3 columns matter a little", 40, 20, 3, clear=False),
    Kind("200 × 10, 3 columns matter", 200, 10, 3),
    Kind("300 × 3, a class of 6%, 1 column matters", 300, 3, 1, 2, positive=0.06),
    Kind("200 × 3, random walks, 1 matters", 200, 3, 1, 2, memory=1),
    Kind("200 × 3, autocorrelated series, 1 matters", 200, 3, 1, 3, memory=0.8),
    Kind("120 × 3, 4 to 10 groups, 1 column matters", 120, 3, 1, 3, groups=True),
    Kind("200 × 3, only the gaps matter", 200, 3, gaps=1.5),
]


def tune_one(kind: Kind, seed: int) -> Array:
    """A row of the printed table, for one table of this kind."""
    table = kind.table(np.random.default_rng([seed, zlib.crc32(kind.name.encode())]))
    given, fresh = table[: kind.rows], table[kind.rows :]
    ties = {key: name for key, name in (("time", "t"), ("group", "g")) if name in table}
    results = overfit.tune(given, target="y", jobs=1, **ties)
    x, y = fresh.filter(like="x").to_numpy(), fresh["y"].to_numpy()
    x = np.column_stack([x, np.isnan(x[:, np.isnan(x).any(0)])])  # with the indicators of gaps
    summary, g = results.summary, SavedModel(results.model).estimate(x)[:, 0]
    real = ((g > 0) != (y == "yes")).mean() if kind.positive else np.sqrt(((g - y) ** 2).mean())
    true = table.columns[: max(kind.informative, bool(kind.gaps))]
    noise, quoted = summary["effects"].keys() - set(true), summary["quoted"]
    covered = quoted["low"] <= real <= quoted["high"]
    return np.array([summary["beats_constant"], bool(noise), quoted["value"], real, covered])


def main(tables: int = 200, word: str = "") -> int:
    """1 if some kind misses its mark."""
    print("| Table | Signal claimed | Noise named | Quoted error | Real error | In the interval |")
    print("|---|---|---|---|---|---|")
    missed = []
    for kind in (kind for kind in KINDS if word in kind.name):
        found = [tune_one(kind, seed) for seed in range(tables)]
        claimed, named, quoted, real, covered = np.mean(found, axis=0)
        stationary = kind.memory != 1  # a walk has no lasting error to cover
        errors = f"{quoted:.3f} | {real:.3f} | {covered:.1%}" if stationary else "| |"
        print(f"| {kind.name} | {claimed:.1%} | {named:.1%} | {errors} |", flush=True)
        wrong = claimed < FEWEST_FOUND and kind.clear if kind.has_signal else claimed > MOST_FALSE
        if wrong or (stationary and covered < LEAST_COVERED):
            missed.append(kind.name)
    for name in missed:
        print(f"Misses its mark: {name}", file=sys.stderr)
    return 1 if missed else 0


if __name__ == "__main__":
    sys.exit(main(*map(int, sys.argv[1:2]), *sys.argv[2:]))
