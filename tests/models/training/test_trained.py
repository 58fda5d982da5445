"""What the engine may rely on in a trained model's paths."""

import json
import pickle
import subprocess
import sys
import tracemalloc
from dataclasses import replace

import numpy as np
import pytest

from overfit.core import progress
from overfit.core.batch import Batch, Fold
from overfit.core.errors import InputError
from overfit.core.polynomials import composite_gauss, gauss
from overfit.core.streams import Streams
from overfit.models.bases import PolynomialModel
from overfit.models.features import Features, columns_of
from overfit.models.training.learner import Posterior, Training, checks


@pytest.mark.parametrize(
    ("epochs", "every", "expected"), [(10, 5, [0, 5, 10]), (7, 3, [0, 3, 6, 7]), (2, 9, [0, 2])]
)
def test_checks_run_from_0_to_the_last_epoch(bench, epochs, every, expected):
    assert checks(Training(epochs=epochs, check_every=every)) == expected
    task = bench()
    paths = list(task.paths(task.learner((3,), epochs=epochs, check_every=every)))
    assert len(paths) == len(expected)
    np.testing.assert_array_equal(paths[-1].weights, task.fit((3,), epochs=epochs).weights)


def test_a_trial_does_not_depend_on_its_neighbours(bench):
    task = bench(trials=4)
    learner = pickle.loads(pickle.dumps(task.learner((5, 3), scale=True, epochs=20)))
    _, together = task.paths(learner)
    _, alone = learner.fit(Batch(task.x[2:3], task.y[2:3]), Streams(0, range(2, 3)))
    taken, x = together.take(slice(2, 3)), task.x[:1]
    np.testing.assert_allclose(taken.predict(x), alone.predict(x), atol=1e-5)
    np.testing.assert_allclose(taken.diagnostics["omega"], alone.diagnostics["omega"], rtol=1e-5)


@pytest.mark.parametrize("hidden", [(), (5, 3)])
def test_a_trial_is_the_same_bytes_in_any_lane_beside_any_others(bench, hidden):
    task = bench(trials=30)
    learner = task.learner(hidden, {"type": "l1", "lambda": 0.1, "max_norm": 2}, epochs=50)
    _, together = task.paths(learner)
    _, later = learner.fit(Batch(task.x[11:], task.y[11:]), Streams(0, range(11, 30)))
    np.testing.assert_array_equal(together.flat[11:], later.flat)


@pytest.mark.parametrize("hidden", [(), (4,)])
@pytest.mark.parametrize("batch_size", [None, 7])
def test_checks_and_short_turns_change_no_step(bench, monkeypatch, hidden, batch_size):
    task = bench(trials=9)
    noise = dict.fromkeys(["input_noise", "weight_noise", "dropout", "activity_noise"], 0.1)
    options = {"epochs": 12, "batch_size": batch_size, "posterior": Posterior(1)}
    whole = task.fit(hidden, noise | {"lambda": 1}, **options)
    monkeypatch.setattr("overfit.models.training.descent.WORKSPACE", 1)
    broken_up = task.fit(hidden, noise | {"lambda": 1}, check_every=5, **options)
    np.testing.assert_array_equal(whole.flat, broken_up.flat)


def test_initial_weights_have_the_stated_spread(bench):
    task = bench(inputs=25, trials=1)
    layers = next(task.paths(task.learner((100, 50), init_scale=3))).export(0)["layers"]
    assert [np.std(layer["weights"]) for layer in layers[:2]] == pytest.approx([0.6, 0.3], rel=0.05)


