"""What everything that is registered must do, under every way of splitting."""

import pickle

import cloudpickle
import numpy as np
import pytest

from overfit.config.keys import FAMILIES
from overfit.core.streams import Streams
from overfit.engine.evaluate import Evaluation
from overfit.models.export import SavedModel, describe_model
from overfit.models.losses import ErrorMeasure
from overfit.models.penalties import Penalty
from overfit.parallel.local import Pool
from overfit.workflows.experiment import compute, prepare

NUMBERS = {"type": "linear", "inputs": 3, "n": 26, "noise_variance": 0.3}
WIDE = NUMBERS | {"inputs": 12, "n": 9}
CURVE = {"type": "legendre", "order": 4, "n": 14, "noise_variance": 0.1}
MOONS, GLYPHS = {"type": "moons", "n": 24}, {"type": "glyphs", "n": 18, "classes": 3, "pixels": 6}
ROWS = np.random.default_rng(0).normal(size=(20, 3)).tolist()
LINEAR, SCALED = {"type": "linear"}, {"type": "linear", "scale": True}
SMOOTHING = {"type": "spline", "knots": "all"}
NETWORK, STEPS = {"type": "network", "hidden": [4, 3]}, {"epochs": 6, "check_every": 3}
PATH, POSITIVE = {"lambda": [0, 1e-9, 0.01, 1, 100]}, {"lambda": [0.1, 1, 10]}


def case(data, model, sweep=None, **blocks):
    return {"data": data, "model": model, "sweep": sweep, **blocks}


def penalised(data, model, sweep, **regularizer):
    return case(data, model, sweep, regularizer=regularizer)


CASES = {
    "least squares": case(NUMBERS, LINEAR),
    "ridge": case(CURVE, {"type": "polynomial", "degree": 7}, PATH),
    "ridge, N < p": case(WIDE, LINEAR, PATH),
    "ridge, N < p, bias penalised": penalised(WIDE, LINEAR, PATH, penalize_bias=True),
    "ridge, scaled": case(NUMBERS, SCALED, PATH),
    "ridge, no bias": case(NUMBERS, SCALED | {"bias": False}, PATH),
    "ridge, boxed": case(NUMBERS, {"type": "polynomial", "degree": 2, "scale": True}, PATH),
    "ridge, repeated feature": case(NUMBERS, LINEAR | {"features": ["x1", "2*x1", "x2"]}, PATH),
    "components": case(NUMBERS, SCALED | {"components": 2}, PATH),
    "importance": penalised(NUMBERS, LINEAR, PATH, importance=[0, 1, 5]),
    "matrix": penalised(NUMBERS, LINEAR, PATH, matrix=[[1, -1, 0], [0, 1, -1]]),
    "toward": penalised(WIDE, LINEAR, PATH, toward=[0.3] * 12),
    "budget": case(NUMBERS, LINEAR, {"budget": [0, 0.1, 100]}),
    "lasso": penalised(NUMBERS, SCALED, PATH, type="l1"),
    "lasso, N < p": penalised(WIDE, LINEAR, POSITIVE, type="l1"),
    "lasso budget": penalised(NUMBERS, LINEAR, {"budget": [0, 0.3, 100]}, type="l1"),
    "elastic net": penalised(NUMBERS, LINEAR, PATH, type="elastic_net"),
    "elimination": penalised(NUMBERS, LINEAR, POSITIVE, type="weight_elimination", beta=0.3),
    "growth": penalised(NUMBERS, LINEAR, POSITIVE, type="weight_growth"),
    "logistic": case(MOONS, {"type": "polynomial", "degree": 3}, POSITIVE),
    "softmax, l1": penalised(GLYPHS, LINEAR | {"terms": 20}, POSITIVE, type="l1"),
    "squared classes": case(GLYPHS, LINEAR | {"loss": "squared"}, POSITIVE),
    "bayes": case(NUMBERS, LINEAR, POSITIVE, ensemble={"type": "bayes"}),
    "bagging": case(NUMBERS, SCALED, POSITIVE, ensemble={"type": "bagging", "members": 3}),
    "descent": case(NUMBERS, SCALED, training=STEPS, regularizer={"type": "l1", "lambda": 1}),
    "network": case(NUMBERS, NETWORK | {"scale": True}, training=STEPS, regularizer={"lambda": 1}),
    "classifier": case(GLYPHS, NETWORK | {"activation": "relu"}, training=STEPS),
    "restarts": case(MOONS, NETWORK, training=STEPS, ensemble={"type": "restarts", "members": 2}),
    "given rows": case({"type": "table", "rows": ROWS}, LINEAR, POSITIVE),
    "formula": case({"type": "function", "formula": "x", "n": 12}, LINEAR, POSITIVE),
    "apples": case({"type": "apples", "n": 24}, LINEAR, POSITIVE, error="misclassification"),
    "spline": case(CURVE, {"type": "spline", "knots": 5}, PATH),
    "spline, lasso": penalised(NUMBERS, {"type": "spline", "knots": 3}, POSITIVE, type="l1"),
    "smoothing spline": penalised(CURVE, SMOOTHING, {"lambda": [1e-5, 0.1]}, type="curvature"),
    "smooth classes": penalised(
        MOONS | {"noise_variance": 2}, SMOOTHING | {"scale": True}, POSITIVE, type="curvature"
    ),
    "bumps": case(CURVE, {"type": "rbf", "centres": 9}, POSITIVE),
    "smooth bumps": penalised(NUMBERS, {"type": "rbf", "centres": 4}, POSITIVE, type="curvature"),
    "trained bumps": case(MOONS, {"type": "rbf", "centres": 4, "scale": True}, training=STEPS),
    "smooth polynomial": penalised(
        CURVE | {"n": 30}, {"type": "polynomial", "degree": 4}, POSITIVE, type="curvature"
    ),
    # The examples of docs/extending.md.
    "huber": penalised(NUMBERS, LINEAR, POSITIVE, type="huber"),
    "huber, trained": case(
        MOONS, NETWORK, training=STEPS, regularizer={"type": "huber", "lambda": 1}
    ),
    "fourier": case(CURVE, {"type": "fourier"}, PATH, error="absolute"),
    "smoother": case(NUMBERS, {"type": "smoother"}),
    "rings": case({"type": "rings", "n": 24}, {"type": "polynomial", "degree": 2}, POSITIVE),
    "tree": case(NUMBERS, {"type": "sklearn", "estimator": "DecisionTreeRegressor"}),
    "neighbours": case(MOONS, {"type": "sklearn", "estimator": "KNeighborsClassifier"}),
}
SPLITS = [{"method": "holdout", "refit": True}, {"folds": 4}, {"method": "loo"}]

