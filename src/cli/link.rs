//! Opens a command's input and outputs, be they files or topics.

use std::path::{Path, PathBuf};
#[cfg(feature = "kafka")]
use std::sync::Arc;

use super::inputs::is_folder_output;
use super::kafka::{Connecting, Consuming, input_topic};
use crate::compiler::scenario::Parsed;
use crate::error::Fault;
#[cfg(feature = "kafka")]
use crate::io::connector::kafka::{KafkaProducer, Settings};
use crate::io::connector::{Address, Files, Folder, Staged, is_descriptor};
use crate::io::format::{Kind, Outlet};
use crate::pipeline::{Failure, Job, Source};
#[cfg(feature = "kafka")]
use crate::pipeline::{Topic, TopicJob};

pub struct Link<'a> {
    scenario: &'a Parsed,
    job: &'a Job,
    input: Option<Address>,
    until_end: bool,
    /// Only if a topic is read or written.
    #[cfg(feature = "kafka")]
    settings: Option<Settings>,
    /// The topics of `-o` and of `--log`.
    #[cfg(feature = "kafka")]
    producers: [Option<Arc<KafkaProducer>>; 2],
    /// Whether the input is a topic that a group keeps offsets of.
    has_group: bool,
    folder: Option<Folder>,
    /// The outputs that a later run adds to.
    files: Files,
    /// Each output's flag and name.
    outputs: Vec<(&'static str, String)>,
    has_columnar_output: bool,
    /// Whether the output's messages say which row they are, as something may refer to that.
    numbers_rows: bool,
    /// Whether the input is only checked for a run from topic to topic.
    is_sampled: bool,
    pub staged: Staged,
}

impl<'a> Link<'a> {
    /// `outputs` are the flags with their paths.
    pub fn new(
        (scenario, job): (&'a Parsed, &'a Job),
        flags: &Consuming,
        outputs: &[(&str, &PathBuf)],
        staged: Staged,
    ) -> Result<Self, Failure> {
        let input = input_topic(job)?;
        let has_topic = input.is_some() || outputs.iter().any(|(_, path)| Address::is_meant_by(path));
        if has_topic {
            // Its faults are not worth waiting on a broker for.
            scenario.expect_well_formed(&job.overrides)?;
        }
        #[cfg(feature = "kafka")]
        let settings =
            has_topic.then(|| Settings::new(&flags.connecting.settings(), super::console::warn)).transpose()?;
        #[cfg(feature = "kafka")]
        let has_group = input.is_some() && settings.as_ref().is_some_and(Settings::has_group);
        #[cfg(not(feature = "kafka"))]
        let has_group = match has_topic {
            true => Err(Fault::new("this pol was built without Kafka").help("build it without --no-default-features"))?,
            false => false,
        };
        Ok(Self {
            scenario,
            job,
            input,
            until_end: flags.until_end,
            #[cfg(feature = "kafka")]
            settings,
            #[cfg(feature = "kafka")]
            producers: [None, None],
            has_group,
            folder: flags.state.as_deref().map(Folder::open).transpose()?,
            files: Files::default(),
            outputs: Vec::new(),
            has_columnar_output: false,
            numbers_rows: flags.state.is_some() || outputs.iter().any(|(flag, _)| *flag == "--log"),
            is_sampled: false,
            staged: if has_topic { Staged::in_place() } else { staged },
        })
    }

    /// The input of a command that needs no more of a topic than its sample.
    pub fn sampled((scenario, job): (&'a Parsed, &'a Job), flags: &Connecting) -> Result<Source<'a>, Failure> {
        let flags = Consuming { connecting: flags.clone(), until_end: input_topic(job)?.is_some(), state: None };
        flags.check(job, &[], false)?;
        Self { is_sampled: true, ..Self::new((scenario, job), &flags, &[], Staged::default())? }.source()
    }

    pub fn create(&mut self, flag: &'static str, path: &Path) -> Result<Outlet, Fault> {
        if flag == "--summary" {
            return self.staged.create(path);
        }
        let outlet = match Address::of(path)? {
            #[cfg(feature = "kafka")]
            Some(address) => self.create_topic(flag, &address)?,
            _ if flag == "-o" && is_folder_output(self.job, path) => self.staged.create_folder(path)?,
            _ => self.create_file(flag, path)?,
        };
        self.has_columnar_output |= outlet.kind().is_some_and(|kind| !kind.is_lines());
        self.outputs.push((flag, outlet.name.clone()));
        Ok(outlet)
    }

    fn create_file(&mut self, flag: &str, path: &Path) -> Result<Outlet, Fault> {
        if path == Path::new("-") || !(self.has_group || self.folder.is_some()) {
            return self.staged.create(path);
        }
        let is_file = !path.exists() || path.is_file();
        if self.folder.is_some() && !(is_file && Kind::of_path(path).is_none_or(Kind::is_lines)) {
            let fault = Fault::new(format!("--state cannot go back to a saved place in {}", path.display()));
            return Err(fault.help("write to a topic, or to a file of CSV or JSON Lines").in_usage());
        }
        if is_file && (Kind::of_path(path) == Some(Kind::Avro) || (flag == "-o" && self.job.to == Some(Kind::Avro))) {
            let fault =
                Fault::new(format!("a later run of the group could not add to the Avro file {}", path.display()));
            return Err(fault.help("write Parquet or JSON Lines, or go without a group").in_usage());
        }
        let is_resumed = self.folder.is_some() || (is_file && !is_descriptor(path));
        if is_resumed { self.files.outlet(flag, path) } else { self.staged.create(path) }
    }

    #[cfg(feature = "kafka")]
    fn create_topic(&mut self, flag: &str, address: &Address) -> Result<Outlet, Fault> {
        let is_log = flag == "--log";
        let counter = if is_log { Some("pol.record") } else { self.numbers_rows.then_some("pol.row") };
        let producer =
            Arc::new(KafkaProducer::open(address, self.settings.as_ref().expect("there is a topic"), counter)?);
        if self.producers.iter().flatten().any(|other| other.topic.identity == producer.topic.identity) {
            return Err(Fault::new(format!("-o and --log would both write {address}")).in_usage());
        }
        self.producers[usize::from(is_log)] = Some(producer.clone());
        Ok(Outlet::topic(address.to_string(), producer))
    }

    /// The input, once all outputs are created.
    pub fn source(&mut self) -> Result<Source<'a>, Failure> {
        let no_rows = Fault::new(format!("{} has no rows, so its columns are not known", self.job.inputs[0].name()));
        Ok(self.open(self.is_sampled)?.ok_or(no_rows)?)
    }

    /// Nothing for a topic without rows. One that `is_observed` is left without a trace.
    pub fn open(&mut self, is_observed: bool) -> Result<Option<Source<'a>>, Failure> {
        match self.input.take() {
            #[cfg(feature = "kafka")]
            Some(address) => {
                let topic = Topic::open(TopicJob {
                    address,
                    settings: self.settings.take().expect("there is a topic"),
                    until_end: self.until_end,
                    folder: self.folder.take(),
                    is_observed,
                    is_relayed: self.is_sampled || self.producers[0].is_some(),
                    producers: std::mem::take(&mut self.producers),
                    files: std::mem::take(&mut self.files),
                    outputs: std::mem::take(&mut self.outputs),
                    has_columnar_output: self.has_columnar_output,
                })?;
                Ok(topic.map(|topic| Source::of_topic(self.scenario, self.job, topic)).transpose()?)
            }
            _ => Source::open(self.scenario, self.job).map(Some),
        }
    }
}
