"""One step of plain descent must be the gradient of Eaug, as finite differences give it."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from overfit.core.streams import Streams
from overfit.models.penalties import NoPenalty
from overfit.models.training.learner import Trained
from overfit.models.training.network import Network
from overfit.models.training.noise import Noise
from overfit.models.training.objective import Slope

UNITS = {"tanh": np.tanh, "logistic": lambda z: 1 / (1 + np.exp(-z)), "relu": lambda z: z * (z > 0)}
SHAPES = {
    "none": lambda w: 0 * w,
    "l2": np.square,
    "l1": np.abs,
    "elastic_net": lambda w: 0.5 * np.abs(w) + 0.5 * w**2,
    "weight_elimination": lambda w: w**2 / (1 + w**2),
}
TASKS = [("squared", 0), ("squared", 2), ("squared", 3), ("cross_entropy", 2), ("cross_entropy", 4)]


def augmented_error(flat, widths, x, y, activation, loss, penalty):
    """Eaug at λ = 2, written from the definitions."""
    g, omega = x, 0.0
    for depth, units in enumerate(widths):
        layer, flat = np.split(flat, [(g.shape[1] + 1) * units])
        bias, w = layer[:units], layer[units:].reshape(-1, units)
        g = (UNITS[activation](g) if depth else g) @ w + bias
        omega += SHAPES[penalty](w).sum()
    if loss == "squared":
        total = ((g - y) ** 2).sum()
    elif g.shape[1] == 1:
        total = np.log1p(np.exp(-g * y)).sum()
    else:
        total = np.log(np.exp(g).sum(1)).sum() - g[y > 0].sum()
    return (total + 2 * omega) / len(x)


def differences(function, w):
    return np.array([function(w + h) - function(w - h) for h in 1e-6 * np.eye(len(w))]) / 2e-6


@pytest.mark.parametrize("penalty", SHAPES)
@pytest.mark.parametrize("activation", UNITS)
@pytest.mark.parametrize(("loss", "classes"), TASKS)
@settings(max_examples=3)
@given(hidden=st.lists(st.integers(1, 3), max_size=3), inputs=st.integers(1, 3))
def test_a_step_is_the_gradient(bench, loss, classes, activation, penalty, hidden, inputs):
    task = bench(inputs, classes, rows=7)
    step = {"optimizer": "gd", "learning_rate": 1e-6, "momentum": 0, "epochs": 1, "init_scale": 1}
    options = {"activation": activation, "loss": loss} | step
    learner = task.learner(tuple(hidden), {"type": penalty, "lambda": 2}, **options)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(Trained, "dtype", np.float64)
        before, after = task.paths(learner)
    widths = [*hidden, task.layout.outputs]

    def eaug(w):
        return augmented_error(w, widths, task.x[1], task.y[1], activation, loss, penalty)

    w = before.flat[1]
    np.testing.assert_allclose((w - after.flat[1]) / 1e-6, differences(eaug, w), atol=1e-6)
    if penalty != "none":
        assert before.diagnostics["loss"][1] + 2 / 7 * before.diagnostics["omega"][
            1
        ] == pytest.approx(eaug(w))


@pytest.mark.parametrize("hidden", [(4,), (3, 1), (1, 3)])
@pytest.mark.parametrize("activation", UNITS)
def test_the_gradient_is_that_of_the_noisy_network(bench, hidden, activation):
    task = bench(trials=1)
    network = Network(4, hidden, 1, activation)
    levels = NoPenalty(dropout=0.3, weight_noise=0.2, activity_noise=0.2, input_noise=0.2)
    z = np.insert(task.x, 0, 1, axis=2)

    def slope(w):
        noise = Noise(levels, True, Streams(0, range(1)))  # the same noise in every call
        return Slope(network, w[None], "squared", noise)(z, task.y, 30)

    w = np.random.default_rng(0).normal(size=network.size)
    expected = differences(lambda w: (slope(w)[1] ** 2).mean(), w)
    np.testing.assert_allclose(slope(w)[0][0], expected, atol=1e-6)
