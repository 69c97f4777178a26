//! `pol completions`.

use clap::CommandFactory;
use clap_complete::Shell;

use super::{Cli, console};
use crate::error::Fault;

#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  pol completions bash > ~/.local/share/bash-completion/completions/pol
  pol completions zsh > ~/.zfunc/_pol
  pol completions fish > ~/.config/fish/completions/pol.fish")]
pub struct Arguments {
    /// The shell to write a script for
    shell: Shell,
}

pub fn run(arguments: &Arguments) -> Result<(), Fault> {
    // The generator panics if a write fails, as one to a closed pipe does.
    let mut script = Vec::new();
    clap_complete::generate(arguments.shell, &mut Cli::command(), "pol", &mut script);
    console::print(&String::from_utf8_lossy(&script))
}
