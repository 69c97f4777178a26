//! Parquet and Arrow, and conversion from and to them.

use std::collections::HashMap;
use std::fs::{self, File};
use std::sync::Arc;

use arrow_array::builder::{Int32Builder, MapBuilder, StringBuilder};
use arrow_array::cast::AsArray;
use arrow_array::types::{Float64Type, Int32Type};
use arrow_array::*;
use arrow_cast::display::{ArrayFormatter, FormatOptions};
use arrow_ipc::reader::{FileReader, StreamReader};
use arrow_ipc::writer::{FileWriter, StreamWriter};
use arrow_schema::{DataType, Field, TimeUnit};
use parquet::arrow::ArrowWriter;
use parquet::arrow::arrow_reader::ParquetRecordBatchReaderBuilder;
use parquet::arrow::arrow_writer::ArrowWriterOptions;
use parquet::basic::LogicalType;
use parquet::file::properties::WriterProperties;
use parquet::schema::parser::parse_message_type;
use parquet::schema::types::SchemaDescriptor;

use crate::sandbox::{Outcome, Sandbox};

const FORMATS: [&str; 3] = ["parquet", "arrow", "arrows"];

/// An array of these values, with a null for each `~`.
pub fn array(data_type: DataType, values: &str) -> ArrayRef {
    let texts = StringArray::from_iter(values.split(' ').map(|value| (value != "~").then_some(value)));
    arrow_cast::cast_with_options(&texts, &data_type, &arrow_cast::CastOptions { safe: false, ..Default::default() })
        .unwrap()
}

pub fn table<const N: usize>(columns: [(&str, ArrayRef); N]) -> RecordBatch {
    RecordBatch::try_from_iter_with_nullable(columns.map(|(name, array)| (name, array, true))).unwrap()
}

/// In the format of its name, in row groups or batches of so many rows.
pub fn store(sandbox: &Sandbox, name: &str, batch: &RecordBatch, step: usize) {
    let (file, schema) = (File::create(sandbox.path(name)).unwrap(), batch.schema());
    let parts = (0..batch.num_rows()).step_by(step).map(|at| batch.slice(at, step.min(batch.num_rows() - at)));
    fn write(mut writer: impl RecordBatchWriter, parts: impl Iterator<Item = RecordBatch>) {
        parts.for_each(|part| writer.write(&part).unwrap());
        writer.close().unwrap();
    }
    if name.ends_with(".parquet") {
        let properties = WriterProperties::builder().set_max_row_group_row_count(Some(step)).build();
        write(ArrowWriter::try_new(file, schema, Some(properties)).unwrap(), parts);
    } else if name.ends_with(".arrow") {
        write(FileWriter::try_new(file, &schema).unwrap(), parts);
    } else {
        write(StreamWriter::try_new(file, &schema).unwrap(), parts);
    }
}

pub fn load(sandbox: &Sandbox, name: &str) -> RecordBatch {
    let file = File::open(sandbox.path(name)).unwrap();
    let (schema, batches): (_, Box<dyn RecordBatchReader>) = if name.ends_with(".parquet") {
        let builder = ParquetRecordBatchReaderBuilder::try_new(file).unwrap();
        (Some(builder.schema().clone()), Box::new(builder.build().unwrap()))
    } else if name.ends_with(".arrow") {
        (None, Box::new(FileReader::try_new(file, None).unwrap()))
    } else {
        (None, Box::new(StreamReader::try_new(file, None).unwrap()))
    };
    let schema = schema.unwrap_or(batches.schema());
    arrow_select::concat::concat_batches(&schema, &batches.collect::<Result<Vec<_>, _>>().unwrap()).unwrap()
}

/// The other way round from [`array`].
pub fn shown(batch: &RecordBatch, name: &str) -> String {
    let array = batch.column_by_name(name).unwrap();
    let formatter = ArrayFormatter::try_new(array, &FormatOptions::new().with_null("~")).unwrap();
    (0..array.len()).map(|row| formatter.value(row).to_string()).collect::<Vec<_>>().join(" ")
}

pub fn run(sandbox: &Sandbox, scenario: &str, arguments: &[&str]) -> Outcome {
    sandbox.pol(&[&["run", "-q", "-e", scenario], arguments].concat())
}

