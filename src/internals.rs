//! The inside of the crate, for its own benchmarks and fuzz targets. Nothing here is promised.

use std::path::Path;

pub use crate::engine::{Batch, Machine, State};
pub use crate::number::round;
pub use crate::runtime::Event;
pub use crate::runtime::random::gaussian;
pub use crate::time::{HOUR, wall};

use crate::check::Environment;
use crate::engine::Executor;
use crate::io::{Chunk, Origin, Reader};
use crate::plan::{Options, Plan};
use crate::run::first_pass::plan_with_figures;
use crate::run::{Failure, Job, Stream, WithReader, survey, with_reader};
use crate::scenario::Parsed;

/// A scenario on the start of an input.
pub struct Loaded {
    pub machine: Machine,
    pub batches: Vec<Batch>,
    /// How long checking, lowering and compiling took, without any first pass.
    pub compile_time: std::time::Duration,
}

/// Compiles a scenario for an input, and decodes up to that many batches.
pub fn load(scenario: &Path, input: &Path, executor: Executor, batches: usize) -> Result<Loaded, String> {
    struct Load(Executor, usize);
    impl WithReader for Load {
        type Output = Loaded;

        fn with<R: Reader>(self, mut stream: Stream<'_, R>) -> Result<Loaded, Failure> {
            let (start, mut in_first_pass) = (std::time::Instant::now(), std::time::Duration::ZERO);
            let (program, findings) = stream
                .scenario
                .check(Environment { columns: Some(stream.reader.columns()), ..Environment::default() })?;
            let plan = plan_with_figures(&program, &Options::default(), &findings.sources, |plan: Plan, tallies| {
                let (machine, start) = (Machine::new(plan, self.0), std::time::Instant::now());
                survey(stream.again()?, &machine, tallies, &())?;
                in_first_pass += start.elapsed();
                Ok(())
            })?;
            let machine = Machine::new(plan, self.0);
            let (compile_time, mut chunk, mut batches) =
                (start.elapsed() - in_first_pass, R::Chunk::default(), Vec::new());
            while batches.len() < self.1
                && let Some(first_position) = stream.read(&mut chunk)?
            {
                let mut batch = Batch::default();
                batch.begin(&machine.plan, first_position, chunk.rows());
                chunk.decode(&machine.plan, &mut batch);
                batches.push(batch);
            }
            Ok(Loaded { machine, batches, compile_time })
        }
    }
    let start = std::time::Instant::now();
    let scenario = Parsed::load(scenario).map_err(|fault| fault.to_string())?;
    let parse_time = start.elapsed();
    let loaded = with_reader(&scenario, &Job::on(vec![Origin::Path(input.to_owned())]), Load(executor, batches));
    loaded
        .map(|loaded| Loaded { compile_time: parse_time + loaded.compile_time, ..loaded })
        .map_err(|failure| failure.render(false))
}
