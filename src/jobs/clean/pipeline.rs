//! The threads of `pol clean`.
//!
//! Each takes a chunk through every stage. All decode at once. The steps and the writing each go in the order of the
//! chunks, so one thread can write while the next is at the steps.

use std::sync::Mutex;

use super::{Load, Outlets, Scribe, Setup, Summary};
use crate::data::table::Word;
use crate::engine::repair::{Cleaner, expect_judged};
use crate::error::Fault;
use crate::io::format::{Demand, Reader};
use crate::jobs::pollute::{Observer, OnBadRow};
use crate::pipeline::sink::Writers;
use crate::pipeline::{Stream, Turns, bad_row, lock, number_keys, on_threads};
use crate::runtime::Keys;

/// Hands out chunks, numbered in their order.
struct Feed<'a, R> {
    stream: Stream<'a, R>,
    /// None once the stream has ended.
    next_ticket: Option<u64>,
}

struct Steps<'a> {
    /// None once a fault has ended the stream.
    cleaner: Option<Cleaner<'a>>,
    keys: Keys,
}

impl<R: Reader> Feed<'_, R> {
    /// A chunk's ticket, and its first position or its fault. That is reported in its turn, so the first fault wins.
    fn next(&mut self, chunk: &mut R::Chunk, observer: &dyn Observer) -> Option<(u64, Result<Word, Fault>)> {
        let (ticket, read) = (self.next_ticket.take()?, self.stream.read(chunk));
        self.stream.tap.take_notices().iter().for_each(|notice| observer.notice(notice));
        let read = read.transpose()?;
        self.next_ticket = read.is_ok().then_some(ticket + 1);
        observer.progress(false, self.stream.rows, self.stream.share_read());
        Some((ticket, read))
    }
}

pub fn clean<R: Reader>(
    mut stream: Stream<'_, R>,
    setup: &Setup,
    outlets: Outlets,
    observer: &dyn Observer,
) -> Result<Summary, Fault> {
    let (job, routine) = (stream.job, setup.routine().with_scores(outlets.scores.is_some()));
    let (loader, journal) = setup.ends(&routine);
    let (loading, to) = (&loader.machine.plan, outlets.rows.format(job, stream.kind));
    let is_alike = journal.plan.keeps_rows() && to == stream.kind;
    stream.reader.prepare(&journal.plan, if is_alike { Demand::SameRows } else { Demand::Everything }, job.threads);
    let writers = Writers::new(&stream, &journal.plan, &outlets.rows, to)?;
    let scribe = Turns::new(Scribe::new(&journal, &writers, outlets)?);
    let steps = Turns::new(Steps { cleaner: Some(routine.start()), keys: Keys::default() });
    let (threads, tap, is_live) = (stream.useful_threads(), stream.tap.clone(), stream.size.is_none());
    let feed = Mutex::new(Feed { stream, next_ticket: Some(0) });

    let work = || {
        let mut load = Load::default();
        loop {
            let Some((ticket, read)) = lock(&feed).next(&mut load.chunk, observer) else { return Ok(()) };
            let decoded = read.and_then(|first| loader.decode(&mut load.chunk, &mut load.batch, first));
            let (mut fault, (mut rows, misfits)) = (decoded.as_ref().err().cloned(), decoded.unwrap_or_default());
            if let Some(&bad) = load.batch.bad.first().filter(|_| job.on_bad_row == OnBadRow::Stop && fault.is_none()) {
                fault = Some(bad_row::fault(&load.chunk, loading, bad));
                rows.truncate(bad.row as usize);
            }

            let (mut turn, count) = (steps.wait(ticket)?, rows.len());
            number_keys(loading, &load.batch, &mut turn.keys, &mut rows);
            let mut done = turn.cleaner.as_mut().map(|cleaner| cleaner.take(rows)).unwrap_or_default();
            // The rows that came from a pipe before its fault are to be had nowhere else.
            let ended = turn.cleaner.take_if(|_| fault.is_some()).filter(|_| is_live);
            done.extend(ended.into_iter().flat_map(|cleaner| cleaner.finish(Vec::new())));
            steps.pass(turn);

            let mut turn = scribe.wait(ticket)?;
            turn.note_misfits(loading, &load.chunk, &misfits);
            load = turn.admit(load, count);
            expect_judged(&done)?;
            turn.write(&done)?;
            fault.map_or(Ok(()), Err)?;
            scribe.pass(turn);
        }
    };
    let cancel = || {
        scribe.cancel();
        steps.cancel();
        tap.close();
    };
    on_threads(threads, work, cancel)?;

    let mut scribe = scribe.into_inner();
    if let Some(cleaner) = steps.into_inner().cleaner {
        let done = cleaner.finish(Vec::new());
        expect_judged(&done)?;
        scribe.write(&done)?;
    }
    Ok(Summary::new(setup, &journal, scribe.finish()?))
}
