//! Finds the skills that a folder offers to be copied: the folder itself, or a collection.

use crate::engine::survey::Walk;
use crate::platform::path;
use crate::source::{Disk, Node};

/// A folder whose name ends in one of these words holds tests, samples or the work of others.
const MATERIAL: &str = "test tests testdata spec specs e2e evals mocks fixture fixtures snapshots golden example examples \
    sample samples demo demos template templates vendor vendored party";

/// A folder with one of these is an application or a library.
const MANIFESTS: [&str; 4] = ["package.json", "pyproject.toml", "Cargo.toml", "go.mod"];

/// An application offers a skill only this close to its top, or in its `skills` folder.
const APPLICATION_DEPTH: usize = 2;

/// Every skill's file in the walk, in path order. Folders behind links are not walked, so those are looked at too.
pub fn all_skills(walk: &Walk, disk: &Disk) -> Vec<String> {
    let mut files = Vec::new();
    for (folder, children) in &walk.listings {
        for child in children {
            if child.name.eq_ignore_ascii_case("SKILL.md") && child.node != Node::Folder {
                files.push(path::join(folder, &child.name));
            } else if child.node == Node::Link && path::name(folder) == "skills" {
                let linked = path::join(folder, &child.name);
                files.extend(disk.escape(&linked).map(|_| path::join(&linked, "SKILL.md")));
            }
        }
    }
    files.sort();
    files
}

/// Whether users who are pointed to `top` would install this skill. Fixtures and an application's own data are not.
pub fn is_offered(disk: &Disk, top: &str, skill: &str) -> bool {
    if !path::contains(top, skill) {
        return false;
    }
    let mut folders: Vec<_> = path::ancestors(skill).skip(1).take_while(|folder| folder.len() > top.len()).collect();
    folders.reverse();
    let Some((own, above)) = folders.split_last() else { return true };
    if path::name(folders[0]).eq_ignore_ascii_case("skills") {
        // A skill may hold another one as its sample. That is read as one of its files.
        return !above.iter().skip(1).any(|folder| disk.exists(&path::join(folder, "SKILL.md")));
    }
    let is_material = |folder: &&str| {
        let name = path::name(folder).to_lowercase();
        let last_word = name.trim_end_matches('_').rsplit(['-', '_']).next();
        name.starts_with('.') || MATERIAL.split(' ').any(|word| Some(word) == last_word)
    };
    if above.iter().any(is_material) {
        return false;
    }
    let is_application = MANIFESTS.iter().any(|name| disk.exists(&path::join(top, name)));
    !is_application || folders.len() <= APPLICATION_DEPTH && !is_material(own)
}
