"""`pol profile` beside DuckDB's SUMMARIZE, its cost with windows, and its memory on ten times the rows."""

import json
from pathlib import Path

from measure import Command, race

ROOT = Path(__file__).resolve().parent.parent
DECLARED = "time datetime(year, month, day, hour)\nkey station"
WINDOWS = ["1008", "7d", "1008 --slide 144"]
SUMMARIZE = """
import duckdb, json
duckdb.execute("SET enable_progress_bar = false")
found = duckdb.sql("SELECT column_name, avg, std FROM (SUMMARIZE FROM read_csv('in.csv', nullstr = 'NA'))")
print(json.dumps({"columns": [dict(zip(["name", "mean", "std"], row)) for row in found.fetchall()]}))
"""


def saved(*command: str | Path) -> Command:
    return ["sh", "-c", 'exec "$@" > out.json', "sh", *command]


def figures() -> list[float]:
    """Windows follow the first line, and reading them would raise the peak memory that later commands inherit."""
    with Path("out.json").open() as file:
        head, found, _ = file.readline().partition(',"windows":')
    columns = json.loads(head + "}" if found else head)["columns"]
    return [float(column[figure] or 0) for column in columns for figure in ("mean", "std")]


def compare(pol: Path, python: Path, runs: int) -> None:
    def profile(*more: str, copies: int = 1) -> Command:
        return saved(pol, "profile", *["in.csv"] * copies, "--format", "json", *more)

    ours, theirs = race({"pol": profile(), "duckdb": saved(python, "-c", SUMMARIZE)}, runs, figures).values()
    print(f"columns: {theirs.wall / ours.wall:.1f}x as fast as SUMMARIZE, {theirs.cpu / ours.cpu:.1f}x by CPU time")
    windows = {f"window {one}": profile("-e", DECLARED, "--window", *one.split()) for one in WINDOWS}
    plain, *others = race({"no windows": profile()} | windows, runs, figures).values()
    print(
        ", ".join(f"{name}: {one.wall / plain.wall:.1f}x the time" for name, one in zip(windows, others, strict=True))
    )
    tenfold = {"10x the rows": profile(copies=10), "10x, window 1008": profile("--window", "1008", copies=10)}
    race(tenfold, 1)


def profile(runs: int) -> None:
    compare(ROOT / "target/release/pol", ROOT / "target/peers/bin/python", runs)
