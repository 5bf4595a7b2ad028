//! Collects what an agent loads in one folder. Each agent's code reads through the loader, so that no read fails
//! unnoticed.

use std::sync::Arc;

use rustc_hash::FxHashSet;

use crate::model::{
    Capability, CapabilityKind, Cause, Document, Entry, FileKind, LoadError, LoadErrorKind, Location, Misreading,
    MisreadingKind, Profile, Purpose, Reach, Scope, Skip, Stack,
};
use crate::platform::path;
use crate::source::{Child, Chooser, Disk, Kind, Node, ReadError};
use crate::text::credentials::is_credentials_file;
use crate::{limits, phrase};

pub struct Loader<'disk> {
    pub disk: &'disk Disk,
    pub cwd: &'disk str,
    /// If set, this replaces the agent's real trust decision, to show what would happen.
    pub assumed_trust: Option<bool>,
    pub stack: Stack,
    /// The other supported agents, whose files a user may expect this agent to load. Empty unless such files are
    /// reported.
    pub other_agents: Vec<&'static Profile>,
    near_miss_entries: usize,
}

impl<'disk> Loader<'disk> {
    pub fn new(disk: &'disk Disk, cwd: &'disk str, assumed_trust: Option<bool>) -> Self {
        let stack = Stack { cwd: cwd.to_owned(), ..Stack::default() };
        Self { disk, cwd, assumed_trust, stack, other_agents: Vec::new(), near_miss_entries: 0 }
    }

    /// Puts the loaded files first, and keeps one entry for each path that was skipped.
    pub fn finish(mut self) -> Stack {
        self.limit_instructions();
        let (mut files, skipped): (Vec<_>, Vec<_>) =
            self.stack.files.into_iter().partition(|entry| entry.skip.is_none());
        let mut seen: FxHashSet<String> = files.iter().map(|entry| entry.path.clone()).collect();
        files.extend(skipped.into_iter().filter(|entry| seen.insert(entry.path.clone())));
        self.stack.files = files;
        self.stack
    }

    /// Limits the total size of one folder's instructions. The rules check a file again for each folder below it, so
    /// without a limit the cost would be quadratic.
    fn limit_instructions(&mut self) {
        let cause = format!("the instructions of one folder are over the limit of {} MiB", limits::STACK_BYTES >> 20);
        let (mut bytes, mut left_out) = (0, Vec::new());
        for entry in self.stack.files.iter_mut().filter(|entry| entry.skip.is_none() && entry.kind.is_instruction()) {
            let size = entry.sent().map_or(0, |document| document.text.len());
            if bytes + size <= limits::STACK_BYTES {
                bytes += size;
                continue;
            }
            (entry.document, entry.excerpt, entry.skip) = (None, None, Some(Skip::unreadable(&cause)));
            left_out.push(Location::file(&entry.path));
        }
        for place in left_out {
            self.over_limit(place, &cause, "Shrink this file or those above it.");
        }
    }

    pub fn show(&self, file: &str) -> String {
        self.disk.repo.show(file)
    }

    pub fn entry(&self, file: &str, kind: FileKind, scope: Scope) -> Entry {
        let escape = self.disk.escape(file);
        let is_link = kind.is_instruction() && escape.is_none() && self.disk.is_link(file);
        let link_target =
            is_link.then(|| self.disk.real(file)).filter(|real| real != file && self.disk.repo.contains(real));
        Entry {
            link_target,
            path: file.to_owned(),
            kind,
            scope,
            origin: self.disk.origin(file, self.chooser(file, kind, scope)),
            document: None,
            skill: None,
            escape,
            importer: None,
            excerpt: None,
            skip: None,
        }
    }

    /// Who chose this path: the user or the repository. The repository chose a project's file, unless the agent found
    /// it by searching above the root. Code that follows an import or a setting sets the entry's origin itself.
    fn chooser(&self, file: &str, kind: FileKind, scope: Scope) -> Chooser {
        let repo = &self.disk.repo;
        if scope != Scope::Project {
            return Chooser::User;
        }
        if repo.contains(file) {
            return if kind == FileKind::Settings { Chooser::User } else { Chooser::Repository };
        }
        let top = path::ancestors(file).take_while(|above| !path::contains(above, &repo.root)).last().unwrap_or(file);
        if top == file || path::name(top).starts_with('.') { Chooser::User } else { Chooser::Repository }
    }

    /// Records that the repository names this path, if it leads to credentials. Returns whether it was recorded.
    pub fn note_credentials(&mut self, by: &'static str, place: impl FnOnce() -> Location, file: &str) -> bool {
        let Some(target) = self.disk.credentials_at(file).filter(|_| self.disk.is_sealed()) else { return false };
        self.stack.reads.credentials.push(Reach { by, place: place(), target });
        true
    }

    pub fn add(&mut self, entry: Entry) {
        self.stack.files.push(entry);
    }

