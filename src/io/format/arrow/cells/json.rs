//! Lists, maps and structs as JSON, for formats that are text.

use std::sync::Arc;

use arrow_array::cast::AsArray;
use arrow_array::{Array, ArrayRef, ListArray, StringViewArray};
use arrow_cast::cast;
use arrow_schema::{ArrowError, DataType};

use super::{Cells, Values};
use crate::io::format::json::write_string;

/// A map is a list of its entries, as its keys need not be texts.
pub fn texts(array: &ArrayRef) -> Result<StringViewArray, ArrowError> {
    use DataType::*;
    match array.data_type() {
        List(item) | LargeList(item) | FixedSizeList(item, _) | ListView(item) | LargeListView(item) => {
            lists(&cast(array, &LargeList(item.clone()))?)
        }
        Map(entry, _) => {
            let (map, nulls) = (array.as_map(), array.nulls().cloned());
            let list =
                ListArray::try_new(entry.clone(), map.offsets().clone(), Arc::new(map.entries().clone()), nulls)?;
            texts(&(Arc::new(list) as ArrayRef))
        }
        _ => objects(array),
    }
}

fn lists(array: &ArrayRef) -> Result<StringViewArray, ArrowError> {
    let lists = array.as_list::<i64>();
    let offset = |row: usize| (lists.offsets()[row] - lists.offsets()[0]) as usize;
    let items = Cells::of(&lists.values().slice(lists.offsets()[0] as usize, offset(lists.len())))?;
    super::texts(lists.len(), |row, out| {
        out.push(b'[');
        for item in offset(row)..offset(row + 1) {
            out.extend((item > offset(row)).then_some(b','));
            write(&items, item, out);
        }
        out.push(b']');
        Ok(true)
    })
}

fn objects(array: &ArrayRef) -> Result<StringViewArray, ArrowError> {
    let structs = array.as_struct();
    let members = structs.columns().iter().map(Cells::of).collect::<Result<Vec<_>, _>>()?;
    super::texts(structs.len(), |row, out| {
        out.push(b'{');
        for (index, (field, member)) in structs.fields().iter().zip(&members).enumerate() {
            out.extend((index > 0).then_some(b','));
            write_string(field.name().as_bytes(), out);
            out.push(b':');
            write(member, row, out);
        }
        out.push(b'}');
        Ok(true)
    })
}

fn write(cells: &Cells, row: usize, out: &mut Vec<u8>) {
    match &cells.values {
        _ if cells.is_null(row) => out.extend_from_slice(b"null"),
        Values::Text(texts) => write_string(texts.value(row).as_bytes(), out),
        Values::Float(floats) if floats[row].is_infinite() => write_string(floats[row].to_string().as_bytes(), out),
        Values::Time(..) => {
            out.push(b'"');
            cells.write(row, out);
            out.push(b'"');
        }
        _ => cells.write(row, out),
    }
}
