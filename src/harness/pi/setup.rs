//! The install, flags and folders that pi would start with.

use super::flags::Flags;
use super::install::{Install, code};
use super::version::{Feature, NEWEST, OLDEST};
use crate::platform::{self, path};

#[derive(Clone)]
pub struct Pi {
    pub install: Install,
    pub flags: Flags,
    /// `None` when the result must not depend on the user, as in `check`.
    pub user: Option<User>,
    /// The folder of the install's model catalogues.
    pub catalogues: Option<String>,
    /// The default tools, as read from the install's code. `None` if we cannot read that code.
    pub default_tools: Option<Vec<String>>,
    pub needs_trust: Option<Vec<String>>,
    /// For an unknown release whose code we can read, the topics in which it differs from the newest known one.
    changed_topics: Option<Vec<&'static str>>,
}

/// The user's folders, from environment variables.
#[derive(Clone)]
pub struct User {
    home: Option<String>,
    shell_home: Option<String>,
    agent_dir: Option<String>,
    pub session_dir: Option<String>,
}

impl User {
    /// `program` is `pi` or the name of a fork. It is the prefix of the variables' names.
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
        // A fork can restart its version numbers, so its code is more reliable than its version.
        feature.is_in(&self.install.version) || self.changed_topics.as_ref().is_some_and(Vec::is_empty)
    }

    /// A warning, if our loading rules may be wrong for this release.
    pub fn release_caveat(&self) -> Option<String> {
        let (program, version) = (&self.install.program, &self.install.version);
        match self.changed_topics.as_deref() {
            Some([]) => None,
            Some(topics) if *version > NEWEST => Some(format!(
                "{program} {version} has changed its code for these topics: {}. pi-inspect knows pi only up to \
                 {NEWEST}, so this report may be wrong about them.",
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

    /// The path of `~/.agents/skills`, which several agents read.
    pub fn shared_skills(&self) -> Option<String> {
        Some(path::join(self.shell_home()?, ".agents/skills"))
    }

    /// Resolves a path from a settings file or a flag against `base`, and expands `~`.
    pub fn locate(&self, base: &str, written: &str) -> String {
        path::resolve(base, &path::expand(crate::harness::dialect::trim(written), self.shell_home()))
    }
}

pub const BUILT_IN: &str = "builtin:";
const BUILT_IN_NAMES: [&str; 4] = ["llama.cpp", "codemode", "tool-search", "mcp"];

pub fn is_built_in(pi: &Pi, source: &str) -> bool {
    pi.has(Feature::BuiltInExtensions)
        && source.strip_prefix(BUILT_IN).is_some_and(|name| BUILT_IN_NAMES.contains(&name))
}
