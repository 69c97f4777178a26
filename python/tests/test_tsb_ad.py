"""The measures beside TSB-AD's, which `pip install --no-deps TSB-AD` installs."""

import json

import numpy as np
import pandas as pd
import polc
import pytest

theirs = pytest.importorskip("TSB_AD.evaluation.basic_metrics")
# It has such docstrings.
pytestmark = pytest.mark.filterwarnings("ignore:.*invalid escape sequence")
GRADER = theirs.basic_metricor()


def their_areas(labels, scores, buffer):
    volumes = theirs.generate_curve(labels, scores, buffer)[-2:]
    figures = GRADER.metric_ROC(labels, scores), GRADER.metric_PR(labels, scores), *volumes
    return dict(zip(["auc_roc", "auc_pr", "vus_roc", "vus_pr"], figures))


def assert_agree(ours, expected):
    assert {name: ours[name] for name in expected} == pytest.approx(expected, abs=1e-9)


def series(seed):
    """Points and ranges, near each other and far apart, and at the ends."""
    random = np.random.default_rng(seed)
    labels = np.zeros([7, 60, 249, 250, 499, 1500][seed % 6], dtype=int)
    for start in random.integers(len(labels), size=random.integers(1, 9)):
        labels[start : start + random.choice([1, 1, 2, 5, 30])] = 1
    labels[[0, -1]] |= random.random(2) < 0.3
    labels[[2, 3]] = 1, 0
    scores = np.roll(labels, random.integers(-3, 4)) * random.random(len(labels)) + random.normal(0, 0.3, len(labels))
    return labels, scores.round(random.choice([0, 1, 9]))


def polluted(labels):
    return polc.Scenario("missing on x when label == 1").run(pd.DataFrame({"x": 1.0, "label": labels}))


@pytest.mark.parametrize("seed", range(36))
def test_scores(seed):
    (labels, scores), buffer = series(seed), 100 if seed == 5 else [0, 1, 2, 7, 20][seed % 5]
    assert_agree(polc.score(polluted(labels), scores=scores, buffer=buffer), their_areas(labels, scores, buffer))


@pytest.mark.parametrize("seed", range(60))
def test_flags(seed):
    labels, scores = series(seed)
    flags = (scores > np.quantile(scores, [0.5, 0.9, 0.99][seed // 6 % 3])).astype(int)
    flags[[4, 5]] = 1, 0
    expected = {
        "range_f1": GRADER.metric_RF1(labels, scores, preds=flags),
        "affiliation_f1": GRADER.metric_Affiliation(labels, scores, preds=flags),
    }
    assert_agree(polc.score(polluted(labels), flags=flags)["rows"], expected)


def test_the_program_on_the_episodes_of_two_keys_and_for_each_rule(pol, root, tmp_path):
    rules = (
        "key station; stuck: freeze on humidity when chance(3%) for 9 rows; spikes: spike(8) on temp when chance(3%)"
    )
    outputs = ["-o", "dirty.csv", "--log", "log.csv", "--episodes", "episodes.csv"]
    assert pol("run", "-e", rules, root / "examples/data/weather.csv", *outputs).returncode == 0
    dirty, log, episodes = (pd.read_csv(tmp_path / name) for name in outputs[1::2])
    dirty.index = pd.RangeIndex(1, len(dirty) + 1, name="row")
    dirty["score"] = dirty.groupby("station")["temp"].diff().abs().fillna(0)
    dirty["score"].to_csv(tmp_path / "scores.csv")
    for rule in ("stuck", "spikes"):
        dirty[rule] = dirty.index.isin(log["row"][log["rule"] == rule])
    logged = dirty["stuck"].sum()
    for episode in episodes.itertuples():
        dirty["stuck"] |= (dirty["station"] == episode.key) & dirty.index.isin(
            range(episode.first_row, episode.last_row + 1)
        )
    assert dirty["stuck"].sum() > logged, "no episode has a row that kept its value"

    flags = ["--log", "log.csv", "--data", "dirty.csv", "--episodes", "episodes.csv", "--scores", "scores.csv"]
    ours = json.loads(pol("score", *flags, "--buffer", 10, "--format", "json").stdout)
    dirty = pd.concat(rows for _, rows in dirty.groupby("station", sort=False))
    is_dirty = dirty["stuck"] | dirty["spikes"]
    assert_agree(ours, their_areas(is_dirty.to_numpy(int), dirty["score"].to_numpy(), 10))
    for rule in ("stuck", "spikes"):
        rows = dirty[dirty[rule] | ~is_dirty]
        assert_agree(ours["rules"][rule], their_areas(rows[rule].to_numpy(int), rows["score"].to_numpy(), 10))
