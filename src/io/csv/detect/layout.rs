//! Given a delimiter: how wide the table is, and which lines are titles, header, units and rows.

use std::cmp::Reverse;

use super::Clues;
use super::grid::{Kind, Line, split};
use crate::table::Header;

/// More lines of words than this under a header are rows.
const MOST_UNIT_LINES: usize = 3;
/// How far down the schema's names are looked for.
const DEEPEST_HEADER: usize = 100;

/// One way to read the window.
pub struct Layout<'a> {
    pub delimiter: u8,
    /// From the first line that is no comment on; a header that starts with `#` is put first.
    pub lines: Vec<Line<'a>>,
    pub width: usize,
    pub header: Option<usize>,
    /// The index of the first row, which is the number of lines if there is none.
    pub data: usize,
    /// A line that could be the header, a title or a row.
    pub doubt: Option<usize>,
}

impl<'a> Layout<'a> {
    pub fn new(clues: &Clues<'a>, delimiter: u8) -> Self {
        let cut = |part| split(clues.text, part, delimiter, clues.nulls());
        let mut lines = cut(clues.top..clues.data.unwrap_or(clues.text.len()));
        let declared_data = clues.data.map(|_| lines.len());
        lines.extend(clues.data.into_iter().flat_map(|data| cut(data..clues.text.len())));
        let rows = &lines[declared_data.filter(|&data| data < lines.len()).unwrap_or(0)..];
        let width = usual_width(rows);
        let mut layout = Self { delimiter, lines, width, header: None, data: declared_data.unwrap_or(0), doubt: None };
        match clues.settings.header {
            _ if layout.lines.is_empty() => {}
            Some(Header::Absent) => {}
            Some(Header::Line(_)) => layout.take_header(0),
            None => layout.find_header(clues, declared_data),
        }
        if declared_data.is_none() {
            layout.data = layout.find_data();
        }
        layout
    }

