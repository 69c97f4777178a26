use super::{Table, read, read_with};
use crate::data::table::{Header, InputSettings};

/// The names, then the rows.
fn show(table: &Table) -> String {
    format!("{} / {}", table.head.names.join("|"), table.show().join(" / "))
}

#[track_caller]
fn check(cases: &[(&str, &str)]) {
    let found = |input| read(input).map_or_else(|fault| fault.to_string(), |table| show(&table));
    let wrong: Vec<_> =
        cases.iter().map(|case| (case, found(case.0))).filter(|(case, found)| case.1 != found).collect();
    assert!(wrong.is_empty(), "{wrong:#?}");
}

#[test]
fn delimiters() {
    check(&[
        ("a,b\n1,2\n", "a|b / 1|2"),
        ("a;b\n1,5;2,5\n", "a|b / 1,5|2,5"),
        ("1,5;2,5\n3,5;4,5\n", "c1|c2 / 1,5|2,5 / 3,5|4,5"),
        ("Köln;1,5\nBonn;2,5\n", "c1|c2 / Köln|1,5 / Bonn|2,5"),
        ("a\tb c\n1\tx y\n", "a|b c / 1|x y"),
        ("a | b\n1 | 2\n", "a|b / 1|2"),
        ("a, b\n1, \"x, y\"\n", "a|b / 1|x, y"),
        ("id,tags\n1,3;4;5\n2,6;7;8\n", "id|tags / 1|3;4;5 / 2|6;7;8"),
        ("  a    b\n  1  2.5 \n 10 -3\n", "a|b / 1|2.5 / 10|-3"),
        ("a b\n1,5 2,5\n3,5 4,5\n", "a|b / 1,5|2,5 / 3,5|4,5"),
        ("1 234\n5 678\n", "c1|c2 / 1|234 / 5|678"),
        ("name city age\nbob paris 3\n", "name|city|age / bob|paris|3"),
        ("2024-01-01 10:00,5\n2024-01-01 11:00,6\n", "c1|c2 / 2024-01-01 10:00|5 / 2024-01-01 11:00|6"),
        ("sep=:\na:b\n1,2:3\n", "a|b / 1,2|3"),
        ("\u{feff}\"sep=;\"\r\na,b;c\r\nx,y;z\r\n", "a,b|c / x,y|z"),
        ("a;b, c;d\n", "a|b, c|d / "),
    ]);
}

#[test]
fn one_column_stays_one() {
    check(&[
        ("v\n1\n2\n", "v / 1 / 2"),
        ("1\n2\n", "c1 / 1 / 2"),
        ("v\n1,5\n2,25\n", "v / 1,5 / 2,25"),
        ("1,5\n2\n3,5\n", "c1 / 1,5 / 2 / 3,5"),
        ("Temp, °C\n1\n2\n", "Temp, °C / 1 / 2"),
        ("time\n2024-01-01 10:00\n2024-01-01 11:00\n", "time / 2024-01-01 10:00 / 2024-01-01 11:00"),
        ("local time\n2024-01-01 10:00\n", "local time / 2024-01-01 10:00"),
        ("2024-01-01 10:00\n2024-01-01 11:00\n", "c1 / 2024-01-01 10:00 / 2024-01-01 11:00"),
        ("full name\nAda King\nAlan Turing\n", "full name / Ada King / Alan Turing"),
        ("name\nKing, Ada\nTuring, Alan\n", "name / King, Ada / Turing, Alan"),
        ("place\nroom 1\nroom 2\n", "place / room 1 / room 2"),
        ("note\nfine, thanks\nall good\nyes; no, maybe\n", "note / fine, thanks / all good / yes; no, maybe"),
        ("note\n\"a,b\"\n\"c,d\"\n", "note / a,b / c,d"),
        ("colour\n#ff0000\n#00ff00\n", "colour / #ff0000 / #00ff00"),
    ]);
    assert_eq!(read("v\n1,5\n2,25\n").unwrap().head.dialect.delimiter, b';');
    assert_eq!(read("v\n1.5\n").unwrap().head.dialect.delimiter, b',');
}

