import json
import os
import re
import subprocess
import sys
from pathlib import Path

import pytest
from support import command

import overfit
from overfit.config.demos import demos

SMALL = """\
title: "[red]A <b>$small$</b> run"
trials: 50
data: {type: legendre, order: 3, n: 12, noise_variance: 0.2}
model: {type: polynomial, degree: 5}
regularizer: {lambda: 1}
"""


@pytest.fixture
def small(tmp_path):
    (tmp_path / "small.yaml").write_text(SMALL)
    return "small.yaml"


def files(folder):
    return {path: path.read_bytes() for path in Path(folder).rglob("*") if path.is_file()}


def test_a_run_shows_its_objective_its_errors_and_its_files(cli, small):
    status, out, _ = cli("sweep", small, "--lambda", "1e-2:10:7", "--out", "here")
    assert status == 0
    for part in ("[red]A <b>$small$</b> run", "(λ/N) Σ w²", "bias not penalised", "±", "curve.png"):
        assert part in out
    assert "\x1b" not in out
    assert {"config.yaml", "curves.csv", "curve.png", "report.html"} <= set(os.listdir("here"))


@pytest.mark.parametrize(
    "words",
    [
        ["--lambda"],
        ["--lambda", "--seed", "1"],
        ["--lambda", "small.yaml"],
        ["small.yaml", "--lambda", "auto"],
    ],
)
def test_lambda_needs_no_value(cli, small, words):
    status, out, _ = cli("sweep", "--trials", 20, "--no-plots", "--json", *words)
    assert (status, json.loads(out)["candidates"]) == (0, ["lambda"])


def test_a_terminal_gets_whole_words_and_whole_paths(cli, small, monkeypatch):
    folder = "a-long-name" * 5
    words = ("run", small, "--no-plots", "--out", folder)
    piped = cli(*words)[1]
    monkeypatch.setattr(sys.stdout, "isatty", lambda: True)
    monkeypatch.setenv("COLUMNS", "50")
    shown = re.sub(r"\x1b\[[\d;]*m", "", cli(*words)[1])
    assert shown.split() == piped.split()
    assert [line for line in shown.splitlines() if len(line) > 50] == [f"Tables  {folder}"]


def test_a_point_without_errors_is_shown_as_no_fit(cli):
    separable = "data: {type: table, rows: [[0, a], [1, a], [2, b], [3, b]]}\nmodel: {type: linear}"
    Path("c.yaml").write_text(separable)
    out = cli("sweep", "c.yaml", "--lambda", "0,1", "--no-plots")[1]
    assert [line.split() for line in out.splitlines() if "no fit" in line] == [["0", "no", "fit"]]


def test_other_axes(cli):
    cli(
        "sweep",
        "--degree",
        "0..2",
        "--over",
        "n=20,30",
        "--set",
        "noise_variance=1",
        "--no-plots",
        "--out",
        "o",
    )
    curves = overfit.load("o").curves
    assert (curves["degree"].tolist(), curves["n"].tolist()) == ([0, 0, 1, 1, 2, 2], [20, 30] * 3)


def test_overrides_get_a_folder_of_their_own(cli, small):
    for words in ([], ["--set", "n=20"], ["--set", "title=../../x"], ["--set", "title=..,..,x"]):
        cli("run", small, "--no-plots", *words)
    assert len(os.listdir("results")) == 4
    cli("run", small, "--no-plots", "--set", "scale=true")
    assert {"small", "small_n=20", "small_scale=true"} < set(os.listdir("results"))


def test_a_wrong_expectation_exits_1_and_keeps_the_results(cli, small):
    Path(small).write_text(SMALL + "expect: [{metric: eout, value: 5, within: 0.1}]")
    status, out, _ = cli("run", small, "--no-plots")
    assert (status, "FAIL" in out) == (1, True)
    assert overfit.load("results/small").summary["checks"][0]["passed"] is False


