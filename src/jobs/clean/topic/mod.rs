//! `pol clean` on a topic. Each partition is a stream of its own, and nothing is saved but the group's offsets.

mod series;
mod station;

use self::station::{Lane, Station};
use super::{Outlets, Scribe, Setup, Summary};
use crate::compiler::scenario::Parsed;
use crate::io::connector::Files;
use crate::io::connector::kafka::{Inbox, MessageReader};
use crate::io::format::{Kind, csv, json};
use crate::jobs::pollute::{Failure, Job, Observer};
use crate::pipeline::partitions::{
    Ends, Opening, Source, Stretch, check_topics, commits_early, first_progress, kind_of, layout, resumes, topics_of,
};
use crate::pipeline::sink::Writers;

pub struct Cleaning<'a> {
    pub scenario: &'a Parsed,
    pub job: &'a Job,
    /// The name of the preparation.
    pub choice: Option<&'a str>,
    /// Whether messages with different keys are one series.
    pub across_keys: bool,
}

pub fn clean(
    cleaning: &Cleaning<'_>,
    source: Source<'_>,
    (outlets, files): (Outlets, Files),
    observer: &dyn Observer,
) -> Result<Summary, Failure> {
    let inbox = Inbox::open(source.address, source.settings, !source.until_end)?;
    check_topics(&inbox, source.address, &outlets.rows)?;
    let progress = first_progress(&inbox, &source)?;
    let kind = kind_of(cleaning.job, &progress.sample);
    let clean = if kind == Kind::Csv { Opening::clean::<csv::Table> } else { Opening::clean::<json::Table> };
    clean(Opening { source, files, inbox, saved: None, progress, kind }, cleaning, outlets, observer)
}

impl Opening<'_> {
    fn clean<R: MessageReader>(
        mut self,
        &Cleaning { scenario, job, choice, across_keys }: &Cleaning<'_>,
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
        let scribe = Scribe::new(&journal, &writers, outlets)?;
        progress.file_rows = self.files.open(resumes(&self.inbox)?, layout(&stream, to))?;
        let station = Station {
            files: self.files,
            keeps_keys_apart: !across_keys,
            has_told_of_keys: false,
            inbox: &self.inbox,
            stretch: Stretch::new(&stream, &name),
            on_bad_row: job.on_bad_row,
            loader: &loader,
            routine: &routine,
            scribe,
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
