"""Each detector of `pol clean` beside its counterpart in Python, on one thread, and its memory on 10x the rows."""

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
# For each detector, its entries in `detector_peers.py` and their libraries.
PEERS = {
    "zscore": {"zscore": "pandas"},
    "iqr": {"iqr": "NumPy"},
    "hampel": {"hampel": "NumPy"},
    "lof": {"lof": "scikit-learn", "lof_brute": "scikit-learn, brute"},
    "isolation_forest": {"isolation_forest": "scikit-learn"},
    "half_space_trees": {"half_space_trees": "River"},
}
# The peers flag by these.
ARGUMENTS = {"isolation_forest": "(contamination: 10%)", "half_space_trees": "(threshold: 0.7)"}
TARGETS = {"lof": 3, "isolation_forest": 3, "half_space_trees": 20}


def first_windows(count: int) -> Path:
    path = Path(f"windows-{count}.csv")
    with Path("in.csv").open("rb") as source, path.open("wb") as target:
        target.writelines(itertools.islice(source, 1 + count * WINDOW))
    return path


def clean(pol: Path, detector: str, source: Path, window: str = f"{WINDOW} rows") -> Command:
    listed = ", ".join(f"`{column}`" for column in COLUMNS)
    schema = ", ".join(f"`{column}`: float" for column in COLUMNS)
    call = detector + ARGUMENTS.get(detector, "")
    scenario, steps = Path("detect.pol"), f"window {window}\ndetect {call} on {listed}"
    scenario.write_text(f'input {{ nulls "NA" }}\nschema {{ {schema} }}\nprepare it {{\n{steps}\n}}\n')
    return [pol, "clean", "-q", "--threads", "1", scenario, source, "-o", "out.csv", "--found", "out-found.csv"]


def by_pol(pol: Path, detector: str, source: Path) -> list[float]:
    """Its seconds, its CPU seconds and the rows that it flags."""
    figures = once(clean(pol, detector, source))
    with Path("out-found.csv").open() as found:
        rows = itertools.groupby(line.split(",")[0] for line in itertools.islice(found, 1, None))
        return [figures.wall, figures.cpu, sum(1 for _ in rows)]


def by_peer(python: Path, peer: str, source: Path) -> list[float]:
    """The same, and the seconds in which pandas read the file."""
    one_thread = os.environ | {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"}
    printed = subprocess.check_output([python, HERE / "detector_peers.py", peer, source], env=one_thread)
    return [*map(float, printed.split())]


def speed(pol: Path, python: Path, detector: str, source: Path, runs: int) -> None:
    peers = PEERS[detector]
    turns = [[by_pol(pol, detector, source), *(by_peer(python, peer, source) for peer in peers)] for _ in range(runs)]
    ours, *theirs = ([*map(statistics.median, zip(*side, strict=True))] for side in zip(*turns, strict=True))
    wall, cpu, flagged = ours
    print(f"{detector}\n  {'pol':20} {wall:7.3f} s wall {cpu:7.3f} s CPU {flagged:6.0f} rows flagged")
    for library, (their_wall, their_cpu, also_flagged, reading) in zip(peers.values(), theirs, strict=True):
        target = TARGETS.get(detector)
        verdict = f"; the target of {target}x is {'met' if their_wall >= target * wall else 'missed'}" if target else ""
        print(
            f"  {library:20} {their_wall:7.3f} s wall {their_cpu:7.3f} s CPU {also_flagged:6.0f} rows flagged: "
            f"pol is {their_wall / wall:.1f}x as fast, {(their_wall + reading) / wall:.1f}x with reading{verdict}",
            flush=True,
        )
        # Half-space trees of other draws put other rows on either side of a fixed threshold.
        # The peers of cells are told each resolution, which `pol` must find, and they set no wild value aside.
        tolerance = {"lof": 0.01, "isolation_forest": 0.01}.get(detector, 0.2)
        if abs(flagged - also_flagged) > tolerance * also_flagged:
            sys.exit(f"{library} did other work than pol")


def memory(pol: Path, sources: list[Path]) -> None:
    """The last line shows what the others would look like if they kept their rows."""
    print(f"peak memory on {WINDOWS} and on {10 * WINDOWS} windows")
    for detector, window in [*((detector, f"{WINDOW} rows") for detector in PEERS), ("iqr", "all")]:
        short, long = (once(clean(pol, detector, source, window)).mib for source in sources)
        print(f"  {f'{detector}, window {window}':36} {short:5.0f} MiB {long:5.0f} MiB", flush=True)
        if window != "all" and long > 1.25 * short:
            sys.exit(f"the memory of {detector} grows with the input")


def compare(pol: Path, python: Path, runs: int) -> None:
    short, long = first_windows(WINDOWS), first_windows(10 * WINDOWS)
    print(f"{WINDOWS} windows of {WINDOW} rows and {len(COLUMNS)} columns, on one thread for both sides")
    print("pol's time includes starting, reading and writing; a peer's is that of detecting, but for `with reading`")
    for detector in PEERS:
        speed(pol, python, detector, short, runs)
    memory(pol, [short, long])


def detectors(runs: int) -> None:
    compare(HERE.parent / "target/release/pol", HERE.parent / "target/peers/bin/python", runs)
