"""Experiment 2: how do River's forecasts of NO2 bear growing noise and growing scale errors?"""

import math
import statistics
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import pandas as pd
from experiment import HERE, Experiment
from matplotlib.figure import Figure
from river import linear_model, optim, preprocessing, time_series

STATION = "beijing/PRSA_Data_Wanshouxigong_20130301-20170228.csv"
CALENDAR = ["year", "month", "day", "hour"]
WEATHER = ["TEMP", "PRES", "WSPM"]
FAULTS = {"noise": "noisy", "scale": "shrunk"}

# In hours. The paper forecasts once in each period. A stride of 7 meets those hours, and every hour of the day.
HORIZON, PERIOD, STRIDE = 12, 504, 7
LAST_PERIODS = 4
# In µg/m³; about four times the highest reading of the year.
RUNAWAY = 1000


def new_models() -> dict[str, Any]:
    """With the settings that the paper's authors chose for this station."""
    regressor = preprocessing.StandardScaler() | linear_model.LinearRegression(optim.SGD(0.0006))
    return {
        "ARIMA": time_series.SNARIMAX(p=1, d=1, q=0),
        "ARIMAX": time_series.SNARIMAX(p=4, d=0, q=3, regressor=regressor),
        "Holt-Winters": time_series.HoltWinters(alpha=1, beta=0.001, gamma=0.001, seasonality=24),
    }


def last_year(experiment: Experiment) -> pd.DataFrame:
    station = experiment.read(STATION, [*CALENDAR, "NO2", *WEATHER])
    stream = station[["NO2", *WEATHER]].ffill().bfill()
    stream.insert(0, "time", pd.to_datetime(station[CALENDAR]))
    return stream.tail(365 * 24)


def features(stream: pd.DataFrame) -> pd.DataFrame:
    table = stream[WEATHER].copy()
    for name, turns in {"month": stream["time"].dt.month / 12, "hour": stream["time"].dt.hour / 24}.items():
        table[f"sin_{name}"] = (math.tau * turns).map(math.sin)
        table[f"cos_{name}"] = (math.tau * turns).map(math.cos)
    return table


def mean_absolute_error(forecast: list[float], actual: list[float]) -> float:
    return statistics.fmean(abs(a - b) for a, b in zip(forecast, actual, strict=True))


def forecast_errors(stream: pd.DataFrame, clean: pd.DataFrame) -> Iterator[dict[str, str | float]]:
    """Each model learns the stream hour by hour, and forecasts values that it has not seen yet."""
    values, clean_values = stream["NO2"].tolist(), clean["NO2"].tolist()
    for name, model in new_models().items():
        inputs = features(stream).to_dict("records") if name == "ARIMAX" else [{}] * len(values)
        for hour in range(len(values) - HORIZON + 1):
            if hour >= PERIOD and hour % STRIDE == 0:
                ahead = slice(hour, hour + HORIZON)
                forecast = model.forecast(HORIZON, inputs[ahead])
                yield {
                    "model": name,
                    "hour": hour,
                    "polluted": mean_absolute_error(forecast, values[ahead]),
                    "clean": mean_absolute_error(forecast, clean_values[ahead]),
                }
            model.learn_one(values[hour], inputs[hour])


def measure(experiment: Experiment) -> pd.DataFrame:
    """A row for each forecast, with its error against the polluted and against the clean values."""
    clean = last_year(experiment)
    tables = [pd.DataFrame(forecast_errors(clean, clean)).assign(fault="none", seed=0)]
    with TemporaryDirectory() as folder:
        source = Path(folder, "clean.csv")
        clean.to_csv(source, index=False)
        for fault, rule in FAULTS.items():
            for seed, path in enumerate(experiment.pollute(source, HERE / "air_quality.pol", "--only", rule)):
                dirty = pd.read_csv(path, parse_dates=["time"])
                tables.append(pd.DataFrame(forecast_errors(dirty, clean)).assign(fault=fault, seed=seed))
    return pd.concat(tables, ignore_index=True)


def over_seeds(values: pd.Series) -> str:
    return f"{values.mean():.1f}" + (f" ± {values.sem():.1f}" if len(values) > 1 else "")


def summary(errors: pd.DataFrame) -> Iterator[list[str]]:
    """Medians stand beside the paper's mean, which a single runaway forecast would swamp."""
    for (fault, model), every in errors.groupby(["fault", "model"], sort=False):
        as_in_paper = every[every["hour"] % PERIOD == 0].groupby("seed")
        late = every[every["hour"] > every["hour"].max() - LAST_PERIODS * PERIOD].groupby("seed")
        runaways = (every["polluted"] > RUNAWAY).groupby(every["seed"]).sum()
        cells = [as_in_paper["polluted"].mean(), late["polluted"].median(), late["clean"].median()]
        yield [fault, model, *map(over_seeds, cells), f"{runaways.mean():.1f}"]


def plot(errors: pd.DataFrame) -> Figure:
    errors = errors.assign(week=errors["hour"] // PERIOD * 3)
    curve = ["fault", "model", "week"]
    as_in_paper = errors[errors["hour"] % PERIOD == 0].groupby(curve)["polluted"].mean()
    # The last period is cut short.
    every = errors[errors["week"] < errors["week"].max()].groupby(curve)["polluted"].median()
    figure = Figure(figsize=(9, 5.2), layout="constrained")
    top, bottom = figure.subplots(2, len(FAULTS), sharex=True, sharey="row")
    for fault, above, below in zip(FAULTS, top, bottom, strict=True):
        for model in new_models():
            above.plot(as_in_paper[fault, model], ".-", label=model)
            below.plot(every[fault, model] - every["none", model], ".-")
        above.set(title=f"Growing {fault}", yscale="log")
        above.yaxis.set_major_formatter("{x:g}")
        above.set_yticks([10, 30, 100, 300])
        below.set(xlabel="Weeks into the stream")
        below.axhline(0, color="grey", linewidth=0.5)
    top[0].set(ylabel="MAE, µg/m³\n(every 3 weeks)")
    bottom[0].set(ylabel="Rise in median MAE\n(every 7 hours)")
    figure.legend(*top[0].get_legend_handles_labels(), frameon=False, loc="outside lower center", ncols=3)
    return figure


def main() -> None:
    experiment = Experiment.from_command_line(__doc__, runs=10)
    errors = measure(experiment)
    errors.to_csv(experiment.out / "forecasts.csv", index=False, float_format="%.3f")
    header = ["Fault", "Model", "Mean", "Late median", "Late median, against clean", "Runaways"]
    experiment.write_table("forecasts", header, summary(errors))
    experiment.write_plot("forecasts", plot(errors))


if __name__ == "__main__":
    main()
