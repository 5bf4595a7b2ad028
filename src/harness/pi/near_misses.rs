//! Finds files that a user may expect pi to load, but that are in places where it never looks.

use super::profile::PROFILE;
use super::setup::Pi;
use super::version::Feature;
use super::{context, resources};
use crate::harness::Loader;
use crate::harness::near_miss::{self, Wanted};
use crate::model::{Cause, FileKind, Scope, Skip};
use crate::platform::path;
use crate::source::Kind;

pub const CONFIG_FILES: [(&str, FileKind); 4] = [
    ("SYSTEM.md", FileKind::System),
    ("APPEND_SYSTEM.md", FileKind::Append),
    ("settings.json", FileKind::Settings),
    ("mcp.json", FileKind::Settings),
];

pub fn find(pi: &Pi, loader: &mut Loader) {
    let project = pi.project_dir(loader.cwd);
    for folder in loader.folders_in_repository() {
        in_project_folder(pi, loader, folder);
    }
    for folder in
        path::ancestors(loader.cwd).skip(1).filter(|folder| pi.home().is_none_or(|home| !path::equal(home, folder)))
    {
        let reason =
            format!("pi reads {} only in the folder where it starts, not in a parent folder", pi.install.config_folder);
        let fix =
            format!("Start pi in {}, or move it into {}.", loader.disk.repo.show_whole(folder), loader.show(&project));
        config_folder(loader, &pi.project_dir(folder), Scope::Project, &Skip::new(Cause::Misplaced, reason, fix));
    }
    if let Some(top) = resources::git_root(loader) {
        let fix = "Move it into ~/.agents/skills, or into the repository's .agents/skills.";
        let skip = Skip::new(Cause::Misplaced, "pi does not look for .agents/skills above the git root", fix);
        for root in path::ancestors(top).skip(1).map(|folder| path::join(folder, ".agents/skills")) {
            if pi.shared_skills().is_none_or(|own| !path::equal(&own, &root)) {
                near_miss::skills_below(loader, &root, Scope::Project, &skip);
            }
        }
    }
    if let (Some(home), Some(agent_dir)) = (pi.home(), pi.agent_dir(loader.cwd)) {
        at_home(pi, loader, home, &agent_dir);
    }
}

fn in_project_folder(pi: &Pi, loader: &mut Loader, folder: &str) {
    let wanted = Wanted::in_folder(loader, &PROFILE, folder);
    let config = pi.project_dir(folder);
    let fix = format!("Put its rules in {}.", wanted.rules);
    let beside = Skip::new(Cause::Misplaced, "pi does not look for instructions in that folder", fix);
    for holder in [config.clone(), path::join(folder, ".agents")] {
        context_files(loader, &holder, Scope::Project, &beside);
    }
    loader.skip_if_file(&path::join(folder, "AGENTS.local.md"), FileKind::Other, Scope::Project, &unknown_name());
    let fix = format!("Move it into {}.", loader.show(&config));
    let outside = Skip::new(
        Cause::Misplaced,
        format!("in a project, pi reads this file only if it is directly in {}", pi.install.config_folder),
        fix,
    );
    for (name, kind) in &CONFIG_FILES[..2] {
        loader.skip_if_file(&path::join(folder, name), *kind, Scope::Project, &outside);
    }
    let nested = path::join(&config, "agent");
    if pi.agent_dir(loader.cwd).is_none_or(|agent_dir| !path::equal(&agent_dir, &nested)) {
        config_folder(loader, &nested, Scope::Project, &outside.belonging_at(config));
    }
    near_miss::other_agents_in_project(loader, folder, &wanted);
}

fn at_home(pi: &Pi, loader: &mut Loader, home: &str, agent_dir: &str) {
    let shown = loader.disk.repo.show_whole(agent_dir);
    let skip = Skip::new(
        Cause::Misplaced,
        format!("pi reads global files only from {shown}"),
        format!("Move it into {shown}."),
    );
    let unused = [Some(pi.project_dir(home)), pi.default_agent_dir()];
    for folder in unused.into_iter().flatten().filter(|folder| !path::equal(folder, agent_dir)) {
        context_files(loader, &folder, Scope::Global, &skip);
        if !path::equal(&folder, &pi.project_dir(loader.cwd)) {
            // With another global folder set, the default one may still be in use elsewhere.
            let belongs_at = (folder == pi.project_dir(home)).then(|| agent_dir.to_owned());
            config_folder(loader, &folder, Scope::Global, &Skip { belongs_at, ..skip.clone() });
        }
    }
    let wanted = Wanted { rules: format!("{shown}/AGENTS.md"), ..Wanted::in_folder(loader, &PROFILE, home) };
    near_miss::other_agents_at_home(loader, home, &wanted);
}

fn context_files(loader: &mut Loader, folder: &str, scope: Scope, skip: &Skip) {
    for name in ["AGENTS.md", "CLAUDE.md"] {
        loader.skip_if_file(&path::join(folder, name), FileKind::Context, scope, skip);
    }
}

/// Records the config files and skills in a misplaced config folder. `skip.belongs_at` is the right folder, if that is
/// clear. It is used only for skills, because a fix never moves the other files.
fn config_folder(loader: &mut Loader, folder: &str, scope: Scope, skip: &Skip) {
    if loader.disk.kind(folder) == Kind::Folder {
        let for_files = Skip { belongs_at: None, ..skip.clone() };
        for (name, kind) in CONFIG_FILES {
            loader.skip_if_file(&path::join(folder, name), kind, scope, &for_files);
        }
        // This relies on every fix ending with the name of the destination folder.
        let for_skills = Skip { fix: format!("{}/skills.", skip.fix.trim_end_matches('.')), ..skip.clone() };
        let skills = path::join(folder, "skills");
        match &skip.belongs_at {
            Some(right) => {
                near_miss::skills_meant_for(&path::join(right, "skills"), loader, &skills, scope, &for_skills)
            }
            None => near_miss::skills_below(loader, &skills, scope, &for_skills),
        }
    }
}

