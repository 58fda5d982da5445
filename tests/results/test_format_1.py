"""Saved runs of format 1, which every release must open. Never regenerate them."""

import csv
import shutil
from pathlib import Path

import pytest

import overfit

FIXTURES = Path(__file__).parent.parent / "fixtures" / "format-1"
each_run = pytest.mark.parametrize("name", sorted(path.name for path in FIXTURES.iterdir()))
HOUSES = "size,age,town\n55,10,north\n42,30,south\n"


@pytest.fixture
def saved(tmp_path, name):
    return shutil.copytree(FIXTURES / name, tmp_path / "saved")


@each_run
def test_it_loads_whole(saved):
    results = overfit.load(saved)
    for file in saved.glob("*.csv"):
        header, *rows = csv.reader(file.read_text("utf-8").splitlines())
        table = getattr(results, file.stem)
        assert (list(table), table.size) == (header, len(rows))
    assert (results.model is not None) == (saved / "model.json").exists()
    assert results.best() in results.summary["best"]


@each_run
def test_plot(cli, saved):
    assert cli("plot", saved)[0] == 0
    assert (saved / "curve.png").read_bytes().startswith(b"\x89PNG")


@pytest.mark.parametrize(
    ("name", "rows", "column", "expected"),
    [
        ("polynomial", "x\n2.5\n", "prediction", [3.281994]),
        ("network", HOUSES, "prediction", [5.845954, 2.268929]),
        ("ensemble", HOUSES, "prediction", [5.062665, 2.894039]),
        ("two-classes", HOUSES, "p(yes)", [0.743132, 0.1416873]),
        ("three-classes", HOUSES, "p(low)", [0.1278274, 0.613677]),
    ],
)
def test_it_predicts_as_it_did(cli, saved, rows, column, expected):
    Path("new.csv").write_text(rows)
    status, out, _ = cli("predict", saved, "new.csv")
    found = [float(row[column]) for row in csv.DictReader(out.splitlines())]
    assert (status, found) == (0, pytest.approx(expected))


@pytest.mark.parametrize("name", ["two-classes"])
def test_it_neither_fills_gaps_nor_ignores_case(cli, saved):
    Path("new.csv").write_text("size,age,town\n55,,north\n55,10,North\n")
    gap, unseen = csv.DictReader(cli("predict", saved, "new.csv")[1].splitlines())
    assert (gap["prediction"], gap["warning"]) == ("", "missing value in column age")
    assert unseen["warning"] == "unseen category 'North' in column town"


@each_run
def test_its_config_still_gives_its_numbers(cli, saved):
    assert cli("reproduce", saved / "config.yaml", "--against", saved, "--no-plots")[0] == 0
