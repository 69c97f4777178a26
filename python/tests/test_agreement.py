"""Every way in gives the values of the command line."""

import csv
import json
import os
from pathlib import Path

import pandas as pd
import polars as pl
import polc
import pyarrow as pa
import pyarrow.csv
import pyarrow.feather
import pytest

pytestmark = pytest.mark.filterwarnings("ignore::polc.ScenarioWarning")

ROOT = Path(__file__).parents[2]
EXAMPLES = sorted((ROOT / "examples").glob("*.pol"))


def sample_of(example):
    return ROOT / next(word for word in example.read_text().split() if word.startswith("examples/data/"))


def read_csv(path, **options):
    return pa.csv.read_csv(path, convert_options=pa.csv.ConvertOptions(strings_can_be_null=True, **options))


def rows_of(table):
    if isinstance(table, pd.DataFrame):
        table = pa.Table.from_pandas(table, preserve_index=False)
    return pa.table(table).to_pylist()


@pytest.mark.parametrize("example", EXAMPLES, ids=lambda path: path.stem)
def test_an_example_gives_the_same_values_in_every_kind_of_table_and_as_a_stream(example, pol, tmp_path, unpadded):
    table = read_csv(sample_of(example))
    pa.feather.write_feather(table, tmp_path / "in.arrow")
    outputs = ["-o", "out.arrow", "--log", "log.arrow", "--mask", "mask.csv", "--summary", "summary.json"]
    assert pol("run", example, "in.arrow", "--seed", 5, *outputs).returncode == 0
    data, log = (pa.feather.read_table(tmp_path / name).to_pylist() for name in ["out.arrow", "log.arrow"])
    mask = read_csv(tmp_path / "mask.csv").to_pylist()
    assert log

    scenario = polc.Scenario.load(example)
    for given in [table, pl.DataFrame(table), table.to_pandas()]:
        result = scenario.run(given, seed=5)
        assert {type(result.data), type(result.log), type(result.mask)} == {type(given)}
        assert (rows_of(result.data), rows_of(result.log), rows_of(result.mask)) == (data, log, mask)
        assert result.summary == json.loads((tmp_path / "summary.json").read_text())
    assert result.summary.keys() == polc.Summary.__annotations__.keys()

    stream = scenario.stream(table.to_pylist(), seed=5)
    if pol("explain", example, "in.arrow").stdout.count("a first pass over the whole input is needed"):
        with pytest.raises(polc.ScenarioError, match="pass"):
            next(stream)
    else:
        assert list(stream) == data
        assert unpadded(record._asdict() for record in stream.log) == unpadded(log)


def test_a_stream_of_texts_gives_the_texts_of_a_run_on_the_file(pol, root, tmp_path):
    text = """
        schema { time: time, station: text, temp: float(1), humidity: int }
        key station
        noise(2) on temp when chance(30%)
        offset(90min) on time when chance(10%)
        scale(2) on humidity when temp > 12
        delay(2h) when chance(10%)
    """
    sample = root / "examples/data/weather.csv"
    expected = pol("run", "-e", text, sample, "--log", "log.csv").stdout
    with sample.open() as file:
        stream = polc.Scenario(text).stream(csv.DictReader(file))
        assert list(stream) == list(csv.DictReader(expected.splitlines()))
    _, *log = csv.reader((tmp_path / "log.csv").read_text().splitlines())
    assert [list(map(str, record)) for record in stream.log] == log


@pytest.mark.skipif("POL_DATA" not in os.environ, reason="needs real data")
def test_real_data_in_many_chunks_gets_the_values_that_its_csv_file_gets(pol, root, tmp_path):
    scenario, source = (
        root / "benches/scenarios/three_rules.pol",
        min(Path(os.environ["POL_DATA"]).glob("beijing/*.csv")),
    )
    assert pol("run", scenario, source, "-o", "out.csv").returncode == 0
    frame = pl.read_csv(source, null_values="NA", infer_schema_length=None)
    data = polc.Scenario.load(scenario).run(frame).data
    assert not data.equals(frame)
    assert data.equals(pl.read_csv(tmp_path / "out.csv", null_values="NA", schema=data.schema))


def test_a_diagnostic_has_the_text_that_the_program_prints(pol, tmp_path):
    (tmp_path / "in.csv").write_text("temp\n1\n")
    with pytest.raises(polc.ScenarioError) as raised:
        polc.Scenario("missing on tmep", name="-e").run(pa.table({"temp": [1]}))
    assert str(raised.value) == pol("run", "-e", "missing on tmep", "in.csv").stderr.rstrip()
    [found] = raised.value.diagnostics
    assert (found.file, found.line, found.column, found.help) == ("-e", 1, 12, "did you mean `temp`?")
