//! The flags for the wall clock on live input.

use crate::jobs::profile::Extent;
use crate::pipeline::{ClockChoice, Job};

#[derive(clap::Args)]
#[command(next_help_heading = "Live streams")]
pub struct Clock {
    /// On which input the wall clock lets out what waits
    #[arg(long, value_name = "WHICH", default_value = "auto")]
    clock: ClockChoice,
    /// After how long without a row a key or a stream is silent [default: 5s, or three of its usual pauses]
    #[arg(long, value_name = "DURATION", value_parser = duration)]
    idle: Option<i64>,
}

fn duration(text: &str) -> Result<i64, &'static str> {
    match text.parse() {
        Ok(Extent::Time(time @ 1..)) => Ok(time),
        _ => Err("write a duration above 0, as in 30s, 15min or 2h"),
    }
}

impl Clock {
    pub fn apply(&self, job: &mut Job) {
        (job.clock, job.idle) = (self.clock, self.idle);
    }
}
