use anyhow::Result;

use super::outcome::Outcome;
use crate::engine::Choice;

#[derive(clap::Args)]
#[command(after_help = "\
An editor starts this command, and talks to it on standard input and output.

Examples:
  pi-inspect lsp
  pi-inspect lsp --harness all  Show the findings for every agent, whatever the config says")]
pub struct Args {
    /// Some editors pass this flag to every language server
    #[arg(long, hide = true)]
    stdio: bool,
}

pub fn run(choice: &Choice) -> Result<Outcome> {
    crate::rules::warm_up(crate::rules::Job::Check);
    let was_shut_down = crate::lsp::serve(std::io::stdin(), &mut std::io::stdout().lock(), choice)?;
    Ok(Outcome::fails_if(!was_shut_down))
}
