//! The flags for Kafka, and the outputs that are topics or that go with saved state.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::console;
use crate::compiler::check::Environment;
use crate::compiler::scenario::Parsed;
use crate::error::Fault;
use crate::io::connector::kafka::{Outbox, Settings};
use crate::io::connector::{Address, Files, Folder, Origin, Staged, is_descriptor};
use crate::io::format::{Kind, Outlet};
use crate::jobs::clean;
use crate::jobs::pollute::{self, Failure, Job, Observer, Outlets, Summary};
use crate::pipeline::partitions;

#[derive(Clone, clap::Args)]
#[command(next_help_heading = "Kafka (the input, -o and --log may be kafka://HOST:PORT/TOPIC)")]
pub struct Kafka {
    /// A setting of the client, as in group.id=demo, or a file of such lines
    #[arg(long = "kafka", value_name = "NAME=VALUE|@FILE")]
    settings: Vec<String>,
    /// Give each row from a file this column's clean cell as its message key
    #[arg(long, value_name = "COLUMN")]
    key: Option<String>,
    /// Stop at the offsets that the input topic has at the start
    #[arg(long)]
    until_end: bool,
    /// Only `pol run` has the flag.
    #[arg(skip)]
    state: Option<PathBuf>,
}

#[derive(clap::Args)]
pub struct KafkaWithState {
    #[command(flatten)]
    kafka: Kafka,
    /// Keep offsets, episodes, history and held tuples here, and go on from them
    #[arg(long, value_name = "FOLDER")]
    state: Option<PathBuf>,
}

impl KafkaWithState {
    pub fn joined(&self) -> Kafka {
        Kafka { state: self.state.clone(), ..self.kafka.clone() }
    }
}

#[derive(clap::Args)]
pub struct KafkaForCleaning {
    #[command(flatten)]
    pub shared: Kafka,
    /// Clean messages with different keys as one series, as where each has a key of its own
    #[arg(long)]
    pub across_keys: bool,
}

/// A run's way to its input and outputs.
pub struct Link {
    input: Option<Address>,
    /// Only if a topic is read or written.
    settings: Option<Settings>,
    until_end: bool,
    folder: Option<Folder>,
    /// The outputs that a later run adds to.
    files: Files,
    /// Whether the output's messages say which row they are, as something may refer to that.
    numbers_rows: bool,
    written: Vec<(String, String)>,
    pub staged: Staged,
}

fn input(job: &Job) -> Result<Option<Address>, Fault> {
    let address = |input: &Origin| if let Origin::Path(path) = input { Address::of(path) } else { Ok(None) };
    job.inputs.iter().find_map(|input| address(input).transpose()).transpose()
}

impl Kafka {
    /// Refuses what does not go together, and otherwise completes the job.
    pub fn apply(&self, job: &mut Job, outputs: &[(&str, &PathBuf)], is_sweep: bool) -> Result<(), Fault> {
        job.key = self.key.clone();
        let has = |flag: &str| outputs.iter().any(|(other, _)| *other == flag);
        let is = |flag: &str, test: fn(&Path) -> bool| outputs.iter().any(|(other, path)| *other == flag && test(path));
        let (reads, writes, logs) =
            (input(job)?.is_some(), is("-o", Address::is_meant_by), is("--log", Address::is_meant_by));
        let is_columnar = |kind: Option<Kind>| kind.is_some_and(|kind| !kind.is_lines());
        let is_stdout = |path: &Path| path == Path::new("-");
        let (resumes, has_topic) = (self.state.is_some(), reads || writes || logs);
        let mut clashes = [
            (self.until_end && !reads, "--until-end needs a topic as the input"),
            (resumes && !reads, "--state needs a topic as the input"),
            (self.key.is_some() && !writes, "--key needs a topic as the output"),
            (self.key.is_some() && reads, "--key is for rows from a file, and messages keep the keys that they have"),
            (!self.settings.is_empty() && !has_topic, "--kafka needs a topic as the input or an output"),
            (reads && job.inputs.len() > 1, "a topic must be the only input"),
            (reads && is_sweep, "a sweep reads its input once for each run, so copy the topic to a file first"),
            (reads && job.pace.is_some(), "--pace replays a file, and a topic is read as it comes"),
            (reads && is_columnar(job.from), "messages are read as CSV or JSON, so --from takes csv or jsonl"),
            (writes && is_columnar(job.to), "messages are written as CSV or JSON, so --to takes csv or jsonl"),
            (resumes && is_columnar(job.to), "--state cannot go back to a saved place in Parquet or Arrow"),
            (
                reads && writes && has("--mask"),
                "--mask needs one order of all rows, and partitions each have their own",
            ),
            (
                resumes && !writes && (logs || (is("-o", is_stdout) && (has("--log") || has("--mask")))),
                "with --state, the ground truth needs a topic as the output, or else files for both",
            ),
        ]
        .into_iter();
        if let Some((_, clash)) = clashes.find(|(applies, _)| *applies) {
            return Err(Fault::new(clash).in_usage());
        }
        for &(flag, path) in outputs {
            if Address::is_meant_by(path) && !matches!(flag, "-o" | "--log") {
                return Err(Fault::new(format!("{flag} takes a file; only -o and --log take a topic")).in_usage());
            }
            if reads && !matches!(flag, "-o" | "--log" | "--mask" | "--clean" | "--found" | "--scores" | "--summary") {
                let fault = Fault::new(format!("{flag} needs the whole input, and a topic is read as it comes"));
                return Err(fault.help("copy the topic to a file first, with -e '' --until-end").in_usage());
            }
        }
        Ok(())
    }

