//! A topic that is read: either whole, or the share that a consumer group hands out.

use std::ops::Range;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Mutex, PoisonError};
use std::time::{Duration, Instant};

use rdkafka::consumer::{BaseConsumer, CommitMode, Consumer, ConsumerContext, RebalanceProtocol};
use rdkafka::error::{KafkaError, KafkaResult, RDKafkaErrorCode as Code};
use rdkafka::message::{BorrowedMessage, Headers};
use rdkafka::types::RDKafkaRespErr;
use rdkafka::{Message, Offset, TopicPartitionList};

use super::client::{self, ATTEMPT, Context, TIMEOUT, Topic};
use super::closing::Closing;
use super::settings::Role;
use super::{Settings, admin};
use crate::data::text::quote;
use crate::error::Fault;
use crate::io::bytes::unless_panicking;
use crate::io::connector::Address;
use crate::io::format::Envelope;

const BETWEEN_REFRESHES: Duration = Duration::from_secs(5);

pub struct KafkaConsumer {
    consumer: Closing<BaseConsumer<Context<Membership>>>,
    pub topic: Topic,
    /// Whether it shares the topic with the other members of its group.
    pub is_member: bool,
    /// The topic's id, if its brokers give it one.
    pub topic_id: Option<String>,
    refreshed: Mutex<Option<Instant>>,
}

pub enum Arrival<'a> {
    Message(BorrowedMessage<'a>),
    /// This partition has no more for now.
    CaughtUp(i32),
    /// The group wants these partitions back, and waits for [`KafkaConsumer::release`].
    Revoked(Vec<i32>),
    Nothing,
}

#[derive(Default)]
pub struct Membership {
    revoked: Mutex<Option<TopicPartitionList>>,
    is_leaving: AtomicBool,
}

impl ConsumerContext for Context<Membership> {
    fn rebalance(&self, consumer: &BaseConsumer<Self>, change: RDKafkaRespErr, list: &mut TopicPartitionList) {
        let is_cooperative = matches!(consumer.rebalance_protocol(), RebalanceProtocol::Cooperative);
        let outcome = match change {
            RDKafkaRespErr::RD_KAFKA_RESP_ERR__ASSIGN_PARTITIONS if is_cooperative => consumer.incremental_assign(list),
            RDKafkaRespErr::RD_KAFKA_RESP_ERR__ASSIGN_PARTITIONS => consumer.assign(list),
            _ if self.own.is_leaving.load(Relaxed) => give_back(consumer, list),
            _ => return *self.own.revoked.lock().unwrap_or_else(PoisonError::into_inner) = Some(list.clone()),
        };
        outcome.unwrap_or_else(|error| self.fail(self.fault("join the group of", &error)));
    }
}

fn give_back(consumer: &BaseConsumer<Context<Membership>>, list: &TopicPartitionList) -> KafkaResult<()> {
    match consumer.rebalance_protocol() {
        RebalanceProtocol::Cooperative => consumer.incremental_unassign(list),
        _ => consumer.unassign(),
    }
}

impl KafkaConsumer {
    /// With a group that `may_share`, it becomes a member; otherwise a group only keeps its offsets.
    pub fn open(address: &Address, settings: &Settings, may_share: bool) -> Result<Self, Fault> {
        let is_member = may_share && settings.get("group.id").is_some();
        // The library reads nothing without a group's name, though we then neither join it nor commit to it.
        let mut more = vec![("group.id", "pol"), ("auto.offset.reset", if is_member { "earliest" } else { "error" })];
        if is_member && settings.get("group.protocol") != Some("consumer") {
            // The other strategies take all partitions away at each change, and their state with them.
            more.push(("partition.assignment.strategy", "cooperative-sticky"));
        }
        let consumer: BaseConsumer<_> = settings
            .config(address, Role::Consumer, &more)
            .create_with_context(Context::new(address, settings, Membership::default()))
            .map_err(|error| client::refused_settings(settings, error))?;
        let listen = || (0..20).for_each(|_| drop(consumer.poll(Duration::ZERO)));
        let topic = client::find(consumer.client(), listen)?;
        let topic_id = admin::topic_id(consumer.client(), TIMEOUT);
        Ok(Self {
            consumer: Closing::within(TIMEOUT, consumer),
            topic,
            is_member,
            topic_id,
            refreshed: Mutex::default(),
        })
    }

    fn context(&self) -> &Context<Membership> {
        self.consumer.context()
    }

    fn setting(&self, name: &str) -> Option<&str> {
        self.context().settings.get(name)
    }

