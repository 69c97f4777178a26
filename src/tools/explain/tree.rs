//! The statements as a tree, under the names that the log uses, with defs expanded.

use crate::compiler::diagnostic::Sources;
use crate::compiler::program::{Expr, Program, Statement, StatementKind, Stream, StreamInput};
use crate::compiler::syntax::{TokenKind, column_source, tokens};
use crate::data::table::Type;
use crate::data::text::{listing, printable};

struct Node {
    name: String,
    text: String,
    children: Vec<Node>,
}

/// For each statement, its name behind the tree's lines, and what it does.
pub fn rows(program: &Program, sources: &Sources) -> Vec<(String, String)> {
    let tree = Tree { program, sources };
    let mut nodes = tree.statements(&program.before_split, "");
    if !program.streams.is_empty() {
        let children = program.streams.iter().map(|stream| tree.stream(stream)).collect();
        nodes.push(Node { name: "split".to_owned(), text: String::new(), children });
    }
    nodes.extend(tree.statements(&program.after_split, ""));
    let mut rows = Vec::new();
    nodes.into_iter().for_each(|node| node.draw("", "", &mut rows));
    rows
}

impl Node {
    /// `twig` goes before its own line, and `stem` before those of its children.
    fn draw(self, twig: &str, stem: &str, rows: &mut Vec<(String, String)>) {
        rows.push((format!("{twig}{}", printable(&self.name)), self.text));
        let count = self.children.len();
        for (index, child) in self.children.into_iter().enumerate() {
            let (twig, below) = if index + 1 == count { ("└─ ", "   ") } else { ("├─ ", "│  ") };
            child.draw(&format!("{stem}{twig}"), &format!("{stem}{below}"), rows);
        }
    }

    fn after(self, words: &str) -> Self {
        Self { text: format!("{words} {}", self.text), ..self }
    }
}

struct Tree<'a> {
    program: &'a Program,
    sources: &'a Sources,
}

impl Tree<'_> {
    /// The statements that compute a def's arguments have the name of the call, whose line already shows them.
    fn statements(&self, statements: &[Statement], around: &str) -> Vec<Node> {
        let written = statements.iter().filter(|statement| statement.name != around);
        written.map(|statement| self.statement(statement)).collect()
    }

    fn stream(&self, stream: &Stream) -> Node {
        let text = match &stream.takes {
            StreamInput::All => "stream".to_owned(),
            StreamInput::When(condition) => format!("stream when {}", one_line(self.sources.text(condition.span))),
            StreamInput::Otherwise => "stream otherwise".to_owned(),
        };
        Node { name: stream.name.clone(), text, children: self.statements(&stream.body, "") }
    }

    fn statement(&self, statement: &Statement) -> Node {
        let name = statement.name.as_str();
        let span = self.program.written_at[name];
        let (columns, children) = match &statement.kind {
            StatementKind::Let { .. } | StatementKind::Tuple { .. } => (Vec::new(), Vec::new()),
            StatementKind::Joint { columns, .. } => (columns.clone(), Vec::new()),
            StatementKind::Cells { parts, .. } => (parts.iter().map(|part| part.column).collect(), Vec::new()),
            StatementKind::Calls { parts, .. } => {
                (Vec::new(), parts.iter().flat_map(|part| self.statements(&part.effect, name)).collect())
            }
            StatementKind::Block { body, otherwise } => {
                let otherwise = otherwise.iter().map(|otherwise| self.statement(otherwise).after("else"));
                (Vec::new(), self.statements(body, name).into_iter().chain(otherwise).collect())
            }
            StatementKind::Choice { branches, .. } => {
                let branch = |(weight, branch): &(Expr, Statement)| {
                    let is_written = weight.span != self.program.written_at[&branch.name];
                    let weight = if is_written { one_line(self.sources.text(weight.span)) } else { "1".to_owned() };
                    self.statement(branch).after(&format!("{weight} =>"))
                };
                (Vec::new(), branches.iter().map(branch).collect())
            }
        };
        let heading = heading(self.sources.text(span));
        Node { name: name.to_owned(), text: self.with_columns(heading, &columns), children }
    }

    /// Names the columns where the rule does not: it says `all`, or `$columns`.
    fn with_columns(&self, heading: String, columns: &[usize]) -> String {
        let columns = || columns.iter().map(|&column| &self.program.columns[column]);
        let names = || columns().map(|column| printable(&column_source(&column.name)));
        let words: Vec<&str> = tokens(&heading).into_iter().map(|token| &heading[token.span]).collect();
        let targets = || words.iter().skip_while(|&&word| word != "on").take_while(|&&word| word != "when");
        let is_vague = targets().any(|&word| word == "all" || word.starts_with('$'));
        let are_known = columns().next().is_some() && columns().all(|column| column.ty != Type::Unknown);
        if is_vague && are_known { format!("{heading}  → {}", listing(names(), "and")) } else { heading }
    }
}

/// A statement without its name and its body.
pub fn heading(statement: &str) -> String {
    let tokens = tokens(statement);
    let second = tokens.iter().filter(|token| !is_blank(token.kind)).nth(1);
    let start = second.filter(|token| token.kind == TokenKind::Colon).map_or(0, |colon| colon.span.end);
    let brace = tokens.iter().find(|token| token.kind == TokenKind::OpenBrace);
    one_line(&statement[start..brace.map_or(statement.len(), |brace| brace.span.start)])
}

/// Without comments, line breaks or the commas that come with them.
pub fn one_line(source: &str) -> String {
    let (mut line, mut follows_blank) = (String::new(), false);
    for token in tokens(source) {
        if is_blank(token.kind) {
            follows_blank = true;
            continue;
        }
        if matches!(token.kind, TokenKind::CloseParen | TokenKind::CloseBracket) {
            line.truncate(line.trim_end_matches(',').len());
        } else if follows_blank && !line.is_empty() && !line.ends_with(['(', '[']) {
            line.push(' ');
        }
        line += &printable(&source[token.span]);
        follows_blank = false;
    }
    line
}

fn is_blank(kind: TokenKind) -> bool {
    matches!(kind, TokenKind::Space | TokenKind::Newline | TokenKind::Comment)
}
