"""Sends the synthetic weather sample to a topic as Avro: `send.py BROKER REGISTRY TOPIC`."""

import csv
import sys
from datetime import UTC, datetime
from pathlib import Path

from confluent_kafka import Producer
from confluent_kafka.schema_registry import SchemaRegistryClient
from confluent_kafka.schema_registry.avro import AvroSerializer
from confluent_kafka.serialization import MessageField, SerializationContext

HERE = Path(__file__).parent


def main(broker: str, registry: str, topic: str) -> None:
    serialize = AvroSerializer(SchemaRegistryClient({"url": registry}), (HERE / "reading.avsc").read_text())
    producer, context = Producer({"bootstrap.servers": broker}), SerializationContext(topic, MessageField.VALUE)
    with (HERE / "../data/weather.csv").open() as file:
        for row in csv.DictReader(file):
            air = {"temp": float(row["temp"]), "humidity": int(row["humidity"]), "pressure": float(row["pressure"])}
            time = datetime.fromisoformat(row["time"]).replace(tzinfo=UTC)
            reading = {"time": time, "station": row["station"], "air": air}
            producer.produce(topic, serialize(reading, context), row["station"])
    if producer.flush(60):
        sys.exit("some messages were not delivered")


if __name__ == "__main__":
    main(*sys.argv[1:])
