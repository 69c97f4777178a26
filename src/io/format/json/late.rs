//! Keys that first have a value after the sample.

use hashbrown::HashMap;

use super::keys::{Keys, ROOT};
use super::walk::{self, Path};
use super::{Sort, infer};
use crate::compiler::check::Declarations;
use crate::data::table::{Column, Location};
use crate::io::format::SAMPLE_ROWS;
use crate::io::format::row_text::RowText;

/// An object that is used as a map has keys without end.
pub const MOST_LATE_KEYS: usize = 1_000;

/// In the order in which they appear, each with its first values.
#[derive(Default)]
pub struct LateKeys {
    pub found: Vec<(Path, Vec<Vec<u8>>)>,
    places: HashMap<Path, usize>,
}

impl LateKeys {
    /// Notes those of the well-formed line at `start`, and tells whether there was anything to note. Unless it
    /// `takes_values`, only a new key counts.
    pub fn add(&mut self, keys: &Keys, (bytes, start): (&[u8], usize), takes_values: bool) -> bool {
        let mut is_news = false;
        walk::late_values(keys, bytes, start, &mut |path, token| {
            match self.places.get(path).map(|&place| &mut self.found[place].1) {
                Some(tokens) if takes_values && tokens.len() < SAMPLE_ROWS => tokens.push(token.to_vec()),
                None if self.places.len() < MOST_LATE_KEYS => {
                    self.places.insert(path.clone(), self.found.len());
                    self.found.push((path.clone(), vec![token.to_vec()]));
                }
                _ => return,
            }
            is_news = true;
        });
        is_news
    }

    pub fn is_full(&self) -> bool {
        self.found.len() == MOST_LATE_KEYS
    }
}

/// Adds the late keys of the witnesses to `keys`, and gives their columns.
pub fn columns(keys: &mut Keys, witnesses: &RowText, declarations: &Declarations) -> Vec<Column> {
    let mut late = LateKeys::default();
    (0..witnesses.rows()).for_each(|row| _ = late.add(keys, (witnesses.padded(), witnesses.row(row).start), true));
    let column = |(path, tokens): (Path, Vec<Vec<u8>>)| {
        let node = path.iter().fold(ROOT, |parent, key| keys.add(parent, key));
        keys.nodes[node].sort = Sort::of(&tokens[0]);
        infer::column(&keys.add_column(node), &tokens, None, declarations).at(Location::LateKey)
    };
    late.found.into_iter().map(column).collect()
}
