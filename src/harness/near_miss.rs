//! Finds "near misses": files that a user may expect to load, but that the agent does not read. This file has the cases
//! that all agents share: other agents' files, and names in the wrong letter case.

use itertools::Itertools;

use super::Loader;
use crate::model::{Cause, FileKind, Paths, Profile, Scope, Skip};
use crate::platform::path;
use crate::source::{Disk, Kind, Node};

/// The paths that unsupported agents read, each with the agent's name.
type Unsupported = &'static [(&'static str, &'static str)];

const PROJECT_FILES: Unsupported = &[
    ("GEMINI.md", "Gemini CLI"),
    ("QWEN.md", "Qwen Code"),
    ("AGENT.md", "Amp"),
    (".cursorrules", "Cursor"),
    (".windsurfrules", "Windsurf"),
    (".clinerules", "Cline"),
    (".github/copilot-instructions.md", "GitHub Copilot"),
    (".junie/guidelines.md", "Junie"),
];

const RULE_FOLDERS: Unsupported = &[
    (".cursor/rules", "Cursor"),
    (".windsurf/rules", "Windsurf"),
    (".clinerules", "Cline"),
    (".github/instructions", "GitHub Copilot"),
    (".kiro/steering", "Kiro"),
];

const HOME_FILES: Unsupported = &[
    (".agents/AGENTS.md", "other agents"),
    (".gemini/GEMINI.md", "Gemini CLI"),
    (".config/opencode/AGENTS.md", "OpenCode"),
    (".config/AGENTS.md", "Amp"),
];

const SKILL_FOLDERS: Unsupported = &[
    (".cursor/skills", "Cursor"),
    (".github/skills", "GitHub Copilot"),
    (".gemini/skills", "Gemini CLI"),
    (".opencode/skills", "OpenCode"),
];

/// The folders into which agents install packages and plugins.
const INSTALL_FOLDERS: [&str; 8] = [
    "/node_modules/",
    "/.pi/git/",
    "/.pi/npm/",
    "/.pi/agent/git/",
    "/.pi/agent/npm/",
    "/.claude/plugins/",
    "/.codex/plugins/cache/",
    "/skills/.system/",
];

/// Whether an update of a package would overwrite this file.
pub fn is_installed(file: &str) -> bool {
    let file = path::forward_slashes(file);
    INSTALL_FOLDERS.iter().any(|folder| file.contains(folder))
}

/// How many levels below a folder are searched for misplaced skills.
const SKILL_DEPTH: usize = 3;

/// Where this agent expects rules and skills, for the fix that says where to move another agent's files.
pub struct Wanted<'a> {
    pub harness: &'a str,
    pub rules: String,
    pub skills: String,
}

impl Wanted<'_> {
    pub fn in_folder(loader: &Loader, profile: &Profile, folder: &str) -> Self {
        let [rules, skills] =
            [profile.paths.homes.rules, profile.paths.homes.skills].map(|name| loader.show(&path::join(folder, name)));
        Self { harness: profile.name, rules, skills }
    }
}

/// Every other agent's paths of one kind below `folder`, each with that agent's name.
fn paths_of_others(
    loader: &Loader,
    folder: &str,
    kind: fn(&Paths) -> &[&str],
    unsupported: Unsupported,
) -> Vec<(String, &'static str)> {
    let supported =
        loader.other_agents.iter().flat_map(|other| kind(&other.paths).iter().map(|name| (*name, other.title)));
    supported.chain(unsupported.iter().copied()).map(|(name, owner)| (path::join(folder, name), owner)).collect()
}

pub fn other_agents_in_project(loader: &mut Loader, folder: &str, wanted: &Wanted) {
    let mut files = paths_of_others(loader, folder, |paths| paths.rule_files, PROJECT_FILES);
    for (rules, owner) in paths_of_others(loader, folder, |paths| paths.rule_folders, RULE_FOLDERS) {
        let children = loader.browse(&rules);
        files.extend(children.iter().map(|child| (path::join(&rules, &child.name), owner)));
    }
    other_agents(loader, folder, files, Scope::Project, wanted);
}

/// The instructions in a folder that are for unsupported agents, as pairs of the agent's name and the path.
pub fn files_of_other_agents(disk: &Disk, folder: &str) -> Vec<(&'static str, String)> {
    let names = PROJECT_FILES.iter().chain(RULE_FOLDERS).chain(SKILL_FOLDERS).unique();
    let files = names.map(|(name, owner)| (*owner, path::resolve(folder, name)));
    files.filter(|(_, file)| disk.exists(file)).collect()
}

pub fn other_agents_at_home(loader: &mut Loader, home: &str, wanted: &Wanted) {
    let files = paths_of_others(loader, home, |paths| paths.home_files, HOME_FILES);
    other_agents(loader, home, files, Scope::Global, wanted);
}

fn other_agents(loader: &mut Loader, folder: &str, files: Vec<(String, &str)>, scope: Scope, wanted: &Wanted) {
    let reason = |owner: &str| format!("it is for {owner}; {} does not look there", wanted.harness);
    for (file, owner) in files {
        let skip = Skip::new(Cause::OtherAgent, reason(owner), format!("Put its rules in {}.", wanted.rules));
        loader.skip_if_file(&file, FileKind::Other, scope, &skip);
    }
    for (skills, owner) in paths_of_others(loader, folder, |paths| paths.skill_folders, SKILL_FOLDERS) {
        let fix = format!("Move or copy the skill's folder into {}.", wanted.skills);
        skills_below(loader, &skills, scope, &Skip::new(Cause::OtherAgent, reason(owner), fix));
    }
}

