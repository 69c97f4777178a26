//! What a run did, as JSON and as the closing table.

use std::collections::{BTreeMap, HashMap};
use std::fmt::Write;
use std::ops::Range;

use indicatif::HumanCount;
use serde_json::{Value, json};

use super::effects::RuleEffect;
use crate::compiler::program::{Constant, Expr, Program};
use crate::data::table::{Column, Type, float};
use crate::data::text::{aligned, counted, printable, quote};
use crate::data::time::{self, DAY, HOUR, MINUTE, SECOND, Zone};
use crate::engine::{Executor, Machine};
use crate::runtime::Counts;

/// The terminal shows no more.
const MOST_RULES: usize = 50;

#[derive(Default)]
pub struct Outcome {
    pub rows_in: u64,
    pub rows_out: u64,
    pub bad_rows: u64,
    /// For each rule.
    pub records: Vec<u64>,
    /// For each action, the changes that rounding undid.
    pub undone: Counts,
    /// For each item of an array that rules can change, the rows that lack it.
    pub absent_items: BTreeMap<usize, u64>,
    pub delayed: u64,
    pub moved: u64,
    pub time_stalled: bool,
}

impl Outcome {
    /// Whether the log has any record.
    pub fn is_changed(&self) -> bool {
        self.records.iter().any(|&count| count > 0)
    }
}

pub struct Summary {
    pub outcome: Outcome,
    pub seed: u64,
    pub executor: Executor,
    pub params: Vec<(String, Value)>,
    /// The rules that ran.
    pub rules: Vec<RuleEffect>,
    pub rules_within: HashMap<String, Range<usize>>,
    /// What may well be a mistake.
    pub warnings: Vec<String>,
}

impl Summary {
    pub fn new(program: &Program, seed: u64, executor: Executor, machine: &Machine, outcome: Outcome) -> Self {
        let plan = &machine.plan;
        let mut warnings = Vec::new();
        warnings.extend(
            machine.fallback.iter().map(|reason| format!("the interpreter ran in place of compiled code: {reason}")),
        );
        if outcome.time_stalled {
            warnings.push("the event time repeats or steps back, and all rows share one history and one set of episodes; if they come from several sensors, declare `key` with the column that tells them apart".to_owned());
        }
        for quota in &plan.quotas {
            let changes: u64 = outcome.records[quota.rules.clone()].iter().sum();
            if changes < quota.count {
                warnings.push(format!(
                    "{} made {changes} changes, fewer than the {} that `exactly` chose; narrow `among` to the rows that it can change",
                    quote(&quota.statement),
                    quota.count
                ));
            }
        }
        let mut rules = RuleEffect::all(plan, &outcome.records, &outcome.undone);
        rules.iter_mut().for_each(|rule| rule.leave_out(&outcome.absent_items));
        warnings.extend(rules.iter().take(MOST_RULES).filter_map(|rule| rule.rounding_advice(plan)));
        Self {
            seed,
            executor: if machine.fallback.is_some() { Executor::Interp } else { executor },
            params: program.params.iter().map(|(name, value)| (name.clone(), param(value, &program.zone))).collect(),
            rules,
            rules_within: program.rules_within.clone(),
            warnings,
            outcome,
        }
    }

    pub fn json(&self) -> String {
        let summary = json!({
            "version": env!("CARGO_PKG_VERSION"),
            "seed": self.seed,
            "params": self.params.iter().cloned().collect::<serde_json::Map<_, _>>(),
            "engine": if self.executor == Executor::Jit { "jit" } else { "interp" },
            "zone_database": time::database_version(),
            "rows_in": self.outcome.rows_in,
            "rows_out": self.outcome.rows_out,
            "bad_rows": self.outcome.bad_rows,
            "rules": self.rules.iter().map(|rule| (rule.name.clone(), json!(rule.records))).collect::<serde_json::Map<_, _>>(),
        });
        format!("{summary:#}\n")
    }

    pub fn table(&self) -> String {
        let Outcome { rows_in, rows_out, bad_rows, delayed, moved, .. } = self.outcome;
        let bad = if bad_rows > 0 { format!(", {} bad", HumanCount(bad_rows)) } else { String::new() };
        let (rows, out) = (counted(rows_in as usize, "row"), HumanCount(rows_out));
        let mut table = format!("{rows} in, {out} out{bad}, seed {}\n", self.seed);
        let shown = &self.rules[..self.rules.len().min(MOST_RULES)];
        let mut lines = vec![["rule", "error", "   records", "  share"].map(str::to_owned)];
        for rule in shown {
            let (whole, noun) = rule.whole(rows_in, rows_out);
            let share = 100.0 * rule.records as f64 / whole.max(1) as f64;
            let note = match rule.undone_share() {
                Some(undone) => format!("  rounding undid {:.0}% of its changes", 100.0 * undone),
                None if rule.records == 0 => "  changed nothing".to_owned(),
                None => String::new(),
            };
            let share = format!("{share:>6.2}% of {noun}{note}");
            lines.push([printable(&rule.name), rule.error.to_string(), HumanCount(rule.records).to_string(), share]);
        }
        if !shown.is_empty() {
            table += &aligned(lines, "  ", 2, 2..3);
        }
        if self.rules.len() > shown.len() {
            let _ = writeln!(table, "  and {} more rules, which --summary lists", self.rules.len() - shown.len());
        }
        if delayed > moved {
            let (stayed, delayed) = (HumanCount(delayed - moved), HumanCount(delayed));
            let _ = writeln!(
                table,
                "note: {stayed} of {delayed} delayed rows never moved: no later row came before they were due"
            );
        }
        table
    }
}

/// Durations and times are given as a scenario would write them.
pub fn param(value: &Expr, zone: &Zone) -> Value {
    let word = match (value.items(), value.constant(), value.constant_word()) {
        (Some(items), ..) => return items.iter().map(|item| param(item, zone)).collect(),
        (_, Some(Constant::Text(text)), _) => return json!(text),
        (.., Some(word)) => word,
        _ => return Value::Null,
    };
    match value.ty {
        Type::Float => json!(float(word)),
        Type::Bool => json!(word != 0),
        Type::Duration => {
            let unit =
                [(DAY, "d"), (HOUR, "h"), (MINUTE, "min")].into_iter().find(|(unit, _)| word != 0 && word % unit == 0);
            json!(
                unit.map_or(format!("{}s", word as f64 / SECOND as f64), |(unit, name)| format!(
                    "{}{name}",
                    word / unit
                ))
            )
        }
        Type::Clock => json!(time::clock(word)),
        Type::Time => {
            let mut text = Vec::new();
            Column::typed("", Type::Time, None, zone).write(word, b"", &mut text);
            json!(String::from_utf8_lossy(&text))
        }
        _ => json!(word),
    }
}
