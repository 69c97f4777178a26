"""`polc.experiment`, and the user's own methods in it."""

import itertools
import os
import runpy
import threading

import numpy as np
import pandas as pd
import polars as pl
import polc
import pyarrow as pa
import pytest
from sklearn.base import BaseEstimator
from sklearn.cluster import KMeans
from sklearn.compose import make_column_transformer
from sklearn.ensemble import IsolationForest, RandomForestRegressor
from sklearn.impute import KNNImputer, SimpleImputer
from sklearn.linear_model import LinearRegression, LogisticRegression
from sklearn.neighbors import KNeighborsRegressor, LocalOutlierFactor
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer, OneHotEncoder, StandardScaler

RANDOM = np.random.default_rng(1)
TABLE = pd.DataFrame({"a": RANDOM.normal(size=90), "b": RANDOM.normal(size=90), "kind": ["p", "q", "r"] * 30})
TABLE["y"] = 2 * TABLE["a"] + TABLE["b"] + (TABLE["kind"] == "q") + RANDOM.normal(0, 0.1, 90)
GAPS = "param $rate = 20%\nmissing on a when chance($rate)\n"
SPIKES = "spike(9) on a when chance(8%)\n"
PREDICT = "experiment e { predict y from a, b with knn }"
KINDS = [lambda frame: frame, pl.from_pandas, pa.table]


def by_name(frame, column):
    return pa.table(frame).to_pandas().set_index("preparation")[column]


@pytest.mark.parametrize("kind", [pd.read_parquet, pl.read_parquet, lambda path: pa.table(pd.read_parquet(path))])
def test_the_frames_hold_the_files_of_the_program(kind, pol, tmp_path):
    text = f"""{GAPS}{SPIKES}prepare p {{ detect iqr on a repair [drop, mean]; fill locf on a }}
        experiment model {{ vary $rate in [10%, 30%]; repeat 2; predict y from all with knn }}
        experiment steps {{ repeat 2 }}"""
    (tmp_path / "it.pol").write_text(text)
    TABLE.to_parquet(tmp_path / "in.parquet")
    printed, table = (
        pol("experiment", "it.pol", "in.parquet", "-o", ".", "--seed", 4).stdout,
        kind(tmp_path / "in.parquet"),
    )
    found = polc.experiment(str(tmp_path / "it.pol"), table, seed=4, report=tmp_path / "page.html")
    assert (str(found), (tmp_path / "page.html").read_bytes().decode()) == (printed, found.page)
    for name in ["scores", "runs", "detectors", "detector_runs", "repairs", "repair_runs"]:
        assert type(getattr(found, name)) is type(table)
        ours, theirs = pa.table(getattr(found, name)).to_pandas(), pd.read_csv(tmp_path / f"{name}.csv")
        assert len(ours) > 0 and list(ours.columns.drop("value")) == list(theirs.columns)
        figures = ours.drop(columns="value").select_dtypes("number")
        np.testing.assert_allclose(figures.to_numpy(float), theirs[figures.columns].to_numpy(float), atol=1e-6)
    assert sorted(set(by_name(found.scores, "value"))) == [0.1, 0.3]


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("task", ["predict y from a, b", "forecast a from a, b"])
@pytest.mark.filterwarnings("ignore:.*no better than the naive guess")
def test_the_same_model_and_imputer_from_scikit_learn_score_as_ours_do(kind, task):
    text = f"{GAPS}prepare ours {{ fill set(0) on a }}\nexperiment e {{ repeat 2; {task} with knn }}"
    model, zero = (
        make_pipeline(StandardScaler(), KNeighborsRegressor()),
        SimpleImputer(strategy="constant", fill_value=0),
    )
    ours = by_name(polc.experiment(text, kind(TABLE)).scores, "rmse")
    theirs = by_name(polc.experiment(text, kind(TABLE), model=model, imputers=zero).scores, "rmse")
    assert dict(theirs) == pytest.approx({**ours, "SimpleImputer": ours["ours"]})
    assert ours["ours"] != ours["no action"] and not hasattr(zero, "statistics_")