#[test]
fn lines_around_the_header() {
    check(&[
        ("Export Halle 3\r\n\r\nZeit;Temp\r\n30.01.2024 10:00;1,5\r\n;\r\n", "Zeit|Temp / 30.01.2024 10:00|1,5"),
        ("Export, Halle\nt;v\n1;2,5\n3;4,5\n", "t|v / 1|2,5 / 3|4,5"),
        ("Title;;\n;;\na;b;c\n1;2;3\n", "a|b|c / 1|2|3"),
        ("Station, Berlin\n\nt,v\n1,2\n", "t|v / 1|2"),
        ("Title\nname,city\nAda,London\n", "name|city / Ada|London"),
        ("Title\n1,2,3\n4,5,6\n", "c1|c2|c3 / 1|2|3 / 4|5|6"),
        ("Lat,52.5\nLon,13.4\n\nsite,v\nA,1\nB,2\n", "site|v / A|1 / B|2"),
        ("logger,7\nt,v\n1,2\n3,4\n5,6\n", "t|v / 1|2 / 3|4 / 5|6"),
        ("# made by x, \"y\n#\na,b\n# remark\n1,2\n", "a|b / 1|2"),
        ("# made by x, y\nname,city\nAda,London\n", "name|city / Ada|London"),
        ("t,v\ns,m\n,avg\n1,2\n", "t|v / 1|2"),
        ("a,b\nNA,-\n1,2\n", "a|b / NA|- / 1|2"),
        ("k,v\nx,NA\ny,2\n", "k|v / x|NA / y|2"),
        ("k,v\nx,off\ny,2\nx,3\n", "k|v / x|off / y|2 / x|3"),
        ("k,v\na,x\nb,y\nc,5\n", "k|v / a|x / b|y / c|5"),
        ("name,city\nAda,London\nAlan,Leeds\n", "name|city / Ada|London / Alan|Leeds"),
        ("NA,NA\n1,2\n", "c1|c2 / NA|NA / 1|2"),
        ("sample,Na\nx,2\n", "sample|Na / x|2"),
        (",name\n0,x\n", "|name / 0|x"),
        ("\"a\" \"b\"\n\"r1\" 1 2\n\"r2\" 3 4\n", "|a|b / r1|1|2 / r2|3|4"),
        ("a,b\nr1,1,2\nr2,3,4\n", "|a|b / r1|1|2 / r2|3|4"),
        ("a,b\nr1,p,q\nr2,s,t\n", "|a|b / r1|p|q / r2|s|t"),
        ("a,b\n1,2,\n3,4,\n", "a|b| / 1|2| / 3|4|"),
        ("#,name\n1,x\n", "#|name / 1|x"),
        ("#id,name\nx,y\n", "#id|name / x|y"),
        ("# remark\n# x,y\n1,2\n", "x|y / 1|2"),
        ("# x y\n1 2\n", "x|y / 1|2"),
        ("#YY MM\n#yr mo\n2024 1\n", "#YY|MM / 2024|1"),
        ("\" a \",\"b\n\"\"c\"\"\"\n1,2\n", "a|b\n\"c\" / 1|2"),
        ("", " / "),
        ("\n \n", " / "),
        ("a,b", "a|b / "),
    ]);
}

#[test]
fn lines_that_a_spreadsheet_filled_up() {
    check(&[
        (",Title,\n,,\n,t,v\n,1,2\n", "|t|v / |1|2"),
        ("Report,,\nCreated,2024-01-01,\n,,\nt,k,v\n1,a,2\n", "t|k|v / 1|a|2"),
        ("Report;;\nStation;Berlin;\nt;k;v\n1;a;2\n", "t|k|v / 1|a|2"),
        ("Station;Berlin\n;\nt;v\n1;2\n", "t|v / 1|2"),
        ("Where,,What,\nt,k,v,w\n1,a,2,3\n", "t|k|v|w / 1|a|2|3"),
        ("t,a,,b,\ns,mean,flag,mean,flag\n1,2,3,4,5\n", "t|a||b| / 1|2|3|4|5"),
        (",v\ns,m\n1,2\n", "|v / 1|2"),
        ("t,v,\n1,2\n3,4\n", "t|v / 1|2 / 3|4"),
        ("t,v,w\n,-,-\n1,2,3\n", "t|v|w / 1|2|3"),
        ("t,v\n-,-\n1,-\n", "t|v / -|- / 1|-"),
        ("t,v\n[1],0-1 V\n1,2\n", "t|v / 1|2"),
        ("\u{feff}\u{feff}t,v\n1,2\n", "t|v / 1|2"),
    ]);
}

