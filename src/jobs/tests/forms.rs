//! The same data gets the same errors in any dialect of delimited text, as JSON Lines and as Parquet.

use std::path::Path;
use std::sync::Arc;

use arrow_array::{ArrayRef, BooleanArray, Float64Array, Int64Array, RecordBatch, StringArray};
use encoding_rs::{UTF_8, UTF_16BE, UTF_16LE, WINDOWS_1252};
use parquet::arrow::ArrowWriter;
use parquet::file::properties::WriterProperties;
use proptest::collection::vec;
use proptest::option;
use proptest::prelude::*;
use proptest::sample::{select, subsequence};
use proptest::test_runner::RngSeed;
use serde_json::json;

use crate::compiler::scenario::Parsed;
use crate::data::encoding::Encoding;
use crate::engine::Executor;
use crate::io::connector::Origin;
use crate::jobs::pollute::{Product, in_memory};
use crate::pipeline::Job;

const NAMES: [&str; 5] = ["t", "place", "count", "temp", "ok"];
const SCHEMA: &str = "schema { t: time, place: text, count: int, temp: float(2), ok: bool }; key place";
const PLACES: &[&str] = &["Köln", "Old Mill", "a,b;c\td|e", "say \"hi\"", "two\nlines"];
const RULES: &[&str] = &[
    "noise(500) on temp when chance(50%)",
    "scale(3) on count when ok",
    "missing on each count, temp when chance(20%)",
    "freeze on temp when chance(20%) for 3h",
    "set(not ok) on ok when temp > 0",
    "set(concat(place, \"!\")) on place when count is null",
    "delay(2h) when chance(20%)",
    "duplicate when chance(20%)",
    "drop when hour(@time) == 5",
];

/// Its time follows from its position.
#[derive(Clone, Debug)]
struct Row {
    place: &'static str,
    count: Option<i64>,
    temp: Option<f64>,
    ok: bool,
}

#[derive(Clone, Debug)]
struct Dialect {
    delimiter: &'static str,
    line_end: &'static str,
    encoding: &'static encoding_rs::Encoding,
    has_mark: bool,
    title: &'static str,
    has_units: bool,
    padding: &'static str,
    quotes_all: bool,
    decimal: &'static str,
    null: &'static str,
    stamp: &'static str,
}

fn any_row() -> impl Strategy<Value = Row> {
    (select(PLACES), option::weighted(0.9, 0..99i64), option::weighted(0.9, -9999..9999), any::<bool>()).prop_map(
        |(place, count, cents, ok)| Row { place, count, temp: cents.map(|cents| f64::from(cents) / 100.0), ok },
    )
}

prop_compose! {
    fn any_dialect()(
        delimiter in select(&[",", ";", "\t", "|"][..]),
        line_end in select(&["\n", "\r\n", "\r"][..]),
        encoding in select(vec![UTF_8, UTF_16LE, UTF_16BE, WINDOWS_1252]),
        (has_mark, has_units, quotes_all) in any::<(bool, bool, bool)>(),
        title in select(&["", "Export of hall 3\n", "Export, raw\n\n", "# made by a logger\n#\n"][..]),
        padding in select(&["", " "][..]),
        decimal in select(&[".", ","][..]),
        null in select(&["", "NA", "null"][..]),
        stamp in select(&["%FT%TZ", "%d.%m.%Y %H:%M", "%-m/%-d/%Y %-I:%M %p", "%d-%b-%y %T", "%s"][..]),
    ) -> Dialect {
        Dialect { delimiter, line_end, encoding, has_mark, title, has_units, padding, quotes_all, decimal, null, stamp }
    }
}

fn stamp(position: usize, pattern: &str) -> String {
    const MIDDLE_OF_MARCH: i64 = 1_710_460_800;
    chrono::DateTime::from_timestamp(MIDDLE_OF_MARCH + 3600 * position as i64, 0).unwrap().format(pattern).to_string()
}

fn delimited(rows: &[Row], dialect: &Dialect) -> Vec<u8> {
    let field = |cell: &str| match dialect.quotes_all || cell.contains(['"', '\n']) || cell.contains(dialect.delimiter)
    {
        true => format!("{}\"{}\"", dialect.padding, cell.replace('"', "\"\"")),
        false => format!("{0}{cell}{0}", dialect.padding),
    };
    let line = |cells: [&str; 5]| cells.map(field).join(dialect.delimiter) + dialect.line_end;
    let mut text = String::from(if dialect.has_mark && dialect.encoding != WINDOWS_1252 { "\u{feff}" } else { "" });
    text += &(dialect.title.replace('\n', dialect.line_end) + &line(NAMES));
    text.extend(dialect.has_units.then(|| line(["UTC", "", "pcs", "°C", ""])));
    for (position, row) in rows.iter().enumerate() {
        let count = row.count.map_or(dialect.null.into(), |count| count.to_string());
        let temp = row.temp.map_or(dialect.null.into(), |temp| format!("{temp:.2}").replace('.', dialect.decimal));
        text += &line([&stamp(position, dialect.stamp), row.place, &count, &temp, &row.ok.to_string()]);
    }
    let mut bytes = Vec::new();
    Encoding::new(dialect.encoding).unwrap().encode(text.as_bytes(), &mut bytes);
    bytes
}

