"""Finds the fault that breaks a function of a frame, and the faults that its checks miss."""

import json
import math
import operator
import signal
import threading
import traceback
import warnings
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any, Generic, Literal, TypeVar, overload

from . import _polc
from ._adapter import ArrowTable
from ._errors import ScenarioWarning
from ._options import options
from ._scenario import Scenario
from ._tables import adapter

T = TypeVar("T", bound=ArrowTable)


@dataclass(frozen=True, eq=False, repr=False)
class Finding(Generic[T]):
    """The smallest pollution found that meets the goal."""

    sentence: str
    """As in "fails when `pressure` is 0 in row 17". Rows count from 1."""
    data: T
    """The polluted table."""
    scenario: str
    """Gives `data` from the clean table."""
    rules: str
    """The scenario's statements alone."""
    changes: int
    traceback: str
    """Empty unless the function raised."""
    runs: int
    is_shrunk: bool
    """Whether shrinking came to its end within the allowed runs."""

    def __repr__(self) -> str:
        return f"<the function {self.sentence}>"

    def __str__(self) -> str:
        return "\n\n".join(filter(None, [f"The function {self.sentence}.", self.rules.strip(), self.traceback.strip()]))


@dataclass(frozen=True)
class Mutant:
    """One fault in one table, as in the JSON of `pol mutate`."""

    input: str
    column: str | None
    kind: str
    fault: str
    rule: str
    changes: int
    scenario: str = field(repr=False)
    verdict: Literal["caught", "missed"]
    hung: bool = field(repr=False)


@dataclass(frozen=True, repr=False)
class Mutations:
    """Every mutant with its verdict. As a text, it is the report of `pol mutate`."""

    mutants: list[Mutant]
    _text: str

    @property
    def missed(self) -> list[Mutant]:
        return [mutant for mutant in self.mutants if mutant.verdict == "missed"]

    @property
    def score(self) -> float:
        """The share that was caught."""
        return (len(self.mutants) - len(self.missed)) / len(self.mutants)

    def __repr__(self) -> str:
        return f"<{len(self.mutants)} mutants, {len(self.missed)} missed>"

    def __str__(self) -> str:
        return self._text


def search(
    table: T,
    function: Callable[[T], object],
    *,
    faults: Scenario | str | None = None,
    goal: str = "fail",
    runs: int = 300,
    columns: Iterable[str] = (),
    only: Iterable[str] = (),
    skip: Iterable[str] = (),
    declarations: str = "",
    timeout: float | None = None,
    seed: int | None = None,
) -> Finding[T] | None:
    """Looks for a polluted copy of a table on which a function raises, and shrinks it, as `pol search` does.

    With the goal "differ" it looks for another result than on the clean table, and with "below:X" or "above:X" for a
    result beyond that number. `timeout` is in seconds. What the function raises on the clean table is raised here.
    """
    clean: list[object] = []

    def text(result: Any) -> str:
        if goal == "fail":
            return ""
        if goal != "differ":
            return repr(float(result))
        if result is None and not clean:
            raise ValueError("the function returns None on the clean table, so there is nothing to compare")
        if not clean:
            clean.append(result)
        return "the first result" if _are_equal(result, clean[0]) else "another result"

    calls = _Calls({"table": table}, lambda tables: function(tables["table"]), text, timeout)
    setup = calls.setup(faults, declarations, (columns, only, skip), seed)
    report = json.loads(_polc.search(setup, goal, operator.index(runs), calls))
    for doubt in report["warnings"]:
        warnings.warn(doubt, ScenarioWarning, stacklevel=2)
    found = report["finding"]
    return None if found is None else Finding(data=calls.copy("table", found["scenario"]), **found)


@overload
def mutate(
    tables: Mapping[str, T],
    check: Callable[[dict[str, T]], object],
    *,
    faults: Scenario | str | None = None,
    columns: Iterable[str] = (),
    only: Iterable[str] = (),
    skip: Iterable[str] = (),
    declarations: str = "",
    timeout: float | None = None,
    seed: int | None = None,
) -> Mutations: ...
@overload
def mutate(
    tables: T,
    check: Callable[[T], object],
    *,
    faults: Scenario | str | None = None,
    columns: Iterable[str] = (),
    only: Iterable[str] = (),
    skip: Iterable[str] = (),
    declarations: str = "",
    timeout: float | None = None,
    seed: int | None = None,
) -> Mutations: ...
def mutate(
    tables: Any,
    check: Callable[[Any], object],
    *,
    faults: Scenario | str | None = None,
    columns: Iterable[str] = (),
    only: Iterable[str] = (),
    skip: Iterable[str] = (),
    declarations: str = "",
    timeout: float | None = None,
    seed: int | None = None,
) -> Mutations:
    """Tells which faults a check of a table, or of a dict of tables, catches and which it misses, as `pol mutate` does.

    The check catches a fault by raising, or by returning False.
    """
    is_one = not isinstance(tables, Mapping)
    if not is_one and not tables:
        raise ValueError("there is no table to put faults into")

    def checked(copies: dict[str, Any]) -> None:
        result = check(copies["table"] if is_one else copies)
        # NumPy has a bool of its own.
        if type(result).__name__ in ("bool", "bool_") and not result:
            raise AssertionError("the check returned False")

    calls = _Calls({"table": tables} if is_one else dict(tables), checked, lambda _: "", timeout)
    report, text = _polc.mutate(calls.setup(faults, declarations, (columns, only, skip), seed), calls)
    return Mutations([Mutant(**mutant) for mutant in json.loads(report)["mutants"]], text)


