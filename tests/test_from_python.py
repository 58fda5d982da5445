"""A user's own functions, estimators and definitions."""

import contextlib
import subprocess
import sys
from importlib.metadata import version
from pathlib import Path

import numpy as np
import pytest
from scipy.optimize import minimize
from sklearn.linear_model import Lasso, LogisticRegression, Ridge
from sklearn.model_selection import KFold, cross_val_predict
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import PolynomialFeatures
from support import run, table

import overfit
from overfit import InputError

RNG = np.random.default_rng(0)
X = RNG.normal(size=(30, 2))
Y = X[:, 0] ** 2 + X[:, 1] + RNG.normal(size=30) / 2
SINE = {"type": "function", "formula": "sin(pi*x)", "n": 12, "noise_variance": 0.1}
CUBIC = {"type": "polynomial", "degree": 3}
LINEAR = {"type": "linear", "scale": False}


def estimator(value):
    return {"type": "sklearn", "estimator": value, "scale": False}


def test_the_version():
    assert overfit.__version__ == version("overfit-lab")


def test_a_function_gives_the_tables_of_its_formula(tmp_path):
    config = {"data": SINE | {"formula": lambda x: np.sin(np.pi * x)}, "model": CUBIC}
    config |= {"sweep": {"lambda": [0.1, 1]}, "trials": 50}
    results = overfit.run(config, out=tmp_path, plots=False)
    assert results.curves.rows() == run(config, data=SINE).curves.rows()
    assert overfit.load(tmp_path).config["data"]["formula"] == "<python lambda>"
    with pytest.raises(InputError, match=r"data.formula: This was an object in Python.*set="):
        overfit.run(tmp_path / "config.yaml")
    again = overfit.run(tmp_path / "config.yaml", set={"formula": config["data"]["formula"]})
    assert again.curves.rows() == results.curves.rows()


def test_functions_with_one_name_are_told_apart():
    sweep = {"formula": [lambda x: x, lambda x: x**4]}
    curves = run(data=SINE | {"noise_variance": 0}, model=CUBIC, sweep=sweep, trials=5).curves
    assert len(set(curves["formula"])) == 2
    assert curves["eout"][0] < 1e-20 < 1e-4 < curves["eout"][1]


def test_a_pipeline_is_swept_scored_and_predicts(tmp_path):
    pipeline = make_pipeline(PolynomialFeatures(2), Ridge())
    results = run(
        data=table(X, Y),
        model=estimator(pipeline),
        validation={"folds": 5, "shuffle": False},
        sweep={"params.ridge__alpha": [0.1, 1000]},
    )
    assert not hasattr(pipeline[-1], "coef_")
    for row in results.curves.rows():
        pipeline.set_params(ridge__alpha=row["ridge__alpha"])
        held_out = cross_val_predict(pipeline, X, Y, cv=KFold(5))
        assert row["eval"] == pytest.approx(((held_out - Y) ** 2).mean())
    (tmp_path / "new.csv").write_text("x2,x1\n0.5,0.25\n")
    expected = pipeline.set_params(ridge__alpha=0.1).fit(X, Y).predict([[0.25, 0.5]])
    assert results.predict(tmp_path / "new.csv")["prediction"] == pytest.approx(expected)


def test_estimators_can_be_swept_and_a_classifier_makes_numbers_classes():
    sweep = {"estimator": [Ridge(), Lasso(9)]}
    curves = run(data=table(X, Y), model={"type": "sklearn"}, sweep=sweep).curves
    assert curves["estimator"].tolist() == ["<python Ridge()>", "<python Lasso(alpha=9)>"]
    assert curves["ein"][1] == pytest.approx(Y.var())
    results = run(data=table(X, Y > 1), model=estimator(LogisticRegression()))
    assert results.summary["errors"] == ["cross_entropy"]


class Mean:
    def fit(self, x, y):
        self.mean = y.mean()

    def predict(self, x):
        return np.full(len(x), self.mean)


def test_fit_and_predict_are_all_that_an_estimator_needs():
    assert run(data=table(X, Y), model=estimator(Mean())).curves["ein"] == pytest.approx(Y.var())


def test_tune_returns_the_verdict_and_a_model_that_predicts(tmp_path, cli):
    np.savetxt("t.csv", np.column_stack([X, X[:, 1] + Y / 9]), delimiter=",")
    results = overfit.tune("t.csv", target="y", out="o", plots=False)
    assert results.summary["beats_constant"] is True
    assert results.summary["verdict"][0] in cli("tune", "t.csv", "--target", "y", "--no-plots")[1]
    printed = [line.split(",")[0] for line in cli("predict", "o", "t.csv")[1].splitlines()[1:]]
    for each in (results, overfit.load("o")):
        assert each.predict("t.csv")["prediction"].tolist() == list(map(float, printed))
    with pytest.raises(InputError, match="Only a run on a table"):
        run(data=SINE, model=CUBIC, trials=1).predict("t.csv")


