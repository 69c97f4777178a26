"""How time and memory grow when an input has ten times the rows, the columns, the keys or the length of a cell."""

import json
import subprocess
import sys
from collections.abc import Callable, Iterator
from dataclasses import dataclass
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
REORDER = 'schema { t: time("unix"), k: int }; key k; reorder(lateness: 1h)'

SHAPES: dict[str, tuple[Callable[[int], Iterator[Row]], dict[str, list[str]]]] = {
    "rows": (long, {"noise": NOISE, "sort": SORT, "init": ["init"]}),
    "columns": (wide, {"noise": NOISE, "init": ["init"]}),
    "cell length": (wordy, {"typo": TYPO, "init": ["init"]}),
}


def late_keys(size: int) -> Iterator[str]:
    """Each key's second row is earlier than all the first ones, which are still held."""
    yield "t,k\n"
    for time in (1_700_000_001, 1_700_000_000):
        yield from (f"{time},{key}\n" for key in range(30_000 * size))


def three_wide_rows(size: int) -> Iterator[str]:
    yield ",".join(f"v{column}" for column in range(1_000 * size)) + "\n"
    yield from [",".join(["1.5"] * 1_000 * size) + "\n"] * 3


def blank_lines(size: int) -> Iterator[str]:
    yield "a,b\n1,2\n"
    yield from ["\n" * 1_000_000] * 50 * size
    yield "3,4\n"


def short_texts(size: int) -> Iterator[str]:
    yield "note,n\n"
    yield from ["ab,1\n"] * 1_000 * size


@dataclass
class Extreme:
    """A synthetic CSV file and a command on which a careless design takes quadratic time or unbounded memory."""

    lines: Callable[[int], Iterator[str]]
    command: str
    rules: str
    refusal: str | None = None


EXTREMES = {
    "keys that reorder holds": Extreme(late_keys, "clean", REORDER),
    "columns of one sparse": Extreme(three_wide_rows, "run", "sparse(10%) on all"),
    "blank lines": Extreme(blank_lines, "run", "scale(2) on b"),
    "rows over which a text doubles": Extreme(
        short_texts, "run", "set(coalesce(concat(latest(note), latest(note)), note)) on note", "the limit of 64 MiB"
    ),
}

# Only Linux counts mapped memory towards the limit on data.
CAP = "ulimit -d $((1 << 20))" if sys.platform == "linux" else ":"


def write(rows: Iterator[Row], stem: str) -> list[Path]:
    """The same synthetic rows as JSON Lines and as CSV."""
    jsonl, csv = Path(f"{stem}.jsonl"), Path(f"{stem}.csv")
    with jsonl.open("w") as out:
        out.writelines(json.dumps(row) + "\n" for row in rows)
    subprocess.run([POL, "run", "-q", "-e", "", jsonl, "-o", csv], check=True)
    return [csv, jsonl]


def silenced(arguments: list[str], source: Path) -> Command:
    return ["sh", "-c", 'exec "$@" > out-printed', "sh", POL, *arguments, source]


def capped(case: Extreme, source: Path) -> Command:
    """It succeeds only if `pol` does, or is refused with the expected message, in 1 GiB."""
    check = f"[ $? = 1 ] && grep -q '{case.refusal}' out-said" if case.refusal else "[ $? = 0 ]"
    arguments = [case.command, "-q", "--threads", "2", "-e", case.rules, "-o", "out"]
    return ["sh", "-c", f'{CAP}; "$@" 2> out-said; {check}', "sh", POL, *arguments, source]


def extremes(runs: int) -> None:
    small, large = Path("small.csv"), Path("large.csv")
    for name, case in EXTREMES.items():
        for size, path in ((1, small), (10, large)):
            with path.open("w") as out:
                out.writelines(case.lines(size))
        once, tenfold = race({path.name: capped(case, path) for path in (small, large)}, runs).values()
        print(f"10x the {name}: {tenfold.cpu / once.cpu:.1f}x the CPU time, {tenfold.mib / once.mib:.1f}x the memory")
    small.unlink()
    large.unlink()


def scaling(runs: int) -> None:
    for shape, (rows, jobs) in SHAPES.items():
        for small, large in zip(write(rows(1), "small"), write(rows(10), "large"), strict=True):
            for job, arguments in jobs.items():
                medians = race({path.name: silenced(arguments, path) for path in (small, large)}, runs)
                ratio = medians[large.name].cpu / medians[small.name].cpu
                print(f"10x the {shape}, {job}, {small.suffix}: {ratio:.1f}x the CPU time")
            small.unlink()
            large.unlink()
    extremes(runs)
