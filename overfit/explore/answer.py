"""The answer to a change: the fits to this data set, then their mean over ever more trials."""

import json
import threading
import time
import traceback
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from typing import Any

from pydantic import BaseModel

from overfit.config.yaml import dump_yaml
from overfit.core.errors import InputError
from overfit.core.progress import listening
from overfit.core.table import Table, show
from overfit.engine.plan import Plan
from overfit.explore.controls import controls, name_of, overruled
from overfit.explore.rows import editable_rows, with_rows
from overfit.explore.scene import Scene, text_of
from overfit.parallel.batches import Executor
from overfit.parallel.local import Pool
from overfit.report.page.explorer import explorer
from overfit.results.results import TABLES, Results
from overfit.workflows.experiment import compute
from overfit.workflows.homework import only_in_the_mean

_SECONDS_OF_QUIET = 0.12  # before the mean is begun, which would only slow a dragged slider
_SECONDS_BETWEEN_REPORTS = 0.1
_GROWTH, _FEWEST_TRIALS = 4, 5


class Superseded(BaseException):
    """Ends work that nobody waits for. Code that contains a fit's errors lets it through."""


class Request(BaseModel):
    """What the page sends. The answer's messages carry its `number`."""

    number: int
    state: dict[str, str]
    save: bool = False  # whether it asks for the config, and not for the fits


class Answer:
    """The messages that follow from one state of the page. live.js has a function for each kind."""

    def __init__(
        self, origin: Plan, request: Request, executor: Executor, send: Callable[[str], object]
    ) -> None:
        self._origin, self._request, self._executor, self._send = origin, request, executor, send
        self._stale, self._reported = threading.Event(), time.monotonic()

    def give(self) -> None:
        scene = None
        with suppress(Superseded):
            try:
                self._check()
                scene = Scene(self._origin, self._request.state)
                (self._config if self._request.save else self._fits)(scene)
            except InputError as error:
                offered = controls(scene or Scene(self._origin, {}))
                name = error.key and name_of(error.key)
                self._say("fault", name=name, message=error.message, controls=offered)
            except Exception as error:
                traceback.print_exc()
                self._say("fault", message=f"{error!r} was not expected. The terminal says more.")

    def cancel(self) -> None:
        """From any thread."""
        self._stale.set()

    def _fits(self, scene: Scene) -> None:
        plan = with_rows(scene.plan, scene.state.get("rows"))
        results = _one_line(self._compute(plan, 1, Pool(1), 0, 1), scene)
        for name in only_in_the_mean(plan.all_jobs[0]) & results.curves.keys():
            del results.curves[name]
        self._say(
            "fit",
            sweep=explorer(results),
            controls=controls(scene),
            start=_start(scene),
            rows=editable_rows(plan) if results.fits.size else None,
            another=_another_sample(scene),
            overruled=overruled(scene),
            averaged=scene.plan.trials > 1,
            warnings=results.summary["warnings"],
        )
        self._stale.wait(_SECONDS_OF_QUIET)
        plan = scene.plan  # edited points change this data set, and not the others
        counts = _trial_counts(plan.trials)
        for number, trials in enumerate(counts):
            before, share = sum(counts[:number]) / sum(counts), trials / sum(counts)
            results = _one_line(self._compute(plan, trials, self._executor, before, share), scene)
            sweep = explorer(replace(results, fits=Table(), weights=Table()))
            self._say("mean", sweep=sweep, trials=plan.trials, warnings=results.summary["warnings"])

    def _config(self, scene: Scene) -> None:
        """With the figures that the page shows."""
        plan = with_rows(scene.plan, scene.state.get("rows"))
        config = plan.resolved()
        name = name_of(scene.along) if scene.along else "epoch"
        position = scene.state.get(name)
        shown = [
            value for value in plan.points.levels(name) if position in (show(value), str(value))
        ]
        if shown and plan.all_jobs[0].grid is not None and "compare" not in config:
            last = {"epoch": max(plan.points.levels("epoch"))} if scene.trained else {}
            curve = {"x": name} | ({"at": last} if last and scene.along else {})
            config["figures"] = [curve, {"type": "fits", "at": last | {name: shown[0]}}]
        self._say("config", name=f"{plan.document.name}.yaml", text=dump_yaml(config))

    def _compute(
        self, plan: Plan, trials: int, executor: Executor, before: float, share: float
    ) -> Results:
        """The first so many trials, which are a `share` of the progress bar."""

        def progress(done: float) -> None:
            self._check()
            if time.monotonic() > self._reported + _SECONDS_BETWEEN_REPORTS:
                self._reported = time.monotonic()
                self._say("progress", share=before + share * done)

        self._check()
        with listening(lambda _: self._check()):
            fewer = replace(plan, config=plan.config.model_copy(update={"trials": trials}))
            return compute(fewer, executor, progress)

    def _check(self) -> None:
        if self._stale.is_set():
            raise Superseded

    def _say(self, kind: str, **parts: Any) -> None:
        self._check()
        message = {"number": self._request.number, "kind": kind, **parts}
        self._send(json.dumps(message, separators=(",", ":"), allow_nan=False))


def _one_line(results: Results, scene: Scene) -> Results:
    """Without the members of an average, which only define it, or an epoch that is not the axis."""
    at = {"variant": results.curves["variant"][0]} if "variant" in results.curves else {}
    if scene.along and "epoch" in results.curves:
        at["epoch"] = results.curves["epoch"].max()
    for name in TABLES:
        table = getattr(results, name)
        if own := {key: value for key, value in at.items() if key in table}:
            setattr(results, name, table.where(**own))
    return results


def _trial_counts(trials: int) -> list[int]:
    """Each run starts afresh, so that the last is `overfit run`'s own. The others add a third."""
    counts = [trials] if trials > 1 else []
    while counts and counts[0] // _GROWTH >= _FEWEST_TRIALS:
        counts.insert(0, counts[0] // _GROWTH)
    return counts


def _start(scene: Scene) -> str | None:
    """Where the slider opens: at the config's own value, if it has just one."""
    fixed = scene.variant.values.get(scene.along or "")
    return None if fixed is None else text_of(fixed)


def _another_sample(scene: Scene) -> dict[str, Any] | None:
    """The setting that draws other rows, or another split, and keeps the target."""
    [job, *_] = scene.plan.all_jobs
    if job.source.random_target and "data.sample" in scene.fields:
        return {"name": name_of("data.sample"), "value": scene.values.get("data.sample", 0) + 1}
    setup = job.setup
    drawn = scene.values.keys() & {"data.n", "data.test_fraction", "training", "ensemble"}
    if drawn or "rows" in scene.state or (setup.validation and setup.validation.method != "loo"):
        return {"name": "seed", "value": scene.plan.config.seed + 1}
    return None