fn json_lines(rows: &[Row]) -> Vec<u8> {
    let object = |(position, Row { place, count, temp, ok }): (usize, &Row)| json!({ "t": stamp(position, "%FT%TZ"), "place": place, "count": count, "temp": temp, "ok": ok });
    rows.iter().enumerate().flat_map(|row| format!("{}\n", object(row)).into_bytes()).collect()
}

fn parquet(rows: &[Row], rows_in_group: usize) -> Vec<u8> {
    let seconds = (0..rows.len()).map(|position| stamp(position, "%s").parse::<i64>().unwrap());
    let columns: [ArrayRef; 5] = [
        Arc::new(arrow_array::TimestampMillisecondArray::from_iter_values(seconds.map(|seconds| seconds * 1000))),
        Arc::new(StringArray::from_iter_values(rows.iter().map(|row| row.place))),
        Arc::new(Int64Array::from_iter(rows.iter().map(|row| row.count))),
        Arc::new(Float64Array::from_iter(rows.iter().map(|row| row.temp))),
        Arc::new(BooleanArray::from_iter(rows.iter().map(|row| Some(row.ok)))),
    ];
    let batch = RecordBatch::try_from_iter_with_nullable(NAMES.into_iter().zip(columns).map(|(n, c)| (n, c, true)));
    let (batch, properties) =
        (batch.unwrap(), WriterProperties::builder().set_max_row_group_row_count(Some(rows_in_group)));
    let mut writer = ArrowWriter::try_new(Vec::new(), batch.schema(), Some(properties.build())).unwrap();
    writer.write(&batch).unwrap();
    writer.into_inner().unwrap()
}

fn run(scenario: &str, name: &str, bytes: &[u8], chunk_bytes: usize) -> Product {
    let job = Job::on(vec![Origin::Memory { name: name.to_owned(), bytes: bytes.into() }]);
    let job = Job { executor: Executor::Interp, threads: 1, chunk_bytes, ..job };
    in_memory(&Parsed::new(Path::new("test.pol"), scenario), &job).unwrap_or_else(|why| panic!("{}", why.render(false)))
}

/// The log's records. It spells cells as the input does, so numbers and nulls are brought to one spelling.
fn errors(product: &Product) -> Vec<Vec<String>> {
    let plain = |cell: String| match cell.replace(',', ".").parse::<f64>() {
        Ok(number) => number.to_string(),
        Err(_) if ["NA", "null"].contains(&cell.as_str()) => String::new(),
        Err(_) => cell,
    };
    let records = super::rows(str::from_utf8(&product.log).unwrap());
    records.into_iter().map(|record| record.into_iter().map(plain).collect()).collect()
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 150, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default()
    })]

    #[test]
    fn an_empty_scenario_is_the_identity(
        rows in vec(any_row(), 1..30), dialect in any_dialect(), chunk_bytes in 1..500usize
    ) {
        for (name, input) in [("in.csv", delimited(&rows, &dialect)), ("in.jsonl", json_lines(&rows))] {
            let product = run("", name, &input, chunk_bytes);
            prop_assert_eq!((product.data, product.summary.outcome.rows_in), (input, rows.len() as u64));
        }
    }

    #[test]
    fn all_forms_get_the_same_errors(
        rows in vec(any_row(), 8..30),
        dialect in any_dialect(),
        rules in subsequence(RULES, 1..RULES.len()).prop_shuffle(),
        chunk_bytes in 1..500usize,
    ) {
        let scenario = format!("{SCHEMA}\n{}\noffset(1) on count when @id <= 8", rules.join("\n"));
        let expected = errors(&run(&scenario, "in.jsonl", &json_lines(&rows), 1 << 16));
        prop_assert!(!expected.is_empty());
        for (name, input) in [("in.csv", delimited(&rows, &dialect)), ("in.parquet", parquet(&rows, 1 + chunk_bytes % 20))] {
            prop_assert_eq!(&errors(&run(&scenario, name, &input, chunk_bytes)), &expected, "{}", name);
        }
    }
}
