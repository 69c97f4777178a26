//! What can go wrong with data, files and the machine, as opposed to a scenario's text.

use std::borrow::Cow;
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

    /// With a place before its message.
    pub fn at(self, place: &str) -> Self {
        Self { message: format!("{place}: {}", self.message), ..self }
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
        write!(f, "error: {}", escape_controls(&self.message))?;
        self.help.iter().try_for_each(|help| write!(f, "\n help: {}", escape_controls(help)))
    }
}

impl std::error::Error for Fault {}

/// The same lines with nothing that a terminal would obey. Scenarios and JSON both read `\u001b` as what it replaces.
pub fn escape_controls(text: &str) -> Cow<'_, str> {
    let is_obeyed =
        |(at, one): (usize, char)| one.is_control() && !matches!(one, '\n' | '\t') && !text[at..].starts_with("\r\n");
    if !text.char_indices().any(is_obeyed) {
        return text.into();
    }
    let escape = |(at, one)| if is_obeyed((at, one)) { format!("\\u{:04x}", u32::from(one)) } else { one.to_string() };
    text.char_indices().map(escape).collect()
}
