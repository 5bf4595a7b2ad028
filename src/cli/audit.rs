use std::path::PathBuf;

use anyhow::Result;

use super::outcome::{Outcome, disclosed, formats, printed};
use crate::engine::{self, Choice};
use crate::model::Severity;
use crate::output::{self, Format};

#[derive(clap::Args)]
#[command(after_help = "\
The audit runs nothing from the clone, and no file in the clone can turn off a finding.
Exits with 1 if there is a warning or an error. An error means that something looks hostile.

Examples:
  pi-inspect audit ~/code/new-clone
  pi-inspect audit . --harness all
  pi-inspect audit . --format sarif > audit.sarif")]
pub struct Args {
    /// Any folder in the clone; the whole clone is audited
    #[arg(default_value = ".")]
    dir: PathBuf,
    /// Fail on findings of this severity or higher
    #[arg(long, value_name = "SEVERITY", default_value = "warning")]
    fail_on: Severity,
    /// The output format
    #[arg(long, default_value = "terminal")]
    #[arg(value_parser = formats(&[Format::Terminal, Format::Json, Format::Github, Format::Sarif]))]
    format: Format,
}

pub fn run(args: &Args, choice: &Choice) -> Result<Outcome> {
    let report = disclosed(engine::audit::run(choice, &args.dir)?, args.format);
    let outcome = Outcome::fails_if(report.findings.iter().any(|finding| finding.severity >= args.fail_on));
    printed(output::print(&report, args.format, false), outcome)
}
