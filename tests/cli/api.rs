//! The Rust API, beside the program.

use polc::{Executor, Options, Output, Scenario, Type, Value};

use crate::sandbox::Sandbox;

const COLUMNS: [(&str, Type); 3] = [("t", Type::Time), ("k", Type::Text), ("x", Type::Float)];
const HOUR: i64 = 3_600_000_000;
const RULES: &str = r#"
param $rate = 10%
schema { t: time, k: text, x: float }
key k
noise(1) on x when chance($rate)
freeze on x when chance(10%) for 4h
split {
  stream a { drop when chance(10%); typo on k when chance(10%) }
  stream b when chance(50%) { delay(uniform(1h, 9h)) when chance(30%); duplicate(2) when chance(10%) }
}
"#;

fn rows() -> Vec<Vec<Value>> {
    let row = |n: i64| {
        vec![
            Value::Time(n / 2 * HOUR),
            Value::Text(["north", "a long name"][n as usize % 2].into()),
            Value::Float(n as f64 / 4.0),
        ]
    };
    (0..48).map(row).collect()
}

fn pushed(scenario: &Scenario, options: &Options, size: usize) -> Output {
    let mut engine = scenario.compile(&COLUMNS, options).unwrap();
    let mut outputs: Vec<Output> = rows().chunks(size).map(|rows| engine.push(rows).unwrap()).collect();
    outputs.push(engine.finish());
    let mut all = Output::default();
    for output in outputs {
        all.rows.extend(output.rows);
        all.records.extend(output.records);
    }
    all
}

#[test]
fn it_gives_what_the_program_gives_however_rows_are_batched() {
    let line = |n: i64| {
        format!("1970-01-01T{:02}:00:00,{},{}\n", n / 2, ["north", "a long name"][n as usize % 2], n as f64 / 4.0)
    };
    let sandbox = Sandbox::with(&[("in.csv", &format!("t,k,x\n{}", (0..48).map(line).collect::<String>()))]);
    for rules in [RULES.to_owned(), format!("order by time\noffset(5h) on t when chance(20%)\n{RULES}")] {
        let data = sandbox
            .pol(&["run", "-e", &rules, "in.csv", "--ids", "--seed", "3", "--set", "rate=50%", "--log", "log.csv"])
            .ok();
        let (scenario, options) =
            (Scenario::new("s.pol", &rules).unwrap(), Options::default().seed(3).param("rate", "50%"));
        let output = scenario.run(&COLUMNS, &rows(), &options).unwrap();

        let records = output.records.iter().map(|r| {
            let (row, column) =
                (r.row.map(|row| row.to_string()).unwrap_or_default(), r.column.clone().unwrap_or_default());
            [&r.id, &row, &r.stream, &r.rule, &r.error, &column, &r.before, &r.after].map(String::as_str).join(",")
        });
        assert_eq!(records.collect::<Vec<_>>(), sandbox.read("log.csv").lines().skip(1).collect::<Vec<_>>());
        assert_eq!(output.rows.len(), data.lines().count() - 1);
        for (row, line) in output.rows.iter().zip(data.lines().skip(1)) {
            let cells: Vec<&str> = line.split(',').collect();
            assert_eq!([row.id.as_str(), row.stream.as_str()], cells[..2]);
            assert_eq!(row.values[1..], [Value::Text(cells[3].into()), Value::Float(cells[4].parse().unwrap())]);
        }
        assert_eq!(pushed(&scenario, &options, 1), output);
        assert_eq!(pushed(&scenario, &options.executor(Executor::Interp), 7), output);
    }
}

#[test]
fn a_first_pass_needs_the_whole_table() {
    let scenario = Scenario::new("s.pol", "missing on x when exactly(5)").unwrap();
    assert_eq!(scenario.run(&COLUMNS, &rows(), &Options::default()).unwrap().records.len(), 5);
    let error = scenario.compile(&COLUMNS, &Options::default()).err().unwrap();
    let diagnostic = &error.diagnostics()[0];
    assert_eq!(
        (diagnostic.code.as_str(), diagnostic.file.as_str(), diagnostic.line, diagnostic.column),
        ("E0221", "s.pol", 1, 19)
    );
}

#[test]
fn rows_that_do_not_fit_are_refused_and_not_counted() {
    let scenario = Scenario::new("s.pol", "offset(1500ms) on t; scale(2) on x").unwrap();
    let mut engine = scenario.compile(&COLUMNS, &Options::default()).unwrap();
    let message = engine.push(&[vec![Value::Null, Value::Null, Value::Bool(true)]]).unwrap_err().to_string();
    assert_eq!(message, "error: row 1: `Bool(true)` does not fit the float column `x`");
    assert!(engine.push(&[vec![Value::Null]]).unwrap_err().to_string().contains("3 columns"));

    let output = engine.push(&[vec![Value::Time(0), Value::Null, Value::Int(4)]]).unwrap();
    assert_eq!(output.rows[0].id, "1");
    assert_eq!(output.rows[0].values, [Value::Time(1_500_000), Value::Null, Value::Float(8.0)]);
}
