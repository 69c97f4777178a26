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


class Stream(Iterator[dict[Any, Any]]):
    """The polluted rows. It takes an input row only when it has nothing left to give."""

    log: list[Record]
    """The records of the rows given so far, and of dropped tuples. Clear it to keep it from growing."""

    def __init__(self, scenario: _polc.Scenario, rows: Iterable[Mapping[Any, Any]], options: Options) -> None:
        self.log = []
        self._scenario = scenario
        self._options = options
        self._input: Iterator[Mapping[Any, Any]] | None = iter(rows)
        self._engine: _polc.Rows | None = None
        self._rows: deque[dict[Any, Any]] = deque()
        self._records: deque[Record] = deque()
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
        try:
            given = next(source)
        except StopIteration:
            self._input = None
            rows, records = self._engine.finish() if self._engine else ([], [])
        else:
            if not isinstance(given, Mapping):
                raise TypeError(f"a row is a dict, not a {type(given).__name__}")
            # A row may be held back, while its producer goes on to reuse the dict.
            row = dict(given)
            rows, records = (self._engine or self._compile(row)).push(row)
        self._rows.extend(rows)
        self._records.extend(map(Record._make, records))

    def _compile(self, first: dict[Any, Any]) -> _polc.Rows:
        self._engine = _polc.Rows(self._scenario, first, self._options)
        for warning in self._engine.warnings:
            warnings.warn(warning, ScenarioWarning, stacklevel=4)
        return self._engine
