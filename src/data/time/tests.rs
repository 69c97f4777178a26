use chrono::DateTime;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::*;

fn utc(stamp: &str) -> i64 {
    DateTime::parse_from_rfc3339(&format!("{stamp}Z")).unwrap().timestamp_micros()
}

fn read(pattern: &str, text: &str) -> Option<i64> {
    Format::for_reading(pattern).unwrap().read(text.as_bytes(), &Zone::default())
}

fn written(format: &Format, instant: i64, like: &str, zone: &Zone) -> String {
    let mut out = Vec::new();
    format.write(instant, like.as_bytes(), zone, &mut out);
    String::from_utf8(out).unwrap()
}

#[test]
fn the_calendar_has_ends() {
    assert_eq!((wall(1, 1, 1), wall(1970, 1, 2)), (Some(EARLIEST), Some(DAY)));
    assert_eq!([wall(0, 1, 1), wall(10_000, 1, 1), wall(2023, 2, 29), wall(2024, (1 << 32) + 1, 1)], [None; 4]);
    assert_eq!([date(LATEST), date(-1), date(LATEST + 1)], [Some((9999, 12, 31)), Some((1969, 12, 31)), None]);
}

#[test]
fn zones_resolve_gaps_and_repeats() {
    let berlin = Zone::named("Europe/Berlin").unwrap();
    assert_eq!(berlin.instant(utc("2024-03-31T02:30:00")), utc("2024-03-31T01:30:00"));
    assert_eq!(berlin.instant(utc("2024-10-27T02:30:00")), utc("2024-10-27T00:30:00"));
    assert_eq!(berlin.wall(utc("2024-10-27T01:30:00")), utc("2024-10-27T02:30:00"));
    assert_eq!(berlin.wall(utc("2500-07-01T00:00:00")), utc("2500-07-01T02:00:00"));
    assert_eq!(Zone::named("-03:30").unwrap().wall(0), -210 * MINUTE);
    assert_eq!(Zone::named("Etc/GMT-2").unwrap().wall(0), 2 * HOUR);
    assert!(Zone::named("UTC").unwrap().is_utc() && !berlin.is_utc());
    assert!(["Berlin", "", "+25:00", "+02:00x"].iter().all(|name| Zone::named(name).is_none()));
    assert!(database_version().starts_with("20"));
}

#[test]
fn every_zone_loads_and_takes_any_time() {
    for name in zone_names() {
        let zone = Zone::named(&name).unwrap();
        for time in [i64::MIN, EARLIEST, LATEST, i64::MAX] {
            assert!(zone.wall(time).abs_diff(time).max(zone.instant(time).abs_diff(time)) < DAY as u64, "{name}");
        }
    }
}

#[test]
fn stamps_are_read() {
    for (pattern, text, expected) in [
        ("iso", "2024-02-29", "2024-02-29T00:00:00"),
        ("iso", "2024-02-29 13:05+02", "2024-02-29T11:05:00"),
        ("iso", "2024-02-29T13:05:06,123456789 -0130", "2024-02-29T14:35:06.123456"),
        ("iso", "2024-02-29T24:00:00Z", "2024-03-01T00:00:00"),
        ("%d/%m/%Y %H", "3/4/2024 7", "2024-04-03T07:00:00"),
        ("%m/%d/%y %I:%M:%S %p", "06/16/21 12:35:28 AM", "2021-06-16T00:35:28"),
        ("%F %T.%f", "2024-01-02 03:04:05.5", "2024-01-02T03:04:05.5"),
        ("%Y%m%d%H%M%S%3f", "20240102030405678", "2024-01-02T03:04:05.678"),
        ("%Y-%m", "2024-05", "2024-05-01T00:00:00"),
        ("%Y-%j %H%M", "2024-060 0130", "2024-02-29T01:30:00"),
        ("%G-W%V-%a", "2020-W53-Fri", "2021-01-01T00:00:00"),
        ("%+", "2024-01-02T03:04:05+01:00", "2024-01-02T02:04:05"),
        ("unix_ns", "-500", "1969-12-31T23:59:59.999999"),
        ("unix", "1.7e9", "2023-11-14T22:13:20"),
        ("unix_ms", "1700000000123.5", "2023-11-14T22:13:20.1235"),
        ("unix_ns", "1700000000123456789", "2023-11-14T22:13:20.123456"),
    ] {
        assert_eq!(read(pattern, text), Some(utc(expected)), "{text}");
    }
}

#[test]
fn bad_stamps_are_not_read() {
    for text in ["", "2023-02-29", "2024-01-01T", "2024-01-01T24:01", "2024-01-01T10:60", "2024-01-01T10:00:00."] {
        assert_eq!(read("iso", text), None, "{text}");
    }
    assert_eq!(read("iso", "0001-01-01T00:00+01:00"), None);
    assert_eq!(read("%d/%m/%Y", "03/04/24"), None);
    assert_eq!(read("%F %I:%M %p", "2024-01-01 13:00 PM"), None);
    assert_eq!(["", "-", "1700000000000", "1e300", "12x"].map(|text| read("unix", text)), [None; 5]);
}

