//! Codex's flags, config, loading rules and request. `docs/codex.md` describes them.

mod additions;
mod base;
mod capabilities;
mod config;
mod dropped;
mod flags;
mod install;
mod instructions;
mod layer;
mod model;
mod near_misses;
mod plugins;
mod profile;
mod project;
mod render;
mod roles;
mod root;
mod schema;
mod setup;
mod skills;
mod trust;
mod validation;

use std::sync::Arc;

use anyhow::Result;
use rustc_hash::FxHashSet;

use super::{Agent, Harness, Loader, Need, Release, Rendered, Startup};
use crate::model::{Installable, Profile, Skip, Stack, Trust};
use crate::platform::path;
use crate::source::Disk;
use config::Config;
use flags::Flags;
use plugins::Plugin;
use profile::PROFILE;
use project::Project;
use setup::{FOLDER, RELEASE, Setup, User};

pub static AGENT: Agent = Agent::new(&PROFILE, flags::add, &flags::EXAMPLES, start);

struct Codex {
    setup: Setup,
    /// The instruction file names from the user's config and from the config at the repository's root, in lower case.
    names: FxHashSet<String>,
    /// An unrestricted disk for reading the user's config, which an audit's sealed disk hides.
    machine: Disk,
    scans: skills::Scans,
}

fn start(startup: &Startup) -> Result<Arc<dyn Harness>> {
    let (repo, is_personal) = (startup.repo, startup.need != Need::Shared);
    let setup = Setup {
        flags: Flags::read(startup.flags)?,
        user: is_personal.then(User::from_environment),
        install: is_personal.then(|| install::find(repo)).flatten(),
    };
    let (open, sealed) = (Disk::open(repo), Disk::sealed(repo));
    let users = Config::of_user(&setup, &mut Loader::new(&open, &repo.root, None));
    let projects = Project::settle(&setup, &mut Loader::new(&sealed, &repo.root, Some(true))).config;
    let names = [&users, &projects].into_iter().flat_map(instructions::names).map(path::fold_case).collect();
    Ok(Arc::new(Codex { setup, names, machine: open, scans: skills::Scans::default() }))
}

impl Codex {
    /// Resolves the project again with a temporary loader, because `load` has already recorded its files and errors.
    fn project<'a>(&self, loader: &Loader<'a>) -> Project<'a> {
        Project::settle(&self.setup, &mut Loader::new(loader.disk, loader.cwd, loader.assumed_trust))
    }
}

