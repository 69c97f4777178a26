//! The README and the manual say what the program does.

use std::fs;
use std::path::Path;

use crate::sandbox::{Sandbox, finish, pol_in};

fn root() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR"))
}

fn read(path: &str) -> String {
    fs::read_to_string(root().join(path)).unwrap()
}

/// The Markdown files in a folder and below it, as paths from the root.
fn pages_below(folder: &str) -> Vec<String> {
    let mut pages = Vec::new();
    for entry in fs::read_dir(root().join(folder)).unwrap().map(Result::unwrap) {
        let path = format!("{folder}/{}", entry.file_name().display());
        if entry.path().is_dir() {
            pages.extend(pages_below(&path));
        } else if path.ends_with(".md") {
            pages.push(path);
        }
    }
    pages
}

fn pages() -> Vec<String> {
    [pages_below("docs"), vec!["README.md".to_owned()]].concat()
}

/// The fenced blocks of a page that are marked with a language.
fn blocks(page: &str, language: &str) -> Vec<String> {
    let (text, opening) = (read(page), format!("\n```{language}\n"));
    text.split(&opening).skip(1).map(|rest| format!("{}\n", rest.split_once("\n```").unwrap().0)).collect()
}

#[test]
fn the_readme_shows_what_its_scenario_does() {
    let [input, output, log] = blocks("README.md", "csv").try_into().unwrap();
    let sandbox = Sandbox::with(&[("faults.pol", &blocks("README.md", "pol")[0]), ("clean.csv", &input)]);
    let command = "run faults.pol clean.csv --log log.csv";
    assert!(read("README.md").contains(command));
    assert_eq!(sandbox.pol(&command.split(' ').collect::<Vec<_>>()).ok(), output);
    assert_eq!(sandbox.read("log.csv"), log);
}

#[test]
fn the_readme_command_prints_the_table_shown() {
    let readme = read("README.md");
    let command = readme.lines().find_map(|line| line.strip_prefix("cargo run --release --locked -- ")).unwrap();
    let sandbox = Sandbox::with(&[]);
    for path in command.split(' ').filter(|word| word.starts_with("examples/")) {
        sandbox.write(path, read(path));
    }
    let outcome = sandbox.pol(&command.split(' ').collect::<Vec<_>>());
    assert_eq!((outcome.status, &outcome.stderr), (0, &blocks("README.md", "text")[0]));
}

#[test]
fn the_readme_shows_a_real_diagnostic() {
    let misspelt = blocks("README.md", "pol")[0].replace("on humidity", "on humdity");
    let sandbox = Sandbox::with(&[("faults.pol", &misspelt), ("clean.csv", &blocks("README.md", "csv")[0])]);
    let outcome = sandbox.pol(&["run", "faults.pol", "clean.csv"]);
    assert_eq!((outcome.status, outcome.stdout.as_str()), (1, ""));
    assert!(blocks("README.md", "text").contains(&outcome.stderr), "{}", outcome.stderr);
}

#[test]
fn every_scenario_in_the_manual_passes_the_checker() {
    let (sandbox, mut checked) = (Sandbox::with(&[]), 0);
    // The examples of diagnostics are wrong on purpose.
    for page in pages().into_iter().filter(|page| page != "docs/reference/diagnostics.md") {
        for block in blocks(&page, "pol") {
            let outcome = sandbox.pol(&["check", "-e", &block]);
            assert_eq!(outcome.status, 0, "{page}:\n{}", outcome.stderr);
            checked += 1;
        }
    }
    assert!(checked > 10);
}

#[test]
fn the_page_on_tools_shows_what_they_do() {
    let sandbox = Sandbox::with(&[]);
    for scenario in [&blocks("docs/reference/tools.md", "pol")[0], &blocks("README.md", "pol")[0]] {
        assert_eq!(&sandbox.piped(&["fmt", "-"], scenario.as_bytes()).ok(), scenario);
    }
    let command = &blocks("docs/reference/tools.md", "sh")[0];
    let arguments: Vec<_> = command.split_whitespace().skip(1).collect();
    assert_eq!(finish(pol_in(root(), &arguments), b"").ok(), blocks("docs/reference/tools.md", "text")[0]);
}
