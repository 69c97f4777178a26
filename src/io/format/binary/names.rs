//! Columns whose names Avro does not allow.

use serde_json::Value;

/// The attribute of a field that has the name of such a column.
pub const COLUMN_NAME: &str = "pol.column";

/// Avro's names are letters, digits and `_`, with no digit first.
pub fn allowed_name(name: &str) -> String {
    let name = name.replace(|c: char| !c.is_ascii_alphanumeric(), "_");
    if name.starts_with(|c: char| !c.is_ascii_digit()) { name } else { format!("_{name}") }
}

/// Gives a field its name, and notes that of its column if it is another.
pub fn field_named(field: &mut Value, name: String, column: &str) {
    field.as_object_mut().map(|field| field.shift_remove(COLUMN_NAME));
    if name != column && !column.is_empty() {
        field[COLUMN_NAME] = column.into();
    }
    field["name"] = name.into();
}
