"""Has other programs read what pol makes of their Parquet files: `readers.py POL OLD_POLARS_FOLDER`.

A reader must find in an output what it finds in the input, but for what the scenario changes.
"""

import json
import os
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import duckdb
import folders
import inputs
import pandas as pd
import pyarrow.parquet as pq
from pyspark.errors import PySparkException
from pyspark.sql import SparkSession

# For each column its type and then its cells, as text. A text alone is why the file was refused.
Reading = dict[str, list[str]] | str
Reader = Callable[[list[Path]], list[Reading]]

# These lack a type of the input itself, as Spark does UUID and TIME. All other readers must read all inputs.
UNSUPPORTED = {("Spark", source) for source in ["duckdb", "interval", "pyarrow"]} | {
    (reader, source) for reader in ["Polars", "Polars 1.30"] for source in ["geometry", "interval", "variant"]
}
# These misread or refuse the input but not our output, which is compared with a plain twin of the input.
BY_TWIN = {("Polars", "spark"), ("Polars 1.30", "spark"), ("Polars 1.30", "pyarrow")}


@dataclass(frozen=True)
class Run:
    name: str
    scenario: str
    # The rows of the input that are left, and the cells of the columns that differ.
    rows: list[int]
    changed: dict[str, list[str]]
    flags: tuple[str, ...] = ()


RUNS = [
    Run("copied", 'raw("?") on x when n == 2', [0, 1, 2], {"x": ["1.5", "?", "3.5"]}),
    Run(
        "encoded",
        "duplicate when n == 1; drop when n == 3; scale(2) on x",
        [0, 0, 1],
        {"_id": ["1", "1", "2"], "_stream": [""] * 3, "x": ["3.0", "3.0", "5.0"]},
        ("--ids",),
    ),
]


def as_spark_text(name: str, kind: str) -> str:
    return f"hex(st_asbinary(`{name}`))" if kind.startswith("geometry") else f"cast(`{name}` as string)"


def with_spark(spark: SparkSession, path: Path) -> Reading:
    try:
        frame = spark.read.parquet(str(path))
        rows = frame.selectExpr(*(as_spark_text(name, kind) for name, kind in frame.dtypes)).collect()
    except PySparkException as error:
        return str(error)[:300]
    return {name: [kind, *(str(row[at]) for row in rows)] for at, (name, kind) in enumerate(frame.dtypes)}


def with_duckdb(path: Path) -> Reading:
    table = duckdb.read_parquet(str(path))
    rows = table.select("columns(*)::varchar").fetchall()
    kinds = zip(table.columns, table.types, strict=True)
    return {name: [str(kind), *(str(row[at]) for row in rows)] for at, (name, kind) in enumerate(kinds)}


def with_pyarrow(path: Path) -> Reading:
    table = pq.read_table(path, coerce_int96_timestamp_unit="ns" if "impala" in path.name else "us")
    return {field.name: [str(field.type), *map(str, table[field.name].to_pylist())] for field in table.schema}


def with_polars(folder: str, paths: list[Path]) -> list[Reading]:
    """In a process of its own, with the version in this folder or else the newest."""
    command: list[str | Path] = [sys.executable, Path(__file__).with_name("with_polars.py"), *paths]
    done = subprocess.run(command, env=os.environ | {"PYTHONPATH": folder}, check=True, stdout=subprocess.PIPE)
    return list(json.loads(done.stdout).values())


def each(read: Callable[[Path], Reading], paths: list[Path]) -> list[Reading]:
    return [read(path) for path in paths]


def pollute(pol: str, source: Path, run: Run) -> Path:
    output = source.with_suffix(f".{run.name}.parquet")
    subprocess.run([pol, "run", "-q", "-e", run.scenario, source, "-o", output, *run.flags], check=True)
    return output


def differences(before: Reading, after: Reading, run: Run) -> Iterator[str]:
    if isinstance(before, str) or isinstance(after, str):
        yield f"cannot read the input: {before}" if isinstance(before, str) else f"cannot read the output: {after}"
        return
    if after.keys() != before.keys() | run.changed.keys():
        yield f"has the columns {list(after)}"
        return
    for name, (kind, *cells) in after.items():
        if name in run.changed:
            expected = [kind, *run.changed[name]]
        else:
            expected = [before[name][0], *(before[name][1 + row] for row in run.rows)]
        if [kind, *cells] != expected:
            yield f"has {[kind, *cells]} in `{name}`, not {expected}"


def further_faults(pol: str, spark: SparkSession, folder: Path) -> Iterator[str]:
    """A changed INT96, and the index and types of pandas."""
    moved = pollute(pol, folder / "spark.parquet", Run("moved", "offset(-1d) on t", [], {}))
    expected = ["timestamp", "9999-12-30 23:59:59.999999", "0001-01-01 00:00:00", "None"]
    reading = with_spark(spark, moved)
    if isinstance(reading, str) or reading["t"] != expected:
        yield f"Spark reads changed stamps as {reading}"

    frame = pd.read_parquet(folder / "pandas.copied.parquet")
    if frame["x"].to_dict() != {"a": "1.5", "b": "?", "c": "3.5"} or frame["n"].dtype != "Int64":
        yield f"pandas reads {frame}"


def main(pol: str, old_polars: str, folder: Path) -> int:
    settings = {
        "spark.ui.enabled": "false",
        "spark.ui.showConsoleProgress": "false",
        "spark.driver.bindAddress": "127.0.0.1",
        "spark.driver.host": "127.0.0.1",
        "spark.driver.extraJavaOptions": "-XX:TieredStopAtLevel=1 -XX:+UseSerialGC",
        "spark.log.level": "OFF",
        "spark.sql.codegen.wholeStage": "false",
        "spark.sql.warehouse.dir": str(folder / "warehouse"),
    }
    spark = SparkSession.builder.master("local[1]").config(map=settings).getOrCreate()
    # It would fetch extensions for the types that it lacks.
    duckdb.sql("set autoinstall_known_extensions = false")
    sources = inputs.write_all(pol, spark, folder)
    outputs = {(source, run.name): pollute(pol, source, run) for source in sources for run in RUNS}
    readers: dict[str, Reader] = {
        "Spark": partial(each, partial(with_spark, spark)),
        "DuckDB": partial(each, with_duckdb),
        "PyArrow": partial(each, with_pyarrow),
        "Polars": partial(with_polars, ""),
        "Polars 1.30": partial(with_polars, old_polars),
    }
    (folder / "folders").mkdir()
    faults = [*further_faults(pol, spark, folder), *folders.faults(pol, spark, folder / "folders")]
    for reader, read in readers.items():
        supported = [source for source in sources if (reader, source.stem) not in UNSUPPORTED]
        originals = [inputs.plain_twin(source) if (reader, source.stem) in BY_TWIN else source for source in supported]
        paths = [*originals, *(outputs[source, run.name] for source in supported for run in RUNS)]
        readings = dict(zip(paths, read(paths), strict=True))
        for source, original in zip(supported, originals, strict=True):
            for run in RUNS:
                found = differences(readings[original], readings[outputs[source, run.name]], run)
                faults.extend(f"{reader}, {source.stem}, {run.name}: {difference}" for difference in found)
        print(f"{reader} has read {len(paths) - len(supported)} outputs")
    spark.stop()
    print("\n".join(faults) or "All are as expected")
    return 1 if faults else 0


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        sys.exit(main(sys.argv[1], sys.argv[2], Path(scratch)))
