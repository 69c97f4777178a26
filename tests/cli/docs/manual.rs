//! The README and the manual say what the program does.

use super::pages::{blocks, pages, read, root};
use crate::sandbox::{Sandbox, finish, pol_in};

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
    let command =
        readme.lines().find_map(|line| line.strip_prefix("cargo run --locked --no-default-features -- ")).unwrap();
    let sandbox = Sandbox::with(&[]);
    for path in command.split(' ').filter(|word| word.starts_with("examples/")) {
        sandbox.write(path, read(path));
    }
    let outcome = sandbox.pol(&command.split(' ').collect::<Vec<_>>());
    assert_eq!((outcome.status, &outcome.stderr), (0, &blocks("README.md", "text")[0]));
    let learned = sandbox.pol(&["learn", "dirty.csv"]).ok();
    assert!(blocks("README.md", "pol")[1..].iter().any(|block| learned.ends_with(block)), "{learned}");
}

#[test]
fn the_page_on_tools_shows_a_real_diagnostic() {
    let misspelt = blocks("README.md", "pol")[0].replace("on humidity", "on humdity");
    let sandbox = Sandbox::with(&[("faults.pol", &misspelt), ("clean.csv", &blocks("README.md", "csv")[0])]);
    let outcome = sandbox.pol(&["run", "faults.pol", "clean.csv"]);
    assert_eq!((outcome.status, outcome.stdout.as_str()), (1, ""));
    assert!(blocks("docs/reference/tools.md", "text").contains(&outcome.stderr), "{}", outcome.stderr);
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
