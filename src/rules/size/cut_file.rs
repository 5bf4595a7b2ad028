use crate::model::{Cause, Cut, Entry, Facts, FileKind, Finding, Loadout, Severity};
use crate::phrase;
use crate::rules::reported::not_loaded;
use crate::rules::rule::{Check, Context, Job, LOADING, Rule};

pub static RULE: Rule = Rule {
    id: "cut-file",
    severity: Severity::Warning,
    jobs: LOADING,
    summary: "The agent cuts an instruction file short, or has no room left for it",
    why: "It has a hard limit on size. What lies past the limit is dropped, and the model is not told which rules \
          it lacks. `check` makes it an error.",
    example: &["AGENTS.md       <- 40 KiB, of which the first 32 are sent", "api/AGENTS.md   <- not sent at all"],
    fix: "Shorten the files, or raise the limit.",
    check: Check::Stack(check),
};

fn check(stack: &Loadout, context: &Context) -> Vec<Finding> {
    let mut findings = Vec::new();
    for entry in stack.files.iter().filter(|entry| entry.kind != FileKind::Skill) {
        match (&entry.skip, entry.cut()) {
            (Some(skip), _) if skip.cause == Cause::OverBudget => {
                findings.push(not_loaded(&RULE, entry, skip, context))
            }
            (None, Some(cut)) => findings.push(cut_short(entry, cut, context)),
            _ => {}
        }
    }
    let severity = if context.job == Job::Check { Severity::Error } else { Severity::Warning };
    findings.into_iter().map(|finding| finding.at_level(severity)).collect()
}

fn cut_short(entry: &Entry, cut: &Cut, context: &Context) -> Finding {
    let line = cut.lost.line.unwrap_or(1);
    let mut message = format!("{} is cut at line {line}: {}", context.repo.show(&entry.path), cut.reason);
    if !cut.lost_headings.is_empty() {
        let titles: Vec<_> = cut.lost_headings.iter().map(|title| format!("\"{title}\"")).collect();
        message += &format!("; the model never sees {}", phrase::some_of(&titles, 5));
    }
    let lost_lines =
        entry.document.as_ref().map_or(0, |document| document.line_at(document.text.len()).saturating_sub(line));
    RULE.finding(vec![cut.lost.clone()], message).with_fix(&cut.fix).with_facts(Facts::LostLines(lost_lines))
}
