//! Real paths as the agents work them out, which decides the files that they take for duplicates.

use super::{Disk, Node, names};
use crate::platform::{MAX_LINKS, MAX_PATH, Style, path};

impl Disk {
    /// The path with its links resolved as Node's `realpathSync` does it, or as it is where that fails.
    pub fn real(&self, file: &str) -> String {
        let resolved = self.resolve(file);
        let real = match self.exists(file) {
            true if resolved.misleads_node => self.real_as_text(file),
            true => Some(resolved.real.clone()),
            false => None,
        };
        real.unwrap_or_else(|| file.to_owned())
    }

    /// Node puts the first link's target into the path as text, collapses `..`, and starts again.
    fn real_as_text(&self, file: &str) -> Option<String> {
        let mut file = file.to_owned();
        for _ in 0..=MAX_LINKS {
            let Some(link) = self.first_link(&file)? else { return Some(file) };
            let target = path::resolve(path::parent(link), &names::lossy(self.link_target(link).ok()?));
            file = path::resolve(&target, &format!("./{}", &file[link.len()..]));
        }
        None
    }

    /// `None` if the path breaks off before any link.
    fn first_link<'a>(&self, file: &'a str) -> Option<Option<&'a str>> {
        let starts: Vec<_> = path::ancestors(file).filter(|start| Style::NATIVE.split(start).is_some()).collect();
        for start in starts.into_iter().rev() {
            if start.len() > MAX_PATH || self.spend_on_link(start).is_err() {
                return None;
            }
            if self.node(start).ok()?? == Node::Link {
                return Some(Some(start));
            }
        }
        Some(None)
    }
}
