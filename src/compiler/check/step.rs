//! One step of a `prepare` block.

use std::collections::HashMap;

use super::checker::{Checker, EventTime};
use super::codes;
use super::columns::{Selection, indices};
use super::methods::Sort;
use super::repair::UnboundRepair;
use super::types::a;
use crate::compiler::diagnostic::{Diagnostic, Span};
use crate::compiler::program::recipe::{Repair, StepKind, Upsample};
use crate::compiler::program::{Context, Expr, ExprKind, Traits};
use crate::compiler::syntax::ast::{self, Family};
use crate::data::table::Type;
use crate::data::text::{listing, quote};

pub(super) const MOST_PREPARATIONS: usize = 1_000;

/// A step with one choice from each of its lists.
pub(super) struct Variant {
    /// What it adds to the preparation's name: a `/` before each choice.
    pub choices: String,
    pub kind: StepKind,
    pub picks_columns: bool,
    pub period: Option<f64>,
}

impl Checker<'_> {
    /// Those that are at fault are left out.
    pub fn variants(&mut self, step: &ast::Step) -> Vec<Variant> {
        let kind = match &step.kind {
            ast::StepKind::Window(_) => None,
            // Rows that differ only outside the schema are no duplicates.
            ast::StepKind::Dedupe(None) => Some(StepKind::Dedupe { columns: (0..self.columns.all.len()).collect() }),
            ast::StepKind::Dedupe(Some(targets)) => {
                let mut columns = indices(&self.targets(targets).columns);
                if let ast::Columns::All { only: None, except } = &targets.columns {
                    // No step can change a list, but rows that differ in one are no duplicates.
                    let spared = indices(&self.listed(except));
                    let opaque = self.columns.visible().filter(|&column| self.columns[column].is_opaque);
                    columns.extend(opaque.filter(|column| !spared.contains(column)));
                }
                Some(StepKind::Dedupe { columns })
            }
            ast::StepKind::Reorder(call) => {
                self.require(Traits::TIME, "reorder", call.name.span);
                let lateness = self.method_call(call, Sort::Step).and_then(|(_, given)| given[0].constant_word());
                if self.falling_time().zip(lateness).is_some_and(|(trend, lateness)| lateness < trend.spread) {
                    self.require_rising_time("reorder", call.name.span);
                }
                lateness.map(|lateness| StepKind::Reorder { lateness })
            }
            ast::StepKind::Upsample(call) => self.upsample(call).map(StepKind::Upsample),
            ast::StepKind::Require(condition) => Some(StepKind::Require(self.requirement(condition))),
            ast::StepKind::Detect { detectors, targets, repairs } => {
                return self.detect(detectors, targets.as_ref(), repairs.as_ref(), step.span);
            }
            ast::StepKind::Fill { repairs, targets } => return self.fill(repairs, targets.as_ref()),
        };
        kind.map(|kind| Variant { choices: String::new(), kind, picks_columns: false, period: None })
            .into_iter()
            .collect()
    }

    fn upsample(&mut self, call: &ast::Method) -> Option<Upsample> {
        self.require(Traits::TIME, "upsample", call.name.span);
        let (_, given) = self.method_call(call, Sort::Step)?;
        let time = match &self.needs.time {
            EventTime::Declared(Expr { kind: ExprKind::Column(column), .. }) => *column,
            EventTime::Candidates(columns) => *columns.first()?,
            EventTime::Declared(time) if time.ty == Type::Time => {
                let message = "`upsample` writes the times of its rows to one column, and the event time is computed";
                let fault = Diagnostic::new(&codes::BAD_STEP_COLUMNS, call.name.span, message)
                    .related(time.span, "here")
                    .help("if one column holds it, declare its format, as in `schema { t: time(\"%d.%m.%Y %H:%M\") }`");
                self.report(fault);
                return None;
            }
            // The columns are not known yet, or the fault has been reported.
            _ => 0,
        };
        Some(Upsample { every: given[0].constant_word()?, limit: given[1].constant_word()? as usize, time })
    }

    fn requirement(&mut self, written: &ast::Expr) -> Expr {
        // Without columns to go by, a condition may lose its traits along with its type. The needs keep them.
        self.needs.traits = Traits::TIME.when(self.needs.traits.intersects(Traits::TIME));
        let condition = self.typed(written, Type::Bool, "a requirement");
        let mut traits = self.needs.traits;
        condition.walk(&mut |part| {
            traits = traits.union(Traits::FLOW.when(matches!(part, ExprKind::Context(Context::Stream))));
        });
        let banned = [
            (Traits::DRAWS, "draw", "draws belong in the rules, which pollute"),
            (Traits::FIRST_PASS, "read the whole input", "use `mean` and `std` of the rows so far, or declare `span`"),
            (
                Traits::FLOW.union(Traits::OTHER_KEY),
                "depend on statements or other keys",
                "`prev` gives earlier values",
            ),
        ];
        if let Some((_, operation, help)) = banned.iter().find(|(banned, ..)| traits.intersects(*banned)) {
            let fault = Diagnostic::new(&codes::BAD_REQUIREMENT, written.span, format!("`require` cannot {operation}"));
            self.report(fault.help(*help));
        }
        condition
    }

    fn detect(
        &mut self,
        detectors: &ast::Methods,
        targets: Option<&ast::Targets>,
        repairs: Option<&ast::Methods>,
        span: Span,
    ) -> Vec<Variant> {
        let mut selection = self.selection(targets, Some(Family::Numeric), span);
        self.keep_numbers(&mut selection, "a detector", targets);
        let repairs = match repairs {
            Some(repairs) => self.choices(repairs, |checker, written| {
                let unbound = checker.unbound_repair(written)?;
                Some((unbound.source.clone(), (Some(checker.repair_on(&unbound, &selection)), unbound.period)))
            }),
            None => vec![(String::new(), (None, None))],
        };
        let detectors = self.choices(detectors, |checker, written| {
            checker.detector(written).map(|detector| (detector.to_string(), detector))
        });
        let variants = detectors.iter().flat_map(|(first, detector)| {
            repairs.iter().map(|(second, (repair, period))| Variant {
                choices: [first.as_str(), second].concat(),
                kind: StepKind::Detect { detector: *detector, columns: indices(&selection), repair: repair.clone() },
                picks_columns: targets.is_none(),
                period: *period,
            })
        });
        // One more than the limit is enough for the block to be refused.
        variants.take(MOST_PREPARATIONS + 1).collect()
    }

    fn fill(&mut self, repairs: &ast::Methods, targets: Option<&ast::Targets>) -> Vec<Variant> {
        let fills = self.choices(repairs, |checker, written| {
            let unbound = checker.unbound_repair(written);
            let Some(unbound) = unbound else {
                targets.iter().for_each(|targets| _ = checker.targets(targets));
                return None;
            };
            let selection = checker.columns_to_fill(&unbound, targets, written.span);
            let repair = checker.repair_on(&unbound, &selection);
            if repair == Repair::Drop {
                checker.check_dropped_items(&selection);
            }
            let picks_columns = targets.is_none() && unbound.suits_measurements();
            let UnboundRepair { source, period, .. } = unbound;
            let kind = StepKind::Fill { repair, columns: indices(&selection) };
            Some((source, Variant { choices: String::new(), kind, picks_columns, period }))
        });
        fills.into_iter().map(|(choices, variant)| Variant { choices, ..variant }).collect()
    }

    /// `check` gives a method's shortest source, which names it if it is one of a list.
    fn choices<T>(
        &mut self,
        methods: &ast::Methods,
        mut check: impl FnMut(&mut Self, &ast::Method) -> Option<(String, T)>,
    ) -> Vec<(String, T)> {
        let (mut seen, mut choices) = (HashMap::new(), Vec::new());
        for written in &methods.choices {
            let Some((source, checked)) = check(self, written) else { continue };
            self.check_once(&mut seen, source.clone(), written.span, &format!("this list already has `{source}`"));
            choices.push((if methods.is_list { format!("/{source}") } else { String::new() }, checked));
        }
        choices
    }

    /// The columns after `on`, or else all of a family.
    pub fn selection(&mut self, targets: Option<&ast::Targets>, family: Option<Family>, span: Span) -> Selection {
        let all = ast::Targets {
            mode: ast::Mode::Together,
            columns: ast::Columns::All { only: family, except: Vec::new() },
            span,
        };
        let targets = targets.unwrap_or(&all);
        let selection = self.targets(targets).columns;
        if let ast::Columns::All { only: Some(Family::Numeric), except } = &targets.columns {
            self.warn_of_untyped(&selection, except, targets.span);
        }
        selection
    }

    /// A column that starts with a long gap needs a fill the most, and is not known to be numeric.
    fn warn_of_untyped(&mut self, selection: &Selection, except: &[ast::ColumnName], span: Span) {
        let others = self.all(None, except, span).into_iter().filter(|column| !selection.contains(column));
        let untyped: Vec<_> = others.map(|(column, _)| &self.columns[column]).filter(|column| column.empty).collect();
        if !untyped.is_empty() {
            let names = listing(untyped.iter().map(|column| quote(&column.name)), "and");
            let message = format!("this leaves out {names}, with nothing but nulls at the start of the input");
            let warning = Diagnostic::new(&codes::UNTYPED_COLUMN, span, message);
            self.report(warning.help("name each after `on` or after `except`, or declare a `schema`"));
        }
    }

    /// Reports the columns that are not numbers, and takes them out.
    pub fn keep_numbers(&mut self, selection: &mut Selection, what: &str, targets: Option<&ast::Targets>) {
        let is_all = targets.is_some_and(|targets| matches!(targets.columns, ast::Columns::All { .. }));
        selection.retain(|&(column, span)| {
            let (name, ty) = (quote(&self.columns[column].name), self.columns[column].ty);
            if ty.is_number() || ty == Type::Unknown {
                return true;
            }
            let message = format!("{what} needs numbers, and {name} is {}", a(ty));
            let fault = Diagnostic::new(&codes::BAD_STEP_COLUMNS, span, message);
            let fault = if is_all { fault.help("narrow it with `all numeric` or `except`") } else { fault };
            let fault = self.with_reason_for_type(fault, column, Type::Float);
            self.report(fault);
            false
        });
    }
}
