"""Synthetic tables as Spark, DuckDB, PyArrow, pandas, Polars and pol write them.

Each has three rows, an integer `n` of 1, 2 and 3, and a float `x` of 1.5, 2.5 and 3.5.
"""

import datetime
import subprocess
import uuid
from decimal import Decimal
from pathlib import Path

import duckdb
import pandas as pd
import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq
from pyspark.sql import SparkSession

BASE: dict[str, list[int] | list[float]] = {"n": [1, 2, 3], "x": [1.5, 2.5, 3.5]}


def of_spark(spark: SparkSession, folder: Path) -> None:
    query = """
        select n, cast(n + 0.5 as double) x, t, array(t) times, named_struct('t', t, 'v', n) pair, map('k', t) by_key,
            cast(n as decimal(20, 2)) price, make_ym_interval(n) age
        from values (1, timestamp'9999-12-31 23:59:59.999999'), (2, timestamp'0001-01-02'), (3, null) as rows(n, t)
    """
    spark.sql(query).coalesce(1).write.parquet(str(folder / "parts"))
    next((folder / "parts").glob("*.parquet")).rename(folder / "spark.parquet")


def of_duckdb(folder: Path) -> None:
    id_ = "'00000000-0000-4000-8000-00000000002a'::uuid"
    for name, columns in {
        "duckdb": f"[{id_}] ids, {{'id': {id_}, 'note': '[1]'::json}} pair, time '12:30:01' clock, 'nan'::float gap",
        "interval": "interval '14 months 2 days 3 seconds' span",
        "geometry": "'POINT (1 2)'::geometry shape",
        "variant": "{'a': n}::variant anything",
    }.items():
        query = f"select n, (n + 0.5)::double x, {columns} from range(1, 4) rows(n)"
        version = ", geoparquet_version 'none'" if name == "geometry" else ""
        duckdb.sql(f"copy ({query}) to '{folder / name}.parquet' (format parquet{version})")


def of_pyarrow(folder: Path) -> None:
    ids = pa.array([uuid.UUID(int=n).bytes for n in range(3)], pa.uuid())
    columns = {
        "clock": pa.array([datetime.time(12, 30, 1), None, datetime.time(0)], pa.time32("s")),
        "pair": pa.StructArray.from_arrays([ids], ["id"]),
    }
    pq.write_table(pa.table(BASE | columns), folder / "pyarrow.parquet")

    values: dict[str, list[object]] = {
        "label": ["a", "b", "a"],
        "ok": [True, False, True],
        "price": [Decimal("1.50"), None, Decimal("2.25")],
    }
    columns = {name: pa.array(cells).dictionary_encode() for name, cells in values.items()}
    pq.write_table(pa.table(BASE | columns), folder / "dictionaries.parquet")

    nanoseconds = pa.table(BASE | {"t": pa.array([1, 2, None], pa.timestamp("ns"))})
    pq.write_table(nanoseconds, folder / "impala.parquet", use_deprecated_int96_timestamps=True, store_schema=False)


def of_data_frames(folder: Path) -> None:
    frame = pd.DataFrame(BASE, index=pd.Index(["a", "b", "c"], name="site")).astype({"n": "Int64", "x": "Float64"})
    frame.to_parquet(folder / "pandas.parquet")
    pl.DataFrame(BASE | {"tags": [["a"], [], None], "day": [datetime.date(2024, 1, 1)] * 3}).write_parquet(
        folder / "polars.parquet"
    )


def of_pol(pol: str, folder: Path) -> None:
    text = "n,x,t,ok\n1,1.5,2024-01-01T00:00:00Z,true\n2,2.5,,false\n3,3.5,2024-01-01T02:00:00Z,\n"
    subprocess.run([pol, "run", "-q", "-e", "", "-o", folder / "text.parquet"], input=text, text=True, check=True)


def plain_twin(source: Path) -> Path:
    """The same table with neither INT96 nor Arrow's extension types."""
    twin = source.with_suffix(".twin")
    pq.write_table(pq.read_table(source, coerce_int96_timestamp_unit="us"), twin, store_schema=False)
    return twin


def write_all(pol: str, spark: SparkSession, folder: Path) -> list[Path]:
    of_spark(spark, folder)
    of_duckdb(folder)
    of_pyarrow(folder)
    of_data_frames(folder)
    of_pol(pol, folder)
    return sorted(folder.glob("*.parquet"))
