"""Usage: trials.py POL. What `pol search` and `pol mutate` cost for each run beyond the command, on 10,000 rows."""

import json
import math
import resource
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from datetime import datetime, timedelta
from pathlib import Path

ROWS, RUNS = 10_000, 300
FAULTS = "duplicate(after: uniform(0s, 6h)) when chance(2%)\nfreeze on temp when chance(0.5%) for 6h\nkey station\n"


def write_readings(path: Path) -> None:
    lines = ["time,station,temp,pressure,wind"]
    for row in range(ROWS):
        stamp = (datetime.fromisoformat("2024-01-01") + timedelta(hours=row // 2)).isoformat()
        temp, pressure = 12 + 9 * math.sin(row / 7), 1010 + 14 * math.cos(row / 90)
        lines.append(f"{stamp},{['north', 'south'][row % 2]},{temp:.1f},{pressure:.1f},{'NESW'[row // 5 % 4]}")
    path.write_text("\n".join(lines) + "\n")


def cpu_seconds() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def report(name: str, work: Callable[[], int]) -> None:
    wall, cpu = time.perf_counter(), cpu_seconds()
    runs = work()
    wall, cpu = time.perf_counter() - wall, cpu_seconds() - cpu
    print(f"{name:24} {runs:4} runs, each {1000 * wall / runs:5.2f} ms and {1000 * cpu / runs:5.2f} ms of CPU")


def main() -> None:
    pol = Path(sys.argv[1]).resolve()
    with tempfile.TemporaryDirectory() as folder:
        write_readings(Path(folder, "in.csv"))
        Path(folder, "faults.pol").write_text(FAULTS)

        def call(*arguments: str) -> str:
            return subprocess.check_output([pol, *arguments, "in.csv", "--jobs", "1"], cwd=folder, text=True)

        def search(*more: str) -> int:
            return int(call("search", "--run", "true {}", "--runs", str(RUNS), *more).split()[3])

        def mutate() -> int:
            return len(json.loads(call("mutate", "--check", "true {dir}", "--format", "json"))["mutants"])

        report("the command alone", lambda: sum(1 + subprocess.call(["sh", "-c", "true"]) for _ in range(RUNS)))
        report("search", search)
        report("search --faults", lambda: search("--faults", "faults.pol"))
        report("mutate", mutate)


if __name__ == "__main__":
    main()
