//! The doc and type of the word under the pointer.

use lsp_types::{Hover, HoverContents};

use super::analysis::Analysis;
use super::callable::Callable;
use super::markdown::{self, code};
use super::reading::{COUNT, Reading, Role};
use super::variables::Sort;
use super::vocabulary::{CONTEXT, COUNT_DOC, TYPES, type_of};
use crate::compiler::check::{SETTINGS, column_named};
use crate::compiler::syntax::{column_source, keywords};

pub fn at(analysis: &Analysis, offset: usize) -> Option<Hover> {
    let reading = Reading::new(&analysis.text.source);
    let at = reading.mark_at(offset)?;
    let word = reading.marks[at].text;
    let page = match reading.roles[at] {
        Role::Function if word == COUNT => COUNT_DOC.to_owned(),
        Role::Error | Role::Function | Role::Def | Role::Method(_) => {
            let page = |callable: &Callable| format!("{}\n{}", code(&callable.signature), callable.page);
            let pages: Vec<String> = Callable::named(analysis, &reading, at).iter().map(page).collect();
            Some(pages.join("\n---\n\n")).filter(|page| !page.is_empty())?
        }
        Role::Argument => Callable::parameter(analysis, &reading, at)?.doc,
        Role::Column => column(analysis, &reading.name(at))?,
        Role::Variable => variable(analysis, &reading, at)?,
        Role::Context => {
            let (name, ty, doc) = CONTEXT.iter().find(|(name, ..)| *name == word)?;
            format!("{}\n{doc}", code(&format!("{name}: {ty}")))
        }
        Role::Keyword => keywords::find(word)?.doc.to_owned(),
        Role::Type => TYPES.iter().find(|(name, ..)| *name == word)?.1.to_owned(),
        Role::Setting => format!("`{word}` takes {}.", SETTINGS.iter().find(|(name, _)| *name == word)?.1),
        Role::Label | Role::Statement | Role::Recipe | Role::Compared | Role::Other => return None,
    };
    let range = analysis.text.range(reading.bytes(at..at + 1));
    Some(Hover { contents: HoverContents::Markup(markdown::content(page)), range: Some(range) })
}

fn column(analysis: &Analysis, name: &str) -> Option<String> {
    let column = &analysis.columns[column_named(name, analysis.columns.iter().map(|column| &column.name))?];
    let source = match &analysis.sample_source {
        Some(sample_source) if analysis.scenario.declarations.schema.is_none() => {
            format!("A column, with the type inferred from {}.", markdown::prose(&sample_source.origin.name()))
        }
        _ => "A column of the schema.".to_owned(),
    };
    Some(format!("{}\n{source}", code(&format!("{}: {}", column_source(&column.name), type_of(column)))))
}

fn variable(analysis: &Analysis, reading: &Reading<'_>, at: usize) -> Option<String> {
    let variable = reading.resolve(at)?;
    let ty = variable.type_name(reading, analysis).map(|ty| format!(": {ty}")).unwrap_or_default();
    let mut shown = format!("{}{ty}", reading.marks[at].text);
    if matches!(variable.sort, Sort::Param | Sort::Let) {
        let rest = reading.marks[variable.mark].end()..reading.bytes(reading.entry(variable.mark)?.marks.clone()).end;
        shown += &analysis.text.source[rest];
    }
    Some(format!("{}\n{}.", code(&shown), variable.sort.in_words()))
}
