"""A category of many levels is fitted without its columns, and gives the same fits as with them."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.preprocessing import StandardScaler

import overfit
from overfit.models.absorbing import Absorbing
from overfit.workflows.experiment import prepare

LAMBDAS = [1e-3, 0.1, 3, 30, 1e4]


def table(seed, rows=400, levels=120, classes=False, nested=False):
    """Levels of very different sizes. With `nested`, other columns follow from the level."""
    rng = np.random.default_rng(seed)
    level = np.r_[np.arange(levels), (levels * rng.random(rows - levels) ** 3).astype(int)]
    frame = pd.DataFrame({"a": rng.normal(50, 9, rows), "town": [f"t{j}" for j in level]})
    frame["kind"] = rng.choice(["p", "q", "r"], rows)
    if nested:
        frame["height"], frame["county"] = rng.normal(size=levels)[level], level % 4
        frame["county"] = frame["county"].map("c{}".format)
    signal = (frame["a"] - 50) / 9 + rng.normal(size=levels)[level]
    noisy = signal + rng.logistic(size=rows)
    frame["y"] = np.where(noisy > 0, "yes", "no") if classes else 1000 + 20 * noisy
    return frame.sample(frac=1, random_state=seed)


def config(frame, penalty, lambdas=LAMBDAS, **model):
    return {
        "data": {"type": "table", "rows": frame},
        "model": {"type": "linear", **model},
        "regularizer": penalty,
        "validation": {"folds": 3, "nested": 0},
        "sweep": {"lambda": lambdas},
    }


def both_ways(frame, *arguments):
    """Naming the features gives every level a column."""
    configs = [config(frame, *arguments, features=f) for f in (None, list(frame.columns[:-1]))]
    absorbs = [isinstance(prepare(own).all_jobs[0].learner, Absorbing) for own in configs]
    assert absorbs == [True, False]
    return [overfit.run(own, jobs=1) for own in configs]


@settings(max_examples=16)
@given(st.integers(0, 999), st.booleans(), st.booleans(), st.sampled_from([0.0, 0.5]))
def test_unique_fits_are_the_same(seed, classes, nested, l1):
    penalty = {"type": "elastic_net", "l1_ratio": l1} if l1 else {"importance": {"town": 2}}
    ours, plain = both_ways(table(seed, classes=classes, nested=nested), penalty)
    for name in ("ein", "eval", "eaug", "omega", "dof"):
        assert_allclose(ours.curves[name], plain.curves[name], rtol=1e-4, atol=1e-9, err_msg=name)


@settings(max_examples=16)
@given(st.integers(0, 999), st.booleans(), st.booleans())
def test_the_lasso_reaches_the_same_minimum(seed, classes, nested):
    ours, plain = both_ways(table(seed, classes=classes, nested=nested), {"type": "l1"})
    assert_allclose(ours.curves["eaug"], plain.curves["eaug"], rtol=1e-9)
    assert_allclose(ours.curves["ein"], plain.curves["ein"], rtol=1e-5)
    assert np.isfinite(ours.curves["eval"]).all()


@pytest.mark.parametrize("nested", [False, True])
@pytest.mark.parametrize(("classes", "rows"), [(False, 400), (True, 400), (True, 12_000)])
def test_no_penalty_gives_the_smallest_weights_or_no_fit(classes, rows, nested):
    frame = table(0, rows, 100, classes, nested)
    if rows > 400:  # then every level has both classes
        frame["y"] = np.where(np.random.default_rng(0).random(rows) < 0.6, "no", frame["y"])
        frame["y"] = np.where(np.random.default_rng(1).random(rows) < 0.4, "yes", frame["y"])
    ours, plain = both_ways(frame, {"type": "l2"}, [0, 1])
    assert np.isnan(ours.curves["eval"][0]) == (classes and rows == 400)
    for name in ("ein", "eval", "omega", "dof"):
        assert_allclose(ours.curves[name], plain.curves[name], rtol=1e-5, err_msg=name)
    assert ours.summary["warnings"] == plain.summary["warnings"]


def test_a_column_that_separates_the_classes_is_found():
    frame = table(0, 3000, 100)
    frame["y"] = frame.groupby("town").cumcount() % 2 == 0
    frame["a"] = np.where(frame["y"] & (np.arange(3000) % 7 == 0), 1, 0)
    ours, plain = both_ways(frame, {"type": "l2"}, [0, 1])
    assert np.isnan(ours.curves["ein"]).tolist() == [True, False]
    assert ours.summary["warnings"] == plain.summary["warnings"]


@pytest.mark.parametrize("classes", [False, True])
@pytest.mark.parametrize("columns", [["town"], ["a", "town", "kind"]])
def test_it_predicts_as_scikit_learn_does(classes, columns):
    frame = table(1, classes=classes)[[*columns, "y"]]
    results = overfit.run(config(frame, {"type": "l2"}, [5.0]), jobs=1)
    x = StandardScaler().fit_transform(pd.get_dummies(frame[columns]).astype(float))
    if classes:
        peer = LogisticRegression(C=1 / 10, solver="newton-cholesky", tol=1e-12).fit(x, frame["y"])
        assert_allclose(results.predict(frame)["p(yes)"], peer.predict_proba(x)[:, 1], rtol=1e-6)
    else:
        peer = Ridge(alpha=5).fit(x, frame["y"])
        assert_allclose(results.predict(frame)["prediction"], peer.predict(x), rtol=1e-8)
