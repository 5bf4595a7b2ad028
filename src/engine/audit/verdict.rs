//! An audit in three parts: what acts without trust, what acts with it, and where the user stands.

use itertools::Itertools;
use rustc_hash::FxHashSet;

use crate::engine::launch::Launch;
use crate::engine::survey::Survey;
use crate::model::{CapabilityKind, Cause, Decider, FileKind, LoadErrorKind, Loadout, Location};
use crate::phrase;
use crate::report::{Item, Verdict};

fn item(text: impl AsRef<str>, place: Option<&Location>) -> Item {
    Item { text: phrase::clip(text.as_ref(), 400), place: place.cloned().map(Location::unquoted) }
}

pub fn new(survey: &Survey, launch: &Launch) -> Verdict {
    let entries = || survey.stacks.iter().flat_map(|stack| &stack.files);
    let capabilities = |gated: bool| {
        let mut capabilities: Vec<_> = survey
            .stacks
            .iter()
            .flat_map(|stack| &stack.capabilities)
            .filter(|capability| capability.gated == gated)
            .collect();
        capabilities.sort_by_key(|capability| capability.kind == CapabilityKind::Provides);
        capabilities.into_iter().map(|capability| {
            item(&capability.what, capability.places.first().filter(|_| capability.kind != CapabilityKind::Provides))
        })
    };
    let context_files = entries().filter(|entry| entry.kind == FileKind::Context).filter_map(|entry| {
        match (entry.cause(), &entry.escape) {
            (None, _) => {
                Some(item("sent to the model when the agent starts there", Some(&Location::file(&entry.path))))
            }
            (_, Some(escape)) => {
                Some(item(format!("sends {} to the model", escape.target), Some(&Location::file(&entry.path))))
            }
            _ => None,
        }
    });
    let with_text = entries().filter(|entry| entry.document.is_some()).map(|entry| &entry.path);
    let consulted = survey.stacks.iter().flat_map(|stack| stack.configuration());
    let not_read = not_read(survey);
    let failed: FxHashSet<_> = not_read.iter().filter_map(|item| Some(&item.place.as_ref()?.path)).collect();
    let read = with_text.chain(consulted).filter(|file| !failed.contains(file)).unique().cloned().collect();
    Verdict {
        harness: launch.name(),
        version: launch.harness.release().version,
        without_trust: capabilities(false).chain(context_files).unique().collect(),
        keep_out: launch.harness.profile().advice.keep_out,
        with_trust: capabilities(true).unique().collect(),
        here_and_now: here_and_now(&survey.stacks, launch),
        folders: survey.walk.folders,
        read,
        not_read,
    }
}

fn here_and_now(stacks: &[Loadout], launch: &Launch) -> Vec<Item> {
    let harness = launch.name();
    let state = |stack: &Loadout| {
        let trust = &stack.trust;
        let text = match trust.decided_by {
            Decider::NoTrustStep => trust.reason.clone(),
            Decider::NotNeeded => format!("{harness} would not ask: nothing here needs trust"),
            Decider::Undecided => {
                format!("{harness} would ask before it trusts this; run headless, it would not trust it")
            }
            _ if trust.trusted => format!("{harness} would not ask, and trusts this through {}", trust.reason),
            _ => format!("{harness} would not ask, and distrusts this through {}", trust.reason),
        };
        item(text, trust.place.as_ref())
    };
    // A folder that needs no trust says nothing about the ones that do.
    let needs_trust = |stack: &&Loadout| stack.trust.decided_by != Decider::NotNeeded;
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
        .chain(code.map(|file| at("code, which an audit names but does not judge", file)))
        .chain(survey.walk.passed_over.iter().map(|folder| at("passed over", folder)))
        .unique()
        .collect()
}
