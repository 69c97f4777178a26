//! A profile for the terminal.

use std::fmt::{self, Write};

use serde_json::Value;

use super::figures::{Change, ChangeKind, ColumnFigures};
use super::{Profile, Quality, Window};
use crate::data::text::{aligned, harmless, printable, quote};

const HEADINGS: [&str; 14] = [
    "column", "type", "count", "nulls", "invalid", "distinct", "min", "25%", "50%", "75%", "max", "mean", "std", "top",
];
const NOTHING: &str = "-";

impl Window {
    /// What stands above the lines of windows like this one.
    pub fn heading(&self) -> String {
        let from = if self.start.is_some() { "start" } else { "first row" };
        format!("{from:20} {:>9}  {}  {:>5}\n", "volume", Quality::NAMES.join("  "), "gaps")
    }

    pub fn line(&self) -> String {
        let from = self.start.clone().unwrap_or_else(|| self.first_row.to_string());
        let gaps = self.gaps.map_or(NOTHING.to_owned(), |gaps| gaps.to_string());
        format!("{from:20} {:>9}{}  {gaps:>5}\n", self.volume, shares(&self.quality))
    }
}

fn shares(quality: &Quality) -> String {
    // Rounding down keeps 1.0000 for what is flawless.
    let figure = |share: f64| format!("{:.4}", (share * 1e4 + 1e-9).floor() / 1e4);
    let cell =
        |(name, share): (&&str, Option<f64>)| format!("  {:>1$}", share.map_or(NOTHING.to_owned(), figure), name.len());
    Quality::NAMES.iter().zip(quality.shares()).map(cell).collect()
}

impl fmt::Display for Change {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let place = self.place.as_ref().map(|place| format!(" ({place})")).unwrap_or_default();
        write!(f, "row {}{place}: {} ", self.row, quote(&self.column))?;
        let [from, to] = [&self.from, &self.to].map(|text| text.as_deref().unwrap_or_default());
        match self.change {
            ChangeKind::Added => write!(f, "appears"),
            ChangeKind::Removed => write!(f, "goes"),
            ChangeKind::Renamed => write!(f, "is renamed to {}", quote(to)),
            ChangeKind::Retyped => write!(f, "changes from {from} to {to}"),
        }
    }
}

impl Profile {
    /// What stands below the lines of the windows.
    pub fn table(&self) -> String {
        let mut table = String::new();
        if let Some(quality) = self.quality.filter(|_| self.rows > 0) {
            let _ = writeln!(table, "{:20} {:>9}{}\n", "all", self.rows, shares(&quality));
        }
        let counted = |count: u64, what: &str| format!("{count} {what}{}", if count == 1 { "" } else { "s" });
        let _ = writeln!(table, "{}, {}", counted(self.rows, "row"), counted(self.columns.len() as u64, "column"));
        if !self.columns.is_empty() {
            let lines = [HEADINGS.map(str::to_owned)].into_iter().chain(self.columns.iter().map(line));
            table += &aligned(lines, "", 2, 2..13);
        }
        if !self.schema_changes.is_empty() {
            let _ = writeln!(table, "\n{} of the schema", counted(self.schema_changes.len() as u64, "change"));
        }
        for change in &self.schema_changes {
            let _ = writeln!(table, "  {}", printable(&change.to_string()));
        }
        if self.bad_rows > 0 {
            let _ = writeln!(table, "\n{}", counted(self.bad_rows, "bad row"));
        }
        for broken in &self.broken {
            let _ = writeln!(table, "  {}", printable(&format!("{}: {}", broken.place, broken.cause)));
        }
        table
    }
}

fn line(column: &ColumnFigures) -> [String; 14] {
    // Three more stamps would make the table twice as wide.
    let quantiles = column.quantiles.as_ref().filter(|_| column.ty != "time");
    let quantile = |share: &str| quantiles.map_or(NOTHING.to_owned(), |quantiles| shown(&quantiles[share]));
    let top = column.top.first().filter(|top| top.count > 1);
    [
        harmless(&column.name, 40),
        column.ty.clone(),
        column.count.to_string(),
        column.nulls.to_string(),
        column.invalid.to_string(),
        column.distinct.to_string(),
        shown(&column.min),
        quantile("0.25"),
        quantile("0.5"),
        quantile("0.75"),
        shown(&column.max),
        shown(&column.mean.into()),
        shown(&column.std.into()),
        top.map_or(NOTHING.to_owned(), |top| format!("{} ({})", shown(&top.value), top.count)),
    ]
}

fn shown(value: &Value) -> String {
    match (value, value.as_f64()) {
        (Value::Null, _) => NOTHING.to_owned(),
        (Value::String(text), _) => harmless(text, 20),
        (_, Some(x)) if value.is_f64() && x != 0.0 && !(1e-4..1e15).contains(&x.abs()) => format!("{x:.3e}"),
        (_, Some(x)) if value.is_f64() => {
            let decimals = (4 - x.abs().max(1e-4).log10().floor() as i32).max(0);
            (crate::data::number::round(x, decimals) + 0.0).to_string()
        }
        _ => value.to_string(),
    }
}
