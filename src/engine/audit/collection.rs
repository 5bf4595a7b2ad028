//! Finds the skills that users would install from a folder. The folder can be one skill or a collection of skills.

use crate::engine::survey::Walk;
use crate::platform::path;
use crate::source::{Disk, Node};

/// A folder whose name ends in one of these words holds tests, samples or third-party code.
const MATERIAL: &str = "test tests testdata spec specs e2e evals mocks fixture fixtures snapshots golden example examples \
    sample samples demo demos template templates vendor vendored party";

/// A folder that has one of these files is an application or a library.
const MANIFESTS: [&str; 4] = ["package.json", "pyproject.toml", "Cargo.toml", "go.mod"];

/// In an application, a skill counts as installable only up to this depth, or in the `skills` folder.
const APPLICATION_DEPTH: usize = 2;

/// The file of every skill in the walk, in path order. Also checks linked folders, which the walk does not enter.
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

/// Whether a user who installs from `top` would get this skill. False for fixtures and an application's own data.
pub fn is_offered(disk: &Disk, top: &str, skill: &str) -> bool {
    if !path::contains(top, skill) {
        return false;
    }
    let mut folders: Vec<_> = path::ancestors(skill).skip(1).take_while(|folder| folder.len() > top.len()).collect();
    folders.reverse();
    let Some((own, above)) = folders.split_last() else { return true };
    if path::name(folders[0]).eq_ignore_ascii_case("skills") {
        // A skill inside another skill is a sample. It is read as one of the outer skill's files.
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
