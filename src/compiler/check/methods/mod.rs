//! Detectors, repairs and models: finding them by name, and writing them as source.

mod table;

use std::fmt;

pub use table::METHODS;

use crate::compiler::program::recipe::{Detector, Model, Repair};
use crate::compiler::program::{Fallback, Parameter, call_source};
use crate::compiler::syntax::ast::Literal;
use crate::compiler::syntax::parse_literal;

pub struct Method {
    pub name: &'static str,
    pub parameters: &'static [Parameter],
    pub doc: &'static str,
    pub makes: Makes,
}

/// The functions take the arguments in the order of the parameters.
pub enum Makes {
    Detector(fn(&[f64]) -> Detector),
    /// `set` has no values yet.
    Repair(Repair),
    Model(fn(&[f64]) -> Model),
    /// A step that takes its arguments itself.
    Step,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Sort {
    Detector,
    Repair,
    Model,
    Step,
}

impl Sort {
    pub fn noun(self) -> &'static str {
        match self {
            Self::Detector => "detector",
            Self::Repair => "repair",
            Self::Model => "model",
            Self::Step => "step",
        }
    }

    pub fn members(self) -> impl Iterator<Item = &'static Method> + Clone {
        METHODS.iter().filter(move |method| method.sort() == self)
    }
}

impl Method {
    pub fn named(name: &str) -> Option<&'static Self> {
        METHODS.iter().find(|method| method.name == name)
    }

    pub fn sort(&self) -> Sort {
        match self.makes {
            Makes::Detector(_) => Sort::Detector,
            Makes::Repair(_) => Sort::Repair,
            Makes::Model(_) => Sort::Model,
            Makes::Step => Sort::Step,
        }
    }

    /// As the manual shows it: `iqr(factor: 1.5)`.
    pub fn signature(&self) -> String {
        call_source(self.name, self.parameters)
    }

    pub(super) fn defaults(&self) -> Vec<f64> {
        self.parameters.iter().filter_map(|parameter| number_in(default_of(parameter))).collect()
    }
}

fn default_of(parameter: &Parameter) -> &'static str {
    if let Fallback::Value(source) = parameter.fallback { source } else { "" }
}

fn number_in(source: &str) -> Option<f64> {
    match parse_literal(source)? {
        Literal::Int(value) => Some(value as f64),
        Literal::Float(value) => Some(value),
        _ => None,
    }
}

/// A literal that reads as exactly this number.
pub(super) fn number_source(value: f64) -> String {
    format!("{value:?}").trim_end_matches(".0").to_owned()
}

/// A call with only the arguments that differ from their defaults.
fn shortest_call(name: &str, arguments: &[f64]) -> String {
    let parameters = Method::named(name).map_or(&[][..], |method| method.parameters);
    let given = parameters.iter().zip(arguments).filter_map(|(parameter, &value)| {
        let default = default_of(parameter);
        let percent = format!("{}%", number_source((value * 1e12).round() / 1e10));
        let is_percent = parameter.name == "contamination" && number_in(&percent) == Some(value);
        let source = if is_percent { percent } else { number_source(value) };
        (number_in(default) != Some(value)).then(|| format!("{}: {source}", parameter.name))
    });
    call_source(name, given)
}

impl Model {
    /// With its defaults.
    pub fn named(name: &str) -> Option<Self> {
        let method = Method::named(name)?;
        if let Makes::Model(make) = method.makes { Some(make(&method.defaults())) } else { None }
    }

    pub fn name(&self) -> &'static str {
        match self {
            Self::Forest { .. } => "forest",
            Self::Knn { .. } => "knn",
        }
    }
}

/// The shortest source that means it: `lof`, or `lof(neighbors: 20)`.
impl fmt::Display for Detector {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&shortest_call(self.name(), &self.arguments()))
    }
}

impl fmt::Display for Model {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (Self::Forest { trees: count } | Self::Knn { neighbors: count }) = *self;
        f.pad(&shortest_call(self.name(), &[count as f64]))
    }
}
