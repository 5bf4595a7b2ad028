//! pi's loading rules, a file for each topic. `docs/pi-loading.md` describes them.

mod capabilities;
mod catalogue;
mod context;
mod dialect;
mod extensions;
pub mod flags;
mod model;
mod near_misses;
mod package_files;
mod packages;
mod patterns;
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

use super::{Harness, Loader, Profile, Record, Skip, Trust};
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
        path::resolve(base, &path::expand(crate::harness::dialect::trim(written), self.shell_home()))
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

    fn load(&self, loader: &mut Loader) {
        flags::check(self, loader);
        loader.loadout.caveats.extend(self.version_caveat());
        let mut scopes = Scopes::global(self, loader);
        loader.loadout.trust = trust::decide(self, loader, &scopes);
        if loader.loadout.trust.trusted {
            scopes.add_project(self, loader);
        } else {
            settings::read_before_trust(self, loader);
        }
        let packages = packages::resolve(self, loader, &scopes);
        let requested_tools = tools::select(self, loader, &scopes);
        system::load(self, loader, &scopes);
        context::load(self, loader);
        skills::load(self, loader, &scopes, &packages);
        extensions::note(self, loader, &scopes, &packages, &requested_tools);
        model::choose(self, loader, &scopes);
    }

    fn near_misses(&self, loader: &mut Loader) {
        near_misses::find(self, loader);
    }

    fn capabilities(&self, loader: &mut Loader) {
        capabilities::find(self, loader);
    }

    fn shapes_prompt(&self, name: &str) -> bool {
        name == self.config_folder
            || name == ".agents"
            || context::NAMES.iter().any(|known| known.eq_ignore_ascii_case(name))
    }

    fn trust(&self, loader: &mut Loader) -> Trust {
        let scopes = Scopes::global(self, loader);
        trust::decide(self, loader, &scopes)
    }

    fn load_user_setup(&self, loader: &mut Loader) {
        let scopes = Scopes::global(self, loader);
        let packages = packages::resolve(self, loader, &scopes);
        system::load(self, loader, &scopes);
        skills::load(self, loader, &scopes, &packages);
        extensions::note(self, loader, &scopes, &packages, &[]);
    }

    fn why_not(&self, loader: &Loader, file: &str) -> Skip {
        near_misses::why_not(self, loader, file)
    }

    fn last_record(&self, loader: &mut Loader) -> anyhow::Result<Record> {
        session::last_record(self, loader)
    }
}
