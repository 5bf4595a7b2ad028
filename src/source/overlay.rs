//! Presents a git revision's files in place of the working tree.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use memchr::memmem;
use rustc_hash::{FxHashMap, FxHashSet};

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

/// Applies git's checkout conversions to a blob. Without them, a clean working tree would differ from `HEAD`.
/// Filters are not applied, because they run programs named in the repository's config.
struct Checkout {
    root: String,
    has_links: bool,
    /// The object id of each path in git's index. Paths are relative to the root.
    staged: OnceLock<Result<FxHashMap<String, String>, ReadError>>,
}

impl Checkout {
    pub fn new(git: &Git, root: &str) -> Self {
        Self { root: root.to_owned(), has_links: git.checks_out_links(), staged: OnceLock::new() }
    }

    /// With `core.symlinks=false`, a link becomes a text file that holds its target.
    pub fn makes_link(&self, file: &str) -> bool {
        self.has_links || Real.node(file) == Ok(Some(Node::Link))
    }

    pub fn convert(&self, git: &Git, file: &str, mut blob: Vec<u8>) -> Result<Vec<u8>, ReadError> {
        let Some(current) = Real.bytes(file).ok().filter(|current| *current != blob) else { return Ok(blob) };
        let name = path::relative(&self.root, file);
        if has_cr(&current) && !has_cr(&blob) && self.is_staged_without_cr(git, &name)? {
            blob = blob.split(|&byte| byte == b'\n').collect::<Vec<_>>().join(&b"\r\n"[..]);
        }
        if ids(&blob).next().is_some() && git.expands_ids(&name)? {
            blob = with_ids_of(&current, &blob);
        }
        Ok(blob)
    }

    fn is_staged_without_cr(&self, git: &Git, name: &str) -> Result<bool, ReadError> {
        let staged = self.staged.get_or_init(|| {
            let entries = git.index().map_err(|error| ReadError::Index(format!("{error:#}")))?;
            Ok(entries.into_iter().map(|entry| (entry.path, entry.object)).collect())
        });
        let Some(object) = staged.as_ref().map_err(Clone::clone)?.get(name) else { return Ok(false) };
        Ok(!has_cr(&git.blob(object)?))
    }
}

fn has_cr(bytes: &[u8]) -> bool {
    bytes.contains(&b'\r')
}

/// The spans of `$Id$` and `$Id: … $`, which git expands in files with the `ident` attribute.
fn ids(text: &[u8]) -> impl Iterator<Item = Range<usize>> {
    let mut done = 0;
    memmem::find_iter(text, "$Id").filter_map(move |start| {
        let rest = &text[start + "$Id".len()..];
        let length = memchr::memchr2(b'$', b'\n', rest)?;
        if start < done || rest[length] != b'$' || !matches!(rest[0], b'$' | b':') {
            return None;
        }
        done = start + "$Id".len() + length + 1;
        Some(start..done)
    })
}

/// Copies the `$Id$` values from the working file. Git ignores them in diffs and updates them only on checkout.
fn with_ids_of(current: &[u8], blob: &[u8]) -> Vec<u8> {
    let (mut converted, mut copied) = (Vec::new(), 0);
    for (stored, filled) in ids(blob).zip(ids(current)) {
        converted.extend(&blob[copied..stored.start]);
        converted.extend(&current[filled]);
        copied = stored.end;
    }
    converted.extend(&blob[copied..]);
    converted
}
