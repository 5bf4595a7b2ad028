use super::{Check, Context, EVERYWHERE, Finding, Job, Rule, Severity};
use crate::harness::{Cause, Entry};
use crate::model::Document;
use crate::model::Location;

pub static RULE: Rule = Rule {
    id: "wrong-encoding",
    severity: Severity::Warning,
    jobs: EVERYWHERE,
    summary: "A file is not UTF-8",
    why: "Everything is decoded as UTF-8, so UTF-16, GBK and Big5 text reaches the model garbled, and an audit cannot \
          check its wording. A UTF-8 byte order mark and CRLF line ends do pi no harm.",
    fix: "Save it as UTF-8.",
    check: Check::Text(check),
};

fn check(entry: &Entry, document: &Document, context: &Context) -> Vec<Finding> {
    // Where the loading rules run, `dropped-skill` has named the cause already.
    let is_reported = context.job != Job::Audit && entry.cause() == Some(Cause::Dropped);
    let finding = document.misencoding.filter(|_| !is_reported).map(|found| {
        let message = format!(
            "{} is saved as {}, which {} garbles",
            context.repo.show(&entry.path),
            found.name,
            context.profile.name
        );
        Finding::new(&RULE, vec![Location::line(&entry.path, document, found.line).unquoted()], message)
    });
    Vec::from_iter(finding)
}
