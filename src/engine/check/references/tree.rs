//! One state of the repository, indexed for the question "is this cited thing there?".

use std::sync::{Arc, OnceLock};

use rustc_hash::{FxHashMap, FxHashSet};

use crate::engine::survey::Walk;
use crate::memo::Memo;
use crate::platform::path;
use crate::source::{Child, Disk, Kind, Node};
use crate::text::reference::{Runner, Tasks};

/// Includes of includes that are followed, in all.
const INCLUDES: usize = 100;

pub struct Tree<'a> {
    pub disk: &'a Disk,
    walk: &'a Walk,
    /// The folders that have an entry of each name.
    holders: OnceLock<FxHashMap<&'a str, Vec<&'a str>>>,
    namesakes: Memo<Arc<Namesakes>>,
    /// The tasks of all files of one runner.
    all_tasks: Memo<Arc<FxHashSet<String>>>,
}

/// The files and folders of one name.
pub struct Namesakes {
    /// Absolute and sorted.
    pub paths: Vec<String>,
    /// Every end of those paths that starts at a name.
    ends: FxHashSet<String>,
}

/// A file of tasks, with those that it includes.
pub struct TaskFile {
    pub path: String,
    pub parts: Vec<Arc<Tasks>>,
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

    /// Whether it has no tasks but those that it lists itself.
    pub fn is_complete(&self) -> bool {
        self.parts.iter().all(|tasks| tasks.includes.is_empty() && !tasks.is_computed)
    }

    pub fn has(&self, name: &str) -> bool {
        self.parts.iter().any(|tasks| tasks.has(name))
    }
}

impl<'a> Tree<'a> {
    pub fn new(disk: &'a Disk, walk: &'a Walk) -> Self {
        Self { disk, walk, holders: OnceLock::new(), namesakes: Memo::default(), all_tasks: Memo::default() }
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
        for (folder, children) in &self.walk.listings {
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

    pub fn has(&self, file: &str) -> bool {
        self.disk.kind(file) != Kind::Missing
    }

    pub fn children(&self, folder: &str) -> Arc<[Child]> {
        self.disk.list(folder).unwrap_or_default()
    }

    /// The file of tasks that a runner would read in this folder.
    pub fn task_file(&self, folder: &str, runner: Runner) -> Option<TaskFile> {
        let mut files = runner.file_names().iter().map(|name| path::join(folder, name));
        let path = files.find(|file| self.has(file))?;
        let (mut parts, mut pending) = (Vec::new(), vec![path.clone()]);
        while let Some(file) = pending.pop().filter(|_| parts.len() < INCLUDES) {
            let Ok(document) = self.disk.read(&file) else {
                parts.push(Arc::new(Tasks::unknown()));
                continue;
            };
            let tasks = document.derived(|text| Tasks::parse(text, runner));
            let base = if runner == Runner::Make { folder } else { path::parent(&file) };
            for written in tasks.includes.iter().take(INCLUDES) {
                pending.extend(self.included(base, written));
            }
            parts.push(tasks);
        }
        Some(TaskFile { path, parts })
    }

    /// An include may end in a pattern, as `make/*.mk` does.
    fn included(&self, base: &str, written: &str) -> Vec<String> {
        let file = path::resolve(base, written);
        let Some((start, end)) = path::name(&file).split_once('*') else { return vec![file] };
        let (folder, children) = (path::parent(&file), self.children(path::parent(&file)));
        let fits =
            |child: &&Child| child.node != Node::Folder && child.name.starts_with(start) && child.name.ends_with(end);
        children.iter().filter(fits).take(INCLUDES).map(|child| path::join(folder, &child.name)).collect()
    }

    pub fn has_task_anywhere(&self, runner: Runner, name: &str) -> bool {
        let all = self.all_tasks.get(runner.noun(), || {
            let mut names = FxHashSet::default();
            for file_name in runner.file_names() {
                let files = self.namesakes(file_name);
                for file in files.paths.iter().filter_map(|file| self.task_file(path::parent(file), runner)) {
                    names.extend(file.names().map(str::to_owned));
                }
            }
            Arc::new(names)
        });
        all.contains(name)
    }
}
