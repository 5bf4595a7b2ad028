//! Reports the files and settings that a project has for pi, but that pi ignores.

mod manifest;
mod servers;

use rustc_hash::FxHashSet;

use super::resource_kind::Resource;
use super::scan::scan;
use super::settings::{Scopes, Settings};
use super::setup::Pi;
use super::version::Feature;
use super::{packages, patterns, resources};
use crate::harness::dialect::frontmatter::{self, Error};
use crate::harness::dropped::{holds_dotfiles, is_documentation};
use crate::harness::{Loader, near_miss};
use crate::model::{Cause, FileKind, Location, Scope, Skip};
use crate::platform::path;

/// Files that only pi's global folder has. If a project has one, someone uses that project as their global folder.
const GLOBAL_ONLY: [&str; 4] = ["auth.json", "keybindings.json", "models.json", "trust.json"];

pub fn find(pi: &Pi, loader: &mut Loader) {
    // `load` has already recorded the settings and the packages, with their faults.
    let scratch = &mut Loader::new(loader.disk, loader.cwd, None);
    let mut scopes = Scopes::global(pi, scratch);
    if loader.stack.trust.trusted {
        scopes.add_project(pi, scratch);
    }
    let packages = packages::resolve(pi, scratch, &scopes);
    let templates = resources::discover(pi, scratch, &scopes, &packages, Resource::Prompts);
    for template in templates.iter().filter(|template| template.off.is_none()) {
        report_template(loader, &template.path, template.scope);
    }
    let found: FxHashSet<_> = templates.iter().map(|template| template.path.as_str()).collect();
    // An MCP adapter extension reads the same file, but with different rules.
    let has_adapter = packages.iter().any(|package| package.source.contains("mcp-adapter"));
    for settings in scopes.iter() {
        report_missing_paths(pi, loader, scratch, settings);
        report_nested_templates(loader, scratch, settings, &found);
        if pi.has(Feature::BuiltInExtensions) && !has_adapter {
            servers::report(loader, settings);
        }
    }
    if loader.disk.repo.contains(loader.cwd) {
        report_home_layout(pi, loader);
        manifest::report(pi, loader);
    }
}

fn report_template(loader: &mut Loader, file: &str, scope: Scope) {
    let Some(document) = loader.peek(file) else { return };
    if let Err(Error::Invalid { line, cause, fix }) = &*document.derived(frontmatter::parse) {
        let reason = format!("the prompt template's frontmatter is not valid YAML: {cause}");
        let skip = Skip::new(Cause::Dropped, reason, *fix);
        loader.skip(file, FileKind::Template, scope, skip.by(Location::line(file, &document, *line)).lost());
    }
}

fn report_nested_templates(loader: &mut Loader, scratch: &mut Loader, settings: &Settings, found: &FxHashSet<&str>) {
    let folder = path::join(&settings.base, Resource::Prompts.key());
    let fix = format!("Move it into {}, or list its folder under `prompts` in the settings.", loader.show(&folder));
    let skip = Skip::new(Cause::Misplaced, "pi does not look for prompt templates in subfolders", fix).lost();
    for file in scan(scratch, &folder, Resource::Prompts.want(true), settings.scope) {
        if !found.contains(file.as_str()) && !is_documentation(&file) && !is_documentation(path::parent(&file)) {
            loader.skip(&file, FileKind::Template, settings.scope, skip.clone());
        }
    }
}

/// Reports paths in the settings that do not exist. Skill paths are left out, because loading the skills reports them.
fn report_missing_paths(pi: &Pi, loader: &mut Loader, scratch: &mut Loader, settings: &Settings) {
    for key in [Resource::Extensions, Resource::Prompts, Resource::Themes].map(Resource::key) {
        for item in settings.list(scratch, key) {
            let target = pi.locate(&settings.base, &item.text);
            let is_path = item.json.text().as_ref() == Some(&item.text)
                && !patterns::has_sign(&item.text)
                && !patterns::has_wildcard(&item.text)
                && !item.text.starts_with(super::setup::BUILT_IN);
            let is_hidden =
                || loader.is_out_of_sight(&item.text, &target) || loader.disk.git_ignores(&target).unwrap_or_default();
            if is_path && !loader.disk.exists(&target) && !is_hidden() {
                resources::report_missing(loader, settings, &item, &target);
            }
        }
    }
}

/// Reports a project that copies the global layout. In a project, pi reads neither `.pi/agent` nor `.pi/AGENTS.md`.
fn report_home_layout(pi: &Pi, loader: &mut Loader) {
    let (cwd, config) = (loader.cwd, pi.project_dir(loader.cwd));
    let nested = path::join(&config, "agent");
    let is_global = pi.agent_dir(cwd).is_some_and(|own| path::equal(&own, &nested) || path::equal(&own, &config));
    if !loader.disk.exists(&config)
        || is_global
        || holds_dotfiles(loader, cwd)
        || GLOBAL_ONLY
            .iter()
            .any(|name| [&nested, &config].iter().any(|folder| loader.disk.exists(&path::join(folder, name))))
    {
        return;
    }
    let fix = format!("Put its rules in {}.", loader.show(&path::join(cwd, "AGENTS.md")));
    let skip = Skip::new(Cause::Misplaced, "pi does not look for instructions in that folder", fix).lost();
    for folder in [&config, &nested] {
        loader.skip_if_file(&path::join(folder, "AGENTS.md"), FileKind::Context, Scope::Project, &skip);
    }
    let reason = format!("pi reads {}/agent only in the home folder", pi.install.config_folder);
    let moved = |loader: &Loader, folder: &str| {
        Skip::new(Cause::Misplaced, &reason, format!("Move it into {}.", loader.show(folder))).lost()
    };
    for (name, kind) in super::near_misses::CONFIG_FILES {
        loader.skip_if_file(
            &path::join(&nested, name),
            kind,
            Scope::Project,
            &moved(loader, &config).belonging_at(path::join(&config, name)),
        );
    }
    let scratch = &mut Loader::new(loader.disk, cwd, None);
    for resource in [Resource::Skills, Resource::Extensions, Resource::Prompts] {
        let (folder, want) = (path::join(&nested, resource.key()), resource.want(false));
        let files = match resource {
            Resource::Skills => near_miss::find_skills(loader, &folder),
            _ => scan(scratch, &folder, want, Scope::Project),
        };
        let skip = moved(loader, &path::join(&config, resource.key()));
        for file in &files {
            let right = path::resolve(&config, &path::relative(&nested, file));
            loader.skip(file, want.role(), Scope::Project, skip.clone().belonging_at(right));
        }
    }
}
