//! `pol fmt`.

use std::fs;
use std::path::Path;

use crate::sandbox::{Sandbox, finish, pol_in};

const UNTIDY: &str = "gaps:missing on a   # why\n";
const TIDY: &str = "gaps: missing on a  # why\n";

#[test]
fn the_scenarios_that_ship_are_formatted() {
    let arguments = ["fmt", "--check", "examples", "src/compiler/std", "tests/std"];
    let outcome = finish(pol_in(Path::new(env!("CARGO_MANIFEST_DIR")), &arguments), b"");
    assert_eq!(outcome.status, 0, "run `pol fmt` on these:\n{}{}", outcome.stdout, outcome.stderr);
}

#[test]
fn a_folder_is_searched_and_only_untidy_scenarios_are_written() {
    let files = [("a.pol", TIDY), ("in/b.pol", UNTIDY), ("in/snapshots/b.snap", UNTIDY), (".hidden/c.pol", UNTIDY)];
    let sandbox = Sandbox::with(&files);
    let modified = || fs::metadata(sandbox.path("a.pol")).unwrap().modified().unwrap();
    let before = modified();
    let outcome = sandbox.pol(&["fmt", "."]);
    assert_eq!((outcome.status, &*outcome.stdout, &*outcome.stderr), (0, "", "1 formatted, 1 already in shape\n"));
    assert_eq!(files.map(|(name, _)| sandbox.read(name)), [TIDY, TIDY, UNTIDY, UNTIDY]);
    assert_eq!(modified(), before);
}

#[test]
fn check_shows_the_difference_and_writes_nothing() {
    let sandbox = Sandbox::with(&[("a.pol", UNTIDY), ("b.pol", TIDY)]);
    let outcome = sandbox.pol(&["fmt", "--check", "."]);
    assert_eq!(outcome.stdout, format!("--- a.pol\n+++ a.pol\n@@ -1 +1 @@\n-{UNTIDY}+{TIDY}"));
    outcome.fails(1, &["1 to format, 1 already in shape"]);
    assert_eq!(sandbox.read("a.pol"), UNTIDY);
    assert_eq!(sandbox.pol(&["fmt", "--check", "b.pol"]).ok(), "");
}

#[test]
fn standard_input_goes_to_standard_output() {
    let sandbox = Sandbox::with(&[("a.pol", UNTIDY)]);
    assert_eq!(sandbox.piped(&["fmt", "-"], UNTIDY.as_bytes()).ok(), TIDY);
    assert_eq!(sandbox.piped(&["fmt", "--check", "-"], TIDY.as_bytes()).ok(), "");
    assert_eq!(sandbox.piped(&["fmt", "--check", "-"], UNTIDY.as_bytes()).status, 1);
    let broken = sandbox.piped(&["fmt", "-"], b"drop when");
    assert_eq!(broken.stdout, "");
    broken.fails(1, &["standard input:1:"]);
    sandbox.pol(&["fmt", "-", "a.pol"]).fails(2, &["other paths"]);
}

#[test]
fn a_faulty_file_is_left_alone_and_does_not_stop_the_others() {
    let (broken, latin) = ("drop\nnoise(1   on a\n", b"drop   # \xe9\n");
    let sandbox = Sandbox::with(&[("a.pol", broken), ("c.pol", UNTIDY)]);
    sandbox.write("b.pol", latin);
    sandbox.pol(&["fmt", "."]).fails(1, &["a.pol:2:", "b.pol:1: this is not UTF-8", "1 formatted", "2 failed"]);
    assert_eq!([sandbox.read("a.pol"), sandbox.read("c.pol")], [broken, TIDY]);
    assert_eq!(fs::read(sandbox.path("b.pol")).unwrap(), latin);
    assert_eq!(sandbox.files(), ["a.pol", "b.pol", "c.pol"]);
}

#[test]
fn nothing_to_format_is_a_fault() {
    let sandbox = Sandbox::with(&[]);
    sandbox.pol(&["fmt", "."]).fails(1, &["no .pol file"]);
    sandbox.pol(&["fmt", "a.pol"]).fails(1, &["cannot read a.pol"]);
    sandbox.pol(&["fmt"]).fails(2, &["PATH"]);
}

#[cfg(unix)]
#[test]
fn links_and_permissions_stay() {
    use std::os::unix::fs::{PermissionsExt, symlink};
    let sandbox = Sandbox::with(&[("a.pol", UNTIDY), ("locked.pol", UNTIDY)]);
    symlink("a.pol", sandbox.path("link.pol")).unwrap();
    fs::set_permissions(sandbox.path("a.pol"), fs::Permissions::from_mode(0o750)).unwrap();
    fs::set_permissions(sandbox.path("locked.pol"), fs::Permissions::from_mode(0o444)).unwrap();
    sandbox.pol(&["fmt", "link.pol", "locked.pol"]).fails(1, &["locked.pol: it is read-only"]);
    assert!(sandbox.path("link.pol").is_symlink());
    assert_eq!([sandbox.read("a.pol"), sandbox.read("locked.pol")], [TIDY, UNTIDY]);
    assert_eq!(fs::metadata(sandbox.path("a.pol")).unwrap().permissions().mode() & 0o777, 0o750);
}
