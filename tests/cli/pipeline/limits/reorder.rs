//! `reorder` gives the order of a plain list that is searched row by row, without the time that this would take.

use std::collections::{HashMap, VecDeque};
use std::fmt::Write;

use rand_chacha::ChaCha8Rng;
use rand_chacha::rand_core::{Rng, SeedableRng};

use super::capped;
use crate::sandbox::Sandbox;

#[derive(Clone, Copy)]
struct Row {
    number: usize,
    key: usize,
    time: Option<i64>,
}

fn reordered(rows: &[Row], lateness: i64) -> Vec<usize> {
    let mut input = String::from("t,k,n\n");
    for Row { number, key, time } in rows {
        writeln!(input, "{},{key},{number}", time.map(|time| time.to_string()).unwrap_or_default()).unwrap();
    }
    let steps = format!("schema {{ t: time(\"unix\"), k: int }}; key k; reorder(lateness: {lateness}s)");
    let line = format!("pol clean -q --threads 2 -e '{steps}' in.csv -o out.csv && cut -d, -f3 out.csv");
    let output = capped(&Sandbox::with(&[("in.csv", &input)]), 512, &line).ok();
    output.lines().skip(1).map(|number| number.parse().unwrap()).collect()
}

struct Clock {
    latest: i64,
    began: usize,
    late_in_a_row: usize,
}

/// For too few rows for any key to count as silent.
fn plainly_reordered(rows: &[Row], lateness: i64) -> Vec<usize> {
    let (mut held, mut clocks, mut done) = (VecDeque::<Row>::new(), HashMap::new(), Vec::new());
    for &row in rows {
        let mut place = held.len();
        if let Some(time) = row.time {
            let fresh = || Clock { latest: time, began: row.number, late_in_a_row: 0 };
            let clock = clocks.entry(row.key).or_insert_with(fresh);
            if clock.late_in_a_row == 1000 && clock.latest - time > lateness {
                *clock = fresh();
            }
            let timed_before = |end: usize| (0..end).rev().filter_map(|at| Some((at, held[at].time?)));
            if time < clock.latest {
                let own = || timed_before(held.len()).filter(|&(at, _)| held[at].key == row.key);
                let current = own().filter(|&(at, _)| held[at].number >= clock.began).count();
                place = own().take(current).take_while(|&(_, other)| other > time).last().map_or(place, |(at, _)| at);
            }
            let passed = timed_before(place).take_while(|(_, other)| (1..=lateness).contains(&(other - time)));
            place = passed.last().map_or(place, |(at, _)| at);
            clock.late_in_a_row = if clock.latest - time > lateness { clock.late_in_a_row + 1 } else { 0 };
            clock.latest = clock.latest.max(time);
        }
        held.insert(place, row);
        let waits = |row: &Row| {
            let clock = row.time.zip(clocks.get(&row.key));
            clock.is_some_and(|(time, clock)| row.number >= clock.began && clock.latest - time < lateness)
        };
        done.extend(std::iter::from_fn(|| held.pop_front_if(|row| !waits(row))));
    }
    done.into_iter().chain(held).map(|row| row.number).collect()
}

#[test]
fn random_rows_leave_in_the_order_of_the_plain_list() {
    for seed in 0..24 {
        let mut random = ChaCha8Rng::seed_from_u64(seed);
        let mut below = |count: usize| random.next_u32() as usize % count;
        let (keys, lateness, jitter) = ([1, 2, 40][below(3)], [1, 20, 400][below(3)], [3, 30, 600][below(3)]);
        let row = |number: usize| {
            // A stamp far ahead makes its key's time begin anew.
            let ahead = if number % 2300 == 100 && seed % 2 == 0 { 1_000_000 } else { 0 };
            let time = 1_700_000_000 + number / 3 + ahead - below(jitter);
            Row { number, key: below(keys), time: (below(15) > 0).then_some(time as i64) }
        };
        let rows: Vec<_> = (0..3000).map(row).collect();
        assert!(reordered(&rows, lateness) == plainly_reordered(&rows, lateness), "seed {seed}");
    }
}

#[test]
fn each_of_many_keys_passes_all_that_are_held() {
    const KEYS: usize = 150_000;
    let row = |number| Row { number, key: number % KEYS, time: Some(1_700_000_000 - (number / KEYS) as i64) };
    let rows: Vec<_> = (0..2 * KEYS).map(row).collect();
    assert!(reordered(&rows, 60).into_iter().eq((KEYS..2 * KEYS).chain(0..KEYS)));
}