@pytest.mark.usefixtures("documented_plugins")
class TestTheDocumentedExamples:
    def test_the_penalty_reaches_the_minimum_exactly_and_by_training(self):
        def eaug(w):
            u = np.abs(w[1:])
            huber = np.where(u < 0.3, u**2, 0.3 * (2 * u - 0.3)).sum()
            return ((w[0] + X @ w[1:] - Y) ** 2).mean() + 20 / 30 * huber

        best = minimize(eaug, np.zeros(3), tol=1e-12)
        penalty = {"type": "huber", "lambda": 20, "delta": 0.3}
        for training in (None, {"optimizer": "gd", "epochs": 1000}):
            results = run(data=table(X, Y), model=LINEAR, regularizer=penalty, training=training)
            assert results.weights["weight"][-3:] == pytest.approx(best.x, abs=1e-5)
            assert results.curves["eaug"][-1] == pytest.approx(best.fun)
        assert "(λ/N) Σ huber(w)" in results.summary["objectives"][0]["objective"]

    def test_the_basis_holds_its_own_target(self):
        data = SINE | {"noise_variance": 0}
        results = run(data=data, model={"type": "fourier", "harmonics": 2}, trials=3)
        assert results.weights.where(term="sin(1πx)")["weight"] == pytest.approx(1)
        assert results.curves["eout"] < 1e-20

    def test_the_learner_becomes_the_mean(self):
        model = {"type": "smoother", "bandwidth": 1e6}
        assert run(data=table(X, Y), model=model).curves["ein"] == pytest.approx(Y.var())

    def test_the_source_needs_a_curved_boundary(self):
        data, sweep = {"type": "rings", "n": 100, "scatter": 0.1}, {"degree": [1, 2]}
        blocks = {"regularizer": {"lambda": 0.1}, "error": "misclassification", "trials": 5}
        line, circle = run(blocks, data=data, model=CUBIC, sweep=sweep).curves["eout"]
        assert circle < 0.01 < 0.3 < line

    def test_the_metric_and_the_error_measure(self):
        curves = run(data=table(X, Y), model=LINEAR | {"terms": 0}, error="absolute").curves
        assert curves["worst"] == pytest.approx(((Y - Y.mean()) ** 2).max())
        assert curves["ein"] == pytest.approx(np.abs(Y - Y.mean()).mean())

    def test_another_error_has_the_noise_in_its_eout(self):
        data = {"type": "function", "formula": "x", "n": 2000, "noise_variance": 4}
        row = run(data=data, model=LINEAR, error="absolute", trials=20).curves.row(0)
        assert row["eout"] == pytest.approx(2 * (2 / np.pi) ** 0.5, abs=4 * row["eout_se"])

    def test_the_schema_and_the_messages_know_them(self, cli):
        assert '"bandwidth"' in cli("schema")[1]
        with pytest.raises(InputError, match=r"regularizer.delta: .*greater than 0"):
            run(data=SINE, model=CUBIC, regularizer={"type": "huber", "lambda": 1, "delta": 0})
        with pytest.raises(InputError, match=r"no effect on .* l2.*use the type huber"):
            run(data=SINE, model=CUBIC, regularizer={"lambda": 1, "delta": 1})


def test_a_saved_run_opens_and_redraws_without_its_plugins(documented_plugins, tmp_path):
    config = {"data": SINE, "model": {"type": "fourier"}, "error": "absolute", "trials": 5}
    config |= {
        "regularizer": {"type": "huber"},
        "figures": [{"y": ["ein", "worst"], "by": "delta"}],
    }
    overfit.run(config, sweep={"lambda": [0.1, 1, 10], "delta": [0.1, 1]}, out=tmp_path / "o")
    first = (tmp_path / "o" / "curve.png").read_bytes()
    (tmp_path / "o" / "curve.png").unlink()
    subprocess.run([sys.executable, "-m", "overfit", "plot", tmp_path / "o"], check=True)
    assert (tmp_path / "o" / "curve.png").read_bytes() == first


NOTEBOOK = """
import os, sys, pathlib, time
import numpy as np, overfit

@overfit.register("cubed")
class Cubed(overfit.Penalty):
    power: float = overfit.key("The power.", 3.0)
    def smooth(self, u): return abs(u) ** self.power
    def gradient(self, u): return self.power * np.sign(u) * abs(u) ** (self.power - 1)

@overfit.register("elsewhere")
class Elsewhere(overfit.Metric):
    def measure(self, fit):
        if os.getpid() != CALLER:
            pathlib.Path("came").touch()
        while WAIT and not pathlib.Path("came").exists():
            time.sleep(0.01)
        return 0 * fit.ein + (os.getpid() != CALLER)

config = {
    "data": {"type": "function", "formula": lambda x: np.sin(3 * x), "n": 10},
    "model": {"type": "linear"},
    "regularizer": {"type": "cubed", "lambda": 1},
    "sweep": {"power": [2, 3, 4, 5]},
    "trials": 3,
}
CALLER, WAIT = os.getpid(), False
alone = overfit.run(config, jobs=1).curves
WAIT = True
shared = overfit.run(config, **eval(sys.argv[1])).curves
assert (alone["eout"] == shared["eout"]).all() and shared["elsewhere"].any()
"""


