//! What holds for any steps in any order. `tests/cli/` has the results of each step.

use std::path::Path;

use super::keyed::IDLE_ROWS;
use super::*;
use crate::compiler::check::Environment;
use crate::compiler::program::Program;
use crate::compiler::scenario::Parsed;
use crate::data::table::{Type, Word, bits};
use crate::data::time::{MINUTE, Zone};
use crate::engine::{Executor, LiveClock};
use crate::runtime::random::SplitMix;

const STEPS: &[&str] = &[
    "dedupe on x, y",
    "reorder(lateness: 5min)",
    "require x < 500",
    "detect zscore(threshold: 2) on x, y repair locf",
    "detect iqr on x repair interpolate",
    "detect hampel on x, y repair backfill",
    "detect lof on x, y repair mean",
    "detect isolation_forest(trees: 5) on x, y repair drop",
    "detect half_space_trees(trees: 5) on x, y repair set(0)",
    "detect flatline(2) on x, y repair locf",
    "detect sentinel on x, y repair mean",
    "detect jump(threshold: 3, rows: 4) on x, y repair interpolate",
    "fill locf on x",
    "fill backfill on y",
    "fill interpolate on x, y",
    "fill mean on x, y",
    "fill drop on y",
];

fn program(steps: &[&str]) -> Program {
    program_in("24 rows slide 6 rows", steps)
}

fn program_in(window: &str, steps: &[&str]) -> Program {
    let types = [("x", Type::Float), ("y", Type::Float), ("t", Type::Time)];
    let columns = types.map(|(name, ty)| Column::typed(name, ty, None, &Zone::default()));
    let source = format!("time t\nprepare p {{\nwindow {window}\n{}\n}}", steps.join("\n"));
    let environment = Environment { columns: Some(&columns), prepares: true, ..Environment::default() };
    Parsed::new(Path::new("test.pol"), &source).check(environment).map_err(|findings| findings.render(false)).unwrap().0
}

fn routine(program: &Program) -> Routine {
    Routine::new(program, &program.preparations[0], Window::DEFAULT, 1, Executor::Jit)
}

fn row(position: Word, key: u32, time: Word, [x, y]: [f64; 2]) -> Row {
    let cells = [bits(x), bits(y), time].map(Cell::bare).to_vec();
    Row { position, key, time, status: RowStatus::Kept, notes: Vec::new(), cells, text: Vec::new() }
}

/// Three keys with gaps, spikes and repeats, in rows that are up to four minutes late.
fn dirty_stream(rng: &mut SplitMix) -> Vec<Row> {
    let value = |rng: &mut SplitMix| match rng.below(12) {
        0 | 1 => f64::NAN,
        2 => 1000.0,
        _ => rng.below(20) as f64,
    };
    let next = |position| {
        let time = (position - rng.below(5) as Word) * MINUTE;
        row(position, rng.below(3) as u32, time, [value(rng), value(rng)])
    };
    (1..=200).map(next).collect()
}

/// Calls `check` with random steps, as a routine, and a stream for them.
fn for_random_steps(pool: &[&str], check: impl Fn(&[&str], &Routine, Vec<Row>)) {
    for_random_steps_in(&["24 rows slide 6 rows", "1h slide 20min"], pool, check);
}

fn for_random_steps_in(windows: &[&str], pool: &[&str], check: impl Fn(&[&str], &Routine, Vec<Row>)) {
    for seed in 0..80 {
        let mut rng = SplitMix::new(seed);
        let steps: Vec<_> = (0..=rng.below(4)).map(|_| pool[rng.below(pool.len())]).collect();
        check(&steps, &routine(&program_in(windows[seed as usize % windows.len()], &steps)), dirty_stream(&mut rng));
    }
}

fn described<'a>(rows: impl IntoIterator<Item = &'a Row>) -> Vec<String> {
    rows.into_iter().map(|row| format!("{row:?}")).collect()
}

#[test]
fn silence_lets_every_row_out_once_and_the_steps_go_on_after_it() {
    for_random_steps(STEPS, |steps, routine, rows| {
        let (mut state, mut clock, mut done) = (RoutineState::default(), LiveClock::new(Some(MINUTE)), Vec::new());
        for rows in rows.chunks(13) {
            rows.iter().for_each(|row| clock.hear(row.key));
            rows.iter().for_each(|row| clock.mark(row.position, row.time));
            done.extend(routine.process(&mut state, rows.to_vec()));
            assert!(!state.is_due(&clock), "{steps:?}");
            clock.now += 60 * MINUTE;
            done.extend(routine.advance(&mut state, &clock));
            assert_eq!(state.waiting().count(), 0, "{steps:?}");
        }
        done.sort_by_key(|row| row.position);
        assert!(done.iter().map(|row| row.position).eq(1..=200), "{steps:?}");
    });
}

