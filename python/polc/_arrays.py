"""NumPy arrays of steps, of steps and features, or of samples, steps and features.

The engine gets a table with a row for each step of each sample, and a column for each feature.
"""

import json
from collections.abc import Sequence
from typing import Any

import numpy as np

from . import _polc
from ._adapter import Adapter
from ._errors import DataError, ScenarioError

try:
    import pyarrow as pa
except ModuleNotFoundError as missing:
    raise ModuleNotFoundError("polc reads NumPy arrays through PyArrow: pip install pyarrow") from missing

SAMPLE = "sample"
_SHAPES = "(steps,), (steps, features) or (samples, steps, features)"


class ArrayAdapter(Adapter):
    numbered = True

    def __init__(self, array: Any, columns: Sequence[str] | None) -> None:
        _check(array)
        self._shape, self._is_masked = array.shape, np.ma.isMaskedArray(array)
        self._dtype = array.dtype.newbyteorder("=")
        self.names = _names(columns, array.shape[-1] if array.ndim > 1 else 1, has_samples=array.ndim == 3)
        rows = (array.size // len(self.names), len(self.names))
        # It is a copy, so what is made later does not depend on what the caller does to the array meanwhile.
        self._features = np.array(np.asarray(array).reshape(rows).T, self._dtype, order="C")
        self._nulls = np.ma.getmaskarray(array).reshape(rows).T.copy() if self._is_masked else None
        nulls = [None] * len(self.names) if self._nulls is None else self._nulls
        arrays = [pa.array(values, mask=mask) for values, mask in zip(self._features, nulls, strict=True)]
        table = pa.table(arrays, names=self.names)
        if array.ndim == 3:
            self.key = SAMPLE
            table = table.append_column(SAMPLE, pa.array(np.arange(array.shape[0]).repeat(array.shape[1])))
        self._rows, self._width = table.shape
        super().__init__(table, pa.table)

    def explain(self, error: ScenarioError) -> None:
        if any(found.code in ("E0205", "E0218") for found in error.diagnostics):
            shown = ", ".join(self.names if len(self.names) <= 4 else [*self.names[:2], "…", self.names[-1]])
            error.add_note(
                f"The array's columns are {shown}; `columns=` names them. "
                "It has no times, so count in rows, as in `for 12 rows`."
            )

    def data(self, outcome: _polc.Outcome, ids: int) -> Any:
        if ids:
            raise ValueError("an array has no room for ids; its rows stay in their places")
        edited = dict(zip(outcome.places, self.convert(outcome.data).columns, strict=True))
        positions = edited.pop(self._width, None)
        rows = slice(None) if positions is None else self._order(positions.to_numpy(), outcome)
        if self.key is not None and edited.pop(len(self.names), None) is not None:
            raise DataError(f"error: a rule changes `{SAMPLE}`, which is no part of the array\n help: leave it out")
        for at, column in edited.items():
            if not _is_number(column.type):
                raise DataError(
                    f"error: a rule writes text into `{self.names[at]}`, which an array of numbers cannot hold\n"
                    " help: use `missing` or `set`, or pass a table"
                )
        # Masked cells keep their numbers, so only a plain array needs NaN.
        values = {
            at: (_without_nulls(column) if self._is_masked else column).to_numpy() for at, column in edited.items()
        }
        dtype = self._dtype if self._dtype.kind == "f" else np.result_type(self._dtype, *values.values())
        data = self._features[:, rows].T.astype(np.float64 if dtype.kind == "O" else dtype, order="C")
        for at, column in values.items():
            data[:, at] = column
        if self._nulls is None:
            return data.reshape(self._shape)
        nulls = self._nulls[:, rows].T.copy()
        for at, column in edited.items():
            nulls[:, at] = column.is_null().to_numpy()
        return np.ma.MaskedArray(data, nulls).reshape(self._shape)

    def mask(self, outcome: _polc.Outcome) -> Any:
        flags = self.convert(outcome.mask()).columns[: len(self.names)]
        return np.stack([flag.to_numpy() for flag in flags], axis=1).reshape(self._shape)

    def _order(self, positions: Any, outcome: _polc.Outcome) -> Any:
        """Rows may change places within their sample."""
        steps = self._shape[-2] if len(self._shape) == 3 else len(positions)
        if len(positions) != self._rows:
            rules = json.loads(outcome.summary).get("rules", {})
            acting = ", ".join(f"`{name}`" for name, count in rules.items() if count)
            raise DataError(
                f"error: the {self._rows:,} rows of the array become {len(positions):,}, "
                f"which do not fit its shape {self._shape}\n"
                f" help: among {acting or 'the steps'}, replace what drops or repeats rows by `missing`, or pass a table"
            )
        if steps and (positions // steps != np.arange(len(positions)) // steps).any():
            raise DataError("error: a row moves into another sample of the array\n help: pass a table")
        return positions


def _check(array: Any) -> None:
    if not 1 <= array.ndim <= 3 or (array.ndim > 1 and array.shape[-1] == 0):
        raise DataError(f"error: the array has the wrong shape: {array.shape}\n help: it must be {_SHAPES}")
    if array.dtype.kind not in "fiub" or array.dtype.itemsize > 8:
        raise DataError(
            f"error: the array has the dtype {array.dtype}, and it must hold numbers of up to 64 bits or bools\n"
            " help: convert it with astype, or pass a table"
        )


def _names(columns: Sequence[str] | None, count: int, *, has_samples: bool) -> list[str]:
    if columns is None:
        return [f"x{at}" for at in range(count)]
    names = [columns] if isinstance(columns, str) else [str(name).strip() for name in columns]
    if len(names) != count:
        raise ValueError(f"`columns` has {len(names)} names, and the array has {count} features")
    if len(set(names)) < count:
        raise ValueError(f"`columns` has {next(name for name in names if names.count(name) > 1)!r} twice")
    if has_samples and SAMPLE in names:
        raise ValueError(f"`columns` cannot have {SAMPLE!r}, which is the number of each row's sample")
    return names


def _is_number(arrow_type: Any) -> bool:
    return bool(pa.types.is_integer(arrow_type) or pa.types.is_floating(arrow_type) or pa.types.is_boolean(arrow_type))


def _without_nulls(column: Any) -> Any:
    return column if pa.types.is_floating(column.type) else column.fill_null(pa.scalar(0).cast(column.type))
