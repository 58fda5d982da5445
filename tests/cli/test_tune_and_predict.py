import csv
import io
import json
import re
from pathlib import Path

import numpy as np
import pytest
from sklearn import dummy, linear_model, pipeline, preprocessing
from support import run, table

import overfit


def write(name, header, *columns):
    with Path(name).open("w", newline="", encoding="utf-8") as file:
        csv.writer(file).writerows([header.split(","), *zip(*columns, strict=True)])


def predicted(cli, folder, name):
    status, out, _ = cli("predict", folder, name)
    assert status == 0
    return list(csv.DictReader(io.StringIO(out)))


def tune(cli, *words):
    status, out, _ = cli(
        "tune", "t.csv", "--target", "y", "--no-plots", "--json", "--out", "o", "--jobs", 1, *words
    )
    assert status == 0
    return json.loads(out)


def estimator(summary):
    names = vars(dummy) | vars(linear_model) | vars(pipeline) | vars(preprocessing)
    return eval(summary["verdict"][-1].partition(": ")[2], names)


@pytest.fixture
def x():
    return np.random.default_rng(0).normal(size=(80, 6)) * [1, 10, 100, 1, 1, 1] + 50


def test_a_verdict_on_numbers(cli, x):
    y = 2 * x[:, 0] + np.random.default_rng(1).normal(size=80)
    write("t.csv", "a,b,c,d,e,f,y", *x.T, y)
    summary = tune(cli)
    quoted, se = map(float, re.findall(r"([\d.]+) ± ([\d.]+)", summary["verdict"][2])[0])
    assert quoted == pytest.approx(1, abs=3 * se)
    assert summary["beats_constant"]
    errors = {row["variant"]: row["nested"] for row in summary["selection"]}
    assert f"{1 - errors['best'] / errors['constant']:.1%} less squared" in summary["verdict"][3]
    assert summary["survival"]["a"] == 1
    ours = [float(row["prediction"]) for row in predicted(cli, "o", "t.csv")]
    assert ours == pytest.approx(estimator(summary).fit(x, y).predict(x), abs=1e-4)
    assert overfit.run("o/t-tune.yaml", jobs=1).selection.rows() == summary["selection"]


def test_a_verdict_on_classes(cli, x):
    y = (x[:, 0] - 50 + np.random.default_rng(1).logistic(size=80) / 2 > 0).astype(int)
    write("t.csv", "a,b,c,d,e,f,y", *x.T, y)
    summary = tune(cli, "--trials", 1)
    assert "% misclassified" in summary["verdict"][2]
    rows, peer = predicted(cli, "o", "t.csv"), estimator(summary).fit(x, y)
    assert [float(row["p(1)"]) for row in rows] == pytest.approx(
        peer.predict_proba(x)[:, 1], abs=1e-3
    )
    assert [int(row["prediction"]) for row in rows] == peer.predict(x).tolist()


@pytest.mark.parametrize(
    "model", ["{type: polynomial, degree: 2}", "{type: linear, components: 1}"]
)
def test_the_constant_stays_one_when_the_model_is_edited(cli, x, model):
    write("t.csv", "a,b,y", *x.T[:3])
    constant = tune(cli, "--trials", 1)["selection"][0]
    config = Path("o/t-tune.yaml")
    config.write_text(re.sub("(?m)^model: .*", f"model: {model}", config.read_text()))
    edited = overfit.run(config, jobs=1).selection.row(0)
    assert (edited["variant"], edited["eval"]) == ("constant", pytest.approx(constant["eval"]))


def test_an_edited_config_stops_tune_before_it_computes(cli, x, monkeypatch):
    write("t.csv", "a,b,y", *x.T[:3])
    tune(cli, "--trials", 1)
    Path("o/t-tune.yaml").write_text("mine")
    monkeypatch.delattr("overfit.workflows.experiment.run_plan")
    status, _, err = cli("tune", "t.csv", "--target", "y", "--out", "o")
    assert (status, "t-tune.yaml: This file was changed" in err) == (2, True)


@pytest.mark.parametrize(
    "change", ["regularizer.type=l1", "baseline={variant: L2}", "validation=null"]
)
def test_tune_refuses_what_would_make_its_verdict_untrue(cli, x, change):
    write("t.csv", "a,b,y", *x.T[:3])
    status, _, err = cli("tune", "t.csv", "--target", "y", "--set", change)
    assert (status, "against a constant" in err) == (2, True)


@pytest.mark.parametrize("change", ["terms=1", "components=1"])
def test_a_smaller_model_leaves_the_constant_alone(cli, x, change):
    write("t.csv", "a,b,y", *x.T[:3])
    tune(cli, "--trials", 1, "--set", change)
    curves = overfit.load("o").curves
    assert [
        curves.where(variant=v)["dof"].item() for v in ("constant", "no penalty")
    ] == pytest.approx([1, 2])


