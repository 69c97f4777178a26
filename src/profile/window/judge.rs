//! The figures of one closed window.

use std::ops::Range;

use super::buffer::Buffer;
use super::counts::{Checks, Counts, Groups};
use super::dependencies::Dependencies;
use super::fences::Fences;
use crate::profile::cell::{self, INVALID};
use crate::profile::figures::{KeyFigures, Quality, RuleChecks, Window, WindowColumn};
use crate::profile::setup::Setup;
use crate::table::{Column, NULL, Word};

/// What is carried from window to window.
pub struct Judge<'a> {
    setup: &'a Setup,
    windows: u64,
    fences: Vec<Fences>,
    dependencies: Dependencies,
    total: Counts,
}

impl<'a> Judge<'a> {
    pub fn new(setup: &'a Setup) -> Self {
        let fences = setup.columns().iter().map(|_| Fences::default()).collect();
        Self { setup, windows: 0, fences, dependencies: Dependencies::default(), total: Counts::default() }
    }

    pub fn quality(&self) -> Quality {
        self.total.quality()
    }

    /// The rows from `fresh` on were in no earlier window. The window's bounds are left to the caller.
    pub fn window(&mut self, buffer: &Buffer, rows: Range<usize>, fresh: usize) -> Window {
        let (setup, mut groups) = (self.setup, Groups::of(&buffer.rows[rows.clone()]));
        let cells: Vec<_> = buffer.cells.iter().map(|cells| &cells[rows.clone()]).collect();
        let columns = setup.columns().iter().zip(&cells).zip(&mut self.fences);
        let columns =
            columns.map(|((of, cells), fences)| column(of, cells, fresh - rows.start, fences, &mut groups)).collect();
        let rule = |(rule, verdicts): (&String, &Vec<Option<bool>>)| {
            let verdicts = &verdicts[rows.clone()];
            let checks = groups.count(|counts| &mut counts.consistency, |rows| tested(&verdicts[rows], |&one| one));
            RuleChecks { rule: rule.clone(), checks: checks.all, violations: checks.failed }
        };
        let rules = setup.rules.iter().zip(&buffer.verdicts).map(rule).collect();
        let good_rows = groups.total().volume;
        let violated = self.dependencies.check(&cells, good_rows, &mut groups);
        let dependencies = self.dependencies.mine(&cells, good_rows, setup.columns(), &buffer.labels);

        let (counts, timed) = (groups.total(), |count: u64| setup.has_time.then_some(count));
        let key = |(key, counts): &(u32, Counts)| KeyFigures {
            key: buffer.keys[*key as usize].clone(),
            volume: counts.volume,
            gaps: timed(counts.gaps),
            missing_rows: timed(counts.missing_rows),
            quality: counts.quality(),
        };
        self.total += counts;
        self.windows += 1;
        Window {
            index: self.windows - 1,
            first_row: buffer.forgotten + rows.start as u64 + 1,
            last_row: buffer.forgotten + rows.end as u64,
            start: None,
            end: None,
            partial: false,
            volume: rows.len() as u64,
            bad_rows: rows.len() as u64 - good_rows,
            gaps: timed(counts.gaps),
            missing_rows: timed(counts.missing_rows),
            quality: counts.quality(),
            columns,
            rules,
            dependencies,
            violated,
            keys: groups.keys.iter().filter(|_| !setup.machine.plan.key.is_empty()).map(key).collect(),
        }
    }
}

#[inline]
fn tested<T>(items: &[T], test: impl Fn(&T) -> Option<bool>) -> Checks {
    let mut checks = Checks::default();
    items.iter().for_each(|item| checks.note(test(item)));
    checks
}

fn column(column: &Column, cells: &[Word], fresh: usize, fences: &mut Fences, groups: &mut Groups) -> WindowColumn {
    let (ty, is_there) = (column.ty, |&cell: &Word| Some(cell != NULL));
    let completeness = groups.count(|counts| &mut counts.completeness, |rows| tested(&cells[rows], is_there));
    let range = ty.is_number().then(|| fences.after(ty, &cells[fresh..]));
    let is_accurate = |&cell: &Word| match cell {
        NULL => None,
        INVALID => Some(false),
        _ => range.as_ref().map(|range| range.contains(&cell::number(ty, cell))),
    };
    let accuracy = groups.count(|counts| &mut counts.accuracy, |rows| tested(&cells[rows], is_accurate));
    let numbers = cells.iter().filter(|&&cell| ty.is_number() && cell::is_value(cell));
    let (sum, count) = numbers.fold((0.0, 0.0), |(sum, count), &cell| (sum + cell::number(ty, cell), count + 1.0));
    WindowColumn {
        name: column.name.clone(),
        completeness: completeness.share(),
        accuracy: accuracy.share(),
        mean: Some(sum / count).filter(|mean: &f64| mean.is_finite()),
    }
}
