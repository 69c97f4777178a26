//! Repairs and fills. They are the same methods, on the cells that a detector flagged or on the null ones.

mod circle;
mod mean;
mod neighbours;
mod target;

pub use circle::Circle;
pub use target::Aim;

use std::marker::PhantomData;

use serde::{Deserialize, Serialize};

use self::mean::Mean;
use self::neighbours::{Backfill, Interpolate, Locf};
use self::target::{Method, Role, Target};
use super::clock::Windowing;
use super::keyed::{ByKey, KeyedStep, Place, Queue};
use super::row::Value;
use super::{Input, Row, Setting};
use crate::compiler::program::Constant;
use crate::compiler::program::recipe::Repair;
use crate::data::table::Type;

pub struct Step<'a> {
    pub aim: Aim,
    pub repair: &'a Repair,
    /// For each of its columns.
    pub circles: &'a [Option<Circle>],
    pub setting: Setting<'a>,
}

#[derive(Default, Serialize, Deserialize)]
pub enum Memory {
    #[default]
    Nothing,
    Locf(ByKey<Vec<Locf>>),
    Backfill(ByKey<Vec<Backfill>>),
    Interpolate(ByKey<Vec<Interpolate>>),
    Mean(ByKey<Vec<Mean>>),
}

struct EachColumn<'a, M> {
    step: usize,
    targets: Vec<Target<'a>>,
    room: usize,
    method: PhantomData<M>,
}

impl<M: Method> KeyedStep for EachColumn<'_, M> {
    type State = Vec<M>;

    fn start(&self) -> Vec<M> {
        vec![M::default(); self.targets.len()]
    }

    fn room(&self) -> usize {
        self.room
    }

    fn process(&self, methods: &mut Vec<M>, place: Place, queue: &mut Queue) {
        let mut row = &queue[place];
        let has_flags = row.has_flags(self.step);
        for (method, target) in methods.iter_mut().zip(&self.targets) {
            let role = target.role(row, has_flags);
            if role != Role::Donor || !method.take_donor(target, row) {
                method.process(target, role, place, queue);
                row = &queue[place];
            }
        }
    }

    fn flush(&self, methods: &mut Vec<M>, queue: &mut Queue) {
        methods.iter_mut().zip(&self.targets).for_each(|(method, target)| method.flush(target, queue));
    }

    fn windowing(&self) -> Windowing {
        M::WINDOWING
    }

    fn keep_last(&self, methods: &mut Vec<M>, rows: usize, queue: &mut Queue) {
        methods.iter_mut().zip(&self.targets).for_each(|(method, target)| method.keep_last(target, rows, queue));
    }

    fn stop_looking_ahead(&self, methods: &mut Vec<M>) {
        methods.iter_mut().zip(&self.targets).for_each(|(method, target)| method.stop_looking_ahead(target));
    }
}

impl<'a> Step<'a> {
    pub fn run(&self, queue: &mut Queue, memory: &mut Memory, input: Input, done: &mut Vec<Row>) {
        match (self.repair, input) {
            (Repair::Locf, input) => queue.run(&self.each_column(), variant!(memory, Memory::Locf), input, done),
            (Repair::Mean, input) => queue.run(&self.each_column(), variant!(memory, Memory::Mean), input, done),
            (Repair::Backfill, input) => {
                queue.run(&self.each_column(), variant!(memory, Memory::Backfill), input, done)
            }
            (Repair::Interpolate, input) => {
                queue.run(&self.each_column(), variant!(memory, Memory::Interpolate), input, done);
            }
            (Repair::Drop, Input::Rows(mut rows)) => {
                self.drop_rows(&mut rows);
                done.append(&mut rows);
            }
            (Repair::Set(constants), Input::Rows(mut rows)) => {
                self.set(constants, &mut rows);
                done.append(&mut rows);
            }
            (Repair::Drop | Repair::Set(_), _) => {}
        }
    }

    fn targets(&self) -> Vec<Target<'a>> {
        let &Self { aim, setting: Setting { step, columns, all_columns, window, .. }, .. } = self;
        let target = |(&index, &circle)| Target { step, aim, index, column: &all_columns[index], window, circle };
        columns.iter().zip(self.circles).map(target).collect()
    }

    fn each_column<M>(&self) -> EachColumn<'a, M> {
        let Setting { step, window, .. } = self.setting;
        EachColumn { step, targets: self.targets(), room: window.size, method: PhantomData }
    }

    fn may_have_gaps(&self, row: &Row) -> bool {
        row.is_kept() && (self.aim == Aim::Null || row.has_flags(self.setting.step))
    }

    fn drop_rows(&self, rows: &mut [Row]) {
        let targets = self.targets();
        for row in rows.iter_mut().filter(|row| self.may_have_gaps(row)) {
            let is_hit = |target: &Target<'_>| match self.aim {
                Aim::Flagged => row.is_flagged(self.setting.step, target.index),
                Aim::Null => target.role(row, false) == Role::Gap,
            };
            if targets.iter().any(is_hit) {
                row.discard(self.setting.step);
            }
        }
    }

    fn set(&self, constants: &[Constant], rows: &mut [Row]) {
        let value = |(constant, Target { column, .. }): (&Constant, &Target<'_>)| match constant {
            Constant::Word(word) => Value::bare(*word),
            Constant::Text(text) => {
                let number = (column.ty == Type::Float).then(|| column.read(text.as_bytes())).flatten();
                Value { word: number.unwrap_or(0), spelling: text.clone().into_bytes() }
            }
        };
        let targets = self.targets();
        let values: Vec<_> = constants.iter().zip(&targets).map(value).collect();
        for row in rows.iter_mut().filter(|row| self.may_have_gaps(row)) {
            for (target, value) in targets.iter().zip(&values) {
                if target.role(row, self.aim == Aim::Flagged) == Role::Gap {
                    target.put(row, Some(value));
                }
            }
        }
    }
}
