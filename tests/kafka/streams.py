"""Nothing is lost between runs, to compaction or retention, or among the keys of a topic."""

import contextlib
import json
import signal
import subprocess
import time
from collections.abc import Iterator
from pathlib import Path

from broker import PATIENCE, Broker, Message, wait_until
from confluent_kafka import Producer, TopicPartition

DAY = 24 * 3600 * 1000
COMMANDS = ["run", "clean"]
# Each leaves the messages of these checks as they are.
NOTHING = {"run": "", "clean": "dedupe"}


def succeed(pol: str, *arguments: str) -> subprocess.CompletedProcess[str]:
    outcome = subprocess.run([pol, *arguments], capture_output=True, text=True, timeout=PATIENCE, check=False)
    assert outcome.returncode == 0, outcome.stderr
    return outcome


def fail(pol: str, reason: str, *arguments: str) -> None:
    outcome = subprocess.run([pol, *arguments], capture_output=True, text=True, timeout=PATIENCE, check=False)
    assert outcome.returncode == 1 and reason in outcome.stderr, outcome.stderr


@contextlib.contextmanager
def running(pol: str, *arguments: str, output: str = "stdout") -> Iterator[subprocess.Popen[str]]:
    with open(output, "w") as file, subprocess.Popen([pol, *arguments], stdout=file, text=True) as process:
        try:
            yield process
        finally:
            process.kill()


def interrupt(process: subprocess.Popen[str]) -> None:
    process.send_signal(signal.SIGINT)
    assert process.wait(PATIENCE) == 0


def row(key: str | None = None, **cells: object) -> Message:
    """Without cells, it is a tombstone."""
    value = json.dumps(cells, separators=(",", ":")).encode() if cells else None
    return Message(key.encode() if key else None, value, 1, [])


def numbered(numbers: range) -> list[Message]:
    return [row(n=number) for number in numbers]


def table(pol: str, name: str) -> list[str]:
    return succeed(pol, "run", "-e", "", name, "--to", "csv").stdout.splitlines()


def resuming(pol: str, broker: Broker) -> None:
    """Runs in a group, one of them with nothing to read, write what a single run does."""
    source = broker.create("resuming", 1)
    jobs = [
        ("run", "scale(10) on n", {"-o": "jsonl", "--log": "csv", "--mask": "csv", "--clean": "csv.gz"}),
        ("run", "scale(10) on n", {"-o": "parquet", "--log": "jsonl.zst", "--clean": "arrow"}),
        ("clean", "require mod(n, 2) == 0", {"-o": "csv", "--log": "parquet", "--found": "csv", "--scores": "csv"}),
    ]

    def run_all(name: str) -> None:
        for job, (command, rules, formats) in enumerate(jobs):
            outputs = [word for flag, end in formats.items() for word in (flag, f"{name}{job}{flag}.{end}")]
            succeed(pol, command, "-e", rules, source, *outputs, "--until-end", "--kafka", f"group.id={name}{job}")

    for numbers in [range(1, 4), range(0), range(4, 7)]:
        broker.send("resuming", 0, numbered(numbers))
        run_all("parts")
    run_all("whole")
    assert table(pol, "parts0-o.jsonl") == table(pol, "parts1-o.parquet") == ["n", "10", "20", "30", "40", "50", "60"]
    assert table(pol, "parts2-o.csv") == ["n", "2", "4", "6"]
    for whole in Path().glob("whole*"):
        assert table(pol, whole.name.replace("whole", "parts")) == table(pol, whole.name), whole
    assert not list(Path().glob(".*"))


