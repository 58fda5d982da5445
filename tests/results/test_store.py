import json

import numpy as np
import pytest

from overfit.core.errors import InputError
from overfit.core.table import Table, column
from overfit.results import store
from overfit.results.folder import publish
from overfit.results.results import FORMAT, Results


def example(**changes):
    fields = {
        "config": {"title": "λ", "sweep": {"lambda": [0.0, 1e-5]}},
        "summary": {"format": FORMAT, "name": "example", "warnings": []},
        "curves": Table(variant=column(["1", "2"]), eval=np.full(2, np.nan)),
        "weights": Table(term=column(["1"]), weight=np.array([-0.1], np.float32)),
        "model": {"format": FORMAT, "weights": [0.1, -2.0]},
    }
    return Results(**fields | changes)


@pytest.fixture
def folder(tmp_path):
    publish(tmp_path / "run", store.contents(example()))
    return tmp_path / "run"


def test_only_what_applies_is_saved():
    names = set(store.contents(example(model=None)))
    assert names == {"config.yaml", "curves.csv", "weights.csv", "summary.json"}
    assert set(store.contents(example())) <= set(store.NAMES)


def test_loading_gives_back_what_was_saved(folder):
    loaded, saved = store.load(folder), example()
    assert (loaded.config, loaded.summary) == (saved.config, saved.summary)
    assert (loaded.model, loaded.folder) == (saved.model, folder)
    assert loaded.curves["variant"].tolist() == ["1", "2"]
    assert loaded.curves["eval"].dtype == float
    assert loaded.weights.rows() == saved.weights.rows()
    assert loaded.selection == {}
    assert store.contents(loaded) == store.contents(saved)


def test_the_summary_is_strict_json():
    summary = {"best": [{"eout": np.inf, "eval": np.float32("nan"), "n": np.int64(3)}]}
    saved = json.loads(store.contents(example(summary=summary))["summary.json"])
    assert saved["best"] == [{"eout": None, "eval": None, "n": 3}]
    assert saved["format"] == FORMAT


def test_a_users_file_is_not_taken_for_a_result(folder):
    publish(folder, store.contents(example(model=None)))
    (folder / "points.csv").write_text("x\n1\n")
    (folder / "model.json").write_text("{}")
    loaded = store.load(folder)
    assert (loaded.points, loaded.model) == ({}, None)


def test_a_copy_without_hidden_files_loads(tmp_path):
    for name, data in store.contents(example()).items():
        (tmp_path / name).write_bytes(data)
    assert store.load(tmp_path).curves.size == 2


@pytest.mark.parametrize(
    ("name", "message"),
    [("absent", "no such folder"), ("run/curves.csv", "not a folder"), (".", "no summary.json")],
)
def test_other_paths_are_refused(folder, name, message):
    with pytest.raises(InputError, match=message):
        store.load(folder.parent / name)


@pytest.mark.parametrize("name", ["config.yaml", "curves.csv", "model.json"])
def test_a_missing_file_is_named(folder, name):
    (folder / name).unlink()
    with pytest.raises(InputError, match=f"{name}: Cannot read"):
        store.load(folder)


@pytest.mark.parametrize(
    ("name", "data", "message"),
    [
        ("summary.json", b'{"format": 99}', "format 99.*Upgrade"),
        ("model.json", b'{"format": 99}', "format 99.*Upgrade"),
        ("summary.json", b"[1]", "did not write"),
        ("summary.json", b'{"format": "csv"}', "did not write"),
        ("summary.json", b'{"format": 1}', "damaged"),
        ("summary.json", b'{"form', "damaged"),
        ("curves.csv", b"", "empty"),
        ("curves.csv", b"\xff", "damaged"),
        ("curves.csv", b"variant,eval\n1,\n", "1 rows, not 2"),
        ("curves.csv", b"variant,eval\n1,\n2\n", "shorter"),
        ("curves.csv", b'variant,eval\n1,\n"2', "damaged"),
        ("curves.csv", b"variant,eval\n1,\n2,x\n", "damaged"),
        ("curves.csv", b"variant,ein\n1,\n2,\n", "should be variant, eval"),
    ],
)
def test_a_damaged_foreign_or_newer_file_is_named(folder, name, data, message):
    (folder / name).write_bytes(data)
    with pytest.raises(InputError, match=f"{name}: .*{message}"):
        store.load(folder)