/// Runs on `in.FORMAT`, into `out.FORMAT` and `log.csv`.
fn run_on(format: &str, input: &RecordBatch, scenario: &str, flags: &[&str]) -> (Outcome, Sandbox) {
    let (sandbox, from, to) = (Sandbox::with(&[]), format!("in.{format}"), format!("out.{format}"));
    store(&sandbox, &from, input, 2);
    (run(&sandbox, scenario, &[&[&from, "-o", &to, "--log", "log.csv"], flags].concat()), sandbox)
}

/// The output and each record's `before,after`, which every format must agree on.
#[track_caller]
fn polluted(input: &RecordBatch, scenario: &str) -> (RecordBatch, Vec<String>) {
    let [parquet, file, stream] = FORMATS.map(|format| {
        let (outcome, sandbox) = run_on(format, input, scenario, &[]);
        outcome.ok();
        let change = |line: &str| line.splitn(7, ',').last().unwrap().to_owned();
        (load(&sandbox, &format!("out.{format}")), sandbox.read("log.csv").lines().skip(1).map(change).collect())
    });
    assert_eq!(parquet, file);
    assert_eq!(file, stream);
    stream
}

/// A column `x` of this type has these values and this type afterwards.
#[track_caller]
fn gives(data_type: DataType, values: &str, scenario: &str, (new_type, new_values): (Option<DataType>, &str)) {
    let (output, _) = polluted(&table([("x", array(data_type.clone(), values))]), scenario);
    assert_eq!((output.column(0).data_type(), &*shown(&output, "x")), (&new_type.unwrap_or(data_type), new_values));
}

fn dictionary(keys: DataType) -> DataType {
    DataType::Dictionary(Box::new(keys), Box::new(DataType::Utf8))
}

/// Three rows of many types, with metadata.
fn zoo() -> RecordBatch {
    let mut map = MapBuilder::new(None, StringBuilder::new(), Int32Builder::new());
    for key in ["a", "b", "c"] {
        map.keys().append_value(key);
        map.values().append_value(1);
        map.append(true).unwrap();
    }
    let members = table([("v", array(DataType::Float64, "1.5 ~ 3")), ("unit", array(DataType::Utf8, "bar psi ~"))]);
    let lists = [Some(vec![Some(1), None]), None, Some(vec![])];
    let nanos = DataType::Timestamp(TimeUnit::Nanosecond, Some("+01:00".into()));
    let batch = table([
        ("n", array(DataType::Int16, "3 1 2")),
        ("t", array(nanos, "2024-01-01T03:00:00.000000001Z 2024-01-01T01:00:00Z 2024-01-01T02:00:00Z")),
        ("big", array(DataType::UInt64, "18446744073709551615 0 ~")),
        ("single", array(DataType::Float32, "0.1 NaN inf")),
        ("price", array(DataType::Decimal128(30, 2), "1234567890123456789012.34 ~ -0.50")),
        ("day", array(DataType::Date32, "2024-02-29 ~ 1969-12-31")),
        ("clock", array(DataType::Time64(TimeUnit::Microsecond), "12:30:00 ~ 00:00:01")),
        ("on", array(DataType::Boolean, "true false ~")),
        ("label", array(dictionary(DataType::Int8), "b a b")),
        ("view", array(DataType::Utf8View, "longer_than_twelve_bytes ~ é")),
        ("blob", array(DataType::Binary, "ab ~ c")),
        ("list", Arc::new(ListArray::from_iter_primitive::<Int32Type, _, _>(lists))),
        ("map", Arc::new(map.finish())),
        ("m", Arc::new(StructArray::from(members))),
    ]);
    let note = HashMap::from([("origin".to_owned(), "lab".to_owned())]);
    let fields = batch.schema_ref().fields().iter().map(|field| Field::clone(field).with_metadata(note.clone()));
    let schema = arrow_schema::Schema::new_with_metadata(fields.collect::<Vec<_>>(), note.clone());
    RecordBatch::try_new(Arc::new(schema), batch.columns().to_vec()).unwrap()
}

fn rows_of(batch: &RecordBatch, rows: &[u32]) -> RecordBatch {
    arrow_select::take::take_record_batch(batch, &UInt32Array::from(rows.to_vec())).unwrap()
}

#[test]
fn an_empty_scenario_keeps_values_types_and_metadata_between_all_formats() {
    let sandbox = Sandbox::with(&[]);
    for from in FORMATS.map(|format| format!("in.{format}")) {
        store(&sandbox, &from, &zoo(), 2);
        for to in FORMATS.map(|format| format!("out.{format}")) {
            run(&sandbox, "", &[&from, "-o", &to]).ok();
            assert_eq!(load(&sandbox, &to), zoo(), "{from} to {to}");
        }
    }
}

