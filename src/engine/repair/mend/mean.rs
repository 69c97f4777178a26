//! The mean of the first window that holds the cell. The last window is the key's last rows, so it is a full one.

use std::collections::VecDeque;

use super::{Role, Site, Term};
use crate::compiler::program::recipe::Window;
use crate::data::number::Exact;
use crate::engine::repair::line::{Line, Ticket, Watch};
use crate::engine::repair::row::Value;

pub struct Mean<'a> {
    site: Site<'a>,
    window: Window,
    /// The key's last rows; NaN for those that are no donors.
    recent: VecDeque<f64>,
    /// The long numbers among them, each with the count of the key's rows before it.
    long: VecDeque<(usize, Exact)>,
    rows: usize,
    until_full: usize,
    waiting: Vec<Ticket>,
    /// Without look-ahead, the mean of the window before this slide serves.
    earlier_mean: Option<Option<Value>>,
}

impl<'a> Mean<'a> {
    pub fn new(site: Site<'a>, window: Window) -> Self {
        let (recent, long, waiting) = Default::default();
        Self { site, window, recent, long, rows: 0, until_full: window.size, waiting, earlier_mean: None }
    }

    fn mean(&self) -> Option<Value> {
        let donors = || self.recent.iter().filter(|value| !value.is_nan());
        let count = donors().count() as f64;
        let mean = donors().sum::<f64>() / count;
        let mean = if mean.is_finite() || count == 0.0 { mean } else { donors().map(|value| value / count).sum() };
        let cancels = || donors().any(|value| value.abs() > 100.0 * mean.abs());
        if self.long.is_empty() && !cancels() {
            return self.site.rounded(mean);
        }
        let mut long = self.long.iter().peekable();
        let term = |(row, &value): (usize, &f64)| {
            (Term { value, long: long.next_if(|(own, _)| *own == row).map(|(_, exact)| *exact) }, 1)
        };
        let rows = (self.rows - self.recent.len()..).zip(&self.recent);
        self.site.mean_of(rows.filter(|(_, value)| !value.is_nan()).map(term), mean)
    }
}

impl Watch for Mean<'_> {
    fn take(&mut self, ticket: Ticket, line: &mut Line) {
        let role = self.site.role(&line[ticket]);
        if self.recent.len() == self.window.size {
            self.long.pop_front_if(|(row, _)| *row == self.rows - self.recent.len());
            self.recent.pop_front();
        }
        let term = (role == Role::Donor).then(|| self.site.term(&line[ticket]));
        self.recent.push_back(term.map_or(f64::NAN, |term| term.value));
        self.long.extend(term.and_then(|term| term.long).map(|exact| (self.rows, exact)));
        self.rows += 1;
        if role == Role::Gap {
            line.hold(ticket);
            self.waiting.push(ticket);
        }
        self.until_full -= 1;
        if self.until_full == 0 {
            self.until_full = self.window.slide;
            self.settle(line);
            self.earlier_mean = self.earlier_mean.as_ref().map(|_| self.mean());
        }
    }

    fn settle(&mut self, line: &mut Line) {
        if self.waiting.is_empty() {
            return;
        }
        let mean = self.earlier_mean.clone().unwrap_or_else(|| self.mean());
        for ticket in self.waiting.drain(..) {
            self.site.put(&mut line[ticket], mean.as_ref());
            line.release(ticket);
        }
    }

    fn stop_looking_ahead(&mut self) {
        (self.earlier_mean, self.until_full) = (Some(self.mean()), self.window.slide);
    }
}
