//! What editors say of the words that are neither keywords nor built-ins.

use crate::data::table::Column;

/// Each one's name, type and doc.
pub const CONTEXT: [(&str, &str, &str); crate::compiler::check::CONTEXT.len()] = [
    ("@time", "time", "The event time."),
    ("@id", "int, or the type of the id column", "The tuple's id: its position from 1, unless `id` is declared."),
    ("@row", "int", "The tuple's position in the input, from 1, whether or not `id` is declared."),
    ("@stream", "text", "The name of the tuple's stream."),
    ("@value", "the column's type", "The cell that the rule is changing."),
    ("@start", "time", "The earliest event time, or the start of the `span`."),
    ("@end", "time", "The latest event time, or the end of the `span`."),
    ("@progress", "float", "From 0 at `@start` to 1 at `@end`; by position if there is no event time."),
    ("@elapsed", "duration", "The time since the episode began or, outside any, the rule's run."),
    ("@elapsed_rows", "int", "How many tuples the episode has had before this one or, outside any, the rule's run."),
];

/// Each one's name and doc, and whether a column can have it. A def's parameter can have any.
pub const TYPES: [(&str, &str, bool); 8] = [
    ("int", "A whole number.", true),
    ("float", "A number that keeps all its digits; `float(2)` is rounded to two decimals.", true),
    ("number", "A float with the resolution that the column's first rows show.", true),
    ("text", "Any text.", true),
    ("bool", "True or false.", true),
    ("time", "An ISO stamp, or one in a format: `time(\"%d/%m/%Y\")`, `time(\"unix\")`.", true),
    ("duration", "A length of time, such as `15min`.", false),
    ("column", "The name of a column.", false),
];

pub const COUNT_DOC: &str = "`count(name)` is the number of log records of a statement; `count()` is that of all.";

/// As a schema writes it.
pub fn type_of(column: &Column) -> String {
    match (column.decimals, column.time_pattern()) {
        (Some(decimals), _) => format!("{}({decimals})", column.ty),
        (_, Some(pattern)) => format!("{}({})", column.ty, crate::compiler::syntax::text_source(pattern)),
        _ => column.ty.to_string(),
    }
}
