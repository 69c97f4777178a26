//! Batches of rows come to one task of a cluster, and what became of each goes out, for Java, Flink and Spark.
//!
//! The input is divided into parts, each a stream of its own. A [`Worker`] is compiled once. It takes a batch together
//! with the small [`Part`]s that its rows belong to, which the caller keeps and saves. The rows stay with the caller
//! too, whose [`Outlet`] is told how to change them and when they leave. [`Partition`] is such a caller.

mod bundle;
mod keys;
mod outlet;
mod part;
mod partition;
mod push;
mod released;
mod worker;

pub use crate::io::format::arrow::{Field, Value as Cell};
pub use bundle::Bundle;
pub use outlet::{Leaving, Outlet, Record};
pub use part::Part;
pub use partition::{Partition, Wanted};
pub use released::Waiting;
pub use worker::{Mode, Parts, Task, Worker};
