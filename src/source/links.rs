//! Follows links as the system does, so that they work inside a git revision too and we see where they lead.

use std::sync::Arc;

use super::{Disk, Kind, Node};
use crate::model::Escape;
use crate::platform::{MAX_LINKS, MAX_PATH, Style, path};

#[derive(Clone)]
pub(super) struct Resolved {
    pub real: String,
    pub kind: Kind,
    pub escape: Option<Escape>,
    links: usize,
}

impl Disk {
    pub(super) fn resolve(&self, file: &str) -> Arc<Resolved> {
        let unresolved = |kind| Arc::new(Resolved { real: file.to_owned(), kind, escape: None, links: 0 });
        if file.len() > MAX_PATH {
            return unresolved(Kind::Missing);
        }
        self.resolved.get(file, || match Style::NATIVE.split(file) {
            Some((folder, name)) => Arc::new(self.step(&self.resolve(folder), name)),
            None => unresolved(Kind::Folder),
        })
    }

    fn step(&self, folder: &Resolved, name: &str) -> Resolved {
        let mut at = folder.clone();
        let mut pending = vec![name.to_owned()];
        while let Some(name) = pending.pop() {
            if at.kind != Kind::Folder {
                // Nothing is there, but a dangling link still has a target to name.
                pending.push(name);
                pending.reverse();
                (at.real, at.kind) = (path::resolve(&at.real, &format!("./{}", pending.join("/"))), Kind::Missing);
                break;
            }
            match name.as_str() {
                "" | "." => {}
                ".." => at.real = path::parent(&at.real).to_owned(),
                _ => self.enter(&mut at, &name, &mut pending),
            }
        }
        if at.links > folder.links && at.escape.is_none() {
            let link = path::join(&folder.real, name);
            let in_git_folder = path::contains(&path::join(&self.real_root, ".git"), &at.real);
            if self.is_inside(&link) && (!self.is_inside(&at.real) || in_git_folder) {
                at.escape = Some(Escape { link, target: at.real.clone() });
            }
        }
        if self.sealed && at.escape.is_some() {
            at.kind = Kind::Outside;
        }
        at
    }

    fn enter(&self, at: &mut Resolved, name: &str, pending: &mut Vec<String>) {
        let file = path::join(&at.real, name);
        let node = self.node(&file);
        let target = (node == Some(Node::Link) && at.links < MAX_LINKS).then(|| self.link_target(&file)).flatten();
        let Some(target) = target else {
            at.real = file;
            at.kind = match node {
                Some(Node::File) => Kind::File,
                Some(Node::Folder) => Kind::Folder,
                Some(Node::Special) => Kind::Special,
                Some(Node::Link) | None => Kind::Missing,
            };
            return;
        };
        at.links += 1;
        let (root, rest) = Style::NATIVE.split_root(&target);
        if !root.is_empty() {
            at.real = path::resolve(&at.real, root);
        }
        pending.extend(rest.rsplit(|character| Style::NATIVE.is_separator(character)).map(str::to_owned));
    }
}
