//! `pol test`.

use std::fs;

use crate::sandbox::{Outcome, Sandbox};

const DATA: &str = "a,b\n1,2\n3,4\n5,6\n";
const RULES: &str = "param $least = 3\nparam $site = \"a rather long name\"\n\
    both: {\n  gaps: missing on a when a >= $least\n  scale(2) on b\n}\n";

fn sandbox(steps: &str) -> Sandbox {
    Sandbox::with(&[("s/in.csv", DATA), ("s/x.pol", &format!("{RULES}test \"It works\" {{\n{steps}\n}}\n"))])
}

#[track_caller]
fn passes(outcome: Outcome, count: usize) {
    assert!(outcome.stderr.ends_with(&format!("{count} passed, 0 failed\n")), "{}", outcome.stderr);
    outcome.ok();
}

#[test]
fn expectations_take_counts_params_and_every_operator() {
    let holding = [
        "count(gaps) == 2 and count(both) == 5 and count() == 5 and count(`both.scale_b`) == 3",
        "count(gaps) between 1 and $least and count(gaps) not between 3 and 4",
        "count(gaps) / count() == 40% or false",
        "count(gaps) in [1, 2] and not -count() > 0 and count() / 0 is null",
        "$site == \"a rather long name\" and $site < \"another long name\" and 1h * count(gaps) == 2h",
    ];
    passes(sandbox(&format!("data \"in.csv\"\nexpect {}", holding.join("\nexpect "))).pol(&["test"]), 1);
    passes(sandbox("data \"in.csv\"\nset $least = 1\nexpect count(gaps) == 3 * $least").pol(&["test"]), 1);
    passes(sandbox("data \"\"\"\n  a,b\n  9,0\n  \"\"\"\nexpect count() == 1").pol(&["test"]), 1);
}

#[test]
fn a_failure_shows_its_place_and_the_counts() {
    let outcome = sandbox("data \"in.csv\"\nexpect count(gaps) > count()\nexpect 1 / 0 > 1").pol(&["test"]);
    outcome.fails(1, &["x.pol:9:8", "count(gaps) is 2 and count() is 5", "x.pol:10:8", "0 passed, 1 failed\n"]);
    sandbox("data \"lost.csv\"\nsnapshot").pol(&["test"]).fails(1, &["cannot read", "lost.csv"]);
    sandbox("data \"in.csv\"\nset $least = 1h\nsnapshot").pol(&["test"]).fails(1, &["`$least` takes an int"]);
}

#[test]
fn the_seed_of_a_test_is_used() {
    let rows: String = (0..500).map(|row| format!("{row}\n")).collect();
    let sandbox = Sandbox::with(&[("in.csv", &format!("a\n{rows}"))]);
    let kept =
        |seed| sandbox.pol(&["run", "-e", "drop when chance(50%)", "in.csv", "--seed", seed]).ok().lines().count();
    assert_ne!(kept("7"), kept("0"));
    let test = format!("test \"t\" {{\ndata \"in.csv\"\nseed 7\nexpect count() == {}\n}}", 501 - kept("7"));
    sandbox.write("x.pol", format!("drop when chance(50%)\n{test}"));
    passes(sandbox.pol(&["test"]), 1);
}

#[test]
fn a_snapshot_is_written_on_request_and_compared_exactly() {
    let sandbox = sandbox("data \"in.csv\"\nsnapshot");
    sandbox.pol(&["test"]).fails(1, &["there is no snapshot", "+1,4", "--update"]);
    assert!(!sandbox.path("s/snapshots").exists());
    passes(sandbox.pol(&["test", "--update"]), 1);
    passes(sandbox.pol(&["test"]), 1);

    let path = fs::read_dir(sandbox.path("s/snapshots")).unwrap().next().unwrap().unwrap().path();
    let text = fs::read_to_string(&path).unwrap();
    assert!(text.starts_with("pol snapshot 1\n\\ output\na,b\n1,4\n,8\n,12\n\\ log\nid,row,"), "{text}");
    fs::write(&path, text.replace('\n', "\r\n")).unwrap();
    passes(sandbox.pol(&["test"]), 1);

    sandbox.write("s/in.csv", DATA.replace('\n', "\r\n"));
    sandbox.pol(&["test"]).fails(1, &["-1,4\n", "+1,4\\r\n"]);
}

#[test]
fn check_and_test_report_faulty_blocks() {
    let cases = [
        ("snapshot", "has no data"),
        ("data \"in.csv\"", "checks nothing"),
        ("data \"in.csv\"\nseed 1\nseed 2\nsnapshot", "already has `seed`"),
        ("data \"in.csv\"\nexpect count(gasp) > 0", "did you mean `gaps`?"),
        ("data \"in.csv\"\nset $lest = 1\nsnapshot", "did you mean `$least`?"),
        ("data \"in.csv\"\nexpect a > 0", "cannot stand in an expectation"),
        ("data \"in.csv\"\nexpect count()", "must be a bool"),
        ("data \"in.csv\"\nexpect count( > 0", "x.pol:"),
    ];
    for (steps, message) in cases {
        sandbox(steps).pol(&["check", "s/x.pol"]).fails(1, &[message]);
        sandbox(steps).pol(&["test"]).fails(1, &[message, "0 passed, 1 failed\n"]);
    }
}

