"""The numbers that figures draw, read back from matplotlib's artists."""

from dataclasses import replace
from functools import cache

import numpy as np
import pytest
import yaml
from matplotlib.text import Text
from numpy.testing import assert_allclose, assert_array_equal

import overfit
from overfit.core.errors import InputError
from overfit.core.table import Table
from overfit.report.figures import draw_figures
from overfit.report.figures.scales import Scale
from overfit.report.figures.text import number, spread_out

CONFIGS = yaml.safe_load("""
ridge:
  trials: 200
  data: {type: legendre, order: 15, n: 20}
  model: {type: polynomial, degree: 15}
  validation: {method: loo}
  sweep: {noise_variance: [0.1, 0.5], lambda: [0, 0.001, 0.01, 0.1, 1, 10, 100]}
lasso:
  trials: 20
  data: {type: linear, inputs: 5, informative: 2, n: 20, noise_variance: 0.5}
  model: {type: linear}
  compare:
    plain: {}
    L2: {regularizer.type: l2, sweep: {lambda: "0.1:100:10"}}
    L1: {regularizer.type: l1, sweep: {lambda: "0.1:100:10"}}
tuned:
  seed: 5
  trials: 5
  data:
    type: table
    rows: [[1, 3, 11], [2, 1, 19], [3, 4, 32], [4, 1, 41], [5, 5, 48], [6, 9, 61], [7, 2, 69]]
  model: {type: linear}
  validation: {folds: 3, nested: 0}
  compare:
    constant: {terms: 0}
    L2: {regularizer.type: l2, sweep: {lambda: "1e-5:1:31"}}
    L1: {regularizer.type: l1, sweep: {lambda: "1e-4:10:31"}}
degrees:
  trials: 50
  data: {type: legendre, order: 5, n: 30}
  model: {type: polynomial, degree: 2}
  baseline: {degree: 2}
  sweep: {degree: [2, 6], n: "15:75:7", noise_variance: "0:3:7"}
sine:
  trials: 200
  bias_variance: true
  data: {type: function, formula: sin(pi*x), n: 2}
  model: {type: polynomial, degree: 1}
  sweep: {degree: [0, 1]}
network:
  trials: 2
  data: {type: function, formula: sin(pi*x), n: 16, noise_variance: 0.5}
  model: {type: network, hidden: 12}
  training: {epochs: 300, check_every: 20, learning_rate: 0.05}
  validation: {method: holdout, size: 6}
gap:
  trials: 60
  data: {type: moons}
  model: {type: linear}
  regularizer: {lambda: 0.01}
  sweep: {n: [10, 20, 50, 100, 200, 500, 1000, 2000]}
learning:
  trials: 50
  data: {type: linear, inputs: 5, noise_variance: 0.5}
  model: {type: linear}
  sweep: {n: [12, 15, 20, 30, 50, 80]}
  compare: {quiet: {noise_variance: 0.1}, loud: {}}
fine:
  trials: 5
  data: {type: legendre, order: 5}
  model: {type: polynomial, degree: 3}
  sweep: {n: "20:65:10", noise_variance: "0:3:10"}
flowers:
  data:
    type: table
    columns: [the sepal length of the flower in cm, the sepal width of the flower in cm, z, y]
    rows: [[0, 1, 9, a], [1, 0, 8, b], [2, 5, 1, c], [3, 1, 0, b], [0, 2, 4, a], [3, 4, 4, c]]
  model: {type: linear}
  sweep: {lambda: "0.1:10:5"}
budget:
  trials: 1
  data: {type: linear, inputs: 2, n: 20, correlation: 0.5, noise_variance: 0.3}
  model: {type: linear}
  regularizer: {budget: 0.2}
  compare: {ball: {regularizer.type: l2}, diamond: {regularizer.type: l1}}
""")


@cache
def computed(name):
    return overfit.run(CONFIGS[name], jobs=1)


def drawn(name, *figures):
    results = computed(name)
    return draw_figures(
        replace(results, config=results.config | {"figures": list(figures) or None})
    )


def panels(name, **figure):
    return computed(name).figure(**figure).axes


def line(axes, label):
    """The x and y of the first line whose label starts so."""
    return next(a for a in axes.lines if a.get_label().startswith(label)).get_xydata().T


