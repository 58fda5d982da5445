"""A user's own Python file, which registers definitions. Only the command line can name one."""

import sys
import traceback
from importlib.machinery import SourceFileLoader
from importlib.util import module_from_spec, spec_from_loader
from pathlib import Path

import cloudpickle

from overfit.core.errors import InputError


def import_plugin(file: Path) -> None:
    """Run the file as a module. Workers get its classes by value, so they need no copy of it."""
    if not file.is_file():
        raise InputError(f"There is no file {file}. Give --plugin a Python file.")
    loader = SourceFileLoader(f"overfit_plugin_{len(sys.modules)}", str(file.resolve()))
    spec = spec_from_loader(loader.name, loader)
    assert spec
    module = sys.modules[loader.name] = module_from_spec(spec)
    cloudpickle.register_pickle_by_value(module)
    sys.path.append(str(file.resolve().parent))  # as for a script, so that it finds its neighbours
    try:
        loader.exec_module(module)
    except Exception as error:
        frames = traceback.extract_tb(error.__traceback__)
        lines = [frame.lineno for frame in frames if frame.filename == loader.path]
        place = f"{file}:{lines[-1]}" if lines else str(file)
        cause = str(error) if isinstance(error, InputError) else f"It raised {error!r}. Mend that."
        raise InputError(cause, place=place) from error
