"""Random numbers that depend on the seed, a name and the trial, and on nothing else."""

import math
import zlib
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import Self

import numpy as np
from numpy.random import Generator

from overfit.core.batch import Array

# A generator for each trial costs more than a small fit, so a hundred trials share one for their
# first numbers. The rest are each trial's own, so that one long trial does not draw for a hundred.
_SHARING, _SHARED = 100, 512

_Fork = tuple[int, ...]
_Sampler = Callable[[Generator, tuple[int, ...]], Array]


@dataclass(frozen=True)
class Streams:
    """The random streams of some consecutive trials.

    Asking a stream for more numbers extends what it gave before, so 30 rows are the first 30 of
    60 rows, and every point of a sweep sees the same draws.
    """

    seed: int
    trials: range
    forks: tuple[_Fork, ...] = ((),)
    prefix: str = ""  # of every name

    def __len__(self) -> int:
        return len(self.forks) * len(self.trials)

    def normal(self, name: str, *shape: int) -> Array:
        """Standard normal numbers, (T, *shape)."""
        return self._draw(Generator.standard_normal, name, shape)

    def uniform(self, name: str, *shape: int) -> Array:
        """Uniform numbers on [0, 1), (T, *shape)."""
        return self._draw(Generator.random, name, shape)

    def generator(self, name: str) -> Generator:
        """One generator for these trials together, for noise that is drawn step by step."""
        return self._generator(name, self.forks[0], 2, self.trials.start)

    def within(self, part: str) -> Self:
        """Other streams under the same names, such as those of the test rows."""
        return replace(self, prefix=f"{self.prefix}{part} ")

    def repeat(self, times: int) -> Self:
        """Streams for `times` stacked copies of these trials, with the same draws in each."""
        return replace(self, forks=self.forks * times)

    def fork(self, *copies: int) -> Self:
        """Streams for stacked copies of these trials, with new draws for each copy's number."""
        return replace(self, forks=tuple((*fork, copy) for copy in copies for fork in self.forks))

    def _draw(self, sample: _Sampler, name: str, shape: tuple[int, ...]) -> Array:
        count = math.prod(shape)
        shared = min(count, _SHARED)
        numbers = np.empty((len(self.forks), len(self.trials), count))
        for copy, fork in zip(numbers, self.forks, strict=True):
            copy[:, :shared] = self._heads(sample, name, fork, shared).T
            if count > shared:
                for row, trial in zip(copy, self.trials, strict=True):
                    row[shared:] = sample(self._generator(name, fork, 1, trial), (count - shared,))
        return numbers.reshape(len(self), *shape)

    def _heads(self, sample: _Sampler, name: str, fork: _Fork, count: int) -> Array:
        """Each trial's first numbers, (count, trials)."""
        first, skipped = divmod(self.trials.start, _SHARING)
        hundreds = range(first, (self.trials.stop - 1) // _SHARING + 1)
        size = 1 << (count - 1).bit_length()  # so that the points of a sweep over N share a draw
        heads = [_head(self, sample, name, fork, i, size)[:count] for i in hundreds]
        return np.hstack(heads)[:, skipped : skipped + len(self.trials)]

    def _generator(self, name: str, fork: _Fork, scope: int, index: int) -> Generator:
        key = (zlib.crc32((self.prefix + name).encode()), scope, index, len(fork), *fork)
        return Generator(np.random.SFC64(np.random.SeedSequence(self.seed, spawn_key=key)))


@lru_cache(maxsize=32)
def _head(streams: Streams, sample: _Sampler, name: str, fork: _Fork, i: int, size: int) -> Array:
    """The first numbers of the i-th hundred trials, (size, 100)."""
    return sample(streams._generator(name, fork, 0, i), (size, _SHARING))