    fn reading<T>(&self, outcome: KafkaResult<T>) -> Result<T, Fault> {
        outcome.map_err(|error| self.context().fault("read", &error))
    }

    fn list(&self, offsets: impl IntoIterator<Item = (i32, i64)>) -> Result<TopicPartitionList, Fault> {
        let (mut list, topic) = (TopicPartitionList::new(), &self.context().address.topic);
        for (partition, offset) in offsets {
            self.reading(list.add_partition_offset(topic, partition, Offset::Offset(offset)))?;
        }
        Ok(list)
    }

    pub fn has_group(&self) -> bool {
        self.context().settings.has_group()
    }

    pub fn commit_interval(&self) -> Duration {
        Duration::from_millis(self.setting("auto.commit.interval.ms").and_then(|ms| ms.parse().ok()).unwrap_or(1000))
    }

    /// Every few seconds, makes sure that the topic is still the same, and starts to read the partitions that it has
    /// beyond the `known` ones. Gives those, each with its first offset.
    pub fn refresh(&self, known: usize) -> Result<Vec<(i32, i64)>, Fault> {
        let mut refreshed = self.refreshed.lock().unwrap_or_else(PoisonError::into_inner);
        if refreshed.get_or_insert_with(Instant::now).elapsed() < BETWEEN_REFRESHES {
            return Ok(Vec::new());
        }
        let count = client::partitions(self.consumer.client()).ok();
        let id = count.and_then(|_| admin::topic_id(self.consumer.client(), ATTEMPT));
        *refreshed = Some(Instant::now());
        if self.is_other_than(id.as_deref()) {
            return Err(self.context().cannot("go on with", "the topic was deleted and made anew"));
        }
        // A partition that has no leader yet is left to the next refresh.
        let start = |number| Some((number, self.extent(number).ok()?.start));
        let gained: Vec<_> = (known as i32..count.unwrap_or(0)).map_while(start).collect();
        gained.iter().try_for_each(|&start| self.assign([start]))?;
        Ok(gained)
    }

    /// Whether the topic with this id is known to be another one.
    pub fn is_other_than(&self, id: Option<&str>) -> bool {
        self.topic_id.as_deref().zip(id).is_some_and(|(ours, theirs)| ours != theirs)
    }

    /// Fails unless the settings say where to start in a topic whose earlier offsets mean nothing.
    pub fn allow_new_topic(&self) -> Result<(), Fault> {
        let cause = "the state is that of an earlier topic of this name";
        if matches!(self.setting("auto.offset.reset"), None | Some("error")) {
            return Err(self.context().cannot("go on with", cause).help(
                "to read the new one from its start, pass --kafka auto.offset.reset=earliest, or give --state another folder",
            ));
        }
        self.context().warn(&format!("{cause}, so its offsets are not used"));
        Ok(())
    }

    /// For each partition, the offset after all that has arrived. That includes the markers of transactions, which
    /// are no messages.
    pub fn positions(&self) -> Result<Vec<(i32, i64)>, Fault> {
        let list = self.reading(self.consumer.position())?;
        let known = list.elements().into_iter().filter_map(|one| Some((one.partition(), one.offset().to_raw()?)));
        Ok(known.filter(|(_, offset)| *offset >= 0).collect())
    }

    /// The offsets that a partition has now.
    pub fn extent(&self, partition: i32) -> Result<Range<i64>, Fault> {
        let marks = self.consumer.fetch_watermarks(&self.context().address.topic, partition, TIMEOUT);
        self.reading(marks).map(|(low, high)| low..high)
    }

    /// Where a partition ended at its last fetch. This asks no broker.
    pub fn known_end(&self, partition: i32) -> Option<i64> {
        admin::known_end(self.consumer.client(), partition)
    }

    /// For each partition, the offset that the group has committed.
    pub fn committed(&self) -> Result<Vec<Option<i64>>, Fault> {
        let mut offsets = vec![None; self.topic.partitions as usize];
        if self.has_group() {
            let all = self.list((0..self.topic.partitions).map(|partition| (partition, 0)))?;
            for element in self.reading(self.consumer.committed_offsets(all, TIMEOUT))?.elements() {
                self.reading(element.error())?;
                offsets[element.partition() as usize] = element.offset().to_raw().filter(|offset| *offset >= 0);
            }
        }
        Ok(offsets)
    }

