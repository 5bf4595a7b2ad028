use std::path::{Path, PathBuf};

use anyhow::{Result, bail};

use super::arguments::HarnessFlag;
use super::launch::{self, Agent, Launch, Need};
use super::{Outcome, formats, printed};
use crate::config::{Limits, Policy};
use crate::disk::{Disk, Revision};
use crate::harness::{self, Loadout};
use crate::output::{self, Format, snapshot};
use crate::platform::{self, path};
use crate::report::{Body, Checked};
use crate::rules::{self, Finding, Job, Severity, prompt_too_large, stale_snapshot};
use crate::site::Site;
use crate::survey::{Nested, Selection, Survey};

#[derive(clap::Args)]
#[command(after_help = "\
The answer is the same on every machine. `pi-inspect init` prints a starting pi-inspect.toml.

Examples:
  pi-inspect check
  pi-inspect check --staged                In a git pre-commit hook
  pi-inspect check --baseline origin/main  Fail only on what is new or worse
  pi-inspect check --format github         In GitHub Actions")]
pub struct Args {
    /// Check only the stacks that these files or folders are part of [default: the whole repository]
    paths: Vec<PathBuf>,
    /// Judge what is about to be committed, not the working tree
    #[arg(long)]
    staged: bool,
    /// Fail only on what is new or worse since this revision
    #[arg(long, value_name = "REV")]
    baseline: Option<String>,
    /// The least severity that fails [default: error]
    #[arg(long, value_name = "SEVERITY")]
    fail_on: Option<Severity>,
    #[command(flatten)]
    limits: Limits,
    /// The output format
    #[arg(long, default_value = "terminal")]
    #[arg(value_parser = formats(&[Format::Terminal, Format::Json, Format::Github, Format::Sarif]))]
    format: Format,
    #[command(flatten)]
    agent: Agent,
}

pub fn run(args: &Args, flags: &[HarnessFlag]) -> Result<Outcome> {
    let (site, paths) = repository(&args.paths)?;
    let disk = if args.staged { Disk::shared(&site).at(Revision::staged(&site)?) } else { Disk::shared(&site) };
    let mut policy = Policy::read(&disk)?;
    policy.limits = args.limits.or(policy.limits);
    let launch = Launch::new(&args.agent, flags, Need::Shared(&policy), site.clone(), site.root.clone())?;
    let is_unknown = |file: &&String| {
        let is_deleted_instruction = path::ancestors(file)
            .take_while(|part| **part != site.root)
            .any(|part| launch.harness().shapes_prompt(path::name(part)));
        Path::new(file).symlink_metadata().is_err() && !disk.exists(file) && !is_deleted_instruction
    };
    if let Some(missing) = paths.iter().find(is_unknown) {
        bail!("{missing} does not exist; give files or folders of the repository, or none to check all of it");
    }

    let selection = Selection::new(&disk, paths, &[path::join(&site.root, crate::config::FILE_NAME)]);
    let (survey, mut findings) = judge(&launch, &disk, &policy, &selection)?;
    if let Some(revision) = &args.baseline {
        let earlier = Disk::shared(&site).at(Revision::baseline(&site, revision)?);
        rules::baseline::mark_known(
            &mut findings,
            &judge(&launch, &earlier, &policy, &Selection::Everything)?.1,
            &site,
        );
    }
    prompt_too_large::fold_nested(&mut findings);
    rules::sort(&mut findings);

    let fail_on = args.fail_on.or(policy.fail_on).unwrap_or(Severity::Error);
    let passed = findings.iter().all(|finding| finding.known || finding.severity < fail_on);
    let context = launch.context(Job::Check, Some(&policy));
    let stacks =
        survey.stacks.iter().map(|stack| (stack.cwd.clone(), prompt_too_large::tokens(stack, &context))).collect();
    let mut report = launch.report(Body::Check(Checked { stacks, passed }));
    (report.files, report.findings) = (survey.files(), findings);
    report.caveats.extend(launch.harness().version_caveat());
    printed(output::print(&report, args.format, false), Outcome::fails_if(!passed))
}

