//! The edits that give a scenario a declaration, whatever it declares already.

use super::analysis::{Analysis, OWN};
use super::text::bytes;
use crate::compiler::check::column_named;
use crate::compiler::diagnostic::{Fix, Span};
use crate::compiler::syntax::ast::{InputEntry, Item, Spanned};
use crate::compiler::syntax::{self, column_source};
use crate::data::table::Column;

/// `source` holds a `schema` or an `input` of one entry, a `time`, or several of these.
pub fn edits(analysis: &Analysis, source: &str) -> Option<Vec<Fix>> {
    let (wanted, faults) = syntax::parse(source, OWN);
    // What does not parse may be the very declaration to add to.
    if !faults.is_empty() || analysis.scenario.is_malformed() {
        return None;
    }
    let document = Document { analysis, text: &analysis.text.source };
    let (mut edits, mut new) = (Vec::new(), Vec::new());
    for item in &wanted.items {
        let of = |span| &source[bytes(span)];
        let is_alike = |own: &&Spanned<Item>| std::mem::discriminant(&own.value) == std::mem::discriminant(&item.value);
        match (&item.value, document.items().iter().find(is_alike).map(|own| (&own.value, own.span))) {
            (Item::Schema(entries), Some((Item::Schema(own), block))) => {
                let entry = entries.first()?;
                let known = column_named(&entry.column.value, own.iter().map(|own| &own.column.value));
                let last = own.last().map(|last| last.column.span.to(last.kind.span));
                edits.push(match known {
                    Some(index) => replace(own[index].kind.span, of(entry.kind.span)),
                    None => document.append(block, last, ", ", of(entry.column.span.to(entry.kind.span))),
                });
            }
            (Item::Schema(entries), None) => {
                let entry = entries.first()?;
                new.push(document.schema_with(&entry.column.value, of(entry.kind.span)));
            }
            (Item::Input(entries), Some((Item::Input(own), block))) => {
                let entry = entries.first()?;
                let whole = |entry: &InputEntry| Some(entry.setting.span.to(entry.values.last()?.span));
                edits.push(match own.iter().find(|own| own.setting.value == entry.setting.value) {
                    Some(nulls) if nulls.setting.value == "nulls" => {
                        insert(whole(nulls)?.end as usize, format!(", {}", of(entry.values.first()?.span)))
                    }
                    Some(setting) => replace(whole(setting)?, of(whole(entry)?)),
                    None => document.append(block, own.last().and_then(whole), "; ", of(whole(entry)?)),
                });
            }
            (_, Some((_, own))) => edits.push(replace(own, of(item.span))),
            (_, None) => new.push(of(item.span).to_owned()),
        }
    }
    edits.extend((!new.is_empty()).then(|| document.add(&new.join("\n"))));
    edits.sort_by_key(|edit| edit.span);
    Some(edits)
}

fn replace(span: Span, source: &str) -> Fix {
    Fix { span, replacement: source.to_owned() }
}

fn insert(offset: usize, replacement: String) -> Fix {
    Fix { span: Span { file: OWN, start: offset as u32, end: offset as u32 }, replacement }
}

struct Document<'a> {
    analysis: &'a Analysis,
    text: &'a str,
}

impl Document<'_> {
    fn items(&self) -> &[Spanned<Item>] {
        &self.analysis.scenario.modules.main().items
    }

    /// The end of the line, if no more than a comment stands between `offset` and that.
    fn line_end(&self, offset: usize) -> Option<usize> {
        let rest = self.text[offset..].split(['\n', '\r']).next()?;
        (rest.trim().is_empty() || rest.trim().starts_with('#')).then_some(offset + rest.len())
    }

    /// Puts an entry after the `last` of a block, on a line of its own if that has one.
    fn append(&self, block: Span, last: Option<Span>, separator: &str, entry: &str) -> Fix {
        let Some(last) = last.map(bytes) else { return insert(block.end as usize - "}".len(), format!(" {entry} ")) };
        let before = self.text[..last.start].rsplit(['\n', '\r']).next().unwrap_or_default();
        match self.line_end(last.end).filter(|_| before.trim().is_empty()) {
            Some(end) => insert(end, format!("\n{before}{entry}")),
            None => insert(last.end, format!("{separator}{entry}")),
        }
    }

    /// Puts lines below the declarations that open the file, or below the comment that names its sample.
    fn add(&self, lines: &str) -> Fix {
        use Item::{Def, Experiment, Prepare, Split, Statement, Test};
        let is_declaration = |item: &&Spanned<Item>| {
            !matches!(item.value, Def(_) | Experiment(_) | Prepare(_) | Split(_) | Statement(_) | Test(_))
        };
        let first_item = self.items().first().map_or(self.text.len(), |first| first.span.start as usize);
        let comment = self.analysis.sample_source.as_ref().map(|it| it.place.end).filter(|&end| end <= first_item);
        match self.items().iter().take_while(is_declaration).last().map(|last| last.span.end as usize).or(comment) {
            Some(end) => match self.line_end(end) {
                Some(end) => insert(end, format!("\n{lines}")),
                None => insert(end, format!("\n{lines}\n")),
            },
            None => insert(self.text.len() - self.text.trim_start_matches('\u{FEFF}').len(), format!("{lines}\n")),
        }
    }

    /// Rules see only the columns of a schema, so a new one has all of the sample's, as they are read now.
    fn schema_with(&self, name: &str, kind: &str) -> String {
        let entry = |column: &Column| {
            let own = column.inferred_type();
            format!("  {}: {}\n", column_source(&column.name), if column.name == name { kind } else { &own })
        };
        let columns = self.analysis.sampled_columns().iter();
        let entries: String = columns.filter(|it| !it.name.trim().is_empty() && !it.is_opaque).map(entry).collect();
        format!("schema {{\n{entries}}}")
    }
}
