//! Looks for hostile behavior in commands that run automatically, and in the repository's scripts that they call.

use std::rc::Rc;

use itertools::Itertools;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::model::{Capability, Document, FileKind, Finding, LoadError, LoadErrorKind, Location, Severity, Stack};
use crate::platform::path;
use crate::rules::security::behavior::{self, Language, Search};
use crate::rules::security::hostile_code;
use crate::source::{Disk, Kind};

/// The endings to try for an import, because an import may omit the end of a file's path.
const ENDINGS: [&str; 10] =
    ["", ".ts", ".js", ".mjs", ".cjs", ".py", "/index.ts", "/index.js", "/__init__.py", "/__main__.py"];

/// A file, and the language of the program that runs it.
type Script = (String, Option<Language>);

#[derive(Default)]
pub struct Coverage {
    /// The files that were searched to their end.
    pub searched: FxHashSet<String>,
    /// The files that could not be read, or were searched only in part.
    pub failed: FxHashSet<String>,
}

/// Searches every command and script that the agent can run. Adds the scripts that it finds to each capability's
/// `files`.
pub fn search(disk: &Disk, stacks: &mut [Stack], coverage: &mut Coverage) -> Vec<Finding> {
    let mut searcher = Searcher::new(disk, coverage);
    for stack in stacks.iter_mut() {
        for capability in &mut stack.capabilities {
            searcher.capability(capability, &stack.cwd, Severity::Error);
        }
        stack.diagnostics.errors.append(&mut searcher.errors);
    }
    // A skill's script runs only on demand, so its findings are warnings instead of errors.
    for stack in stacks {
        let scripts = stack.files.iter().filter(|entry| entry.kind == FileKind::Script);
        let scripts = scripts.filter(|entry| entry.escape.is_none()).map(|entry| (entry.path.clone(), None));
        searcher.follow(scripts.collect(), &stack.cwd, Severity::Warning);
        stack.diagnostics.errors.append(&mut searcher.errors);
    }
    searcher.findings
}

/// Each script is reported once, with the severity of the first call that reaches it.
struct Searcher<'a> {
    disk: &'a Disk,
    coverage: &'a mut Coverage,
    /// The scripts that each searched script runs.
    searched: FxHashMap<String, Rc<[Script]>>,
    seen: FxHashSet<(Location, behavior::Behavior)>,
    findings: Vec<Finding>,
    errors: Vec<LoadError>,
}

impl<'a> Searcher<'a> {
    fn new(disk: &'a Disk, coverage: &'a mut Coverage) -> Self {
        Self {
            disk,
            coverage,
            searched: FxHashMap::default(),
            seen: FxHashSet::default(),
            findings: vec![],
            errors: vec![],
        }
    }

    fn capability(&mut self, capability: &mut Capability, cwd: &str, severity: Severity) {
        let cwd = path::resolve(cwd, capability.folder.as_deref().unwrap_or("."));
        let is_code = |file: &&String| capability.commands.is_empty() || Language::of_file(file).is_some();
        let mut scripts: Vec<_> = capability.files.iter().filter(is_code).map(|file| (file.clone(), None)).collect();
        for (index, words) in capability.commands.iter().enumerate() {
            let has_own_place = capability.places.len() == capability.commands.len();
            let Some(place) = capability.places.get(if has_own_place { index } else { 0 }) else { continue };
            let search = behavior::in_command(words);
            scripts.extend(self.report(search, &|_| place.clone(), &place.path, &cwd, severity));
        }
        let reached = self.follow(scripts, &cwd, severity);
        capability.files = capability.files.drain(..).chain(reached).unique().collect();
    }

    /// Searches these scripts and every script that they run, directly or indirectly. Returns the paths of all of them.
    fn follow(&mut self, mut scripts: Vec<Script>, cwd: &str, severity: Severity) -> Vec<String> {
        let mut reached = FxHashSet::default();
        while let Some((file, language)) = scripts.pop() {
            if !reached.insert(file.clone()) {
                continue;
            }
            let real = self.disk.real(&file);
            if !self.searched.contains_key(&real) {
                let next = self.script(&file, language, cwd, severity);
                self.searched.insert(real.clone(), next.into());
            }
            if self.coverage.searched.contains(&real) {
                self.coverage.searched.insert(file);
            }
            scripts.extend(self.searched[&real].iter().cloned());
        }
        reached.into_iter().sorted().collect()
    }

