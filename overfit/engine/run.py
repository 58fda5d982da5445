"""Running a plan: chunks of trials go out to an executor, and their summaries merge in order."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from itertools import groupby, islice
from typing import Any, NamedTuple

import numpy as np

from overfit.core.batch import Array
from overfit.core.progress import Progress, listening
from overfit.engine.evaluate import FLAGS, Evaluation, Outcome, Scores
from overfit.engine.plan import Plan
from overfit.engine.record import Recording
from overfit.engine.statistics import Moments, Spread, Tally
from overfit.parallel.batches import Executor

_CHUNKS_FOR_EACH_WORKER = 8
_CHOICE_ROWS = 20_000
_OF_THE_CHOICE = ("ein", "eval", "eval_se", "eout", "eout_se", "misclassified", "misclassified_se")


class Task(NamedTuple):
    """A piece of work, which is a pure function of the plan."""

    outer: int | None  # the outer fold of nested validation, or None for the fit to all rows
    job: int
    trials: range


@dataclass
class Chunk:
    """What is left of T trials. P counts the points, and C the choices that each trial makes."""

    moments: dict[str, Moments] = field(default_factory=dict)  # of each score, (P,)
    flagged: dict[str, Array] = field(default_factory=dict)  # trials that raised each flag, (P,)
    recordings: dict[tuple[int, str], Recording] = field(default_factory=dict)  # by job and kind
    choices: Scores = field(default_factory=dict)  # each trial's `point` and its scores, (T, C)
    eout: Array | None = None  # (T, P)
    outer_picks: list[Array] = field(default_factory=list)  # inside each outer fold, (T, C)


class Totals:
    """Everything that is known about all the trials so far."""

    def __init__(self, plan: Plan) -> None:
        choices = max(len(plan.selection), 1)
        self.moments: dict[str, Moments] = {}
        self.flagged: dict[str, Array] = {}
        self.recordings: dict[tuple[int, str], Recording] = {}
        self.spread = Spread(plan.trials, plan.size, plan.chunk)
        self.chosen: dict[str, Moments] = {}
        self.chosen_spread = Spread(plan.trials, choices, plan.chunk)
        self.wins = np.zeros((2, plan.size), int)  # of each point: among candidates, among rivals
        self.first_choices: Scores = {}
        self.outer_picks: list[Array] = []  # of the first chunk
        self._candidates = len(plan.selection.candidates)
        self._listed = int(np.clip(_CHOICE_ROWS // choices, 1, 1000))

    @np.errstate(all="ignore")
    def add(self, chunk: Chunk) -> None:
        _merge(self.moments, chunk.moments)
        _merge(self.flagged, chunk.flagged)
        _merge(self.recordings, chunk.recordings)
        self.outer_picks = self.outer_picks or chunk.outer_picks
        if chunk.eout is not None:
            self.spread.add(chunk.eout)
        if choices := chunk.choices:
            _merge(self.chosen, {name: Moments.of(values) for name, values in choices.items()})
            if "eout" in choices:
                self.chosen_spread.add(choices["eout"])
            chose = np.where(np.isnan(choices["eval"]), -1, choices["point"])
            for wins, picks in zip(self.wins, np.split(chose, [self._candidates], 1), strict=True):
                wins += np.bincount(picks[picks >= 0], minlength=len(wins))
            for name, values in choices.items():
                earlier = self.first_choices.get(name, values[:0])
                self.first_choices[name] = np.concatenate([earlier, values])[: self._listed]


def run_plan(plan: Plan, executor: Executor, progress: Progress = lambda _: None) -> Totals:
    for job in plan.all_jobs:
        job.learner.compile()
    totals, chunks = Totals(plan), plan.chunks
    # Workers that nobody asked for must together stay within the limit of one.
    room = int(plan.config.memory * 1e9 // max(job.memory for job in plan.all_jobs))
    if len(chunks) >= _CHUNKS_FOR_EACH_WORKER * executor.workers:
        for done, chunk in enumerate(executor.map(run_chunk, plan, chunks, room=room), 1):
            progress(done / len(chunks))
            totals.add(chunk)
        return totals
    # With few chunks, their tasks are spread over the workers instead. The sums are the same.
    by_chunk = [tasks_of(plan, chunk) for chunk in chunks]
    tasks, bar = [task for own in by_chunk for task in own], _Bar(progress)
    with listening(lambda share: bar.show((bar.done + share) / len(tasks))):
        outcomes = bar.count(executor.map(run_task, plan, tasks, room=room), len(tasks))
        for own in by_chunk:
            totals.add(summarise(plan, own, islice(outcomes, len(own))))
    return totals


@dataclass
class _Bar:
    """Progress by finished tasks and from inside the current one, which never moves back."""

    progress: Progress
    done: int = 0
    shown: float = 0.0

    def show(self, share: float) -> None:
        self.shown = max(self.shown, min(share, 1.0))
        self.progress(self.shown)

    def count(self, outcomes: Iterable[Outcome], total: int) -> Iterator[Outcome]:
        for outcome in outcomes:
            self.done += 1
            self.show(self.done / total)
            yield outcome


def tasks_of(plan: Plan, chunk: int) -> list[Task]:
    """Fold by fold, and within that so that tasks on the same draws are adjacent."""
    jobs, trials = plan.all_jobs, plan.trials_of(chunk)
    tasks = [
        Task(outer, number, trials[start : start + job.batch_size])
        for number, job in enumerate(jobs)
        for outer in (None, *range(job.outer_folds))
        for start in range(0, len(trials), job.batch_size)
    ]
    sources = {job.source: number for number, job in enumerate(jobs)}

    def turn(task: Task) -> tuple[int, int, int]:
        fold = -1 if task.outer is None else task.outer
        return fold, sources[jobs[task.job].source], task.trials.start

    return sorted(tasks, key=turn)


# Overflow is an expected fate of an overfitted model, and is reported as a failed fit.
@np.errstate(all="ignore")
def run_task(plan: Plan, task: Task) -> Outcome:
    evaluation = Evaluation(plan, plan.all_jobs[task.job], task.trials)
    return evaluation.on_all_rows() if task.outer is None else evaluation.in_outer_fold(task.outer)


def run_chunk(plan: Plan, chunk: int) -> Chunk:
    tasks = tasks_of(plan, chunk)
    return summarise(plan, tasks, (run_task(plan, task) for task in tasks))


@np.errstate(all="ignore")
def trial_scores(plan: Plan, chunk: int) -> Scores:
    """Each trial's own scores (T, P) in one chunk, without nested validation."""
    tasks = [task for task in tasks_of(plan, chunk) if task.outer is None]
    finished = ((task, run_task(plan, task)) for task in tasks)
    return _side_by_side(plan, plan.trials_of(chunk), finished, Chunk())


