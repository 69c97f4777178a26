//! Figures as a scenario writes them.

use crate::compiler::syntax::text_source;
use crate::data::number;
use crate::data::time::{DAY, HOUR, MINUTE, SECOND};

/// The param that scales all rates.
pub const INTENSITY: &str = "intensity";

pub const UNITS: [(i64, &str); 5] = [(DAY, "d"), (HOUR, "h"), (MINUTE, "min"), (SECOND, "s"), (SECOND / 1000, "ms")];

/// Rounds to the last of `digits` significant digits of `scale`.
pub fn rounded_like(value: f64, scale: f64, digits: i32) -> f64 {
    if scale == 0.0 || !scale.is_finite() {
        return value;
    }
    number::round(value, digits - 1 - libm::log10(scale.abs()).floor() as i32)
}

pub fn significant(value: f64, digits: i32) -> f64 {
    rounded_like(value, value, digits)
}

/// The number with the fewest digits within `reach` of `value`.
pub fn simplest(value: f64, reach: f64) -> f64 {
    (1..15).map(|digits| significant(value, digits)).find(|near| (near - value).abs() <= reach).unwrap_or(value)
}

pub fn number(value: f64) -> String {
    let value = significant(value.clamp(-1e300, 1e300), 14) + 0.0;
    if value != 0.0 && !(1e-6..1e15).contains(&value.abs()) { format!("{value:e}") } else { value.to_string() }
}

pub fn percent(share: f64) -> String {
    format!("{}%", significant(100.0 * share, 3))
}

/// In the largest unit that gives a short, whole count, or else at three digits.
pub fn duration(micros: f64) -> String {
    let size = micros.abs().round();
    let mut fitting =
        UNITS.into_iter().map(|(unit, name)| (size / unit as f64, name)).filter(|&(count, _)| count >= 1.0);
    let whole = fitting.clone().find(|&(count, _)| count.fract() == 0.0 && count < 10_000.0);
    let (count, name) = whole
        .or_else(|| fitting.next().map(|(count, name)| (significant(count, 3), name)))
        .unwrap_or((size / 1e3, "ms"));
    format!("{}{count}{name}", if micros < 0.0 { "-" } else { "" })
}

pub fn list(items: impl IntoIterator<Item = String>) -> String {
    format!("[{}]", items.into_iter().collect::<Vec<_>>().join(", "))
}

/// A condition that holds if `source` is one of the literals.
pub fn among(source: &str, literals: Vec<String>) -> String {
    match &literals[..] {
        [only] => format!("{source} == {only}"),
        _ => format!("{source} in {}", list(literals)),
    }
}

/// One of some literals, as often as each was counted.
pub fn pick(counted: Vec<(String, usize)>) -> String {
    let weights = list(counted.iter().map(|(_, count)| count.to_string()));
    let is_even = counted.iter().all(|(_, count)| *count == counted[0].1);
    let mut literals: Vec<_> = counted.into_iter().map(|(literal, _)| literal).collect();
    match literals.len() {
        1 => literals.remove(0),
        _ if is_even => format!("pick({})", list(literals)),
        _ => format!("pick({}, weights: {weights})", list(literals)),
    }
}

pub fn pick_text<'a>(counted: impl IntoIterator<Item = (&'a str, usize)>) -> String {
    pick(counted.into_iter().map(|(text, count)| (text_source(text), count)).collect())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn figures_are_short() {
        assert_eq!([0.1 + 0.2, -0.0, 1e20, 1e-9].map(number), ["0.3", "0", "1e20", "1e-9"]);
        let micros = [0.0, 250.0, 107_400.0, 90e6, -7.2e9, 86_523e6];
        assert_eq!(micros.map(duration), ["0ms", "0.25ms", "107ms", "90s", "-2h", "1d"]);
        assert_eq!(simplest(59.4 / 23.4, 0.05 / 23.4), 2.54);
    }
}
