//! Picks the columns for a step without `on`, by noting on each row the roles that they have in its key.

use serde::{Deserialize, Serialize};

use super::clock::Windowing;
use super::keyed::{KeyedStep, Place, Queue};
use super::{ColumnSet, Operation, Setting};
use crate::compiler::program::recipe::Window;
use crate::data::role::{Role, RoleEvidence};

pub struct Pick<'a> {
    pub setting: Setting<'a>,
    /// If the step waits anyway, the rows after a row can be evidence too.
    pub waits_for_window: bool,
}

#[derive(Serialize, Deserialize)]
pub struct Picking {
    evidence: Vec<RoleEvidence>,
    /// The columns of each role.
    roles: Vec<(Role, ColumnSet)>,
    waits: bool,
    rows: usize,
    waiting: Vec<Place>,
}

impl KeyedStep for Pick<'_> {
    type State = Picking;

    fn start(&self) -> Picking {
        let Setting { columns, all_columns, .. } = self.setting;
        let evidence = columns.iter().map(|&column| RoleEvidence::new(&all_columns[column])).collect();
        Picking { evidence, roles: Vec::new(), waits: self.waits_for_window, rows: 0, waiting: Vec::new() }
    }

    fn room(&self) -> usize {
        if self.waits_for_window { self.setting.window.size } else { 0 }
    }

    fn process(&self, state: &mut Picking, place: Place, queue: &mut Queue) {
        for (seen, &column) in state.evidence.iter_mut().zip(self.setting.columns) {
            let ty = self.setting.all_columns[column].ty;
            if ty.is_number() {
                seen.add(queue[place].number(column, ty));
            }
        }
        queue.hold(place);
        state.waiting.push(place);
        state.rows += 1;
        let Window { size, slide } = self.setting.window;
        let ends_window = state.rows.checked_sub(size).is_some_and(|later| later.is_multiple_of(slide));
        // A role may change within a long window.
        if !state.waits || ends_window || state.rows.is_multiple_of(Window::DEFAULT.size) {
            self.flush(state, queue);
        }
    }

    fn flush(&self, Picking { evidence, roles, waiting, .. }: &mut Picking, queue: &mut Queue) {
        roles.clear();
        for (seen, &column) in evidence.iter().zip(self.setting.columns) {
            let role = seen.role();
            if !roles.iter_mut().any(|(own, columns)| *own == role && columns.try_add(column)) {
                roles.push((role, ColumnSet::of(column)));
            }
        }
        for place in waiting.drain(..) {
            for &(role, columns) in &*roles {
                queue[place].note(self.setting.step, Operation::Sorted { role, columns });
            }
            queue.release(place);
        }
    }

    fn windowing(&self) -> Windowing {
        if self.waits_for_window { Windowing::Leading } else { Windowing::None }
    }

    fn stop_looking_ahead(&self, state: &mut Picking) {
        state.waits = false;
    }
}
