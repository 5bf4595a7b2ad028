//! Reads the skills in one root folder, and caches the result for all working directories that use that root.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::roots::Root;
use super::{header, manifest, policy, walk};
use crate::harness::Loader;
use crate::memo::Memo;
use crate::model::{Cause, Entry, FileKind, Location, MisreadingKind, Scope, Skill, Skip, Stack};
use crate::platform::path;
use crate::source::{Child, Kind};

/// The maximum length of a skill's name including its plugin prefix.
const MAX_FULL_NAME: usize = 129;

#[derive(Default)]
pub struct Scans(Memo<Arc<Scan>>);

pub struct Scan {
    /// Every `SKILL.md` that Codex opens. Those that it would not list have `skip` set.
    pub found: Vec<Found>,
    /// The skipped files and diagnostics that the loader recorded during the scan.
    notes: Stack,
    /// Kept alive because its address is part of the cache key, and must not be reused.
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
            let found = read_all(&mut own, &root.folder, root.scope());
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

fn read_all(loader: &mut Loader, root: &str, scope: Scope) -> Vec<Found> {
    let (real_root, mut plugins, mut found) = (loader.disk.real(root), FxHashMap::default(), Vec::new());
    for file in walk::walk(loader, root, scope) {
        let real = loader.disk.real(&file);
        let plugin = path::ancestors(path::parent(&real)).find_map(|folder| {
            plugins.entry(folder.to_owned()).or_insert_with(|| manifest::plugin_name(loader, folder)).clone()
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
