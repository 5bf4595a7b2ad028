//! Reports the project's files and settings that are meant for Codex, but that Codex ignores.

pub mod hooks;
pub mod keys;
pub mod roles;

use super::instructions::{OVERRIDE, USUAL};
use super::project::Project;
use super::setup::Setup;
use crate::harness::Loader;
use crate::harness::dropped::{holds_dotfiles, is_documentation};
use crate::model::{Cause, FileKind, Location, MisreadingKind, Scope, Skip};
use crate::platform::path;

pub fn find(setup: &Setup, loader: &mut Loader, project: &Project) {
    let named = roles::report_tables(loader, &project.config, setup.home());
    // An untrusted config is not read, so we do not know which roles it names.
    for (folder, scope) in project.active_folders() {
        hooks::report_file(loader, &path::join(folder, "hooks.json"));
        roles::report_folder(loader, &path::join(folder, "agents"), scope, &named);
    }
    for folder in &project.layer_folders {
        report_markdown(loader, folder);
    }
    report_skills_of_dependencies(loader);
}

/// Reports Markdown instructions in a project's `.codex`, which Codex never reads. `.codex/rules` is only for rules
/// about shell commands.
fn report_markdown(loader: &mut Loader, folder: &str) {
    let mut files = [OVERRIDE, USUAL, "instructions.md"].map(|name| path::join(folder, name)).to_vec();
    let pages = loader.paths_in(&path::join(folder, "rules"));
    files.extend(pages.into_iter().filter(|page| page.ends_with(".md") && !is_documentation(page)));
    let fix = format!("Put its rules in {}.", loader.show(&path::join(path::parent(folder), USUAL)));
    let skip = Skip::new(Cause::Unsupported, "codex reads no Markdown instructions from a project's .codex", fix);
    let skip = if holds_dotfiles(loader, path::parent(folder)) { skip } else { skip.lost() };
    for file in &files {
        loader.skip_if_file(file, FileKind::Other, Scope::Project, &skip);
    }
}

/// Reports skills inside `node_modules`. Codex lists them too, although the user never chose them.
fn report_skills_of_dependencies(loader: &mut Loader) {
    let is_dependency = |file: &str| {
        path::forward_slashes(file).split_once("/skills/").is_some_and(|(_, way)| way.contains("node_modules/"))
    };
    let listed = loader.stack.listed_skills().filter(|(entry, _)| is_dependency(&entry.path));
    let listed: Vec<_> = listed.map(|(entry, skill)| (Location::file(&entry.path), skill.name.clone())).collect();
    for (place, name) in listed {
        let message = format!("codex lists the skill `{name}`, which comes from an npm dependency in node_modules");
        let fix = format!(
            "If you do not want it, add `[[skills.config]]` with `name = \"{name}\"` and `enabled = false` to \
             ~/.codex/config.toml. A deleted file would come back with the next `npm install`."
        );
        loader.misreading(MisreadingKind::DependencySkill, vec![place], message, fix);
    }
}
