"""`pol clean` and `pol profile` with `--state`: killed again and again, they give what an unbroken run does."""

import contextlib
import functools
import itertools
import json
import random
import re
import signal
from collections.abc import Callable
from pathlib import Path

from broker import Broker, Message, wait_until
from million import without_repeats
from streams import fail, interrupt, row, running, succeed

STEPS = Path(__file__).with_name("every_step.pol")
REFUSAL = "cannot go on from the state"
OFTEN, NEVER = (["--kafka", f"auto.commit.interval.ms={interval}"] for interval in [50, 600_000])
# However long a run is left waiting, it is to give what an unbroken one does.
EXACT = ["--clock", "event"]
# The offsets of the messages that come before each run.
PARTS = [range(first, first + 1201) for first in range(0, 6 * 1201, 1201)]


def reading(partition: int, offset: int) -> Message:
    """Synthetic readings of three sensors, with repeats, disorder, gaps and spikes, and now and then no row at all."""
    number = offset - 3 if offset % 19 == 18 else offset
    dice = random.Random(3 * number + partition)
    cells = {name: dice.choices([round(dice.gauss(20, 2), 1), None, 250.5], [90, 7, 3])[0] for name in "abcdef"}
    second = 1_700_000_000 + 60 * (number - (4 if number % 13 == 12 else 0))
    message = row(f"s{number % 3}", t=second, **cells)._replace(timestamp=1000 * (1_700_000_000 + 60 * offset))
    if offset % 701 == 700:
        return message._replace(value=None)
    return message._replace(value=b'{"t":') if offset == 3000 else message


def send(broker: Broker, topic: str, partitions: int, offsets: range) -> None:
    for partition in range(partitions):
        broker.send(topic, partition, (reading(partition, offset) for offset in offsets))


def saved(folder: str) -> bytes:
    with contextlib.suppress(FileNotFoundError):
        return Path(folder, "state").read_bytes()
    return b""


def kill_after_progress(pol: str, arguments: list[str], progress: Callable[[], object]) -> None:
    before = progress()
    with running(pol, *arguments, *EXACT) as process:
        wait_until(lambda: progress() != before or process.poll() is not None)
    assert process.returncode == -signal.SIGKILL, "it ended before it could be killed"


def clean_with_kills(pol: str, broker: Broker, topic: str, partitions: int, outputs: list[str]) -> list[str]:
    """Fills the topic part by part. Gives the arguments that clean it to its end, without outputs and state."""
    command = ["clean", "-q", str(STEPS), broker.create(topic, partitions), "--on-bad-row", "pass"]
    arguments = [*command, *outputs, "--state", topic]

    def written() -> int:
        if outputs[1].startswith("kafka://"):
            return broker.count(outputs[1].rpartition("/")[2], partitions)
        return Path(outputs[1]).stat().st_size if Path(outputs[1]).exists() else 0

    # Some kills come after a write that is not saved yet, and the others after a save.
    kills: list[tuple[list[str], Callable[[], object]]] = [(OFTEN, lambda: saved(topic)), (NEVER, written)]
    for part, (saving, progress) in zip(PARTS[:-1], itertools.cycle(kills)):
        send(broker, topic, partitions, part)
        kill_after_progress(pol, [*arguments, *saving], progress)
    send(broker, topic, partitions, PARTS[-1])
    succeed(pol, *arguments, "--until-end")
    return [*command, "--until-end"]


def killed_cleaning(pol: str, broker: Broker) -> None:
    def outputs(name: str) -> list[str]:
        return ["-o", broker.create(f"{name}-out"), "--log", broker.create(f"{name}-log")]

    def read(topic: str, partition: int) -> list[Message]:
        """The log's messages bear the time at which they were sent."""
        messages = broker.read(topic, partition)
        return [message._replace(timestamp=0) if topic.endswith("log") else message for message in messages]

    unbroken = clean_with_kills(pol, broker, "cleaning", 3, outputs("broken"))
    succeed(pol, *unbroken, *outputs("unbroken"))
    repeats = 0
    for output, partition in itertools.product(["out", "log"], range(3)):
        resumed, repeated = without_repeats(read(f"broken-{output}", partition))
        assert resumed == read(f"unbroken-{output}", partition), f"partition {partition} of {output} differs"
        repeats += repeated
    steps = {json.loads(message.value or "")["rule"] for message in read("unbroken-log", 0)}
    assert steps == set(re.findall(r"^  (\w+): ", STEPS.read_text(), re.MULTILINE)), steps
    assert {None, b'{"t":'} <= {message.value for message in read("unbroken-out", 0)}
    assert repeats > 0
    print(f"  {len(PARTS) - 1} kills repeated {repeats:,} messages")


