use std::path::PathBuf;

use anyhow::Result;

use super::arguments::HarnessFlag;
use super::common::Agent;
use super::launch::{self, Launch, Need};
use super::{Outcome, formats, printed};
use crate::engine::survey::{Nested, Survey};
use crate::harness::{self, UserSetup};
use crate::output::{self, Format};
use crate::report::Body;
use crate::rules::verdict::Verdict;
use crate::rules::{Job, Severity};
use crate::source::Disk;

#[derive(clap::Args)]
#[command(after_help = "\
It starts no process and obeys no file of the clone. Exits with 1 on a warning or an error.

Examples:
  pi-inspect audit ~/code/new-clone
  pi-inspect audit . --format sarif > audit.sarif")]
pub struct Args {
    /// A folder of the clone; all of the clone is audited
    #[arg(default_value = ".")]
    dir: PathBuf,
    /// The output format
    #[arg(long, default_value = "terminal")]
    #[arg(value_parser = formats(&[Format::Terminal, Format::Json, Format::Github, Format::Sarif]))]
    format: Format,
    #[command(flatten)]
    agent: Agent,
}

pub fn run(args: &Args, flags: &[HarnessFlag]) -> Result<Outcome> {
    let (repo, cwd) = launch::locate(&args.dir)?;
    let launch = Launch::new(&args.agent, flags, Need::Audit, repo, cwd)?;
    let (harness, clone, machine) = (launch.harness(), Disk::sealed(&launch.repo), Disk::open(&launch.repo));
    let own = UserSetup::new(harness, &machine);
    let load = |folder: &str| own.confront(harness::expose(harness, &clone, folder));
    let survey = Survey::new(harness, &clone, &launch.repo.root, Nested::Enter, |_| true, load);
    launch.require_clear(survey.errors().filter(|error| error.place.is_none()))?;

    let context = launch.context(Job::Audit, None);
    let mut report = launch.report(Body::Audit(Verdict::new(&survey, &context)));
    report.findings = launch.findings(&survey.with_walk(), &context, &clone);
    report.trust = survey.stacks.first().map(|root| root.trust.clone());
    report.caveats.extend(harness.version_caveat());
    report.files = survey.files();
    let outcome = Outcome::fails_if(report.findings.iter().any(|finding| finding.severity > Severity::Note));
    printed(output::print(&report, args.format, false), outcome)
}
