//! The `pol` program, as users run it. One binary for all topics keeps the build short.

mod basics;
mod library;
mod sandbox;
mod test;
