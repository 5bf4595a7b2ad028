use std::path::PathBuf;

use anyhow::Result;

use super::outcome::{Outcome, disclosed, formats, printed};
use super::patching::Patching;
use crate::budget::Tokenizer;
use crate::engine::{self, Choice};
use crate::output::{self, Format};

#[derive(clap::Args)]
#[command(after_help = "\
Agent flags apply only to the agent that --harness names. The other agents use their defaults.

Examples:
  pi-inspect compare .
  pi-inspect compare --all
  pi-inspect compare packages/api --trusted
  pi-inspect compare --all --format patch | git apply")]
pub struct Args {
    /// The folder where the agents would start
    #[arg(default_value = ".")]
    dir: PathBuf,
    /// Compare every folder of the repository that has instructions of its own
    #[arg(long)]
    all: bool,
    /// Assume that every agent trusts the folder
    #[arg(long)]
    trusted: bool,
    /// The tokenizer for counting tokens
    #[arg(long, value_enum, default_value_t)]
    tokenizer: Tokenizer,
    /// The output format
    #[arg(long, default_value = "terminal", value_parser = formats(&[Format::Terminal, Format::Json, Format::Patch]))]
    format: Format,
    #[command(flatten)]
    patching: Patching,
}

pub fn run(args: &Args, choice: &Choice) -> Result<Outcome> {
    let patch = if args.format == Format::Json { None } else { args.patching.options(args.format)? };
    let run = if args.all { engine::compare::folders::run } else { engine::compare::run };
    let report = disclosed(run(choice, &args.dir, args.trusted, args.tokenizer, patch.as_ref())?, args.format);
    printed(output::print(&report, args.format, false), Outcome::Fine)
}
