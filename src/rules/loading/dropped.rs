//! Rules for files and settings that were written for an agent, but that the agent ignores.

use std::cell::LazyCell;

use indexmap::IndexMap;
use rustc_hash::FxHashSet;

use crate::model::{Cause, Entry, FileKind, Finding, Location, MisreadingKind, Severity, Skip, Stack};
use crate::platform::path;
use crate::rules::reported::{misreadings, not_loaded};
use crate::rules::rule::{Check, Context, LOADING, Rule};

/// If more than this many files are dropped for the same reason, they are reported as one finding.
const MOST_APART: usize = 2;

pub static DROPPED_FILE: Rule = Rule {
    id: "dropped-file",
    severity: Severity::Warning,
    jobs: LOADING,
    summary: "The agent does not load a file that was written for it",
    why: "A subagent, a role or a prompt template has a mistake, or a file is in a place where the agent does not look. \
          The agent starts without it, usually with no message. It is only a note if the instructions mention a \
          misplaced file, or if the agent has a copy of it.",
    example: &[
        "skills/review.md     <- must be skills/review/SKILL.md",
        "agents/reviewer.md   <- has no `description`",
    ],
    fix: "Correct the line shown, or move the file to where the agent looks.",
    check: Check::Stack(dropped_file),
};

fn dropped_file(stack: &Stack, context: &Context) -> Vec<Finding> {
    let mut by_reason = IndexMap::<_, Vec<(&Entry, &Skip)>>::new();
    let trusted = stack.if_trusted.as_deref().unwrap_or(stack);
    let skills =
        LazyCell::new(|| FxHashSet::from_iter(trusted.usable_skills().map(|(entry, _)| skill_name(&entry.path))));
    for entry in &stack.files {
        let Some(skip) = entry.skip.as_ref().filter(|skip| skip.is_lost) else { continue };
        let has_copy = entry.kind == FileKind::Skill && skills.contains(skill_name(&entry.path));
        // A page with no frontmatter at all may be written to be read by its path.
        let is_page = entry.document.as_ref().is_some_and(|document| document.text.starts_with('#'));
        let is_harmless = (skip.cause != Cause::Dropped || is_page) && (has_copy || is_mentioned(&entry.path, trusted));
        by_reason.entry((&skip.reason, is_harmless)).or_default().push((entry, skip));
    }
    let mut findings = Vec::new();
    for ((reason, is_harmless), files) in by_reason {
        let single =
            |(entry, skip): &(&Entry, &Skip)| not_loaded(&DROPPED_FILE, entry, skip, context).note_if(is_harmless);
        if files.len() <= MOST_APART {
            findings.extend(files.iter().map(single));
            continue;
        }
        let locations: Vec<Location> =
            files.iter().filter_map(|file| single(file).locations.into_iter().next()).collect();
        let first = context.repo.show(&files[0].0.path);
        let message = format!("{first} and {} more files are not loaded: {reason}", files.len() - 1);
        findings.push(Finding { locations, message, ..single(&files[0]) });
    }
    findings
}

/// Whether the instructions tell the model about this file. The search is for `folder/name`, because the name alone may
/// refer to a loaded file.
pub fn is_mentioned(file: &str, stack: &Stack) -> bool {
    let mention = format!("{}/{}", path::name(path::parent(file)), path::name(file));
    stack.instructions().any(|(_, document)| document.text.contains(&mention))
}

fn skill_name(file: &str) -> &str {
    match path::name(file) {
        "SKILL.md" => path::name(path::parent(file)),
        name => name.trim_end_matches(".md"),
    }
}

pub static IGNORED_SETTING: Rule = Rule {
    id: "ignored-setting",
    severity: Severity::Warning,
    jobs: LOADING,
    summary: "The agent skips a hook, a permission rule, an MCP server or a key",
    why: "The rest of the file works, so the mistake is easy to miss. It is only a note if no protection is lost, as \
          with a rule that only lets a tool run without asking you.",
    example: &[
        "\"postToolUse\": […]         <- the event is PostToolUse",
        "\"deny\": [\"Read(./.env\"]   <- no closing parenthesis",
    ],
    fix: "Correct the entry shown, or remove it.",
    check: Check::Stack(ignored_setting),
};

fn ignored_setting(stack: &Stack, _: &Context) -> Vec<Finding> {
    let mut findings = misreadings(&IGNORED_SETTING, MisreadingKind::IgnoredSetting, stack);
    let idle = misreadings(&IGNORED_SETTING, MisreadingKind::IdleSetting, stack);
    findings.extend(idle.into_iter().map(|finding| finding.at_level(Severity::Note)));
    findings
}

pub static DEPENDENCY_SKILL: Rule = Rule {
    id: "dependency-skill",
    severity: Severity::Note,
    jobs: LOADING,
    summary: "A skill from a package's dependency is listed as your own",
    why: "This agent also searches `node_modules` below a skills folder, so it lists skills that nobody chose.",
    example: &["skills/shots/node_modules/driver/SKILL.md   <- listed in every prompt"],
    fix: "Disable the skill in the agent's settings.",
    check: Check::Misreading(MisreadingKind::DependencySkill),
};
