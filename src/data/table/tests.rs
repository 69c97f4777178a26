use super::*;
use crate::data::time::{DAY, Zone};

/// Infers columns named `a`, `b`, … whose cells are written with `|` between them.
fn columns(cells: &[&str], delimiter: u8, settings: &InputSettings, declared: Option<&Declared>) -> Vec<Column> {
    let names: Vec<String> = ('a'..).take(cells.len()).map(String::from).collect();
    let sample: Vec<Vec<&[u8]>> = cells.iter().map(|cells| cells.split('|').map(str::as_bytes).collect()).collect();
    infer(&names, &sample, Some(delimiter), settings, &[declared], &Zone::default())
}

fn inferred(cells: &str) -> Column {
    columns(&[cells], b';', &InputSettings::default(), None).remove(0)
}

fn declared(ty: Type, cells: &str) -> Column {
    let entry = Declared::new("a", ty);
    columns(&[cells], b';', &InputSettings::default(), Some(&entry)).remove(0)
}

fn with_nulls(markers: &[&str], cells: &str) -> Column {
    let nulls = Some(markers.iter().map(|&marker| marker.into()).collect());
    columns(&[cells], b';', &InputSettings { nulls, ..InputSettings::default() }, None).remove(0)
}

fn written(column: &Column, value: Word, like: &str) -> String {
    let mut out = b"1.5,".to_vec();
    column.write(value, like.as_bytes(), &mut out);
    String::from_utf8(out).unwrap().strip_prefix("1.5,").unwrap().into()
}

#[test]
fn types_are_inferred() {
    for cells in ["1|2", "03|12", "1.5|NA|nan|?|", "-1e-3|+.5", "9007199254740992", "20241226", "0|1", "0123.5"] {
        assert_eq!(inferred(cells).ty, Type::Float, "{cells}");
    }
    for cells in ["true|FALSE|NA", "yes|no"] {
        assert_eq!(inferred(cells).ty, Type::Bool, "{cells}");
    }
    for cells in
        ["00691|12", "9007199254740993", "18.00.00|19.00.00", "17:24:00", "1.2.10", "10.100.200.123", "12e4567"]
    {
        let column = inferred(cells);
        assert_eq!((column.ty, column.empty, column.stray), (Type::Text, false, None), "{cells}");
    }
}

#[test]
fn a_stray_word_is_named() {
    assert_eq!(inferred("1,5|ERR|3").stray.map(|stray| stray.word).as_deref(), Some("ERR"));
    assert_eq!(inferred("never|2024-01-01|2024-01-02").stray.map(|stray| stray.word).as_deref(), Some("never"));
    assert_eq!(inferred("1.5|2,5|3.5").stray.map(|stray| stray.word).as_deref(), Some("2,5"));
    assert_eq!(inferred("a|b|3").stray, None);
}

#[test]
fn an_empty_column_takes_a_type_later() {
    let column = inferred("|NA|");
    assert!(column.empty && column.ty == Type::Text && column.is_null(b"NA"));
    assert_eq!(column.retyped(Type::Float).read(b"1.5"), Some(bits(1.5)));
    assert_eq!(column.retyped(Type::Time).read(b"1970-01-02"), Some(DAY));
}

#[test]
fn null_markers() {
    assert!(inferred("1").is_null(b"n/a") && !inferred("x").is_null(b"NA") && inferred("x").is_null(b""));
    let column = with_nulls(&["-200", "ERR", "-99.9"], "2,6|ERR");
    for cell in ["-200", "-200,0", "-99,9", "-99.9", "ERR", ""] {
        assert!(column.is_null(cell.as_bytes()) && float(column.read(cell.as_bytes()).unwrap()).is_nan(), "{cell}");
    }
    assert_eq!((column.read(b"NA"), column.null_text()), (None, &b"-200"[..]));
    assert_eq!(column.retyped(Type::Int).read(b"-200"), Some(NULL));
    assert!(with_nulls(&["NA"], "x").is_null(b"NA"));
    let column = with_nulls(&["9999-12-31"], "2024-01-01 10:00|9999-12-31");
    assert_eq!(column.read(b"9999-12-31"), Some(NULL));
    assert_eq!(written(&column, 0, "9999-12-31"), "1970-01-01 00:00");
}

#[test]
fn ints_are_whole_and_exact() {
    let column = declared(Type::Int, "1");
    for (cell, n) in [("+7", 7), ("5.0", 5), ("1e3", 1000), ("-9223372036854775807", -i64::MAX), ("NA", NULL)] {
        assert_eq!(column.read(cell.as_bytes()), Some(n), "{cell}");
    }
    for cell in ["5.5", "5.00000000000000000001", "-9223372036854775808", "9223372036854775808", "1,234", "inf", "+"] {
        assert_eq!(column.read(cell.as_bytes()), None, "{cell}");
    }
}

