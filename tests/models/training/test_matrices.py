"""Both forms of the matrix product, and the units' formulas, against numpy."""

import numba
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from overfit.models.training.backprop import predict
from overfit.models.training.matrices import Groups, Matrix, product
from overfit.models.training.network import ACTIVATIONS, Network

multiply = numba.njit(lambda a, b, out: product(a, b, out))
SIZE = st.integers(1, 9)


def stored(groups, values, transposed):
    """Values (lanes, rows, columns) as a Matrix, row by row or column by column."""
    lanes, rows, columns = values.shape
    flat = (values.mT if transposed else values).reshape(lanes, -1)
    steps = (lanes, rows * lanes) if transposed else (columns * lanes, lanes)
    return Matrix(groups.pack(flat, rows * columns)[0], rows, columns, *steps)


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
@pytest.mark.parametrize("lanes", [1, 8])
@given(m=SIZE, n=SIZE, k=SIZE, turn_a=st.booleans(), turn_b=st.booleans())
def test_the_product_is_numpys(dtype, lanes, m, n, k, turn_a, turn_b):
    groups, random = Groups(lanes, lanes, dtype), np.random.default_rng(0)
    a, b = (random.integers(-9, 10, (lanes, *shape)) for shape in ((m, k), (k, n)))
    out = stored(groups, np.full((lanes, m, n), np.nan), False)
    multiply(stored(groups, a, turn_a), stored(groups, b, turn_b), out)
    np.testing.assert_array_equal(groups.unpack(out.numbers[None]).reshape(lanes, m, n), a @ b)


def through_one_unit(activation, z):
    weights, one = np.float32([[1, 0, 1]]), np.ones((1, 1, 1))
    return predict(Network(1, (1,), 1, activation), weights, z[None, :, None], 0 * one, one).ravel()


@pytest.mark.parametrize("activation", ACTIVATIONS)
def test_a_unit_in_single_precision_is_the_one_in_a_saved_model(activation):
    z = np.r_[np.linspace(-30, 30, 60_001), 1e-20, 1e30, -1e30, np.nan].astype(np.float32)
    expected = ACTIVATIONS[activation].apply(z.astype(float))
    np.testing.assert_allclose(through_one_unit(activation, z), expected, rtol=0, atol=1e-6)


def test_tanh_keeps_its_digits_near_0_and_saturates_exactly():
    z = np.geomspace(1e-15, 1e38, 20_000, dtype=np.float32)
    h = through_one_unit("tanh", np.r_[z, -z])
    np.testing.assert_allclose(h, np.tanh(np.r_[z, -z]), rtol=1e-6)
    assert np.abs(h).max() == 1
    assert (h[: len(z)][z > 9.1] == 1).all()
