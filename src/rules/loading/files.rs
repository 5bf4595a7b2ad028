//! Rules that report a problem with a file, a path or a setting.

use super::{dropped, shadowed_file};
use crate::model::{Cause, Document, Entry, FileKind, Finding, Location, MisreadingKind, Scope, Severity, Stack};
use crate::platform::path;
use crate::rules::reported::{misreadings, not_loaded, skipped, skipped_for};
use crate::rules::rule::{Check, Context, EVERYWHERE, Job, LOADING, Rule};

pub static BROKEN_SYMLINK: Rule = Rule {
    id: "broken-symlink",
    severity: Severity::Warning,
    jobs: LOADING,
    summary: "A symlink to an instruction file or a skill is broken, or was checked out as a text file",
    why: "The model does not get the instructions or the skill, and the agent shows no warning. By default, Git on \
          Windows checks out a symlink as a small text file.",
    example: &[
        "AGENTS.md -> CLAUDE.md   <- CLAUDE.md has moved",
        "AGENTS.md:  CLAUDE.md    <- the model gets only this file name",
    ],
    fix: "Point the link at the file's new location, or replace the link with the file.",
    check: Check::Misreading(MisreadingKind::BrokenLink),
};

pub static FALSE_ROOT: Rule = Rule {
    id: "false-root",
    severity: Severity::Warning,
    jobs: &[Job::Inspect],
    summary: "The agent treats a subfolder as the project root",
    why: "The agent stops looking for instructions and skills at the nearest root marker, such as `.git`. A leftover \
          marker in a subfolder hides the files above it.",
    example: &["AGENTS.md   <- not sent when the agent starts in api", "api/.git/   <- left behind, and empty"],
    fix: "Remove the leftover root marker.",
    check: Check::Misreading(MisreadingKind::FalseRoot),
};

pub static LOST_IMPORT: Rule = Rule {
    id: "lost-import",
    severity: Severity::Warning,
    jobs: LOADING,
    summary: "The agent does not load an `@path` import",
    why: "This agent expands imports, but it skips a file that is missing, is nested too deeply, has an unsupported \
          type, or is outside the folder where the agent starts.",
    example: &["@docs/style.mdx   <- this file type is not imported"],
    fix: "Correct the path, or paste the file's text here.",
    check: Check::Stack(lost_import),
};

fn lost_import(stack: &Stack, _: &Context) -> Vec<Finding> {
    let mut findings = misreadings(&LOST_IMPORT, MisreadingKind::LostImport, stack);
    let unapproved = misreadings(&LOST_IMPORT, MisreadingKind::UnapprovedImport, stack);
    findings.extend(unapproved.into_iter().map(|finding| finding.at_level(Severity::Note)));
    findings
}

pub static WRONG_CASE: Rule = Rule {
    id: "wrong-case",
    severity: Severity::Warning,
    jobs: LOADING,
    summary: "A file's name has the wrong letter case",
    why: "`agents.md` loads on most Windows and macOS disks, but not on Linux. `skill.md` is never accepted as \
          `SKILL.md`. It is only a note if the instructions mention the file with its folder.",
    example: &["git mv agents.md AGENTS.md"],
    fix: "Rename the file with `git mv`, so that git records the change.",
    check: Check::Stack(wrong_case),
};

fn wrong_case(stack: &Stack, context: &Context) -> Vec<Finding> {
    let mut findings = skipped(&WRONG_CASE, Cause::WrongCase, stack, context);
    for finding in findings.iter_mut().filter(|finding| dropped::is_mentioned(finding.path(), stack)) {
        finding.severity = Severity::Note;
    }
    findings
}

pub static UNSUPPORTED_FILE: Rule = Rule {
    id: "unsupported-file",
    severity: Severity::Note,
    jobs: &[Job::Inspect],
    summary: "An instruction file that this agent never reads",
    why: "Other agents read this file, so its author may expect this agent to read it too.",
    example: &["../AGENTS.md   <- ignored by an agent that reads only its own folder"],
    fix: "Put the rules that you need into a file that this agent reads.",
    check: Check::Skipped(Cause::Unsupported),
};

pub static BROKEN_SETTINGS: Rule = Rule {
    id: "broken-settings",
    severity: Severity::Warning,
    jobs: EVERYWHERE,
    summary: "The agent cannot parse a settings file, or misreads a value in it",
    why: "One comment, trailing comma, wrong type or broken hook can make the agent ignore every setting in the file. \
          That is an error, because its deny rules and hooks are lost too.",
    example: &["{ \"skills\": [\"docs/skills\"], }   <- JSON allows no trailing comma"],
    fix: "Fix the line shown, and save the file as UTF-8.",
    check: Check::Stack(broken_settings),
};

fn broken_settings(stack: &Stack, context: &Context) -> Vec<Finding> {
    // Only warn in an audit, where errors are reserved for signs of an attack.
    let severity = if context.job == Job::Audit { Severity::Warning } else { Severity::Error };
    let voided = misreadings(&BROKEN_SETTINGS, MisreadingKind::VoidSettings, stack);
    let mut findings = misreadings(&BROKEN_SETTINGS, MisreadingKind::BrokenSettings, stack);
    findings.extend(voided.into_iter().map(|finding| finding.at_level(severity)));
    findings
}

