//! Shared code for reporting the files and settings that an agent ignores.
//!
//! An ignored file is recorded with `Skip::lost`. An ignored entry in a settings file is recorded as a [`Fault`].

pub mod servers;
pub mod shape;

use indexmap::IndexMap;

use super::Loader;
use crate::model::{Location, MisreadingKind};
use crate::platform::path;
use crate::text::is_one_of;
use crate::{limits, phrase};

/// One mistake in a settings file. It never quotes a value, because settings can hold secrets.
pub struct Fault {
    /// Where the mistake is, or `None` if a flag gave the setting.
    pub place: Option<Location>,
    pub cause: String,
    pub fix: String,
}

impl Fault {
    pub fn new(at: &impl shape::Node, cause: impl Into<String>, fix: impl Into<String>) -> Self {
        Self { place: at.location(), cause: cause.into(), fix: fix.into() }
    }

    /// Starts the message with `effect`, which says what the agent does because of this mistake.
    pub fn with_effect(self, effect: &str) -> Self {
        Self { cause: format!("{effect}: {}", self.cause), ..self }
    }
}

impl Loader<'_> {
    /// Records one problem for each cause, with all the places that have it.
    pub fn report_faults(&mut self, kind: MisreadingKind, faults: impl IntoIterator<Item = Fault>) {
        let mut by_cause = IndexMap::<_, Vec<Location>>::new();
        for Fault { place, cause, fix } in faults {
            by_cause.entry((cause, fix)).or_default().extend(place);
        }
        for ((cause, fix), mut places) in by_cause {
            places.truncate(limits::FINDINGS_PER_FILE);
            self.misreading(kind, places, cause, fix);
        }
    }

    /// The paths in a folder that the agent does not search.
    pub fn paths_in(&mut self, folder: &str) -> Vec<String> {
        self.browse(folder).iter().map(|child| path::join(folder, &child.name)).collect()
    }
}

/// A key or a name in backticks, short enough for a message.
pub fn quoted(name: &str) -> String {
    format!("`{}`", phrase::clip(name, 60))
}

/// The known name that `written` is probably a misspelling of. `known` is separated by spaces.
pub fn meant<'a>(written: &str, known: &'a str) -> Option<&'a str> {
    let plain = |name: &str| name.replace(['_', '-'], "").to_lowercase();
    let written = plain(&phrase::clip(written, 60));
    let allowed = if written.len() < 5 { 0 } else { 1 };
    let distances = known.split_whitespace().map(|name| (strsim::osa_distance(&written, &plain(name)), name));
    distances.filter(|(distance, _)| *distance <= allowed).min().map(|(_, name)| name)
}

/// Whether a Markdown file's name suggests that it is a README or a template.
pub fn is_documentation(file: &str) -> bool {
    let stem = path::name(file).trim_end_matches(".md");
    let lower = stem.to_lowercase();
    let is_capitals = stem != "SKILL" && stem.contains(char::is_uppercase) && !stem.contains(char::is_lowercase);
    is_capitals
        || stem.starts_with(['_', '.'])
        || lower.starts_with("readme")
        || is_one_of("index 说明 說明", &lower)
        || lower.rsplit(['-', '_', '.']).next().is_some_and(|last| is_one_of("template example sample", last))
}

/// Whether a Markdown file in a skills folder has a description, and so is probably a skill and not a page of notes.
pub fn looks_like_skill(loader: &Loader, file: &str) -> bool {
    let has_description = |text: &str| {
        let mut header = text.lines().skip(1).take_while(|line| !line.starts_with("---"));
        text.starts_with("---") && header.any(|line| line.starts_with("description:"))
    };
    !is_documentation(file) && loader.disk.read(file).is_ok_and(|document| has_description(&document.text))
}

/// Whether a folder is a copy of someone's home folder, as in a dotfiles repository. Such a folder uses an agent's
/// global layout on purpose.
pub fn holds_dotfiles(loader: &Loader, folder: &str) -> bool {
    let names = ".bashrc .zshrc .bash_profile .gitconfig .vimrc .tmux.conf .stow-local-ignore .stowrc .chezmoiignore \
                 .config/nvim .config/fish .config/git Brewfile";
    let has_one = |folder: &str| names.split(' ').any(|name| loader.disk.exists(&path::resolve(folder, name)));
    let repo = &loader.disk.repo;
    repo.home.as_deref() == Some(folder) || has_one(folder) || has_one(&repo.root)
}
