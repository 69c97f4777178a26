"""What `pollute` builds and refuses. This starts a JVM, and runs no job."""

import json

import polc
import pytest
from polc.flink import pollute
from pyflink.common import Types
from pyflink.common.typeinfo import LocalTimeTypeInfo
from pyflink.datastream import RuntimeExecutionMode, StreamExecutionEnvironment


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


@pytest.mark.parametrize(("rule", "is_called"), [("freeze on x", False), ("hold", True)])
def test_only_a_scenario_that_holds_tuples_has_a_roll_call(env, rule, is_called):
    pollute(rows(env), polc.Scenario(f"key k; id n; {rule}")).data.print()
    nodes = {node["type"]: node["parallelism"] for node in json.loads(env.get_execution_plan())["nodes"]}
    assert ("Keys seen" in nodes) == is_called
    assert nodes["_stream_key_by_map_operator"] == 1, "the rows would lose their order"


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
