"""The operators against a run on one machine, without Java."""

import pickle
from collections import Counter
from datetime import date, datetime
from decimal import Decimal

import fleet
import polc
import pyarrow as pa
import pytest
from harness import Harness, job
from polc.flink import _operators
from pyflink.common import Instant, Row, RowKind

FLEET = polc.Scenario.load(fleet.SCENARIO)
READINGS = list(fleet.readings(2400))
NUMBERS = {"n": "Long", "x": "Integer"}


def one_machine(scenario, names, rows):
    result = scenario.run(pa.table(dict(zip(names, zip(*rows, strict=True), strict=True))))
    # Flink gives the key first, and the tests check it apart.
    log = [(str(id), row, *(cell or "" for cell in rest[:6])) for id, row, *rest in values(result.log)]
    return values(result.data), log


def shortest(log):
    """Without a sample, `float(1)` is logged with its decimal, as `6.0`."""
    return [(*record[:-2], *(cell.removesuffix(".0") for cell in record[-2:])) for record in log]


def values(table):
    return [list(row.values()) for row in table.to_pylist()]


def polluted(scenario, fields, rows, **options):
    return Harness(job(scenario, fields, **options)).push(rows).end()


def test_each_key_is_a_stream_of_its_own():
    flink = polluted(FLEET, fleet.FIELDS, READINGS)
    assert {record[4] for record in flink.log} == {"gaps", "stuck", "smooth", "old", "outage", "late", "twice", "lost"}
    for sensor in fleet.SENSORS:
        rows, log = one_machine(FLEET, fleet.FIELDS, [row for row in READINGS if row[2] == sensor])
        assert [row for row in flink.rows if row[2] == sensor] == rows
        assert [record[1:] for record in shortest(flink.log) if record[0] == sensor] == log


def test_all_keys_together_give_the_rows_and_records_of_one_machine():
    flink = polluted(FLEET, fleet.FIELDS, sorted(READINGS, key=lambda row: row[2]))
    rows, log = one_machine(FLEET, fleet.FIELDS, READINGS)
    assert Counter(map(tuple, flink.rows)) == Counter(map(tuple, rows))
    records = Counter((id, *rest) for _, id, _, *rest in shortest(flink.log))
    assert records == Counter((id, *rest) for id, _, *rest in log)


@pytest.mark.filterwarnings("ignore::polc.ScenarioWarning")
@pytest.mark.parametrize("ending", ["", "order by time"])
def test_an_undivided_run_is_one_machine_to_the_row(ending):
    scenario = polc.Scenario(fleet.SCENARIO.read_text().replace("id n", "") + ending)
    first = Harness(task := job(scenario, fleet.FIELDS, divide=False)).push(READINGS[:1000])
    second = Harness(task, first.checkpoint()).push(READINGS[1000:]).end()
    log = [record[1:] for record in shortest(first.log + second.log)]
    assert (first.rows + second.rows, log) == one_machine(scenario, fleet.FIELDS, READINGS)


def test_without_a_key_each_tuple_counts_its_own_rows():
    flink = polluted("id n; scale(2) on x; duplicate when n == 7", NUMBERS, [[7, 1], [8, 0]], ids=True)
    assert flink.rows == [["", "7", 1, "", 7, 2], ["", "7", 2, "", 7, 2], ["", "8", 1, "", 8, 0]]
    assert [record[1:3] + record[5:] for record in flink.log] == [
        ("7", 1, "scale", "x", "1", "2"),
        ("7", 2, "scale", "x", "1", "2"),
        ("7", 2, "duplicate", "", "", ""),
    ]
    assert not flink.state


