//! The flags, user environment and install that Codex would start with.

use semver::Version;

use super::flags::Flags;
use super::install::Install;
use crate::platform::{self, path};
use crate::source::Disk;

/// The Codex version that these loading rules were tested against.
pub const RELEASE: Version = Version::new(0, 177, 3);

pub const FOLDER: &str = ".codex";
pub const CONFIG: &str = "config.toml";

pub struct Setup {
    pub flags: Flags,
    /// The user's environment, or `None` when the result must not depend on the user, as in `check`.
    pub user: Option<User>,
    pub install: Option<Install>,
}

pub struct User {
    pub home: Option<String>,
    pub codex_home_variable: Option<String>,
}

impl User {
    pub fn from_environment() -> Self {
        Self { home: platform::home(), codex_home_variable: platform::variable("CODEX_HOME") }
    }
}

impl Setup {
    pub fn home(&self) -> Option<&str> {
        self.user.as_ref()?.home.as_deref()
    }

    /// The folder of the user's own config, instructions and skills.
    pub fn codex_home(&self, disk: &Disk, cwd: &str) -> Option<String> {
        match &self.user.as_ref()?.codex_home_variable {
            Some(folder) => Some(disk.real(&path::resolve(cwd, folder))),
            None => Some(path::join(self.home()?, FOLDER)),
        }
    }

    /// The folder of an administrator's config and skills.
    pub fn system_folder(&self) -> Option<&'static str> {
        (self.user.is_some() && cfg!(unix)).then_some("/etc/codex")
    }
}
