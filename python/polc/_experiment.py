"""An `experiment` block on a table, with the user's own methods beside ours."""

import operator
import os
import re
import sys
import time
import warnings
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from datetime import timedelta
from pathlib import Path
from typing import Any, Generic, TypeAlias, TypeVar

from . import _polc
from ._adapter import ArrowTable
from ._errors import ScenarioError, ScenarioWarning
from ._methods import Convert, Detector, Imputer, Model, Step, name_of
from ._options import Params, names, options
from ._scenario import Scenario
from ._tables import adapter

T = TypeVar("T", bound=ArrowTable)

Methods: TypeAlias = Mapping[str, Any] | Iterable[Any]
"""By name, or else named after their class or function."""

_MOST_REPEATS = 10_000


@dataclass(frozen=True, eq=False, repr=False)
class Experiment(Generic[T]):
    """The files of `pol experiment`, as tables of the input's kind. In each, `value` is the level as a number."""

    scores: T
    """The model's score for each level and preparation, over the seeds."""
    runs: T
    """The same for each seed."""
    detectors: T
    detector_runs: T
    repairs: T
    """Without a model, how near each preparation comes to the clean cells."""
    repair_runs: T
    """The same for each seed and column."""
    page: str
    """The HTML of the report."""
    text: str
    """The tables that `pol experiment` prints."""

    def __repr__(self) -> str:
        return self.text


def experiment(
    scenario: Scenario | str | os.PathLike[str],
    table: T,
    *,
    model: Any = None,
    encode: bool = True,
    detectors: Methods = (),
    imputers: Methods = (),
    repairs: str | Iterable[str] = (),
    columns: str | Iterable[str] = (),
    use: str | Iterable[str] = (),
    seed: int | None = None,
    params: Params | None = None,
    repeat: int | None = None,
    windows: int | None = None,
    report: str | os.PathLike[str] | None = None,
    progress: bool | Callable[[float], object] = True,
) -> Experiment[T]:
    """Runs a scenario's `experiment` blocks on a clean pandas or Polars `DataFrame` or PyArrow `Table`.

    `model` is an estimator that takes the place of the block's. Each of `detectors` and `imputers` is a function or an
    estimator, and is compared with the `prepare` blocks. They get the `columns`, and each detector is followed by each
    of `repairs`. The other options are those of `pol experiment`; `report` is the path of an HTML page to write.
    """
    if isinstance(scenario, os.PathLike) or (isinstance(scenario, str) and re.fullmatch(r"[^\n#]+\.pol", scenario)):
        scenario = Scenario.load(scenario)
    elif isinstance(scenario, str):
        scenario = Scenario(scenario)
    if not isinstance(scenario, Scenario):
        raise TypeError(f"scenario is a polc.Scenario, its text or its path, not a {type(scenario).__name__}")
    if report is not None and not Path(report).absolute().parent.is_dir():
        raise FileNotFoundError(f"there is no folder {Path(report).parent} to write the report in")
    settings, kind = options(seed, params), adapter(table)
    choices = {
        "names": names(use),
        "repeat": _count("repeat", repeat, _MOST_REPEATS),
        "windows": _count("windows", windows, 2**32 - 1),
        "model": None if model is None else (name_of(model), Model(model, kind.restore_plain)),
        "encode": bool(encode),
        "detectors": _steps(Detector, detectors, kind.restore_plain),
        "imputers": _steps(Imputer, imputers, kind.restore_plain),
        "repairs": names(repairs),
        "columns": names(columns),
    }
    line = _ProgressLine(shown=progress is True)
    listener = progress if callable(progress) else line
    try:
        tables, page, text, doubts = _polc.experiment(scenario._parsed, kind.arrow, settings, choices, listener)
        listener(1.0)
    except ScenarioError as error:
        kind.explain(error)
        raise
    finally:
        line.close()
    if report is not None:
        Path(report).write_bytes(page.encode())
    for doubt in doubts:
        warnings.warn(doubt, ScenarioWarning, stacklevel=2)
    return Experiment(**{name: kind.restore_plain(found) for name, found in tables}, page=page, text=text)


def _count(name: str, count: int | None, most: int) -> int | None:
    if count is not None and not 1 <= operator.index(count) <= most:
        raise ValueError(f"{name} is from 1 to {most}, not {count}")
    return count


def _steps(kind: type[Step], methods: Any, convert: Convert) -> list[tuple[str, Step, bool]]:
    is_single = hasattr(methods, "fit") or callable(methods) or isinstance(methods, str)
    listed = [methods] if is_single else methods
    named = methods.items() if isinstance(methods, Mapping) else ((name_of(method), method) for method in listed)
    steps = [(str(name), kind(method, convert)) for name, method in named]
    return [(name, step, step.takes_rows_alone) for name, step in steps]


class _ProgressLine:
    """Shows on standard error once a run has lasted a while: in place on a terminal or in a notebook, else by tenths."""

    _PATIENCE = 2.0

    def __init__(self, *, shown: bool) -> None:
        self._is_shown = shown and sys.stderr is not None
        self._is_live = self._is_shown and (sys.stderr.isatty() or "ipykernel" in sys.modules)
        self._start = time.monotonic()
        self._last: int | None = None

    def __call__(self, share: float) -> None:
        elapsed, step = time.monotonic() - self._start, int(share * (100 if self._is_live else 10))
        if not self._is_shown or elapsed < self._PATIENCE or step == self._last:
            return
        self._last = step
        left = f", {timedelta(seconds=round(elapsed * (1 - share) / share))} left" if 0 < share < 1 else ""
        text = f"experiment: {share:.0%}{left}"
        print(f"\r{text:40}" if self._is_live else f"{text}\n", end="", file=sys.stderr, flush=True)

    def close(self) -> None:
        if self._is_live and self._last is not None:
            print(f"\r{'':40}\r", end="", file=sys.stderr, flush=True)
