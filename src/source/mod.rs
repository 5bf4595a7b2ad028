//! Reads regular files, with size limits, from the disk or from a git revision. This module never writes.

mod any_case;
mod edited;
mod error;
pub mod git;
pub mod gitignore;
mod ignores;
pub mod index;
mod inventory;
mod links;
#[cfg(unix)]
mod long_path;
mod names;
mod origin;
mod overlay;
pub mod process;
mod real;
mod unignored;
mod watched;

use std::sync::atomic::{AtomicU64, AtomicUsize, Ordering};
use std::sync::{Arc, OnceLock};

pub use edited::Changes;
pub use error::ReadError;
pub use git::Revision;
pub use origin::{Chooser, is_markdown};
pub use watched::Watch;

use crate::limits;
use crate::memo::Memo;
use crate::model::{Document, Escape, Origin};
use crate::platform::{self, MAX_PATH, path};
use crate::repo::Repo;
use ignores::Ignores;
use links::Resolved;
use overlay::Overlay;
use real::Real;
use unignored::Unignored;

/// The type of a path after following symlinks.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Kind {
    /// Nothing is there, or it cannot be reached: [`Disk::failure`] tells which.
    Missing,
    File,
    Folder,
    /// A pipe, socket or device.
    Special,
    /// The path goes through a link that leaves the repository, and the disk is sealed.
    Outside,
}

/// The type of a folder entry, without following symlinks.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Node {
    File,
    Folder,
    Link,
    Special,
}

#[derive(Clone, Debug)]
pub struct Child {
    pub name: String,
    pub node: Node,
}

/// A source of the repository's files. Its paths contain no symlinks, and are encoded as [`names`] describes.
trait Layer: Send + Sync {
    /// `None` only when it is certain that nothing is there.
    fn node(&self, file: &str) -> Result<Option<Node>, ReadError>;
    fn link_target(&self, link: &str) -> Result<String, ReadError>;
    /// Sorted by name.
    fn children(&self, folder: &str) -> Result<Vec<Child>, ReadError>;
    fn bytes(&self, file: &str) -> Result<Vec<u8>, ReadError>;
    fn unfetched(&self) -> Vec<String> {
        Vec::new()
    }
    /// The path as it is stored, for a layer that also finds a file under other spellings.
    fn written(&self, file: &str) -> String {
        file.to_owned()
    }
}

pub struct Disk {
    pub repo: Repo,
    real_root: String,
    repository: Arc<dyn Layer>,
    outside: Arc<dyn Layer>,
    /// What git ignores on this machine.
    ignores: Arc<Ignores>,
    /// Like `ignores`, but without the user's global ignore files, which colleagues do not have.
    team_ignores: Arc<Ignores>,
    /// Whether the disk is sealed: nothing outside the repository is visible, and links out of it are not followed.
    sealed: bool,
    unix_line_ends: bool,
    bytes_read: AtomicU64,
    link_steps: AtomicUsize,
    resolved: Memo<Arc<Resolved>>,
    listings: Memo<Result<Arc<[Child]>, ReadError>>,
    answers: Answers,
    documents: Arc<Memo<Result<Arc<Document>, ReadError>>>,
    any_case: OnceLock<Box<Disk>>,
}

/// Cached answers about single paths. In a monorepo, a thousand folders ask the same about each of the root's skills.
#[derive(Default)]
struct Answers {
    is_link: Memo<bool>,
    spellings: Memo<String>,
    /// One cache for each [`Chooser`].
    origins: [Memo<Origin>; 2],
}

impl Disk {
    /// Sees every file that an agent on this machine can see.
    pub fn open(repo: &Repo) -> Self {
        let mut disk = Self {
            repo: repo.clone(),
            real_root: repo.root.clone(),
            repository: Arc::new(Real),
            ignores: Arc::default(),
            team_ignores: Arc::default(),
            outside: Arc::new(Real),
            sealed: false,
            unix_line_ends: false,
            bytes_read: AtomicU64::new(0),
            link_steps: AtomicUsize::new(0),
            resolved: Memo::default(),
            listings: Memo::default(),
            answers: Answers::default(),
            documents: Arc::default(),
            any_case: OnceLock::new(),
        };
        if disk.exists(&repo.root) {
            disk.real_root = disk.resolve(&repo.root).real.clone();
        }
        let real_repo = Repo { root: disk.real_root.clone(), ..repo.clone() };
        disk.ignores = Arc::new(Ignores::new(real_repo.clone()).with_user_files());
        disk.team_ignores = Arc::new(Ignores::new(real_repo));
        disk
    }

    /// Sees only the repository, including its ignored files.
    pub fn sealed(repo: &Repo) -> Self {
        Self { sealed: true, ..Self::open(repo) }
    }

    /// Sees what every clone has: no ignored files, no nested repositories, and LF line endings.
    pub fn shared(repo: &Repo) -> Self {
        Self { unix_line_ends: true, ..Self::sealed(repo) }.without_ignored()
    }

    pub fn without_ignored(self) -> Self {
        let repository = Arc::new(Unignored::new(Arc::clone(&self.ignores), self.sealed));
        Self { repository, ..self }
    }

    /// Reads the repository's files from a git revision. Unless the disk is sealed, ignored files stay visible.
    pub fn at(self, revision: Revision) -> Self {
        let shows_ignored = !self.sealed;
        let overlay = Overlay::new(revision, &self.real_root, shows_ignored.then(|| Arc::clone(&self.ignores)));
        Self { repository: Arc::new(overlay), ..self }
    }

