"""What cleaning gives, for a table and for rows that come one by one."""

import warnings
from collections import deque
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from typing import Any, Generic, NamedTuple, NotRequired, TypedDict, TypeVar

from . import _polc
from ._errors import ScenarioWarning
from ._options import Options
from ._stream import Stream

T = TypeVar("T")

_LONGEST_SAMPLE = 1000


class StepColumn(TypedDict):
    """A column that a step without `on` looked at. `role` is why it was spared in some rows, if it was."""

    name: str
    role: str
    rows_taken: int
    rows_spared: int


class StepCounts(TypedDict):
    """What one step did. Only a step without `on` has `columns`."""

    name: str
    flagged: int
    changed: int
    dropped: int
    moved: int
    late: int
    unmended: int
    columns: NotRequired[list[StepColumn]]


class CleanSummary(TypedDict):
    """What `pol clean --summary` writes. `misfits` counts each column's cells that did not fit its type."""

    version: str
    seed: int
    params: dict[str, Any]
    preparation: str
    rows_in: int
    rows_out: int
    bad_rows: int
    misfits: dict[str, int]
    steps: list[StepCounts]


@dataclass(frozen=True, eq=False)
class Cleaned(Generic[T]):
    """The repaired table and the account of it, as tables of the input's kind."""

    data: T
    log: T
    """A record for each changed cell, and for each dropped or moved row, with the columns of the log of a run."""
    mask: T
    """For each row of `data`, whether each cell was changed, and in `_any` whether the row has a record."""
    found: T
    """What was flagged: `row`, which counts the input's rows from 1, and `column`, which is empty for a whole row."""
    summary: CleanSummary


class Flag(NamedTuple):
    """One line of `--found`. `row` counts the input's rows from 1, and `column` is empty for the row as a whole."""

    row: int
    column: str


class CleanStream(Stream):
    """The repaired rows. It reads ahead only as far as the steps need."""

    found: list[Flag]
    """What was flagged in the rows that have been through the steps. Clear it to keep it from growing."""

    def __init__(
        self, scenario: _polc.Scenario, rows: Iterable[Mapping[Any, Any]], options: Options, use: str | None
    ) -> None:
        super().__init__(scenario, rows, options)
        self.found = []
        self._use = use
        self._sample: deque[dict[Any, Any]] = deque()
        self._model: dict[Any, Any] | None = None

    def _read(self, source: Iterator[Mapping[Any, Any]]) -> dict[Any, Any] | None:
        if self._engine is None:
            self._take_sample(source)
        return self._sample.popleft() if self._sample else super()._read(source)

    def _take_sample(self, source: Iterator[Mapping[Any, Any]]) -> None:
        """Reads on until each column has shown its type, as a gap in the first row is no reason to leave it out."""
        while len(self._sample) < _LONGEST_SAMPLE:
            untyped = None if self._model is None else _polc.Cleaner.untyped(self._scenario, self._model)
            if untyped == [] or (row := super()._read(source)) is None:
                return
            self._sample.append(row)
            self._model = (self._model or row) | {key: row.get(key) for key in untyped or []}

    def _compile(self, first: dict[Any, Any]) -> _polc.Cleaner:
        return _polc.Cleaner(self._scenario, self._model or first, self._options, self._use)

    def _advance(self, source: Iterator[Mapping[Any, Any]]) -> None:
        super()._advance(source)
        if isinstance(self._engine, _polc.Cleaner):
            found, doubts = self._engine.take_news()
            self.found.extend(map(Flag._make, found))
            for doubt in doubts:
                warnings.warn(doubt, ScenarioWarning, stacklevel=3)
