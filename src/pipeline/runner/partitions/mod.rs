//! Runs an operator on a Kafka topic, with a state for each partition and with checkpoints.
//!
//! One thread does the work, as the client's own threads take most of a message's time.

mod backlog;
mod batch;
mod checkpoint;
mod clocks;
mod consume;
mod driver;
mod lag;
mod merge;
mod ranking;

use serde::Serialize;
use serde::de::DeserializeOwned;

use self::backlog::Backlog;
use self::batch::MessageBatch;
use self::checkpoint::Checkpoint;
use self::clocks::Clocks;
use self::driver::Driver;
use super::Pusher;
use crate::engine::{self, Identity};
use crate::error::Fault;
use crate::io::connector::{Address, Layout};
use crate::io::format::Kind;
use crate::pipeline::topic::Start;
use crate::pipeline::{ClockChoice, Observer, Operator, SharedSink, Source, Topic, TopicJob};

/// Saved state has it among its settings, unless the brokers give none or an earlier release wrote the state.
const TOPIC_ID: &str = "the id of the input topic";
/// Saved state with this setting ends with the [`Clocks`]. Earlier releases had none.
const CLOCKS: &str = "the wall clock on live input";

pub fn run<O, K>(
    Topic { mut job, consumer, sample, start, .. }: Topic,
    source: &Source<'_>,
    operator: &O,
    (mut sink, to): (K, Kind),
    identity: Identity,
    observer: &dyn Observer,
) -> Result<K::Totals, Fault>
where
    O: Operator<State: Serialize + DeserializeOwned>,
    K: SharedSink<O>,
{
    let (name, identity) = (job.address.to_string(), with_settings(identity, &job, [source.kind, to]));
    let (mut checkpoint, saved_sink, clocks, saved_id) = match (start, &job.folder) {
        (Start::Saved(mut saved, bytes), Some(folder)) => {
            let (saved_id, has_clocks) = (saved.take(TOPIC_ID), saved.take(CLOCKS).is_some());
            let restored = match identity.objection(&saved) {
                Some(objection) => Err(objection),
                None if has_clocks => engine::restore(&bytes).map(|(_, body)| body),
                None => engine::restore(&bytes).map(|(_, body)| (body, Clocks::default())),
            };
            let ((checkpoint, saved_sink), clocks) = restored.map_err(|reason| folder.refusal(&reason))?;
            (checkpoint, Some(saved_sink), clocks, saved_id)
        }
        (Start::Fresh(starts), _) if !consumer.is_member => {
            (Checkpoint::new(sample, starts), None, Clocks::default(), None)
        }
        // A group tells its members where to start.
        _ => (Checkpoint::new(sample, Vec::new()), None, Clocks::default(), None),
    };
    if consumer.is_other_than(saved_id.as_deref()) {
        consumer.allow_new_topic()?;
        checkpoint.partitions.values_mut().for_each(|partition| partition.next = None);
    }
    let identity = identity.with_switch(CLOCKS, true);
    let identity = identity.with(TOPIC_ID, consumer.topic_id.clone().or(saved_id).unwrap_or_default());
    let mut backlog = Backlog::until(checkpoint.find_places(&consumer, &job.address)?);

    // A file beside binary messages is JSON, unless its name says otherwise.
    let kind = if to.is_of_topics() { Kind::Jsonl } else { to };
    let layout = Layout { kind, delimiter: source.reader.layout().delimiter.unwrap_or(b',') };
    if let Some((saved, folder)) = saved_sink.zip(job.folder.as_ref()) {
        job.files.open_at(&checkpoint.file_lengths, folder, layout)?;
        sink.restore(saved, &*source.reader, &name)?;
    } else {
        // If a group has been here before, the files hold what came before its offsets.
        let resumes = !job.is_observed && consumer.committed()?.iter().any(Option::is_some);
        checkpoint.file_rows = job.files.open(resumes, layout)?;
    }
    if job.folder.is_some() {
        job.files.drop_journal()?;
    }
    job.has_columnar_output |= to.is_blocks();

    let mut driver = Driver {
        job,
        consumer: &consumer,
        source,
        observer,
        operator,
        sink,
        identity,
        checkpoint,
        clocks,
        batch: MessageBatch::new(source, &name),
        chunk: source.new_chunk(),
        pusher: Pusher::default(),
        messages: 0,
        has_left_out_tombstones: false,
        stop: None,
    };
    driver.advance()?;
    let is_live = source.job.clock != ClockChoice::Event && !driver.job.until_end;
    driver.clocks.set(is_live && operator.uses_clock(), source.job.idle);
    if driver.checkpoint.is_ending {
        driver.finish_all()?;
    }
    driver.consume(&mut backlog)?;
    end(driver, &backlog)
}

fn end<O, K>(mut driver: Driver<'_, O, K>, backlog: &Backlog) -> Result<K::Totals, Fault>
where
    O: Operator<State: Serialize>,
    K: SharedSink<O>,
{
    // With a folder, an interrupt is only a pause, and what waits is saved.
    let has_ended = driver.job.folder.is_none() || (driver.job.until_end && backlog.is_read());
    if has_ended && driver.stop.is_none() && !driver.job.is_observed {
        driver.checkpoint.is_ending = true;
        driver.save()?;
        driver.finish_all()?;
    }
    driver.save()?;
    // An observer gives its result whenever it stops, and the next run goes on from before that.
    if driver.job.is_observed {
        driver.finish(0)?;
    }
    let offsets = driver.offsets_to_commit();
    let totals = driver.sink.close()?;
    driver.job.files.finish(driver.messages > 0)?;
    driver.consumer.commit(offsets, true)?;
    driver.stop.map_or(Ok(totals), Err)
}

/// Brokers and folders may move, so only the last part of each name counts.
fn with_settings(identity: Identity, job: &TopicJob, [from, to]: [Kind; 2]) -> Identity {
    let identity =
        identity.with("the input topic", job.address.topic.clone()).with("the format", format!("{from} to {to}"));
    job.outputs.iter().fold(identity, |identity, (flag, name)| {
        let last = name.rsplit(['/', std::path::MAIN_SEPARATOR]).next().unwrap_or_default();
        identity.with(flag, if Address::is_meant_by(name.as_ref()) { format!("topic {last}") } else { last.to_owned() })
    })
}
