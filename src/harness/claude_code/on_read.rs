//! What Claude Code loads later, when the model reads a file.

use super::launch::Launch;
use super::setup::ClaudeCode;
use super::{instructions, paths, skills};
use crate::harness::{Addition, Loader, Visit};
use crate::platform::path;

pub fn load(claude: &ClaudeCode, visit: Visit, loader: &mut Loader) -> Vec<Addition> {
    let launch = Launch::new(claude, loader);
    let start = instructions::load(&launch, loader);
    let folders = visit.folders_below(loader.cwd);

    let mut added = Vec::new();
    if is_in_workspace(visit, &launch, loader) {
        added = instructions::on_read::load(start, &folders, visit.file, &launch, loader);
    }
    added.extend(skills::on_read::load(&folders, visit.file, &launch, loader));
    if let Some(file) = visit.file {
        note_deny_rule(file, &launch, loader);
    }
    added
}

/// Whether both the file's given path and its real path are in a working directory. Only then does reading the file
/// load instructions.
fn is_in_workspace(visit: Visit, launch: &Launch, loader: &Loader) -> bool {
    let roots = || launch.added_folders.iter().map(String::as_str).chain([loader.cwd]);
    let spelled = visit.file.unwrap_or(visit.folder);
    let real = loader.disk.real(spelled);
    roots().any(|root| path::contains(root, spelled))
        && roots().any(|root| path::contains(&loader.disk.real(root), &real))
}

fn note_deny_rule(file: &str, launch: &Launch, loader: &mut Loader) {
    for rule in launch.settings.items(&["permissions", "deny"]) {
        let text = rule.text().unwrap_or_default();
        let pattern =
            if text == "Read" { Some("*") } else { text.strip_prefix("Read(").and_then(|rest| rest.strip_suffix(')')) };
        let Some(pattern) = pattern.map(|pattern| pattern.strip_prefix("./").unwrap_or(pattern).to_owned()) else {
            continue;
        };
        let place = rule.place();
        if paths::matching(&[pattern], &place.path, loader.cwd, file, loader).is_some() {
            let place = place.cited_as(&loader.show(&place.path));
            return loader.assumption(format!(
                "The deny rule at {place} matches this file. If the model cannot read the file, nothing more loads."
            ));
        }
    }
}
