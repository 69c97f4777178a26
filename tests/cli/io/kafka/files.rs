//! The files of a run that goes on from a group's offsets.

use super::{Cluster, plain};

const GROUP: &str = "--until-end --kafka group.id=group";
const RULES: &str = "scale(10) on x";

#[test]
fn several_runs_write_what_one_would_in_every_format() {
    for format in ["csv", "jsonl", "csv.gz", "jsonl.zst", "parquet", "arrow", "arrows"] {
        let cluster = Cluster::with(&[r#"{"x":1,"s":"a\nb"}"#, r#"{"x":2,"s":"c"}"#]);
        let outputs = |run: &str| {
            format!(
                "/in -o {run}-o.{format} --log {run}-log.{format} --clean {run}-clean.{format} --mask {run}-mask.csv"
            )
        };
        let resume = || cluster.pol(RULES, &format!("{} {GROUP}", outputs("parts"))).ok();
        cluster.sandbox.write(&format!("parts-o.{format}"), "from before the group");
        resume();
        resume();
        cluster.send(0, [plain(r#"{"x":3,"s":"d"}"#)]);
        resume();
        cluster.pol(RULES, &format!("{} --until-end", outputs("whole"))).ok();

        let table = |name: String| cluster.pol("", &format!("{name}.{format} --to csv")).ok();
        assert_eq!(table("parts-o".to_owned()), "x,s\n10,\"a\nb\"\n20,c\n30,d\n", "{format}");
        for name in ["log", "clean"] {
            assert_eq!(table(format!("parts-{name}")), table(format!("whole-{name}")), "{format}");
        }
        assert_eq!(cluster.sandbox.read("parts-mask.csv"), cluster.sandbox.read("whole-mask.csv"));
        assert_eq!(cluster.sandbox.files().len(), 8, "{format}");
    }
}

#[test]
fn a_file_that_the_rows_do_not_fit_is_kept_and_nothing_is_committed() {
    let cluster = Cluster::with(&["{\"x\":1}"]);
    for name in ["out.csv", "out.parquet"] {
        cluster.pol("", &format!("/in -o {name} --until-end")).ok();
    }
    cluster.pol("", &format!("/in {GROUP}")).ok();
    cluster.pol("", &format!("/in -o out.csv --mask new.csv {GROUP}")).fails(1, &["it has 0 rows, and out.csv has 1"]);
    cluster.send(0, [plain("{\"x\":2,\"y\":2}")]);
    cluster.pol("", &format!("/in -o out.csv {GROUP}")).fails(1, &["cannot add to out.csv: it has another header"]);
    cluster.pol("", &format!("/in -o out.parquet {GROUP}")).fails(1, &["out.parquet: it has other columns"]);
    for name in ["out.csv", "out.parquet"] {
        assert_eq!(cluster.pol("", &format!("{name} --to csv")).ok(), "x\n1\n");
    }
    assert_eq!(cluster.committed(), rdkafka::Offset::Offset(1));
}

#[test]
fn state_goes_on_from_the_files_of_a_group_and_they_may_be_compressed() {
    let cluster = Cluster::with(&["{\"x\":1}"]);
    for (x, more) in [(2, ""), (3, " --state state"), (4, " --state state")] {
        cluster.send(0, [plain(&format!("{{\"x\":{x}}}"))]);
        cluster.pol(RULES, &format!("/in -o out.csv.gz --log log.csv {GROUP}{more}")).ok();
    }
    assert_eq!(cluster.pol("", "out.csv.gz").ok(), "x\n10\n20\n30\n40\n");
    assert!(cluster.sandbox.read("log.csv").ends_with("\n3,3,,scale_x,scale,x,3,30\n4,4,,scale_x,scale,x,4,40\n"));
}
