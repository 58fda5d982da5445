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
def downloads(tmp_path_factory):
    return tmp_path_factory.mktemp("downloads")


@pytest.fixture(scope="module")
def browser(downloads):
    """Chromium, or with OVERFIT_BROWSER=firefox the Firefox on the PATH.

    Playwright 1.58 can drive Firefox ESR 153. 1.66 sends it a command that it does not know.
    """
    name, options = os.environ.get("OVERFIT_BROWSER", "chromium"), {}
    if not (program := shutil.which(name)):
        pytest.skip(f"there is no {name} on the PATH")
    if name == "firefox":
        # Playwright is told neither of its downloads nor of a page that comes from its cache.
        own = {"browser.download.dir": str(downloads), "browser.download.folderList": 2}
        own["browser.sessionhistory.max_total_viewers"] = 0
        options = {"channel": "moz-firefox", "firefox_user_prefs": own}
    with pytest.importorskip("playwright.sync_api").sync_playwright() as playwright:
        launch = getattr(playwright, name).launch
        yield launch(executable_path=program, downloads_path=downloads, **options)


@pytest.fixture
def download(browser, downloads, tmp_path):
    """Presses a button, and gives the file of this name that it saves."""

    def download(page, button, name):
        if browser.browser_type.name == "chromium":
            with page.expect_download() as event:
                page.click(button)
            event.value.save_as(downloads / event.value.suggested_filename)
        else:
            page.click(button)
            for _ in range(100):
                if (downloads / name).exists() and (downloads / name).stat().st_size:
                    break
                page.wait_for_timeout(100)
        return (downloads / name).rename(tmp_path / name)

    return download
