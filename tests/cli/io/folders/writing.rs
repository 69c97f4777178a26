//! The tree that `-o` writes, and what it may replace.

use super::{LAKE, joined, names, pollute, tree};
use crate::sandbox::{Sandbox, finish, pol_in};

#[test]
fn an_empty_scenario_copies_the_tree() {
    let sandbox = Sandbox::with(&LAKE);
    sandbox.write("lake/site=a/0.csv", "");
    sandbox.write("lake/site=a/3.csv", "Export\nt,x,y\n2024-03-03T00:00,1,1\n\n2024-03-03T01:00,\"2\",2\nTotal,3,3\n");
    sandbox.write("lake/site=a/4.csv", "t,x,y\n");
    sandbox.write("lake/site=c/1.csv", "t,x,y\n2024-03-03T00:00,1,1");
    for rules in ["", "delay(1h) when x > 100", "key site; hold when x > 100"] {
        assert_eq!(pollute(&sandbox, rules), "");
        let mut expected = tree(&sandbox, "lake");
        if rules.contains("hold") {
            expected.values_mut().for_each(|text| *text = text.replace("\n\n", "\n"));
        }
        assert_eq!(tree(&sandbox, "out"), expected, "{rules}");
    }
}

#[test]
fn each_file_keeps_its_own_columns_and_dialect() {
    let sandbox = Sandbox::with(&LAKE);
    let rules = "s: scale(2) on x when site == \"b\" and hour(t) == 1; y: set(0) on y when x > 7";
    sandbox.pol(&["run", "-q", "-e", rules, "lake", "-o", "out", "--log", "log.csv", "--mask", "mask.csv"]).ok();
    assert_eq!(sandbox.read("out/site=b/2.csv"), "z;x;t\r\nu;7.5;2024-03-02T00:00\r\nv;17;2024-03-02T01:00\r\n");
    // The last file has no `y` to set.
    assert!(
        sandbox.read("log.csv").ends_with("after\n6,6,,s,scale,x,6.5,13\n6,6,,y,set,y,60,0\n8,8,,s,scale,x,8.5,17\n")
    );
    assert!(sandbox.read("mask.csv").ends_with("0,1,1,0,0,1\n0,0,0,0,0,0\n0,1,0,0,0,1\n"));
}

#[test]
fn the_name_decides_between_a_folder_and_a_file() {
    let sandbox = Sandbox::with(&LAKE);
    let run = |arguments: &[&str]| sandbox.pol(&[&["run", "-q", "-e", ""], arguments].concat()).ok();
    run(&["lake", "-o", "all.csv"]);
    assert_eq!(sandbox.read("all.csv"), joined(&sandbox, "lake"));
    run(&["lake", "-o", "t.parquet/"]);
    assert_eq!(names(&sandbox, "t.parquet")[..2], ["_SUCCESS", "site=a/1.parquet"]);
    run(&["t.parquet", "-o", "u.parquet"]);
    assert_eq!(names(&sandbox, "u.parquet"), names(&sandbox, "t.parquet"));
    run(&["lake", "-o", "lines", "--to", "jsonl", "--ids"]);
    let last = sandbox.read("lines/site=b/2.jsonl");
    assert!(
        last.starts_with("{\"_id\":7,\"_stream\":\"\",\"z\":\"u\",\"x\":7.5,\"t\":\"2024-03-02T00:00\"}\n"),
        "{last}"
    );
}

#[test]
fn compressed_files_stay_compressed() {
    let sandbox = Sandbox::with(&[("a.csv", "x,k\n1,a\n"), ("lake/b.csv", "x,k\n2,b\n")]);
    sandbox.pol(&["run", "-q", "-e", "", "a.csv", "-o", "lake/a.csv.gz"]).ok();
    pollute(&sandbox, "scale(2) on x");
    assert_eq!(std::fs::read(sandbox.path("out/a.csv.gz")).unwrap()[..2], [0x1f, 0x8b]);
    assert_eq!(joined(&sandbox, "out"), "x,k\n2,a\n4,b\n");
}

