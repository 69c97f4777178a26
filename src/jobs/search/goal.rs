//! What a search looks for in the outcome of a call.

use std::str::FromStr;

use crate::data::text::quote;
use crate::error::Fault;
use crate::jobs::faults::{Ending, Outcome};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Goal {
    Fail,
    Differ,
    Below(f64),
    Above(f64),
}

impl FromStr for Goal {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let goal = match text.split_once(':') {
            None if text == "fail" => Some(Self::Fail),
            None if text == "differ" => Some(Self::Differ),
            Some(("below", bound)) => number(bound.trim()).map(Self::Below),
            Some(("above", bound)) => number(bound.trim()).map(Self::Above),
            _ => None,
        };
        goal.ok_or_else(|| "a goal is fail, differ, or a bound such as below:0.8 or above:12".to_owned())
    }
}

/// `93%` is 93, in a goal as in a score.
fn number(word: &str) -> Option<f64> {
    word.trim_end_matches(['.', '%']).parse().ok().filter(|number: &f64| !number.is_nan())
}

fn last_line(outcome: &Outcome) -> String {
    let line = outcome.stdout.trim_ascii().rsplit(|&byte| byte == b'\n' || byte == b'\r').next();
    String::from_utf8_lossy(line.unwrap_or_default()).into_owned()
}

/// The one number on the last line.
fn score(outcome: &Outcome) -> Option<f64> {
    let line = last_line(outcome);
    let mut numbers = line.split(|c: char| c.is_whitespace() || ":=,;()[]{}\"'".contains(c)).filter_map(number);
    numbers.next().filter(|_| numbers.next().is_none() && outcome.has_passed())
}

impl Goal {
    pub fn is_score(self) -> bool {
        matches!(self, Self::Below(_) | Self::Above(_))
    }

    /// Fails if the outcome on the clean input leaves nothing to look for.
    pub(super) fn check(self, clean: &Outcome, noun: &str) -> Result<(), Fault> {
        if self == Self::Differ && clean.stdout.is_empty() {
            let fault = Fault::new(format!("{noun} prints nothing on the clean input, so there is nothing to compare"));
            return Err(fault.help("have it print its result, as in `job {} -o out.csv && cat out.csv`"));
        }
        let line = quote(&last_line(clean));
        if self.is_score() && score(clean).is_none() {
            let fault = Fault::new(format!("{noun} has to give one number on its last line, which is {line}"));
            return Err(fault.help("print the score last, as in `accuracy: 0.93`"));
        }
        if self.is_met(clean, clean) {
            let fault = Fault::new(format!("the goal is met on the clean input already, where {noun} gives {line}"));
            return Err(fault.help("choose a bound that only a fault would cross"));
        }
        Ok(())
    }

    /// A hang meets every goal.
    pub(super) fn is_met(self, outcome: &Outcome, clean: &Outcome) -> bool {
        match self {
            _ if matches!(outcome.ending, Ending::Hung(_)) => true,
            Self::Fail => !outcome.has_passed(),
            Self::Differ => !outcome.has_passed() || outcome.stdout != clean.stdout,
            Self::Below(bound) => score(outcome).is_some_and(|score| score < bound),
            Self::Above(bound) => score(outcome).is_some_and(|score| score > bound),
        }
    }

    pub(super) fn lacks_score(self, outcome: &Outcome) -> bool {
        self.is_score() && score(outcome).is_none()
    }

    /// What the program does in an outcome that meets it.
    pub(super) fn verb(self, outcome: &Outcome, clean: &Outcome) -> String {
        match (&outcome.ending, score(outcome).zip(score(clean))) {
            (Ending::Hung(_), _) => "hangs".to_owned(),
            (Ending::Failed(_), _) => "fails".to_owned(),
            (_, Some((score, clean))) if self.is_score() => format!("gives {score} in place of {clean}"),
            _ => "gives another result".to_owned(),
        }
    }
}

/// The first line in which the outputs of two calls differ, as indented lines.
pub fn difference(clean: &Outcome, other: &Outcome) -> String {
    const CONTEXT: usize = 40;
    let same = clean.stdout.iter().zip(&other.stdout).take_while(|(a, b)| a == b).count();
    let before = &clean.stdout[..same];
    let line_start = before.iter().rposition(|&byte| byte == b'\n').map_or(0, |end| end + 1);
    let start = line_start.max(same.saturating_sub(CONTEXT));
    let excerpt = |outcome: &Outcome| {
        let rest = outcome.stdout[start..].split(|&byte| byte == b'\n').next().unwrap_or_default();
        let shown = String::from_utf8_lossy(&rest[..rest.len().min(2 * CONTEXT)]);
        let dots = |is_cut: bool| if is_cut { "…" } else { "" };
        format!("{}{}{}", dots(start > line_start), shown.trim_matches('\u{fffd}'), dots(rest.len() > 2 * CONTEXT))
    };
    let line = 1 + before.iter().filter(|&&byte| byte == b'\n').count();
    format!("\n  line {line} was  {}\n  line {line} is   {}", excerpt(clean), excerpt(other))
}
