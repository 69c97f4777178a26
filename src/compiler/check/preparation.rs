//! `prepare` blocks: their windows, and the preparations that their lists stand for.

use std::collections::HashMap;
use std::hash::Hash;

use super::checker::{Checker, Position};
use super::modules::seen_before;
use super::name_table::Names;
use super::step::{MOST_PREPARATIONS, Variant};
use super::{Modules, codes};
use crate::compiler::diagnostic::{Diagnostic, FileId, Span};
use crate::compiler::program::Limits;
use crate::compiler::program::recipe::{Experiment, Preparation, Step, StepKind, Window};
use crate::compiler::syntax::ast::{self, Item};
use crate::data::table::Type;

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
        let experiments = modules.experiment_blocks().map(|(block, _)| self.experiment(block, &preparations)).collect();
        self.needs.traits = traits;
        (preparations, experiments)
    }

    fn prepare(&mut self, block: &ast::Prepare, room: usize) -> Vec<Preparation> {
        self.check_unique(block.steps.iter().flat_map(|step| &step.name), "step");
        let (mut window, mut seen, mut steps) = (None, HashMap::new(), Vec::new());
        for step in &block.steps {
            if let ast::StepKind::Window(written) = &step.kind {
                self.check_once(&mut seen, (), step.span, "this block already has a `window`");
                window = self.window(written);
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
            Preparation { name: block.name.value.clone() + &choices, block: block.name.value.clone(), window, steps }
        };
        (0..count).map(preparation).collect()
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
            let fault = fault(format!("{what} is counted in rows, not in time"));
            self.report(fault.help("a week of hourly readings is `168 rows`"));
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
            StepKind::Require(_) => "require",
            StepKind::Detect { detector, .. } => detector.name(),
            StepKind::Fill { .. } => "fill",
        };
        choices += &variant.choices;
        let name = label.map_or_else(|| names.of(None, base), |label| label.value.clone());
        chosen.push(Step { name, kind: variant.kind.clone(), picks_columns: variant.picks_columns });
    }
    (choices, chosen)
}
