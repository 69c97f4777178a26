"""A million synthetic messages over three partitions: once in one go, and once killed again and again."""

import json
import signal
import subprocess
from collections import Counter, defaultdict
from collections.abc import Iterable
from pathlib import Path

from broker import PATIENCE, Broker, Message, wait_until

SCENARIO = Path(__file__).with_name("fleet.pol")
SIZES = [333_334, 333_333, 333_333]
PER_PARTITION = 10**13


def clean(partition: int, offset: int) -> Message:
    time, sensor, headers = 1_700_000_000 + 5 * offset, b"s%d" % (offset % 20), [("offset", b"%d" % offset)]
    if offset % 5000 == 4999:
        return Message(sensor, None, 1000 * time, headers)
    cells = (time, sensor, (offset * 7 + partition) % 400 / 10, offset % 101)
    return Message(sensor, b'{"time": %d, "sensor": "%s", "temp": %.1f, "load": %d}' % cells, 1000 * time, headers)


def audit(partition: int, output: Iterable[Message], log: Iterable[Message]) -> Counter[str]:
    """Makes each output message again from the clean one and the log. Gives the count of records for each rule."""
    first, rules, by_row = partition * PER_PARTITION + 1, Counter[str](), defaultdict(list)
    for message in log:
        record = json.loads(message.value or "")
        by_row[record["row"]].append(record)
        rules[record["rule"]] += 1
    seen, newest = [record["id"] - first for record in by_row.pop(None)], -1
    deleted: dict[bytes | None, int] = {}
    for row, (key, value, timestamp, headers) in enumerate(output, first):
        offset, records = int(headers[0][1]), by_row.pop(row, [])
        original, errors = clean(partition, offset), {record["error"] for record in records}
        assert (key, timestamp, headers) == (
            original.key,
            original.timestamp,
            [*original.headers, ("pol.row", b"%d" % row)],
        )
        assert all(record["id"] == first + offset for record in records)
        if changes := [record for record in records if record["column"]]:
            cells = json.loads(original.value or "")
            for record in changes:
                assert cells[record["column"]] == json.loads(record["before"]) != json.loads(record["after"] or "null")
                cells[record["column"]] = json.loads(record["after"] or "null")
            assert json.loads(value or "") == cells, (value, records)
        else:
            assert value == original.value, (value, records)
        assert offset > deleted.get(key, -1), f"offset {offset} revives its key"
        if value is None:
            deleted[key] = offset
        if "duplicate" not in errors:
            seen.append(offset)
            assert offset > newest or errors & {"delay", "hold"}, f"offset {offset} is late without a record"
            rules["overtaken"] += offset < newest
            newest = max(newest, offset)
    assert not by_row, "some records have no message"
    assert sorted(seen) == list(range(SIZES[partition])), "some message is lost or repeated without a record"
    return rules


def without_repeats(messages: Iterable[Message]) -> tuple[list[Message], int]:
    firsts: dict[bytes, Message] = {}
    count = 0
    for count, message in enumerate(messages, 1):
        assert firsts.setdefault(message.headers[-1][1], message) == message, "a repeat differs"
    return list(firsts.values()), count - len(firsts)


def million(pol: str, broker: Broker) -> None:
    source = broker.create("million")
    for partition, size in enumerate(SIZES):
        broker.send("million", partition, (clean(partition, offset) for offset in range(size)))
    command = [pol, "run", "-q", str(SCENARIO), source, "--until-end"]
    outputs = ["-o", broker.create("once"), "--log", broker.create("once-log"), "--summary", "summary.json"]
    subprocess.run(command + outputs, check=True, timeout=PATIENCE)

    command += ["-o", broker.create("killed"), "--log", broker.create("killed-log"), "--state", "state"]
    command += ["--kafka", "group.id=killed", "--kafka", "auto.commit.interval.ms=150"]
    for more in [1, 90_000, 30_000, 170_000, 110_000]:
        goal = broker.count("killed") + more
        with subprocess.Popen(command, text=True) as process:
            wait_until(lambda: broker.count("killed") >= goal or process.poll() is not None)  # noqa: B023
            process.kill()
        assert process.returncode == -signal.SIGKILL, "it ended before it could be killed"
    assert 0 < sum(broker.committed("killed", "million")) < sum(SIZES)

    goal = broker.count("killed") + 50_000
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as process:
        try:
            wait_until(lambda: broker.count("killed") >= goal)
            # Or it might be done before the broker is.
            process.send_signal(signal.SIGSTOP)
            broker.stop()
            process.send_signal(signal.SIGCONT)
            broker.start()
            _, warnings = process.communicate(timeout=PATIENCE)
        finally:
            process.kill()
    assert process.returncode == 0 and "trying again" in warnings, warnings
    assert broker.committed("killed", "million") == SIZES

    def records(topic: str, partition: int) -> list[Message]:
        """They bear the time at which they were sent."""
        return [message._replace(timestamp=0) for message in broker.read(topic, partition)]

    rules, repeats = Counter[str](), 0
    for partition in range(3):
        output, log = list(broker.read("once", partition)), records("once-log", partition)
        rules += audit(partition, output, log)
        resumed, repeated = without_repeats(broker.read("killed", partition))
        assert resumed == output, "the output differs from that of the uninterrupted run"
        assert without_repeats(records("killed-log", partition))[0] == log, "the log differs"
        repeats += repeated
    overtaken, summary = rules.pop("overtaken"), json.loads(Path("summary.json").read_text())
    assert (summary["rows_in"], summary["rows_out"], summary["rules"]) == (sum(SIZES), broker.count("once"), rules)
    assert min(*rules.values(), overtaken) > 1000 and repeats > 0
    print(f"  {rules.total():,} records explain {summary['rows_out']:,} messages; five kills repeated {repeats:,}")
