//! Resolves symlinks as the operating system does. Doing it here works in git revisions too, and reveals their targets.

use std::sync::Arc;
use std::sync::atomic::Ordering;

use super::{Disk, Kind, Node, ReadError, names};
use crate::limits;
use crate::model::Escape;
use crate::platform::{MAX_LINKS, MAX_PATH, Style, path};

/// Resolving links is limited to `limits::LINK_STEPS` steps of work. Long paths are slower to look up, so each lookup
/// counts one extra step for every 128 bytes of its path.
const PATH_BYTES_PER_STEP: usize = 128;

#[derive(Clone)]
pub(super) struct Resolved {
    /// The path without symlinks. It may be of any length, and may contain names that are not Unicode.
    pub real: String,
    pub kind: Kind,
    pub escape: Option<Escape>,
    /// Why the path could not be resolved. `None` if it simply does not exist.
    pub failure: Option<ReadError>,
    /// Whether Node could resolve the path differently: it has a name that is not Unicode, a `..` after a name in a
    /// link's target, or a part that is too long.
    pub misleads_node: bool,
    /// Links followed so far. The system counts them over the whole path.
    links: usize,
}

impl Resolved {
    pub fn is_lost_behind_link(&self) -> bool {
        self.kind == Kind::Missing && self.failure.is_none() && (1..=MAX_LINKS).contains(&self.links)
    }

    /// The real path, if a regular file is there.
    pub fn regular_file(&self) -> Result<&str, ReadError> {
        let failed = |cause: &str| ReadError::Failed(cause.to_owned());
        match self.kind {
            Kind::File => Ok(&self.real),
            Kind::Special => Err(ReadError::Special),
            Kind::Outside => Err(ReadError::Outside),
            Kind::Folder => Err(failed("it is a folder")),
            Kind::Missing => Err(self.failure.clone().unwrap_or_else(|| failed("it does not exist"))),
        }
    }
}

impl Disk {
    pub(super) fn resolve(&self, file: &str) -> Arc<Resolved> {
        let as_written = |kind| Resolved {
            real: file.to_owned(),
            kind,
            escape: None,
            failure: None,
            misleads_node: false,
            links: 0,
        };
        // The system refuses these paths before it looks at the disk.
        if file.len() > MAX_PATH {
            return Arc::new(as_written(Kind::Missing));
        }
        self.resolved.get(file, || match Style::NATIVE.split(file) {
            _ if file.contains('\0') => Arc::new(as_written(Kind::Missing)),
            Some((folder, name)) => Arc::new(self.step(&self.resolve(folder), name)),
            None => Arc::new(as_written(Kind::Folder)),
        })
    }

    /// Resolves one name inside an already resolved folder.
    fn step(&self, folder: &Resolved, name: &str) -> Resolved {
        let mut at = folder.clone();
        // A stack of the names that are left to resolve.
        let mut pending = vec![name.to_owned()];
        while at.kind == Kind::Folder
            && let Some(name) = pending.pop()
        {
            let is_in_link = at.links > folder.links;
            if let Err(error) = self.enter(&mut at, &name, is_in_link, &mut pending) {
                (at.kind, at.failure) = (Kind::Missing, Some(error));
            }
        }
        let was_unseen = at.kind == Kind::Outside;
        if !pending.is_empty() {
            // The path does not exist. Build it anyway, so that a broken link's target can be reported.
            pending.reverse();
            (at.real, at.kind) = (self.spell_out(&at.real, &pending.join("/"), was_unseen), Kind::Missing);
        }
        // Do not blame this link if earlier links used up the limit, as in a folder that links to itself.
        if at.links > MAX_LINKS && folder.links == 0 {
            at.failure = Some(ReadError::Failed(format!("its links loop, or are more than {MAX_LINKS} in a row")));
        }
        let link = path::join(&folder.real, name);
        let leaves = || was_unseen || !self.is_inside(&at.real) || self.is_in_git_folder(&at.real);
        if at.links > folder.links && at.escape.is_none() && self.is_inside(&link) && leaves() {
            at.escape = Some(Escape { link: names::lossy(link), target: names::lossy(at.real.clone()) });
        }
        if self.sealed && at.escape.is_some() {
            (at.kind, at.failure) = (Kind::Outside, None);
        } else if at.kind == Kind::Outside {
            at.kind = Kind::Missing;
        }
        at
    }

