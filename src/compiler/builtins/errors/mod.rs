//! What a rule can do to a cell or a tuple.
//!
//! Each entry takes its arguments and the cells that it is on, and emits the steps that change them.

mod any_column;
mod keys;
mod labels;
mod numbers;
mod outliers;
mod remembering;
mod several_columns;
mod shapes;
mod text;
mod times;
mod tuples;
mod typing;

use super::Family;

pub static FAMILIES: &[&Family] = &[
    &any_column::FAMILY,
    &several_columns::FAMILY,
    &remembering::FAMILY,
    &numbers::FAMILY,
    &outliers::FAMILY,
    &shapes::FAMILY,
    &text::FAMILY,
    &typing::FAMILY,
    &times::FAMILY,
    &keys::FAMILY,
    &tuples::FAMILY,
];
