//! What an expression can call.
//!
//! Each entry takes its arguments, and emits the steps that compute its value.

mod blocks;
mod calendar;
mod chance;
mod change;
mod dependence;
mod history;
mod numbers;
mod patterns;
mod text;
mod whole_input;

use super::Family;

pub static FAMILIES: &[&Family] = &[
    &chance::FAMILY,
    &patterns::FAMILY,
    &change::FAMILY,
    &calendar::FAMILY,
    &history::FAMILY,
    &dependence::FAMILY,
    &whole_input::FAMILY,
    &numbers::FAMILY,
    &text::FAMILY,
];