#[test]
fn ragged_rows_do_not_derail_detection() {
    check(&[
        ("a,b,c\n1,2\n", "a|b|c / !"),
        ("a,b,c\n1,2,3,4\n", "a|b|c / !"),
        ("a,b\n1\n2\n3\n", "a|b / ! / ! / !"),
        ("a,b\n1,2,3\n4,5\n6,7\n", "a|b / ! / 4|5 / 6|7"),
        ("a,b\n1,2\n1,2,3\n1,2,3\n1,2,3\n", "a|b / 1|2 / ! / ! / !"),
        ("a;b;c\n1;2;3\n4;5;6\nTotal: 2 rows, 21\n", "a|b|c / 1|2|3 / 4|5|6"),
        ("1,2\n3,4,5\n6,7,8\n", "c1|c2|c3 / ! / 3|4|5 / 6|7|8"),
        ("1,2\n3,4\nTotal,none\n", "c1|c2 / 1|2 / 3|4"),
        ("a b\n1 2\n3\n4 5\n", "a|b / 1|2 / ! / 4|5"),
    ]);
}

#[test]
fn units_may_hold_numbers() {
    check(&[
        ("t,d,s\nUTC,m,1e-3\n2023-02-07,4,31.5\n", "t|d|s / 2023-02-07|4|31.5"),
        ("t,s\nUTC,1\n2023-02-07,31.5\n", "t|s / 2023-02-07|31.5"),
        ("t,a,b,c\nUTC,m,m,0.01\n2023-02-07,1,2,3\n", "t|a|b|c / 2023-02-07|1|2|3"),
        ("a;b;c\n20417;Unit;%\nDatum;Zeit;Feuchte\n16.05.21;08:00;61\n", "a|b|c / 16.05.21|08:00|61"),
        ("t,v,w\ns,m\n1,2,3\n4,5,6\n", "t|v|w / 1|2|3 / 4|5|6"),
        ("t  v\n-- ---\n1  2\n", "t|v / 1|2"),
        ("f,d,t\n1,m,degC\n0.5,2,3\n", "f|d|t / 0.5|2|3"),
        ("t,v,w\nheight,10,50\nunit,m/s,m/s\n2023-02-07,1,2\n", "t|v|w / 2023-02-07|1|2"),
        ("site,v\nname,kg\na,1\n", "site|v / a|1"),
    ]);
}

#[test]
fn a_first_row_with_words_in_it_is_kept() {
    check(&[
        ("t,v,w\n2024-01-01,low,high\n2024-01-02,1,2\n", "t|v|w / 2024-01-01|low|high / 2024-01-02|1|2"),
        ("t,v\nsoon,5\n2024-01-02,1\n", "t|v / soon|5 / 2024-01-02|1"),
        ("k,v\na,broken\nb,2\nc,3\n", "k|v / a|broken / b|2 / c|3"),
        ("k,v,w\na,ERR,ERR\nb,2,3\n", "k|v|w / a|ERR|ERR / b|2|3"),
        ("id,v\n1,err (x)\n2,5\n", "id|v / 1|err (x) / 2|5"),
        ("a,b\n1,high\n3,4\n", "a|b / 1|high / 3|4"),
        ("A,1\nB,2\nC,broken\nD,4\n", "c1|c2 / A|1 / B|2 / C|broken / D|4"),
        ("t,v\n1,2\nt,v\n3,4\n5,6\n", "t|v / 1|2 / t|v / 3|4 / 5|6"),
        ("Ada,ada@a.org\nAlan,alan@b.org\n", "c1|c2 / Ada|ada@a.org / Alan|alan@b.org"),
        ("p,x\ne,x\np,y\n", "c1|c2 / p|x / e|x / p|y"),
    ]);
}

