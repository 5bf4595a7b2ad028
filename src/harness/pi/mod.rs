//! pi's flags, loading rules, installs and prompt builder. `docs/pi-loading.md` describes them.

mod capabilities;
mod code;
mod completion;
mod context;
pub mod dialect;
mod dropped;
mod extensions;
mod flags;
mod install;
mod judge;
mod manifest;
mod model;
mod near_misses;
mod owners;
mod package_files;
mod packages;
mod patterns;
mod plan;
mod profile;
mod refusals;
mod render;
mod resource_kind;
mod resources;
mod scan;
mod session;
mod settings;
mod setup;
mod skill_file;
mod skills;
mod stale;
mod system;
mod tools;
mod trust;
mod version;

use std::sync::Arc;

use anyhow::Result;

use super::interface::{Sessions, UserInstall};
use super::{
    Agent, Completion, FirstRequest, Given, Harness, Loader, Need, Release, ReleaseFlag, Rendered, Session, Startup,
};
use crate::model::{Installable, Ownership, Profile, Request, Skip, Stack, Trust, Usage};
use crate::platform::path;
use crate::repo::Repo;
use flags::Flags;
use profile::PROFILE;
use settings::Scopes;
use setup::{Pi, User};

pub static AGENT: Agent = Agent {
    profile: &PROFILE,
    add_flags: flags::add,
    short_forms: &flags::SHORT_FORMS,
    release_flag: Some(ReleaseFlag { declare: flags::release, newest: version::NEWEST }),
    takes_unknown_flags: true,
    examples: &flags::EXAMPLES,
    start,
};

fn start(startup: &Startup) -> Result<Arc<dyn Harness>> {
    let given = startup.flags.matches.get_one::<String>(PROFILE.name);
    let install = install::choose(given.map(String::as_str), startup)?;
    let user = (startup.need != Need::Shared).then(|| User::from_environment(&install.program));
    Ok(Arc::new(Pi::new(install, Flags::read(startup.flags)?, user)))
}

impl Harness for Pi {
    fn profile(&self) -> &'static Profile {
        &PROFILE
    }

    fn release(&self) -> Release {
        Release { version: Some(self.install.version.to_string()), folder: self.install.folder.clone() }
    }

    fn version_caveat(&self) -> Option<String> {
        self.release_caveat()
    }

    fn load(&self, loader: &mut Loader) {
        refusals::check(self, loader);
        loader.stack.diagnostics.caveats.extend(self.version_caveat());
        let mut scopes = Scopes::global(self, loader);
        loader.stack.trust = trust::decide(self, loader, &scopes);
        if loader.stack.trust.trusted {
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
        refusals::check_unknown(&self.flags, loader);
        model::choose(self, loader, &scopes);
    }

    fn dropped(&self, loader: &mut Loader) {
        dropped::find(self, loader);
    }

    fn find_near_misses(&self, loader: &mut Loader) {
        near_misses::find(self, loader);
    }

    fn capabilities(&self, loader: &mut Loader) {
        capabilities::find(self, loader);
    }

    fn capabilities_for_user(&self, clone: &mut Loader, machine: &mut Loader) {
        capabilities::find_for_user(self, clone, machine);
    }

    fn load_installable(&self, loader: &mut Loader, is_packed: bool) -> Option<Installable> {
        capabilities::installable::find(self, loader, is_packed)
    }

    fn load_skills(&self, loader: &mut Loader, files: &[String]) -> bool {
        skills::of_files(loader, files);
        true
    }

    fn shapes_prompt(&self, name: &str) -> bool {
        let mut names = [self.install.config_folder.as_str(), ".agents"].into_iter().chain(context::NAMES);
        names.any(|known| path::is_spelling_of(known, name))
    }

    fn trust(&self, loader: &mut Loader) -> Trust {
        let scopes = Scopes::global(self, loader);
        trust::decide(self, loader, &scopes)
    }

    fn why_not(&self, loader: &Loader, file: &str) -> Skip {
        near_misses::why_not(self, loader, file)
    }

    fn prepare(&self) {
        render::prepare(&self.install, &tools::standard(self));
    }

    fn render(&self, stacks: &[&Stack]) -> Rendered {
        render::render(&self.install, stacks)
    }

    fn sessions(&self) -> Result<&dyn Sessions> {
        Ok(self)
    }

    fn user_install(&self) -> Option<&dyn UserInstall> {
        Some(self)
    }
}

impl UserInstall for Pi {
    fn load_user_setup(&self, loader: &mut Loader) {
        let scopes = Scopes::global(self, loader);
        let packages = packages::resolve(self, loader, &scopes);
        system::load(self, loader, &scopes);
        skills::load(self, loader, &scopes, &packages);
        extensions::note(self, loader, &scopes, &packages, &[]);
    }

    fn is_side_file(&self, name: &str) -> bool {
        capabilities::is_side_file(name)
    }

    fn judge(&self, repo: &Repo, cwd: &str) -> Result<std::process::Command> {
        judge::command(self, repo, cwd)
    }

    fn with_release(&self, release: &str, repo: &Repo) -> Result<Arc<dyn Harness>> {
        let mut install = install::with_builder(Some(release), repo)?;
        // Reuse the install path, and the model catalogues if needed, so that they do not show up as differences.
        install.cited.clone_from(&self.install.cited);
        let user = User::from_environment(&install.program);
        let mut other = Pi::new(install, self.flags.clone(), Some(user));
        other.catalogues = other.catalogues.or_else(|| self.catalogues.clone());
        Ok(Arc::new(other))
    }
}

impl Sessions for Pi {
    fn last_session(&self, loader: &mut Loader, stack: &Stack, given: Option<&Given>) -> Result<Session> {
        let record = match given {
            Some(Given { name, json }) => session::given::record(name, json)?,
            None => session::last_record(self, loader)?,
        };
        let written_at = record.time();
        let mut session = render::beside_record(&self.install, record, stack);
        session.unapplied_flags = session::unapplied_flags(&self.flags);
        session.caveats = stale::caveats(self, loader, stack, &session, written_at);
        Ok(session)
    }

    fn first_request(&self, loader: &Loader, expected: &Request) -> Option<FirstRequest> {
        let (record, provider_tokens) = session::first_record(self, loader)?;
        let request = render::from_record(&record, expected);
        Some(FirstRequest { added: owners::added(&request), request, provider_tokens })
    }

    fn complete(&self, loader: &mut Loader, stack: &Stack, expected: &Request) -> Completion {
        completion::complete(self, loader, stack, expected)
    }

    fn usage(&self, loader: &Loader, stack: &Stack) -> Result<Usage> {
        session::usage(self, loader, stack)
    }

    fn ownership(&self, loader: &mut Loader, stack: &Stack, request: &Request) -> Ownership {
        let installed = owners::Installed::read(self, loader, stack);
        let claims = owners::Finder::new(loader, &installed).claims(request);
        let levers = plan::levers(self, loader, stack, &installed, request, &claims);
        Ownership { claims, levers, frame_needs_skills: true }
    }
}
