//! `pol clean`: a source and a preparation come in. The repaired stream, its log and a summary go out.
//!
//! The steps work on rows of their own, which may wait for long. The chunk that a row came in waits with it, and when
//! the row leaves, its notes become events on that chunk. From there on it is like a tuple that rules have polluted.

mod event_plan;
mod found;
mod operator;
mod pending;
mod picks;
mod scores;
mod series;
mod setup;
mod sink;
mod summary;
mod writer;

pub use event_plan::EventPlan;
pub use found::flagged;
pub use operator::{Clean, CleanState, CleanWork};
pub use setup::Setup;
pub use summary::{StepCounts, Summary};

use self::sink::CleanSink;
use self::writer::RowWriter;
use crate::compiler::plan::Options;
use crate::compiler::program::recipe::Preparation;
use crate::engine::Identity;
use crate::io::format::Outlet;
use crate::pipeline::sink::Writers;
use crate::pipeline::{self, Failure, Observer, Source};

pub struct Outlets {
    /// The output, the log and the mask.
    pub rows: pipeline::sink::Outlets,
    pub found: Option<Outlet>,
    pub scores: Option<Outlet>,
}

#[derive(Clone, Copy, Default)]
pub struct Choices<'a> {
    /// It need not be named if there is only one.
    pub preparation: Option<&'a str>,
    /// Whether messages with different keys are one series.
    pub across_keys: bool,
}

impl<'a> Choices<'a> {
    pub fn of(preparation: &'a Preparation) -> Self {
        Self { preparation: Some(&preparation.name), across_keys: false }
    }
}

pub fn run(
    mut source: Source<'_>,
    choices: Choices<'_>,
    outlets: Outlets,
    observer: &dyn Observer,
) -> Result<Summary, Failure> {
    let Source { scenario, job, .. } = source;
    let (mut setup, findings) = Setup::new(scenario, job, choices.preparation, source.reader.columns())?;
    observer.warnings(&findings);
    let notes_scores = outlets.scores.is_some();
    let operator = Clean {
        keeps_keys_apart: !choices.across_keys,
        is_live: source.size.is_none(),
        ..if source.may_be_live_pipe() {
            Clean::for_pipe(&mut setup, notes_scores)
        } else {
            Clean::new(&setup, notes_scores)
        }
    };
    let plan = &operator.event_plan.plan;
    let writers = Writers::new(&mut source, plan, &outlets.rows, plan.keeps_rows())?;
    let sink = CleanSink::new(&operator, RowWriter::new(&operator.event_plan, &writers, outlets)?, observer);
    let identity = || {
        let (block, options) = (&setup.preparation.block, Options { seed: setup.seed, ..Options::default() });
        Identity::new(
            &scenario.modules.for_cleaning(Some(block)),
            &setup.program,
            &options,
            &operator.loader.machine.plan,
        )
        .with("the command", "clean".to_owned())
        .with("the preparation", setup.preparation.name.clone())
        .with("the block", scenario.modules.wording_of_block(block))
        .with_switch("--across-keys", choices.across_keys)
    };
    let stats = source.run(&operator, (sink, writers.format), identity, observer)?;
    Ok(Summary::new(&setup, &operator.event_plan, stats))
}
