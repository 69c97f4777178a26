//! The threads of a profile.
//!
//! Chunks are decoded on all threads at once. Each then passes the windows and one lane of columns after another, in
//! the order of the input. So threads work on different lanes at the same time, and yet every column sees its values
//! one by one and in order: no figure depends on threads or on the borders of chunks.

use std::sync::Mutex;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;

use super::column::Tally;
use super::load::{Load, MOST_BROKEN};
use super::setup::Setup;
use super::window::Windows;
use super::{Listener, Profile};
use crate::data::table::Word;
use crate::engine::State;
use crate::error::Fault;
use crate::io::format::Chunk;
use crate::pipeline::partitions::Delivery;
use crate::pipeline::{Halt, Turns, lock, on_threads, stopped, with_ticks};

const MOST_LANES: usize = 32;

/// The first stage.
struct Front<'a> {
    /// Without its columns.
    profile: Profile,
    state: State,
    windows: Option<Windows<'a>>,
}

struct Stages<'a> {
    setup: &'a Setup,
    front: Turns<Front<'a>>,
    /// Each has the tallies of some neighbouring columns.
    lanes: Vec<Turns<Vec<Tally>>>,
    /// Chunks and snapshots draw their places in line from this.
    next_ticket: AtomicU64,
    listener: Mutex<&'a mut dyn Listener>,
}

/// `read` refills a chunk and gives the position of its first row, until the end. `close` ends a wait for input.
pub fn run<C: Chunk>(
    setup: &Setup,
    profile: Profile,
    threads: usize,
    listener: &mut dyn Listener,
    read: impl FnMut(&mut C, &mut Delivery) -> Result<Option<Word>, Fault> + Send,
    close: impl Fn() + Sync,
) -> Result<Profile, Fault> {
    let columns = setup.columns();
    let lane = |some: &[_]| Turns::new(some.iter().map(|column| Tally::new(column, columns.len())).collect());
    let windows = setup.cut.map(|cut| Windows::new(setup, cut));
    let stages = Stages {
        setup,
        front: Turns::new(Front { profile, state: State::default(), windows }),
        lanes: columns.chunks(columns.len().div_ceil(MOST_LANES).max(1)).map(lane).collect(),
        next_ticket: AtomicU64::new(0),
        listener: Mutex::new(listener),
    };
    // With whether the input has ended.
    let feed = Mutex::new((read, false));
    let work = || {
        let (mut chunk, mut load) = (C::default(), Load::default());
        loop {
            let mut guard = lock(&feed);
            let (read, has_ended) = &mut *guard;
            if std::mem::replace(has_ended, true) {
                return Ok(());
            }
            let Some(outcome) = read(&mut chunk, &mut load.delivery).transpose() else { return Ok(()) };
            *has_ended = outcome.is_err();
            let ticket = stages.next_ticket.fetch_add(1, Relaxed);
            drop(guard);
            let outcome = outcome.map(|first_position| load.decode(setup, &mut chunk, first_position));
            stages.pass(ticket, outcome, &chunk, &mut load)?;
        }
    };
    let cancel = || {
        stages.front.cancel();
        stages.lanes.iter().for_each(Turns::cancel);
        close();
    };
    let interval = lock(&stages.listener).snapshot_interval();
    let mut seen = 0;
    with_ticks(interval, || stages.snapshot(&mut seen), cancel, || on_threads(threads, work, cancel))?;

    let Front { mut profile, windows, .. } = stages.front.into_inner();
    if let Some(mut windows) = windows {
        windows.finish(&mut |window| lock(&stages.listener).window(window))?;
        profile.quality = Some(windows.quality());
    }
    profile.columns = stages.lanes.into_iter().flat_map(Turns::into_inner).map(|tally| tally.figures()).collect();
    Ok(profile)
}

impl Stages<'_> {
    /// A fault in reading is reported in its turn, after all that came before it.
    fn pass(&self, ticket: u64, read: Result<(), Fault>, chunk: &impl Chunk, load: &mut Load) -> Result<(), Halt> {
        let mut front = self.front.wait(ticket)?;
        read?;
        let Front { profile, state, windows } = &mut *front;
        profile.rows += load.batch.rows() as u64;
        profile.bad_rows += load.batch.bad.len() as u64;
        profile.broken.append(&mut load.broken);
        profile.broken.truncate(MOST_BROKEN);
        if let Some(windows) = windows {
            self.setup.machine.run(&mut load.batch, state).map_err(|stop| stopped(chunk, stop))?;
            windows.add(load, &mut |window| lock(&self.listener).window(window))?;
            profile.quality = Some(windows.quality());
        }
        self.front.pass(front);

        let (good_rows, mut columns) =
            (load.batch.good_rows(), load.cells.iter().zip(&load.batch.inputs).zip(&load.identities));
        for lane in &self.lanes {
            let mut tallies = lane.wait(ticket)?;
            for (tally, ((cells, words), identities)) in tallies.iter_mut().zip(&mut columns) {
                for rows in &good_rows {
                    let identities = identities.get(rows.clone()).unwrap_or_default();
                    tally.add(&cells[rows.clone()], &words[rows.clone()], identities, &load.batch.texts);
                }
            }
            lane.pass(tallies);
        }
        Ok(())
    }

    /// A snapshot passes the stages like a chunk, so all its figures are of the same rows.
    fn snapshot(&self, seen: &mut u64) -> Result<(), Halt> {
        if self.next_ticket.load(Relaxed) == *seen {
            return Ok(());
        }
        let ticket = self.next_ticket.fetch_add(1, Relaxed);
        *seen = ticket + 1;
        let front = self.front.wait(ticket)?;
        let mut snapshot = front.profile.clone();
        self.front.pass(front);
        for lane in &self.lanes {
            let tallies = lane.wait(ticket)?;
            snapshot.columns.extend(tallies.iter().map(Tally::figures));
            lane.pass(tallies);
        }
        lock(&self.listener).snapshot(snapshot);
        Ok(())
    }
}