def test_a_model_gets_indicators_or_the_features_as_they_are():
    text = GAPS + "experiment e { predict y from all }"
    encoded = by_name(polc.experiment(text, TABLE, model=LinearRegression()).scores, "rmse")
    steps = make_column_transformer((OneHotEncoder(), ["kind"]), (SimpleImputer(), ["a", "b"]))
    raw = polc.experiment(text, TABLE, model=make_pipeline(steps, LinearRegression()), encode=False)
    assert dict(by_name(raw.scores, "rmse")) == pytest.approx(dict(encoded))
    assert encoded["clean data"] < 0.15 < encoded["no action"]


def test_labels_may_be_texts_and_a_categorical_may_be_polluted():
    table = TABLE.assign(sign=pd.Categorical(np.where(TABLE["a"] > 0, "up", "down")))
    text = "relabel on sign when chance(90%)\nexperiment e { classify sign from a; pollute training }"
    scores = by_name(polc.experiment(text, table, model=LogisticRegression()).scores, "full_score")
    assert scores["clean data"] > 0.9 and scores["no action"] < 0.5
    with pytest.raises(polc.MethodError, match="which is no label\n help: `classify` needs a classifier"):
        polc.experiment(text, table, model=LinearRegression())


def test_a_random_state_that_is_left_open_follows_the_seed():
    def clean_score(seed, **settings):
        model = RandomForestRegressor(3, **settings)
        return polc.experiment(GAPS + PREDICT, TABLE, model=model, seed=seed).scores["score"][0]

    assert clean_score(1) == clean_score(1) != clean_score(2)
    assert clean_score(1, random_state=0) == clean_score(2, random_state=0)


class Backfill(BaseEstimator):
    def fit(self, frame):
        return self

    def transform(self, frame):
        return frame.bfill()


@pytest.mark.parametrize(
    "imputer", [pd.DataFrame.bfill, Backfill(), make_pipeline(FunctionTransformer(pd.DataFrame.bfill))]
)
@pytest.mark.filterwarnings("ignore:.*no better than the naive guess")
def test_no_imputer_reads_the_future_of_a_test_row(imputer):
    noise = np.random.default_rng(2).normal(size=151)
    table = pd.DataFrame({"now": noise[:-1], "next": noise[1:]})

    def score(entry):
        text = f"missing on now when mod(@id, 2) == 1\nexperiment e {{ predict next from now; {entry} }}"
        found = polc.experiment(text, table, model=LinearRegression(), imputers={"it": imputer}, columns="now")
        return by_name(found.scores, "full_score")["it"]

    assert score("") < 0.05 and score("lookahead") > 0.15


def test_a_method_sees_one_key_no_target_and_nothing_after_the_row_that_it_judges():
    times = pd.date_range("2024-01-01", periods=90, freq="h")
    seen = []

    def spy(frame):
        seen.append((list(frame.columns), list(times.get_indexer(frame.index)), threading.current_thread()))
        return frame["a"] > 5

    polc.experiment(f"key kind\n{SPIKES}{PREDICT}", TABLE.assign(time=times), detectors=spy)
    expected = [list(range(key, end, 3)) for key in range(3) for end in range(60, 91, 3)]
    assert seen == [(["a", "b"], rows, threading.current_thread()) for rows in expected]