    /// Where to read a partition from, given where an earlier run left off.
    pub fn start(&self, partition: i32, extent: &Range<i64>, earlier: Option<i64>) -> Result<i64, Fault> {
        match (earlier, self.setting("auto.offset.reset")) {
            (Some(offset), _) if (extent.start..=extent.end).contains(&offset) => Ok(offset),
            (Some(offset), None | Some("error")) => {
                let Range { start, end } = extent;
                let cause =
                    format!("partition {partition} was read up to offset {offset}, and now has {start} to {end}");
                Err(self.context().cannot("go on with", &cause).help(
                    "messages have expired, or the topic is a new one; to go on all the same, pass --kafka auto.offset.reset=earliest",
                ))
            }
            (_, Some("latest" | "largest" | "end")) => Ok(extent.end),
            _ => Ok(extent.start),
        }
    }

    /// Starts to read some partitions, each at its offset.
    pub fn assign(&self, offsets: impl IntoIterator<Item = (i32, i64)>) -> Result<(), Fault> {
        self.reading(self.consumer.incremental_assign(&self.list(offsets)?))
    }

    /// Stops reading a partition. What was fetched ahead is dropped.
    pub fn unassign_one(&self, partition: i32) -> Result<(), Fault> {
        self.reading(self.consumer.incremental_unassign(&self.list([(partition, 0)])?))
    }

    pub fn unassign(&self) -> Result<(), Fault> {
        self.reading(self.consumer.assignment().and_then(|all| self.consumer.incremental_unassign(&all)))
    }

    pub fn join(&self) -> Result<(), Fault> {
        self.reading(self.consumer.subscribe(&[&self.context().address.topic]))
    }

    pub fn next(&self, wait: Duration) -> Result<Arrival<'_>, Fault> {
        match self.consumer.poll(wait) {
            Some(Ok(message)) => return Ok(Arrival::Message(message)),
            Some(Err(KafkaError::PartitionEOF(partition))) => return Ok(Arrival::CaughtUp(partition)),
            Some(Err(error @ KafkaError::MessageConsumptionFatal(_))) => return self.reading(Err(error)),
            // The context has heard of any other error.
            _ => self.context().check()?,
        }
        let revoked = self.context().own.revoked.lock().unwrap_or_else(PoisonError::into_inner);
        let partitions = |list: &TopicPartitionList| list.elements().iter().map(|one| one.partition()).collect();
        Ok(revoked.as_ref().map(partitions).map_or(Arrival::Nothing, Arrival::Revoked))
    }

    pub fn release(&self) -> Result<(), Fault> {
        let revoked = self.context().own.revoked.lock().unwrap_or_else(PoisonError::into_inner).take();
        revoked.map_or(Ok(()), |list| self.reading(give_back(&self.consumer, &list)))
    }

    /// Tells the group, if there is one. Unless it `waits`, a commit that fails is left to the next.
    pub fn commit(&self, offsets: Vec<(i32, i64)>, waits: bool) -> Result<(), Fault> {
        let Some(group) = self.setting("group.id").filter(|_| !offsets.is_empty()) else { return Ok(()) };
        let mode = if waits { CommitMode::Sync } else { CommitMode::Async };
        let Err(error) = self.consumer.commit(&self.list(offsets)?, mode) else { return Ok(()) };
        match error.rdkafka_error_code() {
            Some(
                Code::UnknownMemberId | Code::IllegalGeneration | Code::RebalanceInProgress | Code::AssignmentLost,
            ) if self.is_member => {
                self.context().warn("the group moved on before the last commit, so some messages will be repeated");
                Ok(())
            }
            Some(Code::UnknownMemberId | Code::StaleMemberEpoch) if !self.is_member => Err(self
                .context()
                .cannot("commit the offsets of", &format!("the group {} has other members", quote(group)))
                .help("with --state or --until-end, pol reads the whole topic; give it a group of its own")),
            _ => Err(self.context().fault("commit the offsets of", &error)),
        }
    }
}

impl Drop for KafkaConsumer {
    /// Closing waits until every partition is given back.
    fn drop(&mut self) {
        self.context().own.is_leaving.store(true, Relaxed);
        let _ = self.release();
    }
}

/// Also tells whether it is whole. The client cannot give a header whose name is not UTF-8.
pub fn envelope_of(message: &impl Message) -> (Envelope<'_>, bool) {
    let (mut headers, mut is_whole) = (Vec::new(), true);
    for (all, index) in message.headers().into_iter().flat_map(|all| (0..all.count()).map(move |at| (all, at))) {
        let header = unless_panicking(|| all.get(index));
        is_whole &= header.is_some();
        headers.extend(header.map(|header| (header.key, header.value)));
    }
    let (timestamp, key) = (message.timestamp().to_millis(), message.key());
    (Envelope { timestamp, key, headers, ..Envelope::default() }, is_whole)
}
