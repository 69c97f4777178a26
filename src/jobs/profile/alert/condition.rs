//! A condition of `--fail`: comparisons of a profile's figures with numbers.

use std::cmp::Ordering;
use std::fmt;

use crate::compiler::diagnostic::FileId;
use crate::compiler::syntax::ast::{Argument, Expr, ExprKind, Literal, Operator};
use crate::compiler::syntax::{column_source, parse_expression};
use crate::data::text::{choice_help, quote};
use crate::error::Fault;
use crate::jobs::profile::Quality;

pub const COUNTS: [&str; 5] = ["volume", "bad_rows", "gaps", "missing_rows", "schema_changes"];
pub const OF_COLUMNS: [&str; 3] = ["completeness", "accuracy", "mean"];

const FORM: &str = "compare a figure with a number, as in 'completeness < 99%' or 'accuracy(temp) < 95% or gaps > 0'";

#[derive(Clone, PartialEq)]
pub struct Figure {
    pub name: &'static str,
    pub column: Option<String>,
}

#[derive(Clone)]
pub enum Condition {
    Compare(Figure, Operator, f64),
    Not(Box<Condition>),
    Either(Box<[Condition; 2]>),
    Both(Box<[Condition; 2]>),
}

impl Figure {
    pub fn is_share(&self) -> bool {
        Quality::NAMES.contains(&self.name)
    }

    fn of(expr: &Expr) -> Result<Self, Fault> {
        let (name, column) = match &expr.value {
            ExprKind::Column(name) => (name, None),
            ExprKind::Call { function, arguments } => match &arguments[..] {
                [Argument { name: None, value: Expr { value: ExprKind::Column(column), .. } }] => {
                    (&function.value, Some(column.clone()))
                }
                _ => {
                    return Err(
                        Fault::new(format!("{} takes the name of one column", quote(&function.value))).help(FORM)
                    );
                }
            },
            _ => return Err(Fault::new("one side of a comparison must be a figure").help(FORM)),
        };
        let whole: Vec<_> = Quality::NAMES.into_iter().chain(COUNTS).collect();
        let (known, whose) = if column.is_some() { (&OF_COLUMNS[..], " of a column") } else { (&whole[..], "") };
        match known.iter().find(|known| *known == name) {
            Some(name) => Ok(Self { name, column }),
            None if name == "mean" => Err(Fault::new("`mean` needs a column").help("name it, as in mean(temp)")),
            None => Err(Fault::new(format!("{} is no figure{whose}", quote(name))).help(choice_help(name, known))),
        }
    }
}

impl fmt::Display for Figure {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name)?;
        self.column.iter().try_for_each(|column| write!(f, "({})", column_source(column)))
    }
}

fn number(expr: &Expr) -> Option<f64> {
    match &expr.value {
        ExprKind::Literal(Literal::Int(whole)) => Some(*whole as f64),
        ExprKind::Literal(Literal::Float(number)) => Some(*number),
        ExprKind::Negate(positive) => number(positive).map(|number| -number),
        _ => None,
    }
}

fn mirrored(operator: Operator) -> Operator {
    match operator {
        Operator::Less => Operator::Greater,
        Operator::LessOrEqual => Operator::GreaterOrEqual,
        Operator::Greater => Operator::Less,
        Operator::GreaterOrEqual => Operator::LessOrEqual,
        other => other,
    }
}

impl Condition {
    pub fn parse(text: &str) -> Result<Self, Fault> {
        let expr = parse_expression(text, FileId(0))
            .map_err(|fault| Fault::new(fault.message).help(fault.help.as_deref().unwrap_or(FORM)))?;
        Self::of(&expr)
    }

    fn of(expr: &Expr) -> Result<Self, Fault> {
        match &expr.value {
            ExprKind::Not(inner) => Ok(Self::Not(Self::of(inner)?.into())),
            ExprKind::Binary { operator, left, right } if !operator.value.is_arithmetic() => match operator.value {
                Operator::Or => Ok(Self::Either([Self::of(left)?, Self::of(right)?].into())),
                Operator::And => Ok(Self::Both([Self::of(left)?, Self::of(right)?].into())),
                operator if number(left).is_some() => Self::comparison(right, mirrored(operator), left),
                operator => Self::comparison(left, operator, right),
            },
            ExprKind::Between { negated, value, low, high } => {
                let (below, above) =
                    (Self::comparison(value, Operator::Less, low)?, Self::comparison(value, Operator::Greater, high)?);
                let outside = Self::Either([below, above].into());
                Ok(if *negated { outside } else { Self::Not(outside.into()) })
            }
            _ => Err(Fault::new("this is no comparison").help(FORM)),
        }
    }

    fn comparison(figure: &Expr, operator: Operator, limit: &Expr) -> Result<Self, Fault> {
        let figure = Figure::of(figure)?;
        let limit =
            number(limit).ok_or_else(|| Fault::new(format!("`{figure}` must be compared with a number")).help(FORM))?;
        if figure.is_share() && !(0.0..=1.0).contains(&limit) {
            let fault = Fault::new(format!("`{figure}` is a share from 0 to 1, and is compared with {limit}"));
            return Err(fault.help("write a percentage with its sign, as in 99%"));
        }
        if COUNTS.contains(&figure.name) && limit.fract() != 0.0 {
            let fault = Fault::new(format!("`{figure}` is a count, and is compared with {limit}"));
            return Err(fault.help("write a whole number"));
        }
        Ok(Self::Compare(figure, operator, limit))
    }

    pub fn figures(&self) -> Vec<&Figure> {
        match self {
            Self::Compare(figure, ..) => vec![figure],
            Self::Not(inner) => inner.figures(),
            Self::Either(parts) | Self::Both(parts) => {
                let first = parts[0].figures();
                let more: Vec<_> = parts[1].figures().into_iter().filter(|figure| !first.contains(figure)).collect();
                [first, more].concat()
            }
        }
    }

    /// Nothing if that hangs on a figure which is null.
    pub fn holds(&self, value_of: &impl Fn(&Figure) -> Option<f64>) -> Option<bool> {
        let decided_by = |verdict: bool, parts: &[Self; 2]| match parts.each_ref().map(|part| part.holds(value_of)) {
            verdicts if verdicts.contains(&Some(verdict)) => Some(verdict),
            [first, second] => first.and(second),
        };
        match self {
            Self::Compare(figure, operator, limit) => {
                let value = value_of(figure)?;
                // 999 of 1,000 are 99.9%, however each is rounded.
                let is_equal = (value - limit).abs() <= 2.0 * f64::EPSILON * limit.abs();
                let order = if is_equal { Ordering::Equal } else { value.partial_cmp(limit)? };
                Some(match operator {
                    Operator::Less => order.is_lt(),
                    Operator::LessOrEqual => order.is_le(),
                    Operator::Greater => order.is_gt(),
                    Operator::GreaterOrEqual => order.is_ge(),
                    Operator::NotEqual => order.is_ne(),
                    _ => order.is_eq(),
                })
            }
            Self::Not(inner) => inner.holds(value_of).map(|holds| !holds),
            Self::Either(parts) => decided_by(true, parts),
            Self::Both(parts) => decided_by(false, parts),
        }
    }
}
