"""A savepoint and a restore, in a Flink of this process."""

import json
import sys
from pathlib import Path

import polc
import pytest
from polc.flink import pollute
from pyflink.common import Configuration, Duration, Row, Types, WatermarkStrategy
from pyflink.datastream import StreamExecutionEnvironment
from pyflink.datastream.connectors.file_system import FileSource, StreamFormat
from pyflink.java_gateway import get_gateway

ROW = Types.ROW_NAMED(["k", "n"], [Types.STRING(), Types.LONG()])
STORED = Path(__file__).parents[3] / "tests/stored/9cefa2c"
READING = Types.ROW_NAMED(
    ["t", "k", "a", "b", "c", "d", "s"],
    [Types.LONG(), Types.STRING(), Types.DOUBLE(), Types.DOUBLE(), Types.LONG(), Types.DOUBLE(), Types.STRING()],
)
PAUSE = 60
"""The stored savepoint was taken after this many readings."""


@pytest.fixture(autouse=True)
def workers_in_processes(monkeypatch):
    # Workers in this process would leave threads behind, which fail during later tests.
    monkeypatch.setenv("_python_worker_execution_mode", "process")


def environment(settings):
    configuration = Configuration()
    for name, value in (settings | {"python.executable": sys.executable}).items():
        configuration.set_string(name, value)
    return StreamExecutionEnvironment.get_execution_environment(configuration).set_parallelism(1)


def restored(savepoint):
    """The job has another source than the one that was saved, so only the uids lead to the state."""
    recovery = {"execution.state-recovery.path": savepoint, "execution.state-recovery.ignore-unclaimed-state": "true"}
    return environment(recovery)


def held(stream):
    return pollute(stream, polc.Scenario("key k; id n; hold")).data.uid("pollute")


def test_a_key_that_came_only_just_before_the_savepoint_is_released(tmp_path):
    (tmp_path / "keys").write_text("a\nb\nc\n")
    # Nothing but the savepoint ends the bundle, so it lacks the timers of all three keys.
    env = environment({"python.fn-execution.bundle.time": "3600000"})
    file = FileSource.for_record_stream_format(StreamFormat.text_line_format(), str(tmp_path / "keys"))
    endless = file.monitor_continuously(Duration.of_hours(1)).build()
    lines = env.from_source(endless, WatermarkStrategy.no_watermarks(), "keys")
    held(lines.map(lambda key: Row(key, 1), ROW)).print()
    read = lines._j_data_stream.collectAsync()
    job = env.execute_async()
    assert [read.next() for _ in range(3)] == ["a", "b", "c"]
    canonical = get_gateway().jvm.org.apache.flink.core.execution.SavepointFormatType.CANONICAL
    savepoint = job._j_job_client.stopWithSavepoint(False, (tmp_path / "saved").as_uri(), canonical).get()

    with held(restored(savepoint).from_collection([Row("b", 2)], ROW)).execute_and_collect() as rows:
        assert sorted(map(tuple, rows)) == [("a", 1), ("b", 1), ("b", 2), ("c", 1)]


def stored_job(readings):
    outputs = {}
    for name, divide in [("declared", False), ("inferred", True)]:
        data, log = pollute(readings, polc.Scenario.load(STORED / f"{name}.pol"), ids=True, divide=divide)
        outputs |= {name: data.uid(name), f"{name}-log": log}
    return outputs


def cells(java_row):
    return [java_row.getField(at) for at in range(java_row.getArity())]


def rest_of_stored_job():
    env = restored((STORED / "flink/savepoint").as_uri())
    readings = [Row(*json.loads(line).values()) for line in (STORED / "readings.jsonl").read_text().splitlines()]
    streams = stored_job(env.from_collection(readings[PAUSE:], READING).uid("the rest"))
    outputs = {name: stream._j_data_stream.collectAsync() for name, stream in streams.items()}
    env.execute()
    return {name: [cells(row) for row in iter(rows.next, None)] for name, rows in outputs.items()}


def test_the_savepoint_of_the_release_goes_on():
    def expected(name):
        return [json.loads(line) for line in (STORED / f"flink/{name}.jsonl").read_text().splitlines()]

    def by_key(rows):
        return sorted(rows, key=lambda row: (row[0], row[2]))

    rest = rest_of_stored_job()
    assert rest["declared"] == expected("declared")
    assert rest["declared-log"] == expected("declared-log")
    assert sum(int(row[1]) < PAUSE for row in rest["inferred"]) > 5, "too few tuples waited"
    for row, theirs in zip(by_key(rest["inferred"]), by_key(expected("inferred")), strict=True):
        if int(row[1]) >= PAUSE:
            # The release kept every digit of a draw, and `a` and `b` have one decimal.
            theirs[6:8] = [pytest.approx(drawn, abs=0.05) for drawn in theirs[6:8]]
        assert row == theirs
