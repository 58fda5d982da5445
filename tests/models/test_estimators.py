import numpy as np
import pytest
from sklearn.linear_model import LogisticRegression
from sklearn.svm import SVC, SVR
from sklearn.utils import all_estimators
from support import run, table

import overfit
from overfit import InputError

RNG = np.random.default_rng(0)
X = RNG.uniform(1, 3, size=(40, 3))
Y = X[:, 0] + RNG.uniform(size=40)
LABELS = [[*row, "high" if y > 2.5 else "low"] for row, y in zip(X.tolist(), Y, strict=True)]
# They wrap other estimators, which only Python can pass.
WRAPPERS = ("Stacking", "Voting", "MultiOutput", "Chain", "OneVs", "OutputCode", "Threshold")
WRAPPERS += ("SelfTraining",)
PARAMS = {name: {"n_components": 1} for name in ("CCA", "PLSCanonical")}
PARAMS["RadiusNeighborsClassifier"] = PARAMS["RadiusNeighborsRegressor"] = {"radius": 5}


def model(estimator, **params):
    return {"type": "sklearn", "estimator": estimator, "params": params, "scale": False}


@pytest.mark.parametrize(
    ("kind", "name"),
    [(kind, name) for kind in ("regressor", "classifier") for name, _ in all_estimators(kind)],
)
def test_every_estimator_that_scikit_learn_lists(kind, name):
    data = table(X, Y) if kind == "regressor" else {"type": "table", "rows": LABELS}
    if name == "IsotonicRegression":
        data, params = data | {"use": "x1"}, {"out_of_bounds": "clip"}
    else:
        params = PARAMS.get(name, {})
    config = {"data": data, "model": model(name, **params), "validation": {"size": 5}}
    if any(word in name for word in WRAPPERS):
        with pytest.raises(InputError, match=r"The estimator says: .*estimator"):
            run(config)
    else:
        assert np.isfinite([run(config).curves[error] for error in ("ein", "eval")]).all()


def test_support_vectors_equal_scikit_learns():
    ein = run(data=table(X, Y), model=model("SVR", C=3)).curves["ein"].item()
    assert ein == pytest.approx(((SVR(C=3).fit(X, Y).predict(X) - Y) ** 2).mean())
    results = run(data={"type": "table", "rows": LABELS}, model=model("SVC"))
    assert results.summary["errors"] == ["misclassification"]
    assert results.curves["ein"].item() == pytest.approx(
        1 - SVC().fit(X, Y > 2.5).score(X, Y > 2.5)
    )


def test_an_infinite_parameter_is_saved_and_runs_again(tmp_path):
    config = {"data": {"type": "moons", "n": 20}, "model": model("LogisticRegression", C=np.inf)}
    first = overfit.run(config, trials=2, out=tmp_path, plots=False, jobs=1)
    assert overfit.load(tmp_path).config["model"]["params"] == {"C": np.inf}
    assert overfit.run(tmp_path / "config.yaml", jobs=1).curves.rows() == first.curves.rows()


@pytest.mark.parametrize("weights", [{"high": 1, "low": 9}, {0: 1, 1: 9}])
def test_classes_are_weighted_by_name_or_by_number(weights):
    data = {"type": "table", "rows": LABELS}
    results = run(data=data, model=model("LogisticRegression", class_weight=weights))
    low = Y <= 2.5
    chances = LogisticRegression(class_weight={0: 1, 1: 9}).fit(X, low).predict_proba(X)
    expected = -np.log(chances[np.arange(40), low.astype(int)]).mean()
    assert results.curves["ein"].item() == pytest.approx(expected)


@pytest.mark.parametrize(
    ("params", "message"),
    [({"C": -1}, "'C' parameter"), ({"class_weight": {"hihg": 2}}, "Did you mean 'high'")],
)
def test_a_wrong_parameter_is_refused_before_any_fit(monkeypatch, params, message):
    monkeypatch.delattr("overfit.workflows.experiment.run_plan")
    with pytest.raises(InputError, match=message):
        run(data={"type": "table", "rows": LABELS}, model=model("LogisticRegression", **params))
