"""Cp, BIC and GCV, and degrees of freedom that are measured."""

import numpy as np
import pytest
from support import run, table

from overfit import InputError

LINEAR = {"type": "linear", "scale": False}
LINE = {"type": "linear", "inputs": 4, "n": 20, "noise_variance": 0.5}
RNG = np.random.default_rng(0)
X = RNG.normal(size=(30, 5))
Y = X[:, 0] + X[:, 1] / 2 + RNG.normal(size=30)


def by_hand():
    """The three criteria for the first 0 to 5 columns, with σ² from all five."""
    designs = [np.column_stack([np.ones(30), X[:, :k]]) for k in range(6)]
    ein = np.array([np.linalg.lstsq(z, Y)[1].item() / 30 for z in designs])
    dof, noise = np.arange(1, 7), 30 * ein[-1] / 24
    return {
        "cp": ein + 2 * noise * dof / 30,
        "bic": ein + np.log(30) * noise * dof / 30,
        "gcv": ein / (1 - dof / 30) ** 2,
    }


@pytest.mark.parametrize("method", ["cp", "bic", "gcv"])
def test_on_a_table_the_noise_comes_from_the_fullest_fit(method):
    expected, validation = by_hand(), {"method": method}
    results = run(data=table(X, Y), model=LINEAR, sweep={"terms": "0..5"}, validation=validation)
    for name, values in expected.items():
        assert results.curves[name] == pytest.approx(values)
    assert results.curves["eval"] == pytest.approx(expected[method])
    assert results.model["chosen"]["terms"] == expected[method].argmin()
    assert results.selection["nested"] > results.selection["ein"]


def test_cp_estimates_the_error_on_new_targets_at_the_same_inputs():
    row = run(data=LINE, model=LINEAR, trials=3000).curves.row(0)
    assert row["cp"] == pytest.approx(row["ein"] + 2 * 0.5 * 5 / 20)
    assert row["cp"] == pytest.approx(0.5 * (1 + 5 / 20), abs=4 * row["cp_se"])


def test_each_trial_chooses_by_its_own_criterion_and_bic_chooses_less():
    data, compare = LINE | {"informative": 1, "n": 50}, {m: {"method": m} for m in ("cp", "bic")}
    results = run(data=data, model=LINEAR, sweep={"terms": "1..4"}, compare=compare, trials=200)
    cp, bic = (results.choices.where(variant=name)["terms"] for name in compare)
    assert (bic <= cp).all()
    assert 1 < bic.mean() < cp.mean()


def test_a_fit_through_every_row_has_no_gcv_and_is_never_chosen():
    blocks = {"data": table(X[:6], Y[:6]), "model": LINEAR, "sweep": {"terms": "0..5"}}
    results = run(blocks, validation={"method": "gcv", "nested": 0})
    assert np.isnan(results.curves["gcv"]).tolist() == [False] * 5 + [True]
    assert np.isfinite(results.curves["cp"]).all()
    assert results.model["chosen"]["terms"] < 5


@pytest.mark.parametrize(
    ("blocks", "message"),
    [
        ({"training": {}}, "cp needs an exact fit"),
        ({"data": {"type": "moons", "n": 9}}, "cp needs an exact fit"),
        ({"validation": {"method": "cp", "rule": "one_se"}}, "no effect without held-out rows"),
    ],
)
def test_where_a_criterion_cannot_choose(blocks, message):
    with pytest.raises(InputError, match=message):
        run({"data": LINE, "model": LINEAR, "validation": {"method": "cp"}} | blocks)


def test_nearest_neighbours_measure_n_over_k():
    data = {"type": "function", "formula": "x1*x2", "inputs": 2, "n": 24, "noise_variance": 0.3}
    model = {"type": "sklearn", "estimator": "KNeighborsRegressor"}
    curves = run(
        data=data, model=model, sweep={"params.n_neighbors": [1, 4, 24]}, trials=100
    ).curves
    assert (np.abs(curves["dof"] - [24, 6, 1]) < 4 * curves["dof_se"]).all()
    assert (curves["dof_se"] < 1).all()


def test_training_measures_what_the_formula_gives_for_the_same_fit():
    blocks = {"data": LINE, "model": LINEAR, "regularizer": {"lambda": 10}, "trials": 1000}
    exact = run(blocks).curves.row(0)
    trained = run(blocks, training={"optimizer": "gd", "epochs": 200, "check_every": 200}).curves
    assert (np.abs(trained["dof"] - [0, exact["dof"]]) < 4 * trained["dof_se"]).all()
    assert "cp" not in trained


def test_without_known_noise_nothing_is_measured():
    blocks = {"model": LINEAR, "training": {"epochs": 1}, "trials": 2}
    for data in (LINE | {"noise_variance": 0}, table(X, Y)):
        assert np.isnan(run(blocks, data=data).curves["dof"]).all()
    assert np.isfinite(run(blocks, data=LINE).curves["dof"]).all()


@pytest.mark.parametrize("formula", ["x1*x2 + x3", lambda a, b, c: a * b + c])
def test_a_target_of_several_inputs(formula):
    data = {"type": "function", "formula": formula, "inputs": 3, "n": 3000, "noise_variance": 0.2}
    curves = run(
        data=data, model={"type": "polynomial"}, sweep={"degree": [1, 2]}, trials=10
    ).curves
    # No straight line holds any of x1·x2, whose mean square on [-1, 1]² is 1/9.
    assert curves["eout"] == pytest.approx([0.2 + 1 / 9, 0.2], abs=0.005)