#[test]
fn folders_are_searched_and_each_file_runs_its_own_tests_once() {
    let test = |count| format!("test \"t\" {{\ndata \"in.csv\"\nexpect count() == {count}\n}}\n");
    let sandbox = Sandbox::with(&[("a/in.csv", DATA), ("plain.pol", "drop")]);
    [".hidden", "target", "a/node_modules"]
        .iter()
        .for_each(|folder| sandbox.write(&format!("{folder}/x.pol"), test(9)));
    sandbox.pol(&["test"]).fails(1, &["no test was found", "0 passed, 0 failed\n"]);
    sandbox.write("a/library.pol", format!("def gone() on $c {{ missing on $c }}\n{}", test(0)));
    sandbox.write("a/user.pol", format!("import \"library.pol\"\ngone on a\n{}", test(3)));
    passes(sandbox.pol(&["test", ".", "a/user.pol"]), 2);
    sandbox.pol(&["test", "lost"]).fails(1, &["cannot read lost"]);
}

#[test]
fn a_broken_file_fails_with_or_without_tests() {
    let broken: [&[u8]; 5] =
        [b"missing on a when (", b"tset \"t\" { }", b"mising on a", b"import \"lost.pol\"", b"# caf\xe9\ndrop"];
    for text in broken {
        let sandbox = sandbox("data \"in.csv\"\nexpect count() == 5");
        sandbox.write("s/BROKEN.POL", text);
        sandbox.pol(&["test"]).fails(1, &["FAILED  s/BROKEN.POL", "1 passed, 1 failed\n"]);
    }
}

#[cfg(unix)]
#[test]
fn a_link_that_leads_nowhere_fails() {
    let sandbox = sandbox("data \"in.csv\"\nexpect count() == 5");
    std::os::unix::fs::symlink("lost.pol", sandbox.path("link.pol")).unwrap();
    sandbox.pol(&["test"]).fails(1, &["cannot read link.pol", "1 passed, 1 failed\n"]);
}

const TIDY: &str = "prepare tidy {\n dedupe\n seen: detect iqr on b\n fill locf on a\n}\n";

fn with_steps(scenario: &str, steps: &str) -> Sandbox {
    let test = format!("{scenario}\ntest \"t\" {{\ndata \"in.csv\"\n{steps}\n}}\n");
    Sandbox::with(&[("in.csv", "a,b\n1,2\n1,2\n,3\n,4\n5,5\n6,6\n7,900\n"), ("x.pol", &test)])
}

#[test]
fn steps_run_and_are_counted() {
    let counts = "count(dedupe) == 1 and count(seen) == 1 and count(fill) == 2 and count(`tidy.fill`) == 2";
    passes(with_steps(TIDY, &format!("expect {counts} and count(tidy) == 4")).pol(&["test"]), 1);
    with_steps(TIDY, "expect count() == 0").pol(&["test"]).fails(1, &["count() is 4"]);
    with_steps(TIDY, "expect count(sene) == 0").pol(&["check", "x.pol"]).fails(1, &["did you mean `seen`?"]);

    let both = format!("param $from = 99\ngaps: missing on a when a >= $from\n{TIDY}");
    passes(with_steps(&both, "set $from = 5\nexpect count() == 3 and count(fill) == 5").pol(&["test"]), 1);
}

#[test]
fn a_count_among_several_preparations_names_one() {
    let grid = "prepare grid { fill [locf, drop] on a; require a is null or a > 1 }";
    let counts =
        "expect count(`grid/locf.require`) == 4 and count(`grid/drop.require`) == 2 and count(`grid/drop`) == 4";
    passes(with_steps(grid, counts).pol(&["test"]), 1);
    for vague in ["", "grid", "fill"] {
        let sandbox = with_steps(grid, &format!("expect count({vague}) > 0"));
        sandbox.pol(&["test"]).fails(1, &["this could count `grid/locf"]);
    }
}

#[test]
fn a_snapshot_holds_the_steps_and_one_of_the_rules_alone_stays_valid() {
    let sandbox = with_steps(TIDY, "snapshot");
    passes(sandbox.pol(&["test", "--update"]), 1);
    passes(sandbox.pol(&["test"]), 1);
    let scenario = sandbox.read("x.pol");
    for (old, new, difference) in [("locf", "backfill", "+5,3\n"), ("iqr on b", "iqr on a", "-7,b\n")] {
        sandbox.write("x.pol", scenario.replace(old, new));
        sandbox.pol(&["test"]).fails(1, &[difference]);
    }

    let path = fs::read_dir(sandbox.path("snapshots")).unwrap().next().unwrap().unwrap().path();
    let log = "id,row,stream,rule,error,column,before,after\n";
    fs::write(path, format!("pol snapshot 1\n\\ output\n{}\\ log\n{log}", sandbox.read("in.csv"))).unwrap();
    sandbox.pol(&["test"]).fails(0, &["--update adds the preparations", "1 passed"]);
}
