//! Formats the rules' descriptions for `explain` and for `docs/rules.md`.

use owo_colors::{OwoColorize, Style};

use super::terminal::Screen;
use crate::rules::{self, Job, Rule};

fn commands(rule: &Rule) -> String {
    let names = |job: &Job| match job {
        Job::Inspect => "prompt, files, budget",
        Job::Audit => "audit",
        Job::Check => "check",
    };
    rule.jobs.iter().map(names).collect::<Vec<_>>().join(", ")
}

pub fn one(rule: &Rule) -> String {
    let mut screen = Screen::new();
    screen.wrapped("", &format!("{}: {}", rule.id, rule.summary), Style::new().bold());
    screen.field("Level", &format!("{}, in {}", rule.severity.name(), commands(rule)));
    screen.field("Why", rule.why);
    for (index, line) in rule.example.iter().enumerate() {
        screen.field(if index == 0 { "Example" } else { "" }, line);
    }
    screen.field("Fix", rule.fix);
    screen.finish()
}

pub fn list() -> String {
    let mut screen = Screen::new();
    for rule in rules::all() {
        screen.hanging(&format!("{:<21}", rule.id).bold().to_string(), 21, rule.summary, Style::new());
    }
    screen.finish()
}

pub fn markdown() -> String {
    let mut page = "# Rules\n\n`pi-inspect explain RULE` prints one of these, and `pi-inspect explain --markdown` writes this page.\n".to_owned();
    for rule in rules::all() {
        let Rule { id, summary, why, fix, .. } = rule;
        page += &format!(
            "\n## {id}\n\n{summary}. *{}; in {}.*\n\n{why}\n\n```text\n{}\n```\n\n**Fix:** {fix}\n",
            rule.severity.name(),
            commands(rule),
            rule.example.join("\n")
        );
    }
    page
}
