//! Rules for trust that is missing, or that was never given to this folder.

use super::{Check, Context, Finding, Job, Rule, Severity};
use crate::harness::{Cause, Decider, Loadout};
use crate::model::Location;
use crate::phrase;

pub static TRUST_GAP: Rule = Rule {
    id: "trust-gap",
    severity: Severity::Note,
    jobs: &[Job::Inspect],
    summary: "Project files are left out for want of trust",
    why: "A headless pi cannot ask, so it drops the project's settings, prompts, skills and extensions without a word.",
    fix: "Pass --approve, or start pi here and trust the folder. `pi-inspect audit` shows what that allows.",
    check: Check::Stack(trust_gap),
};

pub static INHERITED_TRUST: Rule = Rule {
    id: "inherited-trust",
    severity: Severity::Note,
    jobs: &[Job::Audit],
    summary: "The clone is trusted without a question",
    why: "Trust in a folder covers everything below it, clones made later included. So does `defaultProjectTrust`. \
          tiny-agent has no trust step at all.",
    fix: "Store `false` for this folder in trust.json, or start pi with --no-approve.",
    check: Check::Stack(inherited),
};

fn trust_gap(stack: &Loadout, context: &Context) -> Vec<Finding> {
    let withheld: Vec<_> = stack.files.iter().filter(|entry| entry.cause() == Some(Cause::Untrusted)).collect();
    let Some(skip) = withheld.first().and_then(|entry| entry.skip.as_ref()) else { return Vec::new() };
    let names: Vec<_> = withheld.iter().map(|entry| context.repo.show(&entry.path)).collect();
    let places = withheld.iter().map(|entry| Location::file(&entry.path)).chain(skip.decided_by.clone()).collect();
    let message = format!("the project is not trusted, which leaves out {}", phrase::some_of(&names, 3));
    vec![Finding::new(&TRUST_GAP, places, message).with_fix(&skip.fix)]
}

fn inherited(stack: &Loadout, context: &Context) -> Vec<Finding> {
    let (trust, name) = (&stack.trust, context.profile.name);
    match (trust.decided_by, &trust.place) {
        (Decider::NoTrustStep, _) if trust.trusted => {
            let finding = Finding::new(&INHERITED_TRUST, vec![Location::file(&context.repo.root)], &trust.reason);
            vec![finding.with_fix(format!("Read its files before you start {name} here."))]
        }
        (_, Some(place)) if trust.trusted => {
            vec![Finding::new(
                &INHERITED_TRUST,
                vec![place.clone()],
                format!("{name} would not ask: trust comes from {}", trust.reason),
            )]
        }
        _ => Vec::new(),
    }
}