#[test]
fn every_row_comes_out_once_and_every_change_has_a_note() {
    for_random_steps(STEPS, |steps, routine, rows| {
        let mut done = routine.apply(rows.clone());
        done.sort_by_key(|row| row.position);
        assert!(done.iter().map(|row| row.position).eq(1..=200), "{steps:?}");
        for (before, after) in rows.iter().zip(&done) {
            let (mut words, mut is_kept) = ([0, 1, 2].map(|column| before.word(column)), true);
            for note in &after.notes {
                match note.operation {
                    Operation::Changed { column, to } => words[column] = to.word,
                    Operation::Dropped => is_kept = false,
                    _ => {}
                }
            }
            assert_eq!((words, is_kept), ([0, 1, 2].map(|column| after.word(column)), after.is_kept()), "{steps:?}");
        }
    });
}

#[test]
fn the_result_does_not_depend_on_how_rows_arrive() {
    for_random_steps(STEPS, |steps, routine, rows| {
        let at_once = described(&routine.apply(rows.clone()));
        for size in [1, 7] {
            let state = &mut RoutineState::default();
            let mut done: Vec<_> = rows.chunks(size).flat_map(|some| routine.process(state, some.to_vec())).collect();
            done.extend(routine.finish(state));
            assert_eq!(described(&done), at_once, "{steps:?}");
        }
    });
}

#[test]
fn a_state_that_is_saved_and_restored_gives_the_same_rows() {
    for_random_steps(STEPS, |steps, routine, rows| {
        let (mut saved, mut done) = (postcard::to_stdvec(&RoutineState::default()).unwrap(), Vec::new());
        for some in rows.chunks(13) {
            let mut state = postcard::from_bytes(&saved).unwrap();
            done.extend(routine.process(&mut state, some.to_vec()));
            assert_eq!(done.len() + state.waiting().count(), some[some.len() - 1].position as usize, "{steps:?}");
            saved = postcard::to_stdvec(&state).unwrap();
        }
        done.extend(routine.finish(&mut postcard::from_bytes(&saved).unwrap()));
        assert_eq!(described(&done), described(&routine.apply(rows)), "{steps:?}");
    });
}

#[test]
fn a_key_is_repaired_as_if_it_were_alone() {
    // Whether a row has moved depends on the rows of other keys too.
    let pool: Vec<_> = STEPS.iter().copied().filter(|step| !step.starts_with("reorder")).collect();
    for_random_steps(&pool, |steps, routine, rows| {
        let together = routine.apply(rows.clone());
        let alone = routine.apply(rows.into_iter().filter(|row| row.key == 1).collect());
        assert_eq!(described(together.iter().filter(|row| row.key == 1)), described(&alone), "{steps:?}");
    });
}

#[test]
fn without_lookahead_no_later_row_decides_on_a_flat_line_or_a_jump() {
    let pool = ["detect flatline(2) on x", "detect sentinel on x", "detect jump(threshold: 3, rows: 4) on x"];
    for_random_steps_in(&["all"], &pool, |steps, routine, rows| {
        let judged = |count: usize| described(&routine.passes[0].apply_without_lookahead(rows[..count].to_vec(), 100));
        let whole = judged(200);
        assert!((100..200).step_by(7).all(|count| judged(count) == whole[..count]), "{steps:?}");
    });
}

#[test]
fn rows_within_the_lateness_leave_in_the_order_of_time() {
    for_random_steps(&["reorder(lateness: 5min)"], |_, routine, rows| {
        let is_in_order = |rows: &[Row], key| rows.iter().filter(|row| row.key == key).map(|row| row.time).is_sorted();
        assert!(!(0..3).all(|key| is_in_order(&rows, key)));
        let done = routine.apply(rows);
        assert!((0..3).all(|key| is_in_order(&done, key)));
    });
}

#[test]
fn a_key_that_falls_silent_holds_back_a_bounded_number_of_rows() {
    for step in STEPS {
        let program = program(&[step]);
        let routine = routine(&program);
        let state = &mut RoutineState::default();
        let silent =
            [[1.0, 1.0], [f64::NAN; 2]].into_iter().zip(1..).map(|(values, at)| row(at, 0, at * MINUTE, values));
        let busy = (3..IDLE_ROWS as Word + 200).map(|at| row(at, 1, at * MINUTE, [(at % 7) as f64, at as f64]));
        let done = routine.process(state, silent.chain(busy).collect());
        assert!(done.len() > IDLE_ROWS, "{step} gave only {} rows", done.len());
    }
}
