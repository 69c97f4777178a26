"""`polc.spark` against the program `pol`."""

import random
import runpy
from collections import Counter
from datetime import UTC, datetime
from decimal import Decimal

import fleet
import manual
import polc
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from polc.spark import pollute

READINGS = pa.table(list(zip(*fleet.readings(2400), strict=True)), names=fleet.FIELDS)


def values(table):
    table = table if isinstance(table, pa.Table) else table.toArrow()
    return list(zip(*(column.to_pylist() for column in table.columns), strict=True))


def scattered(spark, table, partitions):
    order = random.Random(partitions).sample(range(len(table)), len(table))
    return spark.createDataFrame(table.take(order)).repartition(partitions)


@pytest.fixture
def run(pol, tmp_path):
    """Gives the rows and the records of `pol run`, with a record's key first."""

    def run(scenario, table, *flags):
        pq.write_table(table, tmp_path / "in.parquet")
        ran = pol("run", "-e", scenario, "in.parquet", "-o", "out.parquet", "--log", "log.parquet", *flags)
        assert ran.returncode == 0, ran.stderr
        log = [(*record[8:], *record[:8]) for record in values(pq.read_table(tmp_path / "log.parquet"))]
        return values(pq.read_table(tmp_path / "out.parquet")), log

    return run


def unnumbered(log):
    return Counter((key, id, row is None, *rest) for key, id, row, *rest in log)


@pytest.mark.parametrize("partitions", [1, 5])
def test_any_partitioning_gives_what_one_machine_does(spark, run, partitions):
    text = fleet.SCENARIO.read_text()
    data, log = map(values, pollute(scattered(spark, READINGS, partitions), polc.Scenario(text), seed=4, ids=True))
    rows, records = run(text, READINGS, "--seed", "4", "--ids")
    assert {record[4] for record in log} == {"gaps", "stuck", "smooth", "old", "outage", "late", "twice", "lost"}
    assert Counter((id, *rest) for _, id, _, *rest in data) == Counter(rows)
    assert unnumbered(log) == unnumbered(records)
    for sensor in fleet.SENSORS[:3]:
        own = READINGS.filter(pa.array(name == sensor for name in READINGS["sensor"].to_pylist()))
        rows, records = run(text, own, "--seed", "4", "--ids")
        assert [(row, (id, *rest)) for key, id, row, *rest in data if key == sensor] == list(enumerate(rows, 1))
        assert [record for record in log if record[0] == sensor] == records


def test_without_a_schema_the_digits_are_those_of_the_first_ids(spark, run):
    table = pa.table({"n": range(1500), "x": [n / 4 if n < 1000 else n / 7 for n in range(1500)]})
    text = "param $sd = 1.0; id n; noise($sd) on x; drop when chance(10%); duplicate when chance(10%)"
    data, log = pollute(scattered(spark, table, 4), polc.Scenario(text), params={"sd": 3})
    rows, records = run(text, table, "--set", "sd=3")
    assert Counter(values(data)) == Counter(rows)
    assert unnumbered(values(log)) == unnumbered(("", *record) for record in records)


def test_keys_and_ids_go_by_the_scenarios_types(spark, run):
    """Spark would sort "10" before "9", and tell "1" from "01" and a marker from a null."""
    keys = ["1", "NA", "01", None, "2"]
    table = pa.table({"k": keys * 8, "n": [str(n - 9) for n in range(40)], "x": range(40)})
    text = 'input { nulls "NA" }; schema { k: int, n: float, x: int }; key k; id n; set(prev(x)) on x'
    data = pollute(scattered(spark, table, 3), polc.Scenario(text)).data
    assert Counter(values(data)) == Counter(run(text, table)[0])


def test_the_order_of_a_key_tells_apart_an_hour_that_comes_twice(spark, run):
    times = [datetime.fromisoformat(f"2024-10-27T{hour:02}:00") for hour in (0, 1, 2, 2, 3)]
    table = pa.table({"k": ["a"] * 5, "n": range(5), "t": times, "x": [1] * 5})
    text = 'zone "Europe/Berlin"; key k; id n; missing on x when @time == 2024-10-27T01:00Z'
    frame = spark.createDataFrame(values(table)[::-1], "k string, n long, t timestamp_ntz, x long")
    rows = values(pollute(frame, polc.Scenario(text)).data)
    assert rows == run(text, table)[0]
    assert [x for *_, x in rows] == [1, 1, 1, None, 1]


def test_text_that_is_not_utf_8_is_named(spark):
    frame = spark.sql("SELECT 1 n, CAST(X'ff' AS STRING) s")
    with pytest.raises(Exception, match="the column `s` is damaged"):
        pollute(frame, polc.Scenario("id n; typo on s")).data.collect()


def test_keys_that_differ_stay_apart(spark):
    rows = [("a/b", "c"), ("a", "b/c"), ("", "x"), (None, "x"), ("A", "x"), ("a", "x")]
    clean = [(*key, n, 10 * at + n) for n in (1, 2) for at, key in enumerate(rows)]
    for kind in "string", "string collate utf8_lcase":
        frame = spark.createDataFrame(clean, f"a {kind}, b string, n int, x int")
        data = pollute(frame, polc.Scenario("key a, b; id n; set(prev(x)) on x when n == 2"), ids=True).data
        assert data.schema["a"] == frame.schema["a"]
        assert sorted((x, row) for _, _, row, *_, x in values(data)) == [
            (10 * at + 1, n) for at in range(6) for n in (1, 2)
        ]


