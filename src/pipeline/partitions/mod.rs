//! A run whose input is a Kafka topic.
//!
//! One thread does the work, as the client's own threads take most of a message's time. Each partition has an engine
//! state and a router of its own, and its messages go through the same readers, renderer and sinks as a file's rows.

mod consume;
mod progress;
mod relay;
mod session;
mod stretch;
mod watch;

pub use consume::{Consumer, Ends, consume};
pub use progress::{Partition, Progress, Topics};
pub use stretch::{At, Other, Stretch, first_number, offset_of};
pub use watch::{Delivery, Messages, WithMessages, watch};

use self::relay::Relay;
use self::session::Session;
use super::Stream;
use super::sink::{Outputs, Parcel, Writers};
use crate::compiler::plan::{Figures, Options};
use crate::compiler::planner;
use crate::compiler::scenario::Parsed;
use crate::engine::pollute::{Backlog, Router};
use crate::engine::{self, Identity, Machine};
use crate::error::Fault;
use crate::io::connector::kafka::{Inbox, MessageReader, Settings};
use crate::io::connector::{Address, Files, Folder, Layout};
use crate::io::format::{Kind, Outlet, Reader, csv, json};
use crate::jobs::pollute::{Failure, Job, Observer, OnBadRow, Outlets, Summary, check_only, checked};

/// Saved state has it among its settings, unless the brokers give none or an earlier release wrote the state.
const TOPIC_ID: &str = "the id of the input topic";

pub struct Source<'a> {
    pub address: &'a Address,
    pub settings: &'a Settings,
    pub until_end: bool,
    pub folder: Option<&'a Folder>,
}

/// What is known before the format is.
pub struct Opening<'a> {
    pub source: Source<'a>,
    pub files: Files,
    pub inbox: Inbox,
    pub saved: Option<Identity>,
    pub progress: Progress<Backlog<Parcel>>,
    pub kind: Kind,
}

pub fn run(
    scenario: &Parsed,
    job: &Job,
    source: Source<'_>,
    (outlets, files): (Outlets, Files),
    observer: &dyn Observer,
) -> Result<Summary, Failure> {
    let restore = |folder: &Folder| {
        folder.read()?.map(|bytes| engine::restore(&bytes).map_err(|reason| folder.refusal(&reason))).transpose()
    };
    let (saved, progress) = source.folder.map(restore).transpose()?.flatten().unzip();
    let inbox = Inbox::open(source.address, source.settings, !source.until_end && source.folder.is_none())?;
    check_topics(&inbox, source.address, &outlets)?;
    let progress = progress.map_or_else(|| first_progress(&inbox, &source), Ok)?;
    let kind = kind_of(job, &progress.sample);
    let opening = Opening { source, files, inbox, saved, progress, kind };
    match kind {
        Kind::Csv => opening.run::<csv::Table>(scenario, job, outlets, observer),
        _ => opening.run::<json::Table>(scenario, job, outlets, observer),
    }
}

pub fn kind_of(job: &Job, sample: &[Vec<u8>]) -> Kind {
    let objects = sample.iter().filter(|message| Kind::of_content(message) == Kind::Jsonl).count();
    job.from.unwrap_or(if 2 * objects >= sample.len() { Kind::Jsonl } else { Kind::Csv })
}

pub fn check_topics(inbox: &Inbox, address: &Address, outlets: &Outlets) -> Result<(), Fault> {
    let [data, log] = [Some(&outlets.data), outlets.log.as_ref()].map(|outlet| outlet.and_then(Outlet::outbox));
    if let Some(same) = data.iter().chain(&log).find(|outbox| outbox.topic.identity == inbox.topic.identity) {
        return Err(Fault::new(format!("{} is the topic that this run reads", same.address())).help("write to another"));
    }
    let needed = inbox.topic.partitions;
    let Some(data) = data.filter(|data| data.topic.partitions < needed) else { return Ok(()) };
    let message =
        format!("{} has too few partitions: {}, and {address} has {needed}", data.address(), data.topic.partitions);
    Err(Fault::new(message)
        .help(format!("each partition goes to the one with its number, so give it {needed} or more")))
}

/// Finds where to start, and takes the sample.
pub fn first_progress(inbox: &Inbox, source: &Source<'_>) -> Result<Progress<Backlog<Parcel>>, Fault> {
    let extents: Vec<_> =
        (0..inbox.topic.partitions).map(|partition| inbox.extent(partition)).collect::<Result<_, _>>()?;
    let start = |((partition, extent), committed)| inbox.start(partition, extent, committed);
    let starts: Vec<_> = (0..).zip(&extents).zip(inbox.committed()?).map(start).collect::<Result<_, _>>()?;
    let mut sample = inbox.sample(&extents, &starts, false)?;
    if sample.is_empty() {
        // The last messages may all be tombstones.
        let earliest: Vec<_> = extents.iter().map(|extent| extent.start).collect();
        sample = inbox.sample(&extents, &earliest, !source.until_end)?;
    }
    if sample.is_empty() {
        return Err(Fault::new(format!("{} has no rows, so its columns are not known", source.address)));
    }
    // A group tells its members where to start.
    let partitions = (0..).zip(starts).filter(|_| !inbox.is_member);
    let partitions =
        partitions.map(|(number, start)| (number, Partition::at(Some(start), Backlog::default()))).collect();
    Ok(Progress { sample, partitions, file_rows: 0, file_lengths: Vec::new(), is_ending: false })
}

