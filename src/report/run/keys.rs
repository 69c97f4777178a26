//! The keys that get views of their own. Which of them are hit is known only at the end, so many are followed.

use std::cmp::Reverse;

use foldhash::HashMap;

use super::budget::Budget;
use super::view::View;
use crate::compiler::plan::Plan;
use crate::data::table::{NULL, Type};
use crate::data::text::excerpt;
use crate::engine::Batch;
use crate::engine::pollute::CleanCells;
use crate::report::buckets::Axis;

/// Keys without changes fill the menu only up to here, as each takes detail from the others.
const USUAL_MENU: usize = 24;

pub struct Key {
    identity: Vec<u8>,
    pub label: String,
    /// Whether it has been followed only since its first change.
    pub is_late: bool,
    pub view: View,
}

pub struct Keys {
    axis: Axis,
    budget: Budget,
    tracks: usize,
    pub followed: Vec<Key>,
    /// By the values of a key's columns, as bytes.
    indexes: HashMap<Vec<u8>, usize>,
    /// The keys from this one on are known to be hit, once no more can be followed.
    first_hit: usize,
    /// Whether the input has further keys.
    pub has_more: bool,
    /// Whether some of those are hit.
    pub has_more_hit: bool,
    /// That of the row in hand.
    identity: Vec<u8>,
}

impl Keys {
    pub fn new(axis: Axis, tracks: usize) -> Self {
        let budget = Budget::new(tracks);
        Self {
            axis,
            budget,
            tracks,
            followed: Vec::new(),
            indexes: HashMap::default(),
            first_hit: budget.followed_keys(),
            has_more: false,
            has_more_hit: false,
            identity: Vec::new(),
        }
    }

    /// The index of a row's key, if it is followed.
    pub fn find(&mut self, plan: &Plan, cells: &dyn CleanCells, batch: &Batch, row: usize) -> Option<usize> {
        if plan.key.is_empty() {
            return None;
        }
        self.identity.clear();
        for (ty, word) in batch.key(plan, row) {
            if ty == Type::Text && word != NULL {
                let text = batch.texts.bytes(word);
                self.identity.extend_from_slice(&text.len().to_le_bytes());
                self.identity.extend_from_slice(&text);
            } else {
                self.identity.extend_from_slice(&if ty.is_null(word) { ty.null() } else { word }.to_le_bytes());
            }
        }
        let (known, count) = (self.indexes.get(&self.identity).copied(), self.followed.len());
        if known.is_some() || count == self.budget.followed_keys() {
            self.has_more |= known.is_none();
            return known;
        }
        let (key, buckets) = (self.follow(count, label(plan, cells, row)), self.budget.buckets_in_memory(count + 1));
        self.followed.push(key);
        if buckets < self.budget.buckets_in_memory(count) {
            self.followed.iter_mut().for_each(|key| key.view.limit(buckets));
        }
        Some(count)
    }

    /// The key that was not found is hit. It takes the place of one that is not, if there is any.
    pub fn admit(&mut self, plan: &Plan, cells: &dyn CleanCells, row: usize) -> Option<usize> {
        if plan.key.is_empty() {
            return None;
        }
        let spared = self.followed[..self.first_hit].iter().rposition(|key| !key.view.is_hit());
        self.first_hit = spared.unwrap_or(0);
        self.has_more_hit |= spared.is_none();
        let index = spared?;
        self.indexes.remove(&self.followed[index].identity);
        self.followed[index] = Key { is_late: true, ..self.follow(index, label(plan, cells, row)) };
        Some(index)
    }

    fn follow(&mut self, index: usize, label: String) -> Key {
        self.indexes.insert(self.identity.clone(), index);
        let (buckets, close_ups) = (self.budget.buckets_in_memory(self.followed.len() + 1), self.budget.close_ups(1));
        let view = View::new(self.axis, self.tracks, buckets, close_ups);
        Key { identity: self.identity.clone(), label, is_late: false, view }
    }

    /// The indexes of those in the menu, the one with the most records first. A lone key would repeat the whole.
    pub fn menu(&self) -> Vec<usize> {
        let mut menu: Vec<_> = (0..self.followed.len()).filter(|_| self.followed.len() > 1).collect();
        menu.sort_by_key(|&index| Reverse(self.followed[index].view.records));
        let hit = self.followed.iter().filter(|key| key.view.is_hit()).count();
        menu.truncate(hit.max(USUAL_MENU).min(self.budget.keys_in_menu()));
        menu
    }
}

pub fn label(plan: &Plan, cells: &dyn CleanCells, row: usize) -> String {
    let mut label = Vec::new();
    for (index, &column) in plan.key.iter().enumerate() {
        label.extend((index > 0).then_some(b'/'));
        cells.cell(row, column, &mut label);
    }
    excerpt(&label)
}
