"""Cleaning tables and streams."""

import csv
import itertools
import json
from datetime import UTC, datetime

import pandas as pd
import polars as pl
import polc
import pyarrow as pa
import pyarrow.csv
import pyarrow.feather
import pytest


def steps(text, declarations=""):
    return polc.Scenario(f"{declarations}\nprepare p {{ {text} }}")


def filled(scenario, values):
    return [row["x"] for row in scenario.clean_stream({"x": value} for value in values)]


def rows_of(table):
    return (pa.Table.from_pandas(table) if isinstance(table, pd.DataFrame) else pa.table(table)).to_pylist()


@pytest.fixture
def example(pol, root):
    path = root / "examples/repair.pol"
    assert pol("run", path, root / "examples/data/weather.csv", "-o", "dirty.csv").returncode == 0
    return path


def test_every_kind_of_table_and_a_stream_get_the_repairs_of_the_program(example, pol, tmp_path, unpadded):
    table = pa.csv.read_csv(tmp_path / "dirty.csv")
    pa.feather.write_feather(table, tmp_path / "in.arrow")
    outputs = ["-o", "out.arrow", "--log", "log.arrow", "--found", "found.csv", "--summary", "summary.json"]
    assert pol("clean", example, "in.arrow", *outputs).returncode == 0
    data, log = (pa.feather.read_table(tmp_path / name).to_pylist() for name in ["out.arrow", "log.arrow"])
    found = pa.csv.read_csv(tmp_path / "found.csv").to_pylist()
    assert {record["error"] for record in log} == {"drop", "move", "interpolate"}

    scenario = polc.Scenario.load(example)
    for given in [table, pl.DataFrame(table), table.to_pandas()]:
        result = scenario.clean(given)
        assert {type(result.data), type(result.log), type(result.mask), type(result.found)} == {type(given)}
        rows = result.data.reset_index(drop=True) if isinstance(given, pd.DataFrame) else result.data
        assert (rows_of(rows), rows_of(result.log), rows_of(result.found)) == (data, log, found)
        changed = {record["row"] for record in log if record["column"] == "temp"}
        assert {at for at, row in enumerate(rows_of(result.mask), 1) if row["temp"]} == changed
        assert result.summary == json.loads((tmp_path / "summary.json").read_text())
    assert result.summary.keys() == polc.CleanSummary.__annotations__.keys()
    assert result.summary["steps"][-1].keys() == polc.StepCounts.__annotations__.keys()

    stream = scenario.clean_stream(table.to_pylist())
    assert list(stream) == data
    assert unpadded(record._asdict() for record in stream.log) == unpadded(log)
    assert [flag._asdict() for flag in stream.found] == found


def test_a_stream_of_texts_gives_the_values_of_the_file(example, pol, tmp_path):
    expected = csv.DictReader(pol("clean", example, "dirty.csv").stdout.splitlines())
    with (tmp_path / "dirty.csv").open() as file:
        rows = polc.Scenario.load(example).clean_stream(csv.DictReader(file))
        assert [{key: value or "" for key, value in row.items()} for row in rows] == list(expected)


def test_a_pandas_frame_keeps_its_index_and_dtypes():
    times = pd.DatetimeIndex(["2024-03-01 00:00", "2024-03-01 04:00", "2024-03-01 01:00"], name="time")
    frame = pd.DataFrame({"x": [0, 8, None], "kind": pd.Categorical(["a", "b", None])}, times).astype({"x": "float32"})
    before = frame.copy()
    result = steps("reorder(lateness: 4h); fill interpolate; fill locf").clean(frame)
    expected = pd.DataFrame({"x": [0, 2, 8], "kind": ["a", "a", "b"]}, times.sort_values()).astype(frame.dtypes)
    pd.testing.assert_frame_equal(result.data, expected)
    pd.testing.assert_frame_equal(frame, before)


def test_rows_that_differ_only_in_what_steps_cannot_use_are_no_duplicates():
    dedupe, lists = steps("dedupe"), {"x": [1, 1, 1], "tags": [["a"], ["b"], ["a"]]}
    for table in [pa.table(lists), pl.DataFrame(lists), pd.DataFrame(lists), pd.DataFrame({"x": [1, "1", 1]})]:
        assert [record["id"] for record in rows_of(dedupe.clean(table).log)] == [3]
    assert filled(dedupe, [["a"], ["b"], ["a"]]) == [["a"], ["b"]]


def test_a_pandas_column_of_mixed_objects_is_refused_with_the_way_out():
    with pytest.raises(polc.ScenarioError) as raised:
        steps("fill mean on x").clean(pd.DataFrame({"x": [1, "ERR"]}))
    assert "to_numeric" in raised.value.__notes__[0]


def test_an_input_without_rows_gives_none():
    empty = pl.DataFrame(schema={"x": pl.Float64})
    result = steps("detect lof repair drop; fill mean").clean(empty)
    assert result.data.equals(empty)
    assert (result.found.columns, len(result.found), len(result.log)) == (["row", "column"], 0, 0)
    assert filled(steps("fill mean"), []) == []


