from dataclasses import replace

import pytest

from overfit.core.batch import Batch
from overfit.core.layout import Layout, encode_classes
from overfit.core.streams import Streams
from overfit.models.features import Features, columns_of
from overfit.models.penalties import Penalty
from overfit.models.training.learner import Trained, Training


class Bench:
    """A random linear task, and trained models for it."""

    def __init__(self, inputs=3, classes=0, rows=30, trials=2):
        self.streams = Streams(0, range(trials))
        self.layout = replace(Layout.numbered(inputs), classes=tuple("abcde"[:classes]))
        self.x = self.streams.normal("x", rows, inputs)
        outputs = classes or 1
        y = self.x @ self.streams.normal("w", inputs, outputs)
        y += 1 + 0.7 * self.streams.normal("noise", rows, outputs)
        self.y = encode_classes(y.argmax(2), classes) if classes else y

    def learner(self, hidden=(), penalty=None, **options):
        training = {"learning_rate": 0.01, "momentum": 0.9, "init_scale": float(bool(hidden))}
        training |= {key: options.pop(key) for key in Training.model_fields if key in options}
        training.setdefault("check_every", 10**6)
        penalty = dict(penalty or {})
        kind = penalty.pop("type", "l2" if "lambda" in penalty else "none")
        defaults = {
            "features": Features(columns_of(self.layout), options.pop("scale", False)),
            "activation": "tanh",
            "loss": "squared",
            "regularizer": Penalty.registry[kind](**penalty),
        }
        return Trained(
            layout=self.layout, hidden=hidden, training=Training(**training), **defaults | options
        )

    def paths(self, learner):
        return learner.fit(Batch(self.x, self.y), self.streams)

    def fit(self, *arguments, **options):
        """The path at the last check."""
        return list(self.paths(self.learner(*arguments, **options)))[-1]


@pytest.fixture(scope="session")
def bench():
    return Bench
