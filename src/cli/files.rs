use std::path::PathBuf;

use anyhow::Result;

use super::outcome::{Outcome, disclosed, formats, printed};
use crate::engine::{self, Choice};
use crate::output::{self, Format};

#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  pi-inspect files .
  pi-inspect files . --why CLAUDE.md")]
pub struct Args {
    /// The folder where the agent would start
    #[arg(default_value = ".")]
    dir: PathBuf,
    /// Explain why this file, folder or skill is loaded or not
    #[arg(long, value_name = "PATH|SKILL")]
    why: Option<PathBuf>,
    /// The output format
    #[arg(long, default_value = "terminal", value_parser = formats(&[Format::Terminal, Format::Json]))]
    format: Format,
}

pub fn run(args: &Args, choice: &Choice) -> Result<Outcome> {
    let report = disclosed(engine::files::run(choice, &args.dir, args.why.as_deref())?, args.format);
    printed(output::print(&report, args.format, false), Outcome::Fine)
}
