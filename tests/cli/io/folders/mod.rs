//! Folders as input and output.

mod commands;
mod moving;
mod reading;
mod typed;
mod writing;

use std::collections::BTreeMap;
use std::fs;
use std::path::Path;

use crate::sandbox::Sandbox;

/// Two sites with two days each. The last file has its columns in another order, lacks one and has one more.
pub const LAKE: [(&str, &str); 5] = [
    ("lake/site=a/1.csv", "t,x,y\n2024-03-01T00:00,1.5,10\n2024-03-01T01:00,2.5,20\n"),
    ("lake/site=a/2.csv", "t,x,y\n2024-03-02T00:00,3.5,30\n2024-03-02T01:00,4.5,40\n"),
    ("lake/site=b/1.csv", "t,x,y\n2024-03-01T00:00,5.5,50\n2024-03-01T01:00,6.5,60\n"),
    ("lake/site=b/2.csv", "z;x;t\r\nu;7.5;2024-03-02T00:00\r\nv;8.5;2024-03-02T01:00\r\n"),
    ("lake/_SUCCESS", ""),
];

/// Every file below a folder, hidden ones too, with its text.
pub fn tree(sandbox: &Sandbox, folder: &str) -> BTreeMap<String, String> {
    fn add(root: &Path, folder: &Path, files: &mut BTreeMap<String, String>) {
        for path in fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()) {
            if path.is_dir() {
                add(root, &path, files);
            } else {
                let name = path.strip_prefix(root).unwrap().to_str().unwrap().to_owned();
                files.insert(name, String::from_utf8_lossy(&fs::read(path).unwrap()).into_owned());
            }
        }
    }
    let mut files = BTreeMap::new();
    add(&sandbox.path(folder), &sandbox.path(folder), &mut files);
    files
}

pub fn names(sandbox: &Sandbox, folder: &str) -> Vec<String> {
    tree(sandbox, folder).into_keys().collect()
}

/// A file or a folder as one CSV.
pub fn joined(sandbox: &Sandbox, name: &str) -> String {
    sandbox.pol(&["run", "-q", "-e", "", name, "--to", "csv"]).ok()
}

/// The cells of one column of a CSV without quotes.
pub fn column(csv: &str, name: &str) -> String {
    let at = csv.lines().next().unwrap().split(',').position(|other| other == name).unwrap();
    csv.lines().skip(1).map(|line| line.split(',').nth(at).unwrap()).collect::<Vec<_>>().join(" ")
}

/// Runs the rules from `lake` into `out`, and gives the records of the log.
pub fn pollute(sandbox: &Sandbox, rules: &str) -> String {
    sandbox.pol(&["run", "-q", "-e", rules, "lake", "-o", "out", "--log", "log.csv"]).ok();
    sandbox.read("log.csv").split_once('\n').unwrap().1.to_owned()
}
