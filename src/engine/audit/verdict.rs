//! An agent's verdict: what happens without trust, what happens with it, and whether the folder is trusted now.

use itertools::Itertools;
use rustc_hash::FxHashSet;

use crate::engine::launch::Launch;
use crate::engine::survey::Survey;
use crate::model::{Capability, CapabilityKind, Cause, Decider, FileKind, LoadErrorKind, Location, Remedy, Stack};
use crate::phrase;
use crate::report::{Brief, Item, Verdict};
use crate::rules::capability::describe;
use crate::text::secrets;

/// The kinds of capability that cause a warning or an error, the worst first.
const ALARMS: [(CapabilityKind, &str); 7] = [
    (CapabilityKind::RunsCode, "runs code"),
    (CapabilityKind::Installs, "installs packages"),
    (CapabilityKind::ShipsHistory, "includes a session to resume"),
    (CapabilityKind::Redirects, "changes connections or permissions"),
    (CapabilityKind::ReplacesPrompt, "replaces your prompt"),
    (CapabilityKind::DisplacesSkill, "replaces your skills"),
    (CapabilityKind::UnknownSetting, "has unknown settings"),
];

const NOT_SEARCHED: &str = "the audit searches only shell, JavaScript and Python code";

pub fn item(text: impl AsRef<str>, place: Option<&Location>) -> Item {
    Item { text: secrets::hide(text.as_ref()), place: place.cloned().map(Location::unquoted), brief: Brief::Whole }
}

pub fn new(survey: &Survey, launch: &Launch) -> Verdict {
    let all = survey.stacks.iter().flat_map(|stack| &stack.capabilities);
    let (others, mut own): (Vec<_>, Vec<_>) = all
        .unique_by(|found| (found.gated, &found.what, &found.commands, &found.values, found.places.first()))
        .partition(|capability| capability.kind == CapabilityKind::OtherAgent);
    own.sort_by_key(|capability| ALARMS.iter().position(|(kind, _)| *kind == capability.kind).unwrap_or(ALARMS.len()));
    let items = |gated: bool| own.iter().filter(move |found| found.gated == gated).map(|found| capability(found));
    let mut not_read = not_read(survey);
    let read = read(survey, &not_read);
    not_read.extend(files_run(&own, &read, &not_read));
    Verdict {
        harness: launch.name(),
        version: launch.harness.release().version,
        without_trust: items(false).chain(context_files(survey)).unique().collect(),
        keep_out: keep_out(&own, launch),
        with_trust: items(true).unique().collect(),
        here_and_now: here_and_now(&survey.stacks, launch),
        other_agents: others.iter().map(|other| item(&other.what, other.places.first())).collect(),
        // Another audit would add nothing for a tool known only from its docs: its commands or files are already
        // listed.
        can_audit_more: others.iter().any(|other| other.commands.is_empty() && other.files.is_empty()),
        folders: survey.walk.folders,
        read,
        not_read,
        ..Verdict::default()
    }
}

/// Counts the code that was searched as read. It stays in `not_read` with a new reason, since only a part is judged.
pub fn count_as_read(verdict: &mut Verdict, searched: &FxHashSet<String>) {
    for item in verdict.not_read.iter_mut().filter(|item| item.text == NOT_SEARCHED) {
        let Some(place) = item.place.as_ref().filter(|place| searched.contains(&place.path)) else { continue };
        verdict.read.push(place.path.clone());
        item.text = Verdict::ONLY_SEARCHED.to_owned();
    }
    verdict.read = verdict.read.drain(..).unique().collect();
}

fn capability(capability: &Capability) -> Item {
    let alarm = ALARMS.iter().find(|(kind, _)| *kind == capability.kind);
    let place = alarm.and(capability.places.first()).cloned().map(Location::unquoted);
    Item { text: describe(capability), place, brief: alarm.map_or(Brief::Whole, |(_, words)| Brief::Alarm(words)) }
}

/// The files that commands run, unless the verdict already lists them.
fn files_run(capabilities: &[&Capability], read: &[String], not_read: &[Item]) -> Vec<Item> {
    let mut listed: FxHashSet<_> =
        not_read.iter().flat_map(|item| &item.place).map(|at| &at.path).chain(read).collect();
    let files = capabilities.iter().flat_map(|capability| &capability.files).filter(|file| listed.insert(file));
    files.map(|file| item(NOT_SEARCHED, Some(&Location::file(file)))).collect()
}

