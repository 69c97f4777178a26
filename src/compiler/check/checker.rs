//! The state of one check. Its methods are spread over this folder by topic.
//!
//! A fault never stops the check: what could not be checked gets the type `Unknown`, which fits everywhere, so that
//! one run reports every independent fault and none that follows from another.

use std::collections::{BTreeSet, HashMap, HashSet};

use super::columns::Columns;
use super::name_table::Names;
use super::{Declarations, Environment, Modules};
use crate::compiler::diagnostic::{Code, Diagnostic, FileId, Sources, Span};
use crate::compiler::program::{Expr, Rule, Traits};
use crate::data::table::{Column, Type, Word};
use crate::data::time::Zone;

pub(super) struct Checker<'a> {
    pub modules: &'a Modules,
    pub declarations: &'a Declarations,
    pub environment: Environment<'a>,
    pub sources: Sources,
    pub diagnostics: Vec<Diagnostic>,
    reported: HashSet<(&'static str, Span, Option<Span>)>,
    pub columns: Columns,
    /// As declared, or else the event time's own.
    pub zone: Zone,
    /// The types that the scenario implies for columns whose sample is all nulls.
    pub wanted_types: HashMap<usize, Type>,
    pub key: Vec<usize>,
    pub id: Option<usize>,
    pub needs: Needs,
    pub names: Names,
    pub rules: Vec<Rule>,
    pub params: HashMap<FileId, Scope>,
    /// The innermost is last.
    pub scopes: Vec<Scope>,
    pub variables: HashMap<Span, String>,
    pub draws: BTreeSet<(String, String)>,
    pub locals: usize,
    pub here: Position,
    /// The defs that are being expanded, by the span of their name, each with the span of its call.
    pub calls: Vec<(Span, Span)>,
    pub called: HashSet<Span>,
    pub size: Expansion,
}

pub(super) type Scope = HashMap<String, Binding>;

#[derive(Clone)]
pub(super) enum Binding {
    /// A constant, a list of them, or a local.
    Value(Expr),
    Columns(Vec<usize>),
}

/// Where the expression in hand stands.
#[derive(Clone, Default)]
pub(super) struct Position {
    pub statement: String,
    /// Which part of the statement it is, and how many calls in that part have drawn so far.
    pub place: String,
    pub draws: usize,
    /// The column whose draws these are.
    pub column: Option<usize>,
    /// What `@value` stands for.
    pub value: Option<usize>,
    pub has_elapsed: bool,
}

#[derive(Default)]
pub(super) struct Needs {
    pub time: EventTime,
    pub has_span: bool,
    pub traits: Traits,
    pub first_reordering: Option<Span>,
    pub watched: HashMap<String, Option<Word>>,
    pub latest: Vec<usize>,
}

#[derive(Default)]
pub(super) enum EventTime {
    /// Nothing is known of the input, or the declaration itself is being checked.
    #[default]
    Assumed,
    Declared(Expr),
    /// `time null`, at this place.
    Denied(Span),
    /// The columns of type `time`, of which there should be one.
    Candidates(Vec<usize>),
}

#[derive(Default)]
pub(super) struct Expansion {
    pub statements: usize,
    pub targets: usize,
    pub depth: usize,
    pub exceeded: bool,
}

impl<'a> Checker<'a> {
    pub fn new(
        modules: &'a Modules,
        declarations: &'a Declarations,
        environment: Environment<'a>,
        columns: Option<Vec<Column>>,
    ) -> Self {
        Self {
            modules,
            declarations,
            environment,
            sources: modules.sources.clone(),
            diagnostics: Vec::new(),
            reported: HashSet::new(),
            columns: Columns::new(columns, declarations),
            zone: declarations.zone.clone(),
            wanted_types: HashMap::new(),
            key: Vec::new(),
            id: None,
            needs: Needs::default(),
            names: Names::default(),
            rules: Vec::new(),
            params: HashMap::new(),
            scopes: Vec::new(),
            variables: HashMap::new(),
            draws: BTreeSet::new(),
            locals: 0,
            here: Position::default(),
            calls: Vec::new(),
            called: HashSet::new(),
            size: Expansion::default(),
        }
    }

    /// Reports a fault once, however many columns or inner calls run into it, with the calls that led to it.
    pub fn report(&mut self, diagnostic: Diagnostic) {
        let outermost_call = self.calls.first().map(|&(_, call)| call);
        if self.reported.insert((diagnostic.code.id, diagnostic.span, outermost_call)) {
            let calls = self.calls.iter().filter(|(_, call)| *call != diagnostic.span);
            let related: Vec<_> =
                calls.map(|&(def, call)| (call, format!("in this call of `{}`", self.sources.text(def)))).collect();
            self.diagnostics
                .push(related.into_iter().fold(diagnostic, |fault, (call, note)| fault.related(call, note)));
        }
    }

    pub fn error(&mut self, code: &'static Code, span: Span, message: impl Into<String>) {
        self.report(Diagnostic::new(code, span, message));
    }

    /// Reports a fault, and gives the expression that stands in for the faulty one.
    pub fn fail(&mut self, diagnostic: Diagnostic) -> Expr {
        let stand_in = Expr::null(Type::Unknown, diagnostic.span);
        self.report(diagnostic);
        stand_in
    }

    /// A column with nothing but nulls in the sample has the type that the scenario implies.
    pub fn retyped_columns(&self) -> Vec<Column> {
        let mut retyped = self.columns.all.clone();
        self.wanted_types.iter().for_each(|(&column, &ty)| retyped[column] = retyped[column].retyped(ty));
        retyped
    }

    /// Starts another part of the statement in hand.
    pub fn enter(&mut self, place: &str) {
        (self.here.place, self.here.draws) = (place.to_owned(), 0);
    }

    /// The name of the next site that draws in the part in hand.
    pub fn site(&self) -> String {
        let Position { statement, place, draws, column, .. } = &self.here;
        format!("{statement}\0{place}\0{draws}\0{}", column.map_or("", |column| &self.columns[column].name))
    }

    /// Takes that site, for something that draws.
    pub fn next_site(&mut self) -> String {
        let site = self.site();
        self.draws.insert((self.here.statement.clone(), self.here.place.clone()));
        self.here.draws += 1;
        site
    }

    /// The token after `span`, if it is `wanted`. The tree has no place for punctuation and keywords.
    pub fn token_after(&self, span: Span, wanted: &str) -> Option<Span> {
        let text = &self.sources.get(span.file).text;
        let mut rest = text[span.end as usize..].trim_start();
        while rest.starts_with('#') {
            rest = rest.trim_start_matches(|c| !matches!(c, '\n' | '\r')).trim_start();
        }
        let start = (text.len() - rest.len()) as u32;
        rest.starts_with(wanted).then_some(Span { start, end: start + wanted.len() as u32, ..span })
    }

    pub fn scoped<T>(&mut self, check: impl FnOnce(&mut Self) -> T) -> T {
        self.scopes.push(Scope::new());
        let result = check(self);
        self.scopes.pop();
        result
    }

    /// Keeps a variable's type for editors. In a def, the first call decides.
    pub fn note_type(&mut self, name: Span, value: &Expr) {
        if value.ty != Type::Unknown {
            let list = if value.items().is_some() { "list of " } else { "" };
            self.variables.entry(name).or_insert_with(|| format!("{list}{}", value.ty));
        }
    }

    pub fn bind(&mut self, name: &str, binding: Binding) {
        self.scopes.last_mut().expect("a scope is open").insert(name.to_owned(), binding);
    }
}