impl Harness for Codex {
    fn profile(&self) -> &'static Profile {
        &PROFILE
    }

    fn release(&self) -> Release {
        let install = self.setup.install.as_ref().filter(|install| install.version == Some(RELEASE));
        Release { version: Some(RELEASE.to_string()), folder: install.map(|install| install.folder.clone()) }
    }

    fn is_set_up(&self, machine: &Disk) -> bool {
        self.setup.codex_home(machine, &machine.repo.root).is_some_and(|folder| machine.exists(&folder))
    }

    fn version_caveat(&self) -> Option<String> {
        let installed = match &self.setup.install.as_ref()?.version {
            Some(version) if *version == RELEASE => return None,
            Some(version) => format!("The installed codex is {version}"),
            None => "The version of the installed codex is unknown".to_owned(),
        };
        Some(format!(
            "{installed}. It may load other files than shown here, because pi-inspect follows the rules of {RELEASE}."
        ))
    }

    fn start_folder(&self) -> Option<&str> {
        self.setup.flags.cd.as_deref()
    }

    fn load(&self, loader: &mut Loader) {
        let (setup, project) = (&self.setup, Project::settle(&self.setup, loader));
        loader.stack.trust = project.trust.clone();
        loader.stack.inputs.model = Some(model::choose(setup, &project.config));
        validation::check(setup, loader, &project.config);
        // The files are recorded in the order of the request.
        base::load(setup, loader, &project.config);
        additions::load_memory(loader, &project);
        let plugins = plugins::find(loader, &project);
        skills::load(setup, &self.scans, loader, &project, &plugins);
        additions::load_approved_commands(setup, loader, &project);
        instructions::load(loader, &project);
        roles::load(setup, loader, &project);
        loader.stack.diagnostics.caveats.extend(self.version_caveat());
        note_unknowns(setup, loader, &project, &plugins);
    }

    fn dropped(&self, loader: &mut Loader) {
        let project = self.project(loader);
        dropped::find(&self.setup, loader, &project);
    }

    fn find_near_misses(&self, loader: &mut Loader) {
        let project = self.project(loader);
        near_misses::find(&self.setup, loader, &project);
    }

    fn capabilities(&self, loader: &mut Loader) {
        let project = self.project(loader);
        let users = Config::of_user(&self.setup, &mut Loader::new(&self.machine, loader.cwd, None));
        capabilities::find(&self.setup, loader, &project, &users);
        let refusal = trust::refusal(&self.machine, &users, loader.cwd);
        capabilities::sort_instructions(loader, Project { config: users, codex_home: None, refusal, ..project });
    }

    fn load_installable(&self, loader: &mut Loader, _is_packed: bool) -> Option<Installable> {
        capabilities::installable::find(loader)
    }

    fn shapes_prompt(&self, name: &str) -> bool {
        let mut names = [FOLDER, ".agents", instructions::USUAL].into_iter();
        names.any(|known| path::is_spelling_of(known, name)) || self.names.contains(&path::fold_case(name))
    }

    fn trust(&self, loader: &mut Loader) -> Trust {
        let config = Config::of_user(&self.setup, loader);
        trust::of_layer(loader.disk, &config, loader.cwd, loader.cwd)
    }

    fn why_not(&self, loader: &Loader, file: &str) -> Skip {
        near_misses::why_not(loader, file)
    }

    fn render(&self, stacks: &[&Stack]) -> Rendered {
        Rendered::folded(stacks, render::render)
    }
}

/// Adds a caveat for each part of the request that cannot be known without running something.
fn note_unknowns(setup: &Setup, loader: &mut Loader, project: &Project, plugins: &[Plugin]) {
    let config = &project.config;
    // Discard the errors in plugins, because the user cannot correct them.
    let mut scratch = Loader::new(loader.disk, loader.cwd, None);
    let mut servers: Vec<_> = config.enabled_in("mcp_servers").into_iter().map(str::to_owned).collect();
    servers.extend(plugins.iter().flat_map(|plugin| plugin.servers(&mut scratch)));
    loader.note_servers(&servers);

    let tables = config.layers.iter().filter_map(|layer| layer.get("hooks"));
    let tables = tables.filter(|table| table.members().iter().any(|(event, _)| *event != "state"));
    let mut hooks: Vec<_> =
        tables.map(|table| table.place().map_or("-c".to_owned(), |at| loader.show(&at.path))).collect();
    let files = project.active_folders().map(|(folder, _)| path::join(folder, "hooks.json"));
    hooks.extend(files.filter(|file| loader.disk.exists(file)).map(|file| loader.show(&file)));
    let with_hooks = plugins.iter().filter(|plugin| plugin.has_hooks(&mut scratch));
    hooks.extend(with_hooks.map(|plugin| format!("the plugin {}", plugin.id)));
    if config.switched_off("features.hooks").is_none() {
        loader.note_hooks(&hooks);
    }
    if config.get("model_catalog_json").is_some() {
        loader.caveat(
            "pi-inspect does not read `model_catalog_json`, which can change the base prompt and the skill list's \
             budget.",
        );
    }
    if let Some(flag) = &setup.flags.runs_elsewhere {
        loader.assumption(format!(
            "With {flag}, codex works on another copy of the files. The prompt shown is for the files here."
        ));
    }
}
