//! The files in `tests/stored/`, which a release wrote. `io/kafka/stored.rs` has the saved states.

#[cfg(feature = "kafka")]
use std::fs;
use std::path::{Path, PathBuf};

use serde_json::{Value, json};

use crate::sandbox::{Outcome, finish, pol_in};

fn path(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/stored/9cefa2c").join(name)
}

#[cfg(feature = "kafka")]
pub fn read(name: &str) -> String {
    fs::read_to_string(path(name)).unwrap()
}

#[cfg(feature = "kafka")]
pub fn copy_folder(name: &str, target: &Path) {
    fs::create_dir_all(target).unwrap();
    for entry in fs::read_dir(path(name)).unwrap().map(Result::unwrap) {
        let file = entry.file_name().into_string().unwrap();
        if entry.path().is_dir() {
            copy_folder(&format!("{name}/{file}"), &target.join(file));
        } else {
            fs::copy(entry.path(), target.join(file)).unwrap();
        }
    }
}

fn pol(arguments: &[&str]) -> Outcome {
    finish(pol_in(&path("files"), arguments), b"")
}

#[test]
fn each_log_agrees_with_the_mask() {
    for log in ["log.csv", "log.jsonl", "log.parquet"] {
        let printed = pol(&["score", "--log", log, "--found", "mask.csv", "--format", "json"]).ok();
        let score: Value = serde_json::from_str(&printed).unwrap();
        for level in [&score["rows"], &score["cells"]] {
            assert_eq!(json!([level["dirty"], level["found"], level["hits"]]), json!([21, 21, 21]), "{log}");
        }
        let rules = ["jitter", "gaps", "stuck", "slips", "late", "twice"];
        assert_eq!(rules.map(|rule| score["rows"]["rules"][rule]["dirty"].as_u64().unwrap()), [11, 5, 3, 2, 1, 1]);
        assert_eq!(score["drops"], 1);
    }
}

#[test]
fn the_snapshot_holds() {
    let outcome = pol(&["test", "faults.pol"]);
    assert!(outcome.status == 0 && outcome.stderr.contains("1 passed, 0 failed"), "{}", outcome.stderr);
}
