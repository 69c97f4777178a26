//! A [`Source`] comes in, its chunks go through an [`Operator`], and a [`Sink`] takes what comes out.
//!
//! [`compile`] makes a scenario's rules ready to run, and [`Pollute`] is their operator. The `runner`s drive any
//! operator, and `sink` renders rows and their ground truth.

pub mod bad_row;
mod compile;
mod first_pass;
mod job;
mod live;
mod load;
#[cfg(feature = "kafka")]
mod messages;
mod operator;
mod ordered;
mod pace;
mod pollute;
mod runner;
pub mod sink;
mod source;
mod spill;
#[cfg(feature = "kafka")]
mod topic;
#[cfg(feature = "kafka")]
mod topic_columns;
mod workers;

pub use compile::{Compiled, Request, compile};
pub use job::{Failure, Job, Observer, OnBadRow};
pub use live::ClockChoice;
pub use load::{Loader, number_keys};
pub use operator::{Operator, RowError, SharedSink, Sink, Turn};
pub use ordered::{Halt, Ordered, lock};
pub use pace::{Pace, Pacer};
pub use pollute::{Pollute, PolluteState, PolluteWork};
pub use runner::Pusher;
pub use source::Source;
pub use workers::{in_parallel, on_threads, with_ticks};

#[cfg(feature = "kafka")]
pub use topic::{Topic, TopicJob};

#[cfg(not(feature = "kafka"))]
pub enum Topic {}

#[cfg(not(feature = "kafka"))]
impl Topic {
    pub fn saved_identity(&self) -> Option<&crate::engine::Identity> {
        match *self {}
    }
}
