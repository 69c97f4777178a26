"""A stand-in for the paper's wearable stream, made from public Fitbit data, and the scenarios that pollute it."""

import sys
from pathlib import Path

import pandas as pd
from experiment import HERE, Experiment

STEP = pd.Timedelta(minutes=15)
# The paper's stream spans 264.75 hours.
ROWS = 1060
KM_PER_STEP = 0.00076
INSTALLED = "2016-04-14"

SCENARIOS: dict[str, list[str | Path]] = {
    "daily_gaps": [HERE.parent / "daily_gaps.pol"],
    "software_update": [HERE.parent / "software_update.pol", "--set", f"installed={INSTALLED}"],
    "bad_network": [HERE.parent / "bad_network.pol"],
}


def load(experiment: Experiment) -> pd.DataFrame:
    quarters = experiment.read("wearable/fitbit_15min.csv", ["Time", "BPM", "Steps", "ActiveMinutes"]).head(ROWS)
    hours = experiment.read("wearable/fitbit_hourly.csv", ["Time", "CaloriesBurned"])
    time = pd.to_datetime(quarters["Time"])
    hour = time.dt.floor("h")
    calories = hour.map(hours["CaloriesBurned"].set_axis(pd.to_datetime(hours["Time"])))
    # An active minute counts twice when an hour's calories are shared among its quarters.
    effort = 15 + quarters["ActiveMinutes"]
    stream = pd.DataFrame(
        {
            "time": time,
            # The paper's tracker reports 0 when it is not worn.
            "bpm": quarters["BPM"].fillna(0).round().astype(int),
            "steps": quarters["Steps"],
            "active_minutes": quarters["ActiveMinutes"],
            "distance": (quarters["Steps"] * KM_PER_STEP).round(3),
            "calories": (calories * effort / effort.groupby(hour).transform("sum")).round(4),
        }
    )
    if len(stream) < ROWS or stream.isna().any(axis=None) or (time.diff().dropna() != STEP).any():
        sys.exit(f"{experiment.data / 'wearable'} must begin with {ROWS} complete quarter hours in a row")
    return stream


def write(stream: pd.DataFrame, path: Path) -> None:
    stream.to_csv(path, index=False, float_format="%.4f", date_format="%Y-%m-%dT%H:%M:%S")
