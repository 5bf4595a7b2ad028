use crate::model::{Cause, Document, Entry, Finding, Location, Severity};
use crate::rules::rule::{Check, Context, EVERYWHERE, Job, Rule};

pub static RULE: Rule = Rule {
    id: "wrong-encoding",
    severity: Severity::Warning,
    jobs: EVERYWHERE,
    summary: "A file is not UTF-8",
    why: "Agents decode everything as UTF-8, so text in another encoding reaches the model garbled, and an audit \
          cannot check its wording.",
    example: &["echo \"Use pnpm.\" > AGENTS.md   <- Windows PowerShell 5 writes UTF-16"],
    fix: "Save the file as UTF-8.",
    check: Check::Text(check),
};

fn check(entry: &Entry, document: &Document, context: &Context) -> Vec<Finding> {
    // Outside an audit, `dropped-skill` has already reported the encoding.
    let is_reported = context.job != Job::Audit && entry.cause() == Some(Cause::Dropped);
    let Some(found) = document.misencoding.filter(|_| !is_reported) else { return Vec::new() };
    let message = format!("{} is {found}, so {} garbles it", context.repo.show(&entry.path), context.profile.name);
    vec![RULE.finding(vec![Location::line(&entry.path, document, found.line()).unquoted()], message)]
}
