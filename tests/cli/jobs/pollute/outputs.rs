//! What `pol run` writes, byte for byte.

use crate::sandbox::Sandbox;

const INPUT: &str = "\
t,k,x
2024-03-01T00:00,a,1.5
2024-03-01T01:00,a,2.5
2024-03-01T02:00,a,3.5
2024-03-01T03:00,a,4.5
";

const SCENARIO: &str = "\
param $by = 10
key k
big: scale($by) on x when x == 1.5 for 2h
late: delay(1h) when @id == 1
lost: drop when @id == 3
idle: missing on x when x < 0
";

const OUTPUT: &str = "t,k,x\n2024-03-01T01:00,a,25\n2024-03-01T00:00,a,15\n2024-03-01T03:00,a,4.5\n";

fn sandbox() -> Sandbox {
    Sandbox::with(&[("in.csv", INPUT), ("s.pol", SCENARIO)])
}

/// The file that a flag writes. Asking for it must leave the data as it is.
fn written(flag: &str, name: &str) -> String {
    let sandbox = sandbox();
    assert_eq!(sandbox.pol(&["run", "s.pol", "in.csv", flag, name]).ok(), OUTPUT);
    sandbox.read(name)
}

#[test]
fn the_log_follows_the_order_of_the_output() {
    let expected = "\
id,row,stream,rule,error,column,before,after
2,1,,big,scale,x,2.5,25
1,2,,big,scale,x,1.5,15
1,2,,late,delay,,,3600
3,,,lost,drop,,,
";
    assert_eq!(written("--log", "log.csv"), expected);
}

#[test]
fn the_log_is_json_lines_by_its_extension() {
    let expected = r#"{"id":2,"row":1,"stream":"","rule":"big","error":"scale","column":"x","before":"2.5","after":"25"}
{"id":1,"row":2,"stream":"","rule":"big","error":"scale","column":"x","before":"1.5","after":"15"}
{"id":1,"row":2,"stream":"","rule":"late","error":"delay","column":"","before":"","after":"3600"}
{"id":3,"row":null,"stream":"","rule":"lost","error":"drop","column":"","before":"","after":""}
"#;
    assert_eq!(written("--log", "log.jsonl"), expected);
}

#[test]
fn the_mask_has_a_line_for_each_output_row() {
    assert_eq!(written("--mask", "mask.csv"), "t,k,x,_any\n0,0,1,1\n0,0,1,1\n0,0,0,0\n");
}

#[test]
fn episodes_give_output_rows_and_event_times() {
    let expected = "rule,stream,key,first_row,last_row,start,end\nbig,,a,1,2,2024-03-01T00:00:00,2024-03-01T01:00:00\n";
    assert_eq!(written("--episodes", "episodes.csv"), expected);
}

#[test]
fn an_episode_joins_the_parts_of_its_key_and_needs_no_time() {
    let sandbox = Sandbox::with(&[("in.csv", "a,b,x\nn,p,1\nn,q,2\nn,p,3\n")]);
    sandbox.pol(&["run", "-e", "key a, b; e: missing on x when x == 1 for 2 rows", "in.csv", "--episodes", "e"]).ok();
    assert_eq!(sandbox.read("e"), "rule,stream,key,first_row,last_row,start,end\ne,,n/p,1,3,,\n");
}

#[test]
fn the_clean_stream_is_the_input_with_ids() {
    let ids = ["_id", "1", "2", "3", "4"];
    let expected: String = ids.iter().zip(INPUT.lines()).map(|(id, line)| format!("{id},{line}\n")).collect();
    assert_eq!(written("--clean", "clean.csv"), expected);
}

#[test]
fn the_summary_counts_rows_and_records() {
    let mut summary: serde_json::Value = serde_json::from_str(&written("--summary", "summary.json")).unwrap();
    let zone_database = summary.as_object_mut().unwrap().remove("zone_database").unwrap();
    assert!(zone_database.as_str().unwrap().starts_with("20"));
    let expected = serde_json::json!({
        "version": env!("CARGO_PKG_VERSION"), "seed": 0, "params": { "by": 10 }, "engine": "jit",
        "rows_in": 4, "rows_out": 3, "bad_rows": 0, "rules": { "big": 2, "late": 1, "lost": 1, "idle": 0 },
    });
    assert_eq!(summary, expected);
}

#[test]
fn ids_name_the_tuple_and_its_stream() {
    let rules = "id n; split { stream p { scale(2) on x }; stream q when x > 1 {} }";
    let sandbox = Sandbox::with(&[("in.csv", "n,x\nu7,1\nu9,2\n")]);
    let output = sandbox.pol(&["run", "-e", rules, "in.csv", "--ids", "--log", "log.csv"]).ok();
    assert_eq!(output, "_id,_stream,n,x\nu7,p,u7,2\nu9,p,u9,4\nu9,q,u9,2\n");
    assert!(sandbox.read("log.csv").ends_with("\nu7,1,p,p.scale_x,scale,x,1,2\nu9,2,p,p.scale_x,scale,x,2,4\n"));
}

#[test]
fn the_closing_table_goes_to_standard_error_unless_quiet() {
    let expected = "\
4 rows in, 3 out, seed 0
  rule  error       records    share
  big   scale             2   66.67% of cells
  late  delay             1   33.33% of rows
  lost  drop              1   25.00% of rows
  idle  missing           0    0.00% of cells  changed nothing
";
    assert_eq!(sandbox().pol(&["run", "s.pol", "in.csv"]).stderr, expected);
    assert_eq!(sandbox().pol(&["run", "s.pol", "in.csv", "-q"]).stderr, "");
}

#[test]
fn set_overrides_a_param() {
    let output = sandbox().pol(&["run", "s.pol", "in.csv", "--set", "by=2"]).ok();
    assert_eq!(output, OUTPUT.replace(",25\n", ",5\n").replace(",15\n", ",3\n"));
}

#[test]
fn only_keeps_the_split_just_for_a_stream_or_its_statements() {
    let rules = "up: offset(1) on x; split { stream p { twice: scale(2) on x }; stream q {} }";
    let only = |name| sandbox().piped(&["run", "-e", rules, "--only", name], b"x\n5\n").ok();
    assert_eq!([only("up"), only("p"), only("twice")], ["x\n6\n", "x\n10\n5\n", "x\n10\n5\n"]);
    assert_eq!(only("up,twice"), "x\n12\n6\n");
}

#[test]
fn several_inputs_are_one_stream() {
    let sandbox = Sandbox::with(&[("a.csv", "k,x\na,1\na,2"), ("b.csv", "k,x\nb,3\n")]);
    let output = sandbox.pol(&["run", "-e", "scale(2) on x", "a.csv", "b.csv", "--ids"]).ok();
    assert_eq!(output, "_id,_stream,k,x\n1,,a,2\n2,,a,4\n3,,b,6\n");
}

#[test]
fn compressed_files_are_written_and_read_by_their_names() {
    let sandbox = sandbox();
    for (name, signature) in [("out.csv.gz", [0x1f, 0x8b]), ("out.csv.zst", [0x28, 0xb5])] {
        sandbox.pol(&["run", "s.pol", "in.csv", "-o", name]).ok();
        assert!(std::fs::read(sandbox.path(name)).unwrap().starts_with(&signature));
        assert_eq!(sandbox.pol(&["run", "-e", "", name]).ok(), OUTPUT);
    }
}
