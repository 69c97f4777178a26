//! Scenarios that could run without a fault and yet not do what they say.

use crate::sandbox::{Outcome, Sandbox};

fn run(scenario: &str, input: &str, flags: &[&str]) -> Outcome {
    Sandbox::with(&[("in.csv", input)]).pol(&[&["run", "-q", "-e", scenario, "in.csv"], flags].concat())
}

#[test]
fn a_word_among_numbers_does_not_move_a_column_to_another_family() {
    let input = "k,x,y\na,1,2\nb,2,ERR\nc,3,4\n";
    for rule in ["scale(2) on all numeric", "upper on all text"] {
        run(rule, input, &[]).fails(1, &["E0206", "`y` is text because it holds `ERR` at in.csv:3", "except y"]);
    }
    assert_eq!(run("scale(2) on all numeric except y", input, &[]).ok(), "k,x,y\na,2,2\nb,4,ERR\nc,6,4\n");
    let declared = "input { nulls \"ERR\" }; scale(2) on all numeric";
    assert_eq!(run(declared, input, &[]).ok(), "k,x,y\na,2,4\nb,4,ERR\nc,6,8\n");
}

#[test]
fn a_column_that_starts_with_a_long_gap_is_not_left_out() {
    let input = format!("x,y\n{}3,4\n", "1,\n".repeat(1200));
    run("scale(2) on all numeric", &input, &[]).fails(1, &["E0206", "`y`, which starts with nothing but nulls"]);
    assert!(run("scale(2) on x, y", &input, &[]).ok().ends_with("\n6,8\n"));
    assert_eq!(run("scale(2) on all numeric", "x,y,\n1,2,\n", &[]).ok(), "x,y,\n2,4,\n");
}

#[test]
fn a_comparison_with_null_is_refused() {
    run("drop when x != null", "x\n1\n", &[]).fails(1, &["E0229", "is not null"]);
}

#[test]
fn a_param_that_nothing_uses_cannot_be_varied() {
    let scenario = "param $by = 2; scale(2) on x  # $by";
    assert_eq!(run(scenario, "x\n1\n", &[]).ok(), "x\n2\n");
    for flags in [&["--set", "by=3"][..], &["--vary", "by=3,4", "-o", "{by}.csv"]] {
        run(scenario, "x\n1\n", flags).fails(2, &["nothing in the scenario uses `$by`"]);
    }
}

#[test]
fn a_drawn_count_is_rounded() {
    let input = "k,x\na,1\nb,2\nc,3\n";
    let episode = "missing on x when @id == 1 for uniform(1.6, 2.4) rows";
    assert_eq!(run(episode, input, &[]).ok(), "k,x\na,\nb,\nc,3\n");
    let copies = "let $n = ramp(0.2, 1.8); duplicate($n)";
    assert_eq!(run(copies, input, &[]).ok(), "k,x\na,1\nb,2\nb,2\nc,3\nc,3\nc,3\n");
}

#[test]
fn an_event_time_that_cannot_be_read_stops_the_run() {
    let (input, rule) =
        ("d,c,x\n12/03/2024,10:00,1\n,,2\n13/03/2024,10:00,3\n", "missing on x when during(09:00, 11:00)");
    let time = |format: &str| format!("parse_time(concat(d, \" \", c), \"{format} %H:%M\")");
    let with = |time: String| run(&format!("schema {{ d: text, c: text, x: int }}; time {time}; {rule}"), input, &[]);
    with(time("%m/%d/%Y")).fails(1, &["in.csv:4", "give no event time"]);
    assert_eq!(with(time("%d/%m/%Y")).ok(), "d,c,x\n12/03/2024,10:00,\n,,2\n13/03/2024,10:00,\n");
    assert!(with(format!("coalesce({}, null)", time("%m/%d/%Y"))).ok().ends_with(",3\n"));
}
