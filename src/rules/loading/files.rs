//! Rules that report a problem with a file, a path or a setting. Each agent's harness detects the problem.

use crate::model::{Cause, MisreadingKind, Severity};
use crate::rules::rule::{Check, EVERYWHERE, Job, LOADING, Rule};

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
    check: Check::Misreading(MisreadingKind::LostImport),
};

pub static WRONG_CASE: Rule = Rule {
    id: "wrong-case",
    severity: Severity::Warning,
    jobs: LOADING,
    summary: "A file's name has the wrong letter case",
    why: "`agents.md` loads on most Windows and macOS disks, but not on Linux. `skill.md` is never accepted as \
          `SKILL.md`.",
    example: &["git mv agents.md AGENTS.md"],
    fix: "Rename the file with `git mv`, so that git records the change.",
    check: Check::Skipped(Cause::WrongCase),
};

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
    why: "A single comment or trailing comma can make the agent ignore every setting in the file.",
    example: &["{ \"skills\": [\"docs/skills\"], }   <- JSON allows no trailing comma"],
    fix: "Fix the line shown, and save the file as UTF-8.",
    check: Check::Misreading(MisreadingKind::BrokenSettings),
};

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
