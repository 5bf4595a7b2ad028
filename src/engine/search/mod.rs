//! `files --why TEXT`: finds the files that contain a text, and says whether the model gets it from each one.

mod passages;
mod query;

use std::sync::Arc;

use itertools::Itertools;
use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

use super::disclosure::Audience;
use super::launch::{Choice, Launch};
use super::survey::{self, Nested, Walk};
use crate::harness::{self, Need, registry};
use crate::model::{Cause, Document, Entry, FileKind, Location, Origin, Skip, Stack};
use crate::phrase;
use crate::platform::path;
use crate::report::{Match, Search};
use crate::source::{self, Chooser, Disk, Kind, ReadError};
use passages::{MAX_MATCHES, Passages};
use query::Query;

/// Returns the answer, and a caveat for the files that were not searched.
pub fn run(text: &str, launch: &Launch, stack: &Stack, disk: &Disk, audience: Audience) -> (Search, Vec<String>) {
    let is_name = text.chars().all(|character| character.is_ascii_graphic());
    let mut search = Search { matches: Vec::new(), searched: 0, is_in_flag: false, is_name };
    let Some(query) = Query::new(text) else { return (search, Vec::new()) };
    let others = other_agents(launch, disk);
    let agents: Vec<_> =
        [(launch, stack)].into_iter().chain(others.iter().map(|(launch, stack)| (launch, stack))).collect();
    let views = agents.iter().map(|(launch, stack)| View::new(launch, stack, disk)).collect();
    let mut prompts = FxHashMap::default();
    for entry in agents.iter().flat_map(|(_, stack)| entries(stack)) {
        if let (FileKind::System | FileKind::Append, Some(document)) = (entry.kind, &entry.document) {
            prompts.insert(entry.path.as_str(), document);
        }
    }
    let mut searcher =
        Searcher { query, views, prompts, disk, audience, seen: FxHashSet::default(), unsearched: Vec::new() };

    let mut texts = stack.inputs.base.iter().chain(&stack.inputs.appended);
    search.is_in_flag = texts.any(|text| text.path.is_none() && !searcher.query.find(&text.document.text).is_empty());
    searcher.search(agents_files(&agents, disk), &mut search);
    if !search.is_in_flag && search.matches.iter().all(|found| found.entry.skip.is_some()) && disk.repo.is_project {
        let unignored = Disk::open(&disk.repo).without_ignored();
        let documents = documents_below(&disk.repo.root, &unignored, disk);
        let files = documents.into_iter().map(|file| (disk.origin(&file, Chooser::Repository), file));
        searcher.search(files.collect(), &mut search);
    }
    search.matches.sort_by_key(|found| (found.entry.skip.is_some(), found.entry.cause() != Some(Cause::OnDemand)));

    let groups = searcher.unsearched.into_iter().into_group_map().into_iter().sorted();
    let caveat =
        |(cause, files): (String, Vec<String>)| format!("Not searched, {cause}: {}.", phrase::some_of(&files, 5));
    (search, groups.map(caveat).collect())
}

fn other_agents(chosen: &Launch, disk: &Disk) -> Vec<(Launch, Stack)> {
    let mut others = Vec::new();
    for agent in registry::AGENTS.iter().filter(|agent| agent.profile.name != chosen.name()) {
        let is_unused = agent.profile.telltale.is_some_and(|folder| !disk.exists(&path::join(&chosen.cwd, folder)));
        if !is_unused && let Ok(launch) = Choice::beside(chosen, agent, Need::Loading, None) {
            let stack = harness::explain(&*launch.harness, disk, &launch.cwd);
            others.push((launch, stack));
        }
    }
    others
}

