"""Fills a topic with the rows of a CSV file as Avro: `avro_topic.py BROKER REGISTRY TOPIC FILE COPIES`."""

import csv
import json
import sys
from typing import Any

from confluent_kafka import Producer
from confluent_kafka.schema_registry import SchemaRegistryClient
from confluent_kafka.schema_registry.avro import AvroSerializer
from confluent_kafka.serialization import SerializationContext

WHOLE = ["No", "year", "month", "day", "hour"]
WORDS = ["wd", "station"]


def value(name: str, cell: str) -> object:
    return None if cell == "NA" else int(cell) if name in WHOLE else cell if name in WORDS else float(cell)


def main(broker: str, registry: str, topic: str, path: str, copies: str) -> None:
    with open(path, newline="") as file:
        rows = csv.reader(file)
        names = [name.replace(".", "_") for name in next(rows)]
        types = ["int" if name in WHOLE else ["null", "string" if name in WORDS else "double"] for name in names]
        fields = [{"name": name, "type": ty} for name, ty in zip(names, types, strict=True)]
        schema = json.dumps({"type": "record", "name": "Air", "fields": fields})
        serialize: Any = AvroSerializer(SchemaRegistryClient({"url": registry}), schema)
        context = SerializationContext(topic, "value")
        records = ({name: value(name, cell) for name, cell in zip(names, row, strict=True)} for row in rows)
        messages = [(record["station"], serialize(record, context)) for record in records]
    producer: Any = Producer({"bootstrap.servers": broker, "queue.buffering.max.messages": 0, "partitioner": "murmur2"})
    for _ in range(int(copies)):
        for key, message in messages:
            producer.produce(topic, message, key)
        if producer.flush(600):
            sys.exit("some messages were not delivered")


if __name__ == "__main__":
    main(*sys.argv[1:])