#[test]
fn a_rule_leaves_the_other_columns_alone() {
    let (output, log) = polluted(&zoo(), "offset(10) on n when n > 1");
    assert_eq!((&*shown(&output, "n"), log), ("13 1 12", vec!["3,13".to_owned(), "2,12".to_owned()]));
    assert_eq!(output.schema(), zoo().schema());
    assert_eq!(output.columns()[1..], zoo().columns()[1..]);
}

#[test]
fn rows_of_any_type_are_dropped_copied_delayed_and_sorted() {
    for (scenario, rows) in [
        ("drop when n == 1", &[0, 2][..]),
        ("drop", &[]),
        ("duplicate(2) when n == 1", &[0, 1, 1, 1, 2]),
        ("delay(5h) when n == 3", &[1, 2, 0]),
        ("delay(30min) when n == 1", &[0, 1, 2]),
        ("delay(5h) when n == 1", &[0, 2, 1]),
        ("order by time", &[1, 2, 0]),
    ] {
        assert_eq!(polluted(&zoo(), &format!("time t; {scenario}")).0, rows_of(&zoo(), rows), "{scenario}");
    }
}

#[test]
fn a_table_without_rows_keeps_its_schema() {
    assert_eq!(polluted(&zoo().slice(0, 0), "offset(1) on n").0, zoo().slice(0, 0));
}

#[test]
fn nan_is_null_and_stays_nan() {
    let input = table([("x", array(DataType::Float64, "NaN ~ 1"))]);
    let (output, log) = polluted(&input, "missing on x");
    assert_eq!((&*shown(&output, "x"), log), ("NaN ~ ~", vec!["1,".to_owned()]));
    gives(DataType::Float32, "NaN ~ 1", "set(7) on x when x is null", (None, "7.0 7.0 1.0"));
}

#[test]
fn a_declared_marker_is_null_and_is_never_written() {
    let input = table([("x", array(DataType::Int32, "-999 5"))]);
    let (output, log) = polluted(&input, "input { nulls \"-999\" }; missing on x");
    assert_eq!((&*shown(&output, "x"), log), ("-999 ~", vec!["5,".to_owned()]));
}

#[test]
fn a_single_means_its_shortest_decimal() {
    let (output, log) = polluted(&table([("x", array(DataType::Float32, "0.1 0.2"))]), "scale(3) on x when x == 0.1");
    assert_eq!((&*shown(&output, "x"), log), ("0.3 0.2", vec!["0.1,0.3".to_owned()]));
}

#[test]
fn a_frozen_float_keeps_all_its_digits() {
    let digits = "0.30000000000000004";
    gives(DataType::Float64, &format!("{digits} 2"), "freeze on x when x == 2", (None, &format!("{digits} {digits}")));
}

#[test]
fn the_log_shows_what_the_type_stored() {
    let millis = DataType::Timestamp(TimeUnit::Millisecond, None);
    for (data_type, value, rule, stored, record) in [
        (DataType::Float32, "1", "scale(1 / 3)", "0.33333334", Some("1,0.33333334")),
        (DataType::Float32, "1", "offset(1e-9)", "1.0", None),
        (DataType::Int8, "5", "scale(0.5)", "3", Some("5,3")),
        (DataType::Decimal128(5, 2), "1.00", "scale(2 / 3)", "0.67", Some("1.00,0.67")),
        (DataType::Date32, "2024-01-01", "offset(36h)", "2024-01-02", Some("2024-01-01,2024-01-02")),
        (millis, "2024-01-01T00:00:00", "offset(0.5ms)", "2024-01-01T00:00:00", None),
    ] {
        let (output, log) = polluted(&table([("x", array(data_type, value))]), &format!("{rule} on x"));
        assert_eq!((&*shown(&output, "x"), log.first().map(String::as_str)), (stored, record), "{rule}");
    }
}