    /// Advances `at` by one name. For a symlink, pushes the components of its target onto `pending` instead.
    fn enter(
        &self,
        at: &mut Resolved,
        name: &str,
        is_in_link: bool,
        pending: &mut Vec<String>,
    ) -> Result<(), ReadError> {
        if is_in_link {
            self.spend_on_link(&at.real)?;
        }
        let file = match name {
            "" | "." => return Ok(()),
            ".." => {
                at.real.truncate(path::parent(&at.real).len());
                return Ok(());
            }
            _ => path::join(&at.real, name),
        };
        at.misleads_node |= file.len() > MAX_PATH || !names::is_unicode(name);
        if !self.may_see(&file) {
            (at.real, at.kind) = (file, Kind::Outside);
            return Ok(());
        }
        at.kind = match self.node(&file)? {
            Some(Node::Link) => return self.follow(at, &file, pending),
            Some(Node::File) => Kind::File,
            Some(Node::Folder) => Kind::Folder,
            Some(Node::Special) => Kind::Special,
            None => Kind::Missing,
        };
        at.real = file;
        Ok(())
    }

    fn follow(&self, at: &mut Resolved, link: &str, pending: &mut Vec<String>) -> Result<(), ReadError> {
        at.links += 1;
        let target = match at.links {
            ..=MAX_LINKS => self.link_target(link)?,
            _ => String::new(),
        };
        if target.is_empty() {
            (at.real, at.kind) = (link.to_owned(), Kind::Missing);
            return Ok(());
        }
        if target.len() > 3 * MAX_PATH {
            return Err(ReadError::Failed("its target is longer than a link can hold".to_owned()));
        }
        let (root, rest) = Style::NATIVE.split_root(&target);
        if !root.is_empty() {
            at.real = path::resolve(&at.real, root);
        }
        let names = rest.split(|character| Style::NATIVE.is_separator(character));
        at.misleads_node |= names.clone().skip_while(|name| *name == "..").any(|name| name == "..");
        pending.extend(names.rev().map(str::to_owned));
        Ok(())
    }

    pub(super) fn spend_on_link(&self, real: &str) -> Result<(), ReadError> {
        let steps = 1 + real.len() / PATH_BYTES_PER_STEP;
        let spent = self.link_steps.fetch_add(steps, Ordering::Relaxed);
        if spent > limits::LINK_STEPS { Err(ReadError::TooManyLinks) } else { Ok(()) }
    }

    /// Appends the part of the path that could not be resolved. After an outside folder that we cannot read, `..` is
    /// kept, because it may not lead back.
    fn spell_out(&self, reached: &str, rest: &str, was_unseen: bool) -> String {
        let collapsed = path::resolve(reached, &format!("./{rest}"));
        if was_unseen && self.is_inside(&collapsed) { path::join(reached, rest) } else { collapsed }
    }

    /// Whether the path is in a `.git` folder, at any depth and in any letter case. Nested clones have credentials too,
    /// and some disks ignore case.
    pub(super) fn is_in_git_folder(&self, real: &str) -> bool {
        path::relative(&self.real_root, real).split('/').any(|name| name.eq_ignore_ascii_case(".git"))
    }
}

impl Disk {
    /// The real path by which agents detect duplicate files, as Node's `realpathSync` gives it.
    /// Returns the path unchanged if that fails.
    pub fn real(&self, file: &str) -> String {
        let resolved = self.resolve(file);
        let real = match self.exists(file) {
            true if resolved.misleads_node => self.real_as_text(file),
            true => Some(resolved.real.clone()),
            false => None,
        };
        real.unwrap_or_else(|| file.to_owned())
    }

    /// Resolves links as Node does: it puts the first link's target into the path as text, collapses `..`, and repeats.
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
