"""Ten folds along a path of λ, against R's `cv.glmnet` on the same table and the same λ.

Usage: python -m benchmarks.glmnet [WORD]...   runs the rows whose names contain every WORD.
"""

import shutil
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path
from statistics import geometric_mean
from typing import Any

import numpy as np
import pandas as pd
from threadpoolctl import threadpool_limits

import overfit
from overfit.core.batch import Array
from overfit.engine.run import run_plan
from overfit.parallel import open_executor
from overfit.workflows.experiment import prepare

# glmnet picks the λ and stops where it sees fit. The script prints its time, then for each λ that
# value, the mean training loss, Σ|w| and Σw², both on standardised columns.
SCRIPT = """
suppressMessages(library(glmnet))
given <- commandArgs(TRUE)
table <- matrix(readBin(given[1], "double", file.size(given[1]) / 8), as.integer(given[2]))
x <- table[, -1]; y <- table[, 1]; family <- given[3]; alpha <- as.numeric(given[4])
deviations <- sqrt(colMeans(scale(x, scale = FALSE)^2))
if (mean(x == 0) > 0.5) x <- Matrix(x, sparse = TRUE)
fit <- glmnet(x, y, family, alpha = alpha)
cv <- function() cv.glmnet(x, y, family = family, alpha = alpha, lambda = fit$lambda)
once <- function() sum(system.time(cv())[1:2])
times <- once()
while (sum(times) < 2 && length(times) < 5) times <- c(times, once())
each <- if (is.list(fit$beta)) fit$beta else list(fit$beta)
w <- do.call(rbind, lapply(each, function(beta) as.matrix(beta) * deviations))
loss <- deviance(fit) / nrow(x) / if (family == "gaussian") 1 else 2
cat(sprintf("%.17g", c(min(times), rbind(fit$lambda, loss, colSums(abs(w)), colSums(w^2)))))
"""
PENALTIES = {1.0: "L1", 0.5: "elastic net", 0.0: "L2"}  # by glmnet's α
AGREED = 0.02  # glmnet stops short of the minimum, by at most this share of the objective


