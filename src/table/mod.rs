//! Columns: their types, and how their cells are read and written.