fn context_files(survey: &Survey) -> Vec<Item> {
    let mut items = Vec::new();
    for entry in survey.stacks.iter().flat_map(|stack| &stack.files).filter(|entry| entry.kind == FileKind::Context) {
        let (text, brief) = match (entry.cause(), &entry.escape) {
            (None, _) => ("sent to the model when the agent starts there".to_owned(), Brief::Sent),
            (_, Some(escape)) => {
                (format!("sends {} to the model", escape.target), Brief::Alarm("sends a file from outside"))
            }
            _ => continue,
        };
        items.push(Item { text, place: Some(Location::file(&entry.path)), brief });
    }
    items
}

/// The agent's usual advice, plus any flags or steps that these capabilities need.
fn keep_out(capabilities: &[&Capability], launch: &Launch) -> String {
    let (mut words, mut files) = (vec![launch.harness.profile().advice.keep_out], Vec::new());
    for capability in capabilities {
        match capability.remedy {
            Remedy::UsualFlags => {}
            Remedy::Flag(flag) => words.push(flag),
            Remedy::RemoveFile => files.extend(capability.places.first().map(|place| launch.repo.show(&place.path))),
        }
    }
    let (command, files) = (words.iter().unique().join(" "), files.into_iter().unique().collect_vec());
    if files.is_empty() {
        return command;
    }
    format!("first remove {}, which these flags do not stop; then {command}", phrase::some_of(&files, 4))
}

fn read(survey: &Survey, not_read: &[Item]) -> Vec<String> {
    let entries = survey.stacks.iter().flat_map(|stack| &stack.files);
    let with_text = entries.filter(|entry| entry.document.is_some()).map(|entry| &entry.path);
    let consulted = survey.stacks.iter().flat_map(|stack| stack.configuration());
    let failed: FxHashSet<_> = not_read.iter().filter_map(|item| Some(&item.place.as_ref()?.path)).collect();
    with_text.chain(consulted).filter(|file| !failed.contains(file)).unique().cloned().collect()
}

fn here_and_now(stacks: &[Stack], launch: &Launch) -> Vec<Item> {
    let harness = launch.name();
    let state = |stack: &Stack| {
        let trust = &stack.trust;
        let text = match trust.decided_by {
            Decider::NoTrustStep => trust.reason.clone(),
            Decider::NotNeeded => format!("{harness} would not ask: nothing here needs trust"),
            Decider::Undecided => {
                format!("{harness} would ask you for trust; in headless mode it runs without trust")
            }
            _ if trust.trusted => format!("{harness} would not ask. It trusts the folder because of {}", trust.reason),
            _ => format!("{harness} would not ask. It distrusts the folder because of {}", trust.reason),
        };
        item(text, trust.place.as_ref())
    };
    // Ignore folders that need no trust, because they do not show whether the other folders are trusted.
    let needs_trust = |stack: &&Stack| stack.trust.decided_by != Decider::NotNeeded;
    let deciding: Vec<_> =
        stacks.iter().filter(needs_trust).map(|stack| (state(stack), launch.repo.relative(&stack.cwd))).collect();
    let mut states: Vec<Item> = deciding.iter().map(|(state, _)| state.clone()).unique().collect();
    let is_about_all = states.len() == 1 && deciding[0].1 == ".";
    let folders = deciding.into_iter().into_group_map();
    for state in states.iter_mut().filter(|_| !is_about_all) {
        state.text = format!("started in {}, {}", phrase::some_of(&folders[state], 4), state.text);
    }
    if states.is_empty() { Vec::from_iter(stacks.first().map(state)) } else { states }
}

fn not_read(survey: &Survey) -> Vec<Item> {
    let failed = survey.errors().filter(|error| error.kind != LoadErrorKind::Refusal);
    let outside = survey
        .stacks
        .iter()
        .flat_map(|stack| &stack.files)
        .filter(|entry| entry.cause() == Some(Cause::LeavesRepository));
    let scripts = survey.stacks.iter().flat_map(|stack| &stack.files).filter(|entry| entry.kind == FileKind::Script);
    let code = survey.stacks.iter().flat_map(|stack| stack.extensions()).chain(scripts.map(|entry| &entry.path));
    let at = |text: &str, file: &str| item(text, Some(&Location::file(file)));
    (failed.map(|error| item(&error.cause, error.place.as_ref())))
        .chain(outside.map(|entry| at("a link out of the repository", &entry.path)))
        .chain(code.map(|file| at(NOT_SEARCHED, file)))
        .chain(survey.walk.passed_over.iter().map(|folder| at("skipped", folder)))
        .unique()
        .collect()
}
