use crate::model::{Decider, Finding, Location, Severity, Stack};
use crate::rules::rule::{Check, Context, Job, Rule};

pub static RULE: Rule = Rule {
    id: "inherited-trust",
    severity: Severity::Note,
    jobs: &[Job::Audit],
    summary: "The agent trusts the clone without asking you",
    why: "Trusting a folder can also trust everything below it, including later clones. A default in your settings \
          can do the same. Some agents never ask for trust.",
    example: &["~/code             <- trusted last year", "~/code/new-clone   <- trusted too"],
    fix: "Revoke trust for this folder.",
    check: Check::Stack(check),
};

fn check(stack: &Stack, context: &Context) -> Vec<Finding> {
    let (trust, profile) = (&stack.trust, context.profile);
    let (place, message) = match (trust.decided_by, &trust.place) {
        _ if !trust.trusted => return Vec::new(),
        (Decider::NoTrustStep, _) => (Location::file(&context.repo.root), trust.reason.clone()),
        (_, Some(place)) => {
            (place.clone(), format!("{} would not ask: trust comes from {}", profile.name, trust.reason))
        }
        (_, None) => return Vec::new(),
    };
    vec![RULE.finding(vec![place], message).with_fix(profile.advice.revoke_trust)]
}
