//! Finds files that a user may expect Claude Code to load, but that are in places where it never looks.

use super::instructions::SHARED;
use super::layout;
use super::profile::PROFILE;
use super::setup::ClaudeCode;
use crate::harness::Loader;
use crate::harness::near_miss::{self, Wanted};
use crate::model::{Cause, FileKind, Homes, Purpose, Scope, Skip};
use crate::platform::path;
use crate::source::Kind;

pub fn find(claude: &ClaudeCode, loader: &mut Loader) {
    for folder in loader.folders_in_repository() {
        let wanted = Wanted::in_folder(loader, &PROFILE, folder);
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
    // A skill in another agent's folder may still load through a link.
    let disk = loader.disk;
    let loaded: Vec<_> =
        loader.stack.usable_skills().map(|(entry, _)| (disk.real(&entry.path), entry.path.clone())).collect();
    let loaded: rustc_hash::FxHashMap<_, _> = loaded.into_iter().collect();
    let mut files = std::mem::take(&mut loader.stack.files);
    for entry in files.iter_mut().filter(|entry| matches!(entry.cause(), Some(Cause::OtherAgent | Cause::Misplaced))) {
        if let Some(link) = loaded.get(&disk.real(&entry.path)) {
            entry.skip = Some(loader.reached_twice(link));
        }
    }
    loader.stack.files = files;
}

fn unread(file: &str, scope: Scope, wanted: &Wanted, loader: &mut Loader) {
    let reason = "claude-code does not read a file with this name in this folder";
    let fix = format!("Put its rules in {}, or import it there.", wanted.rules);
    loader.skip_if_file(file, FileKind::Context, scope, &Skip::new(Cause::Unsupported, reason, fix));
}

fn shared_skills(folder: &str, scope: Scope, wanted: &Wanted, loader: &mut Loader) {
    let (name, fix) = (Homes::SHARED.skills, format!("Link or copy the skill's folder into {}.", wanted.skills));
    let skip = Skip::new(Cause::Misplaced, format!("claude-code does not look in {name}"), fix);
    near_miss::skills_below(loader, &path::resolve(folder, name), scope, &skip);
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
