//! `experiment` blocks.

use std::collections::HashMap;

use super::checker::Checker;
use super::columns::indices;
use super::types::a;
use super::{Override, codes};
use crate::compiler::diagnostic::{Diagnostic, Span};
use crate::compiler::program::recipe::{Experiment, Goal, Preparation, Task, Vary, Window};
use crate::compiler::program::{Expr, Limits};
use crate::compiler::syntax::ast::{self, Design, Name};
use crate::compiler::syntax::{TokenKind, tokens};
use crate::data::table::Type;
use crate::data::text::{listing, nearest, quote};

const MOST_REPEATS: i64 = 10_000;

impl<'a> Checker<'a> {
    pub fn experiment(&mut self, block: &ast::Experiment, preparations: &[Preparation]) -> Experiment {
        let (mut vary, mut repeat, mut window, mut task, mut compared) = (None, None, None, None, None);
        let (mut seen, mut has_task, mut lookahead) = (HashMap::new(), false, false);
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
                    (task, has_task) = (self.task(written), true);
                    "`predict` or `classify`"
                }
                Design::Compare(names) => {
                    compared = Some(names.as_slice());
                    "`compare`"
                }
                Design::Lookahead => {
                    lookahead = true;
                    "`lookahead`"
                }
            };
            self.check_once(&mut seen, word, entry.span, &format!("this experiment already has {word}"));
        }
        if has_task {
            // The model would be trained on the future and tested on the past.
            self.require_rising_time("experiment", block.name.span);
        }
        let blocks = self.compared(compared);
        let detects =
            |block: &&ast::Prepare| block.steps.iter().any(|s| matches!(s.kind, ast::StepKind::Detect { .. }));
        if !has_task && compared.is_none_or(|names| names.len() == blocks.len()) && !blocks.iter().any(detects) {
            let message = "this experiment has no model to score, and no detector to grade";
            let fault = Diagnostic::new(&codes::NOTHING_TO_MEASURE, block.name.span, message);
            self.report(fault.help("add `predict` or `classify`, or compare a `prepare` block that has `detect`"));
        }
        let of_block = |block: &&ast::Prepare| -> Vec<usize> {
            (0..preparations.len()).filter(|&at| preparations[at].block == block.name.value).collect()
        };
        Experiment {
            name: block.name.value.clone(),
            vary,
            repeat: repeat.and_then(|count| count.constant_word()).unwrap_or(1) as usize,
            window: window.unwrap_or(Window::DEFAULT),
            task,
            compare: blocks.iter().flat_map(of_block).collect(),
            lookahead,
        }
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

    fn task(&mut self, ast::Task { classifies, target, features, model }: &ast::Task) -> Option<Task> {
        let (model, column) = (self.model(model), self.use_column(&target.value, target.span));
        let checked = self.targets(features);
        let (column, mut selection) = (column?, checked.columns);
        let (name, ty) = (quote(&self.columns[column].name), self.columns[column].ty);
        let fault = |span, message| Diagnostic::new(&codes::BAD_STEP_COLUMNS, span, message);
        if *classifies && ty == Type::Time {
            self.report(fault(target.span, format!("`classify` needs labels, and {name} is {}", a(ty))));
        } else if !classifies && !ty.is_number() && ty != Type::Unknown {
            let fault = fault(target.span, format!("`predict` needs numbers, and {name} is {}", a(ty)));
            let fault = if ty == Type::Time { fault } else { fault.help("for labels, use `classify`") };
            let fault = self.with_reason_for_type(fault, column, Type::Float);
            self.report(fault);
        }
        if let Some(at) = selection.iter().position(|&(feature, _)| feature == column) {
            let (_, span) = selection.remove(at);
            if checked.listed {
                self.report(fault(span, format!("{name} is the target, so it cannot be a feature")));
            } else if selection.is_empty() && !self.columns.open {
                self.report(fault(span, "this leaves no features beside the target".to_owned()));
            }
        }
        let goal = if *classifies { Goal::Classify } else { Goal::Predict };
        Some(Task { goal, target: column, features: indices(&selection), model: model? })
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
