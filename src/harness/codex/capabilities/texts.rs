//! The text that a repository puts before the model, and whether that takes trust.

use crate::harness::Loader;
use crate::harness::codex::instructions;
use crate::harness::codex::layer::Setting;
use crate::harness::codex::project::Project;
use crate::harness::codex::skills::policy;
use crate::model::{CapabilityKind, Cause, Document, FileKind, Location, Scope, Skip};
use crate::phrase;
use crate::platform::path;

/// The stack was loaded as if trusted, and with none of the user's config. This leaves as loaded the instruction files
/// that reach the model without trust. `project` has the user's config alone.
pub fn sort_instructions(loader: &mut Loader, project: Project) {
    let trust_matters = project.refusal.is_some() || !project.layer_folders.is_empty();
    let mut untrusted = Loader::new(loader.disk, loader.cwd, None);
    instructions::load(&mut untrusted, &project);
    let untrusted = untrusted.finish();

    let mut added = Vec::new();
    for entry in loader.stack.files.iter_mut().filter(|entry| entry.kind == FileKind::Context && entry.skip.is_none()) {
        if trust_matters && untrusted.loaded().all(|sent| sent.path != entry.path) {
            entry.skip =
                Some(Skip::new(Cause::Untrusted, "it loads only once the project is trusted", "Nothing to do."));
            added.push(entry.path.clone());
        }
    }
    for file in added {
        let what = format!("{} is sent to the model", loader.show(&file));
        loader.capability(CapabilityKind::Provides, true, vec![Location::file(&file)], what);
    }
    for entry in untrusted.files {
        if loader.stack.loaded().all(|known| known.path != entry.path) {
            loader.add(entry);
        }
    }
}

/// The working directory's own skills, and the MCP servers that they ask for.
pub fn skills(loader: &mut Loader) {
    let is_own =
        |file: &String| [".agents", ".codex"].iter().any(|name| path::contains(&path::join(loader.cwd, name), file));
    let files: Vec<_> = loader.stack.usable_skills().map(|(entry, _)| entry.path.clone()).filter(is_own).collect();
    if files.is_empty() {
        return;
    }
    let what = format!("{}, even in a folder that you mark untrusted", phrase::count(files.len(), "skill"));
    loader.capability(CapabilityKind::Provides, false, files.iter().map(|file| Location::file(file)).collect(), what);
    for file in files.iter().map(|skill| policy::file_of(skill)) {
        let Ok(document) = loader.disk.read(&file) else { continue };
        let Ok(sidecar) = &*policy::parse(&document) else { continue };
        for tool in sidecar.dependencies.iter().flat_map(|dependencies| &dependencies.tools) {
            let (kind, effect) = match (&tool.command, &tool.url) {
                (Some(command), _) => (CapabilityKind::Installs, format!("runs `{command}`")),
                (None, Some(url)) => (CapabilityKind::Provides, format!("connects to {url}")),
                (None, None) => continue,
            };
            let name = tool.value.as_deref().unwrap_or_default();
            let what = format!("when a skill is used, codex offers to add its MCP server `{name}`, which {effect}");
            let capability = loader.capability(kind, false, vec![Location::file(&file)], what);
            capability.is_certain = false;
            capability.fix = Some("Decline the offer unless you know that server.".to_owned());
        }
    }
}

/// A setting whose text goes to the model, for the rules to read.
pub fn inline(loader: &mut Loader, kind: CapabilityKind, setting: Setting, what: String) {
    let entry = setting.text().zip(setting.place()).map(|(text, place)| {
        Box::new(loader.entry(&place.path, FileKind::Other, Scope::Project).holding(Some(Document::of_text(text))))
    });
    loader.capability(kind, true, setting.places(), what).prompt_text = entry;
}

/// `description` is what the model reads when it chooses among the roles.
pub fn role(loader: &mut Loader, name: &str, description: Setting) {
    inline(loader, CapabilityKind::Provides, description, format!("the model may start a helper in the role `{name}`"));
    if let Some(capability) = loader.stack.capabilities.last_mut() {
        capability.what_of_several = Some("the model may start helpers in these roles".to_owned());
    }
}
