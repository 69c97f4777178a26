use encoding_rs::Encoding;
use regex_automata::util::interpolate;
use unicode_normalization::UnicodeNormalization;
use unicode_segmentation::UnicodeSegmentation;

use crate::compiler::builtins::parsed;
use crate::compiler::builtins::prelude::*;
use crate::data::text::quote;
use crate::runtime::Texts;

pub static FAMILY: Family = Family {
    title: "Errors on text",
    members: &[
        Builtin::error("upper", Accepts::TEXT, |b, args, cell| rewrite(b, args, cell, str::to_uppercase))
            .doc("Writes the text in capitals.")
            .example("upper on place"),
        Builtin::error("lower", Accepts::TEXT, |b, args, cell| rewrite(b, args, cell, str::to_lowercase))
            .doc("Writes the text in small letters.")
            .example("lower on place"),
        Builtin::error("strip_accents", Accepts::TEXT, |b, args, cell| rewrite(b, args, cell, strip_accents))
            .doc("Removes accents and strokes from letters.")
            .example("strip_accents on place"),
        Builtin::error("abbreviate", Accepts::TEXT, |b, args, cell| rewrite(b, args, cell, abbreviate))
            .doc("Cuts every word but the last to its initial and a dot; a single word of five or more characters, to three and a dot.")
            .example("abbreviate on place"),
        Builtin::error("affix", Accepts::TEXT, |b, args, cell| b.concat(&[args.all[0], cell.value, args.all[1]]))
            .takes(&[
                optional("before", Takes::TEXT, Fallback::Value("\"\"")),
                optional("after", Takes::TEXT, Fallback::Value("\"\"")),
            ])
            .doc("Puts stray text before or after the value.")
            .example("affix(after: \" (old)\") on place when chance(50%)"),
        Builtin::error("cut", Accepts::TEXT, |b, args, cell| {
            b.native("cut", Type::Text, &[cell.value, args.all[0]], |run, words| {
                run.texts.map(words[0], |text| text.graphemes(true).take(words[1] as usize).collect())
            })
        })
        .takes(&[required("length", Takes::WHOLE).within(Limits::NotNegative)])
        .doc("A field that is too short: keeps the first characters.")
        .example("cut(5) on place"),
        Builtin::error("replace", Accepts::TEXT, |b, args, cell| {
            let pattern = Parsed::new(args, 0, parsed::regex);
            b.native("replace", Type::Text, &[cell.value, args.all[0], args.all[1]], move |run, words| {
                let [text, with] = [words[0], words[2]].map(|word| run.texts.bytes(word));
                let replace = |pattern: &regex::Regex| replace_all(pattern, text.as_str(), with.as_str());
                match pattern.with(run.texts, words[1], replace) {
                    Some(Some(replaced)) => run.texts.add(&replaced),
                    Some(None) => run.texts.overflow(),
                    None => words[0],
                }
            })
        })
        .takes(&[required("pattern", Takes::TEXT), required("with", Takes::TEXT)])
        .review(|call| Parsed::review(call, 0, parsed::regex))
        .doc("Replaces every match of a regular expression. In `with`, `${1}` stands for the first group and `$$` for a dollar sign.")
        .example("replace(\"(\\\\w+) (\\\\w+)\", with: \"${2} ${1}\") on place"),
        Builtin::error("mojibake", Accepts::TEXT, |b, args, cell| {
            let read_as = Parsed::new(args, 0, encoding);
            b.native("mojibake", Type::Text, &[cell.value, args.all[0]], move |run, words| {
                let text = run.texts.bytes(words[0]);
                let misread = |encoding: &&'static Encoding| encoding.decode_without_bom_handling(&text).0.into_owned();
                read_as.with(run.texts, words[1], misread).map_or(words[0], |misread| run.texts.add(&misread))
            })
        })
        .takes(&[optional("read_as", Takes::TEXT, Fallback::Value("\"windows-1252\""))])
        .review(|call| Parsed::review(call, 0, encoding))
        .doc("The text's UTF-8 bytes, read in another encoding.")
        .example("mojibake on place"),
    ],
};

fn rewrite(b: &mut Lower<'_>, args: &Args<'_>, cell: Cell, change: fn(&str) -> String) -> Val {
    b.native(args.call.builtin.name, Type::Text, &[cell.value], move |run, words| run.texts.map(words[0], change))
}

/// Nothing if the result is over the limit, which shows before much more than that has been made.
fn replace_all(pattern: &regex::Regex, text: &str, with: &str) -> Option<String> {
    // A byte of `with` adds itself to each match, or at most the whole text if it names a group.
    if (text.len() + 1).saturating_mul(with.len() + 1) <= Texts::LONGEST {
        return Some(pattern.replace_all(text, with).into_owned());
    }
    let (mut replaced, mut copied) = (String::new(), 0);
    for groups in pattern.captures_iter(text) {
        let whole = groups.get_match();
        replaced.push_str(&text[copied..whole.start()]);
        copied = whole.end();
        let append = |index, replaced: &mut String| {
            let group = groups.get(index).filter(|_| replaced.len() <= Texts::LONGEST);
            replaced.push_str(group.map_or("", |group| group.as_str()));
        };
        let index_of = |name: &str| pattern.capture_names().position(|other| other == Some(name));
        interpolate::string(with, append, index_of, &mut replaced);
        if replaced.len() > Texts::LONGEST {
            return None;
        }
    }
    Some(replaced + &text[copied..])
}

fn encoding(label: &str) -> Result<&'static Encoding, String> {
    Encoding::for_label_no_replacement(label.as_bytes())
        .ok_or_else(|| format!("{} is not an encoding; they have names like \"windows-1252\"", quote(label)))
}

fn strip_accents(text: &str) -> String {
    // A stroke is part of its letter, so decomposing does not split it off.
    const STROKED: [(char, char); 6] = [('ø', 'o'), ('Ø', 'O'), ('ł', 'l'), ('Ł', 'L'), ('đ', 'd'), ('Đ', 'D')];
    let plain = |letter| STROKED.iter().find(|(stroked, _)| *stroked == letter).map_or(letter, |pair| pair.1);
    text.nfd().filter(|mark| !('\u{300}'..='\u{36f}').contains(mark)).map(plain).nfc().collect()
}

fn abbreviate(text: &str) -> String {
    let start = |word: &str, length| word.graphemes(true).take(length).chain(["."]).collect::<String>();
    match text.split_whitespace().collect::<Vec<_>>().as_slice() {
        [word] if word.graphemes(true).count() > 4 => start(word, 3),
        [] | [_] => text.to_owned(),
        [first @ .., last] => first.iter().map(|word| start(word, 1) + " ").chain([(*last).to_owned()]).collect(),
    }
}
