"""The kinds of table. A library is imported only when one of its tables has come."""

import sys
from typing import Any

from . import _polc
from ._adapter import Adapter, Mixed
from ._errors import DataError


def adapter(table: Any, *, mixed: Mixed = "hidden") -> Adapter:
    if _is(table, "pandas", "DataFrame"):
        from ._pandas import PandasAdapter

        return PandasAdapter(table, mixed)
    if _is(table, "polars", "DataFrame"):
        return _polars(table)
    if _is(table, "pyarrow", "Table"):
        return Adapter(table, sys.modules["pyarrow"].table)
    kind = type(table)
    raise TypeError(
        "run, clean and profile take a pandas or Polars DataFrame or a PyArrow Table, "
        "and stream and clean_stream take dicts; "
        f"this is a {kind.__module__.partition('.')[0]}.{kind.__name__}"
    )


def _is(table: object, library: str, kind: str) -> bool:
    return isinstance(table, getattr(sys.modules.get(library), kind, ()))


def _polars(frame: Any) -> Adapter:
    polars = sys.modules["polars"]
    for name, dtype in frame.schema.items():
        # Arrow would get the objects' addresses, and has no integers of this width.
        if str(dtype) in ("Object", "Int128", "UInt128"):
            raise DataError(
                f"error: the column `{name}` has the type {dtype}, which Arrow lacks\n help: cast or drop it"
            )
    if "Null" in str(frame.dtypes):
        # Over the C interface, Polars gives such an array a buffer that Arrow's Rust library refuses.
        frame = _polc.Table.from_ipc(frame.write_ipc_stream(None).getvalue())
    return Adapter(frame, polars.DataFrame)
