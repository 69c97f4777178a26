"""Pollutes a Spark `DataFrame`. docs/guides/clusters.md describes it."""

import warnings
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import pyarrow as pa
from pyspark.sql import Column, DataFrame, functions, types
from pyspark.sql.pandas.types import from_arrow_type, to_arrow_schema

from . import Scenario, ScenarioError, ScenarioWarning, _polc
from ._cluster import OnBadRow, bundle, checked
from ._options import Options, Params, options

__all__ = ["Polluted", "pollute"]

_SAMPLE_ROWS = 1000
_IDS = ["_key", "_id", "_row", "_stream"]


class Polluted(NamedTuple):
    """Both are lazy, and each reads the input for itself."""

    data: DataFrame
    log: DataFrame


def pollute(
    frame: DataFrame,
    scenario: Scenario,
    *,
    seed: int | None = None,
    params: Params | None = None,
    ids: bool = False,
    on_bad_row: OnBadRow = "stop",
) -> Polluted:
    """Pollutes a frame, divided among tasks by the scenario's `key`. A key's rows are taken in the order of their `id`.

    `ids` puts the columns `_key`, `_id`, `_row` and `_stream` first, by which the log names a row. A scenario that
    cannot be divided is refused.
    """
    if not isinstance(frame, DataFrame):
        raise TypeError(f"pollute takes a Spark DataFrame, not a {type(frame).__name__}")
    if taken := [name for name in frame.columns if ids and name.lower() in _IDS]:
        raise ScenarioError(f"error: `ids` adds the column `{taken[0]}`, which the frame has already")
    schema = to_arrow_schema(frame.schema, timezone="UTC")
    job = _Job(bundle(scenario), options(seed, params), schema.empty_table(), checked(on_bad_row), bool(ids))
    plan = job.partition()
    if frame.isStreaming and plan.has_key:
        raise ScenarioError(
            "error: a key's rows must be sorted, which those of a streaming frame cannot be\n"
            " help: pollute each batch in `foreachBatch`, or use Flink"
        )

    # Names that Spark cannot take for paths, or for each other.
    rows = frame.toDF(*(f"c{at}" for at in range(len(schema))))
    located, key, rank = _located(rows, job, plan.plain_fields)
    # Rows with one id must have an order too, or the result would depend on the partitions.
    ties = [_sortable(field) for field in rows.schema]
    if plan.needs_sample and not frame.isStreaming:
        first = located.orderBy(rank, *key, *ties).limit(_SAMPLE_ROWS).select(rows.columns)
        job = replace(job, sample=job.typed(pa.table(first.toArrow())))
        plan = job.partition()
    for warning in plan.warnings:
        warnings.warn(warning, ScenarioWarning, stacklevel=2)
    if key:
        rows = located.repartition(*key).sortWithinPartitions(*key, rank, *ties).select(rows.columns)

    polluted = list(pa.table(plan.blank()).schema)
    added = [types.StructField(field.name, from_arrow_type(field.type)) for field in polluted[: -len(schema)]]
    own = map(_field, frame.schema, schema, polluted[-len(schema) :])
    log = pa.table(job.partition(log=True).blank()).schema
    return Polluted(
        rows.mapInArrow(job.data, types.StructType([*added, *own])),
        rows.mapInArrow(job.log, types.StructType([types.StructField(f.name, from_arrow_type(f.type)) for f in log])),
    )


@dataclass(frozen=True)
class _Job:
    """Plain data, which Spark pickles, and the work on one partition."""

    scenario: bytes
    options: Options
    sample: pa.Table
    on_bad_row: OnBadRow
    ids: bool

    def partition(self, *, log: bool = False) -> _polc.Partition:
        return _polc.Partition(
            self.scenario, self.options, self.sample, on_bad_row=self.on_bad_row, ids=self.ids, log=log
        )

    def typed(self, rows: Any) -> Any:
        """In the sample's schema. Spark gives stamps the session's zone, on which no result may depend."""
        schema = self.sample.schema
        columns = [own if own.type == to else own.cast(to) for own, to in zip(rows.columns, schema.types, strict=True)]
        return type(rows).from_arrays(columns, schema=schema)

    def data(self, batches: Iterator[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
        return self._run(self.partition(), batches)

    def log(self, batches: Iterator[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
        return self._run(self.partition(log=True), batches)

    def locate(self, batches: Iterator[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
        partition = self.partition()
        for batch in batches:
            [located] = pa.table(partition.locate(self.typed(batch))).to_batches()
            yield pa.record_batch([*batch.columns, *located.columns], [*batch.schema.names, *located.schema.names])

    def _run(self, partition: _polc.Partition, batches: Iterator[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
        partition.compile()
        for batch in batches:
            yield from pa.table(partition.push(self.typed(batch))).to_batches()
        yield from pa.table(partition.push(None)).to_batches()


def _located(rows: DataFrame, job: _Job, plain_fields: list[int] | None) -> tuple[DataFrame, list[str], str]:
    """A frame with columns whose equality is that of the key, and one whose order is that of the id."""
    if plain_fields is not None and all(_is_plain(rows.schema[at].dataType) for at in plain_fields):
        *key, rank = (rows.columns[at] for at in plain_fields)
        return rows, key, rank
    added = [types.StructField(name, types.BinaryType()) for name in ("key", "rank")]
    located = rows.mapInArrow(job.locate, types.StructType([*rows.schema, *added]))
    return located, ["key"] if job.partition().has_key else [], "rank"


def _is_plain(kind: types.DataType) -> bool:
    """A string may have a collation, under which Spark takes unequal keys for one."""
    return not isinstance(kind, types.StringType) or kind == types.StringType()


def _sortable(field: types.StructField) -> Column:
    """Spark has no order for maps and some other types."""
    kind, column = field.dataType, functions.col(field.name)
    is_ordered = isinstance(kind, types.NumericType | types.DatetimeType | types.StringType) and _is_plain(kind)
    return column if is_ordered else column.cast("string")


def _field(own: types.StructField, clean: pa.Field, polluted: pa.Field) -> types.StructField:
    """It keeps all that Arrow's type does not tell, such as a comment or a user-defined type."""
    kind = own.dataType
    if polluted.type != clean.type and isinstance(kind, types.StructType):
        kind = types.StructType(list(map(_field, kind, clean.type, polluted.type)))
    elif polluted.type != clean.type:
        kind = from_arrow_type(polluted.type, prefer_timestamp_ntz=True)
    return types.StructField(own.name, kind, polluted.nullable, own.metadata)
