use std::mem::ManuallyDrop;
use std::path::PathBuf;

use anyhow::{Result, ensure};

use super::outcome::{Outcome, disclosed, formats, printed};
use crate::budget::Tokenizer;
use crate::engine::{self, Choice};
use crate::output::{self, Format};

#[derive(clap::Args)]
#[command(after_help = "\
In a pipe, the exact prompt goes to standard output and the summary to standard error.

Examples:
  pi-inspect prompt .
  pi-inspect prompt . --summary
  pi-inspect prompt . --format snapshot > prompt.snapshot")]
pub struct Args {
    /// The folder where the agent would start
    #[arg(default_value = ".")]
    dir: PathBuf,
    /// The output format; `snapshot` has only the repository's text, and is the same on every machine
    #[arg(long, default_value = "terminal", value_parser = formats(&[Format::Terminal, Format::Json, Format::Snapshot]))]
    format: Format,
    /// Do not print the summary
    #[arg(short, long)]
    quiet: bool,
    /// Print only the summary, in at most 40 lines
    #[arg(long, conflicts_with = "quiet")]
    summary: bool,
    /// Summarize this request: a JSON file with `prompt` and `tools`, or `-` for standard input
    #[arg(long, value_name = "FILE", requires = "summary", conflicts_with = "format")]
    request: Option<PathBuf>,
    /// The tokenizer for counting tokens
    #[arg(long, value_enum, default_value_t)]
    tokenizer: Tokenizer,
}

pub fn run(args: &Args, choice: &Choice) -> Result<Outcome> {
    if args.format == Format::Snapshot {
        ensure!(!args.summary, "a snapshot has no summary. Remove `--summary` or `--format snapshot`.");
        return printed(output::plain(&engine::check::snapshots::of_folder(choice, &args.dir)?), Outcome::Fine);
    }
    // JSON has the exact prompt, and no summary.
    let wants_summary = args.summary && args.format == Format::Terminal;
    let summary = wants_summary.then(|| super::budget::basis(args.request.as_deref())).transpose()?;
    let report = disclosed(engine::prompt::run(choice, &args.dir, args.tokenizer, summary.as_ref())?, args.format);
    // The process is about to exit, so freeing the report would only waste time.
    printed(output::print(&ManuallyDrop::new(report), args.format, args.quiet), Outcome::Fine)
}
