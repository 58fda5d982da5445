from functools import reduce
from operator import add

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from overfit.engine.statistics import Moments, Spread, pareto_shape


def blocks(values):
    return np.split(values, range(100, len(values), 100))


def spread_of(values):
    spread = Spread(*values.shape, chunk=100)
    for block in blocks(values):
        spread.add(block)
    return spread


@given(st.integers(0, 999), st.integers(2, 450), st.sampled_from([0, 1e9]))
def test_merged_blocks_equal_one_pass(seed, trials, offset):
    values = np.random.default_rng(seed).normal(size=(trials, 2)) + offset
    moments = reduce(add, map(Moments.of, blocks(values)))
    assert moments.mean == pytest.approx(values.mean(0))
    assert moments.standard_error == pytest.approx(values.std(0, ddof=1) / trials**0.5, rel=1e-5)
    found = spread_of(values).quantiles(0.1, 0.5)
    assert np.array(found) == pytest.approx(np.quantile(values, [0.1, 0.5], axis=0))


@pytest.mark.parametrize("shape", [-0.3, 0.2, 1.5])
def test_the_shape_of_a_pareto_tail_is_recovered(shape):
    uniform = np.random.default_rng(0).random((200, 300))
    assert pareto_shape(np.sort((uniform**-shape - 1) / shape)).mean() == pytest.approx(
        shape, abs=0.03
    )


@pytest.mark.parametrize("trials", [100, 300, 1000])
def test_heavy_tails_are_flagged_and_light_ones_are_not(trials):
    rng = np.random.default_rng(1)
    light, heavy = rng.chisquare(2, (trials, 500)), rng.standard_cauchy((trials, 500)) ** 2
    assert spread_of(light).unstable(light.mean(0), 0).mean() <= 0.01
    assert spread_of(heavy).unstable(heavy.mean(0), 0).mean() > 0.9
    assert not spread_of(heavy).unstable(heavy.mean(0), np.inf).any()


def test_a_tail_that_adds_nothing_to_the_mean_is_not_flagged():
    values = 1 + 1e-6 * np.abs(np.random.default_rng(3).standard_cauchy((1000, 20)))
    assert not spread_of(values).unstable(values.mean(0), 0).any()


def test_ties_are_never_flagged():
    values = np.where(np.random.default_rng(2).random((1000, 3)) < 0.03, 1e6, 1.0)
    with np.errstate(all="ignore"):
        assert not spread_of(values).unstable(values.mean(0), 0).any()
