use unicode_segmentation::UnicodeSegmentation;

use crate::compiler::builtins::prelude::*;

pub static FAMILY: Family = Family {
    title: "Slips of the hand and eye",
    members: &[
        Builtin::error("typo", Accepts::TEXT, |b, args, cell| {
            let [edits, layout_name] = args.values();
            let (keyboard, draw) = (Parsed::new(args, 1, layout), b.draw(&args.call.site));
            b.native("typo", Type::Text, &[cell.value, edits, layout_name, draw], move |run, words| {
                let text = run.texts.bytes(words[0]);
                let mistype = |keys: &Layout| mistype(text.as_str(), words[1], keys, SplitMix::new(words[3]));
                keyboard.with(run.texts, words[2], mistype).map_or(words[0], |typed| run.texts.add(&typed))
            })
        })
        .takes(&[
            optional("edits", Takes::WHOLE, Fallback::Value("1")).within(Limits::Between(0, 1000)),
            optional("layout", Takes::TEXT, Fallback::Value("\"qwerty\"")),
        ])
        .with(Traits::DRAWS)
        .review(|call| Parsed::review(call, 1, layout))
        .doc("Each edit hits a neighbouring key, inserts a character, deletes one or transposes two. The layouts are qwerty, qwertz and azerty.")
        .example("typo on place"),
        Builtin::error("misread", Accepts::TEXT, |b, args, cell| rewrite(b, args, cell, misread))
            .with(Traits::DRAWS)
            .doc("Puts one look-alike for the other: O and 0, l and 1, S and 5, B and 8, rn and m, cl and d, vv and w.")
            .example("misread on place"),
        Builtin::error("shuffle_words", Accepts::TEXT, |b, args, cell| rewrite(b, args, cell, shuffle_words))
            .with(Traits::DRAWS)
            .doc("Puts the words in another order, one space apart.")
            .example("shuffle_words on place"),
    ],
};

fn rewrite(b: &mut Lower<'_>, args: &Args<'_>, cell: Cell, change: fn(&str, SplitMix) -> Option<String>) -> Val {
    let draw = b.draw(&args.call.site);
    b.native(args.call.builtin.name, Type::Text, &[cell.value, draw], move |run, words| {
        let changed = change(run.texts.bytes(words[0]).as_str(), SplitMix::new(words[1]));
        changed.map_or(words[0], |changed| run.texts.add(&changed))
    })
}

/// The rows of a keyboard, each shifted half a key to the right of the one above.
type Layout = [&'static str; 4];

fn layout(name: &str) -> Result<Layout, String> {
    match name {
        "qwerty" => Ok(["1234567890", "qwertyuiop", "asdfghjkl", "zxcvbnm"]),
        "qwertz" => Ok(["1234567890ß", "qwertzuiopü", "asdfghjklöä", "yxcvbnm"]),
        "azerty" => Ok(["1234567890", "azertyuiop", "qsdfghjklm", "wxcvbn"]),
        _ => Err("the layouts are \"qwerty\", \"qwertz\" and \"azerty\"".to_owned()),
    }
}

/// The keys around a character's own, in its case; none if it has no key.
fn neighbours(character: &str, layout: &Layout) -> Vec<String> {
    let small = character.to_lowercase();
    let column_in = |keys: &str| keys.chars().position(|key| small.chars().eq([key]));
    let place = layout.iter().enumerate().find_map(|(row, keys)| Some((row, column_in(keys)?)));
    let Some((row, column)) = place else { return Vec::new() };
    let key = |(down, right): (isize, isize)| {
        layout.get(row.checked_add_signed(down)?)?.chars().nth(column.checked_add_signed(right)?)
    };
    let in_case = |key: char| if small == character || key == 'ß' { key.into() } else { key.to_uppercase().collect() };
    [(0, -1), (0, 1), (-1, 0), (-1, 1), (1, -1), (1, 0)].into_iter().filter_map(key).map(in_case).collect()
}

fn mistype(text: &str, edits: Word, layout: &Layout, mut rng: SplitMix) -> String {
    let mut characters: Vec<String> = text.graphemes(true).map(str::to_owned).collect();
    for _ in (0..edits).filter(|_| !text.is_empty()) {
        let at = rng.below(characters.len());
        let neighbour = rng.pick(&neighbours(&characters[at], layout)).cloned();
        match (rng.below(4), neighbour) {
            (0, Some(neighbour)) => characters[at] = neighbour,
            (1, _) if characters.len() > 1 => _ = characters.remove(at),
            (2, _) if characters.get(at + 1).is_some_and(|next| *next != characters[at]) => characters.swap(at, at + 1),
            // An insertion is always possible, so it also stands in for an edit that is not.
            (_, neighbour) => characters.insert(at + 1, neighbour.unwrap_or_else(|| characters[at].clone())),
        }
    }
    characters.concat()
}

fn misread(text: &str, mut rng: SplitMix) -> Option<String> {
    const ALIKE: [(&str, &str); 7] =
        [("O", "0"), ("l", "1"), ("S", "5"), ("B", "8"), ("rn", "m"), ("cl", "d"), ("vv", "w")];
    let borders: Vec<usize> = text.grapheme_indices(true).map(|(at, _)| at).chain([text.len()]).collect();
    let slips: Vec<_> = (ALIKE.into_iter().flat_map(|(a, b)| [(a, b), (b, a)]))
        .flat_map(|(seen, read)| text.match_indices(seen).map(move |(at, _)| (at, at + seen.len(), read)))
        .filter(|(_, end, _)| borders.binary_search(end).is_ok())
        .collect();
    let &(start, end, read) = rng.pick(&slips)?;
    Some([&text[..start], read, &text[end..]].concat())
}

fn shuffle_words(text: &str, mut rng: SplitMix) -> Option<String> {
    let words: Vec<&str> = text.split_whitespace().collect();
    words.iter().find(|word| **word != words[0])?;
    let mut shuffled = words.clone();
    while shuffled == words {
        rng.shuffle(&mut shuffled);
    }
    Some(shuffled.join(" "))
}
