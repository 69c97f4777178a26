"""`polc.learn` gives the scenario of the command line, ready to run."""

import pandas as pd
import polars as pl
import polc
import pyarrow as pa
import pyarrow.csv
import pyarrow.feather
import pytest

PLANTED = polc.Scenario("missing on humidity when chance(20%); scale(0.1) on pressure when chance(10%)")


@pytest.fixture
def clean(root):
    return pa.csv.read_csv(root / "examples/data/weather.csv")


def code(text):
    return [line for line in text.splitlines() if not line.startswith("#")]


@pytest.mark.parametrize("convert", [pa.table, pl.DataFrame, pa.Table.to_pandas])
def test_each_kind_of_table_gives_what_the_program_gives(clean, convert, pol, tmp_path):
    dirty = PLANTED.run(clean).data
    pa.feather.write_feather(dirty, tmp_path / "dirty.arrow")
    pa.feather.write_feather(clean, tmp_path / "clean.arrow")
    learned = polc.learn(convert(dirty), clean=convert(clean))
    assert code(learned.text) == code(pol("learn", "dirty.arrow", "--clean", "clean.arrow").stdout)
    assert "scale(0.1) on pressure" in learned.text
    assert learned.run(convert(clean)).summary["rules"].keys() == {"wrong_unit_pressure", "gaps_humidity"}


def test_delays_and_the_report(tmp_path):
    sent = pd.date_range("2024-01-01", periods=100, freq="s")
    events = pd.DataFrame({"received": sent + pd.Timedelta(milliseconds=250), "sent": sent})
    learned = polc.learn(events, polc.Scenario("seed 3"), arrival="received", report=tmp_path / "page.html")
    assert "seed 3\ntime sent\n" in learned.text
    assert "delay(250ms)" in learned.text
    assert "Quantiles of the delay" in (tmp_path / "page.html").read_text()


def test_wrong_arguments_are_refused(clean):
    with pytest.raises(polc.DataError, match="does not line up"):
        polc.learn(clean, clean=clean.slice(5))
    with pytest.raises(TypeError, match="clean="):
        polc.learn(clean, clean)
