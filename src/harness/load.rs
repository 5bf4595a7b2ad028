//! Loads one folder for any agent, in as much detail as a command needs.

use rustc_hash::FxHashSet;

use super::interface::Harness;
use super::loader::Loader;
use crate::model::{Cause, FileKind, LoadErrorKind, MisreadingKind, Purpose, Scope, Skip, Stack};
use crate::source::Disk;

/// Finds only the files that the agent loads.
pub fn load(harness: &dyn Harness, disk: &Disk, cwd: &str, assumed_trust: Option<bool>) -> Stack {
    let mut loader = Loader::new(disk, cwd, assumed_trust);
    harness.load(&mut loader);
    loader.finish()
}

/// Finds what the agent loads once the folder is trusted, and what it ignores although it was written for it.
pub fn review(harness: &dyn Harness, disk: &Disk, cwd: &str) -> Stack {
    let mut loader = Loader::new(disk, cwd, Some(true));
    harness.load(&mut loader);
    harness.dropped(&mut loader);
    loader.finish()
}

/// Finds what the agent loads, what it would also load if the folder were trusted, and the files that a user may
/// wrongly expect it to load.
pub fn explain(harness: &dyn Harness, disk: &Disk, cwd: &str) -> Stack {
    let mut loader = Loader::new(disk, cwd, None);
    harness.load(&mut loader);
    harness.dropped(&mut loader);
    if !loader.stack.trust.trusted {
        add_withheld(harness, &mut loader, review(harness, disk, cwd));
    }
    harness.near_misses(&mut loader);
    loader.finish()
}

impl dyn Harness + '_ {
    /// Adds the files that a user may expect to load, including those of the other supported agents.
    pub fn near_misses(&self, loader: &mut Loader) {
        let others = super::registry::AGENTS.iter().map(|agent| agent.profile);
        loader.other_agents = others.filter(|other| other.name != self.profile().name).collect();
        self.find_near_misses(loader);
    }
}

/// Finds everything that the folder can do once it is trusted, on any operating system.
pub fn expose(harness: &dyn Harness, disk: &Disk, cwd: &str) -> Stack {
    super::any_case::load(disk, |disk| {
        let mut loader = Loader::new(disk, cwd, Some(true));
        harness.load(&mut loader);
        harness.capabilities(&mut loader);
        super::capabilities::files::find(&mut loader);
        loader.finish()
    })
}

impl Loader<'_> {
    /// Finds everything that the folder would do once installed. Returns `None` if `read` finds nothing to install.
    pub fn as_installed<T>(disk: &Disk, cwd: &str, read: impl Fn(&mut Loader) -> Option<T>) -> Option<(T, Stack)> {
        let found = std::cell::OnceCell::new();
        let mut stack = super::any_case::load(disk, |disk| {
            let mut loader = Loader::new(disk, cwd, Some(true));
            if let Some(value) = read(&mut loader) {
                found.get_or_init(|| value);
            }
            super::capabilities::files::find(&mut loader);
            loader.finish()
        });
        let found = found.into_inner()?;
        for capability in &mut stack.capabilities {
            (capability.gated, capability.needs_install) = (true, true);
        }
        super::reading::add_further_reading(disk, std::slice::from_mut(&mut stack));
        Some((found, stack))
    }
}

/// Records the files that would load only if the folder were trusted.
fn add_withheld(harness: &dyn Harness, loader: &mut Loader, trusted: Stack) {
    let Stack { trust, files, reads, diagnostics, .. } = &loader.stack;
    let (consulted, misreadings) = (&reads.consulted, &diagnostics.misreadings);
    let fix = (harness.profile().advice.grant_trust)(trust.decided_by);
    let withheld = Skip::new(Cause::Untrusted, "the project is not trusted", fix).by(trust.place.clone());
    let seen = files.iter().map(|entry| &entry.path).chain(consulted.iter().map(|(file, _)| file));
    let seen: FxHashSet<String> = seen.cloned().collect();
    let new_misreadings: Vec<_> = trusted
        .diagnostics
        .misreadings
        .iter()
        .filter(|misreading| !misreadings.contains(misreading))
        .cloned()
        .collect();
    for entry in trusted.files.iter().filter(|entry| !seen.contains(&entry.path)) {
        loader.add(entry.clone().skipped(entry.skip.clone().unwrap_or_else(|| withheld.clone())));
    }
    for (file, purpose) in trusted.reads.consulted.iter().filter(|(file, _)| !seen.contains(file)) {
        match *purpose {
            Purpose::Settings => loader.skip(file, FileKind::Settings, Scope::Project, withheld.clone()),
            Purpose::Extension => loader.skip(file, FileKind::Extension, Scope::Project, withheld.clone()),
            Purpose::Manifest | Purpose::TrustStore | Purpose::IgnoreRules => {}
        }
    }
    loader.stack.diagnostics.misreadings.extend(new_misreadings);
    for error in trusted.diagnostics.errors.iter().filter(|error| error.kind == LoadErrorKind::Refusal) {
        if error.place.is_some() && !loader.stack.diagnostics.errors.contains(error) {
            let message =
                format!("{} would not start once this project is trusted: {}", harness.profile().name, error.cause);
            loader.misreading(MisreadingKind::BrokenSettings, Vec::from_iter(error.place.clone()), message, &error.fix);
        }
    }
    loader.stack.if_trusted = Some(Box::new(trusted));
}