def test_rows_with_one_id_have_a_fixed_order(spark):
    clean = [("a", 1, {"tag": x}, x) for x in (3, 1, 2)]
    frame = spark.createDataFrame(clean, "k string, n int, tags map<string, int>, x int")
    data = pollute(frame, polc.Scenario("key k; id n; offset(10 * prev(x)) on x")).data
    assert [row.x for row in data.collect()] == [1, 12, 23]


@pytest.mark.parametrize("large", ["false", "true"])
def test_types_and_names(spark, large):
    frame = spark.sql("""
        SELECT 1 n, 'a' `the.key`, 3 i, 1.25 d, 0.5F f, TIMESTAMP '2024-07-01 12:00:00Z' t,
            TIMESTAMP_NTZ '2024-07-01' l, named_struct('x', 2, 'y', 'b') s, array(1) a, X'ff' b, NULL nothing
    """).withMetadata("d", {"comment": "kept"})
    scenario = polc.Scenario("""
        key `the.key`; id n; time t; hold; raw("n/a") on i; scale(2) on d, f, `s.x`
        offset(1h) on t, l when hour(t) == 12""")
    spark.conf.set("spark.sql.execution.arrow.useLargeVarTypes", large)
    try:
        data = pollute(frame, scenario).data
        [row] = values(data)
    finally:
        spark.conf.unset("spark.sql.execution.arrow.useLargeVarTypes")
    times = datetime(2024, 7, 1, 13, tzinfo=UTC), datetime.fromisoformat("2024-07-01T01:00")
    assert row == (1, "a", "n/a", Decimal("2.50"), 1.0, *times, {"x": 4, "y": "b"}, [1], b"\xff", None)
    assert dict(data.dtypes) == dict(frame.dtypes) | {"i": "string"}
    assert data.schema["d"].metadata == {"comment": "kept"}


def test_bad_rows(spark):
    frame = spark.createDataFrame([("a", 1, "1"), ("a", 2, "two"), ("a", None, "3")], "k string, n int, x string")
    scenario = polc.Scenario("schema { k: text, n: int, x: int }; key k; id n; scale(2) on x")

    def polluted(on_bad_row):
        return [row.x for row in pollute(frame, scenario, on_bad_row=on_bad_row).data.collect()]

    assert polluted("pass") == ["3", "2", "two"]
    assert polluted("skip") == ["2"]
    with pytest.raises(Exception, match="DataError.*the id `n` is null"):
        polluted("stop")


def test_an_empty_frame(spark):
    data, log = pollute(
        spark.createDataFrame([], "k string, n int, x double"), polc.Scenario("key k; id n; noise(1) on x")
    )
    assert (data.collect(), log.collect(), data.columns) == ([], [], ["k", "n", "x"])


def test_a_streaming_frame_takes_scenarios_without_a_key(spark, tmp_path):
    (tmp_path / "in").mkdir()
    (tmp_path / "in/1.csv").write_text("1,1.5\n")
    frame = spark.readStream.csv(str(tmp_path / "in"), "n int, x double")
    data = pollute(frame, polc.Scenario("id n; scale(2) on x")).data
    query = (
        data.writeStream.format("memory").queryName("polluted").option("checkpointLocation", str(tmp_path / "saved"))
    )
    query.trigger(availableNow=True).start().awaitTermination()
    assert values(spark.table("polluted")) == [(1, 3.0)]
    with pytest.raises(polc.ScenarioError, match="foreachBatch"):
        pollute(frame, polc.Scenario("key x; id n"))


def test_what_cannot_be_done_is_refused_at_once(spark):
    frame = spark.createDataFrame([], "n int, x int, _row int, tags array<int>")
    with pytest.raises(polc.ScenarioError) as raised:
        pollute(frame, polc.Scenario("stuck: freeze on x when chance(1%) for 3 rows"))
    assert str(raised.value).splitlines()[:3] == [
        "error: the scenario cannot be divided among tasks:",
        "  - no `id` is declared, so a tuple is known by its place in the whole input",
        "  - no `key` is declared, so the order of all tuples matters to `stuck`",
    ]
    for text, message in ("set(col_mean(x)) on x", "needs a first pass"), ("missing on tags", "`tags` has the type"):
        with pytest.raises(polc.ScenarioError, match=message):
            pollute(frame, polc.Scenario(f"id n; {text}"))
    with pytest.raises(polc.ScenarioError, match="`ids` adds the column `_row`"):
        pollute(frame, polc.Scenario("id n"), ids=True)
    with pytest.raises(TypeError, match="Spark DataFrame"):
        pollute(READINGS, polc.Scenario("id n"))


def test_the_job_of_the_manual(spark, pol, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "faults.pol").write_text(manual.block("seed 7"))
    # The session's JVM has another working directory.
    (tmp_path / "job.py").write_text(manual.block("from polc.spark").replace('"out/', f'"{tmp_path}/out/'))
    runpy.run_path("job.py")
    rows, records = manual.on_one_machine(pol, tmp_path)
    assert Counter(values(pq.read_table("out/data"))) == Counter(rows)
    assert len(pq.read_table("out/log")) == len(records)
