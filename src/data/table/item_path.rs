//! The names of cells inside arrays, such as `hotspots[0].rssi` and `hotspots[*].rssi`.

use std::fmt;

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Step {
    /// One key, or several with dots between them.
    Keys(String),
    Index(usize),
    /// `[*]`.
    Each,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ItemPath {
    /// The column that holds the outermost array.
    pub array: String,
    /// The first is no key.
    pub steps: Vec<Step>,
}

/// The subscript that `text` starts with, and what follows it.
fn subscript(text: &str) -> Option<(Step, &str)> {
    let inside = text.strip_prefix('[')?;
    let (inner, rest) = inside.split_at(inside.find(|c: char| !c.is_ascii_digit() && c != '*')?);
    let rest = rest.strip_prefix(']').filter(|rest| rest.is_empty() || rest.starts_with(['.', '[']))?;
    match inner {
        "*" => Some((Step::Each, rest)),
        _ if inner.len() > 5 || (inner.len() > 1 && inner.starts_with('0')) => None,
        _ => Some((Step::Index(inner.parse().ok()?), rest)),
    }
}

/// A text up to its first subscript, and from there on.
fn split_keys(text: &str) -> (&str, &str) {
    let first = text.match_indices('[').map(|(at, _)| at).find(|&at| subscript(&text[at..]).is_some());
    text.split_at(first.unwrap_or(text.len()))
}

impl ItemPath {
    /// Nothing for a name without a subscript.
    pub fn parse(name: &str) -> Option<Self> {
        let ((array, mut rest), mut steps) = (split_keys(name.trim()), Vec::new());
        while !rest.is_empty() {
            let (step, after) = match rest.strip_prefix('.').map(split_keys) {
                Some((keys, after)) => (Step::Keys(keys.to_owned()), after),
                None => subscript(rest)?,
            };
            steps.push(step);
            rest = after;
        }
        (!steps.is_empty()).then(|| Self { array: array.to_owned(), steps })
    }

    /// The count of its `[*]`.
    pub fn wildcards(&self) -> usize {
        self.steps.iter().filter(|step| **step == Step::Each).count()
    }

    pub fn indices(&self) -> Vec<usize> {
        self.steps.iter().filter_map(|step| if let Step::Index(index) = step { Some(*index) } else { None }).collect()
    }

    /// With `[*]` in place of every index.
    pub fn in_every_item(&self) -> Self {
        let wide = |step: &Step| if matches!(step, Step::Index(_)) { Step::Each } else { step.clone() };
        Self { array: self.array.clone(), steps: self.steps.iter().map(wide).collect() }
    }

    /// Whether every cell that `other` names is one that this names.
    pub fn covers(&self, other: &Self) -> bool {
        let covers = |(ours, theirs): (&Step, &Step)| {
            ours == theirs || (*ours == Step::Each && matches!(theirs, Step::Index(_)))
        };
        self.array == other.array
            && self.steps.len() == other.steps.len()
            && self.steps.iter().zip(&other.steps).all(covers)
    }

    /// In the same item as `cell`; nothing if that is not in each array of which this takes every item.
    pub fn beside(&self, cell: &Self) -> Option<Self> {
        let mut steps = self.steps.clone();
        for (ours, theirs) in steps.iter_mut().zip(&cell.steps).take_while(|_| self.array == cell.array) {
            match theirs {
                Step::Index(_) if *ours == Step::Each => *ours = theirs.clone(),
                _ if ours == theirs => {}
                _ => break,
            }
        }
        Some(Self { array: self.array.clone(), steps }).filter(|path| path.wildcards() == 0)
    }
}

impl fmt::Display for ItemPath {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.array)?;
        self.steps.iter().try_for_each(|step| match step {
            Step::Keys(keys) => write!(f, ".{keys}"),
            Step::Index(index) => write!(f, "[{index}]"),
            Step::Each => f.write_str("[*]"),
        })
    }
}
