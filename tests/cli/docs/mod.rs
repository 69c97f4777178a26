//! The README, the manual and the examples.

mod examples;
mod manual;
