//! Tests on other people's files, in the folder that `POL_DATA` names.

use std::fs;
use std::path::PathBuf;

use serde_json::{Map, Value};

use super::{read, read_in, read_with};
use crate::data::table::{Header, InputSettings};

fn folder(name: &str) -> PathBuf {
    PathBuf::from(std::env::var_os("POL_DATA").expect("POL_DATA names the folder of real data")).join(name)
}

/// Each case's name, input and expected JSON, if it has any.
fn suite(name: &str, inputs: &str) -> Vec<(String, Vec<u8>, Option<Value>)> {
    let suite = folder("csv-suites").join(name);
    let case = |path: PathBuf| {
        let name = path.file_stem().unwrap().to_str().unwrap().to_owned();
        let json = fs::read(suite.join(format!("json/{name}.json"))).ok();
        (name, fs::read(path).unwrap(), json.map(|json| serde_json::from_slice(&json).unwrap()))
    };
    let cases: Vec<_> = fs::read_dir(suite.join(inputs)).unwrap().map(|entry| case(entry.unwrap().path())).collect();
    assert!(!cases.is_empty(), "{name} has no cases");
    cases
}

#[test]
#[ignore = "needs POL_DATA"]
fn wild_files_need_no_declarations() {
    let wild = folder("wild");
    let files = [
        ("uci_air_quality.csv", b';', "CO(GT)", 1, 2, 9357),
        ("uci_household_power.txt", b';', "Global_active_power", 1, 2, 15166),
        ("jena_mpi_roof_latin1.csv", b',', "SWDR (W/m²)", 1, 2, 7399),
        ("nab_machine_temperature.csv", b',', "value", 1, 2, 22695),
        ("promice_toa5.dat", b',', "Asp_temp_L", 2, 5, 3344),
        ("hobo_tidbit.csv", b',', "#", 2, 3, 5896),
        ("dwd_klima_tag_00691.txt", b';', "SDK", 1, 2, 550),
        ("influxdb_annotated.csv", b',', "_value", 4, 5, 8664),
    ];
    for (file, delimiter, column, header_line, data_line, rows) in files {
        let table = read_in(&fs::read(wild.join(file)).unwrap(), &InputSettings::default(), &[], 50_000, 2000).unwrap();
        let head = &table.head;
        let found = (head.dialect.delimiter, head.header_line, head.data_line, table.rows.len());
        assert_eq!(found, (delimiter, Some(header_line), data_line, rows), "{file}");
        assert!(head.names.iter().any(|name| name == column) && table.rows.iter().all(|row| row.1.is_ok()), "{file}");
    }
}

#[test]
#[ignore = "needs POL_DATA"]
fn csv_spectrum_is_read_right() {
    for (name, input, json) in suite("csv-spectrum", "csvs") {
        let expected: Vec<Map<String, Value>> = serde_json::from_value(json.unwrap()).unwrap();
        let names: Vec<&str> = expected[0].keys().map(String::as_str).collect();
        for schema in [&names[..], &[]] {
            let table = read_with(&input, &InputSettings::default(), schema).unwrap();
            let object =
                |cells: Vec<String>| table.head.names.iter().cloned().zip(cells.into_iter().map(Value::from)).collect();
            let rows: Vec<Map<_, _>> = table.rows.iter().map(|row| object(row.1.clone().unwrap())).collect();
            assert_eq!(rows, expected, "{name}");
        }
    }
}

#[test]
#[ignore = "needs POL_DATA"]
fn csv_test_data_is_read_right() {
    let headless = InputSettings { header: Some(Header::Absent), ..Default::default() };
    for (name, input, json) in suite("csv-test-data", "csv") {
        let rows = || read(&input).unwrap().show();
        match name.as_str() {
            "bad-missing-quote" => assert!(read(&input).unwrap_err().message.starts_with("in.csv:2: a quote")),
            "bad-header-less-fields" | "bad-header-more-fields" | "bad-quotes-with-unescaped-quote" => {
                assert_eq!(rows(), ["!"], "{name}");
            }
            // A quote inside a bare field is a character here.
            "bad-unescaped-quote" => assert_eq!(rows(), ["1|This \"quotes\" must be escaped|3"]),
            "bad-header-no-header" | "bad-header-wrong-header" | "header-no-rows" => assert!(rows().is_empty()),
            "header-simple" => assert_eq!(rows(), ["1|2|3"]),
            _ => {
                // Here a blank line is no row, and padding is no part of a cell.
                let expected: Vec<Vec<String>> = serde_json::from_value(json.unwrap()).unwrap();
                let expected =
                    expected.iter().map(|row| row.iter().map(|cell| cell.trim()).collect::<Vec<_>>().join("|"));
                let expected: Vec<_> = expected.filter(|row| !row.is_empty()).collect();
                assert_eq!(read_with(&input, &headless, &[]).unwrap().show(), expected, "{name}");
            }
        }
    }
}
