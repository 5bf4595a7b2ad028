//! One pass over instruction files. Each real path is read once, and each file is followed by its imports.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::body::Body;
use super::excludes::Excludes;
use super::imports::{self, Import};
use crate::harness::Loader;
use crate::harness::claude_code::header::Header;
use crate::harness::claude_code::launch::Launch;
use crate::harness::claude_code::scan;
use crate::model::{Cause, Document, Entry, Excerpt, FileKind, Location, MisreadingKind, Scope, Skip};
use crate::phrase;
use crate::platform::path;
use crate::source::{Chooser, Kind, ReadError};

pub struct Pass<'a> {
    launch: &'a Launch<'a>,
    excludes: &'a Excludes,
    /// Maps each real path to the path under which it was first visited.
    visited: FxHashMap<String, String>,
    pub found: Vec<Found>,
    pub waiting: Vec<Waiting>,
}

/// A rule that loads when the model reads a file that its `paths` match.
pub struct Waiting {
    pub entry: Entry,
    /// The folder that the patterns are relative to.
    pub base: String,
    pub patterns: Vec<String>,
}

/// A file that loads.
pub struct Found {
    pub entry: Entry,
    /// The file at the start of its chain of imports.
    pub origin: String,
}

#[derive(Clone, Copy)]
struct Chain<'a> {
    origin: &'a str,
    scope: Scope,
    /// Who chose the file that is being visited.
    chooser: Chooser,
    /// For a rule and its imports, the folder that `paths` are relative to.
    base: Option<&'a str>,
    hops: usize,
}

impl<'a> Pass<'a> {
    pub fn new(launch: &'a Launch<'a>, excludes: &'a Excludes) -> Self {
        Self { launch, excludes, visited: FxHashMap::default(), found: Vec::new(), waiting: Vec::new() }
    }

    /// Visits a file such as `CLAUDE.md`, and returns whether it loads, either now or through an earlier import.
    pub fn file(&mut self, file: &str, scope: Scope, off: Option<&Skip>, loader: &mut Loader) -> bool {
        let unusable = match (loader.probe(file, FileKind::Context), off) {
            (Kind::File, None) => {
                let chooser = Chooser::User;
                let loads = self.visit(file, None, Chain { origin: file, scope, chooser, base: None, hops: 0 }, loader);
                return loads
                    || self.found.iter().any(|found| found.entry.path == file && found.entry.importer.is_some());
            }
            (Kind::File, Some(off)) => off.clone(),
            (Kind::Folder | Kind::Special, _) => Skip::unreadable(&"it is not a regular file"),
            (Kind::Missing, _) if loader.disk.is_link(file) => Skip::unreadable(&"it is a broken link"),
            (Kind::Missing | Kind::Outside, _) => return false,
        };
        loader.skip(file, FileKind::Context, scope, unusable);
        false
    }

    pub fn rules(&mut self, folder: &str, scope: Scope, off: Option<&Skip>, loader: &mut Loader) {
        let base = Some(if scope == Scope::Global { loader.cwd } else { path::parent(path::parent(folder)) });
        for file in scan::files_as_listed(loader, folder, FileKind::Context) {
            let real = loader.disk.real(&file);
            let needs_approval = scope != Scope::Global && real != file;
            let skip = (off.cloned())
                .or_else(|| wrong_ending(&file))
                .or_else(|| self.excludes.skip(&file, loader))
                .or_else(|| needs_approval.then(|| imports::unapproved(&real, self.launch, loader))?);
            if let Some(skip) = skip {
                loader.skip(&file, FileKind::Context, scope, skip);
                continue;
            }
            // A rule is loaded under its real path, which does not show that the repository linked to it.
            let is_linked = real != file && loader.disk.repo.is_project && loader.disk.repo.contains(&file);
            let chooser = if is_linked { Chooser::Repository } else { Chooser::User };
            if self.visit(&real, None, Chain { origin: &real, scope, chooser, base, hops: 0 }, loader) {
                self.keep_escape(&file, &real, loader);
            }
        }
    }

    /// Records that a rule is a link to a file outside the repository. Outputs show only the rule's real path, so the
    /// link would otherwise be missed.
    fn keep_escape(&mut self, link: &str, real: &str, loader: &mut Loader) {
        let Some(escape) = loader.disk.escape(link) else { return };
        if let Some(found) = self.found.iter_mut().rfind(|found| found.entry.path == real) {
            found.entry.escape = Some(escape);
        }
    }

