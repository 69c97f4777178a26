//! Parquet and Arrow as other programs write and read them. `.ci/parquet` asks those programs themselves.

use std::fs::{self, File};
use std::io::Write;
use std::sync::Arc;

use arrow_array::types::Int32Type;
use arrow_array::*;
use arrow_schema::{DataType, Field, Schema, TimeUnit};
use parquet::basic::{ColumnOrder, LogicalType, Type as Physical};
use parquet::column::reader::get_typed_column_reader;
use parquet::data_type::{self, Int96, Int96Type};
use parquet::file::metadata::ParquetMetaData;
use parquet::file::reader::{FileReader, SerializedFileReader};
use parquet::file::writer::{SerializedFileWriter, SerializedRowGroupWriter};
use parquet::schema::parser::parse_message_type;
use serde_json::{Value, json};

use crate::io::columnar::{array, load, run, shown, store, table};
use crate::sandbox::Sandbox;

/// The first copies the columns, and the second encodes them anew. Neither changes a row.
const COPYING_AND_ENCODING: [&str; 2] = ["", "drop when @id > 100"];

/// A Julian day, and nanoseconds into it.
type Stamp = (u32, u64);
const FIRST_DAY: Stamp = (1_721_426, 0);
const LAST_DAY: Stamp = (5_373_484, 0);
const LAST_NANOSECOND: Stamp = (5_373_484, 86_399_999_999_999);
const NEW_YEAR: Stamp = (2_460_311, 0);
const JUST_AFTER: Stamp = (2_460_311, 1);

type Group<'a> = SerializedRowGroupWriter<'a, File>;

