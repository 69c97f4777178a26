//! Which cells are numbers, and what their marks mean.

use super::quoted;
use crate::data::table::notation::{Notation, Numeral};
use crate::data::table::{Column, Doubt, LONG_MINUS};

/// How a column's cells read with a decimal point and with a decimal comma.
#[derive(Default)]
pub(super) struct NumberStats {
    point: MarkStats,
    comma: MarkStats,
    /// The declared decimal mark.
    declared: Option<u8>,
    /// A cell such as `1,234` or `1.234`; one with a comma if there is any.
    ambiguous: Option<String>,
    has_long_minus: bool,
    pub has_codes: bool,
}

#[derive(Default)]
struct MarkStats {
    misfits: usize,
    thousands: Option<&'static str>,
}

impl MarkStats {
    fn count(&mut self, numeral: Option<&Numeral>) {
        match numeral.map(|numeral| numeral.thousands) {
            Some(None) => {}
            Some(Some(mark)) if *self.thousands.get_or_insert(mark) == mark => {}
            _ => self.misfits += 1,
        }
    }
}

impl NumberStats {
    pub fn of(cells: &[&[u8]], declared: Option<u8>) -> Self {
        let mut stats = Self { declared, ..Self::default() };
        for cell in cells {
            let (point, comma) = (numeral(cell, b'.'), numeral(cell, b','));
            stats.has_long_minus |= cell.starts_with(LONG_MINUS);
            stats.point.count(point.as_ref());
            stats.comma.count(comma.as_ref());
            let (Some(point), Some(comma)) = (point, comma) else { continue };
            stats.has_codes |= point.is_code() && comma.is_code();
            let wanted = stats.ambiguous.as_ref().is_none_or(|seen| comma.fraction.is_some() && !seen.contains(','));
            if wanted && point.thousands != comma.thousands {
                stats.ambiguous = Some(quoted(cell));
            }
        }
        stats
    }

    /// The decimal mark, if it is declared or more cells fit it than the other.
    fn mark(&self) -> Option<u8> {
        let (point, comma) = (self.point.misfits, self.comma.misfits);
        self.declared.or((point != comma).then_some(if point < comma { b'.' } else { b',' }))
    }

    fn with_mark(&self, mark: u8) -> &MarkStats {
        if mark == b',' { &self.comma } else { &self.point }
    }

    /// How many cells are not numbers.
    pub fn misfits(&self) -> usize {
        self.with_mark(self.mark().unwrap_or(b'.')).misfits
    }

    pub fn first_misfit<'a>(&self, cells: &[&'a [u8]]) -> Option<&'a [u8]> {
        let notation = Notation { is_declared: false, ..self.notation(self.mark().unwrap_or(b'.')) };
        cells.iter().copied().find(|cell| notation.read_float(cell).is_none())
    }

    fn notation(&self, decimal: u8) -> Notation {
        let (thousands, is_declared) = (self.with_mark(decimal).thousands, self.declared.is_some());
        Notation { decimal, thousands, has_long_minus: self.has_long_minus, is_declared }
    }
}

#[inline]
fn numeral(cell: &[u8], decimal: u8) -> Option<Numeral<'_>> {
    Numeral::split(cell, decimal).filter(Numeral::is_finite)
}

/// What all the columns together show about the decimal mark.
pub(super) struct FileMarks {
    declared: Option<u8>,
    delimiter: Option<u8>,
    has_points: bool,
    has_commas: bool,
}

impl FileMarks {
    pub fn new(declared: Option<u8>, delimiter: Option<u8>) -> Self {
        Self { declared, delimiter, has_points: false, has_commas: false }
    }

    pub fn note(&mut self, stats: &NumberStats) {
        self.has_points |= stats.mark() == Some(b'.');
        self.has_commas |= stats.mark() == Some(b',');
    }

    /// Gives a column its marks: those that its own cells prove, else the file's.
    pub fn settle(&self, column: &mut Column, stats: &NumberStats) {
        let decimal = self.declared.or(stats.mark()).unwrap_or_else(|| match &stats.ambiguous {
            None => self.agreed().filter(|_| self.delimiter.is_some()).unwrap_or(b'.'),
            Some(cell) => self.mark_for(cell).unwrap_or_else(|| {
                column.doubt = Some(doubt(&column.name, cell));
                b'.'
            }),
        });
        column.notation = stats.notation(decimal);
    }

    fn agreed(&self) -> Option<u8> {
        (self.has_points != self.has_commas).then_some(if self.has_points { b'.' } else { b',' })
    }

    fn mark_for(&self, ambiguous: &str) -> Option<u8> {
        if ambiguous.contains(',') {
            self.agreed()
        } else if !self.has_commas || self.delimiter.is_none() {
            // `1.234` is a little over one unless the file speaks against it.
            Some(b'.')
        } else {
            // Between commas, a quoted `1,5` may be a list, and is too little to multiply a column by 1,000.
            self.agreed().filter(|_| self.delimiter != Some(b','))
        }
    }
}

fn doubt(name: &str, cell: &str) -> Doubt {
    let mark = if cell.contains(',') { "comma" } else { "point" };
    Doubt {
        problem: format!("the {mark} of \"{cell}\" in column {name} may mark decimals or thousands"),
        declarations: vec!["input { decimal \",\" }".into(), "input { decimal \".\" }".into()],
    }
}