def crashing(pol: str, broker: Broker) -> None:
    """A member is killed in the middle of a write, and the next one goes on with whole files."""
    for command, rules in NOTHING.items():
        topic, output = f"crashing-{command}", f"crashing-{command}.csv.gz"
        source = broker.create(topic, 1)
        arguments = [command, "-q", "-e", rules, source, "-o", output, "--kafka", f"group.id={topic}"]
        # The next member then takes its place at once.
        arguments += ["--kafka", "group.instance.id=only", "--kafka", "auto.commit.interval.ms=50"]
        broker.send(topic, 0, numbered(range(3)))
        with running(pol, *arguments):
            wait_until(lambda: broker.committed(topic, topic, 1) == [3])  # noqa: B023
            fail(pol, f"another pol is writing {output}", *arguments)
        with open(output, "ab") as file:
            file.write(b"\x1f\x8b\x08 cut off")
        broker.send(topic, 0, numbered(range(3, 5)))
        with running(pol, *arguments) as process:
            wait_until(lambda: broker.committed(topic, topic, 1) == [5])  # noqa: B023
            interrupt(process)
        assert table(pol, output) == ["n", "0", "1", "2", "3", "4"]


def tombstones(pol: str, broker: Broker) -> None:
    """Compaction keeps each key's last message, so that must be the same in the output as in the input."""
    source = broker.create("deleting", 1)
    a, b, c, again = row("a", t=1, x=1), row("b", t=2, x=1), row("c", t=3, x=1), row("b", t=0, x=2)
    broker.send("deleting", 0, [a, b, c, row("a"), row("b"), again])
    jobs = [
        ("run", "delay(1h) when x == 1", [a, row("a"), b, row("b"), again, c]),
        ("run", "hold; duplicate when x == 1", [a, a, row("a"), b, b, row("b"), c, c, again]),
        ("clean", "reorder(lateness: 1h)", [a, b, c, row("a"), row("b"), again]),
    ]
    for job, (command, rules, expected) in enumerate(jobs):
        rules = f'schema {{ t: time("unix"), x: int }}; {rules}'
        succeed(pol, command, "-e", rules, source, "-o", broker.create(f"deleted{job}", 1), "--until-end")
        assert list(broker.read(f"deleted{job}", 0)) == expected, rules

    # The row waits in saved state when its tombstone comes.
    source, target = broker.create("paused", 1), broker.create("paused-out", 1)
    arguments = ["run", "-q", "-e", "hold", source, "-o", target, "--state", "paused"]
    broker.send("paused", 0, [a, row("b")])
    with running(pol, *arguments, "--clock", "event") as process:
        wait_until(lambda: broker.count("paused-out", 1) == 1)
        interrupt(process)
    broker.send("paused", 0, [row("a")])
    succeed(pol, *arguments, "--until-end")
    assert [message[:2] for message in broker.read("paused-out", 0)] == [(b"b", None), a[:2], (b"a", None)]


def keys(pol: str, broker: Broker) -> None:
    source, target = broker.create("kitchen", 1), broker.create("kitchen-out", 1)
    freezer, oven = row("freezer", temp=-18), row("oven", temp=200)
    start = [freezer, oven, row("grill", temp=200)]
    after_delete = [row("oven"), row("oven", temp=None), oven]
    broker.send("kitchen", 0, [*start, oven, row("freezer", temp=None), *after_delete])
    arguments = ["clean", "-e", "dedupe; fill locf on temp", source, "--until-end"]
    succeed(pol, *arguments, "-o", target)
    assert list(broker.read("kitchen-out", 0)) == [*start, freezer, *after_delete]

    def temperatures(*more: str) -> list[int | None]:
        return [json.loads(line)["temp"] for line in succeed(pol, *arguments, *more).stdout.splitlines()]

    assert temperatures() == [-18, 200, 200, -18, None, 200]
    assert temperatures("--across-keys") == [-18, 200, 200]


