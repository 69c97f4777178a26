"""Times `polc.spark` beside the same rules as Spark SQL expressions, from Parquet to Parquet on `local[2]`.

It needs the wheel with its `spark` extra. The rows are synthetic. The expressions draw other numbers and make no
log, so the last column shows that each job changes about as many cells.
"""

import argparse
import os
import statistics
import sys
import time
from collections.abc import Callable
from tempfile import TemporaryDirectory

import polc
from polc.spark import pollute
from pyspark.sql import DataFrame, SparkSession

HEAD = "schema { n: int, sensor: text, temp: float(1), load: int, pressure: float(1) }; id n"
RULES = """
    missing on load when chance(5%)
    noise(0.5) on temp when chance(10%)
"""
STUCK = "key sensor; freeze on pressure when chance(1%) for 5 rows"

Step = Callable[[DataFrame], DataFrame]


def draw(site: int) -> str:
    """Uniform in (0, 1). Unlike `rand`, it does not depend on the partitions."""
    return f"((xxhash64({site}, sensor, n) >>> 11) + 0.5D) / {2**53}D"


def rules_in_sql(rows: DataFrame) -> DataFrame:
    gaussian = f"sqrt(-2 * ln({draw(2)})) * cos(2 * pi() * {draw(3)})"
    temp = f"if({draw(1)} < 0.1D, round(temp + 0.5D * {gaussian}, 1), temp) AS temp"
    return rows.selectExpr("n", "sensor", temp, f"if({draw(4)} < 0.05D, NULL, load) AS load", "pressure")


def stuck_in_sql(rows: DataFrame) -> DataFrame:
    """An episode here starts again if its condition holds within it, which SQL cannot well avoid."""
    window = "OVER (PARTITION BY sensor ORDER BY n"
    before = rules_in_sql(rows).selectExpr("*", f"if({draw(5)} < 0.01D, lag(pressure) {window}), NULL) AS frozen")
    stuck = f"coalesce(first(frozen, true) {window} ROWS 4 PRECEDING), pressure) AS pressure"
    return before.selectExpr("n", "sensor", "temp", "load", stuck)


def steps() -> dict[str, Step]:
    rules, stuck = polc.Scenario(HEAD + RULES), polc.Scenario(HEAD + RULES + STUCK)
    return {
        "Copy": lambda rows: rows,
        "Copy through `mapInArrow`": lambda rows: rows.mapInArrow(lambda batches: batches, rows.schema),
        "Two rules, SQL": rules_in_sql,
        "Two rules, `pol`": lambda rows: pollute(rows, rules).data,
        "With episodes by key, SQL": stuck_in_sql,
        "With episodes by key, `pol`": lambda rows: pollute(rows, stuck).data,
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=int, default=2_000_000)
    parser.add_argument("--runs", type=int, default=3)
    options = parser.parse_args()
    os.environ.update(SPARK_LOCAL_IP="127.0.0.1", SPARK_LOCAL_HOSTNAME="localhost", PYSPARK_PYTHON=sys.executable)
    builder = SparkSession.builder.master("local[2]").config("spark.ui.enabled", "false")
    with TemporaryDirectory() as folder, builder.config("spark.ui.showConsoleProgress", "false").getOrCreate() as spark:
        cells = ["id % 397 / 10 AS temp", "int(id % 97) AS load", "(9500 + id % 991) / 10 AS pressure"]
        readings = spark.range(0, options.rows, 1, 2).selectExpr("id AS n", "concat('s', id % 100) AS sensor", *cells)
        readings.write.parquet(f"{folder}/in")
        clean, jobs = spark.read.parquet(f"{folder}/in"), steps()

        def run(at: int, step: Step) -> float:
            start = time.perf_counter()
            step(clean).write.mode("overwrite").parquet(f"{folder}/{at}")
            return time.perf_counter() - start

        # The jobs take turns, and the first round only warms the JVM.
        rounds = [[run(at, step) for at, step in enumerate(jobs.values())] for _ in range(options.runs + 1)][1:]
        print("| Job | Median, s | Range | Rows/s | Cells changed |\n|---|---|---|---|---|")
        changed = "sum(int(temp != id % 397 / 10) + int(load IS NULL) + int(pressure != (9500 + id % 991) / 10))"
        for at, (name, seconds) in enumerate(zip(jobs, zip(*rounds, strict=True), strict=True)):
            [[count]] = spark.read.parquet(f"{folder}/{at}").withColumnRenamed("n", "id").selectExpr(changed).collect()
            median, spread = statistics.median(seconds), f"{min(seconds):.2f} to {max(seconds):.2f}"
            print(f"| {name} | {median:.2f} | {spread} | {options.rows / median:,.0f} | {count:,} |", flush=True)


if __name__ == "__main__":
    main()
