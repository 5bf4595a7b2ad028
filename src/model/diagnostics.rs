//! The problems that were found while loading a folder for an agent.

use super::location::Location;

#[derive(Default)]
pub struct Diagnostics {
    /// Notes on what cannot be known without running the agent.
    pub caveats: Vec<String>,
    /// Whether a caveat is about text that the agent may send and that the token counts do not include.
    pub is_text_missing: bool,
    /// The caveats about missing text that a recorded session can supply. They do not set `is_text_missing`.
    pub until_recorded: Vec<String>,
    pub misreadings: Vec<Misreading>,
    pub errors: Vec<LoadError>,
}

/// Something that the agent reads differently from what its author intended.
#[derive(Clone, PartialEq)]
pub struct Misreading {
    pub kind: MisreadingKind,
    pub message: String,
    /// See [`Finding::cause`](super::Finding::cause).
    pub cause: Option<String>,
    pub fix: String,
    pub places: Vec<Location>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum MisreadingKind {
    /// The agent ignores a whole file of settings or hooks, so the protections in it are lost.
    VoidSettings,
    BrokenSettings,
    /// One hook, rule, server or key that the agent skips.
    IgnoredSetting,
    /// Like `IgnoredSetting`, but no protection is lost.
    IdleSetting,
    /// A skill that is listed, but fails when it is used.
    UnusableSkill,
    DependencySkill,
    /// An import that is lost only if the agent starts in a subfolder and cannot ask.
    UnapprovedImport,
    UnmatchedPattern,
    /// A pattern that disables skills in a place that has no skills.
    IdlePattern,
    PathAsText,
    CutDescription,
    SkillLimit,
    MisreadFrontmatter,
    SharedSkillName,
    UnopenableSkills,
    /// A symlink that is broken, or that was checked out as a text file.
    BrokenLink,
    /// An import that the agent does not follow.
    LostImport,
    /// The agent treats a subfolder as the project root.
    FalseRoot,
}

impl MisreadingKind {
    pub fn is_broken_file(self) -> bool {
        matches!(self, Self::VoidSettings | Self::BrokenSettings)
    }
}

#[derive(Clone, PartialEq)]
pub struct LoadError {
    pub kind: LoadErrorKind,
    pub place: Option<Location>,
    pub cause: String,
    pub fix: String,
}

impl LoadError {
    /// Whether this error prevents us from knowing the prompt.
    pub fn blocks(&self) -> bool {
        self.kind != LoadErrorKind::Unread
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum LoadErrorKind {
    /// We could not read a file, but the prompt is still known.
    Unread,
    /// One of our limits was reached, or a file would make the agent hang.
    Limit,
    /// The agent would not start.
    Refusal,
    /// The command line has an option that neither we nor the agent know.
    UnknownOption,
}
