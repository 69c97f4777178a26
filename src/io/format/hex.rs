//! Bytes as text.

pub fn write(bytes: &[u8], out: &mut Vec<u8>) {
    out.extend(bytes.iter().flat_map(|byte| [byte >> 4, byte & 15]).map(|half| b"0123456789abcdef"[usize::from(half)]));
}

/// Nothing if the text is not pairs of digits.
pub fn read(text: &[u8], out: &mut Vec<u8>) -> Option<()> {
    let digit = |digit: u8| char::from(digit).to_digit(16);
    for pair in text.chunks(2) {
        out.push((digit(pair[0])? << 4 | digit(*pair.get(1)?)?) as u8);
    }
    Some(())
}
