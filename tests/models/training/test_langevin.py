"""Langevin dynamics against posteriors that are known exactly."""

import numpy as np
import pytest

from overfit.models.features import Features, columns_of
from overfit.models.training.learner import Posterior

CHAINS = 600


def gaussian_posterior(x, y, strength):
    """The mean and, for σ² = 1, the standard deviation of the outputs on the training rows."""
    z = np.insert(x, 0, 1, axis=1)
    hat = z @ np.linalg.solve(z.T @ z + strength * np.diag([0, 1, 1, 1]), z.T)
    return hat @ y.ravel(), np.sqrt(np.diag(hat))


@pytest.mark.parametrize(
    "training",
    [
        {},
        {"optimizer": "gd", "momentum": 0, "learning_rate": 0.3},  # far too long a step for Euler
        {"optimizer": "gd", "momentum": 0, "learning_rate": 0.02, "batch_size": 29},
    ],
)
def test_the_chains_sample_the_gaussian_posterior(bench, training):
    task = bench(trials=1)
    path = task.fit((), {"lambda": 5}, posterior=Posterior(CHAINS, 0.5), epochs=500, **training)
    mean, deviation = gaussian_posterior(task.x[0], task.y[0], 5)
    deviation *= np.sqrt(0.5)
    assert (np.abs(path.predict(task.x).ravel() - mean) < 4 * deviation / np.sqrt(CHAINS)).all()
    np.testing.assert_allclose(path.spread(task.x).ravel(), deviation, rtol=0.12)


def test_an_unknown_noise_level_is_estimated_from_the_residuals(bench):
    task = bench(trials=1)
    task.y = 250_000 + 80_000 * task.y
    path = task.fit(posterior=Posterior(CHAINS), scale=True, epochs=600)
    mean, deviation = gaussian_posterior(task.x[0], task.y[0], 0)
    deviation *= np.sqrt(((task.y.ravel() - mean) ** 2).sum() / (30 - 4))
    np.testing.assert_allclose(path.spread(task.x).ravel(), deviation, rtol=0.12)


def test_cross_entropy_averages_probabilities_over_the_posterior(bench):
    task = bench(inputs=1, classes=2, rows=8, trials=1)
    options = {"features": Features(columns_of(task.layout), bias=False), "loss": "cross_entropy"}
    path = task.fit((), {"lambda": 0.5}, posterior=Posterior(CHAINS), **options)
    w = np.linspace(-10, 10, 2001)
    density = np.exp(-0.5 * w**2) / (1 + np.exp(-task.x[0] * task.y[0] * w)).prod(0)
    expected = np.average(1 / (1 + np.exp(-2 * w)), weights=density)
    logit = path.predict(np.full((1, 1, 1), 2.0)).item()
    assert 1 / (1 + np.exp(-logit)) == pytest.approx(expected, abs=0.03)


def test_a_network_is_least_sure_away_from_its_rows(bench):
    task = bench(inputs=1, trials=1)
    task.x = np.tanh(task.x)
    path = task.fit((10,), {"lambda": 0.1}, posterior=Posterior(30))
    near, far = path.spread(np.array([[[0.0], [5.0]]])).ravel()
    assert far > 3 * near
    assert len(path.export(0)["members"]) == 30
