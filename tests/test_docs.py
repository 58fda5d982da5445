"""The manual against the code: its examples run, and its references are current."""

import json
import os
import re
import runpy
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import jsonschema
import numpy as np
import pytest
from sklearn import linear_model
from support import run, table

from overfit.config.demos import demos
from overfit.config.yaml import load_yaml
from overfit.core import limits
from overfit.engine.references import column_names
from overfit.workflows.experiment import prepare
from overfit.workflows.plugins import import_plugin

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
# The whole batch runs in `make demos`, and the live page, which never returns, in tests/explore.
# The others need a course's own files or a cluster.
ELSEWHERE = re.compile(r"reproduce( caltech| labs| --no-plots|$)|^explore|--scheduler")

each_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)


def text_of(name):
    return (ROOT / "docs" / name).read_text("utf-8")


@each_page
def test_the_examples_run(page, cli):
    for name in ("in.dta", "out.dta") if "OVERFIT_REFERENCE_DATA" in os.environ else ():
        shutil.copy(Path(os.environ["OVERFIT_REFERENCE_DATA"]) / name, name)
    for language, code in re.findall(r"```(\w+)\n(.*?)```", page.read_text("utf-8"), re.DOTALL):
        if "in.dta" in code and not Path("in.dta").exists():
            pytest.skip("set OVERFIT_REFERENCE_DATA to the folder of published data sets")
        if language in ("yaml", "csv") or re.match(r"# \w+\.py\n", code):
            save_example(language, code)
        elif language == "python":
            exec(code, {})
        for line in re.findall(r"^overfit (.*?)\s*(?:#.*)?$", code, re.MULTILINE):
            if not ELSEWHERE.search(line):
                status, _, errors = cli(*shlex.split(line))
                assert status == 0, f"overfit {line}: {errors}"


def save_example(language, code):
    """A first line of `# NAME` names the file. A whole config must at least load."""
    named = re.match(r"# (\S+\.\w+)\n", code)
    path = Path(named[1] if named else f"example.{language}")
    path.write_text(code[named.end() :] if named else code, "utf-8")
    if language == "yaml" and {"data", "model"} <= load_yaml(path).values.keys():
        for plugin in Path().glob(f"{path.stem}.py"):
            import_plugin(plugin)
        assert prepare(path).size > 0


@each_page
def test_links_lead_somewhere(page):
    for target, anchor in re.findall(
        r"\]\((?!http)([^)#]*)(?:#([^)]*))?\)", page.read_text("utf-8")
    ):
        linked = page.parent / target if target else page
        assert linked.exists()
        if anchor:
            headings = re.findall(r"^#+ (.*)", linked.read_text("utf-8"), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", h.lower()).replace(" ", "-") for h in headings]


def test_the_generated_references_are_current():
    for path, text in runpy.run_path(str(ROOT / "scripts" / "reference.py"))["pages"]().items():
        assert path.read_text("utf-8") == text, "run `python scripts/reference.py`"


def test_every_limit_is_stated():
    stated = re.findall(r"^\| .* \| ([\d,]+|1e\+\d+) \|$", text_of("config.md"), re.MULTILINE)
    assert sorted(stated) == sorted(f"{v:,}" for name, v in vars(limits).items() if name.isupper())


def test_every_column_is_defined():
    names = {name for table in ("curves", "selection", "weights") for name in column_names(table)}
    assert {name for name in names if f"`{name}`" not in text_of("results.md")} == set()


def test_the_schema_takes_every_demo_and_example(cli):
    validator = jsonschema.Draft202012Validator(json.loads(cli("schema")[1]))
    configs = [load_yaml(path).values for path in demos().values()]
    for page in (page for page in PAGES if page.name != "extending.md"):
        for code in re.findall(r"```yaml\n(.*?)```", page.read_text("utf-8"), re.DOTALL):
            Path("example.yaml").write_text(code, "utf-8")
            configs += [] if "runs-on" in code else [load_yaml(Path("example.yaml")).values]
    assert [error.message for config in configs for error in validator.iter_errors(config)] == []
    for wrong in ({"trails": 5}, {"model": {"type": "polynomial", "hidden": 3}}, {"seed": "x"}):
        assert not validator.is_valid(wrong)


def test_the_table_of_penalties_holds_in_scikit_learn():
    rng, lam, ratio = np.random.default_rng(0), 3.0, 0.4
    x = rng.normal(size=(50, 3))
    y = x @ [1, 0.1, -0.5] + rng.normal(size=50)
    rows = re.findall(r"^\| `(\w+)` \|.*\| (`.*`) \|$", text_of("methods.md"), re.MULTILINE)
    tried = 0
    for kind, calls in rows:
        for call in re.findall("`(.*?)`", calls):
            code = re.sub(r"(?<=[2λ])(?=[λN(])", "*", call.replace("−", "-"))
            peer = eval(code, vars(linear_model) | {"λ": lam, "N": 50, "r": ratio})
            target = y > 0 if "Logistic" in call else y
            peer.set_params(tol=1e-10, max_iter=100_000).fit(x, target)
            ours = run(
                data=table(x, target),
                model={"type": "linear", "scale": False}
                | ({"loss": "cross_entropy"} if "Logistic" in call else {}),
                regularizer={"type": kind, "lambda": lam}
                | ({"l1_ratio": ratio} if kind == "elastic_net" else {}),
            )
            assert ours.weights["weight"][1:] == pytest.approx(peer.coef_.ravel(), abs=1e-5)
            tried += 1
    assert tried == 5


def test_the_recipe_for_a_course_works_in_a_new_clone(cli, tmp_path, monkeypatch):
    [recipe] = re.findall(r"```sh\n([^`]*git add[^`]*)```", text_of("ci.md"))
    script = recipe.replace("overfit ", f"{sys.executable} -m overfit ")
    git = "git -c user.name=a -c user.email=a@example.com"
    Path("first/labs").mkdir(parents=True)
    shutil.copy(demos()["four-lambdas"], "first/labs")
    for folder, steps in (
        (
            "first",
            f"git init -q; {script}git add labs; {git} commit -qm labs; git clone -q . ../new",
        ),
        ("new", script),
    ):
        subprocess.run(["sh", "-ec", steps], cwd=folder, check=True, capture_output=True)
    monkeypatch.chdir("new")
    assert cli("reproduce", "labs", "--against", "expected", "--no-plots")[0] == 0
