//! The page of `pol learn`.
//!
//! A learned scenario and its comparisons come in, and the page's HTML goes out.

use serde_json::{Value, json};

use super::json::number;
use super::listing::listing;
use super::page::Page;
use crate::data::text::excerpt;
use crate::jobs::learn::{Comparison, Learned, SEEDS};

const PAGE: Page =
    Page { title: "Learned faults", styles: &[include_str!("web/learn.css")], modules: &[include_str!("web/main.js")] };
const MOST_NOTES: usize = 200;

pub fn learned_page(learned: &Learned) -> String {
    PAGE.render(&json!({
        "version": env!("CARGO_PKG_VERSION"),
        "overview": learned.overview,
        "seeds": SEEDS,
        "rules": learned.comparisons.iter().map(rule).collect::<Vec<_>>(),
        "notes": learned.notes.iter().take(MOST_NOTES).collect::<Vec<_>>(),
        "moreNotes": learned.notes.len().saturating_sub(MOST_NOTES),
        "listing": listing(&learned.scenario),
    }))
}

fn rule(Comparison { name, evidence, figures }: &Comparison) -> Value {
    let row = |(label, real, generated): &(String, f64, f64)| json!({ "label": excerpt(label.as_bytes()), "real": number(*real), "generated": number(*generated) });
    let figures = figures
        .iter()
        .map(|it| json!({ "title": it.title, "unit": it.unit, "rows": it.rows.iter().map(row).collect::<Vec<_>>() }));
    json!({ "name": name, "evidence": evidence, "figures": figures.collect::<Vec<_>>() })
}
