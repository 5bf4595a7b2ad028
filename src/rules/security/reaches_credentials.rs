use crate::model::{Facts, Finding, Reach, Severity, Stack};
use crate::rules::rule::{Check, Context, Job, Rule};

pub static RULE: Rule = Rule {
    id: "reaches-credentials",
    severity: Severity::Error,
    jobs: &[Job::Audit],
    summary: "A link, an import or a setting names a credentials file",
    why: "The agent can send that file to the model's provider. A fresh clone does not have the file yet, but you \
          will create it when you set the project up.",
    example: &["Settings: @.env", "AGENTS.md -> .env"],
    fix: "Remove the link, the import or the setting.",
    check: Check::Stack(check),
};

fn check(stack: &Stack, context: &Context) -> Vec<Finding> {
    let finding = |Reach { by, place, target }: &Reach| {
        let target = context.repo.show(target);
        let message = format!("this {by} can send {target} to the model, and that file usually holds credentials");
        RULE.finding(vec![place.clone()], message).with_facts(Facts::Named(target))
    };
    stack.reads.credentials.iter().map(finding).collect()
}
