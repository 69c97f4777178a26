"""`Scenario.run` on frames in memory, beside Polars and NumPy: `frames.py INPUT.csv RUNS`."""

import itertools
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Mapping
from functools import partial
from pathlib import Path
from typing import Any

import pandas as pd
import polars as pl
import polc
from convert import FLOATS
from frame_peers import with_numpy, with_polars
from measure import expect_same_work
from peers import CHANGED

SCENARIOS = Path(__file__).resolve().parent / "scenarios"
SMALL = 1000
Way = Callable[[], tuple[Any, Any]]


def with_polc(job: str, frame: Any, logs: bool) -> tuple[Any, Any]:
    """Parsing and compiling are part of the time."""
    result = polc.Scenario.load(SCENARIOS / f"{job}.pol").run(frame)
    return result.data, result.log if logs else None


def work(job: str, clean: pl.DataFrame, data: Any, log: Any) -> list[float]:
    """The counts of rows and records, and for each column the cells that changed and by how much."""
    dirty = pl.from_pandas(data[CHANGED[job]]) if isinstance(data, pd.DataFrame) else data
    amounts: list[float] = [len(dirty), 0 if log is None else len(log)]
    for name in CHANGED[job]:
        amounts.append(float(clean[name].ne_missing(dirty[name]).sum()))
        if name in FLOATS:
            amounts.append(float((clean[name] - dirty[name]).abs().sum()))
    return amounts


def race(title: str, ways: Mapping[str, Way], runs: int, audit: Callable[[Any, Any], list[float]]) -> None:
    """The ways take turns, after one run of each that is checked and not timed. Episodes are few, and vary more."""

    def seconds(way: Way) -> float:
        start = time.perf_counter()
        product = way()
        took = time.perf_counter() - start
        del product
        return took

    expect_same_work({name: audit(*way()) for name, way in ways.items()}, 0.05 if "mixed" in title else 0.01)
    turns = [[seconds(way) for way in ways.values()] for _ in range(runs)]
    ours, theirs = medians = [statistics.median(times) for times in zip(*turns, strict=True)]
    shown = ", ".join(f"{name} {median:.3f} s" for name, median in zip(ways, medians, strict=True))
    print(f"{title}: {shown}: {theirs / ours:.1f}x", flush=True)


def many_seeds(frame: Any) -> dict[str, Way]:
    """Each gives its runs as one frame for the audit, but only the first time."""
    scenario = polc.Scenario.load(SCENARIOS / "three_rules.pol")

    def repeated(run: Callable[[int], Any]) -> Way:
        calls = itertools.count()

        def way() -> tuple[Any, None]:
            frames = [run(seed) for seed in range(SMALL)]
            concat = pl.concat if isinstance(frame, pl.DataFrame) else pd.concat
            return concat(frames) if next(calls) == 0 else frames, None

        return way

    return {
        "polc": repeated(lambda seed: scenario.run(frame, seed=seed).data),
        "NumPy": repeated(lambda seed: with_numpy("three_rules", frame, False, seed)[0]),
    }


def status(field: str) -> float:
    lines = Path("/proc/self/status").read_text().splitlines()
    return next(int(line.split()[1]) for line in lines if line.startswith(field)) / 1024


def memory(way: str, job: str, logs: str, source: str) -> None:
    """By how many MiB one run raises the peak of a fresh process."""
    frame = pl.read_ipc_stream(source).rechunk()
    time.sleep(1.5)
    Path("/proc/self/clear_refs").write_text("5")
    before = status("VmRSS")
    {"polc": with_polc, "Polars": with_polars}[way](job, frame, logs == "True")
    print(f"{way} {status('VmHWM') - before:,.0f} MiB", end="")


def main(source: str, runs: str) -> None:
    frame = pl.read_csv(source, schema_overrides=dict.fromkeys(FLOATS, pl.Float64()), null_values="NA").rechunk()
    indexed, turns = frame.to_pandas(), int(runs)
    with tempfile.NamedTemporaryFile() as saved:
        frame.write_ipc_stream(saved.name)
        for job, logs in itertools.product(CHANGED, [True, False]):
            title, audit = f"{job}, {'with the log' if logs else 'data only'}", partial(work, job, frame)
            ways: dict[str, Way] = {
                "polc": partial(with_polc, job, frame, logs),
                "Polars": partial(with_polars, job, frame, logs),
            }
            race(f"Polars, {title}", ways, turns, audit)
            if job == "mixed":
                continue
            commands = ([sys.executable, __file__, "memory", way, job, str(logs), saved.name] for way in ways)
            print("  memory:", ", ".join(subprocess.check_output(command, text=True) for command in commands))
            ways = {"polc": partial(with_polc, job, indexed, logs), "NumPy": partial(with_numpy, job, indexed, logs)}
            race(f"pandas, {title}", ways, turns, audit)

    for job in ["three_rules", "all_noise"]:
        columns, start = [indexed[name].to_numpy() for name in CHANGED[job]], time.perf_counter()
        copies = [column.copy() for column in columns]
        print(f"{job}: a copy of its {len(copies)} columns takes {time.perf_counter() - start:.3f} s on one core")

    # These rows lie on both sides of the date in `three_rules`.
    small = frame.slice(15_600, SMALL)
    audit = partial(work, "three_rules", pl.concat([small] * SMALL))
    for kind, rows in [("Polars", small), ("pandas", small.to_pandas())]:
        race(f"{kind}, {SMALL:,} seeds on {SMALL:,} rows", many_seeds(rows), turns, audit)

    dicts, start = frame.head(200_000).to_dicts(), time.process_time()
    count = sum(1 for _ in polc.Scenario.load(SCENARIOS / "three_rules.pol").stream(dicts))
    print(f"three_rules, a stream of dicts: {count / (time.process_time() - start):,.0f} rows a second")


if __name__ == "__main__":
    if sys.argv[1] == "memory":
        memory(*sys.argv[2:])
    else:
        main(*sys.argv[1:])
