"""What pollution adds to a Flink job that reads and writes CSV, beside the same job with an operator that does nothing.

It needs javac, and the wheel with its jar and its `flink` extra. Python only puts the jobs together. The rows are those
of examples/data/wearable.csv, over and over.
"""

import argparse
import os
import statistics
import subprocess
from collections.abc import Callable
from datetime import datetime, timedelta
from itertools import cycle
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

import polc
import pyflink
from polc.flink import _java, pollute
from pyflink.common import Configuration, WatermarkStrategy
from pyflink.datastream import DataStream, StreamExecutionEnvironment
from pyflink.datastream.connectors.file_system import FileSink, FileSource
from pyflink.datastream.formats.csv import CsvBulkWriters, CsvReaderFormat, CsvSchema
from pyflink.java_gateway import get_gateway
from pyflink.table import DataTypes

HERE = Path(__file__).resolve().parent
EXAMPLES = HERE.parent / "examples"
DEVICES = 100
NAMES = ["time", "bpm", "steps", "distance", "calories", "device"]
EPISODES = """
    schema { time: time, bpm: int, distance: float, calories: float, device: text }
    key device
    id time
    stuck: freeze on bpm when chance(1%) for 5d
    jitter: noise(2) on calories when chance(10%)
    late: delay(uniform(1d, 3d)) when chance(2%)
"""

Step = Callable[[DataStream], DataStream]


class Job(NamedTuple):
    name: str
    step: Step
    baseline: str


def jobs(*, log: bool) -> list[Job]:
    """The paper's scenarios get the `id` and `key` with which they can be divided."""

    def polluting(text: str) -> Step:
        def step(rows: DataStream) -> DataStream:
            polluted = pollute(rows, polc.Scenario(text))
            if log:
                sinks = get_gateway().jvm.org.apache.flink.streaming.api.functions.sink.v2
                polluted.log._j_data_stream.sinkTo(sinks.DiscardingSink())
            return polluted.data

        return step

    def nothing(rows: DataStream) -> DataStream:
        return DataStream(get_gateway().jvm.Nothing.each(rows._j_data_stream))

    def nothing_by_key(rows: DataStream) -> DataStream:
        return DataStream(get_gateway().jvm.Nothing.byKey(rows._j_data_stream, NAMES.index("device")))

    def paper(name: str) -> str:
        return (EXAMPLES / f"{name}.pol").read_text().replace("schema { ", "id time\nschema { device: text, ")

    return [
        Job("nothing", nothing, "nothing"),
        Job("daily_gaps", polluting(paper("daily_gaps")), "nothing"),
        Job("software_update", polluting(paper("software_update")), "nothing"),
        Job("nothing by key", nothing_by_key, "nothing by key"),
        Job("bad_network", polluting(paper("bad_network") + "\nkey device"), "nothing by key"),
        Job("episodes and delays", polluting(EPISODES), "nothing by key"),
    ]


def write_input(folder: Path, rows: int) -> None:
    """Two files, each with half of the devices."""
    readings = cycle(line.partition(",")[2] for line in (EXAMPLES / "data/wearable.csv").read_text().splitlines()[1:])
    times = (datetime.fromisoformat("2016-02-26") + timedelta(minutes=15 * at) for at in range(rows))
    lines = [f"{t.isoformat()},{next(readings)},d{at % DEVICES}\n" for at, t in enumerate(times)]
    folder.mkdir(exist_ok=True)
    for half in 0, 1:
        (folder / f"{half}.csv").write_text("".join(lines[half::2]))


def compile_baseline(folder: Path) -> None:
    libraries = Path(pyflink.__file__).with_name("lib") / "*"
    subprocess.run(["javac", "-proc:none", "-cp", libraries, "-d", folder, HERE / "Nothing.java"], check=True)
    subprocess.run(["jar", "cf", "nothing.jar", "Nothing.class"], cwd=folder, check=True)


