//! Tells Zed how to start the language server.

use zed_extension_api::{Command, Extension, LanguageServerId, Result, Worktree, register_extension};

struct Pol;

impl Extension for Pol {
    fn new() -> Self {
        Self
    }

    fn language_server_command(&mut self, _: &LanguageServerId, worktree: &Worktree) -> Result<Command> {
        let command = worktree.which("pol").ok_or("`pol` is not on your PATH")?;
        Ok(Command { command, args: vec!["lsp".to_owned()], env: worktree.shell_env() })
    }
}

register_extension!(Pol);
