//! One folder for each thing that a user can ask for. A scenario and an input come in, and a result goes out.

pub mod clean;
pub mod experiment;
pub mod faults;
pub mod init;
pub mod knowledge;
pub mod learn;
pub mod mutate;
pub mod pollute;
pub mod profile;
#[allow(clippy::disallowed_methods, clippy::disallowed_types)]
pub mod scenario_tests;
pub mod score;
pub mod search;
pub mod suggest;
#[cfg(test)]
pub mod tests;
