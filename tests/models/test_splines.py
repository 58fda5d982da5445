"""Splines, bumps and the curvature penalty, against SciPy, scikit-learn and quadrature."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.integrate import simpson
from scipy.interpolate import BSpline, make_smoothing_spline
from sklearn.linear_model import Ridge
from sklearn.metrics.pairwise import rbf_kernel
from sklearn.model_selection import KFold, cross_val_predict
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import SplineTransformer
from support import run, table

from overfit import InputError
from overfit.models.export import SavedModel
from overfit.models.splines import BumpsModel

SMOOTHING = {"type": "spline", "knots": "all"}
SINE = {"type": "function", "formula": "sin(2*pi*x)", "domain": [0, 1], "n": 25}
SINE["noise_variance"] = 0.1


def sample(seed, rows, inputs=1):
    rng = np.random.default_rng(seed)
    x = rng.uniform(2, 7, (rows, inputs))
    x = x[x[:, 0].argsort()]
    return x, np.sin(x).sum(1) + rng.normal(size=rows) / 3


def predict(results, x):
    return SavedModel(results.model).estimate(x.reshape(len(x), -1))[:, 0]


def curvature(lam):
    return {"type": "curvature", "lambda": lam}


@settings(max_examples=25)
@given(st.integers(0, 999), st.integers(6, 60), st.sampled_from([1e-4, 0.1, 100]))
def test_the_smoothing_spline_is_scipys(seed, rows, lam):
    x, y = sample(seed, rows)
    results = run(data=table(x, y), model=SMOOTHING, regularizer=curvature(lam))
    between = np.linspace(x.min(), x.max(), 50)
    theirs = make_smoothing_spline(x[:, 0], y, lam=lam)
    assert predict(results, between) == pytest.approx(theirs(between), abs=1e-4)
    assert results.summary["warnings"] == []


def test_tied_inputs_count_as_weights():
    x, y = np.repeat(np.arange(8.0), 3), sample(0, 24)[1]
    results = run(data=table(x, y), model=SMOOTHING, regularizer=curvature(2))
    theirs = make_smoothing_spline(x[::3], y.reshape(8, 3).mean(1), w=np.full(8, 3), lam=2)
    assert predict(results, x) == pytest.approx(theirs(x))


def test_beyond_the_rows_a_spline_goes_on_straight():
    results = run(data=table(*sample(0, 20)), model=SMOOTHING, regularizer=curvature(0.1))
    for x in (np.arange(-3.0, 2), np.arange(7.0, 12)):
        assert np.diff(predict(results, x), 2) == pytest.approx(0, abs=1e-10)


@pytest.mark.parametrize("inputs", [1, 3])
def test_knots_at_quantiles_are_placed_inside_each_fold(inputs):
    x, y = sample(1, 60, inputs)
    x, y = x[np.argsort(y)], np.sort(y)
    results = run(
        data=table(x, y),
        model={"type": "spline", "knots": 5},
        regularizer={"lambda": 0.5},
        validation={"folds": 4, "shuffle": False},
    )
    # Ours are clamped at the ends.
    held_out = np.empty(60)
    for train, held in KFold(4).split(x):
        sites = np.quantile(x[train], np.linspace(0, 1, 5), axis=0)
        design = np.hstack([clamped(sites[:, i], x[:, i]) for i in range(inputs)])
        held_out[held] = Ridge(0.5).fit(design[train], y[train]).predict(design[held])
    assert results.curves["eval"].item() == pytest.approx(((held_out - y) ** 2).mean())


def clamped(sites, x):
    spline = BSpline(np.r_[[sites[0]] * 3, sites, [sites[-1]] * 3], np.eye(len(sites) + 2), 3)
    inside = x.clip(sites[0], sites[-1])
    return spline(inside) + spline(inside, 1) * (x - inside)[:, None]


def test_without_a_penalty_it_is_scikit_learns_regression_spline():
    x, y = sample(2, 80, 2)
    x, y = x[np.argsort(np.sin(99 * y))], y[np.argsort(np.sin(99 * y))]
    validation = {"folds": 4, "shuffle": False}
    ours = run(data=table(x, y), model={"type": "spline", "knots": 4}, validation=validation)
    basis = SplineTransformer(4, knots="quantile", extrapolation="linear")
    theirs = cross_val_predict(make_pipeline(basis, Ridge(1e-11)), x, y, cv=KFold(4))
    assert ours.curves["eval"].item() == pytest.approx(((theirs - y) ** 2).mean(), rel=1e-5)
    assert ours.summary["warnings"] == []


def test_bumps_are_gaussian_kernels_at_even_centres():
    x, y = sample(3, 30)
    model = {"type": "rbf", "centres": 7, "width": 0.8, "scale": False}
    results = run(data=table(x, y), model=model, regularizer={"lambda": 0.3})
    design = rbf_kernel(x, np.linspace(x.min(), x.max(), 7)[:, None], gamma=0.5 / 0.8**2)
    assert predict(results, x) == pytest.approx(Ridge(0.3).fit(design, y).predict(design))


@pytest.mark.parametrize("width", [None, 0.03, 0.1, 2])
def test_the_short_quadrature_of_bumps_equals_the_long_one(monkeypatch, width):
    config = {"data": SINE, "model": {"type": "rbf", "centres": 24, "width": width}, "trials": 5}
    short = run(config, sweep={"lambda": [1e-6, 1]}).curves["eout"]
    monkeypatch.setattr(BumpsModel, "_degree", lambda *_: None)
    assert short == pytest.approx(run(config, sweep={"lambda": [1e-6, 1]}).curves["eout"], rel=1e-8)


@pytest.mark.parametrize(
    "model",
    [
        {"type": "spline", "knots": 6},
        {"type": "rbf", "centres": 8},
        {"type": "polynomial", "degree": 7},
        {"type": "polynomial", "degree": 4, "basis": "monomial"},
    ],
)
def test_omega_is_the_integral_of_the_squared_second_derivative(model):
    x, y = sample(4, 40)
    results = run(data=table(x, y), model=model | {"scale": False}, regularizer=curvature(0.2))
    grid, step = np.linspace(x.min(), x.max(), 2001, retstep=True)
    bend = np.gradient(np.gradient(predict(results, grid), step, edge_order=2), step, edge_order=2)
    assert results.curves["omega"].item() == pytest.approx(simpson(bend**2, dx=step), rel=5e-3)


@pytest.mark.parametrize("model", [SMOOTHING, {"type": "spline", "knots": 4}])
def test_under_a_huge_penalty_every_input_is_left_with_its_straight_line(model):
    x, y = sample(5, 30, 2)
    rows = [[*row, "ab"[i % 3 > 0], y[i]] for i, row in enumerate(x.tolist())]
    data = {"type": "table", "rows": rows}
    smooth = run(data=data, model=model, regularizer=curvature(1e12)).curves
    line = run(data=data, model={"type": "linear"}).curves
    assert (smooth["ein"], smooth["dof"]) == (pytest.approx(line["ein"]), pytest.approx(4))


def test_they_split_eout_into_bias_and_variance():
    blocks = {"data": SINE, "model": SMOOTHING, "regularizer": {"type": "curvature"}}
    curves = run(blocks, sweep={"lambda": [1e-4, 1]}, bias_variance=True, trials=100).curves
    assert curves["bias"][0] < 0.02 < 0.15 < curves["bias"][1]
    assert curves["variance"][0] > curves["variance"][1]


@pytest.mark.parametrize(
    ("blocks", "message"),
    [
        ({"model": {"type": "linear"}}, "Curvature is for splines"),
        ({"model": {"type": "network", "hidden": 2}}, "Curvature is for splines"),
        ({"model": {"type": "spline", "knots": 1}}, "Give 2 or more"),
        ({"model": SMOOTHING, "data": SINE | {"n": 6000}}, "limit of 5,000"),
        ({"model": SMOOTHING, "regularizer": curvature(1) | {"toward": [0]}}, "no effect"),
    ],
)
def test_what_is_refused(blocks, message):
    with pytest.raises(InputError, match=message):
        run({"data": SINE, "regularizer": curvature(1)} | blocks)
