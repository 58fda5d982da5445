"""What moved between a saved table and the same table of a new run."""

from collections.abc import Collection, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

import numpy as np

from overfit.core.batch import Array
from overfit.core.table import Table, as_text, plain
from overfit.report.numbers import with_error
from overfit.report.tolerance import Tolerance
from overfit.results.results import Results

Key = tuple[tuple[str, str], ...]  # the swept values that name a row


@dataclass(frozen=True)
class Comparison:
    axes: Sequence[str]
    tolerance: Tolerance
    shifting: Collection[str | None] = ()  # variants whose grid of λ depends on the seed

    def changes(self, saved: Table, now: Table) -> Iterator[str]:
        """A sentence for each thing that moved."""
        lost = [name for name in saved if name not in now]
        added = [name for name in self.axes if name not in saved]
        if lost:
            yield f"columns are gone: {', '.join(lost)}"
        if added:
            yield f"columns are new: {', '.join(added)}"
        if lost or added:
            return
        # A later release may measure more. What had no values cannot have moved.
        kept = {*self.axes, *(name for name in saved if _has_values(saved[name]))}
        now = Table({name: now[name] for name in saved if name.removesuffix("_se") in kept})
        before, after = self._rows(saved), self._rows(now)
        yield from self._unmatched(before, after, "gone")
        yield from self._unmatched(after, before, "new")
        if shared := [key for key in after if key in before]:
            saved, now = (
                saved.take([before[k] for k in shared]),
                now.take([after[k] for k in shared]),
            )
            yield from self._moved_columns(_as_floats(saved), _as_floats(now), shared)

    def _rows(self, table: Table) -> dict[Key, int]:
        return {self._key(row): number for number, row in enumerate(Results.swept(table).rows())}

    def _key(self, row: dict[str, Any]) -> Key:
        return tuple((name, _spelt(row[name])) for name in self.axes if row[name] is not None)

    def _unmatched(self, own: Collection[Key], other: Collection[Key], fate: str) -> Iterator[str]:
        """`auto` grids are stretches of one lattice, so it is enough that they overlap."""
        overlapping = {_but_lambda(key) for key in own if key in other and self._shifts(key)}
        alone = [key for key in own if key not in other and _but_lambda(key) not in overlapping]
        if len(alone) == 1:
            yield f"the row{_place(alone[0])} is {fate}"
        elif alone:
            yield f"{len(alone):,} rows are {fate}, the first{_place(alone[0])}"

    def _shifts(self, key: Key) -> bool:
        variants = {name and _spelt(name) for name in self.shifting}
        return dict(key).get("variant") in variants

    def _moved_columns(self, saved: Table, now: Table, keys: list[Key]) -> Iterator[str]:
        named = set()
        for name in now:
            # A mean's error bar moves with it, which needs no saying.
            if name.removesuffix("_se") in named or not self.tolerance.covers(now, name):
                continue
            excess = self._excess(saved, now, name)
            if count := np.count_nonzero(excess > 1):
                named.add(name)
                worst = int(excess.argmax())
                extent = f" in {count:,} of {len(keys):,} rows, most" if len(keys) > 1 else ""
                change = _change(saved.row(worst), now.row(worst), name)
                yield f"{name} moved{extent}{_place(keys[worst])}: {change}"

    @np.errstate(all="ignore")
    def _excess(self, saved: Table, now: Table, name: str) -> Array:
        """Each row's difference, in units of what is allowed."""
        old, new = saved[name], now[name]
        if old.dtype != float or new.dtype != float:
            differ = [_spelt(plain(a)) != _spelt(plain(b)) for a, b in zip(old, new, strict=True)]
            return np.where(differ, np.inf, 0)
        excess = np.nan_to_num(np.abs(new - old) / self.tolerance.allowed(saved, now, name))
        gaps = np.isfinite(old) != np.isfinite(new)
        share = gaps.sum() / max((np.isfinite(old) | np.isfinite(new)).sum(), 1)
        return np.where(gaps, np.inf if self.tolerance.gaps_matter(share) else 0, excess)


def _has_values(values: Array) -> bool:
    return any(plain(value) is not None for value in values.tolist())


def _as_floats(table: Table) -> Table:
    """A bare CSV file does not say whether 16 was a whole number."""
    return Table({n: v.astype(float) if v.dtype.kind in "if" else v for n, v in table.items()})


def _spelt(value: Any) -> str:
    """The same text for 2, 2.0 and "2", and for grids that differ by rounding."""
    with suppress(ValueError):
        return f"{float(as_text(value)):.9g}"
    return as_text(value)


def _but_lambda(key: Key) -> Key:
    return tuple(pair for pair in key if pair[0] != "lambda")


def _place(key: Key) -> str:
    return f" at {', '.join(f'{name} = {value}' for name, value in key)}" if key else ""


def _change(saved: dict[str, Any], now: dict[str, Any], name: str) -> str:
    rows = (saved, now)
    ends = [with_error(row[name], row.get(f"{name}_se")) or "no value" for row in rows]
    if ends[0] == ends[1]:  # On given rows a change may be far smaller than the error bar.
        ends = [f"{row[name]:.9g}" for row in rows]
    return f"from {ends[0]} to {ends[1]}"
