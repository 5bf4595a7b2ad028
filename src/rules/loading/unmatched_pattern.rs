use crate::model::{Finding, MisreadingKind, Severity, Stack};
use crate::rules::reported::misreadings;
use crate::rules::rule::{Check, Context, LOADING, Rule};

pub static RULE: Rule = Rule {
    id: "unmatched-pattern",
    severity: Severity::Warning,
    jobs: LOADING,
    summary: "A pattern or path in the settings matches nothing, or has no effect on what it matches",
    why: "The agent silently ignores the entry, so nothing is added or disabled. It is only a note if there is \
          nothing to disable.",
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
