use super::shadowed_file;
use crate::model::{Cause, Entry, FileKind, Finding, Severity, Stack};
use crate::rules::reported::{not_loaded, skipped_for};
use crate::rules::rule::{Check, Context, Job, Rule};

pub static RULE: Rule = Rule {
    id: "replaced-append",
    severity: Severity::Warning,
    jobs: &[Job::Inspect],
    summary: "Your global addition to the system prompt is replaced",
    why: "The agent appends text from only one source. Text from a trusted project or from a flag replaces your \
          global file.",
    example: &["your file:       Answer in Chinese.   <- never sent", "the project's:   Answer briefly."],
    fix: "Copy the text into the file that is loaded, or pass both files with the flag.",
    check: Check::Stack(check),
};

fn check(stack: &Stack, context: &Context) -> Vec<Finding> {
    let kept: Vec<_> = stack.inputs.appended.iter().map(|text| &*text.document).collect();
    let loses_text = |entry: &Entry| {
        entry.document.as_ref().is_some_and(|lost| shadowed_file::lines_not_in(lost, &kept).next().is_some())
    };
    let replaced =
        skipped_for(stack, Cause::Replaced).filter(|(entry, _)| entry.kind == FileKind::Append && loses_text(entry));
    // Passing an empty value is the intended way to turn off appended text in pi.
    replaced.map(|(entry, skip)| not_loaded(&RULE, entry, skip, context).note_if(kept.is_empty())).collect()
}
