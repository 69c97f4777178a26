use unicode_segmentation::UnicodeSegmentation;

use crate::compiler::builtins::parsed;
use crate::compiler::builtins::prelude::*;
use crate::compiler::program::Parameter;
use crate::data::number;

const TEXT: Parameter = required("text", Takes::TEXT);
const SEARCH: &[Parameter] = &[TEXT, required("part", Takes::TEXT)];
const BOOL: Gives = Gives::Type(Type::Bool);
const SAME: Takes = Takes::Same(&[]);

pub static FAMILY: Family = Family {
    title: "Text and choice",
    members: &[
        Builtin::function("concat", Gives::Type(Type::Text), |b, args| {
            let parts: Vec<Val> = (0..args.all.len()).map(|index| b.text_of(args.expr(index))).collect();
            b.concat(&parts)
        })
        .takes(&[required("x", Takes::ANY).lazy().repeated()])
        .doc("Joins values as `text` writes them; null if one is null.")
        .example("set(concat(sensor, \"-\", count)) on place"),
        Builtin::function("text", Gives::Type(Type::Text), |b, args| b.text_of(args.expr(0)))
            .takes(&[required("x", Takes::ANY).lazy()])
            .doc("A value as text. A column gives its cell as written, a time is in ISO form, and a duration is in seconds.")
            .example("set(text(temp)) on place"),
        Builtin::function("length", Gives::Type(Type::Int), |b, args| {
            b.native("length", Type::Int, &args.all, |run, words| run.texts.bytes(words[0]).as_str().graphemes(true).count() as Word)
        })
        .takes(&[TEXT])
        .doc("The number of characters, as a reader would count them.")
        .example("set(length(place)) on count"),
        Builtin::function("contains", BOOL, |b, args| search(b, args, |text, part| text.contains(part)))
            .takes(SEARCH)
            .doc("Whether the part occurs in the text.")
            .example("missing on temp when contains(place, \" \")"),
        Builtin::function("starts_with", BOOL, |b, args| search(b, args, |text, part| text.starts_with(part)))
            .takes(SEARCH)
            .doc("Whether the text starts with the part.")
            .example("missing on temp when starts_with(sensor, \"no\")"),
        Builtin::function("ends_with", BOOL, |b, args| search(b, args, |text, part| text.ends_with(part)))
            .takes(SEARCH)
            .doc("Whether the text ends with the part.")
            .example("missing on temp when ends_with(sensor, \"uth\")"),
        Builtin::function("matches", BOOL, |b, args| {
            let pattern = Parsed::new(args, 1, parsed::regex);
            b.native("matches", Type::Bool, &args.all, move |run, words| {
                let test = |pattern: &regex::Regex| pattern.is_match(run.texts.bytes(words[0]).as_str());
                pattern.with(run.texts, words[1], test).map_or(NULL, Word::from)
            })
        })
        .takes(&[TEXT, required("pattern", Takes::TEXT)])
        .review(|call| Parsed::review(call, 1, parsed::regex))
        .doc("Whether a regular expression matches anywhere in the text.")
        .example("missing on temp when matches(place, \"[0-9]$\")"),
        Builtin::function("number", Gives::Type(Type::Float), |b, args| {
            b.native("number", Type::Float, &args.all, |run, words| {
                bits(number::parse(run.texts.bytes(words[0]).trim_ascii()).unwrap_or(f64::NAN))
            })
        })
        .takes(&[TEXT])
        .doc("Reads a number with a decimal point; null if the text is none.")
        .example("set(number(concat(count, \".5\"))) on temp"),
        Builtin::function("if", Gives::Same, |b, args| {
            let condition = b.is_true(args.all[0]);
            Builder::choose(b, condition, |b| b.expr(args.expr(1)), |b| b.expr(args.expr(2)))
        })
        .takes(&[required("condition", Takes::BOOL), required("then", SAME).lazy(), required("otherwise", SAME).lazy()])
        .with(Traits::ON_NULL_ARGUMENT.union(Traits::SELECTS))
        .doc("`then` if the condition is true; `otherwise` if it is false or null.")
        .example("offset(if(ok, 1, -10)) on temp"),
        Builtin::function("coalesce", Gives::Same, |b, args| {
            (1..args.all.len()).fold(b.expr(args.expr(0)), |found, index| {
                let null = b.is_null(found);
                Builder::choose(b, null, |b| b.expr(args.expr(index)), |_| found.present())
            })
        })
        .takes(&[required("x", SAME).lazy().repeated()])
        .with(Traits::SELECTS)
        .doc("The first argument that is not null.")
        .example("set(coalesce(temp, 0)) on temp"),
    ],
};

fn search(b: &mut Lower<'_>, args: &Args<'_>, test: fn(&str, &str) -> bool) -> Val {
    b.native(args.call.builtin.name, Type::Bool, &args.all, move |run, words| {
        test(run.texts.bytes(words[0]).as_str(), run.texts.bytes(words[1]).as_str()).into()
    })
}
