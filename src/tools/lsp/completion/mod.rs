//! What may be written at the cursor. The editor narrows it down by the letters typed.
//!
//! An analysed document and an offset come in, and completion items go out.

mod offers;

use std::collections::HashSet;

use lsp_types::{CompletionItem, CompletionItemKind, CompletionTextEdit, TextEdit};

use self::offers::Offers;
use super::analysis::Analysis;
use super::cursor::{Cursor, STAND_IN};
use super::markdown::documentation;
use super::reading::{Reading, Role};
use crate::compiler::syntax::keywords::Keyword;
use crate::compiler::syntax::{Place, RESERVED, TokenKind, can_begin};

/// The grammar is asked about each keyword in turn, and so only about entries of a sane length.
const MOST_MARKS: usize = 400;

pub fn at(analysis: &Analysis, offset: usize) -> Option<Vec<CompletionItem>> {
    let cursor = Cursor::new(&analysis.text.source, offset);
    let reading = Reading::new(&cursor.text);
    let at = cursor.mark(&reading)?;
    let mut typed = cursor.typed.clone();
    let items = match cursor.within {
        None => {
            let mut offers = Offers { analysis, reading: &reading, at, items: Vec::new() };
            offers.gather(&cursor.text)?;
            offers.items
        }
        Some(kind @ (TokenKind::Text | TokenKind::Unclosed)) => {
            typed = typed.start + 1..if kind == TokenKind::Text { typed.end - 1 } else { offset };
            let so_far = analysis.text.source.get(typed.start..offset).filter(|_| offset <= typed.end)?;
            offers::in_string(reading.keyword_before(at)?, so_far, analysis)
        }
        Some(_) => return None,
    };
    let range = Some(analysis.text.range(typed.clone())).filter(|range| range.start.line == range.end.line)?;
    let sigil = analysis.text.source[typed].chars().next().filter(|c| "$@`".contains(*c) && cursor.within.is_none());
    let mut seen = HashSet::new();
    let fitting = items.into_iter().filter_map(|item| with_sigil(item, sigil));
    let placed = fitting.filter(|item| seen.insert((item.label.clone(), item.detail.clone()))).enumerate();
    let placed = placed.map(|(rank, mut item)| {
        let text = item.insert_text.take().unwrap_or_else(|| item.label.clone());
        let text_edit = Some(CompletionTextEdit::Edit(TextEdit::new(range, text)));
        CompletionItem { text_edit, sort_text: Some(format!("{rank:06}")), ..item }
    });
    Some(placed.collect())
}

/// Keeps what can start with the sigil typed, and lets a column be found with or without its backtick.
fn with_sigil(item: CompletionItem, sigil: Option<char>) -> Option<CompletionItem> {
    let bare = item.label.trim_matches('`');
    match (sigil, item.kind == Some(CompletionItemKind::FIELD)) {
        (None, true) => Some(CompletionItem { filter_text: Some(bare.to_owned()), ..item }),
        (Some('`'), true) => Some(CompletionItem { filter_text: Some(format!("`{bare}`")), ..item }),
        _ => sigil.is_none_or(|sigil| item.label.starts_with(sigil)).then_some(item),
    }
}

fn item(label: impl Into<String>, kind: CompletionItemKind, detail: Option<String>, doc: &str) -> CompletionItem {
    let documentation = (!doc.is_empty()).then(|| documentation(doc.to_owned()));
    CompletionItem { label: label.into(), kind: Some(kind), detail, documentation, ..Default::default() }
}

impl Offers<'_> {
    fn gather(&mut self, text: &str) -> Option<()> {
        let (reading, at) = (self.reading, self.at);
        let entry = reading.entry(at)?;
        let before = at.checked_sub(1).map_or("", |before| reading.marks[before].text);
        match reading.roles[at] {
            Role::Error if before == "}" && !reading.marks[at].starts_line => {
                self.keywords(|keyword| keyword.word == "else")
            }
            Role::Error if before == "else" => self.keywords(|keyword| keyword.word == "when"),
            Role::Error if at > entry.marks.start => {
                self.errors();
                self.openers(Place::Choice);
            }
            Role::Error => {
                self.errors();
                self.openers(entry.place);
                // A branch may start with its weight.
                if entry.place == Place::Choice {
                    self.variables();
                }
            }
            Role::Other if entry.place == Place::Prepare && at > entry.marks.start => {
                self.keywords(|keyword| keyword.opens == [Place::Prepare])
            }
            Role::Other => self.openers(entry.place),
            Role::Column if entry.place == Place::Schema && at == entry.marks.start => self.undeclared_columns(),
            Role::Type => self.types(entry.place),
            Role::Setting => self.settings(),
            Role::Argument => self.argument_names(""),
            Role::Statement => self.statements(),
            Role::Method(sort) => self.methods(sort),
            Role::Compared => self.preparations(),
            Role::Column | Role::Function => self.within_entry(text)?,
            Role::Keyword | Role::Label | Role::Def | Role::Recipe | Role::Variable | Role::Context => {}
        }
        Some(())
    }

    /// Offers what the grammar lets follow the words before the cursor.
    fn within_entry(&mut self, text: &str) -> Option<()> {
        let (reading, at) = (self.reading, self.at);
        let (entry, before) = (reading.entry(at)?, reading.marks[at.checked_sub(1)?].text);
        let (opener, keyword_before) = (reading.opener(entry), reading.keyword_before(at));
        if matches!(keyword_before, Some("param" | "let"))
            || (opener == Some("def") && matches!(before, "(" | "," | "on"))
        {
            return None;
        }
        let last_else = (entry.marks.start..at).rfind(|&mark| reading.marks[mark].text == "else");
        let (start, place) = last_else.map_or((entry.marks.start, entry.place), |mark| (mark + 1, Place::Block));
        let mut so_far = text[reading.marks[start].start..reading.marks[at].start].to_owned();
        if reading.call_around(at).is_some_and(|call| call.current_start == at) {
            self.argument_names(": ");
            // Any word can name an argument, so the grammar is asked about one that has no name.
            so_far.push('(');
        }
        let is_sound = at - start <= MOST_MARKS && can_begin(place, so_far.trim_end());
        let fits = |word: &str| is_sound && can_begin(place, &format!("{so_far} {word}"));
        let takes_name = !is_sound || fits(&STAND_IN.to_string());
        let takes_value = !is_sound || fits("@time");
        // Of all the values in these blocks, only that of `require` may differ from row to row.
        let is_requirement = (start..at).any(|mark| reading.keyword_before(mark + 1) == Some("require"));
        let is_constant = matches!(opener, Some("param" | "set" | "span"))
            || takes_value && matches!(place, Place::Prepare | Place::Experiment) && !is_requirement;
        if takes_name && !is_constant && opener != Some("expect") {
            self.columns();
        }
        if !is_sound || fits("$x") {
            self.variables();
        }
        match opener {
            Some("expect") if takes_value => self.count(),
            _ if takes_value && !is_constant => self.context_and_functions(),
            _ => {}
        }
        // Where any name fits, so does a keyword that is not reserved, but as a column.
        let is_keyword_here = |keyword: &Keyword| {
            let follows = keyword.follows.is_some() && keyword.follows == keyword_before;
            follows || !takes_name || RESERVED.contains(&keyword.word)
        };
        self.keywords(|keyword| is_keyword_here(keyword) && fits(keyword.word));
        Some(())
    }
}
