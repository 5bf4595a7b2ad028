//! The instructions that load when the model reads a file: those of the folders on the way, and rules with `paths`.

use rustc_hash::FxHashSet;

use super::pass::{Pass, Waiting};
use super::{LOCAL, SHARED, Start, agents_md};
use crate::harness::claude_code::launch::Launch;
use crate::harness::claude_code::{layout, paths};
use crate::harness::{Addition, Loader};
use crate::model::{Cause, Entry, Scope, Skip};
use crate::platform::path;

/// Returns the instructions that reading `file` adds, in the order of the request. `folders` are the subfolders between
/// the working directory and the file.
pub fn load(start: Start, folders: &[&str], file: Option<&str>, launch: &Launch, loader: &mut Loader) -> Vec<Addition> {
    let sent = loader.stack.loaded().map(|entry| entry.path.clone()).collect();
    let mut later = Later { file, sent, added: Vec::new() };
    let (users, projects): (Vec<_>, Vec<_>) =
        start.waiting.into_iter().partition(|rule| rule.entry.scope == Scope::Global);
    later.add_matching(users, loader);

    let mut pass = Pass::new(launch, &start.excludes);
    let mut hiders_by_folder = Vec::new();
    for folder in folders {
        let mut hiders = vec![path::join(folder, SHARED), layout::inside(folder, SHARED), path::join(folder, LOCAL)];
        hiders.retain(|file| {
            let off = if path::name(file) == LOCAL { &start.local_off } else { &start.project_off };
            pass.file(file, Scope::Project, off.as_ref(), loader)
        });
        pass.rules(&layout::inside(folder, "rules"), Scope::Project, start.project_off.as_ref(), loader);
        for found in pass.found.drain(..) {
            later.add_from_folder(found.entry, folder, loader);
        }
        later.add_matching(std::mem::take(&mut pass.waiting), loader);
        hiders_by_folder.push(hiders);
    }
    later.add_matching(projects, loader);

    // An `AGENTS.md` is skipped if a file that loaded before this pass has the same text.
    let earlier: Vec<_> = loader.stack.loaded().chain(later.added.iter().map(|added| &added.entry)).cloned().collect();
    let mut pass = Pass::new(launch, &start.excludes);
    for (folder, hiders) in folders.iter().zip(hiders_by_folder) {
        let hiders = if start.hiders.is_empty() { &hiders } else { &start.hiders };
        if start.agents_off.is_none() && !start.reads_both && !hiders.is_empty() {
            agents_md::hide(&[folder], hiders, &[], loader);
            continue;
        }
        for file in agents_md::files(folder) {
            pass.file(&file, Scope::Project, start.agents_off.as_ref(), loader);
        }
        for found in pass.found.drain(..) {
            match earlier.iter().find(|old| old.scope == Scope::Project && text(old) == text(&found.entry)) {
                Some(twin) => loader.add(found.entry.skipped(loader.reached_twice(&twin.path))),
                None => later.add_from_folder(found.entry, folder, loader),
            }
        }
    }
    later.added
}

fn text(entry: &Entry) -> Option<&str> {
    entry.sent().map(|document| document.text.as_str())
}

struct Later<'a> {
    file: Option<&'a str>,
    /// The paths of the files that were already sent to the model.
    sent: FxHashSet<String>,
    added: Vec<Addition>,
}

impl Later<'_> {
    fn add_from_folder(&mut self, entry: Entry, folder: &str, loader: &mut Loader) {
        let reason = match &entry.importer {
            Some(place) => format!("{} imports it", place.cited_as(&loader.show(&place.path))),
            None => format!("it applies to everything in {}", loader.show(folder)),
        };
        self.add(Addition { entry, reason }, loader.cwd, loader);
    }

    fn add_matching(&mut self, rules: Vec<Waiting>, loader: &mut Loader) {
        let Some(file) = self.file else { return };
        // Rules from an `--add-dir` folder load at startup or not at all.
        for Waiting { entry, base, patterns } in rules.into_iter().filter(|rule| rule.entry.scope != Scope::Flag) {
            if let Some(pattern) = paths::matching(&patterns, &entry.path, &base, file, loader) {
                self.add(Addition::matching(entry, &pattern), &base, loader);
            }
        }
    }

    /// Adds a file that loads on demand. A project's file must be inside `base`, and an imported file must be inside
    /// the working directory.
    fn add(&mut self, Addition { entry, reason }: Addition, base: &str, loader: &mut Loader) {
        let is_inside = match entry.importer {
            Some(_) => path::contains(loader.cwd, &loader.disk.real(&entry.path)),
            None => path::contains(base, &entry.path),
        };
        if !is_inside && entry.scope != Scope::Global {
            let reason = "it is outside the folder where claude starts, and such a file never loads on demand";
            loader.add(entry.skipped(Skip::new(Cause::NotInPrompt, reason, "Move it into that folder.")));
        } else if self.sent.insert(entry.path.clone()) {
            self.added.push(Addition { entry, reason });
        }
    }
}
