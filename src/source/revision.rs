//! A git tree or the index, read in place of the working tree. Nothing is checked out.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::Result;
use itertools::Itertools;
use rustc_hash::FxHashMap;

use super::git::{Git, Tracked};
use super::real::Real;
use super::unignored::Unignored;
use super::{Child, Layer, Node, ReadError};
use crate::platform::{MAX_PATH, path};
use crate::repo::Repo;

const LINK_MODE: &str = "120000";
const SUBMODULE_MODE: &str = "160000";

pub struct Revision {
    git: Git,
    tracked: Vec<Tracked>,
}

impl Revision {
    pub fn named(repo: &Repo, revision: &str) -> Result<Self> {
        let git = Git::new(repo)?;
        Ok(Self { tracked: git.tree(revision)?, git })
    }

    /// Like [`Self::named`], but `HEAD` before the first commit is an empty tree.
    pub fn baseline(repo: &Repo, revision: &str) -> Result<Self> {
        let git = Git::new(repo)?;
        if revision == "HEAD" && git.is_unborn() {
            Ok(Self { git, tracked: Vec::new() })
        } else {
            Self::named(repo, revision)
        }
    }

    pub fn staged(repo: &Repo) -> Result<Self> {
        let git = Git::new(repo)?;
        Ok(Self { tracked: git.index()?, git })
    }

    /// The submodules, from the root, that this revision and the index have at different commits.
    pub fn moved_submodules(&self) -> Result<Vec<String>> {
        let now = self.git.index()?;
        let pins = |tracked: &[Tracked]| -> BTreeSet<_> {
            tracked
                .iter()
                .filter(|entry| entry.mode == SUBMODULE_MODE)
                .map(|entry| (entry.path.clone(), entry.object.clone()))
                .collect()
        };
        Ok(pins(&self.tracked).symmetric_difference(&pins(&now)).map(|(path, _)| path.clone()).dedup().collect())
    }

    pub(super) fn laid_over(self, root: &str, keep_local_files: bool) -> Overlay {
        let staged = keep_local_files.then(|| self.git.index().ok()).flatten().unwrap_or_default();
        let mut overlay = Overlay {
            staged: staged.into_iter().map(|entry| (path::join(root, &entry.path), entry.object)).collect(),
            git: self.git,
            folders: FxHashMap::default(),
            objects: FxHashMap::default(),
            submodules: Vec::new(),
            dot_git: path::join(root, ".git"),
            local: keep_local_files.then(|| Unignored::new(root, true)),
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
    /// The index, to tell whether a checkout here converts line ends.
    staged: FxHashMap<String, String>,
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
        let has_cr = |bytes: &[u8]| bytes.contains(&b'\r');
        let gains_cr = |staged: &String| {
            Real.bytes(file).is_ok_and(|now| has_cr(&now)) && self.git.blob(staged).is_ok_and(|stored| !has_cr(&stored))
        };
        let converted = !has_cr(&blob) && self.staged.get(file).is_some_and(gains_cr);
        Ok(if converted { blob.split(|&byte| byte == b'\n').collect::<Vec<_>>().join(&b"\r\n"[..]) } else { blob })
    }
}