fn unknown_name() -> Skip {
    let fix = "Put its text in an AGENTS.md, or pass it with --append-system-prompt.";
    Skip::new(Cause::NotInPrompt, "pi does not load a file with this name into the prompt", fix)
}

pub fn why_not(pi: &Pi, loader: &Loader, file: &str) -> Skip {
    let (name, folder) = (path::name(file), path::parent(file));
    let is_named = |names: &[&str]| names.iter().any(|known| known.eq_ignore_ascii_case(name));

    if is_named(&context::NAMES) && path::contains(folder, loader.cwd) {
        Skip::new(Cause::WrongCase, "its name has the wrong letter case for pi", "Rename it to AGENTS.md.")
    } else if is_named(&context::NAMES) {
        let cause = if path::contains(loader.cwd, folder) { Cause::BelowFolder } else { Cause::Misplaced };
        let fix = format!("Start pi in {}.", loader.disk.repo.show_whole(folder));
        Skip::new(cause, "pi reads instructions only from the folder where it starts and those above it", fix)
    } else if is_named(&["SKILL.md"]) {
        let fix = "Move its folder into .agents/skills, or pass it with --skill.";
        Skip::new(Cause::Misplaced, "it is not in a folder that pi searches for skills", fix)
    } else if is_named(&["SYSTEM.md", "APPEND_SYSTEM.md"]) {
        let project = loader.show(&pi.project_dir(loader.cwd));
        Skip::new(
            Cause::Misplaced,
            format!("pi reads it only in {project} and in the global folder"),
            format!("Move it into {project}."),
        )
    } else if is_named(&[".mcp.json", "mcp.json"]) {
        why_not_servers(pi, loader, file)
    } else {
        why_not_resource(pi, loader, file).unwrap_or_else(|| if is_prose(name) { unknown_name() } else { not_prose() })
    }
}

/// Whether the file holds prose. We suggest copying only prose into AGENTS.md, because other files may contain secrets.
fn is_prose(name: &str) -> bool {
    let name = name.to_lowercase();
    [".md", ".mdc", ".mdx", ".markdown", ".txt", ".rst", "rules"].iter().any(|ending| name.ends_with(ending))
}

fn not_prose() -> Skip {
    Skip::new(
        Cause::NotInPrompt,
        "it is not an instruction file, so the model sees it only by opening it",
        "Nothing to do.",
    )
}

fn why_not_servers(pi: &Pi, loader: &Loader, file: &str) -> Skip {
    let own = path::join(&pi.project_dir(loader.cwd), "mcp.json");
    let global = pi.agent_dir(loader.cwd).map(|folder| path::join(&folder, "mcp.json"));
    if !pi.has(Feature::BuiltInExtensions) {
        let fix = format!("Use pi {} or later, or an extension that reads it.", Feature::BuiltInExtensions.since());
        return Skip::new(Cause::NotInPrompt, "this version of pi has no built-in MCP support", fix);
    }
    if path::equal(file, &own) && !loader.stack.trust.trusted {
        return Skip::new(Cause::Untrusted, "the project is not trusted", "Pass --approve.");
    }
    if path::equal(file, &own) || global.is_some_and(|global| path::equal(file, &global)) {
        let fix = "Run without --no-mcp and --no-extensions, and remove any `-builtin:mcp` from the settings.";
        return Skip::new(Cause::SwitchedOff, "MCP is disabled", fix);
    }
    let own = loader.show(&own);
    let reason = format!("pi reads a project's MCP servers from {own}; only an extension would read this file");
    Skip::new(Cause::NotInPrompt, reason, format!("To use its servers, copy their entries to {own}."))
}

/// Explains a file in the `extensions`, `prompts` or `themes` folder of a project or of the global folder.
fn why_not_resource(pi: &Pi, loader: &Loader, file: &str) -> Option<Skip> {
    let is_global = |config: &str| pi.agent_dir(loader.cwd).is_some_and(|agent_dir| path::equal(&agent_dir, config));
    let is_config = |config: &str| is_global(config) || path::name(config) == pi.install.config_folder;
    let shelf = path::ancestors(file).find(|shelf| {
        matches!(path::name(shelf), "extensions" | "prompts" | "themes") && is_config(path::parent(shelf))
    })?;
    let config = path::parent(shelf);
    Some(match path::name(shelf) {
        _ if !is_global(config) && !path::equal(config, &pi.project_dir(loader.cwd)) => {
            let reason = format!("pi reads {} only in the folder where it starts", pi.install.config_folder);
            Skip::new(
                Cause::Misplaced,
                reason,
                format!("Start pi in {}.", loader.disk.repo.show_whole(path::parent(config))),
            )
        }
        _ if !is_global(config) && !loader.stack.trust.trusted => {
            Skip::new(Cause::Untrusted, "the project is not trusted", "Pass --approve.")
        }
        "extensions" if pi.flags.no_extensions => Skip::by_flag("--no-extensions"),
        "extensions" => {
            let reason = "pi does not load it as an extension: it is not an entry point, or a pattern or ignore file \
                 disables it";
            Skip::new(Cause::NotInPrompt, reason, "List it under `extensions` in the settings.")
        }
        "prompts" => Skip::template(),
        _ => Skip::new(Cause::NotInPrompt, "it is a theme, which the model never sees", "Nothing to do."),
    })
}
