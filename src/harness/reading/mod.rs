//! Finds files that the model may read later: those in a skill's folder, and documents that instructions refer to.
//!
//! No agent puts these in the prompt, so only an audit reads them.

mod file_types;
mod references;

use std::collections::VecDeque;
use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::loader::Loader;
use crate::model::{Cause, Document, Entry, FileKind, Location, Scope, Skip, Stack};
use crate::platform::path;
use crate::source::{Disk, Kind};
use file_types::{FileType, is_document};
use references::{Reference, references};

/// Adds the files that any of the stacks refers to. Each is added once, to the first stack. `disk` must be sealed
/// (limited to the repository).
pub fn add_further_reading(disk: &Disk, stacks: &mut [Stack]) {
    let mut reader = Reader::new(disk);
    let mut skill_folders = Vec::new();
    let mut seen = FxHashSet::default();
    for entry in stacks.iter().flat_map(|stack| &stack.files) {
        let Some(document) = entry.document.as_ref().filter(|_| gives_instructions(entry)) else { continue };
        if !seen.insert(&entry.path) {
            continue;
        }
        reader.known.insert(disk.real(&entry.path), None);
        reader.queue.push_back(Source { path: entry.path.clone(), document: Arc::clone(document), is_followed: true });
        if entry.kind == FileKind::Skill && path::name(&entry.path).eq_ignore_ascii_case("SKILL.md") {
            skill_folders.push(path::parent(&entry.path));
        }
    }
    while let Some(source) = reader.queue.pop_front() {
        reader.read_references(&source);
    }
    for folder in skill_folders {
        reader.read_skill_folder(folder);
    }
    let mut found = reader.loader.finish();
    let Some(first) = stacks.first_mut() else { return };
    first.files.retain(|entry| entry.skip.is_none() || !reader.replaced.contains(&entry.path));
    first.files.append(&mut found.files);
    first.reads.credentials.append(&mut found.reads.credentials);
    first.diagnostics.errors.append(&mut found.diagnostics.errors);
}

fn gives_instructions(entry: &Entry) -> bool {
    let is_prompt_text = entry.kind.is_instruction() || matches!(entry.kind, FileKind::Skill | FileKind::Template);
    is_prompt_text && entry.cause() != Some(Cause::NotASkill)
}

/// A file whose references have not been read yet.
struct Source {
    path: String,
    document: Arc<Document>,
    /// Whether this is an instruction file, or one that instructions tell the model to read, directly or indirectly.
    is_followed: bool,
}

struct Reader<'disk> {
    loader: Loader<'disk>,
    /// Maps each visited real path to the index of its entry, if this reader added one.
    known: FxHashMap<String, Option<usize>>,
    /// The paths of the added entries. They replace the stack's skipped entries for the same files.
    replaced: FxHashSet<String>,
    queue: VecDeque<Source>,
}

impl<'disk> Reader<'disk> {
    fn new(disk: &'disk Disk) -> Self {
        let loader = Loader::new(disk, &disk.repo.root, Some(true));
        Self { loader, known: FxHashMap::default(), replaced: FxHashSet::default(), queue: VecDeque::new() }
    }

    fn read_references(&mut self, source: &Source) {
        let found = source.document.derived(|_| references(&source.document));
        let mut seen = FxHashSet::default();
        // If a document is only linked, do not follow the plain links inside it, or we would read every manual.
        for reference in found.iter().filter(|reference| source.is_followed || reference.is_followed) {
            if self.loader.is_exhausted() {
                return;
            }
            if !seen.insert((&reference.path, reference.is_followed)) {
                continue;
            }
            for file in self.resolve(&source.path, reference) {
                let place = Location::span(&source.path, &source.document, reference.span.clone());
                self.read_document(&file, place.unquoted(), source.is_followed && reference.is_followed);
            }
        }
    }