each_case = pytest.mark.parametrize("name", CASES)
pytestmark = pytest.mark.usefixtures("documented_plugins")


def plan_of(name, validation=None):
    return prepare(CASES[name] | {"validation": validation})


def job_of(name):
    [job] = plan_of(name).all_jobs
    return job


def outputs(job, batch, streams, x):
    """(T, M, R, K) along the whole path."""
    return np.concatenate([path.predict(x) for path in job.learner.fit(batch, streams)], axis=-1)


def close(job):
    return {"rtol": 1e-3, "atol": 1e-4} if job.setup.training else {"rtol": 1e-6, "atol": 1e-7}


@each_case
def test_a_trial_does_not_depend_on_its_neighbours(name):
    job = pickle.loads(cloudpickle.dumps(job_of(name)))
    together, alone = (Streams(0, trials) for trials in (range(3), range(2, 3)))
    batches = [job.source.draw(streams).batch for streams in (together, alone)]
    x = batches[1].x
    found = outputs(job, batches[0], together, x)
    assert found.shape == (3, x.shape[1], job.source.layout.outputs, len(job.learner.axis))
    assert np.isfinite(found).all()
    np.testing.assert_allclose(found[2:], outputs(job, batches[1], alone, x), **close(job))


@each_case
@pytest.mark.parametrize("validation", SPLITS, ids=["holdout", "kfold", "loo"])
def test_held_out_outputs_equal_explicit_refits(name, validation):
    plan = plan_of(name, validation)
    [job], streams = plan.all_jobs, Streams(0, range(2))
    evaluation = Evaluation(plan, job, streams.trials)
    batch, folds = evaluation.split(evaluation.draw.batch)
    stretches, fitted = [], []
    for path, held_out in job.learner.cross_fit(batch, folds, streams):
        stretches.append(np.concatenate([piece for _, piece in held_out], axis=1))
        fitted.append(path.predict(batch.x))
    refits = [outputs(job, batch.take(f.train), streams, batch.x[:, f.held]) for f in folds]
    found, whole = np.concatenate(stretches, -1), outputs(job, batch, streams, batch.x)
    np.testing.assert_allclose(found, np.concatenate(refits, axis=1), **close(job))
    np.testing.assert_allclose(np.concatenate(fitted, -1), whole, **close(job))


@each_case
def test_a_path_agrees_with_what_it_says_of_itself(name):
    job, streams = job_of(name), Streams(0, range(2))
    batch, layout = job.source.draw(streams).batch, job.source.layout
    *_, path = job.learner.fit(batch, streams)
    g = path.predict(batch.x)
    np.testing.assert_allclose(path.take(slice(1, 2)).predict(batch.x[1:]), g[1:], **close(job))
    if path.weights is not None:
        assert path.weights.shape == (2, len(job.learner.terms), 1, g.shape[3])
    if "loss" in path.diagnostics:
        loss = job.setup.error_measure(layout, job.setup.model.loss)
        np.testing.assert_allclose(path.diagnostics["loss"], loss(g, batch.y).mean(1), **close(job))
    if exported := path.export(g.shape[3] - 1):
        saved = SavedModel(describe_model(job.setup.model, job.source, batch.x[0], exported))
        expected = job.error.estimate(g)[0, ..., -1]
        np.testing.assert_allclose(saved.estimate(batch.x[0]), expected, **close(job))


def test_everything_that_is_registered_has_a_case():
    setups = [job_of(name).setup for name in CASES]
    for block, family in FAMILIES.items():
        assert {getattr(setup, block).type for setup in setups} == family.registry.keys()
    assert {setup.error for setup in setups} == ErrorMeasure.registry.keys()


@each_case
def test_every_metric_that_applies_has_a_value(name):
    plan = prepare(CASES[name] | {"validation": {"folds": 2}, "trials": 2})
    [metrics], curves = plan.metrics.values(), compute(plan, Pool(1)).curves
    for metric in metrics:
        assert not np.isnan(curves[metric.type]).all(), metric.type


def test_every_penalty_has_the_derivatives_that_it_says():
    u = np.array([-2.1, -0.4, 0.03, 0.7])
    for kind in Penalty.registry.values():
        penalty = kind()
        penalty.check_derivative()
        assert penalty.curvature(u) == pytest.approx(Penalty.curvature(penalty, u), rel=1e-4)
        if penalty.elastic:
            assert penalty.smooth(u) == pytest.approx((1 - penalty.l1) * u**2)
