//! The Rust API gives what the program does.

use polc::{Cleaned, Options, Scenario, Type, Value};

use super::{EVERYTHING, polluted, words};

fn text(value: &Value) -> &str {
    if let Value::Text(text) = value { text } else { "" }
}

#[test]
fn a_cleaner_gives_what_the_program_gives_however_rows_are_batched() {
    let sandbox = polluted();
    let outcome = sandbox.pol(&words("clean all.pol dirty.csv --log log.csv --found found.csv --summary summary.json"));
    let (expected, dirty) = (super::Cleaned::of(outcome, &sandbox), sandbox.read("dirty.csv"));
    // The schema gives the texts their types.
    let table = |csv: &str| -> Vec<Vec<Value>> {
        csv.lines().map(|line| line.split(',').map(|cell| Value::Text(cell.into())).collect()).collect()
    };
    let (input, output) = (table(&dirty), table(&expected.output));
    let columns: Vec<_> = input[0].iter().map(|name| (text(name), Type::Text)).collect();
    let scenario = Scenario::new("all.pol", EVERYTHING).unwrap();
    for size in [1, 13, 1_000] {
        let mut cleaner = scenario.cleaner(&columns, &Options::default()).unwrap();
        let mut parts: Vec<_> = input[1..].chunks(size).map(|rows| cleaner.push(rows).unwrap()).collect();
        parts.push(cleaner.finish());

        let log = parts.iter().flat_map(|part| &part.records).map(|it| {
            let (row, column) = (it.row.map_or(String::new(), |row| row.to_string()), it.column.as_deref());
            [&it.id, &row, &it.stream, &it.rule, &it.error, column.unwrap_or(""), &it.before, &it.after].join(",")
        });
        assert_eq!(log.collect::<Vec<_>>(), expected.log);
        let found = parts.iter().flat_map(|part| &part.found);
        let found = found.map(|flag| format!("{},{}", flag.row, flag.column.as_deref().unwrap_or("")));
        assert_eq!(found.collect::<Vec<_>>(), expected.found);

        let rows: Vec<_> = parts.iter().flat_map(|part| &part.rows).collect();
        assert_eq!(rows.len(), output.len() - 1);
        for (value, cell) in rows.iter().flat_map(|row| &row.values).zip(output[1..].iter().flatten()) {
            match *value {
                Value::Float(x) => assert_eq!(text(cell).parse(), Ok(x)),
                Value::Int(n) => assert_eq!(text(cell).parse(), Ok(n)),
                _ => assert_eq!(text(value), text(cell)),
            }
        }
    }
}

#[test]
fn a_cleaner_reads_a_misfit_as_null_and_refuses_a_row_of_another_width() {
    let scenario = Scenario::new("two.pol", "prepare a { dedupe }\nprepare b { fill locf }").unwrap();
    let start = |options: Options| scenario.cleaner(&[("x", Type::Float)], &options);
    assert!(start(Options::default()).err().unwrap().to_string().contains("`a` and `b`"));
    let mut cleaner = start(Options::default().preparation("b")).unwrap();

    let (good, word) = (vec![Value::Float(0.1 + 0.2)], vec![Value::Text("ERR".into())]);
    let refused = cleaner.push(&[good.clone(), Vec::new()]).unwrap_err();
    assert!(refused.to_string().contains("row 2: it has 0 values"), "{refused}");
    let Cleaned { rows, records, warnings, .. } = cleaner.push(&[good.clone(), word.clone(), word]).unwrap();
    assert_eq!(rows.iter().map(|row| &row.values).collect::<Vec<_>>(), [&good; 3]);
    assert_eq!((records[0].id.as_str(), records[0].before.as_str()), ("2", "ERR"));
    assert!(matches!(&warnings[..], [only] if only.starts_with("row 2: `ERR` does not fit")), "{warnings:?}");
}
