//! The dependencies that earlier windows have shown.
//!
//! One is carried for as long as it has the support and the confidence over all windows since it was mined, so what has
//! held for long goes on showing a new fault. It counts only once chance is no likely reason for it.

use std::collections::BTreeMap;

use foldhash::HashMap;
use serde::{Deserialize, Serialize};

use super::apriori::{self, Found, Item, Rule};
use super::bits::Bits;
use super::counts::{Checks, Groups};
use crate::data::role::Role;
use crate::data::table::{Column, NULL, Type, Word};
use crate::jobs::profile::cell::{self, Labels};
use crate::jobs::profile::figures::Violated;
use crate::jobs::profile::{Dependency, Mined};

/// In fewer rows, nearly anything seems to be a rule.
const FEWEST_ROWS: u64 = 20;

/// The logarithm of the odds against chance at which a rule counts: about 400 to 1.
const CONVINCING: f64 = 6.0;

/// Labels that lie in long runs are tried anew every so many rows.
const ROWS_OF_A_LABEL: f64 = 10.0;

/// A measurement or a part of the calendar may hold still for a while, so it takes so many rows to try it anew.
const ROWS_OF_A_NUMBER: f64 = 20.0;

/// A window, as it is mined.
pub struct Sample<'a> {
    pub cells: &'a [&'a [Word]],
    pub roles: &'a [Role],
    /// Each value that is frequent in its column, with its count.
    pub items: &'a [(Item, u64)],
    pub rows: u64,
    /// The share of its rows that were in no earlier window.
    pub fresh_share: f64,
}

#[derive(Default, Serialize, Deserialize)]
pub struct Dependencies {
    records: BTreeMap<Rule, Record>,
    has_mined: bool,
}

#[derive(Serialize, Deserialize)]
struct Record {
    #[serde(with = "as_json")]
    shown: Dependency,
    rows: u64,
    checks: Checks,
    evidence: f64,
}

/// Saved state has no names for types, so it cannot hold a JSON value but as text.
mod as_json {
    use serde::{Deserialize, Deserializer, Serializer, de, ser};

    use super::Dependency;

    pub fn serialize<S: Serializer>(shown: &Dependency, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(&serde_json::to_string(shown).map_err(ser::Error::custom)?)
    }

    pub fn deserialize<'a, D: Deserializer<'a>>(deserializer: D) -> Result<Dependency, D::Error> {
        serde_json::from_str(&String::deserialize(deserializer)?).map_err(de::Error::custom)
    }
}

impl Sample<'_> {
    /// The logarithm of the odds that the conditions make the conclusion likelier than it is anyway. Rows that follow
    /// each other are alike for many reasons, so a stretch of them is one trial.
    fn evidence(&self, found: &Found, columns: &[Column]) -> f64 {
        let Rule { given: (first, second), then } = found.rule;
        let is_label = |(at, _): Item| columns[at].ty == Type::Text || matches!(self.roles[at], Role::Id | Role::Flag);
        let (runs, applies) = (found.runs as f64, found.applies as f64);
        let trials = if [first, then].into_iter().chain(second).all(is_label) {
            runs.max(applies / ROWS_OF_A_LABEL)
        } else {
            runs.min(applies / ROWS_OF_A_NUMBER)
        };
        let valued = self.cells[then.0].iter().filter(|&&cell| cell::is_value(cell)).count();
        let (confidence, anyway) = (found.holds as f64 / applies, found.concluding as f64 / valued as f64);
        let term = |seen: f64, expected: f64| if seen > 0.0 { seen * libm::log(seen / expected) } else { 0.0 };
        let divergence = term(confidence, anyway) + term(1.0 - confidence, 1.0 - anyway);
        if confidence > anyway { self.fresh_share * trials * divergence } else { 0.0 }
    }
}

impl Dependencies {
    /// A row is checked if it meets the conditions, and has a value where the conclusion names one.
    pub fn check(&mut self, columns: &[&[Word]], rows: u64, groups: &mut Groups) -> Vec<Violated> {
        let (mut violated, mut known) = (Vec::new(), HashMap::default());
        let mut rows_with = |(column, value): Item| {
            let find = || match value {
                NULL => Bits::of(columns[column], cell::is_value),
                _ => Bits::of(columns[column], |cell| cell == value),
            };
            known.entry((column, value)).or_insert_with(find).clone()
        };
        groups.keys.iter_mut().for_each(|(_, counts)| counts.follows_mining = self.has_mined);
        self.records.retain(|&Rule { given: (first, second), then }, record| {
            let given = [first].into_iter().chain(second);
            let checked = given.fold(rows_with((then.0, NULL)), |rows, item| rows.and(&rows_with(item)));
            let passed = checked.and(&rows_with(then));
            let check = |rows: std::ops::Range<usize>| {
                let all = checked.count_in(rows.clone());
                Checks { all, failed: all - passed.count_in(rows) }
            };
            let is_trusted = record.evidence >= CONVINCING;
            let checks = if is_trusted {
                groups.count(|counts| &mut counts.consistency, groups.tally(check))
            } else {
                Checks { all: checked.count(), failed: checked.count() - passed.count() }
            };
            if is_trusted && checks.failed > 0 {
                violated.push(Violated {
                    dependency: record.shown.clone(),
                    checks: checks.all,
                    violations: checks.failed,
                });
            }
            record.rows += rows;
            record.checks += checks;
            let passed = record.checks.passed();
            apriori::is_frequent(passed, record.rows) && apriori::is_confident(passed, record.checks.all)
        });
        violated
    }

    /// Gives those of the window's rules that count.
    pub fn mine(&mut self, sample: &Sample<'_>, columns: &[Column], labels: &Labels) -> Vec<Mined> {
        let rows = sample.rows;
        if rows < FEWEST_ROWS {
            return Vec::new();
        }
        self.has_mined = true;
        let entry = |(at, cell): Item| (columns[at].name.clone(), cell::value(columns[at].ty, cell, labels));
        let carry = |found: Found| {
            let evidence = Some(sample.evidence(&found, columns)).filter(|&evidence| evidence > 0.0);
            let Found { rule, applies, holds, .. } = found;
            // What adds no evidence is not worth a record.
            if evidence.is_none() && !self.records.contains_key(&rule) {
                return None;
            }
            let record = self.records.entry(rule).or_insert_with(|| {
                let given = [rule.given.0].into_iter().chain(rule.given.1).map(entry).collect();
                let shown = Dependency { given, then: [entry(rule.then)].into_iter().collect() };
                Record { shown, rows, checks: Checks { all: applies, failed: applies - holds }, evidence: 0.0 }
            });
            record.evidence += evidence.unwrap_or_default();
            let (support, confidence) = (holds as f64 / rows as f64, holds as f64 / applies as f64);
            (record.evidence >= CONVINCING).then(|| Mined { dependency: record.shown.clone(), support, confidence })
        };
        apriori::mine(sample.cells, sample.items.to_vec(), rows).into_iter().filter_map(carry).collect()
    }
}