/// Records each `SKILL.md` in or below a folder that the harness does not scan.
pub fn skills_below(loader: &mut Loader, folder: &str, scope: Scope, skip: &Skip) {
    let files = find_skills(loader, folder);
    if files.is_empty() {
        return;
    }
    let name = |file: &str| path::name(path::parent(file)).to_owned();
    let usable = loader.stack.usable_skills().filter(|(entry, _)| entry.scope == scope);
    let taken: rustc_hash::FxHashMap<_, _> = usable.map(|(entry, _)| (name(&entry.path), entry.path.clone())).collect();
    for file in files {
        let mut skip = skip.clone();
        // Do not suggest moving or copying the skill if a loaded skill already has a folder with this name.
        if let Some(twin) =
            taken.get(&name(&file)).filter(|_| matches!(skip.cause, Cause::Misplaced | Cause::OtherAgent))
        {
            skip.fix =
                format!("{} is loaded in its place. If the two differ, copy what you need there.", loader.show(twin));
        }
        loader.skip(&file, FileKind::Skill, scope, skip);
    }
}

/// Like [`skills_below`], for skills that were plainly meant to be directly in `home`.
pub fn skills_meant_for(home: &str, loader: &mut Loader, folder: &str, scope: Scope, skip: &Skip) {
    for file in find_skills(loader, folder) {
        let right = path::join(&path::join(home, path::name(path::parent(&file))), "SKILL.md");
        loader.skip(&file, FileKind::Skill, scope, skip.clone().belonging_at(right));
    }
}

/// The right path for a skill whose file is not named `SKILL.md`. For example, `till.md` belongs at `till/SKILL.md`.
pub fn skill_path(file: &str) -> String {
    let is_misspelled = path::name(file).eq_ignore_ascii_case("SKILL.md");
    path::join(if is_misspelled { path::parent(file) } else { file.strip_suffix(".md").unwrap_or(file) }, "SKILL.md")
}

pub fn find_skills(loader: &mut Loader, folder: &str) -> Vec<String> {
    skills_within(loader, folder, SKILL_DEPTH)
}

fn skills_within(loader: &mut Loader, folder: &str, depth: usize) -> Vec<String> {
    let children = loader.browse(folder);
    if children.iter().any(|child| child.name == "SKILL.md") {
        return vec![path::join(folder, "SKILL.md")];
    }
    let entered = |name: &str| depth > 0 && name != "node_modules" && !name.starts_with('.');
    let folders =
        children.iter().filter(|child| matches!(child.node, Node::Folder | Node::Link) && entered(&child.name));
    folders.flat_map(|child| skills_within(loader, &path::join(folder, &child.name), depth - 1)).collect()
}

/// Records the files in a folder whose name differs from one of `names` only in letter case.
pub fn wrong_case(loader: &mut Loader, folder: &str, names: &[&str], kind: FileKind, scope: Scope) {
    let children = loader.disk.list(folder).unwrap_or_default();
    for child in children.iter().filter(|child| !names.contains(&child.name.as_str())) {
        let Some(right) = names.iter().find(|name| name.eq_ignore_ascii_case(&child.name)) else { continue };
        let (file, right_file) = (path::join(folder, &child.name), path::join(folder, right));
        let is_taken = children.iter().any(|other| other.name == *right);
        let disk_ignores_case = !is_taken && loader.disk.exists(&right_file);
        if disk_ignores_case || loader.disk.kind(&file) != Kind::File {
            continue;
        }
        let reason = format!("names are case-sensitive here, and the agent reads only {right}");
        let skip = if is_taken {
            Skip::new(Cause::Misplaced, reason, format!("Move its text into {right}."))
        } else if names.iter().any(|name| have_same_text(loader, &file, &path::join(folder, name))) {
            Skip::new(Cause::Misplaced, reason, "Nothing is lost: another file in this folder has the same text.")
        } else if is_documentation(loader, folder, &children) {
            Skip::new(Cause::Misplaced, reason, format!("If it is meant for the agent, rename it to {right}."))
        } else {
            Skip::new(Cause::WrongCase, reason, format!("Rename it to {right}.")).belonging_at(right_file)
        };
        loader.skip_with_text(&file, kind, scope, skip);
    }
}

fn have_same_text(loader: &Loader, left: &str, right: &str) -> bool {
    matches!((loader.disk.read(left), loader.disk.read(right)), (Ok(left), Ok(right)) if left.text == right.text)
}

/// Whether a folder contains documentation. There, `agents.md` is a page about agents, not instructions for them.
fn is_documentation(loader: &Loader, folder: &str, children: &[crate::source::Child]) -> bool {
    let is_page = |name: &str| name.ends_with(".md") && !name.starts_with(char::is_uppercase);
    let named_so = |name: &str| matches!(name, "doc" | "docs" | "documentation" | "wiki");
    let repo = &loader.disk.repo;
    repo.contains(folder)
        && folder != repo.root
        && (children.iter().filter(|child| is_page(&child.name)).count() > 1
            || repo.relative(folder).split('/').any(named_so))
}