#[test]
fn numbers_keep_their_marks() {
    for (cells, first, text) in [
        ("1.5", 1.5, "-1234567.5"),
        ("1.234", 1.234, "-1234567.5"),
        ("0,125", 0.125, "-1234567,5"),
        ("1,5E3", 1500.0, "-1234567,5"),
        ("1,234|1,000.5", 1234.0, "-1,234,567.5"),
        ("1.234|2,5", 1234.0, "-1.234.567,5"),
        ("1 234,5", 1234.5, "-1 234 567,5"),
        ("1'234.5", 1234.5, "-1'234'567.5"),
    ] {
        let column = inferred(cells);
        assert_eq!(column.doubt, None);
        assert_eq!(column.read(cells.split('|').next().unwrap().as_bytes()), Some(bits(first)), "{cells}");
        assert_eq!(written(&column, bits(-1_234_567.5), ""), text);
    }
    let comma = inferred("2,5");
    assert_eq!(
        [&b"1.234"[..], b"1.5", b"inf", b"1.234,5"].map(|c| comma.read(c)),
        [None, None, None, Some(bits(1234.5))]
    );
    assert_eq!(written(&Column::typed("a", Type::Float, Some(2), &Zone::default()), bits(1.005), ""), "1.01");
}

#[test]
fn the_decimal_mark_is_settled_across_the_file() {
    let first = |cells: &[&str], delimiter, decimal| {
        let column = columns(cells, delimiter, &InputSettings { decimal, ..InputSettings::default() }, None).remove(0);
        column.doubt.is_none().then(|| float(column.read(cells[0].as_bytes()).unwrap()))
    };
    assert_eq!(first(&["1,234", "2,5"], b';', None), Some(1.234));
    assert_eq!(first(&["1,234", "2.5"], b';', None), Some(1234.0));
    assert_eq!(first(&["1.234", "2,5"], b';', None), Some(1234.0));
    assert_eq!(first(&["1,234"], b';', Some(b',')), Some(1.234));
    assert_eq!(first(&["1,234", "2,5", "2.5"], b';', None), None);
    assert_eq!(first(&["1.234", "2,5"], b',', None), None);
    assert_eq!(columns(&["12", "2,5"], b';', &InputSettings::default(), None)[0].decimal_mark(), b',');
    let doubt = inferred("12|1,234").doubt.unwrap();
    assert_eq!(doubt.declarations, [r#"input { decimal "," }"#, r#"input { decimal "." }"#]);
}

#[test]
fn times_are_inferred_as_people_write_them() {
    let instant = inferred("2024-01-01").read(b"2024-12-26T15:04").unwrap();
    for cell in [
        "2024-12-26T17:04:00.000+02:00",
        "2024/12/26 15:04",
        "26/12/2024 15:04:00",
        "12/26/24 03:04:00 PM",
        "12/26/2024, 3:04pm",
        "26.12.2024 15:04:00,000",
        "26.12.24 15.04.00",
        "26-12-2024 15:04",
        "2024-12-26_15-04-00",
        "26-DEC-24 15:04",
        "December 26, 2024 at 3:04 PM",
        "Thu, 26 Dec 2024 10:04:00 -0500",
        "Thu Dec 26 15:04:00 UTC 2024",
        "26/Dec/2024:16:04:00 +0100",
        "20241226T150400Z",
    ] {
        let column = inferred(cell);
        assert_eq!((column.ty, &column.doubt), (Type::Time, &None), "{cell}");
        assert_eq!(column.read(cell.as_bytes()), Some(instant), "{cell}");
        assert_eq!(written(&column, instant, ""), cell);
        assert!(looks_typed(cell.as_bytes()));
    }
}

#[test]
fn the_sample_shows_what_one_stamp_does_not() {
    let column = inferred("12/25/2023 10:00|1/2/2024 9:00");
    assert_eq!(column.time_pattern(), Some("%m/%d/%Y %H:%M"));
    assert_eq!(written(&column, 0, "12/25/2023 10:00"), "1/1/1970 0:00");
}

#[test]
fn day_and_month_are_not_guessed() {
    let sample = [vec![&b"03/04/2024"[..], b"04/04/2024"]];
    let found = infer(&["a b".into()], &sample, None, &InputSettings::default(), &[None], &Zone::default()).remove(0);
    let expected = [r#"schema { `a b`: time("%d/%m/%Y") }"#, r#"schema { `a b`: time("%m/%d/%Y") }"#];
    assert_eq!(found.doubt.unwrap().declarations, expected);
    assert!(declared(Type::Time, "03/04/2024").doubt.is_some());
    for (cells, pattern) in [("03/04/2024|13/04/2024", "%d/%m/%Y"), ("03.04.2024", "%d.%m.%Y")] {
        let column = inferred(cells);
        assert_eq!((column.time_pattern(), &column.doubt), (Some(pattern), &None));
    }
}

#[test]
fn a_declared_time_may_be_a_bare_number() {
    for (cells, pattern) in [
        ("20241226|20241227", "%Y%m%d"),
        ("2024122623", "%Y%m%d%H"),
        ("2024-12", "%Y-%m"),
        ("1700000000|1700000000.5", "unix"),
        ("1700000000000", "unix_ms"),
        ("1700000000000000000", "unix_ns"),
    ] {
        assert_eq!(declared(Type::Time, cells).time_pattern(), Some(pattern));
    }
    // A date that does not exist is a bad cell, and no reason to read the column as seconds.
    assert_eq!(declared(Type::Time, "20241226|20241227|20241232").time_pattern(), Some("%Y%m%d"));
}

#[test]
fn bools_keep_their_words() {
    assert_eq!(written(&inferred("TRUE|FALSE"), 0, ""), "FALSE");
    assert_eq!(written(&inferred("true|no"), 1, "no"), "yes");
    let column = declared(Type::Bool, "0|1");
    assert_eq!((column.read(b"1"), column.read(b"2"), written(&column, 0, "")), (Some(1), None, "0".into()));
}

#[test]
fn names_do_not_look_typed() {
    assert!(["1,5", "-2e3", "00691", "1,234.5"].iter().all(|cell| looks_typed(cell.as_bytes())));
    let names = ["", "NA", "PM2.5", "e5", "May", "1;2", "1,2,3", "17:24:00", "2024-01-01,5", "16/12/2006;17:24:00"];
    for name in names.into_iter().chain(["16/12/2006,17", "2024-01-01,1200", "2024-01-01,10:00", "2024-01-01 10:00,"]) {
        assert!(!looks_typed(name.as_bytes()), "{name}");
    }
}

/// Every typed cell of some real files reads, and is written as a cell with the same value.
#[test]
#[ignore = "needs POL_DATA"]
fn real_files_are_inferred_and_rewritten() {
    let folder = std::env::var_os("POL_DATA").expect("POL_DATA names the folder of real data");
    for (file, delimiter, preamble, start) in [
        ("hobo_tidbit.csv", b',', 2, "float, %m/%d/%y %I:%M:%S %p, float, text"),
        ("nab_machine_temperature.csv", b',', 1, "time, float"),
        ("uci_air_quality.csv", b';', 1, "%d/%m/%Y, text, float, float"),
        ("uci_household_power.txt", b';', 1, "%d/%m/%Y, text, float, float"),
        ("dwd_klima_tag_00691.txt", b';', 1, "float, float, float"),
        ("jena_mpi_roof_latin1.csv", b',', 1, "%d.%m.%Y %H:%M:%S, float"),
        ("promice_toa5.dat", b',', 4, "time, float, float, text, float"),
    ] {
        let mut reader = csv::ReaderBuilder::new();
        reader.delimiter(delimiter).has_headers(false).flexible(true).trim(csv::Trim::All);
        let reader = reader.from_path(std::path::Path::new(&folder).join("wild").join(file)).unwrap();
        let rows: Vec<_> = reader.into_byte_records().skip(preamble).take(1000).map(Result::unwrap).collect();
        let sample: Vec<Vec<_>> =
            (0..rows[0].len()).map(|i| rows.iter().flat_map(|row| row.get(i)).collect()).collect();
        let names = vec![String::new(); sample.len()];
        let columns = infer(&names, &sample, Some(delimiter), &InputSettings::default(), &[], &Zone::default());
        let types: Vec<_> = columns.iter().map(|c| c.time_pattern().map_or(c.ty.to_string(), String::from)).collect();
        assert!(types.join(", ").starts_with(start), "{file}: {types:?}");
        for (column, cells) in columns.iter().zip(&sample).filter(|(column, _)| column.ty != Type::Text) {
            assert_eq!(column.doubt, None, "{file}");
            for cell in cells.iter().filter(|cell| !column.is_null(cell)) {
                let value = column.read(cell).unwrap();
                let text = written(column, value, str::from_utf8(cell).unwrap());
                assert!(column.same(column.read(text.as_bytes()).unwrap(), value), "{file}: {text}");
                assert!(column.ty != Type::Time || text.as_bytes() == *cell, "{file}: {text}");
            }
        }
    }
}
