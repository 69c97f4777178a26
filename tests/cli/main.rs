//! The `pol` program, as users run it. One binary for all topics keeps the build short.
#![allow(clippy::disallowed_methods, clippy::disallowed_types)]

mod basics;
mod clean;
mod columnar;
mod dashboard;
mod detectors;
mod dialects;
mod doc;
mod examples;
mod experiment;
mod explain;
mod faults;
mod fmt;
mod identity;
mod init;
mod jsonl;
mod kafka;
mod library;
mod limits;
#[cfg(unix)]
mod live;
mod lsp;
mod manual;
mod outputs;
mod profile;
mod report;
mod resolution;
mod sandbox;
mod score;
mod silent;
mod stored;
mod suggest;
mod sweeps;
mod test;
mod times;
mod tools;
