"""The savepoint of the release 9cefa2c, restored in a Flink of this process."""

import json
import pickle
from collections import OrderedDict
from datetime import date, datetime, time
from decimal import Decimal
from pathlib import Path

import polc
import pytest
from cluster import wait_for
from polc.flink import _java, pollute
from pyflink.common import Configuration, Duration, Instant, Row, Types, WatermarkStrategy
from pyflink.common.typeinfo import LocalTimeTypeInfo
from pyflink.datastream import StreamExecutionEnvironment
from pyflink.datastream.connectors.file_system import FileSource, StreamFormat
from pyflink.java_gateway import get_gateway

STORED = Path(__file__).parents[3] / "tests/stored/9cefa2c"
READING = Types.ROW_NAMED(
    ["t", "k", "a", "b", "c", "d", "s"],
    [Types.LONG(), Types.STRING(), Types.DOUBLE(), Types.DOUBLE(), Types.LONG(), Types.DOUBLE(), Types.STRING()],
)
PAUSE = 60
"""The stored savepoint was taken after this many readings."""
SAVEPOINT = (STORED / "flink/savepoint").as_uri()


def restored(savepoint, parallelism=1):
    """The job has another source than the one that was saved, so only the uids lead to the state."""
    settings = Configuration()
    settings.set_string("execution.state-recovery.path", savepoint)
    settings.set_string("execution.state-recovery.ignore-unclaimed-state", "true")
    return StreamExecutionEnvironment.get_execution_environment(settings).set_parallelism(parallelism)


def stored_job(readings, **options):
    outputs = {}
    for name, divide in [("declared", False), ("inferred", True)]:
        data, log = pollute(readings, polc.Scenario.load(STORED / f"{name}.pol"), ids=True, divide=divide, **options)
        outputs |= {name: data.uid(name), f"{name}-log": log}
    return outputs


def cells(java_row):
    return [java_row.getField(at) for at in range(java_row.getArity())]


def rest_of_stored_job(env, **options):
    readings = [Row(*json.loads(line).values()) for line in (STORED / "readings.jsonl").read_text().splitlines()]
    streams = stored_job(env.from_collection(readings[PAUSE:], READING).uid("the rest"), **options)
    outputs = {name: stream._j_data_stream.collectAsync() for name, stream in streams.items()}
    env.execute()
    return {name: [cells(row) for row in iter(rows.next, None)] for name, rows in outputs.items()}


def test_it_goes_on():
    assert_as_the_release_went_on(rest_of_stored_job(restored(SAVEPOINT)))


def test_it_is_saved_again_without_a_row_and_goes_on_at_another_parallelism(tmp_path):
    env = restored(SAVEPOINT)
    (tmp_path / "empty").mkdir()
    files = FileSource.for_record_stream_format(StreamFormat.text_line_format(), str(tmp_path / "empty"))
    endless = files.monitor_continuously(Duration.of_hours(1)).build()
    nothing = env.from_source(endless, WatermarkStrategy.no_watermarks(), "nothing", READING).set_parallelism(1)
    stored_job(nothing.uid("nothing"))
    job = env.execute_async()._j_job_client
    canonical = get_gateway().jvm.org.apache.flink.core.execution.SavepointFormatType.CANONICAL

    def save():
        try:
            return job.triggerSavepoint((tmp_path / "saved").as_uri(), canonical).get()
        except Exception as error:
            if "not running" not in str(error) and "not being executed" not in str(error):
                raise

    savepoint = wait_for("a savepoint", save)
    job.cancel().get()
    saved = b"".join(file.read_bytes() for file in tmp_path.glob("saved/*/*"))
    assert b"polc-history" in saved and b"builtins" not in saved, "the old state is still there"
    assert_as_the_release_went_on(rest_of_stored_job(restored(savepoint, parallelism=2)))


def test_it_is_refused_under_another_seed():
    with pytest.raises(Exception, match="the seed was `7` and is now `8`"):
        rest_of_stored_job(restored(SAVEPOINT), seed=8)


