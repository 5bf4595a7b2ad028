//! Applies git's checkout conversions to a blob. Without them, a clean working tree would differ from `HEAD`.
//!
//! Filters are not applied, because they run programs named in the repository's config.

use std::ops::Range;
use std::sync::OnceLock;

use memchr::memmem;
use rustc_hash::FxHashMap;

use super::git::Git;
use super::real::Real;
use super::{Layer, Node, ReadError};
use crate::platform::path;




pub struct Checkout {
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