#[test]
fn names_may_be_numbers_or_dates() {
    let names = |input: &str| read(input).unwrap().head.names.join("|");
    let days = "2021-04-06,61,58\n2021-04-07,62,57\n2021-04-08,60,59\n";
    let fractions = "0.5,0.25,0.75\n".repeat(20);
    for (header, rows, expected) in [
        (",410011,410057", days, "|410011|410057"),
        (",60,59", days, "|60|59"),
        ("time,1,2", days, "time|1|2"),
        ("land,2019,2020", "A,1500,3000\nB,2500,10\n", "land|2019|2020"),
        ("land,1/22/20,1/23/20", "A,1,3\nB,2,10\n", "land|1/22/20|1/23/20"),
        ("0,1,2", &fractions, "0|1|2"),
        ("0,0,0", &fractions, "c1|c2|c3"),
        ("0,20,50", &fractions, "c1|c2|c3"),
        ("a,1,2,3", "b,4,5,6\nc,7,8,9\nd,1,1,1\n", "c1|c2|c3|c4"),
    ] {
        assert_eq!(names(&format!("{header}\n{rows}")), expected);
    }
}

#[test]
fn settings_above_the_table_are_titles() {
    let many = "gain,5\n".repeat(30) + "t,v,w\n2024-01-01,1.5,2\n2024-01-02,2.5,3\n";
    check(&[
        ("logger,TL-7\nstep,600\ntime,v\n2024-01-01,1\n2024-01-02,2\n", "time|v / 2024-01-01|1 / 2024-01-02|2"),
        ("logger,TL-7\nsite,Kew\ntime,v\n2024-01-01,1\n", "time|v / 2024-01-01|1"),
        (&many, "t|v|w / 2024-01-01|1.5|2 / 2024-01-02|2.5|3"),
        ("Hill\n41.2 100.1 12 m high\n1 2 3 4 5 6\n2 3 4 5 6 7\n", "c1|c2|c3|c4|c5|c6 / 1|2|3|4|5|6 / 2|3|4|5|6|7"),
        ("m,y\n1,2018\n2,2007\n3,2009\nn,v,w\n1,2,3\n4,5,6\n7,8,9\n1,2,3\n", "n|v|w / 1|2|3 / 4|5|6 / 7|8|9 / 1|2|3"),
        ("from,town,id,x,y\nUS,Kew,7,1,2\nt,v,,,\n1,2,,,\n3,4,,,\n", "t|v||| / 1|2||| / 3|4|||"),
        (
            "Serial,12\nRate,10\n2024-01-01,1\n2024-01-02,2\n2024-01-03,3\n",
            "c1|c2 / 2024-01-01|1 / 2024-01-02|2 / 2024-01-03|3",
        ),
        ("41.2 100.1\n2020 1 5\n2020 2 6\n2020 3 7\n", "c1|c2|c3 / 2020|1|5 / 2020|2|6 / 2020|3|7"),
        ("Rain at Kew\ndate rain wind\n2024-01-01 1 2\n", "date|rain|wind / 2024-01-01|1|2"),
        ("Plant,North,,\nt,v,q,q\n1,2,3,4\n", "t|v|q_1|q_2 / 1|2|3|4"),
        ("lat,lon\n52.5,13.4\nt,v,w\n1,2,3\n4,5,6\n", "t|v|w / 1|2|3 / 4|5|6"),
    ]);
}

#[test]
fn decimal_commas_are_no_delimiters() {
    check(&[
        ("d;kWh\n14.07.2025;0,5;\n15.07.2025;1,25;\n", "d|kWh| / 14.07.2025|0,5| / 15.07.2025|1,25|"),
        ("7 2° 19,25 2,61\n9 2° 20,5 2,72\n", "c1|c2|c3|c4 / 7|2°|19,25|2,61 / 9|2°|20,5|2,72"),
        ("0,5 40,25\n1,5 41,25\n", "c1|c2 / 0,5|40,25 / 1,5|41,25"),
        ("k,v\nroom 1,5\nroom 2,7\n", "k|v / room 1|5 / room 2|7"),
        ("1,5\t2,5\n3,5\t4,5\n", "c1|c2 / 1,5|2,5 / 3,5|4,5"),
    ]);
}

#[test]
fn repeated_names_are_numbered() {
    check(&[
        ("a,b, a\n1,2,3\n", "a_1|b|a_2 / 1|2|3"),
        ("a,a_1,a\nx,y,z\n", "a_2|a_1|a_3 / x|y|z"),
        ("t,f,v,f\nUTC,-,m,s\n2024-01-01,1,2,3\n", "t|f_1|v|f_2 / 2024-01-01|1|2|3"),
    ]);
}

