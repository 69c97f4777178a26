"""Judges `pol suggest` on a station that is not in its knowledge base, and writes the table in the docs."""

import json
from pathlib import Path

import pandas as pd
from datasets import Dataset, station
from workshop import HERE, MODELS, Workshop, markdown, publish

STATION = Dataset("dingling", lambda: station("Dingling"), "regression")
SCENARIOS = {"Nulls": "nulls.pol", "Outliers": "outliers.pol", "Both": "mixed.pol"}
# The knowledge base has neither of these rates, and the judging runs do not use this seed.
RATES = ["5%", "25%"]
SEED = "100"


def judge(workshop: Workshop, clean: Path, scenario: Path, rate: str, model: str) -> list[str]:
    folder = workshop.out / STATION.name / model / f"{scenario.stem}-{rate.rstrip('%')}"
    folder.mkdir(parents=True, exist_ok=True)
    dirty, level = folder / "dirty.csv", f"--set=rate={rate}"
    workshop.pol("run", scenario, clean, level, "--seed", SEED, "--quiet", "-o", dirty)

    source, names = scenario.read_text(encoding="utf-8"), {}
    for name, flags in [("suggested", []), ("verified", ["--verify"])]:
        answer = workshop.pol("suggest", dirty, "--target", "target", "--model", model, "--format", "json", *flags)
        top = json.loads(answer)["choices"][0]
        source += "\n" + top["block"].replace("prepare suggested", f"prepare {name}")
        names[name] = top["name"]
    contest = folder / "contest.pol"
    contest.write_text(source, encoding="utf-8")
    # The suggestion is part of the scenario, so results from another knowledge base must not be kept.
    (folder / "scores.csv").unlink(missing_ok=True)
    workshop.experiment(folder, contest, clean, level, "--use", STATION.task, "--model", model)

    scores = pd.read_csv(folder / "scores.csv").set_index("preparation")["full_score"]
    candidates = scores.drop(["clean data", "naive guess", *names])
    better = int((candidates > scores["suggested"]).sum())
    figures = [scores["clean data"], scores["no action"], scores["suggested"], scores["verified"], candidates.max()]
    return [f"`{names['suggested']}`", *(f"{figure:.3f}" for figure in figures), f"{better} of {len(candidates)}"]


def main() -> None:
    workshop = Workshop.from_command_line(__doc__)
    clean = STATION.write(workshop.out)
    rows = [
        [model, f"{dirt} {rate}", *judge(workshop, clean, HERE / "knowledge" / scenario, rate, model)]
        for model in MODELS
        for dirt, scenario in SCENARIOS.items()
        for rate in RATES
    ]
    figures = ["Clean", "No action", "Suggested", "With `--verify`", "Best"]
    header = ["Model", "Dirt", "Top suggestion", *figures, "Beaten by"]
    publish("reference/suggest.md", "held out", markdown(header, rows))


if __name__ == "__main__":
    main()
