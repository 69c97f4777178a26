//! `experiment` blocks.

use std::collections::HashMap;

use super::checker::Checker;
use super::columns::indices;
use super::types::a;
use super::{Override, codes};
use crate::compiler::diagnostic::{Diagnostic, Span};
use crate::compiler::program::recipe::{Experiment, Forecast, Goal, Model, Preparation, Side, Task, Vary, Window};
use crate::compiler::program::{Expr, Limits};
use crate::compiler::syntax::ast::{self, Design, Name};
use crate::compiler::syntax::{TokenKind, tokens};
use crate::data::table::Type;
use crate::data::text::{listing, nearest, quote};

const MOST_REPEATS: i64 = 10_000;
const HORIZONS: Limits = Limits::Between(1, 1_000_000);
const LAGS: Limits = Limits::Between(1, 1_000);
const BUFFERS: Limits = Limits::Between(0, 10_000);
const USUAL_FORECAST: Forecast = Forecast { horizon: 1, lags: 12 };

impl<'a> Checker<'a> {
    pub fn experiment(&mut self, block: &ast::Experiment, preparations: &[Preparation]) -> Experiment {
        let (mut vary, mut repeat, mut window, mut task, mut compared) = (None, None, None, None, None);
        let (mut seen, mut has_task, mut lookahead) = (HashMap::new(), false, false);
        let (mut forecast, mut forecasts, mut side, mut buffer) = (USUAL_FORECAST, false, None, None);
        for entry in &block.design {
            let word = match &entry.value {
                Design::Vary { param, levels } => {
                    vary = self.vary(param, levels, entry.span);
                    "`vary`"
                }
                Design::Repeat(count) => {
                    repeat = self.setting(count, Type::Int, Limits::Between(1, MOST_REPEATS), "the count of seeds");
                    "`repeat`"
                }
                Design::Window(written) => {
                    window = self.window(written);
                    "a `window`"
                }
                Design::Task(written) => {
                    (task, has_task, forecasts) = (self.task(written), true, written.forecasts);
                    "`predict`, `classify` or `forecast`"
                }
                Design::Compare(names) => {
                    compared = Some(names.as_slice());
                    "`compare`"
                }
                Design::Lookahead => {
                    lookahead = true;
                    "`lookahead`"
                }
                Design::Horizon(count) => {
                    forecast.horizon = self.count_of_rows(count, HORIZONS, "the horizon").unwrap_or(1);
                    "`horizon`"
                }
                Design::Lags(count) => {
                    forecast.lags = self.count_of_rows(count, LAGS, "the count of lags").unwrap_or(1);
                    "`lags`"
                }
                Design::Buffer(count) => {
                    buffer = self.count_of_rows(count, BUFFERS, "the buffer");
                    "`buffer`"
                }
                Design::Pollute(word) => {
                    side = self.side(word);
                    "`pollute`"
                }
            };
            self.check_once(&mut seen, word, entry.span, &format!("this experiment already has {word}"));
        }
        let needs = [
            ("`horizon`", forecasts, "`forecast`"),
            ("`lags`", forecasts, "`forecast`"),
            ("`pollute`", has_task, "a model"),
        ];
        for (word, _, need) in needs.into_iter().filter(|(_, is_met, _)| !is_met) {
            let fault =
                |&span| Diagnostic::new(&codes::NOT_HERE, span, format!("{word} belongs in an experiment with {need}"));
            seen.get(word).map(fault).into_iter().for_each(|fault| self.report(fault));
        }
        if has_task {
            // The model would be trained on the future and tested on the past.
            self.require_rising_time("experiment", block.name.span);
        }
        let blocks = self.compared(compared);
        let is_graded =
            |step: &ast::Step| matches!(step.kind, ast::StepKind::Detect { .. } | ast::StepKind::Fill { .. });
        // Without any block, the steps may yet come from the program that runs it.
        let is_idle = !blocks.is_empty() && !blocks.iter().flat_map(|block| &block.steps).any(is_graded);
        if !has_task && compared.is_none_or(|names| names.len() == blocks.len()) && is_idle {
            let message = "this experiment has no model to score, and no detector or repair to grade";
            let fault = Diagnostic::new(&codes::NOTHING_TO_MEASURE, block.name.span, message);
            self.report(
                fault.help("add `predict`, `classify` or `forecast`, or compare a block that has `detect` or `fill`"),
            );
        }
        let of_block = |block: &&ast::Prepare| -> Vec<usize> {
            (0..preparations.len()).filter(|&at| preparations[at].block == block.name.value).collect()
        };
        Experiment {
            name: block.name.value.clone(),
            vary,
            repeat: repeat.and_then(|count| count.constant_word()).unwrap_or(1) as usize,
            window: window.unwrap_or(Window::DEFAULT),
            task: task.map(|task| Task { forecast: forecasts.then_some(forecast), ..task }),
            compare: blocks.iter().flat_map(of_block).collect(),
            lookahead,
            side,
            buffer,
        }
    }

