//! Rules that report a problem with a skill.

use rustc_hash::FxHashMap;

use super::shadowed_file;
use crate::model::{Cause, Entry, FileKind, Finding, Location, MisreadingKind, Severity, Skill, Stack};
use crate::phrase;
use crate::platform::path;
use crate::rules::reported::{misreadings, not_loaded, skipped_for};
use crate::rules::rule::{Check, Context, LOADING, Rule};

pub static DROPPED_SKILL: Rule = Rule {
    id: "dropped-skill",
    severity: Severity::Warning,
    jobs: LOADING,
    summary: "The agent drops a skill file",
    why: "A skill file must be UTF-8 and must start with valid YAML frontmatter whose `description` is a string.",
    example: &["description: Use when: asked     <- not YAML", "description: \"Use when: asked\""],
    fix: "Fix the line shown. Quoting the value is usually enough.",
    check: Check::Stack(dropped_skill),
};

fn dropped_skill(stack: &Stack, context: &Context) -> Vec<Finding> {
    let dropped = skipped_for(stack, Cause::Dropped).filter(|(entry, _)| entry.kind == FileKind::Skill);
    let mut findings: Vec<_> = dropped.map(|(entry, skip)| not_loaded(&DROPPED_SKILL, entry, skip, context)).collect();
    findings.extend(misreadings(&DROPPED_SKILL, MisreadingKind::UnusableSkill, stack));
    findings
}

pub static IGNORED_SKILL: Rule = Rule {
    id: "ignored-skill",
    severity: Severity::Note,
    jobs: LOADING,
    summary: "An ignore file hides a skill",
    why: "The agent applies ignore files inside a skills folder, and does not report the skills that they exclude.",
    example: &["skills/.gitignore:  draft-*   <- hides skills/draft-notes/SKILL.md"],
    fix: "Remove the line, or move it to .git/info/exclude.",
    check: Check::Skipped(Cause::Ignored),
};

pub static CUT_DESCRIPTION: Rule = Rule {
    id: "cut-description",
    severity: Severity::Warning,
    jobs: LOADING,
    summary: "A skill's description is cut short by ` #`",
    why: "In YAML, a space followed by `#` starts a comment. The model never sees the rest of the line, and the \
          agent shows no warning.",
    example: &["description: Fix issue #12 and others   <- ends after \"issue\""],
    fix: "Put the description in double quotes.",
    check: Check::Misreading(MisreadingKind::CutDescription),
};

pub static MISREAD_FRONTMATTER: Rule = Rule {
    id: "misread-frontmatter",
    severity: Severity::Warning,
    jobs: LOADING,
    summary: "A skill loads, but the agent misreads its frontmatter",
    why: "Agents parse frontmatter differently. One may read a boolean as a string, or read only the first line of a \
          field.",
    example: &["disable-model-invocation: \"true\"   <- a string, so the skill stays listed"],
    fix: "Write `true` without quotes, keep each field on one line, and save with LF and no byte order mark.",
    check: Check::Misreading(MisreadingKind::MisreadFrontmatter),
};

pub static SKILL_LIMITS: Rule = Rule {
    id: "skill-limits",
    severity: Severity::Note,
    jobs: LOADING,
    summary: "A skill's name or description breaks the usual limits",
    why: "This agent loads the skill but prints a warning at each start. Other agents may reject it.",
    example: &["name: Release_Notes   <- write release-notes"],
    fix: "Use at most 64 lower-case letters, digits and single hyphens in a name, and at most 1,024 characters in a \
          description.",
    check: Check::Misreading(MisreadingKind::SkillLimit),
};

pub static UNOPENABLE_SKILLS: Rule = Rule {
    id: "unopenable-skills",
    severity: Severity::Note,
    jobs: LOADING,
    summary: "Skills are listed, but the tool that reads them is disabled",
    why: "The list costs tokens on every request, and the model cannot use it. This is not reported for agents that \
          leave out the list in that case.",
    example: &["tools: bash, edit   <- no tool reads a SKILL.md"],
    fix: "Enable the tool that reads files.",
    check: Check::Misreading(MisreadingKind::UnopenableSkills),
};

pub static SKILL_COLLISION: Rule = Rule {
    id: "skill-collision",
    severity: Severity::Warning,
    jobs: LOADING,
    summary: "Skills share a name",
    why: "A name can refer to only one skill, so the others are dropped or cannot be called. It is only a note if the \
          dropped skill is a copy or a near copy, or only points to the one that wins.",
    example: &["skills/review/SKILL.md:      name: review", "skills/review-old/SKILL.md:  name: review   <- dropped"],
    fix: "Give each skill a unique `name`, or remove the duplicates.",
    check: Check::Stack(skill_collision),
};

/// A file that cites the winner within this many bytes of its start is a wrapper for it.
const WRAPPER_BYTES: usize = 800;

/// Whether the loser only points at the winner, or is the same project's variant of it for another agent.
fn adds_little(loser: &Entry, winner: &Entry) -> bool {
    let Some((lost, kept)) = loser.document.as_ref().zip(winner.document.as_ref()) else { return false };
    let name = path::name(path::parent(&winner.path)).to_lowercase();
    let opening = lost.text[..lost.text.floor_char_boundary(WRAPPER_BYTES)].to_lowercase();
    // The order of the name and the word "skill" depends on the language.
    let names_it =
        |line: &str| line.contains(&format!("`{name}`")) && (line.contains("skill") || line.contains("技能"));
    let is_wrapper = opening.contains(&format!("{name}/skill.md")) || opening.lines().any(names_it);
    loser.scope == winner.scope && (is_wrapper || shadowed_file::is_near_copy(lost, kept))
}

fn skill_collision(stack: &Stack, context: &Context) -> Vec<Finding> {
    let mut losers = FxHashMap::<&str, Vec<&Entry>>::default();
    for (entry, skip) in skipped_for(stack, Cause::Collision) {
        losers.entry(skip.decided_by.as_ref().map_or("", |winner| &winner.path)).or_default().push(entry);
    }
    let text = |entry: &'_ Entry| entry.document.as_ref().map(|document| document.lf_text().replace('\r', ""));
    let collision = |(winner, skill): (&Entry, &Skill)| {
        let losers = losers.get(winner.path.as_str())?;
        let are_copies = losers.iter().all(|loser| text(loser) == text(winner));
        let is_harmless = are_copies || losers.iter().all(|loser| adds_little(loser, winner));
        let lost = losers.iter().map(|loser| Location::file(&loser.path).labelled("dropped"));
        let places = lost.chain([Location::file(&winner.path).labelled("wins")]).collect();
        let others = phrase::count(losers.len(), if are_copies { "identical skill" } else { "other skill" });
        let message = format!("{} takes the name `{}` from {others}", context.repo.show(&winner.path), skill.name);
        Some(SKILL_COLLISION.finding(places, message).note_if(is_harmless))
    };
    let both_listed = misreadings(&SKILL_COLLISION, MisreadingKind::SharedSkillName, stack);
    stack
        .usable_skills()
        .filter_map(collision)
        .chain(both_listed.into_iter().map(|finding| finding.at_level(Severity::Note)))
        .collect()
}
