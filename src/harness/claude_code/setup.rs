//! What is the same for every folder: the flags, the user's environment and the install.

use anyhow::Result;
use globset::GlobSet;

use super::flags::Flags;
use super::install::Install;
use super::layout::FOLDER;
use crate::harness::{Loader, Need, Startup};
use crate::memo::Memo;
use crate::platform::{self, path};

pub struct ClaudeCode {
    pub flags: Flags,
    pub user: Option<User>,
    pub install: Option<Install>,
    /// Compiled `claudeMdExcludes` patterns, with `None` for an invalid glob.
    pub globs: Memo<Option<std::sync::Arc<GlobSet>>>,
}

pub struct User {
    pub home: String,
    /// The folder of the user's settings, instructions and skills.
    pub config: String,
    /// The file where Claude Code stores the user's answers, such as which folders are trusted.
    pub state: String,
    /// The folder of an organisation's settings and instructions.
    pub managed: &'static str,
}

impl ClaudeCode {
    pub fn new(startup: &Startup) -> Result<Self> {
        let is_personal = startup.need != Need::Shared;
        Ok(Self {
            flags: Flags::read(startup.flags)?,
            user: is_personal.then(User::from_environment).flatten(),
            install: is_personal.then(|| Install::find(startup.repo)).flatten(),
            globs: Memo::default(),
        })
    }

    /// The user's environment, or `None` when reads are limited to the repository (a sealed disk).
    pub fn user(&self, loader: &Loader) -> Option<&User> {
        self.user.as_ref().filter(|_| !loader.disk.is_sealed())
    }
}

impl User {
    fn from_environment() -> Option<Self> {
        let home = platform::home()?;
        let chosen = platform::variable("CLAUDE_CONFIG_DIR").map(|folder| path::resolve(&home, &folder));
        let managed = match platform::NODE_PLATFORM {
            "darwin" => "/Library/Application Support/ClaudeCode",
            "win32" => r"C:\Program Files\ClaudeCode",
            _ => "/etc/claude-code",
        };
        let state = path::join(chosen.as_ref().unwrap_or(&home), ".claude.json");
        Some(Self { config: chosen.unwrap_or_else(|| path::join(&home, FOLDER)), state, managed, home })
    }
}
