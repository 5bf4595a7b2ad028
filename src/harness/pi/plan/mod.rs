//! The edits that make pi's request smaller. They never change a file that a package update would overwrite.

mod filter;
mod installed;
mod tools;

use itertools::Itertools;
use rustc_hash::{FxHashMap, FxHashSet};

use super::owners::Installed;
use super::resource_kind::Resource;
use super::setup::Pi;
use crate::harness::Loader;
use crate::model::{Adjustment, Cause, Entry, Lever, LeverKind, Owner, Parts, Request, Stack};
use crate::platform::path;

pub fn levers(
    pi: &Pi,
    loader: &mut Loader,
    stack: &Stack,
    installed: &Installed,
    request: &Request,
    claims: &[(Owner, Parts)],
) -> Vec<Lever> {
    let mut levers = skill_levers(loader, stack, installed, request);
    levers.extend(tools::of_servers(installed, request, claims));
    levers.extend(tools::of_extensions(loader, installed, request, claims));
    levers.extend(tools::by_flag(pi, request, claims));
    levers
}

const KEY: &str = "disable-model-invocation";
const MANUAL: &str = "The model no longer sees the skill, but `/skill:NAME` still works.";
const SWITCHED_OFF: &str = "This filter survives package updates. It also disables `/skill:NAME`.";

pub fn skill_levers(loader: &mut Loader, stack: &Stack, installed: &Installed, request: &Request) -> Vec<Lever> {
    let listed: FxHashMap<_, _> = stack.listed_skills().map(|(entry, skill)| (&entry.path, (entry, skill))).collect();
    let losers = stack.files.iter().filter(|entry| entry.cause() == Some(Cause::Collision));
    let contested: FxHashSet<_> = losers.filter_map(|entry| Some(&entry.skill.as_ref()?.name)).collect();
    // If a skill is reached by several paths, the next one loads when the first is disabled.
    let twice = stack.files.iter().filter(|entry| entry.cause() == Some(Cause::ReachedTwice));
    let by_real_path = twice.into_group_map_by(|entry| loader.disk.real(&entry.path));
    let mut installers = installed::Installers::default();
    let mut skill_levers = Vec::new();
    for section in &request.sections {
        let Some((entry, skill)) = section.path.as_ref().and_then(|file| listed.get(file)) else { continue };
        // Disable an installed skill in the settings, because an update would undo an edit to its file.
        let is_contested = contested.contains(&skill.name);
        let is_overwritten = is_overwritten(loader, installed, entry) || !is_contested && installers.has(entry, loader);
        let (advice, edits) = match make_manual(entry).filter(|_| !is_overwritten) {
            Some(edit) => (MANUAL, Some(vec![edit])),
            // Disabling it would save nothing, because the next skill with the same name would load instead.
            None if is_contested => continue,
            None if !skill.packaged && installed.package_of(&entry.path).is_some() => continue,
            None => {
                let links = by_real_path.get(&loader.disk.real(&entry.path)).into_iter().flatten();
                let off = |way: &&Entry| filter::switch_off(loader, installed, Resource::Skills, &way.path, way.scope);
                (SWITCHED_OFF, [entry].into_iter().chain(links).map(off).collect())
            }
        };
        let Some(edits) = edits else { continue };
        let kind = if advice == MANUAL { LeverKind::UnlistsSkill } else { LeverKind::RemovesSkill };
        let removes = Parts { spans: vec![section.span.clone()], tools: Vec::new() };
        skill_levers.push(Lever { edits, ..Lever::new(kind, &skill.name, advice, removes) });
    }
    skill_levers
}

/// Whether a package manager owns the file or its link target, and so would overwrite an edit.
fn is_overwritten(loader: &Loader, installed: &Installed, entry: &Entry) -> bool {
    let real = loader.disk.real(&entry.path);
    entry.skill.as_ref().is_some_and(|skill| skill.packaged)
        || path::ancestors(&real).any(|folder| path::name(folder) == "node_modules")
        || installed.package_of(&real).is_some_and(|(_, package)| !package.is_local())
}

/// The edit that sets `KEY` in a skill's frontmatter. It replaces an existing line, because pi drops a skill with a
/// duplicate key. Returns `None` for unusual frontmatter.
fn make_manual(entry: &Entry) -> Option<Adjustment> {
    let mut lines = entry.document.as_ref()?.lf_text().lines();
    let header: Vec<_> = lines.by_ref().skip(1).take_while(|line| !line.starts_with("---")).collect();
    let first = header.iter().find(|line| !line.trim().is_empty() && !line.trim_start().starts_with('#'))?;
    let is_key = |line: &&str| line.trim_start_matches(['"', '\'']).starts_with(KEY);
    let lines = header.iter().position(is_key).map_or(2..2, |index| index + 2..index + 3);
    let edit = Adjustment::Lines { file: entry.path.clone(), lines, text: format!("{KEY}: true") };
    first.starts_with(|letter: char| letter.is_alphabetic() || letter == '"').then_some(edit)
}