    fn visit(&mut self, file: &str, importer: Option<Location>, chain: Chain, loader: &mut Loader) -> bool {
        let origin = loader.disk.origin(file, chain.chooser);
        let mut entry = Entry { importer, origin, ..loader.entry(file, FileKind::Context, chain.scope) };
        let document = match self.open(file, loader) {
            Ok(document) => document,
            Err(skip) => {
                loader.add(entry.skipped(skip));
                return false;
            }
        };
        let body = Body::of(&document);
        entry.document = Some(Arc::clone(&document));
        if body.text.text.is_empty() {
            let reason = "it contains nothing except frontmatter, comments or white space";
            loader.add(entry.skipped(Skip { reason: reason.to_owned(), ..Skip::empty() }));
            return false;
        }
        let waiting = chain.base.and_then(|base| Some((base, waits_for_paths(file, &document, loader)?)));
        let (loads, excerpt) = (waiting.is_none(), Some(Excerpt { text: Arc::clone(&body.text), cut: None }));
        if let Some((base, skip)) = waiting {
            let patterns = Header::of(&document).paths();
            self.waiting.push(Waiting { entry: Entry { excerpt, ..entry.clone() }, base: base.to_owned(), patterns });
            loader.add(entry.skipped(skip));
        } else {
            entry.excerpt = excerpt;
            self.found.push(Found { entry, origin: chain.origin.to_owned() });
        }
        let chain = Chain { hops: chain.hops + 1, chooser: loader.disk.chooser_in(file, chain.chooser), ..chain };
        let Chain { scope, chooser, hops, .. } = chain;
        for mention in &body.mentions {
            let import = Import { mention, importer: file, document: &document, scope, chooser, hops };
            if !loader.spend(imports::STEPS, || import.place()) {
                break;
            }
            if let Some(target) = import.target(self.launch, loader) {
                self.visit(&target, Some(import.place()), chain, loader);
            }
        }
        loads
    }

    fn open(&mut self, file: &str, loader: &mut Loader) -> Result<Arc<Document>, Skip> {
        let real = path::key(&loader.disk.real(file));
        if let Some(first) = self.visited.get(&real) {
            return Err(loader.reached_twice(first));
        }
        if let Some(skip) = self.excludes.skip(file, loader) {
            return Err(skip);
        }
        self.visited.insert(real, file.to_owned());
        read(file, loader)
    }
}

pub fn read(file: &str, loader: &mut Loader) -> Result<Arc<Document>, Skip> {
    // Claude Code has the same size limit as we do, so the prompt is still exact.
    if matches!(loader.disk.read(file), Err(ReadError::TooLarge)) {
        // A check of the whole repository must report that it could not read this file.
        if loader.disk.is_sealed() {
            loader.peek(file);
        }
        return Err(Skip::new(Cause::OverBudget, "claude-code skips files larger than 4 MiB", "Shorten or split it."));
    }
    loader.read(file).map_err(|error| Skip::unreadable(&error))
}

fn wrong_ending(file: &str) -> Option<Skip> {
    let (stem, ending) = path::name(file).rsplit_once('.').unwrap_or_default();
    let cause = match ending.to_lowercase().as_str() {
        _ if ending == "md" => return None,
        "md" => Cause::WrongCase,
        "mdc" | "mdx" | "markdown" | "txt" => Cause::Unsupported,
        _ => return Some(Skip::new(Cause::NotInPrompt, "it is not a Markdown file", "Nothing to do.")),
    };
    let skip = Skip::new(cause, "a rule's name must end in `.md`", format!("Rename it to {stem}.md."));
    let skip = Skip { is_lost: cause == Cause::Unsupported && ending != "txt", ..skip };
    let right = path::join(path::parent(file), &format!("{stem}.md"));
    Some(if cause == Cause::WrongCase { skip.belonging_at(right) } else { skip })
}

/// Skips a rule that loads on demand because of `paths`. Also reports a rule whose `paths` is misspelled or unread.
fn waits_for_paths(file: &str, document: &Document, loader: &mut Loader) -> Option<Skip> {
    let header = Header::of(document);
    let paths = header.paths();
    if !paths.is_empty() {
        let reason = format!("it loads when the model reads a file that matches {}", phrase::some_of(&paths, 3));
        let skip = Skip::new(Cause::OnDemand, reason, "Remove `paths` to load it at startup.");
        return Some(skip.by(header.place("paths", file, document)));
    }
    if document.text[..header.body_start].contains("paths") {
        header.report_faults(file, document, "this rule loads in every session", loader);
    }
    let is_meant_to_wait = header.value("paths").is_none() && header.text("alwaysApply").as_deref() != Some("true");
    let is_narrow = |key: &&str| header.text(key).is_some_and(|list| list.contains(char::is_alphanumeric));
    if let Some(key) = ["globs", "Paths", "path", "applyTo"].into_iter().find(is_narrow).filter(|_| is_meant_to_wait) {
        let message = format!("claude-code ignores `{key}`, so this rule loads in every session");
        let place = header.place(key, file, document);
        loader.misreading(MisreadingKind::MisreadFrontmatter, vec![place], message, "Rename the field to `paths`.");
    }
    None
}
