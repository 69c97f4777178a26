//! The statements and expressions of a checked scenario.

use super::{Signature, Traits};
use crate::compiler::diagnostic::Span;
use crate::compiler::syntax::ast::Operator;
use crate::data::number::{Exact, LARGEST_EXACT};
use crate::data::table::{Column, NULL, Type, Word, bits, float};
use crate::runtime::Texts;

#[derive(Clone, Debug)]
pub struct Rule {
    pub name: String,
    pub error: &'static str,
}

pub struct Stream {
    pub name: String,
    pub takes: StreamInput,
    pub body: Vec<Statement>,
}

pub enum StreamInput {
    All,
    When(Expr),
    Otherwise,
}

pub struct Statement {
    pub name: String,
    pub guard: Option<Guard>,
    pub kind: StatementKind,
}

impl Statement {
    pub fn guards_each_column(&self) -> bool {
        match &self.kind {
            StatementKind::Cells { parts, .. } => parts.iter().any(|part| part.guard.is_some()),
            StatementKind::Calls { parts, .. } => parts.iter().any(|part| part.guard.is_some()),
            _ => false,
        }
    }
}

pub enum StatementKind {
    Let {
        local: usize,
        value: Expr,
    },
    /// Also a call of a def, whose body starts with a `let` for each argument.
    Block {
        body: Vec<Statement>,
        otherwise: Option<Box<Statement>>,
    },
    Choice {
        site: String,
        branches: Vec<(Expr, Statement)>,
    },
    /// An error on the whole tuple.
    Tuple {
        rule: usize,
        call: Call,
    },
    /// An error that takes all its columns at once.
    Joint {
        rule: usize,
        call: Call,
        columns: Vec<usize>,
        pick: Option<Pick>,
    },
    /// An error on each column by itself.
    Cells {
        rule: usize,
        parts: Vec<Part<Call>>,
        pick: Option<Pick>,
    },
    /// A def that is called for each column by itself.
    Calls {
        parts: Vec<Part<Vec<Statement>>>,
        pick: Option<Pick>,
    },
}

/// What a statement does to one of its columns. It has a guard of its own under `each`.
pub struct Part<T> {
    pub column: usize,
    pub guard: Option<Guard>,
    pub effect: T,
}

/// `any least to most of`.
pub struct Pick {
    pub least: Expr,
    pub most: Option<Expr>,
    pub site: String,
}

pub struct Guard {
    pub condition: Expr,
    pub episode: Option<Episode>,
}

pub enum Episode {
    For(Expr),
    Rows(Expr),
    Until(Expr),
}

#[derive(Clone, Debug)]
pub struct Call {
    pub builtin: Signature,
    /// In the order of the parameters; `None` for one that was left out and has no default value.
    pub arguments: Vec<Option<Expr>>,
    /// Names the call's draws, but for the stream.
    pub site: String,
    pub span: Span,
}

impl Call {
    pub fn argument(&self, index: usize) -> Option<&Expr> {
        self.arguments.get(index)?.as_ref()
    }

    pub fn constant(&self, index: usize) -> Option<&Constant> {
        self.argument(index)?.constant()
    }

    pub fn constant_word(&self, index: usize) -> Option<Word> {
        self.argument(index)?.constant_word()
    }
}

#[derive(Clone, Debug)]
pub struct Expr {
    pub kind: ExprKind,
    /// Of a list, the type of its items.
    pub ty: Type,
    pub traits: Traits,
    pub span: Span,
    /// All digits of a constant that its float may have rounded.
    pub digits: Option<Exact>,
}

#[derive(Clone, Debug)]
pub enum ExprKind {
    Constant(Constant),
    Column(usize),
    Local(usize),
    Context(Context),
    Call(Box<Call>),
    /// To this expression's type.
    Convert(Box<Expr>),
    Negate(Box<Expr>),
    Not(Box<Expr>),
    IsNull(Box<Expr>),
    /// The operands of a comparison have one type, like those of the next two.
    Binary(Operator, Box<[Expr; 2]>),
    Between(Box<[Expr; 3]>),
    In(Box<Expr>, Vec<Expr>),
    /// Only as an argument, like the next.
    List(Vec<Expr>),
    Statement(String),
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Constant {
    Word(Word),
    Text(String),
}

impl Constant {
    /// A value apart from its batch. Equal floats give equal constants.
    pub fn of(ty: Type, word: Word, texts: &Texts) -> Self {
        match ty {
            Type::Text if word != NULL => Self::Text(texts.string(word)),
            Type::Float => Self::Word(bits(float(word) + 0.0)),
            _ => Self::Word(word),
        }
    }

