//! Decides which skills load, and which of them are listed in the prompt.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::packages::Package;
use super::resource_kind::{Resource, files_at};
use super::resources::{self, Candidate, Rank};
use super::settings::Scopes;
use super::setup::Pi;
use super::skill_file;
use super::version::Feature;
use crate::harness::Loader;
use crate::model::{Cause, Entry, FileKind, Location, MisreadingKind, Scope, Skill, Skip};
use crate::platform::path;
use crate::source::Chooser;

pub fn load(pi: &Pi, loader: &mut Loader, scopes: &Scopes, packages: &[Package]) {
    let mut candidates = resources::from_flags(pi, loader, packages, Resource::Skills);
    let mut discovered = resources::discover(pi, loader, scopes, packages, Resource::Skills);
    if pi.flags.no_skills {
        let skip = Skip::new(
            Cause::SwitchedOff,
            "--no-skills is given",
            "Run without --no-skills, or add this skill with --skill.",
        );
        discovered.iter_mut().for_each(|candidate| candidate.off = Some(skip.clone()));
    }
    candidates.extend(discovered);
    candidates.extend(pi.flags.skills.iter().flat_map(|given| from_flag(pi, loader, given)));
    let unlisted = no_reading_tool(pi, loader);
    add_all(loader, candidates, unlisted);
}

/// Loads the skills of these packages, whatever the flags say.
pub fn of_packages(pi: &Pi, loader: &mut Loader, scopes: &Scopes, packages: &[Package]) {
    let candidates = resources::discover(pi, loader, scopes, packages, Resource::Skills);
    add_all(loader, candidates, None);
}

/// Loads these files as if they were in a folder of skills.
pub fn of_files(loader: &mut Loader, files: &[String]) {
    let (scope, rank) = (Scope::Project, Rank::ProjectFound);
    let present = files.iter().filter(|file| loader.exists(file, FileKind::Skill));
    let candidates =
        present.map(|file| Candidate { path: file.clone(), scope, rank, off: None, named_at: None }).collect();
    add_all(loader, candidates, None);
}

fn add_all(loader: &mut Loader, candidates: Vec<Candidate>, unlisted: Option<Skip>) {
    let mut winners = Winners::default();
    for candidate in candidates {
        let mut entry = loader.entry(&candidate.path, FileKind::Skill, candidate.scope);
        // The project's settings name this file, or the package that holds it.
        if candidate.scope == Scope::Project && candidate.rank != Rank::ProjectFound {
            entry.origin = loader.disk.origin(&candidate.path, Chooser::Repository);
        }
        entry.skip = winners.admit(loader, candidate, &mut entry).err().or_else(|| unlisted.clone());
        loader.add(entry);
    }
}

fn from_flag(pi: &Pi, loader: &mut Loader, given: &str) -> Vec<Candidate> {
    let target = pi.locate(loader.cwd, given);
    if !loader.disk.exists(&target) {
        let message = format!("--skill {given} was not found: {} does not exist", loader.show(&target));
        let fix = "Correct the path. It is relative to the folder where pi starts.";
        loader.misreading(MisreadingKind::UnmatchedPattern, vec![Location::file(&target)], message, fix);
    }
    let files = files_at(loader, &target, Resource::Skills, Scope::Flag).into_iter();
    files
        .map(|path| Candidate { path, scope: Scope::Flag, rank: Rank::GlobalListed, off: None, named_at: None })
        .collect()
}

fn no_reading_tool(pi: &Pi, loader: &Loader) -> Option<Skip> {
    let readers: &[&str] = if pi.has(Feature::SkillsThroughBash) { &["read", "bash"] } else { &["read"] };
    let can_read = loader.stack.inputs.tools.iter().any(|tool| readers.contains(&tool.as_str()));
    let reason = format!("pi lists skills only when the tool {} is active", readers.join(" or "));
    (!can_read).then(|| Skip::new(Cause::NoReadingTool, reason, "Add `read` to the tools."))
}

/// The skill that was loaded first for each real path and for each name.
#[derive(Default)]
struct Winners {
    by_real_path: FxHashMap<String, String>,
    by_name: FxHashMap<String, String>,
}

impl Winners {
    fn admit(&mut self, loader: &mut Loader, candidate: Candidate, entry: &mut Entry) -> Result<(), Skip> {
        let file = &candidate.path;
        let real = path::key(&loader.disk.real(file));
        if let Some(skip) = candidate.off {
            let wants_text = loader.disk.is_sealed() && skip.cause != Cause::ReachedTwice;
            entry.document = wants_text.then(|| loader.peek(file)).flatten();
            return Err(skip);
        }
        if let Some(first) = self.by_real_path.get(&real) {
            return Err(loader.reached_twice(first));
        }
        if !file.ends_with(".md") {
            return Err(Skip::new(Cause::NotASkill, "a skill's file name must end in .md", "Rename it."));
        }
        let document = loader.read(file).map_err(|error| Skip::unreadable(&error))?;
        entry.document = Some(Arc::clone(&document));
        let header = skill_file::read(loader, file, &document)?;
        let skill =
            Skill { name: header.name, description: header.description, packaged: candidate.rank == Rank::Package };
        let name = &entry.skill.insert(Arc::new(skill)).name;
        if let Some(winner) = self.by_name.get(name) {
            return Err(loader.name_taken(name, winner, "Give one of them another `name`."));
        }
        self.by_name.insert(name.clone(), file.clone());
        self.by_real_path.insert(real, file.clone());
        header.manual_only.map_or(Ok(()), |place| {
            let reason =
                "it is manual-only: you can load it with a /skill: command, but it is not listed for the model";
            Err(Skip::new(Cause::ManualOnly, reason, "Nothing to do.").by(place))
        })
    }
}
