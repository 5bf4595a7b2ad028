//! Loads one `AGENTS.md` or `CLAUDE.md` from the global folder, and from each folder down to the working directory.

use rustc_hash::FxHashMap;

use super::setup::Pi;
use super::version::Feature;
use crate::harness::{Loader, near_miss};
use crate::model::{Cause, Entry, FileKind, Location, Scope, Skip};
use crate::platform::path;
use crate::source::Kind;

const OVERRIDE: &str = "AGENTS.override.md";
pub const NAMES: [&str; 5] = [OVERRIDE, "AGENTS.md", "AGENTS.MD", "CLAUDE.md", "CLAUDE.MD"];

pub fn load(pi: &Pi, loader: &mut Loader) {
    let global = pi.agent_dir(loader.cwd).and_then(|folder| choose(pi, loader, &folder, Scope::Global));
    let mut chain: Vec<Entry> =
        path::ancestors(loader.cwd).filter_map(|folder| choose(pi, loader, folder, Scope::Project)).collect();
    apply_worktree_rule(pi, loader, &mut chain);

    // pi looks for duplicates from the working directory upwards, although the prompt lists the files from the top.
    let identity = |entry: &Entry| {
        if pi.has(Feature::ContextByRealPath) { path::key(&loader.disk.real(&entry.path)) } else { entry.path.clone() }
    };
    let mut first_spellings: FxHashMap<_, _> =
        global.iter().map(|entry| (identity(entry), entry.path.clone())).collect();
    for entry in chain.iter_mut().filter(|entry| entry.skip.is_none()) {
        match first_spellings.get(&identity(entry)) {
            Some(first) => entry.skip = Some(loader.reached_twice(first)),
            None => drop(first_spellings.insert(identity(entry), entry.path.clone())),
        }
    }
    loader.stack.files.extend(global.into_iter().chain(chain.into_iter().rev()));
}

/// Returns the folder's first usable instruction file, and records the others as skipped.
fn choose(pi: &Pi, loader: &mut Loader, folder: &str, scope: Scope) -> Option<Entry> {
    let mut chosen: Option<Entry> = None;
    let mut passed_over = Vec::new();
    for name in NAMES {
        let file = path::join(folder, name);
        // Once a file is chosen, pi does not open the later ones, so a link among them is recorded as `Other`.
        let kind = loader.probe(&file, if chosen.is_some() { FileKind::Other } else { FileKind::Context });
        let entry = loader.entry(&file, FileKind::Context, scope);
        if kind != Kind::File {
            passed_over.extend(unusable(loader, &file, kind).map(|skip| entry.skipped(skip)));
        } else if is_same_entry_in_other_case(loader, folder, name, chosen.iter().chain(&passed_over)) {
        } else if pi.flags.no_context_files {
            passed_over.push(entry.skipped(Skip::by_flag("--no-context-files")));
        } else if let Some(winner) = &chosen {
            let entry = entry.holding(loader.peek(&file));
            let skip = shadowed_by(loader, winner, &entry);
            passed_over.push(entry.skipped(skip));
        } else {
            match loader.read(&file) {
                Ok(document) => chosen = Some(entry.holding(Some(document))),
                Err(error) => passed_over.push(entry.skipped(Skip::unreadable(&error))),
            }
        }
    }
    loader.stack.files.extend(passed_over);
    if scope == Scope::Global || loader.disk.repo.contains(folder) {
        near_miss::wrong_case(loader, folder, &NAMES, FileKind::Context, scope);
    }
    chosen
}

/// Whether `name` is a file already seen, as with `AGENTS.md` and `AGENTS.MD` on a case-insensitive file system.
fn is_same_entry_in_other_case<'a>(
    loader: &Loader,
    folder: &str,
    name: &str,
    mut seen: impl Iterator<Item = &'a Entry>,
) -> bool {
    let spellings = |children: &[crate::source::Child]| {
        children.iter().filter(|child| child.name.eq_ignore_ascii_case(name)).count()
    };
    seen.any(|entry| path::name(&entry.path).eq_ignore_ascii_case(name))
        && loader.disk.list(folder).is_ok_and(|children| spellings(&children) < 2)
}

fn unusable(loader: &Loader, file: &str, kind: Kind) -> Option<Skip> {
    let reason = match kind {
        Kind::Folder => "it is a folder",
        Kind::Special => "it is a pipe or a device",
        Kind::Missing if loader.disk.is_link(file) => "it is a broken link",
        _ => return None,
    };
    Some(Skip::new(Cause::Unreadable, reason, "Replace it with a regular file."))
}

fn shadowed_by(loader: &Loader, winner: &Entry, loser: &Entry) -> Skip {
    let name = path::name(&winner.path);
    let cause = if name == OVERRIDE { Cause::Overridden } else { Cause::Shadowed };
    let reason = format!("pi reads only one instruction file per folder, and prefers {name}");
    let is_same =
        winner.document.as_ref().zip(loser.document.as_ref()).is_some_and(|(kept, lost)| kept.text == lost.text);
    let fix = if is_same {
        "Nothing is lost: the two files have the same text.".to_owned()
    } else {
        format!("Move its rules into {0}, or remove {0}.", loader.show(&winner.path))
    };
    Skip::new(cause, reason, fix).by(Location::file(&winner.path))
}

/// Skips the main checkout's file for a worktree inside that checkout, so that the same rules do not load twice.
fn apply_worktree_rule(pi: &Pi, loader: &Loader, chain: &mut [Entry]) -> Option<()> {
    let disk = loader.disk;
    let (holder, common) = find_git(loader)?;
    let (worktree, common) = (disk.real(holder), disk.real(&common));
    let main = path::parent(&common);
    let is_nested = path::contains(main, &worktree) && !path::equal(main, &worktree);
    let own = chain.iter().find(|entry| path::parent(&entry.path) == holder)?.path.clone();
    if !is_nested || !path::equal(&disk.real(&path::join(main, ".git")), &common) {
        return None;
    }
    let replaced = path::join(main, path::name(&own));
    for entry in chain {
        let identity = if pi.has(Feature::WorktreeRuleByName) {
            path::join(&disk.real(path::parent(&entry.path)), path::name(&entry.path))
        } else {
            disk.real(&entry.path)
        };
        if path::equal(&identity, &replaced) {
            let reason = "it belongs to the main checkout, and this worktree has its own file with that name";
            let fix = format!("Put the rules that you need here into {}.", loader.show(&own));
            entry.skip = Some(Skip::new(Cause::Worktree, reason, fix).by(Location::file(&own)));
        }
    }
    Some(())
}

/// The folder that contains `.git`, and the git folder that all its worktrees share.
fn find_git<'disk>(loader: &Loader<'disk>) -> Option<(&'disk str, String)> {
    let disk = loader.disk;
    for holder in path::ancestors(loader.cwd) {
        let dot_git = path::join(holder, ".git");
        match disk.kind(&dot_git) {
            Kind::Folder => return disk.exists(&path::join(&dot_git, "HEAD")).then_some((holder, dot_git)),
            Kind::File => {
                let pointer = disk.read(&dot_git).ok()?;
                let Some(named) = pointer.text.trim().strip_prefix("gitdir: ") else { continue };
                let own = path::resolve(holder, named.trim());
                let common_file = path::join(&own, "commondir");
                let common =
                    if disk.exists(&common_file) { disk.read(&common_file).ok()?.text.clone() } else { String::new() };
                return disk.exists(&path::join(&own, "HEAD")).then(|| (holder, path::resolve(&own, common.trim())));
            }
            _ => {}
        }
    }
    None
}
