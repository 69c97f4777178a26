"""The study's results as tables, each figure beside the one that the thesis reports."""

import re
from pathlib import Path

import pandas as pd
from workshop import HERE, markdown

LEVELS = ["10%", "30%", "50%"]
MIDDLE = LEVELS[1]
TITLES = {
    "1": "Filling missing cells",
    "2": "Detecting outliers",
    "3": "Setting outliers to one value",
    "4": "Repairing outliers",
    "5": "Repairing, then filling",
    "6": "Filling, then repairing",
}
TABLE_FOR = {"air": "electrical_stab", "neweather": "electrical_stabf"}
NAMES = {"air": "Air", "neweather": "NEWeather", "electrical_stab": "`stab`", "electrical_stabf": "`stabf`"}


def methods(preparation: str, number: str) -> str:
    """Without its block's name and its settings, and with the methods that the block has in no list."""
    block, _, listed = re.sub(r"\(.*?\)", "", preparation).partition("/")
    if block == "cellwise":
        return f"{listed}/interpolate/interpolate"
    return f"{listed} alone" if (number, block) == ("5", "filled") else listed or block


def ours(out: Path, data: str, model: str, number: str) -> pd.DataFrame:
    """By methods and level: a detector's F1, or else the change against clean data on the rows that are kept."""
    pattern = f"{data}/none/2/*/detectors.csv" if number == "2" else f"{data}/{model}/{number}/*/scores.csv"
    lines = pd.concat((pd.read_csv(path) for path in sorted(out.glob(pattern))), ignore_index=True)
    if number == "2":
        lines = lines.assign(figure=lines["f1"])
    else:
        clean = lines["level"].map(lines[lines["preparation"] == "clean data"].set_index("level")["score"])
        lines = lines.assign(figure=100 * (lines["score"] - clean) / clean)
    lines = lines[~lines["preparation"].isin(["clean data", "naive guess"])]
    lines = lines.assign(methods=[methods(name, number) for name in lines["preparation"]])
    return lines.pivot_table("figure", "methods", "level", sort=False)


def reported(table: str, data: str) -> pd.DataFrame:
    lines = pd.read_csv(HERE / "reported.csv", dtype={"table": str})
    return lines[(lines["table"] == table) & (lines["data"] == data)].set_index("methods")


def beside(columns: dict[str, tuple[pd.Series, pd.Series | None]], style: str) -> str:
    def cell(name: str, our: pd.Series, their: pd.Series | None) -> str:
        shown = format(our[name], style) if name in our and pd.notna(our[name]) else "none"
        return (shown if their is None or name not in their else f"{shown} ({their[name]:{style}})").replace("-", "−")

    names = next(iter(columns.values()))[0].index
    return markdown(["Methods", *columns], ([name, *(cell(name, *it) for it in columns.values())] for name in names))


def against_thesis(out: Path, number: str) -> str:
    columns: dict[str, tuple[pd.Series, pd.Series | None]] = {}
    for data in TABLE_FOR:
        our, their = ours(out, data, "forest", number), reported(number, data)
        columns |= {f"{NAMES[data]} {level}": (our[level], their[level]) for level in LEVELS}
    return beside(columns, "z.2f" if number == "2" else "+z.1f")


def beyond_thesis(out: Path, number: str) -> str:
    if number == "2":
        our = ours(out, "electrical_stab", "none", number)
        return beside({f"Electrical {level}": (our[level], None) for level in LEVELS}, "z.2f")
    runs = [(data, "forest") for data in TABLE_FOR.values()] + [(data, "knn") for data in NAMES]
    columns = {f"{NAMES[data]}, {model}": ours(out, data, model, number)[MIDDLE] for data, model in runs}
    return beside({name: (our, None) for name, our in columns.items()}, "+z.1f")


def stream_against_table(out: Path) -> str:
    columns: dict[str, tuple[pd.Series, pd.Series | None]] = {}
    for data, table in TABLE_FOR.items():
        their = reported("stream_less_table", data)
        our = (ours(out, data, "forest", "4") - ours(out, table, "forest", "4")).reindex(their.index)
        columns |= {f"{NAMES[data]} {level}": (our[level], their[level]) for level in LEVELS}
    return beside(columns, "+z.1f")


def tables(out: Path) -> str:
    parts = []
    for number, title in TITLES.items():
        caption = "As one table:" if number == "2" else f"On the Electrical table and with KNN, at {MIDDLE}:"
        parts += [f"## {number}. {title}\n", against_thesis(out, number), f"{caption}\n", beyond_thesis(out, number)]
    return "\n".join([*parts, "## Stream against table\n", stream_against_table(out)])
