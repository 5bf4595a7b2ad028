//! Decides which skills and commands are listed for the model.

mod discover;
mod listing;
pub mod on_read;
mod plugins;
mod workflows;

use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::header::Header;
use super::launch::Launch;
use crate::harness::Loader;
use crate::harness::skill_header::report_cut_description;
use crate::model::{Cause, Document, FileKind, Scope, Skill, Skip};
use crate::phrase;
use crate::platform::path;
use crate::text::json::Json;
use discover::Candidate;
pub use listing::is_format;
use listing::{Listed, Summary};

const MAX_DESCRIPTION: f64 = 1536.0;

pub fn load(launch: &Launch, loader: &mut Loader) {
    let mut candidates = discover::find(launch, loader);
    candidates.extend(workflows::find(launch, loader));
    candidates.extend(plugins::find(launch, loader));
    // Renamed skills come last.
    candidates.sort_by_key(|skill| skill.note_columns > 0);
    let overrides = overrides(launch);
    let no_list = no_list(launch);
    let most = launch.settings.number("skillListingMaxDescChars").unwrap_or(MAX_DESCRIPTION) as usize;
    let (mut by_real_path, mut by_name) = (FxHashMap::default(), FxHashMap::<&str, &str>::default());
    let mut listed = Vec::new();
    for candidate @ Candidate { file, name, .. } in &candidates {
        let mut entry = loader.entry(file, FileKind::Skill, candidate.scope);
        let document = match open(candidate, &mut by_real_path, loader) {
            Ok(document) => document,
            Err(skip) => {
                loader.add(entry.skipped(skip));
                continue;
            }
        };
        let summary = candidate.summary.clone().unwrap_or_else(|| Summary::of(&document));
        let packaged = candidate.plugin.is_some();
        let chosen = overrides.get(name).filter(|_| !packaged);
        let is_name_only = chosen.is_some_and(|(word, _)| word == "name-only");
        let (description, is_cut) =
            if is_name_only { (String::new(), false) } else { summary.text(candidate.is_command, most) };
        entry.skill = Some(Arc::new(Skill { name: name.clone(), description, packaged }));
        entry.skip = unlisted(candidate, &document, &summary, chosen).or_else(|| no_list.clone()).or_else(|| {
            let first = *by_name.entry(name).or_insert(file);
            (first != file)
                .then(|| loader.name_taken(name, first, "Rename its folder, or its file if it is a command."))
        });
        // Do not report the frontmatter of an installed plugin, because the user cannot correct it.
        if entry.skip.is_none() && (!packaged || candidate.scope == Scope::Project) {
            report_header(file, &document, loader);
        }
        // Keep the text only for Markdown files, because the lint rules check prose and not scripts or manifests.
        entry.document = Some(document).filter(|_| file.to_ascii_lowercase().ends_with(".md"));
        if entry.skip.is_some() {
            loader.add(entry);
        } else {
            let Candidate { is_command, note_columns, .. } = *candidate;
            let alias = summary.alias.as_ref().map(|alias| match &candidate.plugin {
                Some(plugin) if !alias.starts_with(&format!("{plugin}:")) => format!("{plugin}:{alias}"),
                _ => alias.clone(),
            });
            let alias = alias.filter(|alias| !is_command && note_columns == 0 && alias != name);
            listed.push(Listed { entry, alias, is_cut, note_columns });
        }
    }
    let is_off = |name: &str| {
        overrides.get(name).is_some_and(|(word, _)| word != "on")
            || name == "workflow-authoring" && workflows::switched_off(launch).is_some()
    };
    listing::drop_claimed_aliases(&mut listed, candidates.iter().map(|candidate| candidate.name.as_str()));
    listing::add(listed, most, &is_off, launch, loader);
}

/// Why the model gets no list of skills.
fn no_list(launch: &Launch) -> Option<Skip> {
    let by_flag = launch.flags.disable_slash_commands.then(|| Skip::by_flag("--disable-slash-commands"));
    by_flag.or_else(|| launch.without_tool("Skill"))
}

