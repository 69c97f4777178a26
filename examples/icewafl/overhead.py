"""Experiment 3: how much longer does a run take with a scenario than with no rules at all?"""

import filecmp
import statistics
import sys
import time
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

import pandas as pd
import wearable
from experiment import Experiment
from matplotlib.figure import Figure

BASELINE = "no rules"
SCENARIOS: dict[str, list[str | Path]] = {BASELINE: ["-e", ""], **wearable.SCENARIOS}
# At the paper's size, a run is mostly the program's start.
COPIES = [1, 1000]

# The milliseconds of each run, by scenario.
Timings = dict[str, list[float]]


def lengthened(stream: pd.DataFrame, copies: int) -> pd.DataFrame:
    longer = pd.concat([stream] * copies, ignore_index=True)
    return longer.assign(time=pd.date_range(stream["time"].iloc[0], periods=len(longer), freq=wearable.STEP))


def measure(experiment: Experiment, stream: pd.DataFrame) -> Timings:
    timings: Timings = {name: [] for name in SCENARIOS}
    with TemporaryDirectory(dir=experiment.out) as folder:
        clean, dirty = Path(folder, "clean.csv"), Path(folder, "dirty.csv")
        wearable.write(stream, clean)
        # This round also warms the caches.
        for name, scenario in SCENARIOS.items():
            experiment.run(*scenario, clean, "-o", dirty)
            if filecmp.cmp(clean, dirty, shallow=False) != (name == BASELINE):
                sys.exit(f"{name}: only the baseline should copy its input unchanged")
        # The scenarios take turns, so that a change in the machine's load meets them all.
        for seed in range(experiment.runs):
            for name, scenario in SCENARIOS.items():
                dirty.unlink()
                start = time.perf_counter()
                experiment.run(*scenario, clean, "--seed", str(seed), "-o", dirty)
                timings[name].append(1000 * (time.perf_counter() - start))
    return timings


def summary(by_size: dict[int, Timings]) -> Iterator[list[str]]:
    for rows, timings in by_size.items():
        baseline = statistics.median(timings[BASELINE])
        for name, runs in timings.items():
            low, median, high = statistics.quantiles(runs, method="inclusive")
            added = median - baseline
            overhead = ["", ""] if name == BASELINE else [f"{added / baseline:+.0%}", f"{1000 * added / rows:.2f}"]
            yield [f"{rows:,}", name, f"{median:.1f}", f"{low:.1f} to {high:.1f}", *overhead]


def plot(by_size: dict[int, Timings]) -> Figure:
    figure = Figure(figsize=(8, 2.4), layout="constrained")
    for axes, (rows, timings) in zip(figure.subplots(1, len(by_size), sharey=True), by_size.items(), strict=True):
        axes.boxplot(list(timings.values()), orientation="horizontal")
        axes.set_yticks(range(1, len(timings) + 1), list(timings))
        axes.set(title=f"{rows:,} rows", xlabel="Milliseconds", xlim=0, ylim=(len(timings) + 0.5, 0.5))
    return figure


def main() -> None:
    experiment = Experiment.from_command_line(__doc__, runs=50)
    stream = wearable.load(experiment)
    by_size = {copies * len(stream): measure(experiment, lengthened(stream, copies)) for copies in COPIES}
    header = ["Rows", "Scenario", "Median, ms", "Quartiles", "Overhead", "Added per row, µs"]
    experiment.write_table("overhead", header, summary(by_size))
    experiment.write_plot("overhead", plot(by_size))


if __name__ == "__main__":
    main()
