//! Keeps a spreadsheet from evaluating users' text in the CSV files that we add, such as the log.
//!
//! Such a text gets an apostrophe in front. So does one that already looks guarded, which makes the guard reversible.

use super::{write_cell, write_line};

/// Whether a spreadsheet may evaluate the text, once any apostrophes at its start are gone.
#[inline]
pub fn needs_guard(text: &[u8]) -> bool {
    matches!(text.first(), Some(b'=' | b'+' | b'-' | b'@' | b'\'' | ..=b' ')) && is_formula(text)
}

fn is_formula(text: &[u8]) -> bool {
    let text = &text[text.iter().take_while(|&&byte| byte == b'\'').count()..];
    match text.trim_ascii() {
        [b'=' | b'@', ..] => true,
        [b'+' | b'-', rest @ ..] => !is_magnitude(rest) && !rest.iter().all(|&byte| byte == b'-'),
        _ => false,
    }
}

/// A number without its sign, with any locale's marks.
fn is_magnitude(text: &[u8]) -> bool {
    let is_plain = |byte: &u8| byte.is_ascii_digit() || *byte == b'.';
    if text.iter().all(is_plain) {
        return true;
    }
    let Ok(text) = str::from_utf8(text) else { return false };
    let text = text.strip_suffix('%').unwrap_or(text);
    let (digits, exponent) = text.split_once(['e', 'E']).unwrap_or((text, "0"));
    let is_mark = |c: char| ".,' \u{a0}\u{202f}’".contains(c);
    let is_finite = digits.contains(|c: char| c.is_ascii_digit())
        && digits.chars().all(|c| c.is_ascii_digit() || is_mark(c))
        && exponent.parse::<i64>().is_ok();
    is_finite || ["inf", "infinity", "nan"].iter().any(|word| text.eq_ignore_ascii_case(word))
}

/// The text that a guarded cell stands for.
pub fn unguard(cell: &str) -> &str {
    cell.strip_prefix('\'').filter(|text| needs_guard(text.as_bytes())).unwrap_or(cell)
}

#[inline]
pub fn write_guarded_cell(text: &[u8], out: &mut Vec<u8>) {
    if needs_guard(text) {
        write_cell(&[b"'", text].concat(), false, b',', out);
    } else {
        write_cell(text, false, b',', out);
    }
}

pub fn write_guarded_line<T: AsRef<[u8]>>(cells: impl IntoIterator<Item = T>, out: &mut Vec<u8>) {
    for (index, cell) in cells.into_iter().enumerate() {
        out.extend((index > 0).then_some(b','));
        write_guarded_cell(cell.as_ref(), out);
    }
    out.push(b'\n');
}

/// A whole file that we wrote, as it would be without guards.
pub fn without_guards(file: &[u8]) -> Vec<u8> {
    let (mut reader, mut plain) = (csv::ReaderBuilder::new().has_headers(false).from_reader(file), Vec::new());
    for record in reader.byte_records().flatten() {
        let cells = record.iter().map(|cell| cell.strip_prefix(b"'").filter(|text| needs_guard(text)).unwrap_or(cell));
        write_line(cells, &mut plain);
    }
    plain
}