def test_a_line_has_its_rows_a_band_of_one_standard_error_and_its_minimum_marked():
    (axes,) = panels("ridge", x="lambda", y="eout", by="noise_variance")
    rows = computed("ridge").curves.where(noise_variance=0.1)
    x, y = line(axes, "σ² = 0.1")
    assert_array_equal(x, rows["lambda"][1:])
    assert_allclose(y, rows["eout"][1:])
    band = np.vstack([path.vertices for path in axes.collections[0].get_paths()])
    edges = np.unique(band[band[:, 0] == 10, 1])
    assert_allclose(edges, rows["eout"][5] + np.array([-1, 1]) * rows["eout_se"][5])
    best = computed("ridge").best({"noise_variance": 0.1})
    assert_allclose(line(axes, "lowest").ravel(), [best["lambda"], best["eout"]])


def test_zero_stands_beside_a_log_axis_and_its_huge_mean_is_marked_at_the_edge():
    (axes,) = panels("ridge", x="lambda", y="eout", at={"noise_variance": 0.5})
    eout = computed("ridge").curves.where(noise_variance=0.5)["eout"]
    across = axes.transData.transform([(x, 1) for x in (0, 0.001, 0.01, 0.1, 100)])[:, 0]
    assert_allclose(np.diff(across)[1:], np.diff(across)[1] * np.array([1, 1, 3]))
    assert {"0", "0.001"} <= {tick.get_text() for tick in axes.get_xticklabels()}
    assert axes.get_xlim()[0] < 0 and across[1] - across[0] > 30
    assert axes.get_ylim()[1] < eout[0] / 1000
    assert_allclose(line(axes, "unstable")[:, 0], [0, axes.get_ylim()[1]])


def test_a_far_level_calls_for_a_log_axis_and_a_table_has_its_choices_written():
    (axes,) = panels("tuned", x="lambda")
    assert axes.get_yscale() == "log"
    chosen = [computed("tuned").selection.where(variant=v)["lambda"].item() for v in ("L2", "L1")]
    assert chosen != [computed("tuned").best({"variant": v})["lambda"] for v in ("L2", "L1")]
    written = [text.get_text() for text in axes.texts if "λ" in text.get_text()]
    assert written == [f"λ = {number(value)}" for value in chosen]


def test_the_choice_of_validation_is_marked():
    (axes,) = panels("ridge", x="lambda", at={"noise_variance": 0.5})
    choice = computed("ridge").selection.where(noise_variance=0.5)
    assert_array_equal(line(axes, "validation's choice")[0], choice["lambda"])


@pytest.mark.parametrize(
    ("figure", "column"),
    [
        ({"y": "eout"}, "eout"),
        ({"y": "lambda"}, "lambda"),
        ({"y": "eout", "in": "curves"}, "eout_best"),
    ],
)
def test_an_open_candidate_is_settled_by_validation_or_else_at_its_best(figure, column):
    (axes,) = panels("ridge", x="noise_variance", **figure)
    assert_allclose(axes.lines[0].get_ydata(), computed("ridge").selection[column])


def test_best_pins_a_key_under_each_condition():
    (axes,) = panels("ridge", x="noise_variance", y="eout - ein", at={"lambda": "best"})
    rows = computed("ridge").summary["best"]
    assert_allclose(axes.lines[0].get_ydata(), [row["eout"] - row["ein"] for row in rows])


def test_a_variant_without_the_axis_is_a_level_line():
    (axes,) = panels("lasso", x="lambda", y="eout")
    plain = computed("lasso").curves.where(variant="plain")
    assert_allclose(line(axes, "plain")[1], plain["eout"][0])


def test_variants_are_dots_in_the_order_of_at_and_keep_those_without_a_pinned_key():
    (axes,) = panels("lasso", x="variant", y="eout", at={"variant": ["L1", "plain"], "lambda": 1})
    curves = computed("lasso").curves
    wanted = [curves.where(variant="L1", **{"lambda": 1}), curves.where(variant="plain")]
    assert [tick.get_text() for tick in axes.get_xticklabels()] == ["L1", "plain"]
    assert_allclose(axes.lines[0].get_ydata(), [rows["eout"][0] for rows in wanted])


def test_a_measured_x_follows_the_swept_key():
    (axes,) = panels("lasso", x="dof", y="eout", at={"variant": "L2"})
    rows = computed("lasso").curves.where(variant="L2")
    assert_allclose(axes.lines[0].get_xydata().T, [rows["dof"], rows["eout"]])


