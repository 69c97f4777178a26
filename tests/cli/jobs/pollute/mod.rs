//! `pol run`.

mod basics;
mod outputs;
mod sweeps;
mod text;
