//! Finds skills and commands, in the order that Claude Code lists them.

use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};
use unicode_width::UnicodeWidthStr;

use super::listing::Summary;
use crate::harness::claude_code::launch::{Launch, Root};
use crate::harness::claude_code::plugins::MANIFEST;
use crate::harness::claude_code::scan;
use crate::harness::{Loader, dropped, near_miss};
use crate::model::{Cause, FileKind, Scope, Skip};
use crate::platform::path;
use crate::source::{Child, Kind, Node};

const NAME: &str = "SKILL.md";

/// Claude Code adds a note to a skill that it renames. This is the note's width without the skill's name and the two
/// mentions of its folder.
const NOTE_COLUMNS: usize = 99;

pub struct Candidate {
    pub file: String,
    pub name: String,
    pub scope: Scope,
    pub is_command: bool,
    pub off: Option<Skip>,
    /// The width of the note that Claude Code adds to the description of a skill that it renames.
    pub note_columns: usize,
    /// The name prefix of the skill's plugin, if the skill comes from a plugin.
    pub plugin: Option<String>,
    /// The skill's text in the list, if that text does not come from the file's frontmatter.
    pub summary: Option<Arc<Summary>>,
}

pub fn find(launch: &Launch, loader: &mut Loader) -> Vec<Candidate> {
    let (mut all, mut all_commands) = (Vec::new(), Vec::new());
    for root in launch.roots("skills", loader) {
        let mut found = skills(&root, loader);
        found.sort_by_cached_key(|skill| scan::collation_key(&skill.name));
        if root.scope == Scope::Flag {
            let holder = path::parent(path::parent(&root.folder));
            rename_taken(&mut found, &all, &prefix(holder, &launch.added_folders, loader.cwd));
        }
        all.append(&mut found);
    }
    for root in launch.roots("commands", loader) {
        all_commands.extend(commands(&root, loader));
    }
    all_commands.sort_by_cached_key(|command| scan::collation_key(&command.name));
    all.append(&mut all_commands);
    for skill in &mut all {
        let by_plugin = || launch.plugins.iter().find_map(|plugin| plugin.switches_off(path::parent(&skill.file)));
        skill.off = skill.off.clone().or_else(by_plugin);
    }
    all
}

/// The prefix for an added folder: its path from `cwd` if it is inside, or else the shortest unique end of its path.
fn prefix(folder: &str, all_added: &[String], cwd: &str) -> String {
    let is_shared = |way: &String| {
        all_added.iter().any(|other| other != folder && path::forward_slashes(other).ends_with(&format!("/{way}")))
    };
    if path::contains(cwd, folder) {
        return path::relative(cwd, folder);
    }
    let mut ways = path::ancestors(folder).skip(1).map(|above| path::relative(above, folder));
    ways.find(|way| !is_shared(way)).unwrap_or_default()
}

/// Adds the prefix `way` to each skill of an added folder whose name is already in use.
fn rename_taken(added: &mut [Candidate], earlier: &[Candidate], way: &str) {
    let taken: FxHashSet<_> = earlier.iter().filter(|skill| skill.off.is_none()).map(|skill| &skill.name).collect();
    for skill in added.iter_mut().filter(|skill| taken.contains(&skill.name)) {
        skill.note_columns = NOTE_COLUMNS + 2 * way.width() + skill.name.width();
        skill.name = format!("{way}:{}", skill.name);
    }
}

pub fn candidate(file: String, name: String, root: &Root, is_command: bool) -> Candidate {
    Candidate {
        file,
        name,
        scope: root.scope,
        is_command,
        off: root.off.clone(),
        note_columns: 0,
        plugin: None,
        summary: None,
    }
}

