"""The PyFlink job of the cluster test: `job.py SCENARIO INPUT FOLDER`."""

import sys

import polc
from polc.flink import pollute
from pyflink.common import WatermarkStrategy
from pyflink.datastream import StreamExecutionEnvironment
from pyflink.datastream.connectors.file_system import FileSink, FileSource
from pyflink.datastream.formats.csv import CsvBulkWriters, CsvReaderFormat, CsvSchema
from pyflink.table import DataTypes

FIELDS = {"n": "Long", "time": "Long", "sensor": "String", "temp": "Double", "load": "Integer", "note": "String"}
NUMBERS = {"Long": DataTypes.BIGINT(), "Integer": DataTypes.INT(), "Double": DataTypes.DOUBLE()}


def schema(fields):
    columns = CsvSchema.builder()
    for name, kind in fields:
        columns.add_string_column(name) if kind == "String" else columns.add_number_column(name, NUMBERS[kind])
    return columns.build()


scenario, source, folder = sys.argv[1:]
env = StreamExecutionEnvironment.get_execution_environment().set_parallelism(2).enable_checkpointing(1000)
files = FileSource.for_record_stream_format(CsvReaderFormat.for_schema(schema(FIELDS.items())), source).build()
clean = env.from_source(files, WatermarkStrategy.no_watermarks(), "readings").set_parallelism(1)
for name, stream in pollute(clean, polc.Scenario.load(scenario), ids=True)._asdict().items():
    fields = zip(stream.get_type().get_field_names(), map(repr, stream.get_type().get_field_types()), strict=True)
    stream.sink_to(FileSink.for_bulk_format(f"{folder}/{name}", CsvBulkWriters.for_schema(schema(fields))).build())
env.execute()
