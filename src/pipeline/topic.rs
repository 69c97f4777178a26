//! A topic as an input: its connection, its saved state, and the sample that shows its columns.

use std::sync::Arc;

use crate::engine::{self, Identity};
use crate::error::Fault;
use crate::io::connector::kafka::{KafkaConsumer, KafkaProducer, Settings};
use crate::io::connector::{Address, Files, Folder};

/// How a topic is to be read, and the outputs that its checkpoints cover.
pub struct TopicJob {
    pub address: Address,
    pub settings: Settings,
    pub until_end: bool,
    /// That of `--state`.
    pub folder: Option<Folder>,
    /// Whether it is only looked at. Its partitions are then one stream, no group is joined, and nothing is committed.
    pub is_observed: bool,
    /// The topics of the output and of the log, for those that are topics.
    pub producers: [Option<Arc<KafkaProducer>>; 2],
    /// The outputs that a later run adds to.
    pub files: Files,
    /// Each output's flag and name.
    pub outputs: Vec<(&'static str, String)>,
    /// Whether an output holds rows back, and is of no use before it is complete, as Parquet and Arrow are.
    pub has_columnar_output: bool,
}

pub struct Topic {
    pub(super) job: TopicJob,
    pub(super) consumer: KafkaConsumer,
    pub(super) sample: Sample,
    pub(super) start: Start,
}

/// The values of some messages.
type Sample = Vec<Vec<u8>>;

pub(super) enum Start {
    /// The first offset of each partition.
    Fresh(Vec<i64>),
    Saved(Identity, Vec<u8>),
}

impl Topic {
    /// Nothing if it has no rows, so that its columns are not known.
    pub fn open(job: TopicJob) -> Result<Option<Self>, Fault> {
        let saved = job.folder.as_ref().map(read_state).transpose()?.flatten();
        let may_share = !job.until_end && job.folder.is_none() && !job.is_observed;
        let consumer = KafkaConsumer::open(&job.address, &job.settings, may_share)?;
        check_producers(&job, &consumer)?;
        let (sample, start) = saved.map_or_else(|| take_sample(&consumer, job.until_end), Ok)?;
        Ok((!sample.is_empty()).then_some(Self { job, consumer, sample, start }))
    }

    pub fn name(&self) -> String {
        self.job.address.to_string()
    }

    /// What the saved state is the state of.
    pub fn saved_identity(&self) -> Option<&Identity> {
        if let Start::Saved(identity, _) = &self.start { Some(identity) } else { None }
    }
}

/// A checkpoint starts with the sample, whichever operator's state follows.
fn read_state(folder: &Folder) -> Result<Option<(Sample, Start)>, Fault> {
    let Some(bytes) = folder.read()? else { return Ok(None) };
    let (identity, sample) = engine::restore(&bytes).map_err(|reason| folder.refusal(&reason))?;
    Ok(Some((sample, Start::Saved(identity, bytes))))
}

fn check_producers(TopicJob { address, producers, .. }: &TopicJob, consumer: &KafkaConsumer) -> Result<(), Fault> {
    if let Some(same) = producers.iter().flatten().find(|producer| producer.topic.identity == consumer.topic.identity) {
        return Err(Fault::new(format!("{} is the topic that this run reads", same.address())).help("write to another"));
    }
    let needed = consumer.topic.partitions;
    let Some(data) = producers[0].as_ref().filter(|data| data.topic.partitions < needed) else { return Ok(()) };
    let message =
        format!("{} has too few partitions: {}, and {address} has {needed}", data.address(), data.topic.partitions);
    Err(Fault::new(message)
        .help(format!("each partition goes to the one with its number, so give it {needed} or more")))
}

fn take_sample(consumer: &KafkaConsumer, until_end: bool) -> Result<(Sample, Start), Fault> {
    let extents: Vec<_> =
        (0..consumer.topic.partitions).map(|partition| consumer.extent(partition)).collect::<Result<_, _>>()?;
    let start = |((partition, extent), committed)| consumer.start(partition, extent, committed);
    let starts: Vec<_> = (0..).zip(&extents).zip(consumer.committed()?).map(start).collect::<Result<_, _>>()?;
    let mut sample = consumer.sample(&extents, &starts, false)?;
    if sample.is_empty() {
        // The last messages may all be tombstones.
        let earliest: Vec<_> = extents.iter().map(|extent| extent.start).collect();
        sample = consumer.sample(&extents, &earliest, !until_end)?;
    }
    Ok((sample, Start::Fresh(starts)))
}
