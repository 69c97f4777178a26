//! A score as tables and as JSON.

use std::fmt::Write;

use serde_json::{Map, Value, json};

use super::findings::{Findings, Level};
use super::measures::Balance;
use super::repaired::Repairs;
use super::{Areas, Grade, Ranked, RepairGrade, Score};
use crate::data::text::{aligned, counted, listing, printable, quote};

type Object = Map<String, Value>;

fn object<T: Into<Value>>(names: impl IntoIterator<Item: ToString>, values: impl IntoIterator<Item = T>) -> Object {
    names.into_iter().zip(values).map(|(name, value)| (name.to_string(), value.into())).collect()
}

fn sides(balance: Option<Balance>) -> [Option<f64>; 3] {
    balance.map_or([None; 3], |balance| [balance.precision, balance.recall, balance.f1()])
}

impl Score {
    pub fn json(&self) -> String {
        let mut score = Object::new();
        if let Some(Ranked { buffer, all, by_rule }) = &self.ranking {
            let areas = |areas: &Option<Areas>| object(Areas::NAMES, Areas::figures(*areas));
            score.extend(areas(all));
            score.extend(object(
                ["buffer", "rules"],
                [json!(buffer), object(&self.rules, by_rule.iter().map(areas)).into()],
            ));
        }
        if let Some(findings) = &self.findings {
            let cells = findings.cells.as_ref().map(|cells| self.level_json(cells));
            let parts = [self.rows_json(findings), json!(cells), json!(findings.ungraded_cells)];
            score.extend(object(["rows", "cells", "ungraded_cells"], parts));
        }
        score.extend(self.repairs.as_ref().map(|repairs| ("repair".to_owned(), self.repairs_json(repairs))));
        score.insert("key".to_owned(), self.key.clone().into());
        score.insert("drops".to_owned(), self.drops.into());
        format!("{:#}\n", Value::Object(score))
    }

    fn level_json(&self, level: &Level) -> Value {
        let recall = |of: Grade| json!({ "dirty": of.dirty, "hits": of.hits, "recall": of.recall() });
        let rules: Object = self.by_rule(level).map(|(name, of)| (name.clone(), recall(of))).collect();
        json!({
            "dirty": level.all.dirty,
            "found": level.all.flagged,
            "hits": level.all.hits,
            "precision": level.all.precision(),
            "recall": level.all.recall(),
            "f1": level.all.f1(),
            "rules": rules,
        })
    }

    fn rows_json(&self, findings: &Findings) -> Value {
        let mut rows = self.level_json(&findings.rows);
        for (kind, balance) in [("range", Some(findings.ranges)), ("affiliation", findings.affiliation)] {
            for (side, figure) in ["precision", "recall", "f1"].into_iter().zip(sides(balance)) {
                rows[format!("{kind}_{side}")] = figure.into();
            }
        }
        for (rule, &recall) in self.rules.iter().zip(&findings.range_recalls) {
            rows["rules"][rule]["range_recall"] = recall.into();
        }
        rows
    }

    fn repairs_json(&self, repairs: &Repairs) -> Value {
        let figures = |grade: &RepairGrade| {
            let mut figures = object(["changed", "clean"], [grade.changed, grade.clean]);
            figures.extend(object(RepairGrade::NAMES, grade.figures()));
            figures
        };
        let of_rule = |(rule, grade): (&String, &RepairGrade)| {
            let mut figures = figures(grade);
            figures.retain(|name, _| !["clean", "harmed", "harm_mae"].contains(&name.as_str()));
            (rule.clone(), figures.into())
        };
        let mut all = Value::Object(figures(&repairs.all));
        all["columns"] = repairs.columns.iter().map(|(name, grade)| (name, figures(grade))).collect();
        all["rules"] = Value::Object(self.repairs_by_rule(repairs).map(of_rule).collect());
        (all["dropped_rows"], all["added_rows"]) = (repairs.dropped_rows.into(), repairs.added_rows.into());
        all
    }

