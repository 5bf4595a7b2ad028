use std::path::PathBuf;

use anyhow::Result;

use super::arguments::HarnessFlag;
use super::common::Start;
use super::launch::Need;
use super::{Outcome, formats, printed};
use crate::engine::survey;
use crate::harness;
use crate::output::{self, Format};
use crate::platform::{self, path};
use crate::report::Body;
use crate::rules::Job;
use crate::source::Disk;

#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  pi-inspect files .
  pi-inspect files . --approve --why .pi/skills/release/SKILL.md")]
pub struct Args {
    /// Answer for this file or folder alone
    #[arg(long, value_name = "PATH")]
    why: Option<PathBuf>,
    /// The output format
    #[arg(long, default_value = "terminal", value_parser = formats(&[Format::Terminal, Format::Json]))]
    format: Format,
    #[command(flatten)]
    start: Start,
}

pub fn run(args: &Args, flags: &[HarnessFlag]) -> Result<Outcome> {
    let launch = args.start.launch(flags, Need::Version)?;
    let disk = Disk::open(&launch.repo);
    let mut loadout = launch.explain(&disk)?;
    survey::add_files_below(launch.harness(), &disk, &Disk::open(&launch.repo).without_ignored(), &mut loadout);
    launch.require_clear(&loadout.errors)?;
    let mut findings = launch.findings(&[&loadout], &launch.context(Job::Inspect, None), &disk);
    let mut body = Body::Files;
    if let Some(asked) = &args.why {
        let here = platform::working_directory(".".as_ref())?;
        let written = path::expand(&path::from_os(asked), launch.repo.home.as_deref());
        // A relative path starts at the shell's folder, or at DIR if it names nothing there.
        let [from_here, from_dir] = [&here, &launch.cwd].map(|base| path::resolve(base, &written));
        let file = if !disk.exists(&from_here) && disk.exists(&from_dir) { from_dir } else { from_here };
        loadout.files = harness::why(launch.harness(), &disk, &loadout, &file);
        findings.retain(|finding| finding.locations.iter().any(|place| loadout.entry(&place.path).is_some()));
        loadout.caveats.clear();
        body = Body::Why(file);
    }
    printed(output::print(&launch.report(body).about(loadout, findings), args.format, false), Outcome::Fine)
}