def anew(pol: str, broker: Broker) -> None:
    """The new topic has more messages than were read of the old one, so the offsets give nothing away."""
    arguments = ["run", "-e", "", broker.create("anew", 1), "--until-end", "--state", "anew", "-o", "anew.csv"]
    broker.send("anew", 0, numbered(range(2)))
    succeed(pol, *arguments)
    broker.admin.delete_topics(["anew"])["anew"].result()
    wait_until(lambda: "anew" not in broker.admin.list_topics(timeout=PATIENCE).topics)
    broker.create("anew", 1)
    broker.send("anew", 0, numbered(range(10, 13)))
    fail(pol, "the state is that of an earlier topic of this name", *arguments)
    for _ in range(2):
        succeed(pol, *arguments, "--kafka", "auto.offset.reset=earliest")
    assert table(pol, "anew.csv") == ["n", "0", "1", "10", "11", "12"]


def markers(pol: str, broker: Broker) -> None:
    """All that expires unread is a commit's marker and an aborted transaction."""
    source = broker.create("markers", 1)
    producer = Producer(broker.config | {"transactional.id": "markers"})
    producer.init_transactions(PATIENCE)
    for end in [producer.commit_transaction, producer.abort_transaction]:
        producer.begin_transaction()
        producer.produce("markers", row(n=1).value)
        producer.flush()
        end(PATIENCE)
    wait_until(lambda: broker.count("markers", 1) == 4)
    jobs = [
        ["run", "-e", "", source, "--state", "markers"],
        ["clean", "-e", "dedupe", source, "--kafka", "group.id=markers"],
    ]
    assert [succeed(pol, *job, "--until-end").stdout for job in jobs] == ['{"n":1}\n'] * 2
    with running(pol, "run", "-q", "-e", "", source, "--kafka", "group.id=live-markers") as process:
        wait_until(lambda: broker.committed("live-markers", "markers", 1) == [4])
        interrupt(process)
    for deletion in broker.admin.delete_records([TopicPartition("markers", 0, 4)]).values():
        deletion.result()
    broker.send("markers", 0, [row(n=2)])
    profile = succeed(pol, "profile", source, "--until-end", "--kafka", "group.id=markers", "--format", "json")
    assert json.loads(profile.stdout)["rows"] == 1
    assert [succeed(pol, *job, "--until-end").stdout for job in jobs] == ['{"n":2}\n'] * 2


def retention(pol: str, broker: Broker) -> None:
    now, week = int(time.time() * 1000), str(7 * DAY)
    old, recent = (row(n=days)._replace(timestamp=now - days * DAY) for days in [30, 2])
    source, recent_source = broker.create("month", 1), broker.create("days", 1)
    broker.send("month", 0, [old, recent])
    broker.send("days", 0, [recent])
    for command in COMMANDS:
        target = broker.create(f"week-{command}", 1, retention_ms=week)
        outcome = succeed(pol, command, "-e", NOTHING[command], source, "-o", target, "--until-end")
        assert "would delete messages as old as these" in outcome.stderr
    # Once the broker has deleted this one, it has had its chance with ours.
    broker.create("week", 1, retention_ms=week)
    broker.send("week", 0, [old])
    wait_until(lambda: broker.watcher.get_watermark_offsets(TopicPartition("week", 0), PATIENCE) == (1, 1))
    for command in COMMANDS:
        for message, original in zip(broker.read(f"week-{command}", 0), [old, recent], strict=True):
            assert message.timestamp >= now
            assert (message.value, message.headers) == (original.value, [("pol.timestamp", b"%d" % original.timestamp)])

    succeed(pol, "run", "-e", "", recent_source, "-o", broker.create("kept", 1, retention_ms=week), "--until-end")
    assert list(broker.read("kept", 0)) == [recent]

    compacted = broker.create("compacted", 1, retention_ms=week, cleanup_policy="compact")
    broker.send("days", 0, [old._replace(key=b"k")])
    succeed(pol, "run", "-e", "drop when n == 2", recent_source, "-o", compacted, "--until-end")
    assert list(broker.read("compacted", 0)) == [old._replace(key=b"k")]


