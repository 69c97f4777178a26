//! Cells of delimited text, with the quotes that they need.

/// Writes a cell in quotes if `quoted`, or if it would not read back the same without them.
#[inline]
pub fn write_cell(text: &[u8], quoted: bool, delimiter: u8, out: &mut Vec<u8>) {
    // Quotes, line ends and blanks all sort below the digits, signs and letters.
    if !quoted && text.iter().all(|&byte| byte > b'"' && byte != delimiter) {
        out.extend_from_slice(text);
    } else {
        write_unusual_cell(text, quoted, delimiter, out);
    }
}

#[inline(never)]
fn write_unusual_cell(text: &[u8], quoted: bool, delimiter: u8, out: &mut Vec<u8>) {
    let is_padding = |byte: Option<&u8>| matches!(byte, Some(b' ' | b'\t'));
    let breaks =
        |&byte: &u8| matches!(byte, b'"' | b'\r' | b'\n') || byte == delimiter || (delimiter == b' ' && byte == b'\t');
    if !quoted && !is_padding(text.first()) && !is_padding(text.last()) && !text.iter().any(breaks) {
        return out.extend_from_slice(text);
    }
    out.push(b'"');
    for part in text.split_inclusive(|&byte| byte == b'"') {
        out.extend_from_slice(part);
        out.extend(part.last().filter(|&&byte| byte == b'"'));
    }
    out.push(b'"');
}

/// Writes a line of plain CSV.
pub fn write_line<T: AsRef<[u8]>>(cells: impl IntoIterator<Item = T>, out: &mut Vec<u8>) {
    for (index, cell) in cells.into_iter().enumerate() {
        out.extend((index > 0).then_some(b','));
        write_cell(cell.as_ref(), false, b',', out);
    }
    out.push(b'\n');
}
