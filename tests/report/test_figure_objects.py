"""Figures as their users change them: styles, mathematics, own axes, GIFs and notebooks."""

import base64
import os
import pickle
import re
import warnings
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from io import BytesIO
from random import Random
from xml.etree import ElementTree

import jsonschema
import matplotlib
import numpy as np
import pytest
import yaml
from matplotlib.colors import to_rgb
from matplotlib.figure import Figure
from matplotlib.mathtext import MathTextParser
from matplotlib.text import Text
from numpy.testing import assert_allclose
from PIL import Image, ImageSequence
from support import command

import overfit
from overfit.config.json_schema import json_schema
from overfit.config.schema import Figure as Entry
from overfit.report.figures import draw, draw_figures

RIDGE = yaml.safe_load("""
title: Decay
trials: 20
data: {type: function, formula: sin(pi*x), n: 12, noise_variance: 0.2}
model: {type: polynomial, degree: 2}
sweep: {lambda: [0.01, 0.1, 1, 10, 100], n: [12, 24]}
""")
TYPES = ["curve", "heatmap", "fits", "weights", "contours"]


@pytest.fixture(scope="module")
def ridge():
    return overfit.run(RIDGE, jobs=1)


def pixels(data):
    with Image.open(BytesIO(data)) as image:
        return np.asarray(image.convert("RGB"))


def words(figure):
    return [text for text in figure.findobj(Text) if text.get_visible() and text.get_text()]


def test_a_figure_is_an_ordinary_one_and_leaves_no_state_behind(ridge, tmp_path):
    before = dict.copy(matplotlib.rcParams)
    figure = ridge.figure(y="eout", style="dark_background")
    assert isinstance(figure, Figure) and dict.copy(matplotlib.rcParams) == before
    figure.axes[0].set_xlabel("Mine")
    pickle.loads(pickle.dumps(figure)).savefig(tmp_path / "a.svg")
    assert ">Mine</text>" in (tmp_path / "a.svg").read_text("utf-8")
    assert figure._repr_png_().startswith(b"\x89PNG")


def test_the_files_of_a_run_are_those_of_the_function(ridge, tmp_path):
    ridge.figure(file=tmp_path / "main.png")
    assert (tmp_path / "main.png").read_bytes() == draw_figures(ridge)["curve.png"]


def test_it_draws_into_the_axes_of_the_user_in_their_style(ridge):
    with matplotlib.rc_context({"axes.prop_cycle": "cycler(color=['red', 'blue'])"}):
        own = Figure()
        first, second, third, last = own.subplots(1, 4)
        assert ridge.figure(y="eout", ax=first) is own
        ridge.figure(type="fits", by="n", ax=[second, third])
        ridge.figure(type="fits", by="n", ax=last)
    assert_allclose(first.lines[0].get_ydata(), ridge.curves.where(n=12)["eout"])
    assert to_rgb(first.lines[0].get_color()) == (1, 0, 0)
    assert [axes.get_title()[:6] for axes in (second, third, *own.axes[4:])] == [
        "N = 12",
        "N = 24",
    ] * 2
    assert not own.get_suptitle()
    with pytest.raises(overfit.InputError, match="2 panels"):
        ridge.figure(type="fits", by="n", ax=[first, second, third])


@pytest.mark.parametrize("kind", TYPES)
def test_every_type_follows_a_dark_style_and_large_type(ridge, kind):
    usual, dark = (ridge.figure(type=kind, style=s) for s in (None, ["dark_background", "slides"]))
    assert to_rgb(dark.get_facecolor()) == (0, 0, 0)
    inks = [text.get_color() for text in words(dark)]
    inks += [
        line.get_color() for axes in dark.axes for line in axes.lines if line.get_ls() != "None"
    ]
    assert all(max(to_rgb(colour)) > 0.6 for colour in inks if colour != (0, 0, 0, 1))
    assert all(to_rgb(text.get_color()) != (0, 0, 0) for text in words(dark))
    sizes = [min(text.get_fontsize() for text in words(figure)) for figure in (usual, dark)]
    assert sizes[1] > 1.3 * sizes[0]


def test_a_style_file_is_found_beside_the_config_and_from_the_saved_one(cli, tmp_path):
    (tmp_path / "course").mkdir()
    (tmp_path / "course/navy.mplstyle").write_text("figure.facecolor: 10203a\ntext.usetex: False")
    config = RIDGE | {"style": ["slides", "navy.mplstyle"], "figures": [{}]}
    (tmp_path / "course/a.yaml").write_text(yaml.safe_dump(config))
    assert cli("run", "course/a.yaml", "--out", "first")[0] == 0
    assert cli("run", "first/config.yaml", "--out", "second")[0] == 0
    (tmp_path / "first/curve.png").unlink()
    assert cli("plot", "first")[0] == 0
    for folder in ("first", "second"):
        image = pixels((tmp_path / folder / "curve.png").read_bytes())
        assert image.shape == (1080, 1920, 3) and image[0, 0].tolist() == [0x10, 0x20, 0x3A]
        assert str(tmp_path) not in (tmp_path / folder / "report.html").read_text("utf-8")