    pub fn header_line(&self) -> Option<&Line<'a>> {
        self.header.map(|header| &self.lines[header])
    }

    /// The well-formed rows.
    pub fn rows(&self) -> impl Iterator<Item = &Line<'a>> {
        self.full_from(self.data).map(|(_, line)| line)
    }

    fn full_from(&self, start: usize) -> impl Iterator<Item = (usize, &Line<'a>)> {
        self.lines.iter().enumerate().skip(start).filter(|(_, line)| line.width() == self.width && !line.broken)
    }

    /// The header sets the width, unless most rows, and more than one, have one field more, or it alone ends in a delimiter.
    fn take_header(&mut self, header: usize) {
        let names = self.lines[header].width();
        let count = |width| self.lines[header + 1..].iter().filter(|line| line.width() == width).count();
        let one_short = self.width == names + 1 && count(names + 1) > 2 * count(names) + 1;
        let only_header_ends_empty = self.width + 1 == names
            && self.lines[header].kinds()[names - 1] == Kind::Empty
            && count(names) == 0
            && count(self.width) > 0;
        self.width = names + usize::from(one_short) - usize::from(only_header_ends_empty);
        self.header = Some(header);
    }

    fn find_header(&mut self, clues: &Clues<'a>, declared_data: Option<usize>) {
        let above = declared_data.unwrap_or(self.lines.len());
        let could_name = |line: &Line| (self.width - 1..=self.width).contains(&line.width()) && line.holds(clues.names);
        let named = self.lines[..above.min(DEEPEST_HEADER)].iter().enumerate().filter(|(_, line)| could_name(line));
        if let Some((header, _)) = named.min_by_key(|(_, line)| Reverse(line.width())) {
            return self.take_header(header);
        }
        let typed = self.typed_columns();
        let plain = self.header_below_gaps(&typed, above).or_else(|| self.plain_header(&typed, above));
        if let Some(line) = self.commented_header(clues, &typed, plain.is_some()) {
            self.lines.insert(0, line);
            self.data += 1;
            return self.take_header(0);
        }
        match plain {
            Some(header) => self.take_header(header),
            None => self.odd_header(&typed, declared_data),
        }
    }

    /// The columns that hold mostly numbers or times, from the first line that has any.
    fn typed_columns(&self) -> Vec<usize> {
        let mut tallies = vec![(0, 0); self.width];
        for (_, line) in self.full_from(0).skip_while(|(_, line)| !line.has(Kind::Typed)) {
            for ((typed, words), &kind) in tallies.iter_mut().zip(line.kinds()) {
                *typed += usize::from(kind == Kind::Typed);
                *words += usize::from(kind == Kind::Word);
            }
        }
        (0..self.width).filter(|&column| tallies[column].0 >= tallies[column].1.max(1)).collect()
    }

    /// Spreadsheets fill up titles, facts and group names with delimiters. Below such lines, the header is the
    /// first to name more columns than any of them.
    fn header_below_gaps(&self, typed: &[usize], above: usize) -> Option<usize> {
        let (mut most_filled, mut header) = (0, None);
        for (index, line) in self.full_from(0).take_while(|&(index, _)| index < above.min(DEEPEST_HEADER)) {
            // A header may well leave the first column unnamed, above units that do not.
            let filled = line.kinds().iter().skip(1).filter(|&&kind| kind != Kind::Empty).count();
            let is_row = !line.has(Kind::Word) || self.is_row(line, typed);
            if line.has(Kind::Typed) && is_row && typed.iter().all(|&column| line.kinds()[column] != Kind::Empty) {
                break;
            }
            if filled > most_filled && !is_row && !line.has(Kind::Typed) && !line.has(Kind::Null) {
                let names: foldhash::HashSet<_> = (0..self.width).map(|column| line.cell(column)).collect();
                let are_distinct = names.len() == line.count(Kind::Word) + usize::from(line.has(Kind::Empty));
                header = if index > 0 && are_distinct && !self.recurs(index) { Some(index) } else { header };
            }
            most_filled = most_filled.max(filled);
        }
        header.filter(|&header| {
            self.full_from(0).next().is_some_and(|(first, line)| first < header && line.has(Kind::Empty))
        })
    }

    /// The first full-width line without a number or time that is neither a title nor below the first row.
    fn plain_header(&self, typed: &[usize], above: usize) -> Option<usize> {
        let filled = |line: &Line| line.width() - line.count(Kind::Empty);
        let is_words = |line: &Line| line.width() == self.width && !line.has(Kind::Typed) && filled(line) > 0;
        let mut below_row = false;
        for (index, line) in self.lines[..above].iter().enumerate().filter(|(_, line)| line.width() == self.width) {
            let mut later = self.lines[index + 1..above].iter().filter(|line| filled(line) > 0);
            let next = later.next().filter(|next| is_words(next));
            // Spreadsheets fill a title up with delimiters.
            let is_padded_title = filled(line) == 1
                && line.kinds()[0] != Kind::Empty
                && next.is_some_and(|next| filled(next) > 1 || self.width > 2)
                && (self.width > 2 || !typed.is_empty());
            let is_set_apart = !typed.is_empty()
                && next.is_some_and(|next| next.after_blank)
                && later.next().is_some_and(|after| !after.after_blank);
            if filled(line) == 0 || is_padded_title || (is_set_apart && !below_row) {
                continue;
            }
            if typed.is_empty() {
                // Rows one field longer than the line above them have their header there.
                let under_short = index > 0 && !line.after_blank && self.lines[index - 1].width() + 1 == self.width;
                return Some(index).filter(|_| !(under_short && self.width > 2));
            }
            let has_words = typed.iter().any(|&column| line.kinds()[column] == Kind::Word);
            let is_null_row = !has_words && line.has(Kind::Null) && (!line.has(Kind::Word) || self.recurs(index));
            // Pairs such as `Latitude,52.5` pass for rows, but a blank line then sets the header apart.
            if is_words(line) && !is_null_row && (!below_row || (line.after_blank && has_words)) {
                return Some(index);
            }
            if !has_words && line.kinds()[0] != Kind::Word {
                return None;
            }
            below_row |= !has_words;
        }
        None
    }

    /// A header among the comments at the top.
    fn commented_header(&self, clues: &Clues<'a>, typed: &[usize], has_plain: bool) -> Option<Line<'a>> {
        let mut found = None;
        for comment in clues.comments.iter().rev() {
            let cut = |start| split(clues.text, start..comment.end, self.delimiter, clues.nulls()).pop();
            let whole = cut(comment.start)?;
            let is_marked = whole.text.starts_with(b"# ");
            let unmarked = cut(comment.start + 1).filter(|_| is_marked && !whole.holds(clues.names));
            let line = unmarked.unwrap_or(whole);
            if line.width() != self.width || line.open {
                break;
            }
            if line.holds(clues.names) {
                return Some(line);
            }
            // In a table of words the first line is the header, unless it reads like a remark.
            let is_first = typed.is_empty() && self.width > 1 && !is_marked && clues.comments.len() == 1;
            if line.has(Kind::Typed) || (has_plain && !is_first) || (is_marked && found.is_some()) {
                break;
            }
            found = Some(line);
            if is_marked {
                break;
            }
        }
        found
    }

    /// Deals with a line above the rows that is not their width, or that mixes names and numbers.
    fn odd_header(&mut self, typed: &[usize], declared_data: Option<usize>) {
        let first_row = declared_data.unwrap_or_else(|| self.find_data());
        let is_words = |line: &Line| line.has(Kind::Word) && !line.has(Kind::Typed);
        let candidates = self.lines[..first_row].iter().enumerate().filter(|(_, line)| is_words(line));
        if let Some((index, line)) = candidates.max_by_key(|(_, line)| line.width()) {
            let names = line.width();
            let is_short = names + 1 == self.width
                && (names > 1 || !self.lines.get(index + 1).is_some_and(|line| line.after_blank));
            let ends_empty = names == self.width + 1 && line.kinds()[self.width] == Kind::Empty;
            let has_rows = names > 1 && self.lines[index + 1..].iter().any(|line| line.width() == names);
            if is_short || ends_empty || has_rows {
                return self.take_header(index);
            }
            self.doubt = Some(index).filter(|_| names > 1 && declared_data.is_none());
        }
        let Some((first, line)) = self.full_from(0).next() else { return };
        if declared_data.is_some() {
            self.header = Some(first).filter(|&first| first < first_row && !self.is_row(line, typed));
        } else if self.doubt.is_none() {
            let below = |column: usize| self.full_from(first + 1).map(move |(_, line)| line.kinds()[column]);
            let is_name =
                |column: usize| line.kinds()[column] == Kind::Word && below(column).all(|kind| kind != Kind::Word);
            self.doubt = Some(first).filter(|_| typed.iter().any(|&column| is_name(column)));
        }
    }

    fn is_row(&self, line: &Line, typed: &[usize]) -> bool {
        typed.iter().all(|&column| line.kinds()[column] != Kind::Word)
    }

    fn find_data(&self) -> usize {
        let Some(header) = self.header else {
            // A ragged row is told from a title by its first cell.
            let is_row = |line: &Line| line.width() == self.width || line.open || line.kinds()[0] == Kind::Typed;
            return self.lines.iter().position(is_row).unwrap_or(0);
        };
        let is_comment = |line: &Line| line.text.starts_with(b"#") && line.width() != self.width && !line.open;
        let skip_comments =
            |start: usize| start + self.lines[start..].iter().take_while(|line| is_comment(line)).count();
        let first = skip_comments(header + 1);
        let typed = self.typed_columns();
        let is_units = |(index, line): &(usize, &Line)| {
            let is_whole = line.width() == self.width && !line.broken && !line.open;
            is_whole && !line.has(Kind::Typed) && (self.names_units(*index, &typed) || self.is_dashes(*index))
        };
        let units = self.lines.iter().enumerate().skip(first).take(MOST_UNIT_LINES + 1).take_while(is_units).count();
        // One stray number at the foot of a column of words does not make the words units.
        let typed_cells: usize = self.full_from(first + units).map(|(_, line)| line.count(Kind::Typed)).sum();
        if units > MOST_UNIT_LINES || units > typed_cells { first } else { skip_comments(first + units) }
    }

    /// Whether it has words above numbers, other than odd values such as `<0.5` and `inf`.
    fn names_units(&self, index: usize, typed: &[usize]) -> bool {
        let is_odd_value = |cell: &[u8]| {
            let is_infinite = fast_float2::parse::<f64, _>(cell).is_ok();
            let has_letters = String::from_utf8_lossy(cell).contains(char::is_alphabetic);
            is_infinite || (cell.iter().any(u8::is_ascii_digit) && !has_letters && !cell.starts_with(b"["))
        };
        let line = &self.lines[index];
        typed.iter().any(|&column| line.kinds()[column] == Kind::Word && !is_odd_value(line.cell(column)))
            && !self.recurs(index)
    }

    /// Whether it has just dashes, for want of units, in a table that does not use them for nulls.
    fn is_dashes(&self, index: usize) -> bool {
        let cells = |line: &Line<'a>| (0..self.width).map(|column| line.cell(column)).collect::<Vec<_>>();
        let own = cells(&self.lines[index]);
        own.contains(&&b"-"[..])
            && own.iter().all(|cell| matches!(*cell, b"" | b"-"))
            && !self.full_from(index + 1).any(|(_, row)| cells(row).contains(&&b"-"[..]))
    }

    /// Whether a word of this line comes again in its column, in a line with numbers: then it is a value.
    fn recurs(&self, index: usize) -> bool {
        let line = &self.lines[index];
        let words = || (0..self.width).filter(|&column| line.kinds()[column] == Kind::Word);
        let mut rows = self.full_from(index + 1).skip_while(|(_, row)| !row.has(Kind::Typed));
        rows.any(|(_, row)| words().any(|column| row.cell(column) == line.cell(column)))
    }
}

/// The commonest width above one, and of equally common ones the first.
fn usual_width(lines: &[Line]) -> usize {
    let mut tallies = foldhash::HashMap::default();
    for (index, line) in lines.iter().enumerate().filter(|(_, line)| line.width() > 1) {
        tallies.entry(line.width()).or_insert((0, Reverse(index))).0 += 1;
    }
    tallies.into_iter().max_by_key(|&(_, tally)| tally).map_or(1, |(width, _)| width)
}