class _TimedOut(BaseException):
    """No `Exception`, which the function might catch."""


class _Calls:
    """Calls a function on new copies of some tables, so that it may change them."""

    def __init__(
        self,
        tables: dict[str, Any],
        function: Callable[[dict[str, Any]], object],
        text: Callable[[Any], str],
        timeout: float | None,
    ) -> None:
        if timeout is not None and not timeout > 0:
            raise ValueError(f"a timeout is a count of seconds above zero, not {timeout}")
        if timeout is not None and threading.current_thread() is not threading.main_thread():
            raise ValueError("a timeout works only in the main thread")
        self._adapters = {name: adapter(table) for name, table in tables.items()}
        self._function = function
        self._text = text
        self._timeout = timeout

    def setup(
        self, faults: Scenario | str | None, declarations: str, lists: tuple[Iterable[str], ...], seed: int | None
    ) -> "_polc._Setup":
        columns, only, skip = ([names] if isinstance(names, str) else list(names) for names in lists)
        if faults is not None and (declarations or columns or only or skip):
            raise ValueError("columns, only, skip and declarations are for the catalogue, and do not go with faults")
        scenario = Scenario(faults) if faults is not None and not isinstance(faults, Scenario) else faults
        tables = [(name, kind.arrow) for name, kind in self._adapters.items()]
        parsed = None if scenario is None else scenario._parsed
        return tables, parsed, declarations, (columns, only, skip), options(seed, None)[0]

    def copy(self, name: str, scenario: str) -> Any:
        kind = self._adapters[name]
        run = _polc.Scenario("<scenario>", scenario).run
        return kind.data(run(kind.arrow, (None, []), ids=False, on_bad_row="stop", numbered=kind.numbered), 0)

    def __call__(self, polluted: tuple[int, str] | None) -> tuple[str, str]:
        index, scenario = polluted or (None, "")
        tables = {name: self.copy(name, scenario if at == index else "") for at, name in enumerate(self._adapters)}
        try:
            with _alarm(self._timeout):
                result = self._function(tables)
            return "returned", self._text(result)
        except _TimedOut:
            return "timed out", ""
        # `pytest.fail` and `sys.exit` raise no `Exception`.
        except BaseException as error:
            if isinstance(error, KeyboardInterrupt):
                raise
            if polluted is None:
                error.add_note("This came on the clean input, before any fault was put in.")
                raise
            return "raised", "".join(traceback.format_exception(error))


@contextmanager
def _alarm(seconds: float | None) -> Iterator[None]:
    if seconds is None:
        yield
        return

    def give_up(*_: object) -> None:
        raise _TimedOut

    handler = signal.signal(signal.SIGALRM, give_up)
    outer = signal.setitimer(signal.ITIMER_REAL, seconds)
    try:
        yield
    finally:
        signal.setitimer(signal.ITIMER_REAL, 0)
        signal.signal(signal.SIGALRM, handler)
        signal.setitimer(signal.ITIMER_REAL, *outer)


def _are_equal(a: Any, b: Any) -> bool:
    """Frames and arrays are compared as a whole, and NaN equals NaN."""
    if isinstance(a, Mapping) and isinstance(b, Mapping):
        return a.keys() == b.keys() and all(_are_equal(a[key], b[key]) for key in a)
    if isinstance(a, list | tuple) and isinstance(b, list | tuple):
        return len(a) == len(b) and all(map(_are_equal, a, b))
    if isinstance(a, float) and isinstance(b, float):
        return a == b or (math.isnan(a) and math.isnan(b))
    if hasattr(a, "equals") or hasattr(b, "equals"):
        # To PyArrow, a table with a NaN is unlike itself.
        is_arrow = hasattr(a, "to_pydict") and type(a) is type(b)
        return type(a) is type(b) and (bool(a.equals(b)) or (is_arrow and _are_equal(a.to_pydict(), b.to_pydict())))
    if hasattr(a, "tolist") or hasattr(b, "tolist"):
        return _are_equal(*(value.tolist() if hasattr(value, "tolist") else value for value in (a, b)))
    return bool(a == b)