def test_use_and_params_choose_the_steps():
    scenario = polc.Scenario("param $to = 0\nprepare a { fill set($to) }\nprepare b { fill [locf, backfill] }")
    table = pa.table({"x": [1, None, 3]})
    for choice, value in [({"use": "a", "params": {"to": 7}}, 7), ({"use": "b/backfill"}, 3)]:
        assert scenario.clean(table, **choice).data["x"].to_pylist() == [1, value, 3]
        assert [row["x"] for row in scenario.clean_stream(table.to_pylist(), **choice)] == [1, value, 3]
    with pytest.raises(polc.ScenarioError, match="`a` and `b`"):
        scenario.clean(table)
    with pytest.raises(polc.ScenarioError, match="no `prepare` block"):
        filled(polc.Scenario("missing on x"), [1])


def test_a_stream_reads_only_as_far_as_a_verdict_needs():
    counter = itertools.count(1)
    stream = steps("fill interpolate").clean_stream({"x": None if n in (2, 3) else n} for n in counter)
    assert [next(stream), next(stream), len(stream.log), next(counter)] == [{"x": 1}, {"x": 2}, 1, 5]


def test_a_gap_in_the_first_row_does_not_hide_the_type_of_its_column():
    rows = [{"x": None, "y": 1.0}, {"x": float("nan"), "y": 2.0}, {"x": 4.5, "y": None}]
    assert list(steps("fill mean").clean_stream(rows)) == [{"x": 4.5, "y": y} for y in (1.0, 2.0, 1.5)]

    counter = itertools.count()
    stream = steps("fill mean").clean_stream({"x": None, "n": n} for n in counter)
    with pytest.warns(polc.ScenarioWarning, match="leaves out `x`"):
        assert (next(stream), next(counter)) == ({"x": None, "n": 0}, 1000)


def test_a_step_without_on_spares_ids_and_rain_in_tables_and_streams():
    rows = [{"id": n * n % 89, "rain": 0.0, "x": n % 7 / 2} for n in range(100)]
    rows[50] = {"id": 9000, "rain": 12.5, "x": 99.0}
    scenario = steps("detect iqr repair locf")
    expected = [*rows[:50], {"id": 9000, "rain": 12.5, "x": 0.0}, *rows[51:]]
    result = scenario.clean(pa.Table.from_pylist(rows))
    assert rows_of(result.data) == list(scenario.clean_stream(rows)) == expected
    assert [column["rows_taken"] for column in result.summary["steps"][0]["columns"]] == [0, 0, 100]


def test_a_copied_value_is_of_its_donors_kind():
    for value in [0.1 + 0.2, 2**60 + 1, True, "word"]:
        assert [(x, type(x)) for x in filled(steps("fill locf on x"), [value, None])] == [(value, type(value))] * 2
    seen = datetime(2024, 3, 1, tzinfo=UTC)
    rows = [{"t": seen, "x": seen}, {"t": seen}]
    assert list(steps("fill locf on x", "time t").clean_stream(rows)) == [rows[0]] * 2


def test_a_value_that_does_not_fit_is_a_gap_with_a_warning():
    with pytest.warns(polc.ScenarioWarning, match="row 2: `ERR` does not fit") as warned:
        assert filled(steps("fill interpolate"), [1.0, "ERR", float("inf"), 4.0]) == [1.0, 2.0, 3.0, 4.0]
    assert [warning.filename for warning in warned] == [__file__]


def test_a_fraction_among_whole_numbers_is_refused_and_not_filled_over():
    stream = steps("fill locf").clean_stream({"x": x} for x in [0, 0.5, 2])
    assert next(stream) == {"x": 0}
    with pytest.raises(polc.DataError, match="x: float"):
        next(stream)
    assert list(stream) == [{"x": 2}]


def test_added_rows_come_back_in_every_kind_of_table():
    times = pd.to_datetime(["2024-01-01 00:00", "2024-01-01 03:00"]).as_unit("us")
    frame = pd.DataFrame({"t": times, "k": "a", "n": [7, 8], "x": [1.0, 4.0], "tags": [[1], [2]]})
    scenario = polc.Scenario("key k\nprepare p { upsample(every: 1h); fill interpolate on x }")
    for table in (frame.set_index("t"), pl.from_pandas(frame), pa.table(frame)):
        cleaned = scenario.clean(table)
        data = pa.table(cleaned.data).to_pydict()
        assert [time.hour for time in data["t"]] == [0, 1, 2, 3]
        assert (data["k"], data["n"], data["x"]) == (["a"] * 4, [7, None, None, 8], [1, 2, 3, 4])
        assert data["tags"] == [[1], None, None, [2]]
        assert pa.table(cleaned.mask)["k"].to_pylist() == [False, True, True, False]
    rows = list(scenario.clean_stream(frame.drop(columns="tags").to_dict("records")))
    assert [(row["t"].hour, row["n"], row["x"]) for row in rows] == [(0, 7, 1), (1, None, 2), (2, None, 3), (3, 8, 4)]
