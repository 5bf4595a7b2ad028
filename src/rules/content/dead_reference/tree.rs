//! One state of the repository, indexed for looking up cited paths and tasks.

use std::sync::{Arc, OnceLock};

use itertools::Itertools;
use rustc_hash::{FxHashMap, FxHashSet};

use super::reference::{Runner, Tasks};
use crate::memo::Memo;
use crate::platform::path;
use crate::source::{Child, Disk, Kind, Node};

/// The maximum number of included files that are followed from one task file.
const INCLUDES: usize = 100;

/// The maximum number of folder entries whose names are compared with a missing path.
pub const SIBLINGS: usize = 2_000;

/// The absolute path that a cited path has from `folder`. A leading `/` also means that folder.
pub fn resolve_in(folder: &str, written: &str) -> String {
    path::resolve(folder, &format!("./{written}"))
}

pub struct Tree<'a> {
    pub disk: &'a Disk,
    /// Each folder with its entries.
    listings: &'a [(String, Vec<Child>)],
    /// Maps a file or folder name to the folders that contain an entry with that name.
    holders: OnceLock<FxHashMap<&'a str, Vec<&'a str>>>,
    namesakes: Memo<Arc<Namesakes>>,
    added: OnceLock<Vec<String>>,
    /// The tasks of each file, or `None` if it cannot be read.
    parsed: Memo<Option<Arc<Tasks>>>,
    task_files: Memo<Arc<TaskFile>>,
    /// The tasks of all files of one runner.
    all_tasks: Memo<Arc<AllTasks>>,
}

/// All the files and folders that have the same name.
pub struct Namesakes {
    /// Their absolute paths, sorted.
    pub paths: Vec<String>,
    /// Every suffix of those paths that starts at a path component.
    ends: FxHashSet<String>,
}

/// A Makefile, justfile or `package.json`, together with the files that it includes.
pub struct TaskFile {
    pub path: String,
    pub parts: Vec<Arc<Tasks>>,
    /// Some part was not read, so any task may be defined there.
    is_partial: bool,
}

#[derive(Default)]
pub struct AllTasks {
    pub names: FxHashSet<String>,
    is_partial: bool,
}

impl AllTasks {
    pub fn may_have(&self, name: &str) -> bool {
        self.is_partial || self.names.contains(name)
    }
}

impl Namesakes {
    pub fn below(&self, folder: &str) -> &[String] {
        let inside = path::join(folder, "_");
        let prefix = &inside[..inside.len() - 1];
        let rest = &self.paths[self.paths.partition_point(|file| file.as_str() < prefix)..];
        &rest[..rest.partition_point(|file| file.starts_with(prefix))]
    }
}

impl TaskFile {
    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.parts.iter().flat_map(|tasks| &tasks.names).map(String::as_str)
    }

    /// Whether the list of tasks is complete.
    pub fn is_complete(&self) -> bool {
        self.parts.iter().all(|tasks| tasks.includes.is_empty() && !tasks.is_computed)
    }

    pub fn has(&self, name: &str) -> bool {
        self.parts.iter().any(|tasks| tasks.has(name))
    }

    pub fn may_have(&self, name: &str) -> bool {
        self.is_partial || self.has(name)
    }
}

impl<'a> Tree<'a> {
    pub fn new(disk: &'a Disk, listings: &'a [(String, Vec<Child>)]) -> Self {
        Self {
            disk,
            listings,
            holders: OnceLock::new(),
            namesakes: Memo::default(),
            added: OnceLock::new(),
            parsed: Memo::default(),
            task_files: Memo::default(),
            all_tasks: Memo::default(),
        }
    }

    pub fn namesakes(&self, name: &str) -> Arc<Namesakes> {
        self.namesakes.get(name, || {
            let holders = self.holders.get_or_init(|| self.index()).get(name);
            let mut paths: Vec<_> = holders.into_iter().flatten().map(|folder| path::join(folder, name)).collect();
            paths.sort();
            let mut ends = FxHashSet::default();
            for relative in paths.iter().map(|file| self.disk.repo.relative(file)) {
                ends.extend(relative.match_indices('/').map(|(at, _)| relative[at + 1..].to_owned()));
                ends.insert(relative);
            }
            Arc::new(Namesakes { paths, ends })
        })
    }

    fn index(&self) -> FxHashMap<&'a str, Vec<&'a str>> {
        let mut holders = FxHashMap::<_, Vec<_>>::default();
        for (folder, children) in self.listings {
            for child in children {
                holders.entry(child.name.as_str()).or_default().push(folder.as_str());
            }
        }
        holders
    }

