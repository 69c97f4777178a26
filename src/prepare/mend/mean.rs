//! The mean of the first window that holds the cell. The last window is the key's last rows, so it is a full one.

use std::collections::VecDeque;

use super::{Role, Site};
use crate::check::recipe::Window;
use crate::prepare::line::{Line, Ticket, Watch};

pub struct Mean<'a> {
    site: Site<'a>,
    window: Window,
    /// The key's last rows; NaN for those that are no donors.
    recent: VecDeque<f64>,
    until_full: usize,
    waiting: Vec<Ticket>,
    /// Without look-ahead, the mean of the window before this slide serves.
    earlier_mean: Option<f64>,
}

impl<'a> Mean<'a> {
    pub fn new(site: Site<'a>, window: Window) -> Self {
        Self { site, window, recent: VecDeque::new(), until_full: window.size, waiting: Vec::new(), earlier_mean: None }
    }

    fn mean(&self) -> f64 {
        let donors = || self.recent.iter().filter(|value| !value.is_nan());
        let count = donors().count() as f64;
        let mean = donors().sum::<f64>() / count;
        if mean.is_finite() || count == 0.0 { mean } else { donors().map(|value| value / count).sum() }
    }
}

impl Watch for Mean<'_> {
    fn take(&mut self, ticket: Ticket, line: &mut Line) {
        let role = self.site.role(&line[ticket]);
        if self.recent.len() == self.window.size {
            self.recent.pop_front();
        }
        self.recent.push_back(if role == Role::Donor { self.site.number(&line[ticket]) } else { f64::NAN });
        if role == Role::Gap {
            line.hold(ticket);
            self.waiting.push(ticket);
        }
        self.until_full -= 1;
        if self.until_full == 0 {
            self.until_full = self.window.slide;
            self.settle(line);
            self.earlier_mean = self.earlier_mean.map(|_| self.mean());
        }
    }

    fn settle(&mut self, line: &mut Line) {
        if self.waiting.is_empty() {
            return;
        }
        let mean = self.site.rounded(self.earlier_mean.unwrap_or_else(|| self.mean()));
        for ticket in self.waiting.drain(..) {
            self.site.put(&mut line[ticket], mean.as_ref());
            line.release(ticket);
        }
    }

    fn stop_looking_ahead(&mut self) {
        (self.earlier_mean, self.until_full) = (Some(self.mean()), self.window.slide);
    }
}
