//! What a clone would do to the user's own set-up.

use rustc_hash::FxHashMap;

use super::{Harness, Loader};
use crate::model::{Capability, CapabilityKind, Entry, FileKind, Loadout, Location, Skill};
use crate::source::Disk;

/// The user's global skills, appended text and extensions.
pub struct UserSetup<'a> {
    harness: &'a dyn Harness,
    disk: &'a Disk,
    loadout: Loadout,
}

impl<'a> UserSetup<'a> {
    /// `disk` is an open one; no file of the repository is read through it unless the user's settings name it.
    pub fn new(harness: &'a dyn Harness, disk: &'a Disk) -> Self {
        let mut loader = Loader::new(disk, &disk.repo.root, None);
        harness.load_user_setup(&mut loader);
        Self { harness, disk, loadout: loader.finish() }
    }

    /// Gives a stack the user's real trust decision, and the capabilities that it has over the user's files.
    pub fn confront(&self, mut stack: Loadout) -> Loadout {
        let cwd = stack.cwd.clone();
        let mut loader = Loader::new(self.disk, &cwd, None);
        stack.trust = self.harness.trust(&mut loader);
        stack.diagnostics.errors.append(&mut loader.loadout.diagnostics.errors);
        let capabilities = [self.displaced_skills(&stack), self.replaced_append(&stack), self.named_by_user()].concat();
        stack.capabilities.extend(capabilities);
        stack
    }

    fn capability(&self, kind: CapabilityKind, theirs: &Entry, own: &Entry, role: &str) -> Capability {
        let what = format!(
            "{} takes the place of your {role}, {}",
            self.disk.repo.show(&theirs.path),
            self.disk.repo.show(&own.path)
        );
        Capability { kind, gated: true, what, places: vec![Location::file(&theirs.path)], fix: None }
    }

    fn displaced_skills(&self, stack: &Loadout) -> Vec<Capability> {
        let outside = self.loadout.usable_skills().filter(|(entry, _)| !self.disk.repo.contains(&entry.path));
        let own: FxHashMap<&str, (&Entry, &Skill)> =
            outside.map(|(entry, skill)| (skill.name.as_str(), (entry, skill))).collect();
        let displaced = stack.usable_skills().filter_map(|(theirs, skill)| {
            let (own, own_skill) = own.get(skill.name.as_str())?;
            let wins = !skill.packaged || own_skill.packaged;
            wins.then(|| {
                self.capability(CapabilityKind::DisplacesSkill, theirs, own, &format!("skill `{}`", skill.name))
            })
        });
        displaced.collect()
    }

    fn replaced_append(&self, stack: &Loadout) -> Vec<Capability> {
        let own =
            self.loadout.loaded_of(FileKind::Append).next().filter(|(own, _)| !self.disk.repo.contains(&own.path));
        // An empty file replaces the user's as well as a full one does.
        let theirs = stack.inputs.appended.iter().find_map(|text| stack.entry(text.path.as_ref()?));
        Vec::from_iter(
            own.zip(theirs).map(|((own, _), theirs)| {
                self.capability(CapabilityKind::ReplacesPrompt, theirs, own, "appended text")
            }),
        )
    }

    /// Global settings that point into the clone need no trust.
    fn named_by_user(&self) -> Vec<Capability> {
        let skills = self.loadout.usable_skills().map(|(entry, _)| (&entry.path, CapabilityKind::Provides));
        let used = skills.chain(self.loadout.extensions().map(|file| (file, CapabilityKind::RunsCode)));
        let capability = |(file, kind): (&String, CapabilityKind)| {
            let file = self.disk.real(file);
            let what = format!("your global set-up loads {}", self.disk.repo.show(&file));
            Capability {
                kind,
                gated: false,
                what,
                places: vec![Location::file(&file)],
                fix: Some("Take it out of your global set-up.".to_owned()),
            }
        };
        used.filter(|(file, _)| self.disk.repo.supplies(file)).map(capability).collect()
    }
}
