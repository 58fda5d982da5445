"""From a config to its results, without touching the disk for output."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

from overfit.config.demos import demos, find_config
from overfit.config.document import Document, from_python
from overfit.config.yaml import load_yaml
from overfit.core.block import PythonObject
from overfit.core.progress import Progress
from overfit.engine.plan import Plan, make_plan
from overfit.engine.run import Totals, run_plan
from overfit.parallel.batches import Executor
from overfit.report.checks import run_checks
from overfit.results.assemble import assemble
from overfit.results.results import Results

ConfigLike = str | Path | Mapping[str, Any] | Document
Conclusion = Callable[[Plan, Totals, Results], None]  # adds to the results' summary


def prepare(config: ConfigLike, overrides: Mapping[str, Any] | None = None) -> Plan:
    """The plan of a path, a demo's name or a dict. Axes to add are named `sweep.KEY`."""
    plan = _plan(config, overrides)
    if plan.config.style or any(figure.math for figure in plan.config.figures or ()):
        # matplotlib takes longer to import than most runs take to compute.
        from overfit.report.figures import check_looks

        with plan.document.blame():
            check_looks(plan.config)
    return plan


def _plan(config: ConfigLike, overrides: Mapping[str, Any] | None) -> Plan:
    """A demo's checks are claims about the demo as it stands, so other settings leave them out."""
    objects: dict[int, PythonObject] = {}
    overrides = from_python(overrides or {}, objects)
    if isinstance(config, Document):
        return make_plan(config, overrides)
    if isinstance(config, Mapping):
        return make_plan(Document(from_python(config, objects)), overrides)
    document, changed = load_yaml(find_config(config)), set(overrides) - {"seed", "style"}
    if document.file not in demos().values() or not changed or "expect" in changed:
        return make_plan(document, overrides)
    document.values.pop("expect", None)
    plan = make_plan(document, overrides)
    note = "The demo's checks hold for its own settings, so they were left out."
    return replace(plan, notes=[*plan.notes, note])


def compute(
    plan: Plan,
    executor: Executor,
    progress: Progress = lambda _: None,
    conclude: Conclusion | None = None,
) -> Results:
    with plan.document.blame():
        totals = run_plan(plan, executor, progress)
        results = assemble(plan, totals)
        if conclude:
            conclude(plan, totals, results)
    results.summary["checks"] = run_checks(results)
    return results
