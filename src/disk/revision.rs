//! A git tree or the index, read in place of the working tree. Nothing is checked out.

use std::collections::BTreeMap;

use anyhow::Result;
use rustc_hash::FxHashMap;

use super::git::{Git, Tracked};
use super::real::Real;
use super::unignored::Unignored;
use super::{Child, Layer, Node, ReadError};
use crate::platform::{MAX_PATH, path};
use crate::site::Site;

const LINK_MODE: &str = "120000";
const SUBMODULE_MODE: &str = "160000";

pub struct Revision {
    git: Git,
    tracked: Vec<Tracked>,
}

impl Revision {
    pub fn named(site: &Site, revision: &str) -> Result<Self> {
        let git = Git::new(site)?;
        Ok(Self { tracked: git.tree(revision)?, git })
    }

    /// Like [`Self::named`], but `HEAD` before the first commit is an empty tree.
    pub fn baseline(site: &Site, revision: &str) -> Result<Self> {
        let git = Git::new(site)?;
        if revision == "HEAD" && git.is_unborn() {
            Ok(Self { git, tracked: Vec::new() })
        } else {
            Self::named(site, revision)
        }
    }

    pub fn staged(site: &Site) -> Result<Self> {
        let git = Git::new(site)?;
        Ok(Self { tracked: git.index()?, git })
    }

    pub(super) fn laid_over(self, root: &str, keep_local_files: bool) -> Overlay {
        let mut overlay = Overlay {
            crlf: keep_local_files && self.git.checks_out_crlf(),
            git: self.git,
            folders: FxHashMap::default(),
            objects: FxHashMap::default(),
            submodules: Vec::new(),
            dot_git: path::join(root, ".git"),
            local: keep_local_files.then(|| Unignored::new(root)),
        };
        for Tracked { path: name, mode, object } in self.tracked {
            let file = path::join(root, &name);
            if file.len() > MAX_PATH || name.split('/').any(|part| matches!(part, "" | "." | "..")) {
                continue;
            }
            let mut node = match mode.as_str() {
                LINK_MODE => Node::Link,
                SUBMODULE_MODE => Node::Folder,
                _ => Node::File,
            };
            if node == Node::Folder {
                overlay.submodules.push(file.clone());
            }
            for entry in path::ancestors(&file).take_while(|entry| entry.len() > root.len()) {
                let siblings = overlay.folders.entry(path::parent(entry).to_owned()).or_default();
                if siblings.insert(path::name(entry).to_owned(), node).is_some() {
                    break;
                }
                node = Node::Folder;
            }
            overlay.objects.insert(file, object);
        }
        overlay
    }
}

pub(super) struct Overlay {
    git: Git,
    folders: FxHashMap<String, BTreeMap<String, Node>>,
    objects: FxHashMap<String, String>,
    submodules: Vec<String>,
    dot_git: String,
    /// Present when ignored files and submodules show through: no revision changes them.
    local: Option<Unignored>,
    crlf: bool,
}

impl Overlay {
    fn shows_through(&self, file: &str, node: Node) -> bool {
        let in_submodule = || self.submodules.iter().any(|submodule| path::contains(submodule, file));
        path::contains(&self.dot_git, file)
            || self.local.as_ref().is_some_and(|local| local.hides(file, node) || in_submodule())
    }
}

impl Layer for Overlay {
    fn node(&self, file: &str) -> Option<Node> {
        let tracked = self.folders.get(path::parent(file)).and_then(|children| children.get(path::name(file)));
        // A folder that git never tracked, such as `.pi`, can still hold ignored files.
        let untracked_folder = |node| self.local.is_some() && node == Node::Folder;
        tracked
            .copied()
            .or_else(|| Real.node(file).filter(|&node| untracked_folder(node) || self.shows_through(file, node)))
    }

    fn link_target(&self, link: &str) -> Option<String> {
        match self.objects.get(link) {
            Some(object) => self.git.blob(object).ok().map(|target| String::from_utf8_lossy(&target).into_owned()),
            None => Real.link_target(link),
        }
    }

    fn children(&self, folder: &str) -> Result<Vec<Child>, ReadError> {
        let mut children = self.folders.get(folder).cloned().unwrap_or_default();
        for child in self.local.as_ref().and_then(|_| Real.children(folder).ok()).unwrap_or_default() {
            if let Some(node) = self.node(&path::join(folder, &child.name)) {
                children.insert(child.name, node);
            }
        }
        Ok(children.into_iter().map(|(name, node)| Child { name, node }).collect())
    }

    fn bytes(&self, file: &str) -> Result<Vec<u8>, ReadError> {
        let Some(object) = self.objects.get(file) else { return Real.bytes(file) };
        let blob = self.git.blob(object)?;
        // Line ends as a checkout here would have them, or every line would count as changed.
        let converted = self.crlf && !blob.contains(&b'\r') && Real.bytes(file).is_ok_and(|now| now.contains(&b'\r'));
        Ok(if converted { blob.split(|&byte| byte == b'\n').collect::<Vec<_>>().join(&b"\r\n"[..]) } else { blob })
    }
}
