//! Finds and reads the skills in one root folder, and caches the result for all working directories that use it.

use std::collections::VecDeque;
use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::roots::Root;
use super::{header, policy};
use crate::harness::codex::plugins;
use crate::harness::near_miss::skill_path;
use crate::harness::{Loader, dropped, near_miss};
use crate::memo::Memo;
use crate::model::{Cause, Entry, FileKind, Location, MisreadingKind, Scope, Skill, Skip, Stack};
use crate::platform::path;
use crate::source::{Child, Kind, Node};

/// The maximum length of a skill's name including its plugin prefix.
const MAX_FULL_NAME: usize = 129;

#[derive(Default)]
pub struct Scans(Memo<Arc<Scan>>);

pub struct Scan {
    /// Every `SKILL.md` that Codex opens. Those that it would not list have `skip` set.
    pub found: Vec<Found>,
    /// The skipped files and diagnostics that the loader recorded during the scan.
    notes: Stack,
    /// The cache key contains this listing's memory address. Holding the listing prevents reuse of the address.
    _listing: Arc<[Child]>,
}

pub struct Found {
    pub entry: Entry,
    pub real: String,
    /// The path that Codex shows the model: links are resolved in the root folder, but not below it.
    pub walked: String,
}

impl Scans {
    pub fn get(&self, loader: &mut Loader, root: &Root) -> Option<Arc<Scan>> {
        if loader.probe(&root.folder, FileKind::Skill) != Kind::Folder {
            return None;
        }
        // Each disk (such as each revision) caches its own listings, so the listing's address identifies the disk.
        let listing = loader.disk.list(&root.folder).unwrap_or_else(|_| loader.list(&root.folder));
        let key = format!("{:p} {:?} {}", Arc::as_ptr(&listing), root.scope(), root.folder);
        let scan = self.0.get(&key, || {
            let mut own = Loader::new(loader.disk, loader.cwd, None);
            let found = read_all(&mut own, root, root.scope());
            Arc::new(Scan { found, notes: own.stack, _listing: listing })
        });
        let (stack, notes) = (&mut loader.stack, &scan.notes);
        stack.files.extend_from_slice(&notes.files);
        stack.reads.consulted.extend_from_slice(&notes.reads.consulted);
        stack.reads.credentials.extend_from_slice(&notes.reads.credentials);
        stack.diagnostics.errors.extend_from_slice(&notes.diagnostics.errors);
        stack.diagnostics.misreadings.extend_from_slice(&notes.diagnostics.misreadings);
        Some(scan)
    }
}

fn read_all(loader: &mut Loader, Root { folder: root, plugin: installed, .. }: &Root, scope: Scope) -> Vec<Found> {
    let (real_root, mut names, mut found) = (loader.disk.real(root), FxHashMap::default(), Vec::new());
    for file in walk(loader, root, scope) {
        if installed.is_some_and(|plugin| plugin.is_portable) && path::parent(path::parent(&file)) != root {
            let reason = "a plugin with a `plugin.json` at its top has only the skills at skills/NAME/SKILL.md";
            loader.skip(&file, FileKind::Skill, scope, Skip::new(Cause::NotInPrompt, reason, "Move it there."));
            continue;
        }
        let real = loader.disk.real(&file);
        let plugin = installed.map(|plugin| plugin.name.clone()).or_else(|| {
            path::ancestors(path::parent(&real)).find_map(|folder| {
                names.entry(folder.to_owned()).or_insert_with(|| plugins::name_at(loader, folder)).clone()
            })
        });
        let entry = read(loader, loader.entry(&file, FileKind::Skill, scope), &real, plugin);
        found.push(Found { entry, real, walked: path::join(&real_root, &path::relative(root, &file)) });
    }
    found
}

fn read(loader: &mut Loader, entry: Entry, real: &str, plugin: Option<String>) -> Entry {
    let file = entry.path.clone();
    let document = match loader.read(&file) {
        Ok(document) => document,
        Err(error) => return entry.skipped(Skip::unreadable(&error)),
    };
    let entry = entry.holding(Some(Arc::clone(&document)));
    let parsed = header::read(&document);
    let header = match &*parsed {
        Ok(header) => header,
        Err(rejection) if rejection.is_our_limit => {
            loader.over_limit(Location::file(&file), &rejection.reason, rejection.fix);
            return entry.skipped(Skip::new(Cause::Unreadable, &rejection.reason, rejection.fix));
        }
        Err(rejection) => {
            let place = Location::line(&file, &document, rejection.line);
            let place = if document.misencoding.is_some() { place.unquoted() } else { place };
            return entry.skipped(Skip::new(Cause::Dropped, &rejection.reason, rejection.fix).by(place));
        }
    };
    let folder_name = || path::name(path::parent(real)).split_whitespace().collect::<Vec<_>>().join(" ");
    let own_name = header.name.clone().unwrap_or_else(folder_name);
    let name = plugin.map_or(own_name.clone(), |plugin| format!("{plugin}:{own_name}"));
    if own_name.chars().count() > header::MAX_NAME || name.chars().count() > MAX_FULL_NAME {
        let reason = format!(
            "its name is longer than {} characters, or {MAX_FULL_NAME} including the plugin's name",
            header::MAX_NAME
        );
        let place = Location::line(&file, &document, header::line_of(&document, "name").map_or(1, |(line, _)| line));
        return entry.skipped(Skip::new(Cause::Dropped, reason, "Give it a shorter `name`.").by(place));
    }
    let skip = policy::hides(loader, &file);
    if let Some((line, "true")) = header::line_of(&document, "disable-model-invocation").filter(|_| skip.is_none()) {
        loader.misreading(
            MisreadingKind::MisreadFrontmatter,
            vec![Location::line(&file, &document, line)],
            "codex ignores `disable-model-invocation`, so it lists this skill and the model may use it without \
             being asked",
            "Add agents/openai.yaml beside it, with `policy: {allow_implicit_invocation: false}`.",
        );
    }
    let skill = Skill { name, description: header.description.clone(), packaged: false };
    Entry { skill: Some(Arc::new(skill)), skip, ..entry }
}

const NAME: &str = "SKILL.md";

/// Codex's limits for one root.
const MAX_DEPTH: usize = 6;
const MAX_FOLDERS: usize = 2_000;
const MAX_ENTRIES: usize = 20_000;

/// Returns the skill files that Codex reads, found level by level, and records the ones that it skips.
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
    (depth >= MAX_DEPTH).then(|| Skip::new(Cause::Misplaced, reason(), "Move the skill's folder further up.").lost())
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
        let skip = Skip::new(cause, "codex reads only the exact name SKILL.md", "Rename it to SKILL.md.");
        return Some(if is_meant { skip.belonging_at(skill_path(file)) } else { skip });
    }
    let is_loose = depth == 0 && child.name.ends_with(".md") && !child.name.to_lowercase().starts_with("readme");
    let fix = "Give it a folder of its own, and rename it to SKILL.md.";
    is_loose.then(|| {
        let skip = Skip::new(Cause::Misplaced, "codex reads a skill only from a file named SKILL.md", fix);
        Skip { is_lost: dropped::looks_like_skill(loader, file), ..skip.belonging_at(skill_path(file)) }
    })
}
