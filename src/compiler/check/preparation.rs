//! `prepare` blocks: their windows, and the preparations that their lists stand for.

use std::collections::HashMap;
use std::hash::Hash;

use super::checker::{Checker, Position};
use super::modules::seen_before;
use super::name_table::Names;
use super::step::{MOST_PREPARATIONS, Variant};
use super::{Modules, codes};
use crate::compiler::diagnostic::{Diagnostic, FileId, Span};
use crate::compiler::program::recipe::{Experiment, Preparation, Step, StepKind, TimeWindow, Window};
use crate::compiler::program::{Limits, Traits};
use crate::compiler::syntax::ast::{self, Item};
use crate::data::table::Type;
use crate::data::text::quote;

const MOST_STEPS: usize = 100;
const MOST_ROWS: i64 = 1_000_000_000;

impl Modules {
    /// Those of the scenario's own file, as an import brings only defs.
    pub fn prepare_blocks(&self) -> impl Iterator<Item = (&ast::Prepare, Span)> {
        self.main().items.iter().filter_map(|item| match &item.value {
            Item::Prepare(block) => Some((block, item.span)),
            _ => None,
        })
    }

    pub fn experiment_blocks(&self) -> impl Iterator<Item = (&ast::Experiment, Span)> {
        self.main().items.iter().filter_map(|item| match &item.value {
            Item::Experiment(block) => Some((block, item.span)),
            _ => None,
        })
    }

    pub(super) fn recipe_spans(&self) -> impl Iterator<Item = Span> {
        self.prepare_blocks().map(|(_, span)| span).chain(self.experiment_blocks().map(|(_, span)| span))
    }

    pub(super) fn is_in_recipe(&self, span: Span) -> bool {
        self.recipe_spans().any(|block| block.file == span.file && (block.start..block.end).contains(&span.start))
    }
}

