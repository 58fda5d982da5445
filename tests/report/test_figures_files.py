"""The files themselves: the same bytes, the user's text as typed, and nothing cut off."""

import logging
import subprocess
import sys
import warnings
from dataclasses import replace
from io import BytesIO
from itertools import combinations

import matplotlib
import pytest
import yaml
from matplotlib.text import Text

import overfit
from overfit.report.figures import draw_figures, drawn
from overfit.report.figures.text import literal, number, powers, width, wrap

ODD = ["$5 or $6", r"a\b \$ $\frac$", "_hidden", "<b>[red]</b>", "E_out"]
AWKWARD = yaml.safe_load("""
one point:
  data: {type: function, formula: x, n: 5}
  model: {type: polynomial, degree: 1}
many conditions:
  trials: 2
  data: {type: legendre, order: 2, n: 10}
  model: {type: polynomial, degree: 2}
  sweep: {noise_variance: "0:1:60", order: 1..10, lambda: [0, 1]}
only words:
  trials: 1
  data: {type: function, formula: x, n: 6}
  model: {type: polynomial, degree: 2}
  regularizer: {lambda: 1}
  sweep: {basis: [legendre, monomial], penalize_bias: [true, false]}
all diverged:
  trials: 2
  data: {type: function, formula: x, n: 6}
  model: {type: polynomial, degree: 2}
  training: {optimizer: gd, epochs: 400, check_every: 200}
  sweep: {learning_rate: [1000, 2000]}
no test rows:
  data: {type: table, rows: [[0, 1, 1], [1, 0, 2], [2, 5, 2], [3, 1, 5], [4, 2, 4]]}
  model: {type: linear}
  sweep: {lambda: [0, 0.1, 1, 10, 100]}
three classes:
  data: {type: table, rows: [[0, 1, a], [1, 0, b], [2, 5, c], [3, 1, b], [0, 2, a], [3, 4, c]]}
  model: {type: linear}
  regularizer: {lambda: 1}
long columns:
  data:
    type: table
    columns: [Neighbourhood of the flat, Has a garden, y]
    rows: [[0, 1, 1], [1, 0, 2], [2, 5, 2], [3, 1, 5], [4, 2, 4]]
  model: {type: linear}
  sweep: {lambda: "0.01:100:9"}
  compare: {L2: {regularizer.type: l2}, L1: {regularizer.type: l1}}
nothing to learn:
  trials: 2
  data: {type: function, formula: "0", n: 4}
  model: {type: polynomial, degree: 1}
  sweep: {degree: [0, 1]}
long names:
  title: A title that goes on and on, far past the width of any slide, as titles will
  trials: 3
  data: {type: function, formula: x, n: 9, noise_variance: 1}
  model: {type: polynomial, degree: 3}
  sweep: {n: [8, 9, 10]}
  compare:
    the first of several variants with names as long as a sentence: {}
    the_second_has_no_spaces_at_which_it_could_be_broken_in_two: {lambda: 0.01}
    and the third is not much shorter than either of the others: {lambda: 0.02}
""")


def with_figures(results, *figures):
    return replace(results, config=results.config | {"figures": list(figures)})


@pytest.fixture(scope="module")
def odd():
    config = {
        "title": " ".join(ODD[:2]),
        "trials": 3,
        "data": {"type": "function", "formula": "x", "n": 8, "noise_variance": 1},
        "model": {"type": "polynomial", "degree": 2},
        "compare": {name: {"degree": i} for i, name in enumerate(ODD)},
        "sweep": {"lambda": [0.1, 1]},
    }
    return overfit.run(config, jobs=1)


def texts(figure):
    """What was drawn, with its box."""
    shown = {}
    draw = Text.draw

    def record(text, renderer):
        draw(text, renderer)
        if text.get_visible() and text.get_text():
            shown[text] = Text.get_window_extent(text, renderer)

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(Text, "draw", record)
        figure.savefig(BytesIO(), format="rgba")
    return list(shown.items())


def test_every_format_has_the_same_bytes_whatever_the_settings_of_the_user(odd):
    results = with_figures(odd, *({"file": f"a.{suffix}"} for suffix in ("png", "svg", "pdf")))
    first = draw_figures(results)
    theirs = {"text.usetex": True, "font.size": 30, "savefig.bbox": "tight", "axes.grid": True}
    with matplotlib.rc_context(theirs):
        before = matplotlib.rcParams.copy()
        assert draw_figures(results) == first
        assert dict.items(matplotlib.rcParams) == dict.items(before)
    assert [data[:4] for data in first.values()] == [b"\x89PNG", b"<?xm", b"%PDF"]
    assert b"Date" not in first["a.pdf"] and b"dc:date" not in first["a.svg"]


