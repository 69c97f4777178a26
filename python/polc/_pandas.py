"""pandas, whose index, labels and objects Arrow cannot hold.

If rows move, the engine says which input row each output row is. Only the columns in which a cell changed are taken from Arrow; the
others, and the index, are the frame's own in that order.
"""

from datetime import datetime
from functools import cache
from itertools import accumulate
from typing import Any

import numpy as np
import pandas as pd

from . import _polc
from ._adapter import Adapter, Mixed
from ._errors import ScenarioError

try:
    import pyarrow as pa
except ModuleNotFoundError as missing:
    raise ModuleNotFoundError("polc reads pandas frames through PyArrow: pip install pyarrow") from missing

_PLAIN_OBJECTS = {"boolean", "decimal", "empty", "floating", "integer", "integer-na", "mixed-integer-float", "string"}
_COPIES_ON_WRITE = int(pd.__version__.partition(".")[0]) >= 3
_NULLABLE = {
    pa.bool_(): pd.BooleanDtype(),
    **{pa.type_for_alias(f"int{bits}"): pd.api.types.pandas_dtype(f"Int{bits}") for bits in (8, 16, 32, 64)},
    **{pa.type_for_alias(f"uint{bits}"): pd.api.types.pandas_dtype(f"UInt{bits}") for bits in (8, 16, 32, 64)},
}


class PandasAdapter(Adapter):
    numbered = True

    def __init__(self, frame: Any, mixed: Mixed) -> None:
        self._frame = frame
        self._mixed = mixed
        labels = list(frame.columns)
        # A level of the index is a column if it has a name of its own.
        self._levels = [at for at, name in enumerate(frame.index.names) if name is not None and name not in labels]
        self._labels = [frame.index.names[at] for at in self._levels] + labels
        self._columns = [frame.index.get_level_values(at).to_series() for at in self._levels]
        self._columns += [column for _, column in frame.items()]
        self._names = [_name(label) for label in self._labels]
        self._opaque: dict[str, object] = {}
        arrays = [self._array(name, column) for name, column in zip(self._names, self._columns, strict=True)]
        self._types = [array.type for array in arrays]
        # A table without columns would otherwise lose its count of rows.
        table = pa.table(arrays, names=self._names) if arrays else pa.table({"": pa.nulls(len(frame))}).select([])
        super().__init__(table, pa.table)

    def _array(self, name: str, column: Any) -> Any:
        array = _to_arrow(column)
        if array is not None:
            return array
        if self._mixed == "text":
            return pa.array([str(value) for value in column], pa.string(), mask=column.isna().to_numpy())
        self._opaque[name] = column.dtype
        if self._mixed == "compared":
            # Else `dedupe` would drop rows that differ only here.
            return pa.array([ascii(value).encode() for value in column], pa.large_binary())
        return pa.nulls(len(column), pa.binary())

    def explain(self, error: ScenarioError) -> None:
        for name, dtype in self._opaque.items():
            if any(f"`{name}`" in found.message for found in error.diagnostics):
                error.add_note(
                    f"In pandas, the column `{name}` has the dtype {dtype}. Rules need only numbers, only bools, "
                    "only strings or only times: convert it with astype, to_numeric or to_datetime."
                )

    def data(self, outcome: _polc.Outcome, ids: int) -> Any:
        arrays = dict(zip(outcome.places, self.convert(outcome.data).columns, strict=True))
        positions = arrays.pop(ids + len(self._columns), None)
        rows = None if positions is None else positions.to_numpy()
        frame = self._frame.copy(deep=not _COPIES_ON_WRITE) if rows is None else self._frame.take(rows)
        index, flags = frame.index, cache(lambda: self.convert(outcome.mask()).columns)
        starts = [0, *accumulate(map(_count_members, self._types))]
        for at, array in ((place - ids, array) for place, array in arrays.items() if place >= ids):
            clean, level = self._columns[at], at < len(self._levels)
            if not level and _is_numpy(clean.dtype, "f") and array.type == self._types[at]:
                # Whether a cell has changed makes no difference here, so the mask can wait.
                values = array.to_numpy()
                column = pd.Series(values, index=frame.index, copy=not values.flags.writeable)
                frame.isetitem(at - len(self._levels), column)
                continue
            members = flags()[starts[at] : starts[at + 1]]
            changed = np.logical_or.reduce([member.to_numpy() for member in members])
            if changed.any():
                column = _polluted(clean if rows is None else clean.take(rows), self._types[at], array, changed)
                if level:
                    index = _with_level(index, self._levels[at], column)
                else:
                    # Arrow's memory is read-only.
                    frame.isetitem(at - len(self._levels), column.set_axis(frame.index).copy())
        frame.index = index
        for at, name in enumerate(("_id", "_stream")[:ids]):
            frame.insert(at, name, arrays[at].to_pandas().array.copy())
        # The mask is made later, when the caller may have renamed these.
        self._index, self._column_levels = index.copy(), list(self._frame.columns.names)
        return frame

    def restore_plain(self, table: _polc.Table) -> Any:
        return self.convert(table).to_pandas()

    def episodes(self, table: _polc.Table) -> Any:
        # An episode whose tuples were all dropped has no rows.
        return self.convert(table).to_pandas(types_mapper=_NULLABLE.get)

    def log(self, outcome: _polc.Outcome) -> Any:
        records = self.convert(outcome.log("large_string"))
        # A dropped tuple has no row, which would make floats of the others.
        log = records.drop_columns("row").to_pandas()
        log.insert(1, "row", _NULLABLE[pa.int64()].__from_arrow__(records["row"]))
        return log

    def mask(self, outcome: _polc.Outcome) -> Any:
        truth = self.convert(outcome.mask())
        labels = {name: label for name, label in zip(self._names, self._labels, strict=True)}
        columns = [labels.get(name, name) for name in truth.column_names]
        if len(self._column_levels) > 1:
            blanks = ("",) * (len(self._column_levels) - 1)
            columns = [label if isinstance(label, tuple) else (label, *blanks) for label in columns]
            columns = pd.MultiIndex.from_tuples(columns, names=self._column_levels)
        flags = np.stack([flag.to_numpy() for flag in truth.columns])
        return pd.DataFrame(flags.T, index=self._index, columns=columns, copy=False)


