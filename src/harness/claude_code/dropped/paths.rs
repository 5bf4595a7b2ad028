//! Finds rules and skills that never load, because their `paths` match no file.

use std::collections::VecDeque;

use crate::harness::Loader;
use crate::harness::claude_code::header::Header;
use crate::harness::claude_code::{layout, paths};
use crate::harness::dialect::Work;
use crate::harness::dialect::ignore_rules::IgnoreRules;
use crate::model::{Cause, Entry, FileKind, Location, MisreadingKind};
use crate::platform::path;
use crate::source::Node;
use crate::{limits, phrase};

struct Waiting {
    rules: IgnoreRules,
    place: Location,
}

/// Checks only the working directory's own rules and skills, because their patterns are relative to that folder.
pub fn report(loader: &mut Loader) {
    let own = path::join(loader.cwd, layout::FOLDER);
    let is_waiting = |entry: &&Entry| entry.cause() == Some(Cause::OnDemand) && path::contains(&own, &entry.path);
    let entries: Vec<_> = loader.stack.files.iter().filter(is_waiting).cloned().collect();
    let mut waiting = Vec::new();
    for entry in entries.iter().filter(|entry| entry.kind != FileKind::Template) {
        let Some(document) = &entry.document else { continue };
        let header = Header::of(document);
        let (patterns, place) = (header.paths(), header.place("paths", &entry.path, document));
        let is_dead = |pattern: &&String| pattern.starts_with("./") || pattern.starts_with("../");
        let dead: Vec<_> = patterns.iter().filter(is_dead).cloned().collect();
        if !dead.is_empty() {
            let names = phrase::some_of(&dead, 3);
            let message = format!("{names} in `paths` can never match, because a pattern cannot start with ./ or ../");
            let fix = "Remove the ./ at the start. Patterns are relative to the folder that contains .claude.";
            loader.misreading(MisreadingKind::UnmatchedPattern, vec![place], message, fix);
        } else if let Some(rules) = paths::compile(&patterns).ok().filter(|_| !patterns.is_empty()) {
            waiting.push(Waiting { rules, place });
        }
    }
    for Waiting { place, .. } in unmatched(waiting, loader) {
        let message = format!("`paths` matches no file, so {} never loads", loader.show(&place.path));
        let fix = "Correct the patterns, unless they are for files that you will add later.";
        loader.misreading(MisreadingKind::IdlePattern, vec![place], message, fix);
    }
}

/// Returns the rules and skills whose `paths` match no file. The result is empty if the folder is too large to search
/// completely.
fn unmatched(mut waiting: Vec<Waiting>, loader: &Loader) -> Vec<Waiting> {
    let (mut folders, mut entries, work) = (VecDeque::from([String::new()]), 0, Work::default());
    while let Some(prefix) = folders.pop_front().filter(|_| !waiting.is_empty()) {
        let children = loader.disk.list_once(&path::resolve(loader.cwd, &format!("./{prefix}"))).unwrap_or_default();
        for child in children.iter().filter(|child| child.name != ".git" && child.name != "node_modules") {
            let is_folder = child.node == Node::Folder;
            let way = format!("{prefix}{}{}", child.name, if is_folder { "/" } else { "" });
            waiting.retain(|rule| rule.rules.ignored(&way, &work).is_none());
            folders.extend(is_folder.then_some(way));
            entries += 1;
            if entries + work.load_steps() > limits::LOAD_STEPS / 5 {
                return Vec::new();
            }
        }
    }
    waiting
}
