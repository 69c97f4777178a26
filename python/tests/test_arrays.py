"""NumPy arrays, and the episodes of a result."""

import pickle

import numpy as np
import pandas as pd
import polars as pl
import polc
import pyarrow as pa
import pytest

RULES = "gaps: missing on each all when chance(10%)\nshift: offset(5) on x0 when chance(5%) for 3 rows"


def waves(*shape, dtype=np.float64):
    return np.sin(np.arange(np.prod(shape)) / 7).round(3).reshape(shape).astype(dtype)


@pytest.mark.parametrize("shape", [(200,), (200, 3), (5, 40, 3)])
@pytest.mark.parametrize("dtype", [np.float64, np.float32])
def test_data_and_mask_have_the_shape_and_the_mask_is_true(shape, dtype):
    clean = waves(*shape, dtype=dtype)
    result = polc.Scenario(RULES).run(clean, seed=1)
    assert (result.data.shape, result.data.dtype, result.mask.shape, result.mask.dtype) == (shape, dtype, shape, bool)
    assert result.mask.any() and (result.mask == (result.data != clean)).all()
    assert (clean == waves(*shape, dtype=dtype)).all() and result.data.flags.writeable


def test_an_array_gets_what_its_table_gets():
    clean = waves(5, 40, 3)
    frame = pd.DataFrame(clean.reshape(-1, 3), columns=["x0", "x1", "x2"]).assign(sample=np.arange(5).repeat(40))
    on_array, on_frame = (polc.Scenario(RULES).run(clean), polc.Scenario(f"key sample\n{RULES}").run(frame))
    np.testing.assert_array_equal(on_array.data.reshape(-1, 3), on_frame.data.iloc[:, :3])
    assert on_array.log["after"].to_pylist() == on_frame.log["after"].tolist()
    assert on_array.episodes["first_row"].to_pylist() == on_frame.episodes["first_row"].tolist()


@pytest.mark.parametrize("header", ["", "key sample\n", "schema { x0: float }\n"])
def test_each_sample_has_faults_and_a_history_of_its_own(header):
    clean = np.tile(np.arange(1.0, 51.0), (8, 1))[..., None]
    stale = polc.Scenario(f"{header}stale on x0").run(clean).data
    assert (stale[:, 0] == 1).all() and (stale[:, 1:] == clean[:, :-1]).all()
    gaps = polc.Scenario(f"{header}missing on all when blocks(20%, 5)").run(clean).mask
    assert gaps.sum() == 80 and len({sample.tobytes() for sample in gaps}) > 4


def test_columns_can_be_named_and_rules_can_pick_samples():
    result = polc.Scenario("set(9) on b when sample == 1").run(np.zeros((2, 2, 2)), columns=["a", "b"])
    assert result.data.tolist() == [[[0, 0], [0, 0]], [[0, 9], [0, 9]]]


def test_the_dtype_widens_only_for_a_null():
    counts = np.arange(6, dtype=np.int32).reshape(3, 2)
    assert polc.Scenario("offset(1) on x0").run(counts).data.dtype == np.int32
    gaps = polc.Scenario("missing on x0 when @row == 2")
    np.testing.assert_array_equal(gaps.run(counts).data, [[0, 1], [np.nan, 3], [4, 5]])
    np.testing.assert_array_equal(gaps.run(np.array([True, True, False])).data, [1, np.nan, 0])
    masked = gaps.run(np.ma.masked_equal(counts, 5))
    assert masked.data.dtype == np.int32 and masked.data.tolist() == [[0, 1], [None, 3], [4, None]]
    assert masked.mask.sum() == 1


def test_any_layout_gives_the_same():
    clean, scenario = waves(30, 4), polc.Scenario(RULES)
    for other in (np.asfortranarray(clean), clean.astype(">f8"), clean.repeat(2, axis=0)[::2]):
        np.testing.assert_array_equal(scenario.run(other).data, scenario.run(clean).data)
    assert scenario.run(np.empty((0, 5, 2))).data.shape == (0, 5, 2)


def test_a_nan_that_was_there_is_no_change():
    result = polc.Scenario("missing on all").run(np.array([1.0, np.nan]))
    assert result.mask.tolist() == [True, False]


