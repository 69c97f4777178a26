//! `prepare` and `experiment` blocks as they were written.

use super::{Argument, Expr, Name, Spanned, Targets};
use crate::compiler::diagnostic::Span;

#[derive(Clone, Debug, PartialEq)]
pub struct Prepare {
    pub name: Name,
    pub steps: Vec<Step>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Step {
    pub name: Option<Name>,
    pub kind: StepKind,
    pub span: Span,
}

#[derive(Clone, Debug, PartialEq)]
pub enum StepKind {
    Window(Window),
    Dedupe(Option<Targets>),
    Reorder(Method),
    Upsample(Method),
    Require(Expr),
    Detect { detectors: Methods, targets: Option<Targets>, repairs: Option<Methods> },
    Fill { repairs: Methods, targets: Option<Targets> },
}

#[derive(Clone, Debug, PartialEq)]
pub enum Window {
    All,
    Sliding { size: Extent, slide: Option<Extent> },
}

#[derive(Clone, Debug, PartialEq)]
pub struct Extent {
    pub length: Expr,
    pub says_rows: bool,
}

/// A detector, a repair or a model.
#[derive(Clone, Debug, PartialEq)]
pub struct Method {
    pub name: Name,
    pub arguments: Vec<Argument>,
    pub span: Span,
}

/// One method, or a list of one or more.
#[derive(Clone, Debug, PartialEq)]
pub struct Methods {
    pub choices: Vec<Method>,
    pub is_list: bool,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Experiment {
    pub name: Name,
    pub design: Vec<Spanned<Design>>,
}

/// An entry of an experiment.
#[derive(Clone, Debug, PartialEq)]
pub enum Design {
    Vary { param: Name, levels: Vec<Expr> },
    Repeat(Expr),
    Window(Window),
    Task(Task),
    Compare(Vec<Name>),
    Lookahead,
    Horizon(Expr),
    Lags(Expr),
    Buffer(Expr),
    Pollute(Name),
}

#[derive(Clone, Debug, PartialEq)]
pub struct Task {
    pub classifies: bool,
    pub forecasts: bool,
    pub target: Name,
    /// Only a forecast may lack them.
    pub features: Option<Targets>,
    pub model: Option<Method>,
}
