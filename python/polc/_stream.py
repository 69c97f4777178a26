"""Polluting rows one by one."""

import warnings
from collections import deque
from collections.abc import Iterable, Iterator, Mapping
from typing import Any, NamedTuple

from . import _polc
from ._errors import ScenarioWarning
from ._options import Options


class Record(NamedTuple):
    """One line of the log. `row` counts the output's rows from 1, and is `None` for a dropped tuple."""

    id: int | str
    row: int | None
    stream: str
    rule: str
    error: str
    column: str
    before: str
    after: str


class KeyedRecord(NamedTuple):
    """A `Record` of a scenario that declares both `key` and `id`, and the key within which its id counts."""

    id: int | str
    row: int | None
    stream: str
    rule: str
    error: str
    column: str
    before: str
    after: str
    key: str


class Stream(Iterator[dict[Any, Any]]):
    """The polluted rows. It takes an input row only when it has nothing left to give."""

    log: list[Record | KeyedRecord]
    """The records of the rows given so far, and of dropped tuples. Clear it to keep it from growing."""

    def __init__(self, scenario: _polc.Scenario, rows: Iterable[Mapping[Any, Any]], options: Options) -> None:
        self.log = []
        self._scenario = scenario
        self._options = options
        self._input: Iterator[Mapping[Any, Any]] | None = iter(rows)
        self._engine: _polc.Rows | _polc.Cleaner | None = None
        self._rows: deque[dict[Any, Any]] = deque()
        self._records: deque[Record | KeyedRecord] = deque()
        self._given = 0

    def __next__(self) -> dict[Any, Any]:
        while not self._rows and self._input is not None:
            self._advance(self._input)
        self._given += 1
        while self._records and (self._records[0].row or 0) <= self._given:
            self.log.append(self._records.popleft())
        if not self._rows:
            raise StopIteration
        return self._rows.popleft()

    def _advance(self, source: Iterator[Mapping[Any, Any]]) -> None:
        if (row := self._read(source)) is None:
            self._input = None
            rows, records = self._engine.finish() if self._engine else ([], [])
        else:
            self._engine = self._engine or self._compile(row)
            rows, records = self._engine.push(row)
        self._rows.extend(rows)
        self._records.extend(Record._make(one[:-1]) if one[-1] is None else KeyedRecord._make(one) for one in records)

    def _read(self, source: Iterator[Mapping[Any, Any]]) -> dict[Any, Any] | None:
        try:
            given = next(source)
        except StopIteration:
            return None
        if not isinstance(given, Mapping):
            raise TypeError(f"a row is a dict, not a {type(given).__name__}")
        # A row may be held back, while its producer goes on to reuse the dict.
        return dict(given)

    def _compile(self, first: dict[Any, Any]) -> _polc.Rows | _polc.Cleaner:
        engine = _polc.Rows(self._scenario, first, self._options)
        for warning in engine.warnings:
            warnings.warn(warning, ScenarioWarning, stacklevel=4)
        return engine
