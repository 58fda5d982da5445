"""Moving or scaling y or an input, or asking for more, changes nothing that it should not."""

from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support import run, table

from overfit import InputError

LINEAR = {"type": "linear"}
seeds = st.integers(0, 99)
# Each with the power of y's scale by which λ must follow it.
MODELS = st.sampled_from(
    [
        ({"model": LINEAR}, 0),
        ({"model": LINEAR, "regularizer": {"type": "l1"}}, 1),
        ({"model": {"type": "polynomial", "degree": 2}}, 0),
        ({"model": LINEAR, "ensemble": {"type": "bagging", "members": 3}}, 0),
        ({"model": {"type": "network", "hidden": 3}, "training": {"epochs": 5}}, 2),
    ]
)
MEASURED = ("ein", "eval", "eval_se", "eout", "eout_se")


def rows(seed):
    rng = np.random.default_rng(seed)
    x = rng.normal(size=(40, 2))
    return x, x[:, 0] + rng.normal(size=40)


def errors(x, y, blocks, unit=1.0):
    data, validation = table(x, y, test_fraction=0.25), {"folds": 3}
    results = run(blocks, data=data, validation=validation, sweep={"lambda": [unit, 9 * unit]})
    choice = results.selection["lambda"].item() / unit
    return np.array([results.curves[name] for name in MEASURED]), choice


@settings(max_examples=25)
@given(seeds, MODELS, st.sampled_from([1e-60, 1e-9, 1e9, 1e60]), st.sampled_from([0, 1e7]))
def test_moving_and_scaling_the_target(seed, model, scale, shift):
    (x, y), (blocks, power) = rows(seed), model
    if power == 2 and scale in (1e-60, 1e60):  # λ itself would pass its limit
        scale = scale**0.5
    before, choice = errors(x, y, blocks)
    after, same = errors(x, (y + shift) * scale, blocks, scale**power)
    np.testing.assert_allclose(after / scale**2, before, rtol=1e-4)
    assert same == pytest.approx(choice)


@settings(max_examples=25)
@given(seeds, MODELS, st.sampled_from([1e-60, 1e-9, 1e9, 1e60]), st.sampled_from([0, 1e7]))
def test_moving_and_scaling_an_input(seed, model, scale, shift):
    (x, y), (blocks, _) = rows(seed), model
    before, choice = errors(x, y, blocks)
    after, same = errors((x + [shift, 0]) * [scale, 1], y, blocks)  # noqa: RUF005
    np.testing.assert_allclose(after, before, rtol=1e-4)
    assert same == choice


@pytest.mark.parametrize("scale", [1e-170, 1e170])
@pytest.mark.parametrize("model", [LINEAR, {"type": "network", "hidden": 3}])
@pytest.mark.parametrize("where", ["x1", "y", "formula"])
def test_numbers_past_the_limit_are_refused(scale, model, where):
    x, y = rows(0)
    data = table(x * [scale if where == "x1" else 1, 1], y * (scale if where == "y" else 1))
    if where == "formula":
        model = LINEAR | {"features": [f"x1*{scale}"]}
    name = "x1.*" if where == "formula" else where
    with pytest.raises(InputError, match=rf"largest value of {name} is .* 1e-70 to 1e\+70"):
        run(data=data, model=model, regularizer={"type": "l1", "lambda": 1})


@settings(max_examples=20)
@given(
    seeds,
    st.sampled_from([1, 2, 150]),
    st.sampled_from([{"bias_variance": True}, {"baseline": {"degree": 1}}]),
    st.sampled_from([{}, {"training": {"epochs": 3}}, {"ensemble": {"type": "bagging"}}]),
)
def test_an_extra_output_only_adds_columns(seed, trials, extra, blocks):
    config = blocks | {
        "data": {"type": "legendre", "order": 3, "n": 12, "noise_variance": 0.3},
        "model": {"type": "polynomial"},
        "validation": {"folds": 3},
        "sweep": {"degree": [1, 3, 6], "lambda": [0.01, 1]},
    }
    plain, more = (run(config | keys, seed=seed, trials=trials) for keys in ({}, extra))
    assert len(more.curves) > len(plain.curves)
    for name in ("curves", "selection", "choices", "weights", "fits"):
        for column, values in getattr(plain, name).items():
            np.testing.assert_array_equal(getattr(more, name)[column], values, column)


@settings(max_examples=20)
@given(seeds, st.sampled_from([1, 5, 200]), st.sampled_from([0, 0.25]))
def test_bias_and_variance_are_never_negative_and_add_up(seed, trials, noise):
    curves = run(
        data={"type": "function", "formula": "sin(pi*x)", "n": 20, "noise_variance": noise},
        model={"type": "polynomial"},
        sweep={"degree": "0..13"},
        bias_variance=True,
        seed=seed,
        trials=trials,
    ).curves
    assert min(curves["bias"].min(), curves["variance"].min()) >= 0
    parts = curves["bias"] + curves["variance"] + curves["noise"]
    np.testing.assert_allclose(parts, curves["eout"], rtol=1e-9)


def test_an_offset_costs_no_error_bar_its_accuracy():
    data = {"type": "function", "n": 20, "noise_variance": 1}
    low, high = (run(data=data | {"formula": f}, model=LINEAR) for f in ("x", "1e7 + x"))
    assert high.weights["weight_mean_se"][0] == pytest.approx(0.0072, abs=3e-4)
    for name, column in (("weights", "weight_mean_se"), ("fits", "sd"), ("curves", "eout_se")):
        assert getattr(high, name)[column] == pytest.approx(getattr(low, name)[column], rel=1e-4)


@pytest.mark.parametrize("group", [None, "x1"])
def test_losses_that_are_nearly_equal_keep_their_error_bar(group):
    x, y = np.repeat(np.arange(10.0), 4), 1e9 + rows(0)[1]
    data = table(np.column_stack([x, np.tile([1e-30, -1e-30], 20)]), y, group=group, use="x2")
    model = {"type": "linear", "bias": False, "scale": False}
    curves = run(data=data, model=model, regularizer={"lambda": 1}, validation={}).curves
    units = (y**2).reshape(10, 4).mean(1) if group else y**2
    assert curves["eval_se"].item() == pytest.approx(
        units.std(ddof=1) / len(units) ** 0.5, rel=1e-5
    )


@pytest.mark.parametrize("model", [LINEAR, {"type": "polynomial", "degree": 1}])
def test_a_column_that_is_constant_up_to_rounding_is_constant(model):
    data = {"type": "table", "file": Path(__file__).parent / "fixtures" / "near-constant.csv"}
    blocks = {"model": model, "regularizer": {"lambda": 1}, "validation": {"method": "loo"}}
    both, without = (run(blocks, data=data | {"use": use}) for use in (["a", "c"], ["a"]))
    assert both.weights.where(term="c")["weight"] == 0
    assert both.curves["eval"] == pytest.approx(without.curves["eval"])
    if model is LINEAR:
        assert both.curves["eval"].item() == pytest.approx(2.612, abs=5e-4)
