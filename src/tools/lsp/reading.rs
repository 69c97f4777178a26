//! What each word of a text is, going by its neighbours. This works on any text, however broken.

use std::ops::Range;

use super::analysis::OWN;
use crate::compiler::builtins;
use crate::compiler::check::methods::Sort;
use crate::compiler::program::Takes;
use crate::compiler::syntax::outline::{Mark, Outline};
use crate::compiler::syntax::{Place, TokenKind as Kind, keywords};

/// The function that only an expectation has.
pub const COUNT: &str = "count";

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    Keyword,
    /// Where a statement or a stream gets its name.
    Label,
    /// Where that name is used.
    Statement,
    /// The built-in or def that a rule starts with.
    Error,
    Function,
    /// Where a def gets its name.
    Def,
    /// A detector, a repair or a model.
    Method(Sort),
    /// Where a `prepare` or `experiment` block gets its name.
    Recipe,
    /// Where `compare` uses that name.
    Compared,
    Argument,
    Column,
    Type,
    Setting,
    Variable,
    Context,
    Other,
}

/// A declaration, a statement, or a line of some other body.
pub struct Entry {
    pub marks: Range<usize>,
    pub place: Place,
    /// The marks of the file or body that holds it.
    pub siblings: Range<usize>,
    pub parent: Option<usize>,
}

pub struct Reading<'a> {
    pub marks: Vec<Mark<'a>>,
    /// For each mark.
    pub roles: Vec<Role>,
    /// An entry comes after its parent, and after its earlier siblings.
    pub entries: Vec<Entry>,
    /// For each mark, the innermost entry that it is in.
    entry_of: Vec<Option<usize>>,
}

impl<'a> Reading<'a> {
    pub fn new(text: &'a str) -> Self {
        let outline = Outline::new(text, OWN);
        let count = outline.marks.len();
        let (mut roles, mut entries, mut entry_of) = (vec![Role::Other; count], Vec::new(), vec![None; count]);
        let mut bodies = std::collections::VecDeque::from([(outline.all(), Place::File, None)]);
        while let Some((siblings, place, parent)) = bodies.pop_front() {
            for marks in outline.entries(siblings.clone(), place == Place::Schema) {
                let surface: Vec<usize> = outline.surface(marks.clone()).collect();
                let mut walk = Walk::new(surface.iter().map(|&at| &outline.marks[at]).collect(), place);
                for (index, &at) in surface.iter().enumerate() {
                    (roles[at], entry_of[at]) = (walk.step(index), Some(entries.len()));
                    if outline.marks[at].kind == Kind::OpenBrace {
                        bodies.push_back((outline.body(at), walk.body, Some(entries.len())));
                    }
                }
                entries.push(Entry { marks, place, siblings: siblings.clone(), parent });
            }
        }
        Self { marks: outline.marks, roles, entries, entry_of }
    }

    /// The name or literal that a cursor at `offset` touches.
    pub fn mark_at(&self, offset: usize) -> Option<usize> {
        let after = self.marks.partition_point(|mark| mark.start <= offset);
        let is_touched = |mark: &Mark| mark.end() >= offset && (mark.kind == Kind::Reserved || mark.ends_value());
        (after.saturating_sub(2)..after).rfind(|&at| is_touched(&self.marks[at]) && !self.marks[at].closes())
    }

    pub fn entry(&self, at: usize) -> Option<&Entry> {
        Some(&self.entries[self.entry_of[at]?])
    }

    pub fn bytes(&self, marks: Range<usize>) -> Range<usize> {
        self.marks[marks.start].start..self.marks[marks.end - 1].end()
    }

    /// The keyword right before a mark, in the same entry.
    pub fn keyword_before(&self, at: usize) -> Option<&'a str> {
        let before = at.checked_sub(1).filter(|&before| self.entry_of[before] == self.entry_of[at])?;
        (self.roles[before] == Role::Keyword).then_some(self.marks[before].text)
    }

    /// The keyword that an entry starts with.
    pub fn opener(&self, entry: &Entry) -> Option<&'a str> {
        (self.roles[entry.marks.start] == Role::Keyword).then_some(self.marks[entry.marks.start].text)
    }

    /// Where each `prepare` block gets its name.
    pub fn preparations(&self) -> impl Iterator<Item = usize> {
        self.all(Role::Recipe).filter(|&mark| self.keyword_before(mark) == Some("prepare"))
    }

    /// Whether arguments may follow the name at a mark.
    pub fn is_callee(&self, at: usize) -> bool {
        let role = self.roles[at];
        matches!(role, Role::Error | Role::Function | Role::Method(_))
            || role == Role::Keyword && Sort::Step.members().any(|step| step.name == self.marks[at].text)
    }

    pub fn all(&self, role: Role) -> impl Iterator<Item = usize> {
        (0..self.marks.len()).filter(move |&at| self.roles[at] == role)
    }

    /// A word without its backticks.
    pub fn name(&self, at: usize) -> String {
        match &self.marks[at] {
            Mark { kind: Kind::Quoted, text, .. } => crate::compiler::syntax::column_name(text),
            mark => mark.text.to_owned(),
        }
    }
}

