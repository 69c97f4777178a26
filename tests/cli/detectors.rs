use crate::sandbox::Sandbox;

#[test]
fn scores_name_the_row_of_the_input_and_the_step_and_change_nothing() {
    let sandbox = Sandbox::with(&[("in.csv", "x,y\n1,0\n-9,0\n2,0\n,0\n3,0\n4,0\n29,1\n")]);
    let steps = "require x > 0; far: detect iqr on x repair drop; flat: detect hampel on y";
    let plain = sandbox.pol(&["clean", "-e", steps, "in.csv"]).ok();
    assert_eq!(sandbox.pol(&["clean", "-e", steps, "in.csv", "--scores", "scores.csv"]).ok(), plain);
    assert_eq!(
        sandbox.read("scores.csv"),
        "row,step,score\n1,far,0.5\n1,flat,0\n3,far,0\n3,flat,0\n4,flat,0\n5,far,0\n5,flat,0\n6,far,0\n6,flat,0\n7,far,12.5\n"
    );
    sandbox.pol(&["clean", "-e", "both: detect iqr", "in.csv", "--scores", "scores.csv"]).ok();
    assert!(sandbox.read("scores.csv").ends_with("\n7,both,inf\n"));
}

#[test]
fn a_detector_that_flags_most_rows_is_warned_of() {
    let rows: String = (0..60).map(|at| format!("{}\n", at * at)).collect();
    let sandbox = Sandbox::with(&[("in.csv", &format!("x\n{rows}"))]);
    let said =
        |threshold| sandbox.pol(&["clean", "-e", &format!("detect lof(threshold: {threshold})"), "in.csv"]).stderr;
    assert!(said(0.5).contains("warning: `lof` flagged 60 of 60 rows"), "{}", said(0.5));
    assert!(!said(1.5).contains("warning"), "{}", said(1.5));
}