def test_measures_in_different_units_get_a_panel_each():
    error, count = panels("lasso", x="lambda", y=["eout", "nonzero"])
    assert_allclose(line(count, "L1")[1], computed("lasso").curves.where(variant="L1")["nonzero"])
    assert error.get_ylim() != count.get_ylim()


def test_a_heat_map_leaves_out_the_baseline_and_centres_on_zero():
    axes, _ = panels("degrees", type="heatmap")
    mesh, rows = axes.collections[0], computed("degrees").curves.where(degree=6)
    assert_allclose(mesh.get_array(), rows["eout_diff"].reshape(7, 7).T)
    assert mesh.norm(0) == 0.5
    assert axes.collections[1].levels == [0]


def test_fits_show_the_first_trial_and_a_wild_one_leaves_the_range_alone():
    at = {"noise_variance": 0.5, "lambda": [1, 0]}
    tame, wild = panels("ridge", type="fits", at=at)
    fits = computed("ridge").fits.where(noise_variance=0.5, **{"lambda": 1})
    points = computed("ridge").points.where(noise_variance=0.5)
    assert_allclose(line(tame, "fit"), [fits["x"], fits["fit_1"]])
    assert_allclose(line(tame, "target")[1], fits["target"])
    assert_allclose(line(wild, "train"), [points["x"], points["y"]])
    assert np.ptp(wild.get_ylim()) < 3 * np.ptp(np.r_[points["y"], fits["target"]])


def test_a_fan_surrounds_the_mean_fit_and_states_bias_and_variance():
    axes = panels("sine", type="fits")[1]
    fits, row = computed("sine").fits.where(degree=1), computed("sine").best({"degree": 1})
    assert_allclose(line(axes, "mean fit")[1], fits["mean"])
    assert_allclose(axes.collections[0].get_segments()[2][:, 1], fits["fit_3"])
    assert f"bias {row['bias']:.3g}, variance {row['variance']:.3g}" in axes.get_title()


def test_training_is_drawn_beside_the_fits_at_the_chosen_epoch_and_the_last():
    assert list(drawn("network")) == ["curve.png"]
    curve, chosen, last = panels("network")
    results = computed("network")
    epoch = results.selection["epoch"][0]
    assert line(curve, "validation's choice")[0] == [epoch]
    assert_allclose(line(chosen, "fit")[1], results.fits.where(epoch=epoch)["fit_1"])
    assert_allclose(line(last, "fit")[1], results.fits.where(epoch=300)["fit_1"])
    assert line(last, "validation").shape == (2, 6)


@pytest.mark.parametrize("column", ["weight", "weight_mean"])
def test_weights_have_a_path_each_in_a_panel_for_each_variant(column):
    ridge, lasso = panels("lasso", type="weights", y=column)
    rows = computed("lasso").weights.where(variant="L1", term="x2")
    assert (ridge.get_title(), lasso.get_title()) == ("L2", "L1")
    assert_allclose(line(lasso, "x2"), [rows["lambda"], rows[column]])


def test_weights_at_one_point_are_bars_and_a_network_has_them_sorted():
    plain, *_ = panels("lasso", type="weights", x="variant")
    weights = computed("lasso").weights.where(variant="plain")["weight"]
    assert_allclose([bar.get_width() for bar in plain.patches], weights)
    (axes,) = panels("network", type="weights", at={"epoch": 300})
    weights = computed("network").weights.where(epoch=300)["weight"]
    assert_allclose(axes.lines[0].get_ydata(), sorted(abs(weights), reverse=True))


@pytest.mark.parametrize(("panel", "power"), [(0, 2), (1, 1)])
def test_the_bold_contour_touches_the_region_of_the_budget_without_entering(panel, power):
    axes = panels("budget", type="contours")[panel]
    assert_allclose((np.abs(axes.patches[0].get_xy()) ** power).sum(1), 0.2)
    contour = axes.collections[0].get_paths()[-1].vertices
    assert (np.abs(contour) ** power).sum(1).min() == pytest.approx(0.2, rel=0.02)


@pytest.mark.parametrize(
    ("name", "files"),
    [
        ("ridge", ["curve.png", "fits.png", "weights.png"]),
        ("degrees", ["heatmap.png", "fits.png"]),
        ("sine", ["curve.png", "fits.png"]),
    ],
)
def test_default_figures_follow_from_the_sweep(name, files):
    assert list(drawn(name)) == files


