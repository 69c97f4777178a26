from datetime import date, datetime
from decimal import Decimal

import numpy as np
import pandas as pd
import polc
import pyarrow as pa
import pytest
from pandas.testing import assert_frame_equal, assert_series_equal


def run(text, frame):
    return polc.Scenario(text).run(frame)


def test_labels_of_the_index_travel_with_their_rows():
    frame = pd.DataFrame({"x": [1, 2, 3]}, index=["a", "b", "c"])
    result = run("drop when x == 1; duplicate when x == 2; scale(10) on x when x == 3", frame)
    assert_frame_equal(result.data, pd.DataFrame({"x": [2, 2, 30]}, index=["b", "b", "c"]))
    assert result.mask.index.equals(result.data.index)
    assert result.mask["x"].tolist() == [False, False, True]
    assert_series_equal(result.log["row"], pd.Series([None, 2, 3], dtype="Int64", name="row"))


def test_a_named_index_is_a_column():
    frame = pd.DataFrame({"x": [1.0, 2.0]}, index=pd.date_range("2024-01-01", periods=2, tz="Asia/Tokyo", name="at"))
    assert run("scale(2) on x", frame).data.index.freq == frame.index.freq
    result = run("offset(1h) on at when x == 2", frame)
    assert result.data.index.dtype == frame.index.dtype
    assert list(result.data.index - frame.index) == [pd.Timedelta(0), pd.Timedelta(hours=1)]
    assert list(result.mask.columns) == ["at", "x", "_any"]


def test_a_level_of_an_index_can_be_polluted():
    frame = pd.DataFrame({"site": ["a", "b"], "n": [1, 2], "x": [0, 0]}).set_index(["site", "n"])
    assert list(run('offset(5) on n when site == "b"', frame).data.index) == [("a", 1), ("b", 7)]


def test_columns_that_do_not_change_keep_their_dtypes_and_objects():
    thing = object()
    columns = {
        0: [thing, 1, "a"],
        "nulls": pd.Series(["a", None, np.nan], dtype=object),
        "complex": [1j, 2, 3],
        "sparse": pd.arrays.SparseArray([0, 0, 1]),
        "period": pd.period_range("2024-01", periods=3, freq="M"),
        "bins": pd.cut([1, 2, 3], 2),
        "size": pd.Categorical(["s", "l", "s"], categories=["s", "m", "l"], ordered=True),
    }
    frame = pd.DataFrame({"x": [3, 1, 2], **columns})
    frame.attrs["unit"] = "bar"
    result = run("drop when x == 1; duplicate when x == 2", frame)
    assert_frame_equal(result.data, frame.take([0, 2, 2]))
    assert (result.data[0][0], result.data.attrs) == (thing, {"unit": "bar"})
    assert list(result.mask.columns) == [*frame.columns, "_any"]


@pytest.mark.parametrize(
    ("rule", "clean", "dtype", "polluted", "new_dtype"),
    [
        ("scale(2)", [1, 2], "int16", [1, 4], "int16"),
        ("missing", [2**60 + 1, 2], "int64", [2**60 + 1, None], "Int64"),
        ("missing", [True, False], "bool", [True, None], "boolean"),
        ("missing", [0.1, 2], "float32", [0.1, None], "float32"),
        ("scale(2)", [None, 2], "Float64", [None, 4], "Float64"),
        ("scale(2)", [None, 2], pd.ArrowDtype(pa.int8()), [None, 4], pd.ArrowDtype(pa.int8())),
        ("scale(2)", [Decimal("1.5"), Decimal("2.25")], object, [Decimal("1.5"), Decimal("4.5")], object),
        ('set("c")', [np.nan, "b"], object, [np.nan, "c"], object),
        ('set("c")', [None, "b"], "string", [None, "c"], "string"),
        ('raw("n/a")', [1.5, 2], "float64", ["1.5", "n/a"], "str"),
        ("offset(1d)", [None, "2024-01-01"], "datetime64[s]", [None, "2024-01-02"], "datetime64[s]"),
        ("missing", [1, 2], "category", [1, None], pd.CategoricalDtype([1, 2])),
        ('set("c")', ["a", "b"], "category", ["a", "c"], pd.CategoricalDtype(["a", "b", "c"])),
        (
            'set("b")',
            ["b", "a"],
            pd.CategoricalDtype(["b", "a"], True),
            ["b", "b"],
            pd.CategoricalDtype(["b", "a"], True),
        ),
    ],
)
def test_a_changed_column_keeps_its_dtype_if_that_can_hold_it(rule, clean, dtype, polluted, new_dtype):
    frame = pd.DataFrame({"x": pd.Series(clean, dtype=dtype)})
    data = run(f"{rule} on x when @id == 2", frame).data
    assert_series_equal(data["x"], pd.Series(polluted, dtype=new_dtype, name="x"), check_exact=True)


@pytest.mark.parametrize(
    "column",
    [
        pd.Series([1, "a"]),
        pd.Series([1.5, True]),
        pd.Series([date(2024, 1, 1), datetime.fromisoformat("2024-01-01T05:00")]),
        pd.Series([datetime.fromisoformat("2024-01-01T05:00Z"), datetime.fromisoformat("2024-01-01T05:00")]),
        pd.Series([{}, {"a": 1}]),
        pd.Series([2**70, 1]),
        pd.Series(pd.period_range("2024-01", periods=2, freq="M")),
        pd.Series(pd.cut([1, 2], 2)),
    ],
)
def test_a_column_that_arrow_would_misread_is_copied_and_cannot_be_used(column):
    frame = pd.DataFrame({"at": pd.date_range("2024-01-01", periods=2), "x": column})
    assert_frame_equal(run("time at\ndelay(2d) when @id == 1", frame).data, frame.take([1, 0]))
    with pytest.raises(polc.ScenarioError, match="In pandas, the column `x` has the dtype"):
        run("missing on x", frame)


def test_the_members_of_a_struct_are_columns():
    points = pd.arrays.ArrowExtensionArray(pa.array([{"a": 1, "b": 2}]))
    data = run("scale(2) on `p.b`, x", pd.DataFrame({"p": points, "kept": [1], "x": [5]})).data
    assert data.to_dict("records") == [{"p": {"a": 1, "b": 4}, "kept": 1, "x": 10}]


def test_columns_with_several_levels_are_named_with_dots():
    frame = pd.DataFrame({("temp", "min"): [1], ("temp", "max"): [2]})
    result = run("scale(2) on `temp.max`", frame)
    assert result.data["temp"].to_dict("records") == [{"min": 1, "max": 4}]
    assert result.mask["temp"].to_dict("records") == [{"min": False, "max": True}]


def test_writing_to_the_result_leaves_the_input_alone():
    frame = pd.DataFrame({"x": [1.0, 2.0], "y": [3.0, 4.0]})
    data = run("scale(2) on x", frame).data
    data.loc[0, "x"] = data.loc[0, "y"] = 0.0
    assert frame.to_dict("list") == {"x": [1, 2], "y": [3, 4]}
