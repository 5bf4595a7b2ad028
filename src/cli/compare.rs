use std::path::PathBuf;

use anyhow::Result;

use super::outcome::{Outcome, formats, printed};
use crate::budget::Tokenizer;
use crate::engine::{self, Choice};
use crate::output::{self, Format};

#[derive(clap::Args)]
#[command(after_help = "\
The flags of an agent go to the one that --harness names. The others start with none.

Examples:
  pi-inspect compare .
  pi-inspect compare packages/api --trusted")]
pub struct Args {
    /// The folder where the agents would start
    #[arg(default_value = ".")]
    dir: PathBuf,
    /// As if every agent trusted the folder
    #[arg(long)]
    trusted: bool,
    /// How to count tokens
    #[arg(long, value_enum, default_value_t)]
    tokenizer: Tokenizer,
    /// The output format
    #[arg(long, default_value = "terminal", value_parser = formats(&[Format::Terminal, Format::Json]))]
    format: Format,
}

pub fn run(args: &Args, choice: &Choice) -> Result<Outcome> {
    let report = engine::compare::run(choice, &args.dir, args.trusted, args.tokenizer)?;
    printed(output::print(&report, args.format, false), Outcome::Fine)
}