/// Returns a plugin's skill or command, and whether it is listed. Unlike a project's skill, it is listed only if it has
/// a description.
pub fn of_plugin(document: &Document, name: String, is_command: bool) -> (Skill, bool) {
    let summary = Summary::of(document);
    let (description, _) = summary.text(is_command, MAX_DESCRIPTION as usize);
    (Skill { name, description, packaged: true }, !summary.is_manual && summary.is_described)
}

/// Maps each skill's name to its value in `skillOverrides`.
fn overrides(launch: &Launch) -> FxHashMap<String, (String, Json)> {
    let mut overrides = FxHashMap::default();
    for (name, value) in launch.settings.all(&["skillOverrides"]).flat_map(|(object, _)| object.members()) {
        overrides.entry(name).or_insert_with(|| (value.text().unwrap_or_default(), value));
    }
    overrides
}

fn open<'a>(
    candidate: &'a Candidate,
    by_real_path: &mut FxHashMap<String, &'a Candidate>,
    loader: &mut Loader,
) -> Result<Arc<Document>, Skip> {
    if let Some(off) = &candidate.off {
        return Err(off.clone());
    }
    // One manifest can hold several commands.
    let is_own_file = !candidate.file.ends_with(".json");
    // A project's link to a plugin's skill does not hide that skill.
    let hides =
        |first: &Candidate| candidate.plugin.is_none() || first.plugin.is_some() || first.scope != Scope::Project;
    let real = path::key(&loader.disk.real(&candidate.file));
    if let Some(first) = by_real_path.get(&real).filter(|first| is_own_file && hides(first)) {
        return Err(loader.reached_twice(&first.file));
    }
    by_real_path.insert(real, candidate);
    loader.read(&candidate.file).map_err(|error| Skip::unreadable(&error))
}

fn unlisted(
    candidate: &Candidate,
    document: &Document,
    summary: &Summary,
    chosen: Option<&(String, Json)>,
) -> Option<Skip> {
    let place = |key: &str| Header::of(document).place(key, &candidate.file, document);
    if let Some((word, value)) = chosen.filter(|(word, _)| matches!(word.as_str(), "off" | "user-invocable-only")) {
        let cause = if word == "off" { Cause::Disabled } else { Cause::ManualOnly };
        let skip = Skip::new(cause, format!("`skillOverrides` sets it to `{word}`"), "Remove that entry.");
        return Some(skip.by(value.place().unquoted()));
    }
    if candidate.scope == Scope::Flag && listing::is_bundled(&candidate.name) {
        return Some(Skip::new(
            Cause::Dropped,
            "a skill bundled with claude-code has the same name",
            "Rename its folder.",
        ));
    }
    if summary.is_manual {
        let reason = format!(
            "`disable-model-invocation` hides it from the skill list, but you can still run it with /{}",
            candidate.name
        );
        let skip = Skip::new(Cause::ManualOnly, reason, "Remove that field to let the model choose it.");
        return Some(skip.by(place("disable-model-invocation")));
    }
    if candidate.plugin.is_some() {
        let reason =
            format!("it has no `description`, so it is not listed, but you can run it with /{}", candidate.name);
        return (!summary.is_described).then(|| Skip::new(Cause::ManualOnly, reason, "Add a `description`."));
    }
    (!candidate.is_command && !summary.paths.is_empty()).then(|| {
        let reason = format!(
            "the skill is listed only after the model reads a file that matches {}",
            phrase::some_of(&summary.paths, 3)
        );
        Skip::new(Cause::OnDemand, reason, "Remove `paths` to list it at startup.").by(place("paths"))
    })
}

fn report_header(file: &str, document: &Document, loader: &mut Loader) {
    let header = Header::of(document);
    header.report_faults(file, document, "the first line of the body is used as the description", loader);
    if let Some(lost) = header.field("description").and_then(|field| field.cut_by_comment.as_ref()) {
        report_cut_description(loader, header.place("description", file, document), lost);
    }
}