@dataclass(frozen=True)
class Shape:
    rows: int
    columns: int
    classes: int  # 0 for a numeric target
    alpha: float
    levels: int = 0  # of one more column, a category

    @property
    def name(self) -> str:
        loss = f"{self.classes} classes" if self.classes else "squared"
        category = f" and {self.levels:,} levels" if self.levels else ""
        return f"{self.rows:,} × {self.columns:,}{category}, {loss}, {PENALTIES[self.alpha]}"

    def draw(self) -> tuple[Array, Array]:
        """Columns with a correlation of 0.3, of which up to 20 matter. Then the levels, as 0/1."""
        rng, used = np.random.default_rng(0), min(self.columns // 2, 20)
        x = 0.7**0.5 * rng.normal(size=(self.rows, self.columns))
        x += 0.3**0.5 * rng.normal(size=(self.rows, 1))
        signal = x[:, :used] @ rng.normal(0, 1.5 / used**0.5, (used, max(self.classes, 1)))
        if self.levels:
            members = np.eye(self.levels)[rng.permutation(self.rows) % self.levels]
            x = np.hstack([x, members])
            signal += members @ rng.normal(0, 0.5, (self.levels, signal.shape[1]))
        if self.classes:
            return x, (signal + rng.gumbel(size=signal.shape)).argmax(1)
        y = signal[:, 0] + rng.normal(size=self.rows)
        return x, y / y.std()  # glmnet's λ for squares assumes that


SHAPES = [
    Shape(10_000, 100, 0, 1.0),
    Shape(10_000, 100, 0, 0.5),
    Shape(1000, 500, 0, 1.0),
    Shape(1000, 500, 0, 0.5),
    Shape(100, 2000, 0, 1.0),
    Shape(100, 2000, 0, 0.5),
    Shape(100, 2000, 0, 0.0),
    Shape(1000, 30, 2, 1.0),
    Shape(20_000, 30, 2, 1.0),
    Shape(20_000, 30, 2, 0.0),
    Shape(500, 200, 2, 0.5),
    Shape(100, 1000, 2, 1.0),
    Shape(100, 1000, 2, 0.0),
    Shape(1500, 40, 5, 1.0),
    Shape(1500, 40, 5, 0.0),
    Shape(300, 200, 3, 0.5),
    Shape(80, 2000, 4, 1.0),
    Shape(10_000, 10, 0, 1.0, levels=1000),
    Shape(10_000, 10, 2, 0.0, levels=1000),
]


def run_glmnet(shape: Shape, x: Array, y: Array, folder: Path) -> tuple[float, Array, Array]:
    """Its CPU seconds, its λ in our terms, and the objective Eaug that it reaches at each."""
    family = {0: "gaussian", 2: "binomial"}.get(shape.classes, "multinomial")
    script, table = folder / "fit.R", folder / "table"
    script.write_text(SCRIPT, encoding="utf-8")
    np.vstack([y, x.T]).tofile(table)
    words = ["Rscript", script, table, shape.rows, family, shape.alpha]
    seconds, *path = map(float, subprocess.check_output(list(map(str, words))).split())
    theirs, loss, size, square = np.reshape(path, (-1, 4)).T
    strength = theirs if shape.classes else 2 * theirs  # glmnet halves the squared loss
    objective = loss + strength * (shape.alpha * size + (1 - shape.alpha) / 2 * square)
    return seconds, strength * shape.rows * (1 + shape.alpha) / 2, objective


def config(shape: Shape, x: Array, y: Array, lambdas: Array, folder: Path) -> dict[str, Any]:
    penalties: dict[float, dict[str, Any]] = {1.0: {"type": "l1"}, 0.0: {"type": "l2"}}
    mixed = {"type": "elastic_net", "l1_ratio": 2 * shape.alpha / (1 + shape.alpha)}
    table, frame = folder / f"{shape.name}.csv", pd.DataFrame(x[:, : shape.columns]).add_prefix("x")
    if shape.levels:
        frame["town"] = [f"t{level}" for level in x[:, shape.columns :].argmax(1)]
    pd.concat([frame, pd.Series(y, name="y")], axis=1).to_csv(table, index=False)
    return {
        "data": {"type": "table", "file": str(table)},
        "error": "cross_entropy" if shape.classes else "squared",
        "model": {"type": "linear", "loss": "cross_entropy" if shape.classes else "squared"},
        "regularizer": penalties.get(shape.alpha, mixed),
        "validation": {"folds": 10, "nested": 0},
        "sweep": {"lambda": lambdas.tolist()},
    }


def time_ours(settings: dict[str, Any]) -> float:
    """CPU seconds for the folds, the full fit and their scores, once the table is read."""
    plan, times = prepare(settings), []
    with open_executor(1, None) as executor:
        while len(times) < 2 or (sum(times) < 1 and len(times) < 5):
            start = time.process_time()
            run_plan(plan, executor)
            times.append(time.process_time() - start)
    return min(times)


def compare(shape: Shape, folder: Path) -> tuple[float, bool]:
    """Print a row, and give the ratio of the times and whether the answers agree."""
    x, y = shape.draw()
    theirs, lambdas, objective = run_glmnet(shape, x, y, folder)
    settings = config(shape, x, y, lambdas, folder)
    curves = overfit.run(settings, jobs=1).curves
    # At its first λ, glmnet's ridge reports the fit at infinity.
    excess = (objective / curves["eaug"][np.argsort(-curves["lambda"])] - 1)[1:]
    agreed = bool(excess.min() > -1e-9 and excess.max() < AGREED)
    ours = time_ours(settings)
    answers = f"{excess.max():.0e}" if agreed else f"DISAGREE: {np.abs(excess).max():.0e}"
    times = f"{ours * 1e3:,.0f} ms | {theirs * 1e3:,.0f} ms | **{theirs / ours:.1f}×**"
    print(f"| {shape.name} | {len(lambdas)} | {times} | {answers} |", flush=True)
    return theirs / ours, agreed


def has_glmnet() -> bool:
    if not shutil.which("Rscript"):
        return False
    return not subprocess.run(["Rscript", "-e", "library(glmnet)"], capture_output=True).returncode


def main(words: list[str]) -> int:
    if not has_glmnet():
        print("Not compared with glmnet: that needs `Rscript` on the PATH, with glmnet installed.")
        return 0
    print("| Table | Values of λ | Ours | `cv.glmnet` | Ratio | Its objective is higher by |")
    print("| --- | --- | --- | --- | --- | --- |")
    chosen = [shape for shape in SHAPES if all(word in shape.name for word in words)]
    with threadpool_limits(1), tempfile.TemporaryDirectory() as folder:
        rows = [compare(shape, Path(folder)) for shape in chosen]
    ratios, agreed = zip(*rows, strict=True)
    mean, least = geometric_mean(ratios), min(ratios)
    print(f"\nGeometric mean {mean:.1f}× (goal 2×), and at least {least:.1f}× (goal 1×).")
    return 0 if all(agreed) else 1


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