class Distance:
    """In the manner of PyOD."""

    def fit(self, frame):
        self.decision_scores_ = self.decision_function(frame)
        self.labels_ = self.predict(frame)

    def decision_function(self, frame):
        return np.abs(np.asarray(frame)[:, 0])

    def predict(self, frame):
        return (self.decision_function(frame) > 4).astype(int)


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("block", ["experiment e {}", PREDICT])
def test_detectors_of_every_style_rank_spikes_first(kind, block):
    detectors = {
        "forest": IsolationForest(n_estimators=20),
        "lof": make_pipeline(StandardScaler(), LocalOutlierFactor(novelty=True)),
        "plain lof": LocalOutlierFactor(),
        "pyod": Distance(),
        "flags": lambda frame: np.abs(np.asarray(frame)) > 4,
        "scores": lambda frame: np.abs(np.asarray(frame)),
        "both": lambda frame: (np.abs(np.asarray(frame["a"])), np.abs(np.asarray(frame["a"])) > 4),
    }
    text = f"{SPIKES}missing on b when chance(10%)\n{block}"
    found = polc.experiment(text, kind(TABLE), detectors=detectors, columns=["a", "b"]).detectors
    assert by_name(found, "auc_roc").min() > 0.9
    f1 = by_name(found, "f1")
    assert list(f1[["pyod", "flags", "both"]]) == [1, 1, 1] and np.isnan(f1["scores"]) and f1["plain lof"] > 0.5


def test_our_repairs_and_the_users_imputers_follow_the_users_detector():
    text = f"{SPIKES}prepare ours {{ detect iqr(2.5) on a repair [interpolate, drop, set(0)] }}\nexperiment e {{}}"
    found = polc.experiment(
        text,
        TABLE,
        detectors={"far": lambda frame: frame.abs() > 4},
        imputers={"zero": lambda frame: frame.fillna(0)[["b", "a"]]},
        repairs=["interpolate", "drop", "zero"],
        columns=["a", "b"],
    )
    left = by_name(found.repairs, "error_left")
    for theirs, ours in [("interpolate", "interpolate"), ("drop", "drop"), ("zero", "set(0)")]:
        assert left[f"far/{theirs}"] == left[f"ours/{ours}"] < 0.5
    assert left["zero"] == 1


def test_an_imputer_is_graded_as_polc_score_grades_it():
    def smooth(frame):
        return frame.rolling(3, min_periods=1).mean()

    text = f"{GAPS}missing on b\nexperiment e {{}}"
    found = polc.experiment(text, TABLE, imputers=[smooth, KNNImputer()]).repairs.set_index("preparation")
    result = polc.Scenario(text).run(TABLE)
    filled = {
        "smooth": smooth(result.data[["a", "b", "y"]]),
        "KNNImputer": KNNImputer().set_output(transform="pandas").fit_transform(result.data[["a", "y"]]),
    }
    for name, columns in filled.items():
        expected = polc.score(result, repaired=result.data.assign(**columns))["repair"]
        for figure in ["mae", "rmse", "unmended", "harmed"]:
            assert found.loc[name, figure] == pytest.approx(expected[figure]), (name, figure)
    assert found.loc["smooth", "harmed"] > 0.5 and found.loc["KNNImputer", "harmed"] == 0


def test_an_exception_names_the_level_and_the_seed():
    calls = itertools.count(1)

    def fragile(frame):
        return frame.fillna(1 / (next(calls) - 4))

    text = GAPS + "experiment e { vary $rate in [10%, 30%]; repeat 2 }"
    message = r"the imputer `fragile` failed in `e` at \$rate = 30%, with seed 8, on rows 1 to 90: ZeroDivisionError"
    with pytest.raises(polc.MethodError, match=message) as raised:
        polc.experiment(text, TABLE, imputers=fragile, seed=7)
    assert (raised.value.level, raised.value.seed, type(raised.value.__cause__)) == ("30%", 8, ZeroDivisionError)
    with pytest.raises(polc.MethodError, match="`LogisticRegression` failed in `e` on the clean data, with seed 0"):
        polc.experiment(GAPS + PREDICT, TABLE, model=LogisticRegression())


