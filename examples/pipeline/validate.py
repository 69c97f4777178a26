"""The pipeline under test: `validate.py BROKER REGISTRY INPUT ACCEPTED REJECTED`.

It passes sound readings on, and reports each of the others by the header `pol.row`. It ends with its input.
"""

import json
import sys
from typing import Any

from confluent_kafka import Consumer, KafkaError, KafkaException, Producer, TopicPartition
from confluent_kafka.schema_registry import SchemaRegistryClient
from confluent_kafka.schema_registry.avro import AvroDeserializer
from confluent_kafka.serialization import MessageField, SerializationContext


def is_sound(reading: Any, seen: set[tuple[object, object]]) -> bool:
    identity, air = (reading["station"], reading["time"]), reading["air"]
    is_new = identity not in seen
    seen.add(identity)
    return is_new and air["temp"] is not None and 800 < air["pressure"] < 1100


def main(broker: str, registry: str, source: str, accepted: str, rejected: str) -> None:
    deserialize: Any = AvroDeserializer(SchemaRegistryClient({"url": registry}))
    consumer: Any = Consumer({"bootstrap.servers": broker, "group.id": "validate", "enable.partition.eof": True})
    consumer.assign([TopicPartition(source, 0, 0)])
    producer, context = Producer({"bootstrap.servers": broker}), SerializationContext(source, MessageField.VALUE)
    seen: set[tuple[object, object]] = set()
    while not (message := consumer.poll()).error():
        if is_sound(deserialize(message.value(), context), seen):
            producer.produce(accepted, message.value(), message.key())
        else:
            producer.produce(rejected, json.dumps({"row": int(dict(message.headers())["pol.row"])}))
    if message.error().code() != KafkaError._PARTITION_EOF:
        raise KafkaException(message.error())
    if producer.flush(60):
        sys.exit("some messages were not delivered")


if __name__ == "__main__":
    main(*sys.argv[1:])
