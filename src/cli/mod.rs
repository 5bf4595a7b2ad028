//! Parses flags, hands them to the engine, and picks the exit code.

mod audit;
mod budget;
mod check;
mod command_line;
mod compare;
mod conflicts;
mod diff;
mod files;
mod lsp;
mod outcome;
mod patching;
mod prompt;
mod reference;

use std::process::ExitCode;

use anyhow::Result;
use clap::{CommandFactory, FromArgMatches, Parser, Subcommand};

use crate::engine::Choice;
use crate::harness::registry;
use crate::output;
use command_line::CommandLine;
use outcome::Outcome;

/// More threads are no faster, because they wait for the same few files.
const MAX_THREADS: usize = 8;

/// See what a coding agent is told, without starting it
#[derive(Parser)]
#[command(override_usage = "pi-inspect <COMMAND> [OPTIONS]\n       pi-inspect <DIR>")]
#[command(name = "pi-inspect", version, args_override_self = true, after_help = EXAMPLES, max_term_width = 100)]
struct Cli {
    #[command(subcommand)]
    command: Command,
    /// Do not send long output through a pager
    #[arg(long, global = true, display_order = 900)]
    no_pager: bool,
}

const EXAMPLES: &str = "\
Exit codes:
  0  Success
  1  The prompts differ, or a finding fails the check
  2  pi-inspect could not complete the command

Examples:
  pi-inspect .                     Summarize the prompt for this folder
  pi-inspect prompt .              Print the whole prompt
  pi-inspect audit ~/clone         See what a clone can do before you trust it
  pi-inspect check --staged        Check a commit from a pre-commit hook";

#[derive(Subcommand)]
enum Command {
    /// Print the prompt that the agent would send, with its token counts
    Prompt(prompt::Args),
    /// List the files that are loaded, the files that are not, and why
    Files(files::Args),
    /// Show where the tokens go
    Budget(budget::Args),
    /// Compare the prompt between two revisions, folders or versions
    Diff(diff::Args),
    /// Compare the instructions and skills that each agent gets
    Compare(compare::Args),
    /// Find instructions that contradict each other
    Conflicts(conflicts::Args),
    /// Show what a clone, a package or a skill can do, before you trust or install it
    Audit(audit::Args),
    /// Check a repository's instruction files, in a git hook or in CI
    Check(check::Args),
    /// Run the language server, which shows tokens, findings and fixes in your editor
    Lsp(lsp::Args),
    #[command(flatten)]
    Reference(reference::Command),
}

pub fn run() -> ExitCode {
    match dispatch() {
        Ok(Outcome::Fine) => ExitCode::SUCCESS,
        Ok(Outcome::Fails) => ExitCode::from(1),
        Err(error) => {
            output::error(&error);
            ExitCode::from(2)
        }
    }
}

fn dispatch() -> Result<Outcome> {
    // `build_global` waits for the threads to start. Without that wait, Linux often runs two threads on one core.
    let threads = std::thread::available_parallelism().map_or(1, |cores| cores.get().min(MAX_THREADS));
    rayon::ThreadPoolBuilder::new().num_threads(threads).stack_size(8 << 20).use_current_thread().build_global()?;
    let line = CommandLine::new(Cli::command);
    let parsed = line.parse()?;
    let cli = Cli::from_arg_matches(&parsed.matches).unwrap_or_else(|error| error.exit());
    if cli.no_pager {
        output::pager::disable();
    }
    let choice =
        Choice { named: parsed.named(), implied: parsed.implied(), flags: &|agent| line.flags(&parsed, agent) };

    match cli.command {
        Command::Prompt(args) => prompt::run(&args, &choice),
        Command::Files(args) => files::run(&args, &choice),
        Command::Budget(args) => budget::run(&args, &choice),
        Command::Diff(args) => diff::run(args, &choice),
        Command::Compare(args) => compare::run(&args, &choice),
        Command::Conflicts(args) => conflicts::run(args, &choice),
        Command::Audit(args) => audit::run(&args, &choice),
        Command::Check(args) => check::run(args, &choice),
        Command::Lsp(_) => lsp::run(&choice),
        Command::Reference(command) => {
            reference::run(command, || command_line::with_agent(Cli::command(), registry::default()))
        }
    }
}