def test_checkpoints_change_nothing():
    task, rows, log, checkpoint = job(FLEET, fleet.FIELDS), [], [], None
    for start in range(0, len(READINGS) + 1, 100):
        flink = Harness(task, checkpoint).push(READINGS[start : start + 100])
        checkpoint = (flink.end() if start == len(READINGS) else flink).checkpoint()
        rows, log = rows + flink.rows, log + flink.log
    assert flink.rows, "no tuple was held to the end"
    unbroken = polluted(FLEET, fleet.FIELDS, READINGS)
    assert (rows, log) == (unbroken.rows, unbroken.log)
    assert b"polc" not in checkpoint


@pytest.mark.parametrize(
    ("scenario", "options", "reason"),
    [
        (FLEET, {"seed": 12}, "the seed was `11` and is now `12`"),
        (FLEET, {"params": {"rate": "4%"}}, "the param `$rate` had another value"),
        (fleet.SCENARIO.read_text().replace("for 10min", "for 11min"), {}, "a line of the scenario was"),
    ],
)
def test_the_state_of_another_job_is_refused(scenario, options, reason):
    checkpoint = Harness(job(FLEET, fleet.FIELDS)).push(READINGS[:12]).checkpoint()
    with pytest.raises(polc.ScenarioError, match="the saved state cannot be used") as raised:
        Harness(job(scenario, fleet.FIELDS, **options), checkpoint).push(READINGS[12:13])
    assert reason in str(raised.value)


def test_damaged_state_is_refused():
    task = job(FLEET, fleet.FIELDS)
    state, timers = pickle.loads(Harness(task).push(READINGS[:1]).checkpoint())
    cut = {key: part[:-1] for key, part in state.items()}
    with pytest.raises(polc.ScenarioError, match="damaged or cut off"):
        Harness(task, pickle.dumps((cut, timers))).push(READINGS[:1])


def test_the_timer_for_the_end_is_set_early_and_again_after_a_restore():
    task = job("key x; id n; hold when n == 2", NUMBERS)
    first = Harness(task).push([[1, 7]])
    assert first.timers == {"7"}
    first.timers.clear()  # As PyFlink does if the checkpoint comes right now.
    assert Harness(task, first.checkpoint()).push([[2, 7]]).end().rows == [[2, 7]]


def test_a_key_is_announced_again_only_once_it_is_forgotten(monkeypatch):
    monkeypatch.setattr(_operators, "REMEMBERED_KEYS", 2)
    operator = _operators.AddKey(job("key x; id n; hold", NUMBERS))
    operator.open(None)
    outputs = [operator.process_element(Row(n, x), None) for n, x in enumerate([7, 7, 8, 7, 9, 7])]
    assert [key for _, *announced in outputs for _, (key,) in announced] == ["7", "8", "9", "7"]


def test_a_key_goes_on_after_the_job_was_drained():
    task = job("key x; id n; hold", NUMBERS, ids=True)
    drained = Harness(task).push([[1, 7]]).end()
    assert Harness(task, drained.checkpoint()).push([[2, 7]]).end().rows == [["7", "2", 2, "", 2, 7]]


def test_equal_keys_share_a_part_however_they_are_spelled():
    scenario = 'input { nulls "NA" }; schema { n: int, a: float, b: int }; key a, b; id n'
    rows = [[1, 0.0, "1"], [2, -0.0, "01"], [3, float("nan"), "NA"], [4, None, None]]
    flink = polluted(scenario, {"n": "Long", "a": "Double", "b": "String"}, rows, ids=True)
    assert [(row[0], row[2]) for row in flink.rows] == [("0/1", 1), ("0/1", 2), ("/", 1), ("/", 2)]


def test_imports_travel_with_the_job(tmp_path):
    (tmp_path / "main.pol").write_text('import "faults.pol"\nid n\ndouble on x')
    (tmp_path / "faults.pol").write_text("def double() on $columns { scale(2) on $columns }")
    task = job(polc.Scenario.load(tmp_path / "main.pol"), NUMBERS)
    for file in tmp_path.iterdir():
        file.unlink()
    assert Harness(task).push([[1, 4]]).rows == [[1, 8]]