    pub fn word(&self, texts: &mut Texts) -> Word {
        match self {
            Self::Word(word) => *word,
            Self::Text(text) => texts.add(text),
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Context {
    Time,
    Id,
    Stream,
    Start,
    End,
    Progress,
    Elapsed,
    ElapsedRows,
    Row,
}

impl Context {
    pub fn name(self) -> &'static str {
        match self {
            Context::Time => "@time",
            Context::Id => "@id",
            Context::Stream => "@stream",
            Context::Start => "@start",
            Context::End => "@end",
            Context::Progress => "@progress",
            Context::Elapsed => "@elapsed",
            Context::ElapsedRows => "@elapsed_rows",
            Context::Row => "@row",
        }
    }
}

impl ExprKind {
    fn operands(&self) -> Vec<&Expr> {
        match self {
            ExprKind::Call(call) => call.arguments.iter().flatten().collect(),
            ExprKind::Convert(x) | ExprKind::Negate(x) | ExprKind::Not(x) | ExprKind::IsNull(x) => vec![x],
            ExprKind::Binary(_, operands) => operands.iter().collect(),
            ExprKind::Between(operands) => operands.iter().collect(),
            ExprKind::In(value, items) => items.iter().chain([&**value]).collect(),
            ExprKind::List(items) => items.iter().collect(),
            _ => Vec::new(),
        }
    }
}

impl Expr {
    pub fn new(kind: ExprKind, ty: Type, span: Span) -> Self {
        let traits = kind.operands().iter().fold(Traits::empty(), |traits, operand| traits.union(operand.traits));
        Self { kind, ty, traits, span, digits: None }
    }

    /// Visits it and all that is in it.
    pub fn walk(&self, visit: &mut impl FnMut(&ExprKind)) {
        visit(&self.kind);
        self.kind.operands().iter().for_each(|operand| operand.walk(visit));
    }

    /// The columns that it reads.
    pub fn columns(&self) -> Vec<usize> {
        match self.kind {
            ExprKind::Column(column) => vec![column],
            _ => self.kind.operands().into_iter().flat_map(Self::columns).collect(),
        }
    }

    pub fn word(ty: Type, word: Word, span: Span) -> Self {
        Self::new(ExprKind::Constant(Constant::Word(word)), ty, span)
    }

    pub fn null(ty: Type, span: Span) -> Self {
        Self::word(ty, ty.null(), span)
    }

    pub fn with(mut self, traits: Traits) -> Self {
        self.traits = self.traits.union(traits);
        self
    }

    pub fn constant(&self) -> Option<&Constant> {
        match &self.kind {
            ExprKind::Constant(constant) => Some(constant),
            _ => None,
        }
    }

    /// The value of a constant that is neither text nor null.
    pub fn constant_word(&self) -> Option<Word> {
        match self.constant()? {
            Constant::Word(word) if !self.ty.is_null(*word) => Some(*word),
            _ => None,
        }
    }

    /// Like [`Expr::constant_word`], as a float.
    pub fn constant_number(&self) -> Option<f64> {
        self.constant_word().map(|word| if self.ty == Type::Float { float(word) } else { word as f64 })
    }

    /// A constant number that `column` holds with more digits than a float does.
    pub fn long_constant(&self, column: &Column) -> Option<Exact> {
        let int = self.constant_word().filter(|int| self.ty == Type::Int && int.unsigned_abs() >= LARGEST_EXACT);
        let is_held = |exact: &Exact| column.has_wide_decimals() || exact.decimals() == 0;
        int.map(Exact::from)
            .or(self.digits)
            .filter(|exact| column.ty == Type::Float && column.may_round() && is_held(exact))
    }

    pub fn items(&self) -> Option<&[Expr]> {
        match &self.kind {
            ExprKind::List(items) => Some(items),
            _ => None,
        }
    }
}
