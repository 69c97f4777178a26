//! Which rows a window holds. It is cut from the clean input, and takes whatever the rules made of those tuples.
//!
//! So all copies of a tuple stand on one side of the split, a delayed tuple does not change sides, and clean and
//! polluted data are tested on the same tuples.

use hashbrown::HashMap;

use crate::compiler::program::recipe::{Side, Task};
use crate::data::table::{NULL, Word};
use crate::engine::repair::Row;
use crate::jobs::experiment::windows::Cut;
use crate::pipeline::sink::Lineage;

#[derive(Clone, Copy)]
pub struct Polluted<'a> {
    pub rows: &'a [Row],
    /// For each row.
    pub lineage: &'a [Lineage],
    /// The side of the split that takes them, if the other is to stay clean.
    pub side: Option<Side>,
}

/// Neither of its rows is malformed.
#[derive(Clone, Copy)]
pub struct Member<'a> {
    pub row: &'a Row,
    /// What it was made from, and the index of that among the well-formed rows.
    pub clean: &'a Row,
    pub index: usize,
}

pub struct Stream<'a> {
    clean: Vec<&'a Row>,
    /// The polluted rows, in the order of their clean rows.
    members: Option<Vec<Member<'a>>>,
    side: Option<Side>,
}

/// The rows of one window.
pub struct Sample<'a> {
    pub clean: &'a [&'a Row],
    /// The index of the first of those.
    pub first: usize,
    /// The training rows and then the test rows, each in the order in which they arrive.
    pub members: Vec<Member<'a>>,
    pub training_rows: usize,
    /// Whether clean rows stand beside polluted ones.
    is_mixed: bool,
}

/// The well-formed rows. For a forecast they are sorted by time, so that no key's future is among the training rows.
pub fn in_order<'a>(input: &'a [Row], task: Option<&Task>) -> Vec<&'a Row> {
    let rows = input.iter().filter(|row| row.is_kept());
    if task.is_none_or(|task| task.forecast.is_none()) {
        return rows.collect();
    }
    // A row without a time stays behind the one before it.
    let stamp = |last: &mut Word, row: &'a Row| {
        *last = if row.time == NULL { *last } else { row.time };
        Some((*last, row))
    };
    let mut stamped: Vec<_> = rows.scan(Word::MIN, stamp).collect();
    stamped.sort_by_key(|&(time, _)| time);
    stamped.into_iter().map(|(_, row)| row).collect()
}

impl<'a> Stream<'a> {
    pub fn new(clean: Vec<&'a Row>, polluted: Option<Polluted<'a>>) -> Self {
        let members = polluted.map(|Polluted { rows, lineage, .. }| {
            let indices: HashMap<_, _> = clean.iter().map(|row| row.position).zip(0_usize..).collect();
            let member = |(row, lineage): (&'a Row, &Lineage)| {
                let index = *indices.get(&lineage.source)?;
                row.is_kept().then_some(Member { row, clean: clean[index], index })
            };
            let mut members: Vec<_> = rows.iter().zip(lineage).filter_map(member).collect();
            members.sort_by_key(|member| member.index);
            members
        });
        Self { clean, members, side: polluted.and_then(|polluted| polluted.side) }
    }

    pub fn tuples(&self) -> usize {
        self.clean.len()
    }

    pub fn sample(&self, cut: &Cut, training_tuples: usize) -> Sample<'_> {
        let (first, split) = (cut.rows.start, cut.rows.start + training_tuples);
        let mut members = self.members_of(Side::Training, first, split);
        let training_rows = members.len();
        members.extend(self.members_of(Side::Test, split, cut.rows.end));
        Sample { clean: &self.clean[cut.rows.clone()], first, members, training_rows, is_mixed: self.side.is_some() }
    }

    fn members_of(&self, side: Side, start: usize, end: usize) -> Vec<Member<'a>> {
        let mut members = match self.members.as_ref().filter(|_| self.side.is_none_or(|polluted| polluted == side)) {
            Some(all) => {
                let [start, end] = [start, end].map(|bound| all.partition_point(|member| member.index < bound));
                all[start..end].to_vec()
            }
            None => {
                (start..end).map(|index| Member { row: self.clean[index], clean: self.clean[index], index }).collect()
            }
        };
        members.sort_by_key(|member| member.row.position);
        members
    }
}

impl Sample<'_> {
    /// For the steps to work on. No two have the same position, as a clean and a polluted row might.
    pub fn rows(&self) -> Vec<Row> {
        let mut rows: Vec<_> = self.members.iter().map(|member| member.row.clone()).collect();
        let (training, test) = rows.split_at_mut(self.training_rows);
        if let Some((last, first)) = training.last().zip(test.first()).filter(|_| self.is_mixed) {
            let shift = (last.position + 1 - first.position).max(0);
            test.iter_mut().for_each(|row| row.position += shift);
        }
        rows
    }
}
