//! Synthetic inputs with awkward values, and the formats in which they are written.

use crate::compiler::program::Traits;
use crate::data::table::Type;
use crate::runtime::random::SplitMix;

/// `n` counts the rows from 1, `t` is the event time and `k` the key.
pub const COLUMNS: [(&str, Type); 12] = [
    ("n", Type::Int),
    ("t", Type::Time),
    ("k", Type::Text),
    ("i", Type::Int),
    ("j", Type::Int),
    ("x", Type::Float),
    ("y", Type::Float),
    ("s", Type::Text),
    ("u", Type::Text),
    ("b", Type::Bool),
    ("c", Type::Bool),
    ("w", Type::Time),
];

pub const SCHEMA: &str = "schema { n: int, t: time, k: text, i: int, j: int, x: float, y: float(2), s: text, u: text, \
                          b: bool, c: bool, w: time }";

/// A new format needs a variant here and nothing elsewhere. The built-ins that it allows must then be exercised too.
#[derive(Clone, Copy, Debug)]
pub enum Format {
    Csv,
}

impl Format {
    pub const ALL: [Format; 1] = [Format::Csv];

    /// The traits of the built-ins that it cannot run.
    pub fn lacks(self) -> Traits {
        match self {
            Format::Csv => Traits::DRIFTS,
        }
    }

    pub fn file_name(self) -> &'static str {
        match self {
            Format::Csv => "in.csv",
        }
    }

    /// The cells of each row of an output, as the log spells them.
    pub fn read(self, output: &str) -> Vec<Vec<String>> {
        match self {
            Format::Csv => crate::jobs::tests::rows(output),
        }
    }

    fn write(self, rows: &[Vec<String>], rng: &mut SplitMix) -> String {
        match self {
            Format::Csv => csv(rows, rng),
        }
    }
}

pub struct Input {
    pub format: Format,
    pub rows: Vec<Vec<String>>,
    pub text: String,
    pub in_time_order: bool,
    pub has_bad_rows: bool,
}

impl Input {
    pub fn new(rng: &mut SplitMix) -> Self {
        let format = Format::ALL[rng.below(Format::ALL.len())];
        let (in_time_order, has_bad_rows, is_extreme) = (rng.below(2) == 0, rng.below(4) == 0, rng.below(2) == 0);
        // Both nights see the clocks change in Berlin.
        let start = ["2024-03-30T18:00:00", "2024-10-26T18:00:00"][rng.below(2)];
        let mut time: chrono::NaiveDateTime = start.parse().unwrap();
        let mut rows = Vec::new();
        for position in 1..=[1, 12, 40, 40, 40, 90][rng.below(6)] {
            let minutes = [0, 10, 30, 60, 60, -100][rng.below(if in_time_order { 5 } else { 6 })];
            time += chrono::Duration::minutes(minutes);
            let stamp = if rng.below(12) == 0 { String::new() } else { format!("{time:?}Z") };
            let key = ["north", "north", "south", "Zürich, the far side", ""][rng.below(5)];
            let mut row = vec![position.to_string(), stamp, key.to_owned()];
            row.extend(COLUMNS[3..].iter().map(|&(_, ty)| cell(ty, is_extreme, rng)));
            match rng.below(24) {
                0 if has_bad_rows => row.truncate(5),
                1 if has_bad_rows => row[3 + rng.below(4)] = "oops".to_owned(),
                _ => {}
            }
            rows.push(row);
        }
        Self { format, text: format.write(&rows, rng), rows, in_time_order, has_bad_rows }
    }
}

fn cell(ty: Type, is_extreme: bool, rng: &mut SplitMix) -> String {
    let odd = is_extreme && rng.below(4) == 0;
    let among = match ty {
        _ if rng.below(8) == 0 => "",
        Type::Int if odd => "9223372036854775807|-9223372036854775807|9007199254740993|4294967296|-1|0|007",
        Type::Int => return (rng.below(40) as i64 - 8).to_string(),
        Type::Float if odd => "1.7e308|-1.7e308|5e-324|-0.0|1e19|0.1234567890123456789|2.675|1E3",
        Type::Float => return format!("{:.2}", rng.below(4000) as f64 / 100.0 - 10.0),
        Type::Text if odd => return "längere Straße 🇩🇪 ".repeat(1 + rng.below(20)),
        Type::Text => {
            "a|north|Old Mill 5|Genève|e\u{301}ß İ|日本語|12.5|say \"hi\", then go|two\nlines| pad |seven77|eight888"
        }
        Type::Bool => "true|false",
        _ if odd => "0001-01-01T00:00:00Z|9999-12-30T12:00:00Z|1969-12-31T23:59:59Z",
        _ => "2024-03-31T01:30:00Z|2024-10-27T00:30:00Z|2024-02-29T12:00:00Z|2023-05-07T23:59:59Z",
    };
    rng.pick(&among.split('|').collect::<Vec<_>>()).unwrap().to_string()
}

fn csv(rows: &[Vec<String>], rng: &mut SplitMix) -> String {
    let end = ["\n", "\n", "\r\n"][rng.below(3)];
    let mut text = COLUMNS.map(|(name, _)| name).join(",") + end;
    for row in rows {
        let field = |cell: &String| {
            let quoted =
                cell.contains([',', '"', '\n']) || cell.trim() != cell || (!cell.is_empty() && rng.below(15) == 0);
            if quoted { format!("\"{}\"", cell.replace('"', "\"\"")) } else { cell.clone() }
        };
        text += &row.iter().map(field).collect::<Vec<_>>().join(",");
        text += &end.repeat(if rng.below(15) == 0 { 2 } else { 1 });
    }
    if rng.below(5) == 0 { text.trim_end().to_owned() } else { text }
}
