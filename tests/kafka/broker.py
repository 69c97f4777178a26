"""A broker of the test's own, and a client for it that shares no code with pol's Rust."""

import contextlib
import os
import socket
import subprocess
import time
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import Any, NamedTuple

from confluent_kafka import Consumer, KafkaError, Producer, TopicPartition
from confluent_kafka.admin import AdminClient, NewPartitions, NewTopic

TOOL = Path(__file__).resolve().parents[2] / "examples/kafka/broker"
PATIENCE = 180
SCRAM = "org.apache.kafka.common.security.scram.ScramLoginModule"


class Message(NamedTuple):
    key: bytes | None
    value: bytes | None
    timestamp: int
    headers: list[tuple[str, bytes]]


def wait_until(condition: Callable[[], bool]) -> None:
    deadline = time.monotonic() + PATIENCE
    while not condition():
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.02)


def free_ports(count: int) -> int:
    """The first of some in a row."""
    for first in range(21000, 22000, count):
        with contextlib.suppress(OSError), contextlib.ExitStack() as sockets:
            for port in range(first, first + count):
                sockets.enter_context(socket.socket()).bind(("127.0.0.1", port))
            return first
    raise OSError("no free ports")


class Broker:
    """It listens in plain text at `address`, and with TLS and SCRAM at `secure_address`."""

    def __init__(self, folder: Path) -> None:
        port = free_ports(3)
        self.address, self.secure_address = f"127.0.0.1:{port}", f"127.0.0.1:{port + 2}"
        self.environment = os.environ | {"KAFKA_PORT": str(port), "KAFKA_DATA": str(folder / "broker")}
        self.config = {"bootstrap.servers": self.address, "log_level": 0, "reconnect.backoff.max.ms": 500}
        self.certificate, store = folder / "broker.pem", folder / "broker.p12"
        keytool = ["keytool", "-keystore", str(store), "-storepass", "throwaway", "-alias", "broker"]
        make = ["-genkeypair", "-keyalg", "EC", "-dname", "CN=broker", "-ext", "SAN=ip:127.0.0.1"]
        subprocess.run(keytool + make, check=True, capture_output=True)
        self.certificate.write_bytes(
            subprocess.run([*keytool, "-exportcert", "-rfc"], check=True, capture_output=True).stdout
        )
        self.settings = [
            f"listeners=PLAINTEXT://{self.address},CONTROLLER://127.0.0.1:{port + 1},SASL_SSL://{self.secure_address}",
            f"ssl.keystore.location={store}",
            "ssl.keystore.password=throwaway",
            "log.initial.task.delay.ms=0",
            "log.retention.check.interval.ms=500",
            "sasl.enabled.mechanisms=SCRAM-SHA-256",
            f"listener.name.sasl_ssl.scram-sha-256.sasl.jaas.config={SCRAM} required;",
        ]
        self.admin = AdminClient(self.config)
        self.watcher = self.consumer()

    def start(self) -> None:
        subprocess.run([TOOL, "start", *self.settings], env=self.environment, check=True)

    def stop(self) -> None:
        subprocess.run([TOOL, "stop"], env=self.environment, check=True)

    def consumer(self, group: str = "watcher") -> Any:
        settings = {"enable.auto.commit": False, "enable.partition.eof": True, "fetch.queue.backoff.ms": 10}
        return Consumer(self.config | settings | {"group.id": group, "fetch.wait.max.ms": 50})

    def create(self, topic: str, partitions: int = 3, **config: str) -> str:
        """Gives the topic's address. Unless told otherwise it keeps all messages, as those of the checks are old."""
        settings = {"retention.ms": "-1"} | {name.replace("_", "."): value for name, value in config.items()}
        self.admin.create_topics([NewTopic(topic, partitions, config=settings)])[topic].result()
        self.wait_for(topic, partitions)
        wait_until(lambda: self.count(topic, partitions) == 0)
        return f"kafka://{self.address}/{topic}"

    def grow(self, topic: str, partitions: int) -> None:
        self.admin.create_partitions([NewPartitions(topic, partitions)])[topic].result()
        self.wait_for(topic, partitions)

    def wait_for(self, topic: str, partitions: int) -> None:
        """This asks anew each time, whereas `count` would remember that the topic was missing."""
        wait_until(lambda: len(self.watcher.list_topics(topic, PATIENCE).topics[topic].partitions) == partitions)

    def count(self, topic: str, partitions: int = 3) -> int:
        """Less than zero while no broker answers for it."""
        try:
            marks = [self.watcher.get_watermark_offsets(TopicPartition(topic, at), 5) for at in range(partitions)]
            return sum(high for _, high in marks)
        except Exception:  # noqa: BLE001
            return -1

    def committed(self, group: str, topic: str, partitions: int = 3) -> list[int]:
        with contextlib.closing(self.consumer(group)) as consumer:
            wanted = [TopicPartition(topic, at) for at in range(partitions)]
            return [one.offset for one in consumer.committed(wanted, PATIENCE)]

    def send(self, topic: str, partition: int, messages: Iterable[Message], more: dict[str, Any] | None = None) -> None:
        settings = {"queue.buffering.max.messages": 0, "enable.idempotence": True}
        producer = Producer(self.config | settings | (more or {}))
        for key, value, timestamp, headers in messages:
            producer.produce(topic, value, key, partition, timestamp=timestamp, headers=headers)
        assert producer.flush(PATIENCE) == 0

    def read(self, topic: str, partition: int) -> Iterator[Message]:
        with contextlib.closing(self.consumer()) as consumer:
            consumer.assign([TopicPartition(topic, partition, 0)])
            while True:
                for message in consumer.consume(10_000, 0.1):
                    if error := message.error():
                        assert error.code() == KafkaError._PARTITION_EOF, error
                        return
                    yield Message(message.key(), message.value(), message.timestamp()[1], message.headers() or [])
