use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::SeqCst;
use std::time::Duration;

use super::sketch::mix;
use super::*;
use crate::error::Fault;

#[derive(Default)]
struct Heard {
    windows: Vec<Window>,
    snapshots: Vec<Profile>,
    asks: bool,
    input: Arc<Halting>,
}

/// Makes the input pause after each chunk, until a snapshot has shown it.
#[derive(Default)]
struct Halting {
    read: AtomicU64,
    shown: AtomicU64,
}

impl Observer for Halting {
    fn progress(&self, _: bool, rows: u64, _: Option<f64>) {
        let earlier = self.read.swap(rows, SeqCst);
        let waits = (0..10_000).take_while(|_| self.shown.load(SeqCst) < earlier);
        waits.for_each(|_| std::thread::sleep(Duration::from_millis(1)));
    }
}

impl Listener for Heard {
    fn window(&mut self, window: &Window) -> Result<(), Fault> {
        self.windows.push(window.clone());
        Ok(())
    }

    fn snapshot_interval(&self) -> Option<Duration> {
        self.asks.then_some(Duration::from_millis(1))
    }

    fn snapshot(&mut self, profile: Profile) {
        self.input.shown.store(profile.rows, SeqCst);
        self.snapshots.push(profile);
    }
}

/// Enough distinct values to need the sketches, with every kind of dirt, and a time that begins anew.
fn dirty() -> Origin {
    let row = |n: u64| {
        let (time, key) =
            (1_700_000_000 + n % 8000 * 60 - u64::from(mix(n).is_multiple_of(9)) * 90_000, mix(n + 1) % 2);
        match mix(n + 2) % 100 {
            0 => "broken\n".to_owned(),
            1 => format!("{time},sensor number {key},site number {key},oops,\n"),
            _ => format!("{time},sensor number {key},site number {key},{},note number {}\n", mix(n) % 50_000, n % 9000),
        }
    };
    let text = format!("t,sensor,site,x,note\n{}", (0..16_000).map(row).collect::<String>());
    Origin::Memory { name: "in.csv".to_owned(), bytes: text.as_bytes().into() }
}

fn hear(options: &Options, threads: usize, chunk_bytes: usize, asks: bool) -> (Profile, Heard) {
    let scenario = Parsed::new(Path::new("-e"), "schema { t: time(\"unix\"), sensor: text, x: float }\nkey sensor");
    let (job, mut heard) = (Job { threads, chunk_bytes, ..Job::on(vec![dirty()]) }, Heard { asks, ..Heard::default() });
    let input = Arc::clone(&heard.input);
    let observer: &dyn Observer = if asks { &*input } else { &() };
    (of_job(&scenario, &job, options, &mut heard, observer).unwrap(), heard)
}

#[test]
fn no_figure_depends_on_threads_or_chunks() {
    for (window, slide) in [("500", "300"), ("12h", "6h")] {
        let rules = vec!["x != prev(x)".to_owned()];
        let options = Options { window: window.parse().ok(), slide: slide.parse().ok(), rules, ..Options::default() };
        let (profile, heard) = hear(&options, 1, 1 << 20, false);
        assert!(heard.windows.len() > 40 && profile.columns[3].distinct > 10_000);
        for (threads, chunk_bytes) in [(3, 700), (2, 50_000)] {
            let (other, heard_other) = hear(&options, threads, chunk_bytes, false);
            assert_eq!((&other, &heard_other.windows), (&profile, &heard.windows));
        }
    }
}

#[test]
fn a_snapshot_is_of_one_moment_and_changes_nothing() {
    let (profile, Heard { snapshots, .. }) = hear(&Options::default(), 3, 100_000, true);
    assert!(snapshots.len() > 5 && snapshots.is_sorted_by_key(|snapshot| snapshot.rows));
    for Profile { rows, bad_rows, columns, .. } in &snapshots {
        assert!(columns.iter().all(|column| column.count + column.nulls == rows - bad_rows));
    }
    // The input waits for a snapshot of each chunk but the last, which the result may overtake.
    assert_eq!(profile, hear(&Options::default(), 1, 100_000, false).0);
}
