//! What `pol search` and `pol mutate` share: their flags, the user's command on copies of the inputs, and progress.

use std::ffi::OsString;
use std::io::{self, IsTerminal};
use std::path::{Path, PathBuf};
use std::time::Duration;

use indicatif::{ProgressBar, ProgressStyle};

use super::shell::{Placeholder, Script, plain_name};
use super::{console, inputs, process};
use crate::compiler::scenario::Parsed;
use crate::compiler::syntax::ast::Literal;
use crate::compiler::syntax::parse_literal;
use crate::error::Fault;
use crate::io::connector::{Origin, copies};
use crate::jobs::faults::{Faults, Filter, Outcome, Polluted, Program, Settings, Watcher};
use crate::jobs::scenario_tests::is_scenario;

/// More at a time would mostly try copies beyond the first finding.
const MOST_JOBS_BY_DEFAULT: usize = 8;

#[derive(clap::Args)]
pub struct Flags {
    /// A scenario with the only faults to try [default: those of `std/faults` that suit each column]
    #[arg(long, value_name = "FILE", conflicts_with_all = ["declared", "columns", "only", "skip"])]
    pub faults: Option<PathBuf>,
    /// Put faults only into these columns
    #[arg(long, value_name = "NAME,…", value_delimiter = ',')]
    columns: Vec<String>,
    /// Try only these faults, or kinds: rows, key, null, range, unit, stuck, time, type, swap, text
    #[arg(long, value_name = "NAME,…", value_delimiter = ',')]
    only: Vec<String>,
    /// Leave out these faults or kinds
    #[arg(long, value_name = "NAME,…", value_delimiter = ',')]
    skip: Vec<String>,
    /// An `input`, `schema`, `zone`, `time` or `key`, in place of the guess of `pol init`
    #[arg(short = 'e', value_name = "DECLARATIONS")]
    declared: Option<String>,
    /// Stop a run after this long, as in 30s or 5min [default: ten times the clean run, and at least 5s]
    #[arg(long, value_name = "DURATION", value_parser = duration)]
    timeout: Option<Duration>,
    /// How many runs at a time [default: one for each core, up to 8]
    #[arg(short, long, value_name = "N", value_parser = clap::value_parser!(u16).range(1..=1024))]
    jobs: Option<u16>,
    /// Chooses the rows and the draws [default: that of --faults, or 0]
    #[arg(long, value_name = "N")]
    seed: Option<u64>,
}

fn duration(text: &str) -> Result<Duration, String> {
    let seconds = match parse_literal(text) {
        Some(Literal::Duration(micros)) => Some(micros as f64 / 1e6),
        _ => text.parse().ok(),
    };
    let duration = seconds.and_then(|seconds| Duration::try_from_secs_f64(seconds).ok());
    duration.filter(|it| !it.is_zero()).ok_or_else(|| "it needs a time above zero, as in 30s or 5min".to_owned())
}

/// The faults that the flags ask for.
pub struct Chosen {
    /// That of `--faults`, or else of `-e`.
    pub scenario: Parsed,
    filter: Option<Filter>,
}

impl Chosen {
    pub fn faults(&self) -> Faults<'_> {
        let of_catalogue = |filter| Faults::Catalogue { declared: &self.scenario, filter };
        self.filter.as_ref().map_or(Faults::Own(&self.scenario), of_catalogue)
    }
}

impl Flags {
    pub fn chosen(&self) -> Result<Chosen, Fault> {
        if let Some(path) = &self.faults {
            return Ok(Chosen { scenario: Parsed::load(path)?, filter: None });
        }
        let filter = Some(Filter { columns: self.columns.clone(), only: self.only.clone(), skip: self.skip.clone() });
        Ok(Chosen { scenario: Parsed::new(Path::new("-e"), self.declared.as_deref().unwrap_or_default()), filter })
    }

    pub fn settings(&self) -> Settings {
        let cores = std::thread::available_parallelism().map_or(1, usize::from);
        let jobs = self.jobs.map_or(cores.min(MOST_JOBS_BY_DEFAULT), usize::from);
        Settings { seed: self.seed, jobs, timeout: self.timeout }
    }
}

/// Fails for an input that is no file of data.
pub fn origin(path: &Path) -> Result<Origin, Fault> {
    let origin = inputs::origin(path);
    origin.find()?;
    if is_scenario(path) {
        let fault = Fault::new(format!("{} is a scenario, and stands where an input belongs", path.display()));
        return Err(fault.help("give it with --faults").in_usage());
    }
    if origin.size().is_none() {
        let fault = Fault::new(format!("every run needs the input anew, and {} can be read only once", origin.name()));
        return Err(fault.help("save it to a file first").in_usage());
    }
    Ok(origin)
}