pub static PATH_AS_TEXT: Rule = Rule {
    id: "path-as-text",
    severity: Severity::Warning,
    jobs: LOADING,
    summary: "A file path is sent to the model instead of the file's contents",
    why: "Some flags accept either text or a file path. If the file cannot be read, the agent sends the path as \
          text. It also skips the file that it would load without the flag.",
    example: &["@notes/extra.md   <- the model gets this path, not the file"],
    fix: "Correct the path, and do not put `@` before it.",
    check: Check::Misreading(MisreadingKind::PathAsText),
};

pub static WRONG_ENCODING: Rule = Rule {
    id: "wrong-encoding",
    severity: Severity::Warning,
    jobs: EVERYWHERE,
    summary: "A file is not UTF-8",
    why: "Agents decode everything as UTF-8, so text in another encoding reaches the model garbled, and an audit \
          cannot check its wording.",
    example: &["echo \"Use pnpm.\" > AGENTS.md   <- Windows PowerShell 5 writes UTF-16"],
    fix: "Save the file as UTF-8.",
    check: Check::Text(wrong_encoding),
};

fn wrong_encoding(entry: &Entry, document: &Document, context: &Context) -> Vec<Finding> {
    // Outside an audit, `dropped-skill` has already reported the encoding.
    let is_reported = context.job != Job::Audit && entry.cause() == Some(Cause::Dropped);
    let Some(found) = document.misencoding.filter(|_| !is_reported) else { return Vec::new() };
    let message = format!("{} is {found}, so {} garbles it", context.repo.show(&entry.path), context.profile.name);
    vec![WRONG_ENCODING.finding(vec![Location::line(&entry.path, document, found.line()).unquoted()], message)]
}

pub static UNMATCHED_PATTERN: Rule = Rule {
    id: "unmatched-pattern",
    severity: Severity::Warning,
    jobs: LOADING,
    summary: "A pattern or path in the settings matches nothing, or has no effect on what it matches",
    why: "The agent silently ignores the entry, so nothing is added or disabled. It is only a note if there is \
          nothing to disable.",
    example: &["\"skills\": [\"!reveiw\"]   <- the skill is called review"],
    fix: "Correct or remove the entry.",
    check: Check::Stack(unmatched_pattern),
};

fn unmatched_pattern(stack: &Stack, _: &Context) -> Vec<Finding> {
    let mut findings = misreadings(&UNMATCHED_PATTERN, MisreadingKind::UnmatchedPattern, stack);
    let idle = misreadings(&UNMATCHED_PATTERN, MisreadingKind::IdlePattern, stack);
    findings.extend(idle.into_iter().map(|finding| finding.at_level(Severity::Note)));
    findings
}

pub static REPLACED_APPEND: Rule = Rule {
    id: "replaced-append",
    severity: Severity::Warning,
    jobs: &[Job::Inspect],
    summary: "Your global addition to the system prompt is replaced",
    why: "The agent appends text from only one source. Text from a trusted project or from a flag replaces your \
          global file.",
    example: &["your file:       Answer in Chinese.   <- never sent", "the project's:   Answer briefly."],
    fix: "Copy the text into the file that is loaded, or pass both files with the flag.",
    check: Check::Stack(replaced_append),
};

fn replaced_append(stack: &Stack, context: &Context) -> Vec<Finding> {
    let kept: Vec<_> = stack.inputs.appended.iter().map(|text| &*text.document).collect();
    let loses_text = |entry: &Entry| {
        entry.document.as_ref().is_some_and(|lost| shadowed_file::lines_not_in(lost, &kept).next().is_some())
    };
    let replaced =
        skipped_for(stack, Cause::Replaced).filter(|(entry, _)| entry.kind == FileKind::Append && loses_text(entry));
    // Passing an empty value is the intended way to turn off appended text in pi.
    replaced.map(|(entry, skip)| not_loaded(&REPLACED_APPEND, entry, skip, context).note_if(kept.is_empty())).collect()
}

pub static STRAY_PARENT_FILE: Rule = Rule {
    id: "stray-parent-file",
    severity: Severity::Note,
    jobs: &[Job::Inspect],
    summary: "A file above the repository is loaded",
    why: "The agent searches every parent folder up to the file system root. It does not stop at the git root or the \
          home folder.",
    example: &["~/code/AGENTS.md   <- sent in every project below ~/code"],
    fix: "If the file is meant for only one project, move it into that project.",
    check: Check::Stack(stray_parent_file),
};

fn stray_parent_file(stack: &Stack, context: &Context) -> Vec<Finding> {
    let repo = context.repo;
    let is_home = |folder: &str| repo.home.as_ref().is_some_and(|home| path::contains(folder, home));
    let loaded = stack.loaded_of(FileKind::Context).map(|(entry, _)| entry);
    let above = loaded.filter(|entry| entry.scope == Scope::Project && !repo.contains(&entry.path));
    // Without a git root we cannot tell where the project ends, so report only files in or above the home folder.
    let strays = above.filter(|entry| repo.is_repository || is_home(path::parent(&entry.path)));
    let finding = |file: &str| {
        let (name, folder) = (repo.show(file), repo.show(path::parent(file)));
        STRAY_PARENT_FILE.finding(
            vec![Location::file(file)],
            format!("{name} is above the repository, so it is loaded in every project below {folder}"),
        )
    };
    strays.map(|entry| finding(&entry.path)).collect()
}
