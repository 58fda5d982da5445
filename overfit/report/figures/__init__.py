"""The figures of a run, drawn from its saved tables."""

import os
import sys
from contextlib import suppress

# Importing matplotlib fails if MPLBACKEND names a backend that is not installed, as it may under
# `!overfit` in Jupyter. We need none, and pass a good one on for the user's own plots.
if "matplotlib" not in sys.modules and (_backend := os.environ.pop("MPLBACKEND", "")):
    try:
        import matplotlib
    finally:
        os.environ["MPLBACKEND"] = _backend
    with suppress(ValueError):
        matplotlib.rcParams["backend"] = _backend

from overfit.report.figures.drawing import check_looks, checked, draw, draw_figures, drawn, render

__all__ = ["check_looks", "checked", "draw", "draw_figures", "drawn", "render"]
