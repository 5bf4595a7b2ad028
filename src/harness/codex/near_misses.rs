//! Finds files that a user may expect Codex to load, but that are in places where it never looks.

use super::instructions::{self, FALLBACKS, OVERRIDE, USUAL};
use super::profile::PROFILE;
use super::project::Project;
use super::root;
use super::setup::{CONFIG, FOLDER, Setup};
use crate::harness::Loader;
use crate::harness::near_miss::{self, Wanted};
use crate::model::{Cause, FileKind, Homes, Location, MisreadingKind, Scope, Skip};
use crate::phrase;
use crate::platform::path;
use crate::source::Kind;

const SKILLS: &str = Homes::SHARED.skills;

pub fn find(setup: &Setup, loader: &mut Loader, project: &Project) {
    let root = project.chain.folders[0];
    above_the_root(loader, project);
    let wanted = Wanted::in_folder(loader, &PROFILE, root);
    for folder in &project.chain.folders {
        claude_file(loader, folder);
        near_miss::other_agents_in_project(loader, folder, &wanted);
    }
    if let (Some(home), Some(codex_home)) = (setup.home(), &project.codex_home) {
        let (rules, skills) = (loader.show(&path::join(codex_home, USUAL)), format!("~/{SKILLS}"));
        let unused = path::join(home, FOLDER);
        if loader.disk.real(&unused) != loader.disk.real(codex_home) {
            let reason = format!("CODEX_HOME is {}, so codex does not look in ~/{FOLDER}", loader.show(codex_home));
            let skip = Skip::new(Cause::Misplaced, reason, "Move it into that folder, or unset CODEX_HOME.");
            for name in [USUAL, CONFIG] {
                loader.skip_if_file(&path::join(&unused, name), FileKind::Other, Scope::Global, &skip);
            }
            near_miss::skills_below(loader, &path::join(&unused, "skills"), Scope::Global, &skip);
        }
        near_miss::other_agents_at_home(loader, home, &Wanted { harness: "codex", rules, skills });
    }
}

fn claude_file(loader: &mut Loader, folder: &str) {
    let (file, usual) = (path::join(folder, "CLAUDE.md"), path::join(folder, USUAL));
    if loader.disk.kind(&file) != Kind::File || loader.stack.entry(&file).is_some() {
        return;
    }
    let Some(document) = loader.peek(&file) else { return };
    let reason = "codex does not read CLAUDE.md";
    let skip = match loader.disk.read(&usual) {
        // One file copies, links to or mentions the other, so the author already knows that there are two.
        Ok(own) if own.text == document.text || document.text.contains(USUAL) || own.text.contains("CLAUDE.md") => {
            Skip::new(Cause::OtherAgent, reason, "Keep the rules for both agents in AGENTS.md.")
        }
        Ok(_) => Skip::new(Cause::Unsupported, reason, "Move the rules that are for both agents into AGENTS.md."),
        Err(_) => {
            let fix = format!(
                "Rename it to AGENTS.md, or put `{FALLBACKS} = [\"CLAUDE.md\"]` at the top of ~/.codex/config.toml."
            );
            Skip::new(Cause::Unsupported, reason, fix)
        }
    };
    loader.add(loader.entry(&file, FileKind::Context, Scope::Project).holding(Some(document)).skipped(skip));
}

fn above_the_root(loader: &mut Loader, project: &Project) {
    let (disk, root) = (loader.disk, project.chain.folders[0]);
    let marker = project.chain.marker.as_deref();
    let stray = marker.filter(|marker| root::is_hollow_git(disk, marker));
    let (reason, fix) = match (marker.map(|marker| disk.repo.show_whole(marker)), stray) {
        (None, _) => (
            "no root marker such as .git was found, so codex reads only the folder where it starts".to_owned(),
            "Run `git init` at the project's root, or start codex in that folder.".to_owned(),
        ),
        (Some(marker), stray) => (
            format!("it is above the project's root, which is the folder that contains {marker}"),
            match stray {
                Some(_) => format!("Remove {marker}, which is not a git repository."),
                // A submodule, or a repository inside another.
                None if path::ancestors(root).skip(1).any(|above| disk.exists(&path::join(above, ".git"))) => {
                    "To load the outer repository's files too, put an empty file such as .codex-root in its root, and \
                     `project_root_markers = [\".codex-root\"]` in ~/.codex/config.toml. Your other projects then \
                     need that file too."
                        .to_owned()
                }
                None => format!("Copy or link it into {}.", disk.repo.show_whole(root)),
            },
        ),
    };
    let skip = Skip::new(Cause::Misplaced, reason, fix).by(marker.map(Location::file));
    // A `.git` that is not a repository hides the real root. Report only the files that would load without that `.git`.
    let true_root = stray.and_then(|_| root::for_config(disk, &project.config, loader.cwd).marker);
    let (names, mut lost) = (instructions::names(&project.config), Vec::new());
    for folder in path::ancestors(root).skip(1) {
        let mut files = names.iter().map(|name| path::join(folder, name));
        let mut missed = Vec::from_iter(files.find(|file| disk.kind(file) == Kind::File));
        missed.extend(near_miss::find_skills(loader, &path::join(folder, SKILLS)));
        missed.retain(|file| loader.stack.entry(file).is_none());
        for file in &missed {
            let kind = if path::name(file) == "SKILL.md" { FileKind::Skill } else { FileKind::Context };
            let is_meant = kind == FileKind::Context && marker.is_none();
            let cause = if is_meant { Cause::Unsupported } else { skip.cause };
            loader.skip(file, kind, Scope::Project, Skip { cause, ..skip.clone() });
        }
        if true_root.as_ref().is_some_and(|marker| path::contains(path::parent(marker), folder)) {
            lost.extend(missed);
        }
    }
    if let Some(stray) = stray.filter(|_| !lost.is_empty()) {
        let names: Vec<_> = lost.iter().map(|file| disk.repo.show_whole(file)).collect();
        let marker = disk.repo.show_whole(stray);
        let message = format!(
            "codex treats {marker} as the marker of the project's root, so it does not load {}",
            phrase::some_of(&names, 3)
        );
        let lost = lost.iter().map(|file| Location::file(file).labelled("lost"));
        let places = [Location::file(stray)].into_iter().chain(lost).collect();
        loader.misreading(MisreadingKind::FalseRoot, places, message, &skip.fix);
    }
}

pub fn why_not(loader: &Loader, file: &str) -> Skip {
    let (name, folder) = (path::name(file), path::parent(file));
    if [OVERRIDE, USUAL].contains(&name) {
        let reason = "it is not in a folder between the project's root and the folder where codex starts";
        return Skip::new(Cause::NotInPrompt, reason, format!("Start codex in {}.", loader.show(folder)));
    }
    if name == "SKILL.md" {
        let reason = "it is not in a folder that codex searches for skills when it starts here";
        return Skip::new(Cause::Misplaced, reason, format!("Move or link its folder into {SKILLS}."));
    }
    let reason = format!("codex reads only {OVERRIDE}, {USUAL}, the names in `{FALLBACKS}`, and skills");
    Skip::new(Cause::NotInPrompt, reason, "Put its text in AGENTS.md, or say there when the model should read it.")
}
