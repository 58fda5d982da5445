"""Data that is defined by how to draw its rows. Eout is measured on fresh ones in every trial."""

from abc import abstractmethod
from functools import cache

import numpy as np

from overfit.core.batch import Array, Batch, TestSet
from overfit.core.layout import Layout, encode_classes
from overfit.core.registry import blamed, breach, checked
from overfit.core.streams import Streams
from overfit.data.source import Draw, Drawn, Needs, Source

TEST_ROWS = 1_000
_CONTRACT = (
    "sample(streams, rows, test) gives x (trials, rows, inputs) and y (trials, rows), finite, "
    "with classes numbered from 0"
)


class Sampled(Drawn):
    @abstractmethod
    def layout(self) -> Layout:
        """The names of the inputs, and of the classes if there are any."""

    @abstractmethod
    def sample(self, streams: Streams, rows: int, test: bool) -> tuple[Array, Array]:
        """x (T, rows, d), and y (T, rows) or, if all trials share it, (rows,).

        Draw only from `streams`, with the rows first, so that more rows extend fewer.
        """

    def box(self) -> Array | None:
        """The range (d, 2) over which to draw fits, if one or two inputs allow that."""
        return None

    def source(self, needs: Needs) -> Source:
        return Sampler(self)


class Sampler(Source):
    def __init__(self, data: Sampled) -> None:
        self._data, self._name = data, type(data).__name__
        with blamed(self._name, "layout() gives an overfit.Layout, and box() (inputs, 2) or None"):
            self.layout, box = data.layout(), data.box()
            self.box = None if box is None else np.reshape(box, (len(self.layout.names), 2))
        self._given = data.given_rows(self.layout)
        self.rows, self.given = data.n or len(data.rows or ()), self._given is not None

    @property
    def footprint(self) -> int:
        return (self.rows + TEST_ROWS) * (len(self.layout.names) + self.layout.outputs)

    def draw(self, streams: Streams) -> Draw:
        @cache
        def fresh() -> TestSet:
            balanced = TEST_ROWS - TEST_ROWS % max(len(self.layout.classes), 1)
            rows = self._sample(streams.within("exam"), balanced, test=True)
            return TestSet(rows.x, rows.y)

        return Draw(self._sample(streams.within("train"), self.rows, test=False), lambda _: fresh())

    def _sample(self, streams: Streams, rows: int, test: bool) -> Batch:
        trials, classes = len(streams), len(self.layout.classes)
        if self._given is not None and not test:
            x, y = np.tile(self._given[:, :-1], (trials, 1, 1)), self._given[:, -1]
        else:
            with blamed(self._name, _CONTRACT):
                x, y = self._data.sample(streams, rows, test)
        x = checked(self._name, _CONTRACT, (trials, rows, len(self.layout.names)), lambda: x)
        y = checked(
            self._name, _CONTRACT, (rows,) if np.ndim(y) == 1 else (trials, rows), lambda: y
        )
        if classes and not np.isin(y, range(classes)).all():
            raise breach(self._name, f"gave a class other than 0 to {classes - 1}", _CONTRACT)
        coded = encode_classes(y, classes) if classes else y[..., None]
        return Batch(x, np.broadcast_to(coded, (trials, rows, self.layout.outputs)))
