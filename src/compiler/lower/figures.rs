//! Figures about the whole input.
//!
//! A lowering that asks for one that is not known yet becomes the plan of a first pass, in which probes report the
//! values that the figure is made from. With the figures in hand the program is lowered again, and they are constants.

use super::Lower;
use crate::compiler::ir::Val;
use crate::compiler::plan::{Effect, Figure, Need, Probe, Quota, Summary};
use crate::data::table::Type;

impl<'a> Lower<'a> {
    /// `observe` gives the two words that the probe reports for a clean tuple.
    pub fn figure(
        &mut self,
        name: String,
        summary: Summary,
        observe: impl FnOnce(&mut Self) -> [Val; 2],
    ) -> Option<&'a Figure> {
        self.probed(name, summary, false, observe)
    }

    pub(super) fn probed(
        &mut self,
        name: String,
        summary: Summary,
        by_key: bool,
        observe: impl FnOnce(&mut Self) -> [Val; 2],
    ) -> Option<&'a Figure> {
        self.need(Need::FirstPass);
        let figure = self.figures.get(&name);
        if figure.is_none() && self.plan.probes.iter().any(|probe| probe.name == name) {
            self.missing_figures += 1;
            return None;
        }
        // It is written even for a known figure, so that every pass reads the same columns and finds the same bad rows.
        self.ahead(|b| {
            let missing_before = b.missing_figures;
            let words = observe(b);
            // A figure that depends on another waits for the next pass.
            if figure.is_none() && b.missing_figures == missing_before {
                b.plan.probes.push(Probe { name, ty: words[0].ty, summary, by_key });
                let present = b.is_present(words[0]);
                b.when(present, |b| b.report(Effect::Probe, b.plan.probes.len() - 1, words));
            }
        });
        self.missing_figures += usize::from(figure.is_none());
        figure
    }

    pub(super) fn word_figure(
        &mut self,
        name: &str,
        ty: Type,
        summary: Summary,
        observe: impl FnOnce(&mut Self) -> Val,
    ) -> Val {
        match self.figure(name.to_owned(), summary, |b| [observe(b), Val::ZERO]) {
            Some(&Figure::Word(word)) => Val::constant(ty, word),
            _ => Val::null(ty),
        }
    }

    pub fn column_figure(&mut self, column: usize, summary: Summary) -> Option<&'a Figure> {
        self.figure(format!("{summary:?} of {column}"), summary, |b| [b.clean(column), b.clean_spelling(column)])
    }

    /// A figure of a column that is one value; null if the column has too few.
    pub fn of_column(&mut self, column: usize, summary: Summary) -> Val {
        let ty = summary.of_values(self.program.columns[column].ty);
        self.word_figure(&format!("{summary:?} of {column}"), ty, summary, |b| b.clean(column))
    }

    /// Like [`Lower::of_column`], among the tuples that have this one's key. There are no quantiles by key.
    pub fn of_key(&mut self, column: usize, summary: Summary) -> Val {
        let program = self.program;
        if program.key.is_empty() {
            return self.of_column(column, summary);
        }
        let ty = summary.of_values(program.columns[column].ty);
        let name = format!("{summary:?} of {column} by key");
        let Some(Figure::ByKey(figures)) = self.figure_by_key(name, summary, |b| [b.clean(column), Val::ZERO]) else {
            return Val::null(ty);
        };
        let (figures, slot) = (figures.clone(), self.slot_in(figures));
        self.native("figure of key", ty, &[slot], move |_, words| figures.1[words[0] as usize])
    }

    /// Notes that the rules of the statement in hand are meant to change `count` more tuples.
    pub fn expect_changes(&mut self, count: u64) {
        let statement = self.place.statement;
        let Some(rules) = self.program.rules_within.get(statement).filter(|rules| !rules.is_empty()) else { return };
        match self.plan.quotas.iter_mut().find(|quota| quota.statement == statement) {
            Some(quota) => quota.count += count,
            None => self.plan.quotas.push(Quota { statement: statement.to_owned(), rules: rules.clone(), count }),
        }
    }
}
