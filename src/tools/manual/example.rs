//! Running an example on the sample table.

use std::path::Path;

use serde_json::{Map, Value};

use super::Page;
use crate::compiler::scenario::Parsed;
use crate::data::text::truncated;
use crate::engine::Executor;
use crate::io::connector::Origin;
use crate::jobs::pollute::{self, Product};
use crate::pipeline::{Failure, Job};

const SAMPLE: &str = include_str!("../../compiler/builtins/sample.csv");
const SCHEMA: &str = "schema { time: time, sensor: text, temp: float(1), count: int, place: text, ok: bool }";

pub struct Example {
    pub source: String,
    pub on_json: bool,
}

pub fn introduce(page: &mut Page) {
    page.paragraph("Examples run with seed 0 on this synthetic table. Those of built-ins and defs take `temp` as `float(1)` and `count` as `int`.");
    page.code("csv", SAMPLE);
}

pub fn sample_job() -> Job {
    job("sample.csv", SAMPLE)
}

fn job(name: &str, data: &str) -> Job {
    Job { threads: 1, ..Job::on(vec![Origin::Memory { name: name.to_owned(), bytes: data.as_bytes().into() }]) }
}

fn sample_as_json() -> String {
    let mut lines = SAMPLE.lines();
    let names: Vec<&str> = lines.next().unwrap_or_default().split(',').collect();
    let value = |cell: &str| if cell.is_empty() { Value::Null } else { cell.parse().unwrap_or_else(|_| cell.into()) };
    let object = |line: &str| -> Map<String, Value> {
        names.iter().zip(line.split(',')).map(|(&name, cell)| (name.to_owned(), value(cell))).collect()
    };
    lines.map(|line| format!("{}\n", Value::Object(object(line)))).collect()
}

impl Example {
    pub fn run(&self, executor: Executor) -> Result<Product, Failure> {
        let scenario = Parsed::new(Path::new("example.pol"), &format!("{}\n{SCHEMA}", self.source));
        let job = if self.on_json { job("sample.jsonl", &sample_as_json()) } else { sample_job() };
        pollute::in_memory(&scenario, &Job { executor, ..job })
    }

    pub fn show(&self, page: &mut Page) {
        page.code("pol", &self.source);
        match self.run(Executor::Interp) {
            Ok(product) => page.code("text", &self.changes(&product)),
            Err(failure) => page.code("text", &failure.render(false)),
        }
    }

    /// A line for each log record, and the output too where cells alone do not tell what happened.
    fn changes(&self, product: &Product) -> String {
        let (mut lines, mut shows_output) = (String::new(), self.on_json);
        for record in csv::Reader::from_reader(product.log.as_slice()).records().flatten() {
            let [id, _, _, _, error, column, before, after] =
                std::array::from_fn(|field| crate::io::format::formula::unguard(&record[field]));
            shows_output |= column.is_empty();
            lines += &match (column, error) {
                ("", "delay") => format!("row {id}: delay by {after}s\n"),
                ("", _) => format!("row {id}: {error}\n"),
                _ => format!("row {id}: {column} {} → {}\n", shown(before), shown(after)),
            };
        }
        if shows_output { format!("{lines}\n{}", String::from_utf8_lossy(&product.data)) } else { lines }
    }
}

fn shown(cell: &str) -> String {
    match cell {
        "" => "(empty)".to_owned(),
        _ if cell.trim() != cell || cell.contains(char::is_control) => format!("{cell:?}"),
        _ => truncated(cell, 80),
    }
}