impl Opening<'_> {
    /// With the columns of the sample.
    pub fn stream<'a, R: MessageReader>(&self, scenario: &'a Parsed, job: &'a Job) -> Result<Stream<'a, R>, Fault> {
        let sample: Vec<_> = self.progress.sample.iter().map(Vec::as_slice).collect();
        let reader = R::from_sample(&self.source.address.to_string(), &sample, &scenario.declarations)?;
        Ok(Stream::of_messages(scenario, job, self.kind, reader))
    }

    fn run<R: MessageReader>(
        self,
        scenario: &Parsed,
        job: &Job,
        outlets: Outlets,
        observer: &dyn Observer,
    ) -> Result<Summary, Failure> {
        let stream = self.stream::<R>(scenario, job)?;
        let Self { source, mut files, inbox, mut saved, progress, kind } = self;
        let name = source.address.to_string();
        let to = outlets.format(job, kind);
        let (program, findings) = checked(&stream, to)?;
        check_only(&program, job)?;
        if !findings.diagnostics.is_empty() {
            observer.warnings(&findings);
        }
        let seed = job.seed.unwrap_or(scenario.declarations.seed);
        let exact_cells = "telling values apart by their cells";
        let continues_older_state = saved.as_ref().is_some_and(|saved| !saved.has(exact_cells));
        let options = Options { seed, only: job.only.clone(), continues_older_state, ..Options::default() };
        let machine = Machine::new(planner::rules(&program, &options, &Figures::new()), job.executor);
        let plan = &machine.plan;
        if plan.sorts {
            let fault = Fault::new("`order by time` needs the whole input at once, and a topic is read as it comes");
            return Err(fault.help("remove it, or copy the topic to a file first").into());
        }

        let identity = Identity::new(&scenario.modules, &program, &options, plan)
            .with("the input topic", source.address.topic.clone())
            .with(exact_cells, if continues_older_state { "" } else { "on" }.to_owned())
            .with("the format", format!("{kind} to {to}"))
            .with("--ids", if job.ids { "on" } else { "" }.to_owned())
            .with("--stamp", if job.stamp { "on" } else { "" }.to_owned());
        let identity = with_outlets(identity, &outlets);
        let saved_id = saved.as_mut().and_then(|saved| saved.take(TOPIC_ID));
        if let Some((folder, reason)) = source.folder.zip(saved.as_ref().and_then(|saved| identity.objection(saved))) {
            return Err(folder.refusal(&reason).into());
        }
        let passes_bad_rows = job.on_bad_row == OnBadRow::Pass;
        let mut progress = progress.map(|backlog| Router::new(plan, passes_bad_rows).resume(backlog));
        if inbox.is_other_than(saved_id.as_deref()) {
            inbox.allow_new_topic()?;
            progress.partitions.values_mut().for_each(|partition| partition.next = None);
        }
        let identity = identity.with(TOPIC_ID, inbox.topic_id.clone().or(saved_id).unwrap_or_default());
        let ends = progress.find_places(&inbox, source.address)?;

        let writers = Writers::new(&stream, plan, &outlets, to)?;
        let (topics, commits_early) = (topics_of(&outlets), commits_early(&outlets, to));
        let outputs = Outputs::new(&writers, plan, &program.zone, outlets)?;
        match source.folder.filter(|_| saved.is_some()) {
            Some(folder) => files.open_at(&progress.file_lengths, folder, layout(&stream, to))?,
            None => progress.file_rows = files.open(resumes(&inbox)?, layout(&stream, to))?,
        }
        source.folder.map_or(Ok(()), |_| files.drop_journal())?;

        let relay = Relay::new(&stream, &machine, (&writers, outputs, topics), progress, &name, observer);
        let session = Session { relay, inbox: &inbox, folder: source.folder, files, identity, commits_early };
        let outcome = session.run(source.until_end.then_some(ends))?;
        Ok(Summary::new(program, seed, job.executor, &machine, outcome))
    }
}

/// Whether a group has been here before, so that the output files hold what came before its offsets.
pub fn resumes(inbox: &Inbox) -> Result<bool, Fault> {
    Ok(inbox.committed()?.iter().any(Option::is_some))
}

pub fn layout(stream: &Stream<'_, impl Reader>, to: Kind) -> Layout {
    Layout { kind: to, delimiter: stream.reader.layout().delimiter.unwrap_or(b',') }
}

pub fn topics_of(outlets: &Outlets) -> Topics {
    [Some(&outlets.data), outlets.log.as_ref()].map(|outlet| outlet?.outbox().cloned())
}

/// Parquet and Arrow hold rows back, and a file of them is of no use before it is complete.
pub fn commits_early(outlets: &Outlets, to: Kind) -> bool {
    to.is_lines() && by_flag(outlets).all(|(_, outlet)| outlet.kind().is_none_or(Kind::is_lines))
}

pub fn by_flag(outlets: &Outlets) -> impl Iterator<Item = (&'static str, &Outlet)> {
    let optional = [("--log", &outlets.log), ("--mask", &outlets.mask), ("--clean", &outlets.clean)];
    optional.into_iter().filter_map(|(flag, outlet)| Some((flag, outlet.as_ref()?))).chain([("-o", &outlets.data)])
}

/// Brokers and folders may move, so only the last part of each name counts.
pub fn with_outlets(identity: Identity, outlets: &Outlets) -> Identity {
    by_flag(outlets).fold(identity, |identity, (flag, outlet)| {
        let name = outlet.name.rsplit(['/', std::path::MAIN_SEPARATOR]).next().unwrap_or_default();
        identity.with(flag, if outlet.outbox().is_some() { format!("topic {name}") } else { name.to_owned() })
    })
}
