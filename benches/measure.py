"""Timing commands side by side, and checking that they did the same work."""

import os
import statistics
import subprocess
import sys
import time
from collections.abc import Callable, Container, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

Command = Sequence[str | Path]


@dataclass
class Figures:
    wall: float
    cpu: float
    mib: float

    def __str__(self) -> str:
        return f"{self.wall:6.2f} s wall {self.cpu:6.2f} s CPU {self.mib:6.0f} MiB"


def once(command: Command) -> Figures:
    for stale in Path().glob("out*"):
        stale.unlink()
    start = time.perf_counter()
    _, status, usage = os.wait4(subprocess.Popen(command).pid, 0)
    wall = time.perf_counter() - start
    if status:
        sys.exit(f"failed: {' '.join(map(str, command))}")
    kib = usage.ru_maxrss / (1024 if sys.platform == "darwin" else 1)
    return Figures(wall, usage.ru_utime + usage.ru_stime, kib / 1024)


def expect_same_work(done: Mapping[str, Sequence[float]], tolerance: float = 0.01) -> None:
    """Two sides draw differently, so their amounts are a little apart."""
    for name, amounts in done.items():
        if any(abs(a - b) > tolerance * abs(b) for a, b in zip(amounts, next(iter(done.values())), strict=True)):
            sys.exit(f"{name} did other work than the rest: {done}")


def race(
    commands: Mapping[str, Command],
    runs: int,
    work: Callable[[], Sequence[float]] | None = None,
    unchecked: Container[str] = (),
) -> dict[str, Figures]:
    """The medians of commands that take turns. `work` measures what the last one wrote, and all must agree."""
    figures: dict[str, list[Figures]] = {name: [] for name in commands}
    done = {}
    for run in range(runs):
        for name, command in commands.items():
            figures[name].append(once(command))
            if work and run == 0 and name not in unchecked:
                done[name] = work()
    expect_same_work(done)
    medians = {
        name: Figures(*(statistics.median(getattr(run, field) for run in all_runs) for field in ("wall", "cpu", "mib")))
        for name, all_runs in figures.items()
    }
    for name, median in medians.items():
        print(f"  {name:24} {median}", flush=True)
    return medians


def lines(path: Path) -> int:
    with path.open("rb") as file:
        return sum(block.count(b"\n") for block in iter(lambda: file.read(1 << 20), b""))
