use std::path::PathBuf;

use anyhow::Result;

use super::outcome::{Outcome, Sharing, formats, printed};
use crate::budget::Tokenizer;
use crate::engine::diff;
use crate::engine::{self, Choice};
use crate::harness::registry;
use crate::output::{self, Format};
use crate::report::Body;

#[derive(clap::Args)]
#[group(required = true, multiple = false)]
struct Against {
    /// Compare this folder with another folder
    #[arg(long = "dir", value_name = "OTHER")]
    other: Option<PathBuf>,
    /// Compare a git revision with the working tree
    #[arg(long, value_name = "GIT_REV")]
    rev: Option<String>,
    /// Compare the project without trust and with trust
    #[arg(long)]
    trust: bool,
    /// Compare this version of the agent with another version
    #[arg(long = release_flags().next().unwrap_or_default(), aliases = release_flags().skip(1), value_name = "DIR|VERSION")]
    against: Option<String>,
    /// Compare this prompt with the one recorded in the last session in this folder
    #[arg(long)]
    last_session: bool,
}

#[derive(clap::Args)]
#[command(after_help = "\
Exits with 1 when the prompts or the tools differ.

Examples:
  pi-inspect diff . --rev main           How this branch changed the prompt
  pi-inspect diff . --rev main --all     The same, for every folder
  pi-inspect diff . --rev main --stat    Only the tokens, without the lines
  pi-inspect diff . --trust              What trusting the project adds")]
pub struct Args {
    /// The folder where the agent would start
    #[arg(default_value = ".")]
    dir: PathBuf,
    #[command(flatten)]
    against: Against,
    /// Compare every folder of the repository
    #[arg(long, conflicts_with_all = ["other", "last_session"])]
    all: bool,
    /// Show only how the tokens change, without the changed lines
    #[arg(long)]
    stat: bool,
    /// The tokenizer for counting tokens
    #[arg(long, value_enum, default_value_t)]
    tokenizer: Tokenizer,
    /// The output format
    #[arg(long, default_value = "terminal", value_parser = formats(&[Format::Terminal, Format::Json, Format::Markdown]))]
    format: Format,
    #[command(flatten)]
    sharing: Sharing,
}

/// `against-NAME`, for each agent whose version the user can choose.
fn release_flags() -> impl Iterator<Item = String> {
    let agents = registry::AGENTS.iter().filter(|agent| agent.release_flag.is_some());
    agents.map(|agent| format!("against-{}", agent.profile.name))
}

pub fn run(args: Args, choice: &Choice) -> Result<Outcome> {
    let against = match args.against {
        Against { other: Some(folder), .. } => diff::Against::Folder(folder),
        Against { rev: Some(revision), .. } => diff::Against::Revision(revision),
        Against { against: Some(release), .. } => diff::Against::Release(release),
        Against { last_session: true, .. } => diff::Against::LastSession,
        Against { .. } => diff::Against::Trust,
    };
    let run = if args.all { engine::diff::folders::run } else { engine::diff::run };
    let mut report = args.sharing.apply(run(choice, &args.dir, &against, args.tokenizer)?, args.format);
    let mut differs = false;
    if let Body::Diff { comparison, .. } = &mut report.body {
        (differs, comparison.is_stat) = (!comparison.text.is_empty(), args.stat);
    }
    printed(output::print(&report, args.format, false), Outcome::fails_if(differs))
}
