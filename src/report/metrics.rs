//! A profile's figures in the text format of Prometheus.

use std::collections::{BTreeMap, HashSet};
use std::fmt::Write;

use crate::data::time::SECOND;
use crate::jobs::profile::{Alerts, Profile, Quality, Window};

pub const MEDIA_TYPE: &str = "text/plain; version=0.0.4";

/// Each key is a series of its own, and Prometheus suffers from many.
const MOST_KEYS: usize = 1000;

/// Its size does not depend on the length of the stream.
#[derive(Clone, Default)]
pub struct Metrics {
    profile: Option<Profile>,
    /// The last one that has closed.
    window: Option<Window>,
    /// The checks and violations of each rule.
    rules: BTreeMap<String, [u64; 2]>,
    /// Each key's rows in that window. One that has fallen silent stays, with none.
    keys: BTreeMap<String, u64>,
    alerts: Alerts,
    /// In seconds since 1970.
    last_row: Option<f64>,
    has_ended: bool,
}

impl Metrics {
    pub fn new(alerts: Alerts) -> Self {
        Self { alerts, ..Self::default() }
    }

    pub fn add(&mut self, window: &Window) {
        self.alerts.judge(window);
        for rule in &window.rules {
            let [checks, violations] = self.rules.entry(rule.rule.clone()).or_default();
            (*checks, *violations) = (*checks + rule.checks, *violations + rule.violations);
        }
        self.keys.values_mut().for_each(|rows| *rows = 0);
        for key in &window.keys {
            if self.keys.len() < MOST_KEYS || self.keys.contains_key(&key.key) {
                *self.keys.entry(key.key.clone()).or_default() += key.volume;
            }
        }
        self.window = Some(Window { keys: Vec::new(), ..window.clone() });
    }

    /// Takes the figures of the stream so far. `now` is in seconds since 1970.
    pub fn update(&mut self, profile: &Profile, now: f64, has_ended: bool) {
        if profile.rows > self.profile.as_ref().map_or(0, |before| before.rows) {
            self.last_row = Some(now);
        }
        self.alerts.update(profile);
        (self.profile, self.has_ended) = (Some(profile.clone()), has_ended);
    }

    pub fn text(&self) -> String {
        let mut text = Exposition::default();
        self.write_stream(&mut text);
        self.window.iter().for_each(|window| self.write_window(window, &mut text));
        let rules = |part: usize| self.rules.iter().map(move |(rule, counts)| (rule, count(counts[part])));
        text.each("rule_checks_total", "Checks of a --rule in closed windows.", "rule", rules(0));
        text.each("rule_violations_total", "Checks of a --rule that failed.", "rule", rules(1));
        let alerts = || self.alerts.all.iter();
        let firing = alerts().map(|alert| (&alert.text, count(alert.is_firing.into())));
        text.each("failing", "Whether a --fail held when it was last judged.", "condition", firing);
        let failed = alerts().map(|alert| (&alert.text, count(alert.failed)));
        text.each("failed_windows_total", "Windows in which a --fail held.", "condition", failed);
        text.0
    }

    fn write_stream(&self, text: &mut Exposition) {
        let nothing = Profile::empty(Vec::new());
        let Profile { rows, bad_rows, columns, quality, .. } = self.profile.as_ref().unwrap_or(&nothing);
        text.one("rows_total", "Rows read.", count(*rows));
        text.one("bad_rows_total", "Rows that are broken as a whole.", count(*bad_rows));
        text.one("windows_total", "Windows closed.", count(self.window.as_ref().map_or(0, |last| last.index + 1)));
        text.one("last_row_timestamp_seconds", "When the last row was read.", self.last_row);
        text.one("input_ended", "Whether the input has ended.", count(self.has_ended.into()));
        let shares = quality.iter().flat_map(dimensions);
        text.each("quality_ratio", "A dimension of quality over all closed windows.", "dimension", shares);
        let nulls = columns.iter().map(|column| (&column.name, count(column.nulls)));
        text.each("column_nulls_total", "Cells that are null.", "column", nulls);
        let invalid = columns.iter().map(|column| (&column.name, count(column.invalid)));
        text.each("column_invalid_total", "Cells that do not fit their type.", "column", invalid);
    }

    fn write_window(&self, window: &Window, text: &mut Exposition) {
        let start = window.start_time().map(|start| start as f64 / SECOND as f64);
        text.one("window_start_timestamp_seconds", "The event time at which the last window starts.", start);
        text.one("window_rows", "Rows in the last window.", count(window.volume));
        text.one("window_bad_rows", "Broken rows in the last window.", count(window.bad_rows));
        text.one("window_gaps", "Gaps in the last window.", window.gaps.and_then(count));
        text.one("window_missing_rows", "Rows that those gaps lack.", window.missing_rows.and_then(count));
        let shares = dimensions(&window.quality);
        text.each("window_quality_ratio", "A dimension of quality in the last window.", "dimension", shares);
        let columns = || window.columns.iter();
        let filled = columns().map(|column| (&column.name, column.completeness));
        text.each("window_column_completeness_ratio", "A column's completeness in the last window.", "column", filled);
        let accurate = columns().map(|column| (&column.name, column.accuracy));
        text.each("window_column_accuracy_ratio", "A column's accuracy in the last window.", "column", accurate);
        let means = columns().map(|column| (&column.name, column.mean));
        text.each("window_column_mean", "A column's mean in the last window.", "column", means);
        let keys = self.keys.iter().map(|(key, rows)| (key, count(*rows)));
        text.each("window_key_rows", "A key's rows in the last window.", "key", keys);
    }
}

fn count(count: u64) -> Option<f64> {
    Some(count as f64)
}

fn dimensions(quality: &Quality) -> impl Iterator<Item = (&'static str, Option<f64>)> + use<> {
    Quality::NAMES.into_iter().zip(quality.shares())
}

/// A figure that is null has no sample, and a metric without samples is left out.
#[derive(Default)]
struct Exposition(String);

impl Exposition {
    fn one(&mut self, name: &str, help: &str, value: Option<f64>) {
        self.metric(name, help, value.map(|value| (String::new(), value)).into_iter());
    }

    fn each(
        &mut self,
        name: &str,
        help: &str,
        label: &str,
        samples: impl Iterator<Item = (impl AsRef<str>, Option<f64>)>,
    ) {
        // Two columns may have one name, and a scrape fails on two samples with the same labels.
        let mut seen = HashSet::new();
        let labelled = samples.filter_map(|(text, value)| {
            let text = text.as_ref().replace('\\', r"\\").replace('"', "\\\"").replace('\n', r"\n");
            Some((format!("{{{label}=\"{text}\"}}"), value?)).filter(|_| seen.insert(text))
        });
        self.metric(name, help, labelled);
    }

    fn metric(&mut self, name: &str, help: &str, samples: impl Iterator<Item = (String, f64)>) {
        for (index, (labels, value)) in samples.enumerate() {
            if index == 0 {
                let kind = if name.ends_with("_total") { "counter" } else { "gauge" };
                let _ = writeln!(self.0, "# HELP pol_{name} {help}\n# TYPE pol_{name} {kind}");
            }
            let _ = writeln!(self.0, "pol_{name}{labels} {value}");
        }
    }
}