@pytest.mark.parametrize(
    "words",
    [
        ["run", "missing.yaml"],
        ["run", "optimal-lamda"],
        ["run", "small.yaml", "--set", "n"],
        ["run", "small.yaml", "--set", "n=-1"],
        ["run", "small.yaml", "--trials", "0"],
        ["run", "small.yaml", "--out", "small.yaml/results"],
        ["run", "small.yaml", "--set", "expect=[{metric: nested, in: selection, above: 0}]"],
        ["sweep"],
        ["sweep", "--lambda", "-1"],
        ["plot", "."],
        ["predict", ".", "small.yaml"],
        ["new", "optimal-lambda", "small.yaml"],
        ["tune", "missing.csv", "--target", "y"],
    ],
    ids=" ".join,
)
def test_bad_input_exits_2_and_writes_nothing(cli, small, words):
    before = files(".")
    status, out, err = cli(*words)
    assert (status, out, err[:7]) == (2, "", "Error: ")
    assert (files("."), os.listdir()) == (before, [small])


def test_the_users_own_config_is_never_replaced(cli):
    Path("config.yaml").write_text(SMALL)
    status, _, err = cli("run", "config.yaml", "--out", ".")
    assert (status, "config.yaml" in err) == (2, True)
    assert files(".") == {Path("config.yaml"): SMALL.encode()}


def test_a_second_run_and_a_redraw_give_the_same_bytes(cli, small):
    figures = "figures=[{file: a.svg}, {file: a.pdf}, {type: fits}]"
    words = ["sweep", small, "--lambda", "0,1,2", "--set", figures, "--out", "o"]
    cli(*words)
    first = files("o")
    cli(*words)
    assert files("o") == first
    Path("o/a.svg").unlink()
    assert cli("plot", "o")[0] == 0
    assert files("o") == first


def test_a_relative_table_is_found_from_any_directory(cli, monkeypatch, tmp_path):
    Path("course").mkdir()
    Path("course/t.csv").write_text("x,y\n0,1\n1,3\n2,4\n")
    Path("course/c.yaml").write_text("data: {type: table, file: t.csv}\nmodel: {type: linear}")
    cli("run", "course/c.yaml", "--no-plots", "--out", "a")
    cli("run", "course/c.yaml", "--no-plots", "--out", "b", "--set", "file=course/t.csv")
    monkeypatch.chdir("course")
    cli("run", "c.yaml", "--no-plots", "--out", "../c")
    assert len({(tmp_path / name / "weights.csv").read_bytes() for name in "abc"}) == 1


def test_list_new_and_schema(cli):
    assert all(name in cli("list")[1] for name in list(demos())[:2])
    assert cli("new", "optimal-lambda")[0] == 0
    assert Path("optimal-lambda.yaml").read_bytes() == demos()["optimal-lambda"].read_bytes()
    assert {"data", "sweep", "expect"} < set(json.loads(cli("schema")[1])["properties"])


def test_a_terminal_without_utf8_gets_lambda_spelt_out(tmp_path, small):
    ascii_only = os.environ | {"PYTHONIOENCODING": "ascii"}
    done = command("run", small, "--no-plots", cwd=tmp_path, env=ascii_only)
    assert (done.returncode, "(lambda/N)" in done.stdout, "+/-" in done.stdout) == (0, True, True)
    assert command("sweep", "--help", cwd=tmp_path, env=ascii_only).returncode == 0


def test_help_imports_nothing_heavy():
    code = "import sys, overfit.cli; print({'numpy', 'pydantic', 'matplotlib'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"


def test_a_notebook_can_complete_names_and_is_told_of_a_value_that_was_not_swept():
    assert {"InputError", "Results", "load", "run", "tune", "register"} < set(dir(overfit))
    assert all(hasattr(overfit, name) for name in dir(overfit))
    with pytest.raises(overfit.InputError, match=r"No row of `curves` has \{'lambda': 7\}"):
        overfit.run("four-lambdas", jobs=1).best({"lambda": 7})
