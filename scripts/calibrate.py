"""How honest `overfit tune` is, on many tables whose truth is known.

Usage: python scripts/calibrate.py [TABLES]   makes so many tables of each kind (default 200).
"""

import sys
import tempfile
from pathlib import Path

import numpy as np

import overfit
from overfit.models.export import SavedModel

# Rows, columns, columns that matter, and whether the target is two classes.
KINDS = [(40, 20, 0, False), (200, 5, 0, False), (60, 5, 0, True)]
KINDS += [(40, 20, 3, False), (200, 10, 3, False)]


def tune_one(kind: tuple[int, int, int, bool], seed: int) -> tuple[bool, float, float, float]:
    """Whether a signal is claimed, the quoted error with its standard error, and the real error."""
    rows, columns, informative, classes = kind
    rng = np.random.default_rng([seed, rows, columns, informative])
    x = rng.normal(size=(rows + 20_000, columns))
    y = x[:, :informative].sum(1) / 2 + rng.normal(size=len(x))
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "table.csv"
        np.savetxt(path, np.column_stack([x, y > 0 if classes else y])[:rows], delimiter=",")
        results = overfit.tune(path, target="y", jobs=1)
    row = results.selection.where(variant="best").row(0)
    predicted = SavedModel(results.model).estimate(x[rows:])[:, 0]
    real = ((predicted - y[rows:]) ** 2).mean()
    if classes:
        real = -np.log((1 + predicted * np.sign(y[rows:])) / 2).mean()
    return results.summary["beats_constant"], row["nested"], row["nested_se"], real


def main(tables: int) -> None:
    print("| Table | Signal claimed | Quoted error | Real error | Real within 2 error bars |")
    print("|---|---|---|---|---|")
    for kind in KINDS:
        found = np.array([tune_one(kind, seed) for seed in range(tables)])
        claimed, quoted, se, real = found.T
        truth = f"{kind[2]} columns matter" if kind[2] else "pure noise"
        name = f"{kind[0]} × {kind[1]}, {'two classes, ' if kind[3] else ''}{truth}"
        covered = (np.abs(quoted - real) <= 2 * se).mean()
        errors = f"{quoted.mean():.3f} | {real.mean():.3f}"
        print(f"| {name} | {claimed.mean():.1%} | {errors} | {covered:.0%} |", flush=True)


if __name__ == "__main__":
    main(int(sys.argv[1]) if len(sys.argv) > 1 else 200)
