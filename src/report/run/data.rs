//! The page and its data, whose shape `types.d.ts` describes.

use serde_json::{Value, json};

use super::Recorder;
use crate::compiler::diagnostic::FileId;
use crate::compiler::scenario::Parsed;
use crate::data::text::excerpt;
use crate::jobs::pollute::Summary;
use crate::pipeline::Job;
use crate::report::buckets::Axis;
use crate::report::listing::listing;
use crate::report::page::Page;

const PAGE: Page = Page {
    title: "pol run report",
    style: include_str!("web/run.css"),
    modules: &[
        include_str!("web/series.js"),
        include_str!("web/columns.js"),
        include_str!("web/rules.js"),
        include_str!("web/main.js"),
    ],
};

/// Of the rules, of the columns without a chart, and of the inputs.
const MOST_LISTED: usize = 500;

impl Recorder<'_> {
    pub fn page(mut self, scenario: &Parsed, job: &Job, summary: &Summary) -> String {
        let (timeline, source) = (self.timeline.finish(), scenario.modules.sources.get(FileId(0)));
        let name_of = |column: usize| excerpt(self.plan.columns[column].name.as_bytes());
        // A lone key's charts would repeat those of the whole.
        let keys = if self.keys.labels.len() > 1 || self.keys.has_more { &self.keys.labels[..] } else { &[] };
        let (charted, unchanged): (Vec<_>, Vec<_>) =
            self.tracks.iter().partition(|track| self.changed[track.column] > 0);
        let uncharted = (0..self.changed.len()).filter(|&at| self.changed[at] > 0 && self.track_of[at].is_none());
        let uncharted = uncharted.map(|column| json!({ "name": name_of(column), "changed": self.changed[column] }));
        PAGE.render(&json!({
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
            "rowsIn": summary.outcome.rows_in,
            "rowsOut": summary.outcome.rows_out,
            "badRows": summary.outcome.bad_rows,
            "timelessRows": self.timeless,
            "records": summary.outcome.records.iter().sum::<u64>(),
            "changedCells": self.changed.iter().sum::<u64>(),
            "axis": if self.axis == Axis::Time { "time" } else { "row" },
            "keys": {
                "columns": self.plan.key.iter().map(|&column| name_of(column)).collect::<Value>(),
                "labels": keys,
                "hasMore": self.keys.has_more,
            },
            "timeline": timeline,
            "rules": listed(self.rules(summary)),
            "columns": charted.iter().map(|track| track.json(self.changed[track.column], keys.len())).collect::<Value>(),
            "unchanged": unchanged.iter().map(|track| name_of(track.column)).collect::<Value>(),
            "uncharted": listed(uncharted),
        }))
    }

    /// Those that ran. If there are too many to list, those with charts come first.
    fn rules(&self, summary: &Summary) -> impl Iterator<Item = Value> {
        let mut rules: Vec<_> = summary.rules.iter().collect();
        if rules.len() > MOST_LISTED {
            rules.sort_by_cached_key(|rule| self.timeline.of_rule(rule.index).is_none());
        }
        rules.into_iter().map(|rule| {
            let (whole, noun) = rule.whole(summary.outcome.rows_in, summary.outcome.rows_out);
            json!({
                "name": excerpt(rule.name.as_bytes()),
                "error": rule.error,
                "records": rule.records,
                "among": { "count": whole, "noun": noun },
                "counts": self.timeline.of_rule(rule.index),
            })
        })
    }
}

fn listed(mut items: impl Iterator<Item = Value>) -> Value {
    json!({ "items": items.by_ref().take(MOST_LISTED).collect::<Value>(), "more": items.count() })
}
