"""What is sent to each task, and the task's work on one row."""

import pickle
from dataclasses import dataclass
from typing import Any

from pyflink.common import Row, RowKind, Types
from pyflink.common.typeinfo import RowTypeInfo
from pyflink.datastream import OutputTag

from .. import DataError, ScenarioError, _polc
from .._options import Options
from ._fields import KINDS, Convert, Field

IDS = ["_key", "_id", "_row", "_stream"]
LOG = ["key", "id", "row", "stream", "rule", "error", "column", "before", "after"]


def log_tag() -> OutputTag:
    return OutputTag("polc-log", Types.ROW_NAMED(LOG, _types(LOG)))


def _types(names: list[str]) -> list[Any]:
    return [Types.LONG() if name in ("row", "_row") else Types.STRING() for name in names]


@dataclass(frozen=True)
class Job:
    """Plain data, which Flink pickles."""

    files: "_polc._Files"
    fields: list[Field]
    options: Options
    ids: bool
    divide: bool

    def worker(self) -> _polc.Worker:
        return _polc.Worker(self.files, self.fields, self.options, self.divide)

    def output_type(self, row_type: RowTypeInfo, worker: _polc.Worker) -> RowTypeInfo:
        names, types = [field.name for field in self.fields], list(row_type.get_field_types())
        for index, is_text in worker.retyped:
            types[index] = Types.STRING() if is_text else Types.DOUBLE()
        added = IDS if self.ids else []
        if taken := [name for name in added if name in names]:
            raise ScenarioError(f"error: `ids` adds the field `{taken[0]}`, which the rows have already")
        return Types.ROW_NAMED(added + names, _types(added) + types)


class Task:
    def __init__(self, job: Job) -> None:
        self.worker = job.worker()
        self._ids = job.ids
        self._names = [field.name for field in job.fields]
        self._output_names = IDS + self._names if job.ids else self._names
        self._log = log_tag()
        kinds = {index: KINDS[field.type_name] for index, field in enumerate(job.fields) if field.arrow}
        readers = [(index, kind.read) for index, kind in kinds.items() if kind.read]
        self._readers = [reader for reader in readers if reader[0] in self.worker.used]
        self._key_readers = [reader for reader in readers if reader[0] in self.worker.key_fields]
        retyped = dict(self.worker.retyped)
        self._writers = {index: kind.write for index, kind in kinds.items() if kind.write and index not in retyped}

    def key(self, row: Row) -> str:
        return self.worker.key(_read(row.get_fields_by_names(self._names), self._key_readers))

    def push(self, part: _polc.Part, key: str, row: Row) -> list[Any]:
        """The rows that leave, and their records under the log's tag."""
        if row.get_row_kind() is not RowKind.INSERT:
            raise DataError(f"error: a row is of the kind {row.get_row_kind().name}, and only inserts can be polluted")
        clean = row.get_fields_by_names(self._names)
        return self._output(self.worker.push(part, _read(clean, self._readers), clean), key, clean)

    def finish(self, part: _polc.Part, key: str) -> list[Any]:
        return self._output(self.worker.finish(part), key, [])

    def _output(self, left: "_polc._Left", key: str, in_hand: list[Any]) -> list[Any]:
        rows, records = left
        output: list[Any] = []
        for parcel, changes, tuple_id, stream, number in rows:
            values = in_hand.copy() if parcel is None else pickle.loads(parcel)
            for index, value in changes:
                write = self._writers.get(index)
                values[index] = value if write is None or value is None else write(value)
            output.append(_row(self._output_names, [key, tuple_id, number, stream, *values] if self._ids else values))
        for record in records:
            output.append((self._log, _row(LOG, [key, *record])))
        return output


def _read(clean: list[Any], readers: list[tuple[int, Convert]]) -> list[Any]:
    values = clean.copy()
    for index, read in readers:
        if values[index] is not None:
            values[index] = read(values[index])
    return values


def _row(names: list[str], values: list[Any]) -> Row:
    row = Row(*values)
    row.set_field_names(names)
    return row
