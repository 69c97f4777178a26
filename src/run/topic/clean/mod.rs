//! `pol clean` on a topic. Each partition is a stream of its own, and nothing is saved but the group's offsets.

mod station;

use self::station::{Lane, Station};
use super::consume::Ends;
use super::stretch::Stretch;
use super::{Opening, Source, check_topics, commits_early, first_progress, kind_of, topics_of};
use crate::io::kafka::{Inbox, MessageReader};
use crate::io::{Kind, csv, jsonl};
use crate::run::clean::{Outlets, Scribe, Setup, Summary};
use crate::run::outputs::Writers;
use crate::run::{Failure, Job, Observer};
use crate::scenario::Parsed;

pub fn clean(
    (scenario, job, choice): (&Parsed, &Job, Option<&str>),
    source: Source<'_>,
    outlets: Outlets,
    observer: &dyn Observer,
) -> Result<Summary, Failure> {
    let inbox = Inbox::open(source.address, source.settings, !source.until_end)?;
    check_topics(&inbox, source.address, &outlets.rows)?;
    let progress = first_progress(&inbox, &source)?;
    let kind = kind_of(job, &progress.sample);
    let clean = if kind == Kind::Csv { Opening::clean::<csv::Table> } else { Opening::clean::<jsonl::Table> };
    clean(Opening { source, inbox, saved: None, progress, kind }, (scenario, job, choice), outlets, observer)
}

impl Opening<'_> {
    fn clean<R: MessageReader>(
        self,
        (scenario, job, choice): (&Parsed, &Job, Option<&str>),
        outlets: Outlets,
        observer: &dyn Observer,
    ) -> Result<Summary, Failure> {
        let (stream, name) = (self.stream::<R>(scenario, job)?, self.source.address.to_string());
        let setup = Setup::new(scenario, job, choice, stream.reader.columns(), observer)?;
        let routine = setup.routine().with_scores(outlets.scores.is_some());
        let (loader, journal) = setup.ends(&routine);
        let mut progress = self.progress.map(|_| Lane::new(&routine));
        let ends = progress.find_places(&self.inbox, self.source.address)?;

        let to = outlets.rows.format(job, self.kind);
        let writers = Writers::new(&stream, &journal.plan, &outlets.rows, to)?;
        let (topics, commits_early) = (topics_of(&outlets.rows), commits_early(&outlets.rows, to));
        let station = Station {
            inbox: &self.inbox,
            stretch: Stretch::new(&stream, &name),
            on_bad_row: job.on_bad_row,
            loader: &loader,
            routine: &routine,
            scribe: Scribe::new(&journal, &writers, outlets)?,
            load: Default::default(),
            progress,
            topics,
            commits_early,
            observer,
            stop: None,
        };
        let tally = station.run(self.source.until_end.then(|| Ends::at(ends)))?;
        Ok(Summary::new(&setup, &journal, tally))
    }
}
