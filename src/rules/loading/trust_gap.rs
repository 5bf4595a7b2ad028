use crate::model::{Cause, Facts, Finding, Location, Severity, Stack};
use crate::phrase;
use crate::rules::rule::{Check, Context, Job, Rule};

pub static RULE: Rule = Rule {
    id: "trust-gap",
    severity: Severity::Note,
    jobs: &[Job::Inspect],
    summary: "Project files are not loaded because the project is not trusted",
    why: "A non-interactive agent cannot ask for trust. It silently skips the project's settings and the resources \
          that they add.",
    example: &[".agents/skills/release/SKILL.md   <- listed on your machine, not in CI"],
    fix: "Trust the folder. Run `pi-inspect audit` first to see what that allows.",
    check: Check::Stack(check),
};

fn check(stack: &Stack, context: &Context) -> Vec<Finding> {
    let withheld: Vec<_> = stack.files.iter().filter(|entry| entry.cause() == Some(Cause::Untrusted)).collect();
    let Some(skip) = withheld.first().and_then(|entry| entry.skip.as_ref()) else { return Vec::new() };
    let names: Vec<_> = withheld.iter().map(|entry| context.repo.show(&entry.path)).collect();
    let places = withheld.iter().map(|entry| Location::file(&entry.path)).chain(skip.decided_by.clone()).collect();
    let message = format!("the project is not trusted, which leaves out {}", phrase::some_of(&names, 3));
    vec![RULE.finding(places, message).with_fix(&skip.fix).with_facts(Facts::Withheld)]
}
