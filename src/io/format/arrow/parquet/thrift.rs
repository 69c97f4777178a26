//! Edits of a footer in Thrift's compact encoding, for what the `parquet` crate offers no way to change.

use parquet::errors::{ParquetError, Result};

const TRUE: u8 = 1;
const FALSE: u8 = 2;
const BYTE: u8 = 3;
const I16: u8 = 4;
const I64: u8 = 6;
const DOUBLE: u8 = 7;
const BINARY: u8 = 8;
const LIST: u8 = 9;
const SET: u8 = 10;
const STRUCT: u8 = 12;
const DEEPEST: u8 = 32;

/// A field of a struct, with its value still encoded.
#[derive(Clone)]
pub struct Field {
    pub id: i16,
    kind: u8,
    pub value: Vec<u8>,
}

/// A struct with `change` applied to each struct at a path of field ids. A list stands for all of its items.
pub fn edited(mut bytes: &[u8], path: &[i16], mut change: impl FnMut(&mut Vec<Field>)) -> Result<Vec<u8>> {
    let mut out = Vec::with_capacity(bytes.len());
    edit(STRUCT, &mut bytes, path, &mut change, &mut out)
        .ok_or_else(|| ParquetError::General("its footer is malformed".into()))?;
    Ok(out)
}

fn edit(
    kind: u8,
    bytes: &mut &[u8],
    path: &[i16],
    change: &mut dyn FnMut(&mut Vec<Field>),
    out: &mut Vec<u8>,
) -> Option<()> {
    if kind == LIST {
        let start = *bytes;
        let (kind, count) = list_header(bytes)?;
        out.extend_from_slice(&start[..start.len() - bytes.len()]);
        return (0..count).try_for_each(|_| (kind == STRUCT).then(|| edit(kind, bytes, path, change, out))?);
    }
    let mut fields = (kind == STRUCT).then(|| read_fields(bytes))??;
    if let Some((&id, path)) = path.split_first() {
        for field in fields.iter_mut().filter(|field| field.id == id) {
            let old = std::mem::take(&mut field.value);
            edit(field.kind, &mut old.as_slice(), path, change, &mut field.value)?;
        }
    } else {
        change(&mut fields);
    }
    write_fields(&fields, out);
    Some(())
}

fn read_fields(bytes: &mut &[u8]) -> Option<Vec<Field>> {
    let mut fields = Vec::<Field>::new();
    while let Some((kind, id)) = field_header(bytes, fields.last().map_or(0, |last| last.id))? {
        let start = *bytes;
        skip_field(kind, bytes, DEEPEST)?;
        fields.push(Field { id, kind, value: start[..start.len() - bytes.len()].to_vec() });
    }
    Some(fields)
}

fn write_fields(fields: &[Field], out: &mut Vec<u8>) {
    let mut last = 0;
    for &Field { id, kind, ref value } in fields {
        if let Some(step @ 1..=15) = id.checked_sub(last) {
            out.push(((step as u8) << 4) | kind);
        } else {
            out.push(kind);
            // Thrift and postcard both write an `i16` as a zigzag varint.
            out.extend(postcard::to_stdvec(&id).expect("writing to memory cannot fail"));
        }
        out.extend_from_slice(value);
        last = id;
    }
    out.push(0);
}

/// The kind and id of the next field; nothing inside at the end of the struct.
fn field_header(bytes: &mut &[u8], last: i16) -> Option<Option<(u8, i16)>> {
    let header = *bytes.split_off_first()?;
    let id = match (header >> 4, header & 15) {
        (_, 0) => return Some(None),
        (0, _) => varint(bytes).map(|zigzag| (zigzag >> 1) as i16 ^ -((zigzag & 1) as i16))?,
        (step, _) => last.checked_add(step.into())?,
    };
    Some(Some((header & 15, id)))
}

/// The kind and count of the items.
fn list_header(bytes: &mut &[u8]) -> Option<(u8, u64)> {
    let header = *bytes.split_off_first()?;
    Some((header & 15, if header >> 4 == 15 { varint(bytes)? } else { (header >> 4).into() }))
}

fn varint(bytes: &mut &[u8]) -> Option<u64> {
    let last = bytes.iter().take(10).position(|byte| byte & 0x80 == 0)?;
    Some(bytes.split_off(..=last)?.iter().rev().fold(0, |sum, byte| (sum << 7) | u64::from(byte & 0x7f)))
}

/// A field's header holds a bool, which takes a byte of its own only in a list.
fn skip_field(kind: u8, bytes: &mut &[u8], depth: u8) -> Option<()> {
    if matches!(kind, TRUE | FALSE) { Some(()) } else { skip(kind, bytes, depth) }
}

fn skip(kind: u8, bytes: &mut &[u8], depth: u8) -> Option<()> {
    let depth = depth.checked_sub(1)?;
    match kind {
        TRUE | FALSE | BYTE => bytes.split_off(..1).map(drop),
        I16..=I64 => varint(bytes).map(drop),
        DOUBLE => bytes.split_off(..8).map(drop),
        BINARY => {
            let length = usize::try_from(varint(bytes)?).ok()?;
            bytes.split_off(..length).map(drop)
        }
        LIST | SET => {
            let (kind, count) = list_header(bytes)?;
            (0..count).try_for_each(|_| skip(kind, bytes, depth))
        }
        STRUCT => {
            while let Some((kind, _)) = field_header(bytes, 0)? {
                skip_field(kind, bytes, depth)?;
            }
            Some(())
        }
        _ => None,
    }
}
