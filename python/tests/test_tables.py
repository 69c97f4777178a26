import pickle
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, date, datetime, time, timedelta

import pandas as pd
import polars as pl
import polc
import pyarrow as pa
import pytest

KINDS = pytest.mark.parametrize("kind", [pa.table, pl.DataFrame, pd.DataFrame])


@KINDS
def test_nan_is_null_and_the_input_stays_as_it_was(kind):
    table = kind({"x": [1.0, float("nan"), 3.0]})
    before = pickle.dumps(table)
    result = polc.Scenario("offset(1) on x").run(table)
    assert pa.table(result.log)["after"].to_pylist() == ["2", "4"]
    assert pa.table(result.mask)["x"].to_pylist() == [True, False, True]
    assert pickle.dumps(table) == before


@KINDS
def test_a_table_can_lose_all_its_rows_or_have_none(kind):
    result = polc.Scenario("drop").run(kind({"x": [1, 2]}))
    assert (result.data.shape, result.mask.shape, result.log.shape) == ((0, 1), (0, 2), (2, 8))
    again = polc.Scenario("scale(2) on x").run(result.data)
    assert (again.data.shape, again.mask.shape, again.log.shape) == ((0, 1), (0, 2), (0, 8))


@KINDS
def test_ids_come_first(kind):
    data = polc.Scenario("drop when x == 5").run(kind({"x": [5, 6]}), ids=True).data
    assert pa.table(data).select(range(3)).to_pylist() == [{"_id": 2, "_stream": "", "x": 6}]


@KINDS
def test_a_wrong_type_in_use_is_refused_and_one_that_is_not_in_use_is_copied(kind):
    table = kind({"x": [1, 2], "name": ["a", "b"], "tags": [[1], [2, 3]]})
    with pytest.raises(polc.ScenarioError, match="`name`.* text"):
        polc.Scenario("noise(1) on name").run(table)
    with pytest.raises(polc.ScenarioError, match="`tags` has the type .*cannot be used in rules"):
        polc.Scenario("missing on tags").run(table)
    assert pa.table(polc.Scenario("drop when x == 1").run(table).data)["tags"].to_pylist() == [[2, 3]]


def test_a_first_pass_sees_every_batch():
    table = pa.concat_tables([pa.table({"x": pa.array(xs, pa.float64())}) for xs in ([1, 2], [], [9, 6, 0])])
    result = polc.Scenario("set(exact(col_mean(x))) on x").run(table.slice(1, 3))
    assert result.data["x"].to_pylist() == [5.66666666666667] * 3


def test_the_types_of_polars_come_back():
    columns = {
        "x": pl.Series([1, 2, 3], dtype=pl.UInt8),
        "nothing": [None] * 3,
        "empty": [[]] * 3,
        "label": pl.Series(["a", "b", "a"], dtype=pl.Categorical),
        "level": pl.Series(["low", "high", "low"], dtype=pl.Enum(["low", "high"])),
        "long": ["a text that is too long to be inline"] * 3,
        "at": [datetime(2024, 1, day, tzinfo=UTC) for day in (1, 2, 3)],
        "point": [{"a": 1.5, "b": True}] * 3,
        "list": [[1], None, [2, 3]],
    }
    frame = pl.DataFrame(columns)[1:]
    data = polc.Scenario('set("c") on label; scale(2) on `point.a`').run(frame).data
    assert data.schema == frame.schema
    assert data.drop("label", "point").equals(frame.drop("label", "point"))
    assert (data["label"].to_list(), data["point"][0]) == (["c", "c"], {"a": 3.0, "b": True})


@pytest.mark.parametrize("column", [pl.Series([object()]), pl.Series([1], dtype=pl.Int128)])
def test_a_polars_type_that_arrow_lacks_is_refused(column):
    with pytest.raises(polc.DataError, match="the column `x` has the type"):
        polc.Scenario("").run(pl.DataFrame({"x": column}))


@pytest.mark.parametrize(
    "wrap",
    [
        lambda text: text,
        lambda text: text.cast(pa.large_string()),
        lambda text: text.cast(pa.binary()).cast(pa.binary_view()).view(pa.string_view()),
        lambda text: pa.DictionaryArray.from_arrays([0, 1], text),
        lambda text: pa.StructArray.from_arrays([text], ["inner"]),
        lambda text: pa.ListArray.from_arrays([0, 1, 2], text),
    ],
)
def test_text_that_is_not_utf8_is_refused(wrap):
    table = pa.table({"x": [1, 2], "name": wrap(pa.array([b"fine", b"caf\xe9"]).view(pa.string()))})
    for call in [polc.Scenario("duplicate").run, polc.Scenario("prepare tidy { dedupe }").clean, polc.profile]:
        with pytest.raises(polc.DataError, match=r"the column `name` is damaged: .*(?i:utf-?8)"):
            call(table)
    assert polc.Scenario("scale(2) on x").run(table).data["name"] == table["name"]


