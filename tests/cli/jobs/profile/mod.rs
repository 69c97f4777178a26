//! `pol profile`.

mod alerts;
mod columns;
mod dimensions;
mod drift;
#[cfg(unix)]
mod live;
mod windows;

use serde_json::Value;

use crate::sandbox::Sandbox;

/// The profile of `in.csv`.
#[track_caller]
fn profile(text: &str, more: &[&str]) -> Value {
    profile_in(&Sandbox::with(&[("in.csv", text)]), &[&["in.csv"], more].concat())
}

#[track_caller]
fn profile_in(sandbox: &Sandbox, arguments: &[&str]) -> Value {
    serde_json::from_str(&sandbox.pol(&[&["profile", "--format", "json"], arguments].concat()).ok()).unwrap()
}

/// One field of each object in an array.
fn each(objects: &Value, field: &str) -> Value {
    objects.as_array().unwrap().iter().map(|object| object[field].clone()).collect()
}

fn table(header: &str, rows: impl IntoIterator<Item = String>) -> String {
    [header.to_owned()].into_iter().chain(rows).map(|line| line + "\n").collect()
}
