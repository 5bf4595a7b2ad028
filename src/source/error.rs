//! Why a file or folder could not be read.

use std::{fmt, io};

use crate::limits;

#[derive(Clone, Debug, PartialEq)]
pub enum ReadError {
    TooLarge,
    TooMuchInAll,
    TooManyLinks,
    Special,
    Outside,
    /// One file of ignore rules cannot be used.
    IgnoreRules {
        file: String,
        cause: String,
    },
    TooManyIgnoreRules,
    /// Git's index cannot be read, so which files it tracks is unknown.
    Index(String),
    /// Git does not have the file's content, as happens in a partial clone.
    NotFetched,
    /// Git could not read the file's contents.
    Unavailable(String),
    /// An operating system error, which the agent would also get.
    Failed(String),
}

impl ReadError {
    pub fn fix(&self) -> &'static str {
        match self {
            Self::TooLarge | Self::TooMuchInAll => "Make it smaller, or remove it.",
            Self::TooManyLinks | Self::Outside => "Replace the link with a real file.",
            Self::Special => "Remove it.",
            Self::IgnoreRules { .. } => "Simplify that file.",
            Self::TooManyIgnoreRules => "Remove or simplify the largest .gitignore files.",
            Self::Index(_) => "Rebuild the index: delete it, then run `git reset`. That unstages your changes.",
            Self::NotFetched => "Fetch it by running `git show` on it, then try again.",
            Self::Unavailable(_) => "Check the clone with `git fsck`, then try again.",
            Self::Failed(_) => "Make it readable, or remove it.",
        }
    }
}

impl From<io::Error> for ReadError {
    fn from(error: io::Error) -> Self {
        Self::Failed(error.kind().to_string())
    }
}

/// Only git commands return an `anyhow::Error` here.
impl From<anyhow::Error> for ReadError {
    fn from(error: anyhow::Error) -> Self {
        Self::Unavailable(format!("{error:#}"))
    }
}

impl fmt::Display for ReadError {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::TooLarge => write!(out, "it is over the limit of {} MiB per file", limits::FILE_BYTES >> 20),
            Self::TooMuchInAll => {
                write!(out, "the files to read are over the limit of {} MiB in total", limits::TOTAL_BYTES >> 20)
            }
            Self::TooManyLinks => {
                write!(out, "following the links takes more than the limit of {} steps", limits::LINK_STEPS)
            }
            Self::Special => out.write_str("it is a pipe or a device, not a regular file"),
            Self::Outside => out.write_str("it is reached through a link that leaves the repository"),
            Self::IgnoreRules { file, cause } => write!(out, "{file} cannot be used: {cause}"),
            Self::TooManyIgnoreRules => {
                let millions = limits::IGNORE_STEPS / 1_000_000;
                write!(out, "matching the .gitignore files takes more than the limit of {millions} million steps")
            }
            Self::Index(cause) => write!(out, "git's index cannot be read: {cause}"),
            Self::NotFetched => out.write_str("git never fetched it into this clone"),
            Self::Unavailable(cause) => write!(out, "git could not read it: {cause}"),
            Self::Failed(cause) => out.write_str(cause),
        }
    }
}

impl std::error::Error for ReadError {}