pub fn skills(root: &Root, loader: &mut Loader) -> Vec<Candidate> {
    let mut found = Vec::new();
    if loader.probe(&root.folder, FileKind::Skill) != Kind::Folder {
        return found;
    }
    for child in loader.list(&root.folder).iter() {
        let folder = path::join(&root.folder, &child.name);
        if loader.follow(&folder, child, FileKind::Skill) != Kind::Folder {
            note_loose_file(&folder, child, root, loader);
            continue;
        }
        let file = path::join(&folder, NAME);
        match loader.probe(&file, FileKind::Skill) {
            Kind::File if child.name == "synced" => {
                let skip = Skip::new(Cause::Dropped, "the folder name `synced` is reserved", "Rename the folder.");
                loader.skip(&file, FileKind::Skill, root.scope, skip);
            }
            Kind::File | Kind::Special => found.push(candidate(file, child.name.clone(), root, false)),
            Kind::Missing if child.name != "synced" && !loader.disk.exists(&path::resolve(&folder, MANIFEST)) => {
                note_misplaced(&folder, root, loader)
            }
            Kind::Missing | Kind::Folder | Kind::Outside => {}
        }
    }
    found
}

fn note_loose_file(file: &str, child: &Child, root: &Root, loader: &mut Loader) {
    if let Some(name) = child.name.strip_suffix(".md").filter(|name| !name.eq_ignore_ascii_case("README")) {
        let name = if child.name == NAME { "NAME" } else { name };
        let skip =
            Skip::new(Cause::Misplaced, "a skill needs a folder of its own", format!("Move it to {name}/{NAME}."));
        // A file without frontmatter may be shared notes for the skills beside it.
        let is_alone = || {
            let siblings = loader.disk.list(&root.folder).unwrap_or_default();
            !dropped::is_documentation(file) && siblings.iter().all(|sibling| sibling.node == Node::File)
        };
        let is_lost = dropped::looks_like_skill(loader, file) || is_alone();
        loader.skip(
            file,
            FileKind::Skill,
            root.scope,
            Skip { is_lost, ..skip.belonging_at(near_miss::skill_path(file)) },
        );
    }
}

fn note_misplaced(folder: &str, root: &Root, loader: &mut Loader) {
    near_miss::wrong_case(loader, folder, &[NAME], FileKind::Skill, root.scope);
    let fix = format!("Move or link the skill's folder directly into {}.", loader.show(&root.folder));
    let skip = Skip::new(Cause::Misplaced, "claude-code looks for skills only one folder deep", fix);
    let is_plugin = loader.disk.exists(&path::join(folder, ".claude-plugin"));
    let is_set_aside = path::name(folder).starts_with(['.', '_']) || path::name(folder).contains("archive");
    let skip = Skip { is_lost: !is_plugin && !is_set_aside, ..skip };
    for page in loader.paths_in(folder).iter().filter(|page| skip.is_lost && page.ends_with(".md")) {
        if !path::name(page).eq_ignore_ascii_case(NAME) && dropped::looks_like_skill(loader, page) {
            let fix = format!("Give it a folder of its own in {}, and name it {NAME}.", loader.show(&root.folder));
            let skip =
                Skip::new(Cause::Misplaced, format!("claude-code reads a skill only from a file named {NAME}"), fix);
            loader.skip(page, FileKind::Skill, root.scope, skip.lost());
        }
    }
    near_miss::skills_meant_for(&root.folder, loader, folder, root.scope, &skip);
}

fn commands(root: &Root, loader: &mut Loader) -> Vec<Candidate> {
    let mut files = scan::files_below(loader, &root.folder, FileKind::Skill);
    files.retain(|file| file.ends_with(".md"));
    let skills = files.iter().rev().filter(|file| path::name(file).eq_ignore_ascii_case(NAME));
    let skills: FxHashMap<&str, &String> = skills.map(|file| (path::parent(file), file)).collect();
    let mut found = Vec::new();
    for file in &files {
        let named_after = match skills.get(path::parent(file)) {
            None => file.strip_suffix(".md").unwrap_or(file),
            Some(skill) if *skill == file => path::parent(file),
            Some(skill) => {
                let reason = format!(
                    "{} makes this whole folder one skill, so the other files in it are not commands",
                    loader.show(skill)
                );
                let skip =
                    Skip::new(Cause::Misplaced, reason, "If it is meant as a command, move it out of that folder.");
                loader.skip(file, FileKind::Skill, root.scope, skip);
                continue;
            }
        };
        let way = path::relative(&root.folder, named_after);
        let name = if way.is_empty() { path::name(named_after).to_owned() } else { way.replace('/', ":") };
        found.push(candidate(file.clone(), name, root, true));
    }
    found
}
