"""`overfit export`: each trial's rows in a file of their own, and its answers in a key."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np

from overfit.core import limits
from overfit.core.batch import Array, Batch, Fold
from overfit.core.errors import InputError
from overfit.core.layout import Layout, decode_classes
from overfit.core.progress import Progress
from overfit.core.table import Table
from overfit.engine.evaluate import Evaluation
from overfit.engine.job import Job
from overfit.engine.plan import Plan
from overfit.engine.run import trial_scores
from overfit.parallel.batches import Executor
from overfit.results.csv_files import csv_bytes
from overfit.results.folder import check_writable, publish

KEY = "key.csv"
TRIALS = 30


def export(plan: Plan, out: Path, executor: Executor, progress: Progress) -> Table:
    """Write the files, and return the key."""
    samples = _samples(plan)
    numbers = plan.size * 10 + sum(job.source.footprint for job, _, _ in samples)
    if plan.trials * numbers > limits.EXPORTED:
        message = (
            f"The files would hold over {limits.EXPORTED:,} numbers. Use fewer trials or rows."
        )
        raise InputError(message, "trials")
    trials = range(1, plan.trials + 1)
    check_writable(out, [KEY, *(f"{part}-{t}.csv" for t in trials for part in ("trial", "test"))])

    files = {}
    for trial in trials:
        parts = [dict(_rows(plan, *sample, trial - 1)) for sample in samples]
        for part in dict.fromkeys(name for own in parts for name in own):
            table = Table.concatenate(own[part] for own in parts if part in own)
            files[f"{part}-{trial}.csv"] = csv_bytes(table)
    key = _key(plan, executor, progress)
    publish(out, files | {KEY: csv_bytes(key)})
    return key


def _samples(plan: Plan) -> list[tuple[Job, int, dict[str, Array]]]:
    """Each distinct data set with its split: a job, its target, and what tells it from the others.

    Where variants differ in their data, each is listed with its own.
    """
    own: dict[tuple[str | None, str], tuple[Job, int]] = {}
    for job in plan.all_jobs:
        for target, (_, data) in enumerate(job.targets):
            own.setdefault((job.variant, repr((data, job.setup.validation))), (job, target))
    first = plan.all_jobs[0].variant
    shared = len(own) == len(plan.jobs) * len({rows for _, rows in own})
    names = [name for name in plan.conditions if not (shared and name == "variant")]
    return [
        (job, target, {name: plan.points[name][job.points[target, :1]] for name in names})
        for (variant, _), (job, target) in own.items()
        if not shared or variant == first
    ]


def _rows(
    plan: Plan, job: Job, target: int, labels: dict[str, Array], trial: int
) -> Iterator[tuple[str, Table]]:
    """The training rows, and the test rows where Eout is a mean over some."""
    evaluation, layout = Evaluation(plan, job, range(trial, trial + 1)), job.source.layout
    batch, folds = evaluation.split(evaluation.draw.batch)
    columns = _columns(batch, layout, target) | ({"fold": _folds(batch, folds)} if folds else {})
    yield "trial", _labelled(labels, columns)
    if test := evaluation.draw.test_rows(job.setup.error == "squared"):
        yield "test", _labelled(labels, _columns(Batch(test.x, test.y), layout, target))


def _columns(batch: Batch, layout: Layout, target: int) -> dict[str, Array]:
    y = batch.y[0, :, target]
    if layout.classes:
        y = np.array(layout.classes, object)[decode_classes(batch.y[0])]
    names = [f"input {name}" if name in ("y", "fold") else name for name in layout.names]
    return dict(zip(names, batch.x[0].T, strict=True)) | {"y": y}


def _folds(batch: Batch, folds: list[Fold]) -> Array:
    """The fold, from 1, in which each row is held out; 0 for a row that is only trained on."""
    numbers = np.zeros(batch.rows, int)
    for number, fold in enumerate(folds, 1):
        numbers[fold.held] = number
    return numbers


def _labelled(labels: dict[str, Array], columns: dict[str, Array]) -> Table:
    rows = len(columns["y"])
    own = {f"data.{n}" if n in columns else n: value.repeat(rows) for n, value in labels.items()}
    return Table(own | columns)


def only_in_the_mean(job: Job) -> set[str]:
    """The columns of which one trial has only a noisy share, which is no answer to anything."""
    measured = job.source.has_twins and "dof" not in job.learner.reports
    return {"bias", "variance", "noise", *(["dof"] if measured else [])}


def _key(plan: Plan, executor: Executor, progress: Progress) -> Table:
    chunks, tables = plan.chunks, []
    answered = {m.type: np.ones(plan.size, bool) for own in plan.metrics.values() for m in own}
    for job in plan.all_jobs:
        job.learner.compile()
        for name in only_in_the_mean(job) & answered.keys():
            answered[name][job.points] = False
    metrics = [name for name, points in answered.items() if points.any()]
    for chunk, scores in enumerate(executor.map(trial_scores, plan, chunks)):
        trials = 1 + np.array(plan.trials_of(chunk))
        table = {"trial": trials.repeat(plan.size)}
        table |= {name: np.tile(values, len(trials)) for name, values in plan.points.items()}
        for name in metrics:
            values = np.where(answered[name], scores[name], np.nan).ravel()
            table[name] = (
                np.where(np.isnan(values), table[name], values) if name in table else values
            )
        if candidates := len(plan.selection.candidates):
            picks = plan.selection.choose(scores["eval"], scores["eval_bar"])[:, :candidates]
            chosen = np.zeros((len(trials), plan.size), bool)
            np.put_along_axis(chosen, picks, True, axis=1)
            table["chosen"] = (chosen & ~np.isnan(scores["eval"])).ravel()
        tables.append(Table(table))
        progress((chunk + 1) / len(chunks))
    return Table.concatenate(tables)
