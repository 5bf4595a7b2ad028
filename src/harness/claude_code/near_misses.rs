//! Finds files that a user may expect Claude Code to load, but that are in places where it never looks.

use super::instructions::SHARED;
use super::layout::{self, FOLDER};
use super::setup::ClaudeCode;
use crate::harness::Loader;
use crate::harness::near_miss::{self, Wanted};
use crate::model::{Cause, FileKind, Purpose, Scope, Skip};
use crate::platform::path;
use crate::source::Kind;

pub fn find(claude: &ClaudeCode, loader: &mut Loader) {
    for folder in loader.folders_in_repository() {
        let skills = loader.show(&layout::inside(folder, "skills"));
        let wanted = Wanted { harness: "claude-code", rules: loader.show(&path::join(folder, SHARED)), skills };
        near_miss::wrong_case(loader, folder, &["AGENTS.md"], FileKind::Context, Scope::Project);
        unread(&path::join(folder, "AGENTS.override.md"), Scope::Project, &wanted, loader);
        shared_skills(folder, Scope::Project, &wanted, loader);
        settings_above(folder, loader);
        near_miss::other_agents_in_project(loader, folder, &wanted);
    }
    if let Some(user) = claude.user(loader) {
        let [rules, skills] = [SHARED, "skills"].map(|name| loader.show(&path::join(&user.config, name)));
        let wanted = Wanted { harness: "claude-code", rules, skills };
        unread(&path::join(&user.config, "AGENTS.md"), Scope::Global, &wanted, loader);
        shared_skills(&user.home, Scope::Global, &wanted, loader);
        near_miss::other_agents_at_home(loader, &user.home, &wanted);
    }
    // The shared search also reports Claude Code's own files, and files that load through a link. Correct both.
    let disk = loader.disk;
    let loaded: Vec<_> =
        loader.stack.usable_skills().map(|(entry, _)| (disk.real(&entry.path), entry.path.clone())).collect();
    let loaded: rustc_hash::FxHashMap<_, _> = loaded.into_iter().collect();
    let mut files = std::mem::take(&mut loader.stack.files);
    files.retain(|entry| entry.cause() != Some(Cause::OtherAgent) || !is_own(&entry.path));
    for entry in files.iter_mut().filter(|entry| matches!(entry.cause(), Some(Cause::OtherAgent | Cause::Misplaced))) {
        if let Some(link) = loaded.get(&disk.real(&entry.path)) {
            entry.skip = Some(super::instructions::pass::reached_twice(link, loader));
        }
    }
    loader.stack.files = files;
}

fn is_own(file: &str) -> bool {
    path::name(file) == "CLAUDE.local.md" || path::ancestors(file).take(6).any(|folder| path::name(folder) == FOLDER)
}

fn unread(file: &str, scope: Scope, wanted: &Wanted, loader: &mut Loader) {
    if loader.disk.kind(file) == Kind::File {
        let reason = "claude-code does not read a file with this name in this folder";
        let skip =
            Skip::new(Cause::Unsupported, reason, format!("Put its rules in {}, or import it there.", wanted.rules));
        loader.skip(file, FileKind::Context, scope, skip);
    }
}

fn shared_skills(folder: &str, scope: Scope, wanted: &Wanted, loader: &mut Loader) {
    for name in [".agents/skills", ".pi/skills"] {
        let fix = format!("Link or copy the skill's folder into {}.", wanted.skills);
        let skip = Skip::new(Cause::Misplaced, format!("claude-code does not look in {name}"), fix);
        near_miss::skills_below(loader, &path::resolve(folder, name), scope, &skip);
    }
}

fn settings_above(folder: &str, loader: &mut Loader) {
    let file = layout::inside(folder, "settings.json");
    let is_read = loader.stack.reads.consulted.contains(&(file.clone(), Purpose::Settings));
    if folder != loader.cwd && !is_read && loader.disk.kind(&file) == Kind::File {
        let reason = "claude-code reads this file, with its hooks and permissions, only in the folder where it starts";
        let fix = format!("Start claude in {}, or pass the file with --settings.", loader.disk.repo.show_whole(folder));
        loader.skip(&file, FileKind::Settings, Scope::Project, Skip::new(Cause::Misplaced, reason, fix));
    }
}

pub fn why_not(loader: &Loader, file: &str) -> Skip {
    let way = path::relative(loader.cwd, file).replace(' ', "\\ ");
    let reason = "claude-code reads only CLAUDE.md, .claude/CLAUDE.md, CLAUDE.local.md, rules, skills, commands and their \
         imports";
    Skip::new(
        Cause::NotInPrompt,
        reason,
        format!("Add the line `@{way}` to the CLAUDE.md in the folder where claude starts."),
    )
}
