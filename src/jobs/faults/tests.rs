use std::collections::BTreeSet;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;
use std::time::Duration;

use proptest::prelude::*;

use super::fitting::DEFS;
use super::*;
use crate::data::time::HOUR;
use crate::error::Fault;
use crate::io::connector::Origin;

/// A file's rows below its header.
pub type Rows = Vec<Vec<String>>;

pub fn input(name: &str, text: &str) -> Origin {
    Origin::Memory { name: name.to_owned(), bytes: text.as_bytes().into() }
}

pub fn parsed(text: &str) -> Parsed {
    Parsed::new("faults.pol".as_ref(), text)
}

pub fn rows_of(bytes: &[u8]) -> Rows {
    let records = csv::ReaderBuilder::new().flexible(true).from_reader(bytes).into_records();
    records.map(|record| record.unwrap().iter().map(str::to_owned).collect()).collect()
}

/// Hourly rows of two sensors, in which no reading equals the one before it.
pub fn readings(rows: usize) -> String {
    let row = |at: usize| {
        let (hour, sensor, wind) = (at / 2, ["north", "south"][at % 2], ["N", "E", "SW"][at / 2 % 3]);
        let (temp, load) = (10.0 + (at * 7 % 23) as f64 / 2.0, 40 + at * 11 % 37);
        format!("2024-03-{:02}T{:02}:00:00,{sensor},{temp:.1},{load},{wind}\n", 1 + hour / 24, hour % 24)
    };
    format!("time,sensor,temp,load,wind\n{}", (0..rows).map(row).collect::<String>())
}

pub const ONE_BY_ONE: Settings = Settings { seed: None, jobs: 1, timeout: None };

/// A program that gets the rows of each input, and gives its output or fails.
pub struct Function<F> {
    pub inputs: Vec<String>,
    pub function: F,
    pub calls: AtomicUsize,
}

impl<F: Fn(&[Rows]) -> Option<String> + Sync> Function<F> {
    pub fn new(inputs: &[&str], function: F) -> Self {
        Self { inputs: inputs.iter().map(|&text| text.to_owned()).collect(), function, calls: 0.into() }
    }
}

impl<F: Fn(&[Rows]) -> Option<String> + Sync> Program for Function<F> {
    fn noun(&self) -> &'static str {
        "the function"
    }

    fn call(&self, copy: Option<(usize, &Polluted)>, _: Option<Duration>) -> Result<Outcome, Fault> {
        self.calls.fetch_add(1, Relaxed);
        let mut tables: Vec<Rows> = self.inputs.iter().map(|text| rows_of(text.as_bytes())).collect();
        copy.iter().for_each(|(at, copy)| tables[*at] = rows_of(&copy.bytes));
        Ok(match (self.function)(&tables) {
            Some(output) => Outcome { stdout: output.into(), ..Outcome::default() },
            None => Outcome { ending: Ending::Failed("it failed".to_owned()), ..Outcome::default() },
        })
    }
}

fn table(name: &str, text: &str) -> Table {
    Table::read(&input(name, text), &parsed(""), false).unwrap()
}

#[test]
fn every_def_is_tried_on_some_column_and_runs_there() {
    let row = |at: usize| {
        let (temp, ok) = (10.5 + (at * 7 % 23) as f64, at.is_multiple_of(3));
        format!(
            r#"{{"time":"2024-03-02T{at:02}:00:00","user_id":{at},"order_id":"a{at}","seq":{at},"temp":{temp},"ok":{ok},"place":"Old Mill {}"}}"#,
            at % 4
        ) + "\n"
    };
    let table = table("in.jsonl", &(0..24).map(row).collect::<String>());
    let mut tried = BTreeSet::new();
    for fault in table.faults() {
        let copy = table.polluter.copy(table.scenario(0, &[(&fault, (3..20).collect())]));
        if copy.unwrap_or_else(|failure| panic!("{}", failure.render(false))).changes > 0 {
            tried.insert(fault.def);
        }
    }
    assert_eq!(tried, DEFS.keys().map(String::as_str).collect());
}

#[test]
fn names_and_cells_stay_text() {
    let cell = r#""x"") on all; drop # \""#;
    let table = table("in.csv", &format!("when,\"a`b\n}}\",$c\n1,{cell},5\n2,{cell},7\n3,y,9\n4,z,8\n"));
    let faults = table.faults();
    assert!(faults.iter().any(|fault| fault.rule.contains("drop #")));
    for fault in faults.iter().filter(|fault| fault.column.is_some()) {
        let copy = table.polluter.copy(table.scenario(0, &[(fault, vec![3])])).unwrap();
        assert_eq!(rows_of(&copy.bytes).len(), 4, "{}", fault.rule);
    }
}

#[test]
fn the_users_declarations_replace_the_guess() {
    let text = "zip,day,x\n10115,03/04/2024,1\n20095,04/04/2024,2\n80331,05/04/2024,3\n";
    let defs = |declared: &str, column: usize| -> Vec<&str> {
        let faults = Table::read(&input("in.csv", text), &parsed(declared), false).unwrap().faults();
        faults.iter().filter(|fault| fault.column == Some(column)).map(|fault| fault.def).collect()
    };
    assert!(defs("", 0).contains(&"zero") && defs("schema { zip: text }", 0).contains(&"padded"));
    assert!(defs("", 1).contains(&"padded") && defs(r#"schema { day: time("%d/%m/%Y") }"#, 1).contains(&"epoch"));
}

#[test]
fn a_table_knows_its_keys_and_their_step() {
    let table = table("in.csv", &readings(600));
    assert_eq!((table.step, table.stride, &table.keys[..3]), (Some(HOUR), 2, &[0, 1, 0][..]));
    let uneven: String = (0..200).map(|at| format!("{},{at}\n", ["a", "b"][at * at % 7 % 2])).collect();
    let table = self::table("in.csv", &format!("sensor,x\n{uneven}"));
    assert_eq!(
        table.guard(&table.following(2).collect::<Vec<_>>()),
        r#" when @id between 2 and 198 and sensor == "b""#
    );
}

#[test]
fn a_condition_is_short() {
    assert_eq!(condition(&[4], "@id"), "@id == 4");
    assert_eq!(condition(&[1, 4, 5, 6, 9], "@id"), "@id between 4 and 6 or @id in [1, 9]");
    assert_eq!(condition(&(2..99).step_by(3).collect::<Vec<_>>(), "@id"), "@id between 2 and 98 and mod(@id, 3) == 2");
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 24, rng_seed: proptest::test_runner::RngSeed::Fixed(1), ..ProptestConfig::default() })]

    #[test]
    fn a_condition_holds_for_just_its_rows(series in prop::collection::vec((1..2000_u32, 1..4_usize, 1..12_usize), 0..150)) {
        let rows = series.iter().flat_map(|&(first, step, count)| (first..=2000).step_by(step).take(count));
        let rows: Vec<Row> = rows.collect::<BTreeSet<_>>().into_iter().collect();
        let numbers: String = (1..=2000).map(|row| format!("{row}\n")).collect();
        let polluter = Polluter::new(&input("in.csv", &format!("n\n{numbers}")), "").unwrap();
        let copy = polluter.copy(format!("drop when not ({})", condition(&rows, "@id"))).unwrap();
        prop_assert_eq!(rows_of(&copy.bytes).iter().map(|row| row[0].parse().unwrap()).collect::<Vec<Row>>(), rows);
    }
}
