//! Finds the `SKILL.md` files below one root, level by level, as Codex does.

use std::collections::VecDeque;

use rustc_hash::FxHashSet;

use crate::harness::{Loader, near_miss};
use crate::model::{Cause, FileKind, Location, Scope, Skip};
use crate::platform::path;
use crate::source::{Child, Kind, Node};

const NAME: &str = "SKILL.md";

/// Codex's limits for one root.
const MAX_DEPTH: usize = 6;
const MAX_FOLDERS: usize = 2_000;
const MAX_ENTRIES: usize = 20_000;

/// Returns the skill files that Codex reads, and records the ones that it skips.
pub fn walk(loader: &mut Loader, root: &str, scope: Scope) -> Vec<String> {
    let mut entered = FxHashSet::from_iter([loader.disk.real(root)]);
    let (mut queue, mut found, mut entries) = (VecDeque::from([(root.to_owned(), 0)]), Vec::new(), 0);
    let too_large = Skip::new(
        Cause::OverBudget,
        format!("codex stops searching {} after {MAX_FOLDERS} folders or {MAX_ENTRIES} entries", loader.show(root)),
        "Move everything that is not a skill, such as node_modules, out of that folder.",
    );
    while let Some((folder, depth)) = queue.pop_front() {
        if entries >= MAX_ENTRIES {
            near_miss::skills_below(loader, &folder, scope, &too_large);
            continue;
        }
        for child in loader.list(&folder).iter() {
            entries += 1;
            let file = path::join(&folder, &child.name);
            // Codex ignores a `SKILL.md` that is a link, so follow only links that may lead to a folder.
            let is_file_link = child.node == Node::Link && child.name == NAME;
            let kind =
                if is_file_link { loader.disk.kind(&file) } else { loader.follow(&file, child, FileKind::Skill) };
            if kind != Kind::Folder {
                match passed_over(loader, &file, child, depth) {
                    Some(skip) => loader.skip(&file, FileKind::Skill, scope, skip),
                    None if child.name != NAME => {}
                    None if entries > MAX_ENTRIES => loader.skip(&file, FileKind::Skill, scope, too_large.clone()),
                    None => found.push(file),
                }
            } else if let Some(skip) = not_entered(&child.name, depth) {
                if child.name != ".system" && child.name != ".git" {
                    near_miss::skills_below(loader, &file, scope, &skip);
                }
            } else if entered.insert(loader.disk.real(&file)) {
                if entered.len() > MAX_FOLDERS || entries > MAX_ENTRIES {
                    near_miss::skills_below(loader, &file, scope, &too_large);
                } else {
                    queue.push_back((file, depth + 1));
                }
            }
        }
    }
    found
}

fn not_entered(name: &str, depth: usize) -> Option<Skip> {
    if name.starts_with('.') {
        let reason = "codex does not look in a folder whose name starts with a dot";
        return Some(Skip::new(Cause::Misplaced, reason, "Rename the folder."));
    }
    let reason = || format!("codex searches for skills only {MAX_DEPTH} folders deep");
    (depth >= MAX_DEPTH).then(|| Skip::new(Cause::Misplaced, reason(), "Move the skill's folder further up."))
}

/// The reason that Codex ignores a file that looks like a skill.
fn passed_over(loader: &Loader, file: &str, child: &Child, depth: usize) -> Option<Skip> {
    if child.name == NAME {
        let (reason, fix) = match child.node {
            Node::Link => {
                ("it is a symbolic link, and codex follows links to folders only", "Link the skill's folder instead.")
            }
            Node::Special => ("it is not a regular file", "Replace it with a regular file."),
            Node::File | Node::Folder => return None,
        };
        return Some(Skip::new(Cause::Dropped, reason, fix).by(Location::file(file)));
    }
    if child.name.eq_ignore_ascii_case(NAME) {
        let siblings = loader.disk.list(path::parent(file)).unwrap_or_default();
        // Deeper in the tree, such a file is probably a page of a skill's documentation.
        let is_meant = depth <= 1 && siblings.iter().all(|sibling| sibling.name != NAME);
        let cause = if is_meant { Cause::WrongCase } else { Cause::Misplaced };
        return Some(Skip::new(cause, "codex reads only the exact name SKILL.md", "Rename it to SKILL.md."));
    }
    let is_loose = depth == 0 && child.name.ends_with(".md") && !child.name.to_lowercase().starts_with("readme");
    let fix = "Give it a folder of its own, and rename it to SKILL.md.";
    is_loose.then(|| Skip::new(Cause::Misplaced, "codex reads a skill only from a file named SKILL.md", fix))
}