    /// Whether some path of the repository ends like this one.
    pub fn has_end(&self, written: &str) -> bool {
        let end = written.trim_start_matches("./").trim_end_matches('/');
        self.namesakes(end.rsplit('/').next().unwrap_or(end)).ends.contains(end)
    }

    /// The files that exist now but not in `before`.
    pub fn added_since(&self, before: &Tree) -> &[String] {
        self.added.get_or_init(|| {
            let earlier: FxHashMap<_, _> =
                before.listings.iter().map(|(folder, children)| (folder, children)).collect();
            let mut added = Vec::new();
            for (folder, children) in self.listings {
                let old: FxHashSet<_> =
                    earlier.get(folder).into_iter().copied().flatten().map(|child| &child.name).collect();
                let new = children.iter().filter(|child| child.node == Node::File && !old.contains(&child.name));
                added.extend(new.map(|child| path::join(folder, &child.name)));
            }
            added
        })
    }

    pub fn has(&self, file: &str) -> bool {
        self.disk.kind(file) != Kind::Missing
    }

    /// The path that differs from a missing one only in letter case, if there is one.
    pub fn in_other_case(&self, missing: &str) -> Option<String> {
        let mut found = path::ancestors(missing).find(|above| self.has(above))?.to_owned();
        for part in path::relative(&found, missing).split('/') {
            let children = self.children(&found);
            let alike = children.iter().take(SIBLINGS).filter(|child| child.name.eq_ignore_ascii_case(part));
            let child = alike.min_by_key(|child| child.name != part)?;
            found = path::join(&found, &child.name);
        }
        (found != missing).then_some(found)
    }

    pub fn children(&self, folder: &str) -> Arc<[Child]> {
        self.disk.list(folder).unwrap_or_default()
    }

    /// The file of tasks that a runner would read in this folder.
    pub fn task_file(&self, folder: &str, runner: Runner) -> Option<Arc<TaskFile>> {
        let mut files = runner.file_names().iter().map(|name| path::join(folder, name));
        let path = files.find(|file| self.has(file) || self.disk.failure(file).is_some())?;
        Some(self.task_files.get(&path, || Arc::new(self.with_includes(&path, runner))))
    }

    fn with_includes(&self, path: &str, runner: Runner) -> TaskFile {
        let mut whole = TaskFile { path: path.to_owned(), parts: Vec::new(), is_partial: false };
        let (mut pending, mut seen) = (vec![path.to_owned()], FxHashSet::default());
        while let Some(file) = pending.pop() {
            if seen.len() == INCLUDES {
                whole.is_partial = true;
                break;
            }
            if !seen.insert(file.clone()) {
                continue;
            }
            if path::name(&file).contains('*') {
                pending.extend(self.matching(&file));
            } else if let Some(tasks) = self.tasks(&file, runner) {
                let base = path::parent(if runner == Runner::Make { path } else { &file });
                pending.extend(tasks.includes.iter().map(|written| path::resolve(base, written)));
                whole.parts.push(tasks);
            } else {
                whole.is_partial = true;
            }
        }
        whole
    }

    fn tasks(&self, file: &str, runner: Runner) -> Option<Arc<Tasks>> {
        // An include that is not in the repository is optional, or is generated by the build.
        if !self.disk.exists(file) && self.disk.failure(file).is_none() {
            return Some(Arc::new(Tasks::unknown()));
        }
        self.parsed.get(file, || {
            let document = self.disk.read_ours(file).ok().filter(|document| !document.text.contains('\0'))?;
            Some(Arc::new(Tasks::parse(document.lf_text(), runner)))
        })
    }

    /// The files that an include matches. It may end in a pattern, as `make/*.mk` does.
    fn matching(&self, pattern: &str) -> Vec<String> {
        let (start, end) = path::name(pattern).split_once('*').unwrap_or_default();
        let (folder, children) = (path::parent(pattern), self.children(path::parent(pattern)));
        let fits =
            |child: &&Child| child.node != Node::Folder && child.name.starts_with(start) && child.name.ends_with(end);
        children.iter().filter(fits).take(INCLUDES).map(|child| path::join(folder, &child.name)).collect()
    }

    pub fn all_tasks(&self, runner: Runner) -> Arc<AllTasks> {
        self.all_tasks.get(runner.noun(), || {
            let paths = runner.file_names().iter().flat_map(|name| self.namesakes(name).paths.clone());
            let files: Vec<_> = paths.filter_map(|file| self.task_file(path::parent(&file), runner)).collect();
            let parts = files.iter().flat_map(|file| &file.parts).unique_by(|tasks| Arc::as_ptr(tasks));
            let names = parts.flat_map(|tasks| tasks.names.iter().cloned()).collect();
            Arc::new(AllTasks { names, is_partial: files.iter().any(|file| file.is_partial) })
        })
    }
}
