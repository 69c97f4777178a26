//! Changes an object that has been written.

use super::rewrite::Spacing;
use super::syntax::{self, Flaw};
use super::{cut, value, write_string};
use crate::engine::pollute::Diff;
use crate::io::format::row_text::PADDING;
use crate::io::format::split_ending;

/// The object that ends a line, with the padding that the parser reads.
fn padded(line: &[u8]) -> Vec<u8> {
    let start = line.iter().position(|&byte| byte == b'{').unwrap_or(0);
    [&line[start..], &[b'\n'; PADDING]].concat()
}

pub fn has_member(line: &[u8], key: &[u8]) -> bool {
    // Most lines can be told without parsing.
    if memchr::memmem::find(line, key).is_none() && !line.contains(&b'\\') {
        return false;
    }
    let (bytes, scratch, mut found) = (padded(line), &mut Vec::new(), false);
    let _ = syntax::object(&bytes, 0, 0, |member| {
        found |= value::text(&bytes[member.key], scratch) == key;
        syntax::value(&bytes, member.value, 1) as Result<_, Flaw>
    });
    found
}

/// Gives the object that `out` has from `start` on a last member. A line that is no object stays as it is.
pub fn append_member(out: &mut Vec<u8>, start: usize, key: &[u8], write_value: impl FnOnce(&mut Vec<u8>)) {
    let Some(inside) = out[start..].trim_ascii_end().strip_suffix(b"}").map(<[u8]>::trim_ascii_end) else { return };
    let (Spacing { colon, comma }, is_empty) = (Spacing::of(&padded(&out[start..]), 0), inside.ends_with(b"{"));
    let (at, end) = (start + inside.len(), out.len());
    out.extend_from_slice(if is_empty { b"" } else { comma });
    write_string(key, out);
    out.extend_from_slice(colon);
    write_value(out);
    let added = out.len() - end;
    out[at..].rotate_right(added);
}

/// Carries out the diff's cut on a finished line, whose first members are so many ids. Those are not cut.
pub fn cut_finished(diff: &mut Diff, (out, start): (&mut Vec<u8>, usize), ids: usize) {
    let (Some(_), Some(brace)) = (diff.cut, out[start..].iter().position(|&byte| byte == b'{')) else { return };
    let ending = out.split_off(start + split_ending(&out[start..]).0.len());
    let (bytes, start, mut keys) = (padded(&out[start..]), start + brace, Vec::new());
    let _ = syntax::object(&bytes, 0, 0, |member| {
        keys.push(start + member.key.start);
        syntax::value(&bytes, member.value, 1)
    });
    let first = keys.first().copied().unwrap_or(start);
    let taken = Vec::from_iter(out.drain(first..keys.get(ids).copied().unwrap_or(first)));
    cut(diff, out, start);
    let first = first.min(out.len());
    out.splice(first..first, taken);
    out.extend(ending);
}
