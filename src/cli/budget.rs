use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};

use super::outcome::{Outcome, Sharing, formats, printed};
use super::patching::Patching;
use crate::budget::Tokenizer;
use crate::budget::plan::Target;
use crate::engine::request::Basis;
use crate::engine::{self, Choice};
use crate::harness::Given;
use crate::output::{self, Format};

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
enum Sort {
    Prompt,
    #[value(alias = "tokens")]
    Cost,
}

#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  pi-inspect budget . --sort cost
  pi-inspect budget AGENTS.md
  pi-inspect budget . --target 60%
  pi-inspect budget . --target 60% --format patch | git apply
  pi-inspect budget . --all")]
pub struct Args {
    /// The folder where the agent would start, or one file to count by heading
    #[arg(default_value = ".", value_name = "DIR|FILE")]
    dir: PathBuf,
    /// Show one row for each folder whose prompt differs from its parent folder's
    #[arg(long, conflicts_with = "last_session")]
    all: bool,
    /// Count the prompt that the agent recorded in its last session in this folder
    #[arg(long)]
    last_session: bool,
    /// Count this request: a JSON file with `prompt` and `tools`, or `-` for standard input
    #[arg(long, value_name = "FILE", conflicts_with_all = ["all", "last_session"])]
    request: Option<PathBuf>,
    /// Count how often each skill was read and each tool called in this folder's recent sessions
    #[arg(long, conflicts_with = "all")]
    usage: bool,
    /// Plan the safest steps to get down to N tokens, or to N% of the current total
    #[arg(long, value_name = "N|N%", conflicts_with = "all")]
    target: Option<Target>,
    /// Sort the table in prompt order, or by token cost
    #[arg(long, value_enum, default_value = "prompt")]
    sort: Sort,
    /// How many levels to show: 1 for sections, 2 for files, 3 or more for headings
    #[arg(long, value_name = "N", default_value = "3")]
    depth: NonZeroUsize,
    /// The model's context window, in tokens
    #[arg(long, value_name = "N")]
    context_window: Option<NonZeroUsize>,
    /// The tokenizer for counting tokens
    #[arg(long, value_enum, default_value_t)]
    tokenizer: Tokenizer,
    /// The output format
    #[arg(long, default_value = "terminal", value_parser = formats(&[Format::Terminal, Format::Json, Format::Markdown, Format::Html, Format::Patch]))]
    format: Format,
    #[command(flatten)]
    patching: Patching,
    #[command(flatten)]
    sharing: Sharing,
}

pub fn run(args: &Args, choice: &Choice) -> Result<Outcome> {
    if args.all && args.format == Format::Patch {
        bail!("--all makes no plan, so it has no patch. Name one folder, and pass --target.");
    }
    let wants_patch = args.format == Format::Patch || args.format == Format::Terminal && args.target.is_some();
    let options = engine::budget::Options {
        all: args.all,
        basis: if args.last_session { Basis::LastSession } else { basis(args.request.as_deref())? },
        usage: args.usage,
        target: args.target,
        by_cost: args.sort == Sort::Cost,
        depth: args.depth.get(),
        context_window: args.context_window.map(NonZeroUsize::get),
        tokenizer: args.tokenizer,
        patch: if wants_patch { args.patching.options(args.format)? } else { None },
    };
    let run = if args.dir.is_file() {
        require_fit_for_a_file(args)?;
        engine::file_budget::run
    } else {
        engine::budget::run
    };
    let report = args.sharing.apply(run(choice, &args.dir, &options)?, args.format);
    printed(output::print(&report, args.format, false), Outcome::Fine)
}

fn require_fit_for_a_file(args: &Args) -> Result<()> {
    let for_folders = [
        ("--all", args.all),
        ("--last-session", args.last_session),
        ("--request", args.request.is_some()),
        ("--usage", args.usage),
        ("--target", args.target.is_some()),
        ("this --format", !matches!(args.format, Format::Terminal | Format::Json)),
    ];
    match for_folders.iter().find(|(_, is_given)| *is_given) {
        Some((flag, _)) => bail!("{flag} needs a folder, but {} is a file. Pass a folder instead.", args.dir.display()),
        None => Ok(()),
    }
}

/// Reads the file of `--request`, if there is one.
pub fn basis(request: Option<&Path>) -> Result<Basis> {
    let Some(file) = request else { return Ok(Basis::Rebuilt) };
    let (name, json) = match file.to_str() {
        Some("-") => ("standard input".to_owned(), std::io::read_to_string(std::io::stdin())),
        _ => (file.display().to_string(), std::fs::read_to_string(file)),
    };
    let json = json.with_context(|| format!("cannot read {name}"))?;
    Ok(Basis::Given(Given { json: json.trim_start_matches('\u{feff}').to_owned(), name }))
}
