//! The ways in which one text becomes another.

use unicode_normalization::UnicodeNormalization;
use unicode_segmentation::UnicodeSegmentation;

use crate::compiler::syntax::text_source;
use crate::data::number;

/// Texts that differ in more characters than this, between their common start and end, are not compared further.
const LONGEST_DIFFERENCE: usize = 64;
const MOST_SLIPS: usize = 3;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Edit {
    Upper,
    Lower,
    StripAccents,
    Mojibake,
    Abbreviate,
    ShuffleWords,
    Misread,
    /// Another of the column's values.
    Relabel,
    /// Other digits in the same frame, as in a time of day.
    Digits,
    Typo(usize),
    Cut(usize),
    Affix(String, String),
    Replace(String, String),
    Set(String),
    /// The same instant in this format.
    Reformat(String),
}

impl Edit {
    /// All that could have made `new` of `old`, but for those that need more than the two. The likelier come first.
    pub fn candidates(old: &str, new: &str) -> Vec<Self> {
        use Edit::*;
        let mut edits = vec![Upper, Lower, StripAccents, Mojibake, Abbreviate, ShuffleWords, Misread, Digits];
        edits.extend(Self::affix(old, new));
        edits.push(Cut(new.graphemes(true).count()));
        let (from, to, start) = difference(old, new);
        let first = |text: &str| text.chars().take(1).collect::<String>();
        // An insertion needs something to go by.
        let context: String = old[..start].chars().last().into_iter().collect();
        edits.extend(match from {
            "" => vec![Replace(context.clone(), context + to)],
            _ => vec![
                Replace(from.into(), to.into()),
                Replace(first(from), first(to)),
                Replace(first(from), String::new()),
            ],
        });
        edits.extend([Set(new.to_owned()), Typo(slips(old, new))]);
        edits.dedup();
        // One wrong number in place of one right number is a case, and no kind of edit.
        let has_digit = |text: &str| text.contains(|c: char| c.is_ascii_digit());
        edits.retain(|edit| !matches!(edit, Replace(from, to) if has_digit(from) && has_digit(to)));
        edits.retain(|edit| edit.explains(old, new));
        edits
    }

    pub fn affix(old: &str, new: &str) -> Option<Self> {
        let around = new.strip_prefix(old).map(|after| ("", after)).or_else(|| new.split_once(old));
        around.map(|(before, after)| Edit::Affix(before.to_owned(), after.to_owned()))
    }

    /// For a number, which may also be written with other digits.
    pub fn affix_of_number(old: &str, value: f64, new: &str) -> Option<Self> {
        Self::affix(old, new)
            .filter(|edit| !matches!(edit, Edit::Affix(_, after) if after.starts_with("0000")))
            .or_else(|| {
                let (start, end) =
                    (new.find(|c: char| c.is_ascii_digit())?, new.rfind(|c: char| c.is_ascii_digit())? + 1);
                let is_same = number::same(number::parse(&new.as_bytes()[start..end])?, value);
                is_same.then(|| Edit::Affix(new[..start].to_owned(), new[end..].to_owned()))
            })
    }

    pub fn explains(&self, old: &str, new: &str) -> bool {
        match self {
            Edit::Upper => new == old.to_uppercase(),
            Edit::Lower => new == old.to_lowercase(),
            Edit::StripAccents => {
                let bare = old.nfd().filter(|mark| !('\u{300}'..='\u{36f}').contains(mark)).nfc();
                !old.is_ascii() && bare.eq(new.chars())
            }
            Edit::Mojibake => {
                !old.is_ascii() && encoding_rs::WINDOWS_1252.decode_without_bom_handling(old.as_bytes()).0 == new
            }
            Edit::Abbreviate => {
                let is_short_for = |(long, short): (&str, &str)| {
                    long == short
                        || short.strip_suffix('.').is_some_and(|start| !start.is_empty() && long.starts_with(start))
                };
                let (long, short) = (old.split_whitespace(), new.split_whitespace());
                new.len() < old.len()
                    && new.contains('.')
                    && long.clone().count() == short.clone().count()
                    && long.zip(short).all(is_short_for)
            }
            Edit::ShuffleWords => {
                let [old, new] = [old, new].map(|text| text.split_whitespace().collect::<Vec<_>>());
                let sorted = |mut words: Vec<&str>| {
                    words.sort_unstable();
                    words.concat()
                };
                old != new && old.len() == new.len() && sorted(old) == sorted(new)
            }
            Edit::Misread => {
                let (from, to, _) = difference(old, new);
                ALIKE.contains(&(from, to)) || ALIKE.contains(&(to, from))
            }
            Edit::Digits => frame(old) == frame(new),
            Edit::Typo(count) => {
                (1..=MOST_SLIPS).contains(count)
                    && 2 * count <= old.chars().count() + 1
                    && (1..=*count).contains(&slips(old, new))
            }
            Edit::Cut(length) => old.starts_with(new) && new.graphemes(true).count() == *length,
            Edit::Affix(before, after) => {
                new.strip_prefix(&**before).and_then(|it| it.strip_suffix(&**after)) == Some(old)
            }
            Edit::Replace(from, to) => {
                !from.is_empty() && from.len().max(to.len()) <= LONGEST_DIFFERENCE && old.replace(from, to) == new
            }
            Edit::Set(text) => new == text,
            Edit::Relabel | Edit::Reformat(_) => false,
        }
    }

