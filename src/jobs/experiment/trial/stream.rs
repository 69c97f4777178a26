//! Which rows a window holds. It is cut from the clean input, and takes whatever the rules made of those tuples.
//!
//! So all copies of a tuple stand on one side of the split, a delayed tuple does not change sides, and clean and
//! polluted data are tested on the same tuples.

use crate::engine::repair::Row;
use crate::jobs::experiment::windows::Cut;
use crate::pipeline::sink::Lineage;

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
    /// In the order of their clean rows.
    members: Vec<Member<'a>>,
}

/// The rows of one window.
pub struct Sample<'a> {
    pub clean: &'a [&'a Row],
    /// The training rows and then the test rows, each in the order in which they arrive.
    pub members: Vec<Member<'a>>,
    pub training_rows: usize,
}

impl<'a> Stream<'a> {
    pub fn new(input: &'a [Row], polluted: Option<(&'a [Row], &[Lineage])>) -> Self {
        let clean: Vec<_> = input.iter().filter(|row| row.is_kept()).collect();
        let member = |(row, source): (&'a Row, _)| {
            let index = clean.binary_search_by_key(&source, |clean| clean.position).ok()?;
            row.is_kept().then_some(Member { row, clean: clean[index], index })
        };
        let mut members: Vec<_> = match polluted {
            Some((rows, lineage)) => rows.iter().zip(lineage.iter().map(|it| it.source)).filter_map(member).collect(),
            None => input.iter().map(|row| (row, row.position)).filter_map(member).collect(),
        };
        members.sort_by_key(|member| member.index);
        Self { clean, members }
    }

    pub fn tuples(&self) -> usize {
        self.clean.len()
    }

    pub fn sample(&self, cut: &Cut, training_tuples: usize) -> Sample<'_> {
        let bounds = [cut.rows.start, cut.rows.start + training_tuples, cut.rows.end];
        let [start, split, end] = bounds.map(|bound| self.members.partition_point(|member| member.index < bound));
        let mut members = self.members[start..end].to_vec();
        members.sort_by_key(|member| (member.index >= bounds[1], member.row.position));
        Sample { clean: &self.clean[cut.rows.clone()], members, training_rows: split - start }
    }
}
