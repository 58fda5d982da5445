"""A table as a source of data sets. Workers import this module, so it does without pandas."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from typing import Annotated, Any, Literal

import numpy as np
from pydantic import AfterValidator, BeforeValidator, Field, WithJsonSchema

from overfit.core.batch import Array, Batch, TestSet
from overfit.core.block import Chance, Count, FormulaText, FromPython, Names, as_list, key
from overfit.core.errors import InputError
from overfit.core.layout import Layout, decode_classes
from overfit.core.registry import register
from overfit.core.streams import Streams
from overfit.data.source import Data, Draw, Needs, Source
from overfit.data.splits import Validation, most_folds, split

# Sizes and class counts are much the same in every trial, so any one can stand for all.
_ANY_TRIAL = Streams(0, range(1))

# Like Names, but an empty list is a setting too: it prevents a guess.
_Words = Annotated[
    list[str],
    BeforeValidator(as_list),
    WithJsonSchema(
        {"type": ["array", "string", "number"], "items": {"type": ["string", "number"]}}
    ),
]


def _codec(name: str) -> str:
    try:
        "".encode(name)
    except (LookupError, ValueError):
        raise ValueError("Give the name of a Python codec, such as cp1250 or shift_jis.") from None
    return name


@register("table")
class TableData(Data):
    """Real rows, from a file or written in the config."""

    file: str | None = key("A text table or an Excel workbook, relative to the config.", None)
    rows: Annotated[list[list[Any]], Field(min_length=1)] | FromPython | None = key(
        "Rows written in place of `file`, or from Python a DataFrame.", None
    )
    columns: Names | None = key("Names, where there is no header. Default: x1, x2, ..., y.", None)
    target: str | None = key("A column or a formula. Default: the last column.", None)
    use: Names | None = key("The input columns. Default: the others.", None)
    where: FormulaText | None = key("Keeps the rows for which this formula is true.", None)
    n: Count | None = key("Train on so many rows, drawn anew in each trial.", None, symbol="N")
    test_file: str | None = key("A second table, of test rows.", None)
    test_fraction: Chance | None = key("Share of rows to keep for testing.", None, gt=0)
    test_where: FormulaText | None = key("Rows for which this is true are test rows.", None)
    group: str | None = key("A column whose equal values are never split.", None)
    time: str | None = key("A column of dates or numbers; held-out rows come later.", None)
    drop: _Words | None = key("Columns to leave out.", None)
    categories: _Words | None = key("Columns to read as categories, the target too.", None)
    numbers: _Words | None = key("Columns to read as numbers, without a unit they share.", None)
    ignore_case: _Words | None = key("Columns in which North and north are the same.", None)
    missing: dict[str, _Words] | _Words | None = key(
        "More markers for a missing value: a list, or a list for each column.", None
    )
    incomplete: Literal["fill", "drop"] = key(
        "Fill missing inputs inside each fit, or use only complete rows.", "fill"
    )
    header: Count | Literal[False] | None = key("The header's line, or false for none.", None)
    sheet: str | None = key("A workbook's sheet. Default: the first visible table.", None)
    encoding: Annotated[str, AfterValidator(_codec)] | None = key(
        "A Python codec, such as `cp1250`. Default: UTF-8, or else Windows-1252.", None
    )

    def markers(self, names: Iterable[str]) -> dict[str, list[str]]:
        """`missing`, column by column, for a table with these names."""
        if isinstance(self.missing, list):
            return dict.fromkeys(names, self.missing)
        return dict(self.missing or {})

    def source(self, needs: Needs) -> Source:
        return load(self, classes=needs.classes, needed=needs.formulas, memory=needs.memory)


def load(
    data: TableData, *, classes: bool, needed: Sequence[str] | None, memory: float = np.inf
) -> "TableSource":
    """Read a table. With `classes` a target of numbers is class labels too.

    `needed` are the formulas of a model that has its own features. By default only the columns
    that they read are inputs.
    """
    from overfit.data.tables.prepare import prepare

    whole = data.model_copy(update={"n": None})
    source = prepare(whole, classes, needed, np.inf if data.n else memory)
    if data.n is None:
        return source
    if data.n > source.rows:
        message = f"There are only {source.rows:,} rows to train on. Use at most that many."
        raise InputError(message, "data.n")
    return replace(source, filled=source.filled.model_copy(update={"n": data.n}))


@dataclass(eq=False)
class TableSource(Source):
    """The same rows in every trial, but for those that `test_fraction` and `n` draw."""

    table: Batch  # one trial
    test: Batch | None  # the rows of `test_file` or `test_where`, each group's together
    layout: Layout
    gaps: list[int] = field()
    filled: TableData = field()  # loading this gives the same data
    header: list[str] = field()  # the names of all the file's columns
    dates: list[str] = field()
    reading: dict[str, Any] = field()
    hashes: dict[str, str] = field()
    notes: list[str] = field()
    warnings: list[str] = field()

    given = True
    synthetic = False

    def __post_init__(self) -> None:
        self.grouped = self.table.groups is not None
        self.in_time_order = self.table.times is not None
        self.rows = self._choose(_ANY_TRIAL)[0].rows
        self.box = np.nan_to_num([end.reduce(self.table.x[0]) for end in (np.fmin, np.fmax)]).T

    @property
    def footprint(self) -> int:
        tested = self.table.rows - self.rows if self.filled.test_fraction else 0
        return super().footprint * (self.rows + tested) // self.rows

    def draw(self, streams: Streams) -> Draw:
        # Time leaves nothing to chance, so one trial's rows serve all.
        random = self.table.times is None and (self.filled.n or self.filled.test_fraction)
        train, held = self._choose(streams if random else _ANY_TRIAL)
        batch = _for_trials(self._fill(train), len(streams))
        test = self.test if held is None else self._fill(held)
        if test is None:
            return Draw(batch)
        return Draw(batch, lambda _: TestSet(test.x, test.y, groups=test.groups, times=test.times))

    def check_classes(self, validation: Validation | None) -> None:
        """Refuse a class that is too rare to be trained on whichever rows are held out."""
        if not self.layout.classes:
            return
        if self.filled.test_fraction:
            self._check_counts(self.table, 2, "")
        splits = 0 if validation is None else 2 if validation.nested else 1
        train = self._choose(_ANY_TRIAL)[0]
        among = f" among the {train.rows:,} to train on" if train.rows < self.table.rows else ""
        self._check_counts(train, 1 + splits, among)

    def _check_counts(self, batch: Batch, least: int, among: str) -> None:
        labels, unit = decode_classes(batch.y[0]), "row"
        if batch.groups is not None:
            labels, unit = np.unique([labels, batch.groups[0]], axis=1)[0], "group"
        counts = np.bincount(labels, minlength=len(self.layout.classes))
        if (fewest := counts.min()) < least:
            raise InputError(
                f"The class '{self.layout.classes[counts.argmin()]}' has "
                f"{count(fewest, unit)}{among}, and needs {least} so that every fit sees it. "
                "Give it more rows, or leave it out with `where`.",
                "data.n" if among and self.filled.n else "data.target",
            )

    def _choose(self, streams: Streams) -> tuple[Batch, Batch | None]:
        """The training rows and those of `test_fraction`, with row numbers in place of x."""
        numbered = replace(self.table, x=np.arange(self.table.rows)[None, :, None])
        train, test = _for_trials(numbered, len(streams)), None
        if fraction := self.filled.test_fraction:
            train, test = self._hold_out(train, fraction, streams, "test_fraction")
        if (n := self.filled.n) and n < train.rows and most_folds(train) > (train.times is None):
            train = self._hold_out(train, n, streams, "n")[1]
        return train, test

    def _hold_out(
        self, rows: Batch, size: float, streams: Streams, key: str
    ) -> tuple[Batch, Batch]:
        holdout = Validation.model_validate({"method": "holdout", "size": size})
        try:
            rows, [fold] = split(rows, holdout, self.layout, streams, f"table {key}")
        except InputError as error:
            raise InputError(error.message, f"data.{key}") from None
        return rows.take(slice(fold.start)), rows.take(fold.held)

    def _fill(self, numbered: Batch) -> Batch:
        """These rows with their inputs. The whole table is not copied."""
        whole = numbered.rows == self.table.rows
        return self.table if whole else replace(numbered, x=self.table.x[0][numbered.x[..., 0]])


def _for_trials(batch: Batch, trials: int) -> Batch:
    def spread(array: Array) -> Array:
        return np.broadcast_to(array, (trials, *array.shape[1:]))

    groups, times = (None if ties is None else spread(ties) for ties in (batch.groups, batch.times))
    return Batch(spread(batch.x), spread(batch.parts), groups=groups, times=times)


def count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def listed(names: Sequence[str], most: int = 12) -> str:
    more = f" and {len(names) - most:,} more" if len(names) > most else ""
    return ", ".join(names[:most]) + more


def label(value: str | float | np.bool_) -> str:
    """A class or a group, as the user would write it."""
    if isinstance(value, str):
        return value
    return str(value).lower() if isinstance(value, np.bool_) else str(value + 0).removesuffix(".0")
