//! Where a file has quotes that it does not need, so that a changed cell can have them too.

use super::grid::Line;
use crate::io::format::csv::kind::Kind;
use crate::io::format::csv::{Quoting, content};
use crate::io::format::write_cell;

const SAMPLED_ROWS: usize = 1_000;

pub fn of<'a>(rows: impl Iterator<Item = &'a Line<'a>>, delimiter: u8, width: usize) -> Quoting {
    let (mut has_bare_value, mut has_needless_quotes) = (vec![false; width], vec![false; width]);
    let (mut has_bare_null, mut has_quoted_null) = (false, false);
    let mut written = Vec::new();
    for row in rows.take(SAMPLED_ROWS) {
        for (column, kind) in row.kinds().iter().enumerate().take(width) {
            let field = content(row.text, row.field(column));
            match (kind, field.quoted) {
                (Kind::Empty | Kind::Null, true) => has_quoted_null = true,
                (Kind::Empty | Kind::Null, false) => has_bare_null = true,
                (_, false) => has_bare_value[column] = true,
                (_, true) => {
                    written.clear();
                    write_cell(&row.text[field.inner], false, delimiter, &mut written);
                    has_needless_quotes[column] |= !written.starts_with(b"\"");
                }
            }
        }
    }
    let values = (0..width).map(|column| has_needless_quotes[column] && !has_bare_value[column]).collect();
    Quoting { values, nulls: has_quoted_null && !has_bare_null }
}