def test_files_are_numbered_around_those_that_are_named():
    figures = [{}, {"file": "Curve-2.png"}, {}, {"file": "a.svg"}]
    assert list(drawn("sine", *figures)) == ["curve.png", "Curve-2.png", "curve-3.png", "a.svg"]


@pytest.mark.parametrize(
    ("figure", "fix"),
    [
        ({"type": "fits"}, "Draw a `curve`"),
        ({"type": "contours"}, "two penalised weights"),
        ({"type": "heatmap", "at": {"variant": "L1"}}, "two swept keys"),
        ({"type": "weights", "at": {"term": "x9"}}, "Use one of: 1, x1"),
        ({"y": "eval"}, "Choose another `y`"),
        ({"y": "bias"}, "unknown name"),
        ({"x": "bias"}, "Choose another `x`"),
        ({"y": "variant"}, "not a number"),
        ({"in": "selection"}, "Add `validation`"),
    ],
)
def test_a_figure_that_cannot_be_drawn_names_its_key_and_the_fix(figure, fix):
    with pytest.raises(InputError, match=fix) as caught:
        drawn("lasso", {"type": "weights"}, figure)
    assert caught.value.key == "figures.1"


@pytest.mark.parametrize(
    ("values", "log"),
    [
        ([0, 0.01, 1], True),
        ([1, 2, 5, 10, 20, 50], True),
        ([0, 0.25, 0.5], False),
        (np.linspace(0.02, 2, 100), False),
        ([-1, 1, 10, 100], False),
    ],
)
def test_an_axis_is_logarithmic_when_its_values_are_spaced_so(values, log):
    assert Scale.of(np.array(values)).log == log


def test_names_move_apart_no_more_than_they_must():
    places = spread_out(np.array([0, 0.5, 0.5, 0.8]), np.full(4, 0.1))
    assert_allclose(places, [0.05, 0.45, 0.55, 0.8])


def test_a_formula_is_its_own_label_and_a_quantity_keeps_its_colour():
    def colours(axes):
        return [axes.lines[i].get_color() for i in (0, 1)]

    along = {"x": "lambda", "at": {"variant": "L2"}}
    (plain,) = panels("lasso", y=["ein", "eout"], **along)
    (roots,) = panels("lasso", y=["sqrt(ein)", "sqrt(eout)"], **along)
    assert plain.get_ylabel() == "Squared error"
    assert roots.get_ylabel() == r"sqrt($E_\mathrm{in}$), sqrt($E_\mathrm{out}$)"
    assert colours(roots) == colours(plain)
    (parts,) = panels("sine", y=["bias", "variance"])
    (together,) = panels("sine", y=["bias", "variance", "ein", "eout"])
    assert colours(parts) == colours(together)
    assert len({line.get_color() for line in together.lines[:4]}) == 4


@pytest.mark.parametrize("y", [["eval", "ein + 2*dof*0.5/20"], ["eout", "dof"]])
def test_what_is_listed_together_shares_an_axis_and_its_limits(y):
    (axes,) = panels("ridge", x="lambda", y=y, at={"noise_variance": 0.5}, limits=[0, 9])
    assert axes.get_ylim() == (0, 9)
    assert "Ratio" not in axes.get_ylabel()


def test_a_steady_trend_stays_in_view():
    (axes,) = panels("gap", x="n", y="eout - ein")
    gaps = computed("gap").curves["eout"] - computed("gap").curves["ein"]
    assert gaps[0] > 20 * np.median(gaps[3:])
    assert axes.get_ylim()[0] < gaps.min() and gaps.max() < axes.get_ylim()[1]


def test_x_may_be_a_formula_and_leaves_out_where_it_is_undefined():
    (axes,) = panels("ridge", x="ln(lambda)", y="eout", by="noise_variance")
    rows = computed("ridge").curves.where(noise_variance=0.1)
    assert_allclose(line(axes, "σ² = 0.1"), [np.log(rows["lambda"][1:]), rows["eout"][1:]])
    assert (axes.get_xlabel(), axes.get_xscale()) == ("ln(λ)", "linear")


def test_a_measured_x_gives_each_variant_its_own_places():
    (axes,) = panels("lasso", x="dof", y="eout")
    for name in ("plain", "L2"):
        rows = computed("lasso").curves.where(variant=name)
        assert_allclose(line(axes, name), [rows["dof"], rows["eout"]])


