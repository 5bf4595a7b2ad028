//! Resolves real paths as the agents do. They use these paths to detect duplicate files.

use super::{Disk, Node, names};
use crate::platform::{MAX_LINKS, MAX_PATH, Style, path};

impl Disk {
    /// Resolves symlinks as Node's `realpathSync` does. Returns the path unchanged if that fails.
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

    /// The first symlink in the path. The outer `None` means that a component before any link cannot be read.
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
