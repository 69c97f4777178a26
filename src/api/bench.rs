//! The inside of the crate, for its own benchmarks and fuzz targets. Nothing here is promised.

use std::cell::Cell;
use std::path::Path;
use std::time::{Duration, Instant};

pub use crate::data::number::round;
pub use crate::data::time::{HOUR, wall};
pub use crate::engine::{Batch, Machine, State};
pub use crate::runtime::Event;
pub use crate::runtime::random::gaussian;

use crate::compiler::check::{Declarations, Modules};
use crate::compiler::plan::Options;
use crate::compiler::program::recipe::Preparation;
use crate::compiler::scenario::{Parsed, on_deep_stack};
use crate::engine::Executor;
use crate::error::Fault;
use crate::io::connector::Origin;
use crate::io::format::Outlet;
use crate::jobs::clean;
use crate::jobs::experiment::{self, Choices, Design};
use crate::jobs::pollute::in_memory;
use crate::pipeline::sink::Outlets;
use crate::pipeline::{Failure, Job, OnBadRow, Request, Source, compile};

/// A scenario on the start of an input.
pub struct Loaded {
    pub machine: Machine,
    pub batches: Vec<Batch>,
    /// How long checking, lowering and compiling took, without any first pass.
    pub compile_time: std::time::Duration,
}

/// Compiles a scenario for an input, and decodes up to that many batches.
pub fn load(scenario: &Path, input: &Path, executor: Executor, batches: usize) -> Result<Loaded, String> {
    let (start, in_first_pass) = (Instant::now(), Cell::new(Duration::ZERO));
    let scenario = Parsed::load(scenario).map_err(|fault| fault.to_string())?;
    let (parse_time, job) = (start.elapsed(), Job { executor, ..Job::on(vec![Origin::Path(input.to_owned())]) });
    let load = || {
        let mut source = Source::open(&scenario, &job)?;
        let request = Request {
            scenario: &scenario,
            environment: source.environment(source.kind),
            options: Options::default(),
            executor,
        };
        let start = Instant::now();
        let compiled = compile(request, &(), &|machine, sink| {
            let start = Instant::now();
            source.first_pass(machine, sink, &()).map(|()| in_first_pass.set(in_first_pass.get() + start.elapsed()))
        })?;
        let compile_time = parse_time + start.elapsed() - in_first_pass.get();
        let (machine, mut chunk, mut decoded) = (compiled.machine, source.new_chunk(), Vec::new());
        while decoded.len() < batches
            && let Some(first_position) = source.read(&mut *chunk)?
        {
            let mut batch = Batch::default();
            batch.begin(&machine.plan, first_position, chunk.rows());
            chunk.decode(&machine.plan, &mut batch);
            decoded.push(batch);
        }
        Ok(Loaded { machine, batches: decoded, compile_time })
    };
    load().map_err(|failure: Failure| failure.render(false))
}

/// A run in memory, which passes bad rows through and can import only the standard library.
pub struct Trial<'a> {
    pub scenario: &'a str,
    /// Its extension gives the format.
    pub name: &'a str,
    pub input: &'a [u8],
    pub executor: Executor,
    pub chunk_bytes: usize,
}

#[derive(Debug, PartialEq, Eq)]
pub struct Written {
    pub data: Vec<u8>,
    pub log: Vec<u8>,
}

impl Trial<'_> {
    /// What the run wrote, or its message.
    pub fn run(&self) -> Result<Written, String> {
        self.with(|scenario, job| {
            let product = in_memory(scenario, job)?;
            assert_eq!(product.summary.executor, self.executor, "one executor gave way to the other");
            Ok(Written { data: product.data, log: product.log })
        })
    }

    /// What each of the first few preparations makes of the input.
    pub fn clean(&self) -> Result<Vec<Written>, String> {
        self.with(|scenario, job| {
            let clean = |preparation: &Preparation| {
                let [data, log] = ["the output", "the log"].map(Outlet::memory);
                let rows = Outlets { log: Some(log.0), ..Outlets::of(data.0) };
                let outlets = clean::Outlets { rows, found: None, scores: None };
                clean::run(Source::open(scenario, job)?, clean::Choices::of(preparation), outlets, &())?;
                Ok(Written { data: data.1.take(), log: log.1.take() })
            };
            experiment::Input::load(scenario, job)?.program.preparations.iter().take(4).map(clean).collect()
        })
    }

    /// All that a small run of the experiments writes.
    pub fn experiment(&self) -> Result<Vec<String>, String> {
        self.with(|scenario, job| {
            let input = experiment::Input::load(scenario, job)?;
            let choices = Choices { repeat: Some(2), trees: Some(3), most_windows: Some(3), ..Choices::default() };
            let results = experiment::run(&input, &Design::all(&input, &choices)?, &|_| ())?;
            let files = experiment::SHEETS.map(|sheet| sheet.csv(&results, &input.program.columns));
            let files = files.into_iter().chain([experiment::knowledge_jsonl(&input, &results)]);
            let tables = results.iter().map(|one| experiment::terminal_table(one, &input.program.columns));
            let page = crate::report::experiment_page(&input, &results);
            Ok(files.map(|file| String::from_utf8_lossy(&file).into_owned()).chain(tables).chain([page]).collect())
        })
    }

    fn with<T: Send>(&self, work: impl FnOnce(&Parsed, &Job) -> Result<T, Failure> + Send) -> Result<T, String> {
        let work = || {
            let modules = Modules::load(Path::new("trial.pol"), self.scenario, &|_| Err(Fault::new("no files")));
            let scenario = Parsed { declarations: Declarations::of(modules.main()), modules };
            let job = Job {
                executor: self.executor,
                threads: 1,
                chunk_bytes: self.chunk_bytes,
                on_bad_row: OnBadRow::Pass,
                ..Job::on(vec![Origin::Memory { name: self.name.to_owned(), bytes: self.input.into() }])
            };
            work(&scenario, &job).map_err(|failure| failure.render(false))
        };
        on_deep_stack(work)
    }
}

/// Panics unless the engines agree on what the rules, the preparations and the experiments write, or on why they are
/// refused, whatever the chunks. Says for each of the three whether it ran.
pub fn check_scenario(scenario: &str, input: &[u8]) -> [bool; 3] {
    let [plain, compiled] = [(Executor::Interp, 1 << 16), (Executor::Jit, 100)].map(|(executor, chunk_bytes)| {
        let trial = Trial { scenario, name: "in.csv", input, executor, chunk_bytes };
        (trial.run(), trial.clean(), trial.experiment())
    });
    assert_eq!(plain, compiled, "the engines differ on\n{scenario}");
    [plain.0.is_ok(), plain.1.is_ok_and(|all| !all.is_empty()), plain.2.is_ok()]
}