def test_scales_and_limits_are_passed_on():
    (axes,) = panels("lasso", x="lambda", xscale="linear", yscale="log", xlimits=[0, 50])
    assert (axes.get_xscale(), axes.get_yscale(), axes.get_xlim()) == ("linear", "log", (0, 50))


def test_labels_rename_columns_variants_values_and_the_key():
    def words(name, **figure):
        return {text.get_text() for text in computed(name).figure(**figure).findobj(Text)}

    along = {"x": "lambda", "at": {"noise_variance": 0.5}}
    own = {"xlabel": "Decay", "ylabel": "Loss", "labels": ["Train", "Test"]}
    assert {"Decay", "Loss", "Train", "Test"} <= words("ridge", y=["ein", "eout"], **along, **own)
    assert {"calm", "σ² = 0.5"} <= words("ridge", x="lambda", labels={0.1: "calm"})
    assert {"Lasso", "L2"} <= words("lasso", x="variant", labels={"L1": "Lasso"})
    assert "Ziel" in words("sine", type="fits", labels={"target": "Ziel"})


def test_a_reference_line_is_a_number_or_a_formula_of_any_key():
    lines = [3, "noise_variance", {"y": "noise_variance*(1 - 6/n)", "label": "theory"}, {"x": 20}]
    (axes,) = panels("learning", y="ein", at={"variant": "quiet"}, lines=lines)
    n = np.array([12, 15, 20, 30, 50, 80])
    assert_allclose(line(axes, "theory"), [n, 0.1 * (1 - 6 / n)])
    assert_allclose(
        [line(axes, "3")[1], line(axes, "σ²")[1], line(axes, "20")[0]],
        [[3] * 2, [0.1] * 2, [20] * 2],
    )
    assert axes.get_ylim()[1] > 3


def test_a_formula_that_differs_by_curve_has_a_line_in_the_colour_of_each():
    (axes,) = panels("learning", y="eout", lines="noise_variance")
    levels = {line.get_ydata()[0]: line.get_color() for line in axes.lines[2:4]}
    assert levels == {0.1: axes.lines[0].get_color(), 0.5: axes.lines[1].get_color()}


@pytest.mark.parametrize(
    ("figure", "sides"),
    [
        ({"at": {"variant": "loud"}, "y": ["ein", "eout"]}, ["ein", "eout"]),
        (
            {"at": {"variant": "loud"}, "lines": {"y": "noise_variance", "label": "floor"}},
            ["floor", "eout"],
        ),
        ({"y": "eout"}, ["quiet", "loud"]),
    ],
)
def test_shade_fills_between_columns_lines_or_variants_and_is_named(figure, sides):
    (axes,) = panels("learning", shade={"between": sides, "label": "gap"}, **figure)
    loud, quiet = (computed("learning").curves.where(variant=name) for name in ("loud", "quiet"))
    below = {"ein": loud["ein"][2], "floor": 0.5, "quiet": quiet["eout"][2]}[sides[0]]
    corners = axes.collections[0].get_paths()[0].vertices
    assert_allclose(np.unique(corners[corners[:, 0] == 20, 1]), [below, loud["eout"][2]])
    assert "gap" in {text.get_text() for text in axes.figure.findobj(Text)}


def test_a_fine_heat_map_is_interpolated_between_its_points():
    axes, _ = panels("fine", type="heatmap", by="noise_variance", limits=[0, 3.2])
    bands = axes.collections[0]
    assert len(bands.levels) > 50
    for level, band in list(zip(bands.levels, bands.get_paths()[1:], strict=False))[:59:7]:
        assert_allclose(band.get_extents().intervaly, [level, level + 0.05], atol=1e-9)


def test_scaled_weights_are_the_default_have_names_that_differ_and_no_biases():
    results = computed("flowers")
    weights = Table(results.weights)
    (axes,) = results.figure(type="weights").axes
    assert axes.get_ylabel().replace("\n", " ") == "Weight per standard deviation"
    assert_allclose(line(axes, "z → b")[1], weights.where(term="z → b")["weight_scaled"])
    names = [text.get_text() for text in axes.texts]
    assert len(set(names)) == len(names) == 9
    del weights["weight_scaled"]
    (axes,) = replace(results, weights=weights).figure(type="weights").axes
    assert axes.get_ylabel() == "Weight" and len(axes.texts) == 9
