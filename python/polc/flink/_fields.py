"""Flink's types as Arrow's, whose rules the engine has, and their values as numbers."""

from collections.abc import Callable
from datetime import date, datetime, timedelta
from decimal import Decimal
from typing import Any, NamedTuple

from pyflink.common import Instant
from pyflink.common.typeinfo import ExternalTypeInfo, RowTypeInfo, _from_java_type
from pyflink.datastream import DataStream, KeyedStream
from pyflink.java_gateway import get_gateway

Convert = Callable[[Any], Any]


class Kind(NamedTuple):
    arrow: str
    read: Convert | None = None
    write: Convert | None = None


def _clock(arrow: str, epoch: date, tick: timedelta) -> Kind:
    return Kind(arrow, lambda time: (time - epoch) // tick, lambda ticks: epoch + ticks * tick)


_DATE = _clock("Date32", date(1970, 1, 1), timedelta(days=1))
# These stamps have no zone of their own, and so are in the scenario's.
_EPOCH = datetime.fromisoformat("1970-01-01")

KINDS = {
    "Byte": Kind("Int8"),
    "Short": Kind("Int16"),
    "Integer": Kind("Int32"),
    "Long": Kind("Int64"),
    "Float": Kind("Float32"),
    "Double": Kind("Float64"),
    "BigDecimal": Kind("Float64", float, lambda number: Decimal(repr(number))),
    "Boolean": Kind("Boolean"),
    "String": Kind("Utf8"),
    "Date": _DATE,
    "LocalDate": _DATE,
    "Timestamp": _clock("Timestamp(ms)", _EPOCH, timedelta(milliseconds=1)),
    "LocalDateTime": _clock("Timestamp(us)", _EPOCH, timedelta(microseconds=1)),
    "Instant": Kind(
        'Timestamp(us, "+00:00")',
        lambda instant: instant.seconds * 1_000_000 + instant.nanos // 1000,
        lambda micros: Instant(micros // 1_000_000, micros % 1_000_000 * 1000),
    ),
}


class Field(NamedTuple):
    name: str
    type_name: str
    arrow: str | None


def fields_of(row_type: RowTypeInfo) -> list[Field]:
    kinds = map(_type_name, row_type.get_field_types())
    return [
        Field(name, kind, KINDS[kind].arrow if kind in KINDS else None)
        for name, kind in zip(row_type.get_field_names(), kinds, strict=True)
    ]


def _type_name(field_type: Any) -> str:
    if hasattr(field_type, "_time_type"):
        return str(field_type._time_type.name).title().replace("_", "")
    return repr(field_type).removesuffix("TypeInfo")


def typed(stream: DataStream) -> tuple[DataStream, RowTypeInfo]:
    """The stream in a form that PyFlink can key, and the type of its rows."""
    if not isinstance(stream, DataStream):
        raise TypeError(f"pollute takes a DataStream, not a {type(stream).__name__}")
    inner = stream._j_data_stream
    if isinstance(stream, KeyedStream):
        raise TypeError("pollute keys the stream by the scenario's `key`, so give it the stream before key_by")
    if inner.getType().getClass().getSimpleName() == "InternalTypeInfo":
        # The CSV and Parquet formats give this. Equal parallelism keeps the rows in order.
        types = get_gateway().jvm.org.apache.flink.table.types.utils.TypeConversions
        row_type = _from_java_type(types.fromDataTypeToLegacyInfo(types.fromLogicalToDataType(inner.getType().toRowType())))
        return stream.map(_same, row_type).set_parallelism(inner.getParallelism()), row_type
    row_type = stream.get_type()
    if isinstance(row_type, ExternalTypeInfo):
        row_type = row_type._type_info
    if not isinstance(row_type, RowTypeInfo):
        raise TypeError(f"pollute takes a stream of rows, not of {row_type}; give it the type Types.ROW_NAMED(…)")
    return stream, row_type


def _same(row: Any) -> Any:
    return row