@np.errstate(all="ignore")
def summarise(plan: Plan, tasks: list[Task], outcomes: Iterable[Outcome]) -> Chunk:
    """From the outcomes of one chunk's tasks, which come in the tasks' order."""
    chunk, trials = Chunk(), plan.trials_of(tasks[0].trials.start // plan.chunk)
    by_fold = groupby(zip(tasks, outcomes, strict=True), lambda pair: pair[0].outer)
    rounds = (_side_by_side(plan, trials, finished, chunk) for _, finished in by_fold)
    scores = next(rounds)  # of the fits to all rows; one round for each outer fold follows
    chunk.eout = scores.get("eout")
    if len(plan.selection):
        picks = plan.selection.choose(scores["eval"], scores["eval_bar"])
        chosen = {name: _at(scores[name], picks) for name in _OF_THE_CHOICE if name in scores}
        chunk.choices = _nested(plan, rounds, chunk) | {"point": picks} | chosen
    scores |= _differences(plan, scores) | _scatter_of_eval(scores)
    chunk.moments = {name: Moments.of(v) for name, v in scores.items() if v.ndim == 2}
    return chunk


def _side_by_side(
    plan: Plan, trials: range, finished: Iterable[tuple[Task, Outcome]], chunk: Chunk
) -> Scores:
    """Scores (T, ..., P), NaN where a job has none. Flags and recordings go to the chunk."""
    scores: Scores = {}
    for task, outcome in finished:
        rows = slice(task.trials.start - trials.start, task.trials.stop - trials.start)
        points = _as_index(plan.all_jobs[task.job].points.ravel())
        for name, by_target in outcome.scores.items():
            values = by_target.reshape(*by_target.shape[:-2], -1)
            if name in FLAGS:
                counts = chunk.flagged.setdefault(name, np.zeros(plan.size, int))
                counts[points] += values.sum(0, int)
                continue
            if name not in scores:
                # An empty tally adds nothing to the others.
                blank = 0.0 if name.startswith("outer_") else np.nan
                scores[name] = np.full((len(trials), *values.shape[1:-1], plan.size), blank)
            scores[name][rows, ..., points] = values
        _merge(chunk.recordings, {(task.job, kind): r for kind, r in outcome.recordings.items()})
    return _completed(plan, scores)


def _completed(plan: Plan, scores: Scores) -> Scores:
    """With what needs all the points. A criterion that is chosen by becomes the points' `eval`."""
    metrics = {metric.type: metric for own in plan.metrics.values() for metric in own}
    scores |= {
        name: metrics[name].across(scores, plan.sweep) for name in metrics.keys() & scores.keys()
    }
    for job in (job for job in plan.all_jobs if job.criterion and job.criterion in scores):
        for name in ("eval", "eval_bar"):
            scores.setdefault(name, np.full_like(scores["ein"], np.nan))
        scores["eval"][:, job.points] = scores[str(job.criterion)][:, job.points]
    return scores


def _as_index(points: Array) -> Array | slice:
    """Evenly spaced points as a slice, which is several times as fast to fill."""
    steps = np.unique(np.diff(points))
    if len(steps) == 1 and steps[0] > 0:
        return slice(points[0], points[-1] + 1, steps[0])
    return points


def _nested(plan: Plan, rounds: Iterator[Scores], chunk: Chunk) -> Scores:
    """The errors, pooled over the outer folds, of what was chosen inside each."""
    pooled: dict[str, Tally] = {}
    for scores in rounds:
        picks = plan.selection.choose(scores["eval"], scores["eval_bar"])
        chunk.outer_picks.append(picks)
        outer = {n.removeprefix("outer_"): v for n, v in scores.items() if n.startswith("outer_")}
        _merge(pooled, {name: Tally(_at(sums, picks)) for name, sums in outer.items()})
        if plan.baseline is not None:
            base = plan.baseline[picks]
            sums = np.where(base[:, None] >= 0, _at(outer["nested"], base), np.nan)
            _merge(pooled, {"baseline": Tally(sums)})
    baseline, from_rows = pooled.pop("baseline", None), plan.given or plan.trials == 1
    nested = {name: tally.mean for name, tally in pooled.items()}
    if from_rows:
        nested |= {f"{name}_se": tally.standard_error for name, tally in pooled.items()}
    if baseline is not None:
        nested["nested_diff"] = nested["nested"] - baseline.mean
        if from_rows:
            gap = pooled["nested"].influences - baseline.influences
            nested["nested_diff_se"] = np.linalg.norm(gap, axis=1)
    return nested


def _differences(plan: Plan, scores: Scores) -> Scores:
    """Each point minus its baseline, trial by trial."""
    differences: Scores = {}
    if (base := plan.baseline) is None:
        return differences
    missing = np.where(base >= 0, 0, np.nan)
    for name in scores.keys() & {"eout", "eval"}:
        differences[f"{name}_diff"] = scores[name] - scores[name].take(base, axis=1) + missing
        if (influences := scores.get(f"{name}_influences")) is not None:
            gap = influences - influences[..., base]
            differences[f"{name}_diff_se"] = np.linalg.norm(gap, axis=1) + missing
    return differences


def _scatter_of_eval(scores: Scores) -> Scores:
    """Squared deviations over independent trials, whose spread gives `eval_sd` its error bar."""
    if "eval" not in scores or "eval_se" in scores:
        return {}
    errors = scores["eval"]
    correction = len(errors) / max(len(errors) - 1, 1)
    return {"eval_variance": (errors - errors.mean(0)) ** 2 * correction}


def _at(scores: Array, picks: Array) -> Array:
    """Scores (T, ..., P) at each trial's picks (T, C), which gives (T, ..., C)."""
    index = picks.reshape(len(picks), *[1] * (scores.ndim - 2), -1)
    return np.take_along_axis(scores, index, axis=-1)


def _merge(totals: dict[Any, Any], more: dict[Any, Any]) -> None:
    """Add to the totals, key by key."""
    for key, value in more.items():
        totals[key] = totals[key] + value if key in totals else value