    /// Records a file that does not load, without reading it.
    pub fn skip(&mut self, file: &str, kind: FileKind, scope: Scope, skip: Skip) {
        self.add(self.entry(file, kind, scope).skipped(skip));
    }

    /// Records the file if it exists.
    pub fn skip_if_file(&mut self, file: &str, kind: FileKind, scope: Scope, skip: &Skip) {
        if self.disk.kind(file) == Kind::File {
            self.skip(file, kind, scope, skip.clone());
        }
    }

    pub fn reached_twice(&self, first: &str) -> Skip {
        let reason = format!("it is the same as {}, which is read once", self.show(first));
        Skip::new(Cause::ReachedTwice, reason, "Nothing is lost.").by(Location::file(first))
    }

    pub fn name_taken(&self, name: &str, winner: &str, fix: &str) -> Skip {
        let reason = format!("{} has the same name `{name}`, and takes priority", self.show(winner));
        Skip::new(Cause::Collision, reason, fix).by(Location::file(winner))
    }

    /// Records a file that does not load, with its text for the rules.
    pub fn skip_with_text(&mut self, file: &str, kind: FileKind, scope: Scope, skip: Skip) {
        let document = self.peek(file);
        self.add(self.entry(file, kind, scope).holding(document).skipped(skip));
    }

    /// Records a config file of which some values are sent. Its text is left out, because it may hold secrets.
    pub fn partly_sent(&mut self, file: &str, scope: Scope, reason: &str) {
        self.skip(file, FileKind::Settings, scope, Skip::on_demand(reason));
    }

    pub fn consult(&mut self, file: &str, purpose: Purpose) {
        self.stack.reads.consulted.push((file.to_owned(), purpose));
    }

    /// The type of a path where the agent looks. Records a link that leaves the repository if the disk is sealed, and
    /// any error except "not found".
    pub fn probe(&mut self, file: &str, role: FileKind) -> Kind {
        let kind = self.disk.kind(file);
        if let Some(error) = self.disk.failure(file) {
            // If a folder cannot be reached, everything below it fails too. Report only that folder.
            let first = path::ancestors(file).take_while(|above| self.disk.failure(above).is_some()).last();
            self.unread(first.unwrap_or(file), &error, true);
        }
        if let Some(escape) = self.disk.escape(file).filter(|_| kind == Kind::Outside) {
            let reason = format!("it is a link to {}, outside the repository's files", escape.target);
            let role = if self.disk.is_link(file) { role } else { FileKind::Other };
            let skip = Skip::new(Cause::LeavesRepository, reason, "Replace the link with a real file.");
            self.skip(&escape.link, role, Scope::Project, skip);
        }
        if self.disk.is_sealed() && self.disk.is_link(file) && !is_credentials_file(path::name(file)) {
            self.note_credentials("link", || Location::file(file), file);
        }
        self.stack.diagnostics.misreadings.extend(super::broken_link::diagnose(self.disk, file, kind, role));
        kind
    }

    pub fn exists(&mut self, file: &str, role: FileKind) -> bool {
        !matches!(self.probe(file, role), Kind::Missing | Kind::Outside)
    }

    /// Like [`Self::probe`], for an entry of a folder listing. Usually only a link needs a disk access.
    pub fn follow(&mut self, file: &str, child: &Child, role: FileKind) -> Kind {
        match child.node {
            // It may be a link that was checked out as text.
            Node::File if role == FileKind::Skill => self.probe(file, role),
            Node::File => Kind::File,
            Node::Folder => Kind::Folder,
            Node::Special => Kind::Special,
            Node::Link => self.probe(file, role),
        }
    }

    /// Reads a file that the agent reads. The prompt is marked as unknown if the agent can read the file but we cannot,
    /// or if the agent would hang.
    pub fn read(&mut self, file: &str) -> Result<Arc<Document>, ReadError> {
        self.read_noting(file, true)
    }

    /// Reads a file on which the prompt does not depend.
    pub fn peek(&mut self, file: &str) -> Option<Arc<Document>> {
        self.read_noting(file, false).ok()
    }

    fn read_noting(&mut self, file: &str, needed: bool) -> Result<Arc<Document>, ReadError> {
        self.disk.read(file).inspect_err(|error| self.unread(file, error, needed))
    }

    fn unread(&mut self, file: &str, error: &ReadError, needed: bool) {
        let (blocks, hang) = match error {
            ReadError::Outside => return,
            // The agent fails in the same way and goes on, so its prompt is still known.
            ReadError::Failed(_) => (false, ""),
            ReadError::Special if needed => (true, "; the agent would hang reading it"),
            _ => (needed, ""),
        };
        let kind = if blocks { LoadErrorKind::Limit } else { LoadErrorKind::Unread };
        self.load_error(kind, Some(Location::file(file)), format!("{error}{hang}"), error.fix());
    }

