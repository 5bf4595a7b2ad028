use crate::model::{Finding, MisreadingKind, Severity, Stack};
use crate::rules::reported::misreadings;
use crate::rules::rule::{Check, Context, LOADING, Rule};

pub static RULE: Rule = Rule {
    id: "unmatched-pattern",
    severity: Severity::Warning,
    jobs: LOADING,
    summary: "A pattern or path in the settings matches nothing, or cannot reach what it matches",
    why: "The agent passes over it in silence, so what it was meant to add or switch off stays as it was. It is a \
          note where there is nothing to switch off.",
    example: &["\"skills\": [\"!reveiw\"]   <- the skill is called review"],
    fix: "Correct or remove the entry.",
    check: Check::Stack(check),
};

fn check(stack: &Stack, _: &Context) -> Vec<Finding> {
    let mut findings = misreadings(&RULE, MisreadingKind::UnmatchedPattern, stack);
    let idle = misreadings(&RULE, MisreadingKind::IdlePattern, stack);
    findings.extend(idle.into_iter().map(|finding| finding.at_level(Severity::Note)));
    findings
}
