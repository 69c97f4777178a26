"""Experiment 1: does Great Expectations find as many errors as the scenarios should make?"""

import os
import statistics
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import expected
import great_expectations as gx
import great_expectations.expectations as gxe
import pandas as pd
import wearable
from experiment import Experiment
from great_expectations.expectations.row_conditions import Column
from matplotlib.figure import Figure

CHECKS = {
    "daily_gaps": {"distance is null": gxe.ExpectColumnValuesToNotBeNull(column="distance")},
    "software_update": {
        "bpm is 0": gxe.ExpectMulticolumnSumToEqual(
            column_list=["active_minutes", "distance", "steps"], sum_total=0, row_condition=Column("bpm") == 0
        ),
        "bpm is null": gxe.ExpectColumnValuesToNotBeNull(column="bpm"),
        "distance in cm": gxe.ExpectColumnPairValuesAToBeGreaterThanB(
            column_A="steps", column_B="distance", or_equal=True
        ),
        "calories rounded": gxe.ExpectColumnValuesToMatchRegex(column="calories", regex=r"\.\d{3,}$"),
    },
    "bad_network": {"row is late": gxe.ExpectColumnValuesToBeIncreasing(column="time", strictly=True)},
}
TOLERATED_STANDARD_ERRORS = 4
# With fewer, the standard error is itself too uncertain to judge by.
RUNS_FOR_A_VERDICT = 20

# For each seed, the rows that fail a check.
Findings = list[pd.DataFrame]


def find_errors(experiment: Experiment, clean: Path) -> dict[str, Findings]:
    os.environ["GX_ANALYTICS_ENABLED"] = "false"
    context = gx.get_context(mode="ephemeral")
    context.variables.progress_bars = {"globally": False}
    asset = context.data_sources.add_pandas("pol").add_dataframe_asset("wearable")
    batches = asset.add_batch_definition_whole_dataframe("stream")
    found: dict[str, Findings] = {}
    for scenario, checks in CHECKS.items():
        for path in experiment.pollute(clean, *wearable.SCENARIOS[scenario]):
            dirty = pd.read_csv(path, parse_dates=["time"], dtype={"calories": str})
            batch = batches.get_batch({"dataframe": dirty})
            for name, check in checks.items():
                result = batch.validate(check, result_format="COMPLETE").result
                found.setdefault(name, []).append(dirty.loc[result["unexpected_index_list"]])
    return found


def plot_gaps(clean: pd.DataFrame, found: Findings) -> Figure:
    hours = pd.concat(found)["time"].dt.hour.value_counts().reindex(range(24), fill_value=0)
    figure = Figure(figsize=(7, 2.8), layout="constrained")
    axes = figure.subplots()
    axes.bar(range(24), hours / len(found), color="#9ecae1", label=f"Found, mean of {len(found)} seeds")
    axes.plot(range(24), expected.gaps_by_hour(clean), "k.-", linewidth=1, label="Expected")
    axes.set(xlabel="Hour of the day", ylabel="Missing distances", xticks=range(0, 24, 3))
    axes.legend(frameon=False, loc="upper center")
    return figure


def main() -> None:
    experiment = Experiment.from_command_line(__doc__, runs=50)
    clean = wearable.load(experiment)
    with TemporaryDirectory() as folder:
        wearable.write(clean, Path(folder, "clean.csv"))
        found = find_errors(experiment, Path(folder, "clean.csv"))

    rows, disagreeing = [], []
    for name, counts in expected.counts(clean).items():
        sizes = [len(failing) for failing in found[name]]
        mean, error = statistics.fmean(sizes), statistics.stdev(sizes) / len(sizes) ** 0.5
        figures = (counts.injected, counts.hidden, counts.already, counts.to_find)
        rows.append([name, *(f"{round(figure, 2):g}" for figure in figures), f"{mean:.2f} ± {error:.2f}"])
        if abs(mean - counts.to_find) > TOLERATED_STANDARD_ERRORS * error:
            disagreeing.append(name)
    experiment.write_table("quality", ["Error", "Injected", "Hidden", "Already there", "Expected", "Found"], rows)
    experiment.write_plot("daily_gaps", plot_gaps(clean, found["distance is null"]))
    if disagreeing and experiment.runs >= RUNS_FOR_A_VERDICT:
        sys.exit(f"more than {TOLERATED_STANDARD_ERRORS} standard errors from expected: {', '.join(disagreeing)}")


if __name__ == "__main__":
    main()
