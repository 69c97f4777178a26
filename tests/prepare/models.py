"""The scores of `pol experiment` against scikit-learn's, on the same real windows."""

import os
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path

import pandas as pd
from real_data import AIR, ROWS, WINDOW, Stream, conclude, read, report, windows
from sklearn.compose import make_column_transformer
from sklearn.ensemble import RandomForestClassifier, RandomForestRegressor
from sklearn.impute import SimpleImputer
from sklearn.metrics import f1_score, mean_squared_error
from sklearn.neighbors import KNeighborsClassifier, KNeighborsRegressor
from sklearn.pipeline import Pipeline, make_pipeline
from sklearn.preprocessing import OneHotEncoder, OrdinalEncoder, StandardScaler

TREES, SEEDS = 50, 3
# KNN has no draws, so only the six decimals of the file part it from its peer.
TOLERANCES = {"knn": 1e-6, "forest": 0.02}


@dataclass(frozen=True)
class Task:
    stream: Stream
    goal: str
    target: str

    @property
    def numbers(self) -> list[str]:
        frame = self.stream.frame.drop(columns=self.target)
        return list(frame.select_dtypes("number"))

    @property
    def texts(self) -> list[str]:
        others = (self.target, *self.numbers)
        return [column for column in self.stream.frame if column not in others]


def tasks() -> list[Task]:
    data = Path(os.environ["POL_DATA"])
    station = read(next(data.glob("beijing/*Nongzhanguan*.csv")))
    air = station[[*AIR, "wd"]][:ROWS].dropna(subset=["wd"])
    level = pd.cut(air["PM2.5"], [0, 35, 115, 1000], labels=["low", "mid", "high"])
    levels = air.assign(level=level).drop(columns=["PM2.5", "PM10"])
    weather, grid = (read(data / f"{n}.csv")[:ROWS] for n in ("neweather", "electrical"))
    return [
        Task(Stream("air quality", air), "predict", "PM2.5"),
        Task(Stream("air quality", levels), "classify", "level"),
        Task(Stream("NEWeather", weather), "classify", "rain"),
        Task(Stream("electrical", grid.drop(columns="stabf")), "predict", "stab"),
        Task(Stream("electrical", grid.drop(columns="stab")), "classify", "stabf"),
    ]


def ours(task: Task, model: str) -> tuple[float, pd.DataFrame]:
    """The mean score after no action, and the polluted rows. The rules draw nothing, so all seeds share those."""
    first, second = (f"`{column}`" for column in task.numbers[:2])
    scenario = f"""
        missing on {first} when mod(@id, 7) == 0
        scale(3) on {second} when mod(@id, 11) == 0
        experiment it {{
          {WINDOW}
          {task.goal} `{task.target}` from all with {model}
        }}
    """
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        task.stream.frame.to_csv(folder / "in.csv", index=False)
        (folder / "it.pol").write_text(scenario)
        for verb, *flags in (
            ["run", "-o", "dirty.csv"],
            ["experiment", "-o", ".", f"--trees={TREES}", f"--repeat={SEEDS}"],
        ):
            command = [sys.argv[1], verb, "-q", "it.pol", "in.csv", *flags]
            subprocess.run(command, cwd=folder, check=True)
        scores = read(folder / "scores.csv").set_index("preparation")["score"]
        return float(scores["no action"]), read(folder / "dirty.csv")


def peer(task: Task, model: str, seed: int) -> Pipeline:
    is_number = task.goal == "predict"
    if model == "knn":
        numbers = make_pipeline(SimpleImputer(), StandardScaler())
        texts = OneHotEncoder(handle_unknown="ignore", sparse_output=False)
        learner = (KNeighborsRegressor if is_number else KNeighborsClassifier)()
    else:
        numbers = SimpleImputer()
        texts = OrdinalEncoder(handle_unknown="use_encoded_value", unknown_value=-1)
        forest = RandomForestRegressor if is_number else RandomForestClassifier
        learner = forest(TREES, random_state=seed)
    features = make_column_transformer((numbers, task.numbers), (texts, task.texts))
    return make_pipeline(features, learner)


def theirs(task: Task, model: str, dirty: pd.DataFrame, seed: int) -> float:
    truths, predictions, means = [], [], []
    for window, _ in windows(dirty):
        cut = len(window) * 67 // 100
        training, test = (part.dropna(subset=[task.target]) for part in (window[:cut], window[cut:]))
        fitted = peer(task, model, seed).fit(training, training[task.target])
        truths += list(test[task.target])
        predictions += list(fitted.predict(test))
        if task.goal == "predict":
            means += [training[task.target].mean()] * len(test)
    if task.goal == "predict":
        return float(1 - mean_squared_error(truths, predictions) / mean_squared_error(truths, means))
    counts = dirty[task.target].value_counts()
    if len(counts) > 2:
        return float(f1_score(truths, predictions, average="macro"))
    return float(f1_score(truths, predictions, pos_label=counts.idxmin()))


def check(task: Task, model: str) -> bool:
    score, dirty = ours(task, model)
    seeds = range(SEEDS if model == "forest" else 1)
    other = sum(theirs(task, model, dirty, seed) for seed in seeds) / len(seeds)
    is_close = abs(score - other) <= TOLERANCES[model]
    return report(task.stream, f"{model} on {task.target}", is_close, f"{score:.6f}, scikit-learn {other:.6f}")


if __name__ == "__main__":
    conclude(check(task, model) for task in tasks() for model in TOLERANCES)
