//! Self-contained HTML pages.
//!
//! `page`, `buckets`, `json`, `listing` and the files in `web/` serve any page. `run/` and `profile/`
//! are the pages of those commands.

mod buckets;
mod json;
mod listing;
mod page;
mod profile;
mod run;

pub use json::excerpt;
pub use profile::Board;
pub use run::Recorder;
