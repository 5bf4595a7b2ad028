//! One pi as the user starts it: its install, its flags, and where its folders are.

use super::flags::Flags;
use super::install::{Install, code};
use super::version::{Feature, NEWEST, OLDEST};
use crate::platform::{self, path};

#[derive(Clone)]
pub struct Pi {
    pub install: Install,
    pub flags: Flags,
    /// `None` when the answer must not depend on who asks.
    pub user: Option<User>,
    /// The folder of the install's model catalogues.
    pub catalogues: Option<String>,
    /// The install's own tables, where it has code that we can read.
    pub default_tools: Option<Vec<String>>,
    pub needs_trust: Option<Vec<String>>,
    /// For an unknown release whose code we can read, the topics in which it differs from the newest known one.
    changed_topics: Option<Vec<&'static str>>,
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
    pub fn new(install: Install, flags: Flags, user: Option<User>) -> Self {
        let root = install.builder.as_deref();
        let is_known = (OLDEST..=NEWEST).contains(&install.version);
        Self {
            catalogues: install.catalogues(),
            default_tools: root.and_then(|root| code::DEFAULT_TOOLS.list(root)),
            needs_trust: root.and_then(|root| code::NEEDS_TRUST.list(root)),
            changed_topics: root.filter(|_| !is_known).map(code::changed_topics),
            install,
            flags,
            user,
        }
    }

    pub fn has(&self, feature: Feature) -> bool {
        // A renamed copy can start its version numbers again, so its code counts for more than its number.
        feature.is_in(&self.install.version) || self.changed_topics.as_ref().is_some_and(Vec::is_empty)
    }

    /// Says where our rules may not hold for this release.
    pub fn release_caveat(&self) -> Option<String> {
        let (program, version) = (&self.install.program, &self.install.version);
        match self.changed_topics.as_deref() {
            Some([]) => None,
            Some(topics) if *version > NEWEST => Some(format!(
                "{program} {version} has changed its code for: {}. pi-inspect follows pi {NEWEST} there, so the \
                 answer may differ.",
                topics.join(", ")
            )),
            _ if (OLDEST..=NEWEST).contains(version) => None,
            _ => Some(format!(
                "{program} {version} may load other files: pi-inspect knows the rules of pi {OLDEST} to {NEWEST}."
            )),
        }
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
