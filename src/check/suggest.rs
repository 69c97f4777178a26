//! "Did you mean …?"

use crate::diagnostic::{Diagnostic, Span};

/// The candidate that `word` is most likely a slip for.
pub fn nearest<'a>(word: &str, candidates: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    const LONGEST: usize = 100;
    let word = word.to_lowercase();
    let length = word.chars().count();
    let close = |candidate: &&str| length <= LONGEST && candidate.chars().count().abs_diff(length) <= length / 3 + 1;
    let distances =
        candidates.into_iter().filter(close).map(|name| (strsim::osa_distance(&word, &name.to_lowercase()), name));
    let (distance, name) = distances.min_by_key(|(distance, _)| *distance)?;
    (distance <= length.div_ceil(3) && distance < length).then_some(name)
}

/// "a, b and c", cut short if it is long.
pub fn listing(items: impl IntoIterator<Item = impl ToString>, conjunction: &str) -> String {
    const MOST: usize = 20;
    let mut items = items.into_iter();
    let mut shown: Vec<String> = items.by_ref().take(MOST).map(|item| item.to_string()).collect();
    shown.extend(Some(items.count()).filter(|&more| more > 0).map(|more| format!("{more} more")));
    match shown.split_last() {
        Some((last, first)) if !first.is_empty() => format!("{} {conjunction} {last}", first.join(", ")),
        _ => shown.concat(),
    }
}

impl Diagnostic {
    /// Offers `source`, if there is one, in place of the text at `span`.
    pub(super) fn suggest(self, span: Span, source: Option<impl Into<String>>) -> Self {
        let Some(source) = source.map(Into::into) else { return self };
        self.help(format!("did you mean {}?", crate::fault::quote(source.trim_matches('`')))).fix(span, source)
    }

    pub(super) fn or_help(self, help: impl FnOnce() -> String) -> Self {
        if self.help.is_some() || self.fix.is_some() { self } else { self.help(help()) }
    }
}
