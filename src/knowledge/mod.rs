//! What experiments have shown, as records that `pol suggest` can compare with a new input.

mod situation;

pub use situation::Situation;
