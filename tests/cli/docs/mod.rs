//! The README, the manual and the examples.

mod examples;
mod links;
mod manual;
mod pages;
#[cfg(unix)]
mod tutorial;
