//! Scenarios: what is refused, and how they are formatted.

mod check;
mod fmt;
mod silent;
