//! The window as a table of some delimiter and width, and how each line compares with that table's rows.

use foldhash::HashMap;

use super::Context;
use super::columns::Column;
use super::grid::Line;
use crate::io::format::csv::footer::{Ending, Footer};
use crate::io::format::csv::kind::Kind;

pub struct Cut<'a> {
    pub delimiter: u8,
    pub width: usize,
    /// From the first that is no comment to the last that may be a row.
    pub lines: &'a [Line<'a>],
    /// Where in the window the next line starts.
    pub end: usize,
    /// The index of the declared first row.
    pub declared_first: Option<usize>,
    pub columns: Vec<Column>,
    pub has_typed_columns: bool,
    /// For each text of each column, the last row that has it.
    last_holders: HashMap<(usize, &'a [u8]), &'a Line<'a>>,
}

/// How the cells of a line compare with their columns.
#[derive(Clone, Copy, Default)]
pub struct Likeness {
    /// Numbers among numbers, and times among times.
    pub fits: usize,
    /// Words among those, and the one among the other.
    pub misfits: usize,
    pub fits_times: bool,
    pub misfits_times: bool,
    /// Texts that a row below has in the same column.
    pub recurring: usize,
}

impl<'a> Cut<'a> {
    pub fn new(delimiter: u8, width: usize, lines: &'a [Line<'a>], context: &Context) -> Self {
        let declared_first = context.data.map(|data| lines.partition_point(|line| line.span.start < data));
        let top = declared_first.unwrap_or(0);
        // The columns are not known yet, so this takes the widest view of what a footer is.
        let footer = Footer { typed: vec![true; width], rows_look_alike: false };
        let last_row = lines.iter().rposition(|line| line.has_typed() && line.ending(&footer) != Ending::Footer);
        let below = last_row.map_or(lines.len(), |last| last + 1).max(top);
        let notes = lines[below..].iter().position(|line| line.ending(&footer) == Ending::Footer);
        let notes = notes.filter(|_| context.settings.footer != Some(false));
        let (lines, rest) = lines.split_at(notes.map_or(lines.len(), |notes| below + notes));
        let end = rest.first().map_or(context.text.len(), |line| line.span.start);

        let full: Vec<&Line> = lines[top..].iter().filter(|line| line.is_whole(width)).collect();
        let columns = Column::all(width, &full);
        let has_typed_columns = columns.iter().any(|column| column.kind().is_some());
        let mut last_holders = HashMap::default();
        for line in full.into_iter().filter(|line| line.has_typed() || !has_typed_columns) {
            let texts = (0..width).filter(|&column| line.kinds()[column].is_text() || line.cell(column) == b"-");
            last_holders.extend(texts.map(|column| ((column, line.cell(column)), line)));
        }
        Self { delimiter, width, lines, end, declared_first, columns, has_typed_columns, last_holders }
    }

    pub fn likeness(&self, line: &Line) -> Likeness {
        let mut likeness = Likeness::default();
        for (index, (column, &kind)) in self.columns.iter().zip(line.kinds()).enumerate() {
            if !kind.is_typed() && self.recurs(line, index) {
                likeness.recurring += 1;
            } else if column.kind() == Some(kind) {
                likeness.fits += 1;
                likeness.fits_times |= kind == Kind::Time;
            } else if column.kind().is_some() && (kind.is_typed() || kind == Kind::Word) {
                likeness.misfits += 1;
                likeness.misfits_times |= column.kind() == Some(Kind::Time);
            }
        }
        likeness
    }

    /// A copy of the whole line does not count, as a header may come again.
    fn recurs(&self, line: &Line, column: usize) -> bool {
        let holder = self.last_holders.get(&(column, line.cell(column)));
        holder.is_some_and(|holder| holder.span.start > line.span.start && holder.text != line.text)
    }

    /// Whether a blank line stands above this line, and none below it.
    pub fn is_set_apart(&self, index: usize) -> bool {
        self.lines[index].after_blank && self.lines.get(index + 1).is_some_and(|next| !next.after_blank)
    }

    /// The lines of a width from `start` on.
    pub fn of_width(&self, width: usize, start: usize) -> impl Iterator<Item = &'a Line<'a>> + Clone + use<'a> {
        self.lines[start..].iter().filter(move |line| line.is_whole(width))
    }

    /// A header sets the width, unless most rows, and more than one, have one field more, or it alone ends in a
    /// delimiter. The rows start at `below`.
    pub fn width_under(&self, header: &Line, below: usize) -> usize {
        let (names, count) = (header.width(), |width| self.of_width(width, below).count());
        let is_short = self.width == names + 1 && count(self.width) > 2 * count(names) + 1;
        let ends_empty = self.width + 1 == names
            && header.kinds()[self.width] == Kind::Empty
            && count(names) == 0
            && count(self.width) > 0;
        if is_short || ends_empty { self.width } else { names }
    }

    /// What tells the footer from the rows that start at `first`.
    pub fn footer(&self, first: usize, width: usize) -> Footer {
        let is_typed = |index: usize| self.columns.get(index).is_some_and(|column| column.kind().is_some());
        let mut footer = Footer { typed: (0..width).map(is_typed).collect(), rows_look_alike: false };
        let rows: Vec<&Line> = self.of_width(width, first).collect();
        let last_row = rows.iter().rposition(|line| line.ending(&footer) == Ending::Row).unwrap_or(0);
        let is_labelled = |line: &&Line| {
            let first_cell = line.kinds().iter().position(|&kind| kind != Kind::Empty);
            first_cell.is_some_and(|column| !is_typed(column)) && line.ending(&footer) == Ending::Footer
        };
        footer.rows_look_alike = rows.iter().take(last_row + 1).any(is_labelled);
        footer
    }
}
