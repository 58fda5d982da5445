"""One step of plain descent must be the gradient of Eaug, as finite differences give it."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from overfit.models.training.learner import Trained

UNITS = {"tanh": np.tanh, "logistic": lambda z: 1 / (1 + np.exp(-z)), "relu": lambda z: z * (z > 0)}
SHAPES = {
    "none": lambda w: 0 * w,
    "l2": np.square,
    "l1": np.abs,
    "elastic_net": lambda w: 0.5 * np.abs(w) + 0.5 * w**2,
    "weight_elimination": lambda w: w**2 / (1 + w**2),
}
TASKS = [("squared", 0), ("squared", 2), ("squared", 3), ("cross_entropy", 2), ("cross_entropy", 4)]
TRIALS = st.sampled_from([2, 8, 13])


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


def one_step(task, *arguments, **options):
    """The paths before and after a step of 1e-6, in double precision."""
    step = {"optimizer": "gd", "learning_rate": 1e-6, "momentum": 0, "epochs": 1, "init_scale": 1}
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(Trained, "dtype", np.float64)
        return list(task.paths(task.learner(*arguments, **options | step)))


@pytest.mark.parametrize("penalty", SHAPES)
@pytest.mark.parametrize("activation", UNITS)
@pytest.mark.parametrize(("loss", "classes"), TASKS)
@settings(max_examples=3)
@given(hidden=st.lists(st.integers(1, 3), max_size=3), inputs=st.integers(1, 3), trials=TRIALS)
def test_a_step_is_the_gradient(bench, loss, classes, activation, penalty, hidden, inputs, trials):
    task = bench(inputs, classes, rows=7, trials=trials)
    options = {"activation": activation, "loss": loss}
    before, after = one_step(task, tuple(hidden), {"type": penalty, "lambda": 2}, **options)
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
@pytest.mark.parametrize("trials", [1, 13])
def test_the_gradient_is_that_of_the_noisy_network(bench, hidden, activation, trials):
    """The noise is drawn here as stored configs have it, which keeps their numbers."""
    task = bench(trials=trials)
    levels = {"dropout": 0.3, "weight_noise": 0.2, "activity_noise": 0.15, "input_noise": 0.1}
    before, after = one_step(task, hidden, levels, activation=activation)

    def noisy_error(flat):
        random = {name: task.streams.generator(name) for name in levels}
        g = task.x[-1] + 0.1 * random["input_noise"].normal(size=(trials, 30, 4))[-1, :, 1:]
        for depth, units in enumerate([*hidden, 1]):
            w, flat = np.split(flat, [(g.shape[1] + 1) * units])
            w = w + 0.2 * random["weight_noise"].normal(size=(trials, len(w)))[-1]
            g = g @ w[units:].reshape(-1, units) + w[:units]
            if depth < len(hidden):
                shape = units, trials, 30
                noise = 0.15 * random["activity_noise"].normal(size=shape)[:, -1].T
                kept = random["dropout"].random(shape)[:, -1].T >= 0.3
                g = (UNITS[activation](g) + noise) * kept / 0.7
        return ((g - task.y[-1]) ** 2).mean()

    w = before.flat[-1]
    np.testing.assert_allclose((w - after.flat[-1]) / 1e-6, differences(noisy_error, w), atol=1e-6)


@pytest.mark.parametrize(("trials", "hidden", "rows"), [(16, (3,), 256), (1, (500,), 1300)])
def test_the_pieces_of_a_long_batch_add_up_to_its_gradient(bench, trials, hidden, rows):
    task = bench(rows=rows, trials=trials)
    before, after = one_step(task, hidden, {"lambda": 2})
    w, direction = before.flat[-1], np.random.default_rng(0).normal(size=before.flat.shape[1])

    def eaug(t):
        moved = w + t * direction
        return augmented_error(moved, [*hidden, 1], task.x[-1], task.y[-1], "tanh", "squared", "l2")

    expected = differences(eaug, np.zeros(1))
    assert (w - after.flat[-1]) / 1e-6 @ direction == pytest.approx(expected, rel=1e-6)
