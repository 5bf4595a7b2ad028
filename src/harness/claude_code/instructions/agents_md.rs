//! Handles `AGENTS.md`, which Claude Code reads by default only if a project has no `CLAUDE.md`.

use super::pass::{Found, Pass};
use crate::harness::Loader;
use crate::harness::claude_code::launch::Launch;
use crate::harness::claude_code::layout::{self, FOLDER};
use crate::model::{Cause, Entry, FileKind, Location, Scope, Skip};
use crate::platform::path;
use crate::source::Kind;

pub const NAME: &str = "AGENTS.md";

pub fn files(folder: &str) -> [String; 2] {
    [path::join(folder, NAME), layout::inside(folder, NAME)]
}

/// Records the `AGENTS.md` files that are skipped because the `CLAUDE.md` files in `hiders` exist.
pub fn hide(folders: &[&str], hiders: &[String], found: &[Found], loader: &mut Loader) {
    for (folder, file) in folders.iter().flat_map(|folder| files(folder).map(|file| (*folder, file))) {
        if loader.probe(&file, FileKind::Other) != Kind::File {
            continue;
        }
        let real = loader.disk.real(&file);
        if let Some(twin) = found.iter().find(|other| loader.disk.real(&other.entry.path) == real) {
            loader.skip(&file, FileKind::Context, Scope::Project, loader.reached_twice(&twin.entry.path));
            continue;
        }
        let beside = hiders.iter().find(|hider| place_of(hider) == folder);
        let winner = beside.unwrap_or(&hiders[0]);
        let fix = match beside.filter(|hider| path::name(hider) == "CLAUDE.md") {
            Some(hider) => {
                let way = path::relative(path::parent(&loader.disk.real(hider)), &file);
                let (way, hider) = (way.replace(' ', "\\ "), loader.show(hider));
                format!(
                    "Add the line `@{way}` to {hider}. If people start claude in subfolders, where that import needs \
                     their approval, merge the two files and make {hider} a link instead."
                )
            }
            None => format!(
                "In the same folder, add a CLAUDE.md that links to it (`ln -s {NAME} CLAUDE.md`) or contains the \
                 line `@{NAME}`."
            ),
        };
        let reason = format!("claude-code reads no {NAME} once it finds {}", loader.show(winner));
        let cause = if is_expected(&file, winner, found, loader) { Cause::Replaced } else { Cause::Shadowed };
        let skip = Skip::new(cause, reason, fix).by(Location::file(winner));
        loader.skip_with_text(&file, FileKind::Context, Scope::Project, skip);
    }
}

/// Whether skipping `file` is harmless: it is part of a skill, or it is in a subfolder and `winner` mentions its path.
fn is_expected(file: &str, winner: &str, found: &[Found], loader: &Loader) -> bool {
    let way = loader.disk.repo.relative(file);
    let winner = found.iter().find(|found| found.entry.path == winner).and_then(|found| found.entry.sent());
    way.split('/').any(|folder| folder == "skills")
        || way.contains('/') && winner.is_some_and(|sent| sent.text.contains(&way))
}

/// Merges the `AGENTS.md` files from the second pass into `found`, in folder order and without duplicates.
pub fn merge(second: Pass, found: &mut Vec<Found>, launch: &Launch, loader: &mut Loader) {
    // Links in this path are not resolved. If the user's file is a link to an `AGENTS.md`, that text is sent twice.
    let users = launch.user.map(|user| path::join(&user.config, "CLAUDE.md"));
    let text = |entry: &Entry| entry.excerpt.as_ref().map(|excerpt| std::sync::Arc::clone(&excerpt.text));
    let mut kept = Vec::new();
    for new in second.found {
        let own = text(&new.entry).unwrap_or_default();
        let is_same = |old: &&Entry| {
            let has_same_text = || old.sent().is_some_and(|sent| sent.text == own.text);
            old.path == new.entry.path || (old.scope == Scope::Project && has_same_text())
        };
        loader.spend(found.len() / 16, || Location::file(&new.entry.path));
        let twin = found.iter().map(|old| &old.entry).find(is_same).map(|old| &old.path);
        let as_users =
            users.as_ref().filter(|users| new.entry.importer.is_none() && **users == loader.disk.real(&new.entry.path));
        match twin.or(as_users) {
            Some(twin) => loader.add(new.entry.clone().skipped(loader.reached_twice(twin))),
            None => kept.push(new),
        }
    }
    for new in kept {
        let folder = place_of(&new.origin);
        let is_deeper = |old: &Found| {
            let theirs = place_of(&old.origin);
            old.entry.scope == Scope::Project && theirs != folder && path::contains(folder, theirs)
        };
        found.insert(found.iter().position(is_deeper).unwrap_or(found.len()), new);
    }
}

/// The folder that a file applies to: the parent of the last `.claude` in its path, or else the file's own folder.
fn place_of(file: &str) -> &str {
    let holder = path::parent(file);
    path::ancestors(holder).find(|folder| path::name(folder) == FOLDER).map_or(holder, path::parent)
}
