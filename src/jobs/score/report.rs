//! A score as a table and as JSON.

use std::fmt::Write;

use serde_json::{Map, Value, json};

use super::{Grade, Level, Score};
use crate::data::text::aligned;

impl Score {
    pub fn json(&self) -> String {
        let level = |level: &Level| {
            let recall = |of: Grade| json!({ "dirty": of.dirty, "hits": of.hits, "recall": of.recall() });
            let rules: Map<String, Value> = self.by_rule(level).map(|(name, of)| (name.clone(), recall(of))).collect();
            json!({
                "dirty": level.all.dirty,
                "found": level.all.flagged,
                "hits": level.all.hits,
                "precision": level.all.precision(),
                "recall": level.all.recall(),
                "f1": level.all.f1(),
                "rules": rules,
            })
        };
        let score = json!({
            "rows": level(&self.rows),
            "cells": self.cells.as_ref().map(level),
            "drops": self.drops,
            "ungraded_cells": self.ungraded_cells,
        });
        format!("{score:#}\n")
    }

    pub fn table(&self) -> String {
        let mut lines = vec![["", "dirty", "hits", "recall", "found", "precision", "F1"].map(str::to_owned).to_vec()];
        let recall =
            |name: String, of: Grade| vec![name, of.dirty.to_string(), of.hits.to_string(), figure(of.recall())];
        for (name, level) in [("rows", Some(&self.rows)), ("cells", self.cells.as_ref())] {
            let Some(level) = level else { continue };
            let rest = vec![level.all.flagged.to_string(), figure(level.all.precision()), figure(level.all.f1())];
            lines.push([recall(name.to_owned(), level.all), rest].concat());
            lines.extend(self.by_rule(level).map(|(rule, of)| recall(format!("  {}", rule.escape_debug()), of)));
        }
        // Every column of figures is as wide as the longest heading.
        lines[0][1..].iter_mut().for_each(|heading| *heading = format!("{heading:>9}"));
        let mut table = aligned(lines, "", 1, 1..7);
        let ungraded = [
            (self.drops, "dropped tuples, which have no row"),
            (self.ungraded_cells, "findings on other cells of a row with a whole-tuple error"),
        ];
        for (count, what) in ungraded.into_iter().filter(|(count, _)| *count > 0) {
            let _ = writeln!(table, "not graded: {what}: {count}");
        }
        table
    }

    fn by_rule<'a>(&'a self, level: &'a Level) -> impl Iterator<Item = (&'a String, Grade)> {
        self.rules.iter().zip(level.by_rule.iter().copied()).filter(|(_, recall)| recall.dirty > 0)
    }
}

fn figure(share: Option<f64>) -> String {
    share.map_or("-".to_owned(), |share| format!("{share:.4}"))
}
