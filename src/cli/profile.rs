//! `pol profile`.

use std::io::{self, BufRead, BufReader, BufWriter, IsTerminal, Seek, Write};
use std::path::{Path, PathBuf};

use tempfile::SpooledTempFile;

use super::Verdict;
use super::claims::Claims;
use super::clock::Clock;
use super::console::{self, Console};
use super::dashboard::Pages;
use super::inputs;
use super::kafka::Consuming;
use super::link::Link;
use crate::compiler::scenario::Parsed;
use crate::error::Fault;
use crate::io::connector::{Origin, Staged};
use crate::io::format::Kind;
use crate::jobs::profile::{self, Alerts, Extent, History, Listener, Options, Profile, Window};
use crate::pipeline::{Failure, Job};

#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  pol profile weather.csv
  pol profile weather.csv -e 'key sensor' --window 1d --rule 'humidity between 0 and 100'
  pol profile weather.csv --fail 'completeness < 99%'
  pol profile kafka://localhost:9092/weather --window 1000 --late 5s --format json")]
pub struct Arguments {
    /// Inputs with the same columns, or kafka://HOST:PORT/TOPIC [default: standard input]
    #[arg(value_name = "INPUT")]
    inputs: Vec<PathBuf>,
    /// A scenario that lends its `input`, `schema`, `zone`, `time` and `key`
    #[arg(short, long, value_name = "FILE")]
    scenario: Option<PathBuf>,
    /// Those declarations, in place of a file
    #[arg(short = 'e', value_name = "DECLARATIONS", conflicts_with = "scenario")]
    declared: Option<String>,
    /// The input's format [default: by extension, else by content]
    #[arg(long, value_name = "FORMAT")]
    from: Option<Kind>,
    /// What to print
    #[arg(long, default_value = "text")]
    format: Format,
    /// Exit with 3 if this holds for the input or, with --window, for any window, as in 'completeness < 99%'
    #[arg(long, value_name = "CONDITION", allow_hyphen_values = true)]
    fail: Vec<String>,
    /// How many threads to use; the figures are the same [default: all cores]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u16).range(1..=1024))]
    threads: Option<u16>,
    /// Measure quality in windows of so many rows, as in 168, or of so much event time, as in 7d
    #[arg(long, value_name = "SIZE", help_heading = "Windows")]
    window: Option<Extent>,
    /// How far each window starts after the one before [default: its size]
    #[arg(long, value_name = "SIZE", help_heading = "Windows")]
    slide: Option<Extent>,
    /// A condition that every tuple should meet; it counts towards consistency
    #[arg(long = "rule", value_name = "EXPR", allow_hyphen_values = true, help_heading = "Windows")]
    rules: Vec<String>,
    /// How far behind a tuple may be and still be timely [default: 1min]
    #[arg(long, value_name = "DURATION", help_heading = "Windows")]
    late: Option<Extent>,
    /// The column that says when each tuple arrived [default: the broker's stamp, else the greatest event time so far]
    #[arg(long, value_name = "COLUMN", help_heading = "Windows")]
    arrival: Option<String>,
    /// Keep reading the last input as it grows, also when it is truncated or rotated
    #[arg(long, help_heading = "Live streams")]
    follow: bool,
    #[command(flatten)]
    clock: Clock,
    #[command(flatten, next_help_heading = "Kafka")]
    kafka: Consuming,
    #[command(flatten)]
    pages: Pages,
}

#[derive(Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
enum Format {
    /// Tables
    Text,
    /// One object; on live input, as jsonl
    Json,
    /// A line for each window as it closes, and a last one for the columns
    Jsonl,
}

impl Arguments {
    fn job(&self) -> Result<Job, Fault> {
        inputs::expect_input(&self.inputs)?;
        if let Some(path) = self.inputs.iter().find(|path| path.extension().is_some_and(|end| end == "pol")) {
            let fault = Fault::new(format!("{} is a scenario, and not an input", path.display())).in_usage();
            return Err(fault.help("put -s before it"));
        }
        let mut job = Job { from: self.from, ..Job::on(inputs::origins(&self.inputs)) };
        job.threads = self.threads.map_or(job.threads, usize::from);
        if self.follow {
            inputs::follow(&mut job)?;
        }
        self.clock.apply(&mut job);
        Ok(job)
    }