@pytest.mark.parametrize("classes", [0, 3])
@pytest.mark.parametrize("hidden", [(), (4, 3)])
def test_exported_layers_act_on_the_raw_inputs(bench, hidden, classes):
    task = bench(classes=classes, rows=3000)  # enough rows to be predicted in pieces
    task.x = 100 + 20 * task.x
    features = Features(columns_of(task.layout), scale=True, components=2)
    learner = task.learner(hidden, features=features, epochs=5)
    _, path = task.paths(learner)
    g = task.x[0]
    for depth, layer in enumerate(json.loads(json.dumps(path.export(0)))["layers"]):
        g = (np.tanh(g) if depth else g) @ layer["weights"] + layer["bias"]
    np.testing.assert_allclose(path.predict(task.x)[0, ..., 0], g, atol=1e-5)
    assert path.weights.shape == (2, len(learner.terms), 1, 1)


def test_a_scaled_polynomial_exports_its_box(bench):
    task = bench(inputs=1)
    path = task.fit(
        features=Features(
            PolynomialModel(degree=2, basis="monomial").basis_on(task.layout), scale=True
        ),
        epochs=5,
    )
    box, [layer] = path.export(0)["box"], path.export(0)["layers"]
    u = (task.x[0] - box["centre"]) * box["factor"]
    expected = u ** [1, 2] @ layer["weights"] + layer["bias"]
    np.testing.assert_allclose(path.predict(task.x)[0, ..., 0], expected)


def test_terms_name_the_weights(bench):
    assert bench(1, 3).learner().terms[:3] == ["1 → a", "x → a", "1 → b"]
    assert bench(1).learner((1,)).terms == ["1 → h1.1", "x → h1.1", "1 → y", "h1.1 → y"]


def test_importance_covers_all_the_weights_from_an_input(bench):
    path = bench().fit((4,), {"type": "l1", "lambda": 0.01, "importance": {"x2": 1e4}}, epochs=300)
    assert np.count_nonzero(path.export(0)["layers"][0]["weights"], axis=1).tolist() == [4, 0, 4]


@pytest.mark.parametrize("kind", ["dropout", "weight_noise", "activity_noise", "input_noise"])
def test_noise_changes_training_and_is_off_in_predictions(bench, kind):
    task = bench()
    noisy, plain = (list(task.paths(task.learner((6,), p, epochs=5))) for p in ({kind: 0.3}, {}))
    np.testing.assert_array_equal(noisy[0].predict(task.x), plain[0].predict(task.x))
    assert not np.allclose(noisy[1].weights, plain[1].weights)


def test_dropout_keeps_the_mean_activity(bench):
    """With all weights 0 each logistic unit is ½, and its outgoing weight moves by its activity."""
    task = bench(rows=1, trials=30)
    task.y = np.ones_like(task.y)
    step = {"optimizer": "gd", "learning_rate": 1, "epochs": 1, "init_scale": 0}
    factors = task.fit((1000,), {"dropout": 0.2}, activation="logistic", **step).flat[:, -1000:]
    assert ((factors == 0).mean(), factors.mean()) == pytest.approx((0.2, 1), abs=0.01)


@pytest.mark.parametrize("hidden", [(), (4,)])
@pytest.mark.parametrize("wild", [10, 1e60])
def test_a_diverged_trial_predicts_nan_and_disturbs_no_other(bench, hidden, wild):
    task = bench(trials=3)
    options = {"optimizer": "gd", "momentum": 0, "learning_rate": 0.05, "activation": "relu"}
    learner = task.learner(hidden, epochs=40, check_every=1, **options)
    *_, calm = task.paths(learner)
    task.x[1] *= wild
    settings, flags = np.geterr(), []
    for path in task.paths(learner):
        assert np.geterr() == settings
        flags.append(path.diagnostics["diverged"].ravel().tolist())
        assert np.isnan(path.predict(task.x)).all((1, 2, 3)).tolist() == flags[-1]
    assert flags == sorted(flags)
    assert flags[-1] == [False, True, False]
    np.testing.assert_array_equal(path.weights[::2], calm.weights[::2])


def test_a_constant_target_is_learnt(bench):
    task = bench()
    task.y = np.full_like(task.y, 0.1)
    np.testing.assert_allclose(task.fit((3,), scale=True).predict(task.x), 0.1, atol=0.02)


