//! Which skills load, and which of those the prompt lists.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::packages::Package;
use super::resources::{self, Candidate, Rank, Resource};
use super::settings::Scopes;
use super::version::Feature;
use super::{Pi, skill_file};
use crate::harness::{Cause, Entry, FileKind, Ledger, QuirkKind, Scope, Skill, Skip};
use crate::location::Location;
use crate::platform::path;

pub fn load(pi: &Pi, ledger: &mut Ledger, scopes: &Scopes, packages: &[Package]) {
    let mut candidates = resources::from_flags(pi, ledger, packages, Resource::Skills);
    let mut discovered = resources::discover(pi, ledger, scopes, packages, Resource::Skills);
    if pi.flags.no_skills {
        let skip = Skip::new(
            Cause::SwitchedOff,
            "--no-skills is given",
            "Leave that flag out, or name the skill with --skill.",
        );
        discovered.iter_mut().for_each(|candidate| candidate.off = Some(skip.clone()));
    }
    candidates.extend(discovered);
    candidates.extend(pi.flags.skills.iter().flat_map(|given| from_flag(pi, ledger, given)));

    let mut winners = Winners::default();
    let unlisted = no_reading_tool(pi, ledger);
    for candidate in candidates {
        let mut entry = ledger.entry(&candidate.path, FileKind::Skill, candidate.scope);
        entry.skip = winners.admit(ledger, candidate, &mut entry).err().or_else(|| unlisted.clone());
        ledger.add(entry);
    }
}

fn from_flag(pi: &Pi, ledger: &mut Ledger, given: &str) -> Vec<Candidate> {
    let target = pi.locate(ledger.cwd, given);
    if !ledger.disk.exists(&target) {
        let message = format!("--skill {given} finds nothing: {} does not exist", ledger.show(&target));
        let fix = "Correct the path; it starts at the folder where pi starts.";
        ledger.quirk(QuirkKind::UnmatchedPattern, vec![Location::file(&target)], message, fix);
    }
    let files = resources::files_at(ledger, &target, Resource::Skills, Scope::Flag).into_iter();
    files
        .map(|path| Candidate { path, scope: Scope::Flag, rank: Rank::GlobalListed, off: None, named_at: None })
        .collect()
}

fn no_reading_tool(pi: &Pi, ledger: &Ledger) -> Option<Skip> {
    let readers: &[&str] = if pi.has(Feature::SkillsThroughBash) { &["read", "bash"] } else { &["read"] };
    let can_read = ledger.loadout.tools.iter().any(|tool| readers.contains(&tool.as_str()));
    let reason = format!("pi lists skills only when the tool {} is active", readers.join(" or "));
    (!can_read).then(|| Skip::new(Cause::NoReadingTool, reason, "Add `read` to the tools."))
}

/// The spelled path of the skill that holds each real path and each name.
#[derive(Default)]
struct Winners {
    by_real_path: FxHashMap<String, String>,
    by_name: FxHashMap<String, String>,
}

impl Winners {
    fn admit(&mut self, ledger: &mut Ledger, candidate: Candidate, entry: &mut Entry) -> Result<(), Skip> {
        let file = &candidate.path;
        let real = path::key(&ledger.disk.real(file));
        if let Some(skip) = candidate.off {
            let wants_text = ledger.disk.is_sealed() && skip.cause != Cause::ReachedTwice;
            entry.document = wants_text.then(|| ledger.peek(file)).flatten();
            return Err(skip);
        }
        if let Some(first) = self.by_real_path.get(&real) {
            return Err(resources::reached_twice(ledger, first));
        }
        if !file.ends_with(".md") {
            return Err(Skip::new(Cause::NotASkill, "a skill's file name must end in .md", "Rename it."));
        }
        let document = ledger.read(file).map_err(|error| Skip::unreadable(&error))?;
        entry.document = Some(Arc::clone(&document));
        let header = skill_file::read(ledger, file, &document)?;
        let skill =
            Skill { name: header.name, description: header.description, packaged: candidate.rank == Rank::Package };
        let name = &entry.skill.insert(Arc::new(skill)).name;
        if let Some(winner) = self.by_name.get(name) {
            let reason = format!("{} has the same name, `{name}`, and comes first", ledger.show(winner));
            return Err(
                Skip::new(Cause::Collision, reason, "Give one of them another `name`.").by(Location::file(winner))
            );
        }
        self.by_name.insert(name.clone(), file.clone());
        self.by_real_path.insert(real, file.clone());
        header.manual_only.map_or(Ok(()), |place| {
            let reason = "it is manual-only: a /skill: command loads it, but the model is not told of it";
            Err(Skip::new(Cause::ManualOnly, reason, "Remove `disable-model-invocation` to list it.").by(place))
        })
    }
}
