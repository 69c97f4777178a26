import math
import threading
import time

import pandas as pd
import polars as pl
import polc
import pyarrow as pa
import pytest


def columns(rows=40):
    return {
        "time": list(pd.date_range("2024-03-01", periods=rows, freq="h").to_pydatetime()),
        "pressure": [990.5 + row * 7 % 23 for row in range(rows)],
        "place": [["north", "south", "west"][row * row % 5 % 3] for row in range(rows)],
    }


def ratios(table):
    return [1000 / value for value in pa.table(table)["pressure"].to_pylist() if value is not None]


@pytest.mark.parametrize("kind", [pd.DataFrame, pl.DataFrame, pa.table])
def test_search_finds_one_cell_in_any_kind_of_table(kind):
    table = kind(columns())
    found = polc.search(table, ratios)
    assert found.sentence.startswith("fails when `pressure` is 0 in row ")
    assert (found.changes, type(found.data)) == (1, type(table))
    assert "ZeroDivisionError" in str(found)
    assert polc.Scenario(found.scenario).run(table).data.equals(found.data)


def test_a_narrow_column_gets_the_faults_that_it_can_hold():
    table = pa.table({"level": pa.array([20 + row * 7 % 23 for row in range(40)], pa.uint8())})
    found = polc.search(table, lambda it: [1 / (level - 1) for level in it["level"].drop_null().to_pylist()])
    assert found.sentence.startswith("fails when `level` is 1 in row ")


def test_a_function_gets_its_own_copy_on_the_callers_thread():
    frame, threads = pd.DataFrame(columns()).set_index("time"), []

    def spoil(copy):
        threads.append(threading.current_thread())
        copy.loc[:, "pressure"] = 0.0

    assert polc.search(frame, spoil, runs=10) is None
    assert threads == [threading.current_thread()] * 10
    assert frame.equals(pd.DataFrame(columns()).set_index("time"))


def test_differ_compares_frames_with_their_nans():
    frame, faults = pd.DataFrame(columns()), "duplicate(after: 3h) when chance(10%)"

    def changes(readings):
        return readings.set_index("time").sort_index()["pressure"].diff()

    assert polc.search(frame, lambda it: changes(it.drop_duplicates()), faults=faults, goal="differ", runs=10) is None
    found = polc.search(frame, changes, faults=faults, goal="differ")
    assert found.sentence.startswith("gives another result when row ")
    assert len(found.data) == len(frame) + 1


def test_a_score_is_the_result():
    found = polc.search(pd.DataFrame(columns()), lambda it: it["pressure"].max(), goal="above:2000", only="unit")
    assert (found.changes, found.data["pressure"].max() > 2000) == (1, True)


def test_a_hang_is_a_finding():
    def wait_for_value(frame):
        while math.isnan(frame["pressure"].iloc[2]):
            time.sleep(0.01)

    found = polc.search(pd.DataFrame(columns()), wait_for_value, faults="missing on pressure when @id == 3", timeout=1)
    assert found.sentence == "hangs when `pressure` is null in row 3"


def test_what_ends_a_search():
    frame, calls = pd.DataFrame(columns()), iter(range(99))

    def interrupt(_):
        if next(calls) == 4:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        polc.search(frame, interrupt)
    with pytest.raises(KeyError, match="presure"):
        polc.search(frame, lambda it: it["presure"])
    with pytest.raises(polc.DataError, match="different results"):
        polc.search(frame, lambda _: next(calls), goal="differ")
    with pytest.raises(polc.ScenarioError, match="presure"):
        polc.search(frame, len, faults="missing on presure")
    with pytest.raises(ValueError, match="did you mean `null`"):
        polc.search(frame, len, skip=["nul"])


def test_mutate_tells_what_a_check_misses():
    result = polc.mutate(pd.DataFrame(columns()), lambda it: it["pressure"].notna().all(), only=["nulled"])
    assert {(mutant.column, mutant.verdict) for mutant in result.mutants} == {
        ("time", "missed"),
        ("pressure", "caught"),
        ("place", "missed"),
    }
    assert (result.score, len(result.missed)) == (pytest.approx(1 / 3), 4)
    assert "nulled on place" in str(result)


def test_mutate_breaks_references_between_tables():
    tables = {"users": pl.DataFrame({"id": range(1, 21)}), "orders": pl.DataFrame({"user_id": [3, 3, 7, 9, 7]})}

    def check(tables):
        if not set(tables["orders"]["user_id"]) <= set(tables["users"]["id"]):
            pytest.fail("an order has no user")

    caught = {(it.input, it.fault) for it in polc.mutate(tables, check, only="key").mutants if it.verdict == "caught"}
    assert caught >= {("users", "lost"), ("users", "unknown_id"), ("orders", "unknown_id")}


def test_the_guides_tests_pass(root, monkeypatch):
    monkeypatch.chdir(root)
    section = (root / "docs/guides/python.md").read_text().partition("## Breaking a function")[2]
    names = {}
    exec(section.partition("```python")[2].partition("```")[0], names)  # noqa: S102
    tests = [test for name, test in names.items() if name.startswith("test_")]
    assert [test() for test in tests] == [None, None]