    /// Lists a folder that the agent scans. Returns nothing once the work limit is reached.
    pub fn list(&mut self, folder: &str) -> Arc<[Child]> {
        if self.is_exhausted() {
            return Arc::default();
        }
        let children = self.disk.list(folder).inspect_err(|error| self.unread(folder, error, true)).unwrap_or_default();
        if self.spend(children.len() + 1, || Location::file(folder)) { children } else { Arc::default() }
    }

    /// Lists a folder where the agent does not look, to find misplaced files. Returns nothing once the limit on that
    /// search is reached.
    pub fn browse(&mut self, folder: &str) -> Arc<[Child]> {
        if self.near_miss_entries > limits::NEAR_MISS_ENTRIES {
            return Arc::default();
        }
        let children = self.disk.list(folder).unwrap_or_default();
        self.near_miss_entries += children.len() + 1;
        children
    }

    /// Adds `steps` to the work done. Returns false if that exceeds the work limit.
    pub fn spend(&mut self, steps: usize, place: impl FnOnce() -> Location) -> bool {
        if self.is_exhausted() {
            return false;
        }
        self.stack.reads.steps += steps;
        if self.is_exhausted() {
            let cause =
                format!("loading it is over the limit of {} folder entries and pattern tests", limits::LOAD_STEPS);
            self.over_limit(place(), cause, "Point the agent at a smaller folder, or use fewer patterns.");
        }
        !self.is_exhausted()
    }

    pub fn is_exhausted(&self) -> bool {
        self.stack.reads.steps > limits::LOAD_STEPS
    }

    pub fn over_limit(&mut self, place: Location, cause: impl Into<String>, fix: &str) {
        self.load_error(LoadErrorKind::Limit, Some(place), cause.into(), fix);
    }

    pub fn too_deep(&mut self, folder: &str) {
        let cause = format!("it is nested over the limit of {} folders deep", limits::DEPTH);
        self.over_limit(Location::file(folder), cause, "Flatten the folders.");
    }

    pub fn refuse(&mut self, place: Option<Location>, cause: impl Into<String>, fix: &str) {
        self.load_error(LoadErrorKind::Refusal, place, cause.into(), fix);
    }

    pub fn load_error(&mut self, kind: LoadErrorKind, place: Option<Location>, cause: String, fix: &str) {
        let error = LoadError { kind, place, cause, fix: fix.to_owned() };
        if self.stack.diagnostics.errors.last() != Some(&error) {
            self.stack.diagnostics.errors.push(error);
        }
    }

    pub fn misreading(
        &mut self,
        kind: MisreadingKind,
        places: Vec<Location>,
        message: impl Into<String>,
        fix: impl Into<String>,
    ) {
        let (message, fix) = (message.into(), fix.into());
        self.stack.diagnostics.misreadings.push(Misreading { kind, message, cause: None, fix, places });
    }

    /// Records that the agent may send text that we cannot see, which makes the token total incomplete.
    pub fn caveat(&mut self, caveat: impl Into<String>) {
        self.stack.diagnostics.is_text_missing = true;
        self.assumption(caveat);
    }

    pub fn note_servers(&mut self, names: &[String]) {
        self.note_unseen("The tools of these MCP servers are not shown, because pi-inspect does not start them", names);
    }

    /// Notes that hooks may add text that we cannot show. `holders` are the files and plugins that have hooks.
    pub fn note_hooks(&mut self, holders: &[String]) {
        self.note_unseen(
            "Hooks can add text that is not shown, because pi-inspect does not run them. They are in",
            holders,
        );
    }

    pub fn note_missing_plugins(&mut self, names: &[String]) {
        self.note_unseen("These plugins are enabled but not installed, so what they would add is not shown", names);
    }

    fn note_unseen(&mut self, what: &str, names: &[String]) {
        if !names.is_empty() {
            self.caveat(format!("{what}: {}.", phrase::some_of(names, 8)));
        }
    }

    /// Records a caveat that does not make the token total incomplete.
    pub fn assumption(&mut self, caveat: impl Into<String>) {
        self.stack.diagnostics.caveats.push(caveat.into());
    }

    pub fn capability(
        &mut self,
        kind: CapabilityKind,
        gated: bool,
        places: Vec<Location>,
        what: impl Into<String>,
    ) -> &mut Capability {
        self.stack.capabilities.push_mut(Capability::new(kind, gated, places, what))
    }

    /// Whether a path from the project's settings leads outside the repository, where a sealed disk cannot read.
    pub fn is_out_of_sight(&self, written: &str, target: &str) -> bool {
        let written = written.trim_start();
        self.disk.is_sealed() && (written == "~" || written.starts_with("~/") || !self.disk.repo.contains(target))
    }

    /// The working directory and the folders above it, up to the repository's root.
    pub fn folders_in_repository(&self) -> Vec<&'disk str> {
        path::ancestors(self.cwd).take_while(|folder| self.disk.repo.contains(folder)).collect()
    }
}
