//! Audits a skill, a collection, a package, a plugin or a marketplace as if it were installed.

use std::sync::Arc;

use itertools::Itertools;
use rustc_hash::FxHashSet;

use super::{collection, verdict};
use crate::budget::Tokenizer;
use crate::engine::launch::Launch;
use crate::engine::survey::{Survey, Walk};
use crate::harness::Loader;
use crate::model::{Capability, CapabilityKind, FileKind, Finding, Installable, Location, Stack, Trigger};
use crate::phrase;
use crate::platform::path;
use crate::repo::Repo;
use crate::report::{Brief, IfInstalled, Item, Verdict};
use crate::rules;
use crate::source::Disk;

/// One installable item, such as a plugin, as one agent would load it. Its survey has a single stack.
pub struct Found<'a> {
    pub launch: &'a Launch,
    pub survey: Survey,
    installable: Installable,
    /// Whether an earlier agent has already loaded the same skills. The verdict shows them only once.
    is_repeat: bool,
}

/// Finds installable items in the repository's root and in the folder that the user named. Tries every agent, because
/// the user may install an item for any of them.
pub fn find<'a>(launches: &[&'a Launch], walk: &Arc<Walk>, clone: &Disk, is_packed: bool) -> Vec<Found<'a>> {
    let folders: Vec<&str> = [&walk.top, &launches[0].cwd].into_iter().map(String::as_str).unique().collect();
    let mut found = Vec::new();
    for (folder, launch) in folders.iter().cartesian_product(launches.iter().copied()) {
        let load = |loader: &mut Loader| launch.harness.load_installable(loader, is_packed);
        if let Some((installable, stack)) = Loader::as_installed(clone, folder, load) {
            found.push(Found { launch, survey: Survey::of_one(walk, stack), installable, is_repeat: false });
        }
    }

    let read = skills_read(found.iter().map(|found| &found.survey));
    let mut skills = collection::all_skills(walk, clone);
    skills.retain(|skill| !read.contains(skill) && folders.iter().any(|top| collection::is_offered(clone, top, skill)));
    let mut is_repeat = false;
    for launch in launches.iter().copied().filter(|_| !skills.is_empty()) {
        let home = if let [only] = &skills[..] { path::parent(only) } else { &walk.top };
        let load = |loader: &mut Loader| launch.harness.load_skills(loader, &skills).then_some(());
        let Some(((), stack)) = Loader::as_installed(clone, home, load) else { continue };
        let name = stack.files.iter().find_map(|entry| Some(entry.skill.as_ref()?.name.clone()));
        let (kind, name) = if skills.len() == 1 { ("skill", name) } else { ("collection of skills", None) };
        let installable = Installable { kind, name, not_read: Vec::new() };
        found.push(Found { launch, survey: Survey::of_one(walk, stack), installable, is_repeat });
        is_repeat = true;
    }
    found
}

fn skills_read<'a>(surveys: impl Iterator<Item = &'a Survey>) -> FxHashSet<String> {
    let entries = surveys.flat_map(|survey| &survey.stacks).flat_map(|stack| &stack.files);
    let skills = entries.filter(|entry| entry.kind == FileKind::Skill && entry.document.is_some());
    skills.map(|entry| entry.path.clone()).collect()
}

/// Adds the "If you install" part to the first verdict, and lists the files that were and were not read for that part.
pub fn add_to(verdicts: &mut [Verdict], all: &[Found], walk: &Walk, clone: &Disk) {
    let verdict = &mut verdicts[0];
    for found in all {
        let (stack, mut own) = (&found.survey.stacks[0], verdict::new(&found.survey, found.launch));
        verdict.read.append(&mut own.read);
        verdict.not_read.append(&mut own.not_read);
        verdict.not_read.extend(found.installable.not_read.iter().map(|(text, at)| verdict::item(text, Some(at))));
        let mut effects = own.with_trust;
        effects.retain(|item| matches!(item.brief, Brief::Alarm(_)));
        match verdict.if_installed.last_mut().filter(|_| found.is_repeat) {
            Some(first) => first.effects.append(&mut effects),
            None => verdict.if_installed.push(IfInstalled {
                kind: found.installable.kind,
                name: found.installable.name.as_ref().map(|name| verdict::item(phrase::clip(name, 80), None).text),
                folder: stack.cwd.clone(),
                harness: found.launch.name(),
                effects,
                skills: stack.files.iter().filter(|entry| entry.skill.is_some()).count(),
                tokens: tokens(stack, found.launch),
                is_complete: stack.capabilities.iter().all(|found| !may_add_text(found)),
            }),
        }
    }
    verdict.read = std::mem::take(&mut verdict.read).into_iter().unique().collect();
    verdict.not_read = std::mem::take(&mut verdict.not_read).into_iter().unique().collect();
    let unread = unread_skills(walk, clone, &verdicts.iter().flat_map(|verdict| &verdict.read).collect());
    verdicts[0].not_read.extend(unread);
}

/// Adds the findings about installed items. One that the project has too is reported once, with the higher severity.
pub fn add_findings(findings: &mut Vec<Finding>, more: Vec<Finding>, repo: &Repo) {
    *findings = rules::merge(vec![("", std::mem::take(findings)), ("", more)], repo);
    findings.iter_mut().for_each(|finding| finding.agents.clear());
}

/// Whether this capability can add text to a session. A setting's command, such as an install script, cannot, because
/// it does not run during a session.
fn may_add_text(capability: &Capability) -> bool {
    match capability.trigger {
        Some((trigger, _)) => matches!(trigger, Trigger::Hook | Trigger::Server),
        None => matches!(capability.kind, CapabilityKind::RunsCode | CapabilityKind::Installs),
    }
}

/// The tokens that an install adds to every request: the listings of skills and subagents, and text that is always
/// sent.
fn tokens(stack: &Stack, launch: &Launch) -> usize {
    let listing = launch.harness.profile().skill_listing;
    let mut text = String::new();
    for entry in &stack.files {
        match (&entry.skill, &entry.excerpt, &entry.skip) {
            (Some(skill), _, None) => text += &listing(skill, &launch.repo.relative(&entry.path)),
            (None, Some(_), _) | (None, None, None) => text += entry.sent().map_or("", |sent| &sent.text),
            _ => {}
        }
    }
    Tokenizer::default().count(&text)
}

/// Lists the skills that are in a place where no agent or installer would look.
fn unread_skills(walk: &Walk, clone: &Disk, read: &FxHashSet<&String>) -> Vec<Item> {
    // Skip dot-folders. They belong to other agents, which another part of the verdict covers.
    let is_hidden = |skill: &str| clone.repo.relative(skill).split('/').any(|part| part.starts_with('.'));
    let text = "a skill that no agent loads from here; to read it, run `pi-inspect audit` on its folder";
    let skills = collection::all_skills(walk, clone).into_iter().filter(|skill| clone.exists(skill));
    let unread = skills.filter(|skill| !read.contains(skill) && !is_hidden(skill));
    unread.map(|skill| verdict::item(text, Some(&Location::file(&skill)))).collect()
}