def timestamps(pol: str, broker: Broker) -> None:
    """A polluted timestamp arrives as it is logged, or keeps its distance from a clean one that is replaced."""
    now = int(time.time() * 1000)
    rules = "offset(-30d) on `@message.timestamp` when n == 0; missing on `@message.timestamp` when n == 1"
    for age in [1, 30]:
        clean = now - age * DAY
        source, target = broker.create(f"aged-{age}", 1), broker.create(f"skewed-{age}", 1, retention_ms=str(7 * DAY))
        broker.send(f"aged-{age}", 0, [row(n=n)._replace(timestamp=clean) for n in range(3)])
        succeed(pol, "run", "-e", rules, source, "-o", target, "--until-end")
        early, absent, untouched = (message.timestamp for message in broker.read(f"skewed-{age}", 0))
        assert (untouched - early, absent) == (30 * DAY, -1)
        assert untouched == clean if age == 1 else untouched >= now


def growing(pol: str, broker: Broker) -> None:
    """A topic gains a partition while each command reads it, and an empty one while `profile` waits for a row."""
    source, empty = broker.create("growing", 1), broker.create("late", 1)
    broker.send("growing", 0, numbered(range(2)))
    windows = ["--window", "1", "--format", "json"]
    jobs = {command: [command, "-q", "-e", NOTHING[command], source] for command in COMMANDS}
    jobs |= {"waiting": ["profile", empty, *windows], "profile": ["profile", source, *windows]}

    def lines(name: str) -> list[str]:
        return Path(name).read_text().splitlines()

    with contextlib.ExitStack() as stack:
        processes = [stack.enter_context(running(pol, *job, output=name)) for name, job in jobs.items()]
        wait_until(lambda: all(lines(name) for name in [*COMMANDS, "profile"]))
        for topic in ["growing", "late"]:
            broker.grow(topic, 2)
            broker.send(topic, 1, numbered(range(2, 5)))
        wait_until(lambda: all(len(lines(name)) >= 4 for name in [*COMMANDS, "profile"]) and len(lines("waiting")) >= 2)
        for process in processes:
            interrupt(process)
    assert lines("run") == lines("clean") == [f'{{"n":{number}}}' for number in range(5)]
    assert [json.loads(lines(name)[-1])["rows"] for name in ["profile", "waiting"]] == [5, 3]


def not_a_number(pol: str, broker: Broker) -> None:
    source = broker.create("nan", 1)
    broker.send("nan", 0, [row(x=float("nan"), y=1), row(x=1.5, y=float("nan"))])
    scaled = succeed(pol, "run", "-e", "scale(3) on x", source, "--until-end").stdout
    assert scaled.split() == ['{"x":NaN,"y":1}', '{"x":4.5,"y":NaN}']
    filled = succeed(pol, "clean", "-e", "fill locf on y", source, "--until-end").stdout
    assert filled.split() == ['{"x":NaN,"y":1}', '{"x":1.5,"y":1}']
    profile = json.loads(succeed(pol, "profile", source, "--until-end", "--format", "json").stdout)
    assert (profile["bad_rows"], [column["mean"] for column in profile["columns"]]) == (0, [1.5, 1])


def large(pol: str, broker: Broker) -> None:
    """The message is over a topic's default limit unless it is compressed."""
    source = broker.create("large", 1, compression_type="zstd")
    messages = [row(n=0, text="small"), row(n=1, text="large " * 270_000), row(n=2, text="small")]
    broker.send("large", 0, messages, {"compression.type": "zstd", "message.max.bytes": 4_000_000})
    for command, compression in zip(COMMANDS, ["producer", "zstd"], strict=True):
        target = broker.create(f"large-{command}", 1, compression_type=compression)
        succeed(pol, command, "-e", NOTHING[command], source, "-o", target, "--until-end")
        assert list(broker.read(f"large-{command}", 0)) == messages
    assert json.loads(succeed(pol, "profile", source, "--until-end", "--format", "json").stdout)["rows"] == 3


CHECKS = [resuming, crashing, tombstones, keys, anew, markers, retention, timestamps, growing, not_a_number, large]
