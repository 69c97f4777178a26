//! The figures of JSON keys that appear once the columns are fixed, as they can on a pipe or a topic.

use foldhash::HashMap;

use super::cell::{self, INVALID};
use super::column::ColumnStats;
use super::figures::ColumnFigures;
use crate::data::table::{Column, Type};
use crate::data::time::Zone;
use crate::io::format::LateValue;
use crate::io::format::json::MOST_LATE_KEYS;
use crate::runtime::Texts;

pub struct LateColumns {
    zone: Zone,
    pub stats: Vec<ColumnStats>,
    /// By name, each with its place among the stats.
    columns: HashMap<String, (usize, Column)>,
}

impl LateColumns {
    pub fn new(zone: &Zone) -> Self {
        Self { zone: zone.clone(), stats: Vec::new(), columns: HashMap::default() }
    }

    pub fn restore(&mut self, saved: Vec<ColumnStats>) {
        let column = |(place, stats): (usize, &ColumnStats)| {
            (stats.name.clone(), (place, Column::typed(&stats.name, stats.ty, None, &self.zone)))
        };
        self.columns = saved.iter().enumerate().map(column).collect();
        self.stats = saved;
    }

    pub fn add(&mut self, values: &[LateValue]) {
        let (mut texts, mut cells) = (Texts::default(), Vec::new());
        for value in values {
            if !self.columns.contains_key(&value.key) && self.stats.len() < MOST_LATE_KEYS {
                let column = self.column_for(value);
                self.stats.push(ColumnStats::new(&column, 100 + self.stats.len()));
                self.columns.insert(value.key.clone(), (self.stats.len() - 1, column));
            }
            let Some((place, column)) = self.columns.get(&value.key) else { continue };
            let word = match column.ty {
                Type::Text => str::from_utf8(&value.text).ok().map(|text| texts.add(text)),
                _ => column.read(&value.text),
            };
            cell::convert(column.ty, word.as_slice(), &texts, &mut cells);
            cells.resize(1, INVALID);
            self.stats[*place].add(&cells, &[word.unwrap_or(INVALID)], &[], &texts);
        }
    }

    /// There is no waiting for more values, so the first gives the type.
    fn column_for(&self, value: &LateValue) -> Column {
        let typed = |ty| Column::typed(&value.key, ty, None, &self.zone);
        let is_time = || typed(Type::Time).read(&value.text).is_some_and(|time| !Type::Time.is_null(time));
        typed(if value.ty == Type::Text && is_time() { Type::Time } else { value.ty })
    }

    /// Among so many good rows, those without the key are null.
    pub fn figures(&self, rows: u64) -> impl Iterator<Item = ColumnFigures> {
        let figures = self.stats.iter().map(ColumnStats::figures);
        figures.map(move |figures| ColumnFigures { nulls: rows.saturating_sub(figures.count), ..figures })
    }
}
