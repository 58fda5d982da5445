"""What the engine's side makes of the page's states, without a browser."""

import json

import numpy as np
import pytest
from support import run

import overfit
from overfit.config import keys
from overfit.config.demos import demos
from overfit.explore.answer import Answer, Request
from overfit.explore.controls import controls
from overfit.explore.scene import Scene
from overfit.explore.server import origin_of
from overfit.parallel.local import Pool

LECTURE = origin_of(None, {"trials": 40})
LINE = {"data": {"type": "legendre", "order": 3, "n": 12}, "model": {"type": "linear"}}


def answer(origin, state, save=False, until=None):
    """The messages by kind. The work is cancelled after the first of the kind `until`."""
    messages = {}

    def receive(text):
        message = json.loads(text)
        messages.setdefault(message["kind"], []).append(message)
        if message["kind"] == until:
            answering.cancel()

    answering = Answer(origin, Request(number=1, state=state, save=save), Pool(1), receive)
    answering.give()
    return messages


def fit(origin, state):
    messages = answer(origin, state, until="fit")
    assert "fault" not in messages, messages["fault"][0]["message"]
    return messages["fit"][0]


def errors(message, name="eout"):
    return message["sweep"]["lines"][0]["series"][name]["mean"]


def saved(origin, state, tmp_path):
    (tmp_path / "saved.yaml").write_text(answer(origin, state, True)["config"][0]["text"], "utf-8")
    return tmp_path / "saved.yaml"


def offered(origin, state):
    return {control["name"]: control for control in controls(Scene(origin, state))}


@pytest.mark.parametrize("name", demos())
def test_every_variant_of_every_demo_is_cut_down_to_one_line(name):
    origin = origin_of(name, {})
    for variant in origin.jobs:
        scene = Scene(origin, {"variant": variant.name} if variant.name else {})
        points = scene.plan.points
        own = points.where(variant=variant.name) if "variant" in points else points
        assert len(own.varying(own.keys() - {"epoch"})) == bool(scene.along)
        assert "n" in offered(origin, scene.state) or scene.along == "data.n"


@pytest.mark.parametrize("block", ["model", "regularizer"])
def test_every_registered_kind_is_offered_and_works_once_it_is_chosen(block, documented_plugins):
    origin = origin_of(None, {"validation": None, "sweep.lambda": [0.1, 1]})
    names = [name for name, _ in offered(origin, {})[f"{block}.type"]["options"]]
    assert names == [name for name in keys.kinds(block) if name != "sklearn"]
    for name in names:
        state = {f"{block}.type": name, "epochs": "5"}
        [message] = answer(origin, state, until="fit").get("fit") or [None]
        assert message or not keys.kinds(block)[name].is_ours(), name


def test_the_mean_sharpens_to_what_the_saved_config_gives(tmp_path):
    state = {"n": "25", "regularizer.type": "l1", "sample": "2", "lambda": "0.1"}
    messages = answer(LECTURE, state)
    assert [mean["sweep"]["trials"] for mean in messages["mean"]] == [10, 40]
    config = saved(LECTURE, state, tmp_path)
    all_trials, first = overfit.run(config, jobs=1), overfit.run(config, trials=1, jobs=1)
    assert all_trials.config["figures"][1]["at"] == {"lambda": 0.1}
    for name in ("ein", "eval", "eout"):
        assert errors(messages["mean"][-1], name) == pytest.approx(all_trials.curves[name], 1e-3)
        assert errors(messages["fit"][0], name) == pytest.approx(first.curves[name], 1e-3)


def test_cancelled_work_says_no_more():
    assert list(answer(LECTURE, {}, until="fit").keys() - {"progress"}) == ["fit"]
    assert len(answer(LECTURE, {}, until="mean")["mean"]) == 1


