"""One job on some trials: draw the rows, split them, fit, and score each stretch of the path."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from functools import cache, lru_cache

import numpy as np

from overfit.core import progress
from overfit.core.batch import Array, Batch, Fold
from overfit.core.streams import Streams
from overfit.data.source import Draw, Source
from overfit.data.splits import outer_split, split
from overfit.engine.job import Job
from overfit.engine.metrics import Fit, Metric, counts_mistakes, predictions, tally
from overfit.engine.plan import Plan
from overfit.engine.record import Recorder, Recording
from overfit.engine.statistics import Tally, time_blocks
from overfit.models.learner import Axis, HeldOut, Learner, Path

Scores = dict[str, Array]  # each (T, ..., G, K)

FLAGS = ("deficient", "separable", "unsolved", "diverged")  # what a learner may say went wrong


@dataclass
class Outcome:
    scores: Scores
    recordings: dict[str, Recording] = field(default_factory=dict)


@dataclass(frozen=True)
class Evaluation:
    plan: Plan
    job: Job
    trials: range

    @property
    def streams(self) -> Streams:
        return Streams(self.plan.config.seed, self.trials)

    @property
    def draw(self) -> Draw:
        return _draw(self.job.source, self.streams)

    def on_all_rows(self) -> Outcome:
        """Every metric that applies, and a record of the hypotheses themselves."""
        recorder = Recorder(self.job, self.trials, self.plan.size)
        twins = self._twins() if self.plan.config.bias_variance else iter(())

        def score(fit: Fit) -> Scores:
            fit = replace(fit, twin=next(twins, None))
            scores = {name: v for name, v in fit.path.diagnostics.items() if name in FLAGS}
            scores = self._measured(fit, self.plan.metrics[self.job], scores)
            return scores | recorder.look_at(fit.path)

        stretches = self._walk(self.job.learner, self.draw.batch, "folds", score)
        return Outcome(_joined(list(map(recorder.keep, stretches))), recorder.recordings())

    def in_outer_fold(self, index: int) -> Outcome:
        """The same validation inside one outer fold, whose rows stand in for the test rows.

        Their errors stay tallies, which are pooled once each outer fold has made its choice.
        """
        job, layout = self.job, self.job.source.layout
        assert job.setup.validation
        batch, folds = outer_split(self.draw.batch, job.setup.validation, layout, self.streams)
        needed = [m for m in self.plan.metrics[job] if m.type in ("ein", "dof", job.criterion)]
        errors = {"outer_nested": job.error}
        if counts_mistakes(job):
            errors["outer_misclassified"] = job.setup.error_measure(layout, "misclassification")
        blocks = None if batch.times is None else np.full(batch.rows, index)  # the fold is one

        def score(fit: Fit) -> Scores:
            scores = (
                {"eval": fit.held_out.mean} if fit.held_out else self._measured(fit, needed, {})
            )
            for name, error in errors.items():
                outputs = predictions(job, fit.path, batch, folds[index].held)
                scores[name] = tally(error, outputs, batch, fit.paired, blocks).sums
            return scores

        inner = batch.take(folds[index].train)
        learner = job.learner if job.criterion else job.learner.without_diagnostics()
        return Outcome(_joined(list(self._walk(learner, inner, f"folds {index}", score))))

    def split(self, batch: Batch, stream: str = "folds") -> tuple[Batch, list[Fold]]:
        validation = self.job.setup.validation
        if validation is None:
            return batch, []
        return split(batch, validation, self.job.source.layout, self.streams, stream)

    def training_rows(self, batch: Batch, folds: list[Fold]) -> Batch:
        """Of split rows, those that the final hypotheses are fitted on."""
        validation = self.job.setup.validation
        kept_apart = validation and validation.method == "holdout" and not validation.refit
        return batch.take(folds[0].train) if kept_apart else batch

    def _walk(
        self, learner: Learner, batch: Batch, stream: str, score: Callable[[Fit], Scores]
    ) -> Iterator[Scores]:
        """The scores of each stretch of the path."""
        job, axis = self.job, learner.axis
        batch, folds = self.split(batch, stream)
        train = self.training_rows(batch, folds)
        paired = self._from_rows and self.plan.baseline is not None
        blocks = time_blocks(batch.times, folds[0].start) if folds else None

        @cache
        def signal() -> Array:
            assert self.draw.target
            return self.draw.target(train.x)

        def stretches() -> Iterator[Scores]:
            for done, (path, outputs) in enumerate(self._fits(learner, batch, train, folds), 1):
                held_out = tally(job.error, outputs, batch, paired, blocks) if folds else None
                scores = score(Fit(job, path, train, self.draw, signal, paired, held_out))
                progress.advance(done * axis.stretch / len(axis))
                yield scores | ({"eval_bar": held_out.standard_error} if held_out else {})

        return with_patience(axis, stretches()) if axis.patience else stretches()

    def _fits(
        self, learner: Learner, batch: Batch, train: Batch, folds: list[Fold]
    ) -> Iterator[tuple[Path, HeldOut]]:
        job = self.job
        if folds and train is batch:
            return learner.cross_fit(batch, folds, self.streams)
        paths = learner.fit(train, self.streams)
        return ((p, predictions(job, p, batch, folds[0].held) if folds else ()) for p in paths)

    def _twins(self) -> Iterator[Path]:
        """The same fits on a second data set from each target."""
        assert self.draw.twin
        rows = self.training_rows(*self.split(self.draw.twin()))
        return self.job.learner.without_diagnostics().fit(rows, self.streams.fork(1))

    @property
    def _from_rows(self) -> bool:
        """Whether standard errors come from each fit's own rows, as trials cannot give them."""
        return self.job.source.given or self.plan.trials == 1

    def _measured(self, fit: Fit, metrics: list[Metric], scores: Scores) -> Scores:
        """The scores with these metrics added, each for every trial, target and point."""
        for metric in metrics:
            scores = scores | self._summed_up(metric.type, metric(fit))
        shape = fit.ein.shape
        return {
            name: v if v.ndim > 3 or v.shape == shape else np.broadcast_to(v, shape)
            for name, v in scores.items()
        }

    def _summed_up(self, name: str, measured: Array | Tally | None) -> Scores:
        if not isinstance(measured, Tally):
            return {} if measured is None else {name: measured}
        scores = {name: measured.mean}
        if self._from_rows:
            scores[f"{name}_se"] = measured.standard_error
        if measured.paired:
            scores[f"{name}_influences"] = measured.influences
        return scores


