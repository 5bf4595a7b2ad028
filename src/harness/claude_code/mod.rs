//! Claude Code's loading rules, based on its documentation and real requests. `docs/claude-code.md` describes them.

mod agent_tools;
mod capabilities;
mod dropped;
mod enabled_plugins;
mod flags;
mod header;
mod install;
mod instructions;
mod launch;
mod layout;
mod memory;
mod near_misses;
mod on_read;
mod paths;
mod personas;
mod plugins;
mod profile;
mod render;
mod scan;
mod setting_texts;
mod settings;
mod setup;
mod skills;
mod state;
mod subagents;
mod unknowns;
mod validation;

use std::sync::Arc;

use anyhow::Result;

use super::{Addition, Agent, Harness, Loader, Release, Rendered, Startup, Visit};
use crate::model::{Installable, Profile, Skip, Stack, Trust};
use crate::platform::path;
use crate::source::Disk;
use launch::Launch;
use layout::Layout;
use profile::PROFILE;
use setup::ClaudeCode;

pub static AGENT: Agent = Agent::new(&PROFILE, flags::add, &flags::EXAMPLES, start);

fn start(startup: &Startup) -> Result<Arc<dyn Harness>> {
    Ok(Arc::new(ClaudeCode::new(startup)?))
}

impl Harness for ClaudeCode {
    fn profile(&self) -> &'static Profile {
        &PROFILE
    }

    fn release(&self) -> Release {
        Release { version: Some(install::MATCHED.to_owned()), folder: None }
    }

    fn is_set_up(&self, machine: &Disk) -> bool {
        self.user.as_ref().is_some_and(|user| machine.exists(&user.config) || machine.exists(&user.state))
    }

    fn version_caveat(&self) -> Option<String> {
        self.install.as_ref()?.caveat()
    }

    fn load(&self, loader: &mut Loader) {
        loader.stack.diagnostics.caveats.extend(self.version_caveat());
        let mut launch = Launch::new(self, loader);
        loader.stack.trust = launch.state.trust(loader, &launch.layout);
        launch.plugins = enabled_plugins::find(&launch, loader);
        personas::load_given_prompt(&launch, loader);
        subagents::load(&mut launch, loader);
        personas::load_additions(&launch, loader);
        instructions::load(&launch, loader);
        memory::load(&launch, loader);
        setting_texts::load(&launch, loader);
        skills::load(&launch, loader);
        unknowns::note(&launch, loader);
    }

    fn dropped(&self, loader: &mut Loader) {
        dropped::find(self, loader);
    }

    fn find_near_misses(&self, loader: &mut Loader) {
        near_misses::find(self, loader);
    }

    fn capabilities(&self, loader: &mut Loader) {
        capabilities::find(loader);
    }

    fn capabilities_for_user(&self, clone: &mut Loader, machine: &mut Loader) {
        if let Some(user) = self.user(machine) {
            capabilities::find_for_user(user, clone, machine);
        }
    }

    fn load_installable(&self, loader: &mut Loader, _is_packed: bool) -> Option<Installable> {
        capabilities::installable::find(loader)
    }

    fn load_skills(&self, loader: &mut Loader, files: &[String]) -> bool {
        capabilities::installable::of_skills(loader, files);
        true
    }

    fn shapes_prompt(&self, name: &str) -> bool {
        let names = [layout::FOLDER, ".mcp.json", "CLAUDE.md", "CLAUDE.local.md", "AGENTS.md"];
        names.iter().any(|known| path::is_spelling_of(known, name))
    }

    fn trust(&self, loader: &mut Loader) -> Trust {
        let layout = Layout::around(loader);
        state::State::read(self.user(loader), loader).trust(loader, &layout)
    }

    fn why_not(&self, loader: &Loader, file: &str) -> Skip {
        near_misses::why_not(loader, file)
    }

    fn load_on_read(&self, visit: Visit, loader: &mut Loader) -> Vec<Addition> {
        on_read::load(self, visit, loader)
    }

    fn render(&self, stacks: &[&Stack]) -> Rendered {
        Rendered::folded(stacks, render::request)
    }
}
