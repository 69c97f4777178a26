//! When the windows of a live input close, by a clock that the tests move.

use std::path::Path;
use std::sync::mpsc::{Sender, channel};

use super::*;
use crate::data::time::SECOND;
use crate::error::Fault;
use crate::jobs::tests::quiet::{SCHEMA, Script, job_of, play};

impl Listener for Sender<Window> {
    fn window(&mut self, window: &Window) -> Result<(), Fault> {
        self.send(window.clone()).map_err(|_| Fault::new("nobody listens"))
    }
}

/// Each window as its first second and its volume. `flags` are its size and its slide.
fn closed(flags: [&str; 2], script: Script<'_>, end: i64) -> Vec<String> {
    let options = Options { window: flags[0].parse().ok(), slide: flags[1].parse().ok(), ..Options::default() };
    let (scenario, job) = (with_rules(&Parsed::new(Path::new("test.pol"), SCHEMA), &options), job_of(script));
    let source = Source::open(&scenario, &job).unwrap();
    let (setup, _) = Setup::new(&scenario, &job, &options, source.reader.columns(), &()).unwrap();
    let (mut listener, heard) = channel();
    let windows = Mutex::new(Windows { listener: &mut listener, history: None, guessed_key: None });
    let shown = |window: Window| {
        assert_eq!(window.volume == 0, window.quality.shares() == [None; 6]);
        let partial = if window.partial { ", partial" } else { "" };
        format!("{}: {}{partial}", window.start_time().unwrap() / SECOND, window.volume)
    };
    play((source, &Measure::new(&setup, &windows)), (script, end), |_, _| heard.try_iter().map(shown).collect())
}

const TEN_SECONDS: [&str; 2] = ["10s", "10s"];

#[test]
fn an_outage_closes_the_open_window_and_then_empty_ones() {
    let script = [(0, "100,a,1"), (1, "101,a,1"), (2, "102,a,1"), (35, "135,a,1")];
    assert_eq!(
        closed(TEN_SECONDS, &script, 51),
        ["100: 3 at 11", "110: 0 at 21", "120: 0 at 31", "130: 1 at 41", "140: 0 at 51"]
    );
    assert_eq!(closed(["20s", "10s"], &script[..3], 31), ["100: 3 at 21", "110: 0 at 31"]);
}

#[test]
fn a_stream_that_pauses_as_usual_closes_its_windows_itself() {
    let script = [(0, "0,a,1"), (4, "4,a,1"), (8, "8,a,1"), (14, "9,a,1"), (18, "18,a,1")];
    assert_eq!(closed(TEN_SECONDS, &script, 20), ["0: 4 at 18"]);
}

#[test]
fn rows_that_catch_up_after_an_outage_get_their_own_windows() {
    let script = [(0, "100,a,1"), (45, "110,a,1"), (45, "111,a,1"), (45, "125,a,1"), (45, "145,a,1")];
    assert_eq!(closed(TEN_SECONDS, &script, 45)[3..], ["130: 0 at 41", "110: 2 at 45", "120: 1 at 45"]);
}

#[test]
fn a_row_that_is_a_little_late_counts_in_the_open_window() {
    assert_eq!(closed(TEN_SECONDS, &[(0, "108,a,1"), (6, "109,a,1")], 30)[..2], ["100: 1 at 5", "110: 1 at 24"]);
}

#[test]
fn a_row_that_is_far_behind_is_not_kept_for_good() {
    assert_eq!(closed(TEN_SECONDS, &[(0, "100,a,1"), (1, "7,a,1")], 12), ["100: 2 at 11"]);
}

#[test]
fn a_window_of_rows_is_cut_short_and_the_next_is_a_whole_one() {
    let script = [(0, "0,a,1"), (0, "1,a,1"), (20, "2,a,1"), (20, "3,a,1"), (20, "4,a,1")];
    assert_eq!(closed(["3", "3"], &script, 200), ["0: 2, partial at 5", "2: 3 at 20"]);
}

#[test]
fn tiny_windows_do_not_flood_the_output() {
    assert_eq!(closed(["1ms", "1ms"], &[(0, "100,a,1")], 6).len(), 1 + 2 * 100);
}