/// One row group, in a schema that Arrow's writer could not make.
fn store_columns(sandbox: &Sandbox, name: &str, columns: &str, fill: impl FnOnce(&mut Group<'_>)) {
    let schema = Arc::new(parse_message_type(&format!("message m {{ {columns} }}")).unwrap());
    let mut file =
        SerializedFileWriter::new(File::create(sandbox.path(name)).unwrap(), schema, Arc::default()).unwrap();
    let mut group = file.next_row_group().unwrap();
    fill(&mut group);
    group.close().unwrap();
    file.close().unwrap();
}

/// The next column, with one value in each row, at this definition level.
fn put<T: data_type::DataType>(group: &mut Group<'_>, level: i16, values: &[T::T]) {
    let mut column = group.next_column().unwrap().unwrap();
    column.typed::<T>().write_batch(values, Some(&vec![level; values.len()]), Some(&vec![0; values.len()])).unwrap();
    column.close().unwrap();
}

/// The stamps in a column `t`, and again in a list.
fn store_stamps(sandbox: &Sandbox, name: &str, stamps: &[Stamp]) {
    let stamps =
        Vec::from_iter(stamps.iter().map(|&(day, nanos)| Int96::from(vec![nanos as u32, (nanos >> 32) as u32, day])));
    let columns = "optional int96 t; optional group all (LIST) { repeated group list { optional int96 element; } }";
    store_columns(sandbox, name, columns, |group| {
        [1, 3].into_iter().for_each(|level| put::<Int96Type>(group, level, &stamps))
    });
}

fn reader(sandbox: &Sandbox, name: &str) -> SerializedFileReader<File> {
    SerializedFileReader::new(File::open(sandbox.path(name)).unwrap()).unwrap()
}

fn footer(sandbox: &Sandbox, name: &str) -> ParquetMetaData {
    reader(sandbox, name).metadata().clone()
}

fn stamps(sandbox: &Sandbox, column: usize) -> Vec<Stamp> {
    let column = reader(sandbox, "out.parquet").get_row_group(0).unwrap().get_column_reader(column).unwrap();
    let mut stamps = Vec::new();
    get_typed_column_reader::<Int96Type>(column)
        .read_records(100, Some(&mut vec![]), Some(&mut vec![]), &mut stamps)
        .unwrap();
    stamps.iter().map(Int96::data).map(|words| (words[2], u64::from(words[0]) | (u64::from(words[1]) << 32))).collect()
}

fn csv(sandbox: &Sandbox, name: &str) -> String {
    run(sandbox, "", &[name, "--to", "csv"]).ok()
}

/// Replaces bytes in a file's footer.
fn amend(sandbox: &Sandbox, name: &str, old: &[u8], new: &[u8]) {
    let mut bytes = fs::read(sandbox.path(name)).unwrap();
    let at = bytes.windows(old.len()).rposition(|window| window == old).unwrap();
    bytes.splice(at..at + old.len(), new.iter().copied());
    let end = bytes.len() - 8;
    let length = u32::from_le_bytes(bytes[end..end + 4].try_into().unwrap()) as usize + new.len() - old.len();
    bytes[end..end + 4].copy_from_slice(&(length as u32).to_le_bytes());
    sandbox.write(name, bytes);
}

#[test]
fn int96_keeps_its_range_and_its_nanoseconds() {
    for (input, texts) in [
        ([FIRST_DAY, LAST_DAY], ["0001-01-01T00:00:00", "9999-12-31T00:00:00"]),
        ([NEW_YEAR, JUST_AFTER], ["2024-01-01T00:00:00", "2024-01-01T00:00:00.000000001"]),
        ([JUST_AFTER, LAST_NANOSECOND], ["2024-01-01T00:00:00.000000001", "9999-12-31T23:59:59.999999999"]),
    ] {
        let sandbox = Sandbox::with(&[]);
        store_stamps(&sandbox, "in.parquet", &input);
        for scenario in COPYING_AND_ENCODING {
            run(&sandbox, scenario, &["in.parquet", "-o", "out.parquet"]).ok();
            assert_eq!([stamps(&sandbox, 0), stamps(&sandbox, 1)], [input, input], "{scenario}");
            let lines = texts.map(|text| format!("{text},\"[\"\"{text}\"\"]\"\n")).concat();
            assert_eq!(csv(&sandbox, "out.parquet"), format!("t,all\n{lines}"));
        }
    }
}

#[test]
fn rules_see_and_write_int96() {
    let sandbox = Sandbox::with(&[]);
    store_stamps(&sandbox, "in.parquet", &[LAST_DAY, NEW_YEAR, FIRST_DAY]);
    let scenario = "offset(-1d) on t when year(t) == 9999; set(9999-12-31) on t when year(t) == 2024";
    run(&sandbox, scenario, &["in.parquet", "-o", "out.parquet"]).ok();
    assert_eq!(stamps(&sandbox, 0), [(LAST_DAY.0 - 1, 0), LAST_DAY, FIRST_DAY]);
}

#[test]
fn a_later_input_takes_the_unit_of_the_first() {
    let sandbox = Sandbox::with(&[]);
    store_stamps(&sandbox, "a.parquet", &[JUST_AFTER]);
    store_stamps(&sandbox, "b.parquet", &[NEW_YEAR]);
    run(&sandbox, "", &["a.parquet", "b.parquet", "-o", "out.parquet"]).ok();
    assert_eq!(stamps(&sandbox, 0), [JUST_AFTER, NEW_YEAR]);
    run(&sandbox, "", &["b.parquet", "a.parquet", "-o", "out.parquet"]).fails(1, &["a.parquet", "cannot follow"]);
}

#[test]
fn the_schemas_of_spark_and_pandas_follow_the_columns() {
    const SPARK: &str = "org.apache.spark.sql.parquet.row.metadata";
    let spark = |name, ty, nullable| json!({ "name": name, "type": ty, "nullable": nullable, "metadata": {} });
    let pandas = |name, ty, numpy| json!({ "name": name, "field_name": name, "pandas_type": ty, "numpy_type": numpy, "metadata": null });
    let spark_schema = |fields: &[Value]| json!({ "type": "struct", "fields": fields });
    let pandas_schema = |columns: &[Value]| json!({ "index_columns": ["k"], "column_indexes": [], "columns": columns });
    let metadata = [
        (SPARK, spark_schema(&[spark("k", "long", false), spark("x", "long", false)]).to_string()),
        ("pandas", pandas_schema(&[pandas("k", "int64", "int64"), pandas("x", "int64", "Int64")]).to_string()),
        ("parquet.avro.schema", "{}".to_owned()),
        ("origin", "lab".to_owned()),
    ];
    let schema =
        Schema::new_with_metadata(["k", "x"].map(|name| Field::new(name, DataType::Int64, false)).to_vec(), metadata);
    let (sandbox, numbers) = (Sandbox::with(&[]), array(DataType::Int64, "1 2"));
    store(&sandbox, "in.parquet", &RecordBatch::try_new(Arc::new(schema), vec![numbers; 2]).unwrap(), 2);
    run(&sandbox, "raw(\"?\") on x", &["in.parquet", "--ids", "-o", "out.parquet"]).ok();

    let metadata = load(&sandbox, "out.parquet").schema().metadata().clone();
    let parsed = |key: &str| serde_json::from_str::<Value>(&metadata[key]).unwrap();
    let fields = [("_id", "long", false), ("_stream", "string", false), ("k", "long", false), ("x", "string", true)];
    assert_eq!(parsed(SPARK), spark_schema(&fields.map(|(name, ty, nullable)| spark(name, ty, nullable))));
    let (number, text) = (|name| pandas(name, "int64", "int64"), |name| pandas(name, "unicode", "object"));
    assert_eq!(parsed("pandas"), pandas_schema(&[number("_id"), text("_stream"), number("k"), text("x")]));
    assert_eq!(Vec::from_iter(metadata.keys()), [SPARK, "origin", "pandas"]);
}

#[test]
fn floats_have_the_order_of_their_type_and_no_bounds_beside_nan() {
    let sandbox = Sandbox::with(&[]);
    let input = table([("x", array(DataType::Float64, "1 2")), ("y", array(DataType::Float32, "1 NaN"))]);
    store(&sandbox, "in.parquet", &input, 2);
    for scenario in COPYING_AND_ENCODING {
        run(&sandbox, scenario, &["in.parquet", "-o", "out.parquet"]).ok();
        let footer = footer(&sandbox, "out.parquet");
        let is_of_type =
            |column| matches!(footer.file_metadata().column_order(column), ColumnOrder::TYPE_DEFINED_ORDER(_));
        let bound = |column| footer.row_group(0).column(column).statistics()?.max_bytes_opt();
        assert_eq!([0, 1].map(is_of_type), [true, true]);
        assert_eq!([0, 1].map(bound), [Some(&2f64.to_le_bytes()[..]), None]);
    }
}

#[test]
fn logical_types_are_kept_at_any_depth() {
    let columns = "
        required binary shape (GEOMETRY); required binary document (BSON); required binary suit (ENUM);
        required group variant (VARIANT) { required binary metadata; required binary value; }
        required group ids (LIST) { repeated group list { required fixed_len_byte_array(16) element (UUID); } }
        required fixed_len_byte_array(12) span (INTERVAL);
        required int32 clock (TIME(MILLIS, true));";
    let sandbox = Sandbox::with(&[]);
    store_columns(&sandbox, "in.parquet", columns, |group| {
        (0..5).for_each(|_| put::<data_type::ByteArrayType>(group, 0, &["hearts".into()]));
        put::<data_type::FixedLenByteArrayType>(group, 1, &[vec![7; 16].into()]);
        put::<data_type::FixedLenByteArrayType>(group, 0, &[[14, 2, 3000].map(u32::to_le_bytes).concat().into()]);
        put::<data_type::Int32Type>(group, 0, &[1000]);
    });
    let schema = |name| footer(&sandbox, name).file_metadata().schema().clone();
    for scenario in COPYING_AND_ENCODING {
        run(&sandbox, scenario, &["in.parquet", "-o", "out.parquet"]).ok();
        assert_eq!(schema("out.parquet"), schema("in.parquet"), "{scenario}");
        let text = csv(&sandbox, "out.parquet");
        assert!(text.contains(",hearts,") && text.contains(",14 mons 2 days 3.000000000 secs,"), "{text}");
    }
    run(&sandbox, "", &["in.parquet", "-o", "out.arrow"]).ok();
    assert_eq!(load(&sandbox, "out.arrow").schema().field(0).extension_type_name(), Some("geoarrow.wkb"));
    run(&sandbox, "", &["out.arrow", "-o", "out.parquet"]).ok();
    let footer = footer(&sandbox, "out.parquet");
    assert_eq!(footer.file_metadata().schema_descr().column(5).logical_type_ref(), Some(&LogicalType::Uuid));
}

#[test]
fn a_logical_type_of_the_future_is_kept() {
    let sandbox = Sandbox::with(&[]);
    store_columns(&sandbox, "in.parquet", "required fixed_len_byte_array(16) x (UUID);", |group| {
        put::<data_type::FixedLenByteArrayType>(group, 0, &[vec![7; 16].into()]);
    });
    // The logical type's id goes from 14 to 50.
    amend(&sandbox, "in.parquet", b"x\x6c\xec\0", b"x\x6c\x0c\x64\0");
    for scenario in COPYING_AND_ENCODING {
        run(&sandbox, scenario, &["in.parquet", "-o", "out.parquet"]).ok();
        let column = footer(&sandbox, "out.parquet").file_metadata().schema_descr().column(0);
        assert_eq!(column.logical_type_ref(), Some(&LogicalType::_Unknown { field_id: 50 }));
        assert_eq!(csv(&sandbox, "out.parquet"), format!("x\n{}\n", "07".repeat(16)));
    }
}

#[test]
fn seconds_become_milliseconds_at_any_depth() {
    let seconds = array(DataType::Time32(TimeUnit::Second), "12:30:01 ~");
    let item = Arc::new(Field::new("item", seconds.data_type().clone(), true));
    let lists = Arc::new(FixedSizeListArray::new(item, 1, seconds.clone(), None));
    let sandbox = Sandbox::with(&[]);
    store(&sandbox, "in.arrow", &table([("x", seconds), ("lists", lists)]), 1);
    run(&sandbox, "", &["in.arrow", "-o", "out.parquet"]).ok();
    let millis = LogicalType::time(false, parquet::basic::TimeUnit::MILLIS);
    for column in footer(&sandbox, "out.parquet").file_metadata().schema_descr().columns() {
        assert_eq!((column.physical_type(), column.logical_type_ref()), (Physical::INT32, Some(&millis)));
    }
    assert_eq!(shown(&load(&sandbox, "out.parquet"), "lists"), "[12:30:01] [~]");
}

#[test]
fn dictionaries_of_any_values_are_read_changed_and_moved() {
    let keyed = |values| Arc::new(Int8DictionaryArray::new(vec![0, 1, 0].into(), values)) as ArrayRef;
    let input = table([
        ("ok", keyed(array(DataType::Boolean, "true false"))),
        ("price", keyed(array(DataType::Decimal128(30, 2), "1.50 2.25"))),
        ("wait", keyed(Arc::new(DurationSecondArray::from(vec![1, 2])))),
        ("t", array(DataType::Date32, "2024-01-03 2024-01-01 2024-01-02")),
    ]);
    for format in ["parquet", "arrow", "arrows"] {
        let (sandbox, from, to) = (Sandbox::with(&[]), format!("in.{format}"), format!("out.{format}"));
        store(&sandbox, &from, &input, 3);
        run(&sandbox, "time t; order by time; flip on ok; scale(2) on price", &[&from, "-o", &to]).ok();
        let output = load(&sandbox, &to);
        let columns = ["ok", "price", "wait"].map(|name| shown(&output, name));
        assert_eq!(columns, ["true false false", "4.50 3.00 3.00", "PT2S PT1S PT1S"], "{format}");
    }
}

#[test]
fn the_slips_of_old_writers_are_read() {
    // In turn: a total of 0 rows, a dictionary at 0, and a list in the field for the length of the Bloom filter.
    let slips: [(&[u8], &[u8]); 3] = [
        (b"x\0\x16\x04", b"x\0\x16\0"),
        (b"\x26\x08\x3c", b"\x26\x08\x26\0\x1c"),
        (b"\x26\x08\x3c", b"\x26\x08\x69\x1c\0\x0c\x18"),
    ];
    for (old, new) in slips {
        let sandbox = Sandbox::with(&[]);
        store_columns(&sandbox, "in.parquet", "required boolean x;", |group| {
            put::<data_type::BoolType>(group, 0, &[true, false])
        });
        amend(&sandbox, "in.parquet", old, new);
        for scenario in COPYING_AND_ENCODING {
            run(&sandbox, scenario, &["in.parquet", "-o", "out.parquet"]).ok();
            assert_eq!(shown(&load(&sandbox, "out.parquet"), "x"), "true false");
        }
    }
}

#[test]
fn a_stream_needs_no_mark_at_its_end() {
    let sandbox = Sandbox::with(&[]);
    store(&sandbox, "in.arrows", &table([("x", array(DataType::Int32, "1 2 3"))]), 2);
    let bytes = fs::read(sandbox.path("in.arrows")).unwrap();
    assert_eq!(sandbox.piped(&["run", "-q", "-e", "", "--to", "csv"], &bytes[..bytes.len() - 8]).ok(), "x\n1\n2\n3\n");
}

#[test]
fn zstd_may_have_a_long_window() {
    let mut encoder = zstd::Encoder::new(Vec::new(), 1).unwrap();
    encoder.write_all(b"x\n1\n").unwrap();
    let mut bytes = encoder.finish().unwrap();
    // The window of `zstd --long=31`, which an encoder here would have to allocate.
    bytes[5] = (31 - 10) << 3;
    let sandbox = Sandbox::with(&[]);
    sandbox.write("in.csv.zst", bytes);
    assert_eq!(csv(&sandbox, "in.csv.zst"), "x\n1\n");
}

#[test]
fn all_leaves_out_a_list_which_dedupe_still_compares() {
    let lists = ListArray::from_iter_primitive::<Int32Type, _, _>([Some([Some(1)]), Some([Some(2)]), None, None]);
    let sandbox = Sandbox::with(&[]);
    store(&sandbox, "in.parquet", &table([("x", array(DataType::Int32, "5 5 ~ ~")), ("list", Arc::new(lists))]), 2);
    for (command, scenario, expected) in [
        ("clean", "fill locf", ["5 5 5 5", "[1] [2] ~ ~"]),
        ("clean", "dedupe on all", ["5 5 ~", "[1] [2] ~"]),
        ("clean", "dedupe on all except list", ["5 ~", "[1] ~"]),
        ("run", "missing on all", ["~ ~ ~ ~", "[1] [2] ~ ~"]),
    ] {
        sandbox.pol(&[command, "-q", "-e", scenario, "in.parquet", "-o", "out.parquet"]).ok();
        assert_eq!(["x", "list"].map(|name| shown(&load(&sandbox, "out.parquet"), name)), expected, "{scenario}");
    }
}

#[test]
fn a_pipe_gives_the_bytes_of_a_file_however_it_is_fed() {
    let row = |n: usize| format!("{n}.5,name{},{}\n", n % 997, ["true", "false", ""][n % 3]);
    let text = format!("x,name,ok\n{}", (0..45_000).map(row).collect::<String>());
    let sandbox = Sandbox::with(&[("in.csv", &text)]);
    for format in ["parquet", "arrow"] {
        let (out, log) = (format!("out.{format}"), format!("log.{format}"));
        let arguments = ["run", "-q", "-e", "missing on x when chance(50%)", "-o", &out, "--log", &log];
        let written = || [&out, &log].map(|name| fs::read(sandbox.path(name)).unwrap());
        sandbox.pol(&[&arguments[..], &["in.csv"]].concat()).ok();
        let from_file = written();

        let mut child = sandbox.command(&arguments).spawn().unwrap();
        for piece in text.as_bytes().chunks(50_001) {
            child.stdin.as_mut().unwrap().write_all(piece).unwrap();
            std::thread::sleep(std::time::Duration::from_millis(20));
        }
        assert!(child.wait_with_output().unwrap().status.success());
        assert!(written() == from_file, "{format}");
    }
}
