"""`polc.profile` gives the figures of the command line, in the types that it promises."""

import json
import types
import typing
from datetime import timedelta

import pandas as pd
import polars as pl
import polc
import pyarrow as pa
import pyarrow.csv
import pyarrow.feather
import pytest


@pytest.fixture
def dirty(root):
    clean = pa.csv.read_csv(root / "examples/data/weather.csv")
    return polc.Scenario.load(root / "examples/weather.pol").run(clean).data


def fits(value, hint):
    origin, parts = typing.get_origin(hint), typing.get_args(hint)
    if typing.is_typeddict(hint):
        hints = typing.get_type_hints(hint)
        assert not isinstance(value, dict) or value.keys() == hints.keys(), hint
        return isinstance(value, dict) and all(fits(value[name], hints[name]) for name in hints)
    if origin in (types.UnionType, typing.Union):
        return any(fits(value, part) for part in parts)
    if origin in (list, dict):
        items = value.values() if isinstance(value, dict) else value
        return isinstance(value, origin) and all(fits(item, parts[-1]) for item in items)
    return value in parts if origin is typing.Literal else isinstance(value, int | float if hint is float else hint)


@pytest.mark.parametrize(
    ("options", "flags"),
    [
        ({}, []),
        ({"window": 50, "slide": 25}, ["--window", 50, "--slide", 25]),
        (
            {"window": timedelta(hours=12), "late": "1h", "rules": ["temp > 8"]},
            ["--window", "12h", "--late", "1h", "--rule", "temp > 8"],
        ),
    ],
)
def test_every_kind_of_table_gives_the_figures_of_the_command(options, flags, dirty, pol, tmp_path):
    pa.feather.write_feather(dirty, tmp_path / "in.arrow")
    (tmp_path / "s.pol").write_text("key station")
    expected = json.loads(pol("profile", "in.arrow", "-s", "s.pol", "--format", "json", *flags).stdout)
    assert (expected["rows"], bool(expected["windows"])) == (288, bool(flags))
    for table in [dirty, pl.DataFrame(dirty), dirty.to_pandas(types_mapper={pa.int64(): pd.Int64Dtype()}.get)]:
        found = polc.profile(table, polc.Scenario("key station"), **options)
        assert found == expected | {"inputs": ["the table"]}
        assert fits(found, polc.Profile)


def test_dependencies_and_empty_windows_have_their_types():
    times = pd.to_datetime([0] * 40 + [1] * 40 + [5] * 40, unit="h")
    a, b = ["x", "y"] * 60, ["x", "y"] * 20 + ["y", "x"] * 40
    found = polc.profile(pd.DataFrame({"t": times, "a": a, "b": b}), window="1h")
    assert found["windows"][0]["dependencies"] and found["windows"][1]["violated"]
    assert fits(found, polc.Profile)


def test_mixed_objects_are_read_as_text():
    frame = pd.DataFrame({"x": [1.5, "broken", None, 2.5]})
    [column] = polc.profile(frame, polc.Scenario("schema { x: float }"))["columns"]
    assert (column["count"], column["nulls"], column["invalid"], column["mean"]) == (3, 1, 1, 2.0)


def test_the_report_is_that_of_the_command(dirty, pol, tmp_path):
    pa.feather.write_feather(dirty, tmp_path / "in.arrow")
    pol("profile", "in.arrow", "--report", "theirs.html")
    polc.profile(dirty, report=tmp_path / "ours.html")
    theirs = (tmp_path / "theirs.html").read_bytes()
    assert (tmp_path / "ours.html").read_bytes() == theirs.replace(b"in.arrow", b"the table")


def test_an_empty_table_has_no_rows():
    assert polc.profile(pa.table({"x": pa.array([], pa.float64())}), window=5)["rows"] == 0


def test_wrong_arguments_are_refused(dirty):
    for window in [-1, 1.5, True, "soon"]:
        with pytest.raises(ValueError, match="^window: "):
            polc.profile(dirty, window=window)
    with pytest.raises(ValueError, match="more than 0"):
        polc.profile(dirty, window=0)
    with pytest.raises(polc.ScenarioError, match="tmep"):
        polc.profile(dirty, rules="tmep > 0")
    with pytest.raises(TypeError, match="polc.Scenario"):
        polc.profile(dirty, "key station")
    with pytest.raises(TypeError, match="builtins.list"):
        polc.profile([{"x": 1}])
