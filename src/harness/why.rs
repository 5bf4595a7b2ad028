//! Explains why any given path is or is not loaded, for `files --why`.

use super::{Harness, Loader};
use crate::model::{Cause, Entry, FileKind, Misreading, Scope, Skip, Stack};
use crate::platform::path;
use crate::source::{Disk, Kind};

/// The stack's entries for a file or for the files in a folder. If there are none, one entry that explains why.
pub fn why(harness: &dyn Harness, disk: &Disk, stack: &Stack, file: &str) -> Vec<Entry> {
    let real = disk.real(file);
    let matching = |is_match: &dyn Fn(&str) -> bool| {
        Some(stack.files.iter().filter(|entry| is_match(&entry.path)).cloned().collect::<Vec<_>>())
            .filter(|found| !found.is_empty())
    };
    let known = matching(&|other| path::contains(file, other))
        .or_else(|| matching(&|other| path::contains(&real, &disk.real(other))));
    known.unwrap_or_else(|| vec![why_unlisted(harness, disk, stack, file)])
}

/// An entry for a path that the stack does not list.
pub fn why_unlisted(harness: &dyn Harness, disk: &Disk, stack: &Stack, file: &str) -> Entry {
    let mut loader = Loader::new(disk, &stack.cwd, None);
    if let Some(skip) = why_extension(&loader, stack, &disk.real(file)) {
        return loader.entry(file, FileKind::Extension, scope_of(disk, file)).skipped(skip);
    }
    loader.stack.trust = stack.trust.clone();
    let skip = why_under_any_agent(&loader, stack, file).unwrap_or_else(|| harness.why_not(&loader, file));
    loader.entry(file, FileKind::Other, scope_of(disk, file)).skipped(skip)
}

/// Every skill with this name, loaded or not. If its frontmatter was not read, its folder's name is used.
pub fn skills_named(stack: &Stack, name: &str) -> Vec<Entry> {
    let has_name = |entry: &&Entry| match &entry.skill {
        Some(skill) => skill.name == name,
        None => entry.kind == FileKind::Skill && path::name(path::parent(&entry.path)) == name,
    };
    stack.files.iter().filter(has_name).cloned().collect()
}

fn scope_of(disk: &Disk, file: &str) -> Scope {
    if disk.repo.contains(file) { Scope::Project } else { Scope::Global }
}

/// Explains a path that is an active extension, a file inside one, or a folder that contains one.
fn why_extension(loader: &Loader, stack: &Stack, real: &str) -> Option<Skip> {
    let is_related = |extension: &&String| {
        let extension = loader.disk.real(extension);
        path::contains(real, &extension) || path::contains(&extension, real)
    };
    let extension = stack.extensions().find(is_related).filter(|_| loader.disk.exists(real))?;
    let reason = format!(
        "the extension {} runs, and may add tools and text; `pi-inspect budget --last-session` shows what it added",
        loader.show(extension)
    );
    Some(Skip::new(Cause::NotInPrompt, reason, "Nothing to do."))
}

fn why_under_any_agent(loader: &Loader, stack: &Stack, file: &str) -> Option<Skip> {
    let is_broken = |misreading: &&Misreading| {
        misreading.kind.is_broken_file() && misreading.places.iter().any(|place| place.path == file)
    };
    if let Some(misreading) = stack.diagnostics.misreadings.iter().find(is_broken) {
        return Some(Skip::new(Cause::Unreadable, &misreading.message, &misreading.fix));
    }
    let purpose =
        stack.reads.consulted.iter().find(|(consulted, _)| path::equal(consulted, file)).map(|(_, purpose)| *purpose);
    let is_beside = |skill: &str| path::name(skill) == "SKILL.md" && path::contains(path::parent(skill), file);
    let skill = stack.usable_skills().find(|(entry, _)| is_beside(&entry.path));
    let (cause, reason, fix) = match (loader.disk.kind(file), purpose, skill) {
        (Kind::Missing, ..) => (
            Cause::Unreadable,
            "this path does not exist, no skill has this name, and no instructions have this text".to_owned(),
            "Check its spelling and letter case.",
        ),
        (_, Some(_), _) => (
            Cause::NotInPrompt,
            "it is read and takes effect, but the agent does not send this file's text to the model".to_owned(),
            "Nothing to do.",
        ),
        (_, _, Some((_, skill))) => (
            Cause::OnDemand,
            format!("it belongs to the skill `{}`, and is read only if the model opens it", skill.name),
            "If the model should read it, mention it in the skill's SKILL.md.",
        ),
        (Kind::Folder, ..) => (
            Cause::NotInPrompt,
            "it is a folder, and nothing in it loads when the agent starts here".to_owned(),
            "Pass the path of a file in it to --why.",
        ),
        _ => return None,
    };
    Some(Skip::new(cause, reason, fix))
}