    /// Whether it explains the change once the digits are left aside, as when a wrong time also has a new format.
    pub fn explains_frame(&self, old: &str, new: &str) -> bool {
        match self {
            Edit::Affix(before, after) => frame(&format!("{before}{old}{after}")) == frame(new),
            Edit::Replace(from, to) => frame(&old.replace(from, to)) == frame(new),
            _ => false,
        }
    }

    /// Whether it would change this text.
    pub fn applies(&self, old: &str) -> bool {
        match self {
            Edit::Upper => old.chars().any(char::is_lowercase),
            Edit::Lower => old.chars().any(char::is_uppercase),
            Edit::StripAccents | Edit::Mojibake => !old.is_ascii(),
            Edit::Abbreviate => old.contains(' ') || old.chars().count() > 4,
            Edit::ShuffleWords => old.split_whitespace().count() > 1,
            Edit::Misread => ALIKE.iter().any(|(a, b)| old.contains(a) || old.contains(b)),
            Edit::Digits => old.contains(|c: char| c.is_ascii_digit()),
            Edit::Cut(length) => old.graphemes(true).count() > *length,
            Edit::Replace(from, _) => old.contains(from),
            Edit::Set(text) => old != text,
            Edit::Relabel | Edit::Typo(_) | Edit::Affix(..) | Edit::Reformat(_) => true,
        }
    }

    /// How much each case that it explains counts for. A vague edit explains the cases of an exact one too.
    pub fn weight(&self) -> f64 {
        match self {
            Edit::Typo(count) => 1.0 / *count as f64,
            Edit::Digits => 1.1,
            Edit::Relabel => 1.2,
            Edit::Set(_) => 2.0,
            Edit::Replace(..) | Edit::Cut(_) | Edit::Misread => 3.0,
            Edit::Affix(..) => 4.0,
            _ => 5.0,
        }
    }

    /// The name of its rule, and its error on a column of text.
    pub fn source(&self) -> (&'static str, String) {
        let (name, error) = match self {
            Edit::Upper => ("capitals", "upper"),
            Edit::Lower => ("small_letters", "lower"),
            Edit::StripAccents => ("no_accents", "strip_accents"),
            Edit::Mojibake => ("mojibake", "mojibake"),
            Edit::Abbreviate => ("abbreviated", "abbreviate"),
            Edit::ShuffleWords => ("word_order", "shuffle_words"),
            Edit::Misread => ("misread", "misread"),
            Edit::Relabel => ("wrong_label", "relabel"),
            Edit::Digits => ("wrong_digit", r#"replace("[0-9]([^0-9]*)$", concat(floor(uniform(0, 10)), "${1}"))"#),
            Edit::Typo(1) => ("typos", "typo"),
            Edit::Typo(count) => return ("typos", format!("typo({count})")),
            Edit::Cut(length) => return ("cut", format!("cut({length})")),
            Edit::Affix(..) => ("affix", "affix"),
            Edit::Replace(from, to) => {
                let (pattern, with) = (text_source(&regex::escape(from)), text_source(&to.replace('$', "$$")));
                return ("respelled", format!("replace({pattern}, {with})"));
            }
            Edit::Set(text) => return ("placeholder", format!("set({})", text_source(text))),
            Edit::Reformat(format) => return ("reformatted", format!("reformat({})", text_source(format))),
        };
        (name, error.to_owned())
    }
}

const ALIKE: [(&str, &str); 7] =
    [("O", "0"), ("l", "1"), ("S", "5"), ("B", "8"), ("rn", "m"), ("cl", "d"), ("vv", "w")];

/// With one `0` for each number.
fn frame(text: &str) -> Vec<u8> {
    let mut frame: Vec<u8> = text.bytes().map(|byte| if byte.is_ascii_digit() { b'0' } else { byte }).collect();
    frame.dedup_by(|a, b| *a == b'0' && *b == b'0');
    frame
}

/// What is left of each without their common start and end, and where that begins.
fn difference<'a>(old: &'a str, new: &'a str) -> (&'a str, &'a str, usize) {
    let length = |pairs: &mut dyn Iterator<Item = (char, char)>| {
        pairs.take_while(|(a, b)| a == b).map(|(a, _)| a.len_utf8()).sum::<usize>()
    };
    let start = length(&mut old.chars().zip(new.chars()));
    let (old, new) = (&old[start..], &new[start..]);
    let end = length(&mut old.chars().rev().zip(new.chars().rev()));
    (&old[..old.len() - end], &new[..new.len() - end], start)
}

/// The edit distance, in which two characters that have changed places count once.
pub fn slips(old: &str, new: &str) -> usize {
    let (from, to, _) = difference(old, new);
    if from.len().max(to.len()) > LONGEST_DIFFERENCE { usize::MAX / 2 } else { strsim::osa_distance(from, to) }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_change_has_its_edit() {
        let examples = [
            ("Zürich", "Zurich", Edit::StripAccents),
            ("Zürich", "ZÃ¼rich", Edit::Mojibake),
            ("Old Mill", "O. Mill", Edit::Abbreviate),
            ("Old Mill", "Mill Old", Edit::ShuffleWords),
            ("Old Mill", "Odl Mill", Edit::Typo(1)),
            ("7:05 a.m.", "10:43 a.m.", Edit::Digits),
            ("1-2-3", "123", Edit::Replace("-".into(), String::new())),
            ("12", "(12)", Edit::Affix("(".into(), ")".into())),
        ];
        for (old, new, edit) in examples {
            assert!(Edit::candidates(old, new).contains(&edit) && edit.applies(old), "{old} to {new}");
        }
        assert_eq!(Edit::candidates("north", "?"), [Edit::Replace("north".into(), "?".into()), Edit::Set("?".into())]);
    }
}
