//! Picks the columns for a step without `on`, by noting on each row the roles that they have in its key.

use super::line::{Keyed, Line, Ticket, Watch};
use super::{ColumnSet, Deed, Setting, Stage};
use crate::compiler::program::recipe::Window;
use crate::data::role::{Role, Survey};

/// What a step without `on` is to do with its columns.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Purpose {
    Detect,
    Fill,
}

impl Purpose {
    pub fn takes(self, role: Role) -> bool {
        match self {
            Self::Detect => role.has_outliers(),
            Self::Fill => role.can_be_filled(),
        }
    }
}

struct Picker<'a> {
    step: usize,
    columns: &'a [usize],
    setting: Setting<'a>,
    surveys: Vec<Survey>,
    /// The columns of each role.
    roles: Vec<(Role, ColumnSet)>,
    /// Whether the step waits for its window anyway, so that the rows after a row can be evidence too.
    waits: bool,
    rows: usize,
    waiting: Vec<Ticket>,
}

pub fn stage<'a>(step: usize, columns: &'a [usize], waits: bool, setting: Setting<'a>) -> Box<dyn Stage + 'a> {
    let surveys: Vec<_> = columns.iter().map(|&column| Survey::new(&setting.columns[column])).collect();
    Box::new(Keyed::new(if waits { setting.window.size } else { 0 }, move || {
        let (roles, waiting) = Default::default();
        Picker { step, columns, setting, surveys: surveys.clone(), roles, waits, rows: 0, waiting }
    }))
}

impl Watch for Picker<'_> {
    fn take(&mut self, ticket: Ticket, line: &mut Line) {
        for (survey, &column) in self.surveys.iter_mut().zip(self.columns) {
            let ty = self.setting.columns[column].ty;
            if ty.is_number() {
                survey.add(line[ticket].number(column, ty));
            }
        }
        line.hold(ticket);
        self.waiting.push(ticket);
        self.rows += 1;
        let Window { size, slide } = self.setting.window;
        let ends_window = self.rows.checked_sub(size).is_some_and(|later| later.is_multiple_of(slide));
        // A role may change within a long window.
        if !self.waits || ends_window || self.rows.is_multiple_of(Window::DEFAULT.size) {
            self.settle(line);
        }
    }

    fn settle(&mut self, line: &mut Line) {
        self.roles.clear();
        for (survey, &column) in self.surveys.iter().zip(self.columns) {
            let role = survey.role();
            if !self.roles.iter_mut().any(|(own, columns)| *own == role && columns.try_add(column)) {
                self.roles.push((role, ColumnSet::of(column)));
            }
        }
        for ticket in self.waiting.drain(..) {
            self.roles.iter().for_each(|&(role, columns)| line[ticket].note(self.step, Deed::Sorted { role, columns }));
            line.release(ticket);
        }
    }

    fn stop_looking_ahead(&mut self) {
        self.waits = false;
    }
}
