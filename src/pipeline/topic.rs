//! A topic as an input: its connection, its saved state, and the sample that shows its columns.

use std::sync::Arc;

use crate::engine::{self, Identity};
use crate::error::Fault;
use crate::io::connector::kafka::{KafkaConsumer, KafkaProducer, Settings};
use crate::io::connector::{Address, Files, Folder};
use crate::io::format::{Chunk, Envelopes, MessageReader, split_ending};

/// How a topic is to be read, and the outputs that its checkpoints cover.
pub struct TopicJob {
    pub address: Address,
    pub settings: Settings,
    pub until_end: bool,
    /// That of `--state`.
    pub folder: Option<Folder>,
    /// Whether it is only looked at. Its partitions are then one stream, no group is joined, and nothing is committed.
    pub is_observed: bool,
    /// Whether its messages go on to a topic, or are checked for that.
    #[cfg_attr(not(feature = "registry"), allow(dead_code))]
    pub is_relayed: bool,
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
    /// The partition and offset of each, unless the sample is a saved one.
    places: Places,
    pub(super) start: Start,
}

/// The values of some messages.
type Sample = Vec<Vec<u8>>;
type Places = Vec<(i32, i64)>;

/// A sample that needs schemas has them as its last entry, after this mark.
const SCHEMAS: &[u8] = b"\0pol.schemas";
/// One of JSON may have the witnesses of a survey there instead, a line for each.
const WITNESSES: &[u8] = b"\0pol.witnesses";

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
        let ((places, sample), start) = match saved {
            Some((sample, start)) => ((Vec::new(), sample), start),
            None => take_sample(&consumer, job.until_end)?,
        };
        Ok((!sample.is_empty()).then_some(Self { job, consumer, sample, places, start }))
    }

    pub fn name(&self) -> String {
        self.job.address.to_string()
    }

    /// Those of the sample.
    pub(super) fn messages(&self) -> impl Iterator<Item = &[u8]> {
        let has_more = self.saved_schemas().or(self.last_entry(WITNESSES)).is_some();
        self.sample[..self.sample.len() - usize::from(has_more)].iter().map(Vec::as_slice)
    }

    /// That of a message of the sample.
    pub(super) fn place(&self, index: usize) -> String {
        match self.places.get(index) {
            Some(&(partition, offset)) => Envelopes::place_of(&self.name(), partition, offset),
            None => format!("the saved sample of {}", self.name()),
        }
    }

    pub(super) fn saved_schemas(&self) -> Option<&[u8]> {
        self.last_entry(SCHEMAS)
    }

    fn last_entry(&self, mark: &[u8]) -> Option<&[u8]> {
        self.sample.last()?.strip_prefix(mark).filter(|_| self.sample.len() > self.places.len())
    }

    pub(super) fn witnesses(&self) -> Vec<Vec<u8>> {
        self.last_entry(WITNESSES)
            .into_iter()
            .flat_map(|lines| lines.split(|&byte| byte == b'\n'))
            .map(<[u8]>::to_vec)
            .collect()
    }

    pub(super) fn save_witnesses(&mut self, witnesses: &[Vec<u8>]) {
        self.sample.extend((!witnesses.is_empty()).then(|| [WITNESSES, &witnesses.join(&b'\n')].concat()));
    }

    #[cfg(feature = "registry")]
    pub(super) fn save_schemas(&mut self, schemas: &[u8]) {
        if self.saved_schemas().is_none() {
            self.sample.push([SCHEMAS, schemas].concat());
        }
    }

    /// Fills a chunk with the sample, for a command that only looks at the topic's start.
    pub(super) fn load_sample(&self, reader: &dyn MessageReader, chunk: &mut dyn Chunk) -> Result<(), Fault> {
        let (mut text, mut envelopes) = (Vec::new(), Envelopes::default());
        for message in self.messages() {
            let row = if reader.is_binary() { message } else { split_ending(message).0 };
            if reader.frame(row, &mut text, &mut Vec::new()).is_ok() {
                text.push(b'\n');
            }
        }
        reader.fetch(&text).map_err(|(row, fault)| fault.at(&self.place(row)))?;
        envelopes.name = format!("the sample of {}", self.name()).into();
        reader.load(chunk, &text, &mut envelopes);
        Ok(())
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

fn take_sample(consumer: &KafkaConsumer, until_end: bool) -> Result<((Places, Sample), Start), Fault> {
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
    Ok((sample.into_iter().unzip(), Start::Fresh(starts)))
}