/// Every file that any agent could send to a model, and the documents beside each skill.
fn agents_files(agents: &[(&Launch, &Stack)], disk: &Disk) -> Vec<(Origin, String)> {
    let entries = agents.iter().flat_map(|(_, stack)| entries(stack));
    let entries: Vec<_> =
        entries.filter(|entry| !matches!(entry.kind, FileKind::Settings | FileKind::Extension)).collect();
    let strictest = entries.iter().map(|entry| (&entry.path, entry.origin)).into_grouping_map().max();
    let mut files = Vec::new();
    for entry in entries.iter().unique_by(|entry| &entry.path) {
        files.push((strictest[&entry.path], entry.path.clone()));
    }
    let skills = entries.iter().filter(|entry| entry.skill.is_some() && path::name(&entry.path) == "SKILL.md");
    for skill in skills.unique_by(|entry| disk.real(&entry.path)) {
        for file in documents_below(path::parent(&skill.path), disk, disk) {
            files.push((strictest[&skill.path].max(disk.origin(&file, Chooser::User)), file));
        }
    }
    files
}

/// The files that load now, and the files that would load only in a trusted folder.
fn entries(stack: &Stack) -> impl Iterator<Item = &Entry> {
    stack.files.iter().chain(stack.if_trusted.iter().flat_map(|trusted| &trusted.files))
}

/// The documents below `top`. Only the folders that `walked` shows are entered. Ignored files in those folders still
/// count, because personal notes are often ignored by git.
fn documents_below(top: &str, walked: &Disk, disk: &Disk) -> Vec<String> {
    let is_document = |name: &str| source::is_markdown(name) || (name.starts_with('.') && name.ends_with("rules"));
    let mut files = Vec::new();
    for (folder, _) in Walk::new(walked, top, Nested::Skip, &|_| false).listings {
        for child in disk.list_once(&folder).unwrap_or_default() {
            files.extend(is_document(&child.name).then(|| path::join(&folder, &child.name)));
        }
    }
    files
}

struct Searcher<'a> {
    query: Query,
    /// One view for each agent, with the chosen agent first.
    views: Vec<View<'a>>,
    /// The text of each system or appended prompt, by its file.
    prompts: FxHashMap<&'a str, &'a Arc<Document>>,
    disk: &'a Disk,
    audience: Audience,
    /// The real paths that were considered.
    seen: FxHashSet<String>,
    /// The files that were not searched, as pairs of the reason and the file's name.
    unsearched: Vec<(String, String)>,
}

impl Searcher<'_> {
    fn search(&mut self, files: Vec<(Origin, String)>, search: &mut Search) {
        let mut allowed = Vec::new();
        for (origin, file) in files {
            if self.disk.kind(&file) != Kind::File || !self.seen.insert(self.disk.real(&file)) {
                continue;
            }
            // Even "found" or "not found" would tell what a private file holds.
            if origin == Origin::Private && !(self.audience == Audience::Screen && self.disk.is_prose(&file)) {
                self.unsearched.push(("because the text is private".to_owned(), self.disk.repo.show(&file)));
            } else {
                allowed.push((origin, file));
            }
        }
        let read = |(origin, file): &(Origin, String)| self.read(file).map(|text| self.matches(file, *origin, text));
        let results: Vec<_> = allowed.par_iter().map(read).collect();
        for ((_, file), result) in allowed.iter().zip(results) {
            search.searched += usize::from(result.is_ok());
            match result {
                Ok(matches) => search.matches.extend(matches),
                Err(error) => self.unsearched.push((format!("because {error}"), self.disk.repo.show(file))),
            }
        }
    }

    /// Reads the text to search. If a prompt is a setting in a config file, returns only that prompt, because the rest
    /// of the file may hold secrets.
    fn read(&self, file: &str) -> Result<Arc<Document>, ReadError> {
        self.prompts.get(file).map_or_else(|| self.disk.read(file), |&document| Ok(Arc::clone(document)))
    }

    fn matches(&self, file: &str, origin: Origin, mut document: Arc<Document>) -> Vec<Match> {
        let (mut spans, misencoding) = (self.query.find(&document.text), document.misencoding);
        let mut garbled = None;
        if let (true, Some(bytes), Some(found)) = (spans.is_empty(), &document.undecoded, misencoding) {
            // The decoder switches to UTF-16 if it sees a byte order mark. Other text that is not UTF-8 is usually GBK.
            document = Document::of_text(&encoding_rs::GBK.decode(bytes).0);
            spans = self.query.find(&document.text);
            let reason = format!("the file is {found}, so the model gets this text garbled");
            garbled = Some(Skip::new(Cause::Unreadable, reason, "Save the file as UTF-8."));
        }
        if spans.is_empty() {
            return Vec::new();
        }
        let (real, chosen) = (self.disk.real(file), &self.views[0]);
        let entry = chosen.entries.get(&real).map_or_else(|| chosen.unlisted(file, self.disk), |&entry| entry.clone());
        let passages = Passages { query: &self.query, document: &document, spans: &spans };
        let obstacles = |view: &View, entry: &Entry| match entry.skip.as_ref().or(garbled.as_ref()) {
            // A subagent loads on demand, but its description is sent.
            Some(skip) if entry.kind != FileKind::Template || entry.excerpt.is_none() => {
                vec![Some(skip.clone()); spans.len().min(MAX_MATCHES)]
            }
            _ => passages.obstacles(entry, &*view.launch.harness),
        };
        let mut others = Vec::new();
        for view in &self.views[1..] {
            others.extend(view.entries.get(&real).map(|entry| (view.launch.name(), obstacles(view, entry))));
        }
        let mut matches = Vec::new();
        let judged = spans.iter().zip(obstacles(chosen, &entry)).enumerate();
        let lines = judged.unique_by(|(_, (span, _))| document.line_at(span.start));
        for (index, (span, skip)) in lines {
            let senders = others.iter().filter(|(_, obstacles)| obstacles[index].is_none());
            matches.push(Match {
                place: Location::span(&entry.path, &document, span.clone()),
                entry: Entry { origin, skip, ..entry.clone() },
                others: senders.map(|(name, _)| *name).collect(),
            });
        }
        matches
    }
}

