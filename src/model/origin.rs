//! Looks up the origin of a loaded file, or of a section of the request.

use rustc_hash::FxHashMap;

use super::entry::{Entry, Origin};
use super::request::{Section, SectionKind};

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

    /// The origin of a section's text. `is_recorded` means that the section comes from a session, which may have loaded
    /// different files than the agent loads now.
    pub fn of_section(&self, section: &Section, is_recorded: bool) -> Origin {
        let may_hold_files = section.kind.is_users() || section.kind == SectionKind::Other;
        match &section.path {
            Some(file) => self.get(file).unwrap_or_default(),
            // A session does not always say which file a text came from.
            None if is_recorded && self.has_private && may_hold_files => Origin::Private,
            None if is_recorded || section.kind.is_users() || section.body.is_some() => Origin::Personal,
            None => Origin::Team,
        }
    }
}
