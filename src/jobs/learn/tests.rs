//! Faults are planted in synthetic data, and must come back as the plainest rule and at about their rates.

use std::path::Path;

use super::{Learned, MOST_BYTES, Request, run};
use crate::compiler::scenario::Parsed;
use crate::compiler::syntax;
use crate::data::time::{HOUR, utc_text};
use crate::io::connector::Origin;
use crate::jobs::pollute;
use crate::pipeline::Job;
use crate::runtime::random::{Site, SplitMix, gaussian};

const COLUMNS: [&str; 5] = ["a", "b", "c", "d", "e"];
const PLACES: [&str; 7] =
    ["Old Mill", "Harbour Gate", "North Ridge", "City Hall", "Pump House", "Dry Dock", "Air Field"];

/// Hourly rows of some sensors: a daily cycle with slow and quick noise, a place, and the source of the row.
fn readings(seed: u64, sensors: usize, hours: usize) -> String {
    let (site, mut draws) = (Site::new(seed, "readings"), 0..);
    let mut draw = || site.draw(draws.next().unwrap());
    let mut levels = vec![[0.0; COLUMNS.len()]; sensors];
    let mut csv = format!("time,sensor,{},place,source\n", COLUMNS.join(","));
    for hour in 0..hours {
        for (sensor, levels) in levels.iter_mut().enumerate() {
            csv += &format!("{},s{sensor}", &utc_text((473_352 + hour as i64) * HOUR)[..16]);
            for (level, column) in levels.iter_mut().zip(1..) {
                *level = 0.95 * *level + gaussian(draw());
                let cycle = libm::sin(std::f64::consts::TAU * hour as f64 / 24.0 + f64::from(column));
                csv += &format!(",{:.2}", 50.0 * f64::from(column) + 3.0 * cycle + *level + 0.2 * gaussian(draw()));
            }
            let mut rng = SplitMix::new(draw());
            csv += &format!(",{},{}\n", PLACES[rng.below(PLACES.len())], ["app", "web", "fax"][rng.below(3)]);
        }
    }
    csv
}

fn job(name: &str, csv: &str) -> Job {
    Job::on(vec![Origin::Memory { name: name.to_owned(), bytes: csv.as_bytes().into() }])
}

/// The data and the log.
fn pollute(scenario: &str, csv: &str, seed: u64) -> (String, String) {
    let job = Job { seed: Some(seed), threads: 1, ..job("clean.csv", csv) };
    let product = pollute::in_memory(&Parsed::new(Path::new("test.pol"), scenario), &job);
    let product = product.unwrap_or_else(|failure| panic!("{scenario}\n{}", failure.render(false)));
    (String::from_utf8(product.data).unwrap(), String::from_utf8(product.log).unwrap())
}

fn learn_and_compare(dirty: &str, clean: Option<&str>, wants_comparisons: bool) -> Learned {
    let clean = clean.map(|csv| job("clean.csv", csv));
    let request = Request { scenario: None, clean: clean.as_ref(), arrival: None, wants_comparisons };
    let learned =
        run(&job("dirty.csv", dirty), &request, &()).unwrap_or_else(|failure| panic!("{}", failure.render(false)));
    assert_eq!(syntax::format(&learned.scenario).as_ref(), Some(&learned.scenario));
    assert!(learned.scenario.len() <= MOST_BYTES);
    learned
}

fn learn(dirty: &str, clean: Option<&str>) -> String {
    learn_and_compare(dirty, clean, false).scenario
}

/// Each on one line, without its name.
fn rules(scenario: &str) -> Vec<String> {
    let code = |paragraph: &str| {
        let lines = paragraph.lines().filter(|line| !line.starts_with('#'));
        lines.flat_map(str::split_whitespace).collect::<Vec<_>>().join(" ")
    };
    let rules = scenario.split("\n\n").map(code).filter(|code| code.contains("when"));
    rules.map(|code| code.split_once(": ").unwrap().1.to_owned()).collect()
}

/// The rules that are learned from these, with `#` in place of each rate.
fn relearned(planted: &str, clean: &str, has_clean: bool) -> Vec<String> {
    let dirty = pollute(&format!("key sensor\n{planted}"), clean, 1).0;
    let rate = regex::Regex::new(r"[0-9.]+%").unwrap();
    let plain = |rule: String| rate.replace_all(&rule, "#").replace(" * $intensity", "").replace("min(#, 1)", "#");
    rules(&learn(&dirty, has_clean.then_some(clean))).into_iter().map(plain).collect()
}

/// How many records a log has of a column, or else of an error on rows.
fn records(log: &str, subject: &str) -> f64 {
    let mut reader = csv::Reader::from_reader(log.as_bytes());
    let is_of = |record: &csv::StringRecord| &record[5] == subject || (record[5].is_empty() && &record[4] == subject);
    reader.records().map(Result::unwrap).filter(is_of).count() as f64
}