@pytest.mark.parametrize(
    ("change", "file", "fix"),
    [
        ({"style": "dark_backgrond"}, "", "Did you mean 'dark_background'"),
        ({"style": "antigravity.dark"}, "", "no style"),
        ({"style": "lost.mplstyle"}, "", "Cannot use"),
        ({"style": "a.mplstyle"}, "text.usetex: True", "more than style"),
        ({"style": "a.mplstyle"}, "backend: agg", "more than style"),
        ({"style": "a.mplstyle"}, "figure.hooks: this:s", "more than style"),
        ({"style": "a.mplstyle"}, "svg.image_inline: False", "more than style"),
        ({"style": "a.mplstyle"}, "axes.prop_cycle: cycler(color=[str(1)])", "Cannot use"),
        ({"style": "a.mplstyle"}, "font.sise: 3", "Bad key font.sise"),
        ({"style": "a.mplstyle"}, "font.size: big", "Cannot use"),
        ({"style": "a.mplstyle"}, "figure.dpi: 50000", "pixels a side"),
        ({"figures": [{"math": True, "xlabel": r"$\lamda$"}]}, "", r"Unknown symbol: \\lamda"),
        ({"figures": [{"labels": {"eot": "Test"}}]}, "", "Did you mean 'eout'"),
        ({"figures": [{"y": "eout", "labels": ["a", "b"]}]}, "", "names each `y`"),
        ({"figures": [{"x": "ln(lamda)"}]}, "", "Did you mean 'lambda'"),
        ({"figures": [{"lines": ["noise_varance"]}]}, "", "Did you mean 'noise_variance'"),
        ({"figures": [{"lines": [{"label": "a"}]}]}, "", "either `y` or `x`"),
        ({"figures": [{"lines": [{"y": 1, "lable": "a"}]}]}, "", "Did you mean 'label'"),
        ({"figures": [{"lines": [{"x": "eout"}]}]}, "", "vertical line"),
        ({"figures": [{"shade": {"between": ["ein", "2 *"]}}]}, "", "not complete"),
        ({"figures": [{"yscale": "log", "limits": [0, 1]}]}, "", "cannot reach 0"),
        ({"figures": [{"type": "heatmap", "file": "a.gif"}]}, "", "can move"),
        ({"figures": [{"file": "a.gif", "at": {"lambda": 1, "n": 12}}]}, "", "moves along"),
    ],
)
def test_what_is_wrong_is_refused_before_computing(change, file, fix, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.delattr("overfit.workflows.experiment.run_plan")
    (tmp_path / "a.mplstyle").write_text(file)
    with pytest.raises(overfit.InputError, match=fix):
        overfit.run(RIDGE | change, jobs=1, out="out")


def test_dollars_are_mathematics_only_when_asked(ridge):
    for math in (True, False):
        label = ridge.figure(xlabel=r"$\lambda / N$ in all", math=math).axes[0].xaxis.label
        assert label._preprocess_math(label.get_text()) == (r"$\lambda / N$ in all", math)


def test_text_stays_text_in_svg_and_pdf(ridge, tmp_path):
    for suffix in ("svg", "pdf"):
        ridge.figure(title="More noise", file=tmp_path / f"a.{suffix}")
    texts = ElementTree.parse(tmp_path / "a.svg").iter("{http://www.w3.org/2000/svg}text")
    assert "More noise" in {text.text for text in texts}
    pdf = (tmp_path / "a.pdf").read_bytes()
    assert b"/CIDFontType2" in pdf and b"/Type3" not in pdf


def test_a_letter_that_our_font_lacks_comes_from_an_installed_one(ridge):
    script = "\N{MATHEMATICAL SCRIPT CAPITAL A}"  # matplotlib's STIX fonts have it
    (title,) = (text for text in words(ridge.figure(title=script)) if text.get_text() == script)
    fonts = [matplotlib.font_manager.findfont(name) for name in title.get_fontfamily()]
    has = [ord(script) in matplotlib.font_manager.get_font(font).get_charmap() for font in fonts]
    assert has == [False, True]


def test_so_it_does_beside_mathematics(ridge):
    letter = "\N{MATHEMATICAL SCRIPT CAPITAL A}"
    label = ridge.figure(xlabel=rf"{letter} $\lambda$", math=True).axes[0].xaxis.label
    parsed = MathTextParser("path").parse(label.get_text(), prop=label.get_fontproperties())
    font, _, code, *_ = parsed.glyphs[0]
    assert code == ord(letter) and font.family_name == label.get_fontfamily()[0] != "DejaVu Sans"


def test_a_gif_moves_a_marker_and_the_fit_on_fixed_axes(ridge):
    canvas = draw(ridge, Entry(y="eout", at={"n": 12}, file="a.gif"))
    (curve, side), frames = canvas.figure.axes, []
    for show, row in zip(canvas.frames, ridge.curves.where(n=12).rows(), strict=True):
        show()
        (marker,), (fit,) = (
            [a for a in own.lines if a.get_label() == name]
            for own, name in ((curve, "now"), (side, "fit"))
        )
        assert_allclose(marker.get_xydata(), [[row["lambda"], row["eout"]]])
        assert_allclose(
            fit.get_ydata(), ridge.fits.where(n=12, **{"lambda": row["lambda"]})["fit_1"]
        )
        frames.append((side.axis(), curve.axis(), side.get_position().bounds))
    assert len(set(frames)) == 1


@pytest.mark.parametrize("kind", ["curve", "fits", "weights"])
def test_a_gif_has_a_frame_for_each_point_and_is_on_the_page(kind, tmp_path):
    overfit.run(RIDGE | {"figures": [{"type": kind, "file": "a.gif"}]}, jobs=1, out=tmp_path)
    with Image.open(tmp_path / "a.gif") as gif:
        frames = [np.asarray(frame.convert("RGB")) for frame in ImageSequence.Iterator(gif)]
    assert len({frame.tobytes() for frame in frames}) == 5
    assert all(
        (frame[:50] == frames[0][:50]).all() and frame[0, 0].min() == 255 for frame in frames
    )
    assert "data:image/gif" in (tmp_path / "report.html").read_text("utf-8")


def test_a_notebook_shows_the_main_figure_and_the_table(ridge):
    html = replace(ridge, summary=ridge.summary | {"title": "<b>"})._repr_html_()
    (image,) = re.findall(r'src="data:image/png;base64,([^"]+)"', html)
    assert pixels(base64.b64decode(image)).shape == (810, 1440, 3)
    assert html.count('<tr class="best">') == 2 and "<b>" not in html


@pytest.mark.parametrize("backend", ["module://matplotlib_inline.backend_inline", "no_such"])
def test_a_backend_that_is_not_installed_stops_no_run(backend, tmp_path):
    (tmp_path / "a.yaml").write_text(yaml.safe_dump(RIDGE | {"figures": [{}]}))
    done = command("run", "a.yaml", cwd=tmp_path, env=os.environ | {"MPLBACKEND": backend})
    assert done.returncode == 0, done.stderr
    assert (tmp_path / "results/a/curve.png").exists()


def test_three_threads_each_run_and_plot_in_their_own_style(tmp_path):
    def plotted(style, folder):
        overfit.run(RIDGE | {"style": style}, jobs=1, out=tmp_path / folder)
        return [file.read_bytes() for file in sorted((tmp_path / folder).glob("*.png"))]

    styles, before = [None, "dark_background", "ggplot"], dict.copy(matplotlib.rcParams)
    with ThreadPoolExecutor(3) as threads:
        together = list(threads.map(plotted, styles, "abc"))
    assert dict.copy(matplotlib.rcParams) == before
    assert together == list(map(plotted, styles, "def"))


def test_the_schema_for_editors_takes_the_short_forms():
    shade = {"between": [0, "floor"], "label": "noise"}
    figures = [
        {"lines": "noise_variance", "shade": shade, "labels": {"12": "few"}},
        {"lines": [0.2, {"y": 0.2, "label": "floor"}, {"x": "n"}], "shade": [shade]},
    ]
    jsonschema.validate(RIDGE | {"style": "slides", "figures": figures}, json_schema())


def test_a_style_given_on_the_command_line_keeps_a_demo_whole(cli, tmp_path):
    (tmp_path / "a.mplstyle").write_text("figure.facecolor: red")
    status, printed, _ = cli("run", "four-lambdas", "--set", "style=a.mplstyle", "--out", "out")
    assert status == 0 and "Checks:" in printed and "left out" not in printed
    assert pixels((tmp_path / "out/fits.png").read_bytes())[0, 0].tolist() == [255, 0, 0]


@pytest.mark.parametrize("seed", range(30))
def test_any_keys_give_a_figure_or_name_their_fault(ridge, seed):
    options = {
        "type": TYPES,
        "x": ["n", "dof", "ln(lambda)", "-lambda", "1"],
        "y": ["eout - ein", ["eout", "nonzero"], "0", "n"],
        "at": [{"n": 12}, {"lambda": "best"}],
        "limits": [[0, 1], [-5, -4]],
        "xlimits": [[0, 1], [1e3, 1e4]],
        "xscale": ["log", "linear"],
        "yscale": ["log", "linear"],
        "lines": [[1, "n"], {"x": 1}, "1/0"],
        "shade": [{"between": [0, "n"], "label": "a"}],
    }
    random = Random(seed)
    entry = {name: random.choice(options[name]) for name in random.sample(list(options), 3)}
    try:
        with warnings.catch_warnings(action="error"):
            axes = ridge.figure(**entry).axes[0]
    except overfit.InputError as error:
        assert error.message.count(". ") >= 1, "a cause, and then a fix"
    else:
        assert axes.has_data() and np.isfinite(axes.axis()).all()
        if "xlimits" in entry and not axes.containers:
            assert list(axes.get_xlim()) == entry["xlimits"]
