"""numba is loaded only where it is needed, and compiles only once."""

import os
import subprocess
import sys

import pytest

CALLEE = """
from overfit.models.compiled import compiled

@compiled
def answer():
    return {}
"""
CALLER = """
__name__ = "overfit.caller"
import sys
sys.modules[__name__] = sys.modules["caller"]
from callee import answer, compiled

@compiled(fastmath=True)
def twice():
    return 2 * answer()
"""


def python(code, folder, **environment):
    kept = {name: value for name, value in os.environ.items() if name != "NUMBA_CACHE_DIR"}
    options = {"cwd": folder, "capture_output": True, "text": True, "check": True}
    done = subprocess.run([sys.executable, "-B", "-c", code], env=kept | environment, **options)
    return done.stdout.strip(), done.stderr.count("Compiling")


@pytest.fixture
def twice(tmp_path):
    """Runs two compiled functions in a new process: the result, and how often it said so."""
    (tmp_path / "callee.py").write_text(CALLEE.format(1))
    (tmp_path / "caller.py").write_text(CALLER)
    code = "import caller; print(caller.twice())"
    return lambda cache="cache": python(code, tmp_path, XDG_CACHE_HOME=str(tmp_path / cache))


def test_it_compiles_once_and_again_when_a_callee_changes(twice, tmp_path):
    assert [twice(), twice()] == [("2", 1), ("2", 0)]
    (tmp_path / "callee.py").write_text(CALLEE.format(2))
    assert twice() == ("4", 1)


@pytest.mark.skipif(sys.platform != "linux", reason="moves the user's cache by XDG_CACHE_HOME")
def test_an_installation_that_cannot_be_written_to(twice, tmp_path):
    (tmp_path / "__pycache__").touch()  # a file in the way stops even root
    assert [twice(), twice()] == [("2", 1), ("2", 0)]
    assert twice(cache="__pycache__") == ("2", 1)


def test_ridge_does_not_load_numba(tmp_path):
    code = "import sys, overfit; overfit.run('optimal-lambda', trials=3, jobs=1)"
    assert python(f"{code}; print('numba' in sys.modules)", tmp_path) == ("False", 0)