#[test]
fn a_value_beyond_its_type_stops_the_run() {
    let nanos = DataType::Timestamp(TimeUnit::Nanosecond, None);
    for (data_type, value, scenario, misfit) in [
        (DataType::Int8, "100", "offset(28) on x", "128"),
        (DataType::UInt64, "0", "offset(-1) on x", "-1"),
        (DataType::Float32, "1e38", "scale(10) on x", "1e39"),
        (DataType::Float16, "1000", "scale(100) on x", "100000"),
        (DataType::Float32, "1", "schema { x: int }; set(16777217) on x", "16777217"),
        (DataType::Decimal128(4, 2), "99.99", "offset(0.01) on x", "100.00"),
        (nanos, "2024-01-01T00:00:00", "set(2300-01-01) on x", "2300-01-01"),
    ] {
        let input = table([("x", array(data_type.clone(), value))]);
        let (outcome, sandbox) = run_on("parquet", &input, scenario, &[]);
        outcome.fails(1, &["in.parquet, row 1", misfit, "does not fit column `x`", &data_type.to_string()]);
        assert_eq!(sandbox.files(), ["in.parquet"]);
        assert!(run(&sandbox, scenario, &["in.parquet", "--to", "csv"]).ok().contains(misfit));
    }
    gives(DataType::Int8, "100 ~", "offset(28) on x; clip(-128, 127) on x", (None, "127 ~"));
    gives(DataType::Int8, "100 ~", "schema { x: float }; offset(28.5) on x", (Some(DataType::Float64), "128.5 ~"));
}

#[test]
fn a_respelled_column_becomes_text() {
    let text = Some(DataType::Utf8);
    gives(DataType::Float32, "0.1 2 ~", "raw(\"n/a\") on x when x == 2", (text.clone(), "0.1 n/a ~"));
    let rule = "reformat(\"%d.%m.%Y\") on x when day(x) == 2";
    gives(DataType::Date32, "2024-03-01 2024-03-02", rule, (text, "2024-03-01 02.03.2024"));
}

#[test]
fn texts_bools_and_members_of_structs_are_polluted() {
    gives(DataType::LargeUtf8, "a ~ NA", "set(\"\") on x when x == \"NA\"", (None, "a ~ "));
    gives(DataType::Boolean, "true ~ false", "flip on x", (None, "false ~ true"));
    gives(dictionary(DataType::Int8), "a b a", "upper on x when @id > 1", (Some(dictionary(DataType::Int32)), "a B A"));
    gives(DataType::Utf8, "1.50 2", "schema { x: float(1) }; offset(1) on x when x == 2", (None, "1.50 3.0"));
    let (output, _) = polluted(&zoo(), "scale(2) on `m.v`");
    assert_eq!(shown(&output, "m"), "{v: 3.0, unit: bar} {v: ~, unit: psi} {v: 6.0, unit: ~}");
}

#[test]
fn a_dictionary_claims_an_order_only_if_it_kept_it() {
    let enumeration = HashMap::from([("_PL_ENUM_VALUES2".to_owned(), "1;a1;b".to_owned())]);
    let field =
        Field::new("x", dictionary(DataType::Int32), true).with_dict_is_ordered(true).with_metadata(enumeration);
    let schema = Arc::new(arrow_schema::Schema::new(vec![field]));
    let input = RecordBatch::try_new(schema, vec![array(dictionary(DataType::Int32), "a b")]).unwrap();
    for (scenario, is_ordered, is_enum) in [("", true, true), ("duplicate", false, true), ("upper on x", false, false)]
    {
        let (outcome, sandbox) = run_on("arrow", &input, scenario, &[]);
        outcome.ok();
        let field = load(&sandbox, "out.arrow").schema().field(0).clone();
        assert_eq!((field.dict_is_ordered(), !field.metadata().is_empty()), (Some(is_ordered), is_enum), "{scenario}");
    }
}

#[test]
fn parquet_marks_a_column_as_json_until_it_is_polluted() {
    let schema = Arc::new(parse_message_type("message m { required binary x (JSON); }").unwrap());
    let options =
        ArrowWriterOptions::new().with_parquet_schema(SchemaDescriptor::new(schema)).with_skip_arrow_metadata(true);
    let input = RecordBatch::try_from_iter([("x", array(DataType::Utf8, "[1]"))]).unwrap();
    let sandbox = Sandbox::with(&[]);
    let file = File::create(sandbox.path("in.parquet")).unwrap();
    let mut writer = ArrowWriter::try_new_with_options(file, input.schema(), options).unwrap();
    writer.write(&input).unwrap();
    writer.close().unwrap();
    for (scenario, logical) in
        [("", LogicalType::Json), ("duplicate", LogicalType::Json), ("cut(1) on x", LogicalType::String)]
    {
        run(&sandbox, scenario, &["in.parquet", "-o", "out.parquet"]).ok();
        let output =
            ParquetRecordBatchReaderBuilder::try_new(File::open(sandbox.path("out.parquet")).unwrap()).unwrap();
        assert_eq!(output.parquet_schema().column(0).logical_type_ref(), Some(&logical), "{scenario}");
    }
}

