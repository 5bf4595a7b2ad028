//! Presents a git revision's files in place of the working tree.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::{Arc, Mutex, PoisonError};

use rustc_hash::{FxHashMap, FxHashSet};

use super::checkout::Checkout;
use super::git::{Git, Mode, Tracked};
use super::ignores::Ignores;
use super::real::Real;
use super::{Child, Layer, Node, ReadError, Revision, names};
use crate::platform::{MAX_PATH, path};

pub struct Overlay {
    git: Git,
    folders: FxHashMap<String, BTreeMap<String, Node>>,
    objects: FxHashMap<String, String>,
    submodules: FxHashSet<String>,
    dot_git: String,
    unfetched: Mutex<BTreeSet<String>>,
    local: Option<Local>,
}

/// Set when the revision is shown as it would be checked out on this machine. Ignored files and submodules then come
/// from the working tree, because a checkout does not change them.
struct Local {
    ignores: Arc<Ignores>,
    checkout: Checkout,
}

impl Overlay {
    pub fn new(revision: Revision, root: &str, local_ignores: Option<Arc<Ignores>>) -> Self {
        let mut overlay = Self {
            local: local_ignores.map(|ignores| Local { ignores, checkout: Checkout::new(&revision.git, root) }),
            git: revision.git,
            folders: FxHashMap::default(),
            objects: FxHashMap::default(),
            submodules: FxHashSet::default(),
            dot_git: path::join(root, ".git"),
            unfetched: Mutex::default(),
        };
        for entry in revision.tracked {
            overlay.add(root, entry);
        }
        overlay
    }

    fn add(&mut self, root: &str, Tracked { path: name, mode, object }: Tracked) {
        let file = path::join(root, &name);
        // Skip invalid paths, which git would refuse to check out.
        if name.len() > MAX_PATH || name.split('/').any(|part| matches!(part, "" | "." | "..")) {
            return;
        }
        let mut node = match mode {
            Mode::Link if self.local.as_ref().is_none_or(|local| local.checkout.makes_link(&file)) => Node::Link,
            Mode::Link | Mode::File => Node::File,
            Mode::Submodule => {
                self.submodules.insert(file.clone());
                Node::Folder
            }
        };
        for entry in path::ancestors(&file).take_while(|entry| entry.len() > root.len()) {
            let siblings = self.folders.entry(path::parent(entry).to_owned()).or_default();
            if siblings.insert(path::name(entry).to_owned(), node).is_some() {
                break;
            }
            node = Node::Folder;
        }
        self.objects.insert(file, object);
    }

    fn blob(&self, file: &str, object: &str) -> Result<Vec<u8>, ReadError> {
        let blob = self.git.blob(object);
        if blob == Err(ReadError::NotFetched) {
            self.unfetched.lock().unwrap_or_else(PoisonError::into_inner).insert(file.to_owned());
        }
        blob
    }

    fn shows_through(&self, file: &str, node: Node) -> Result<bool, ReadError> {
        if path::contains(&self.dot_git, file) {
            return Ok(true);
        }
        let Some(local) = &self.local else { return Ok(false) };
        // A folder that git never tracked, such as `.pi`, can still hold ignored files.
        if node == Node::Folder || path::ancestors(file).any(|folder| self.submodules.contains(folder)) {
            return Ok(true);
        }
        local.ignores.hide(file, node)
    }
}

impl Layer for Overlay {
    fn node(&self, file: &str) -> Result<Option<Node>, ReadError> {
        if let Some(&node) = self.folders.get(path::parent(file)).and_then(|children| children.get(path::name(file))) {
            return Ok(Some(node));
        }
        if self.local.is_none() && !path::contains(&self.dot_git, file) {
            return Ok(None);
        }
        let Some(node) = Real.node(file)? else { return Ok(None) };
        Ok(self.shows_through(file, node)?.then_some(node))
    }

    fn link_target(&self, link: &str) -> Result<String, ReadError> {
        match self.objects.get(link) {
            Some(object) => Ok(names::from_bytes(&self.blob(link, object)?)),
            None => Real.link_target(link),
        }
    }

    fn children(&self, folder: &str) -> Result<Vec<Child>, ReadError> {
        let mut children = self.folders.get(folder).cloned().unwrap_or_default();
        if self.local.is_some() && Real.node(folder)? == Some(Node::Folder) {
            for child in Real.children(folder)? {
                if let Some(node) = self.node(&path::join(folder, &child.name))? {
                    children.insert(child.name, node);
                }
            }
        }
        Ok(children.into_iter().map(|(name, node)| Child { name, node }).collect())
    }

    fn bytes(&self, file: &str) -> Result<Vec<u8>, ReadError> {
        let Some(object) = self.objects.get(file) else { return Real.bytes(file) };
        let blob = self.blob(file, object)?;
        match &self.local {
            Some(local) => local.checkout.convert(&self.git, file, blob),
            None => Ok(blob),
        }
    }

    fn unfetched(&self) -> Vec<String> {
        self.unfetched.lock().unwrap_or_else(PoisonError::into_inner).iter().cloned().collect()
    }
}
