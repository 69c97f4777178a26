"""Writes the knowledge base that is built into pol, and the tables of the thesis's six experiments."""

from appendix import LEVELS, MIDDLE, tables
from datasets import DATASETS, Dataset
from workshop import HERE, MODELS, ROOT, Workshop, publish


def flags(dataset: Dataset, model: str) -> list[str]:
    task = [] if model == "none" else ["--use", dataset.task, "--model", model]
    return [*task, "--table"] if dataset.is_table else task


def gather_knowledge(workshop: Workshop) -> None:
    records = []
    for dataset in DATASETS:
        data = dataset.write(workshop.out)
        for scenario in sorted(HERE.glob("knowledge/*.pol")):
            for model in MODELS:
                folder = workshop.out / dataset.name / model / scenario.stem
                workshop.experiment(folder, scenario, data, *flags(dataset, model))
                records.append((folder / "knowledge.jsonl").read_bytes())
    (ROOT / "src/jobs/knowledge/shipped.jsonl").write_bytes(b"".join(records))


def levels_shown(dataset: Dataset, model: str, number: str) -> list[str]:
    """Only what the tables show is run."""
    is_in_thesis = model != "knn" and (not dataset.is_table or number in "24")
    return LEVELS if is_in_thesis else [MIDDLE]


def repeat_thesis(workshop: Workshop) -> None:
    for dataset in DATASETS:
        data = dataset.write(workshop.out)
        for scenario in sorted(HERE.glob("[1-6]_*.pol")):
            number = scenario.name[0]
            for model in ["none"] if number == "2" else MODELS:
                for level in levels_shown(dataset, model, number):
                    folder = workshop.out / dataset.name / model / number / level.rstrip("%")
                    workshop.experiment(folder, scenario, data, *flags(dataset, model), f"--set=rate={level}")
    publish("studies/thesis-tables.md", "tables", tables(workshop.out))


def main() -> None:
    workshop = Workshop.from_command_line(__doc__)
    gather_knowledge(workshop)
    repeat_thesis(workshop)


if __name__ == "__main__":
    main()
