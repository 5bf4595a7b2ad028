use std::cmp::Reverse;
use std::num::NonZeroUsize;

use anyhow::Result;
use itertools::Itertools;

use super::arguments::HarnessFlag;
use super::common::Start;
use super::launch::{Launch, Need};
use super::{Outcome, formats, printed};
use crate::budget::tree::{self, Saving};
use crate::budget::{Counted, Tokenizer};
use crate::builder;
use crate::engine::survey::Survey;
use crate::harness::{Loader, Loadout};
use crate::output::{self, Format};
use crate::report::{Body, Budget, FolderCost, Report, Source};
use crate::rules::{self, Finding, Job};
use crate::source::Disk;

/// Prompts that are held in memory at a time.
const BATCH: usize = 128;

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
enum Sort {
    Prompt,
    #[value(alias = "tokens")]
    Cost,
}

#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  pi-inspect budget . --sort cost
  pi-inspect budget . --all
  pi-inspect budget . --last-session    With what extensions and MCP servers added")]
pub struct Args {
    /// One row for each folder of the repository whose prompt differs from its parent's
    #[arg(long, conflicts_with = "last_session")]
    all: bool,
    /// Count what pi recorded in this folder's newest session
    #[arg(long)]
    last_session: bool,
    /// The order of the tree
    #[arg(long, value_enum, default_value = "prompt")]
    sort: Sort,
    /// Levels of the tree to show: sections, files, then headings
    #[arg(long, value_name = "N", default_value = "3")]
    depth: NonZeroUsize,
    /// The model's context window, in tokens
    #[arg(long, value_name = "N")]
    context_window: Option<NonZeroUsize>,
    /// How to count tokens
    #[arg(long, value_enum, default_value_t)]
    tokenizer: Tokenizer,
    /// The output format
    #[arg(long, default_value = "terminal", value_parser = formats(&[Format::Terminal, Format::Json]))]
    format: Format,
    #[command(flatten)]
    start: Start,
}

pub fn run(args: &Args, flags: &[HarnessFlag]) -> Result<Outcome> {
    let launch = args.start.launch(flags, Need::Builder)?;
    let disk = Disk::open(&launch.repo);
    let report = if args.all { all_folders(args, &launch, &disk) } else { one_folder(args, launch, &disk) }?;
    printed(output::print(&report, args.format, false), Outcome::Fine)
}

fn context_window(args: &Args, loadout: &Loadout) -> Option<usize> {
    args.context_window.map(NonZeroUsize::get).or_else(|| loadout.model.as_ref()?.context_window)
}

fn one_folder(args: &Args, mut launch: Launch, disk: &Disk) -> Result<Report> {
    let record = args
        .last_session
        .then(|| launch.harness().last_record(&mut Loader::new(disk, &launch.cwd, None)))
        .transpose()?;
    record.iter().for_each(|record| launch.cite_as_recorded(record));
    let loadout = launch.explain(disk)?;
    let mut rendered = builder::render(launch.builder(), &[&loadout]);
    let expected = rendered.prompts.swap_remove(0);
    let counted = Counted::new(
        record.as_ref().map(|record| builder::from_record(record, &expected)).unwrap_or(expected),
        args.tokenizer,
    );
    let findings = launch.findings(&[&loadout], &launch.context(Job::Inspect, None), disk);

    let mut trees =
        [tree::sections(&counted, &launch.repo, true), tree::tools(&counted), tree::on_demand(&loadout, &counted)];
    if args.sort == Sort::Cost {
        trees.iter_mut().for_each(|nodes| tree::sort_by_cost(nodes));
    }
    let [sections, tools, on_demand] = trees;
    let repeats = findings.iter().filter_map(|finding| repeat(finding, args.tokenizer)).collect();
    let savings = tree::savings(&sections, &tools, repeats, launch.harness().profile());
    let (context_window, session) = (context_window(args, &loadout), record.map(|record| record.path));
    let budget =
        Budget { counted, sections, tools, on_demand, savings, context_window, session, depth: args.depth.get() };
    let mut report =
        launch.report(Body::Budget(Box::new(budget))).about(loadout, findings).rendered(rendered.outline_notice);
    if args.last_session {
        (report.harness.source, report.outline_notice, report.trust) = (Source::Session, None, None);
        report.caveats.clear();
    }
    Ok(report)
}

/// The rule counts in o200k_base, so its figure is of use only beside others that do.
fn repeat(finding: &Finding, tokenizer: Tokenizer) -> Option<Saving> {
    let tokens =
        finding.amount.filter(|_| finding.rule.id == rules::DUPLICATE_TEXT.id && tokenizer == Tokenizer::O200kBase)?;
    Some(Saving { tokens, what: finding.message.split(", which wastes").next()?.to_owned(), how: finding.fix.clone() })
}

fn all_folders(args: &Args, launch: &Launch, disk: &Disk) -> Result<Report> {
    let survey = Survey::of_differing(launch.harness(), disk, &Disk::open(&launch.repo).without_ignored());
    launch.require_clear(survey.errors())?;
    let (mut rows, mut outline_notice) = (Vec::new(), None);
    for batch in survey.stacks.chunks(BATCH) {
        let rendered = builder::render(launch.builder(), &batch.iter().collect::<Vec<_>>());
        outline_notice = outline_notice.or(rendered.outline_notice);
        rows.extend(batch.iter().zip(Counted::all(rendered.prompts, args.tokenizer)).map(|(stack, counted)| {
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
    let context_window = survey.stacks.first().and_then(|root| context_window(args, root));
    let mut report =
        launch.report(Body::Folders { rows, tokenizer: args.tokenizer, context_window }).rendered(outline_notice);
    report.findings = launch.findings(&survey.with_walk(), &launch.context(Job::Inspect, None), disk);
    report.caveats = survey.stacks.iter().flat_map(|stack| stack.caveats.iter().cloned()).unique().collect();
    if survey.stacks.iter().any(|stack| !stack.trust.trusted) {
        report.caveats.push(
            "Folders that are not trusted are counted without their own skills and prompts; --approve adds them."
                .to_owned(),
        );
    }
    report.cwd.clone_from(&launch.repo.root);
    report.files = survey.files();
    Ok(report)
}
