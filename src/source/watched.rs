//! Records which files and folders a run reads, so that a later change to one of them can be noticed.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::SystemTime;

use rustc_hash::FxHashMap;

use super::{Child, Disk, Layer, Node, ReadError, index, names};
use crate::platform::path;

/// The time of the last change and the size, or `None` if nothing is there.
type Stamp = Option<(Option<SystemTime>, u64)>;

#[derive(Default)]
pub struct Watch(Mutex<FxHashMap<String, Stamp>>);

impl Watch {
    /// Whether the run has read `file`. The path must contain no symlinks.
    pub fn has_read(&self, file: &str) -> bool {
        self.stamps().contains_key(file)
    }

    pub fn sees_change(&self) -> bool {
        self.stamps().iter().any(|(file, then)| stamp(file) != *then)
    }

    /// Starts to watch a file. Call this before reading the file, so that a change during the read is noticed too.
    fn add(&self, file: &str) {
        if !self.has_read(file) {
            let now = stamp(file);
            self.stamps().entry(file.to_owned()).or_insert(now);
        }
    }

    fn stamps(&self) -> MutexGuard<'_, FxHashMap<String, Stamp>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

fn stamp(file: &str) -> Stamp {
    let metadata = std::fs::metadata(names::to_os(file).ok()?).ok()?;
    Some((metadata.modified().ok(), metadata.len()))
}

struct Watched {
    below: Arc<dyn Layer>,
    watch: Arc<Watch>,
}

impl Layer for Watched {
    /// A folder's stamp changes when an entry is added, removed or replaced.
    fn node(&self, file: &str) -> Result<Option<Node>, ReadError> {
        self.watch.add(path::parent(file));
        self.below.node(file)
    }

    fn link_target(&self, link: &str) -> Result<String, ReadError> {
        self.below.link_target(link)
    }

    fn children(&self, folder: &str) -> Result<Vec<Child>, ReadError> {
        self.watch.add(folder);
        let children = self.below.children(folder);
        // The layer below reads `.gitignore` directly, so watch that file here.
        if children.as_ref().map_or(true, |children| children.iter().any(|child| child.name == ".gitignore")) {
            self.watch.add(&path::join(folder, ".gitignore"));
        }
        children
    }

    fn bytes(&self, file: &str) -> Result<Vec<u8>, ReadError> {
        self.watch.add(file);
        self.below.bytes(file)
    }
}

impl Disk {
    /// The same disk, but it records in `watch` each file and folder that it reads in the repository.
    pub fn watched(&self, watch: &Arc<Watch>) -> Self {
        for name in ["index", "info/exclude"] {
            watch.add(&path::join(&index::common_folder(&self.repo), name));
        }
        let repository = Arc::new(Watched { below: Arc::clone(&self.repository), watch: Arc::clone(watch) });
        Self { repository, documents: Arc::default(), ..self.edited(&Arc::default()) }
    }
}
