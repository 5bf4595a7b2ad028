//! Rules for what a harness noticed that it reads otherwise than its author meant. The harness words each finding.

use super::{Check, EVERYWHERE, Finding, LOADING, Rule, Severity};
use crate::harness::{Loadout, MisreadingKind};

pub static CUT_DESCRIPTION: Rule = Rule {
    id: "cut-description",
    severity: Severity::Warning,
    jobs: LOADING,
    summary: "A skill's description is cut short by ` #`",
    why: "In YAML a space and a `#` start a comment. The model never sees the rest of the line, and pi does not say so.",
    fix: "Put the description in double quotes.",
    check: Check::Misreading(MisreadingKind::CutDescription),
};

pub static MISREAD_FRONTMATTER: Rule = Rule {
    id: "misread-frontmatter",
    severity: Severity::Warning,
    jobs: LOADING,
    summary: "A skill loads, but its frontmatter is not read as it was meant",
    why: "To pi, `yes` and `\"true\"` are text, so they do not make a skill manual-only. tiny-agent reads one line for \
          each field, and no field at all after a byte order mark or with CRLF line ends.",
    fix: "Write `true` without quotes. For tiny-agent, keep each field on one line and save with LF and no BOM.",
    check: Check::Misreading(MisreadingKind::MisreadFrontmatter),
};

pub static SKILL_LIMITS: Rule = Rule {
    id: "skill-limits",
    severity: Severity::Note,
    jobs: LOADING,
    summary: "A skill's name or description is beyond pi's limits",
    why: "pi loads the skill and warns at each start. Other agents may refuse it.",
    fix: "Keep a name to 64 lower-case letters, digits and single hyphens, and a description to 1,024 characters.",
    check: Check::Misreading(MisreadingKind::SkillLimit),
};

pub static UNOPENABLE_SKILLS: Rule = Rule {
    id: "unopenable-skills",
    severity: Severity::Note,
    jobs: LOADING,
    summary: "Skills are listed though the tool that opens them is off",
    why: "tiny-agent lists its skills whatever the tools are, so the list costs tokens that the model may not be able to use.",
    fix: "Add `read` to --plugin.",
    check: Check::Misreading(MisreadingKind::UnopenableSkills),
};

pub static UNMATCHED_PATTERN: Rule = Rule {
    id: "unmatched-pattern",
    severity: Severity::Warning,
    jobs: LOADING,
    summary: "A pattern or path for skills or packages matches nothing",
    why: "pi passes over it in silence. `-` and `+` take exact paths, only `!` takes names and globs, and no glob finds \
          files by itself. It is a note where there is no skill to switch off.",
    fix: "Correct or remove the entry.",
    check: Check::Stack(|stack, _| {
        let idle = of_kind(&UNMATCHED_PATTERN, MisreadingKind::IdlePattern, stack).into_iter();
        let unmatched = of_kind(&UNMATCHED_PATTERN, MisreadingKind::UnmatchedPattern, stack).into_iter();
        unmatched.chain(idle.map(|finding| finding.at_level(Severity::Note))).collect()
    }),
};

pub static BROKEN_SETTINGS: Rule = Rule {
    id: "broken-settings",
    severity: Severity::Warning,
    jobs: EVERYWHERE,
    summary: "pi cannot parse a settings file, or misreads a value in it",
    why: "One comment or trailing comma makes pi drop every setting in the file.",
    fix: "Save it as one strict JSON object in UTF-8.",
    check: Check::Misreading(MisreadingKind::BrokenSettings),
};

pub static PATH_AS_TEXT: Rule = Rule {
    id: "path-as-text",
    severity: Severity::Warning,
    jobs: LOADING,
    summary: "A path became the prompt's text",
    why: "When --system-prompt or --append-system-prompt names no readable file, pi sends the string itself, and still \
          leaves out the SYSTEM.md or APPEND_SYSTEM.md that it would have found.",
    fix: "Correct the path, and put no `@` before it.",
    check: Check::Misreading(MisreadingKind::PathAsText),
};

pub static OTHER_HARNESS: Rule = Rule {
    id: "other-harness",
    severity: Severity::Note,
    jobs: EVERYWHERE,
    summary: "The folder is set up for tiny-agent, and no harness was chosen",
    why: "pi is the default, and the two load different files.",
    fix: "Pass --harness tiny-agent to see what that is told, or --harness pi to drop this note.",
    check: Check::Command,
};

pub fn of_kind(rule: &'static Rule, kind: MisreadingKind, stack: &Loadout) -> Vec<Finding> {
    let misreadings = stack.misreadings.iter().filter(|misreading| misreading.kind == kind);
    misreadings
        .map(|misreading| Finding::new(rule, misreading.places.clone(), &misreading.message).with_fix(&misreading.fix))
        .collect()
}
