//! The flags for Kafka, and what they do not go together with.

use std::path::{Path, PathBuf};

use crate::error::Fault;
use crate::io::connector::{Address, Origin};
use crate::io::format::Kind;
use crate::pipeline::Job;

/// Those of every command that looks at a topic.
#[derive(Clone, clap::Args)]
pub struct Connecting {
    /// A setting of the client, as in group.id=demo, or a file of such lines
    #[arg(long = "kafka", value_name = "NAME=VALUE|@FILE")]
    settings: Vec<String>,
    /// The schema registry of messages in Avro, Protobuf or JSON; --kafka takes its login
    #[arg(long, value_name = "URL")]
    registry: Option<String>,
}

impl Connecting {
    pub fn settings(&self) -> Vec<String> {
        let registry = self.registry.iter().map(|url| format!("schema.registry.url={url}"));
        self.settings.iter().cloned().chain(registry).collect()
    }
}

/// Those of every command that reads one.
#[derive(clap::Args)]
pub struct Consuming {
    #[command(flatten)]
    pub connecting: Connecting,
    /// Stop at the offsets that the input topic has at the start
    #[arg(long)]
    pub until_end: bool,
    /// Keep the offsets and all that is remembered of earlier rows here, and go on from them
    #[arg(long, value_name = "FOLDER")]
    pub state: Option<PathBuf>,
}

/// Those of the commands that also write topics.
#[derive(clap::Args)]
#[command(next_help_heading = "Kafka (the input, -o and --log may be kafka://HOST:PORT/TOPIC)")]
pub struct Kafka {
    #[command(flatten)]
    pub consuming: Consuming,
    /// Give each row from a file this column's clean cell as its message key
    #[arg(long, value_name = "COLUMN")]
    pub key: Option<String>,
}

pub fn input_topic(job: &Job) -> Result<Option<Address>, Fault> {
    let address = |input: &Origin| if let Origin::Path(path) = input { Address::of(path) } else { Ok(None) };
    job.inputs.iter().find_map(|input| address(input).transpose()).transpose()
}

impl Consuming {
    /// Refuses what does not go together. `outputs` are the flags with their paths.
    pub fn check(&self, job: &Job, outputs: &[(&str, &PathBuf)], is_sweep: bool) -> Result<(), Fault> {
        let has = |flag: &str| outputs.iter().any(|(other, _)| *other == flag);
        let is = |flag: &str, test: fn(&Path) -> bool| outputs.iter().any(|(other, path)| *other == flag && test(path));
        let (reads, writes, logs) =
            (input_topic(job)?.is_some(), is("-o", Address::is_meant_by), is("--log", Address::is_meant_by));
        let is_columnar = |kind: Option<Kind>| kind.is_some_and(|kind| matches!(kind, Kind::Parquet | Kind::Arrow));
        let is_stdout = |path: &Path| path == Path::new("-");
        let (resumes, has_topic) = (self.state.is_some(), reads || writes || logs);
        let mut clashes = [
            (self.until_end && !reads, "--until-end needs a topic as the input"),
            (resumes && !reads, "--state needs a topic as the input"),
            (job.key.is_some() && !writes, "--key needs a topic as the output"),
            (job.key.is_some() && reads, "--key is for rows from a file, and messages keep the keys that they have"),
            (self.connecting.registry.is_some() && !reads, "--registry needs a topic as the input"),
            (job.to.is_some_and(Kind::is_of_topics) && !writes, "that format of --to needs a topic as the output"),
            (!self.connecting.settings.is_empty() && !has_topic, "--kafka needs a topic as the input or an output"),
            (reads && job.inputs.len() > 1, "a topic must be the only input"),
            (reads && is_sweep, "a sweep reads its input once for each run, so copy the topic to a file first"),
            (reads && job.pace.is_some(), "--pace replays a file, and a topic is read as it comes"),
            (
                reads && is_columnar(job.from),
                "a message is no Parquet or Arrow, so --from takes csv, jsonl, confluent or bytes",
            ),
            (writes && is_columnar(job.to), "a message is no Parquet or Arrow, so --to takes csv or jsonl"),
            (
                resumes && !writes && job.to.is_some_and(Kind::is_blocks),
                "--state cannot go back to a saved place in Parquet, Arrow or Avro",
            ),
            (
                reads && writes && has("--mask"),
                "--mask needs one order of all rows, and partitions each have their own",
            ),
            (
                resumes && !writes && (logs || (is("-o", is_stdout) && (["--log", "--mask"].into_iter().any(has)))),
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
}
