"""The thesis's data, as clean tables in which the column to predict is named `target`."""

import os
import sys
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import pandas as pd

AIR_NUMBERS = ["PM2.5", "PM10", "SO2", "NO2", "CO", "O3", "TEMP", "PRES", "DEWP", "RAIN", "WSPM"]
# Of 10,000 independent states. A model on all of them would take most of the study's time.
ELECTRICAL_ROWS = 3000


@dataclass(frozen=True)
class Dataset:
    name: str
    load: Callable[[], pd.DataFrame]
    task: str
    is_table: bool = False

    def write(self, folder: Path) -> Path:
        path = folder / f"{self.name}.csv"
        self.load().to_csv(path, index=False)
        return path


def read(name: str) -> pd.DataFrame:
    folder = os.environ.get("POL_DATA")
    if not folder:
        sys.exit("set POL_DATA to the folder of the data; docs/studies/thesis.md describes it")
    try:
        return pd.read_csv(Path(folder) / name)
    except (OSError, ValueError) as error:
        sys.exit(f"cannot read {Path(folder) / name}: {error}")


def station(name: str) -> pd.DataFrame:
    published = read(f"beijing/PRSA_Data_{name}_20130301-20170228.csv")
    table = published[AIR_NUMBERS].interpolate(limit_direction="both").round(1)
    return table.assign(wd=published["wd"].ffill().bfill()).rename(columns={"PM2.5": "target"})


def air() -> pd.DataFrame:
    stations = [station(name).assign(station=name) for name in ["Nongzhanguan", "Wanshouxigong"]]
    return pd.concat(stations).sort_index(kind="stable")


def neweather() -> pd.DataFrame:
    return read("neweather.csv").rename(columns={"rain": "target"})


def electrical(target: str, other: str) -> pd.DataFrame:
    # The label is the sign of the number, so each would give the other away.
    table = read("electrical.csv")[:ELECTRICAL_ROWS].assign(stabf=lambda it: (it["stabf"] == "unstable").astype(int))
    return table.drop(columns=other).rename(columns={target: "target"})


DATASETS = [
    Dataset("air", air, "regression"),
    Dataset("neweather", neweather, "classification"),
    Dataset("electrical_stab", lambda: electrical("stab", "stabf"), "regression", is_table=True),
    Dataset("electrical_stabf", lambda: electrical("stabf", "stab"), "classification", is_table=True),
]
