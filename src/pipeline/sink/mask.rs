//! `--mask`: a flag for each cell of the output.

use crate::compiler::plan::Plan;
use crate::engine::pollute::Diff;
use crate::io::format::formula::write_guarded_line;

/// It has the columns of the rows, and those others that a rule can change.
pub struct Mask {
    pub header: Vec<u8>,
    /// For each column, its place in the mask and the column that holds it.
    places: Vec<(Option<usize>, Option<usize>)>,
    width: usize,
}

impl Mask {
    pub fn new(plan: &Plan) -> Self {
        let (edited, mut names, mut places) = (plan.edited(), Vec::new(), Vec::new());
        for (index, column) in plan.columns.iter().enumerate() {
            let is_shown = column.location.is_in_row() || edited.binary_search(&index).is_ok();
            places.push((is_shown.then_some(names.len()), column.location.within()));
            names.extend(is_shown.then_some(column.name.as_str()));
        }
        let (width, mut header) = (names.len(), Vec::new());
        write_guarded_line(names.into_iter().chain(["_any"]), &mut header);
        Self { header, places, width }
    }

    pub fn write(&self, diff: &Diff, has_records: bool, out: &mut Vec<u8>) {
        let start = out.len();
        out.extend(std::iter::repeat_n(*b"0,", self.width).flatten());
        let cut_off = diff.cut_from.map_or(0..0, |first| first..self.places.len());
        for column in diff.cells.iter().map(|cell| cell.column).chain(cut_off) {
            // An array changes with any of its items.
            for column in std::iter::successors(Some(column), |&inner| self.places[inner].1) {
                self.places[column].0.into_iter().for_each(|place| out[start + 2 * place] = b'1');
            }
        }
        out.extend_from_slice(if has_records { b"1\n" } else { b"0\n" });
    }
}
