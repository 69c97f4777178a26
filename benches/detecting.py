"""Each detector of `pol clean` beside its counterpart in Python, on one thread, and its memory on longer inputs."""

import itertools
import os
import statistics
import subprocess
import sys
from pathlib import Path

from measure import Command, once

HERE = Path(__file__).resolve().parent
COLUMNS = ["PM2.5", "PM10", "SO2", "NO2", "CO", "O3", "TEMP", "PRES", "DEWP", "RAIN", "WSPM"]
WINDOW, WINDOWS = 1008, 100
PEERS = {
    "zscore": {"zscore": "pandas"},
    "iqr": {"iqr": "NumPy"},
    "hampel": {"hampel": "NumPy"},
    "lof": {"lof": "scikit-learn", "lof_brute": "scikit-learn, brute"},
    "isolation_forest": {"isolation_forest": "scikit-learn"},
    "half_space_trees": {"half_space_trees": "River"},
}


def first_windows(count: int) -> Path:
    path = Path(f"windows-{count}.csv")
    with Path("in.csv").open("rb") as source, path.open("wb") as target:
        target.writelines(itertools.islice(source, 1 + count * WINDOW))
    return path


def clean(pol: Path, detector: str, source: Path) -> Command:
    listed = ", ".join(f"`{column}`" for column in COLUMNS)
    schema = ", ".join(f"`{column}`: float" for column in COLUMNS)
    scenario = Path("detect.pol")
    steps = f"window {WINDOW} rows\ndetect {detector} on {listed}"
    scenario.write_text(f'input {{ nulls "NA" }}\nschema {{ {schema} }}\nprepare it {{\n{steps}\n}}\n')
    return [pol, "clean", "-q", "--threads", "1", scenario, source, "-o", "out.csv", "--found", "out-found.csv"]


def flagged_rows() -> int:
    with Path("out-found.csv").open() as found:
        return sum(1 for _ in itertools.groupby(line.split(",")[0] for line in found)) - 1


def compare(pol: Path, python: Path, runs: int) -> None:
    short, long = first_windows(WINDOWS), first_windows(10 * WINDOWS)
    one_thread = os.environ | {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"}
    print(f"{WINDOWS} windows of {WINDOW} rows; pol's time includes reading and writing, the peers' does not")
    for detector, peers in PEERS.items():
        figures = [once(clean(pol, detector, short)) for _ in range(runs)]
        ours, flagged = statistics.median(run.wall for run in figures), flagged_rows()
        memory = f"{figures[0].mib:.0f} MiB, and {once(clean(pol, detector, long)).mib:.0f} MiB on 10x the rows"
        print(f"{detector}: {ours:.3f} s, {flagged} rows flagged, {memory}")
        for peer, library in peers.items():
            command: Command = [python, HERE / "detector_peers.py", peer, short, str(runs)]
            theirs, also_flagged = map(float, subprocess.check_output(command, env=one_thread).split())
            print(f"  {library:20} {theirs:7.3f} s, {also_flagged:.0f} flagged: pol is {theirs / ours:.1f}x as fast")
            # Half-space trees of other draws put other rows on either side of a fixed threshold.
            if abs(flagged - also_flagged) > (0.2 if detector == "half_space_trees" else 0.01) * also_flagged:
                sys.exit(f"{library} did other work than pol")


def detectors(runs: int) -> None:
    compare(HERE.parent / "target/release/pol", HERE.parent / "target/peers/bin/python", runs)