def test_an_empty_slice_of_text_is_not_taken_for_damage():
    table = pa.table({"x": [1, 2, 3], "name": ["a", "b", "c"], "tags": [["a"], [], ["c"]]})
    pieces = pa.Table.from_batches([table.to_batches()[0].slice(1, length) for length in (0, 1)])
    assert polc.Scenario("scale(2) on x").run(pieces).data.to_pylist() == [{"x": 4, "name": "b", "tags": []}]


def test_bad_rows_stop_the_run_unless_told_otherwise():
    table, scenario = pa.table({"x": [1.0, float("inf")]}), polc.Scenario("scale(2) on x")
    with pytest.raises(polc.DataError, match="the table, row 2: `inf` in column `x`"):
        scenario.run(table)
    assert scenario.run(table, on_bad_row="skip").data["x"].to_pylist() == [2]
    assert scenario.run(table, on_bad_row="pass").data["x"].to_pylist() == [2, float("inf")]
    with pytest.raises(ValueError, match="stop, pass or skip"):
        scenario.run(table, on_bad_row="ignore")


def test_a_value_beyond_its_type_is_refused():
    with pytest.raises(polc.DataError, match="row 1: the polluted value `200` does not fit column `x`"):
        polc.Scenario("scale(2) on x").run(pa.table({"x": pa.array([100], pa.int8())}))


@pytest.mark.parametrize(
    ("default", "value", "expected"),
    [
        ("1%", "30%", 0.3),
        ("1.0", 1e-7, 1e-7),
        ("1.0", -3, -3.0),
        ("false", True, True),
        ('"a"', "b c", "b c"),
        ('["a"]', ['say "é"\n', "\\\b"], ['say "é"\n', "\\\b"]),
        ("1h", timedelta(minutes=90), "90min"),
        ("1h", timedelta(microseconds=-1500), "-0.0015s"),
        ("2020-01-01", date(2024, 2, 29), "2024-02-29T00:00:00"),
        ("2020-01-01", datetime.fromisoformat("2024-02-29T12:00+01:00"), "2024-02-29T11:00:00"),
        ("08:00", time(9, 30), "09:30:00"),
    ],
)
@pytest.mark.filterwarnings("ignore::polc.ScenarioWarning")
def test_a_param_takes_a_python_value(default, value, expected):
    use = "pick($p)" if default.startswith("[") else "$p"
    scenario = polc.Scenario(f"param $p = {default}; drop when {use} is null")
    result = scenario.run(pa.table({"x": [1]}), params={"p": value})
    assert result.summary["params"] == {"p": expected}


def test_wrong_arguments_are_refused():
    scenario, table = polc.Scenario("param $rate = 1%\nmissing on x when chance($rate)"), pa.table({"x": [1]})
    with pytest.raises(polc.ScenarioError, match="did you mean `rate`"):
        scenario.run(table, params={"rte": 0.5})
    with pytest.raises(TypeError, match="a param is a number"):
        scenario.run(table, params={"rate": {}})
    with pytest.raises(ValueError, match="a seed is from 0"):
        scenario.run(table, seed=-1)
    with pytest.raises(TypeError, match=r"polars\.LazyFrame"):
        scenario.run(pl.LazyFrame({"x": [1]}))
    with pytest.raises(polc.ScenarioError, match=r"cannot read absent\.pol"):
        polc.Scenario.load("absent.pol")


def test_a_syntax_error_is_raised_at_once_and_survives_pickling():
    with pytest.raises(polc.ScenarioError, match="<scenario>:1:") as raised:
        polc.Scenario("missing on x when")
    copy = pickle.loads(pickle.dumps(raised.value))
    assert (str(copy), copy.diagnostics) == (str(raised.value), raised.value.diagnostics)


def test_a_doubt_is_a_warning_at_the_callers_line():
    with pytest.warns(polc.ScenarioWarning, match="made 0 changes") as caught:
        polc.Scenario("scale(2) on x when exactly(1)").run(pa.table({"x": [0]}))
    assert caught[0].filename == __file__


def test_a_scenario_finds_its_imports_and_can_be_pickled_and_shared(tmp_path):
    (tmp_path / "lib.pol").write_text("def blur() on $columns { noise(1) on $columns }")
    (tmp_path / "main.pol").write_text('import "lib.pol"\nblur() on x')
    scenario, table = pickle.loads(pickle.dumps(polc.Scenario.load(tmp_path / "main.pol"))), pa.table({"x": [1.01]})
    with ThreadPoolExecutor() as pool:
        first, second, again = pool.map(lambda seed: scenario.run(table, seed=seed).data, [1, 2, 1])
    assert first == again != second
