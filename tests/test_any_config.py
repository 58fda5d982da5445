"""Generated configs, sound or not: each runs to consistent tables or is refused clearly."""

import copy

import numpy as np
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from support import run

from overfit import InputError
from overfit.config.keys import every_key
from overfit.results.store import contents


def of(*values):
    return st.sampled_from(values)


def block(required=None, **optional):
    return st.fixed_dictionaries(required or {}, optional=optional)


N, NOISE, FLAG = of(1, 2, 5, 14, 14, 30), of(0, 0.3), st.booleans()
ROWS = [[i % 5, "ab"[i % 2], i * 0.37 % 1, (i * 7) % 3] for i in range(24)]
DATA = st.one_of(
    block({"type": of("legendre"), "order": of(0, 4), "n": N}, noise_variance=NOISE),
    block({"type": of("function"), "formula": of("1", "abs(x)"), "n": N}, spacing=of("even")),
    block({"type": of("linear"), "inputs": of(1, 2, 6), "n": N}, informative=of(0, 1)),
    block({"type": of("moons", "apples"), "n": N}),
    block(
        {"type": of("table"), "rows": of(ROWS)},
        target=of("y", "x2", "y > 0"),
        test_fraction=of(0.25),
        group=of("x1"),
    ),
)
SHARED = {"scale": FLAG, "loss": of("squared")}
MODEL = st.one_of(
    block({"type": of("polynomial"), "degree": of(0, 1, 3)}, basis=of("monomial"), **SHARED),
    block({"type": of("linear")}, bias=FLAG, terms=of(0, 1), **SHARED),
    block({"type": of("linear"), "components": of(1)}, **SHARED),
)
PENALTY = of("l2", "l2", "l1", "l1", "elastic_net", "weight_elimination", "weight_growth")
STRENGTH = of("auto", [0, 0.5], [1e-9, 1, 1e9], 2)
VALIDATION = block(
    {"method": of("holdout", "kfold", "loo")}, shuffle=FLAG, rule=of("one_se"), nested=of(0, 2)
)


@st.composite
def configs(draw):
    config = {"data": draw(DATA), "model": draw(MODEL), "trials": draw(of(1, 3))}
    if draw(FLAG):
        config["regularizer"] = draw(block({"type": PENALTY}, importance=of("q")))
        config["sweep"] = {draw(of("lambda", "lambda", "lambda", "budget")): draw(STRENGTH)}
    config["validation"] = draw(st.none() | VALIDATION)
    return config | draw(
        of(
            *[{}] * 3,
            {"training": {"epochs": 4}},
            {"training": {"epochs": 4, "batch_size": 3}, "model": {"type": "network", "hidden": 2}},
            {"ensemble": {"type": "bagging", "members": 2}},
            {"ensemble": {"type": "bayes"}},
            {"bias_variance": True},
            {"compare": {"a": {}, "b": {"scale": True}}, "baseline": {"variant": "a"}},
        )
    )


@st.composite
def damaged(draw):
    config = copy.deepcopy(draw(configs()))
    paths = [
        *every_key(),
        "seed",
        "sweep",
        "sweep.n",
        "compare",
        "baseline",
        "expect",
        "figures",
        "data",
    ]
    *parents, last = draw(of(*paths)).split(".")
    holder = config
    for parent in parents:
        holder[parent] = holder.get(parent) or {}
        holder = holder[parent]
    odd = (None, -1, 0, 2, 0.5, 1e300, float("nan"), "", "x", True, [], [1], [[]], {}, {"x": 1})
    holder[last] = draw(of(*odd))
    return config


def check(config):
    """Whether it ran."""
    try:
        results = run(config)
    except InputError as error:
        assert error.message[-1] in ".?"
        return False
    curves, warnings = results.curves, results.summary["warnings"]
    assert np.isfinite(curves["ein"]).all() or warnings
    for name in ("ein", "eout", "eval", "omega", "ein_se", "eout_se", "eval_se"):
        assert not (curves[name] < 0).any()
    assert not (curves["eout_q10"] > curves["eout_q90"]).any()
    again, first = contents(run(results.config)), contents(results)
    assert {name for name in first if first[name] != again[name]} <= {"summary.json"}
    return True


def is_plainly_sound(config):
    """Enough rows, and none of the pairings that the manual rules out."""
    kind = config.get("regularizer", {}).get("type", "l2")
    return (
        config["data"].get("n", 0) >= 14
        and kind in ("l2", "l1", "elastic_net")
        and "budget" not in config.get("sweep", {})
        and not config.keys() & {"training", "ensemble", "bias_variance"}
        and not {"bias", "terms"} <= config["model"].keys()
    )


def test_sound_configs():
    sound = []

    @settings(max_examples=200, suppress_health_check=list(HealthCheck))
    @given(configs())
    def each(config):
        ran = check(config)
        if is_plainly_sound(config):
            assert ran
            sound.append(config)

    each()
    assert len(sound) >= 15


@settings(max_examples=300, suppress_health_check=list(HealthCheck))
@given(damaged())
def test_damaged_configs(config):
    check(config)
