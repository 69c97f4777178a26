"""Scenarios on a frame in memory, as Polars expressions and in NumPy. Each gives the data, and the log if it is asked."""

from typing import Any

import numpy as np
import pandas as pd
import polars as pl
from peers import CHANGED, polars_log, polars_rules


def with_polars(job: str, frame: pl.DataFrame, logs: bool) -> tuple[pl.DataFrame, pl.DataFrame | None]:
    """It makes no mask, and its log has half the columns."""
    rows = polars_rules(job, frame.lazy())
    if logs:
        rows = rows.collect().lazy()
    data = rows.select(pl.col(f"new {name}" if name in CHANGED[job] else name).alias(name) for name in frame.columns)
    return data.collect(), polars_log(job, rows).collect() if logs else None


def numpy_rules(job: str, frame: Any, seed: int) -> dict[str, Any]:
    """The new columns. It draws only what it needs, works in place, and looks the daily pattern up."""
    rng, rows = np.random.default_rng(seed), len(frame)
    new = {name: np.array(frame[name].to_numpy(), dtype=float) for name in CHANGED[job]}
    if job == "three_rules":
        odds = 0.25 * np.cos(np.pi / 12 * np.arange(24)) + 0.25
        np.putmask(new["NO2"], rng.random(rows) < odds[frame["hour"].to_numpy()], np.nan)
        hit = np.flatnonzero(rng.random(rows) < 0.1)
        new["TEMP"][hit] = (new["TEMP"][hit] + rng.normal(0, 2, len(hit))).round(2)
        late = frame["year"].to_numpy() >= 2015
        new["PRES"][late] = (new["PRES"][late] / 10).round(2)
        return new
    for values in new.values():
        factor = rng.uniform(-0.2, 0.2, rows)
        factor += np.copysign(0.1, factor)
        factor += 1
        values *= factor
        values.round(2, out=values)
    return new


def with_numpy(job: str, frame: Any, logs: bool, seed: int = 0) -> tuple[Any, pd.DataFrame | None]:
    """On a pandas or a Polars frame. The log has four columns and keeps its values as numbers, which saves it most."""
    new = numpy_rules(job, frame, seed)
    if isinstance(frame, pl.DataFrame):
        return frame.with_columns(pl.Series(name, values, nan_to_null=True) for name, values in new.items()), None
    data = frame.assign(**{name: pd.Series(values, index=frame.index, copy=False) for name, values in new.items()})
    if not logs:
        return data, None
    parts = []
    for code, (name, after) in enumerate(new.items()):
        before = frame[name].to_numpy()
        hit = np.flatnonzero((before != after) & ~np.isnan(before))
        column = pd.Categorical.from_codes(np.full(len(hit), code, np.int8), list(new))
        parts.append(pd.DataFrame({"id": hit + 1, "column": column, "before": before[hit], "after": after[hit]}))
    return data, pd.concat(parts, ignore_index=True)
