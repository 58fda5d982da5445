import json
import shutil
from pathlib import Path
from xml.etree import ElementTree

import pytest
import yaml

from overfit.config.demos import demos
from overfit.workflows import experiment
from overfit.workflows.reproduce import find_configs

SMALL = {
    "trials": 200,
    "data": {"type": "legendre", "order": 3, "n": 12, "noise_variance": 0.2},
    "model": {"type": "polynomial", "degree": 5},
    "sweep": {"lambda": [0.1, 1, 10]},
}
ROWS = SMALL | {
    "trials": 1,
    "data": {"type": "table", "rows": [[x, x * x % 7] for x in range(20)]},
    "validation": {"method": "kfold", "folds": 4, "nested": 0},
}
HOLDS = {"metric": "eout", "at": {"lambda": 1}, "below": 5}
FAILS = {"metric": "eout", "at": {"lambda": 1}, "above": 5, "claim": "Too bold"}


def write(file, config=SMALL, **keys):
    Path(file).parent.mkdir(parents=True, exist_ok=True)
    Path(file).write_text(yaml.safe_dump(config | keys))
    return file


@pytest.fixture
def reproduce(cli):
    return lambda *arguments: cli("reproduce", *arguments, "--no-plots", "--jobs", 1)


def test_the_scorecard_keeps_the_kinds_of_claim_apart(reproduce):
    published = HOLDS | {"source": "[red]A <b>book</b> | $5$", "claim": "Bell\x07 & more"}
    write("a.yaml", expect=[HOLDS, published, published | {"printed": 7}])
    status, out, _ = reproduce("a.yaml", "--junit", "ci/report.xml")
    assert status == 0
    assert "[red]A <b>book</b> | $5$" in out and "printed 7" in out
    assert "\x1b" not in out and "\x07" not in out
    markdown = Path("results/scorecard.md").read_text(encoding="utf-8")
    assert markdown.count("\n## ") == 3
    assert r"\[red\]A \<b\>book\</b\> \| \$5\$" in markdown
    groups = [case.get("classname") for case in ElementTree.parse("ci/report.xml").iter("testcase")]
    assert groups == ["a", "a.finding", "a.published", "a.misprint"]


def test_no_config_stops_the_others(reproduce):
    write("course/a.yaml", trials=-1)
    write("course/b.yaml", expect=[FAILS])
    write("course/c.yaml", expect=[HOLDS])
    status, out, errors = reproduce("course", "--junit", "report.xml")
    assert status == 2 and "Error: a: " in errors and "FAIL  Too bold" in out
    assert Path("results/c/curves.csv").exists() and not Path("results/a").exists()
    counts = ElementTree.parse("report.xml").getroot().attrib
    assert (counts["errors"], counts["failures"]) == ("1", "1")
    assert reproduce("course/b.yaml", "course/c.yaml", "--junit", "report.xml")[0] == 1


def test_not_even_a_fault_of_ours_stops_the_others(reproduce, monkeypatch):
    checks = experiment.run_checks
    monkeypatch.setattr(
        experiment, "run_checks", lambda r: checks(r) if r.summary["seed"] else 1 / 0
    )
    status, _, errors = reproduce(write("a.yaml"), write("b.yaml", seed=1))
    assert status == 2 and "ZeroDivisionError" in errors and Path("results/b").exists()


def test_a_batch_gets_an_index_and_leaves_other_files_alone(cli):
    write("results/README.md")
    write("a #1.yaml", title="<i>A</i>", figures=[{"file": "a.pdf"}, {"file": "b.svg"}])
    write("b.yaml", figures=[{"type": "contours"}])
    status, _, errors = cli("reproduce", "b.yaml", "a #1.yaml", "--jobs", 1)
    assert status == 2 and "figures.0" in errors
    index = Path("results/index.html").read_text(encoding="utf-8")
    for part in ("&lt;i&gt;A", 'href="a%20%231/report.html"', 'src="a%20%231/b.svg"'):
        assert part in index
    assert Path("results/a #1/report.html").exists() and Path("results/README.md").exists()


