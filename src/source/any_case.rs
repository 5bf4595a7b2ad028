//! Shows the repository as macOS and Windows do, where a name matches in any letter case.

use std::sync::Arc;

use itertools::Itertools;
use rustc_hash::FxHashMap;

use super::{Child, Disk, Layer, Node, ReadError, names};
use crate::memo::Memo;
use crate::platform::path;

/// An entry's path as it is written on the disk, and its type.
type Found = (String, Node);

/// A view of the files that ignores letter case. Folders whose names differ only in case are merged. If two files
/// differ only in case, this view returns the one that was not asked for, because the normal view already shows the
/// other.
pub(super) struct AnyCase {
    inner: Arc<dyn Layer>,
    root: String,
    /// The entries of each folder, by their names in lower case.
    folders: Memo<Arc<FxHashMap<String, Vec<Found>>>>,
}

impl AnyCase {
    /// All entries that the path names. No link is followed.
    fn matches(&self, file: &str) -> Vec<Found> {
        if file.len() <= self.root.len() {
            return vec![(file.to_owned(), Node::Folder)];
        }
        self.entries(path::parent(file)).get(&path::fold_case(path::name(file))).cloned().unwrap_or_default()
    }

    fn entries(&self, folder: &str) -> Arc<FxHashMap<String, Vec<Found>>> {
        self.folders.get(folder, || {
            let mut entries = FxHashMap::<_, Vec<_>>::default();
            for (written, _) in self.matches(folder).into_iter().filter(|(_, node)| *node == Node::Folder) {
                // Ignore a folder that cannot be listed. The normal, case-sensitive view reports it.
                for child in self.inner.children(&written).unwrap_or_default() {
                    let file = path::join(&written, &child.name);
                    entries.entry(path::fold_case(&child.name)).or_default().push((file, child.node));
                }
            }
            Arc::new(entries)
        })
    }

    /// The path on the disk that this view uses for `file`.
    fn spelling(&self, file: &str) -> Result<String, ReadError> {
        let mut others = self.matches(file);
        let count = others.len();
        others.retain(|(written, _)| written != file);
        // The real disk may ignore case too. Check the folder first, because with that spelling it may be a link.
        let folder = path::parent(file);
        if others.len() == count && count > 0 && self.spelling(folder)? == folder && self.inner.node(file)?.is_some() {
            return Ok(file.to_owned());
        }
        if others.len() > 1 && others.iter().any(|(_, node)| *node != Node::Folder) {
            let cause = "several files have this name in different letter case, and macOS and Windows keep only one";
            return Err(ReadError::Failed(cause.to_owned()));
        }
        Ok(others.pop().map_or_else(|| file.to_owned(), |(written, _)| written))
    }
}

impl Layer for AnyCase {
    fn node(&self, file: &str) -> Result<Option<Node>, ReadError> {
        // Asking the disk for a path that is not listed could follow a link in another spelling of its folder.
        if self.matches(file).is_empty() {
            return Ok(None);
        }
        self.inner.node(&self.spelling(file)?)
    }

    fn link_target(&self, link: &str) -> Result<String, ReadError> {
        self.inner.link_target(&self.spelling(link)?)
    }

    fn children(&self, folder: &str) -> Result<Vec<Child>, ReadError> {
        let entries = self.entries(folder);
        let children =
            entries.values().flatten().map(|(file, node)| Child { name: path::name(file).to_owned(), node: *node });
        Ok(children.sorted_by(|left, right| left.name.cmp(&right.name)).unique_by(|child| child.name.clone()).collect())
    }

    fn bytes(&self, file: &str) -> Result<Vec<u8>, ReadError> {
        self.inner.bytes(&self.spelling(file)?)
    }

    fn written(&self, file: &str) -> String {
        self.spelling(file).unwrap_or_else(|_| file.to_owned())
    }
}

impl Disk {
    /// The same files, as a disk that ignores letter case shows them.
    pub fn any_case(&self) -> &Self {
        self.any_case.get_or_init(|| {
            let (inner, root) = (Arc::clone(&self.repository), self.real_root.clone());
            let repository = Arc::new(AnyCase { inner, root, folders: Memo::default() });
            let (ignores, documents) = (Arc::clone(&self.ignores), Arc::clone(&self.documents));
            let (sealed, unix_line_ends) = (self.sealed, self.unix_line_ends);
            Box::new(Self { repository, ignores, documents, sealed, unix_line_ends, ..Self::open(&self.repo) })
        })
    }

    /// Spells `real`, a path without links, in the letter case that it has on the disk.
    pub(super) fn written(&self, real: &str) -> String {
        self.layer(real).map_or_else(|| real.to_owned(), |layer| layer.written(real))
    }

    /// The path with each name in the letter case that it has on the disk. Links stay as they are.
    pub fn as_written(&self, file: &str) -> String {
        self.answers.spellings.get(file, || self.respell(file))
    }

    fn respell(&self, file: &str) -> String {
        if file.len() <= self.repo.root.len() || !self.repo.contains(file) {
            return file.to_owned();
        }
        let real = path::join(&self.resolve(path::parent(file)).real, path::name(file));
        if !self.is_inside(&real) {
            return file.to_owned();
        }
        let written = names::lossy(self.written(&real));
        if real == self.below_real_root(file) {
            return path::resolve(&self.repo.root, &path::relative(&self.real_root, &written));
        }
        path::join(&self.as_written(path::parent(file)), path::name(&written))
    }
}
