"""The model that a run on a table hands over: the chosen point, fitted once more."""

from itertools import islice

import numpy as np

from overfit.engine.evaluate import Evaluation
from overfit.engine.plan import Plan
from overfit.engine.run import Totals, tasks_of
from overfit.engine.selection import Choice
from overfit.models.export import SavedModel, describe_model
from overfit.parallel.local import Pool

_FAILED = "The chosen fit failed. See the run's warnings."


def final_model(plan: Plan, totals: Totals, choices: list[Choice]) -> SavedModel | str:
    """The chosen model, or else why there is none."""
    if not all(job.source.header for job in plan.all_jobs):
        return "Only a run on a table keeps its model. Use data of type table."
    points = [choices[number].point for number in plan.selection.undefeated(choices)] or [
        point for job in plan.all_jobs for point in job.points[0, job.learner.axis.eligible]
    ]
    if len(points) > 1:
        fix = "Fix the swept data and validation keys" if choices else "Add `validation`"
        return f"This run did not settle on one model. {fix}, and run it again."
    if (point := points[0]) is None:
        return _FAILED
    # Runs of training differ, so of those it is the first that made this choice.
    trial = 0
    if choices and plan.locate(point)[0].learner.axis.stepwise:
        trial = int((totals.first_choices["point"] == point).any(1).argmax())
    [model] = Pool(1).map(_refit, plan, [(point, trial)])
    return model or _FAILED


@np.errstate(all="ignore")
def _refit(plan: Plan, which: tuple[int, int]) -> SavedModel | None:
    """One trial's fit, made again as it was scored: step noise depends on the trials beside it."""
    point, trial = which
    (job, step), trials = plan.locate(point), range(trial, trial + 1)
    if job.learner.axis.stepwise:
        tasks = tasks_of(plan, trial // plan.chunk)
        trials = next(t.trials for t in tasks if plan.all_jobs[t.job] is job and trial in t.trials)
    evaluation, own = Evaluation(plan, job, trials), trials.index(trial)
    rows = evaluation.training_rows(*evaluation.split(evaluation.draw.batch))
    stretch, k = divmod(step, job.learner.axis.stretch)
    paths = job.learner.fit(rows, evaluation.streams)
    path, x = next(islice(paths, stretch, None)).take(slice(own, own + 1)), rows.x[own]
    if np.isnan(path.predict(x[None, :1])[0, ..., k]).any():
        return None
    exported = path.export(k)
    chosen = {name: value for name, value in plan.points.row(point).items() if value is not None}
    document = {"chosen": chosen, **describe_model(job.setup.model, job.source, x, exported)}
    return SavedModel(document) if exported else SavedModel(document, job.setup.model, path)
