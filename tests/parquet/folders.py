"""Has pol pollute the folders that other programs write, and has them read the result.

A reader must find in an output what it finds in the input, with just the changes that the log names.
"""

import csv
import subprocess
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import duckdb
import polars as pl
import pyarrow as pa
import pyarrow.dataset as ds
import pyarrow.parquet as pq
from pyspark.sql import SparkSession

# The cells of each row, by its `n`.
Rows = dict[int, dict[str, Any]]

SITES = ["north", "a/b c", "100%=x", None]
TABLE = pa.table(
    {
        "n": list(range(1, 17)),
        "x": [n + 0.5 for n in range(16)],
        "note": [f"note {n}" for n in range(16)],
        "site": [SITES[n % 4] for n in range(16)],
        "month": [2 if n < 8 else 10 for n in range(16)],
    }
)
VALUES = """
scale(2) on x when chance(50%)
drop when n == 3
set("new: ü/#") on site when n == 1
set("north") on site when n == 2 or n == 4
missing on site when n == 5
"""
DRIFT = 'when month == 10 { rename("y") on x; omit on note; add("fw", 2) }'
RETYPE = 'retype("text") on x'


def write_all(spark: SparkSession, folder: Path) -> list[Path]:
    parts = ["month", "site"]
    pq.write_table(TABLE, folder / "plain.parquet")
    spark.read.parquet(str(folder / "plain.parquet")).write.partitionBy(*parts).parquet(str(folder / "spark"))
    duckdb.from_arrow(TABLE).to_parquet(str(folder / "duckdb"), partition_by=parts)
    ds.write_dataset(TABLE, folder / "pyarrow", format="parquet", partitioning=parts, partitioning_flavor="hive")
    pl.DataFrame(TABLE).write_parquet(folder / "polars", partition_by=parts)
    return [folder / name for name in ["spark", "duckdb", "pyarrow", "polars"]]


def by_number(rows: list[dict[str, Any]]) -> Rows:
    """Readers differ in the types that they give to partitions, and in whether a row has the columns of other files."""
    found = {row["n"]: {name: cell for name, cell in row.items() if cell is not None} for row in rows}
    assert len(found) == len(rows), "a row is read twice"
    return {n: row | {"month": int(row["month"])} for n, row in found.items()}


def with_spark(spark: SparkSession, path: Path) -> Rows:
    return by_number([row.asDict() for row in spark.read.option("mergeSchema", True).parquet(str(path)).collect()])


def with_duckdb(path: Path) -> Rows:
    table = duckdb.read_parquet(f"{path}/**/*.parquet", hive_partitioning=True, union_by_name=True)
    return by_number([dict(zip(table.columns, row, strict=True)) for row in table.fetchall()])


def with_pyarrow(path: Path) -> Rows:
    first = ds.dataset(path, partitioning="hive" if "polars" not in path.name else None)
    schema = pa.unify_schemas([first.schema, *(file.physical_schema for file in first.get_fragments())])
    dataset = ds.dataset(path, schema=schema, partitioning="hive" if "polars" not in path.name else None)
    return by_number(dataset.to_table().to_pylist())


def with_polars(path: Path) -> Rows:
    files = (pl.read_parquet(file, hive_partitioning=True) for file in path.glob("**/*.parquet"))
    return by_number([row for frame in files for row in frame.to_dicts()])


def expected(pol: str, source: Path, log: Path) -> Rows:
    """The table, with the changes of the log."""
    stream = subprocess.run([pol, "run", "-q", "-e", "", source], check=True, capture_output=True)
    numbers = pl.read_parquet(stream.stdout)["n"].to_list()
    rows = {row["n"]: row for row in TABLE.to_pylist()}
    with log.open(encoding="utf-8") as records:
        for record in csv.DictReader(records):
            n, column, after = numbers[int(record["id"]) - 1], record["column"], record["after"]
            match record["error"]:
                case "drop":
                    del rows[n]
                case "rename":
                    rows[n][after] = rows[n].pop(column)
                case "retype":
                    rows[n][column] = record["before"]
                case "scale" | "add":
                    rows[n][column] = float(after)
                case _:
                    rows[n][column] = after or None
    return by_number(list(rows.values()))


def faults(pol: str, spark: SparkSession, folder: Path) -> Iterator[str]:
    readers: dict[str, Callable[[Path], Rows]] = {
        "Spark": lambda path: with_spark(spark, path),
        "DuckDB": with_duckdb,
        "PyArrow": with_pyarrow,
        "Polars": with_polars,
    }
    count = 0
    for source in write_all(spark, folder):
        for name, scenario in {"values": VALUES, "drift": DRIFT, "retype": RETYPE}.items():
            output, log = folder / f"{source.name}-{name}", folder / "log.csv"
            subprocess.run([pol, "run", "-q", "-e", scenario, source, "-o", output, "--log", log], check=True)
            wanted = expected(pol, source, log)
            if wanted == by_number(TABLE.to_pylist()):
                yield f"the log of {output.name} is empty"
            # Spark takes a second for each folder, so it reads only what came of its own.
            for reader in [reader for reader in readers if reader != "Spark" or source.name == "spark"]:
                count += 1
                if (found := readers[reader](output)) != wanted:
                    differences = {
                        n: found.get(n) for n in found.keys() | wanted.keys() if found.get(n) != wanted.get(n)
                    }
                    yield f"{reader} reads {differences} in {output.name}"
    print(f"Folders have been read {count} times")