def with_patience(axis: Axis, checks: Iterator[Scores]) -> Iterator[Scores]:
    """Stop each trial once its validation error has not improved for long enough.

    The batch trains on, but a stopped trial's scores stand. Once all have, no check is asked for.
    """
    scores: Scores = {}
    running, best, best_at = np.ones(1, bool), np.full(1, np.inf), np.zeros(1)
    for position in axis.values:
        if running.any():
            scores = {
                # Recordings cover only the first trials, so `new` may be shorter than T.
                name: np.where(running[: len(new)], new.T, scores.get(name, new).T).T
                for name, new in next(checks).items()
            }
            better = scores["eval"][:, 0, 0] < best
            best = np.where(better, scores["eval"][:, 0, 0], best)
            best_at = np.where(better, position, best_at)
            running = running & (position - best_at < axis.patience)
        yield scores | {"running": running.astype(float)[:, None, None]}


@lru_cache(maxsize=1)
def _draw(source: Source, streams: Streams) -> Draw:
    """Jobs on the same data follow each other, and so draw it once."""
    return source.draw(streams)


def _joined(stretches: list[Scores]) -> Scores:
    if len(stretches) == 1:
        return stretches[0]
    return {name: np.concatenate([s[name] for s in stretches], axis=-1) for name in stretches[0]}
