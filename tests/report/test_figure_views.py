"""What a figure keeps in view, and that it compares like with like."""

import numpy as np
import pytest
import yaml
from matplotlib.collections import QuadMesh
from numpy.testing import assert_allclose
from support import run

from overfit.config.schema import Figure as Entry
from overfit.report.figures import draw
from overfit.report.figures.text import width, wrap

CONFIGS = yaml.safe_load("""
runge:
  trials: 200
  data: {type: function, formula: 1/(1+25*x^2), n: 25, noise_variance: 0.02}
  model: {type: polynomial, degree: 12}
  sweep: {lambda: "1e-4:100:25"}
network:
  trials: 3
  data: {type: function, formula: sin(pi*x), n: 16, noise_variance: 0.5}
  model: {type: network, hidden: 12}
  training: {epochs: 300, check_every: 20, learning_rate: 0.05}
  validation: {method: holdout, size: 6}
  sweep: {lambda: [0, 0.01, 0.1]}
degrees:
  trials: 20
  data: {type: function, formula: sin(2*pi*x), noise_variance: 0.2}
  model: {type: polynomial}
  regularizer: {lambda: 0.001}
  sweep: {degree: 0..12, n: "20:110:10"}
""")


@pytest.fixture(scope="module")
def runge():
    return run(CONFIGS["runge"])


@pytest.fixture(scope="module")
def network():
    return run(CONFIGS["network"])


def test_shading_between_curves_leaves_their_view_alone(runge):
    plain, shaded = (
        runge.figure(x="dof", y=["ein", "eout"], **keys).axes[0].get_ylim()
        for keys in ({}, {"shade": {"between": ["ein", "eout"]}})
    )
    assert shaded == plain


def test_the_view_follows_the_part_within_xlimits(runge):
    low, high = runge.figure(y="eout", xlimits=[0.05, 5]).axes[0].get_ylim()
    seen = runge.curves["eout"][(runge.curves["lambda"] > 0.05) & (runge.curves["lambda"] < 5)]
    assert low < seen.min() and seen.max() < high < low + 1.5 * np.ptp(seen)


def test_a_vertical_line_is_in_view_unless_xlimits_say_otherwise(runge):
    assert 500 < runge.figure(lines={"x": 500}).axes[0].get_xlim()[1] < 1000
    assert runge.figure(lines={"x": 500}, xlimits=[1, 10]).axes[0].get_xlim() == (1, 10)


def test_a_value_stays_on_the_line_of_its_name():
    wide = width("the lowest dof = 6.", "small")
    assert wrap("the lowest dof = 6.93", wide, "small") == "the lowest\ndof = 6.93"


def test_a_gif_along_lambda_marks_the_network_that_it_shows(network):
    canvas = draw(network, Entry(x="lambda", y="eout", file="a.gif"))
    (marker,) = (line for line in canvas.figure.axes[0].lines if line.get_label() == "now")
    for show, row in zip(canvas.frames, network.curves.where(epoch=300).rows(), strict=True):
        show()
        assert_allclose(marker.get_xydata(), [[row["lambda"], row["eout"]]])


def test_rival_fits_are_shown_at_the_same_epoch(network):
    assert network.selection["epoch"][0] < 300
    for axes, value in zip(
        network.figure(type="fits", by="lambda").axes, [0, 0.01, 0.1], strict=True
    ):
        (fit,) = (line for line in axes.lines if line.get_label() == "fit")
        assert_allclose(
            fit.get_ydata(), network.fits.where(epoch=300, **{"lambda": value})["fit_1"]
        )


def test_a_heat_map_has_cells_where_nothing_lies_between_the_values():
    results = run(CONFIGS["degrees"])
    (cells,) = results.figure(type="heatmap").axes[0].collections
    assert isinstance(cells, QuadMesh)
    assert_allclose(cells.get_array(), [results.curves.where(degree=d)["eout"] for d in range(13)])
