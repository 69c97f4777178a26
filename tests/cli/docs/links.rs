//! Relative links in the Markdown pages lead somewhere.

use std::fs;
use std::path::Path;

use super::pages::{pages, root};

/// The text of a page without its fenced blocks.
fn prose(page: &Path) -> String {
    fs::read_to_string(page).unwrap().split("\n```").step_by(2).collect()
}

/// The anchor that GitHub gives a heading.
fn anchor(heading: &str) -> String {
    let words = heading.trim_start_matches('#').trim().to_lowercase().replace(' ', "-");
    words.chars().filter(|&letter| letter.is_alphanumeric() || matches!(letter, '-' | '_')).collect()
}

fn relative_links(page: &Path) -> Vec<String> {
    let text = prose(page);
    let links = text.split("](").skip(1).filter_map(|rest| Some(rest.split_once(')')?.0));
    links.filter(|link| !link.contains("://")).map(str::to_owned).collect()
}

fn resolves(page: &Path, link: &str) -> bool {
    let (file, fragment) = link.split_once('#').unwrap_or((link, ""));
    let target = if file.is_empty() { page.to_owned() } else { page.parent().unwrap().join(file) };
    let has_heading = || prose(&target).lines().any(|line| line.starts_with('#') && anchor(line) == fragment);
    target.exists() && (fragment.is_empty() || has_heading())
}

#[test]
fn every_relative_link_resolves() {
    let (mut broken, mut checked) = (Vec::new(), 0);
    for name in pages().into_iter().chain(["CHANGELOG.md", "examples/README.md"].map(str::to_owned)) {
        let page = root().join(&name);
        let links = relative_links(&page);
        checked += links.len();
        broken.extend(links.iter().filter(|link| !resolves(&page, link)).map(|link| format!("{name}: {link}")));
    }
    assert!(broken.is_empty(), "{broken:#?}");
    assert!(checked > 100);
}

#[test]
fn a_missing_file_or_heading_does_not_resolve() {
    let index = root().join("docs/README.md");
    assert!(resolves(&index, "reference/tools.md#pol-check"));
    assert!(!resolves(&index, "reference/tools.md#pol-cheque"));
    assert!(!resolves(&index, "tools.md"));
}
