"""`Scenario.run` on a Polars frame in memory, beside the same rules as Polars expressions: `frames.py INPUT.csv RUNS`."""

import statistics
import sys
import time
from collections.abc import Callable
from pathlib import Path

import polars as pl
import polc
from convert import FLOATS
from peers import CHANGED, polars_log, polars_rules

SCENARIOS = Path(__file__).resolve().parent / "scenarios"
Product = tuple[pl.DataFrame, pl.DataFrame]


def with_polc(job: str, frame: pl.DataFrame) -> Product:
    result = polc.Scenario.load(SCENARIOS / f"{job}.pol").run(frame)
    return result.data, result.log


def with_polars(job: str, frame: pl.DataFrame) -> Product:
    """It makes no mask, and its log has half the columns."""
    rows = polars_rules(job, frame.lazy()).collect().lazy()
    data = rows.select(pl.col(f"new {name}" if name in CHANGED[job] else name).alias(name) for name in frame.columns)
    return data.collect(), polars_log(job, rows).collect()


def measure(way: Callable[[str, pl.DataFrame], Product], job: str, frame: pl.DataFrame) -> tuple[float, float, int]:
    wall, cpu = time.perf_counter(), time.process_time()
    _, log = way(job, frame)
    return time.perf_counter() - wall, time.process_time() - cpu, len(log)


def main(source: str, runs: str) -> None:
    frame = pl.read_csv(source, schema_overrides=dict.fromkeys(FLOATS, pl.Float64()), null_values="NA").rechunk()
    ways = {"polc": with_polc, "polars expressions": with_polars}
    for job in CHANGED:
        turns = [[measure(way, job, frame) for way in ways.values()] for _ in range(int(runs))]
        ours, theirs = medians = [[*map(statistics.median, zip(*figures))] for figures in zip(*turns)]
        if abs(ours[2] - theirs[2]) > 0.01 * theirs[2]:
            sys.exit(f"the logs differ in length: {ours[2]} and {theirs[2]}")
        for name, (wall, cpu, records) in zip(ways, medians, strict=True):
            print(f"  {name:24} {wall:6.2f} s wall {cpu:6.2f} s CPU {records:12,.0f} records")
        print(f"{job}, {len(frame):,} rows in memory: {theirs[0] / ours[0]:.1f}x the speed of Polars")

    rows = frame.head(200_000).to_dicts()
    start = time.process_time()
    count = sum(1 for _ in polc.Scenario.load(SCENARIOS / "three_rules.pol").stream(rows))
    print(f"three_rules, a stream of dicts: {count / (time.process_time() - start):,.0f} rows a second")


if __name__ == "__main__":
    main(*sys.argv[1:])
