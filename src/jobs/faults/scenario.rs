//! The user's own scenario of faults, cut into the parts from which other scenarios are put together.

use std::path::Path;

use crate::compiler::check::LIBRARIES;
use crate::compiler::diagnostic::{FileId, Span};
use crate::compiler::scenario::Parsed;
use crate::compiler::syntax::ast::{Item, Spanned, Statement, StatementKind};
use crate::compiler::syntax::text_source;
use crate::error::Fault;
use crate::io::connector::resolved;
use crate::pipeline::Failure;

/// The `let` by which all statements are kept to some rows.
const IS_KEPT: &str = "$is_among_kept_rows";

#[derive(Clone, Copy)]
pub struct Scenario<'a>(pub &'a Parsed);

fn is_let(statement: &Statement) -> bool {
    matches!(statement.kind, StatementKind::Let { .. })
}

impl<'a> Scenario<'a> {
    pub fn new(parsed: &'a Parsed) -> Result<Self, Failure> {
        parsed.expect_well_formed(&[])?;
        let scenario = Self(parsed);
        if scenario.faults().next().is_none() {
            let fault = Fault::new(format!("{} has no rule, and so no fault to try", scenario.name()));
            return Err(fault.help("add one, or leave the file out to try the catalogue").into());
        }
        Ok(scenario)
    }

    pub fn name(self) -> &'a str {
        &self.0.modules.sources.get(FileId::default()).name
    }

    fn items(self) -> impl Iterator<Item = &'a Spanned<Item>> {
        self.0.modules.main().items.iter()
    }

    pub fn text(self, span: Span) -> &'a str {
        self.0.modules.sources.text(span)
    }

    /// Its top-level statements that can change something, and its split.
    pub fn faults(self) -> impl Iterator<Item = &'a Spanned<Item>> {
        self.items().filter(|item| match &item.value {
            Item::Statement(statement) => !is_let(statement),
            other => matches!(other, Item::Split(_)),
        })
    }

    pub fn has_id(self) -> bool {
        self.items().any(|item| matches!(item.value, Item::Id(_)))
    }

    /// How it reads the input and orders the output. Without its `id`, `@id` and the log count rows.
    pub fn declarations(self) -> String {
        use Item::{Input, Key, Order, Param, Schema, Time, Zone};
        let is_wanted = |item: &&Spanned<Item>| {
            matches!(item.value, Input(_) | Schema(_) | Zone(_) | Time(_) | Key(_) | Order(_) | Param { .. })
        };
        self.items().filter(is_wanted).map(|item| format!("{}\n", self.text(item.span))).collect()
    }

    /// With only those of its [`faults`](Self::faults) that are `chosen` by their index.
    pub fn part(self, seed: u64, chosen: impl Fn(usize) -> bool) -> String {
        let left_out: Vec<Span> =
            self.faults().enumerate().filter(|(at, _)| !chosen(*at)).map(|it| it.1.span).collect();
        let kept = self.items().filter(|item| !left_out.contains(&item.span));
        format!("seed {seed}\n") + &kept.map(|item| self.line(item)).collect::<String>()
    }

    /// With its statements kept to the rows on which `condition` holds. Their draws are the same whatever that is.
    pub fn within(self, seed: u64, condition: &str) -> String {
        let mut text = format!("seed {seed}\nlet {IS_KEPT} = {condition}\n");
        for item in self.items() {
            let statements: Vec<&Statement> = match &item.value {
                Item::Statement(statement) => vec![statement],
                Item::Split(streams) => streams.iter().flat_map(|stream| &stream.body).collect(),
                _ => Vec::new(),
            };
            let mut line = self.line(item);
            for Statement { span, .. } in statements.into_iter().rev().filter(|statement| !is_let(statement)) {
                line.insert_str((span.end - item.span.start) as usize, "\n}");
                line.insert_str((span.start - item.span.start) as usize, &format!("when {IS_KEPT} {{\n"));
            }
            text += &line;
        }
        text
    }

    /// An item as it is written in a scenario that may stand in any folder, and has another seed.
    fn line(self, item: &Spanned<Item>) -> String {
        match &item.value {
            Item::Seed(_) | Item::Test(_) | Item::Prepare(_) | Item::Experiment(_) => String::new(),
            Item::Import(path) if LIBRARIES.iter().all(|(library, _)| *library != path.value) => {
                let path = resolved(&Path::new(self.name()).parent().unwrap_or(Path::new("")).join(&path.value));
                format!("import {}\n", text_source(&path.to_string_lossy()))
            }
            _ => format!("{}\n", self.text(item.span)),
        }
    }
}
