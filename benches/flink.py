"""What `polc.flink` costs in a job that reads and writes CSV, beside Python operators that do nothing.

It needs the wheel with its `flink` extra. The rows are those of examples/data/wearable.csv, over and over.
"""

import argparse
import os
import statistics
import time
from collections.abc import Callable, Iterator
from datetime import datetime, timedelta
from itertools import cycle
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import polc
from polc.flink import pollute
from pyflink.common import Configuration, Row, Types, WatermarkStrategy
from pyflink.datastream import (
    DataStream,
    KeyedProcessFunction,
    StreamExecutionEnvironment,
)
from pyflink.datastream.connectors.file_system import FileSink, FileSource
from pyflink.datastream.formats.csv import CsvBulkWriters, CsvReaderFormat, CsvSchema
from pyflink.java_gateway import get_gateway
from pyflink.table import DataTypes

EXAMPLES = Path(__file__).resolve().parents[1] / "examples"
DEVICES = 100
NAMES = ["time", "bpm", "steps", "distance", "calories", "device"]
KEYED = """
    schema { time: time, bpm: int, distance: float, calories: float, device: text }
    key device
    id time
    stuck: freeze on bpm when chance(1%) for 5d
    jitter: noise(2) on calories when chance(10%)
    late: delay(uniform(1d, 3d)) when chance(2%)
"""

Step = Callable[[DataStream], DataStream]


class Identity(KeyedProcessFunction):  # type: ignore[misc]
    def process_element(self, value: Row, ctx: Any) -> Iterator[Row]:
        yield value


def row_type() -> Any:
    return Types.ROW_NAMED(NAMES, [Types.STRING(), *[Types.INT()] * 2, *[Types.DOUBLE()] * 2, Types.STRING()])


def identity(rows: DataStream) -> DataStream:
    return rows.map(lambda row: row, row_type())


def keyed_identity(rows: DataStream) -> DataStream:
    return identity(rows).key_by(lambda row: row[5], Types.STRING()).process(Identity(), row_type())


def polluting(text: str, divide: bool) -> Step:
    return lambda rows: pollute(rows, polc.Scenario(text), divide=divide).data


def steps() -> dict[str, Step]:
    paper = {name: (EXAMPLES / f"{name}.pol").read_text() for name in ("daily_gaps", "software_update", "bad_network")}
    return {
        "no Python": lambda rows: rows,
        "identity": identity,
        "keyed identity": keyed_identity,
        "daily_gaps by tuple": polluting(paper["daily_gaps"] + "\nid time", divide=True),
        "episodes by key": polluting(KEYED, divide=True),
        **{f"{name} undivided": polluting(text, divide=False) for name, text in paper.items()},
    }


def write_input(path: Path, rows: int) -> None:
    readings = cycle(line.partition(",")[2] for line in (EXAMPLES / "data/wearable.csv").read_text().splitlines()[1:])
    times = (datetime.fromisoformat("2016-02-26") + timedelta(minutes=15 * at) for at in range(rows))
    path.write_text("".join(f"{t.isoformat()},{next(readings)},d{at % DEVICES}\n" for at, t in enumerate(times)))


def cpu_seconds() -> float:
    """Of the JVM and of this process, in which a local job runs its Python operators."""
    java = get_gateway().jvm.java.lang.management.ManagementFactory.getRuntimeMXBean().getName().partition("@")[0]
    ticks = Path(f"/proc/{java}/stat").read_text().rpartition(")")[2].split()[11:13]
    return time.process_time() + sum(map(int, ticks)) / os.sysconf("SC_CLK_TCK")


def run(step: Step, source: Path, rows: int) -> tuple[float, float]:
    """The seconds of one job, on the clock and of the processor."""
    settings = Configuration()
    for name in "rest.bind-address", "jobmanager.bind-host", "taskmanager.bind-host":
        settings.set_string(name, "127.0.0.1")
    env = StreamExecutionEnvironment.get_execution_environment(settings).set_parallelism(1)
    columns = CsvSchema.builder().add_string_column(NAMES[0])
    for name, kind in zip(NAMES[1:5], [DataTypes.INT()] * 2 + [DataTypes.DOUBLE()] * 2, strict=True):
        columns.add_number_column(name, kind)
    schema = columns.add_string_column(NAMES[5]).build()
    files = FileSource.for_record_stream_format(CsvReaderFormat.for_schema(schema), str(source)).build()
    with TemporaryDirectory() as out:
        output = step(env.from_source(files, WatermarkStrategy.no_watermarks(), "readings"))
        output.sink_to(FileSink.for_bulk_format(out, CsvBulkWriters.for_schema(schema)).build())
        start, cpu = time.perf_counter(), cpu_seconds()
        env.execute()
        taken = time.perf_counter() - start, cpu_seconds() - cpu
        written = sum(file.read_bytes().count(b"\n") for file in Path(out).glob("*/*part-*"))
    if written != rows:
        raise SystemExit(f"the job wrote {written} rows of {rows}")
    return taken


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=int, nargs="+", default=[1060, 200_000])
    parser.add_argument("--runs", type=int, default=3)
    options = parser.parse_args()
    print("| Rows | Job | Median, s | Range | Rows/s | CPU, s |\n|---|---|---|---|---|---|")
    with TemporaryDirectory() as folder:
        source, jobs = Path(folder, "clean.csv"), steps()
        write_input(source, 20_000)
        run(jobs["episodes by key"], source, 20_000)  # Warms the JVM.
        for rows in options.rows:
            write_input(source, rows)
            # The jobs take turns, so that a change in the machine's load meets them all.
            rounds = [[run(step, source, rows) for step in jobs.values()] for _ in range(options.runs)]
            for name, runs in zip(jobs, zip(*rounds, strict=True), strict=True):
                seconds, cpu = zip(*runs, strict=True)
                median, spread = statistics.median(seconds), f"{min(seconds):.2f} to {max(seconds):.2f}"
                figures = f"{median:.2f} | {spread} | {rows / median:,.0f} | {statistics.median(cpu):.2f}"
                print(f"| {rows:,} | {name} | {figures} |", flush=True)


if __name__ == "__main__":
    main()