/// How one agent treats each file.
struct View<'a> {
    launch: &'a Launch,
    stack: &'a Stack,
    /// The agent's entries, keyed by real path. If several paths lead to a file, the one that loads is kept.
    entries: FxHashMap<String, &'a Entry>,
}

impl<'a> View<'a> {
    fn new(launch: &'a Launch, stack: &'a Stack, disk: &Disk) -> Self {
        let entries = stack.files.iter().rev().map(|entry| (disk.real(&entry.path), entry)).collect();
        Self { launch, stack, entries }
    }

    /// An entry for a file that the agent does not look at. The model may still open it, if its instructions name it.
    fn unlisted(&self, file: &str, disk: &Disk) -> Entry {
        let (harness, folder) = (&*self.launch.harness, path::parent(file));
        if harness.shapes_prompt(path::name(file)) && path::contains(&self.stack.cwd, folder) {
            // The list of files leaves out the subfolders whose only instructions are ignored by git.
            let mut below = Stack { cwd: self.stack.cwd.clone(), ..Stack::default() };
            survey::add_files_of(&[harness::load(harness, disk, folder, Some(true))], harness, disk, &mut below);
            if let Some(entry) = below.entry(file) {
                return entry.clone();
            }
        }
        let entry = harness::why_unlisted(harness, disk, self.stack, file);
        let Some(skip) = entry.skip.clone().filter(|skip| skip.cause == Cause::NotInPrompt) else { return entry };
        for (naming, document) in self.stack.instructions() {
            let way = path::forward_slashes(&path::relative(path::parent(&naming.path), file));
            let starts_path = |at: &usize| {
                !document.text[..*at]
                    .trim_end_matches("./")
                    .ends_with(|last: char| last.is_ascii_alphanumeric() || "/-_".contains(last))
            };
            if let Some(at) = document.text.match_indices(&way).map(|(at, _)| at).find(starts_path) {
                let reason = "the instructions name this file, but the model gets its text only if it opens the file";
                let place = Location::span(&naming.path, document, at..at + way.len());
                let fix = format!("If the rule must always apply, move it to {}.", disk.repo.show(&naming.path));
                return entry.skipped(Skip::new(Cause::OnDemand, reason, fix).by(place));
            }
        }
        entry.skipped(skip)
    }
}
