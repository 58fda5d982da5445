"""The one-standard-error rule leans to the simpler end of every axis, where that is known."""

import numpy as np
import pytest
from support import run, table

import overfit

RNG = np.random.default_rng(0)
X = RNG.normal(size=(40, 2))
DATA = table(X, 0.2 * X[:, 0] + RNG.normal(size=40))
NETWORK = {"model": {"type": "network", "hidden": 3}, "training": {"epochs": 2}}


def estimator(name):
    return {"model": {"type": "sklearn", "estimator": name}}


def choose(blocks, rule, **sweep):
    return run(blocks, data=DATA, validation={"folds": 4, "rule": rule, "nested": 0}, sweep=sweep)


@pytest.mark.parametrize(
    ("blocks", "key", "values", "simplest"),
    [
        (estimator("Ridge"), "params.alpha", [0.01, 1, 3], 3),
        (estimator("KNeighborsRegressor"), "params.n_neighbors", [20, 25, 30], 30),
        (estimator("SVR"), "params.C", [0.01, 0.02, 0.03], 0.01),
        (NETWORK, "dropout", [0, 0.01, 0.02], 0.02),
        (NETWORK, "input_noise", [0, 0.01, 0.02], 0.02),
        (NETWORK, "weight_noise", [0, 0.01, 0.02], 0.02),
        (NETWORK, "max_norm", [7, 8, 9], 7),
        ({"model": {"type": "linear"}}, "budget", [0.01, 0.02, 0.03], 0.01),
    ],
)
def test_one_standard_error_leans_to_the_simpler_end(blocks, key, values, simplest):
    results = choose(blocks, "one_se", **{key: values})
    assert results.selection[key.removeprefix("params.")].item() == simplest


@pytest.mark.parametrize(
    ("key", "values"), [("params.p", [1, 2, 3]), ("params.weights", ["distance", "uniform"])]
)
def test_along_an_axis_without_a_simpler_end_it_takes_the_minimum_and_says_so(key, values):
    name, knn = key.removeprefix("params."), estimator("KNeighborsRegressor")
    for order in (values, values[::-1]):
        sweep = {key: order, "params.n_neighbors": [10, 20, 30]}
        lowest, leaning = (choose(knn, rule, **sweep) for rule in ("min", "one_se"))
        assert leaning.selection[name].item() == lowest.selection[name].item()
        assert leaning.selection["n_neighbors"].item() == 30
        assert f"Neither end of {name}" in leaning.summary["notes"][-1]


def test_the_automatic_grid_resolves_the_lectures_best_lambda():
    data = {"type": "legendre", "order": 15, "n": 30, "noise_variance": 0.5}
    config = {"data": data, "model": {"type": "polynomial", "degree": 15}}
    results = overfit.run(
        config, set={"penalize_bias": True}, sweep={"lambda": "auto"}, trials=4000
    )
    grid = results.curves["lambda"]
    assert (grid[1:] / grid[:-1]).max() < 1.17
    # Ridge is the posterior mean at λ = σ² Σ 1/(2q + 1).
    assert results.best()["lambda"] == pytest.approx(1.184, rel=0.15)


def test_the_spread_of_the_validation_error_counts_a_chunk_of_one_trial():
    data = {"type": "legendre", "order": 3, "n": 1500}
    blocks = {"model": {"type": "polynomial", "degree": 3}, "validation": {"folds": 2}}
    curves = run(blocks, data=data, sweep={"lambda": [1]}, trials=101).curves
    assert curves["eval_sd"] == pytest.approx(curves["eval_se"] * 101**0.5)


def test_a_truth_value_is_not_taken_for_a_repeat_of_one():
    with pytest.raises(overfit.InputError, match="Sweep over numbers"):
        run({}, data=DATA, sweep={"lambda": [1, True]})
