//! `pol lsp`.

use std::io;

use crate::error::Fault;
use crate::tools::lsp::{self, Ending};

#[derive(clap::Args)]
#[command(after_help = "\
An editor starts this, and speaks the Language Server Protocol on standard input and output.
Columns come from the schema, and from the data of the first test or of a file that a comment names.

Examples:
  pol lsp
  # pol-input: data/weather.csv    (in the scenario)")]
pub struct Arguments {
    /// Changes nothing; some editors pass it
    #[arg(long, hide = true)]
    stdio: bool,
}

pub fn run() -> Result<(), Fault> {
    match lsp::serve(io::stdin(), io::stdout().lock()) {
        Ok(Ending::Orderly) => Ok(()),
        Ok(Ending::Abrupt) => Err(Fault::new("the editor left without asking for a shutdown")),
        Err(cause) => Err(Fault::io("write", "to the editor", &cause)),
    }
}
