//! Self-contained HTML pages.
//!
//! `page`, `buckets`, `json`, `listing` and the files in `web/` serve any page. `run/` is the page of `pol run`.

mod buckets;
mod json;
mod listing;
mod page;
mod run;

pub use json::excerpt;
pub use run::Recorder;
