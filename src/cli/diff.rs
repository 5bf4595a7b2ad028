use std::path::PathBuf;

use anyhow::{Result, bail};
use itertools::Itertools;

use super::arguments::HarnessFlag;
use super::common::Start;
use super::launch::{self, Installed, Launch, Need};
use super::{Outcome, formats, printed};
use crate::budget::{Counted, Tokenizer, change};
use crate::builder::{self, Prompt, pi::Install};
use crate::harness::{self, Loader, Loadout};
use crate::output::{self, Format};
use crate::phrase;
use crate::report::Body;
use crate::source::{Disk, Revision};

#[derive(clap::Args)]
#[group(required = true, multiple = false)]
struct Against {
    /// From this folder to another
    #[arg(long = "dir", value_name = "OTHER")]
    other: Option<PathBuf>,
    /// From a git revision to the working tree
    #[arg(long, value_name = "GIT_REV")]
    rev: Option<String>,
    /// From untrusted to trusted
    #[arg(long)]
    trust: bool,
    /// From this pi to another
    #[arg(long, value_name = "DIR|VERSION")]
    against_pi: Option<String>,
    /// From this prompt to the one that pi last recorded here
    #[arg(long)]
    last_session: bool,
}

#[derive(clap::Args)]
#[command(after_help = "\
Exits with 1 when the prompts or the tools differ.

Examples:
  pi-inspect diff . --rev main           What this branch did to the prompt
  pi-inspect diff . --trust              What trusting the project adds
  pi-inspect diff . --against-pi latest  What an upgrade changes")]
pub struct Args {
    #[command(flatten)]
    against: Against,
    /// How to count tokens
    #[arg(long, value_enum, default_value_t)]
    tokenizer: Tokenizer,
    /// The output format
    #[arg(long, default_value = "terminal", value_parser = formats(&[Format::Terminal, Format::Json]))]
    format: Format,
    #[command(flatten)]
    start: Start,
}

struct Side {
    name: String,
    loadout: Loadout,
    prompt: Prompt,
    outline_notice: Option<String>,
}

impl Side {
    fn new(name: impl Into<String>, launch: &Launch, disk: &Disk, trust: Option<bool>) -> Result<Self> {
        let loadout = harness::load(launch.harness(), disk, &launch.cwd, trust);
        launch.require_clear(&loadout.errors)?;
        Ok(Self::of(name, launch, loadout))
    }

    fn of(name: impl Into<String>, launch: &Launch, loadout: Loadout) -> Self {
        let mut rendered = builder::render(launch.builder(), &[&loadout]);
        Self {
            name: name.into(),
            loadout,
            prompt: rendered.prompts.swap_remove(0),
            outline_notice: rendered.outline_notice,
        }
    }

    fn here(name: impl Into<String>, launch: &Launch) -> Result<Self> {
        Self::new(name, launch, &Disk::open(&launch.repo), None)
    }

    fn require_real(self, flag: &str) -> Result<Self> {
        match &self.outline_notice {
            Some(notice) => bail!("{flag} compares the agent's own text, which is missing for {}. {notice}", self.name),
            None => Ok(self),
        }
    }
}

pub fn run(args: &Args, flags: &[HarnessFlag]) -> Result<Outcome> {
    let launch = args.start.launch(flags, Need::Builder)?;
    let [before, mut after] = sides(&args.against, &launch)?;
    let caveats = before.loadout.caveats.into_iter().chain(after.loadout.caveats);
    after.loadout.caveats = if args.against.last_session { Vec::new() } else { caveats.unique().collect() };
    let counted = [before.prompt, after.prompt].map(|prompt| Counted::new(prompt, args.tokenizer));
    let comparison = change::compare(counted.each_ref(), [before.name, after.name], &launch.repo);
    let outcome = Outcome::fails_if(!comparison.text.is_empty());
    let body = Body::Diff { comparison, tokenizer: args.tokenizer };
    let mut report =
        launch.report(body).about(after.loadout, Vec::new()).rendered(before.outline_notice.or(after.outline_notice));
    if args.against.trust || args.against.other.is_some() {
        report.trust = None;
    }
    printed(output::print(&report, args.format, false), outcome)
}

fn sides(against: &Against, launch: &Launch) -> Result<[Side; 2]> {
    let repo = &launch.repo;
    if let Some(other) = &against.other {
        let (other_repo, cwd) = launch::locate(other)?;
        let there = launch.moved_to(other_repo, cwd);
        Ok([Side::here(repo.show_whole(&launch.cwd), launch)?, Side::here(repo.show_whole(&there.cwd), &there)?])
    } else if let Some(revision) = &against.rev {
        let tree = Revision::named(repo, revision)?;
        let moved = tree.moved_submodules()?;
        let mut then = Side::new(revision, launch, &Disk::open(repo).at(tree), None)?;
        if !moved.is_empty() {
            let names = phrase::some_of(&moved, 6);
            then.loadout
                .caveats
                .push(format!("Submodules are read as they are now, though these were at another commit: {names}."));
        }
        Ok([then, Side::here("the working tree", launch)?])
    } else if let Some(other) = &against.against_pi {
        two_releases(launch, other)
    } else if against.last_session {
        with_record(launch.clone())
    } else {
        let disk = Disk::open(repo);
        Ok([Side::new("untrusted", launch, &disk, Some(false))?, Side::new("trusted", launch, &disk, Some(true))?])
    }
}

fn two_releases(launch: &Launch, other: &str) -> Result<[Side; 2]> {
    let Installed::Pi(pi, current) = &launch.installed else {
        bail!("--against-pi is for pi, and the harness is another")
    };
    let mut install = Install::with_builder(Some(other), &launch.repo)?;
    // Where a release is installed is no change, and neither is which of the two came with model lists.
    install.cited.clone_from(&current.cited);
    let names = [current, &install].map(|install| format!("pi {}", install.version));
    let mut upgraded = launch.clone();
    upgraded.installed = Installed::pi(install, pi.flags.clone(), true);
    if let Installed::Pi(other, _) = &mut upgraded.installed {
        other.catalogues = other.catalogues.take().or_else(|| pi.catalogues.clone());
    }
    let [old, new] = names;
    Ok([
        Side::here(old, launch)?.require_real("--against-pi")?,
        Side::here(new, &upgraded)?.require_real("--against-pi")?,
    ])
}

fn with_record(mut launch: Launch) -> Result<[Side; 2]> {
    let disk = Disk::open(&launch.repo);
    let mut record = launch.harness().last_record(&mut Loader::new(&disk, &launch.cwd, None))?;
    launch.cite_as_recorded(&record);
    let mut loadout = harness::load(launch.harness(), &disk, &launch.cwd, None);
    launch.require_clear(&loadout.errors)?;
    // Our placeholder for the model is nothing that an extension changed.
    if loadout.model.take_if(|model| !model.known).is_some() {
        record.sections.retain(|(name, _)| name != "model");
    }
    let expected = Side::of("reconstructed", &launch, loadout).require_real("--last-session")?;
    let prompt = builder::from_record(&record, &expected.prompt);
    let loadout = harness::load(launch.harness(), &disk, &launch.cwd, None);
    Ok([expected, Side { name: "the last session".to_owned(), loadout, prompt, outline_notice: None }])
}