    /// The files that could not be read so far because git never fetched them, sorted and relative to the root.
    pub fn unfetched(&self) -> Vec<String> {
        let relative = |file: String| path::forward_slashes(&path::relative(&self.real_root, &names::lossy(file)));
        self.repository.unfetched().into_iter().map(relative).collect()
    }

    pub fn is_sealed(&self) -> bool {
        self.sealed
    }

    pub fn kind(&self, file: &str) -> Kind {
        self.resolve(file).kind
    }

    pub fn exists(&self, file: &str) -> bool {
        !matches!(self.kind(file), Kind::Missing | Kind::Outside)
    }

    /// Why a path is treated as missing, if the reason is not simply "not found".
    pub fn failure(&self, file: &str) -> Option<ReadError> {
        self.resolve(file).failure.clone()
    }

    pub fn escape(&self, file: &str) -> Option<Escape> {
        self.resolve(file).escape.clone()
    }

    pub fn is_link(&self, file: &str) -> bool {
        self.answers.is_link.get(file, || {
            let folder = self.resolve(path::parent(file));
            folder.kind == Kind::Folder
                && self.node(&path::join(&folder.real, path::name(file))) == Ok(Some(Node::Link))
        })
    }

    /// A folder's entries, sorted by bytes. Empty if the path is not a folder.
    pub fn list(&self, folder: &str) -> Result<Arc<[Child]>, ReadError> {
        let resolved = self.resolve(folder);
        match resolved.kind {
            Kind::Folder => self.listings.get(&resolved.real, || self.children(&resolved.real).map(Arc::from)),
            _ => resolved.failure.clone().map_or(Ok(Arc::default()), Err),
        }
    }

    /// Lists a folder without caching, for walks. The path must contain no symlinks below the root.
    pub fn list_once(&self, folder: &str) -> Result<Vec<Child>, ReadError> {
        if folder.len() > MAX_PATH {
            return Err(ReadError::Failed("its path is longer than the system allows".to_owned()));
        }
        self.children(&self.below_real_root(folder))
    }

    /// Reads a file as the agents do: as UTF-8, whatever its real encoding is.
    pub fn read(&self, file: &str) -> Result<Arc<Document>, ReadError> {
        let resolved = self.resolve(file);
        if resolved.kind == Kind::Special && resolved.real == platform::NULL_DEVICE {
            return Ok(Arc::default());
        }
        let real = resolved.regular_file()?;
        self.documents.get(&self.written(real), || Ok(self.finish(Document::decode(&self.bytes(real)?))))
    }

    /// Reads a file that no agent loads, such as our config or a Makefile, in the encoding that its byte order mark
    /// names. PowerShell's `>` writes UTF-16.
    pub fn read_ours(&self, file: &str) -> Result<Arc<Document>, ReadError> {
        Ok(self.finish(Document::decode_by_mark(&self.bytes(self.resolve(file).regular_file()?)?)))
    }

    fn bytes(&self, real: &str) -> Result<Vec<u8>, ReadError> {
        if self.bytes_read.load(Ordering::Relaxed) > limits::TOTAL_BYTES {
            return Err(ReadError::TooMuchInAll);
        }
        let bytes = self.layer(real).ok_or(ReadError::Outside)?.bytes(real)?;
        self.bytes_read.fetch_add(bytes.len() as u64, Ordering::Relaxed);
        Ok(bytes)
    }

    fn finish(&self, mut document: Document) -> Arc<Document> {
        if self.unix_line_ends && document.text.contains('\r') {
            document.text = document.text.replace("\r\n", "\n");
        }
        Arc::new(document)
    }

    fn below_real_root(&self, file: &str) -> String {
        path::resolve(&self.real_root, &path::relative(&self.repo.root, file))
    }

    fn is_inside(&self, real: &str) -> bool {
        path::contains(&self.real_root, real)
    }

    /// A sealed disk sees only the repository and its parent folders.
    fn may_see(&self, real: &str) -> bool {
        self.layer(real).is_some() || path::contains(real, &self.repo.root) || path::contains(real, &self.real_root)
    }

    fn layer(&self, real: &str) -> Option<&dyn Layer> {
        if self.is_inside(real) { Some(&*self.repository) } else { (!self.sealed).then_some(&*self.outside) }
    }

    fn node(&self, real: &str) -> Result<Option<Node>, ReadError> {
        if path::contains(real, &self.repo.root) || path::contains(real, &self.real_root) {
            return Real.node(real);
        }
        self.layer(real).map_or(Ok(None), |layer| layer.node(real))
    }

    fn link_target(&self, link: &str) -> Result<String, ReadError> {
        self.layer(link).unwrap_or(&Real).link_target(link)
    }

    fn children(&self, real: &str) -> Result<Vec<Child>, ReadError> {
        let mut children = self.layer(real).map_or(Ok(Vec::new()), |layer| layer.children(real))?;
        if children.iter().any(|child| !names::is_unicode(&child.name)) {
            children.sort_by_cached_key(|child| names::to_bytes(&child.name));
        }
        Ok(children.into_iter().map(|child| Child { name: names::lossy(child.name), ..child }).collect())
    }
}

/// Reads a file from the user's own setup, such as an installed `package.json`, with the same size limit.
pub fn read_text(file: &str) -> Result<String, ReadError> {
    Real.bytes(file).map(|bytes| Document::decode(&bytes).text)
}

/// Each entry's position in the operating system's listing order, for agents that do not sort.
pub fn listing_order(folder: &str) -> rustc_hash::FxHashMap<String, usize> {
    let entries = std::fs::read_dir(folder).into_iter().flatten().flatten();
    entries.map(|entry| entry.file_name().to_string_lossy().into_owned()).zip(0..).collect()
}
