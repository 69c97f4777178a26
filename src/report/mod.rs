//! Self-contained HTML pages.
//!
//! A job's figures come in, and one file goes out with its data, scripts and styles inside.
//!
//! `page`, `buckets`, `json`, `listing` and the files in `web/` serve any page. `run/`, `preview/`, `profile/`,
//! `experiment/` and `learn/` are the pages of those commands.

mod buckets;
mod experiment;
mod json;
mod learn;
mod listing;
pub mod metrics;
mod page;
mod preview;
mod profile;
mod run;
#[allow(clippy::disallowed_methods, clippy::disallowed_types)]
pub mod serve;

pub use experiment::experiment_page;
pub use learn::learned_page;
pub use preview::Preview;
pub use profile::ProfilePage;
pub use run::Recorder;