def test_noise_does_not_beat_a_constant(cli):
    for seed in range(5):
        write("t.csv", "a,b,c,d,e,y", *np.random.default_rng(seed).normal(size=(6, 40)))
        assert not tune(cli, "--trials", 2)["beats_constant"]


def test_lambda_cannot_be_fixed(cli):
    write("t.csv", "a,y", range(9), range(9))
    status, _, err = cli("tune", "t.csv", "--target", "y", "--set", "lambda=1")
    assert (status, "chooses λ itself" in err) == (2, True)


def test_groups_stop_a_leak(cli):
    rng = np.random.default_rng(2)
    patient, traits = np.arange(60) // 4, rng.normal(size=(21, 15))
    columns = traits[:, patient] + 0.05 * rng.normal(size=(21, 60))
    write("t.csv", ",".join(f"c{i}" for i in range(20)) + ",y,patient", *columns, patient)
    assert tune(cli, "--trials", 1)["beats_constant"]
    assert not tune(cli, "--trials", 1, "--group", "patient")["beats_constant"]


def test_time_and_test_rows(cli, x):
    write(
        "t.csv", "day,a,y", np.datetime64("2024-01-01") + np.arange(80), x[:, 0], x[:, 0] + x[:, 3]
    )
    summary = tune(cli, "--time", "day", "--set", "test_fraction=0.25")
    assert "the test rows" in summary["verdict"][2]


def test_every_row_gets_an_answer_or_a_reason(cli):
    write("t.csv", "size,region,y", [1, 2, 3, 4, 5, 6], ["EU", "NA"] * 3, [2, 14, 6, 18, 10, 22])
    model = {"type": "linear", "features": ["size", "region", "0*log(size)"]}
    overfit.run({"data": {"type": "table", "file": "t.csv"}, "model": model}, out="o", plots=False)
    write(
        "new.csv",
        "Region,extra,size",
        ["NA", "EU", "=Mars", "EU", "EU"],
        "abcde",
        [3, "", 3, 60, -1],
    )
    rows = predicted(cli, "o", "new.csv")
    assert [round(float(rows[i]["prediction"]), 6) for i in (0, 3)] == [16, 120]
    assert (float(rows[1]["prediction"]), rows[4]["prediction"]) == (pytest.approx(2 * 3.5), "")
    for row, reason in zip(
        rows, ["^$", "missing", "unseen", "extrapolation", "undefined"], strict=True
    ):
        assert re.search(reason, row["warning"])


def test_a_category_that_only_test_rows_had_is_unseen(cli):
    write("t.csv", "day,kind,y", range(8), "ababab" + "cc", range(8))
    data = {"type": "table", "file": "t.csv", "time": "day", "test_fraction": 0.25}
    overfit.run({"data": data, "model": {"type": "linear"}}, out="o", plots=False)
    warned = ["unseen" in row["warning"] for row in predicted(cli, "o", "t.csv")]
    assert warned == [False] * 6 + [True] * 2


def test_years_as_inputs(cli):
    years = np.arange(2000, 2021)
    config = {
        "data": table(years, ((years - 2010) / 10) ** 3),
        "model": {"type": "polynomial", "degree": 3},
    }
    assert overfit.run(config, out="o", plots=False).curves["ein"].item() < 1e-25
    Path("new.csv").write_text("x1\n2021\n")
    assert float(predicted(cli, "o", "new.csv")[0]["prediction"]) == pytest.approx(1.331)


def test_the_shipped_network_scores_what_was_recorded(cli, x):
    y = 1000 * np.sin(x[:, 0]) + 500 * np.random.default_rng(1).normal(size=80)
    write("t.csv", "a,b,y", x[:, 0], x[:, 1], y)
    config = {
        "data": {"type": "table", "file": "t.csv"},
        "model": {"type": "network", "hidden": 20},
    }
    config |= {
        "validation": {"size": 40, "shuffle": False, "nested": 0},
        "regularizer": {"dropout": 0.1},
    }
    row = overfit.run(config, out="o", plots=False).selection.row(0)
    errors = (np.array([float(r["prediction"]) for r in predicted(cli, "o", "t.csv")]) - y) ** 2
    assert 0 < row["epoch"] < 1000
    assert [errors[:40].mean(), errors[40:].mean()] == pytest.approx(
        [row["ein"], row["eval"]], rel=1e-4
    )


@pytest.mark.parametrize(
    ("blocks", "reason"),
    [
        ({"model": {"type": "sklearn", "estimator": "Ridge"}}, "cannot hold an estimator"),
        ({"sweep": {"lambda": [1, 2]}}, "Add `validation`"),
        ({"data": {"type": "legendre", "order": 1, "n": 3}}, "Only a run on a table"),
    ],
)
def test_predict_says_why_there_is_no_model(cli, blocks, reason):
    config = {"data": table([1, 2, 3], [1, 3, 2]), "model": {"type": "linear"}} | blocks
    assert run(config).model is None
    overfit.run(config, out="o", plots=False)
    status, _, err = cli("predict", "o", "o/curves.csv")
    assert (status, reason in err) == (2, True)
