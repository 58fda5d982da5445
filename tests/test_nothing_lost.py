"""What can be known before computing is refused before it, and what was computed is saved."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path
from unittest import mock
from xml.etree import ElementTree

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support import command, run

import overfit
from overfit import InputError
from overfit.workflows import experiment, saving

SMALL = """\
trials: 5
data: {type: legendre, order: 3, n: 12, noise_variance: 0.2}
model: {type: polynomial, degree: 5}
sweep: {lambda: [0.1, 1]}
"""
TABLE = "data: {type: table, file: t.csv}\nmodel: {type: linear}\nvalidation: {folds: 3}\n"
ROWS = "x,y\n" + "".join(f"{i},{i * i % 7}\n" for i in range(12))


def of(*values):
    return st.sampled_from(values)


@pytest.fixture
def small(tmp_path):
    (tmp_path / "small.yaml").write_text(SMALL)
    return "small.yaml"


@pytest.fixture
def no_computing(monkeypatch):
    monkeypatch.delattr(experiment, "run_plan")


COLUMNS = of("eout", "eval", "bias", "dof", "eout_diff", "nested", "omega", "weight")
FIGURES = st.fixed_dictionaries(
    {"type": of("curve", "curve", "heatmap", "fits", "weights", "contours")},
    optional={"x": of("lambda", "n", "degree"), "in": of("selection")},
) | st.fixed_dictionaries({"y": COLUMNS})
CHECKS = st.fixed_dictionaries(
    {"metric": COLUMNS, "above": of(-1e9)},
    optional={
        "in": of("selection", "weights"),
        "at": of({"lambda": 1}, {"lambda": "best"}, {"lambda": 1, "n": 9}, {"term": "1"}),
    },
)


@settings(max_examples=120)
@given(
    of({"type": "legendre", "order": 2, "n": 9}, {"type": "linear", "inputs": 3, "n": 9}),
    of({"type": "polynomial", "degree": 2}, {"type": "linear"}),
    of({}, {"lambda": [0.1, 1]}, {"lambda": [0.1, 1], "n": [9, 12]}),
    of(None, {"folds": 3}),
    st.fixed_dictionaries({"figures": st.tuples(FIGURES)})
    | st.fixed_dictionaries({"expect": st.tuples(CHECKS), "figures": of([])}),
)
def test_a_request_is_refused_before_computing_or_else_met(data, model, sweep, validation, asked):
    config = {"data": data, "model": model, "sweep": sweep, "validation": validation, **asked}
    with mock.patch.object(experiment, "run_plan", wraps=experiment.run_plan) as computing:
        try:
            results = run(config, trials=3)
        except InputError:
            assert not computing.called
            return
    for check in results.config.get("expect", []):
        # Which λ validation will choose cannot be foreseen.
        foreseeable = check.get("in") != "selection" or "lambda" not in check.get("at", {})
        assert results.summary["checks"][0]["passed"] or not foreseeable
    assert len(saving.drawings(results)) == 1 + len(asked["figures"])


@pytest.mark.parametrize(
    ("override", "message"),
    [
        ("figures=[{type: contours}]", "figures.0: Contours need"),
        ("figures=[{x: nothing}]", "figures.0: 'nothing' is not a swept key"),
        ("figures=[{x: degree}]", "figures.0: 'degree' is not a swept key"),
        ("expect=[{metric: eout, above: 0}]", "expect.0: Several rows match. Add lambda"),
        ("expect=[{metric: eout, at: {lambda: 7}, above: 0}]", "expect.0: No row has"),
        ("baseline={degree: 2}", "baseline: 'degree' is not a swept key"),
        ("sweep=5", "sweep: Give keys and their values"),
    ],
)
def test_what_was_just_asked_for_is_never_dropped(cli, small, no_computing, override, message):
    status, _, err = cli("run", small, "--set", override, "--set", "n=20")
    assert (status, message in err, os.listdir()) == (2, True, [small])


def test_an_override_hides_no_slip_in_the_file_and_says_what_it_removes(cli, small):
    Path(small).write_text(SMALL + "figures: [{x: lamda}]")
    assert "Did you mean 'lambda'" in cli("run", small, "--set", "n=20")[2]
    Path(small).write_text(SMALL + "figures: [{x: lambda}]")
    assert "figures.0 is left out" in cli("run", small, "--set", "lambda=1", "--no-plots")[1]


def test_an_override_that_no_variant_would_see_is_refused(cli, small, no_computing):
    Path(small).write_text(SMALL + "compare: {a: {degree: 1}, b: {degree: 2}}")
    assert "Every variant replaces this" in cli("run", small, "--set", "degree=3")[2]


def test_the_sweep_can_be_switched_off(small, tmp_path):
    assert overfit.run(tmp_path / small, set={"sweep": None}, jobs=1).curves.size == 1


@pytest.mark.parametrize("error", [InputError("No room."), RuntimeError(), KeyboardInterrupt()])
@pytest.mark.parametrize("words", [["run"], ["reproduce", "--jobs", "1"]])
def test_the_tables_are_saved_though_drawing_fails(cli, small, monkeypatch, error, words):
    monkeypatch.setattr("overfit.report.figures.draw_figures", mock.Mock(side_effect=error))
    try:
        assert cli(*words, small)[0] != 0
    except RuntimeError:
        assert words == ["run"]
    assert overfit.load("results/small").curves.size == 2


def test_a_folder_that_is_spoilt_during_the_run_costs_no_table(tmp_path, small, monkeypatch):
    monkeypatch.setattr("tempfile.tempdir", str(tmp_path))
    (out := tmp_path / "out").mkdir()
    with pytest.raises(InputError, match="tables are in") as caught:
        overfit.run(tmp_path / small, out=out, progress=lambda _: (out / "curves.csv").touch())
    assert overfit.load(caught.value.message.split()[-1].rstrip(".")).curves.size == 2


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="needs /dev/full")
def test_a_full_disk_and_a_closed_pipe(tmp_path, small):
    words = [sys.executable, "-m", "overfit", "run", small, "--no-plots"]
    with Path("/dev/full").open("w") as full:
        done = subprocess.run(words, cwd=tmp_path, stdout=full, stderr=subprocess.PIPE, text=True)
    assert (done.returncode, done.stderr.splitlines()[-1][:30]) == (
        2,
        "Error: Cannot write the output",
    )
    shutil.rmtree(tmp_path / "results")
    reader, writer = os.pipe()
    os.close(reader)
    for arguments in (words, [*words[:3], "list"], [*words[:3], "--help"]):
        assert subprocess.run(arguments, cwd=tmp_path, stdout=writer, stderr=writer).returncode == 0
    os.close(writer)
    assert overfit.load(tmp_path / "results" / "small").curves.size == 2


def test_a_project_moves_with_its_table(cli, tmp_path, monkeypatch):
    Path("old").mkdir()
    Path("old/t.csv").write_text(ROWS)
    Path("old/c.yaml").write_text(TABLE)
    assert cli("run", "old/c.yaml", "--out", "old/results")[0] == 0
    assert cli("tune", "old/t.csv", "--target", "y", "--out", "old/tuned", "--no-plots")[0] == 0
    Path("old/broken.yaml").write_text(TABLE.replace("t.csv", "gone.csv"))
    assert cli("reproduce", "old", "--out", "old/batch")[0] == 2
    for file in Path("old").rglob("*.*"):
        assert str(tmp_path).encode() not in file.read_bytes(), file
    Path("old").rename("new")
    for config in ("results/config.yaml", "tuned/t-tune.yaml"):
        assert cli("run", f"new/{config}", "--no-plots")[0] == 0
    assert overfit.run(overfit.load("new/results").config, jobs=1).curves.size == 1


def test_predict_needs_only_the_model(cli):
    Path("t.csv").write_text(ROWS)
    Path("c.yaml").write_text(TABLE)
    cli("run", "c.yaml", "--out", "o", "--no-plots")
    whole = cli("predict", "o", "t.csv")
    for file in Path("o").iterdir():
        if file.name != "model.json":
            file.unlink()
    assert cli("predict", "o", "t.csv") == cli("predict", "o/model.json", "t.csv") == whole
    assert whole[0] == 0


@pytest.mark.parametrize("european", [False, True])
def test_tables_that_a_spreadsheet_saved_again_are_read(cli, small, european):
    cli("run", small, "--out", "o", "--no-plots")
    before, text = overfit.load("o").curves, Path("o/curves.csv").read_text()
    if european:
        text = text.replace(",", ";").replace(".", ",")
    Path("o/curves.csv").write_text(text.replace("false", "FALSE"), "utf-8-sig", newline="\r\n")
    assert overfit.load("o").curves.rows() == before.rows()
    assert cli("plot", "o")[0] == cli("reproduce", small, "--against", "o", "--no-plots")[0] == 0


def test_a_spreadsheet_is_told_of_utf8_where_that_matters(tmp_path):
    model, training = {"type": "network", "hidden": 1}, {"epochs": 1}
    config = {"data": {"type": "moons", "n": 4}, "model": model, "training": training}
    overfit.run(config, trials=1, out=tmp_path, plots=False)
    assert (tmp_path / "weights.csv").read_bytes().startswith(b"\xef\xbb\xbf")
    assert (tmp_path / "curves.csv").read_bytes().startswith(b"epoch")
    assert overfit.load(tmp_path).weights["term"][0] == "1 → h1.1"


def test_junit_names_are_unique(cli, small):
    claim = "{claim: Same, metric: eout, at: {lambda: 1}, above: 0}"
    Path(small).write_text(SMALL + f"expect: [{claim}, {claim}]")
    cli("reproduce", small, "--no-plots", "--junit", "j.xml")
    names = [case.get("name") for case in ElementTree.parse("j.xml").iter("testcase")]
    assert names == ["runs", "Same", "Same (2)"]


def test_every_core_can_be_asked_for(tmp_path, small):
    done = command("run", small, "--jobs", -1, "--no-plots", "--json", cwd=tmp_path, timeout=60)
    alone = overfit.run(tmp_path / small, jobs=1)
    assert json.loads(done.stdout)["best"] == alone.summary["best"]
    assert overfit.run(tmp_path / small, jobs=-1).curves.rows() == alone.curves.rows()


@pytest.mark.parametrize("check_every", [None, 3000])
def test_progress_moves_inside_one_long_fit(check_every):
    shares, training = [], {"epochs": 3000, "check_every": check_every}
    config = {"data": {"type": "moons", "n": 10}, "model": {"type": "network", "hidden": 2}}
    overfit.run(config | {"training": training}, trials=1, progress=shares.append)
    assert shares == sorted(shares)
    assert any(0 < share < 1 for share in shares)
    assert shares[-1] == 1
