//! What a clone would do to the user's own set-up.

use rustc_hash::FxHashMap;

use super::{Entry, FileKind, Harness, Ledger, Loadout, Power, PowerKind, Skill};
use crate::disk::Disk;
use crate::location::Location;

/// The user's global skills, appended text and extensions.
pub struct OwnSetup<'a> {
    harness: &'a dyn Harness,
    disk: &'a Disk,
    loadout: Loadout,
}

impl<'a> OwnSetup<'a> {
    /// `disk` is an open one; no file of the repository is read through it unless the user's settings name it.
    pub fn new(harness: &'a dyn Harness, disk: &'a Disk) -> Self {
        let mut ledger = Ledger::new(disk, &disk.site.root, None);
        harness.load_own(&mut ledger);
        Self { harness, disk, loadout: ledger.finish() }
    }

    /// Gives a stack the user's real trust decision, and the powers that it has over the user's files.
    pub fn confront(&self, mut stack: Loadout) -> Loadout {
        let cwd = stack.cwd.clone();
        let mut ledger = Ledger::new(self.disk, &cwd, None);
        stack.trust = self.harness.trust(&mut ledger);
        stack.obstacles.append(&mut ledger.loadout.obstacles);
        let powers = [self.displaced_skills(&stack), self.replaced_append(&stack), self.named_by_user()].concat();
        stack.powers.extend(powers);
        stack
    }

    fn power(&self, kind: PowerKind, theirs: &Entry, own: &Entry, role: &str) -> Power {
        let what = format!(
            "{} takes the place of your {role}, {}",
            self.disk.site.show(&theirs.path),
            self.disk.site.show(&own.path)
        );
        Power { kind, gated: true, what, places: vec![Location::file(&theirs.path)] }
    }

    fn displaced_skills(&self, stack: &Loadout) -> Vec<Power> {
        let outside = self.loadout.usable_skills().filter(|(entry, _)| !self.disk.site.contains(&entry.path));
        let own: FxHashMap<&str, (&Entry, &Skill)> =
            outside.map(|(entry, skill)| (skill.name.as_str(), (entry, skill))).collect();
        let displaced = stack.usable_skills().filter_map(|(theirs, skill)| {
            let (own, own_skill) = own.get(skill.name.as_str())?;
            let wins = !skill.packaged || own_skill.packaged;
            wins.then(|| self.power(PowerKind::DisplacesSkill, theirs, own, &format!("skill `{}`", skill.name)))
        });
        displaced.collect()
    }

    fn replaced_append(&self, stack: &Loadout) -> Vec<Power> {
        let own =
            self.loadout.loaded_of(FileKind::Append).next().filter(|(own, _)| !self.disk.site.contains(&own.path));
        // An empty file replaces the user's as well as a full one does.
        let theirs = stack.appended.iter().find_map(|(file, _)| stack.entry(file.as_ref()?));
        Vec::from_iter(
            own.zip(theirs)
                .map(|((own, _), theirs)| self.power(PowerKind::ReplacesPrompt, theirs, own, "appended text")),
        )
    }

    /// Global settings that point into the clone need no trust.
    fn named_by_user(&self) -> Vec<Power> {
        let skills = self.loadout.usable_skills().map(|(entry, _)| (&entry.path, PowerKind::Provides));
        let used = skills.chain(self.loadout.extensions().map(|file| (file, PowerKind::RunsCode)));
        let power = |(file, kind): (&String, PowerKind)| {
            let file = self.disk.real(file);
            let what = format!("your global set-up loads {}", self.disk.site.show(&file));
            Power { kind, gated: false, what, places: vec![Location::file(&file)] }
        };
        used.filter(|(file, _)| self.disk.site.supplies(file)).map(power).collect()
    }
}
