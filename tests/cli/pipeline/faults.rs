//! Bad input and failing files: one clear message, the right status, and nothing half written.

use crate::sandbox::Sandbox;

const INPUT: &str = "a,b\n1,2\n3,4\n";
const BAD_ROWS: &str = "a,b\n1,2\n3\n5,x\n7,8\n";
const TYPED: &str = "schema { a: int, b: int }; scale(2) on b";

fn sandbox() -> Sandbox {
    Sandbox::with(&[("in.csv", INPUT), ("s.pol", "param $by = 2\nscale($by) on b\n")])
}

#[test]
fn a_fault_is_named_and_leaves_no_file() {
    for (arguments, status, message) in [
        ("none.pol in.csv", 1, "cannot read none.pol"),
        ("s.pol none.csv", 1, "cannot read none.csv"),
        ("s.pol in.csv none.csv", 1, "cannot read none.csv"),
        ("s.pol .", 1, "into ., which this run reads"),
        ("s.pol in.csv --log none/log.csv", 1, "cannot write none/log.csv"),
        ("s.pol in.csv --log .", 1, "cannot write ."),
        ("s.pol in.csv --log in.csv", 1, "--log would overwrite in.csv"),
        ("s.pol in.csv --mask s.pol", 1, "--mask would overwrite s.pol"),
        ("s.pol in.csv --log ./out.csv", 2, "-o and --log would both write"),
        ("in.csv s.pol", 2, "the scenario comes first"),
        ("s.pol in.csv --set by=x", 2, "`$by` takes an int"),
        ("s.pol in.csv --set b=1", 2, "no param `$b`"),
        ("s.pol in.csv --only scale_c", 2, "did you mean `scale_b`?"),
    ] {
        let sandbox = sandbox();
        let arguments: Vec<_> = ["run", "-o", "out.csv"].into_iter().chain(arguments.split(' ')).collect();
        sandbox.pol(&arguments).fails(status, &[message]);
        assert_eq!(sandbox.files(), ["in.csv", "s.pol"], "{arguments:?}");
        assert_eq!(sandbox.read("in.csv"), INPUT);
    }
}

#[test]
fn a_missing_column_is_reported_by_check_and_by_run() {
    for command in ["check", "run"] {
        sandbox().pol(&[command, "-e", "missing on c", "in.csv"]).fails(1, &["E0205", "-e:1:12", "no column `c`"]);
    }
}

#[test]
fn inputs_with_different_columns_are_refused() {
    let sandbox = Sandbox::with(&[("a.csv", INPUT), ("b.csv", "a,c\n1,2\n")]);
    sandbox.pol(&["run", "-e", "", "a.csv", "b.csv"]).fails(1, &["b.csv:1", "its column 2 is `c`, not `b`"]);
}

#[test]
fn a_bad_row_stops_the_run_at_its_place() {
    let run = |input| Sandbox::with(&[("in.csv", input)]).pol(&["run", "-e", TYPED, "in.csv"]);
    run(BAD_ROWS).fails(1, &["in.csv:3", "it has 1 field, and the header has 2", "--on-bad-row pass"]);
    run("a,b\n1,2\n5,x\n").fails(1, &["in.csv:3", "`x` in column `b` is not a whole number", "nulls \"x\""]);
}

#[test]
fn bad_rows_that_are_passed_or_skipped_keep_their_ids() {
    for (policy, rows) in [("pass", "1,,1,4\n2,,3\n3,,5,x\n4,,7,16\n"), ("skip", "1,,1,4\n4,,7,16\n")] {
        let outcome = sandbox().piped(&["run", "-e", TYPED, "--ids", "--on-bad-row", policy], BAD_ROWS.as_bytes());
        assert!(outcome.stderr.contains("2 bad"), "{}", outcome.stderr);
        assert_eq!(outcome.ok(), format!("_id,_stream,a,b\n{rows}"));
    }
}

#[test]
fn a_late_failure_leaves_existing_outputs_as_they_were() {
    let input = format!("a,b\n{}3\n", "1,2\n".repeat(100_000));
    let sandbox = Sandbox::with(&[("in.csv", &input), ("log.csv", "old log"), ("out.csv", "old data")]);
    sandbox.pol(&["run", "-e", TYPED, "in.csv", "-o", "out.csv", "--log", "log.csv"]).fails(1, &["in.csv:100002"]);
    assert_eq!(sandbox.files(), ["in.csv", "log.csv", "out.csv"]);
    assert_eq!([sandbox.read("out.csv"), sandbox.read("log.csv")], ["old data", "old log"]);
}