def test_another_sample_has_the_same_target_and_other_rows():
    first, second = (run(LINE, data=LINE["data"] | {"sample": k}, trials=1) for k in (0, 1))
    np.testing.assert_allclose(*(np.ptp(r.fits["target"]) for r in (first, second)), rtol=0.02)
    assert first.fits["target"][[0, -1]].tolist() == second.fits["target"][[0, -1]].tolist()
    assert not set(first.points["x"]) & set(second.points["x"])


@pytest.mark.parametrize("data", [LINE["data"], {"type": "moons", "n": 20}])
def test_the_drawn_rows_given_back_have_the_same_errors(data):
    origin = origin_of(LINE | {"data": data, "sweep": {"lambda": [0.1, 1]}}, {})
    drawn = fit(origin, {})
    given = fit(origin, {"rows": json.dumps(drawn["rows"])})
    assert given["rows"] == drawn["rows"]
    assert (errors(given), errors(given, "ein")) == (errors(drawn), errors(drawn, "ein"))


def test_the_mean_stays_when_points_are_edited():
    edited, drawn = (answer(LECTURE, state) for state in ({"rows": "[[0,0],[1,1],[0.5,2]]"}, {}))
    assert errors(edited["fit"][0]) != errors(drawn["fit"][0])
    assert errors(edited["mean"][-1]) == errors(drawn["mean"][-1])


def test_a_trained_model_goes_along_lambda_at_the_end_of_its_training(tmp_path):
    training = {"optimizer": "gd", "learning_rate": 0.2, "epochs": 1500, "patience": 30}
    config = LINE | {"trials": 3, "sweep": {"lambda": [0.1, 1, 10]}}
    config["validation"] = {"method": "holdout", "size": 3, "refit": False}
    origin, state = origin_of(config | {"training": training}, {}), {"along": "lambda"}
    assert offered(origin, {})["along"]["value"] == "epoch"
    assert "patience" in offered(origin, {}).keys() - offered(origin, state).keys()
    exact = run(config).curves["eout"]  # which gradient descent converges to
    assert errors(answer(origin, state)["mean"][-1]) == pytest.approx(exact, 1e-3)
    again = overfit.run(saved(origin, state | {"lambda": "1"}, tmp_path), jobs=1)
    assert again.curves.where(epoch=1500)["eout"] == pytest.approx(exact, 1e-3)


def test_it_opens_on_a_variant_that_sweeps_and_not_on_the_baseline():
    assert offered(origin_of("linear-to-logical", {}), {})["variant"]["value"] == "network"


def test_one_data_set_has_no_bias_and_no_variance():
    messages = answer(LECTURE, {"bias_variance": "true"})
    one, mean = (messages[kind][-1]["sweep"]["lines"][0]["readout"] for kind in ("fit", "mean"))
    assert mean.keys() - one.keys() == {"bias", "variance"}


def test_placed_points_are_fitted_by_least_squares_and_saved(tmp_path):
    rows, origin = [[-1, 0], [0, 1], [1, 5]], origin_of(LINE | {"sweep": {"lambda": [0, 1]}}, {})
    state = {"rows": json.dumps(rows)}
    assert errors(fit(origin, state), "ein")[0] == pytest.approx(0.5)
    results = overfit.run(saved(origin, state, tmp_path), jobs=1)
    assert results.weights.where(**{"lambda": 0})["weight"] == pytest.approx([2, 2.5])


def test_a_tables_points_can_be_edited_and_keep_their_classes():
    rows = [[i % 5 + 0.5, i % 7 + 0.5, "abc"[i % 3]] for i in range(30)]
    origin = origin_of(LINE | {"data": {"type": "table", "rows": rows}}, {"lambda": 1})
    whole = fit(origin, {"values": "1,2"})
    fewer = fit(origin, {"values": "1,2", "rows": json.dumps(whole["rows"][:20])})
    wanted = run(LINE, data={"type": "table", "rows": rows[:20]}, sweep={"lambda": [1, 2]})
    assert fewer["sweep"]["classes"] == ["a", "b", "c"]
    assert errors(fewer, "ein") == pytest.approx(wanted.curves["ein"], 1e-3)


