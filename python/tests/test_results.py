"""A result's log and mask are made on demand, and a scenario's code is kept between runs. Neither may show."""

import pickle

import numpy as np
import pandas as pd
import polars as pl
import polc
import pyarrow as pa
import pytest

RULES = "param $size = 2; noise($size) on x when chance(50%); missing on y when shared(chance(50%), by: k)"


def table(rows=200, decimals=1, shift=0.0):
    x = np.round(np.sin(np.arange(rows)) * 9 + shift, decimals)
    return pa.table({"k": np.arange(rows) // 5, "x": x, "y": np.arange(rows)})


def content(result):
    return result.data.to_pydict(), result.log.to_pydict(), result.mask.to_pydict(), result.summary


def test_a_run_gives_what_a_new_scenario_gives_whatever_ran_before():
    runs = [
        (table(), {"seed": 1}),
        (table(), {"seed": 2}),
        (table(), {}),
        (table(), {"params": {"size": 30}}),
        (table(), {"ids": True}),
        (table(decimals=4), {}),
        (table(shift=100), {}),
        (table().rename_columns(["k", "y", "x"]), {}),
        (table(rows=20_000), {"seed": 3}),
        (table(rows=30_000), {"seed": 4}),
    ]
    for text in [RULES, RULES + "; id y", RULES + "; set(col_mean(x)) on x when exactly(7)"]:
        scenario = polc.Scenario(text)
        results = [content(scenario.run(clean, **options)) for clean, options in runs]
        assert results == [content(polc.Scenario(text).run(clean, **options)) for clean, options in runs]
        assert results[0][:2] != results[1][:2]


def test_warnings_come_again_with_each_run():
    scenario = polc.Scenario("time t; order by time; delay(1h)")
    for _ in range(2):
        with pytest.warns(polc.ScenarioWarning, match="W0201"):
            scenario.run(pa.table({"t": pa.array([0, 1], pa.timestamp("s"))}))


@pytest.mark.parametrize("kind", [pa.table, pl.DataFrame, lambda columns: pd.DataFrame(columns, copy=False)])
def test_the_truth_is_that_of_the_run_whatever_happens_to_the_arrays_later(kind):
    x = np.array([1.5, 2.5, 3.5])
    result = polc.Scenario("scale(2) on x when x > 2").run(kind({"x": x}))
    x[:] = 0
    assert pa.table(result.log).select(["before", "after"]).to_pydict() == {
        "before": ["2.5", "3.5"],
        "after": ["5", "7"],
    }
    assert pa.table(result.mask)["x"].to_pylist() == [False, True, True]


def test_a_pandas_result_and_its_input_can_be_changed_apart():
    clean = pd.DataFrame({"x": [1.5, 2.5], "y": [1.0, 2.0], "z": [1.0, 2.0]}, index=[5, 6])
    result = polc.Scenario("scale(2) on x; scale(2) on z when x > 100").run(clean)
    result.data.iloc[0] = -1.0
    result.data.index.name = "renamed"
    clean.iloc[1] = -2.0
    assert clean.to_numpy().tolist() == [[1.5, 1.0, 1.0], [-2.0, -2.0, -2.0]]
    assert result.data.to_numpy().tolist() == [[-1.0, -1.0, -1.0], [5.0, 2.0, 2.0]]
    assert (result.log["after"].tolist(), result.mask.index.name, clean.index.name) == (["3", "5"], None, None)


def test_a_result_can_be_pickled_before_its_log_is_read():
    result = polc.Scenario(RULES).run(table())
    assert content(pickle.loads(pickle.dumps(result))) == content(result)
