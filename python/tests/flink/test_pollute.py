"""What `pollute` builds, refuses and gives, in a Flink of this process."""

import json
import runpy
from datetime import datetime, timedelta

import manual
import polc
import pytest
from polc.flink import _java, pollute
from pyflink.common import Row, Types
from pyflink.common.typeinfo import LocalTimeTypeInfo
from pyflink.datastream import RuntimeExecutionMode, StreamExecutionEnvironment
from pyflink.table import StreamTableEnvironment


@pytest.fixture
def env():
    return StreamExecutionEnvironment.get_execution_environment().set_parallelism(3)


def rows(env, **more):
    fields = {"n": Types.LONG(), "k": Types.STRING(), "x": Types.INT()} | more
    return env.from_collection([], Types.ROW_NAMED(list(fields), list(fields.values())))


def operator(env):
    [node] = [node for node in json.loads(env.get_execution_plan())["nodes"] if "Pollute" in node["type"]]
    return node["parallelism"], node["predecessors"][0]["ship_strategy"]


@pytest.mark.parametrize(
    ("scenario", "divide", "expected"),
    [("id n", True, (3, "REBALANCE")), ("key k; id n", True, (3, "HASH")), ("key k", False, (1, "HASH"))],
)
def test_division(env, scenario, divide, expected):
    pollute(rows(env), polc.Scenario(scenario), divide=divide).data.print()
    assert operator(env) == expected


def test_the_job_has_no_python_operator(env):
    for output in pollute(rows(env), polc.Scenario("key k; id n; hold")):
        output._j_data_stream.print()
    kinds = [node["type"].partition(":")[0] for node in json.loads(env.get_execution_plan())["nodes"]]
    assert kinds == ["Source", "Pollute", "Sink", "Sink"]


def test_every_obstacle_is_named(env):
    with pytest.raises(polc.ScenarioError) as raised:
        pollute(rows(env), polc.Scenario("stuck: freeze on x when chance(1%) for 3 rows"))
    assert str(raised.value).splitlines() == [
        "error: the scenario cannot be divided among tasks:",
        "  - no `id` is declared, so a tuple is known by its place in the whole input",
        "  - no `key` is declared, so the order of all tuples matters to `stuck`",
        " help: change the scenario, or pass `divide=False` to run it as one task",
    ]


@pytest.mark.parametrize(
    ("scenario", "message"),
    [
        ("set(col_mean(x)) on x", "`col_mean` needs a first pass"),
        ("missing on tags", "`tags` has the type `List"),
        ("missing on y", "`y`"),
        ("", "`ids` adds the field `_row`"),
    ],
)
def test_a_scenario_that_does_not_suit_the_stream_is_refused_at_once(env, scenario, message):
    stream = rows(env, tags=Types.LIST(Types.STRING()), _row=Types.LONG())
    with pytest.raises(polc.ScenarioError, match=message):
        pollute(stream, polc.Scenario(scenario), divide=False, ids=True)


def test_batch_mode_is_refused_where_order_matters(env):
    env.set_runtime_mode(RuntimeExecutionMode.BATCH)
    pollute(rows(env), polc.Scenario("key k; id n; missing on x"))
    with pytest.raises(polc.ScenarioError, match="batch mode"):
        pollute(rows(env), polc.Scenario("key k; id n; hold"))


def test_only_streams_of_rows_are_taken(env):
    with pytest.raises(TypeError, match="ROW_NAMED"):
        pollute(env.from_collection([{"x": 1}]), polc.Scenario(""))
    with pytest.raises(TypeError, match="before key_by"):
        pollute(rows(env).key_by(lambda row: row.k), polc.Scenario(""))


def test_each_usable_type_is_known_by_its_name(env):
    local = [LocalTimeTypeInfo(LocalTimeTypeInfo.TimeType[name]) for name in ("LOCAL_DATE", "LOCAL_DATE_TIME")]
    names = ["BYTE", "SHORT", "FLOAT", "DOUBLE", "BIG_DEC", "BOOLEAN", "SQL_DATE", "SQL_TIMESTAMP", "INSTANT"]
    stream = rows(env, **{f"v{at}": kind for at, kind in enumerate(local + [getattr(Types, name)() for name in names])})
    assert pollute(stream, polc.Scenario("id n; missing on all")).data.get_type() == stream.get_type()


def test_the_types_of_the_outputs(env):
    scenario = polc.Scenario('schema { n: int, x: float, y: float }; id n; noise(1) on x; raw("?") on y')
    data, log = pollute(rows(env, y=Types.DOUBLE()), scenario, ids=True)
    assert repr(data.get_type()) == (
        "RowTypeInfo(_key: String, _id: String, _row: Long, _stream: String, n: Long, k: String, x: Double, y: String)"
    )
    assert ",".join(log.get_type().get_field_names()) == "key,id,row,stream,rule,error,column,before,after"


