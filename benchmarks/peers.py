"""Each peer at its best. A job gets our draws for free, and returns the function to time."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import numpy as np
from numpy.polynomial import legendre
from scipy.interpolate import make_smoothing_spline
from sklearn import linear_model, neural_network
from sklearn.preprocessing import scale

from overfit.core.batch import Array
from overfit.core.layout import decode_classes
from overfit.core.polynomials import composite_gauss
from overfit.core.streams import Streams
from overfit.data.source import Draw, Source
from overfit.engine.plan import Plan

BLOCK = 100  # trials that JAX trains at once

Timed = Callable[[], Array]
Job = Callable[[Plan], Timed]
_Path = Callable[[Array, Array, Array], Array]  # z, y, λ → weights (K, p)


def _draws(plan: Plan, source: Source) -> Iterator[Draw]:
    for trial in range(plan.trials):
        yield source.draw(Streams(plan.config.seed, range(trial, trial + 1)))


def _polynomial_trials(plan: Plan, source: Source, order: int) -> list[tuple[Array, Array, Array]]:
    """Each trial's x (N,), y (N, R) and the Legendre coefficients of its target."""
    nodes = legendre.leggauss(order + 1)[0]
    return [
        (draw.batch.x[0, :, 0], draw.batch.y[0], legendre.legfit(nodes, f[0, :, 0], order))
        for draw in _draws(plan, source)
        if draw.target and (f := draw.target(nodes[None, :, None])) is not None
    ]


def _eout(weights: Array, target: Array) -> Array:
    """Without the noise, for weights (K, p) on the first p Legendre polynomials."""
    power, p = 1 / (2 * np.arange(len(target)) + 1), weights.shape[1]
    return (weights - target[:p]) ** 2 @ power[:p] + target[p:] ** 2 @ power[p:]


def _sweep(path: _Path, plan: Plan, folds: int = 0) -> Timed:
    trials, lambdas = _polynomial_trials(plan, plan.all_jobs[0].source, 15), plan.points["lambda"]
    held_out = np.arange(30) // 3 == np.arange(folds)[:, None]

    def one(x: Array, y: Array, target: Array) -> Array:
        z = legendre.legvander(x, 15)
        eout = _eout(path(z, y, lambdas), target) + 0.5
        residuals = [z[k] @ path(z[~k], y[~k], lambdas).T - y[k] for k in held_out]
        return (np.vstack(residuals) ** 2).mean(0) if folds else eout

    return lambda: np.mean([one(*trial) for trial in trials], axis=0)


def _ridge(z: Array, y: Array, lambdas: Array) -> Array:
    model = linear_model.Ridge(lambdas, fit_intercept=False, solver="svd", copy_X=False)
    return model.fit(z, np.tile(y, len(lambdas))).coef_


def _himalaya(z: Array, y: Array, lambdas: Array) -> Array:
    from himalaya.ridge import solve_ridge_svd

    return solve_ridge_svd(z, np.tile(y, len(lambdas)), alpha=lambdas).T


def _lars(z: Array, y: Array, lambdas: Array) -> Array:
    alphas = lambdas / (2 * len(y))
    knots, _, path = linear_model.lars_path(z, y[:, 0], method="lasso", alpha_min=alphas.min())
    return np.array([np.interp(alphas, knots[::-1], weight[::-1]) for weight in path]).T


ridge, himalaya, lars = (partial(_sweep, path) for path in (_ridge, _himalaya, _lars))
ridge_folds = partial(_sweep, _ridge, folds=10)


def _heat_map(fit: Callable[[Array, Array, int], Array], plan: Plan) -> Timed:
    trials = _polynomial_trials(plan, plan.all_jobs[-1].source, 20)
    sizes, noise = np.unique(plan.points["n"]), np.unique(plan.points["noise_variance"])

    def one(x: Array, y: Array, target: Array) -> Array:
        errors = [[_eout(fit(x[:n], y[:n], q), target) + noise for q in (2, 10)] for n in sizes]
        return np.swapaxes(errors, 1, 2).ravel()

    return lambda: np.mean([one(*trial) for trial in trials], axis=0)


legfit_together = partial(_heat_map, lambda x, y, q: legendre.legfit(x, y, q).T)
legfit_each = partial(_heat_map, lambda x, y, q: np.array([legendre.legfit(x, v, q) for v in y.T]))


def _on_a_wave(curves: Callable[[Array, Array, Array, Array], Array], plan: Plan) -> Timed:
    """`curves` takes x, y, λ and M test inputs, and gives (K, M). The target is sin πx."""
    batches, lambdas = (
        [d.batch for d in _draws(plan, plan.all_jobs[0].source)],
        plan.points["lambda"],
    )
    nodes, weights = composite_gauss(np.linspace(-1, 1, 17))

    def one(x: Array, y: Array) -> Array:
        return (curves(x, y, lambdas, nodes) - np.sin(np.pi * nodes)) ** 2 @ weights + 0.1

    return lambda: np.mean([one(batch.x[0, :, 0], batch.y[0]) for batch in batches], axis=0)


