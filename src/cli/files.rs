use std::path::PathBuf;

use anyhow::{Result, bail};

use super::outcome::{Outcome, disclosed, formats, printed};
use super::patching::Patching;
use crate::engine::{self, Audience, Choice};
use crate::output::{self, Format};

#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  pi-inspect files .
  pi-inspect files . --why CLAUDE.md
  pi-inspect files . --why \"never ship on a Friday\"
  pi-inspect files . --for src/db/order.ts")]
pub struct Args {
    /// The folder where the agent would start
    #[arg(default_value = ".")]
    dir: PathBuf,
    /// Explain why this file, folder, skill or text is loaded or not
    #[arg(long, value_name = "PATH|SKILL|TEXT", allow_hyphen_values = true)]
    why: Option<PathBuf>,
    /// Show what the model has once it has read this file
    #[arg(long = "for", value_name = "FILE")]
    read: Option<PathBuf>,
    /// The output format
    #[arg(long, default_value = "terminal", value_parser = formats(&[Format::Terminal, Format::Json, Format::Patch]))]
    format: Format,
    #[command(flatten)]
    patching: Patching,
}

pub fn run(args: &Args, choice: &Choice) -> Result<Outcome> {
    if args.format == Format::Patch && (args.why.is_some() || args.read.is_some()) {
        bail!("--format patch covers the whole folder, so it cannot be used with --why or --for.");
    }
    let audience = if args.format == Format::Terminal { Audience::Screen } else { Audience::User };
    let options = engine::files::Options {
        why: args.why.as_deref(),
        read: args.read.as_deref(),
        audience,
        patch: args.patching.options(args.format)?,
    };
    let report = disclosed(engine::files::run(choice, &args.dir, &options)?, args.format);
    printed(output::print(&report, args.format, false), Outcome::Fine)
}
