"""Missing values, filled inside each fit."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.impute import SimpleImputer
from sklearn.linear_model import Lasso, LogisticRegression, Ridge
from sklearn.metrics import log_loss
from sklearn.model_selection import KFold, LeaveOneOut, cross_val_predict
from sklearn.neighbors import KNeighborsRegressor
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from support import one, run

import overfit
from overfit.models.filling import medians

RNG = np.random.default_rng(0)
# The inputs drift, so that the medians of the folds differ.
X = RNG.normal(size=(40, 3)) + np.linspace(0, 3, 40)[:, None]
Y = X @ [1, -2, 0.5] + RNG.normal(size=40)
X[::5, 0] = X[1::7, 2] = np.nan
FRAME = pd.DataFrame(X, columns=["a", "b", "c"]).assign(y=Y)
BLOCKS = {"method": "kfold", "folds": 4, "shuffle": False}
RIDGE = {"model": {"type": "linear"}, "regularizer": {"lambda": 3}}


def table(frame=FRAME, **keys):
    return {"type": "table", "rows": frame, **keys}


def peer(estimator):
    imputer = SimpleImputer(strategy="median", add_indicator=True)
    return make_pipeline(imputer, StandardScaler(), estimator)


@given(st.integers(0, 1000), st.integers(1, 9))
def test_medians(seed, rows):
    rng = np.random.default_rng(seed)
    x = np.where(rng.random((2, rows, 3)) < 0.4, np.nan, rng.normal(size=(2, rows, 3)))
    expected = [pd.DataFrame(trial).median().fillna(0) for trial in x]
    assert_allclose(medians(x)[:, 0], expected)


@pytest.mark.parametrize(
    ("blocks", "estimator"),
    [
        (RIDGE, Ridge(3)),
        (RIDGE | {"regularizer": {"type": "l1", "lambda": 6}}, Lasso(6 / 60, tol=1e-12)),
        ({"model": {"type": "sklearn", "estimator": "KNeighborsRegressor"}}, KNeighborsRegressor()),
    ],
)
def test_each_fold_has_its_own_medians(blocks, estimator):
    found = run(blocks, data=table(), validation=BLOCKS).curves["eval"].item()
    honest = cross_val_predict(peer(estimator), X, Y, cv=KFold(4))
    assert found == pytest.approx(((honest - Y) ** 2).mean(), rel=1e-7)
    leaky = cross_val_predict(
        peer(estimator)[1:], peer(estimator)[0].fit_transform(X), Y, cv=KFold(4)
    )
    assert found != pytest.approx(((leaky - Y) ** 2).mean(), rel=1e-3)


def test_leaving_one_out():
    found = run(RIDGE, data=table(), validation={"method": "loo"}).curves["eval"].item()
    honest = cross_val_predict(peer(Ridge(3)), X, Y, cv=LeaveOneOut())
    assert found == pytest.approx(((honest - Y) ** 2).mean())


def test_classes():
    labels = np.random.default_rng(1).normal(Y - Y.mean()) > 0
    found = run(RIDGE, data=table(FRAME.assign(y=labels)), validation=BLOCKS).curves["eval"].item()
    logistic = peer(LogisticRegression(C=1 / 6, tol=1e-12))
    honest = cross_val_predict(logistic, X, labels, cv=KFold(4), method="predict_proba")
    assert found == pytest.approx(log_loss(labels, honest), rel=1e-6)


@pytest.mark.parametrize(
    "blocks",
    [
        {"model": {"type": "polynomial", "degree": 2}, "regularizer": {"lambda": 1}},
        {"model": {"type": "network", "hidden": 3}, "training": {"epochs": 20}},
        RIDGE | {"ensemble": {"type": "bagging", "members": 3}},
        RIDGE | {"ensemble": {"type": "bayes"}},
        RIDGE | {"model": {"type": "spline", "knots": 3}},
        RIDGE | {"model": {"type": "linear", "components": 2}},
    ],
)
def test_every_learner_fits_as_on_a_table_filled_from_its_training_rows(blocks, tmp_path):
    imputer = SimpleImputer(strategy="median", add_indicator=True).fit(X[:30])
    by_hand = pd.DataFrame(imputer.transform(X)).assign(y=Y)
    found = []
    for frame in (FRAME, by_hand):
        frame[30:].to_csv(tmp_path / "test.csv", index=False)
        results = run(blocks, data=table(frame[:30], test_file=str(tmp_path / "test.csv")))
        predicted = results.predict(frame[30:])["prediction"]
        assert ((predicted - Y[30:]) ** 2).mean() == pytest.approx(results.curves["eout"][-1])
        found.append(predicted)
    assert_allclose(*found, rtol=1e-6)


def test_an_average_of_variants():
    variants = {"weak": {"lambda": 1}, "strong": {"lambda": 30}}
    variants["both"] = {"ensemble": {"type": "average", "of": ["weak", "strong"]}}
    results = run(data=table(), model={"type": "linear"}, compare=variants, validation=BLOCKS)
    each = [cross_val_predict(peer(Ridge(lam)), X, Y, cv=KFold(4)) for lam in (1, 30)]
    expected = ((np.mean(each, 0) - Y) ** 2).mean()
    assert one(results.curves, "eval", variant="both") == pytest.approx(expected)


def test_gaps_only_in_the_test_rows():
    frame = FRAME.assign(late=np.isnan(X).any(1))
    data, late = table(frame, target="y", test_where="late"), frame["late"]
    results = run(RIDGE, data=data, validation={"method": "loo"})
    fitted = peer(Ridge(3)).fit(X[~late], Y[~late])
    assert results.curves["eout"].item() == pytest.approx(
        ((fitted.predict(X) - Y)[late] ** 2).mean()
    )
    honest = cross_val_predict(fitted, X[~late], Y[~late], cv=LeaveOneOut())
    assert results.curves["eval"].item() == pytest.approx(((honest - Y[~late]) ** 2).mean())


def test_a_fold_in_which_a_column_has_no_value():
    frame = FRAME.assign(c=np.where(np.arange(40) < 5, X[:, 1] ** 2, np.nan))
    found = run(RIDGE, data=table(frame), validation=BLOCKS).curves["eval"].item()
    pipeline = peer(Ridge(3)).set_params(simpleimputer__keep_empty_features=True)
    honest = cross_val_predict(pipeline, frame[["a", "b", "c"]], Y, cv=KFold(4))
    assert found == pytest.approx(((honest - Y) ** 2).mean())


def test_drop_is_the_same_as_deleting_the_rows():
    config = {"model": {"type": "linear"}, "sweep": {"lambda": "auto"}, "validation": BLOCKS}
    dropped, deleted = table(incomplete="drop"), table(FRAME.dropna())
    assert_array_equal(*(run(config, data=data).curves["eval"] for data in (dropped, deleted)))


def test_a_saved_model_fills_any_gap(tmp_path):
    overfit.run(RIDGE | {"data": table()}, out=tmp_path, plots=False, jobs=1)
    new = pd.DataFrame({"a": [None, 1, None], "b": [1, None, None], "c": [1, 1, None]})
    answers = overfit.load(tmp_path).predict(new)
    assert_allclose(answers["prediction"], peer(Ridge(3)).fit(X, Y).predict(new.to_numpy(float)))
    assert answers["warning"].tolist() == [None, *["missing value in column b"] * 2]


def test_one_input_with_gaps_is_still_drawn_as_a_curve(tmp_path):
    config = RIDGE | {"data": table(use=["a"]), "figures": [{"type": "fits"}]}
    results = overfit.run(config, out=tmp_path, jobs=1)
    expected = peer(Ridge(3)).fit(X[:, :1], Y).predict(results.fits["x"][:, None])
    assert_allclose(results.fits["fit_1"], expected, atol=1e-4)
    assert results.points.size == 32 and (tmp_path / "fits.png").exists()
