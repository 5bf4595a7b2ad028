//! One pi as the user starts it: its install, its flags, and where its folders are.

use super::flags::Flags;
use super::install::Install;
use super::version::Feature;
use crate::platform::{self, path};

#[derive(Clone)]
pub struct Pi {
    pub install: Install,
    pub flags: Flags,
    /// `None` when the answer must not depend on who asks.
    pub user: Option<User>,
    /// The folder of the install's model catalogues.
    pub catalogues: Option<String>,
}

/// What the environment says about the user's own set-up.
#[derive(Clone)]
pub struct User {
    home: Option<String>,
    shell_home: Option<String>,
    agent_dir: Option<String>,
    pub session_dir: Option<String>,
}

impl User {
    /// `program` is `pi`, or the name of a fork, which renames the variables.
    pub fn from_environment(program: &str) -> Self {
        let variable = |name: &str| platform::variable(&format!("{}_CODING_AGENT_{name}", program.to_uppercase()));
        Self {
            home: platform::home(),
            shell_home: platform::shell_home(),
            agent_dir: variable("DIR"),
            session_dir: variable("SESSION_DIR"),
        }
    }
}

impl Pi {
    pub fn has(&self, feature: Feature) -> bool {
        feature.is_in(&self.install.version)
    }

    pub fn home(&self) -> Option<&str> {
        self.user.as_ref()?.home.as_deref()
    }

    pub fn shell_home(&self) -> Option<&str> {
        self.user.as_ref()?.shell_home.as_deref()
    }

    pub fn default_agent_dir(&self) -> Option<String> {
        Some(path::resolve(self.home()?, &format!("{}/agent", self.install.config_folder)))
    }

    pub fn agent_dir(&self, cwd: &str) -> Option<String> {
        match self.flags.agent_dir.as_ref().or(self.user.as_ref()?.agent_dir.as_ref()) {
            Some(given) => Some(path::resolve(cwd, &path::expand(given, self.home()))),
            None => self.default_agent_dir(),
        }
    }

    pub fn project_dir(&self, folder: &str) -> String {
        path::resolve(folder, &self.install.config_folder)
    }

    /// `~/.agents/skills`.
    pub fn shared_skills(&self) -> Option<String> {
        Some(path::join(self.shell_home()?, ".agents/skills"))
    }

    /// A path from a settings file or a flag.
    pub fn locate(&self, base: &str, written: &str) -> String {
        path::resolve(base, &path::expand(crate::harness::dialect::trim(written), self.shell_home()))
    }
}
