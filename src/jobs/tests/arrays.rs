//! On record batches, the short way gives what the differ gives: the same arrays, log and mask.

use std::path::Path;
use std::sync::Arc;

use arrow_array::{ArrayRef, Float64Array, RecordBatch, StringArray};
use arrow_cast::cast;
use arrow_cast::display::array_value_to_string;
use arrow_schema::{DataType, TimeUnit};
use arrow_select::concat::concat_batches;

use super::generate::{COLUMNS, Case};
use super::rows;
use crate::compiler::scenario::Parsed;
use crate::data::table::Type;
use crate::io::connector::Origin;
use crate::io::format::formula::without_guards;
use crate::io::format::records::LogTable;
use crate::io::format::{Batches, Cancel, Collector, Outlet};
use crate::jobs::pollute;
use crate::pipeline::sink::Outlets;
use crate::pipeline::{Job, OnBadRow, Source};
use crate::runtime::random::{SplitMix, gaussian};

fn run(scenario: &str, job: &Job, log: Outlet, mask: Option<Outlet>) -> Result<RecordBatch, String> {
    let (parsed, data) = (Parsed::new(Path::new("test.pol"), scenario), Collector::new(&Cancel::default()));
    let outlets = Outlets { log: Some(log), mask, ..Outlets::of(Outlet::batches(&data)) };
    let outcome = Source::open(&parsed, job).and_then(|source| pollute::run(source, outlets, &()));
    outcome.map_err(|failure| failure.render(false))?;
    let (schema, batches) = data.take();
    Ok(concat_batches(&schema, &batches).unwrap())
}

fn cells(batch: &RecordBatch) -> Vec<Vec<String>> {
    let row = |row| batch.columns().iter().map(|array| array_value_to_string(array, row).unwrap()).collect();
    (0..batch.num_rows()).map(row).collect()
}

/// The count of records, unless all ways stop with one error.
fn compare(scenario: &str, table: RecordBatch, ids: bool) -> Option<usize> {
    let input = Batches::new(table.schema(), vec![table], &Cancel::default());
    let job = Job { ids, on_bad_row: OnBadRow::Pass, ..Job::on(vec![Origin::Batches(input)]) };
    let [(log, long_log), (mask, long_mask), (short, short_log)] = ["log", "mask", "log"].map(Outlet::memory);
    // A mask in lines sends every tuple the long way.
    let expected = run(scenario, &job, log, Some(mask));
    let (kept, in_chunks) = (Collector::new(&Cancel::default()), Job { chunk_bytes: 500, ..job.clone() });
    assert_eq!(run(scenario, &job, short, None), expected, "{scenario}");
    assert_eq!(run(scenario, &in_chunks, Outlet::batches(&kept), None), expected, "{scenario}");
    let (count, text) = (expected.ok()?.num_rows(), |bytes: Vec<u8>| String::from_utf8(bytes).unwrap());
    let log = text(long_log.take());
    assert_eq!(text(short_log.take()), log, "{scenario}");

    let kept = kept.take_all();
    let (labels, log) = (kept.labels.unwrap(), rows(&text(without_guards(log.as_bytes()))));
    let table = LogTable::new(labels.clone(), DataType::Utf8View, 3);
    let records: Vec<_> = kept.records.iter().flat_map(|records| cells(&table.batch(records).unwrap())).collect();
    assert_eq!(records, log, "{scenario}");
    let mask = text(long_mask.take()).replace('1', "true").replace('0', "false");
    assert_eq!(cells(&labels.mask(&kept.records, count)), rows(&mask), "{scenario}");
    Some(log.len())
}

#[test]
fn generated_scenarios_agree_on_both_ways() {
    let typed = |case: &Case| {
        let array = |(at, (name, ty)): (usize, (&str, Type))| {
            let cell = |row: &Vec<String>| row.get(at).filter(|cell| !cell.is_empty()).cloned();
            let data_type = match ty {
                Type::Int => DataType::Int64,
                Type::Float => DataType::Float64,
                Type::Bool => DataType::Boolean,
                Type::Time => DataType::Timestamp(TimeUnit::Microsecond, Some("+00:00".into())),
                _ => DataType::Utf8,
            };
            (name.to_owned(), cast(&StringArray::from_iter(case.input.rows.iter().map(cell)), &data_type).unwrap())
        };
        RecordBatch::try_from_iter(COLUMNS.into_iter().enumerate().map(array)).unwrap()
    };
    let cases = (0..120).map(|seed| (Case::new(seed), seed % 3 == 0));
    let counts: Vec<_> = cases.filter_map(|(case, ids)| compare(&case.scenario, typed(&case), ids)).collect();
    assert!(counts.len() > 90 && counts.iter().sum::<usize>() > 2000, "{counts:?}");
}

#[test]
fn every_kind_of_number_agrees_on_both_ways() {
    const RULES: [&str; 7] = [
        "noise(2) on x when chance(60%)",
        "scale(0.1) on x; missing on x when chance(20%); offset(0.005) on x when chance(30%)",
        "offset(1) on x; offset(-1) on x when chance(50%); set(7) on x when chance(30%)",
        "freeze on x when chance(20%) for 3 rows; scale(1) on x; relative_noise(0, 1e-14) on x",
        "schema { x: float(1), y: float }; noise(0.05) on x; swap on x, y when chance(30%)",
        "schema { n: int, x: float, y: float }; id n; key y; scale(1 / 3) on x; duplicate when chance(10%)",
        "input { nulls \"3\" }; split { stream a { offset(1e9) on x }; stream b when chance(50%) { scale(-1) on x } }",
    ];
    type Shape = fn(f64) -> f64;
    let kinds: [(DataType, Shape); 8] = [
        (DataType::Float64, |x| x),
        (DataType::Float64, |x| (x * 1e3).round() / 100.0),
        (DataType::Float64, |x| (x * 1e3).round() * 1e-9),
        (DataType::Float64, |x| x.exp().powi(20)),
        (DataType::Float32, |x| x),
        (DataType::Float32, |x| (x * 100.0).round() / 10.0),
        (DataType::Int64, |x| x * 1e17),
        (DataType::Int16, |x| x * 5.0),
    ];
    let (mut rng, mut counts) = (SplitMix::new(1), Vec::new());
    for (data_type, shape) in kinds {
        let mut column = || {
            let mut cell = || (rng.below(10) > 0).then(|| shape(gaussian((rng.below(1 << 30) as i64) << 34)));
            cast(&Float64Array::from_iter((0..150).map(|_| cell())), &data_type).unwrap()
        };
        let numbers = Arc::new(arrow_array::Int64Array::from_iter_values(0..150)) as ArrayRef;
        let table = RecordBatch::try_from_iter([("n", numbers), ("x", column()), ("y", column())]).unwrap();
        counts.extend(RULES.iter().filter_map(|rules| compare(rules, table.clone(), false)));
    }
    assert!(counts.len() > 48 && counts.iter().sum::<usize>() > 5000, "{counts:?}");
}