    fn script(&mut self, file: &str, language: Option<Language>, cwd: &str, severity: Severity) -> Vec<Script> {
        let document = match self.disk.read_ours(file) {
            Ok(document) => document,
            Err(error) => {
                self.unread(Location::file(file), &error.to_string());
                return Vec::new();
            }
        };
        let text = &document.text;
        let is_plain = !path::name(file).contains('.') && !text.starts_with("#!") && !text.contains('\0');
        let language = language.filter(|_| !file.ends_with(".json")).or_else(|| Language::of_shebang(text));
        // A file in an unsupported language is skipped here. The verdict lists it as not read.
        let Some(language) = language.or(Language::of_file(file)).or(is_plain.then_some(Language::Shell)) else {
            return Vec::new();
        };
        let place = |at: usize| Location::span(file, &document, at..at);
        let search = behavior::in_script(text, language);
        self.coverage.searched.extend((!search.is_partial).then(|| self.disk.real(file)));
        self.report(search, &place, file, cwd, severity)
    }

    /// Reports what a search found in `file`, and returns the scripts that the code runs.
    fn report(
        &mut self,
        mut search: Search,
        place: &dyn Fn(usize) -> Location,
        file: &str,
        cwd: &str,
        severity: Severity,
    ) -> Vec<Script> {
        if search.is_partial {
            self.unread(Location::file(file), "its code is nested too deeply");
        }
        for (behavior, at) in search.found.into_iter().unique_by(|(behavior, _)| *behavior) {
            // Do not quote the line, because the rest of it may hold a secret.
            let place = place(at).unquoted();
            if self.seen.insert((place.clone(), behavior)) {
                self.findings.push(hostile_code::finding(behavior, place, severity));
            }
        }
        let mut scripts = Vec::new();
        let manifest = path::join(cwd, "package.json");
        let mut started = FxHashSet::default();
        while let Some(name) = search.tasks.pop() {
            let Some(document) = self.disk.read(&manifest).ok().filter(|_| started.insert(name.clone())) else {
                continue;
            };
            for (line, at) in package_scripts(&document, &name) {
                let mut task = behavior::in_command(&[line]);
                search.tasks.append(&mut task.tasks);
                let place = |_| Location::span(&manifest, &document, at..at);
                scripts.extend(self.report(task, &place, &manifest, cwd, severity));
                scripts.push((manifest.clone(), None));
                self.coverage.searched.insert(manifest.clone());
            }
        }
        for (written, language) in search.runs.into_iter().unique() {
            scripts.extend(self.resolve(&written, language, file, cwd).into_iter().map(|file| (file, language)));
        }
        scripts
    }

    /// The files that a written path may refer to. A variable in the path usually means a folder above the calling
    /// script.
    fn resolve(&self, written: &str, language: Option<Language>, caller: &str, cwd: &str) -> Vec<String> {
        let written = written.replace('\\', "/");
        let (is_anchored, rest) = match written.rsplit_once('$') {
            Some((_, tail)) => (true, tail.split_once('/').map_or("", |(_, rest)| rest)),
            None => (false, written.as_str()),
        };
        if rest.is_empty() || rest.len() > 1024 || language.is_none() && !written.contains('/') {
            return Vec::new();
        }
        let rest = rest.trim_start_matches(|next| is_anchored && next == '/');
        let above = path::ancestors(path::parent(caller)).take(if is_anchored { usize::MAX } else { 1 });
        let folders = above.chain([cwd, self.disk.repo.root.as_str()]).filter(|folder| self.disk.repo.contains(folder));
        let endings = &ENDINGS[..if matches!(language, None | Some(Language::Shell)) { 1 } else { ENDINGS.len() }];
        for folder in folders.unique() {
            let base = path::resolve(folder, rest);
            // TypeScript imports `a.ts` as `a.js`.
            let typed = base.strip_suffix(".js").map(|stem| format!("{stem}.ts"));
            let mut files: Vec<_> = endings.iter().map(|ending| format!("{base}{ending}")).chain(typed).collect();
            let is_there = |file: &String| {
                self.disk.kind(file) == Kind::File || self.disk.escape(file).is_some_and(|out| out.link == *file)
            };
            files.retain(|file| self.disk.repo.contains(file) && is_there(file));
            if !files.is_empty() {
                return files;
            }
        }
        Vec::new()
    }

    fn unread(&mut self, place: Location, cause: &str) {
        self.coverage.failed.insert(place.path.clone());
        let (cause, fix) = (format!("it was not searched: {cause}"), "Read this code yourself.".to_owned());
        self.errors.push(LoadError { kind: LoadErrorKind::Unread, place: Some(place), cause, fix });
    }
}

/// The lines that `npm run NAME` runs, each with its offset.
fn package_scripts(manifest: &Document, name: &str) -> Vec<(String, usize)> {
    let json: serde_json::Value = serde_json::from_str(&manifest.text).unwrap_or_default();
    let line = |key: String| {
        let line = json["scripts"][&key].as_str()?.to_owned();
        Some((line, manifest.text.find(&format!("\"{key}\"")).unwrap_or_default()))
    };
    ["pre", "", "post"].iter().filter_map(|prefix| line(format!("{prefix}{name}"))).collect()
}
