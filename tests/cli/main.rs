//! The `pol` program, as users run it. The folders mirror the layers of `src/`, and one binary keeps the build short.
#![allow(clippy::disallowed_methods, clippy::disallowed_types)]

mod api;
mod compiler;
mod data;
mod docs;
mod io;
mod jobs;
mod layers;
mod pipeline;
mod report;
mod sandbox;
mod stored;
mod tools;