@pytest.mark.parametrize(
    ("arguments", "error", "message"),
    [
        ({"imputers": pd.DataFrame.dropna}, polc.MethodError, r"wrong shape: \d+ rows of 3 columns, for 90 rows of 3"),
        ({"imputers": lambda frame: frame["a"]}, polc.MethodError, "wrong shape: 90 rows of 1 column"),
        ({"imputers": lambda frame: None}, polc.MethodError, "it returned None"),
        ({"imputers": lambda frame: frame.fillna(np.inf)}, polc.MethodError, "it gave inf for row"),
        ({"imputers": lambda frame: frame.sort_values("b")}, polc.MethodError, "the rows in another order"),
        ({"detectors": lambda frame: np.zeros(89)}, polc.MethodError, "wrong shape: 89 rows of 1 column"),
        ({"detectors": lambda frame: np.zeros((90, 3, 1))}, polc.MethodError, r"wrong shape: \(90, 3, 1\)"),
        ({"detectors": lambda frame: frame.diff(), "columns": "b"}, polc.MethodError, "its score of row 1 is NaN"),
        ({"detectors": lambda frame: np.full(90, -1)}, polc.MethodError, "`labels == -1`"),
        ({"detectors": pd.DataFrame.abs, "repairs": "drop"}, polc.ScenarioError, "`abs` gives only scores"),
        ({"detectors": pd.DataFrame.abs, "repairs": "lcof"}, polc.ScenarioError, "did you mean `locf`"),
        ({"imputers": [KNNImputer(), KNNImputer(n_neighbors=1)]}, polc.ScenarioError, "two results called"),
        ({"imputers": KNNImputer(), "columns": "kind"}, polc.ScenarioError, "`kind`, which is no column of numbers"),
        ({"model": LinearRegression()}, polc.ScenarioError, "does not say what it is to learn"),
        ({"imputers": KNNImputer}, TypeError, r"pass an object, as in KNNImputer\(\)"),
        ({"detectors": KMeans(3)}, polc.MethodError, "neither scores nor flags"),
        ({"detectors": "lof"}, TypeError, "ours go in a `prepare` block"),
        ({"repeat": 0}, ValueError, "repeat is from 1"),
        ({}, polc.Error, "no detector or repair to grade"),
    ],
)
def test_bad_input_is_named(arguments, error, message):
    with pytest.raises(error, match=message):
        polc.experiment(GAPS + "experiment e {}", TABLE, **arguments)


def test_progress_rises_to_the_whole_and_an_interrupt_passes_through(monkeypatch, capsys):
    text, shares = GAPS + "experiment e { repeat 4 }", []
    polc.experiment(text, TABLE, imputers=pd.DataFrame.ffill, progress=shares.append)
    assert shares == sorted(shares) and shares[-1] == 1 and len(set(shares)) > 3

    monkeypatch.setattr(polc._experiment._ProgressLine, "_PATIENCE", 0)
    for progress in (True, False):
        polc.experiment(text, TABLE, imputers=pd.DataFrame.ffill, progress=progress)
        assert capsys.readouterr().err.endswith("experiment: 100%\n") == progress

    def interrupted(frame):
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        polc.experiment(text, TABLE, imputers=interrupted)


@pytest.mark.parametrize("page", ["guides/detectors.md", "guides/imputers.md", "reference/own-methods.md"])
def test_the_manual_prints_what_it_shows(page, root, tmp_path, monkeypatch, capsys):
    blocks = [block.split("\n", 1) for block in (root / "docs" / page).read_text().split("```")[1::2]]
    code, shown = ("".join(text for kind, text in blocks if kind == wanted) for wanted in ["python", "text"])
    os.symlink(root / "examples", tmp_path / "examples")
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("MPLBACKEND", "agg")
    (tmp_path / "page.py").write_text(code)
    runpy.run_path("page.py")
    assert capsys.readouterr().out == shown
    if page.startswith("guides"):
        assert len(code.splitlines()) < 30
        assert [plot.read_bytes()[:4] for plot in tmp_path.glob("*.png")] == [b"\x89PNG"]
