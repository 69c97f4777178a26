"""VUS in `pol score` beside TSB-AD's, on synthetic scores: `python benches/vus.py target/release/pol`.

It needs scikit-learn, and `pip install --no-deps TSB-AD==1.5`. The time of `pol` is that of the whole command, which
reads both files and gives the AUCs too. TSB-AD's is that of its one function, on arrays in memory.
"""

import json
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
from TSB_AD.evaluation.basic_metrics import generate_curve

BUFFER, RUNS, TARGET = 100, 5, 20
# Rows, anomalies, and the rows of each.
SERIES = [(5_000, 2, 50), (30_000, 10, 50), (100_000, 20, 100)]


def compare(pol: Path, folder: Path, rows: int, anomalies: int, length: int) -> float:
    random, labels = np.random.default_rng(0), np.zeros(rows, dtype=int)
    for start in random.integers(rows - length, size=anomalies):
        labels[start : start + length] = 1
    scores = np.roll(labels, length // 4) + random.normal(0, 0.5, rows)
    lines = (f"{row},{score!r}\n" for row, score in enumerate(scores.tolist(), 1))
    (folder / "scores.csv").write_text("row,score\n" + "".join(lines))
    (folder / "in.csv").write_text("x,label\n" + "".join(f"1,{label}\n" for label in labels))
    pollute = ["run", "-q", "-e", "missing on x when label == 1", "in.csv", "-o", "out.csv", "--log", "log.csv"]
    subprocess.run([pol, *pollute], cwd=folder, check=True)

    score = ["score", "--log", "log.csv", "--scores", "scores.csv", "--buffer", str(BUFFER), "--format", "json"]
    times = []
    for _ in range(RUNS):
        began = time.perf_counter()
        printed = subprocess.run([pol, *score], cwd=folder, check=True, capture_output=True).stdout
        times.append(time.perf_counter() - began)
    began = time.perf_counter()
    expected = generate_curve(labels, scores, BUFFER)[-2:]
    ours, theirs, found = statistics.median(times), time.perf_counter() - began, json.loads(printed)
    if not np.allclose([found["vus_roc"], found["vus_pr"]], expected, rtol=0, atol=1e-9):
        sys.exit(f"the values differ: {found} and {expected}")
    print(f"| {rows:,} | {anomalies} | {1000 * ours:.0f} ms | {theirs:.2f} s | {theirs / ours:.0f}× |", flush=True)
    return theirs / ours


def main() -> None:
    print("| Rows | Anomalies | `pol score` | TSB-AD | Ratio |\n|---|---|---|---|---|")
    with tempfile.TemporaryDirectory() as folder:
        ratios = [compare(Path(sys.argv[1]).resolve(), Path(folder), *series) for series in SERIES]
    if min(ratios) < TARGET:
        sys.exit(f"the target is {TARGET}×")


if __name__ == "__main__":
    main()
