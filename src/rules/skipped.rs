//! Rules for files that a harness passes over, where the reason that it gives is the finding.

use rustc_hash::FxHashMap;

use super::{Check, Context, Finding, Job, LOADING, Rule, Severity, misreadings, shadowed_file};
use crate::harness::{Cause, Entry, FileKind, Loadout, MisreadingKind, Skip};
use crate::model::Location;
use crate::phrase;

pub static REPLACED_APPEND: Rule = Rule {
    id: "replaced-append",
    severity: Severity::Warning,
    jobs: &[Job::Inspect],
    summary: "An APPEND_SYSTEM.md is replaced, not added to",
    why: "pi appends one file. A trusted project's, or any --append-system-prompt, takes the place of your global one.",
    fix: "Copy its text into the file that wins, or pass both with --append-system-prompt.",
    check: Check::Stack(replaced_append),
};

pub static WRONG_CASE: Rule = Rule {
    id: "wrong-case",
    severity: Severity::Warning,
    jobs: LOADING,
    summary: "A file's name has the wrong letter case",
    why: "`agents.md` loads on most Windows and macOS disks and not on Linux; `skill.md` is no SKILL.md anywhere.",
    fix: "Rename it, with `git mv` so that git sees the change.",
    check: Check::Stack(|stack, context| plain(&WRONG_CASE, Cause::WrongCase, stack, context)),
};

pub static UNSUPPORTED_FILE: Rule = Rule {
    id: "unsupported-file",
    severity: Severity::Note,
    jobs: &[Job::Inspect],
    summary: "An instruction file that tiny-agent never reads",
    why: "tiny-agent reads one AGENTS.md: none from a parent folder, no override and no CLAUDE.md.",
    fix: "Put the rules that you need into the AGENTS.md of the folder where it starts.",
    check: Check::Stack(|stack, context| plain(&UNSUPPORTED_FILE, Cause::Unsupported, stack, context)),
};

pub static DROPPED_SKILL: Rule = Rule {
    id: "dropped-skill",
    severity: Severity::Warning,
    jobs: LOADING,
    summary: "pi drops a skill file",
    why: "A skill needs valid YAML frontmatter at the very start of a UTF-8 file, with a description that is text.",
    fix: "Mend the line that is shown; quoting the value is usually enough.",
    check: Check::Stack(|stack, context| plain(&DROPPED_SKILL, Cause::Dropped, stack, context)),
};

pub static IGNORED_SKILL: Rule = Rule {
    id: "ignored-skill",
    severity: Severity::Note,
    jobs: LOADING,
    summary: "An ignore file hides a skill",
    why: "pi obeys .gitignore, .ignore and .fdignore inside a skills folder, and does not say what they hid.",
    fix: "Remove the line, or move it to .git/info/exclude.",
    check: Check::Stack(|stack, context| plain(&IGNORED_SKILL, Cause::Ignored, stack, context)),
};

pub static SKILL_COLLISION: Rule = Rule {
    id: "skill-collision",
    severity: Severity::Warning,
    jobs: LOADING,
    summary: "Skills share a name",
    why: "pi keeps the first skill of a name and drops the others. tiny-agent lists them all, but its command reaches \
          only the first. It is a note when nothing is lost.",
    fix: "Give each its own `name`, or remove the spare ones.",
    check: Check::Stack(collisions),
};

fn skipped_for(stack: &Loadout, cause: Cause) -> impl Iterator<Item = (&Entry, &Skip)> {
    stack.files.iter().filter_map(move |entry| Some((entry, entry.skip.as_ref().filter(|skip| skip.cause == cause)?)))
}

fn finding(rule: &'static Rule, entry: &Entry, skip: &Skip, context: &Context) -> Finding {
    let places = match &skip.decided_by {
        Some(place) if place.path == entry.path => vec![place.clone()],
        other => [Location::file(&entry.path)]
            .into_iter()
            .chain(other.clone().map(|place| place.labelled("the cause")))
            .collect(),
    };
    Finding::new(rule, places, format!("{} is not loaded: {}", context.repo.show(&entry.path), skip.reason))
        .with_fix(&skip.fix)
}

fn plain(rule: &'static Rule, cause: Cause, stack: &Loadout, context: &Context) -> Vec<Finding> {
    skipped_for(stack, cause).map(|(entry, skip)| finding(rule, entry, skip, context)).collect()
}

fn replaced_append(stack: &Loadout, context: &Context) -> Vec<Finding> {
    let kept: Vec<_> = stack.appended.iter().map(|(_, document)| &**document).collect();
    let loses_text = |entry: &Entry| {
        entry.document.as_ref().is_some_and(|lost| shadowed_file::lines_not_in(lost, &kept).next().is_some())
    };
    let replaced =
        skipped_for(stack, Cause::Replaced).filter(|(entry, _)| entry.kind == FileKind::Append && loses_text(entry));
    // An empty value is how one asks pi for no appended text.
    replaced.map(|(entry, skip)| finding(&REPLACED_APPEND, entry, skip, context).note_if(kept.is_empty())).collect()
}

fn collisions(stack: &Loadout, context: &Context) -> Vec<Finding> {
    let mut losers = FxHashMap::<&str, Vec<&Entry>>::default();
    for (entry, skip) in skipped_for(stack, Cause::Collision) {
        losers.entry(skip.decided_by.as_ref().map_or("", |winner| &winner.path)).or_default().push(entry);
    }
    let text = |entry: &'_ Entry| entry.document.as_ref().map(|document| document.text.replace('\r', ""));
    let collision = |(winner, skill): (&Entry, &crate::harness::Skill)| {
        let losers = losers.get(winner.path.as_str())?;
        let are_copies = losers.iter().all(|loser| text(loser) == text(winner));
        let lost = losers.iter().map(|loser| Location::file(&loser.path).labelled("dropped"));
        let places = lost.chain([Location::file(&winner.path).labelled("wins")]).collect();
        let others = phrase::count(losers.len(), if are_copies { "identical skill" } else { "other skill" });
        let message = format!("{} takes the name `{}` from {others}", context.repo.show(&winner.path), skill.name);
        Some(Finding::new(&SKILL_COLLISION, places, message).note_if(are_copies))
    };
    let both_listed = misreadings::of_kind(&SKILL_COLLISION, MisreadingKind::SharedSkillName, stack);
    stack
        .usable_skills()
        .filter_map(collision)
        .chain(both_listed.into_iter().map(|finding| finding.at_level(Severity::Note)))
        .collect()
}