/// An error, its episode and the mean length of that, and how its learned rule starts.
type Fault = (&'static str, &'static str, f64, &'static str);

const EVIDENT: &[Fault] = &[
    ("missing", "", 1.0, "missing"),
    ("missing", "for uniform(3, 12) rows", 7.5, "missing"),
    ("set(-999)", "", 1.0, "set(-999)"),
    ("set(0)", "for 4 rows", 4.0, "set(0)"),
    ("raw(\"ERR\")", "", 1.0, "raw(\"ERR\")"),
    ("freeze", "for 8 rows", 8.0, "freeze"),
    ("spike(uniform(30, 45))", "", 1.0, "spike("),
    ("spike(uniform(11, 14))", "", 1.0, "spike("),
];
const SUBTLE: &[Fault] = &[
    ("scale(0.1)", "", 1.0, "scale(0.1)"),
    ("scale(2.54)", "for 6 rows", 6.0, "scale(2.54)"),
    ("offset(1.5)", "for 10 rows", 10.0, "offset(1.5)"),
    ("offset(once(uniform(2, 6)))", "for 10 rows", 10.0, "offset(once("),
    ("drift(0.25, per: 1h)", "for 12h", 12.0, "drift(0.25, per: 1h)"),
    ("noise(2)", "", 1.0, "noise("),
    ("noise(1)", "for 12 rows", 12.0, "noise("),
    ("set(@value * 1.8 + 32)", "", 1.0, "set(@value * 1.8 + 32)"),
];
const OF_TEXT: &[Fault] = &[
    ("typo", "", 1.0, "typo"),
    ("upper", "", 1.0, "upper"),
    ("affix(after: \" (?)\")", "", 1.0, "affix(after: \" (?)\")"),
    ("relabel", "", 1.0, "relabel("),
    ("replace(\" \", \"_\")", "", 1.0, "replace(\" \", \"_\")"),
];
const OF_ROWS: &[Fault] = &[
    ("drop", "", 1.0, "drop"),
    ("drop", "for 5 rows", 5.0, "drop"),
    ("duplicate", "", 1.0, "duplicate"),
    ("delay(3h)", "", 1.0, "delay(3h)"),
];

#[test]
fn faults_planted_in_all_columns_at_once_come_back_at_their_rates() {
    let cases = std::env::var("POL_CASES").map_or(12, |cases| cases.parse().unwrap());
    for seed in 0..cases {
        let (clean, has_clean, mut rng) = (readings(seed, 3, 2000), seed % 2 == 1, SplitMix::new(seed as i64));
        let of_numbers = if has_clean { [EVIDENT, SUBTLE].concat() } else { EVIDENT.to_vec() };
        let targets = COLUMNS.map(|column| (column, &of_numbers[..])).into_iter();
        let targets = targets.chain(has_clean.then_some(("place", OF_TEXT))).chain([("", OF_ROWS)]);
        let (mut planted, mut expected) = ("key sensor\n".to_owned(), Vec::new());
        for (column, faults) in targets {
            let &(error, episode, length, start) = rng.pick(faults).unwrap();
            let (on, share) = (if column.is_empty() { "" } else { "on" }, (3 + rng.below(6)) as f64);
            planted += &format!("{error} {on} {column} when chance({}%) {episode}\n", share / length);
            expected.push((if column.is_empty() { error.split('(').next().unwrap() } else { column }, start, length));
        }
        let (dirty, log) = pollute(&planted, &clean, seed);
        let learned = learn(&dirty, has_clean.then_some(&clean));
        let logs = [1, 2, 3, 4].map(|run| pollute(&learned, &clean, 100 * seed + run).1);
        let case = format!("case {seed}:\n{planted}\n{learned}");
        for (subject, start, length) in expected {
            let names = |rule: &&String| {
                rule.split(" when ").next().unwrap().split([' ', ',', '(']).any(|word| word == subject)
            };
            let all = rules(&learned);
            assert!(all.iter().filter(names).any(|rule| rule.starts_with(start)), "no {start} for {subject} in {case}");
            let (real, generated) =
                (records(&log, subject), logs.iter().map(|log| records(log, subject)).sum::<f64>() / 4.0);
            // Three and a half standard errors of the runs, and a tenth for the estimate.
            let allowed = 0.1 + 3.5 * (length / real / 4.0).sqrt();
            assert!((generated / real - 1.0).abs() < allowed, "{subject}: {generated} for {real} in {case}");
        }
    }
}

#[test]
fn clean_data_gives_no_rule() {
    for seed in 0..3 {
        let clean = readings(seed, 1 + seed as usize, 1500);
        assert_eq!(rules(&learn(&clean, None)), [""; 0]);
        assert_eq!(rules(&learn(&clean, Some(&clean))), [""; 0]);
    }
}

#[test]
fn a_few_cases_give_a_comment() {
    let clean = readings(0, 1, 500);
    let learned = learn(&pollute("missing on b when @row in [7, 90] for 3 rows", &clean, 0).0, None);
    assert_eq!(rules(&learned), [""; 0]);
    assert!(learned.contains("# Too few for a rule: 2 cases of gaps in `b`, on 6 rows."), "{learned}");
}

#[test]
#[rustfmt::skip]
fn what_a_fault_goes_with_comes_back() {
    let clean = readings(0, 4, 1200);
    let examples: &[(&str, bool, &[&str])] = &[
        ("missing on a, c when chance(1%) for 5 rows; missing on a when chance(3%)", false,
         &["missing on a, c when chance(#) for 5 rows", "missing on a when chance(#)"]),
        ("missing on b when shared(chance(2%), by: @time) for 4 rows", false,
         &["missing on b when shared(chance(#), by: @time) for 4 rows"]),
        ("drop when sensor in [\"s1\", \"s2\"] and shared(chance(3%), by: @time)", false,
         &["drop when sensor in [\"s1\", \"s2\"] and shared(chance(#), by: @time)"]),
        ("missing on a when during(22:00, 06:00) and chance(30%); missing on b when during(22:00, 06:00) and chance(50%)", false,
         &["missing on a when during(22:00, 06:00) and chance(#)", "missing on b when during(22:00, 06:00) and chance(#)"]),
        ("missing on a when b > 103 and chance(40%)", false, &["missing on a when clean(b) > 103 and chance(#)"]),
        ("set(-999) on e when sensor == \"s3\" and chance(5%)", false, &["set(-999) on e when sensor == \"s3\" and chance(#)"]),
        ("typo on place when source == \"fax\" and chance(20%)", true, &["typo on place when clean(source) == \"fax\" and chance(#)"]),
        ("swap on a, b when chance(2%)", true, &["swap on a, b when chance(#)"]),
        ("scale(1000) on c, d when chance(2%)", true, &["scale(1000) on c, d when chance(#)"]),
        ("noise(0.5) on a; set(0) on a when chance(2%)", true, &["noise(0.5) on a when chance(min($intensity, 1))", "set(0) on a when chance(#)"]),
    ];
    for (planted, has_clean, expected) in examples {
        assert_eq!(relearned(planted, &clean, *has_clean), *expected, "{planted}");
    }
}

#[test]
fn a_wide_table_gets_a_short_scenario_with_all_its_gaps() {
    let (columns, site) = (400, Site::new(0, "wide"));
    let table = |is_dirty: bool| {
        let cell = |row: usize, column: usize| {
            let mut rng = SplitMix::new(site.draw((row * columns + column) as i64));
            if is_dirty && rng.below(2000) < 40 + column { String::new() } else { rng.below(1000).to_string() }
        };
        let header = (0..columns).map(|column| format!("reading of probe {column}")).collect::<Vec<_>>().join(",");
        let rows = (0..300).map(|row| (0..columns).map(|column| cell(row, column)).collect::<Vec<_>>().join(","));
        [header].into_iter().chain(rows).map(|line| line + "\n").collect::<String>()
    };
    let gaps = |csv: &str| csv.split([',', '\n']).filter(|cell| cell.is_empty()).count() as f64;
    let dirty = table(true);
    let generated = pollute(&learn(&dirty, None), &table(false), 0).0;
    assert!((gaps(&generated) / gaps(&dirty) - 1.0).abs() < 0.05);
}

#[test]
fn the_comparisons_measure_both_sides() {
    let clean = readings(0, 2, 1500);
    let planted = "key sensor; missing on a when hour(@time) == 3; offset(2) on b when chance(1%) for 8 rows; drop when chance(5%)";
    let dirty = pollute(planted, &clean, 0).0;
    for (clean, count) in [(None, 2), (Some(&*clean), 3)] {
        let comparisons = learn_and_compare(&dirty, clean, true).comparisons;
        assert_eq!(comparisons.len(), count);
        for comparison in &comparisons {
            let (_, real, generated) = comparison.figures[0].rows[0];
            assert!(
                real > 0.03 && (generated / real - 1.0).abs() < 0.25,
                "{}: {generated} for {real}",
                comparison.name
            );
        }
        let sizes = comparisons.iter().flat_map(|it| &it.figures).filter(|it| it.title == "Quantiles of the size");
        let medians: Vec<_> = sizes.map(|figure| (figure.rows[2].1.round(), figure.rows[2].2.round())).collect();
        assert_eq!(medians, [(2.0, 2.0)][..count - 2]);
    }
}
