"""Grades detectors on what technicians removed from a river's readings: `sensor_faults.py POL FOLDER [SITE…]`.

FOLDER has the Logan River Observatory's files from pyhydroqc. A reading counts as a fault if its `_cor` cell is -9999.
"""

import subprocess
import sys
import tempfile
import warnings
from collections.abc import Callable
from functools import reduce
from pathlib import Path

import pandas as pd
from saqc import SaQC

COLUMNS = ["cond", "ph", "do"]
STEPS = ["zscore", "iqr", "hampel", "lof", "isolation_forest", "half_space_trees", "flatline", "sentinel", "jump"]
TOGETHER = [["sentinel", "flatline"], ["sentinel", "flatline", "jump"]]

# Each test gets the column's name and its median step. The settings were chosen on the four other sites.
Test = Callable[[SaQC, str, float], SaQC]
TESTS: dict[str, Test] = {
    "flagConstants": lambda qc, name, _: qc.flagConstants(name, thresh=0, window=96, min_periods=96),
    "flagRange": lambda qc, name, _: qc.flagRange(name, min=0.001, max=7998),
    "flagOffset": lambda qc, name, step: qc.flagOffset(name, thresh=20 * step, tolerance=20 * step, window="1D"),
    "flagUniLOF": lambda qc, name, _: qc.flagUniLOF(name),
}


def by_pol(pol: str, path: Path, readings: pd.DataFrame, detectors: list[str]) -> pd.DataFrame:
    steps = "; ".join(f"detect {detector} on {', '.join(COLUMNS)}" for detector in detectors)
    with tempfile.TemporaryDirectory() as folder:
        found = Path(folder, "found.csv")
        subprocess.run([pol, "clean", "-q", "-e", steps, path, "--found", found], stdout=subprocess.DEVNULL, check=True)
        cells = pd.read_csv(found)
    flags = pd.DataFrame(False, readings.index, COLUMNS)
    for at, name in enumerate(COLUMNS):
        flags.iloc[cells["row"][cells["column"].isna() | (cells["column"] == name)] - 1, at] = True
    return flags


def by_saqc(readings: pd.DataFrame, test: Test) -> pd.DataFrame:
    def flags(name: str) -> pd.Series:
        steps = readings[name].diff().abs()
        return test(SaQC(readings[[name]]), name, steps[steps > 0].median()).flags[name] > 0

    return pd.DataFrame({name: flags(name) for name in COLUMNS})


def report(method: str, flags: pd.DataFrame, removed: pd.DataFrame) -> None:
    hits, flagged, faults = (int(cells.to_numpy().sum()) for cells in (flags & removed, flags, removed))
    precision, recall, f1 = (hits / max(flagged, 1), hits / faults, 2 * hits / (flagged + faults))
    print(f"| {method} | {flagged:,} | {precision:.1%} | {recall:.1%} | {f1:.2f} |")


def main() -> None:
    pol, folder, *sites = sys.argv[1:]
    warnings.simplefilter("ignore")
    for site in sites or ["MainStreet"]:
        path = Path(folder, f"{site}2019.csv")
        readings = pd.read_csv(path, parse_dates=["datetime"], index_col="datetime")
        removed = pd.DataFrame({name: readings[f"{name}_cor"] == -9999 for name in COLUMNS})
        print(f"\n{site}: {removed.to_numpy().sum():,} of {removed.size:,} readings were removed\n")
        print("| Method | Flagged | Precision | Recall | F1 |\n|---|---|---|---|---|")
        for detectors in [[step] for step in STEPS] + TOGETHER:
            report(", ".join(f"`{name}`" for name in detectors), by_pol(pol, path, readings, detectors), removed)
        flags = {name: by_saqc(readings, test) for name, test in TESTS.items()}
        for name, own in flags.items():
            report(f"SaQC `{name}`", own, removed)
        for count in (2, 3):
            names = list(flags)[:count]
            together = reduce(pd.DataFrame.__or__, (flags[name] for name in names))
            report("SaQC " + ", ".join(f"`{name}`" for name in names), together, removed)


if __name__ == "__main__":
    main()