/// Goes through one entry, leaving out its bodies.
struct Walk<'m> {
    marks: Vec<&'m Mark<'m>>,
    place: Place,
    /// Whether an entry or a statement starts at the next mark.
    at_head: bool,
    depth: usize,
    last_role: Role,
    /// The latest keyword outside of brackets, and whether a `[` followed it.
    governing: (&'m str, bool),
    /// What the next braces hold.
    body: Place,
}

impl<'m> Walk<'m> {
    fn new(marks: Vec<&'m Mark<'m>>, place: Place) -> Self {
        let has_weight = place == Place::Choice && marks.iter().any(|mark| mark.kind == Kind::Arrow);
        Self {
            marks,
            place,
            at_head: !has_weight,
            depth: 0,
            last_role: Role::Other,
            governing: ("", false),
            body: Place::Block,
        }
    }

    fn step(&mut self, at: usize) -> Role {
        let (mark, role) = (self.marks[at], self.role(at));
        self.depth = (self.depth + usize::from(mark.opens())).saturating_sub(usize::from(mark.closes()));
        if role == Role::Keyword && self.depth == 0 {
            self.governing = (mark.text, self.marks.get(at + 1).is_some_and(|next| next.text == "["));
        }
        if role == Role::Keyword {
            self.body = keywords::find(mark.text).and_then(|keyword| keyword.body).unwrap_or(self.body);
        }
        let ends_label = mark.kind == Kind::Colon && self.last_role == Role::Label;
        self.at_head = ends_label || mark.kind == Kind::Arrow || mark.text == "else";
        if self.at_head && self.place == Place::File {
            self.place = Place::Block;
        }
        self.last_role = role;
        role
    }

    fn role(&self, at: usize) -> Role {
        let mark = self.marks[at];
        let before = |count| at.checked_sub(count).map_or("", |at| self.marks[at].text);
        let next = self.marks.get(at + 1).map_or("", |next| next.text);
        let last_keyword = Some(before(1)).filter(|_| self.last_role == Role::Keyword);
        let is_after_value = self.last_role != Role::Keyword && at > 0 && self.marks[at - 1].ends_value();
        let is_item = self.governing.1 && self.depth == 1 && matches!(before(1), "[" | ",");
        let method = sort_after(self.governing.0).filter(|_| is_item || last_keyword.is_some() && self.depth == 0);
        match mark.kind {
            Kind::Variable => Role::Variable,
            Kind::Context => Role::Context,
            Kind::Word | Kind::Reserved if self.depth > 0 && next == ":" => Role::Argument,
            Kind::Reserved => Role::Keyword,
            Kind::Word | Kind::Quoted if before(1) == "(" && takes_statement(before(2)) => Role::Statement,
            Kind::Quoted => Role::Column,
            Kind::Word if self.at_head => self.head(at, next),
            Kind::Word if before(1) == ":" && (self.place == Place::Schema || before(2).starts_with('$')) => Role::Type,
            Kind::Word => method.map(Role::Method).unwrap_or_else(|| match (last_keyword, keywords::find(mark.text)) {
                _ if self.governing.0 == "compare" && !is_after_value => Role::Compared,
                (Some("def"), _) => Role::Def,
                (Some("prepare" | "experiment"), _) => Role::Recipe,
                (Some("all" | "numeric" | "text"), _) if matches!(mark.text, "repair" | "with") => Role::Keyword,
                (Some("stream"), _) => Role::Label,
                (Some(_), Some(keyword)) if keyword.follows == last_keyword => Role::Keyword,
                (None, Some(_)) if is_after_value => Role::Keyword,
                _ if next == "(" => Role::Function,
                _ => Role::Column,
            }),
            _ => Role::Other,
        }
    }

    fn head(&self, at: usize, next: &str) -> Role {
        let mark = self.marks[at];
        let opens = keywords::find(mark.text).is_some_and(|keyword| keyword.opens.contains(&self.place));
        // A def may be called `time`, and `time (a + b)` is a declaration.
        let is_called = matches!(next, "on" | "when") || (next == "(" && self.marks[at + 1].start == mark.end());
        let is_bare = next.is_empty() && matches!(mark.text, "prepare" | "experiment");
        match self.place {
            Place::Schema => Role::Column,
            Place::Input => Role::Setting,
            Place::File | Place::Block | Place::Choice | Place::Prepare if next == ":" => Role::Label,
            Place::File | Place::Block | Place::Choice if is_called || is_bare || !opens => Role::Error,
            _ if opens => Role::Keyword,
            _ => Role::Other,
        }
    }
}

fn sort_after(keyword: &str) -> Option<Sort> {
    match keyword {
        "detect" => Some(Sort::Detector),
        "repair" | "fill" => Some(Sort::Repair),
        "with" => Some(Sort::Model),
        _ => None,
    }
}

pub fn takes_statement(function: &str) -> bool {
    let first = || builtins::functions().find(|builtin| builtin.name == function)?.signature().parameter(0);
    function == COUNT || first().is_some_and(|parameter| parameter.takes == Takes::Statement)
}
