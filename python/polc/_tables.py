"""The kinds of table. A library is imported only when one of its tables has come."""

import sys
from collections.abc import Sequence
from typing import Any

from . import _polc
from ._adapter import Adapter, Mixed
from ._errors import DataError


def array_or_table(given: Any, columns: Sequence[str] | None, *, mixed: Mixed = "hidden") -> Adapter:
    if _is(given, "numpy", "ndarray"):
        from ._arrays import ArrayAdapter

        return ArrayAdapter(given, columns)
    if columns is not None:
        raise TypeError("`columns` is for arrays; a table has names of its own")
    return adapter(given, mixed=mixed)


def adapter(table: Any, *, mixed: Mixed = "hidden") -> Adapter:
    if _is(table, "pandas", "DataFrame"):
        from ._pandas import PandasAdapter

        return PandasAdapter(table, mixed)
    if _is(table, "polars", "DataFrame"):
        return _PolarsAdapter(table)
    if _is(table, "pyarrow", "Table"):
        return _PyArrowAdapter(table)
    kind = type(table)
    raise TypeError(
        "run, clean, profile and learn take a pandas or Polars DataFrame or a PyArrow Table, "
        "run and clean also a NumPy array, and stream and clean_stream take dicts; "
        f"this is a {kind.__module__.partition('.')[0]}.{kind.__name__}"
    )


def _is(table: object, library: str, kind: str) -> bool:
    return isinstance(table, getattr(sys.modules.get(library), kind, ()))


class _PyArrowAdapter(Adapter):
    def __init__(self, table: Any) -> None:
        super().__init__(table, sys.modules["pyarrow"].table)
        self._table = table

    def data(self, outcome: _polc.Outcome, ids: int) -> Any:
        edited, pyarrow = self.convert(outcome.data), sys.modules["pyarrow"]
        if len(outcome.places) == ids + self._table.num_columns:
            return edited
        columns = [None] * ids + list(zip(self._table.schema, self._table.columns, strict=True))
        for place, field, column in zip(outcome.places, edited.schema, edited.columns, strict=True):
            columns[place] = field, column
        fields, arrays = zip(*columns, strict=True)
        return pyarrow.Table.from_arrays(arrays, schema=pyarrow.schema(fields, edited.schema.metadata))


class _PolarsAdapter(Adapter):
    def __init__(self, frame: Any) -> None:
        polars, self._frame = sys.modules["polars"], frame
        dtypes = frame.dtypes
        kinds = {type(dtype).__name__ for dtype in dtypes}
        # Arrow would get the objects' addresses, and has no integers of this width.
        if lacking := kinds & {"Object", "Int128", "UInt128"}:
            name, dtype = next(column for column in frame.schema.items() if str(column[1]) in lacking)
            raise DataError(
                f"error: the column `{name}` has the type {dtype}, which Arrow lacks\n help: cast or drop it"
            )
        if kinds & {"Null", "List", "Array", "Struct"} and "Null" in str(dtypes):
            # Over the C interface, Polars gives such an array a buffer that Arrow's Rust library refuses.
            frame = _polc.Table.from_ipc(frame.write_ipc_stream(None).getvalue())
        # The episodes are made later, when the caller may have changed the frame.
        super().__init__(frame.clone() if frame is self._frame else frame, polars.DataFrame)

    def data(self, outcome: _polc.Outcome, ids: int) -> Any:
        places = outcome.places
        if places and len(places) == ids + self._frame.width:
            return self.convert(outcome.data)
        frame, columns = (self._frame.clone(), self.convert(outcome.data).get_columns() if places else [])
        for place, column in zip(places, columns, strict=True):
            if place < ids:
                frame.insert_column(place, column)
            else:
                frame.replace_column(place, column)
        return frame

    def log(self, outcome: _polc.Outcome) -> Any:
        return self.convert(outcome.log("string_view"))
