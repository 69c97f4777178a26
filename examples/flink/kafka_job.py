"""Reads JSON from the topic `clean`, and writes the polluted rows to `dirty` and the log to `truth`."""

import argparse
from pathlib import Path

import polc
from polc.flink import pollute
from pyflink.common import Types, WatermarkStrategy
from pyflink.datastream import DataStream, StreamExecutionEnvironment
from pyflink.datastream.connectors import DeliveryGuarantee
from pyflink.datastream.connectors.kafka import (
    KafkaOffsetsInitializer,
    KafkaRecordSerializationSchema,
    KafkaSink,
    KafkaSource,
)
from pyflink.datastream.formats.json import JsonRowDeserializationSchema, JsonRowSerializationSchema

READING = Types.ROW_NAMED(
    ["time", "station", "temp", "humidity", "pressure"],
    [Types.STRING(), Types.STRING(), Types.DOUBLE(), Types.INT(), Types.DOUBLE()],
)


def read(env: StreamExecutionEnvironment, brokers: str, topic: str, until_end: bool) -> DataStream:
    source = KafkaSource.builder().set_bootstrap_servers(brokers).set_topics(topic).set_group_id("pollution")
    source.set_value_only_deserializer(JsonRowDeserializationSchema.builder().type_info(READING).build())
    if until_end:
        source.set_bounded(KafkaOffsetsInitializer.latest())
    return env.from_source(source.build(), WatermarkStrategy.no_watermarks(), topic).uid(topic)


def write(rows: DataStream, brokers: str, topic: str) -> None:
    json = JsonRowSerializationSchema.builder().with_type_info(rows.get_type()).build()
    messages = KafkaRecordSerializationSchema.builder().set_topic(topic).set_value_serialization_schema(json)
    sink = KafkaSink.builder().set_bootstrap_servers(brokers).set_record_serializer(messages.build())
    rows.sink_to(sink.set_delivery_guarantee(DeliveryGuarantee.AT_LEAST_ONCE).build()).uid(topic)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("connector", type=Path, help="the jar of flink-sql-connector-kafka")
    parser.add_argument("--brokers", default="127.0.0.1:9092")
    parser.add_argument("--until-end", action="store_true", help="stop at the offsets that `clean` has at the start")
    options = parser.parse_args()

    env = StreamExecutionEnvironment.get_execution_environment().set_parallelism(2).enable_checkpointing(10_000)
    env.add_jars(options.connector.resolve().as_uri())
    clean = read(env, options.brokers, "clean", options.until_end)
    dirty, truth = pollute(clean, polc.Scenario.load(Path(__file__).with_name("stations.pol")), ids=True)
    write(dirty.uid("pollute"), options.brokers, "dirty")
    write(truth, options.brokers, "truth")
    env.execute("Pollute weather reports")


if __name__ == "__main__":
    main()