#[test]
fn stamps_without_a_zone_are_in_that_of_the_scenario() {
    let (naive, scenario) =
        (DataType::Timestamp(TimeUnit::Microsecond, None), "zone \"Europe/Berlin\"; offset(1h) on x");
    gives(naive, "2024-03-31T01:30:00", scenario, (None, "2024-03-31T03:30:00"));
}

#[test]
fn what_rules_cannot_use_is_named() {
    run_on("arrow", &zoo(), "missing on list", &[]).0.fails(1, &["`list`", "cannot be used in rules"]);
    run_on("arrow", &zoo(), "offset(1) on single", &[]).0.fails(1, &["in.arrow, row 3", "`inf`"]);
    for (choice, values) in [("pass", "1.1 NaN inf"), ("skip", "1.1 NaN")] {
        let (outcome, sandbox) = run_on("parquet", &zoo(), "offset(1) on single", &["--on-bad-row", choice]);
        outcome.ok();
        assert_eq!(shown(&load(&sandbox, "out.parquet"), "single"), values);
    }
}

#[test]
fn ids_the_clean_copy_and_the_log_are_typed() {
    let sandbox = Sandbox::with(&[]);
    store(&sandbox, "in.parquet", &zoo(), 2);
    run(&sandbox, "offset(1) on n", &["in.parquet", "--ids", "-o", "out.parquet"]).ok();
    let output = load(&sandbox, "out.parquet");
    assert_eq!([shown(&output, "_id"), shown(&output, "n")], ["1 2 3", "4 2 3"]);
    assert_eq!(output.columns()[3..], zoo().columns()[1..]);

    let flags = ["in.parquet", "-o", "out.csv", "--clean", "clean.arrow", "--log", "log.parquet"];
    run(&sandbox, "raw(\"?\") on n when n == 3; drop when n == 2", &flags).ok();
    assert_eq!(load(&sandbox, "clean.arrow").columns()[1..], *zoo().columns());
    let log = load(&sandbox, "log.parquet");
    let columns = ["id", "row", "error", "before", "after"].map(|name| shown(&log, name));
    assert_eq!(columns, ["1 3", "1 ~", "raw drop", "3 ", "? "]);
    assert_eq!(log.column(1).data_type(), &DataType::Int64);
}

#[test]
fn several_inputs_need_one_schema() {
    let sandbox = Sandbox::with(&[]);
    store(&sandbox, "a.parquet", &zoo(), 2);
    run(&sandbox, "offset(@id) on n", &["a.parquet", "a.parquet", "-o", "out.parquet"]).ok();
    let output = load(&sandbox, "out.parquet");
    assert_eq!(shown(&output, "n"), "4 3 5 7 6 8");
    assert_eq!(output.columns()[1..], rows_of(&zoo(), &[0, 1, 2, 0, 1, 2]).columns()[1..]);

    store(&sandbox, "b.parquet", &table([("n", array(DataType::Int64, "1"))]), 2);
    run(&sandbox, "", &["a.parquet", "b.parquet", "-o", "both.parquet"])
        .fails(1, &["b.parquet", "`Int64`, not `Int16`"]);
}

#[test]
fn pipes_and_compressed_files_are_read() {
    let (sandbox, input) = (Sandbox::with(&[]), table([("x", array(DataType::Int32, "1 2 3"))]));
    for format in FORMATS {
        let (name, packed) = (format!("in.{format}"), format!("in.{format}.gz"));
        store(&sandbox, &name, &input, 2);
        let bytes = fs::read(sandbox.path(&name)).unwrap();
        assert_eq!(sandbox.piped(&["run", "-q", "-e", "scale(2) on x", "--to", "csv"], &bytes).ok(), "x\n2\n4\n6\n");
        run(&sandbox, "", &[&name, "-o", &packed]).ok();
        assert_eq!(run(&sandbox, "set(col_max(x)) on x", &[&packed, "--to", "csv"]).ok(), "x\n3\n3\n3\n");
    }
}

