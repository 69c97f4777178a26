//! A key's tuples as one series: where this tuple stands in it, and what a first pass knows of the others.

use std::sync::Arc;

use super::Lower;
use crate::compiler::ir::{Primitive, Val};
use crate::compiler::plan::{Figure, Summary};
use crate::data::table::{Type, Word};
use crate::runtime::Keys;

/// The keys, and the clean values of a column for each of their slots.
pub type Series = Arc<(Keys, Vec<Vec<Word>>)>;

impl<'a> Lower<'a> {
    /// Like [`Lower::figure`], with the tuples of each key apart.
    pub fn figure_by_key(
        &mut self,
        name: String,
        summary: Summary,
        observe: impl FnOnce(&mut Self) -> [Val; 2],
    ) -> Option<&'a Figure> {
        self.read_key();
        self.probed(name, summary, true, observe)
    }

    /// The slot of this tuple's key among the keys of a figure.
    pub fn slot_in<T: Send + Sync + 'static>(&mut self, figure: &Arc<(Keys, T)>) -> Val {
        let key: Vec<_> = self.program.key.iter().map(|&part| self.identified_cell(part)).collect();
        let (figure, types): (_, Vec<Type>) = (figure.clone(), key.iter().map(|[part, _]| part.ty).collect());
        let slot = self.native("slot", Type::Int, key.as_flattened(), move |run, words| {
            let key: Vec<_> = Keys::parts(&types, words).collect();
            figure.0.find(&key, run.texts).into()
        });
        slot.present()
    }

    /// How many of the key's tuples that count have come before this one. `counts` is a plain bool.
    pub fn count_before(&mut self, counts: Val) -> Val {
        let memo = self.memo_from(Type::Int, 0);
        let before = self.recall(memo).present();
        let count = self.raw(Primitive::Add, before, counts);
        self.remember(memo, count);
        before
    }

    /// This tuple's index among those of its key in the input.
    pub fn index_in_key(&mut self) -> Val {
        self.ahead_once("index in the key", |b| b.count_before(Val::TRUE))
    }

    /// It is empty until the first pass has been made.
    pub fn series(&mut self, column: usize) -> Series {
        let name = format!("values of {column} by key");
        match self.figure_by_key(name, Summary::Values, |b| [Val::ZERO, b.clean(column)]) {
            Some(Figure::Values(series)) => series.clone(),
            _ => Series::default(),
        }
    }

    /// One word for the clean values of some columns, or null if one of them is.
    pub fn hash_of(&mut self, columns: &[usize]) -> Val {
        let cells: Vec<_> = columns.iter().map(|&column| self.identified_cell(column)).collect();
        let (hash, values) = (self.position_of(&cells), cells.iter().map(|&[value, _]| value).collect::<Vec<_>>());
        self.propagate_null(&values, hash)
    }
}
