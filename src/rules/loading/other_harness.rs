use crate::model::{Finding, Location, Severity};
use crate::platform::path;
use crate::rules::rule::{Check, EVERYWHERE, Rule};

pub static RULE: Rule = Rule {
    id: "other-harness",
    severity: Severity::Note,
    jobs: EVERYWHERE,
    summary: "The folder is set up for another agent, and `--harness` was not given",
    why: "The report is for the default agent, which loads different files. This note is not shown for agents that \
          teams commonly use together with the default one.",
    example: &["pi-inspect prompt . --harness NAME"],
    fix: "Choose the agent with --harness.",
    check: Check::Command,
};

pub fn finding(folder: &str, other: &str, answered: &str) -> Finding {
    let message = format!("this folder has {}, but this report is for {answered}", path::name(folder));
    let fix = format!("Pass --harness {other} to inspect that agent, or --harness {answered} to hide this note.");
    RULE.finding(vec![Location::file(folder)], message).with_fix(fix)
}
