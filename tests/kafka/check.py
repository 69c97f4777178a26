"""What only a real broker can show. `.ci/kafka` runs this."""

import contextlib
import gc
import os
import random
import signal
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from pathlib import Path

import quiet
import resumed
import streams
from broker import PATIENCE, Broker, Message, wait_until
from confluent_kafka import Producer, TopicPartition
from confluent_kafka.admin import (
    ScramCredentialInfo,
    ScramMechanism,
    UserScramCredentialUpsertion,
)
from million import million

PASSWORD = "open-sesame"
BUNDLE = "/etc/ssl/certs/ca-certificates.crt"


def run(pol: str, rules: str, *arguments: str, **environment: str) -> subprocess.CompletedProcess[str]:
    command = [pol, "run", "-e", rules, *arguments]
    return subprocess.run(
        command, env=os.environ | environment, capture_output=True, text=True, timeout=PATIENCE, check=False
    )


def refused(pol: str, reason: str, *arguments: str, **environment: str) -> None:
    start = time.monotonic()
    outcome = run(pol, "", *arguments, **environment)
    assert outcome.returncode == 1 and reason in outcome.stderr and "sesame" not in outcome.stderr, outcome.stderr
    print(f"  after {time.monotonic() - start:.1f} s, {outcome.stderr.splitlines()[0]}")


def rows(numbers: range) -> list[Message]:
    return [Message(None, b'{"n":%d}' % number, 1, []) for number in numbers]


def faults(pol: str, broker: Broker) -> None:
    source, narrow = broker.create("faults"), broker.create("narrow", 1, max_message_bytes="1000")
    broker.send("faults", 0, rows(range(3)))
    refused(pol, "there is no topic `absent`", f"kafka://{broker.address}/absent")
    refused(pol, "there is no topic `absent`", source, "-o", f"kafka://{broker.address}/absent")
    refused(pol, "has too few partitions: 1", source, "-o", narrow)
    refused(pol, "is the topic that this run reads", source, "-o", source.replace("127.0.0.1", "localhost"))
    Path("long.csv").write_text(f"text,n\n{random.Random(1).randbytes(510_000).hex()},1\n")
    refused(pol, "a message of 1020002 bytes is too large", "long.csv", "-o", narrow)
    # That is more than the client takes by default, and less than the broker does.
    assert run(pol, "", "long.csv", "-o", source).returncode == 0


def logins(pol: str, broker: Broker) -> None:
    login = UserScramCredentialUpsertion(
        "tester", ScramCredentialInfo(ScramMechanism.SCRAM_SHA_256, 4096), PASSWORD.encode()
    )
    broker.admin.alter_user_scram_credentials([login])["tester"].result()
    source, target = (broker.create(name).replace(broker.address, broker.secure_address) for name in ["locked", "safe"])
    broker.send("locked", 1, rows(range(5, 6)))
    Path("login").write_text("security.protocol=SASL_SSL\nsasl.mechanism=SCRAM-SHA-256\nsasl.username=tester\n")
    untrusting = [source, "-o", target, "--until-end", "--kafka", "@login"]
    arguments = [*untrusting, "--kafka", f"ssl.ca.location={broker.certificate}"]
    outcome = run(pol, "scale(2) on n", *arguments, POL_KAFKA_SASL_PASSWORD=PASSWORD)
    assert [message.value for message in broker.read("safe", 1)] == [b'{"n":10}'], outcome.stderr
    refused(pol, "cannot log in to", *arguments, POL_KAFKA_SASL_PASSWORD="not-sesame")
    refused(pol, "certificate verify failed", *untrusting, POL_KAFKA_SASL_PASSWORD=PASSWORD)
    refused(pol, "security.protocol", source)

    reading = [source, "--until-end", "--kafka", "@login", "--kafka", f"sasl.password={PASSWORD}"]
    assert run(pol, "", *reading, SSL_CERT_FILE=str(broker.certificate)).stdout == '{"n":5}\n'
    # These processes alone see the broker's certificate as the system's.
    trusting = ["unshare", "-rm", "sh", "-c", f'mount --bind "$0" {BUNDLE} && exec "$@"', str(broker.certificate)]
    if subprocess.run([*trusting, "true"], check=False).returncode != 0:
        print("  SKIPPED the system's certificates, which need a mount namespace")
        return
    plain = {name: value for name, value in os.environ.items() if not name.startswith("SSL_CERT_")}
    for command, expected in [
        (["run", "-q", "-e", ""], '{"n":5}'),
        (["clean", "-q", "-e", "dedupe"], '{"n":5}'),
        (["profile", "--format", "json"], '"rows":1,'),
    ]:
        assert expected in subprocess.check_output([*trusting, pol, *command, *reading], env=plain, text=True)