#[cfg(unix)]
#[test]
fn an_interrupt_is_the_end_of_a_live_stream() {
    use std::io::{BufRead, BufReader, Write};

    let sandbox = Sandbox::with(&[]);
    store(&sandbox, "in.arrows", &table([("x", array(DataType::Int32, "1 2 3"))]), 2);
    let bytes = fs::read(sandbox.path("in.arrows")).unwrap();
    let mut child =
        sandbox.command(&["run", "-q", "-e", "scale(2) on x", "--to", "csv", "--log", "log.arrow"]).spawn().unwrap();
    let (mut stdin, mut lines) = (child.stdin.take().unwrap(), BufReader::new(child.stdout.take().unwrap()).lines());
    stdin.write_all(&bytes[..bytes.len() - 12]).unwrap();
    assert_eq!(lines.by_ref().take(3).map(Result::unwrap).collect::<Vec<_>>(), ["x", "2", "4"]);
    let kill = format!("kill {}", child.id());
    assert!(std::process::Command::new("sh").args(["-c", &kill]).status().unwrap().success());
    let output = child.wait_with_output().unwrap();
    let stderr = String::from_utf8_lossy(&output.stderr);
    assert!(output.status.success() && stderr.contains("broke off inside a record batch"), "{stderr}");
    assert_eq!(shown(&load(&sandbox, "log.arrow"), "after"), "2 4");
}

#[test]
fn a_cut_off_file_is_refused_and_nothing_is_written() {
    for name in FORMATS.map(|format| format!("in.{format}")) {
        let sandbox = Sandbox::with(&[]);
        store(&sandbox, &name, &zoo(), 2);
        let bytes = fs::read(sandbox.path(&name)).unwrap();
        for length in [0, 3, 100, bytes.len() / 2, bytes.len() - 9, bytes.len() - 6, bytes.len() - 1] {
            sandbox.write(&name, &bytes[..length]);
            run(&sandbox, "", &[&name, "-o", "out.parquet"]).fails(1, &[&format!("cannot read {name}: it is cut off")]);
            assert_eq!(sandbox.files(), [name.as_str()]);
        }
    }
}

#[test]
fn a_damaged_file_never_crashes_the_run() {
    for name in FORMATS.map(|format| format!("in.{format}")) {
        let (sandbox, mut refused) = (Sandbox::with(&[]), 0);
        store(&sandbox, &name, &zoo(), 2);
        let bytes = fs::read(sandbox.path(&name)).unwrap();
        for at in (0..bytes.len()).step_by(bytes.len() / 40) {
            let mut damaged = bytes.clone();
            damaged[at..].iter_mut().take(3).for_each(|byte| *byte ^= 0x7f);
            sandbox.write(&name, damaged);
            let Outcome { status, stderr, .. } = run(&sandbox, "", &[&name, "--to", "jsonl", "--engine", "interp"]);
            assert!(status == 0 || (status == 1 && stderr.contains(&name)), "{name} at {at}: {stderr}");
            assert!(!stderr.contains("bug"), "{name} at {at}: {stderr}");
            refused += status;
        }
        assert!(refused > 0);
    }
}

#[test]
fn every_type_has_a_text() {
    let sandbox = Sandbox::with(&[]);
    store(&sandbox, "in.parquet", &zoo().slice(0, 1), 2);
    let line = concat!(
        r#"{"n":3,"t":"2024-01-01T03:00:00.000000001Z","big":18446744073709551615,"single":0.1,"#,
        r#""price":1234567890123456789012.34,"day":"2024-02-29","clock":"12:30:00","on":true,"label":"b","#,
        r#""view":"longer_than_twelve_bytes","blob":"6162","list":[1,null],"map":[{"key":"a","value":1}],"#,
        r#""m.v":1.5,"m.unit":"bar"}"#
    );
    assert_eq!(run(&sandbox, "", &["in.parquet", "--to", "jsonl"]).ok().trim_end(), line);
}

#[test]
fn a_float_is_written_with_the_digits_that_it_needs() {
    let floats = "0 100 -0.5 1010.2 0.0001 9999.9999 10000 0.00001 0.30000000000000004 1e300 -inf";
    let sandbox = Sandbox::with(&[]);
    store(&sandbox, "in.arrow", &table([("x", array(DataType::Float64, floats))]), 2);
    assert_eq!(run(&sandbox, "", &["in.arrow", "--to", "csv"]).ok().replace('\n', " "), format!("x {floats} "));
}

