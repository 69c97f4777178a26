//! The HTML pages.

mod dashboard;
mod history;
mod preview;
mod run;
