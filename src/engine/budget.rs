//! `budget`: where the tokens of a request go, in one folder or in each.

use std::cmp::Reverse;
use std::path::Path;

use anyhow::Result;
use itertools::Itertools;

use super::launch::{Choice, Launch};
use super::survey::{self, Survey};
use crate::budget::tree::{self, Saving};
use crate::budget::{Counted, Tokenizer};
use crate::harness::{Loader, Need};
use crate::model::{Builder, Facts, Finding, Loadout};
use crate::report::{Body, Budget, FolderCost, Report};
use crate::rules::Job;
use crate::source::Disk;

/// Prompts that are held in memory at a time.
const BATCH: usize = 128;

pub struct Options {
    pub all: bool,
    pub last_session: bool,
    pub by_cost: bool,
    pub depth: usize,
    pub context_window: Option<usize>,
    pub tokenizer: Tokenizer,
}

pub fn run(choice: &Choice, folder: &Path, options: &Options) -> Result<Report> {
    let launch = choice.in_folder(folder, Need::Request)?;
    let disk = Disk::open(&launch.repo);
    if options.all { all_folders(options, &launch, &disk) } else { one_folder(options, &launch, &disk) }
}

fn context_window(options: &Options, loadout: &Loadout) -> Option<usize> {
    options.context_window.or_else(|| loadout.inputs.model.as_ref()?.context_window)
}

fn one_folder(options: &Options, launch: &Launch, disk: &Disk) -> Result<Report> {
    let loadout = launch.explain(disk)?;
    let (request, builder, outline_notice, session) = if options.last_session {
        let session = launch.harness.last_session(&mut Loader::new(disk, &launch.cwd, None), &loadout)?;
        (session.recorded, Builder::Session, None, Some(session.path))
    } else {
        let mut rendered = launch.harness.render(&[&loadout]);
        (rendered.requests.swap_remove(0), rendered.builder, rendered.outline_notice, None)
    };
    let counted = Counted::new(request, options.tokenizer);
    let findings = launch.findings(&[&loadout], &launch.context(Job::Inspect, None), disk);

    let mut trees =
        [tree::sections(&counted, &launch.repo, true), tree::tools(&counted), tree::on_demand(&loadout, &counted)];
    if options.by_cost {
        trees.iter_mut().for_each(|nodes| tree::sort_by_cost(nodes));
    }
    let [sections, tools, on_demand] = trees;
    let repeats = findings.iter().filter_map(|finding| repeat(finding, options.tokenizer)).collect();
    let savings = tree::savings(&sections, &tools, repeats, launch.harness.profile());
    let context_window = context_window(options, &loadout);
    let budget = Budget { counted, sections, tools, on_demand, savings, context_window, session, depth: options.depth };
    let mut report =
        launch.report(Body::Budget(Box::new(budget))).about(loadout, findings).rendered(builder, outline_notice);
    if options.last_session {
        report.trust = None;
        report.caveats.clear();
    }
    Ok(report)
}

/// The rule counts in o200k_base, so its figure is of use only beside others that do.
fn repeat(finding: &Finding, tokenizer: Tokenizer) -> Option<Saving> {
    let Facts::Repeat { what, tokens } = &finding.facts else { return None };
    (tokenizer == Tokenizer::O200kBase).then(|| Saving {
        tokens: *tokens,
        what: what.clone(),
        how: finding.fix.clone(),
    })
}

fn all_folders(options: &Options, launch: &Launch, disk: &Disk) -> Result<Report> {
    let survey = Survey::of_differing(&*launch.harness, disk, &Disk::open(&launch.repo).without_ignored());
    launch.require_clear(survey.errors())?;
    let (mut rows, mut builder, mut outline_notice) = (Vec::new(), Builder::None, None);
    for batch in survey.stacks.chunks(BATCH) {
        let rendered = launch.harness.render(&batch.iter().collect::<Vec<_>>());
        if outline_notice.is_none() {
            (builder, outline_notice) = (rendered.builder, rendered.outline_notice);
        }
        rows.extend(batch.iter().zip(Counted::all(rendered.requests, options.tokenizer)).map(|(stack, counted)| {
            FolderCost {
                folder: stack.cwd.clone(),
                prompt: counted.total(),
                tools: counted.tools_total(),
                users: counted.users(),
                files: stack.instructions().count(),
                skills: stack.listed_skills().count(),
            }
        }));
    }
    rows.sort_by_key(|row| Reverse(row.prompt.tokens + row.tools.tokens));
    let context_window = survey.stacks.first().and_then(|root| context_window(options, root));
    let mut report = launch
        .report(Body::Folders { rows, tokenizer: options.tokenizer, context_window })
        .rendered(builder, outline_notice);
    report.findings = launch.findings(&survey.with_walk(), &launch.context(Job::Inspect, None), disk);
    report.caveats =
        survey.stacks.iter().flat_map(|stack| stack.diagnostics.caveats.iter().cloned()).unique().collect();
    if survey.stacks.iter().any(|stack| !stack.trust.trusted) {
        let trust = launch.harness.profile().advice.trust;
        report
            .caveats
            .push(format!("Folders that are not trusted are counted without what needs trust. {trust} adds it."));
    }
    report.cwd.clone_from(&launch.repo.root);
    report.files = survey::files(&[survey]);
    Ok(report)
}
