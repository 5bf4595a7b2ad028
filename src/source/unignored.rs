//! The working tree without what git ignores.

use std::sync::Arc;

use super::ignores::Ignores;
use super::real::Real;
use super::{Child, Layer, Node, ReadError};
use crate::memo::Memo;
use crate::platform::path;

pub struct Unignored {
    ignores: Arc<Ignores>,
    /// Whether the files in submodules and nested clones are visible.
    with_nested: bool,
    /// Cached folder listings, including ignored entries.
    listings: Memo<Result<Arc<[Child]>, ReadError>>,
}

impl Unignored {
    pub fn new(ignores: Arc<Ignores>, with_nested: bool) -> Self {
        Self { ignores, with_nested, listings: Memo::default() }
    }

    fn listing(&self, folder: &str) -> Result<Vec<Child>, ReadError> {
        let children = Real.children(folder)?;
        let is_nested = folder != self.ignores.root() && children.iter().any(|child| child.name == ".git");
        Ok(if is_nested && !self.with_nested { Vec::new() } else { children })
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
        Ok((!self.ignores.hide(file, node)?).then_some(node))
    }

    fn link_target(&self, link: &str) -> Result<String, ReadError> {
        Real.link_target(link)
    }

    fn children(&self, folder: &str) -> Result<Vec<Child>, ReadError> {
        let listing = self.listing(folder)?;
        if listing.is_empty() {
            return Ok(listing);
        }
        let rules = self.ignores.rules(folder)?;
        let mut children = Vec::with_capacity(listing.len());
        for child in listing {
            if !self.ignores.hide_under(&rules, &path::join(folder, &child.name), child.node)? {
                children.push(child);
            }
        }
        Ok(children)
    }

    fn bytes(&self, file: &str) -> Result<Vec<u8>, ReadError> {
        Real.bytes(file)
    }
}