    pub fn table(&self) -> String {
        let (findings, repairs) = (self.findings.as_ref(), self.repairs.as_ref());
        let tables = [
            findings.map(|findings| self.findings_table(findings)),
            self.ranking.as_ref().map(|ranking| self.ranking_table(ranking)),
            repairs.map(|repairs| self.repairs_table(repairs)),
        ];
        let mut text = tables.into_iter().flatten().collect::<Vec<_>>().join("\n");
        if let Some(ranking) = &self.ranking {
            let _ = writeln!(text, "VUS has buffers of up to {}", counted(ranking.buffer, "row"));
        }
        if !self.key.is_empty() {
            let _ =
                writeln!(text, "ranges are those of each {}", listing(self.key.iter().map(|name| quote(name)), "and"));
        }
        let ungraded_cells = findings.map_or(0, |findings| findings.ungraded_cells);
        let ungraded = [
            (self.drops, "dropped tuples, which have no row"),
            (ungraded_cells, "findings on other cells of a row with a whole-tuple error"),
            (repairs.map_or(0, |repairs| repairs.added_rows as u64), "rows that the repair added"),
        ];
        for (count, what) in ungraded.into_iter().filter(|(count, _)| *count > 0) {
            let _ = writeln!(text, "not graded: {what}: {count}");
        }
        if findings.is_some_and(|findings| findings.affiliation.is_none()) {
            text += "not graded: affiliation, which needs the count of rows from --data\n";
        }
        text
    }

    fn findings_table(&self, findings: &Findings) -> String {
        let mut lines = Vec::new();
        let recall =
            |name: String, of: Grade| vec![name, of.dirty.to_string(), of.hits.to_string(), figure(of.recall())];
        for (name, level) in [("rows", Some(&findings.rows)), ("cells", findings.cells.as_ref())] {
            let Some(level) = level else { continue };
            let rest = vec![level.all.flagged.to_string(), figure(level.all.precision()), figure(level.all.f1())];
            lines.push([recall(name.to_owned(), level.all), rest].concat());
            lines.extend(self.by_rule(level).map(|(rule, of)| recall(indented(rule), of)));
        }
        for (name, balance) in [("ranges", Some(findings.ranges)), ("affiliation", findings.affiliation)] {
            let [precision, recall, f1] = sides(balance).map(figure);
            lines.extend(balance.map(|_| [name, "", "", &recall, "", &precision, &f1].map(str::to_owned).to_vec()));
        }
        table(["dirty", "hits", "recall", "found", "precision", "F1"], lines)
    }

    fn ranking_table(&self, Ranked { all, by_rule, .. }: &Ranked) -> String {
        let line = |name: String, areas| [name].into_iter().chain(Areas::figures(areas).map(figure)).collect();
        let rules = self.rules.iter().zip(by_rule).map(|(rule, &areas)| line(indented(rule), areas));
        table(Areas::HEADINGS, [line("scores".to_owned(), *all)].into_iter().chain(rules).collect())
    }

    fn repairs_table(&self, repairs: &Repairs) -> String {
        let line = |name: String, grade: &RepairGrade, figures: usize| {
            [name, grade.changed.to_string()].into_iter().chain(grade.figures().map(figure)).take(2 + figures).collect()
        };
        let mut lines = vec![line("cells".to_owned(), &repairs.all, 6)];
        lines.extend(repairs.columns.iter().map(|(name, grade)| line(format!("  in {}", printable(name)), grade, 6)));
        let rules = self.repairs_by_rule(repairs);
        lines.extend(rules.map(|(rule, grade)| line(format!("  by {}", printable(rule)), grade, 4)));
        table(["changed"].into_iter().chain(RepairGrade::HEADINGS), lines)
    }

    fn by_rule<'a>(&'a self, level: &'a Level) -> impl Iterator<Item = (&'a String, Grade)> {
        self.rules.iter().zip(level.by_rule.iter().copied()).filter(|(_, recall)| recall.dirty > 0)
    }

    fn repairs_by_rule<'a>(&'a self, repairs: &'a Repairs) -> impl Iterator<Item = (&'a String, &'a RepairGrade)> {
        self.rules.iter().zip(&repairs.by_rule).filter(|(_, grade)| grade.changed > 0)
    }
}

/// Every column of figures is as wide as the longest heading.
fn table<'a>(headings: impl IntoIterator<Item = &'a str>, mut lines: Vec<Vec<String>>) -> String {
    let headings = headings.into_iter().map(|heading| format!("{heading:>9}"));
    lines.insert(0, [String::new()].into_iter().chain(headings).collect());
    let columns = lines[0].len();
    aligned(lines, "", 1, 1..columns)
}

fn indented(rule: &str) -> String {
    format!("  {}", rule.escape_debug())
}

fn figure(figure: Option<f64>) -> String {
    figure.map_or("-".to_owned(), |figure| format!("{figure:.4}"))
}
