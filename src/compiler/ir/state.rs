//! What a key remembers from one row to the next: a fixed number of words, some of which point into the heap.

use super::{Builder, Primitive, Source, Step, Val};
use crate::data::table::{NULL, Type, Word};
use crate::runtime::Texts;

/// One word of every key's state.
#[derive(Clone, Copy, Debug)]
pub struct Memo {
    offset: u32,
    ty: Type,
}

impl Builder {
    pub fn has_state(&self) -> bool {
        !self.kernel.blank_state.is_empty()
    }

    pub fn memo_from(&mut self, ty: Type, initial: Word) -> Memo {
        self.kernel.blank_state.push(initial);
        Memo { offset: self.kernel.blank_state.len() as u32 - 1, ty }
    }

    pub fn recall(&mut self, memo: Memo) -> Val {
        let kept = self.read(memo.ty, Source::State(memo.offset));
        self.out_of_heap(kept)
    }

    /// What the key in another slot remembers.
    pub fn recall_of(&mut self, memo: Memo, slot: Val) -> Val {
        let kept = self.read(memo.ty, Source::StateOf(memo.offset, slot.operand));
        self.out_of_heap(kept)
    }

    pub fn remember(&mut self, memo: Memo, value: Val) {
        let mut kept = value;
        if memo.ty == Type::Text {
            // A long text lives only as long as its batch, so the heap takes a copy.
            let old = self.read(Type::Text, Source::State(memo.offset));
            let either = self.raw(Primitive::Or, old, value);
            let long = self.is_long(either);
            let copy = |builder: &mut Builder| {
                builder.mutate("keep", Type::Text, &[old, value], |run, words| {
                    run.heap.forget_text(words[0]);
                    run.heap.keep_text(run.texts, words[1])
                })
            };
            kept = Self::choose(self, long, copy, |_| value);
        }
        self.push(Step::Store(memo.offset, kept.operand));
    }

    /// Remembers `value`, and gives what was remembered before.
    pub fn exchange(&mut self, memo: Memo, value: Val) -> Val {
        let before = self.recall(memo);
        self.remember(memo, value);
        before
    }

    /// The index of one of the heap's objects for this key, which `create` adds when it is first needed.
    pub fn heap_object(&mut self, memo: Memo, create: fn(&mut crate::runtime::Heap) -> Word) -> Val {
        let index = self.recall(memo);
        let absent = self.raw(Primitive::Equal, index, Val::int(NULL));
        let add = |builder: &mut Builder| {
            let index = builder.mutate("allocate", Type::Int, &[], move |run, _| create(run.heap));
            builder.remember(memo, index);
            index
        };
        Self::choose(self, absent, add, |_| index).present()
    }

    fn out_of_heap(&mut self, kept: Val) -> Val {
        if kept.ty != Type::Text {
            return kept;
        }
        let long = self.is_long(kept);
        let copy = |builder: &mut Builder| {
            builder.native("recall", Type::Text, &[kept], |run, words| run.heap.recall_text(run.texts, words[0]))
        };
        Self::choose(self, long, copy, |_| kept)
    }

    fn is_long(&mut self, text: Val) -> Val {
        let flag = self.raw(Primitive::And, text, Val::int(Texts::LONG));
        self.raw(Primitive::NotEqual, flag, Val::ZERO)
    }
}
