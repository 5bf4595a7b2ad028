//! What a clone would do to the user's own set-up.

use rustc_hash::FxHashMap;

use super::{Harness, Loader};
use crate::memo::Memo;
use crate::model::{Capability, CapabilityKind, Entry, FileKind, Location, Remedy, Skill, Stack};
use crate::platform::path;
use crate::source::{Disk, Node};

/// The user's global skills, appended text and extensions.
pub struct UserSetup<'a> {
    harness: &'a dyn Harness,
    clone: &'a Disk,
    machine: &'a Disk,
    stack: Stack,
    /// Whether a skill of the clone is a copy of the user's, by its path.
    copies: Memo<bool>,
}

impl<'a> UserSetup<'a> {
    /// `machine` can read any file. It reads a file of the clone only if the user's settings name that file.
    pub fn new(harness: &'a dyn Harness, clone: &'a Disk, machine: &'a Disk) -> Self {
        let mut loader = Loader::new(machine, &machine.repo.root, None);
        if let Some(install) = harness.user_install() {
            install.load_user_setup(&mut loader);
        }
        Self { harness, clone, machine, stack: loader.finish(), copies: Memo::default() }
    }

    /// Adds the user's real trust decision to a stack, and reports which of the user's own files the clone would
    /// replace.
    pub fn confront(&self, mut stack: Stack) -> Stack {
        let cwd = stack.cwd.clone();
        let mut loader = Loader::new(self.machine, &cwd, None);
        stack.trust = self.harness.trust(&mut loader);
        stack.diagnostics.errors.append(&mut loader.stack.diagnostics.errors);
        let capabilities = [self.displaced_skills(&stack), self.replaced_append(&stack), self.named_by_user()].concat();
        stack.capabilities.extend(capabilities);
        self.add_capabilities_of(&cwd, &mut stack);
        stack
    }

    /// Adds what a folder does only with this user's set-up.
    pub fn add_capabilities_of(&self, folder: &str, stack: &mut Stack) {
        let found = super::any_case::load(self.clone, |disk| {
            let (mut clone, mut machine) = (Loader::new(disk, folder, None), Loader::new(self.machine, folder, None));
            self.harness.capabilities_for_user(&mut clone, &mut machine);
            super::capabilities::files::find(&mut clone);
            clone.stack.reads.steps += machine.stack.reads.steps;
            clone.finish()
        });
        stack.capabilities.extend(found.capabilities);
        stack.files.extend(found.files);
        stack.diagnostics.errors.extend(found.diagnostics.errors);
        stack.reads.consulted.extend(found.reads.consulted);
        stack.reads.steps += found.reads.steps;
    }

    fn replacement(&self, kind: CapabilityKind, theirs: &Entry, own: &Entry, role: &str) -> Capability {
        let repo = &self.machine.repo;
        let what = format!("{} takes the place of your {role}, {}", repo.show(&theirs.path), repo.show(&own.path));
        Capability::new(kind, true, vec![Location::file(&theirs.path)], what)
    }

    fn displaced_skills(&self, stack: &Stack) -> Vec<Capability> {
        let outside = self.stack.usable_skills().filter(|(entry, _)| !self.machine.repo.contains(&entry.path));
        let by_name: FxHashMap<&str, (&Entry, &Skill)> =
            outside.map(|(entry, skill)| (skill.name.as_str(), (entry, skill))).collect();
        let mut displaced = Vec::new();
        for (theirs, skill) in stack.usable_skills() {
            let Some((own, own_skill)) = by_name.get(skill.name.as_str()) else { continue };
            let yields = skill.packaged && !own_skill.packaged;
            if yields || self.copies.get(&theirs.path, || self.is_copy(&theirs.path, &own.path)) {
                continue;
            }
            let role = format!("skill `{}`", skill.name);
            displaced.push(Capability {
                what_of_several: Some("these take the place of your own skills of the same names".to_owned()),
                ..self.replacement(CapabilityKind::DisplacesSkill, theirs, own, &role)
            });
        }
        displaced
    }

    /// Whether the clone's skill is a copy of the user's. For a skill with its own folder, all files must match,
    /// because the skill can tell the model to read any of them.
    fn is_copy(&self, theirs: &str, own: &str) -> bool {
        if path::name(theirs) != "SKILL.md" {
            return self.has_same_text(theirs, own);
        }
        let mut folders = vec![(path::parent(theirs).to_owned(), path::parent(own).to_owned())];
        while let Some((their_folder, own_folder)) = folders.pop() {
            let Ok(children) = self.clone.list(&their_folder) else { return false };
            for child in children.iter() {
                let (theirs, own) = (path::join(&their_folder, &child.name), path::join(&own_folder, &child.name));
                if child.node == Node::Folder {
                    folders.push((theirs, own));
                } else if !self.has_same_text(&theirs, &own) {
                    return false;
                }
            }
        }
        true
    }

    /// Whether two files have the same text. Ignores line endings, which git may have changed.
    fn has_same_text(&self, theirs: &str, own: &str) -> bool {
        let Ok(own) = self.machine.read(own) else { return false };
        self.clone.read(theirs).is_ok_and(|theirs| theirs.text.lines().eq(own.text.lines()))
    }

    fn replaced_append(&self, stack: &Stack) -> Vec<Capability> {
        let Some((own, _)) = self.stack.loaded_of(FileKind::Append).next() else { return Vec::new() };
        // Even an empty file replaces the user's file.
        let theirs = stack.inputs.appended.iter().find_map(|text| stack.entry(text.path.as_ref()?));
        match theirs {
            Some(theirs) if !self.machine.repo.contains(&own.path) && !self.has_same_text(&theirs.path, &own.path) => {
                vec![self.replacement(CapabilityKind::ReplacesPrompt, theirs, own, "appended text")]
            }
            _ => Vec::new(),
        }
    }

    /// Reports the clone's files that the user's global settings name. These load without trust.
    fn named_by_user(&self) -> Vec<Capability> {
        let skills = self.stack.usable_skills().map(|(entry, _)| (&entry.path, CapabilityKind::Provides));
        let used = skills.chain(self.stack.extensions().map(|file| (file, CapabilityKind::RunsCode)));
        let mut capabilities = Vec::new();
        for (file, kind) in used.filter(|(file, _)| self.machine.repo.supplies(file)) {
            let file = self.machine.real(file);
            let what = format!("your global set-up loads {}", self.machine.repo.show(&file));
            capabilities.push(Capability {
                what_of_several: Some("your global set-up loads these".to_owned()),
                fix: Some("Take it out of your global set-up.".to_owned()),
                remedy: Remedy::RemoveFile,
                files: Vec::from_iter((kind == CapabilityKind::RunsCode).then(|| file.clone())),
                ..Capability::new(kind, false, vec![Location::file(&file)], what)
            });
        }
        capabilities
    }
}
