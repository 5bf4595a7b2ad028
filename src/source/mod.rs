//! Reads files: capped, regular files only, from this machine or from a git revision. It never writes.

pub mod git;
mod index;
mod links;
pub mod process;
mod real;
mod revision;
mod unignored;

use std::fmt;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

pub use revision::Revision;

use crate::limits;
use crate::memo::Memo;
use crate::model::{Document, Escape};
use crate::platform::{self, path};
use crate::repo::Repo;
use links::Resolved;

use real::Real;
use unignored::Unignored;

/// What a path is once links are followed.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Kind {
    Missing,
    File,
    Folder,
    /// A pipe, socket or device.
    Special,
    /// Behind a link that leaves the repository, on a sealed disk.
    Outside,
}

/// What a folder entry is itself.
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

#[derive(Clone, Debug, PartialEq)]
pub enum ReadError {
    TooLarge,
    TooMuchInAll,
    Special,
    Outside,
    /// The files that git ignores in this folder cannot be worked out.
    IgnoreRules(String),
    /// Git could not supply the file, so what it holds is unknown.
    Unavailable(String),
    Failed(String),
}

impl From<std::io::Error> for ReadError {
    fn from(error: std::io::Error) -> Self {
        Self::Failed(error.kind().to_string())
    }
}

impl fmt::Display for ReadError {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::TooLarge => write!(out, "it is over the limit of {} MiB a file", limits::FILE_BYTES >> 20),
            Self::TooMuchInAll => {
                write!(out, "the files to read are over the limit of {} MiB in all", limits::TOTAL_BYTES >> 20)
            }
            Self::Special => out.write_str("it is a pipe or a device, not a regular file"),
            Self::Outside => out.write_str("it lies behind a link that leaves the repository"),
            Self::IgnoreRules(cause) => write!(out, "its .gitignore cannot be used: {cause}"),
            Self::Unavailable(cause) => write!(out, "git could not supply it: {cause}"),
            Self::Failed(cause) => out.write_str(cause),
        }
    }
}

impl std::error::Error for ReadError {}

/// A source for the repository's files. Paths are real: links have been followed.
trait Layer: Send + Sync {
    fn node(&self, file: &str) -> Option<Node>;
    fn link_target(&self, link: &str) -> Option<String>;
    /// In byte order of their names.
    fn children(&self, folder: &str) -> Result<Vec<Child>, ReadError>;
    fn bytes(&self, file: &str) -> Result<Vec<u8>, ReadError>;
}

pub struct Disk {
    pub repo: Repo,
    real_root: String,
    repository: Box<dyn Layer>,
    /// Nothing outside the repository is visible, and links out of it are not followed.
    sealed: bool,
    unix_line_ends: bool,
    bytes_read: AtomicU64,
    resolved: Memo<Arc<Resolved>>,
    listings: Memo<Result<Arc<[Child]>, ReadError>>,
    documents: Memo<Result<Arc<Document>, ReadError>>,
}

impl Disk {
    /// Everything that a harness on this machine sees.
    pub fn open(repo: &Repo) -> Self {
        let mut disk = Self {
            repo: repo.clone(),
            real_root: repo.root.clone(),
            repository: Box::new(Real),
            sealed: false,
            unix_line_ends: false,
            bytes_read: AtomicU64::new(0),
            resolved: Memo::default(),
            listings: Memo::default(),
            documents: Memo::default(),
        };
        disk.real_root = disk.real(&repo.root);
        disk
    }

    /// The repository alone, whatever it ignores.
    pub fn sealed(repo: &Repo) -> Self {
        Self { sealed: true, ..Self::open(repo) }
    }

    /// The repository as every colleague has it: no ignored files, no nested repositories, and LF line ends.
    pub fn shared(repo: &Repo) -> Self {
        Self { unix_line_ends: true, ..Self::sealed(repo) }.without_ignored()
    }