def cpu_seconds() -> float:
    """Of the JVM."""
    java = get_gateway().jvm.java.lang.management.ManagementFactory.getRuntimeMXBean().getName().partition("@")[0]
    ticks = Path(f"/proc/{java}/stat").read_text().rpartition(")")[2].split()[11:13]
    return sum(map(int, ticks)) / os.sysconf("SC_CLK_TCK")


def run(step: Step, folder: Path, rows: int, parallelism: int) -> tuple[float, float]:
    """The seconds of one job, on the clock and of the processor. The first leaves out the start of the cluster."""
    settings = Configuration()
    for name in "rest.bind-address", "jobmanager.bind-host", "taskmanager.bind-host":
        settings.set_string(name, "127.0.0.1")
    # As if the jars were in Flink's `lib`, so that their classes stay warm from job to job like Flink's own.
    settings.set_string("classloader.resolve-order", "parent-first")
    env = StreamExecutionEnvironment.get_execution_environment(settings).set_parallelism(parallelism)
    columns = CsvSchema.builder().add_string_column(NAMES[0])
    for name, kind in zip(NAMES[1:5], [DataTypes.INT()] * 2 + [DataTypes.DOUBLE()] * 2, strict=True):
        columns.add_number_column(name, kind)
    schema = columns.add_string_column(NAMES[5]).build()
    files = FileSource.for_record_stream_format(CsvReaderFormat.for_schema(schema), str(folder / "in")).build()
    source = env.from_source(files, WatermarkStrategy.no_watermarks(), "readings")
    with TemporaryDirectory() as out:
        output = step(DataStream(_java.library(source).rows(source._j_data_stream)))
        output.sink_to(FileSink.for_bulk_format(out, CsvBulkWriters.for_schema(schema)).build())
        cpu = cpu_seconds()
        taken = env.execute().get_net_runtime() / 1000, cpu_seconds() - cpu
        written = sum(file.read_bytes().count(b"\n") for file in Path(out).glob("*/*part-*"))
    if written != rows:
        raise SystemExit(f"the job wrote {written} rows of {rows}")
    return taken


def report(chosen: list[Job], folder: Path, rows: int, parallelism: int, runs: int) -> None:
    # The jobs take turns, so that a change in the machine's load meets them all.
    rounds = [{job.name: run(job.step, folder, rows, parallelism) for job in chosen} for _ in range(runs)]
    for name, _, baseline in chosen:
        seconds, cpu = zip(*(timed[name] for timed in rounds), strict=True)
        base, base_cpu = map(statistics.median, zip(*(timed[baseline] for timed in rounds), strict=True))
        median, median_cpu = statistics.median(seconds), statistics.median(cpu)
        spread = f"{min(seconds):.2f} to {max(seconds):.2f}"
        clock = f"{median:.2f} | {spread} | {rows / median:,.0f} | {median / base - 1:.0%}"
        print(f"| {parallelism} | {name} | {clock} | {median_cpu:.2f} | {median_cpu / base_cpu - 1:.0%} |", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=int, default=1_000_000)
    parser.add_argument("--runs", type=int, default=3)
    parser.add_argument("--parallelism", type=int, nargs="+", default=[1, 2])
    parser.add_argument("--log", action="store_true", help="also make the log's rows, and discard them")
    options = parser.parse_args()
    with TemporaryDirectory() as name:
        folder, chosen = Path(name), jobs(log=options.log)
        compile_baseline(folder)
        # PyFlink has no other way to add to its JVM's own class path.
        os.environ["HADOOP_CLASSPATH"] = os.pathsep.join(map(str, [folder / "nothing.jar", _java.JAR]))
        write_input(folder / "in", 300_000)
        for job in chosen:
            run(job.step, folder, 300_000, 1)  # Warms the JVM.
        write_input(folder / "in", options.rows)
        print("| Parallelism | Operator | Median, s | Range | Rows/s | Added | CPU, s | Added |" + "\n|" + "---|" * 8)
        for parallelism in options.parallelism:
            report(chosen, folder, options.rows, parallelism, options.runs)


if __name__ == "__main__":
    main()