/// The repository that the paths are in, and the paths as they are spelled from its root.
fn repository(paths: &[PathBuf]) -> Result<(Site, Vec<String>)> {
    let here = platform::working_directory(".".as_ref())?;
    let absolute = |given: &PathBuf| -> Result<(String, String)> {
        let file = path::resolve(&here, &path::from_os(given));
        let is_folder = |folder: &&str| {
            Path::new(folder).is_dir()
                && (*folder != file || !Path::new(folder).is_symlink() || !path::contains(&here, folder))
        };
        let folder = path::ancestors(&file).find(is_folder).unwrap_or(&here);
        let real = platform::working_directory(folder.as_ref())?;
        Ok((path::resolve(&real, &format!("./{}", path::relative(folder, &file))), real))
    };
    let (paths, folders): (Vec<_>, Vec<_>) = paths.iter().map(absolute).collect::<Result<_>>()?;
    let (around_here, _) = launch::locate(here.as_ref())?;
    let first = folders.first().map(|folder| launch::locate(folder.as_ref())).transpose()?.map(|(site, _)| site);
    // Without a `.git` to go by, the shell's folder is the root of the files below it.
    let is_below_here = |site: &Site| {
        !site.is_repository
            && around_here.is_project
            && paths.iter().all(|file| around_here.contains(file) && !Path::new(file).is_dir())
    };
    let site = first.filter(|site| !is_below_here(site)).unwrap_or(around_here.clone());
    let site = if paths.iter().all(|file| site.contains(file)) { site } else { around_here };
    if let Some(outside) = paths.iter().find(|file| !site.contains(file)) {
        bail!("{outside} is outside the repository {}; check one repository at a time", site.root);
    }
    Ok((Site { home: None, ..site }, paths))
}

fn judge(launch: &Launch, disk: &Disk, policy: &Policy, selection: &Selection) -> Result<(Survey, Vec<Finding>)> {
    let (harness, site) = (launch.harness(), &launch.site);
    let load = |folder: &str| harness::load(harness, disk, folder, Some(true));
    let mut survey = Survey::new(
        harness,
        disk,
        &site.root,
        Nested::Skip,
        |folder| !policy.exclude.covers(&site.relative(folder)),
        load,
    );
    launch.require_clear(survey.obstacles().filter(|obstacle| obstacle.place.is_none()))?;
    survey.stacks.retain(|stack| selection.touches(stack, disk));
    let mut findings = launch.findings(&survey.with_walk(), &launch.context(Job::Check, Some(policy)), disk);
    for wanted in &policy.snapshots {
        let stack = load(&wanted.folder);
        if selection.touches(&stack, disk) || selection.covers(&wanted.file) {
            findings.extend(stale(launch, disk, &wanted.file, &stack));
        }
    }
    Ok((survey, rules::policy::apply(findings, policy, site, matches!(selection, Selection::Everything))))
}

fn stale(launch: &Launch, disk: &Disk, file: &str, stack: &Loadout) -> Option<Finding> {
    let (site, harness) = (&launch.site, launch.harness().profile().name);
    let (name, folder) = (site.relative(file), site.relative(&stack.cwd));
    let flag = if harness == "pi" { String::new() } else { format!(" --harness {harness}") };
    let renew = format!("pi-inspect prompt {}{flag} --format snapshot > {}", shell_word(&folder), shell_word(&name));
    let document = disk.read(file).map_err(|error| error.to_string());
    let stored = document.as_ref().map_err(String::clone).and_then(|document| match document.misencoding {
        _ if !disk.exists(&stack.cwd) => Err(format!("its folder, {folder}, is not in the repository")),
        Some(found) => {
            Err(format!("it is saved as {}, not UTF-8; Windows PowerShell's `>` does that, cmd's does not", found.name))
        }
        None => snapshot::accept(&document.text),
    });
    stale_snapshot::check(file, &name, stored, &snapshot::render(stack, site, harness), &renew)
}

/// The config chooses these words, and the user is asked to run them.
fn shell_word(word: &str) -> String {
    let word = if word.starts_with('-') { format!("./{word}") } else { word.to_owned() };
    let is_plain = word.chars().all(|character| character.is_alphanumeric() || "./_-".contains(character));
    if is_plain { word } else { format!("'{}'", word.replace('\'', r"'\''")) }
}
