use std::path::PathBuf;

use anyhow::{Result, ensure};

use super::outcome::{Outcome, disclosed, formats, printed};
use crate::archive;
use crate::engine::{self, Choice};
use crate::model::Severity;
use crate::output::{self, Format};
use crate::report::{Report, Verdict};

#[derive(clap::Args)]
#[command(after_help = "\
The audit runs nothing from the clone, and no file in the clone can turn off a finding.
Exits with 1 if there is a warning or an error. An error means that something looks hostile.

Examples:
  pi-inspect audit ~/code/new-clone
  pi-inspect audit npm:some-package      Before you install it; also a .tgz or a skill
  pi-inspect audit . --since ORIG_HEAD   After git pull
  pi-inspect audit . --harness all
  pi-inspect audit . --format sarif > audit.sarif")]
pub struct Args {
    /// Any folder in a clone, which is audited whole; or a skill, a package, a plugin, a .tgz or npm:NAME[@VERSION]
    #[arg(default_value = ".")]
    path: PathBuf,
    /// Show only what is new or changed since this git revision
    #[arg(long, value_name = "REV")]
    since: Option<String>,
    /// Fail on findings of this severity or higher
    #[arg(long, value_name = "SEVERITY", default_value = "warning")]
    fail_on: Severity,
    /// The output format
    #[arg(long, default_value = "terminal")]
    #[arg(value_parser = formats(&[Format::Terminal, Format::Json, Format::Github, Format::Sarif, Format::Markdown]))]
    format: Format,
}

pub fn run(args: &Args, choice: &Choice) -> Result<Outcome> {
    let mut report = audit(args, choice)?;
    // The terminal output already says this in its first line.
    report.caveats.retain(|caveat| args.format != Format::Terminal || caveat != Verdict::NOTHING_READ);
    let fails = report.findings.iter().any(|finding| !finding.known && finding.severity >= args.fail_on);
    printed(output::print(&report, args.format, false), Outcome::fails_if(fails))
}

/// Runs the audit. An archive's temporary folder is deleted before this returns, so it does not remain while a pager is
/// open.
fn audit(Args { path, since, format, .. }: &Args, choice: &Choice) -> Result<Report> {
    if !archive::is_named_by(path) {
        let is_skill = path.ends_with("SKILL.md") && path.is_file();
        let folder = if is_skill { path.with_file_name(".") } else { path.clone() };
        return Ok(disclosed(engine::audit::run(choice, &folder, since.as_deref())?, *format));
    }
    ensure!(since.is_none(), "--since needs a git repository, and {} is not one", path.display());
    let unpacked = archive::open(path)?;
    Ok(disclosed(engine::audit::run_unpacked(choice, &unpacked)?, *format))
}