@pytest.mark.parametrize(
    ("rows", "words"),
    [("[[0, 1]]", "3 numbers"), ("[[0, 1, 2]]", "Use 0 to 1"), ("x", "lists of numbers")],
)
def test_bad_points_are_refused(rows, words):
    origin = origin_of(LINE | {"data": {"type": "moons", "n": 9}, "sweep": {"lambda": [1]}}, {})
    assert words in answer(origin, {"rows": rows})["fault"][0]["message"]


def test_an_average_shows_itself_and_not_its_members():
    compare = {"a": {"lambda": 1}, "b": {"model": {"type": "polynomial", "degree": 2}}}
    config = LINE | {"trials": 1, "sweep": {"n": [10, 20]}}
    config["compare"] = compare | {"both": {"ensemble": {"type": "average", "of": ["a", "b"]}}}
    wanted = run(config).curves.where(variant="both")["eout"]
    assert errors(fit(origin_of(config, {}), {"variant": "both"})) == pytest.approx(wanted, 1e-3)


@pytest.fixture
def on_a_file(tmp_path):
    for name in ("own", "other"):
        (tmp_path / f"{name}.csv").write_text(
            "x,y\n" + "".join(f"{i},{i * i}.5\n" for i in range(9))
        )
    model = {"type": "sklearn", "estimator": "Ridge", "params": {"alpha": 1.0, "solver": "svd"}}
    return origin_of({"data": {"type": "table", "file": tmp_path / "own.csv"}, "model": model}, {})


@pytest.mark.parametrize(
    "state",
    [
        {"file": "OTHER"},
        {"data.file": "OTHER"},
        {"data.file": "other.csv"},
        {"test_file": "OTHER"},
        {"data": "{type: table, file: OTHER}"},
        {"sweep": "{file: [OTHER]}"},
        {"sweep.file": "OTHER"},
        {"compare": "{a: {file: OTHER}}"},
        {"along": "alpha", "values": "OTHER"},
        {"estimator": "Lasso"},
        {"model": "{type: sklearn, estimator: Lasso}"},
        {"model.params": "{solver: lsqr}"},
        {"params.solver": "lsqr"},
        {"params.alpha": "{estimator: Lasso}"},
        {"params.max_iter": "5"},
        {"style": "OTHER"},
        {"plugin": "OTHER"},
        {"memory": "1000"},
    ],
)
def test_the_page_names_nothing_outside_the_config(on_a_file, tmp_path, state):
    state = {k: text.replace("OTHER", str(tmp_path / "other.csv")) for k, text in state.items()}
    for save in (False, True):
        messages = answer(on_a_file, state, save)
        assert list(messages) == ["fault"] and messages["fault"][0]["name"]


def test_the_configs_own_file_and_parameters_can_be_used(on_a_file):
    eins = errors(fit(on_a_file, {"file": "own.csv", "values": "1,100"}), "ein")
    assert eins[0] < eins[1]
    assert "table" not in dict(offered(LECTURE, {})["data.type"]["options"])


def test_a_plugins_numbers_get_sliders_and_its_text_stays_the_configs():
    @overfit.register("logged")
    class Logged(keys.kinds("regularizer")["l2"]):
        log: str = overfit.key("A file.", "own.log")
        bend: float = overfit.key("A share.", 0.5, ge=0, le=1)

    state = {"regularizer.type": "logged"}
    assert offered(LECTURE, state)["bend"]["stops"][::10] == ["0", "0.5", "1"]
    assert "log" not in offered(LECTURE, state)
    assert answer(LECTURE, state | {"log": "other.log"})["fault"][0]["name"] == "log"


@pytest.mark.parametrize("state", [{"degree": "6000"}, {"n": "1e10"}, {"values": "1:2:200000"}])
def test_the_usual_limits_apply(state):
    assert list(answer(LECTURE, state)) == ["fault"]