def test_another_process_draws_the_same_bytes_without_pyplot(tmp_path):
    config = AWKWARD["no test rows"] | {"figures": [{"file": "a.svg"}, {"file": "a.pdf"}]}
    overfit.run(config, jobs=1, out=tmp_path / "run", plots=False)
    script = (
        "import sys, overfit; from overfit.report.figures import draw_figures\n"
        "sys.stdout.buffer.writelines(draw_figures(overfit.load('run')).values())\n"
        "assert 'matplotlib.pyplot' not in sys.modules"
    )
    other = subprocess.run(
        [sys.executable, "-c", script], cwd=tmp_path, capture_output=True, check=True
    )
    assert other.stdout == b"".join(draw_figures(overfit.load(tmp_path / "run")).values())


@pytest.mark.parametrize(
    "figure", [{"x": "lambda"}, {"x": "variant"}, {"x": "lambda", "y": ["ein", "eout"]}]
)
def test_the_words_of_the_user_show_as_typed(odd, figure):
    read = [text._preprocess_math(text.get_text()) for text, _ in texts(odd.figure(**figure))]
    plain = {text.replace("\n", " ") for text, is_math in read if not is_math}
    assert {odd.summary["title"], *ODD} <= plain


def test_missing_glyphs_are_passed_over_in_silence(odd, caplog):
    figures = ({"title": "過学習 नमस्ते\t", "file": f"a.{suffix}"} for suffix in ("png", "pdf"))
    with warnings.catch_warnings(action="error"), caplog.at_level(logging.WARNING):
        draw_figures(with_figures(odd, *figures))
    assert not caplog.records


def test_an_empty_list_draws_nothing(odd):
    assert draw_figures(with_figures(odd)) == {}


@pytest.mark.parametrize("style", [None, "slides"])
@pytest.mark.parametrize("name", AWKWARD)
def test_default_figures_of_awkward_runs_have_no_text_cut_off_or_overlapping(name, style):
    results = overfit.run(AWKWARD[name] | {"style": style}, jobs=1)
    with warnings.catch_warnings(action="error"):
        pages = [(canvas.figure.bbox, texts(canvas.figure)) for canvas in drawn(results)]
    assert pages
    for page, shown in pages:
        for text, box in shown:
            assert page.count_contains(box.padded(-0.5).corners()) == 4, text
        for (one, box), (other, next_box) in combinations(shown, 2):
            assert not box.padded(-1).overlaps(next_box.padded(-1)), (one, other)


def test_wrapping_loses_nothing_and_keeps_dollars_escaped():
    text = literal("pay $$$$$$$$$$$$$$$$$$$$$$$$ now")
    wrapped = wrap(text, 60, 12, most=9)
    assert width(wrapped, 12) <= 60
    assert "".join(wrapped.split()) == text.replace(" ", "")
    assert all(line.count("$") == line.count(r"\$") for line in wrapped.splitlines())


def test_numbers_are_short():
    numbers = [0.12345, -0.0, 1234.5, -2e-7, 1e6, 0.0001]
    assert list(map(number, numbers)) == ["0.123", "0", "1234", "−2×10⁻⁷", "10⁶", "0.0001"]


def test_labels_are_in_the_notation_of_the_lectures(odd):
    assert odd.label("abs(eaug - eout)") == "abs(E_aug − E_out)"
    assert odd.label("ein + 1e-3*dof") == "E_in + 1e-3*dof"
    assert odd.axis_label("order") == "Target complexity, Q_f"
    assert powers("x1^2*x2^0.5") == "x1²*x2^0.5"
    assert odd.axis_label("learning_rate") == "Learning rate"
    assert odd.describe({"variant": "L1", "noise_variance": 0.5, "n": None}) == "L1, σ² = 0.5"


def test_a_summary_may_bring_labels_and_units_of_its_own(odd):
    own = {"labels": {"omega": "size"}, "units": odd.summary["units"] | {"omega": "error"}}
    (axes,) = (
        replace(odd, summary=odd.summary | own)
        .figure(y=["eout", "omega"], at={"variant": "E_out"})
        .axes
    )
    assert "size" in {text.get_text() for text in axes.texts}
