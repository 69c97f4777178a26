//! `pol clean`. Its tests on topics are in `io/kafka`, and those of the detectors' arithmetic are beside that code.

mod account;
mod bad_input;
mod choice;
mod detectors;
mod formats;
mod library;
#[cfg(unix)]
mod live;
mod sensor_faults;
mod steps;
mod time;

use crate::sandbox::{Outcome, Sandbox};

const WEATHER: &str = include_str!("../../../../examples/data/weather.csv");

/// Faults of every kind, and a step of every kind against them.
const EVERYTHING: &str = "
schema { time: time, station: text, temp: float(1), humidity: int, pressure: float(1) }
key station

spikes: offset(40) on temp when chance(4%)
gaps: missing on humidity when chance(15%)
wild: scale(3) on pressure when chance(2%)
late: delay(2h) when chance(8%)
twice: duplicate when chance(5%)

prepare everything {
  window 24 rows slide 6 rows
  dedupe
  reorder(lateness: 3h)
  require pressure < 1100
  detect hampel on temp repair set(null)
  detect iqr(factor: 0.5) on pressure repair backfill
  detect lof on humidity, pressure repair mean
  odd: detect isolation_forest(trees: 10, contamination: 3%) repair drop
  fill interpolate
  fill locf
}
";

/// It has [`EVERYTHING`] as `all.pol`, its pollution of the weather as `dirty.csv`, and that run's log as `truth.csv`.
fn polluted() -> Sandbox {
    let sandbox = Sandbox::with(&[("all.pol", EVERYTHING), ("weather.csv", WEATHER)]);
    sandbox.pol(&words("run all.pol weather.csv -o dirty.csv --log truth.csv")).ok();
    sandbox
}

fn words(command: &str) -> Vec<&str> {
    command.split_whitespace().collect()
}

/// Cleans `in.csv`, with `log.csv`, `found.csv` and `summary.json`.
fn attempt(steps: &str, input: impl AsRef<[u8]>, flags: &str) -> (Outcome, Sandbox) {
    let sandbox = Sandbox::with(&[]);
    sandbox.write("in.csv", input);
    let files = words("in.csv --log log.csv --found found.csv --summary summary.json");
    (sandbox.pol(&[&["clean", "-e", steps], &files[..], &words(flags)].concat()), sandbox)
}

/// What a run wrote. The log and the findings lack their headers.
#[derive(Debug, PartialEq)]
struct Cleaned {
    output: String,
    log: Vec<String>,
    found: Vec<String>,
    summary: serde_json::Value,
}

#[track_caller]
fn clean(steps: &str, input: &str) -> Cleaned {
    let (outcome, sandbox) = attempt(steps, input, "");
    Cleaned::of(outcome, &sandbox)
}

impl Cleaned {
    #[track_caller]
    fn of(outcome: Outcome, sandbox: &Sandbox) -> Self {
        let output = outcome.ok();
        let [log, found] =
            ["log.csv", "found.csv"].map(|name| sandbox.read(name).lines().skip(1).map(String::from).collect());
        Self { output, log, found, summary: serde_json::from_str(&sandbox.read("summary.json")).unwrap() }
    }

    /// Each row's last cell, with `_` for an empty one.
    fn values(&self) -> String {
        let cells = self.output.lines().skip(1).map(|line| line.rsplit(',').next().unwrap());
        cells.map(|cell| if cell.is_empty() { "_" } else { cell }).collect::<Vec<_>>().join(" ")
    }
}

/// A table whose column `x` has these values, with `_` for a null. A value such as `b:7` has the key `b`.
fn series(values: &str) -> String {
    let row = |value: &str| {
        let (key, value) = value.split_once(':').unwrap_or(("a", value));
        format!("{key},{}\n", value.replace('_', ""))
    };
    values.split(' ').map(row).fold("k,x\n".to_owned(), |table, row| table + &row)
}

#[track_caller]
fn gives(steps: &str, values: &str, expected: &str) {
    assert_eq!(clean(steps, &series(values)).values(), expected, "{steps}");
}