#[test]
fn text_is_converted_to_typed_columns_and_back() {
    let csv = "t,n,x,ok,code\n2024-01-01T00:00:00Z,1,1.5,true,00691\n2024-01-01T01:00:00Z,2,,false,00002\n";
    let sandbox = Sandbox::with(&[("in.csv", csv)]);
    run(&sandbox, "", &["in.csv", "-o", "in.jsonl"]).ok();
    for (from, to) in [("in.csv", "out.parquet"), ("in.jsonl", "out.arrow")] {
        run(&sandbox, "schema { n: int }", &[from, "-o", to]).ok();
        let types: Vec<_> = load(&sandbox, to).columns().iter().map(|array| array.data_type().clone()).collect();
        let instants = DataType::Timestamp(TimeUnit::Microsecond, Some("UTC".into()));
        assert_eq!(types, [instants, DataType::Int64, DataType::Float64, DataType::Boolean, DataType::Utf8]);
        assert_eq!(run(&sandbox, "", &[to, "--to", "csv"]).ok(), csv);
    }
}

#[test]
fn a_conversion_stops_at_what_it_would_lose() {
    for (last, cause) in [("broken,1", "`broken`"), ("9007199254740993,1", "`9007199254740993`"), ("1,2,3", "is bad")] {
        let sandbox = Sandbox::with(&[("in.csv", &format!("x,y\n{}{last}\n", "1,2\n".repeat(1200)))]);
        run(&sandbox, "", &["in.csv", "-o", "out.parquet", "--on-bad-row", "pass"]).fails(1, &["in.csv:1202", cause]);
        assert_eq!(sandbox.files(), ["in.csv"]);
    }
}

#[test]
fn all_forms_of_the_same_data_get_the_same_errors() {
    let row = |n: i32| format!("2024-01-{:02}T{:02}:00:00,s{},{}.25\n", 1 + n / 720, n / 30 % 24, n % 3, n % 97);
    let sandbox = Sandbox::with(&[("in.csv", &format!("t,k,x\n{}", (0..20_000).map(row).collect::<String>()))]);
    run(&sandbox, "", &["in.csv", "-o", "whole.parquet"]).ok();
    store(&sandbox, "in.parquet", &load(&sandbox, "whole.parquet"), 9_000);
    store(&sandbox, "in.arrows", &load(&sandbox, "whole.parquet"), 700);
    let cells =
        "key k; noise(1) on x when chance(5%); freeze on x when chance(1%) for 3 rows; typo on k when chance(1%)";
    for scenario in [cells, &format!("{cells}; delay(3h) when chance(2%); duplicate when chance(1%)")] {
        let [csv, parquet, arrow] =
            [("in.csv", "1"), ("in.parquet", "3"), ("in.arrows", "2")].map(|(name, threads)| {
                run(&sandbox, scenario, &[name, "-o", "out.parquet", "--log", "log.csv", "--threads", threads]).ok();
                (load(&sandbox, "out.parquet").columns().to_vec(), sandbox.read("log.csv"))
            });
        assert!(csv.1.lines().count() > 1_000);
        assert!(csv.0[2].as_primitive::<Float64Type>().values().iter().any(|x| x.fract() != 0.25));
        assert!(csv == parquet && csv == arrow, "{scenario}");
    }
}

#[test]
fn a_changed_stamp_keeps_its_nanoseconds_and_in_a_string_its_own_offset() {
    let nanos =
        array(DataType::Timestamp(TimeUnit::Nanosecond, None), "2024-03-01T10:00:00.123456789 2024-03-01T10:00:00");
    let strings = array(DataType::Utf8, "2024-03-01T10:00:00+01:00 2024-07-01T10:00+02:00");
    let sandbox = Sandbox::with(&[]);
    store(&sandbox, "in.arrow", &table([("t", nanos), ("s", strings)]), 2);
    let rules = "schema { t: time, s: time }; offset(1h) on t, s";
    sandbox.pol(&["run", "-e", rules, "in.arrow", "-o", "out.arrow", "--log", "log.csv"]).ok();
    let output = load(&sandbox, "out.arrow");
    assert_eq!(shown(&output, "t"), "2024-03-01T11:00:00.123456789 2024-03-01T11:00:00");
    assert_eq!(shown(&output, "s"), "2024-03-01T11:00:00+01:00 2024-07-01T11:00+02:00");
    assert!(sandbox.read("log.csv").contains(",2024-03-01T10:00:00.123456789,2024-03-01T11:00:00.123456789\n"));
}
