//! Removes from each stack what an earlier stack already holds. A thousand folders can inherit the same skills, and
//! an audit needs each of them only once.

use std::sync::Arc;

use rustc_hash::FxHashSet;

use crate::model::{Entry, Location, Scope, Stack};

#[derive(Default)]
pub struct Repeats {
    files: FxHashSet<FileKey>,
    consulted: FxHashSet<(String, u8)>,
    misreadings: FxHashSet<(String, Vec<Location>)>,
}

/// Everything about a file that can change a finding or the verdict.
#[derive(PartialEq, Eq, Hash)]
struct FileKey {
    path: String,
    kind: u8,
    scope: Scope,
    /// The memory address of the file's text. It stays valid because the first stack with this text keeps it alive.
    document: Option<usize>,
    skipped_for: Option<u8>,
    importer: Option<Location>,
    link: Option<String>,
    is_trusted_unasked: bool,
}

impl FileKey {
    fn new(entry: &Entry, is_trusted_unasked: bool) -> Self {
        Self {
            path: entry.path.clone(),
            kind: entry.kind as u8,
            scope: entry.scope,
            document: entry.document.as_ref().map(|document| Arc::as_ptr(document).addr()),
            skipped_for: entry.cause().map(|cause| cause as u8),
            importer: entry.importer.clone(),
            link: entry.escape.as_ref().map(|escape| escape.link.clone()),
            is_trusted_unasked,
        }
    }
}

impl Repeats {
    pub fn remove_from(&mut self, stack: &mut Stack) {
        let is_trusted_unasked = stack.trust.is_given_unasked();
        keep(&mut stack.files, |entry| self.files.insert(FileKey::new(entry, is_trusted_unasked)));
        keep(&mut stack.reads.consulted, |(file, purpose)| self.consulted.insert((file.clone(), *purpose as u8)));
        keep(&mut stack.diagnostics.misreadings, |found| {
            self.misreadings.insert((found.message.clone(), found.places.clone()))
        });
    }
}

/// Moves the kept items to a new vector, because `retain` would hold on to the memory of the others.
fn keep<T>(items: &mut Vec<T>, mut is_new: impl FnMut(&T) -> bool) {
    *items = items.extract_if(.., |item| is_new(item)).collect();
}
