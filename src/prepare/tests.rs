//! The steps, on small tables.
