use std::mem::ManuallyDrop;
use std::path::PathBuf;

use anyhow::{Result, ensure};

use super::outcome::{Outcome, formats, printed};
use crate::budget::Tokenizer;
use crate::engine::{self, Choice};
use crate::output::{self, Format};

#[derive(clap::Args)]
#[command(after_help = "\
Piped, the exact prompt goes to standard output and the summary to standard error.

Examples:
  pi-inspect prompt .
  pi-inspect prompt . --summary
  pi-inspect prompt . --format snapshot > prompt.snapshot")]
pub struct Args {
    /// The folder where the agent would start
    #[arg(default_value = ".")]
    dir: PathBuf,
    /// `snapshot` is the repository's part alone, the same for everyone
    #[arg(long, default_value = "terminal", value_parser = formats(&[Format::Terminal, Format::Json, Format::Snapshot]))]
    format: Format,
    /// Leave the summary out
    #[arg(short, long)]
    quiet: bool,
    /// Print the summary alone, in 40 lines at most
    #[arg(long, conflicts_with = "quiet")]
    summary: bool,
    /// How to count tokens
    #[arg(long, value_enum, default_value_t)]
    tokenizer: Tokenizer,
}

pub fn run(args: &Args, choice: &Choice) -> Result<Outcome> {
    if args.format == Format::Snapshot {
        ensure!(!args.summary, "a snapshot has no summary; leave out --summary or --format snapshot");
        return printed(output::plain(&engine::check::snapshots::of_folder(choice, &args.dir)?), Outcome::Fine);
    }
    let report = engine::prompt::run(choice, &args.dir, args.tokenizer, args.summary)?;
    // The process ends sooner than the report is freed.
    printed(output::print(&ManuallyDrop::new(report), args.format, args.quiet), Outcome::Fine)
}
