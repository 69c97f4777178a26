use encoding_rs::{UTF_8, UTF_16BE, UTF_16LE, WINDOWS_1252};
use proptest::collection::vec;
use proptest::option;
use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::RngSeed;

use super::{read_in, read_with};
use crate::data::encoding::Encoding;
use crate::data::table::{Header, InputSettings};

/// Raw fields without padding, which the `csv` crate would keep.
const FIELDS: &[&str] = &[
    "",
    "7",
    "-1.5",
    "Köln €",
    "5\" pipe",
    "\"\"",
    "\"a,b;c\td|e\"",
    "\"say \"\"hi\"\"\"",
    "\"x\r\ny\rz\n\"",
    "\" \"",
];
/// A unit, and a value with `#` for the number of its row.
const COLUMNS: &[(&str, &str)] = &[("°C", "#.5"), ("1e-3", "-#.25"), ("", "#"), ("", "hall #"), ("%", "NA")];
const LINE_ENDS: &[&str] = &["\n", "\r\n", "\r", "\n\n", "\r\n\r\n"];
const SCRAPS: &[&str] = &[
    "a",
    "b",
    "1",
    "2,5",
    "NA",
    ",",
    ",",
    ";",
    "\t",
    " ",
    "\"",
    "#",
    "# ",
    "\n",
    "\n",
    "\n",
    "\r",
    "sep=",
    "\u{feff}",
    "Total",
    "* note",
    "2024-03-01",
    "-",
    "|",
    "\0",
];

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

    #[test]
    fn cells_agree_with_the_csv_crate(
        width in 2..7usize,
        rows in vec((vec(select(FIELDS), 6), select(LINE_ENDS)), 0..40),
        delimiter in select(&[",", ";", "\t", "|"][..]),
        encoding in select(vec![UTF_8, UTF_16LE, UTF_16BE, WINDOWS_1252]),
        last_end in select(&["", "\n", "\r"][..]),
        step in 1..300usize,
        target in 1..600usize,
    ) {
        let mut text = ["a", "b", "c", "d", "e", "f"][..width].join(delimiter) + "\n";
        text.extend(rows.iter().map(|(fields, end)| fields[..width].join(delimiter) + end));
        text += &(vec!["0"; width].join(delimiter) + last_end);
        let mut input = Vec::new();
        Encoding::new(encoding).unwrap().encode(text.as_bytes(), &mut input);

        let settings = InputSettings { data_line: Some(2), ..Default::default() };
        let table = read_in(&input, &settings, &[], step, target).unwrap();
        let mut peer = csv::ReaderBuilder::new().delimiter(delimiter.as_bytes()[0]).from_reader(text.as_bytes());
        let expected: Vec<Vec<String>> = peer.deserialize().map(Result::unwrap).collect();
        prop_assert_eq!(table.rows.into_iter().map(|row| row.1.unwrap()).collect::<Vec<_>>(), expected);
    }

    #[test]
    fn a_table_is_found_whatever_stands_around_it(
        delimiter in select(&[",", ";", "\t", "|"][..]),
        columns in vec(select(COLUMNS), 1..5),
        rows in 3..30usize,
        has_decimal_commas: bool,
        title in select(&["", "Export hall 3\n", "Export hall 3\n\n", "# by x, y\n", "logger~TL-7\nstep~600\n"][..]),
        has_units: bool,
        line_end in select(&["\n", "\r\n", "~\n"][..]),
        footer in select(&["", "Total~12\n", "\n* estimated\n", "Source: a logger, 2024\n"][..]),
    ) {
        let mark = if has_decimal_commas && delimiter != "," { "," } else { "." };
        let line = |first: String, cell: &dyn Fn(usize) -> String| {
            [first].into_iter().chain((0..columns.len()).map(cell)).collect::<Vec<_>>().join("~")
        };
        let header = line("time".into(), &|column| format!("v{column}"));
        let units = line("UTC".into(), &|column| columns[column].0.into());
        let value = |row: usize, column: usize| columns[column].1.replace('#', &row.to_string()).replace('.', mark);
        let rows: Vec<String> =
            (1..=rows).map(|row| line(format!("2024-03-{row:02} 10:00"), &|column| value(row, column))).collect();
        let lines = [&header].into_iter().chain(has_units.then_some(&units)).chain(&rows);
        let text = format!("{title}{}{footer}", lines.map(|line| line.clone() + line_end).collect::<String>());

        let table = read_in(text.replace('~', delimiter).as_bytes(), &InputSettings::default(), &[], 999, 99).unwrap();
        let last = if line_end.starts_with('~') { "|" } else { "" };
        prop_assert_eq!(table.head.names.join("|"), header.replace('~', "|") + last);
        prop_assert_eq!(table.show(), rows.iter().map(|row| row.replace('~', "|") + last).collect::<Vec<_>>());
    }

    #[test]
    fn any_text_is_reproduced_or_refused_with_its_place(
        scraps in vec(select(SCRAPS), 0..30),
        delimiter in option::weighted(0.2, select(&b", \t"[..])),
        header in option::weighted(0.3, select(&[Header::Absent, Header::Line(1), Header::Line(2)][..])),
        data_line in option::weighted(0.3, 1..5u64),
        names in select(vec![&[][..], &["a"], &["a", "b"]]),
    ) {
        let settings = InputSettings { delimiter, header, data_line, ..Default::default() };
        if let Err(fault) = read_with(scraps.concat(), &settings, names) {
            prop_assert!(fault.message.starts_with("in.csv:") && fault.help.is_some(), "{fault}");
        }
    }
}
