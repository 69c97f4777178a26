"""The job of the cluster test: `job.py INPUT FOLDER [HURRY]`. It dawdles until the file HURRY exists."""

import os
import sys
import time

import fleet
import polc
from polc.flink import pollute
from pyflink.common import Configuration, Types, WatermarkStrategy
from pyflink.datastream import StreamExecutionEnvironment
from pyflink.datastream.connectors.file_system import FileSink, FileSource
from pyflink.datastream.formats.csv import CsvBulkWriters, CsvReaderFormat, CsvSchema
from pyflink.table import DataTypes

NUMBERS = {"Long": DataTypes.BIGINT(), "Integer": DataTypes.INT(), "Double": DataTypes.DOUBLE()}
TYPES = {"Long": Types.LONG(), "Integer": Types.INT(), "Double": Types.DOUBLE(), "String": Types.STRING()}


def schema(fields):
    columns = CsvSchema.builder()
    for name, kind in fields:
        columns.add_string_column(name) if kind == "String" else columns.add_number_column(name, NUMBERS[kind])
    return columns.build()


def dawdle(row):
    if not os.path.exists(hurry[0]):
        time.sleep(0.02)
    return row


source, folder, *hurry = sys.argv[1:]
settings = Configuration()
settings.set_string("execution.checkpointing.interval", "1s")
settings.set_string("execution.checkpointing.dir", f"file://{folder}/checkpoints")
settings.set_string("python.fn-execution.bundle.size", "100")
settings.set_string("restart-strategy.type", "fixed-delay" if hurry else "none")
settings.set_string("restart-strategy.fixed-delay.attempts", "5")
env = StreamExecutionEnvironment.get_execution_environment(settings).set_parallelism(2)

files = FileSource.for_record_stream_format(CsvReaderFormat.for_schema(schema(fleet.FIELDS.items())), source).build()
clean = env.from_source(files, WatermarkStrategy.no_watermarks(), "readings").set_parallelism(1)
if hurry:
    reading = Types.ROW_NAMED(list(fleet.FIELDS), [TYPES[kind] for kind in fleet.FIELDS.values()])
    clean = clean.map(dawdle, reading).set_parallelism(1)
for name, stream in pollute(clean, polc.Scenario.load(fleet.SCENARIO), ids=True)._asdict().items():
    fields = zip(stream.get_type().get_field_names(), map(repr, stream.get_type().get_field_types()), strict=True)
    stream.sink_to(FileSink.for_bulk_format(f"{folder}/{name}", CsvBulkWriters.for_schema(schema(fields))).build())
env.execute()
