"""A scenario, and the result of its run on a table."""

import json
import os
import warnings
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import cached_property, partial
from typing import Any, Generic, Literal, Self, TypedDict, TypeVar, cast

from . import _polc
from ._adapter import Adapter
from ._clean import Cleaned, CleanStream
from ._errors import DataError, ScenarioError, ScenarioWarning
from ._options import Params, options
from ._stream import Stream
from ._tables import array_or_table

T = TypeVar("T")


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


class Result(Generic[T]):
    """The polluted table and its ground truth, as tables of the input's kind. Each is made when it is first read.

    For an array, `data` and `mask` are arrays of its shape, and `log` and `episodes` are PyArrow tables.
    """

    def __init__(
        self, data: T, outcome: _polc.Outcome, kind: Adapter, rerun: Callable[[], tuple[_polc.Table, str]]
    ) -> None:
        self._data = data
        self._outcome = outcome
        self._kind = kind
        self._rerun = rerun
        self._columns: Sequence[str] | None = getattr(kind, "names", None)

    @property
    def data(self) -> T:
        return self._data

    @cached_property
    def log(self) -> Any:
        """A record for each change: `id`, `row`, `stream`, `rule`, `error`, `column`, `before` and `after`."""
        return self._kind.log(self._outcome)

    @cached_property
    def mask(self) -> T:
        """For each row of `data`, whether each cell differs from the clean one, and in `_any` if it has a record."""
        return cast(T, self._kind.mask(self._outcome))

    @cached_property
    def episodes(self) -> Any:
        """An interval for each episode: `rule`, `stream`, `key`, `first_row`, `last_row`, `start` and `end`."""
        table, summary = self._rerun()
        if json.loads(summary)["rules"] != self.summary["rules"]:
            raise DataError(
                "error: the input has been changed in place since the run, so its episodes are lost\n"
                " help: read `episodes` before that"
            )
        return self._kind.episodes(table)

    @cached_property
    def summary(self) -> Summary:
        return cast(Summary, json.loads(self._outcome.summary))

    def __getstate__(self) -> dict[str, object]:
        return {name: getattr(self, name) for name in ("_data", "_columns", "log", "mask", "episodes", "summary")}

    def __repr__(self) -> str:
        return f"Result(data={self.data!r}, summary={self.summary!r})"


class Scenario:
    """The parsed text of a scenario. Its runs do not affect each other, so threads can share it."""

    def __init__(self, text: str, *, name: str = "<scenario>") -> None:
        """`name` is what diagnostics call it, and the path from which its imports are found."""
        if not isinstance(text, str):
            raise TypeError(f"a scenario is a str, not a {type(text).__name__}; Scenario.load reads a file")
        self._text = text
        self._name = name
        self._parsed = _polc.Scenario(name, text)
        self._keyed: dict[str | None, _polc.Scenario] = {None: self._parsed}

    def _for(self, kind: Adapter) -> _polc.Scenario:
        if kind.key not in self._keyed:
            self._keyed[kind.key] = _polc.Scenario(self._name, self._text, kind.key)
        return self._keyed[kind.key]

    @property
    def text(self) -> str:
        """What a `.pol` file of it would hold."""
        return self._text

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
        columns: Sequence[str] | None = None,
    ) -> Result[T]:
        """Pollutes a pandas or Polars `DataFrame`, a PyArrow `Table` or a NumPy array, which is left as it is.

        The options are those of `pol run`, with `params` for `--set`. An array has the shape (steps,), (steps,
        features) or (samples, steps, features), and `columns` names its features in place of `x0`, `x1` and so on.
        """
        settings, kind = options(seed, params), array_or_table(table, columns)
        parsed = self._for(kind)
        try:
            outcome = parsed.run(kind.arrow, settings, ids=ids, on_bad_row=on_bad_row, numbered=kind.numbered)
        except ScenarioError as error:
            kind.explain(error)
            raise
        for doubt in outcome.warnings:
            warnings.warn(doubt, ScenarioWarning, stacklevel=2)
        rerun = partial(parsed.episodes, kind.arrow, settings, on_bad_row=on_bad_row)
        return Result(kind.data(outcome, 2 if ids else 0), outcome, kind, rerun)

    def stream(
        self, rows: Iterable[Mapping[Any, Any]], *, seed: int | None = None, params: Params | None = None
    ) -> Stream:
        """Pollutes dicts lazily, one by one. The first gives the columns and their types."""
        return Stream(self._parsed, rows, options(seed, params))

    def clean(
        self,
        table: T,
        *,
        use: str | None = None,
        seed: int | None = None,
        params: Params | None = None,
        columns: Sequence[str] | None = None,
    ) -> Cleaned[T]:
        """Repairs a table by the steps of a `prepare` block, as `pol clean` does. The rules do not run.

        `use` names the preparation, if there are several.
        """
        settings, kind = (options(seed, params), array_or_table(table, columns, mixed="compared"))
        try:
            outcome, found = self._for(kind).clean(kind.arrow, settings, use, numbered=kind.numbered)
        except ScenarioError as error:
            kind.explain(error)
            raise
        for doubt in outcome.warnings:
            warnings.warn(doubt, ScenarioWarning, stacklevel=2)
        tables = (kind.data(outcome, 0), kind.log(outcome), kind.mask(outcome), kind.restore_plain(found))
        return Cleaned(*tables, json.loads(outcome.summary))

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
