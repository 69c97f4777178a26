//! A set of rows as a condition that is short to read and quick to test.

/// A position in the input, from 1.
pub type Row = u32;

/// Shorter series are listed.
const LEAST_ADJACENT: usize = 3;
const LEAST_SPACED: usize = 8;
/// Keeps a chain of `or` within the depth that an expression may have.
const MOST_IN_CHAIN: usize = 32;

/// Holds for these rows, which are in order. `position` is how the scenario asks for a row's position.
pub fn condition(rows: &[Row], position: &str) -> String {
    let (mut terms, mut listed, mut rest) = (Vec::new(), Vec::new(), rows);
    while let [first, others @ ..] = rest {
        let step = others.first().map_or(1, |second| second - first);
        let length = 1 + rest.windows(2).take_while(|pair| pair[1] - pair[0] == step).count();
        if length < if step == 1 { LEAST_ADJACENT } else { LEAST_SPACED } {
            listed.push(first.to_string());
            rest = others;
            continue;
        }
        let spacing =
            if step == 1 { String::new() } else { format!(" and mod({position}, {step}) == {}", first % step) };
        terms.push(format!("{position} between {first} and {}{spacing}", rest[length - 1]));
        rest = &rest[length..];
    }
    terms.extend(match &listed[..] {
        [] => terms.is_empty().then(|| "false".to_owned()),
        [only] => Some(format!("{position} == {only}")),
        few if few.len() < LEAST_SPACED => Some(format!("{position} in [{}]", few.join(", "))),
        // The bounds spare most rows the list.
        [first, .., last] => {
            Some(format!("{position} between {first} and {last} and {position} in [{}]", listed.join(", ")))
        }
    });
    while terms.len() > MOST_IN_CHAIN {
        terms = terms.chunks(MOST_IN_CHAIN).map(|chain| format!("({})", chain.join(" or "))).collect();
    }
    terms.join(" or ")
}
