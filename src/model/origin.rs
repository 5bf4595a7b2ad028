//! Whose a text is, which decides where it may be shown.

use rustc_hash::FxHashMap;

use super::entry::Entry;
use super::request::{Section, SectionKind};

/// Ordered from the most widely shown to the least.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Origin {
    /// It is in the repository, and git does not ignore it.
    Team,
    /// The user's own: files in the home folder, ignored Markdown, `*.local.md`, and text from a flag.
    Personal,
    /// A credentials file, or a file that the repository reaches but does not hold. Text of unknown origin is too.
    #[default]
    Private,
}

/// The origins of the files that were loaded, by path.
pub struct Origins<'a> {
    by_path: FxHashMap<&'a str, Origin>,
    has_private: bool,
}

impl<'a> Origins<'a> {
    pub fn of(files: &'a [Entry]) -> Self {
        let mut by_path = FxHashMap::default();
        for entry in files {
            let origin = by_path.entry(entry.path.as_str()).or_insert(entry.origin);
            *origin = entry.origin.max(*origin);
        }
        let has_private = files.iter().any(|entry| entry.origin == Origin::Private && entry.skip.is_none());
        Self { by_path, has_private }
    }

    pub fn get(&self, file: &str) -> Option<Origin> {
        self.by_path.get(file).copied()
    }

    /// `is_recorded` says that the section comes from a session, which may have loaded other files than today's.
    pub fn of_section(&self, section: &Section, is_recorded: bool) -> Origin {
        let may_hold_files = section.kind.is_users() || section.kind == SectionKind::Other;
        match &section.path {
            Some(file) => self.get(file).unwrap_or_default(),
            // A session does not always say which file a text came from.
            None if is_recorded && self.has_private && may_hold_files => Origin::Private,
            None if is_recorded || section.kind.is_users() => Origin::Personal,
            None => Origin::Team,
        }
    }
}
