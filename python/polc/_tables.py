"""The kinds of table. A library is imported only when one of its tables has come."""

import sys
from collections.abc import Callable
from typing import Any, Literal, Protocol, TypeAlias

from . import _polc
from ._errors import DataError, ScenarioError

Mixed: TypeAlias = Literal["hidden", "compared", "text"]
"""What the engine gets of a pandas column that Arrow cannot hold: nothing, enough to tell values apart, or texts."""


class ArrowTable(Protocol):
    def __arrow_c_stream__(self, requested_schema: Any = None) -> object: ...


class Adapter:
    """Hands a table to the engine, and makes tables of the same kind from what comes back."""

    numbered = False
    """Whether the data is to come back with a last column of each row's position in the input."""

    def __init__(self, arrow: ArrowTable, convert: Callable[[_polc.Table], Any]) -> None:
        self.arrow = arrow
        self.convert = convert

    def restore(self, data: _polc.Table, log: _polc.Table, mask: _polc.Table) -> tuple[Any, Any, Any]:
        return self.convert(data), self.convert(log), self.convert(mask)

    def restore_plain(self, table: _polc.Table) -> Any:
        """For a table whose rows are not those of the input."""
        return self.convert(table)

    def explain(self, error: ScenarioError) -> None:
        """Adds what the engine cannot know of the table."""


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
