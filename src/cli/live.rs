//! The flags of `pol run` for streams that are read or written as time goes by.

use crate::error::Fault;
use crate::io::connector::{Origin, Staged};
use crate::io::format::Kind;
use crate::pipeline::{Job, Pace};

#[derive(clap::Args)]
#[command(next_help_heading = "Live streams")]
pub struct Live {
    /// Keep reading the last input as it grows, also when it is truncated or rotated
    #[arg(long)]
    follow: bool,
    /// Replay at a multiple of event time, as in 60x; delayed tuples leave when due
    #[arg(long, value_name = "FACTOR")]
    pace: Option<Pace>,
    /// Put the column `_sent` first, with the time at which each row is written
    #[arg(long)]
    stamp: bool,
}

impl Live {
    pub fn apply(&self, job: &mut Job) -> Result<(), Fault> {
        (job.pace, job.stamp) = (self.pace, self.stamp);
        if self.follow { follow(job) } else { Ok(()) }
    }

    pub fn staging(&self) -> Staged {
        if self.follow || self.pace.is_some() { Staged::in_place() } else { Staged::default() }
    }
}

/// Has a job go on reading its last input as that grows.
pub fn follow(job: &mut Job) -> Result<(), Fault> {
    // A pipe is followed anyway.
    if let Some(last) = job.inputs.last_mut().filter(|last| last.size().is_some())
        && let Origin::Path(path) = last
    {
        if let Some(kind) = job.from.or(Kind::of_path(path)).filter(|kind| !kind.is_lines()) {
            let message = format!("--follow reads lines as they come, and {} is {kind}", path.display());
            return Err(Fault::new(message).help("run it without --follow once it is complete").in_usage());
        }
        *last = Origin::Followed(std::mem::take(path));
    }
    Ok(())
}