    fn count_of_rows(&mut self, written: &ast::Expr, limits: Limits, what: &str) -> Option<usize> {
        self.setting(written, Type::Int, limits, what)?.constant_word().map(|count| count as usize)
    }

    /// None for both.
    fn side(&mut self, Name { value: word, span }: &Name) -> Option<Side> {
        let side = [Side::Training, Side::Test].into_iter().find(|side| side.name() == word);
        if side.is_none() && word != "both" {
            self.error(&codes::BAD_VALUE, *span, "`pollute` takes `training`, `test` or `both`");
        }
        side
    }

    fn vary(&mut self, param: &Name, written: &[ast::Expr], span: Span) -> Option<Vary> {
        self.check_param_exists(param, &codes::UNKNOWN_IN_EXPERIMENT);
        // The default sets the type, whatever value the param has been given.
        let (_, default) = self.modules.files[0].params().find(|(name, _)| name.value == param.value)?;
        let default = self.param_value(default);
        if written.is_empty() {
            self.error(&codes::BAD_LEVELS, span, "`vary` needs at least one level");
        }
        let (mut levels, mut seen) = (Vec::new(), HashMap::new());
        for level in written {
            let (source, faults_before) = (self.sources.text(level.span).to_owned(), self.diagnostics.len());
            let given = Override::Written { name: param.clone(), value: level.clone() };
            let value = self.overridden(default.clone(), &given, param);
            if self.diagnostics.len() > faults_before {
                continue;
            }
            if tokens(&source).iter().any(|token| token.kind == TokenKind::Variable) {
                self.error(&codes::BAD_LEVELS, level.span, "a level is written out, and cannot hold a param");
            } else if default.ty == Type::Text && !source.starts_with(['"', '[']) {
                self.error(&codes::BAD_LEVELS, level.span, "a level of a text is written in double quotes");
            }
            let items = value.items().unwrap_or(std::slice::from_ref(&value));
            let constants: Vec<_> =
                items.iter().map(|item| (item.ty.to_string(), Expr::constant(item).cloned())).collect();
            self.check_once(&mut seen, constants, level.span, "this level is listed twice");
            levels.push((source, value));
        }
        Some(Vary { param: param.value.clone(), levels })
    }

    fn task(&mut self, ast::Task { classifies, forecasts, target, features, model }: &ast::Task) -> Option<Task> {
        let model = model.as_ref().map_or(Model::named("forest"), |model| self.model(model));
        let column = self.use_column(&target.value, target.span);
        let checked = features.as_ref().map(|features| self.targets(features));
        let (column, is_listed) = (column?, checked.as_ref().is_some_and(|checked| checked.listed));
        let mut selection = checked.map_or(vec![(column, target.span)], |checked| checked.columns);
        let (name, ty) = (quote(&self.columns[column].name), self.columns[column].ty);
        let fault = |span, message| Diagnostic::new(&codes::BAD_STEP_COLUMNS, span, message);
        if *classifies && ty == Type::Time {
            self.report(fault(target.span, format!("`classify` needs labels, and {name} is {}", a(ty))));
        } else if !classifies && !ty.is_number() && ty != Type::Unknown {
            let verb = if *forecasts { "forecast" } else { "predict" };
            let fault = fault(target.span, format!("`{verb}` needs numbers, and {name} is {}", a(ty)));
            let fault = if ty == Type::Time || *forecasts { fault } else { fault.help("for labels, use `classify`") };
            let fault = self.with_reason_for_type(fault, column, Type::Float);
            self.report(fault);
        }
        if let Some(at) = selection.iter().position(|&(feature, _)| feature == column && !forecasts) {
            let (_, span) = selection.remove(at);
            if is_listed {
                self.report(fault(span, format!("{name} is the target, so it cannot be a feature")));
            } else if selection.is_empty() && !self.columns.open {
                self.report(fault(span, "this leaves no features beside the target".to_owned()));
            }
        }
        let goal = if *classifies { Goal::Classify } else { Goal::Predict };
        Some(Task { goal, target: column, features: indices(&selection), model: model?, forecast: None })
    }

    /// The blocks that `compare` names, or all without it.
    fn compared(&mut self, names: Option<&[Name]>) -> Vec<&'a ast::Prepare> {
        let all: Vec<_> = self.modules.prepare_blocks().map(|(block, _)| block).collect();
        let Some(names) = names else { return all };
        let known = || all.iter().map(|block| block.name.value.as_str());
        let (mut blocks, mut seen) = (Vec::new(), HashMap::new());
        for Name { value: name, span } in names {
            self.check_once(&mut seen, name, *span, &format!("`{name}` is listed twice"));
            if let Some(at) = known().position(|known| known == name) {
                blocks.push(all[at]);
                continue;
            }
            let message = format!("no `prepare` block is called `{name}`");
            let fault = Diagnostic::new(&codes::UNKNOWN_IN_EXPERIMENT, *span, message);
            self.report(fault.suggest(*span, nearest(name, known())).or_help(|| match all.is_empty() {
                true => format!("add `prepare {name} {{ … }}` to this file"),
                false => format!("the blocks are {}", listing(known(), "and")),
            }));
        }
        blocks
    }
}