def assert_as_the_release_went_on(rest):
    def expected(name):
        return [json.loads(line) for line in (STORED / f"flink/{name}.jsonl").read_text().splitlines()]

    def by_key(rows):
        return sorted(rows, key=lambda row: (row[0], row[2]))

    assert rest["declared"] == expected("declared")
    assert rest["declared-log"] == expected("declared-log")
    assert sum(int(row[1]) < PAUSE for row in rest["inferred"]) > 5, "too few tuples waited"
    for row, theirs in zip(by_key(rest["inferred"]), by_key(expected("inferred")), strict=True):
        if int(row[1]) >= PAUSE:
            # The release kept every digit of a draw, and `a` and `b` have one decimal.
            theirs[6:8] = [pytest.approx(drawn, abs=0.05) for drawn in theirs[6:8]]
        assert row == theirs


def test_a_waiting_row_of_any_type_is_converted():
    """The stored savepoint has only numbers and strings, so this pickles a row as the release did."""
    local = {name: LocalTimeTypeInfo(LocalTimeTypeInfo.TimeType[f"LOCAL_{name}"]) for name in ("TIME", "DATE_TIME")}
    twice, anything = "twice", OrderedDict(a={3}, b=Path("c"))
    cases = [
        (Types.INT(), None, "null"),
        (Types.BOOLEAN(), True, "true"),
        (Types.BYTE(), -1, "-1"),
        (Types.SHORT(), 300, "300"),
        (Types.LONG(), 2**40, "1099511627776"),
        (Types.BIG_INT(), -(2**70), "-1180591620717411303424"),
        (Types.FLOAT(), 1.5, "1.5"),
        (Types.DOUBLE(), 2, "2.0"),
        (Types.STRING(), "é" * 200, "é" * 200),
        (Types.BIG_DEC(), Decimal("0.10"), "0.10"),
        (Types.SQL_DATE(), date(2024, 7, 1), "2024-07-01"),
        (Types.SQL_TIME(), time(1, 2, 3), "01:02:03"),
        (Types.SQL_TIMESTAMP(), datetime.fromisoformat("2024-07-01T12:00:00.005"), "2024-07-01 12:00:00.005"),
        (local["TIME"], time(1, 2, 3, 4, fold=1), "01:02:03.000004"),
        (local["DATE_TIME"], datetime.fromisoformat("2024-07-01T12:00:01.999999"), "2024-07-01T12:00:01.999999"),
        (Types.INSTANT(), Instant(-2, 7), "1969-12-31T23:59:58.000000007Z"),
        (Types.PRIMITIVE_ARRAY(Types.BYTE()), b"\xff", "[-1]"),
        (Types.PRIMITIVE_ARRAY(Types.INT()), [1, 2], "[1, 2]"),
        (Types.BASIC_ARRAY(Types.STRING()), [twice, twice], "[twice, twice]"),
        (Types.MAP(Types.STRING(), Types.LIST(Types.DOUBLE())), {"a": [1.0]}, "{a=[1.0]}"),
        (Types.TUPLE([Types.INT(), Types.STRING()]), (1, "b"), "(1,b)"),
        (Types.OBJECT_ARRAY(Types.ROW([Types.INT()])), [Row(x=1)], "[+I[1]]"),
    ]
    kinds, values, shown = zip(*cases, strict=True)
    _java.library(StreamExecutionEnvironment.get_execution_environment().from_collection([0]))

    def converted(kinds, values):
        row_type = Types.ROW(list(kinds)).get_java_type_info()
        return get_gateway().jvm.polc.flink.PythonValues.row(pickle.dumps(list(values), 4), row_type)

    assert converted(kinds, values).toString() == f"+I[{', '.join(shown)}]"
    row = converted([Types.INT(), Types.ROW([Types.PICKLED_BYTE_ARRAY()])], [1, Row(anything)])
    assert pickle.loads(row.getField(1).getField(0)) == anything
