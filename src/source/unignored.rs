//! The working tree without what git ignores.

use std::sync::Arc;

use super::ignores::Ignores;
use super::origin::is_local_file;
use super::real::Real;
use super::{Child, Layer, Node, ReadError};
use crate::memo::Memo;
use crate::platform::path;

pub struct Unignored {
    ignores: Arc<Ignores>,
    /// Whether to show only the files that every colleague has. That leaves out submodules and nested clones.
    is_shared: bool,
    /// Cached folder listings, including ignored entries.
    listings: Memo<Result<Arc<[Child]>, ReadError>>,
}

impl Unignored {
    pub fn new(ignores: Arc<Ignores>, is_shared: bool) -> Self {
        Self { ignores, is_shared, listings: Memo::default() }
    }

    /// Whether the file is an untracked `*.local.md`. Colleagues do not have such a file, even if no ignore rule names
    /// it.
    fn is_personal(&self, file: &str) -> bool {
        self.is_shared && is_local_file(file) && self.ignores.is_untracked(file)
    }

    fn listing(&self, folder: &str) -> Result<Vec<Child>, ReadError> {
        let children = Real.children(folder)?;
        let is_nested = folder != self.ignores.root() && children.iter().any(|child| child.name == ".git");
        Ok(if is_nested && self.is_shared { Vec::new() } else { children })
    }
}

impl Layer for Unignored {
    /// Looks the name up in the folder listing, so that the lookup is case-sensitive on every file system.
    fn node(&self, file: &str) -> Result<Option<Node>, ReadError> {
        let folder = path::parent(file);
        let children = self.listings.get(folder, || self.listing(folder).map(Arc::from))?;
        let Ok(index) = children.binary_search_by(|child| child.name.as_str().cmp(path::name(file))) else {
            return Ok(None);
        };
        let node = children[index].node;
        Ok((!self.ignores.hide(file, node)? && !self.is_personal(file)).then_some(node))
    }

    fn link_target(&self, link: &str) -> Result<String, ReadError> {
        Real.link_target(link)
    }

    fn children(&self, folder: &str) -> Result<Vec<Child>, ReadError> {
        // A walk lists each folder once, so its listings are not added to the cache.
        let listing = self.listings.known(folder).map_or_else(|| self.listing(folder), |known| Ok(known?.to_vec()))?;
        if listing.is_empty() {
            return Ok(listing);
        }
        let rules = self.ignores.rules(folder)?;
        let mut children = Vec::with_capacity(listing.len());
        for child in listing {
            let file = path::join(folder, &child.name);
            if !self.ignores.hide_under(&rules, &file, child.node)? && !self.is_personal(&file) {
                children.push(child);
            }
        }
        Ok(children)
    }

    fn bytes(&self, file: &str) -> Result<Vec<u8>, ReadError> {
        Real.bytes(file)
    }
}
