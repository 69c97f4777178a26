"""Compares the dependencies that `pol profile` mines with those of efficient-apriori: `apriori.py POL FILE`."""

import csv
import json
import random
import subprocess
import sys
import tempfile
from collections.abc import Iterable
from pathlib import Path

from efficient_apriori import apriori

Item = tuple[str, str]
Rules = dict[tuple[frozenset[Item], frozenset[Item]], tuple[float, float]]


def items(cells: Iterable[tuple[str, str | float]]) -> frozenset[Item]:
    def spelling(cell: str | float) -> str:
        try:
            return repr(float(cell) + 0.0)
        except ValueError:
            return str(cell)

    return frozenset((name, spelling(cell)) for name, cell in cells if cell != "NA")


def simplest(rows: list[tuple[Item, ...]]) -> Rules:
    """Those with one conclusion, and no condition that could be left out."""
    _, found = apriori(rows, min_support=0.25, min_confidence=0.95, max_length=3)
    rules = {(frozenset(r.lhs), frozenset(r.rhs)): (r.support, r.confidence) for r in found if len(r.rhs) == 1}
    return {
        (given, then): figures
        for (given, then), figures in rules.items()
        if not any((given - {item}, then) in rules for item in given)
    }


def synthetic() -> str:
    """Noisy logic gates, whose rules need two conditions and lie near both thresholds."""
    rng, lines = random.Random(0), ["a,b,both,either,odd"]
    for _ in range(5000):
        a, b = rng.random() < 0.55, rng.random() < 0.5
        gates = [gate != (rng.random() < 0.03) for gate in (a and b, a or b, a != b)]
        lines.append(",".join("NA" if rng.random() < 0.01 else str(int(cell)) for cell in [a, b, *gates]))
    return "\n".join(lines) + "\n"


def compare(pol: str, path: Path, flags: list[str]) -> tuple[int, int, int]:
    """Each of our rules must be the peer's too. Counts ours, those of them with two conditions, and the peer's."""
    with open(path, newline="") as file:
        rows = [tuple(items(row.items())) for row in csv.DictReader(file)]
    windows = json.loads(subprocess.check_output([pol, "profile", path, "--format", "json", *flags]))["windows"]
    count = pairs = peers = 0
    for window in windows:
        ours: Rules = {
            (items(rule["if"].items()), items(rule["then"].items())): (rule["support"], rule["confidence"])
            for rule in window["dependencies"]
        }
        theirs = simplest(rows[window["first_row"] - 1 : window["last_row"]])
        if unknown := ours.items() - theirs.items():
            sys.exit(f"window {window['index']} of {flags} has {unknown}, and the peer does not")
        count += len(ours)
        pairs += sum(len(given) == 2 for given, _ in ours)
        peers += len(theirs)
    print(f"{path.name}: {count} of the peer's {peers} rules in {len(windows)} windows, {pairs} with two conditions")
    return count, pairs, peers


if __name__ == "__main__":
    SHORT, LONG = ["--window", "168"], ["--window", "1008", "--slide", "720"]
    for window in (SHORT, LONG):
        count, _, peers = compare(sys.argv[1], Path(sys.argv[2]), window)
        if 100 * count >= peers:
            sys.exit("the weather has no dependencies, so nearly all of the peer's must be put down to chance")
    with tempfile.TemporaryDirectory() as folder:
        gates = Path(folder) / "gates.csv"
        gates.write_text(synthetic())
        for window, least_share in ((SHORT, 0.9), (LONG, 1.0)):
            count, pairs, peers = compare(sys.argv[1], gates, window)
            if count < least_share * peers or pairs < 10:
                sys.exit("the rules of the gates are real, and too few of them were found")
