"""`polc.score`."""

import json

import numpy as np
import pandas as pd
import polars as pl
import polc
import pyarrow as pa
import pytest

CLEAN = {"n": [1, 2, 3, 4, 5, 6], "x": [1.5, 2.5, 3.5, 4.5, 5.5, 6.5]}
RULES = "gaps: missing on x when n in [2, 3]; big: scale(10) on x when n == 5"
SCORES = [0.1, 0.9, 0.3, 0.4, 0.8, 0.2]


@pytest.fixture
def result():
    return polc.Scenario(RULES).run(pd.DataFrame(CLEAN))


@pytest.mark.parametrize("kind", [pd.DataFrame, pl.DataFrame, pa.table])
def test_it_gives_what_the_program_does(kind, pol, tmp_path):
    repaired = {"n": CLEAN["n"], "x": [1.5, 2.0, None, 4.0, 5.5, 6.5]}
    files = {"in": CLEAN, "scores": {"score": SCORES}, "found": {"row": [2, 4]}, "repaired": repaired}
    for name, columns in files.items():
        pd.DataFrame(columns).to_csv(tmp_path / f"{name}.csv", index=False)
    pol("run", "-e", RULES, "in.csv", "-o", "data.csv", "--log", "log.csv")
    flags = [word for name in ["log", "data", "scores", "found", "repaired"] for word in (f"--{name}", f"{name}.csv")]
    expected = json.loads(pol("score", *flags, "--buffer", 2, "--format", "json").stdout)
    assert (expected["auc_roc"], expected["rows"]["recall"], expected["repair"]["mae"]) == (8 / 9, 1 / 3, 0.25)

    result, options = polc.Scenario(RULES).run(kind(CLEAN)), {"buffer": 2, "repaired": kind(repaired)}
    assert polc.score(result, scores=SCORES, flags=[0, 1, 0, 1, 0, 0], **options) == expected
    assert polc.score(result, scores=kind(files["scores"]), flags=kind(files["found"]), **options) == expected
    paths = {name: tmp_path / f"{name}.csv" for name in ["data", "scores", "repaired"]}
    assert polc.score(tmp_path / "log.csv", flags=tmp_path / "found.csv", buffer=2, **paths) == expected


def test_numbers_come_in_any_container(result):
    expected = polc.score(result, scores=SCORES, flags=[score > 0.5 for score in SCORES])
    for kind in [np.array, pd.Series, pl.Series, pa.array, tuple, iter, lambda values: np.array(values)[:, None]]:
        assert polc.score(result, scores=kind(SCORES), flags=kind([score > 0.5 for score in SCORES])) == expected


def test_a_frame_of_one_column_is_scores_and_one_of_bools_is_a_mask(result):
    frame = result.data.rename_axis("position")
    assert polc.score(result, scores=frame[["n"]]) == polc.score(result, scores=CLEAN["n"])
    assert polc.score(result, flags=frame > 5.9)["cells"]["precision"] == 1 / 3


def test_the_cells_of_an_array_are_all_that_is_graded():
    clean = np.arange(24.0).reshape(2, 4, 3)
    repair = polc.score(polc.Scenario("missing on x1").run(clean), repaired=clean + 1)["repair"]
    assert [repair[name] for name in ("changed", "mae", "clean", "harmed")] == [8, 1, 16, 1]


def test_the_mask_and_the_clean_table_are_perfect(result):
    found = polc.score(result, flags=result.mask, repaired=pd.DataFrame(CLEAN).to_numpy(np.float32))
    assert [found["cells"]["f1"], found["rows"]["affiliation_f1"], found["repair"]["restored"]] == [1, 1, 1]
    assert [found["repair"]["mae"], found["repair"]["harmed"]] == [0, 0]


def test_what_our_own_cleaning_gives_is_graded_as_it_is(result):
    cleaned = polc.Scenario("prepare p { require x < 50; fill interpolate on x }").clean(result.data)
    found = polc.score(result, flags=cleaned, repaired=cleaned, by="n")
    assert (found["rows"]["hits"], found["repair"]["dropped_rows"], found["repair"]["restored"]) == (1, 1, 2 / 3)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"scores": SCORES[:5]}, "`scores`: too few scores: 5 scores for 6 rows"),
        ({"scores": [0, 1, np.nan, None, 1, 1]}, "the score of row 3 is NaN or missing, as are 1 more"),
        ({"scores": np.zeros((6, 2))}, r"`scores` has the wrong shape: \(6, 2\)"),
        ({"scores": ["low"] * 6}, "row 1 has 'low', which is no number"),
        ({"flags": [1, -1, 1, 1, 1, 1]}, "that of row 2 is -1\n help: scikit-learn's outliers"),
        ({"flags": [0, 1, 0, 0, 0, 0, 0]}, "`data` has 6 rows, and `flags` has 7"),
        ({"repaired": np.zeros((6, 1))}, r"`repaired` has the wrong shape: \(6, 1\), and the data has \(6, 2\)"),
        ({"repaired": pd.DataFrame(CLEAN)[:4]}, "`repaired` has 4 rows, and `data` has 6 rows\n.*with `by`"),
        ({"scores": SCORES, "key": "m"}, "`key` names `m`, and `data` has no such column"),
    ],
)
def test_bad_input_is_named(result, arguments, message):
    with pytest.raises(polc.DataError, match=message):
        polc.score(result, **arguments)


def test_wrong_calls_are_refused(result):
    with pytest.raises(TypeError, match="nothing to grade"):
        polc.score(result)
    with pytest.raises(ValueError, match="buffer is from 0 to 10000 rows, not -1"):
        polc.score(result, scores=SCORES, buffer=-1)
