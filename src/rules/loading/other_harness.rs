use crate::model::{Finding, Location, Severity};
use crate::platform::path;
use crate::rules::rule::{Check, EVERYWHERE, Rule};

pub static RULE: Rule = Rule {
    id: "other-harness",
    severity: Severity::Note,
    jobs: EVERYWHERE,
    summary: "The folder is set up for another agent, and none was chosen",
    why: "The answer is for the default agent, and the two load different files. It is not given for the agents that \
          teammates commonly use beside the default one.",
    example: &["pi-inspect prompt . --harness NAME"],
    fix: "Choose the agent with --harness.",
    check: Check::Command,
};

pub fn finding(folder: &str, other: &str, answered: &str) -> Finding {
    let message = format!("this folder has {}, but the answer is for {answered}", path::name(folder));
    let fix = format!("Pass --harness {other} to see what that is told, or --harness {answered} to drop this note.");
    RULE.finding(vec![Location::file(folder)], message).with_fix(fix)
}
