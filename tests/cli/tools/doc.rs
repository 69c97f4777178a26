//! `pol doc`.

use crate::sandbox::Sandbox;

#[track_caller]
fn shows(arguments: &[&str], parts: &[&str]) {
    let page = Sandbox::with(&[]).pol(&[&["doc"], arguments].concat()).ok();
    parts.iter().for_each(|part| assert!(page.contains(part), "{part:?} is not in:\n{page}"));
}

#[test]
fn the_index_lists_all_kinds_of_name() {
    shows(&[], &["noise", "chance", "std/sensor", "E0101", "W0201", "time,sensor,temp"]);
}

#[test]
fn a_page_has_parameters_and_the_result_of_its_example() {
    shows(&["noise"], &["noise(sigma", "zero or more", "noise(0.5) on temp"]);
    shows(&["scale"], &["row 2: temp 21.7 → 217.0"]);
    shows(&["floor"], &["set(floor(temp)) on temp", "set(floor(time, 2h)) on time"]);
    shows(&["e0205"], &["E0205: unknown column", "did you mean `temp`?"]);
    shows(&["std/sensor", "--markdown"], &["## `std/sensor`"]);
    shows(&["--all"], &["noise(0.5) on temp", "std/sensor", "E0205"]);
}

#[test]
fn preparations_and_experiments_have_pages() {
    shows(&[], &["prepare: window, dedupe", "Detectors: zscore", "Repairs: drop", "Models: forest, knn"]);
    shows(&["lof"], &["lof(neighbors: 5, threshold: 1.5)", "detect lof on"]);
    shows(&["mean"], &["A function", "A repair"]);
    shows(&["dedupe"], &["prepare tidy {", "dedupe on a, b"]);
    shows(&["window"], &["prepare tidy {", "experiment trial {"]);
}

#[test]
fn an_unknown_name_gets_the_nearest() {
    let sandbox = Sandbox::with(&[]);
    sandbox.pol(&["doc", "nosie"]).fails(1, &["did you mean `noise`?"]);
    sandbox.pol(&["doc", "hample"]).fails(1, &["did you mean `hampel`?"]);
    sandbox.pol(&["doc", "sensor"]).fails(1, &["did you mean `std/sensor`?"]);
    sandbox.pol(&["doc", "zzzzzzzz"]).fails(1, &["`pol doc` lists"]);
}
