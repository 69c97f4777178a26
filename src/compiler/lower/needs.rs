//! Notes what the statements need as they are lowered, so that the account cannot be out of date.

use super::Lower;
use crate::compiler::ir::{Builder, Memo};
use crate::compiler::plan::{Need, Part};
use crate::data::table::{Type, Word};

impl Lower<'_> {
    /// What `write` needs is put down to `part`.
    pub(super) fn as_part<T>(&mut self, part: Part, write: impl FnOnce(&mut Self) -> T) -> T {
        let outer = std::mem::replace(&mut self.place.part, part);
        let result = write(self);
        self.place.part = outer;
        result
    }

    pub(super) fn need(&mut self, need: Need) {
        self.plan.needs.note(need, self.place.statement, self.place.part);
    }

    /// A memo that starts as null.
    pub fn memo(&mut self, ty: Type) -> Memo {
        self.memo_from(ty, ty.null())
    }

    pub fn memo_from(&mut self, ty: Type, initial: Word) -> Memo {
        self.need(Need::State);
        Builder::memo_from(self, ty, initial)
    }
}
