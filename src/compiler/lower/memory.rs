//! What statements remember of a key's earlier tuples, and of each other.

use super::Lower;
use crate::compiler::ir::{Builder, Depth, Memo, Primitive, Val};
use crate::compiler::plan::{Need, Part};
use crate::compiler::program::Expr;
use crate::data::table::{Type, Word};
use crate::runtime::{Heap, Keys};

impl<'a> Lower<'a> {
    /// How many of the key's tuples have come to this point, this one included.
    pub fn count_tuples(&mut self) -> Val {
        let memo = self.memo_from(Type::Int, 0);
        let before = self.recall(memo);
        let count = self.raw(Primitive::Add, before, Val::int(1));
        self.remember(memo, count);
        count
    }

    pub(super) fn tuples_in_lane(&mut self) -> Val {
        let name = format!("tuples in lane {}", self.place.lane);
        if let Some(&memo) = self.memos.get(&name) {
            return self.recall(memo).present();
        }
        let memo = self.memo(Type::Int);
        self.memos.insert(name, memo);
        Builder::hoist(self, self.place.lane_depth, |b| {
            let count = b.count_tuples();
            b.remember(memo, count);
            count
        })
    }

    /// What `value` was at this point a constant number of the key's tuples ago; null until then.
    pub fn lag(&mut self, value: Val, rows: Val) -> Val {
        let ty = value.ty;
        if let Some(rows @ 1..=3) = rows.known() {
            return (0..rows).fold(value, |newer, _| {
                let memo = self.memo(ty);
                self.exchange(memo, newer)
            });
        }
        let memo = self.memo(Type::Int);
        let queue = self.heap_object(memo, Heap::new_queue);
        self.mutate("lag", ty, &[queue, value, rows], move |run, words| {
            let kept = if ty == Type::Text { run.heap.keep_text(run.texts, words[1]) } else { words[1] };
            let queue = run.heap.queue(words[0]);
            let oldest = if queue.len() as Word >= words[2] { queue.pop_front() } else { None };
            queue.push_back(kept);
            match oldest {
                Some(oldest) if ty == Type::Text => {
                    run.heap.forget_text(oldest);
                    run.heap.recall_text(run.texts, oldest)
                }
                oldest => oldest.unwrap_or(ty.null()),
            }
        })
    }

    /// Whether `word`, which is never null, differs from what it was when the key last came to this point.
    pub fn changed(&mut self, word: Val) -> Val {
        let memo = self.memo(Type::Int);
        let before = self.exchange(memo, word);
        self.raw(Primitive::NotEqual, before, word)
    }

    /// What `compute` gave when it first ran with `since` as it is now.
    pub fn first_since(&mut self, since: Val, ty: Type, compute: impl FnOnce(&mut Self) -> Val) -> Val {
        let (memo, restarted) = (self.memo(ty), self.changed(since));
        self.when(restarted, |b| {
            let value = compute(b);
            b.remember(memo, value);
        });
        self.recall(memo)
    }

    fn named_memo(&mut self, name: String, ty: Type) -> Memo {
        let memo = self.memos.get(&name).copied().unwrap_or_else(|| self.memo(ty));
        *self.memos.entry(name).or_insert(memo)
    }

    /// Holds the column's value in the key's last finished tuple.
    pub fn latest_memo(&mut self, column: usize) -> Memo {
        self.named_memo(format!("latest {column}"), self.program.columns[column].ty)
    }

    /// Holds the queue of the times at which a statement fired, in order.
    pub fn firings_memo(&mut self, statement: &str) -> Memo {
        self.named_memo(format!("fired {statement}"), Type::Int)
    }

    /// The slot of the key with these values.
    pub fn slot_of(&mut self, key: &'a [Expr]) -> Val {
        self.need(Need::OtherKey);
        let types: Vec<Type> = key.iter().map(|part| part.ty).collect();
        let mut values = Vec::new();
        for (part, &column) in key.iter().zip(&self.program.key) {
            let operand = self.operand(part);
            values.extend(self.identified(operand, Some(column)));
        }
        self.native("slot", Type::Int, &values, move |run, words| {
            let key: Vec<_> = Keys::parts(&types, words).collect();
            run.keys.find(&key, run.texts).into()
        })
    }

    pub fn has_fired(&mut self, statement: &str) -> Val {
        let flag =
            [self.place.lane, 0].into_iter().find_map(|lane| self.fired.get(&(statement.to_owned(), lane)).copied());
        flag.map_or(Val::FALSE, |flag| self.get(flag).present())
    }

    /// Notes that the statement in hand fires, if `fired` asks about it.
    pub(super) fn note_firing(&mut self) {
        let (name, lane) = (self.place.statement, self.place.lane);
        let Some(&looks_back) = self.program.watched.get(name) else { return };
        let known = self.fired.get(&(name.to_owned(), lane)).copied();
        let flag = known.unwrap_or_else(|| Builder::hoist(self, Depth::ROW, |b| b.variable(Val::FALSE)));
        self.fired.insert((name.to_owned(), lane), flag);
        self.assign(flag, Val::TRUE);

        let Some(min_age) = looks_back else { return };
        let (memo, now) = (self.as_part(Part::Firings, |b| b.firings_memo(name)), self.time());
        let timed = self.is_present(now);
        self.when(timed, |b| {
            let queue = b.heap_object(memo, Heap::new_queue);
            b.mutate("note firing", Type::Int, &[queue, now], move |run, words| {
                let (times, now) = (run.heap.queue(words[0]), words[1]);
                // Times after a step back are of no use to the tuples that follow it.
                while times.back().is_some_and(|&time| time >= now) {
                    times.pop_back();
                }
                times.push_back(now);
                // Of the times that are old enough for every question, the newest answers them all.
                while times.get(1).is_some_and(|&time| now - time >= min_age) {
                    times.pop_front();
                }
                0
            });
        });
    }
}