def test_a_fault_in_the_scenario_has_its_diagnostics(env):
    with pytest.raises(polc.ScenarioError) as raised:
        pollute(rows(env), polc.Scenario("id n\nmissing on höhe", name="faults.pol"))
    assert [(found.file, found.line, found.column) for found in raised.value.diagnostics] == [("faults.pol", 2, 12)]


def test_wrong_options_are_refused(env):
    with pytest.raises(ValueError, match="stop, pass or skip"):
        pollute(rows(env), polc.Scenario("id n"), on_bad_row="drop")
    with pytest.raises(ValueError, match="timedelta"):
        pollute(rows(env), polc.Scenario("id n"), latency=10)


def test_a_missing_jar_is_explained(env, monkeypatch, tmp_path):
    monkeypatch.setattr(_java, "JAR", tmp_path / "polc.jar")
    monkeypatch.setattr(_java, "_source", lambda: None)
    with pytest.raises(RuntimeError, match="mvn -f java package"):
        pollute(rows(env), polc.Scenario("id n"))


def collected(stream):
    with stream.execute_and_collect() as results:
        return sorted(map(tuple, results))


def test_the_options_reach_the_engine_between_python_operators(env):
    scenario = polc.Scenario("param $rate = 1%; id n; missing on x when chance($rate); offset(1.5ms) on t")
    options, noon = {"seed": 2**64 - 1, "params": {"rate": 0.5}}, datetime.fromisoformat("2024-07-01T12:00")
    kind = Types.ROW_NAMED(["n", "x", "t"], [Types.LONG(), Types.INT(), Types.SQL_TIMESTAMP()])
    clean = env.set_parallelism(1).from_collection([None, *range(40)]).map(lambda n: Row(n, 7, noon), kind)
    data, log = pollute(clean, scenario, on_bad_row="skip", latency=timedelta(0), **options)
    rows = data.map(lambda row: (row.n, row.x, row.t))
    records = log.filter(lambda record: record.error == "missing").map(lambda record: (-1, int(record.id)))
    local = scenario.stream(({"n": n, "x": 7, "t": noon} for n in range(40)), **options)
    expected = [(row["n"], row["x"], noon + timedelta(milliseconds=1)) for row in local]
    assert 5 < len(gaps := [(-1, n) for n, x, _ in expected if x is None]) < 35
    assert collected(rows.union(records)) == gaps + expected


def test_batch_mode_runs_what_needs_no_order(env):
    env.set_parallelism(1).set_runtime_mode(RuntimeExecutionMode.BATCH)
    clean = env.from_collection([Row(n, "ab"[n % 2], n) for n in range(4)], rows(env).get_type())
    data = pollute(clean, polc.Scenario("key k; id n; scale(2) on x"), ids=True).data
    output = collected(data)
    assert [(key, x) for key, *_, x in output] == [("a", 0), ("a", 4), ("b", 2), ("b", 6)]
    assert sorted((key, row) for key, _, row, *_ in output) == [("a", 1), ("a", 2), ("b", 1), ("b", 2)]


def test_batch_mode_that_is_set_later_fails_the_job(env):
    data = pollute(rows(env.set_parallelism(1)), polc.Scenario("key k; id n; hold")).data
    data._j_data_stream.print()
    env.set_runtime_mode(RuntimeExecutionMode.BATCH)
    with pytest.raises(Exception, match="batch mode does not keep"):
        env.execute()


def test_rows_of_a_table(env):
    tables = StreamTableEnvironment.create(env.set_parallelism(1))
    query = "SELECT 1 n, 'a' k, CAST(1.25 AS DECIMAL(5, 2)) x, TIMESTAMP '2024-07-01 12:00:00.000001' t"
    scenario = polc.Scenario("key k; id n; scale(2) on x; offset(1h) on t; hold")
    data = pollute(tables.to_data_stream(tables.sql_query(query)), scenario).data
    [row] = iter(data._j_data_stream.executeAndCollect(1))
    assert row.toString() == "+I[1, a, 2.5, 2024-07-01T13:00:00.000001]"


def test_the_python_job_of_the_manual(pol, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "faults.pol").write_text(manual.block("seed 7"))
    (tmp_path / "job.py").write_text(manual.block("from polc.flink"))
    runpy.run_path("job.py")
    rows, _ = manual.on_one_machine(pol, tmp_path)
    assert sorted(capsys.readouterr().out.splitlines()) == sorted(" ".join(map(str, row)) for row in rows)
