//! Walks through well-formed JSON, for the work that is done on few rows: finding late keys and items.

use super::keys::{Keys, ROOT};
use super::syntax::{self, Flaw, Member};
use super::value;
use crate::data::table::Step;

/// The keys that lead to a value.
pub type Path = Vec<Box<[u8]>>;

pub fn dotted(path: &[Box<[u8]>]) -> String {
    String::from_utf8_lossy(&path.join(&b'.')).trim().to_owned()
}

/// Visits each value of the line at `start` that is neither null nor in a column, with its token.
pub fn late_values(keys: &Keys, bytes: &[u8], start: usize, visit: &mut dyn FnMut(&Path, &[u8])) {
    let _ = late_in(keys, bytes, (syntax::blanks(bytes, start), Some(ROOT)), &mut Vec::new(), visit);
}

fn late_in(
    keys: &Keys,
    bytes: &[u8],
    (start, parent): (usize, Option<usize>),
    path: &mut Path,
    visit: &mut dyn FnMut(&Path, &[u8]),
) -> Result<usize, Flaw> {
    let scratch = &mut Vec::new();
    syntax::object(bytes, start, 0, |Member { key, value: at }| {
        let key = value::text(&bytes[key], scratch);
        let node = parent.and_then(|parent| keys.child(parent, key));
        let known = node.map(|node| &keys.nodes[node]);
        let is_branch = bytes[at] == b'{' && known.is_none_or(|node| !node.children.is_empty());
        if !is_branch && (bytes[at] == b'n' || known.is_some_and(|node| node.column.is_some())) {
            return syntax::value(bytes, at, 0);
        }
        path.push(key.into());
        let end = match is_branch {
            true => late_in(keys, bytes, (at, node), path, visit),
            false => syntax::value(bytes, at, 0).inspect(|&end| visit(path, &bytes[at..end])),
        };
        path.pop();
        end
    })
}

/// What a walk along some steps meets.
pub enum Met<'a> {
    /// A value at their end, and the keys that spelled the steps which are keys.
    Value(&'a [u8], &'a [Box<[u8]>]),
    /// An array of this length, where so many steps were left.
    Array { length: usize, steps_left: usize },
}

/// Follows `steps` from the value at `at`.
pub fn follow(bytes: &[u8], at: usize, steps: &[Step], meet: &mut dyn FnMut(Met<'_>)) {
    let _ = Follower { bytes, keys: Vec::new(), meet }.value(at, steps);
}

struct Follower<'a> {
    bytes: &'a [u8],
    keys: Path,
    meet: &'a mut dyn FnMut(Met<'_>),
}

impl Follower<'_> {
    fn value(&mut self, at: usize, steps: &[Step]) -> Result<usize, Flaw> {
        let bytes = self.bytes;
        match (steps.split_first(), bytes[at]) {
            (None, _) => {
                syntax::value(bytes, at, 0).inspect(|&end| (self.meet)(Met::Value(&bytes[at..end], &self.keys)))
            }
            (Some((Step::Keys(keys), rest)), b'{') => self.object(at, keys.as_bytes(), rest),
            (Some((step @ (Step::Index(_) | Step::Each), rest)), b'[') => {
                let mut length = 0;
                let end = syntax::array(bytes, at, 0, |at| {
                    let is_taken = *step == Step::Each || *step == Step::Index(length);
                    length += 1;
                    if is_taken { self.value(at, rest) } else { syntax::value(bytes, at, 0) }
                })?;
                (self.meet)(Met::Array { length, steps_left: steps.len() });
                Ok(end)
            }
            _ => syntax::value(bytes, at, 0),
        }
    }

    /// A dot in `wanted` may be nesting, or part of one key.
    fn object(&mut self, start: usize, wanted: &[u8], rest: &[Step]) -> Result<usize, Flaw> {
        let (bytes, scratch) = (self.bytes, &mut Vec::new());
        syntax::object(bytes, start, 0, |Member { key, value: at }| {
            let key = value::text(&bytes[key], scratch);
            let inner = match wanted.strip_prefix(key) {
                Some([]) => None,
                Some([b'.', inner @ ..]) if bytes[at] == b'{' => Some(inner),
                _ => return syntax::value(bytes, at, 0),
            };
            self.keys.push(key.into());
            let end = match inner {
                Some(inner) => self.object(at, inner, rest),
                None => self.value(at, rest),
            };
            self.keys.pop();
            end
        })
    }
}

/// Visits the name of each plain value in the first `most` items of the arrays in the value at `at`, which is called
/// `name`.
pub fn leaves(
    bytes: &[u8],
    at: usize,
    (name, most): (&str, usize),
    visit: &mut dyn FnMut(&str),
) -> Result<usize, Flaw> {
    let (scratch, mut indices) = (&mut Vec::new(), 0..most);
    match bytes[at] {
        b'[' => syntax::array(bytes, at, 0, |at| match indices.next() {
            Some(index) => leaves(bytes, at, (&format!("{name}[{index}]"), most), visit),
            None => syntax::value(bytes, at, 0),
        }),
        b'{' => syntax::object(bytes, at, 0, |member| {
            let key = String::from_utf8_lossy(value::text(&bytes[member.key], scratch));
            leaves(bytes, member.value, (&format!("{name}.{key}"), most), visit)
        }),
        _ => syntax::value(bytes, at, 0).inspect(|_| visit(name)),
    }
}
