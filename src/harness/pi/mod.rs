//! pi's loading rules, a file for each topic. `docs/pi-loading.md` describes them.

mod catalogue;
mod context;
mod extensions;
pub mod flags;
mod model;
mod near_misses;
mod package_files;
mod packages;
mod patterns;
mod powers;
mod resources;
mod scan;
mod session;
mod settings;
mod skill_file;
mod skills;
mod system;
mod tools;
mod trust;
pub mod version;

use semver::Version;

use super::{Harness, Ledger, Profile, Record, Skip, Trust};
use crate::platform::{self, path};
use flags::Flags;
use settings::Scopes;
use version::Feature;

static PROFILE: Profile = Profile {
    name: "pi",
    wrappers: &["project_instructions", "project_context", "available_skills", "skill", "addendum"],
    sections: &["tools", "rules", "docs", "addendum", "skills", "model", "cwd"],
    keep_out: "pi --no-approve --no-context-files --no-session",
    unlist_skill: "Shorten its description, or add `disable-model-invocation: true` and call it by name.",
    drop_tool: |tool| format!("If you never need it, pass --exclude-tools {tool}."),
};

#[derive(Clone)]
pub struct Pi {
    pub version: Version,
    pub flags: Flags,
    /// `.pi`, unless a fork renames it.
    pub config_folder: String,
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
    session_dir: Option<String>,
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
    fn has(&self, feature: Feature) -> bool {
        feature.is_in(&self.version)
    }

    fn home(&self) -> Option<&str> {
        self.user.as_ref()?.home.as_deref()
    }

    fn shell_home(&self) -> Option<&str> {
        self.user.as_ref()?.shell_home.as_deref()
    }

    fn default_agent_dir(&self) -> Option<String> {
        Some(path::resolve(self.home()?, &format!("{}/agent", self.config_folder)))
    }

    fn agent_dir(&self, cwd: &str) -> Option<String> {
        match self.flags.agent_dir.as_ref().or(self.user.as_ref()?.agent_dir.as_ref()) {
            Some(given) => Some(path::resolve(cwd, &path::expand(given, self.home()))),
            None => self.default_agent_dir(),
        }
    }

    fn project_dir(&self, folder: &str) -> String {
        path::resolve(folder, &self.config_folder)
    }

    /// `~/.agents/skills`.
    fn shared_skills(&self) -> Option<String> {
        Some(path::join(self.shell_home()?, ".agents/skills"))
    }

    /// A path from a settings file or a flag.
    fn locate(&self, base: &str, written: &str) -> String {
        path::resolve(base, &path::expand(crate::dialect::trim(written), self.shell_home()))
    }
}

impl Harness for Pi {
    fn profile(&self) -> &'static Profile {
        &PROFILE
    }

    fn version_caveat(&self) -> Option<String> {
        let (oldest, newest) = (version::OLDEST, version::NEWEST);
        let caveat = format!("pi {} may load other files: the rules are known for {oldest} to {newest}.", self.version);
        (!(oldest..=newest).contains(&self.version)).then_some(caveat)
    }

    fn load(&self, ledger: &mut Ledger) {
        flags::check(self, ledger);
        ledger.loadout.caveats.extend(self.version_caveat());
        let mut scopes = Scopes::global(self, ledger);
        ledger.loadout.trust = trust::decide(self, ledger, &scopes);
        if ledger.loadout.trust.trusted {
            scopes.add_project(self, ledger);
        } else {
            settings::read_before_trust(self, ledger);
        }
        let packages = packages::resolve(self, ledger, &scopes);
        let requested_tools = tools::select(self, ledger, &scopes);
        system::load(self, ledger, &scopes);
        context::load(self, ledger);
        skills::load(self, ledger, &scopes, &packages);
        extensions::note(self, ledger, &scopes, &packages, &requested_tools);
        model::choose(self, ledger, &scopes);
    }

    fn near_misses(&self, ledger: &mut Ledger) {
        near_misses::find(self, ledger);
    }

    fn powers(&self, ledger: &mut Ledger) {
        powers::find(self, ledger);
    }

    fn shapes_prompt(&self, name: &str) -> bool {
        name == self.config_folder
            || name == ".agents"
            || context::NAMES.iter().any(|known| known.eq_ignore_ascii_case(name))
    }

    fn trust(&self, ledger: &mut Ledger) -> Trust {
        let scopes = Scopes::global(self, ledger);
        trust::decide(self, ledger, &scopes)
    }

    fn load_own(&self, ledger: &mut Ledger) {
        let scopes = Scopes::global(self, ledger);
        let packages = packages::resolve(self, ledger, &scopes);
        system::load(self, ledger, &scopes);
        skills::load(self, ledger, &scopes, &packages);
        extensions::note(self, ledger, &scopes, &packages, &[]);
    }

    fn why_not(&self, ledger: &Ledger, file: &str) -> Skip {
        near_misses::why_not(self, ledger, file)
    }

    fn last_record(&self, ledger: &mut Ledger) -> anyhow::Result<Record> {
        session::last_record(self, ledger)
    }
}