@pytest.mark.parametrize(
    ("rules", "array", "options", "error", "message"),
    [
        ("", np.zeros((2, 2, 2, 2)), {}, polc.DataError, r"wrong shape: \(2, 2, 2, 2\)"),
        ("", np.array(1.0), {}, polc.DataError, r"wrong shape: \(\)"),
        ("", np.array(["a"]), {}, polc.DataError, "dtype <U1"),
        ("", np.zeros((2, 3)), {"columns": ["a"]}, ValueError, "1 names, and the array has 3"),
        ("", np.zeros((2, 2)), {"columns": ["a", "a"]}, ValueError, "'a' twice"),
        ("", pa.table({"a": [1]}), {"columns": ["a"]}, TypeError, "`columns` is for arrays"),
        ("lost: drop when @row == 1", np.zeros(3), {}, polc.DataError, "(?s)become 2.*`lost`"),
        ('raw("ERR") on x0', np.zeros(3), {}, polc.DataError, "writes text into `x0`"),
        ("missing on temp", np.zeros((3, 2)), {}, polc.ScenarioError, "columns are x0, x1"),
        ("freeze on x0 when true for 2h", np.zeros(3), {}, polc.ScenarioError, "count in rows"),
    ],
)
def test_what_an_array_cannot_hold_is_named(rules, array, options, error, message):
    with pytest.raises(error, match=message):
        polc.Scenario(rules).run(array, **options)


def test_a_result_on_an_array_can_be_scored():
    clean = waves(4, 50, 2)
    result = polc.Scenario("offset(9) on b when blocks(10%, 5)").run(clean, columns=["a", "b"])
    assert polc.score(result, scores=result.data[..., 1])["auc_roc"] == 1
    assert polc.score(result, repaired=clean)["repair"]["mae"] == 0


def test_an_array_can_be_cleaned():
    cleaned = polc.Scenario("prepare p { fill locf on all }").clean(np.array([[[1.0], [np.nan]], [[np.nan], [2.0]]]))
    np.testing.assert_array_equal(cleaned.data[..., 0], [[1, 1], [np.nan, 2]])


@pytest.mark.parametrize("zone", [None, "Asia/Tokyo"])
def test_episodes_are_those_of_the_program(zone, pol, tmp_path):
    times = pd.date_range("2024-01-01", periods=60, freq="h", tz=zone, unit="us")
    frame = pd.DataFrame({"t": times, "k": ["=a", "b"] * 30, "x": np.arange(60.0)})
    text = "seed 3\nkey k\nstuck: freeze on x when chance(10%) for 6h"
    episodes = polc.Scenario(text).run(frame).episodes
    frame.to_parquet(tmp_path / "in.parquet")
    assert pol("run", "-e", text, "in.parquet", "-o", "out.parquet", "--episodes", "episodes.csv").returncode == 0
    written = pd.read_csv(tmp_path / "episodes.csv")
    assert len(written) > 2 and list(episodes.columns) == list(written.columns)
    assert episodes[["first_row", "last_row"]].to_numpy().tolist() == written[["first_row", "last_row"]].values.tolist()
    assert episodes["key"].tolist() == frame["k"][episodes["first_row"] - 1].tolist()
    assert episodes["end"].tolist() == frame["t"][episodes["last_row"] - 1].tolist()


@pytest.mark.parametrize("kind", [pd.DataFrame, pl.DataFrame, lambda columns: np.array(columns["x0"])])
def test_episodes_are_of_the_input_as_it_was(kind):
    table = kind({"x0": [1.0, 9.0, 1.0, 1.0]})
    result = polc.Scenario("scale(2) on x0 when x0 > 5 for 2 rows").run(table)
    if isinstance(table, pd.DataFrame):
        table.iloc[1, 0] = 1.0
    else:
        table[(1, "x0") if isinstance(table, pl.DataFrame) else 1] = 1.0
    episodes = pa.table(pickle.loads(pickle.dumps(result)).episodes).to_pylist()
    assert [(one["first_row"], one["last_row"], one["start"]) for one in episodes] == [(2, 3, None)]


def test_an_episode_without_a_row_has_nulls():
    episodes = polc.Scenario("drop when true for 9 rows").run(pd.DataFrame({"x": [1, 2]})).episodes
    assert episodes["first_row"].dtype == "Int64" and episodes["first_row"].isna().tolist() == [True]
    assert len(polc.Scenario("").run(pl.DataFrame({"x": [1]})).episodes) == 0