/// Each call gets a new folder with copies of the inputs, so it can harm neither them nor another call.
pub struct Command {
    script: Script,
    variable: &'static str,
    /// Each input, and the name of its copy.
    files: Vec<(PathBuf, OsString)>,
    /// Whether the command gets the folder, or the one file in it.
    takes_folder: bool,
}

impl Command {
    pub fn on_file(command: &str, input: &Path) -> Result<Self, Fault> {
        let placeholder = Placeholder { flag: "--run", text: "{}", variable: "POL_INPUT", example: "python job.py {}" };
        let (script, name) = (Script::new(command, placeholder)?, copies::name_of(input));
        let name = if script.quotes_path { plain_name(&name.to_string_lossy()).into() } else { name };
        Ok(Self { script, variable: placeholder.variable, files: vec![(input.to_owned(), name)], takes_folder: false })
    }

    pub fn on_folder(command: &str, inputs: &[PathBuf]) -> Result<Self, Fault> {
        let placeholder = Placeholder { flag: "--check", text: "{dir}", variable: "POL_DIR", example: "./check {dir}" };
        let mut files = Vec::<(PathBuf, OsString)>::new();
        for input in inputs {
            let name = &copies::name_of(input);
            if let Some((other, _)) = files.iter().find(|(_, taken)| taken == name) {
                let message = format!("{} and {} would have one name in the folder", other.display(), input.display());
                return Err(Fault::new(message).help("name each input once, and rename one of two alike").in_usage());
            }
            files.push((input.clone(), name.to_owned()));
        }
        Ok(Self {
            script: Script::new(command, placeholder)?,
            variable: placeholder.variable,
            files,
            takes_folder: true,
        })
    }

    fn fill(&self, folder: &Path, copy: Option<(usize, &Polluted)>) -> Result<(), Fault> {
        for (at, (input, name)) in self.files.iter().enumerate() {
            let place = folder.join(name);
            let written = match copy.filter(|(replaced, _)| *replaced == at) {
                Some((_, copy)) => copies::write(&place, &copy.bytes, input.is_dir()),
                None => copies::copy(input, &place),
            };
            written
                .map_err(|cause| Fault::io("copy", &format!("{} to {}", input.display(), folder.display()), &cause))?;
        }
        Ok(())
    }
}

impl Program for Command {
    fn noun(&self) -> &'static str {
        "the command"
    }

    fn call(&self, copy: Option<(usize, &Polluted)>, timeout: Option<Duration>) -> Result<Outcome, Fault> {
        let folder = tempfile::Builder::new().prefix("pol-").tempdir();
        let folder = folder.map_err(|cause| Fault::io("create", "a temporary folder", &cause))?;
        self.fill(folder.path(), copy)?;
        let path = if self.takes_folder { folder.path().to_owned() } else { folder.path().join(&self.files[0].1) };
        let mut shell = std::process::Command::new("sh");
        shell.arg("-c").arg(&self.script.text).env(self.variable, path);
        let mut outcome = process::run(shell, timeout).map_err(|cause| Fault::io("run", "the command", &cause))?;
        // The folder is another each time, which is no difference in the result.
        let name = folder.path().file_name().unwrap_or_default().as_encoded_bytes();
        for stream in [&mut outcome.stdout, &mut outcome.stderr] {
            let starts: Vec<usize> = memchr::memmem::find_iter(stream, name).collect();
            starts.into_iter().for_each(|start| stream[start + "pol-".len()..start + name.len()].fill(b'X'));
        }
        Ok(outcome)
    }
}

/// A bar on a terminal, and warnings anywhere.
pub struct Progress(ProgressBar);

impl Progress {
    pub fn start() -> Self {
        let bar = if io::stderr().is_terminal() { ProgressBar::new(1) } else { ProgressBar::hidden() };
        let style = ProgressStyle::with_template("{bar:30} {pos}/{len}  {elapsed}  {msg}");
        bar.set_style(style.expect("the template is valid"));
        bar.enable_steady_tick(Duration::from_millis(500));
        Self(bar)
    }
}

impl Watcher for Progress {
    fn progress(&self, stage: &'static str, done: usize, total: usize) {
        self.0.set_length(total as u64);
        self.0.set_position(done as u64);
        self.0.set_message(stage);
    }

    fn notice(&self, text: &str) {
        self.0.suspend(|| console::warn(text));
    }

    fn diagnostic(&self, rendered: &str) {
        self.0.suspend(|| console::say(&format!("{rendered}\n")));
    }
}

impl Drop for Progress {
    fn drop(&mut self) {
        self.0.finish_and_clear();
    }
}
