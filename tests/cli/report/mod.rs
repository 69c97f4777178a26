//! The HTML pages.

mod dashboard;
mod run;