#[test]
fn a_stamp_keeps_the_spelling_of_the_one_it_replaces() {
    let instant = utc("2024-03-05T07:08:09.987654");
    for (pattern, like, expected) in [
        ("iso", "", "2024-03-05T07:08:09.987654"),
        ("iso", "2020-01-01 junk", "2024-03-05T07:08:09.987654"),
        ("iso", "2020-01-01", "2024-03-05"),
        ("iso", "2020-01-01 00:00", "2024-03-05 07:08"),
        ("iso", "2020-01-01T00:00:00.00Z", "2024-03-05T07:08:09.98Z"),
        ("iso", "2020-01-01T00:00:00,000000000+0200", "2024-03-05T09:08:09,987654000+0200"),
        ("iso", "2020-01-01 00:00:00-08", "2024-03-04 23:08:09-08"),
        ("iso", "2020-01-01 00:00:00 UTC", "2024-03-05 07:08:09 UTC"),
        ("%m/%d/%Y %I:%M %p", "1/25/2020 1:00 pm", "3/5/2024 7:08 am"),
        ("%m/%d/%Y %H:%M", "12/25/2020 11:00", "03/05/2024 07:08"),
        ("%d-%b-%y", "01-JAN-20", "05-MAR-24"),
        ("%B %d, %Y", "May 1, 2020", "March 5, 2024"),
        ("%a %b %d %T %Y", "Wed Jan  1 00:00:00 2020", "Tue Mar  5 07:08:09 2024"),
        ("%a, %d %b %Y %T %z", "Wed, 01 Jan 2020 00:00:00 GMT", "Tue, 05 Mar 2024 07:08:09 GMT"),
        ("%H:%M", "", "07:08"),
        ("unix", "", "1709622489"),
        ("unix", "1.50", "1709622489.98"),
        ("unix_ns", "1", "1709622489987654001"),
    ] {
        assert_eq!(written(&Format::new(pattern).unwrap(), instant, like, &Zone::default()), expected);
    }
    assert_eq!(written(&Format::new("unix").unwrap(), -1, "0.0", &Zone::default()), "-0.1");
}

#[test]
fn stamps_without_an_offset_are_in_the_zone() {
    let (berlin, instant) = (Zone::named("Europe/Berlin").unwrap(), utc("2024-07-01T10:00:00"));
    assert_eq!(Format::iso().read(b"2024-07-01 12:00", &berlin), Some(instant));
    assert_eq!(written(&Format::iso(), instant, "", &berlin), "2024-07-01T12:00:00");
    assert_eq!(written(&Format::iso(), instant, "2024-01-01T00:00+01:00", &berlin), "2024-07-01T11:00+01:00");
    assert_eq!(written(&Format::new("%R %z").unwrap(), instant, "", &berlin), "12:00 +0200");
}

#[test]
fn bad_patterns_are_explained() {
    for (pattern, reason) in [
        ("%Y-%Q-%d", "unknown field %Q"),
        ("%Y %", "unknown field %"),
        ("yyyy-MM-dd", "has no fields"),
        ("%H:%M", "does not give a date"),
        ("%Y-%M-%d", "the month is %m"),
        ("%F %H:%m", "minutes are %M"),
        ("%F %I:%M", "no %p"),
    ] {
        let problem = Format::for_reading(pattern).unwrap_err();
        assert!(problem.contains(reason), "{problem}");
    }
}

const PATTERNS: [&str; 7] = [
    "%Y-%m-%dT%H:%M:%S%.6f%:z",
    "%-d.%-m.%Y %-H:%M:%S%.f",
    "%A, %e %B %Y %l:%M:%S%.9f %P",
    "%a %b %d %Y %I:%M:%S.%6f %p %z",
    "%Y%m%d%H%M%S%6f",
    "%Y/%j %T%.6f",
    "%G-W%V-%u %T%.6f",
];

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 2_000, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default()
    })]

    #[test]
    fn stamps_match_chrono(instant in EARLIEST..=LATEST) {
        let (time, zone) = (DateTime::from_timestamp_micros(instant).unwrap(), Zone::default());
        let cases = PATTERNS.map(|pattern| (pattern, pattern));
        for (ours, theirs) in cases.into_iter().chain([("iso", "%FT%T%.f")]) {
            let text = time.format(theirs).to_string();
            prop_assert_eq!(&written(&Format::new(ours).unwrap(), instant, "", &zone), &text);
            prop_assert_eq!(read(ours, &text), Some(instant));
        }
    }

    #[test]
    fn a_stamp_rewritten_like_itself_is_unchanged(
        text in "20[0-9]{2}-0[1-9]-1[0-9]([T ]1[0-9]:[0-5]0(:[0-5]9([.,][0-9]{1,6})?)?( ?(Z|[-+]0[1-9](:?30)?))?)?"
    ) {
        prop_assert_eq!(written(&Format::iso(), read("iso", &text).unwrap(), &text, &Zone::default()), text);
    }

    #[test]
    fn whatever_is_read_or_written_stays_on_the_calendar(
        pattern in "(%[-_.:#369]?[a-zA-Z+%]|[ ./é]){1,6}", text in "[-0-9 :./TZé]{0,24}", instant: i64
    ) {
        let detected = [readings(text.as_bytes()), bare_readings(text.as_bytes())].concat().concat();
        for format in detected.into_iter().chain(Format::new(&pattern)) {
            let zone = Zone::named("+23:59").unwrap();
            let stamp = written(&format, instant, &text, &zone);
            for found in [&text, &stamp].iter().filter_map(|text| format.read(text.as_bytes(), &zone)) {
                prop_assert!(date(found).is_some());
            }
        }
    }
}
