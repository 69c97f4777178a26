"""On a topic that has gone quiet, the wall clock lets out what waits. All settings are the defaults."""

import contextlib
import json
import time
from collections.abc import Callable
from datetime import UTC, datetime
from pathlib import Path

from broker import Broker, Message, wait_until
from streams import interrupt, row, running, succeed

DAY = 24 * 3600


def reading(key: str, second: float, x: float | None) -> Message:
    stamp = datetime.fromtimestamp(second, UTC).isoformat(timespec="milliseconds")
    return row(key, time=stamp, x=x)._replace(timestamp=int(1000 * time.time()))


def volumes(lines: str) -> list[int]:
    """Of the windows whose lines are complete."""
    return [window["volume"] for window in map(json.loads, lines.split("\n")[:-1]) if "volume" in window]


def silence(pol: str, broker: Broker) -> None:
    """The three commands wait side by side."""
    late, devices, outage = (broker.create(name) for name in ["late-tuples", "devices", "outage"])
    jobs = {
        "run": ["-q", "-e", "delay(2s)", late, "-o", broker.create("late-out"), "--state", "late"],
        "clean": ["-q", "-e", "fill interpolate on x", devices, "-o", broker.create("devices-out")],
        "profile": [outage, "--window", "1s", "--format", "json"],
    }
    now = time.time()
    broker.send("late-tuples", 1, [reading("a", now, x) for x in range(3)])
    broker.send("devices", 0, [reading("silent", now - 6, 1), reading("silent", now - 5, None)])
    broker.send("devices", 0, [reading("busy", now - 5 + number / 1000, number) for number in range(5000)])
    for partition in range(3):
        broker.send("outage", partition, [reading("a", int(now), partition)])
    awaited: dict[str, Callable[[], bool]] = {
        "run": lambda: broker.count("late-out") == 3,
        "clean": lambda: broker.count("devices-out") == 5002,
        "profile": lambda: volumes(Path("profile").read_text())[:3] == [3, 0, 0],
    }
    with contextlib.ExitStack() as stack:
        processes = [stack.enter_context(running(pol, name, *job, output=name)) for name, job in jobs.items()]
        start = time.monotonic()
        for name, has_happened in awaited.items():
            wait_until(has_happened)
            print(f"  {name} had let out all that waited after {time.monotonic() - start:.1f} s")
        for process in processes:
            interrupt(process)
    assert list(broker.read("devices-out", 0)) == list(broker.read("devices", 0))


def nine_days(pol: str, broker: Broker) -> None:
    """The partitions are filled one after another, so the timestamps say nothing of the event time."""
    command = ["profile", broker.create("nine-days"), "--window", "1d", "--format", "jsonl"]
    for partition in range(3):
        seconds = range(1_704_067_200, 1_704_067_200 + 9 * DAY, 60)
        broker.send("nine-days", partition, [reading(f"s{partition}", second, 1) for second in seconds])
    assert volumes(succeed(pol, *command, "--until-end").stdout) == [3 * 1440] * 9


CHECKS = [silence, nine_days]
