//! The two halves check each other: an error that `pol run` injects moves its dimension in `pol profile`.

use serde_json::{Value, json};

use super::{each, profile_in, table};
use crate::sandbox::Sandbox;

const DECLARED: &str = "schema { t: time(\"unix\"), sensor: text, site: text, x: float }\nkey sensor\n";
/// Two sensors report each minute for six days. From the fourth day on, a tenth of the tuples is hit.
const HIT: &str = "when @time >= 2024-01-04 and chance(10%)";
const DAY: f64 = 2880.0;

struct Trial {
    windows: Value,
    /// The log's records.
    hits: f64,
}

fn trial(rules: &str, more: &[&str]) -> Trial {
    let row = |n: u64| {
        let (sensor, site) = [("a", "north"), ("b", "south")][n as usize % 2];
        format!("{},{sensor},{site},{}", 1_704_067_200 + n / 2 * 60, n * 37 % 101)
    };
    let sandbox = Sandbox::with(&[("in.csv", &table("t,sensor,site,x", (0..6 * DAY as u64).map(row)))]);
    sandbox.write("s.pol", format!("{DECLARED}{rules}"));
    sandbox.pol(&["run", "s.pol", "in.csv", "-o", "out.csv", "--log", "log.csv"]).ok();
    let windows =
        profile_in(&sandbox, &[&["out.csv", "-s", "s.pol", "--window", "1d"], more].concat())["windows"].take();
    assert_eq!(each(&windows, "start")[3], "2024-01-04T00:00:00Z");
    Trial { windows, hits: sandbox.read("log.csv").lines().count() as f64 - 1.0 }
}

impl Trial {
    fn days(&self, field: &str) -> Vec<f64> {
        serde_json::from_value::<Vec<Option<f64>>>(each(&self.windows, field)).unwrap().into_iter().flatten().collect()
    }

    /// The dimension is flawless before the fault, and after it loses what is expected, within a fifth of that.
    #[track_caller]
    fn moves(&self, dimension: &str, loss: f64) -> &Self {
        let days = self.days(dimension);
        let (before, after) = days.split_at(days.len() - 3);
        assert!(before.len() >= 2 && before.iter().all(|&share| share == 1.0), "{dimension}: {days:?}");
        assert!(after.iter().all(|share| ((1.0 - share) / loss - 1.0).abs() < 0.2), "{dimension}: {days:?}");
        self
    }

    #[track_caller]
    fn spares(&self, dimensions: &str) -> &Self {
        for dimension in dimensions.split(' ') {
            assert_eq!(self.days(dimension).last(), Some(&1.0), "{dimension}");
        }
        self
    }

    /// The failed checks are exactly the log's records, given how many checks a tuple has.
    #[track_caller]
    fn matches_the_log(&self, dimension: &str, checks: f64) {
        let days = self.days(dimension).into_iter().zip(self.days("volume"));
        assert_eq!(days.map(|(share, volume)| (1.0 - share) * volume * checks).sum::<f64>().round(), self.hits);
    }
}

#[test]
fn nulls_lower_completeness() {
    let trial = trial(&format!("missing on x {HIT}"), &[]);
    trial.moves("completeness", 0.1 / 4.0).spares("accuracy consistency timeliness uniqueness orderliness");
    trial.matches_the_log("completeness", 4.0);
}

#[test]
fn outliers_lower_accuracy() {
    let trial = trial(&format!("offset(1000) on x {HIT}"), &[]);
    trial.moves("accuracy", 0.1).spares("completeness consistency timeliness uniqueness orderliness");
    trial.matches_the_log("accuracy", 1.0);
}

#[test]
fn a_broken_dependency_lowers_consistency() {
    let trial = trial(&format!("set(\"west\") on site {HIT}"), &[]);
    // Each tuple is checked from sensor to site, and unless it was hit, from site to sensor.
    let loss = 0.1 / 1.9;
    let days = trial.days("consistency");
    assert!(
        days[..2] == [1.0; 2] && days[2..4].iter().all(|share| ((1.0 - share) / loss - 1.0).abs() < 0.2),
        "{days:?}"
    );
    let violated = &trial.windows[3]["violated"];
    assert_eq!(each(violated, "if"), json!([{"sensor": "a"}, {"sensor": "b"}]));
    assert_eq!(each(violated, "then"), json!([{"site": "north"}, {"site": "south"}]));
    trial.spares("completeness accuracy timeliness uniqueness orderliness");
}

#[test]
fn a_broken_rule_lowers_consistency() {
    let trial = trial(&format!("offset(-101) on x {HIT}"), &["--rule", "x >= 0"]);
    // Two mined dependencies are checked beside the rule.
    trial.moves("consistency", 0.1 / 3.0);
    let violations =
        each(&trial.windows, "rules").as_array().unwrap().iter().map(|of| of[0]["violations"].as_f64()).sum();
    assert_eq!(Some(trial.hits), violations);
}

#[test]
fn delays_lower_timeliness_and_orderliness() {
    let rule = format!("delay(5min) {HIT}");
    trial(&rule, &["--late", "2min"])
        .moves("timeliness", 0.1)
        .moves("orderliness", 0.09)
        .spares("completeness uniqueness");
    trial(&rule, &["--late", "5min"]).spares("timeliness");
}

#[test]
fn copies_lower_uniqueness() {
    let trial = trial(&format!("duplicate {HIT}"), &[]);
    trial.moves("uniqueness", 0.1 / 1.1).spares("completeness accuracy consistency timeliness orderliness");
    trial.matches_the_log("uniqueness", 1.0);
}

#[test]
fn drops_lower_the_volume_and_leave_gaps() {
    let trial = trial(&format!("drop {HIT} and @time < 2024-01-06T23:59"), &[]);
    let (volumes, missing) = (trial.days("volume"), trial.days("missing_rows"));
    assert_eq!((&volumes[..3], &trial.days("gaps")[..3]), (&[DAY; 3][..], &[0.0; 3][..]));
    assert!(volumes[3..].iter().all(|volume| (volume / DAY - 0.9).abs() < 0.02), "{volumes:?}");
    assert_eq!(missing.iter().sum::<f64>(), trial.hits);
}

#[test]
fn a_fault_of_one_key_shows_in_that_key() {
    let trial = trial(
        "missing on x when sensor == \"b\"\nset(\"west\") on site when sensor == \"b\" and @time >= 2024-01-04",
        &[],
    );
    let keys = &trial.windows[3]["keys"];
    assert_eq!((each(keys, "key"), each(keys, "volume")), (json!(["a", "b"]), json!([1440, 1440])));
    assert_eq!((each(keys, "completeness"), each(keys, "consistency")), (json!([1.0, 0.75]), json!([1.0, 0.0])));
}
