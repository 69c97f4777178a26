//! What `pol search` and `pol mutate` share.
//!
//! An input comes in, and the faults of the [`catalogue`] that suit its columns, or those of the user's [`Scenario`],
//! make polluted copies of it. A [`Runner`] hands those to the user's [`Program`].

mod catalogue;
mod copy;
mod declarations;
mod fitting;
mod rows;
mod runner;
mod scenario;
mod table;
#[cfg(test)]
pub mod tests;

pub use catalogue::{Kind, Uses};
pub use copy::{Digest, Polluted, Polluter, Record};
pub use fitting::{Filter, Fitted};
pub use rows::{Row, condition};
pub use runner::{Ending, Outcome, Program, Runner, Settings, Watcher, made_ahead};
pub use scenario::Scenario;
pub use table::{Facts, Table};

use crate::compiler::scenario::Parsed;

/// Where the faults come from.
#[derive(Clone, Copy)]
pub enum Faults<'a> {
    /// `declared` says how to read the input, where the guess will not do.
    Catalogue { declared: &'a Parsed, filter: &'a Filter },
    /// The user's scenario.
    Own(&'a Parsed),
}