def test_memory_does_not_grow_with_the_epochs(bench):
    task = bench(trials=400)
    task.fit((20,), epochs=1)  # compiled before any is measured

    def peak(epochs):
        tracemalloc.start()
        for _ in task.paths(task.learner((20,), epochs=epochs, check_every=2)):
            pass
        size = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        return size

    assert peak(200) < 1.2 * peak(10)


@pytest.mark.parametrize(
    ("inputs", "hidden", "rows", "folds"),
    [(2, (50,), 300, 300), (30, (200, 200), 100, 10), (40, (), 2000, 20), (1, (50_000,), 30, 0)],
)
def test_the_stated_memory_is_what_a_fit_takes(bench, inputs, hidden, rows, folds):
    task = bench(inputs, rows=rows, trials=1)
    learner = task.learner(hidden, {"type": "l1", "lambda": 1}, scale=True, epochs=2, check_every=1)
    learner.compile()
    parts = [Fold(k * rows // folds, (k + 1) * rows // folds, rows) for k in range(folds)]
    batch = Batch(task.x, task.y)
    tracemalloc.start()
    fits = learner.cross_fit(batch, parts, task.streams) if folds else task.paths(learner)
    for _ in fits:
        pass
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert 0.3 < peak / learner.memory(rows, folds) < 1


@pytest.mark.parametrize(("rows", "epochs"), [(30, 50_000), (40_000, 1)])
def test_progress_moves_between_two_checks(bench, rows, epochs):
    shares = []
    with progress.listening(shares.append):
        bench(rows=rows).fit((100,), epochs=epochs)
    assert len(set(shares)) > 3
    assert shares == sorted(shares)
    assert shares[-1] < 1


def test_planning_a_network_does_not_load_numba():
    code = (
        "import sys, overfit.models.export; from overfit.workflows.experiment import prepare; "
        "prepare('early-stopping'); assert 'numba' not in sys.modules"
    )
    subprocess.run([sys.executable, "-c", code], check=True)


def test_a_huge_network_is_refused(bench):
    with pytest.raises(InputError, match="Use fewer hidden units") as refusal:
        bench().learner((10**12,))
    assert refusal.value.key == "model.hidden"


@pytest.mark.parametrize("activation", ["tanh", "logistic"])
@pytest.mark.parametrize("hidden", [(20,), (4, 3)])
@pytest.mark.parametrize(("low", "high", "scale"), [(-1, 1, False), (10, 50, True)])
def test_the_degree_is_enough_for_eout(bench, activation, hidden, low, high, scale):
    task = bench(inputs=1, rows=15, trials=5)
    task.x = low + (high - low) * task.streams.uniform("x", 15, 1)
    options = {"activation": activation, "scale": scale, "box": np.array([[low, high]])}
    learner = task.learner(hidden, epochs=600, check_every=100, learning_rate=0.02, **options)

    def eout(path, points, weights):
        g = path.predict((low + (high - low) * (points + 1) / 2)[None, :, None])[..., 0, 0]
        return (g - np.sin(np.pi * points)) ** 2 @ weights

    trials = [path.take(slice(t, t + 1)) for path in task.paths(learner) for t in range(5)]
    smooth = [path for path in trials if path.degree]
    assert len(smooth) >= 10
    fine = composite_gauss(np.linspace(-1, 1, 257))
    for path in smooth:
        assert eout(path, *gauss(path.degree + 1)) == pytest.approx(eout(path, *fine), rel=1e-5)


def test_there_is_no_degree_for_kinks_steep_units_or_an_unknown_range(bench):
    task = bench(inputs=1)
    learner = task.learner((5,), box=np.array([[-1.0, 1.0]]))
    assert next(task.paths(learner)).degree
    for change in ({"activation": "relu"}, {"box": 1000 * learner.box}, {"box": None}):
        assert next(task.paths(replace(learner, **change))).degree is None
