//! Separates folders where people start an agent from folders of samples, templates and vendored code.

use rustc_hash::FxHashSet;

use super::selection::Selection;
use crate::config::Policy;
use crate::engine::survey::Walk;
use crate::platform::path;
use crate::source::{Disk, Kind};

/// Subfolders of these are samples. An instruction file directly in one is often about writing the samples.
const COLLECTIONS: [&str; 8] = ["example", "examples", "sample", "samples", "demo", "demos", "prompts", "specs"];

/// At the repository's top, subfolders of these hold earlier versions. Further down, the words often name live code.
const EARLIER: [&str; 6] = ["legacy", "old", "deprecated", "attic", "backup", "backups"];

const MATERIAL: [&str; 26] = [
    "archive",
    "archives",
    "archived",
    "template",
    "templates",
    "boilerplate",
    "boilerplates",
    "scaffolds",
    "skeleton",
    "starters",
    "fixture",
    "fixtures",
    "testdata",
    "test-data",
    "snapshots",
    "golden",
    "vendor",
    "vendors",
    "vendored",
    "third-party",
    "thirdparty",
    "3rdparty",
    "external",
    "extern",
    "site-packages",
    "bower-components",
];

/// These words also mark a sample folder when they end its name, as in `test-fixtures`, unless the folder is a package.
const LAST_WORDS: [&str; 12] = [
    "archive",
    "archives",
    "archived",
    "fixtures",
    "templates",
    "template",
    "assets",
    "presets",
    "stubs",
    "scaffold",
    "blueprints",
    "boilerplate",
];

/// The dot-folders whose files a team writes itself.
const OWN_DOT_FOLDERS: [&str; 2] = [".github", ".gitlab"];

/// A folder with one of these is a package that also ships a skill.
const MANIFESTS: [&str; 4] = ["package.json", "pyproject.toml", "Cargo.toml", "go.mod"];

/// The folders to check, and the selected instruction files that are skipped.
pub fn sort_out<'a>(
    walk: &'a Walk,
    disk: &Disk,
    policy: &Policy,
    selection: &Selection,
) -> (FxHashSet<&'a str>, Vec<String>) {
    let (mut folders, mut passed_over) = (FxHashSet::default(), Vec::new());
    for marked in walk.marked.iter().filter(|marked| !policy.exclude.covers(&disk.repo.relative(&marked.folder))) {
        let files = || marked.marks.iter().map(|name| path::join(&marked.folder, name));
        let is_included = || files().any(|file| policy.include.covers(&disk.repo.relative(&file)));
        // A sample folder is checked if the user names it on the command line.
        let is_named =
            || path::ancestors(&marked.folder).any(|above| selection.names_folder(above) && is_material(disk, above));
        if !is_material(disk, &marked.folder) || is_included() || is_named() {
            folders.insert(marked.folder.as_str());
        } else {
            passed_over.extend(files().filter(|file| selection.covers(file)));
        }
    }
    (folders, passed_over)
}

pub fn is_material(disk: &Disk, folder: &str) -> bool {
    let mut inside = path::ancestors(folder).take_while(|above| above.len() > disk.repo.root.len());
    inside.any(|above| {
        let is_own = above == folder;
        let is_earlier = !is_own && path::parent(above) == disk.repo.root && EARLIER.contains(&path::name(above));
        is_earlier
            || has_telling_name(above, is_own)
            || has_telling_end(disk, above, is_own)
            || is_skill(disk, above)
            || is_assistant(disk, above)
    })
}

fn has_telling_name(folder: &str, is_own: bool) -> bool {
    let name = path::name(folder).to_lowercase().replace('_', "-");
    if name.starts_with('.') {
        return !OWN_DOT_FOLDERS.contains(&name.as_str());
    }
    let name = name.trim_matches('-');
    // In `com/example/app`, `example` is part of a package name.
    let is_collection = COLLECTIONS.contains(&name) && !matches!(path::name(path::parent(folder)), "com" | "org");
    MATERIAL.contains(&name) || !is_own && is_collection
}

/// Whether the folder holds old files, or files that the product copies into its users' projects. For a package such as
/// `email-templates`, this is true of its subfolders but not of the package's own folder.
fn has_telling_end(disk: &Disk, folder: &str, is_own: bool) -> bool {
    let name = path::name(folder).to_lowercase();
    let last_word = name.trim_matches(['-', '_']).rsplit(['-', '_', '.']).next().unwrap_or_default();
    LAST_WORDS.contains(&last_word)
        && (!is_own && matches!(last_word, "fixtures" | "templates") || !is_package(disk, folder))
}

fn is_skill(disk: &Disk, folder: &str) -> bool {
    let has = |name: &str| disk.kind(&path::join(folder, name)) == Kind::File;
    has("SKILL.md") && (path::name(path::parent(folder)) == "skills" || !MANIFESTS.into_iter().any(has))
}

/// Whether the folder is the workspace of a deployed assistant, as in OpenClaw. Its `AGENTS.md` is not about the code.
fn is_assistant(disk: &Disk, folder: &str) -> bool {
    disk.exists(&path::join(folder, "SOUL.md")) && !is_package(disk, folder)
}

fn is_package(disk: &Disk, folder: &str) -> bool {
    MANIFESTS.iter().any(|manifest| disk.exists(&path::join(folder, manifest)))
}
