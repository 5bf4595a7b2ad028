use rustc_hash::FxHashMap;

use crate::model::{Cause, Entry, Finding, Location, MisreadingKind, Severity, Skill, Stack};
use crate::phrase;
use crate::rules::reported::{misreadings, skipped_for};
use crate::rules::rule::{Check, Context, LOADING, Rule};

pub static RULE: Rule = Rule {
    id: "skill-collision",
    severity: Severity::Warning,
    jobs: LOADING,
    summary: "Skills share a name",
    why: "A name can refer to only one skill, so the others are dropped or cannot be called. It is only a note if no \
          content is lost.",
    example: &["skills/review/SKILL.md:      name: review", "skills/review-old/SKILL.md:  name: review   <- dropped"],
    fix: "Give each skill a unique `name`, or remove the duplicates.",
    check: Check::Stack(check),
};

fn check(stack: &Stack, context: &Context) -> Vec<Finding> {
    let mut losers = FxHashMap::<&str, Vec<&Entry>>::default();
    for (entry, skip) in skipped_for(stack, Cause::Collision) {
        losers.entry(skip.decided_by.as_ref().map_or("", |winner| &winner.path)).or_default().push(entry);
    }
    let text = |entry: &'_ Entry| entry.document.as_ref().map(|document| document.lf_text().replace('\r', ""));
    let collision = |(winner, skill): (&Entry, &Skill)| {
        let losers = losers.get(winner.path.as_str())?;
        let are_copies = losers.iter().all(|loser| text(loser) == text(winner));
        let lost = losers.iter().map(|loser| Location::file(&loser.path).labelled("dropped"));
        let places = lost.chain([Location::file(&winner.path).labelled("wins")]).collect();
        let others = phrase::count(losers.len(), if are_copies { "identical skill" } else { "other skill" });
        let message = format!("{} takes the name `{}` from {others}", context.repo.show(&winner.path), skill.name);
        Some(RULE.finding(places, message).note_if(are_copies))
    };
    let both_listed = misreadings(&RULE, MisreadingKind::SharedSkillName, stack);
    stack
        .usable_skills()
        .filter_map(collision)
        .chain(both_listed.into_iter().map(|finding| finding.at_level(Severity::Note)))
        .collect()
}