def test_namesakes_and_overrides_get_folders_of_their_own(reproduce):
    files = [write("one/hw.yaml"), write("two/hw.yaml"), write("two/HW.yml"), "one"]
    status, out, _ = reproduce(*files, "--seed", 3, "--json")
    folders = [Path(run["folder"]).name for run in json.loads(out)["runs"]]
    assert status == 0 and folders == ["one-hw_seed=3", "two-hw_seed=3", "two-HW-2_seed=3"]


def test_a_search_passes_over_results_and_hidden_folders(reproduce):
    reproduce(write("a.yaml"))
    write(".github/workflows/ci.yml")
    assert list(find_configs(["."])) == ["a"]


def test_demos_are_found_by_name_and_by_folder():
    assert list(find_configs([])) == list(demos())
    name, file = next(iter(demos().items()))
    assert set(find_configs([file.parent.name, name]).values()) == set(file.parent.glob("*.yaml"))


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["caltek"], "Did you mean 'caltech'?"),
        (["missing.yaml"], "There is no file"),
        (["a.yaml", "--junit", "a.yaml"], "not a JUnit report"),
        (["a.yaml", "--junit", "a.yaml/report.xml"], "Cannot write the report"),
        (["a.yaml", "--against", "nowhere"], "no saved results"),
        (["a.yaml", "--set", "n=0"], "Error: a: "),
    ],
)
def test_bad_input_writes_nothing(reproduce, arguments, message):
    before = Path(write("a.yaml")).read_bytes()
    status, _, errors = reproduce(*arguments)
    assert status == 2 and message in errors
    assert list(Path().iterdir()) == [Path("a.yaml")] and Path("a.yaml").read_bytes() == before


@pytest.mark.parametrize("config", [SMALL, ROWS, SMALL | {"trials": 2}])
@pytest.mark.parametrize("bare", [False, True])
def test_another_seed_moves_nothing(reproduce, config, bare):
    reproduce(write("a.yaml", config), "--out", "saved")
    if bare:
        Path("saved/a/summary.json").unlink()
    status, out, _ = reproduce("a.yaml", "--against", "saved", "--seed", 1, "--trials", 30)
    assert status == 0 and "1 of 1 unchanged" in out


def test_saved_results_are_read_before_they_are_replaced(reproduce):
    reproduce(write("a.yaml"))
    write("a.yaml", data=SMALL["data"] | {"noise_variance": 0.6})
    status, out, _ = reproduce("a.yaml", "--against", "results", "--junit", "report.xml")
    assert status == 1 and "curves.csv: eout moved in" in out
    assert "eout moved" in ElementTree.parse("report.xml").find(".//failure").text
    assert reproduce("a.yaml", "--against", "results")[0] == 0


def test_on_given_rows_a_change_far_inside_the_error_bar_is_caught(reproduce):
    reproduce(write("a.yaml", ROWS), "--out", "saved")
    rows = [[0, 0.01], *ROWS["data"]["rows"][1:]]
    write("other.yaml", ROWS, data={"type": "table", "rows": rows})
    status, out, _ = reproduce("other.yaml", "--against", "saved/a", "--seed", 5)
    assert status == 1 and "selection.csv: eval moved" in out


def test_a_config_without_saved_results_fails_the_comparison(reproduce):
    reproduce(write("a.yaml"), "--out", "saved")
    status, out, _ = reproduce("a.yaml", write("b.yaml"), "--against", "saved")
    assert status == 1 and "no saved results" in out and "1 of 2 unchanged" in out


def test_results_of_a_newer_format_are_refused_and_kept(reproduce):
    reproduce(write("a.yaml"))
    summary = Path("results/a/summary.json")
    summary.write_text(json.dumps({"format": 99}))
    status, _, errors = reproduce("a.yaml", "--against", "results")
    assert status == 2 and "format 99" in errors and "Upgrade" in errors
    assert json.loads(summary.read_text()) == {"format": 99}


def test_a_batch_in_the_folder_of_a_run_leaves_that_run(cli, reproduce):
    cli("run", write("a.yaml"), "--no-plots", "--out", "here", "--jobs", 1)
    shutil.copy("here/curves.csv", "before.csv")
    assert reproduce("a.yaml", "--out", "here", "--against", "here")[0] == 0
    assert Path("here/curves.csv").read_bytes() == Path("before.csv").read_bytes()
