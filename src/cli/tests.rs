//! The examples on the help pages are commands that `pol` takes.

use clap::{CommandFactory, Parser};

use super::Cli;
use crate::compiler::scenario::Parsed;

/// The calls of `pol` on a line of shell. It knows single quotes, pipes, redirection and comments.
fn calls(line: &str) -> Vec<Vec<&str>> {
    let mut words = Vec::new();
    for (index, piece) in line.split('\'').enumerate() {
        if index % 2 == 1 { words.push(piece) } else { words.extend(piece.split_whitespace()) }
    }
    let commands = words.split(|word| ["|", ">", "<", "#", "&"].contains(word));
    commands.filter(|command| command.first() == Some(&"pol")).map(<[&str]>::to_vec).collect()
}

#[test]
fn every_page_has_examples_and_they_parse() {
    let pol = Cli::command();
    for command in pol.get_subcommands().chain([&pol]) {
        let (name, page) = (command.get_name(), command.get_after_help().map(ToString::to_string).unwrap_or_default());
        let examples: Vec<_> = page.lines().filter(|line| line.starts_with("  ")).flat_map(calls).collect();
        assert!(examples.iter().any(|call| call[..2].contains(&name)), "`{name}` has no example");
        for call in examples {
            if let Err(refusal) = Cli::try_parse_from(&call) {
                panic!("{call:?}: {refusal}");
            }
            for rules in call.windows(2).filter(|pair| pair[0] == "-e").map(|pair| pair[1]) {
                let parse = if call[1] == "clean" { Parsed::of_steps } else { Parsed::new };
                let scenario = parse("-e".as_ref(), rules);
                assert!(scenario.check(Default::default()).is_ok(), "{rules}");
            }
        }
    }
}

#[test]
fn every_command_and_flag_is_described() {
    Cli::command().debug_assert();
    for command in Cli::command().get_subcommands() {
        assert!(command.get_about().is_some(), "{command}");
        for argument in command.get_arguments().filter(|argument| !argument.is_hide_set()) {
            assert!(argument.get_help().is_some(), "{command} {}", argument.get_id());
        }
    }
}
