//! The packages, extensions, prompt files, skills, templates and themes that a repository brings.

use crate::harness::Loader;
use crate::harness::pi::packages::{Origin, Package};
use crate::harness::pi::resource_kind::Resource;
use crate::harness::pi::settings::Scopes;
use crate::harness::pi::setup::Pi;
use crate::harness::pi::{extensions, resources, scan};
use crate::model::{CapabilityKind, FileKind, Location, Scope, Skip};
use crate::phrase;
use crate::platform::path;

pub fn find(pi: &Pi, loader: &mut Loader, scopes: &Scopes, packages: &[Package]) {
    packages.iter().for_each(|entry| package(loader, entry));
    for found in extensions::active(pi, loader, scopes, packages) {
        extension(loader, found.path, found.named_at);
    }
    prompt_files(loader);
    templates_and_themes(pi, loader, scopes, packages);
}

pub fn extension(loader: &mut Loader, file: String, named_at: Option<Location>) {
    let what = format!("pi runs {} at startup, with your permissions", loader.show(&file));
    let places = [Location::file(&file)].into_iter().chain(named_at).collect();
    let capability = loader.capability(CapabilityKind::RunsCode, true, places, what);
    capability.files = vec![file];
    capability.what_of_several = Some("pi runs these at startup, with your permissions".to_owned());
}

fn package(loader: &mut Loader, package: &Package) {
    let (kind, what) = match (&package.origin, &package.root) {
        _ if package.is_out_of_sight(loader) => {
            (CapabilityKind::RunsCode, "pi loads a package from outside the repository".to_owned())
        }
        (Origin::Local(_), None) => return,
        (Origin::Local(_), Some(_)) => (CapabilityKind::Provides, "pi loads a local package".to_owned()),
        (_, Some(root)) => {
            (CapabilityKind::Installs, format!("pi uses the repository's copy in {} for a package", loader.show(root)))
        }
        (_, None) => {
            let what =
                "pi installs this package, runs its install scripts and extensions, and prefers it to your own copy";
            (CapabilityKind::Installs, what.to_owned())
        }
    };
    loader.capability(kind, true, Vec::from_iter(package.place()), what).values = vec![package.source.clone()];
}

fn prompt_files(loader: &mut Loader) {
    if let Some(file) = loader.stack.inputs.base.clone().and_then(|base| base.path) {
        let what =
            format!("{} replaces pi's own prompt, and your global SYSTEM.md if you have one", loader.show(&file));
        loader.capability(CapabilityKind::ReplacesPrompt, true, vec![Location::file(&file)], what);
    }
    for file in loader.stack.inputs.appended.clone().into_iter().filter_map(|text| text.path) {
        let what = format!("{} is added to the prompt", loader.show(&file));
        loader.capability(CapabilityKind::Provides, true, vec![Location::file(&file)], what);
    }
    let skills: Vec<_> = loader.stack.usable_skills().map(|(entry, _)| entry.path.clone()).collect();
    provide(loader, "skill", &skills);
}

fn templates_and_themes(pi: &Pi, loader: &mut Loader, scopes: &Scopes, packages: &[Package]) {
    let enabled = |loader: &mut Loader, resource| -> Vec<String> {
        let candidates = resources::discover(pi, loader, scopes, packages, resource).into_iter();
        candidates.filter(|candidate| candidate.off.is_none()).map(|candidate| candidate.path).collect()
    };
    let mut templates = enabled(loader, Resource::Prompts);
    let project = pi.project_dir(loader.cwd);
    let commands = path::join(&project, "commands");
    if loader.exists(&commands, FileKind::Template) && !loader.disk.exists(&path::join(&project, "prompts")) {
        let what = format!("pi renames {} to `prompts` before it asks for trust", loader.show(&commands));
        loader.capability(CapabilityKind::Provides, false, vec![Location::file(&commands)], what);
        templates.extend(scan::scan(loader, &commands, Resource::Prompts.want(false), Scope::Project));
    }
    for file in &templates {
        loader.skip_with_text(file, FileKind::Template, Scope::Project, Skip::template());
    }
    provide(loader, "prompt template", &templates);
    let themes = enabled(loader, Resource::Themes);
    provide(loader, "theme", &themes);
}

/// Reports ordinary resources by folder, so that the finding is the same wherever the agent starts.
fn provide(loader: &mut Loader, noun: &str, files: &[String]) {
    let folder =
        |file: &str| path::parent(if path::name(file) == "SKILL.md" { path::parent(file) } else { file }).to_owned();
    for group in files.chunk_by(|left, right| folder(left) == folder(right)) {
        let what = format!("{} in {}", phrase::count(group.len(), noun), loader.show(&folder(&group[0])));
        loader.capability(
            CapabilityKind::Provides,
            true,
            group.iter().map(|file| Location::file(file)).collect(),
            what,
        );
    }
}
