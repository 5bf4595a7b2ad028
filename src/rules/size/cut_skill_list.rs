use crate::model::{Cause, FileKind, Finding, Location, Severity, Stack};
use crate::phrase;
use crate::rules::rule::{Check, Context, LOADING, Rule};

pub static RULE: Rule = Rule {
    id: "cut-skill-list",
    severity: Severity::Warning,
    jobs: LOADING,
    summary: "The skill list is larger than the agent allows",
    why: "The agent silently shortens descriptions or leaves skills out. The model cannot choose a skill that it \
          does not know about.",
    example: &["- invoices: Makes and sends invoices", "- refunds   <- no room for its description"],
    fix: "Shorten the descriptions, list fewer skills, or raise the budget.",
    check: Check::Stack(check),
};

/// Reports one finding for the whole list, because no single skill is the cause.
fn check(stack: &Stack, _: &Context) -> Vec<Finding> {
    let (mut places, mut explanation, mut left_out) = (Vec::new(), None, 0);
    for entry in stack.files.iter().filter(|entry| entry.kind == FileKind::Skill) {
        let (label, reason, fix) = match (&entry.skip, entry.cut()) {
            (Some(skip), _) if skip.cause == Cause::OverBudget => ("left out", &skip.reason, &skip.fix),
            (None, Some(cut)) => ("shortened", &cut.reason, &cut.fix),
            _ => continue,
        };
        left_out += usize::from(entry.skip.is_some());
        places.push(Location::file(&entry.path).labelled(label));
        explanation.get_or_insert((reason, fix));
    }
    let Some((reason, fix)) = explanation else { return Vec::new() };
    let losses = [(left_out, "left out"), (places.len() - left_out, "shortened")];
    let losses = losses.iter().filter(|(count, _)| *count > 0);
    let losses: Vec<_> = losses.map(|(count, fate)| format!("{} {fate}", phrase::count(*count, "skill"))).collect();
    vec![RULE.finding(places, format!("{}: {reason}", losses.join(" and "))).with_fix(fix)]
}