@pytest.mark.parametrize("where", ["jobs", "cluster"])
def test_a_notebooks_lambdas_and_classes_reach_other_processes(tmp_path, where):
    def check(options):
        words = [sys.executable, "-c", NOTEBOOK, repr(options)]
        assert subprocess.run(words, cwd=tmp_path, timeout=100).returncode == 0

    if where == "jobs":
        return check({"jobs": 2})
    distributed = pytest.importorskip("distributed")
    quiet = {"dashboard": False, "dashboard_address": "127.0.0.1:0"}
    with (
        contextlib.chdir(tmp_path),
        distributed.LocalCluster(
            n_workers=1, host="127.0.0.1", dashboard_address=None, scheduler_kwargs=quiet
        ) as cluster,
    ):
        return check({"scheduler": cluster.scheduler_address})


FAULTS = {
    "raised ZeroDivisionError": lambda values: 1 / 0,
    "gave the shape": lambda values: np.zeros((2, 3, 5, 7, 11)),
    "gave NaN": lambda values: values * np.nan,
}


def broken(family, fault):
    """A config that uses a definition named Broken, whose result passes through `fault`."""
    base, methods, blocks = {
        "penalty": (
            overfit.Penalty,
            {"smooth": lambda _, u: u**2, "gradient": lambda _, u: fault(2 * u)},
            {"regularizer": {"type": "broken", "lambda": 1}},
        ),
        "basis": (
            overfit.Basis,
            {"names": lambda _, inputs: inputs, "expand": lambda _, x: fault(x)},
            {"model": {"type": "broken"}},
        ),
        "learner": (
            overfit.Estimator,
            {"fit": lambda *_: lambda new: fault(new[:, 0])},
            {"model": {"type": "broken"}},
        ),
        "source": (
            overfit.Sampled,
            {
                "layout": lambda _: overfit.Layout.named("x"),
                "sample": lambda _, s, n, test: (fault(s.normal("x", n, 1)), s.normal("y", n)),
            },
            {"data": {"type": "broken", "n": 9}},
        ),
        "metric": (overfit.Metric, {"measure": lambda _, fit: fault(fit.ein)}, {}),
        "error": (overfit.ErrorMeasure, {"errors": lambda _, g, y: fault(g)}, {"error": "broken"}),
    }[family]
    overfit.register("broken")(type("Broken", (base,), methods | {"__module__": __name__}))
    return {"data": SINE, "model": CUBIC, "trials": 2} | blocks


@pytest.mark.parametrize("fault", FAULTS)
@pytest.mark.parametrize("family", ["penalty", "basis", "learner", "source", "metric", "error"])
def test_a_definition_that_breaks_its_contract_is_named(family, fault):
    assert np.isfinite(run(broken(family, lambda values: values)).curves["ein"]).all()
    with pytest.raises(InputError, match=f"Broken {fault}.* Its contract: "):
        run(broken(family, FAULTS[fault]))


@pytest.mark.parametrize("fault", FAULTS)
def test_an_object_that_breaks_its_contract_is_named(fault):
    def target(x):
        return FAULTS[fault](x)

    class Wrong(Mean):
        def predict(self, x):
            return FAULTS[fault](x[:, 0])

    with pytest.raises(InputError, match=f"data.formula: target {fault}.* Its contract: "):
        run(data=SINE | {"formula": target}, model=CUBIC)
    with pytest.raises(InputError, match=f"Wrong {fault}.* Its contract: "):
        run(data=SINE, model=estimator(Wrong()))


def test_a_wrong_derivative_is_noticed():
    with pytest.raises(InputError, match="Broken has a gradient that is not the derivative"):
        run(broken("penalty", lambda values: values / 2))


@pytest.mark.parametrize(
    ("name", "kind", "message"),
    [
        ("l2", "whole", "of its own"),
        ("My penalty", "whole", "small letters"),
        ("mine", "half", "without gradient"),
        ("mine", "plain", "subclass of"),
    ],
)
def test_what_cannot_be_registered(name, kind, message):
    class Half(overfit.Penalty):
        def smooth(self, u):
            return u**2

    class Whole(Half):
        def gradient(self, u):
            return 2 * u

    with pytest.raises(InputError, match=message):
        overfit.register(name)({"half": Half, "whole": Whole, "plain": Mean}[kind])


def test_a_plugin_that_fails_gives_its_line_and_a_config_cannot_name_one(cli):
    Path("bad.py").write_text("x = 1\nx.y\n")
    status, _, err = cli("run", "sine", "--plugin", "bad.py")
    assert (status, "bad.py:2: It raised AttributeError" in err) == (2, True)
    assert "no file" in cli("run", "sine", "--plugin", "gone.py")[2]
    assert "Unknown key" in cli("run", "sine", "--set", "plugin=bad.py")[2]
    assert "--plugin" in cli("run", "sine", "--set", "regularizer.type=huber")[2]
