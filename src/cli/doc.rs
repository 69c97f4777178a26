//! `pol doc`.

use super::console;
use crate::error::Fault;
use crate::tools::manual::{self, Page};

#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  pol doc noise
  pol doc lof
  pol doc std/sensor
  pol doc E0205")]
pub struct Arguments {
    /// A built-in, a detector, repair or model, a library, one of its defs, or a diagnostic code [default: an index]
    name: Option<String>,
    /// Show the whole reference
    #[arg(long, conflicts_with = "name")]
    all: bool,
    /// Write Markdown
    #[arg(long)]
    markdown: bool,
}

pub fn run(arguments: &Arguments) -> Result<(), Fault> {
    let pages = match &arguments.name {
        Some(name) => vec![manual::look_up(name)?],
        None if arguments.all => manual::chapters().map(|(_, page)| page).into(),
        None => vec![manual::index()],
    };
    let render = if arguments.markdown { Page::markdown } else { Page::plain };
    console::print(&pages.iter().map(render).collect::<Vec<_>>().join("\n"))
}