    /// The files that a reference may mean. The path is tried in the nearest parent folder that has it and, if it
    /// contains a `/`, in the repository's root.
    fn resolve(&mut self, source: &str, reference: &Reference) -> Vec<String> {
        let disk = self.loader.disk;
        let folders = path::ancestors(path::parent(source)).take_while(|folder| disk.repo.contains(folder));
        let mut files = Vec::new();
        for folder in folders {
            let target = path::resolve(folder, reference.path.trim_start_matches('/'));
            let is_wanted = files.is_empty() || folder == disk.repo.root && reference.path.contains('/');
            if !is_wanted || !disk.repo.contains(&target) || !self.loader.spend(1, || Location::file(source)) {
                continue;
            }
            match disk.kind(&target) {
                Kind::Missing => {}
                Kind::Folder if !reference.is_followed => {}
                Kind::Folder => {
                    let children = self.loader.list(&target);
                    let documents = children.iter().filter(|child| is_document(&child.name));
                    files.extend(documents.map(|child| path::join(&target, &child.name)));
                }
                _ => files.push(target),
            }
        }
        files.retain(|file| matches!(FileType::of(path::name(file)), FileType::Document | FileType::Unnamed));
        files.retain(|file| disk.kind(file) != Kind::Folder);
        files.retain(|file| !disk.repo.relative(file).split('/').any(|part| part == ".git"));
        files
    }

    fn read_document(&mut self, file: &str, place: Location, is_followed: bool) {
        let real = self.loader.disk.real(file);
        let index = match self.known.get(&real) {
            None => self.add(file, "instructions point to it, so the model may read it"),
            // Visit a document again if it was only linked before, and now the model is told to read it.
            Some(&index) => index.filter(|&index| is_followed && self.loader.stack.files[index].importer.is_none()),
        };
        let Some(entry) = index.map(|index| &mut self.loader.stack.files[index]) else { return };
        entry.importer = is_followed.then(|| place.clone());
        entry.skip = entry.skip.take().map(|skip| skip.by(place));
        if let Some(document) = entry.document.clone() {
            self.queue.push_back(Source { path: entry.path.clone(), document, is_followed });
        }
    }

    /// Reads a whole skill folder, following links, because a skill can tell the model to open any file there.
    fn read_skill_folder(&mut self, top: &str) {
        let mut folders = VecDeque::from([top.to_owned()]);
        while let Some(folder) = folders.pop_front() {
            if self.known.insert(self.loader.disk.real(&folder), None).is_some() {
                continue;
            }
            for child in self.loader.list(&folder).iter().filter(|child| child.name != ".git") {
                let file = path::join(&folder, &child.name);
                match self.loader.follow(&file, child, FileKind::Other) {
                    Kind::Folder if child.name == "node_modules" => {}
                    Kind::Folder => folders.push_back(file),
                    Kind::File if !self.known.contains_key(&self.loader.disk.real(&file)) => {
                        self.add(&file, "it is in a skill's folder, so the model may read it");
                    }
                    _ => {}
                }
            }
        }
    }

    /// Records a file, with its text if the rules can check it, and returns the index of its entry.
    fn add(&mut self, file: &str, reason: &str) -> Option<usize> {
        let real = self.loader.disk.real(file);
        self.known.insert(real.clone(), None);
        // Check the link's target too, so that a link cannot make us quote a credentials file.
        let is_credentials = self.loader.disk.credentials_at(file).is_some();
        let file_type = if is_credentials { FileType::Credentials } else { FileType::of(path::name(file)) };
        if !self.loader.exists(file, FileKind::Other) || file_type == FileType::Media {
            return None;
        }
        let document = match file_type {
            FileType::Code | FileType::Credentials => None,
            _ => Some(self.loader.peek(file)?),
        };
        let is_program = |text: &str| text.starts_with("#!") || text.contains('\0');
        let document = document.filter(|document| file_type == FileType::Document || !is_program(&document.text));
        let (kind, reason) = match (&document, file_type) {
            (Some(_), _) => (FileKind::Reference, reason),
            (None, FileType::Credentials) => (FileKind::Other, "it may hold credentials, so an audit does not read it"),
            (None, _) => (
                FileKind::Script,
                "it is a script or a binary file, so an audit lists it but does not check its content",
            ),
        };
        let skip = Skip::on_demand(reason);
        self.loader.add(self.loader.entry(file, kind, Scope::Project).holding(document).skipped(skip));
        let index = self.loader.stack.files.len() - 1;
        self.known.insert(real, Some(index));
        self.replaced.insert(file.to_owned());
        Some(index)
    }
}