    pub fn link(
        &self,
        scenario: &Parsed,
        job: &Job,
        outputs: &[(&str, &PathBuf)],
        staged: Staged,
    ) -> Result<Link, Failure> {
        let input = input(job)?;
        let has_topic = input.is_some() || outputs.iter().any(|(_, path)| Address::is_meant_by(path));
        if has_topic && scenario.is_malformed() {
            // That is not worth waiting on a broker for.
            scenario.check(Environment { overrides: &job.overrides, ..Environment::default() })?;
        }
        Ok(Link {
            input,
            settings: has_topic.then(|| Settings::new(&self.settings, console::warn)).transpose()?,
            until_end: self.until_end,
            folder: self.state.as_deref().map(Folder::open).transpose()?,
            files: Files::default(),
            numbers_rows: self.state.is_some() || outputs.iter().any(|(flag, _)| *flag == "--log"),
            written: Vec::new(),
            staged: if has_topic { Staged::in_place() } else { staged },
        })
    }
}

impl Link {
    pub fn create(&mut self, flag: &str, path: &Path) -> Result<Outlet, Fault> {
        if let Some((address, settings)) = Address::of(path)?.zip(self.settings.as_ref()) {
            let counter = if flag == "--log" { Some("pol.record") } else { self.numbers_rows.then_some("pol.row") };
            let outbox = Outbox::open(&address, settings, counter)?;
            if self.written.contains(&outbox.topic.identity) {
                return Err(Fault::new(format!("-o and --log would both write {address}")).in_usage());
            }
            self.written.push(outbox.topic.identity.clone());
            return Ok(Outlet::topic(Arc::new(outbox)));
        }
        let has_group = self.input.is_some() && self.settings.as_ref().is_some_and(Settings::has_group);
        if flag == "--summary" || path == Path::new("-") || !(has_group || self.folder.is_some()) {
            return self.staged.create(path);
        }
        let is_file = !path.exists() || path.is_file();
        if self.folder.is_some() && !(is_file && Kind::of_path(path).is_none_or(Kind::is_lines)) {
            let fault = Fault::new(format!("--state cannot go back to a saved place in {}", path.display()));
            return Err(fault.help("write to a topic, or to a file of CSV or JSON Lines").in_usage());
        }
        let is_resumed = self.folder.is_some() || (is_file && !is_descriptor(path));
        if is_resumed { self.files.outlet(flag, path) } else { self.staged.create(path) }
    }

    pub fn run(
        &mut self,
        scenario: &Parsed,
        job: &Job,
        outlets: Outlets,
        observer: &dyn Observer,
    ) -> Result<Summary, Failure> {
        let files = std::mem::take(&mut self.files);
        match self.source() {
            Some(source) => partitions::run(scenario, job, source, (outlets, files), observer),
            None => pollute::run(scenario, job, outlets, observer),
        }
    }

    pub fn clean(
        &mut self,
        cleaning: &crate::jobs::clean::topic::Cleaning<'_>,
        outlets: clean::Outlets,
        observer: &dyn Observer,
    ) -> Result<clean::Summary, Failure> {
        let files = std::mem::take(&mut self.files);
        match self.source() {
            Some(source) => crate::jobs::clean::topic::clean(cleaning, source, (outlets, files), observer),
            None if cleaning.across_keys => {
                Err(Fault::new("--across-keys needs a topic as the input").in_usage().into())
            }
            None => clean::clean(cleaning.scenario, cleaning.job, cleaning.choice, outlets, observer),
        }
    }

    /// If the input is a topic.
    fn source(&self) -> Option<partitions::Source<'_>> {
        let (address, settings) = self.input.as_ref().zip(self.settings.as_ref())?;
        Some(partitions::Source { address, settings, until_end: self.until_end, folder: self.folder.as_ref() })
    }
}
