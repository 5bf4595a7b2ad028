//! `budget`: where the tokens of a request go, in one folder or in each.

use std::cmp::Reverse;
use std::path::Path;

use anyhow::{Context, Result};
use itertools::Itertools;

use super::launch::{Choice, Launch};
use super::patch;
use super::request::{self, Basis, Whole};
use super::survey::{self, Survey};
use crate::budget::owners::{self, Share};
use crate::budget::plan::{self, Target};
use crate::budget::tree::{self, Scopes};
use crate::budget::{Counted, Tokenizer};
use crate::fix::{self, Workspace};
use crate::harness::{Loader, Need};
use crate::model::{Builder, Ownership, Stack, Usage};
use crate::report::{Body, Budget, Cost, FolderCost, Report};
use crate::rules::Job;
use crate::source::Disk;

/// How many prompts are kept in memory at a time.
const BATCH: usize = 128;

pub struct Options {
    pub all: bool,
    pub basis: Basis,
    pub usage: bool,
    pub target: Option<Target>,
    pub by_cost: bool,
    pub depth: usize,
    pub context_window: Option<usize>,
    pub tokenizer: Tokenizer,
    pub patch: Option<patch::Options>,
}

pub fn run(choice: &Choice, folder: &Path, options: &Options) -> Result<Report> {
    let launch = choice.in_folder(folder, Need::Request)?;
    let disk = Disk::open(&launch.repo);
    if options.all { all_folders(options, &launch, &disk) } else { one_folder(options, &launch, &disk) }
}

fn context_window(options: &Options, stack: &Stack) -> Option<usize> {
    options.context_window.or_else(|| stack.inputs.model.as_ref()?.context_window)
}

fn one_folder(options: &Options, launch: &Launch, disk: &Disk) -> Result<Report> {
    let mut stack = launch.explain(disk)?;
    let Whole { request, builder, outline_notice, session, lenders, last_session } =
        request::whole(launch, disk, &mut stack, &options.basis, options.tokenizer)?;
    let counted = Counted::new(request, options.tokenizer);
    let findings = launch.findings(&[&stack], &launch.context(Job::Inspect, None), disk);
    let usage = usage(options, launch, disk, &stack)?;
    let (owners, ownership) = owners(launch, disk, &stack, &counted);
    let workspace = Workspace::new(disk, vec![(launch.harness.homes(), &stack)]);
    let subject = plan::Subject {
        counted: &counted,
        stack: &stack,
        owners: &owners,
        findings: &findings,
        moves: &fix::sections::of_stack(&stack, &workspace),
        usage: usage.as_ref(),
        repo: &launch.repo,
    };
    let ownership = ownership.unwrap_or_else(|| plan::by_advice(&counted.request, launch.harness.profile()));
    let mut plan = plan::make(&subject, &ownership, options.target);
    fix::plans::add(&mut plan.steps, &workspace);
    let patch = options.patch.as_ref().map(|wanted| patch::of_plan(&plan, launch, disk, options.tokenizer, wanted));

    let mut trees =
        [tree::sections(&counted, &launch.repo, true), tree::tools(&counted), tree::on_demand(&stack, &counted)];
    let scopes = Scopes::of(&stack.files);
    for nodes in &mut trees {
        scopes.mark(nodes);
        if options.by_cost {
            tree::sort_by_cost(nodes);
        }
    }
    let [sections, tools, on_demand] = trees;
    let budget = Budget {
        // Show no price if part of the request is missing, because it would be too low.
        cost: cost(&stack, counted.every_request().tokens)
            .filter(|_| builder == Builder::Session || !stack.diagnostics.is_text_missing),
        context_window: context_window(options, &stack),
        depth: options.depth,
        counted,
        sections,
        tools,
        on_demand,
        owners,
        plan,
        usage,
        last_session,
        session,
        lenders,
    };
    let mut report =
        launch.report(Body::Budget(Box::new(budget))).about(stack, findings).rendered(builder, outline_notice);
    report.patch = patch.transpose()?;
    if matches!(options.basis, Basis::LastSession) {
        report.trust = None;
    }
    Ok(report)
}

pub fn owners(launch: &Launch, disk: &Disk, stack: &Stack, counted: &Counted) -> (Vec<Share>, Option<Ownership>) {
    let mut loader = Loader::new(disk, &launch.cwd, None);
    let ownership =
        launch.harness.sessions().ok().map(|sessions| sessions.ownership(&mut loader, stack, &counted.request));
    let claims = ownership.as_ref().map_or(&[][..], |ownership| &ownership.claims);
    (owners::shares(counted, claims, stack, &launch.repo, launch.name()), ownership)
}

/// Usage counts improve a plan, but a plan can be made without them.
fn usage(options: &Options, launch: &Launch, disk: &Disk, stack: &Stack) -> Result<Option<Usage>> {
    let count =
        || launch.harness.sessions().context("cannot use --usage")?.usage(&Loader::new(disk, &launch.cwd, None), stack);
    if options.usage { count().map(Some) } else { Ok(options.target.and_then(|_| count().ok())) }
}

fn cost(stack: &Stack, tokens: usize) -> Option<Cost> {
    let price = stack.inputs.model.as_ref()?.price.filter(|price| price.input > 0.0)?;
    // Prices are per million tokens, and the cost is per thousand requests.
    let at = |rate: f64| tokens as f64 * rate / 1000.0;
    Some(Cost { uncached: at(price.input), cached: (price.cache_read > 0.0).then(|| at(price.cache_read)) })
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
    report.findings = launch.survey_findings(&survey, &launch.context(Job::Inspect, None), disk);
    report.caveats =
        survey.stacks.iter().flat_map(|stack| stack.diagnostics.caveats.iter().cloned()).unique().collect();
    if survey.stacks.iter().any(|stack| !stack.trust.trusted) {
        let trust = launch.harness.profile().advice.trust;
        report.caveats.push(format!(
            "Some folders are not trusted, so their counts omit the files that need trust. {trust} adds them."
        ));
    }
    report.cwd.clone_from(&launch.repo.root);
    report.files = survey::files(&[survey]);
    Ok(report)
}
