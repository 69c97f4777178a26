//! The compiled loop alone, beside the interpreter and the same rules written by hand; and the time to compile.
//!
//! `python3 benches/run.py kernel` runs it on the benchmarks' input.

#![allow(clippy::disallowed_methods, clippy::disallowed_types)]

use std::f64::consts::PI;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use polc::Executor;
use polc::bench::{Batch, Event, HOUR, Loaded, Machine, State, gaussian, load, round, wall};

const RUNS: usize = 9;
const BATCHES: usize = 400;

fn median(mut times: Vec<Duration>) -> Duration {
    times.sort();
    times[times.len() / 2]
}

/// `three_rules` as a Rust programmer would write it, with the same draws and the same events.
fn by_hand(machine: &Machine, batch: &mut Batch, draws: &mut [Vec<i64>; 3]) {
    let (plan, rows) = (&machine.plan, batch.rows());
    for (site, draws) in plan.draws.iter().flatten().zip(draws.iter_mut()) {
        draws.resize(rows, 0);
        site.seeded(plan.seed).fill(batch.positions[0], draws);
    }
    let [year, month, day, hour, no2, temp, pres] =
        ["year", "month", "day", "hour", "NO2", "TEMP", "PRES"].map(|name| {
            let column = plan.columns.iter().position(|column| column.name == name).unwrap();
            &batch.inputs[plan.value_input[column].unwrap()][..rows]
        });
    let (float, unit) =
        (|word: i64| f64::from_bits(word as u64), |draw: i64| (draw as u64 >> 11) as f64 / (1_u64 << 53) as f64);
    let new_unit_from = wall(2015, 1, 1).unwrap();
    for row in 0..rows {
        let mut emit = |action, value: f64| {
            batch.events.push(Event { row: row as u32, action, value: value.to_bits() as i64, extra: i64::MIN })
        };
        let midnight = wall(year[row], month[row], day[row]).filter(|_| (0..24).contains(&hour[row]));
        let time = midnight.map(|midnight| midnight + hour[row] * HOUR);
        batch.times[row] = time.unwrap_or(i64::MIN);
        let odds = 0.25 * libm::cos(PI / 12.0 * hour[row] as f64) + 0.25;
        if time.is_some() && unit(draws[0][row]) < odds && !float(no2[row]).is_nan() {
            emit(0, f64::NAN);
        }
        if unit(draws[1][row]) < 0.1 && !float(temp[row]).is_nan() {
            emit(1, round(float(temp[row]) + 2.0 * gaussian(draws[2][row]), 2));
        }
        if time >= Some(new_unit_from) && !float(pres[row]).is_nan() {
            emit(2, round(float(pres[row]) * 0.1, 2));
        }
    }
}

fn the_loop(input: &Path) {
    let scenario = Path::new("benches/scenarios/three_rules.pol");
    let Loaded { machine: jit, mut batches, .. } = load(scenario, input, Executor::Jit, BATCHES).unwrap();
    let interp = load(scenario, input, Executor::Interp, 0).unwrap().machine;
    assert_eq!(jit.fallback, None);
    let (mut times, mut first_events, mut draws) = ([const { Vec::new() }; 3], None, Default::default());
    for _ in 0..RUNS {
        for (way, times) in times.iter_mut().enumerate() {
            let start = Instant::now();
            for batch in &mut batches {
                batch.events.clear();
                match [&jit, &interp].get(way) {
                    Some(machine) => machine.run(batch, &mut State::default()).unwrap(),
                    None => by_hand(&jit, batch, &mut draws),
                }
            }
            times.push(start.elapsed());
            let events: Vec<Event> = batches.iter().flat_map(|batch| batch.events.iter().copied()).collect();
            assert!(*first_events.get_or_insert_with(|| events.clone()) == events, "the three did different work");
        }
    }
    let rows: usize = batches.iter().map(Batch::rows).sum();
    let [jit, interp, hand] = times.map(|times| median(times).as_nanos() as f64 / rows as f64);
    println!("  ns a row, draws included: JIT {jit:.1}, interpreter {interp:.1}, by hand {hand:.1}");
    println!("the loop: {:.1}x as fast as the interpreter, {:.2}x the time of Rust by hand", interp / jit, jit / hand);
}

fn compiling() {
    let examples = std::fs::read_dir("examples").unwrap().map(|entry| entry.unwrap().path());
    let time = |example: PathBuf| {
        let text = std::fs::read_to_string(&example).unwrap();
        let input = text
            .split_whitespace()
            .find(|word| word.starts_with("examples/data/"))
            .expect("its command names its input");
        (
            median(
                (0..RUNS).map(|_| load(&example, Path::new(input), Executor::Jit, 0).unwrap().compile_time).collect(),
            ),
            example,
        )
    };
    let mut times: Vec<_> =
        examples.filter(|path| path.extension().is_some_and(|extension| extension == "pol")).map(time).collect();
    times.sort();
    let (slowest, example) = times.last().unwrap();
    println!(
        "parse, check and compile: {:.1?} for the median of {} examples, {slowest:.1?} for {}",
        times[times.len() / 2].0,
        times.len(),
        example.display()
    );
}

fn main() {
    let input = std::env::args().skip(1).find(|argument| !argument.starts_with("--")).expect("name the input");
    the_loop(Path::new(&input));
    compiling();
}
