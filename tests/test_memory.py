"""Below the limit memory stays under it, and past it the refusal comes before any computing."""

import json
import tracemalloc

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support import run

from overfit import InputError
from overfit.results.store import contents
from overfit.workflows.experiment import prepare

MOONS = {"type": "moons", "n": 100}
CURVE = {"type": "function", "formula": "sin(x)", "n": 100_000, "noise_variance": 1}
LOO = {"method": "loo"}


def network(hidden, **blocks):
    return {"model": {"type": "network", "hidden": hidden}, "training": {"epochs": 1}} | blocks


def peak_bytes(config):
    tracemalloc.start()
    try:
        run(config)
        return tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()


@pytest.mark.parametrize(
    "config",
    [
        network(5000, data=MOONS | {"n": 100_000}),
        network(50, data=MOONS | {"n": 3000}, validation=LOO),
        network([300, 300], data=MOONS, ensemble={"type": "restarts", "members": 5000}),
        {"data": CURVE | {"n": 10**8}, "model": {"type": "polynomial", "degree": 20}},
    ],
)
def test_too_much_is_refused_at_once_or_else_fits(config):
    try:
        prepare(config)
    except InputError as error:
        assert (error.key, "limit of 4 GB" in error.message) == ("memory", True)
    else:
        assert peak_bytes(config | {"trials": 1}) < 3e9


def test_the_limit_can_be_raised():
    config = network([300, 300], data=MOONS, ensemble={"type": "restarts", "members": 5000})
    assert prepare(config, {"memory": 1000}).resolved()["memory"] == 1000


def test_leaving_one_out_along_a_long_path_is_done_in_pieces():
    config = {"data": CURVE | {"n": 8000}, "model": {"type": "polynomial", "degree": 3}}
    config |= {"validation": LOO, "sweep": {"lambda": "1e-3:1e3:3000"}, "trials": 1}
    assert peak_bytes(config) < 8 * 8000 * 3000  # less than all the held-out outputs at once
    assert prepare(config, {"n": 100_000}).size == 3000


@settings(max_examples=25)
@given(
    st.sampled_from([{"type": "moons"}, {"type": "linear", "inputs": 60}]),
    st.sampled_from([40, 3000]),
    st.sampled_from(
        [
            {"model": {"type": "linear"}, "sweep": {"lambda": "0.1:100:60"}},
            {
                "model": {"type": "linear", "scale": True},
                "regularizer": {"type": "l1", "lambda": 1},
            },
            network(300),
            network([60, 60], regularizer={"dropout": 0.2}),
        ]
    ),
    st.sampled_from([None, {"folds": 8}]),
    st.sampled_from([None, {"type": "bagging", "members": 4}]),
)
def test_the_estimate_is_an_upper_bound(data, n, blocks, validation, ensemble):
    config = blocks | {"data": data | {"n": n}, "validation": validation, "ensemble": ensemble}
    [job] = prepare(config).all_jobs
    # Of the estimate, 0.5 GB are for Python and its libraries, which tracemalloc does not see.
    assert peak_bytes(config | {"trials": 1}) < job.memory - 5e8


def test_a_huge_network_lists_no_weights():
    results = run(network(30_000, data=MOONS | {"n": 4}), trials=1)
    assert (results.weights.size, results.curves["nonzero"][0] > 100_000) == (0, True)


def test_the_summary_and_the_choices_of_a_huge_sweep_are_bounded():
    data, sweep = {"type": "legendre", "order": 1, "n": 5}, {"noise_variance": "0:1:3000"}
    results = run(data=data, model={"type": "linear"}, sweep=sweep, validation={}, trials=20)
    summary = json.loads(contents(results)["summary.json"])
    assert (len(summary["best"]), len(summary["selection"])) == (1000, 1000)
    assert (results.selection.size, results.choices.size) == (3000, 18_000)


def wide_table(rows, levels):
    """Of two classes, so that even the constant is refitted in every fold."""
    cells = [[f"t{i % levels}", "ab"[i % 7 < 3]] for i in range(rows)]
    return {"data": {"type": "table", "columns": ["town", "y"], "rows": cells}}


def test_a_wide_category_is_named_and_refused_before_it_gets_its_columns():
    config = wide_table(50_000, 4000) | {"model": {"type": "linear"}}
    tracemalloc.start()
    with pytest.raises(InputError, match=r"limit of 4 GB: 'town' takes an input for each"):
        prepare(config)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 50_000 * 4000


@pytest.mark.parametrize("terms", [0, None])
def test_folds_hold_only_a_few_copies_of_a_wide_table(terms):
    config = wide_table(5000, 1000) | {"model": {"type": "linear", "terms": terms}}
    config |= {"regularizer": {"lambda": 1}, "validation": {"folds": 10}}
    assert peak_bytes(config) < 5 * 8 * 5000 * 1000