#[test]
fn totals_and_footnotes_are_no_rows() {
    let footers = [
        "Total,3,4",
        "Summe kWh,3,4\nMittelwert,1,2\n",
        "\nRecords,2\nOperator,Ada\n",
        "* estimated,,\n\nSource: the weather service, 2024\n",
        "1) provisional\n",
        "(2 rows)\n",
        "Provisional data\n",
        "Made on 2024-03-02 by Ada, Kew, England\n",
        "\n,3,4\n",
        "All values are provisional\n",
        ",Total,4\n,,\n",
        "\u{1a}",
    ];
    for footer in footers {
        check(&[(
            &format!("t,v,w\n2024-01-01,1,2\n2024-01-02,2,2\n{footer}"),
            "t|v|w / 2024-01-01|1|2 / 2024-01-02|2|2",
        )]);
    }
    check(&[("t v\n1 2\n3 4\n5 6\n* estimated values only\n", "t|v / 1|2 / 3|4 / 5|6")]);
    check(&[("k,v,w\na,$1,5%\nTotal,$1,5%\n", "k|v|w / a|$1|5%")]);
    check(&[("k,v\nNorth,1\nTotal,1\nMean,1\nNote: rounded,\n", "k|v / North|1")]);
}

#[test]
fn last_rows_that_only_resemble_a_footer_are_kept() {
    check(&[
        ("t,v\n1,1\nTotal,1\n2,2\n", "t|v / 1|1 / Total|1 / 2|2"),
        ("k,v\na,1\nTotal,1\nb,2\nTotal,2\n", "k|v / a|1 / Total|1 / b|2 / Total|2"),
        ("k,v\nTotal,1\n", "k|v / Total|1"),
        ("k,v\nsd,1\nmean,2\n", "k|v / sd|1 / mean|2"),
        ("k,v\na,1\nTotal Energies,2\n", "k|v / a|1 / Total Energies|2"),
        ("k,v\na,1\nNew York City,\n", "k|v / a|1 / New York City|"),
        ("k,v,w\na,1,2\nNew York City,1\n", "k|v|w / a|1|2 / !"),
        ("t,v\n2024-01-01,1\n2024-01-0", "t|v / 2024-01-01|1 / !"),
        ("t,v\n1,1\noops\n", "t|v / 1|1 / !"),
        ("word\nsome\ntotal\n", "word / some / total"),
    ]);
    let no_footer = InputSettings { footer: Some(false), ..Default::default() };
    assert_eq!(show(&read_with("k,v\nShell,1\nTotal,2\n", &no_footer, &[]).unwrap()), "k|v / Shell|1 / Total|2");
}

#[test]
fn zero_bytes_make_one_bad_row() {
    check(&[
        ("t,v\n1,2\n\0\0\0\0", "t|v / 1|2 / !"),
        ("t,v\n1,2\n\0\0\0\x003,4\n5,6\0\0\n7,8\n", "t|v / 1|2 / ! / ! / 7|8"),
        ("t,v\n\0\0\0\0\n1,2\n", "t|v / ! / 1|2"),
    ]);
}

#[test]
fn the_head_locates_header_and_units() {
    let head = read("\u{feff}t,v\r\ns,m\r\n\r\n1,2\n3,4\r\n").unwrap().head;
    assert_eq!(head.preamble, "\u{feff}t,v\r\ns,m\r\n\r\n".as_bytes());
    assert_eq!((head.header, head.unit_lines.len(), &head.unit_lines[0]), (Some(3..6), 1, &(8..11)));
    assert_eq!((head.header_line, head.data_line, head.dialect.line_end), (Some(1), 4, &b"\r\n"[..]));
}

