"""A savepoint and a restore, in a Flink of this process."""

import sys

import polc
from polc.flink import pollute
from pyflink.common import Configuration, Duration, Row, Types, WatermarkStrategy
from pyflink.datastream import StreamExecutionEnvironment
from pyflink.datastream.connectors.file_system import FileSource, StreamFormat
from pyflink.java_gateway import get_gateway

ROW = Types.ROW_NAMED(["k", "n"], [Types.STRING(), Types.LONG()])


def environment(settings):
    configuration = Configuration()
    for name, value in (settings | {"python.executable": sys.executable}).items():
        configuration.set_string(name, value)
    return StreamExecutionEnvironment.get_execution_environment(configuration).set_parallelism(1)


def held(stream):
    return pollute(stream, polc.Scenario("key k; id n; hold")).data.uid("pollute")


def test_a_key_that_came_only_just_before_the_savepoint_is_released(tmp_path, monkeypatch):
    # Workers in this process would leave threads behind, which fail during later tests.
    monkeypatch.setenv("_python_worker_execution_mode", "process")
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

    # The job has another source now, so only the uid leads to the state.
    recovery = {"execution.state-recovery.path": savepoint, "execution.state-recovery.ignore-unclaimed-state": "true"}
    with held(environment(recovery).from_collection([Row("b", 2)], ROW)).execute_and_collect() as rows:
        assert sorted(map(tuple, rows)) == [("a", 1), ("b", 1), ("b", 2), ("c", 1)]
