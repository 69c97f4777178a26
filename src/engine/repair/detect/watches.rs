//! When a key's row is judged: at once, with its window, or when the rows after it have come.

use std::collections::VecDeque;

use super::Clerk;
use super::band::Band;
use super::hampel::Surroundings;
use crate::engine::repair::Row;
use crate::engine::repair::line::{Line, Ticket, Watch};

pub struct AtOnce<F>(pub F);

impl<F: FnMut(&mut Row) + Send> Watch for AtOnce<F> {
    fn take(&mut self, ticket: Ticket, line: &mut Line) {
        self.0(&mut line[ticket]);
    }
}

/// What a detector has learnt from one window.
pub enum Findings {
    Nothing,
    Cells { bands: Vec<Option<Band>>, reach: f64 },
    Rows { scores: Vec<f64>, threshold: f64 },
}

/// A row is judged by the first window that holds it. The last window is the key's last rows, so it is a full one.
/// Without look-ahead, the rows of each slide are judged by the window before them.
pub struct Windowed<'a, F> {
    clerk: Clerk<'a>,
    /// Takes the rows by column, and how many of the first to learn from.
    study: F,
    /// The key's last rows, by column.
    recent: Vec<VecDeque<f64>>,
    until_full: usize,
    waiting: Vec<Ticket>,
    looks_ahead: bool,
}

impl<'a, F> Windowed<'a, F> {
    pub fn new(clerk: Clerk<'a>, study: F) -> Self {
        let recent = vec![VecDeque::new(); clerk.columns.len()];
        Self { clerk, study, recent, until_full: clerk.setting.window.size, waiting: Vec::new(), looks_ahead: true }
    }
}

impl<F: Fn(&[&[f64]], usize) -> Findings + Send> Watch for Windowed<'_, F> {
    fn take(&mut self, ticket: Ticket, line: &mut Line) {
        let window = self.clerk.setting.window;
        for (column, value) in self.recent.iter_mut().zip(self.clerk.numbers(&line[ticket])) {
            if self.looks_ahead && column.len() == window.size {
                column.pop_front();
            }
            column.push_back(value);
        }
        line.hold(ticket);
        self.waiting.push(ticket);
        self.until_full -= 1;
        if self.until_full == 0 {
            self.until_full = window.slide;
            self.settle(line);
        }
    }

    fn settle(&mut self, line: &mut Line) {
        let window: Vec<&[f64]> = self.recent.iter_mut().map(|column| &*column.make_contiguous()).collect();
        let unseen = if self.looks_ahead { 0 } else { self.waiting.len() };
        let findings = (self.study)(&window, window.first().map_or(0, |column| column.len() - unseen));
        for (age, ticket) in self.waiting.drain(..).rev().enumerate() {
            let row = &mut line[ticket];
            match &findings {
                Findings::Nothing => {}
                Findings::Cells { bands, reach } => self.clerk.judge_cells(row, *reach, |place, _| bands[place]),
                Findings::Rows { scores, threshold } => {
                    self.clerk.judge_row(row, scores[scores.len() - 1 - age], *threshold);
                }
            }
            line.release(ticket);
        }
        for column in &mut self.recent {
            column.drain(..column.len().saturating_sub(self.clerk.setting.window.size));
        }
    }

    fn stop_looking_ahead(&mut self) {
        (self.looks_ahead, self.until_full) = (false, self.clerk.setting.window.slide);
    }
}

/// A row is judged by those up to `radius` before and after it. Without look-ahead, only by those before.
pub struct Centred<'a> {
    clerk: Clerk<'a>,
    /// How many rows on either side count.
    before: usize,
    after: usize,
    threshold: f64,
    columns: Vec<Surroundings>,
    waiting: VecDeque<Ticket>,
}

impl<'a> Centred<'a> {
    pub fn new(clerk: Clerk<'a>, radius: usize, threshold: f64) -> Self {
        let columns = vec![Surroundings::default(); clerk.columns.len()];
        Self { clerk, before: radius, after: radius, threshold, columns, waiting: VecDeque::new() }
    }

    fn judge_all_but(&mut self, newest: usize, line: &mut Line) {
        while self.waiting.len() > newest {
            let rows = self.waiting.len().saturating_add(self.before);
            self.columns.iter_mut().for_each(|column| column.keep_last(rows));
            let Some(ticket) = self.waiting.pop_front() else { return };
            self.clerk.judge_cells(&mut line[ticket], self.threshold, |place, value| {
                let column = &self.columns[place];
                Some(self.clerk.floored(column.band()?, &column.recent, value, self.threshold))
            });
            line.release(ticket);
        }
    }
}

impl Watch for Centred<'_> {
    fn take(&mut self, ticket: Ticket, line: &mut Line) {
        self.columns.iter_mut().zip(self.clerk.numbers(&line[ticket])).for_each(|(column, value)| column.add(value));
        line.hold(ticket);
        self.waiting.push_back(ticket);
        self.judge_all_but(self.after, line);
    }

    fn settle(&mut self, line: &mut Line) {
        self.judge_all_but(0, line);
    }

    fn stop_looking_ahead(&mut self) {
        self.after = 0;
    }
}
