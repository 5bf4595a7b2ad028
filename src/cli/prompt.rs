use anyhow::{Result, bail};

use super::arguments::HarnessFlag;
use super::common::Start;
use super::launch::{self, Need};
use super::{Outcome, formats, printed};
use crate::budget::{Counted, Tokenizer};
use crate::builder;
use crate::config::Policy;
use crate::harness::{self, Cause, Loadout};
use crate::output::{self, Format, snapshot};
use crate::report::{Body, TrustGain};
use crate::rules::Job;
use crate::source::Disk;

#[derive(clap::Args)]
#[command(after_help = "\
Piped, the exact prompt goes to standard output and the summary to standard error.

Examples:
  pi-inspect prompt .
  pi-inspect prompt . --approve -t read,grep --model anthropic/claude-opus-5
  pi-inspect prompt . --pi latest --quiet > prompt.txt
  pi-inspect prompt . --format snapshot > prompt.snapshot")]
pub struct Args {
    /// `snapshot` is the repository's part alone, the same for everyone
    #[arg(long, default_value = "terminal", value_parser = formats(&[Format::Terminal, Format::Json, Format::Snapshot]))]
    format: Format,
    /// Leave the summary out
    #[arg(short, long)]
    quiet: bool,
    /// How to count tokens
    #[arg(long, value_enum, default_value_t)]
    tokenizer: Tokenizer,
    #[command(flatten)]
    start: Start,
}

pub fn run(args: &Args, flags: &[HarnessFlag]) -> Result<Outcome> {
    if args.format == Format::Snapshot {
        return print_snapshot(&args.start, flags);
    }
    let launch = args.start.launch(flags, Need::Builder)?;
    let disk = Disk::open(&launch.repo);
    let loadout = launch.explain(&disk)?;
    let withheld = loadout.files.iter().filter(|entry| entry.cause() == Some(Cause::Untrusted)).count();
    let trusted = loadout.if_trusted.as_deref().filter(|trusted| withheld > 0 && trusted.blocker().is_none());
    let render = || {
        let loadouts: Vec<&Loadout> = [&loadout].into_iter().chain(trusted).collect();
        let rendered = builder::render(launch.builder(), &loadouts);
        (Counted::all(rendered.prompts, args.tokenizer), rendered.outline_notice)
    };
    let judge = || launch.findings(&[&loadout], &launch.context(Job::Inspect, None), &disk);
    let ((mut counted, outline_notice), findings) = rayon::join(render, judge);

    let tokens = counted.get(1).map(|then| (counted[0].every_request().tokens, then.every_request().tokens));
    let with_trust = (withheld > 0).then_some(TrustGain { files: withheld, tokens });
    let body = Body::Prompt { counted: counted.swap_remove(0), with_trust };
    let report = launch.report(body).about(loadout, findings).rendered(outline_notice);
    printed(output::print(&report, args.format, args.quiet), Outcome::Fine)
}

fn print_snapshot(start: &Start, flags: &[HarnessFlag]) -> Result<Outcome> {
    if let Some(flag) = flags.iter().find(|flag| !["-a", "--approve"].contains(&flag.spelling.as_str())) {
        bail!("a snapshot is what `check` sees, which {} would change; leave it out", flag.spelling);
    }
    let disk = Disk::shared(&launch::locate(&start.dir)?.0);
    let launch = start.launch(flags, Need::Shared(&Policy::read(&disk)?))?;
    if !disk.exists(&launch.cwd) {
        bail!("git ignores {}, so it has no snapshot; give a folder that is committed", launch.cwd);
    }
    let loadout = harness::load(launch.harness(), &disk, &launch.cwd, Some(true));
    launch.require_clear(&loadout.errors)?;
    printed(output::plain(&snapshot::render(&loadout, &launch.repo, launch.harness().profile().name)), Outcome::Fine)
}
