//! A scenario as it was written. Nothing here knows columns, types or built-ins.

mod recipe;

pub use recipe::*;

use crate::compiler::diagnostic::Span;

#[derive(Clone, Debug, PartialEq)]
pub struct Spanned<T> {
    pub value: T,
    pub span: Span,
}

/// A word without its `$`, `@` or backticks, or a string without its quotes; the span includes them.
pub type Name = Spanned<String>;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct File {
    pub items: Vec<Spanned<Item>>,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Item {
    Seed(u64),
    Param { name: Name, default: Expr },
    Schema(Vec<SchemaEntry>),
    Input(Vec<InputEntry>),
    Time(Expr),
    Zone(Name),
    Key(Vec<Name>),
    Id(Name),
    Span { start: Expr, end: Expr },
    Order(Order),
    Import(Name),
    Def(Def),
    Test(Test),
    Split(Vec<Stream>),
    Prepare(Prepare),
    Experiment(Experiment),
    Statement(Statement),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Order {
    Arrival,
    Time,
}

#[derive(Clone, Debug, PartialEq)]
pub struct SchemaEntry {
    pub column: Name,
    pub kind: TypeName,
}

/// Any word with an optional literal, such as `float(1)`; the checker knows which are types.
#[derive(Clone, Debug, PartialEq)]
pub struct TypeName {
    pub name: Name,
    pub argument: Option<Expr>,
    pub span: Span,
}

/// Any word with one or more literals, such as `nulls "NA", "-200"`.
#[derive(Clone, Debug, PartialEq)]
pub struct InputEntry {
    pub setting: Name,
    pub values: Vec<Expr>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Def {
    pub name: Name,
    pub parameters: Vec<DefParameter>,
    /// The name after `on`.
    pub columns: Option<Name>,
    pub body: Vec<Statement>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct DefParameter {
    pub name: Name,
    pub kind: TypeName,
    pub default: Option<Expr>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Test {
    pub title: Name,
    pub steps: Vec<Spanned<TestStep>>,
}

#[derive(Clone, Debug, PartialEq)]
pub enum TestStep {
    /// `data "path"`.
    DataFile(Name),
    /// `data """…"""`.
    DataInline(Name),
    Seed(u64),
    Set {
        param: Name,
        value: Expr,
    },
    Expect(Expr),
    Snapshot,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Stream {
    pub name: Name,
    pub takes: Takes,
    pub body: Vec<Statement>,
    pub span: Span,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Takes {
    All,
    When(Expr),
    Otherwise,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Statement {
    pub name: Option<Name>,
    pub kind: StatementKind,
    pub span: Span,
}

#[derive(Clone, Debug, PartialEq)]
pub enum StatementKind {
    Rule(Rule),
    /// `otherwise` is the block after `else`.
    Block {
        guard: Option<Guard>,
        body: Vec<Statement>,
        otherwise: Option<Box<Statement>>,
    },
    Choice {
        guard: Option<Guard>,
        branches: Vec<Branch>,
    },
    Let {
        name: Name,
        value: Expr,
    },
}

/// A built-in error or a call of a def.
#[derive(Clone, Debug, PartialEq)]
pub struct Rule {
    pub error: Name,
    pub arguments: Vec<Argument>,
    pub targets: Option<Targets>,
    pub guard: Option<Guard>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Branch {
    pub weight: Option<Expr>,
    pub statement: Statement,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Argument {
    pub name: Option<Name>,
    pub value: Expr,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Targets {
    pub mode: Mode,
    pub columns: Columns,
    /// Everything after `on`.
    pub span: Span,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Mode {
    Together,
    Each,
    Any { least: Box<Expr>, most: Option<Box<Expr>> },
}

#[derive(Clone, Debug, PartialEq)]
pub enum Columns {
    Listed(Vec<ColumnName>),
    All { only: Option<Family>, except: Vec<ColumnName> },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Family {
    Numeric,
    Text,
}

#[derive(Clone, Debug, PartialEq)]
pub enum ColumnName {
    Written(Name),
    Variable(Name),
}

#[derive(Clone, Debug, PartialEq)]
pub struct Guard {
    pub condition: Expr,
    pub episode: Option<Episode>,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Episode {
    For(Expr),
    Rows(Expr),
    Until(Expr),
}

/// Parentheses leave no node, but an expression's span includes those around it.
pub type Expr = Spanned<ExprKind>;

impl Expr {
    pub fn literal(&self) -> Option<&Literal> {
        match &self.value {
            ExprKind::Literal(literal) => Some(literal),
            _ => None,
        }
    }
}

#[derive(Clone, Debug, PartialEq)]
pub enum ExprKind {
    Literal(Literal),
    List(Vec<Expr>),
    Column(String),
    /// `$name`.
    Variable(String),
    /// `@name`.
    Context(String),
    Call {
        function: Name,
        arguments: Vec<Argument>,
    },
    Negate(Box<Expr>),
    Not(Box<Expr>),
    Binary {
        operator: Spanned<Operator>,
        left: Box<Expr>,
        right: Box<Expr>,
    },
    Between {
        negated: bool,
        value: Box<Expr>,
        low: Box<Expr>,
        high: Box<Expr>,
    },
    In {
        negated: bool,
        value: Box<Expr>,
        list: Box<Expr>,
    },
    IsNull {
        negated: bool,
        value: Box<Expr>,
    },
}

impl ExprKind {
    /// The expressions right inside it.
    pub fn operands(&self) -> Vec<&Expr> {
        match self {
            ExprKind::Literal(_) | ExprKind::Column(_) | ExprKind::Variable(_) | ExprKind::Context(_) => Vec::new(),
            ExprKind::List(items) => items.iter().collect(),
            ExprKind::Call { arguments, .. } => arguments.iter().map(|argument| &argument.value).collect(),
            ExprKind::Negate(value) | ExprKind::Not(value) | ExprKind::IsNull { value, .. } => vec![value],
            ExprKind::Binary { left, right, .. } => vec![left, right],
            ExprKind::Between { value, low, high, .. } => vec![value, low, high],
            ExprKind::In { value, list, .. } => vec![value, list],
        }
    }

    pub fn operands_mut(&mut self) -> Vec<&mut Expr> {
        match self {
            ExprKind::Literal(_) | ExprKind::Column(_) | ExprKind::Variable(_) | ExprKind::Context(_) => Vec::new(),
            ExprKind::List(items) => items.iter_mut().collect(),
            ExprKind::Call { arguments, .. } => arguments.iter_mut().map(|argument| &mut argument.value).collect(),
            ExprKind::Negate(value) | ExprKind::Not(value) | ExprKind::IsNull { value, .. } => vec![value],
            ExprKind::Binary { left, right, .. } => vec![left, right],
            ExprKind::Between { value, low, high, .. } => vec![value, low, high],
            ExprKind::In { value, list, .. } => vec![value, list],
        }
    }
}

#[derive(Clone, Debug, PartialEq)]
pub enum Literal {
    Null,
    Bool(bool),
    /// Never negative: a minus sign is an operator.
    Int(i64),
    /// Also `pi` and percentages. Always finite.
    Float(f64),
    Text(String),
    /// Microseconds.
    Duration(i64),
    /// Microseconds since midnight.
    Clock(i64),
    /// The wall clock in microseconds since 1970, and the written offset from UTC in seconds.
    Time {
        wall: i64,
        offset: Option<i32>,
    },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Operator {
    Or,
    And,
    Equal,
    NotEqual,
    Less,
    LessOrEqual,
    Greater,
    GreaterOrEqual,
    Add,
    Subtract,
    Multiply,
    Divide,
}

impl Operator {
    pub fn is_arithmetic(self) -> bool {
        matches!(self, Operator::Add | Operator::Subtract | Operator::Multiply | Operator::Divide)
    }
}