NOON = datetime.fromisoformat("2024-07-01T12:00")


@pytest.mark.parametrize(
    ("kind", "rule", "clean", "dirty", "after"),
    [
        ("Short", "scale(1.5) on v", 3, 5, "5"),
        ("Integer", "schema { n: int, v: float }; scale(1.5) on v", 3, 4.5, "4.5"),
        ("Integer", "schema { n: int, v: float }; scale(1.5) on v when v > 3", 3, 3.0, None),
        ("Float", "offset(0.2) on v when v == 0.1", 0.10000000149011612, 0.3, "0.3"),
        ("Double", "offset(1) on v", 2, 3.0, "3"),
        ("Double", "missing on v", 0.5, None, ""),
        ("Double", 'raw("n/a") on v', 0.5, "n/a", "n/a"),
        ("Double", 'raw("n/a") on v when v > 1', 0.5, "0.5", None),
        ("BigDecimal", "offset(0.2) on v", Decimal("0.10"), Decimal("0.3"), "0.3"),
        ("Boolean", "set(false) on v", True, False, "false"),
        ("String", "schema { n: int, v: time }; set(v + 1h) on v", NOON.isoformat(), *["2024-07-01T13:00:00"] * 2),
        ("Date", "offset(36h) on v", date(2024, 7, 1), date(2024, 7, 2), "2024-07-02"),
        ("Timestamp", "offset(1.5ms) on v", NOON, NOON.replace(microsecond=1000), "2024-07-01T12:00:00.001"),
        ("LocalDateTime", 'zone "Europe/Berlin"; missing on v when v == 2024-07-01T10:00Z', NOON, None, ""),
        ("Instant", "set(v + 1s) on v", Instant(-2, 5000), Instant(-1, 5000), "1969-12-31T23:59:59.000005Z"),
    ],
)
def test_types(kind, rule, clean, dirty, after):
    flink = polluted(f"id n; {rule}", {"n": "Long", "v": kind}, [[1, clean]])
    assert repr(flink.rows) == repr([[1, dirty]])
    assert [record[-1] for record in flink.log] == ([] if after is None else [after])


def test_a_held_row_keeps_what_the_rules_cannot_read():
    task = job("key x; id n; hold", NUMBERS | {"tags": "Map", "at": "Instant"})
    row = [1, 1, {"a": [b"\xff"]}, Instant(1, 1)]
    assert Harness(task, Harness(task).push([row]).checkpoint()).end().rows == [row]


@pytest.mark.parametrize(
    ("rules", "row", "message"),
    [
        ("scale(2) on x", [5, 2**30], "n `5`: the polluted value `2147483648` does not fit the field `x`"),
        ("key x; hold; scale(2) on x", [5, 2**30], "the row with x `1073741824`, n `5`: the polluted value"),
        ("scale(2) on x", [None, 1], "the id `n` is null"),
        ("scale(2) on x", [5, "one"], "the value `one` does not fit the field `x`, which has the type `Integer`"),
        ("schema { n: int, x: bool }; missing on x when x", [5, 7], "`7` does not fit the bool column `x`"),
        ("scale(2) on x", Row.of_kind(RowKind.DELETE, 5, 1), "of the kind DELETE"),
    ],
)
def test_bad_rows(rules, row, message):
    with pytest.raises(polc.DataError) as raised:
        polluted(f"id n; {rules}", NUMBERS, [row])
    assert message in str(raised.value)


def test_a_stamp_in_a_string_keeps_its_spelling():
    stamps = [[1, "2024-03-01T10:00:00+01:00"], [2, "2024-07-01 10:00Z"]]
    flink = polluted("schema { n: int, t: time }; id n; offset(1h) on t", {"n": "Long", "t": "String"}, stamps)
    assert flink.rows == [[1, "2024-03-01T11:00:00+01:00"], [2, "2024-07-01 11:00Z"]]
