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

/// A user's text inside a message: in backticks, on one line, cut short, and harmless to a terminal.
pub fn quote(text: &str) -> String {
    const LONGEST: usize = 60;
    let mut quoted = String::from("`");
    for character in text.chars().take(LONGEST) {
        if character.is_control() {
            quoted.extend(character.escape_default());
        } else {
            quoted.push(character);
        }
    }
    if text.chars().nth(LONGEST).is_some() {
        quoted.push('…');
    }
    quoted + "`"
}
