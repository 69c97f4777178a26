//! Rows with a tag before each, for a writer whose rows go different ways. A row that waits keeps its tag.

use super::{Portion, end_line};

const LENGTH: usize = size_of::<u32>();

/// Appends what `write` does, after its length.
pub fn put_field(out: &mut Vec<u8>, write: impl FnOnce(&mut Vec<u8>)) {
    let start = out.len();
    out.extend([0; LENGTH]);
    write(out);
    let length = (out.len() - start - LENGTH) as u32;
    out[start..start + LENGTH].copy_from_slice(&length.to_le_bytes());
}

pub fn take_field<'a>(bytes: &mut &'a [u8]) -> Option<&'a [u8]> {
    let length = index(bytes.split_off(..LENGTH)?);
    bytes.split_off(..length)
}

pub fn put(tag: &[u8], out: &mut Vec<u8>, write: impl FnOnce(&mut Vec<u8>)) {
    put_field(out, |out| out.extend_from_slice(tag));
    put_field(out, write);
}

/// Gives the first row another tag of the same length.
pub fn retag(bytes: &mut [u8], tag: &[u8]) {
    bytes[LENGTH..][..tag.len()].copy_from_slice(tag);
}

/// Each row after its tag.
pub fn each(mut bytes: &[u8]) -> impl Iterator<Item = (&[u8], &[u8])> {
    std::iter::from_fn(move || Some((take_field(&mut bytes)?, take_field(&mut bytes)?)))
}

/// The number that a tag starts with.
pub fn index(tag: &[u8]) -> usize {
    tag.first_chunk().map_or(0, |bytes| u32::from_le_bytes(*bytes) as usize)
}

/// Adds a row to the last of the parts, or to a new one if that has another tag.
pub fn extend(parts: &mut Vec<Portion>, tag: &[u8], row: &[u8], line_end: &[u8]) {
    match parts.last_mut().filter(|last| last.tag == tag) {
        Some(last) => {
            end_line(&mut last.bytes, line_end);
            last.bytes.extend_from_slice(row);
        }
        None => parts.push(Portion { tag: tag.to_vec(), bytes: row.to_vec(), ..Portion::default() }),
    }
}