def killed_cleaning_to_files(pol: str, broker: Broker) -> None:
    files = {"-o": "out.jsonl", "--log": "log.csv", "--found": "found.csv", "--scores": "scores.csv"}

    def outputs(name: str) -> list[str]:
        return [word for flag, file in files.items() for word in (flag, f"{name}-{file}")]

    unbroken = clean_with_kills(pol, broker, "cleaning-to-files", 1, outputs("broken"))
    succeed(pol, *unbroken, *outputs("unbroken"))
    for file in files.values():
        expected = Path(f"unbroken-{file}").read_bytes()
        assert expected.count(b"\n") > 500 and Path(f"broken-{file}").read_bytes() == expected, file


def paused_cleaning(pol: str, broker: Broker) -> None:
    """An interrupt saves the rows that wait. At an end they leave, and the steps remember what came before."""
    source, target = broker.create("pausing", 1), broker.create("pausing-out", 1)
    steps = "schema { x: int, y: int }; fill interpolate on x; fill locf on y"
    more = ["-o", target, "--state", "pausing"]
    arguments = ["clean", "-q", "-e", steps, source, *more]

    def written() -> list[tuple[int | None, ...]]:
        return [tuple(json.loads(message.value or "").values()) for message in broker.read("pausing-out", 0)]

    broker.send("pausing", 0, [row(x=1, y=7), row(x=None, y=8)])
    with running(pol, *arguments, *EXACT) as process:
        wait_until(lambda: broker.count("pausing-out", 1) > 0)
        interrupt(process)
    assert written() == [(1, 7)]
    broker.send("pausing", 0, [row(x=3, y=None), row(x=None, y=9)])
    succeed(pol, *arguments, "--until-end")
    assert written() == [(1, 7), (2, 8), (3, 8), (None, 9)]
    broker.send("pausing", 0, [row(x=5, y=None)])
    succeed(pol, *arguments, "--until-end")
    assert written()[4:] == [(5, 9)]

    for other in [
        ["clean", "-e", steps.replace("locf", "mean"), source, *more],
        [*arguments, "--seed", "1"],
        [*arguments, "--across-keys"],
        ["run", "-e", "", source, *more],
        ["profile", source, "--state", "pausing"],
    ]:
        fail(pol, REFUSAL, *other, "--until-end")


def killed_profile(pol: str, broker: Broker) -> None:
    """Each format has a state of its own. The second part is read by a run that ends, and the others by killed ones."""
    source = broker.create("profiling")
    command = ["profile", source, "-s", str(STEPS), "--rule", "a < 100", "--late", "2min"]
    jobs = {
        "profile-json": [*command, "--format", "json", "--window", "500", "--slide", "250"],
        "profile-jsonl": [*command, "--format", "jsonl", "--window", "6h"],
        "profile-text": [*command, "--window", "4h", "--slide", "2h"],
    }
    for number, part in enumerate(PARTS[:4]):
        send(broker, "profiling", 3, part)
        for folder, job in jobs.items():
            if number == 1:
                succeed(pol, *job, "--state", folder, "--until-end")
            else:
                kill_after_progress(pol, [*job, "--state", folder, *OFTEN], functools.partial(saved, folder))
    send(broker, "profiling", 3, PARTS[4])
    for folder, job in jobs.items():
        unbroken = succeed(pol, *job, "--until-end").stdout
        assert unbroken.count("\n") > 15, unbroken
        assert succeed(pol, *job, "--state", folder, "--until-end").stdout == unbroken, folder

    saving = [*jobs["profile-json"], "--state", "profile-json", "--until-end"]
    for old, new in [("500", "750"), ("250", "125"), ("a < 100", "b < 100"), ("2min", "3min")]:
        fail(pol, REFUSAL, *(new if word == old else word for word in saving))
    fail(pol, REFUSAL, *saving, "--arrival", "t")


CHECKS = [killed_cleaning, killed_cleaning_to_files, paused_cleaning, killed_profile]