impl Checker<'_> {
    /// They see the params but no `let`, and what they need of the input is not put down to the rules.
    pub fn recipes(&mut self) -> (Vec<Preparation>, Vec<Experiment>) {
        let (modules, traits) = (self.modules, self.needs.traits);
        (self.scopes, self.here) = (vec![self.params_of(FileId(0))], Position::default());
        // `require` refuses a first pass on any input, in words of its own.
        self.environment.rereadable = true;
        self.check_unique(modules.prepare_blocks().map(|(block, _)| &block.name), "`prepare` block");
        self.check_unique(modules.experiment_blocks().map(|(block, _)| &block.name), "experiment");
        let mut preparations = Vec::new();
        for (block, _) in modules.prepare_blocks() {
            preparations.extend(self.prepare(block, MOST_PREPARATIONS - preparations.len()));
        }
        let mut experiments = Vec::new();
        for (block, _) in modules.experiment_blocks() {
            let experiment = self.experiment(block, &preparations);
            self.expect_row_counts(experiment.compare.iter().map(|&index| &preparations[index]), block.name.span);
            experiments.push(experiment);
        }
        self.needs.traits = traits;
        (preparations, experiments)
    }

    /// An experiment cuts its input by rows, and grades each row against the clean one.
    fn expect_row_counts<'p>(&mut self, mut compared: impl Iterator<Item = &'p Preparation>, span: Span) {
        let adds_rows = |one: &Preparation| one.steps.iter().any(|step| matches!(step.kind, StepKind::Upsample(_)));
        let Some(unfit) = compared.find(|one| one.time_window.is_some() || adds_rows(one)) else { return };
        let cause = if adds_rows(unfit) { "adds rows" } else { "has a window of time" };
        let message = format!("an experiment goes by the rows of its input, and {} {cause}", quote(&unfit.block));
        let help = "name the other preparations after `compare`, and run this one with `pol clean`";
        self.report(Diagnostic::new(&codes::BAD_WINDOW, span, message).help(help));
    }

    fn check_order(&mut self, steps: &[ast::Step]) {
        let mut from_upsample = steps.iter().skip_while(|step| !matches!(step.kind, ast::StepKind::Upsample(_)));
        let upsample = from_upsample.next();
        if let Some((upsample, reorder)) =
            upsample.zip(from_upsample.find(|step| matches!(step.kind, ast::StepKind::Reorder(_))))
        {
            let fault = Diagnostic::new(&codes::STEPS_OUT_OF_ORDER, reorder.span, "`reorder` comes after `upsample`");
            self.report(fault.related(upsample.span, "this would take late rows for gaps").help("put `reorder` first"));
        }
    }

    fn prepare(&mut self, block: &ast::Prepare, room: usize) -> Vec<Preparation> {
        self.check_unique(block.steps.iter().flat_map(|step| &step.name), "step");
        self.check_order(&block.steps);
        let (mut window, mut time_window, mut seen, mut steps) = (None, None, HashMap::new(), Vec::new());
        for step in &block.steps {
            if let ast::StepKind::Window(written) = &step.kind {
                self.check_once(&mut seen, (), step.span, "this block already has a `window`");
                match written {
                    ast::Window::Sliding { size, slide } => match self.is_duration(size) {
                        Some(true) => time_window = self.time_window(size, slide.as_ref()),
                        Some(false) => window = self.window(written),
                        None => {}
                    },
                    ast::Window::All => window = Some(Window::ALL),
                }
            } else {
                steps.push((step.name.as_ref(), self.variants(step)));
            }
        }
        let count = steps.iter().fold(1_usize, |count, (_, variants)| count.saturating_mul(variants.len()));
        let fault = |message| Diagnostic::new(&codes::TOO_MANY_PREPARATIONS, block.name.span, message);
        if steps.len() > MOST_STEPS {
            self.report(fault(format!("this block has {} steps, over the limit of {MOST_STEPS}", steps.len())));
            return Vec::new();
        }
        if count > room {
            let fault = fault(format!("with this block, the file stands for over {MOST_PREPARATIONS} preparations"));
            self.report(
                fault.help("a block stands for every combination of its lists; shorten one, or split the file"),
            );
            return Vec::new();
        }
        let preparation = |index| {
            let (choices, steps) = combination(&steps, index);
            let block = block.name.value.clone();
            Preparation { name: block.clone() + &choices, block, window, time_window, steps }
        };
        let preparations: Vec<_> = (0..count).map(preparation).collect();
        preparations.iter().for_each(|one| self.check_step_constraints(&one.steps, block.name.span));
        preparations
    }

    /// Nothing if the length is at fault.
    fn is_duration(&mut self, extent: &ast::Extent) -> Option<bool> {
        let faults_before = self.diagnostics.len();
        let is_duration = !extent.says_rows && self.value(&extent.length).ty == Type::Duration;
        (self.diagnostics.len() == faults_before).then_some(is_duration)
    }

    fn time_window(&mut self, size: &ast::Extent, slide: Option<&ast::Extent>) -> Option<TimeWindow> {
        self.require(Traits::TIME, "window", size.length.span);
        let slide = slide.unwrap_or(size);
        if !self.is_duration(slide)? {
            self.error(&codes::BAD_WINDOW, slide.length.span, "a window of time slides by a duration, such as `1h`");
            return None;
        }
        let mut length = |extent: &ast::Extent, what| {
            self.setting(&extent.length, Type::Duration, Limits::Positive, what)?.constant_word()
        };
        let window = TimeWindow {
            size: length(size, "the length of a window")?,
            slide: length(slide, "the length of a slide")?,
        };
        if window.slide > window.size {
            let message = "the slide is longer than the window, which would skip some rows";
            self.error(&codes::BAD_WINDOW, slide.length.span, message);
        }
        Some(window)
    }

    pub fn window(&mut self, written: &ast::Window) -> Option<Window> {
        let ast::Window::Sliding { size, slide } = written else { return Some(Window::ALL) };
        let size = self.extent(size, "a window");
        let Some(written) = slide else { return size.map(|size| Window { size, slide: size }) };
        let (slide, size) = self.extent(written, "a slide").zip(size)?;
        if slide > size {
            let message = format!("the slide is longer than the window of {size} rows, which would skip some");
            self.error(&codes::BAD_WINDOW, written.length.span, message);
        }
        Some(Window { size, slide })
    }

    fn extent(&mut self, ast::Extent { length, says_rows }: &ast::Extent, what: &str) -> Option<usize> {
        let fault = |message| Diagnostic::new(&codes::BAD_WINDOW, length.span, message);
        let faults_before = self.diagnostics.len();
        if self.value(length).ty == Type::Duration {
            let fault = fault(format!("here {what} is counted in rows, not in time"));
            self.report(fault.help("a week of hourly readings is `168 rows`; among steps, write `window 7d slide 1d`"));
        }
        if self.diagnostics.len() > faults_before {
            return None;
        }
        let rows = self.setting(length, Type::Int, Limits::Between(1, MOST_ROWS), &format!("the length of {what}"))?;
        if !says_rows {
            let mended = format!("{} rows", self.sources.text(length.span));
            self.report(fault(format!("the length of {what} needs its unit")).fix(length.span, mended));
        }
        rows.constant_word().map(|rows| rows as usize)
    }

    /// Reports `message` if `key` has been seen before.
    pub fn check_once<K: Hash + Eq>(&mut self, seen: &mut HashMap<K, Span>, key: K, span: Span, message: &str) {
        if let Some(first) = seen_before(seen, key, span) {
            self.report(Diagnostic::new(&codes::REPEATED_IN_BLOCK, span, message).related(first, "first here"));
        }
    }
}

/// The choices and the steps of one combination. The first list varies slowest.
fn combination(steps: &[(Option<&ast::Name>, Vec<Variant>)], index: usize) -> (String, Vec<Step>) {
    let mut names = Names::default();
    steps.iter().flat_map(|(label, _)| label).for_each(|label| names.reserve(&label.value));
    let mut stride: usize = steps.iter().map(|(_, variants)| variants.len()).product();
    let (mut choices, mut chosen) = (String::new(), Vec::new());
    for (label, variants) in steps {
        stride /= variants.len();
        let variant = &variants[index / stride % variants.len()];
        let base = match &variant.kind {
            StepKind::Dedupe { .. } => "dedupe",
            StepKind::Reorder { .. } => "reorder",
            StepKind::Upsample(_) => "upsample",
            StepKind::Require(_) => "require",
            StepKind::Detect { detector, .. } => detector.name(),
            StepKind::Fill { .. } => "fill",
        };
        choices += &variant.choices;
        let name = label.map_or_else(|| names.of(None, base), |label| label.value.clone());
        let &Variant { ref kind, picks_columns, period, .. } = variant;
        chosen.push(Step { name, kind: kind.clone(), picks_columns, period });
    }
    (choices, chosen)
}
