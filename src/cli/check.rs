use std::mem::ManuallyDrop;
use std::path::PathBuf;

use anyhow::Result;

use super::outcome::{Outcome, disclosed, formats, printed};
use super::patching::Patching;
use crate::config::Limits;
use crate::engine::{self, Choice};
use crate::model::Severity;
use crate::output::{self, Format};
use crate::report::Body;

#[derive(clap::Args)]
#[command(after_help = "\
The result is the same on every machine. `pi-inspect init` prints an example pi-inspect.toml.

Examples:
  pi-inspect check
  pi-inspect check --staged                In a git pre-commit hook
  pi-inspect check --baseline origin/main  Fail only on what is new or worse
  pi-inspect check --format github         In GitHub Actions
  pi-inspect check --format patch | git apply")]
pub struct Args {
    /// Check only the prompts that include these files or folders [default: the whole repository]
    paths: Vec<PathBuf>,
    /// Check the files that are staged for commit, not the working tree
    #[arg(long)]
    staged: bool,
    /// Fail only on findings that are new or worse since this git revision
    #[arg(long, value_name = "REV")]
    baseline: Option<String>,
    /// Also report references to files and commands that were deleted since this git revision
    #[arg(long, value_name = "REV")]
    since: Option<String>,
    /// Fail on findings of this severity or higher [default: error]
    #[arg(long, value_name = "SEVERITY")]
    fail_on: Option<Severity>,
    #[command(flatten)]
    limits: Limits,
    /// The output format
    #[arg(long, default_value = "terminal")]
    #[arg(value_parser = formats(&[Format::Terminal, Format::Json, Format::Github, Format::Sarif, Format::Markdown, Format::Patch]))]
    format: Format,
    #[command(flatten)]
    patching: Patching,
}

pub fn run(args: Args, choice: &Choice) -> Result<Outcome> {
    let Args { paths, staged, baseline, since, fail_on, limits, format, patching } = args;
    let patch = patching.options(format)?;
    let report = disclosed(
        engine::check::run(choice, &engine::check::Options { paths, staged, baseline, since, fail_on, limits, patch })?,
        format,
    );
    let passed = matches!(&report.body, Body::Check(checked) if checked.passed);
    // The process is about to exit, so freeing the report would only waste time.
    printed(
        output::print(&ManuallyDrop::new(report), format, false),
        Outcome::fails_if(!passed && format != Format::Patch),
    )
}