    fn options(&self) -> Options {
        Options {
            window: self.window.or((self.pages.are_wanted() || !self.fail.is_empty()).then_some(Extent::DEFAULT)),
            slide: self.slide,
            rules: self.rules.clone(),
            late: self.late,
            arrival: self.arrival.clone(),
        }
    }
}

pub fn run(arguments: &Arguments) -> Result<Verdict, Failure> {
    let scenario = match &arguments.scenario {
        Some(path) => Parsed::load(path)?,
        None => Parsed::new(Path::new("-e"), arguments.declared.as_deref().unwrap_or_default()),
    };
    let read: Vec<_> = arguments.inputs.iter().chain(&arguments.scenario).cloned().collect();
    super::claims::protect_from_stdout(&read, Some(&scenario))?;
    let (job, options) = (arguments.job()?, arguments.options());
    let cut = options.cut()?;
    arguments.kafka.check(&job, &[], false)?;
    let is_live = job.inputs.iter().any(Origin::is_endless) && !arguments.kafka.until_end;
    let format = if is_live && arguments.format == Format::Json { Format::Jsonl } else { arguments.format };
    let alerts = Alerts::new(&arguments.fail, cut.filter(|_| arguments.window.is_some()), is_live)?;
    let printer = Printer { format, alerts: alerts.clone(), held: BufWriter::new(SpooledTempFile::new(4 << 20)) };
    super::signals::catch(&job.inputs);
    let mut listener = arguments.pages.open(Claims::new(&read, &scenario, &job), printer, &alerts)?;
    let lines_fill_the_screen = options.has_windows() && format != Format::Json && io::stdout().is_terminal();
    let scenario = profile::with_rules(&scenario, &options);
    let mut link = Link::new((&scenario, &job), &arguments.kafka, &[], Staged::default())?;
    let history = |path: PathBuf| link.create("the file of windows", &path).map(|outlet| History { path, outlet });
    let history = arguments.kafka.state.as_ref().map(|folder| folder.join("windows.jsonl")).map(history).transpose()?;
    let profile = match link.open(true)? {
        Some(source) => {
            alerts.expect_columns(source.reader.columns())?;
            profile::run(source, &options, history, &mut listener, &Console::new(true, !lines_fill_the_screen))?
        }
        None => Profile::empty(job.inputs.iter().map(Origin::name).collect()),
    };
    Ok(listener.end(&profile, |printer| printer.finish(&profile))?)
}

struct Printer {
    format: Format,
    alerts: Alerts,
    /// The windows of one JSON object, which follow its columns and may be many.
    held: BufWriter<SpooledTempFile>,
}

fn json(figures: &impl serde::Serialize) -> String {
    serde_json::to_string(figures).expect("all keys are texts")
}

fn spooling(cause: io::Error) -> Fault {
    Fault::io("keep the windows in", "a temporary file", &cause)
}

impl Listener for Printer {
    fn window(&mut self, window: &Window) -> Result<(), Fault> {
        let is_first = window.index == 0;
        match self.format {
            Format::Text if is_first => console::print(&(window.heading() + &window.line())),
            Format::Text => console::print(&window.line()),
            Format::Json => {
                write!(self.held, "{}\n{}", if is_first { "" } else { "," }, json(window)).map_err(spooling)
            }
            Format::Jsonl => console::print(&(json(window) + "\n")),
        }?;
        self.alerts.judge(window).iter().for_each(|news| console::say(&format!("alert: {news}\n")));
        Ok(())
    }
}

impl Printer {
    fn finish(mut self, profile: &Profile) -> Result<Verdict, Fault> {
        self.print(profile)?;
        let failures = self.alerts.end(profile);
        failures.iter().for_each(|failure| console::say(&format!("failed: {failure}\n")));
        Ok(if failures.is_empty() { Verdict::Passed } else { Verdict::Found })
    }

    fn print(&mut self, profile: &Profile) -> Result<(), Fault> {
        if self.format == Format::Text {
            return console::print(&profile.table());
        }
        self.held.rewind().map_err(spooling)?;
        let object = json(profile);
        console::print(&format!("{},\"windows\":[", &object[..object.len() - 1]))?;
        let (mut held, mut line) = (BufReader::new(self.held.get_mut()), String::new());
        while held.read_line(&mut line).map_err(spooling)? > 0 {
            console::print(&std::mem::take(&mut line))?;
        }
        console::print("]}\n")
    }
}