#[test]
fn a_pipe_cannot_give_a_first_pass() {
    let outcome = sandbox().piped(&["run", "-e", "missing on b when exactly(1)"], INPUT.as_bytes());
    outcome.fails(1, &["E0221", "can be read only once", "read from a file"]);
}

#[test]
fn a_diagnostic_shows_two_places_in_a_line_that_is_not_ascii() {
    for name in ["温度計温度計", "温度計温度計温"] {
        let rules = format!("schema {{ `{name}`: int, a: int, a: int }}");
        sandbox().pol(&["check", "-e", &rules]).fails(1, &[&rules, "[E0"]);
    }
}

#[cfg(target_os = "linux")]
mod linux {
    use std::fs::{self, File, OpenOptions};
    use std::io::{BufRead, BufReader};
    use std::process::Command;

    use super::{INPUT, sandbox};
    use crate::sandbox::finish;

    #[test]
    fn a_full_disk_under_one_output_keeps_all_from_appearing() {
        let flags = ["-o", "--log", "--mask", "--episodes", "--clean", "--summary"];
        for full in flags {
            let outputs = flags.map(|flag| [flag, if flag == full { "/dev/full" } else { flag.trim_matches('-') }]);
            let sandbox = sandbox();
            let outcome = sandbox.pol(&[&["run", "s.pol", "in.csv"], outputs.as_flattened()].concat());
            outcome.fails(1, &["cannot write /dev/full: No space left on device"]);
            assert_eq!(sandbox.files(), ["in.csv", "s.pol"], "{full}");
        }
    }

    #[test]
    fn the_input_is_safe_behind_links() {
        let sandbox = sandbox();
        std::os::unix::fs::symlink("in.csv", sandbox.path("soft.csv")).unwrap();
        fs::hard_link(sandbox.path("in.csv"), sandbox.path("hard.csv")).unwrap();
        for link in ["soft.csv", "hard.csv"] {
            sandbox.pol(&["run", "s.pol", "in.csv", "-o", link]).fails(1, &["would overwrite", link]);
        }
        assert_eq!(sandbox.read("in.csv"), INPUT);
    }

    #[test]
    fn the_input_is_safe_from_redirection() {
        let sandbox = sandbox();
        let mut appending = sandbox.command(&["run", "s.pol", "in.csv"]);
        appending.stdout(OpenOptions::new().append(true).open(sandbox.path("in.csv")).unwrap());
        finish(appending, b"").fails(1, &["would overwrite standard output"]);

        let mut reading = sandbox.command(&["run", "s.pol", "-o", "in.csv"]);
        let output = reading.stdin(File::open(sandbox.path("in.csv")).unwrap()).output().unwrap();
        assert!(String::from_utf8_lossy(&output.stderr).contains("would overwrite in.csv"));
        assert_eq!(sandbox.read("in.csv"), INPUT);
    }

    #[test]
    fn a_closed_pipe_ends_the_run_quietly_and_leaves_no_partial_log() {
        let sandbox = sandbox();
        sandbox.write("in.csv", format!("a,b\n{}", "1,2\n".repeat(200_000)));
        let mut child = sandbox.command(&["run", "s.pol", "in.csv", "--log", "log.csv"]).spawn().unwrap();
        assert_eq!(BufReader::new(child.stdout.take().unwrap()).lines().next().unwrap().unwrap(), "a,b");
        let output = child.wait_with_output().unwrap();
        assert_eq!((output.status.code(), output.stderr), (Some(0), Vec::new()));
        assert_eq!(sandbox.files(), ["in.csv", "s.pol"]);
    }

    #[test]
    fn named_pipes_are_read_and_written_in_place() {
        let sandbox = sandbox();
        let (from, to) = (sandbox.path("from"), sandbox.path("to"));
        assert!(Command::new("mkfifo").args([&from, &to]).status().unwrap().success());
        std::thread::spawn(move || fs::write(from, INPUT));
        let reader = std::thread::spawn(move || fs::read_to_string(to).unwrap());
        sandbox.pol(&["run", "s.pol", "from", "-o", "to"]).ok();
        assert_eq!(reader.join().unwrap(), "a,b\n1,4\n3,8\n");
        assert!(!sandbox.path("to").is_file());
    }
}
