//! Numbers and times, from the cell that is read to the cell that is written.

mod identity;
mod resolution;
mod times;
