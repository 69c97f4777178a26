"""The profile of a table, as `pol profile --format json` writes it."""

import json
import os
import warnings
from collections.abc import Iterable
from datetime import timedelta
from pathlib import Path
from typing import Literal, TypeAlias, TypedDict

from ._adapter import ArrowTable
from ._errors import ScenarioWarning
from ._options import extent
from ._scenario import Scenario
from ._tables import adapter

Value: TypeAlias = bool | int | float | str
"""A time is its ISO text."""


class Frequent(TypedDict):
    value: Value
    count: int


class ColumnProfile(TypedDict):
    """`count` is the cells that are not null, and `invalid` those of them that do not parse."""

    name: str
    type: Literal["int", "float", "bool", "text", "time"]
    count: int
    nulls: int
    invalid: int
    distinct: int
    min: Value | None
    max: Value | None
    mean: float | None
    std: float | None
    quantiles: dict[str, Value] | None
    top: list[Frequent]


class Quality(TypedDict):
    """Each from 0 to 1, with 1 best, or None if there was nothing to check."""

    completeness: float | None
    accuracy: float | None
    consistency: float | None
    timeliness: float | None
    uniqueness: float | None
    orderliness: float | None


class Flow(Quality):
    volume: int
    gaps: int | None
    missing_rows: int | None


class KeyWindow(Flow):
    key: str


class ColumnWindow(TypedDict):
    name: str
    completeness: float | None
    accuracy: float | None
    mean: float | None


class RuleCheck(TypedDict):
    rule: str
    checks: int
    violations: int


Dependency = TypedDict(
    "Dependency", {"if": dict[str, Value], "then": dict[str, Value], "support": float, "confidence": float}
)
Violated = TypedDict("Violated", {"if": dict[str, Value], "then": dict[str, Value], "checks": int, "violations": int})


class Window(Flow):
    """The quality of one window, overall and for each column and key."""

    index: int
    first_row: int
    last_row: int
    start: str | None
    end: str | None
    partial: bool
    bad_rows: int
    columns: list[ColumnWindow]
    rules: list[RuleCheck]
    dependencies: list[Dependency]
    violated: list[Violated]
    keys: list[KeyWindow]


class BrokenRow(TypedDict):
    place: str
    cause: str


SchemaChange = TypedDict(
    "SchemaChange",
    {"row": int, "place": str | None, "column": str, "change": str, "from": str | None, "to": str | None},
)


class Profile(TypedDict):
    """What `pol profile --format json` writes. `quality` pools the windows, and is None without any."""

    version: int
    inputs: list[str]
    rows: int
    bad_rows: int
    broken: list[BrokenRow]
    columns: list[ColumnProfile]
    schema_changes: list[SchemaChange]
    quality: Quality | None
    windows: list[Window]


def profile(
    table: ArrowTable,
    scenario: Scenario | None = None,
    *,
    window: int | str | timedelta | None = None,
    slide: int | str | timedelta | None = None,
    rules: Iterable[str] = (),
    late: str | timedelta | None = None,
    arrival: str | None = None,
    report: str | os.PathLike[str] | None = None,
) -> Profile:
    """Measures a pandas or Polars `DataFrame` or a PyArrow `Table`.

    `scenario` lends its `schema`, `time` and `key`. The options are those of `pol profile`; `report` is the path of an
    HTML page to write.
    """
    if not isinstance(scenario, Scenario | None):
        raise TypeError(f"scenario is a polc.Scenario, not a {type(scenario).__name__}")
    measures = (
        extent(window),
        extent(slide),
        [rules] if isinstance(rules, str) else list(rules),
        extent(late),
        arrival,
    )
    arrow = adapter(table, mixed="text").arrow
    figures, page, doubts = (scenario or Scenario(""))._parsed.profile(arrow, measures, page=report is not None)
    for doubt in doubts:
        warnings.warn(doubt, ScenarioWarning, stacklevel=2)
    if report is not None and page is not None:
        Path(report).write_bytes(page.encode())
    result: Profile = json.loads(figures)
    return result
