use crate::budget::change;
use crate::model::{Finding, Location, Severity};
use crate::rules::rule::{Check, Job, Rule};

pub static RULE: Rule = Rule {
    id: "stale-snapshot",
    severity: Severity::Error,
    jobs: &[Job::Check],
    summary: "A committed snapshot no longer matches the repository",
    why: "A snapshot makes every change to what the agent is told show up in review, in one file.",
    example: &["pi-inspect prompt . --format snapshot > prompt.snapshot"],
    fix: "Regenerate the snapshot and commit it.",
    check: Check::Command,
};

const DIFF_LINES: usize = 60;

/// `stored` is the file's text, or the reason that it could not be read. `renew` is the command that regenerates it.
pub fn check(file: &str, name: &str, stored: Result<&str, String>, fresh: &str, renew: &str) -> Option<Finding> {
    let (state, diff) = match stored {
        Ok(stored) if tidy(stored).eq(tidy(fresh)) => return None,
        Ok(stored) => ("is stale".to_owned(), change::unified(stored, fresh, [name, "now"])),
        Err(cause) => (format!("cannot be used: {cause}"), String::new()),
    };
    let mut detail: Vec<_> = diff.lines().take(DIFF_LINES).map(str::to_owned).collect();
    detail.extend(diff.lines().nth(DIFF_LINES).map(|_| "…".to_owned()));
    detail.push(format!("$ {renew}"));
    let finding = RULE.finding(vec![Location::file(file)], format!("the snapshot {name} {state}"));
    Some(Finding {
        detail,
        ..finding
            .with_fix(format!("If the change is intended, run `{renew}` in the repository root and commit the file."))
    })
}

/// Returns the lines without trailing whitespace, which editors and hooks change. Nothing is lost, because the snapshot
/// marks trailing whitespace in instructions.
fn tidy(snapshot: &str) -> impl Iterator<Item = &str> {
    snapshot.trim_end().lines().map(str::trim_end)
}
