import os
import re
import shutil
import sys
from pathlib import Path

import pytest
from hypothesis import settings

from overfit.cli import main
from overfit.config.keys import FAMILIES
from overfit.engine.metrics import Metric
from overfit.models.losses import ErrorMeasure
from overfit.workflows.plugins import import_plugin

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


@pytest.fixture(autouse=True)
def only_our_definitions():
    """What one test registers, no other sees."""
    yield
    for family in (*FAMILIES.values(), Metric, ErrorMeasure):
        for name in [name for name, kind in family.registry.items() if not kind.is_ours()]:
            del family.registry[name]


@pytest.fixture
def documented_plugins(tmp_path):
    """Registers the examples of docs/extending.md."""
    page = (Path(__file__).parent.parent / "docs" / "extending.md").read_text("utf-8")
    for name, code in re.findall(r"```python\n# (\w+\.py)\n(.*?)```", page, re.DOTALL):
        (tmp_path / name).write_text(code, "utf-8")
        import_plugin(tmp_path / name)


@pytest.fixture
def reference_data():
    """The folder of published data sets, which the project may not redistribute."""
    folder = os.environ.get("OVERFIT_REFERENCE_DATA")
    if not folder:
        pytest.skip("set OVERFIT_REFERENCE_DATA to the folder of published data sets")
    return Path(folder)


@pytest.fixture
def cli(tmp_path, monkeypatch, capsys):
    """Runs the command line in an empty folder, and gives its status, output and errors."""

    def cli(*arguments):
        monkeypatch.setattr(sys, "argv", ["overfit", *map(str, arguments)])
        with pytest.raises(SystemExit) as stopped:
            main()
        return stopped.value.code, *capsys.readouterr()

    monkeypatch.chdir(tmp_path)
    return cli


@pytest.fixture(scope="module")
def browser():
    """Chromium, or with OVERFIT_BROWSER=firefox the Firefox on the PATH."""
    name = os.environ.get("OVERFIT_BROWSER", "chromium")
    if not (program := shutil.which(name)):
        pytest.skip(f"there is no {name} on the PATH")
    with pytest.importorskip("playwright.sync_api").sync_playwright() as playwright:
        channel = {"channel": "moz-firefox"} if name == "firefox" else {}
        yield getattr(playwright, name).launch(executable_path=program, **channel)