def transactions(pol: str, broker: Broker) -> None:
    """Their markers and aborted messages leave gaps in the offsets, the last at the very end."""
    sources = [broker.create("gaps", 1), broker.create("dense", 1)]
    producer = Producer(broker.config | {"transactional.id": "gaps"})
    producer.init_transactions(PATIENCE)
    for first in range(0, 50, 10):
        producer.begin_transaction()
        for message in rows(range(first, first + 9)):
            producer.produce("gaps", message.value)
        producer.flush()
        (producer.abort_transaction if first == 20 else producer.commit_transaction)(PATIENCE)
    broker.send("dense", 0, rows(range(50)))
    wait_until(lambda: broker.count("gaps", 1) == 50)
    with_gaps, dense = (run(pol, "noise(9) on n", source, "--until-end").stdout.splitlines() for source in sources)
    assert len(with_gaps) == 36
    assert with_gaps == [line for offset, line in enumerate(dense) if offset % 10 < 9 and offset // 10 != 2]


def changes(pol: str, broker: Broker) -> None:
    """While pol is stopped, the topic gains a partition and then loses messages."""
    arguments = [broker.create("changing", 1), "--until-end", "--state", "changing", "--to", "csv"]
    broker.send("changing", 0, rows(range(2)))
    assert run(pol, "", *arguments).stdout.split() == ["n", "0", "1"]
    broker.grow("changing", 2)
    broker.send("changing", 1, rows(range(2, 4)))
    assert run(pol, "", *arguments).stdout.split() == ["n", "2", "3"]
    broker.send("changing", 0, rows(range(4, 6)))
    for deletion in broker.admin.delete_records([TopicPartition("changing", 0, 3)]).values():
        deletion.result()
    refused(pol, "partition 0 was read up to offset 2, and now has 3 to 4", *arguments)
    assert run(pol, "", *arguments, "--kafka", "auto.offset.reset=earliest").stdout.split() == ["n", "5"]


def groups(pol: str, broker: Broker) -> None:
    """Members come and go while tuples are held, and each message leaves once."""
    source, target = broker.create("shared"), broker.create("shared-out")
    settings = ["--kafka", "group.id=team", "--kafka", "heartbeat.interval.ms=100", "--clock", "event"]

    @contextlib.contextmanager
    def member() -> Iterator[None]:
        command = [pol, "run", "-q", "-e", "key n; hold when n == 7 or n == 107", source, "-o", target, *settings]
        with subprocess.Popen(command) as process:
            try:
                yield
                process.send_signal(signal.SIGINT)
                assert process.wait(PATIENCE) == 0
            finally:
                process.kill()

    def shares() -> list[int]:
        group = broker.admin.describe_consumer_groups(["team"])["team"].result()
        return sorted(len(member.assignment.topic_partitions) if member.assignment else 0 for member in group.members)

    def send(numbers: range) -> None:
        for partition in range(3):
            broker.send("shared", partition, rows(numbers))

    send(range(100))
    with member():
        wait_until(lambda: broker.committed("team", "shared") == [7] * 3)
        assert broker.count("shared-out") == 3 * 99
        refused(pol, "the group `team` has other members", source, "--until-end", *settings)
        with member():
            wait_until(lambda: shares() == [1, 2])
            send(range(100, 200))
            wait_until(lambda: broker.count("shared-out") >= 3 * 198 + 1)
        wait_until(lambda: shares() == [3])
    for partition in range(3):
        assert sorted(broker.read("shared-out", partition)) == sorted(rows(range(200)))
    assert broker.committed("team", "shared") == [200] * 3


CHECKS: list[Callable[[str, Broker], None]] = [faults, logins, transactions, changes, groups]
CHECKS += [*streams.CHECKS, *resumed.CHECKS, *quiet.CHECKS, million]


def main(pol: str, *names: str) -> None:
    # Millions of tuples without a cycle would be searched again and again.
    gc.disable()
    start = time.monotonic()
    with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder):
        broker = Broker(Path(folder))
        try:
            refused(pol, "cannot reach", f"kafka://{broker.address}/early")
            broker.start()
            for check in [check for check in CHECKS if check.__name__ in names] or CHECKS:
                print(f"{check.__name__} ({time.monotonic() - start:.0f} s)", flush=True)
                check(pol, broker)
        finally:
            broker.stop()
    print(f"All passed ({time.monotonic() - start:.0f} s)")


if __name__ == "__main__":
    main(*sys.argv[1:])
