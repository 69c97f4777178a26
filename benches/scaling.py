"""How the time grows when an input has ten times the rows, the columns or the length of a cell."""

import json
import subprocess
from collections.abc import Callable, Iterator
from pathlib import Path

from measure import Command, race

POL = Path(__file__).resolve().parents[1] / "target/release/pol"

Row = dict[str, float | str]


def long(size: int) -> Iterator[Row]:
    for n in range(200_000 * size):
        yield {"t": 1_700_000_000 + n * 7919 % 1_000_003, "v": n % 997 / 10, "note": f"n{n % 10}"}


def wide(size: int) -> Iterator[Row]:
    for n in range(20):
        yield {f"v{column}": (n + column) % 997 / 10 for column in range(10_000 * size)}


def wordy(size: int) -> Iterator[Row]:
    for n in range(4):
        yield {"v": n / 10, "note": 'a "b", c; ' * 200_000 * size}


NOISE = ["run", "-q", "-e", "noise(1) on each all numeric when chance(10%)", "--log", "out-log.csv", "-o", "out"]
TYPO = ["run", "-q", "-e", "typo on note", "--log", "out-log.csv", "-o", "out"]
SORT = ["run", "-q", "-e", 'schema { t: time("unix") }; order by time', "-o", "out"]

SHAPES: dict[str, tuple[Callable[[int], Iterator[Row]], dict[str, list[str]]]] = {
    "rows": (long, {"noise": NOISE, "sort": SORT, "init": ["init"]}),
    "columns": (wide, {"noise": NOISE, "init": ["init"]}),
    "cell length": (wordy, {"typo": TYPO, "init": ["init"]}),
}


def write(rows: Iterator[Row], stem: str) -> list[Path]:
    """The same synthetic rows as JSON Lines and as CSV."""
    jsonl, csv = Path(f"{stem}.jsonl"), Path(f"{stem}.csv")
    with jsonl.open("w") as out:
        out.writelines(json.dumps(row) + "\n" for row in rows)
    subprocess.run([POL, "run", "-q", "-e", "", jsonl, "-o", csv], check=True)
    return [csv, jsonl]


def silenced(arguments: list[str], source: Path) -> Command:
    return ["sh", "-c", 'exec "$@" > out-printed', "sh", POL, *arguments, source]


def scaling(runs: int) -> None:
    for shape, (rows, jobs) in SHAPES.items():
        for small, large in zip(write(rows(1), "small"), write(rows(10), "large"), strict=True):
            for job, arguments in jobs.items():
                medians = race({path.name: silenced(arguments, path) for path in (small, large)}, runs)
                ratio = medians[large.name].cpu / medians[small.name].cpu
                print(f"10x the {shape}, {job}, {small.suffix}: {ratio:.1f}x the CPU time")
            small.unlink()
            large.unlink()
