"""The grade of a detector or a repair, as `pol score --format json` writes it."""

import json
import os
import warnings
from collections.abc import Iterable, Sequence
from typing import Any, TypedDict

from . import _polc
from ._clean import Cleaned
from ._errors import DataError, ScenarioWarning
from ._options import names
from ._scenario import Result
from ._tables import array_or_table


class Areas(TypedDict, total=False):
    """A figure that is not defined, as for a log without a dirty row, is None."""

    auc_roc: float | None
    auc_pr: float | None
    vus_roc: float | None
    vus_pr: float | None


class Score(Areas, total=False):
    """Scores give the areas, `buffer` and `rules`; flags give `rows` and `cells`; and repaired data gives `repair`."""

    buffer: int
    rules: dict[str, Areas]
    rows: dict[str, Any]
    cells: dict[str, Any] | None
    ungraded_cells: int
    repair: dict[str, Any]
    key: list[str]
    drops: int


def score(
    truth: Any,
    *,
    scores: Any = None,
    flags: Any = None,
    repaired: Any = None,
    data: Any = None,
    episodes: Any = None,
    key: str | Iterable[str] | None = None,
    by: str | Iterable[str] = (),
    step: str | None = None,
    buffer: int | None = None,
) -> Score:
    """Grades against `truth`: the result of a run, or its log with `data` and `episodes` as tables or paths.

    `scores` and `flags` have a number for each row of the polluted data, or are what `pol score` takes as `--scores`
    and `--found`. `repaired` is that data after a repair. The other options are those of `pol score`.
    """
    if scores is None and flags is None and repaired is None:
        raise TypeError("there is nothing to grade; pass scores, flags or repaired")
    columns = None
    if isinstance(truth, Result):
        columns = truth._columns
        data = truth.data if data is None else data
        if episodes is None and (scores is not None or flags is not None):
            episodes = truth.episodes
        truth = truth.log
    if isinstance(flags, Cleaned):
        flags = flags.found
    if isinstance(repaired, Cleaned):
        repaired = repaired.data
    tables = {"log": truth, "data": data, "episodes": episodes, "repaired": _like(data, repaired)}
    inputs = {name: _table(given, columns) for name, given in tables.items() if given is not None}
    if getattr(repaired, "ndim", None) == 3:
        # The last column numbers the samples, and would count among the clean cells.
        inputs["repaired"] = inputs["repaired"].select(range(repaired.shape[-1]))
    for name, given in {"scores": scores, "flags": flags}.items():
        if _has_columns(given) and name == "scores" and given.shape[1] == 1:
            inputs[name] = _numbers(name, given[getattr(given, "column_names", given.columns)[0]], data)
        elif _is_path(given) or _has_columns(given):
            # A named index would be one more column of a mask.
            is_mask = hasattr(given, "reset_index") and all(dtype.kind == "b" for dtype in given.dtypes)
            inputs[name] = _table(given.reset_index(drop=True) if is_mask else given)
        elif given is not None:
            inputs[name] = _numbers(name, given, data)
    parts = None if key is None else names(key)
    figures, doubts = _polc.score(inputs, key=parts, by=names(by), step=step, buffer=buffer)
    for doubt in doubts:
        warnings.warn(doubt, ScenarioWarning, stacklevel=2)
    result: Score = json.loads(figures)
    return result


def _is_path(given: object) -> bool:
    return isinstance(given, str | os.PathLike)


def _has_columns(given: object) -> bool:
    return hasattr(type(given), "columns")


def _table(given: Any, columns: Sequence[str] | None = None) -> Any:
    """`columns` are those of an array."""
    if _is_path(given):
        return os.fsdecode(given)
    return array_or_table(given, None if _has_columns(given) else columns, mixed="text").arrow


def _numbers(name: str, given: Any, data: Any) -> list[float]:
    """One for each row. The rows of an array of three dimensions are the steps of its samples."""
    shape = tuple(getattr(given, "shape", ()))
    if len(shape) > 1:
        rows = tuple(getattr(data, "shape", ()))[:-1]
        if shape[1:] != (1,) and shape not in (rows, (*rows, 1)):
            raise DataError(
                f"error: `{name}` has the wrong shape: {shape}, and a row needs just one number\n"
                " help: reduce those of a row's cells, as by their maximum"
            )
        given = given.reshape(-1)
    unpack = next((verb for verb in ("tolist", "to_list", "to_pylist") if hasattr(given, verb)), None)
    numbers = []
    for row, value in enumerate(given if unpack is None else getattr(given, unpack)(), 1):
        try:
            numbers.append(float("nan" if value is None else value))
        except (TypeError, ValueError):
            raise DataError(f"error: `{name}`: row {row} has {value!r:.60}, which is no number") from None
    return numbers


def _like(data: Any, repaired: Any) -> Any:
    """An array takes the names of the polluted table's columns."""
    if repaired is None or _is_path(repaired) or _has_columns(repaired) or not hasattr(data, "shape"):
        return repaired
    shape = getattr(repaired, "shape", None)
    if shape != data.shape:
        advice = "\n help: for some of the columns, pass a table that has their names" if _has_columns(data) else ""
        raise DataError(f"error: `repaired` has the wrong shape: {shape}, and the data has {data.shape}{advice}")
    if not _has_columns(data):
        return repaired
    if hasattr(data, "from_pydict"):
        return data.from_pydict(dict(zip(data.column_names, repaired.T.tolist(), strict=True)))
    return type(data)(dict(zip(data.columns, repaired.T.tolist(), strict=True)))
