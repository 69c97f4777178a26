"""Pollutes a PyFlink `DataStream` with the operator of the Java library. docs/guides/clusters.md describes it."""

import warnings
from datetime import timedelta
from typing import NamedTuple

from pyflink.datastream import DataStream, KeyedStream

from .. import Scenario, ScenarioWarning
from .._cluster import OnBadRow, bundle, checked
from .._options import Params, options
from ._java import library, python_errors

__all__ = ["Polluted", "pollute"]


class Polluted(NamedTuple):
    """`data` is the operator's own stream, so its `uid`, `name` and parallelism are set there."""

    data: DataStream
    log: DataStream


def pollute(
    stream: DataStream,
    scenario: Scenario,
    *,
    seed: int | None = None,
    params: Params | None = None,
    ids: bool = False,
    divide: bool = True,
    on_bad_row: OnBadRow = "stop",
    latency: timedelta = timedelta(milliseconds=10),
) -> Polluted:
    """Pollutes a stream of rows, divided among tasks by the scenario's `key`.

    `ids` puts the fields `_key`, `_id`, `_row` and `_stream` first, by which the log names a row. A scenario that
    cannot be divided is refused, unless `divide` is false and one task takes everything. `latency` is the longest that
    a row waits for its batch to fill.
    """
    bundled, (seed, texts) = bundle(scenario), options(seed, params)
    if not isinstance(stream, DataStream):
        raise TypeError(f"pollute takes a DataStream, not a {type(stream).__name__}")
    if isinstance(stream, KeyedStream):
        raise TypeError("pollute keys the stream by the scenario's `key`, so give it the stream before key_by")
    if not isinstance(latency, timedelta) or latency < timedelta(0):
        raise ValueError(f"a latency is a timedelta of zero or more, not {latency!r}")

    java = library(stream)
    rows = java.rows(stream._j_data_stream)
    if rows.getType().getTypeClass().getName() != "org.apache.flink.types.Row":
        kind = rows.getType().toString()
        raise TypeError(f"pollute takes a stream of rows, not of {kind}; give it the type Types.ROW_NAMED(…)")
    settings = java.settings(bundled, None if seed is None else str(int(seed)), dict(texts), checked(on_bad_row))
    with python_errors():
        polluted = java.pollute(rows, settings, bool(ids), bool(divide), latency // timedelta(milliseconds=1))
    for warning in polluted.warnings().toArray():
        warnings.warn(warning, ScenarioWarning, stacklevel=2)
    return Polluted(DataStream(polluted.data()), DataStream(polluted.log()))
