//! `dedupe`: drops a row that repeats one of its key's last rows.

use std::collections::VecDeque;
use std::sync::Arc;

use hashbrown::HashSet;

use super::line::{Line, Ticket, Watch};
use super::{Deed, Row, Setting};
use crate::data::table::{Type, bits, float};

/// Remembers the rows that it kept, so a run of repeats never pushes their original out.
pub struct Dedupe<'a> {
    step: usize,
    columns: &'a [usize],
    setting: Setting<'a>,
    seen: HashSet<Arc<[u8]>>,
    oldest_first: VecDeque<Arc<[u8]>>,
    content: Vec<u8>,
}

impl<'a> Dedupe<'a> {
    pub fn new(step: usize, columns: &'a [usize], setting: Setting<'a>) -> Self {
        Self { step, columns, setting, seen: HashSet::new(), oldest_first: VecDeque::new(), content: Vec::new() }
    }

    /// Equal values give equal bytes, however they are spelled. Texts go by their spelling.
    fn describe(&mut self, row: &Row) {
        self.content.clear();
        for &index in self.columns {
            let (column, cell) = (&self.setting.columns[index], row.cell(index));
            let (spelling, is_null) = (row.spelling(cell), column.ty.is_null(cell.word));
            let word = match column.ty {
                _ if is_null => column.ty.null(),
                Type::Float => bits(float(cell.word) + 0.0),
                _ => cell.word,
            };
            self.content.extend(word.to_le_bytes());
            let identity = column.identity(cell.word, spelling);
            let is_text = column.ty == Type::Text && !(is_null && column.is_null(spelling));
            let rest = if is_text { spelling } else { identity.as_deref().unwrap_or_default() };
            self.content.extend((rest.len() as u32).to_le_bytes());
            self.content.extend_from_slice(rest);
        }
        // Equal stamps in the two passes of a repeated hour are different times.
        if self.columns.len() == self.setting.columns.len() {
            self.content.extend(row.time.to_le_bytes());
        }
        // A JSON object may have keys that are no columns.
        if self.columns.len() == self.setting.columns.len()
            && let Some(&rest) = row.cells.get(self.columns.len())
        {
            self.content.extend_from_slice(row.spelling(rest));
        }
    }
}

impl Watch for Dedupe<'_> {
    fn take(&mut self, ticket: Ticket, line: &mut Line) {
        let row = &mut line[ticket];
        self.describe(row);
        if self.seen.contains(self.content.as_slice()) {
            row.note(self.step, Deed::Flagged(None));
            return row.discard(self.step);
        }
        if self.oldest_first.len() == self.setting.window.size {
            self.oldest_first.pop_front().iter().for_each(|oldest| _ = self.seen.remove(oldest));
        }
        let content = Arc::<[u8]>::from(self.content.as_slice());
        self.seen.insert(content.clone());
        self.oldest_first.push_back(content);
    }
}
