import itertools
from datetime import date, datetime
from decimal import Decimal
from zoneinfo import ZoneInfo

import numpy as np
import pandas as pd
import polc
import pytest


def polluted(text, values):
    return [row["x"] for row in polc.Scenario(text).stream({"x": value} for value in values)]


def test_it_takes_one_row_for_each_that_it_gives():
    counter = itertools.count(1)
    stream = polc.Scenario("scale(10) on x").stream({"x": n} for n in counter)
    assert next(counter) == 1
    assert [next(stream), next(stream), next(counter)] == [{"x": 20}, {"x": 30}, 4]


def test_the_log_keeps_step_with_the_rows():
    stream = polc.Scenario("drop when x == 3; scale(2) on x when x == 1; duplicate when x == 2").stream(
        [{"x": 1}, {"x": 3}]
    )
    seen = []
    for row in stream:
        seen.append((row["x"], [(record.id, record.row, record.error) for record in stream.log]))
        stream.log.clear()
    assert seen == [(2, [(1, 1, "scale")]), (2, [(1, 2, "scale"), (1, 2, "duplicate")])]
    assert [(record.id, record.row, record.error) for record in stream.log] == [(2, None, "drop")]


def test_a_held_row_is_safe_from_a_producer_that_reuses_its_dict():
    def rows():
        row = {}
        for hour in range(3):
            row.update(at=datetime.fromisoformat(f"2024-01-01T0{hour}:00"), x=hour)
            yield row

    assert [row["x"] for row in polc.Scenario("delay(1d) when x == 0").stream(rows())] == [1, 2, 0]


def test_what_no_rule_changes_is_the_same_object():
    thing = object()
    rows = [{"x": 1, 7: thing}, {"late": thing}]
    assert list(polc.Scenario("scale(2) on x").stream(rows)) == [{"x": 2, 7: thing}, {"late": thing}]
    assert rows[0]["x"] == 1


def test_the_schema_names_keys_that_the_first_row_lacks():
    stream = polc.Scenario("schema { y: float }\nscale(2) on y").stream([{"x": 1}, {"y": 2}])
    assert list(stream) == [{"x": 1}, {"y": 4.0}]


def test_every_kind_of_null_is_left_alone():
    stream = polc.Scenario('input { nulls "-200" }\noffset(1) on x').stream(
        {"x": value} for value in [None, float("nan"), pd.NA, pd.NaT, -200, 1.5]
    )
    assert list(stream)[-1] == {"x": 2.5}
    assert [record.id for record in stream.log] == [6]


def test_a_column_that_starts_with_a_null_keeps_its_kind():
    assert polluted("freeze on x when @id == 3", [None, 1.5, 2.5]) == [None, 1.5, 1.5]
    for times in [["2024-01-01T01:00", "2024-01-02"], ["2024-01-01T01:00+09:00", "2024-01-02T00:00+09:00"]]:
        first, second = map(datetime.fromisoformat, times)
        assert polluted('zone "Asia/Tokyo"\nfreeze on x when @id == 3', [None, first, second]) == [None, first, first]


def test_other_numbers_are_numbers():
    assert polluted("scale(2) on x", [np.float32(0.1), np.int64(2), Decimal("1.25")]) == [0.2, 4, 2.5]


def test_a_time_keeps_its_kind_and_zone():
    text, tokyo = 'zone "Europe/Berlin"\noffset(1d) on x', ZoneInfo("Asia/Tokyo")
    assert polluted(text, [date(1969, 12, 30)]) == [date(1969, 12, 31)]
    assert polluted(text, [datetime.fromisoformat("2024-03-30T12:00")]) == [datetime.fromisoformat("2024-03-31T13:00")]
    [aware] = polluted(text, [datetime(2024, 3, 30, 12, tzinfo=tokyo)])
    assert (aware, aware.tzinfo) == (datetime(2024, 3, 31, 12, tzinfo=tokyo), tokyo)


@pytest.mark.parametrize(
    ("value", "message"),
    [
        (1.5, "row 2: `1.5` in column `x` does not fit the type int, which it has from the first row\n.*x: float"),
        ("2", "the text `2`"),
        ([2], r"`\[2\]`"),
        (2**70, "`1180591620717411303424`"),
    ],
)
def test_a_value_that_does_not_fit_is_refused_and_the_stream_can_go_on(value, message):
    stream = polc.Scenario("scale(2) on x").stream([{"x": 1}, {"x": value}, {"x": 3}])
    next(stream)
    with pytest.raises(polc.DataError, match=message):
        next(stream)
    assert list(stream) == [{"x": 6}]


def test_what_cannot_be_streamed_is_refused():
    with pytest.raises(polc.ScenarioError, match=r"the column `x` holds `\[1\]`"):
        polluted("missing on x", [[1]])
    with pytest.raises(polc.ScenarioError, match="col_mean"):
        polluted("set(col_mean(x)) on x", [1.0])
    with pytest.raises(TypeError, match="a row is a dict, not a tuple"):
        next(polc.Scenario("").stream([({"x": 1}, 2)]))


def test_no_rows_give_no_rows():
    assert polluted("missing on x", []) == []


def test_a_record_names_the_key_of_its_id():
    stream = polc.Scenario('key k; id n; lost: drop when k == "b"').stream([{"k": "a", "n": 1}, {"k": "b", "n": 1}])
    assert list(stream) == [{"k": "a", "n": 1}]
    assert stream.log == [polc.KeyedRecord("1", None, "", "lost", "drop", "", "", "", "b")]
