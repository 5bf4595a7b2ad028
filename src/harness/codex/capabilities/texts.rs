//! The text that a repository sends to the model, and whether that needs trust.

use itertools::Itertools;

use crate::harness::Loader;
use crate::harness::codex::instructions;
use crate::harness::codex::layer::Setting;
use crate::harness::codex::project::Project;
use crate::harness::codex::skills::policy;
use crate::model::{CapabilityKind, Cause, FileKind, Location, Remedy, Skip, Trigger};
use crate::phrase;
use crate::platform::path;

/// Marks the instruction files that need trust as skipped. The files were loaded earlier as if the project were
/// trusted, and without the user's config. `project` holds only the user's config.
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

/// Reports the working directory's own skills, and the MCP servers that they ask for.
pub fn skills(loader: &mut Loader) {
    let files =
        [".agents", ".codex"].map(|name| skills_in(loader, &path::join(&path::join(loader.cwd, name), "skills")));
    for file in files.iter().flatten().map(|skill| policy::file_of(skill)) {
        let Ok(document) = loader.disk.read(&file) else { continue };
        let Ok(sidecar) = &*policy::parse(&document) else { continue };
        for tool in sidecar.dependencies.iter().flat_map(|dependencies| &dependencies.tools) {
            let kind = match (&tool.command, &tool.url) {
                (Some(_), _) => CapabilityKind::Installs,
                (None, Some(_)) => CapabilityKind::Provides,
                (None, None) => continue,
            };
            let capability = loader.capability(kind, false, vec![Location::file(&file)], "");
            capability.started_by(Trigger::Server, tool.value.as_deref().unwrap_or_default()).url = tool.url.clone();
            capability.commands.extend(tool.command.clone().map(|command| vec![command]));
            capability.condition = "if you agree when codex asks to add this server for a skill".to_owned();
            capability.is_uncertain = true;
            capability.fix = Some("Answer no when codex asks, unless you trust that server.".to_owned());
        }
    }
}

/// Reports the skills in one folder, and returns their files. Typing `$name` sends a skill whatever flags are given.
fn skills_in(loader: &mut Loader, folder: &str) -> Vec<String> {
    let entries = loader.stack.files.iter().filter(|entry| path::contains(folder, &entry.path));
    let links = entries.filter(|entry| entry.cause() == Some(Cause::LeavesRepository));
    let usable =
        loader.stack.usable_skills().map(|(entry, _)| entry).filter(|entry| path::contains(folder, &entry.path));
    let files: Vec<_> = usable.chain(links).map(|entry| entry.path.clone()).unique().collect();
    if files.is_empty() {
        return files;
    }
    // The fix says to remove the first location, so with several skills their folder comes first.
    let places = (files.len() > 1).then_some(folder).into_iter().chain(files.iter().map(String::as_str));
    let what = format!("{}, even in a folder that you mark untrusted", phrase::count(files.len(), "skill"));
    loader.capability(CapabilityKind::Provides, false, places.map(Location::file).collect(), what).remedy =
        Remedy::RemoveFile;
    files
}

/// Reports a role. The model reads its `description` when it chooses a role for a subagent.
pub fn role(loader: &mut Loader, name: &str, description: Setting) {
    let role = loader.report_text(true, &description, &format!("the model may start a subagent in the role `{name}`"));
    role.what_of_several = Some("the model may start subagents in these roles".to_owned());
}
