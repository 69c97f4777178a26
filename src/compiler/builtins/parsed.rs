//! A text argument that stands for something: a zone, a format, a regular expression.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, PoisonError};

use super::definition::CallError;
use crate::compiler::lower::Args;
use crate::compiler::program::{Call, Constant, Traits};
use crate::data::table::Word;
use crate::data::text::quote;
use crate::runtime::Texts;

type Parse<T> = fn(&str) -> Result<T, String>;

/// A constant is parsed once, and a wrong one is a compile error. A wrong computed one counts as null.
pub enum Parsed<T> {
    Constant(T),
    Computed(Parse<T>, Mutex<HashMap<String, Option<Arc<T>>>>),
}

impl<T> Parsed<T> {
    const MOST_REMEMBERED: usize = 256;

    pub fn review(call: &Call, index: usize, parse: Parse<T>) -> Result<Traits, CallError> {
        if let Some(Constant::Text(text)) = call.constant(index) {
            parse(text).map_err(|problem| CallError::about(index, problem))?;
        }
        Ok(Traits::empty())
    }

    pub fn new(args: &Args<'_>, index: usize, parse: Parse<T>) -> Self {
        let constant = match args.call.constant(index) {
            Some(Constant::Text(text)) => parse(text).ok(),
            _ => None,
        };
        constant.map_or_else(|| Self::Computed(parse, Mutex::default()), Self::Constant)
    }

    /// Uses what the text `word` stands for.
    pub fn with<R>(&self, texts: &Texts, word: Word, work: impl FnOnce(&T) -> R) -> Option<R> {
        let (parse, known) = match self {
            Self::Constant(parsed) => return Some(work(parsed)),
            Self::Computed(parse, known) => (parse, known),
        };
        let mut known = known.lock().unwrap_or_else(PoisonError::into_inner);
        if known.len() >= Self::MOST_REMEMBERED {
            known.clear();
        }
        let parsed = known.entry(texts.string(word)).or_insert_with_key(|text| parse(text).ok().map(Arc::new)).clone();
        drop(known);
        parsed.map(|parsed| work(&parsed))
    }
}

pub fn zone(name: &str) -> Result<crate::data::time::Zone, String> {
    crate::data::time::Zone::named(name)
        .ok_or_else(|| format!("{} is not a time zone; they have names like \"Europe/Berlin\"", quote(name)))
}

pub fn regex(pattern: &str) -> Result<regex::Regex, String> {
    regex::Regex::new(pattern).map_err(|fault| {
        let fault = fault.to_string();
        let cause = fault.lines().last().unwrap_or_default().trim_start_matches("error: ");
        format!("this is not a regular expression: {cause}")
    })
}
