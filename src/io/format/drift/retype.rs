//! A cell as a value of another type. The value itself never changes.

use crate::data::number::{self, LARGEST_EXACT};
use crate::data::table::{Column, Type, float};
use crate::io::format::json::is_number;

/// The cell as JSON and Arrow spell that type, but for the quotes of a text; nothing if it is no such value.
pub fn respelled(cell: &[u8], column: &Column, to: Type) -> Option<Vec<u8>> {
    let numeral = || {
        let has_point = column.decimal_mark() == b'.' || !column.ty.is_number();
        if has_point && is_number(cell) {
            return Some(cell.to_vec());
        }
        let value = match column.ty {
            Type::Bool => column.read_bool(cell).map(|word| word as f64),
            Type::Int | Type::Float => column.read_float(cell).map(float),
            _ => number::parse(cell.trim_ascii()),
        };
        let mut text = Vec::new();
        number::write_shortest(value.filter(|x| x.is_finite())?, &mut text);
        Some(text)
    };
    let is_whole = |text: &[u8]| text.iter().all(|byte| matches!(byte, b'0'..=b'9' | b'-'));
    match to {
        Type::Bool => {
            column.read_bool(cell).filter(|word| matches!(word, 0 | 1)).map(|word| (word == 1).to_string().into())
        }
        Type::Float => numeral().map(|text| if is_whole(&text) { [&text, &b".0"[..]].concat() } else { text }),
        Type::Int => {
            let text = numeral()?;
            let whole = str::from_utf8(&text).ok()?.parse::<i64>().ok().or_else(|| {
                number::parse(&text).filter(|x| x.fract() == 0.0 && x.abs() <= LARGEST_EXACT as f64).map(|x| x as i64)
            });
            Some(whole?.to_string().into())
        }
        _ => Some(cell.to_vec()),
    }
}
