//! What can go wrong with data, files and the machine, as opposed to a scenario's text.

use std::{fmt, io};

/// Stops a run: a sentence that names the place and the cause, and the way out if one is known.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Fault {
    pub message: String,
    pub help: Option<String>,
    pub blame: Blame,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Blame {
    /// The data, a file or the machine.
    World,
    /// The command line.
    Usage,
    /// Nobody: whoever was reading the output has seen enough.
    ClosedPipe,
}

impl Fault {
    pub fn new(message: impl Into<String>) -> Self {
        Self { message: message.into(), help: None, blame: Blame::World }
    }

    /// `cannot read in.csv: No such file or directory`, for the action `read`.
    pub fn io(action: &str, name: &str, cause: &io::Error) -> Self {
        let blame = if cause.kind() == io::ErrorKind::BrokenPipe { Blame::ClosedPipe } else { Blame::World };
        let cause = cause.to_string();
        let cause = cause.split(" (os error").next().unwrap_or_default();
        Self { blame, ..Self::new(format!("cannot {action} {name}: {cause}")) }
    }

    pub fn in_usage(self) -> Self {
        Self { blame: Blame::Usage, ..self }
    }

    pub fn help(mut self, help: impl Into<String>) -> Self {
        self.help = Some(help.into());
        self
    }
}

impl fmt::Display for Fault {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "error: {}", self.message)?;
        self.help.iter().try_for_each(|help| write!(f, "\n help: {help}"))
    }
}

impl std::error::Error for Fault {}

/// Users' text, on one line and with nothing that a terminal would obey.
pub fn harmless(text: &str, most: usize) -> String {
    let safe = |one: char| if one.is_control() { one.escape_default().to_string() } else { one.to_string() };
    let more = text.chars().nth(most).map(|_| "…".to_owned());
    text.chars().take(most).map(safe).chain(more).collect()
}

/// A user's text inside a message.
pub fn quote(text: &str) -> String {
    format!("`{}`", harmless(text, 60))
}
