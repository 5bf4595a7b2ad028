//! Turns the command line into one checked launch, and runs a command on it.

mod arguments;
mod audit;
mod budget;
mod check;
mod common;
mod diff;
mod files;
mod launch;
mod prompt;
mod reference;

use std::io;
use std::process::ExitCode;

use anyhow::Result;
use clap::builder::{PossibleValuesParser, TypedValueParser};
use clap::{CommandFactory, FromArgMatches, Parser, Subcommand, ValueEnum};

use crate::output::{self, Format};
use arguments::HarnessFlag;

/// More threads than this only contend for the same few files.
const MAX_THREADS: usize = 8;

/// See what a coding agent is told, without starting it
#[derive(Parser)]
#[command(name = "pi-inspect", version, args_override_self = true, after_help = EXAMPLES, max_term_width = 100)]
struct Cli {
    #[command(subcommand)]
    command: Command,
}

const EXAMPLES: &str = "\
Examples:
  pi-inspect prompt .              The prompt that pi would send from here
  pi-inspect prompt . --pi latest  The same with no pi installed
  pi-inspect audit ~/clone         What a clone can do before you trust it
  pi-inspect check --staged        The gate for a pre-commit hook

Exit codes: 0 fine; 1 a difference, or a finding that fails; 2 could not answer.";

#[derive(Subcommand)]
enum Command {
    /// Print the prompt that the agent would send, with its budget
    Prompt(prompt::Args),
    /// List what loads, what does not, and why
    Files(files::Args),
    /// Show where the tokens go
    Budget(budget::Args),
    /// Show what another folder, revision, trust or pi version changes
    Diff(diff::Args),
    /// Show what a cloned repository can do, with trust and without
    Audit(audit::Args),
    /// Hold a repository to its policy, in a hook or in CI
    Check(check::Args),
    #[command(flatten)]
    Reference(reference::Command),
}

/// Whether a command that answered found what it fails on.
#[derive(Clone, Copy, PartialEq)]
enum Outcome {
    Fine,
    Fails,
}

impl Outcome {
    fn fails_if(condition: bool) -> Self {
        if condition { Self::Fails } else { Self::Fine }
    }
}

pub fn run() -> ExitCode {
    let program = Cli::command();
    let (arguments, flags) = arguments::rewrite(&program, std::env::args_os());
    let cli = Cli::from_arg_matches(&program.get_matches_from(arguments)).unwrap_or_else(|error| error.exit());
    match dispatch(cli.command, &flags) {
        Ok(Outcome::Fine) => ExitCode::SUCCESS,
        Ok(Outcome::Fails) => ExitCode::from(1),
        Err(error) => {
            output::error(&error);
            ExitCode::from(2)
        }
    }
}

fn dispatch(command: Command, flags: &[HarnessFlag]) -> Result<Outcome> {
    let threads = std::thread::available_parallelism().map_or(1, |cores| cores.get().min(MAX_THREADS));
    rayon::ThreadPoolBuilder::new().num_threads(threads).stack_size(8 << 20).use_current_thread().build_global()?;
    match command {
        Command::Prompt(args) => prompt::run(&args, flags),
        Command::Files(args) => files::run(&args, flags),
        Command::Budget(args) => budget::run(&args, flags),
        Command::Diff(args) => diff::run(&args, flags),
        Command::Audit(args) => audit::run(&args, flags),
        Command::Check(args) => check::run(&args, flags),
        Command::Reference(command) => reference::run(command),
    }
}

/// A reader that has gone away changes nothing about the answer.
fn printed(written: io::Result<()>, outcome: Outcome) -> Result<Outcome> {
    match written {
        Err(error) if error.kind() != io::ErrorKind::BrokenPipe => {
            Err(anyhow::Error::new(error).context("cannot write the output"))
        }
        _ => Ok(outcome),
    }
}

/// The parser of a `--format` that offers only these.
fn formats(offered: &[Format]) -> impl TypedValueParser<Value = Format> + use<> {
    PossibleValuesParser::new(offered.iter().filter_map(Format::to_possible_value))
        .try_map(|name| Format::from_str(&name, false))
}