def _is_numpy(dtype: object, kinds: str) -> bool:
    return isinstance(dtype, np.dtype) and dtype.kind in kinds


def _to_arrow(column: Any) -> Any:
    """Nothing if Arrow cannot hold the column, or would make it mean something else."""
    if pd.api.types.is_object_dtype(column.dtype) and not _is_of_one_type(column):
        return None
    try:
        # The engine takes NaN for null, which spares a search for it here.
        array = pa.array(column.to_numpy()) if _is_numpy(column.dtype, "fiu") else pa.array(column, from_pandas=True)
    except (pa.ArrowException, TypeError, ValueError, OverflowError):
        return None
    # Periods and intervals would pass for plain numbers.
    values = array.type.value_type if pa.types.is_dictionary(array.type) else array.type
    return None if isinstance(values, pa.BaseExtensionType) else array


def _is_of_one_type(objects: Any) -> bool:
    """PyArrow would read `True` among floats as 1, and cut a `datetime` among dates short."""
    kind = pd.api.types.infer_dtype(objects, skipna=True)
    if kind in ("date", "datetime"):
        times = objects.dropna()
        return len({(isinstance(time, datetime), getattr(time, "tzinfo", None) is None) for time in times}) <= 1
    return kind in _PLAIN_OBJECTS


def _name(label: object) -> str:
    return (".".join(str(part) for part in label if part != "") if isinstance(label, tuple) else str(label)).strip()


def _count_members(arrow_type: Any) -> int:
    """How many columns of the mask it has: each member of a struct is one."""
    members = arrow_type if pa.types.is_struct(arrow_type) else []
    return sum(_count_members(member.type) for member in members) or 1


def _polluted(clean: Any, clean_type: Any, array: Any, changed: Any) -> Any:
    """A column from Arrow, with the clean one's dtype as far as that can hold it."""
    dtype = clean.dtype
    if isinstance(dtype, pd.ArrowDtype):
        return pd.Series(pd.arrays.ArrowExtensionArray(array))
    if pa.types.is_dictionary(array.type):
        values = array.cast(array.type.value_type).to_pandas(types_mapper=_NULLABLE.get)
        new = [value for value in values[changed].dropna().unique() if value not in dtype.categories]
        return values.astype(clean.cat.add_categories(new).cat.as_unordered().dtype if new else dtype)
    if pd.api.types.is_object_dtype(dtype) and array.type == clean_type:
        objects = clean.to_numpy(copy=True)
        objects[changed] = pd.Series(array.filter(changed).to_pylist(), dtype=object).to_numpy()
        return pd.Series(objects, dtype=object)
    if hasattr(dtype, "__from_arrow__") and array.type == clean_type:
        return pd.Series(dtype.__from_arrow__(array))
    # NumPy's integers and bools have no null, and floats would round large ones.
    return array.to_pandas(types_mapper=_NULLABLE.get if array.null_count else None)


def _with_level(index: Any, level: int, values: Any) -> Any:
    if not isinstance(index, pd.MultiIndex):
        return pd.Index(values, name=index.name)
    levels = [values if at == level else index.get_level_values(at) for at in range(index.nlevels)]
    return pd.MultiIndex.from_arrays(levels, names=index.names)
