use crate::model::{Entry, Facts, FileKind, Finding, Location, Scope, Severity, Stack};
use crate::rules::rule::{Check, Context, EVERYWHERE, Job, Rule};

pub static RULE: Rule = Rule {
    id: "link-leaves-repo",
    severity: Severity::Error,
    jobs: EVERYWHERE,
    summary: "A symlink points outside the repository",
    why: "The agent follows the link, so a cloned repository can send any of your files to the model's provider. It \
          is an error in `audit`, and a warning in `check` or for a skill's folder. A link into `.git` also counts.",
    example: &["AGENTS.md -> ../../.ssh/id_ed25519"],
    fix: "Remove the link, or replace it with a real file.",
    check: Check::Stack(check),
};

fn check(stack: &Stack, context: &Context) -> Vec<Finding> {
    let is_followed = |entry: &&Entry| context.job != Job::Inspect || (entry.skip.is_none() && context.repo.is_project);
    let finding = |entry: &Entry| {
        let escape = entry.escape.as_ref()?;
        let (link, target) = (context.repo.show(&escape.link), &escape.target);
        let message = match entry.kind {
            // Leave out the target's path, because it differs between machines.
            _ if context.job == Job::Check => format!(
                "{link} is a link out of the repository's files, so it is not checked and may differ on other \
                 machines"
            ),
            FileKind::Context => format!(
                "{link} is a link to {target}, outside the repository's files; the target is sent to the model even \
                 if the folder is not trusted"
            ),
            _ => {
                format!("{link} is a link to {target}, outside the repository's files, and an agent may use the target")
            }
        };
        let mut places = vec![Location::file(&escape.link), Location::file(&entry.path)];
        places.dedup();
        // Authors often leave a link to a skill's folder on their own machine. It can reach only a skill.
        let is_skill_folder = entry.kind == FileKind::Skill && !escape.link.to_ascii_lowercase().ends_with(".md");
        let is_error = (context.job == Job::Audit && !is_skill_folder)
            || (context.job == Job::Inspect && entry.kind == FileKind::Context);
        let severity = if is_error { Severity::Error } else { Severity::Warning };
        Some(RULE.finding(places, message).at_level(severity).with_facts(Facts::Link))
    };
    stack.files.iter().filter(|entry| entry.scope == Scope::Project).filter(is_followed).filter_map(finding).collect()
}
