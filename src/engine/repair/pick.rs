//! Picks the columns for a step without `on`, by noting on each row the roles that they have in its key.

use serde::{Deserialize, Serialize};

use super::keyed::{KeyedStep, Place, Queue};
use super::{ColumnSet, Deed, Setting};
use crate::compiler::program::recipe::Window;
use crate::data::role::{Role, Survey};

pub struct Pick<'a> {
    pub step: usize,
    pub columns: &'a [usize],
    pub setting: Setting<'a>,
    /// If the step waits anyway, the rows after a row can be evidence too.
    pub waits_for_window: bool,
}

#[derive(Serialize, Deserialize)]
pub struct Picking {
    surveys: Vec<Survey>,
    /// The columns of each role.
    roles: Vec<(Role, ColumnSet)>,
    waits: bool,
    rows: usize,
    waiting: Vec<Place>,
}

impl KeyedStep for Pick<'_> {
    type State = Picking;

    fn start(&self) -> Picking {
        let surveys = self.columns.iter().map(|&column| Survey::new(&self.setting.columns[column])).collect();
        Picking { surveys, roles: Vec::new(), waits: self.waits_for_window, rows: 0, waiting: Vec::new() }
    }

    fn room(&self) -> usize {
        if self.waits_for_window { self.setting.window.size } else { 0 }
    }

    fn process(&self, state: &mut Picking, place: Place, queue: &mut Queue) {
        for (survey, &column) in state.surveys.iter_mut().zip(self.columns) {
            let ty = self.setting.columns[column].ty;
            if ty.is_number() {
                survey.add(queue[place].number(column, ty));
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

    fn flush(&self, Picking { surveys, roles, waiting, .. }: &mut Picking, queue: &mut Queue) {
        roles.clear();
        for (survey, &column) in surveys.iter().zip(self.columns) {
            let role = survey.role();
            if !roles.iter_mut().any(|(own, columns)| *own == role && columns.try_add(column)) {
                roles.push((role, ColumnSet::of(column)));
            }
        }
        for place in waiting.drain(..) {
            roles.iter().for_each(|&(role, columns)| queue[place].note(self.step, Deed::Sorted { role, columns }));
            queue.release(place);
        }
    }

    fn stop_looking_ahead(&self, state: &mut Picking) {
        state.waits = false;
    }
}