def _smoothing_splines(x: Array, y: Array, lambdas: Array, at: Array) -> Array:
    order, inside = x.argsort(), at.clip(x.min(), x.max())
    splines = (make_smoothing_spline(x[order], y[order, 0], lam=lam) for lam in lambdas)
    return np.array([g(inside) + g(inside, 1) * (at - inside) for g in splines])


def _bumps(x: Array, y: Array, lambdas: Array, at: Array) -> Array:
    def features(x: Array) -> Array:
        bumps = np.exp(-0.5 * ((x[:, None] - np.linspace(-1, 1, 24)) / 0.2) ** 2)
        return np.column_stack([np.ones(len(x)), bumps])

    return _ridge(features(x), y, lambdas) @ features(at).T


smoothing_splines, bumps = (partial(_on_a_wave, c) for c in (_smoothing_splines, _bumps))


def _mlp_options(plan: Plan) -> dict[str, Any]:
    setup = plan.all_jobs[0].setup
    assert setup.training and setup.model.type == "network"
    return {
        "hidden_layer_sizes": setup.model.layers,
        "activation": setup.model.activation,
        "learning_rate_init": setup.training.learning_rate,
        "max_iter": setup.training.epochs,
        "n_iter_no_change": setup.training.epochs,
        "alpha": 0,
        "random_state": 0,
    }


def mlp_regressor(plan: Plan) -> Timed:
    batches, grid = (
        [d.batch for d in _draws(plan, plan.all_jobs[0].source)],
        np.linspace(-1, 1, 1001),
    )
    model = neural_network.MLPRegressor(shuffle=False, **_mlp_options(plan))

    def one(x: Array, y: Array) -> float:
        outputs = model.fit(x[:30], y[:30]).predict(grid[:, None])
        return ((outputs - np.sin(np.pi * grid)) ** 2).mean() + 0.2

    return lambda: np.mean([one(batch.x[0], batch.y[0, :, 0]) for batch in batches])


def _classified(plan: Plan) -> list[tuple[tuple[Array, Array], tuple[Array, Array]]]:
    """Each trial's training rows and test rows, as inputs and classes."""

    def rows(part: Any) -> tuple[Array, Array]:
        return part.x[0].astype(np.float32), decode_classes(part.y[0])

    draws = _draws(plan, plan.all_jobs[0].source)
    return [(rows(draw.batch), rows(draw.test(None))) for draw in draws if draw.test]


def mlp_classifier(plan: Plan) -> Timed:
    trials = _classified(plan)
    model = neural_network.MLPClassifier(batch_size=100, **_mlp_options(plan))
    return lambda: np.mean([1 - model.fit(*train).score(*test) for train, test in trials])


def mlp_classifier_checked(plan: Plan) -> Timed:
    """After every epoch it scores the training rows and the test rows, as our checks do."""
    trials, options = _classified(plan), _mlp_options(plan)

    def one(train: tuple[Array, Array], test: tuple[Array, Array]) -> float:
        model, classes = (
            neural_network.MLPClassifier(batch_size=100, **options),
            np.unique(train[1]),
        )
        for _ in range(options["max_iter"]):
            model.partial_fit(*train, classes=classes)
            errors = [(model.predict(x) != y).mean() for x, y in (train, test)]
        return float(errors[1])

    return lambda: np.mean([one(*trial) for trial in trials])


def _jax(panels: int, plan: Plan) -> Timed:
    from benchmarks.jax_network import compiled

    job, options = plan.all_jobs[0], _mlp_options(plan)
    source, training = job.source, job.setup.training
    assert training and training.check_every
    blocks = (range(start, start + BLOCK) for start in range(0, plan.trials, BLOCK))
    batches = [source.draw(Streams(0, block)).batch for block in blocks]
    nodes, weights = composite_gauss(np.linspace(-1, 1, panels + 1))
    data = [(b.x, b.y[..., 0], nodes[:, None], np.sin(np.pi * nodes), weights) for b in batches]
    widths, checks = [1, *options["hidden_layer_sizes"], 1], training.epochs // training.check_every
    train = compiled(widths, 30, checks, training.check_every, data[0])
    return lambda: np.mean([train(*block)[-1][:, -1] for block in data]) + 0.2


jax_fine, jax_coarse = partial(_jax, 128), partial(_jax, 8)


def _scaled_table(plan: Plan) -> tuple[Array, Array, Array]:
    """Scaled once and for free, where we scale inside each fold."""
    batch = plan.all_jobs[0].source.draw(plan.pilot).batch
    return scale(batch.x[0]), batch.y[0, :, 0].copy(), plan.points["lambda"]


def ridge_cv(plan: Plan) -> Timed:
    """With cv=10 it refits for every λ and fold, and takes some thirty times as long."""
    x, y, lambdas = _scaled_table(plan)
    return lambda: -linear_model.RidgeCV(lambdas).fit(x, y).best_score_


def lasso_cv(plan: Plan) -> Timed:
    x, y, lambdas = _scaled_table(plan)
    model = linear_model.LassoCV(alphas=lambdas / (2 * 0.9 * len(y)), cv=10, precompute=True)
    return lambda: model.fit(x, y).mse_path_.mean(1).min()
