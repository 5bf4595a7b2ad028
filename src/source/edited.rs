//! Shows files that were edited in memory in place of the original files.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, AtomicUsize};

use rustc_hash::{FxHashMap, FxHashSet};

use super::{Child, Disk, Layer, Node, ReadError};
use crate::limits;
use crate::memo::Memo;
use crate::model::{Content, FileChange};
use crate::platform::path;

/// The new content at each path, or `None` for a deleted file. The paths contain no symlinks.
#[derive(Default)]
pub struct Changes {
    files: FxHashMap<String, Option<Content>>,
    /// Maps each folder above a changed path to the names of its entries that lead to a changed path.
    folders: FxHashMap<String, FxHashSet<String>>,
}

impl Changes {
    pub fn of(changes: &[FileChange]) -> Self {
        let mut all = Self::default();
        for (file, _) in changes.iter().filter_map(|change| change.old.as_ref()) {
            all.set(file, None);
        }
        for (file, content) in changes.iter().filter_map(|change| change.new.as_ref()) {
            all.set(file, Some(content.clone()));
        }
        all
    }

    pub fn set(&mut self, file: &str, content: Option<Content>) {
        self.files.insert(file.to_owned(), content);
        for entry in path::ancestors(file).filter(|entry| !path::name(entry).is_empty()) {
            self.folders.entry(path::parent(entry).to_owned()).or_default().insert(path::name(entry).to_owned());
        }
    }

    /// Whether a changed path is in or below this folder.
    pub fn reach_into(&self, folder: &str) -> bool {
        self.folders.contains_key(folder)
    }
}

struct Edited {
    below: Arc<dyn Layer>,
    changes: Arc<Changes>,
}

impl Edited {
    fn is_new_folder(&self, folder: &str) -> bool {
        let mut changed = path::ancestors(folder).take_while(|above| self.changes.reach_into(above));
        changed.find_map(|above| self.below.node(above).ok()) == Some(None)
    }

    fn has_content(&self, folder: &str) -> bool {
        self.changes.folders.get(folder).into_iter().flatten().any(|name| {
            let entry = path::join(folder, name);
            self.changes.files.get(&entry).map_or_else(|| self.has_content(&entry), Option::is_some)
        })
    }
}

impl Layer for Edited {
    fn node(&self, file: &str) -> Result<Option<Node>, ReadError> {
        match self.changes.files.get(file) {
            Some(Some(Content::File(_))) => Ok(Some(Node::File)),
            Some(Some(Content::Link(_))) => Ok(Some(Node::Link)),
            Some(None) => Ok(None),
            None if !self.changes.reach_into(file) => match self.below.node(file) {
                Err(_) if self.is_new_folder(path::parent(file)) => Ok(None),
                node => node,
            },
            // git removes a folder when its last file is deleted.
            None => Ok((self.has_content(file) || !self.children(file)?.is_empty()).then_some(Node::Folder)),
        }
    }

    fn link_target(&self, link: &str) -> Result<String, ReadError> {
        match self.changes.files.get(link) {
            Some(Some(Content::Link(target))) => Ok(target.clone()),
            _ => self.below.link_target(link),
        }
    }

    fn children(&self, folder: &str) -> Result<Vec<Child>, ReadError> {
        let Some(changed) = self.changes.folders.get(folder) else { return self.below.children(folder) };
        let listing = match self.below.children(folder) {
            Err(_) if self.is_new_folder(folder) => Vec::new(),
            listing => listing?,
        };
        let mut children: BTreeMap<_, _> = listing.into_iter().map(|child| (child.name, child.node)).collect();
        for name in changed {
            match self.node(&path::join(folder, name))? {
                Some(node) => children.insert(name.clone(), node),
                None => children.remove(name),
            };
        }
        Ok(children.into_iter().map(|(name, node)| Child { name, node }).collect())
    }

    fn bytes(&self, file: &str) -> Result<Vec<u8>, ReadError> {
        match self.changes.files.get(file) {
            Some(Some(Content::File(bytes))) if bytes.len() as u64 > limits::FILE_BYTES => Err(ReadError::TooLarge),
            Some(Some(Content::File(bytes))) => Ok(bytes.to_vec()),
            _ => self.below.bytes(file),
        }
    }

    fn unfetched(&self) -> Vec<String> {
        self.below.unfetched()
    }
}

impl Disk {
    /// The same disk with some files changed. The other files keep their documents, so nothing is parsed twice.
    pub fn edited(&self, changes: &Arc<Changes>) -> Self {
        let over = |below: &Arc<dyn Layer>| Arc::new(Edited { below: Arc::clone(below), changes: Arc::clone(changes) });
        Self {
            repo: self.repo.clone(),
            real_root: self.real_root.clone(),
            repository: over(&self.repository),
            outside: over(&self.outside),
            ignores: Arc::clone(&self.ignores),
            team_ignores: Arc::clone(&self.team_ignores),
            bytes_read: AtomicU64::new(0),
            link_steps: AtomicUsize::new(0),
            resolved: Memo::default(),
            listings: Memo::default(),
            answers: Default::default(),
            documents: Arc::new(self.documents.copy_if(|file| !changes.files.contains_key(file))),
            any_case: Default::default(),
            ..*self
        }
    }

    /// A file's real bytes, or a link's target. `None` if nothing is there. The path's folder must contain no symlinks.
    pub fn content(&self, file: &str) -> Result<Option<Content>, ReadError> {
        if self.is_link(file) {
            return Ok(Some(Content::Link(self.link_target(file)?)));
        }
        if !self.exists(file) && self.failure(file).is_none() {
            return Ok(None);
        }
        Ok(Some(Content::File(self.bytes(self.resolve(file).regular_file()?)?.into())))
    }

    /// Resolves the symlinks in a path that may not exist yet.
    pub fn destination(&self, file: &str) -> String {
        let Some(nearest) = path::ancestors(file).find(|above| self.exists(above)) else { return file.to_owned() };
        path::resolve(&self.real(nearest), &format!("./{}", path::relative(nearest, file)))
    }
}
