"""A tanh network in compiled JAX: `vmap` over trials, `scan` over checks and epochs."""

from collections.abc import Callable, Sequence
from itertools import pairwise
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np

from overfit.core.batch import Array


def compiled(
    widths: Sequence[int], rows: int, checks: int, between: int, like: Sequence[Array]
) -> Callable[..., Any]:
    """A function from T trials' data, shaped as in `like`, to their errors (T, checks).

    It takes x (T, N, d) and y (T, N), of which it trains on the first `rows`, and then the nodes
    (M, d), targets and weights that give Eout. It returns Ein, Eval if rows are left, and Eout.
    """

    def train(key: Any, x: Any, y: Any, nodes: Any, target: Any, weights: Any) -> Any:
        def epoch(state: Any, _: None) -> Any:
            return _adam(*state, jax.grad(_error)(state[0], x[:rows], y[:rows])), None

        def check(state: Any, _: None) -> Any:
            state, _ = jax.lax.scan(epoch, state, length=between)
            w = state[0]
            held_out = [_error(w, x[rows:], y[rows:])] if len(x) > rows else []
            eout = (_outputs(w, nodes) - target) ** 2 @ weights
            return state, (_error(w, x[:rows], y[:rows]), *held_out, eout)

        w = [
            (jax.random.normal(jax.random.fold_in(key, depth), (m, n)) / m**0.5, jnp.zeros(n))
            for depth, (m, n) in enumerate(pairwise(widths))
        ]
        zeros = jax.tree.map(jnp.zeros_like, w)
        return jax.lax.scan(check, (w, zeros, zeros, 0.0), length=checks)[1]

    keys = jax.random.split(jax.random.key(0), len(like[0]))
    program = jax.jit(jax.vmap(train, (0, 0, 0, None, None, None))).lower(keys, *like).compile()
    return lambda *data: [np.asarray(errors) for errors in program(keys, *data)]


def _outputs(w: Any, x: Any) -> Any:
    *hidden, (last, bias) = w
    for weights, biases in hidden:
        x = jnp.tanh(x @ weights + biases)
    return x @ last[:, 0] + bias[0]


def _error(w: Any, x: Any, y: Any) -> Any:
    return jnp.mean((_outputs(w, x) - y) ** 2)


def _adam(w: Any, mean: Any, square: Any, step: Any, gradient: Any) -> Any:
    step += 1
    mean = jax.tree.map(lambda m, g: 0.9 * m + 0.1 * g, mean, gradient)
    square = jax.tree.map(lambda v, g: 0.999 * v + 0.001 * g * g, square, gradient)
    rate = 0.01 * jnp.sqrt(1 - 0.999**step) / (1 - 0.9**step)
    w = jax.tree.map(lambda p, m, v: p - rate * m / (jnp.sqrt(v) + 1e-8), w, mean, square)
    return w, mean, square, step
