//! When things leave a live input, by a clock that the tests move.

use std::path::Path;

use super::job_on;
use crate::compiler::plan::Options;
use crate::compiler::scenario::Parsed;
use crate::data::table::{Word, float};
use crate::data::time::SECOND;
use crate::engine::LiveClock;
use crate::engine::pollute::{Diff, Emission, Packed, TupleRef};
use crate::engine::repair::Operation;
use crate::io::format::{Demand, Kind};
use crate::jobs::clean::{Clean, Setup};
use crate::pipeline::{Job, OnBadRow, Operator, Pollute, Source};

pub const SCHEMA: &str = "schema { t: time(\"unix\"), k: text, x: float }; key k";

/// Rows of [`SCHEMA`], each with the second at which it arrives.
pub type Script<'a> = &'a [(Word, &'a str)];

/// Each of its chunks is one row.
pub fn job_of(script: Script<'_>) -> Job {
    let rows: String = script.iter().map(|(_, row)| format!("{row}\n")).collect();
    Job { chunk_bytes: 1, ..job_on("in.csv", &format!("t,k,x\n{rows}")) }
}

/// Moves the clock second by second up to `end`. Gives all that `leaving` finds after each step, with the second.
pub fn play<O: Operator>(
    (mut source, operator): (Source<'_>, &O),
    (script, end): (Script<'_>, Word),
    mut leaving: impl FnMut(&mut O::State, &mut O::Work) -> Vec<String>,
) -> Vec<String> {
    source.reader.prepare(operator.plan(), Demand::Everything, 1);
    let (mut state, mut work, mut chunk) = (O::State::default(), O::Work::default(), source.new_chunk());
    let (mut clock, mut left) = (LiveClock::new(source.job.idle), Vec::new());
    for second in 0..=end {
        clock.now = second * SECOND;
        let mut note = |state: &mut _, work: &mut _| {
            left.extend(leaving(state, work).into_iter().map(|what| format!("{what} at {second}")));
        };
        for _ in script.iter().filter(|(arrival, _)| *arrival == second) {
            let first = source.read(&mut *chunk).unwrap().unwrap();
            assert_eq!(chunk.rows(), 1);
            assert!(operator.decode(&mut *chunk, first, &mut work).is_ok());
            assert!(operator.process(&mut state, &*chunk, &mut work).is_ok());
            operator.observe(&work, &mut clock);
            note(&mut state, &mut work);
        }
        if operator.is_due(&state, &mut clock) {
            operator.advance(&mut state, &clock, &mut work).unwrap();
            note(&mut state, &mut work);
            assert!(!operator.is_due(&state, &mut clock), "more is due at {second}");
        }
    }
    left
}

/// The positions of the tuples that have waited.
fn delayed(rules: &str, script: Script<'_>, end: Word) -> Vec<String> {
    let (scenario, job) = (Parsed::new(Path::new("test.pol"), &format!("{SCHEMA}; {rules}")), job_of(script));
    let source = Source::open(&scenario, &job).unwrap();
    let compiled = source.compile(Kind::Csv, Options::default(), &()).unwrap();
    play((source, &Pollute::<()>::new(&compiled.machine, OnBadRow::Stop)), (script, end), |state, work| {
        let position = |row: u32| work.batch.positions[row as usize];
        state
            .router
            .pack_waiting(|it| Packed { diff: Diff { position: position(it.row), ..Diff::default() }, row: () });
        let waited = |emission: Emission<Packed<()>>| match emission {
            Emission::Tuple { reference: TupleRef::Packed(packed), .. } => Some(packed.diff.position.to_string()),
            _ => None,
        };
        work.emissions.drain(..).filter_map(waited).collect()
    })
}

/// Each row as its position and its `x`.
fn cleaned(steps: &str, idle: Option<Word>, script: Script<'_>, end: Word) -> Vec<String> {
    let scenario = Parsed::of_steps(Path::new("test.pol"), &format!("{SCHEMA}; {steps}"));
    let job = Job { idle: idle.map(|idle| idle * SECOND), ..job_of(script) };
    let source = Source::open(&scenario, &job).unwrap();
    let (setup, _) = Setup::new(&scenario, &job, None, source.reader.columns()).unwrap();
    play((source, &Clean { is_live: true, ..Clean::new(&setup, false) }), (script, end), |_, work| {
        let rows = work.done.drain(..).map(|row| {
            let is_late = row.notes.iter().any(|note| matches!(note.operation, Operation::Late));
            format!("{}: {}", row.position, if is_late { "late".to_owned() } else { float(row.word(2)).to_string() })
        });
        rows.collect()
    })
}

#[test]
fn a_delayed_tuple_leaves_a_second_after_its_delay_is_over() {
    assert_eq!(delayed("delay(1500ms)", &[(0, "100,a,1"), (10, "110,a,1")], 20), ["1 at 3", "2 at 13"]);
}

#[test]
fn after_a_backlog_it_waits_for_what_is_left_of_its_delay() {
    let backlog = [(0, "100,a,1"), (0, "130,a,1"), (0, "155,a,0")];
    assert_eq!(delayed("delay(1min) when x == 1", &backlog, 60), ["1 at 7", "2 at 37"]);
}

#[test]
fn neither_a_late_row_nor_one_from_the_future_moves_its_time() {
    let script = [(0, "1,a,0"), (0, "2,a,0"), (0, "4000000000,a,0"), (0, "100,a,1"), (3, "7,a,0")];
    assert_eq!(delayed("delay(9500ms) when x == 1", &script, 20), ["4 at 11"]);
}

#[test]
fn rows_whose_time_stands_still_neither_keep_it_nor_hurry_it() {
    let script: Vec<_> = (0..20).map(|second| (second, if second % 10 == 0 { "60,a,1" } else { "60,a,0" })).collect();
    assert_eq!(delayed("delay(1500ms) when x == 1", &script, 20), ["1 at 3", "11 at 13"]);
}

#[test]
fn so_does_a_late_copy() {
    assert_eq!(delayed("duplicate(after: 1500ms)", &[(0, "100,a,1")], 20), ["1 at 3"]);
}

#[test]
fn an_outage_ends_once_its_key_is_silent_and_its_duration_is_over() {
    let script = [(0, "100,a,1"), (0, "100,b,1"), (1, "101,a,1"), (4, "104,b,1"), (8, "108,b,0")];
    assert_eq!(delayed("hold when x == 1", &script, 30), ["1 at 6", "3 at 6", "2 at 8", "4 at 8"]);
    assert_eq!(delayed("hold when k == \"a\" for 20s", &script, 30), ["1 at 21", "3 at 21"]);
}

#[test]
fn a_key_is_settled_after_five_seconds_while_others_go_on() {
    let script = [(0, "0,a,1"), (0, "1,a,"), (1, "1,b,2"), (4, "4,b,"), (7, "7,b,4"), (30, "30,a,"), (31, "31,a,32")];
    assert_eq!(
        cleaned("fill interpolate on x", None, &script, 40),
        ["1: 1 at 0", "2: NaN at 5", "3: 2 at 5", "4: 3 at 7", "5: 4 at 7", "6: 31 at 31", "7: 32 at 31"]
    );
}

#[test]
fn a_key_that_reports_each_minute_is_not_silent_in_between() {
    let script = [(0, "0,a,1"), (60, "60,a,"), (120, "120,a,3"), (180, "180,a,")];
    let left = |idle| cleaned("fill interpolate on x", idle, &script, 400);
    assert_eq!(left(None), ["1: 1 at 0", "2: 2 at 120", "3: 3 at 120", "4: NaN at 360"]);
    assert_eq!(left(Some(10)), ["1: 1 at 0", "2: NaN at 70", "3: 3 at 120", "4: NaN at 190"]);
}

#[test]
fn one_outage_does_not_become_a_keys_usual_pause() {
    let script = [(0, "0,a,1"), (1, "1,a,1"), (2, "2,a,1"), (100, "100,a,")];
    assert_eq!(cleaned("fill backfill on x", None, &script, 200)[3], "4: NaN at 105");
}

#[test]
fn a_key_is_not_settled_while_its_donor_waits_in_an_earlier_step() {
    let script = [(0, "0,a,1"), (0, "20,a,"), (0, "40,a,3")];
    let left = cleaned("reorder(lateness: 10s); fill interpolate on x", None, &script, 20);
    assert_eq!(left, ["1: 1 at 0", "2: 2 at 11", "3: 3 at 11"]);
}

#[test]
fn reorder_grants_a_silent_key_its_lateness_and_no_more() {
    let steps = "reorder(lateness: 20s); require x > 0";
    let script = [(0, "100,a,1"), (15, "90,a,2"), (200, "95,a,3")];
    assert_eq!(cleaned(steps, Some(5), &script[..1], 30), ["1: 1 at 21"]);
    assert_eq!(cleaned(steps, Some(5), &script, 200), ["2: 2 at 36", "1: 1 at 36", "3: late at 200"]);
    // Other keys show that its time is up.
    assert_eq!(cleaned(steps, None, &[(0, "100,a,1"), (0, "500,b,2")], 10), ["1: 1 at 5"]);
}
