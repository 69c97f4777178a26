//! What a profile is asked for, beside its input.

use std::fmt;
use std::str::FromStr;

use crate::compiler::diagnostic::FileId;
use crate::compiler::syntax::ast::{ExprKind, Literal};
use crate::data::source_text::duration_source;
use crate::data::time::{EARLIEST, HOUR, LATEST, MINUTE};
use crate::error::Fault;

/// A row is judged once for each window that it is in.
const MOST_OVERLAP: i64 = 10_000;

#[derive(Clone, Debug, Default)]
pub struct Options {
    pub window: Option<Extent>,
    pub slide: Option<Extent>,
    /// Conditions that every tuple should meet.
    pub rules: Vec<String>,
    pub late: Option<Extent>,
    /// The column that says when each tuple arrived.
    pub arrival: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Extent {
    Rows(i64),
    /// In microseconds.
    Time(i64),
}

impl Extent {
    pub const DEFAULT: Self = Self::Rows(1008);
}

impl FromStr for Extent {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let (extent, amount) = match crate::compiler::syntax::parse_expression(text, FileId(0)).map(|expr| expr.value) {
            Ok(ExprKind::Literal(Literal::Int(rows))) => (Self::Rows(rows), rows),
            Ok(ExprKind::Literal(Literal::Duration(time))) => (Self::Time(time), time),
            _ => (Self::Rows(-1), -1),
        };
        match amount {
            ..0 => Err("write a count of rows, as in 168, or a duration, as in 30s, 15min, 2h or 7d".to_owned()),
            _ if amount > LATEST - EARLIEST => Err("it is longer than any stream".to_owned()),
            _ => Ok(extent),
        }
    }
}

/// How the stream is cut into windows.
#[derive(Clone, Copy, Debug)]
pub struct Cut {
    /// Whether `size` and `slide` are microseconds, and not rows.
    pub by_time: bool,
    pub size: i64,
    pub slide: i64,
    pub late: i64,
}

impl Cut {
    /// Whether windows go by wall times, so that days and shifts start at the same hour after the clocks change.
    pub fn follows_clock(self) -> bool {
        self.by_time && HOUR % self.slide != 0
    }
}

impl fmt::Display for Cut {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let [size, slide] =
            [self.size, self.slide].map(|n| if self.by_time { duration_source(n) } else { n.to_string() });
        write!(f, "--window {size} --slide {slide} --late {}", duration_source(self.late))
    }
}

impl Options {
    pub fn has_windows(&self) -> bool {
        self.window.is_some() || !self.rules.is_empty() || self.late.is_some() || self.arrival.is_some()
    }

    /// Nothing if only the columns are asked for.
    pub fn cut(&self) -> Result<Option<Cut>, Fault> {
        let refuse = |message: &str| Err(Fault::new(message).in_usage());
        let Some(window) = self.window.or(self.has_windows().then_some(Extent::DEFAULT)) else {
            return if self.slide.is_some() { refuse("--slide needs --window") } else { Ok(None) };
        };
        let (by_time, size, slide) = match (window, self.slide.unwrap_or(window)) {
            (Extent::Rows(size), Extent::Rows(slide)) => (false, size, slide),
            (Extent::Time(size), Extent::Time(slide)) => (true, size, slide),
            _ => return refuse("--window and --slide must both be rows, or both be durations"),
        };
        let late = match self.late.unwrap_or(Extent::Time(MINUTE)) {
            Extent::Time(late) | Extent::Rows(late @ 0) => late,
            Extent::Rows(_) => return refuse("--late takes a duration, as in 30s or 2h"),
        };
        match () {
            () if size <= 0 || slide <= 0 => refuse("--window and --slide must be more than 0"),
            () if slide > size => refuse("--slide is longer than --window, which would leave rows out"),
            () if size / slide > MOST_OVERLAP => refuse("--window is over the limit of 10,000 times --slide"),
            () => Ok(Some(Cut { by_time, size, slide, late })),
        }
    }
}
