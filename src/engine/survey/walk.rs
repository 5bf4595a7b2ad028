//! Walks a repository's folders, one level at a time, in parallel.

use rayon::prelude::*;
use rustc_hash::FxHashMap;

use crate::limits;
use crate::model::{LoadError, LoadErrorKind, Location};
use crate::platform::path;
use crate::source::{Changes, Child, Disk, Node, ReadError};

const VENDORED: &str = "node_modules";

/// How many folders are listed between checks of the limit.
const BATCH: usize = 512;

#[derive(Clone, Copy, PartialEq)]
pub enum Nested {
    /// A folder with a `.git` of its own is walked like any other.
    Enter,
    Skip,
}

#[derive(Default)]
pub struct Walk {
    pub top: String,
    /// The folders that have an entry that `is_mark` accepts, sorted.
    pub marked: Vec<Marked>,
    pub folders: usize,
    /// Each folder with its entries.
    pub listings: Vec<(String, Vec<Child>)>,
    /// The `node_modules` folders that are not entered.
    pub passed_over: Vec<String>,
    pub errors: Vec<LoadError>,
}

pub struct Marked {
    pub folder: String,
    /// The names of the entries that `is_mark` accepts.
    pub marks: Vec<String>,
    pub subfolders: Vec<String>,
}

impl Walk {
    pub fn new(disk: &Disk, top: &str, nested: Nested, is_mark: &(dyn Fn(&str) -> bool + Sync)) -> Self {
        Self::listed_by(&|folder| disk.list_once(folder), disk, top, nested, is_mark)
    }

    /// Repeats the walk after edits in memory. Only the folders that contain a change are listed again.
    pub fn again(
        &self,
        disk: &Disk,
        changes: &Changes,
        nested: Nested,
        is_mark: &(dyn Fn(&str) -> bool + Sync),
    ) -> Self {
        let known: FxHashMap<_, _> =
            self.listings.iter().map(|(folder, children)| (folder.as_str(), children)).collect();
        let list = |folder: &str| match known.get(folder) {
            Some(&children) if self.errors.is_empty() && !changes.reach_into(folder) => Ok(children.clone()),
            _ => disk.list_once(folder),
        };
        Self::listed_by(&list, disk, &self.top, nested, is_mark)
    }

    fn listed_by(
        list: &(dyn Fn(&str) -> Result<Vec<Child>, ReadError> + Sync),
        disk: &Disk,
        top: &str,
        nested: Nested,
        is_mark: &(dyn Fn(&str) -> bool + Sync),
    ) -> Self {
        let (mut walk, mut level, mut entries) =
            (Self { top: top.to_owned(), ..Self::default() }, vec![top.to_owned()], 0);
        // A clone can bring its own `node_modules`, and agents load instructions from there too.
        let is_shipped = |folder: &str| nested == Nested::Enter && disk.is_sealed() && disk.has_tracked_files(folder);
        'levels: for _ in 0..limits::DEPTH {
            let mut next = Vec::new();
            for batch in level.chunks(BATCH) {
                let listings: Vec<_> = batch.par_iter().map(|folder| list(folder)).collect();
                // Thread timing decides which folder exceeds a total limit, so the error is reported for the whole walk.
                if listings.iter().any(|listing| matches!(listing, Err(ReadError::TooManyIgnoreRules))) {
                    walk.unread(top, &ReadError::TooManyIgnoreRules);
                    level.clear();
                    break 'levels;
                }
                for (folder, listing) in batch.iter().zip(listings) {
                    let children = listing.inspect_err(|error| walk.unread(folder, error)).unwrap_or_default();
                    entries += children.len();
                    if entries > limits::WALKED_ENTRIES {
                        walk.over_limit(
                            top,
                            format!("it has more files and folders than the limit of {}", limits::WALKED_ENTRIES),
                        );
                        level.clear();
                        break 'levels;
                    }
                    if folder == top || nested == Nested::Enter || children.iter().all(|child| child.name != ".git") {
                        walk.visit(folder, &children, is_mark, &is_shipped, &mut next);
                        walk.listings.push((folder.clone(), children));
                    }
                }
            }
            level = next;
        }
        for folder in level {
            walk.over_limit(&folder, format!("it is nested deeper than the limit of {} folders", limits::DEPTH));
        }
        walk.marked.sort_by(|left, right| left.folder.cmp(&right.folder));
        walk
    }

    fn visit(
        &mut self,
        folder: &str,
        children: &[Child],
        is_mark: &dyn Fn(&str) -> bool,
        is_shipped: &dyn Fn(&str) -> bool,
        next: &mut Vec<String>,
    ) {
        self.folders += 1;
        let subfolders = children.iter().filter(|child| child.node == Node::Folder && child.name != ".git");
        let (vendored, entered): (Vec<_>, Vec<_>) = subfolders
            .map(|child| &child.name)
            .partition(|name| *name == VENDORED && !is_shipped(&path::join(folder, name)));
        self.passed_over.extend(vendored.into_iter().map(|name| path::join(folder, name)));
        next.extend(entered.iter().map(|name| path::join(folder, name)));
        let marks: Vec<_> = children.iter().map(|child| &child.name).filter(|name| is_mark(name)).cloned().collect();
        if !marks.is_empty() {
            self.marked.push(Marked {
                folder: folder.to_owned(),
                marks,
                subfolders: entered.into_iter().cloned().collect(),
            });
        }
    }

    fn unread(&mut self, folder: &str, error: &ReadError) {
        let (cause, fix) = if folder.contains('\u{fffd}') {
            ("its name is not valid Unicode, so it cannot be opened".to_owned(), "Rename it.")
        } else {
            (error.to_string(), error.fix())
        };
        self.errors.push(LoadError {
            kind: LoadErrorKind::Unread,
            place: Some(Location::file(folder)),
            cause,
            fix: fix.to_owned(),
        });
    }

    fn over_limit(&mut self, folder: &str, cause: String) {
        self.errors.push(limit_error(folder, cause));
    }
}

pub fn limit_error(folder: &str, cause: String) -> LoadError {
    let fix = "Remove files that are not needed, or run the command on a smaller folder.".to_owned();
    LoadError { kind: LoadErrorKind::Limit, place: Some(Location::file(folder)), cause, fix }
}
