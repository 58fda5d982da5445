"""Each student's answers follow from their own file, with scikit-learn."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.metrics import log_loss

import overfit
from overfit.config.yaml import dump_yaml

RNG = np.random.default_rng(0)
ROWS = [[i // 3, RNG.normal(), "ab"[i % 2], RNG.normal()] for i in range(36)]
TABLE = {"type": "table", "rows": [["g", "x", "kind", "price"], *ROWS], "use": ["x", "kind"]}
DATA = {
    "legendre": {"type": "legendre", "order": 3, "n": 15, "noise_variance": 0.2},
    "function": {"type": "function", "formula": "x1*x2", "inputs": 2, "n": 15},
    "linear": {"type": "linear", "inputs": 3, "n": 15, "noise_variance": 1},
    "moons": {"type": "moons", "n": 20},
    "apples": {"type": "apples", "n": 20},
    "glyphs": {"type": "glyphs", "n": 24, "classes": 3, "pixels": 6},
    "table": TABLE | {"n": 20, "test_fraction": 0.25},
    "groups": TABLE | {"group": "g"},
    "time": TABLE | {"time": "g"},
}
LINEAR = {"type": "linear", "scale": False}


def error(train, test, lam):
    x, new = (rows.drop(columns=["y", "fold"], errors="ignore") for rows in (train, test))
    if train["y"].dtype.kind == "f":
        return ((Ridge(lam).fit(x, train["y"]).predict(new) - test["y"]) ** 2).mean()
    fit = LogisticRegression(C=0.5 / lam, tol=1e-10, max_iter=1000).fit(x, train["y"])
    return log_loss(test["y"], fit.predict_proba(new), labels=fit.classes_)


@pytest.mark.parametrize("kind", DATA)
@pytest.mark.parametrize("validation", [{"folds": 3}, {"size": 0.3}], ids=["kfold", "holdout"])
def test_a_trial_is_reproduced_from_its_file(tmp_path, kind, validation):
    config = {"data": DATA[kind], "model": LINEAR, "validation": validation}
    overfit.export(config | {"sweep": {"lambda": [0.5, 5]}}, trials=3, out=tmp_path, jobs=1)
    key, rows = (pd.read_csv(tmp_path / name) for name in ("key.csv", "trial-3.csv"))
    own = key[key["trial"] == 3]
    for answer in own.to_dict("records"):
        lam, total = answer["lambda"], 0
        for fold in range(1, rows["fold"].max() + 1):
            train = rows[rows["fold"] < fold if kind == "time" else rows["fold"] != fold]
            total += error(train, rows[rows["fold"] == fold], lam) * (rows["fold"] == fold).sum()
        assert answer["eval"] == pytest.approx(total / (rows["fold"] > 0).sum(), rel=1e-5)
        assert answer["ein"] == pytest.approx(error(rows, rows, lam), rel=1e-5)
        assert answer["chosen"] == (answer["eval"] == own["eval"].min())
        if kind in ("moons", "apples", "glyphs", "table"):
            test = pd.read_csv(tmp_path / "test-3.csv")
            assert answer["eout"] == pytest.approx(error(rows, test, lam), rel=1e-5)


def test_the_key_holds_the_trials_of_the_run(cli):
    config = {"data": DATA["legendre"], "model": {"type": "polynomial", "degree": 4}}
    config |= {"sweep": {"n": [10, 20], "noise_variance": [0, 1]}}
    config |= {"compare": {"plain": {}, "decay": {"lambda": 1}}}
    Path("hw.yaml").write_text(dump_yaml(config))
    status, out, _ = cli("export", "hw.yaml")
    assert (status, "trial-30.csv" in out) == (0, True)
    key, rows = (pd.read_csv(f"results/hw-export/{name}.csv") for name in ("key", "trial-30"))
    means = key.groupby(["variant", "n", "noise_variance"], sort=False)["eout"].mean()
    assert means.to_numpy() == pytest.approx(overfit.run(config, trials=30, jobs=1).curves["eout"])
    assert list(rows) == ["n", "noise_variance", "x", "y"]
    assert rows.groupby(["n", "noise_variance"]).size().tolist() == [10, 10, 20, 20]


def test_the_key_has_effective_parameters_only_where_a_student_can_work_them_out(tmp_path):
    neighbours = {"model": {"type": "sklearn", "estimator": "KNeighborsRegressor"}}
    config = {"data": DATA["legendre"], "compare": {"line": {"model": LINEAR}, "near": neighbours}}
    overfit.export(config, trials=2, out=tmp_path, jobs=1)
    assert pd.read_csv(tmp_path / "key.csv")["dof"].tolist() == pytest.approx(
        [2, np.nan] * 2, nan_ok=True
    )


def test_it_replaces_no_file_of_the_users_and_refuses_too_much(cli):
    Path("key.csv").write_text("mine")
    assert "not written by overfit" in cli("export", "four-lambdas", "--out", ".")[2]
    assert "20,000,000 numbers" in cli("export", "optimal-lambda", "--trials", 10**6)[2]
    assert [path.name for path in Path().iterdir()] == ["key.csv"]