#[test]
fn a_failed_run_leaves_the_older_folder_and_nothing_else() {
    let sandbox = Sandbox::with(&LAKE);
    pollute(&sandbox, "set(\"c\") on site when x < 2");
    let before = tree(&sandbox, "out");
    sandbox.write("lake/site=b/3.csv", "t,x,y\n2024-03-03T00:00,1,1\n2024-03-03T01:00,2\n2024-03-03T02:00,3,3\n");
    sandbox.pol(&["run", "-e", "", "lake", "-o", "out", "--log", "new.csv"]).fails(1, &["lake/site=b/3.csv:3"]);
    assert_eq!((tree(&sandbox, "out"), sandbox.files()), (before, ["lake", "log.csv", "out"].map(String::from).into()));

    // No file of the earlier run is left to be read along with the new ones.
    sandbox.pol(&["run", "-q", "-e", "", "lake", "-o", "out", "--on-bad-row", "pass"]).ok();
    assert_eq!((tree(&sandbox, "out"), sandbox.files().len()), (tree(&sandbox, "lake"), 3));
}

#[test]
fn nothing_is_lost_or_mixed_in_by_an_output() {
    let sandbox = Sandbox::with(&LAKE);
    sandbox.write("mine/thesis.tex", "…");
    sandbox.write("plain", "…");
    let before = tree(&sandbox, ".");
    let refused = |arguments: &[&str], status, part| {
        sandbox.pol(&[&["run", "-e", ""], arguments].concat()).fails(status, &[part]);
        assert_eq!(tree(&sandbox, "."), before);
    };
    refused(&["lake", "-o", "mine"], 1, "mine is replaced whole, and thesis.tex in it would be lost");
    refused(&["lake", "-o", "lake"], 1, "into lake, which this run reads");
    refused(&["lake", "-o", "./lake/site=a/../dirty"], 1, "into lake, which this run reads");
    refused(&["lake", "-o", "out", "--log", "lake/log.csv"], 1, "--log would write lake/log.csv into lake");
    refused(&["lake", "-o", "out", "--log", "out/log.csv"], 2, "into the folder of -o");
    refused(&["lake/site=a", "-o", "lake"], 1, "would replace lake");
    refused(&["lake", "-o", "plain/"], 1, "it is a file, and not a folder");
    refused(&["lake/site=a", "lake/site=b", "-o", "out"], 2, "needs one folder or one file");
    refused(&["lake", "-o", "out", "--pace", "60x"], 2, "appears only once it is complete");

    sandbox.pol(&["run", "-q", "-e", "drop", "lake", "-o", "lake/_dirty"]).ok();
    assert_eq!(sandbox.read("lake/_dirty/site=a/1.csv"), "t,x,y\n");
    assert_eq!(joined(&sandbox, "lake").lines().count(), 9);
}

#[test]
fn a_sweep_writes_a_folder_for_each_run() {
    let sandbox = Sandbox::with(&LAKE);
    sandbox.pol(&["run", "-q", "-e", "noise(1) on x", "lake", "--repeat", "2", "-o", "out-{seed}"]).ok();
    assert_eq!(names(&sandbox, "out-1"), names(&sandbox, "lake"));
    assert_ne!(tree(&sandbox, "out-0"), tree(&sandbox, "out-1"));
}

#[test]
fn the_working_folder_stays_the_same_folder() {
    let sandbox = Sandbox::with(&LAKE);
    pollute(&sandbox, "set(\"c\") on site");
    let before = same_file::Handle::from_path(sandbox.path("out")).unwrap();
    finish(pol_in(&sandbox.path("out"), &["run", "-q", "-e", "", "../lake", "-o", "."]), b"").ok();
    assert_eq!(same_file::Handle::from_path(sandbox.path("out")).unwrap(), before);
    assert_eq!(tree(&sandbox, "out"), tree(&sandbox, "lake"));
    assert_eq!(std::fs::read_dir(sandbox.path("out")).unwrap().count(), 3);
}