#[test]
fn declarations_and_the_schema_settle_it() {
    let settings = |delimiter, header, data_line| InputSettings { delimiter, header, data_line, ..Default::default() };
    let cases = [
        ("a,b;c\nx,y;z\n", settings(Some(b';'), None, None), &[][..], "a,b|c / x,y|z"),
        ("a,b;c\nx,y;z\n", settings(None, None, None), &["A", "b;c"], "a|b;c / x|y;z"),
        ("k,2019\nx,1\n", settings(None, None, None), &["2019"], "k|2019 / x|1"),
        ("k v\nx y\n", settings(None, None, None), &["k", "v"], "k|v / x|y"),
        ("k v\nx 1\n", settings(None, None, None), &["k v"], "k v / x 1"),
        ("1,2\n3,4\n", settings(None, None, None), &["c1", "c2"], "c1|c2 / 1|2 / 3|4"),
        ("\"odd\n1,2\n3,4\n", settings(None, Some(Header::Line(2)), None), &[], "1|2 / 3|4"),
        ("a,b\nx,y\n", settings(None, Some(Header::Absent), None), &[], "c1|c2 / a|b / x|y"),
        ("a,a\n1,2\n", settings(None, Some(Header::Absent), Some(2)), &[], "c1|c2 / 1|2"),
        ("a,b\ns,m\n1,2\n", settings(None, None, Some(2)), &[], "a|b / s|m / 1|2"),
        ("a,b\n0,0\n1,2\n", settings(None, Some(Header::Line(1)), Some(3)), &[], "a|b / 1|2"),
        ("a,b\n1,2\n", settings(None, None, Some(9)), &[], "a|b / "),
        ("1,5\n2,5\n", InputSettings { decimal: Some(b','), ..Default::default() }, &[], "c1 / 1,5 / 2,5"),
    ];
    for (input, settings, names, expected) in cases {
        assert_eq!(show(&read_with(input, &settings, names).unwrap()), expected, "{input:?}");
    }
}

#[test]
fn encodings() {
    let text = "ort\tv\r\nØst\t1\r\n";
    let utf16 = |text: &str, bytes: fn(u16) -> [u8; 2]| text.encode_utf16().flat_map(bytes).collect::<Vec<u8>>();
    let marked = format!("\u{feff}{text}");
    let cases = [
        (text.as_bytes().to_vec(), "UTF-8"),
        (marked.as_bytes().to_vec(), "UTF-8"),
        (b"ort\tv\r\n\xd8st\t1\r\n".to_vec(), "windows-1252"),
        (utf16(text, u16::to_le_bytes), "UTF-16LE"),
        (utf16(text, u16::to_be_bytes), "UTF-16BE"),
        (utf16(&marked, u16::to_le_bytes), "UTF-16LE"),
        (utf16(&marked, u16::to_be_bytes), "UTF-16BE"),
    ];
    for (input, name) in cases {
        let table = read(input).unwrap();
        assert_eq!((table.head.dialect.encoding.name(), &*show(&table)), (name, "ort|v / Øst|1"));
    }
    let cyrillic = InputSettings { encoding: Some(encoding_rs::WINDOWS_1251), ..Default::default() };
    assert_eq!(show(&read_with(b"\xe4,v\n1,2\n", &cyrillic, &[]).unwrap()), "д|v / 1|2");
}

#[test]
fn faults_name_the_line_the_cause_and_the_way_out() {
    let cases: [(&[u8], &str, &str); 11] = [
        (b"a,b;c\nx,y;z\n", "1: the delimiter could be \",\" or \";\"", "`input { delimiter \";\" }`"),
        (b"t,1\n2,3\n4,5\n", "1: this line holds both names and numbers", "`input { header 1 }`"),
        (b"a,b,c,d\n1,2\n3,4\n", "1: this line has 4 fields above rows of 2", "`input { header false }`"),
        (b"k,v\nA,1\nB,2\n\nj,w\nC,3\nD,4\n", "1: this line could be the header, and so could line 5", "header 5"),
        (b"a,\"b\n1,2\n", "1: a quote opens here", "close"),
        (b"\"a\"b,c\n1,2\n", "1: the header has text after a closing quote", "twice"),
        (b"PK\x03\x04\x14\0", "1: this file is a workbook", "CSV"),
        (b"\xd0\xcf\x11\xe0\xa1\xb1", "1: this file is a workbook", "CSV"),
        (b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR", "3: this looks like binary data", "CSV"),
        (b"a\n\xc3\xa4\xc3\xb6\n\xfc\n", "3: this line is not valid UTF-8", "encoding"),
        (b"\xff\xfea\0\n\0\x3d\xd8\n\0", "2: this line is not valid UTF-16LE", "encoding"),
    ];
    for (input, message, help) in cases {
        let fault = read(input).unwrap_err();
        assert!(fault.message.starts_with(&format!("in.csv:{message}")), "{fault}");
        assert!(fault.help.as_ref().unwrap().contains(help), "{fault}");
    }
}
