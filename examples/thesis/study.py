"""Runs the thesis's six experiments. Writes the knowledge base that is built into pol, and the tables in the docs."""

from appendix import tables
from datasets import DATASETS
from workshop import HERE, MODELS, ROOT, Workshop, publish

# Experiment 2 has no model, and the standard value of experiment 3 suits no other data.
INSTRUCTIVE = "1456"


def main() -> None:
    workshop = Workshop.from_command_line(__doc__)
    records = []
    for dataset in DATASETS:
        data = dataset.write(workshop.out)
        for scenario in sorted(HERE.glob("[1-6]_*.pol")):
            number = scenario.name[0]
            for model in ["none"] if number == "2" else MODELS:
                flags = [] if number == "2" else ["--use", dataset.task, "--model", model]
                flags += ["--table"] if dataset.is_table else []
                folder = workshop.experiment(workshop.out / dataset.name / model / number, scenario, data, *flags)
                if number in INSTRUCTIVE:
                    records.append((folder / "knowledge.jsonl").read_bytes())
                if number == "4":
                    # What the detectors do to data that needs no repair.
                    folder = workshop.experiment(folder.with_name("4-clean"), scenario, data, *flags, "--set=rate=0%")
                    records.append((folder / "knowledge.jsonl").read_bytes())
    (ROOT / "src/knowledge/shipped.jsonl").write_bytes(b"".join(records))
    publish("thesis-tables.md", "tables", tables(workshop.out))


if __name__ == "__main__":
    main()
