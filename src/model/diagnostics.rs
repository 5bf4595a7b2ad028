//! What a harness noticed while it loaded a folder.

use super::location::Location;

#[derive(Default)]
pub struct Diagnostics {
    /// What cannot be known without running the agent.
    pub caveats: Vec<String>,
    /// Whether a caveat is about text that the agent may send and that the token counts do not include.
    pub is_text_missing: bool,
    pub misreadings: Vec<Misreading>,
    pub errors: Vec<LoadError>,
}

/// Something that the agent does not read the way its author meant it.
#[derive(Clone, PartialEq)]
pub struct Misreading {
    pub kind: MisreadingKind,
    pub message: String,
    pub fix: String,
    pub places: Vec<Location>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum MisreadingKind {
    BrokenSettings,
    UnmatchedPattern,
    /// A pattern that switches skills off, where there are none.
    IdlePattern,
    PathAsText,
    CutDescription,
    SkillLimit,
    MisreadFrontmatter,
    SharedSkillName,
    UnopenableSkills,
    /// A symbolic link that leads nowhere, or that was checked out as text.
    BrokenLink,
    /// An import that the agent does not follow.
    LostImport,
    /// Something makes the agent take a subfolder for the root of the project.
    FalseRoot,
}

#[derive(Clone, PartialEq)]
pub struct LoadError {
    pub kind: LoadErrorKind,
    pub place: Option<Location>,
    pub cause: String,
    pub fix: String,
}

impl LoadError {
    /// Whether it leaves the prompt unknown.
    pub fn blocks(&self) -> bool {
        self.kind != LoadErrorKind::Unread
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum LoadErrorKind {
    /// We could not read a file, but know the prompt all the same.
    Unread,
    /// One of our limits, or a file on which the harness would hang.
    Limit,
    /// The harness would not start.
    Refusal,
}
