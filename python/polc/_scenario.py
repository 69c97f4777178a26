"""A scenario, and the result of its run on a table."""

import json
import os
import warnings
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any, Generic, Literal, Self, TypedDict, TypeVar

from . import _polc
from ._adapter import ArrowTable
from ._clean import Cleaned, CleanStream
from ._errors import ScenarioError, ScenarioWarning
from ._options import Params, options
from ._stream import Stream
from ._tables import adapter

T = TypeVar("T", bound=ArrowTable)


class Summary(TypedDict):
    """What `pol run --summary` writes. `rules` has each rule's count of log records."""

    version: str
    seed: int
    params: dict[str, Any]
    engine: str
    zone_database: str
    rows_in: int
    rows_out: int
    bad_rows: int
    rules: dict[str, int]


@dataclass(frozen=True, eq=False)
class Result(Generic[T]):
    """The polluted table and its ground truth, as tables of the input's kind."""

    data: T
    log: T
    """A record for each change: `id`, `row`, `stream`, `rule`, `error`, `column`, `before` and `after`."""
    mask: T
    """For each row of `data`, whether each cell differs from the clean one, and in `_any` whether it has a record."""
    summary: Summary


class Scenario:
    """The parsed text of a scenario. It keeps no state, so threads can share it."""

    def __init__(self, text: str, *, name: str = "<scenario>") -> None:
        """`name` is what diagnostics call it, and the path from which its imports are found."""
        if not isinstance(text, str):
            raise TypeError(f"a scenario is a str, not a {type(text).__name__}; Scenario.load reads a file")
        self._text = text
        self._name = name
        self._parsed = _polc.Scenario(name, text)

    @classmethod
    def load(cls, path: str | os.PathLike[str]) -> Self:
        """Reads a `.pol` file."""
        name = os.fspath(path)
        return cls(_polc.read_scenario(name), name=name)

    def run(
        self,
        table: T,
        *,
        seed: int | None = None,
        params: Params | None = None,
        ids: bool = False,
        on_bad_row: Literal["stop", "pass", "skip"] = "stop",
    ) -> Result[T]:
        """Pollutes a pandas or Polars `DataFrame` or a PyArrow `Table`, which is left as it is.

        The options are those of `pol run`, with `params` for `--set`.
        """
        settings, kind = options(seed, params), adapter(table)
        try:
            data, log, mask, summary, doubts = self._parsed.run(
                kind.arrow, settings, ids=ids, on_bad_row=on_bad_row, numbered=kind.numbered
            )
        except ScenarioError as error:
            kind.explain(error)
            raise
        for doubt in doubts:
            warnings.warn(doubt, ScenarioWarning, stacklevel=2)
        return Result(*kind.restore(data, log, mask), json.loads(summary))

    def stream(
        self, rows: Iterable[Mapping[Any, Any]], *, seed: int | None = None, params: Params | None = None
    ) -> Stream:
        """Pollutes dicts lazily, one by one. The first gives the columns and their types."""
        return Stream(self._parsed, rows, options(seed, params))

    def clean(
        self, table: T, *, use: str | None = None, seed: int | None = None, params: Params | None = None
    ) -> Cleaned[T]:
        """Repairs a table by the steps of a `prepare` block, as `pol clean` does. The rules do not run.

        `use` names the preparation, if there are several.
        """
        settings, kind = options(seed, params), adapter(table, mixed="compared")
        try:
            data, log, mask, found, summary, doubts = self._parsed.clean(
                kind.arrow, settings, use, numbered=kind.numbered
            )
        except ScenarioError as error:
            kind.explain(error)
            raise
        for doubt in doubts:
            warnings.warn(doubt, ScenarioWarning, stacklevel=2)
        return Cleaned(*kind.restore(data, log, mask), kind.restore_plain(found), json.loads(summary))

    def clean_stream(
        self,
        rows: Iterable[Mapping[Any, Any]],
        *,
        use: str | None = None,
        seed: int | None = None,
        params: Params | None = None,
    ) -> CleanStream:
        """Repairs dicts lazily. The first gives the columns, and each column's first value its type."""
        return CleanStream(self._parsed, rows, options(seed, params), use)

    def __getstate__(self) -> tuple[str, str]:
        return self._text, self._name

    def __setstate__(self, state: tuple[str, str]) -> None:
        Scenario.__init__(self, state[0], name=state[1])

    def __repr__(self) -> str:
        return f"Scenario({self._text!r}, name={self._name!r})"