    pub fn without_ignored(self) -> Self {
        Self { repository: Box::new(Unignored::new(&self.real_root, !self.sealed)), ..self }
    }

    /// Takes the repository's files from git instead. Unless the disk is sealed, ignored files stay as they are.
    pub fn at(self, revision: Revision) -> Self {
        Self { repository: Box::new(revision.laid_over(&self.real_root, !self.sealed)), ..self }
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

    /// The path with its links resolved, or as it is if nothing is there.
    pub fn real(&self, file: &str) -> String {
        if self.exists(file) { self.resolve(file).real.clone() } else { file.to_owned() }
    }

    pub fn escape(&self, file: &str) -> Option<Escape> {
        self.resolve(file).escape.clone()
    }

    pub fn is_link(&self, file: &str) -> bool {
        self.node(&path::join(&self.real(path::parent(file)), path::name(file))) == Some(Node::Link)
    }

    /// A folder's entries in byte order; none if it is no folder.
    pub fn list(&self, folder: &str) -> Result<Arc<[Child]>, ReadError> {
        let resolved = self.resolve(folder);
        match resolved.kind {
            Kind::Folder => self.listings.get(&resolved.real, || self.children(&resolved.real).map(Arc::from)),
            _ => Ok(Arc::default()),
        }
    }

    /// Lists a folder that is reached through no link below the root, and keeps nothing: a walk visits it once.
    pub fn list_once(&self, folder: &str) -> Result<Vec<Child>, ReadError> {
        self.children(&path::resolve(&self.real_root, &path::relative(&self.repo.root, folder)))
    }

    pub fn read(&self, file: &str) -> Result<Arc<Document>, ReadError> {
        let resolved = self.resolve(file);
        match resolved.kind {
            Kind::File => self.documents.get(&resolved.real, || self.document(&resolved.real)),
            Kind::Special if resolved.real == platform::NULL_DEVICE => Ok(Arc::default()),
            Kind::Special => Err(ReadError::Special),
            Kind::Outside => Err(ReadError::Outside),
            Kind::Folder => Err(ReadError::Failed("it is a folder".to_owned())),
            Kind::Missing => Err(ReadError::Failed("it does not exist".to_owned())),
        }
    }

    fn document(&self, real: &str) -> Result<Arc<Document>, ReadError> {
        if self.bytes_read.load(Ordering::Relaxed) > limits::TOTAL_BYTES {
            return Err(ReadError::TooMuchInAll);
        }
        let bytes = self.layer(real).ok_or(ReadError::Outside)?.bytes(real)?;
        self.bytes_read.fetch_add(bytes.len() as u64, Ordering::Relaxed);
        let mut document = Document::decode(&bytes);
        if self.unix_line_ends && document.text.contains('\r') {
            document.text = document.text.replace("\r\n", "\n");
        }
        Ok(Arc::new(document))
    }

    fn is_inside(&self, real: &str) -> bool {
        path::contains(&self.real_root, real)
    }

    fn layer(&self, real: &str) -> Option<&dyn Layer> {
        if self.is_inside(real) { Some(&*self.repository) } else { (!self.sealed).then_some(&Real) }
    }

    fn node(&self, real: &str) -> Option<Node> {
        if path::contains(real, &self.repo.root) {
            return Real.node(real);
        }
        if path::contains(real, &self.real_root) { Some(Node::Folder) } else { self.layer(real)?.node(real) }
    }

    fn link_target(&self, link: &str) -> Option<String> {
        self.layer(link).unwrap_or(&Real).link_target(link)
    }

    fn children(&self, real: &str) -> Result<Vec<Child>, ReadError> {
        self.layer(real).map_or(Ok(Vec::new()), |layer| layer.children(real))
    }
}

/// Reads a file of the user's own set-up, such as an install's `package.json`, under the same caps.
pub fn read_text(file: &str) -> Result<String, ReadError> {
    Real.bytes(file).map(|bytes| Document::decode(&bytes).text)
}
