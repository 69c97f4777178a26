//! The page and its data, whose shape `types.d.ts` describes.

use serde_json::{Value, json};

use super::Recorder;
use super::budget::Budget;
use super::changes::KeyOfChange;
use super::charts::{self, Labels};
use super::view::View;
use crate::compiler::diagnostic::FileId;
use crate::compiler::scenario::Parsed;
use crate::data::text::excerpt;
use crate::jobs::pollute::Summary;
use crate::pipeline::Job;
use crate::report::buckets::Axis;
use crate::report::json::{with, zone_name};
use crate::report::listing::listing;
use crate::report::page::Page;

pub const STYLE: &str = include_str!("web/run.css");
/// All that shows a report, in a file or in a preview.
pub const SCRIPTS: &str = concat!(
    include_str!("web/changes.js"),
    include_str!("web/series.js"),
    include_str!("web/columns.js"),
    include_str!("web/rules.js"),
    include_str!("web/report.js"),
);
const PAGE: Page = Page { title: "pol run report", styles: &[STYLE], modules: &[SCRIPTS, include_str!("web/main.js")] };

/// Of the rules, of the columns without a chart, and of the inputs.
const MOST_LISTED: usize = 500;

impl Recorder<'_> {
    pub fn page(self, scenario: &Parsed, job: &Job, summary: &Summary) -> String {
        PAGE.render(&self.data(scenario, job, summary))
    }

    pub fn data(mut self, scenario: &Parsed, job: &Job, summary: &Summary) -> Value {
        let (menu, budget) = (self.keys.menu(), Budget::new(self.tracks.len()));
        self.all.timeline.finish();
        for &key in &menu {
            let view = &mut self.keys.followed[key].view;
            view.timeline.finish();
            view.limit(budget.buckets(menu.len()));
        }
        // Bad rows are in no view.
        (self.all.rows_in, self.all.rows_out) = (summary.outcome.rows_in, summary.outcome.rows_out);
        self.all.records = summary.outcome.records.iter().sum();

        let (changes, rules) = (std::mem::take(&mut self.changes), self.listed_rules(summary));
        let mut labels = Labels::new(&self.keys, &menu);
        let tracks = charts::tracks(self.plan, self.axis, &self.tracks, changes, &mut labels);
        let all = self.view(None, (summary, &rules), budget.close_ups(1), &mut labels);
        let by_key =
            menu.iter().map(|&key| self.view(Some(key), (summary, &rules), budget.close_ups(menu.len()), &mut labels));
        let by_key: Value = by_key.collect();
        let hit = self.keys.followed.iter().filter(|key| key.view.is_hit()).count();
        let source = scenario.modules.sources.get(FileId(0));
        let items = rules.iter().map(|&rule| &summary.rules[rule]);
        let items = items.map(|rule| json!({ "name": excerpt(rule.name.as_bytes()), "error": rule.error }));
        let report = json!({
            "version": env!("CARGO_PKG_VERSION"),
            "scenario": { "name": source.name, "listing": listing(&source.text) },
            "inputs": listed(job.inputs.iter().map(|input| input.name().into())),
            // As text, since JavaScript's numbers end at 2^53.
            "seed": summary.seed.to_string(),
            "params": listed(summary.params.iter().map(|(name, value)| {
                json!({ "name": name, "value": excerpt(value.to_string().as_bytes()) })
            })),
            "only": job.only,
            "warnings": listed(summary.warnings.iter().map(|warning| warning.as_str().into())),
            "badRows": summary.outcome.bad_rows,
            "axis": if self.axis == Axis::Time { "time" } else { "row" },
            "zone": zone_name(&self.zone),
            "keys": {
                "columns": self.plan.key.iter().map(|&column| self.name_of(column)).collect::<Value>(),
                "labels": labels.all,
                "hit": { "count": hit, "hasMore": self.keys.has_more_hit },
                "spared": { "count": self.keys.followed.len() - hit, "hasMore": self.keys.has_more },
            },
            "rules": { "items": items.collect::<Value>(), "more": summary.rules.len() - rules.len() },
        });
        with(report, [("tracks", tracks.into()), ("all", all), ("byKey", by_key)])
    }

    fn name_of(&self, column: usize) -> String {
        excerpt(self.plan.columns[column].name.as_bytes())
    }

    /// Indexes of the summary's rules. If those are too many to list, the first to change something come first.
    fn listed_rules(&self, summary: &Summary) -> Vec<usize> {
        let mut rules: Vec<_> = (0..summary.rules.len()).collect();
        if rules.len() > MOST_LISTED {
            rules.sort_by_key(|&rule| self.slots.get(summary.rules[rule].index).unwrap_or(usize::MAX));
            rules.truncate(MOST_LISTED);
        }
        rules
    }

    fn view_of(&self, key: Option<usize>) -> &View {
        key.map_or(&self.all, |key| &self.keys.followed[key].view)
    }

    fn view(
        &self,
        key: Option<usize>,
        (summary, rules): (&Summary, &[usize]),
        close_ups: usize,
        labels: &mut Labels,
    ) -> Value {
        let view @ View { rows_in, rows_out, changed, timeline, .. } = self.view_of(key);
        let rule = |&rule: &usize| {
            let rule = &summary.rules[rule];
            let (slot, (whole, noun)) = (self.slots.get(rule.index), rule.whole(*rows_in, *rows_out));
            json!({
                "records": if key.is_none() { rule.records } else { slot.map_or(0, |slot| timeline.total(slot)) },
                "among": { "count": whole, "noun": noun },
                "counts": slot.map(|slot| timeline.counts(slot)),
            })
        };
        let columns = || (0..self.plan.columns.len()).filter(|&column| changed.get(column) > 0);
        let uncharted = columns().filter(|&column| self.tracks.iter().all(|track| track.column != Some(column)));
        let uncharted = uncharted.map(|column| json!({ "name": self.name_of(column), "changed": changed.get(column) }));
        let series = (0..self.tracks.len()).map(|track| self.series(key, track, close_ups, labels));
        let figures = json!({
            "isLate": key.is_some_and(|key| self.keys.followed[key].is_late),
            "rowsIn": rows_in,
            "rowsOut": rows_out,
            "timelessRows": view.timeless,
            "records": view.records,
            "changedCells": columns().map(|column| changed.get(column)).sum::<u64>(),
            "timeline": timeline.json(),
            "rules": rules.iter().map(rule).collect::<Value>(),
            "uncharted": listed(uncharted),
        });
        with(figures, [("tracks", series.collect())])
    }

    /// Null for a track that nothing changed at any key.
    fn series(&self, key: Option<usize>, track: usize, close_ups: usize, labels: &mut Labels) -> Value {
        if self.all.series[track].changes == 0 {
            return Value::Null;
        }
        // All keys together show each rule where it first acted.
        let others = (0..self.keys.followed.len()).filter(|_| key.is_none()).map(Some);
        let taken = |key| self.view_of(key).series[track].close_ups.taken.iter().map(move |close_up| (close_up, key));
        let mut first: Vec<_> = [key].into_iter().chain(others).flat_map(taken).collect();
        first.sort_by_key(|(close_up, _)| (close_up.rule, close_up.position));
        first.dedup_by_key(|(close_up, _)| close_up.rule);
        let close_ups = first.into_iter().take(close_ups).map(|(close_up, key)| {
            charts::close_up(self.axis, close_up, key.and_then(|key| labels.index(KeyOfChange::Followed(key))))
        });
        let View { series, changed, .. } = self.view_of(key);
        let cells = self.tracks[track].column.map_or(0, |column| changed.get(column));
        let counts = json!({ "changes": series[track].changes, "cells": cells });
        with(counts, [("series", charts::series(self.axis, &series[track].buckets)), ("closeUps", close_ups.collect())])
    }
}

fn listed(mut items: impl Iterator<Item = Value>) -> Value {
    json!({ "items": items.by_ref().take(MOST_LISTED).collect::<Value>(), "more": items.count() })
}
