//! The `conflict` rule: turns the conflicts in a stack into findings.

use std::ops::Range;
use std::sync::Arc;

use rayon::prelude::*;

use super::compare::{self, Conflict, Origin, Side};
use super::index::Index;
use super::reading::Reading;
use crate::model::{Document, Entry, Facts, Finding, Location, Scope, Severity, Stack};
use crate::rules::rule::{Check, Context, LOADING, Rule};
use crate::text::markdown::Markdown;

pub static RULE: Rule = Rule {
    id: "conflict",
    severity: Severity::Warning,
    jobs: LOADING,
    summary: "Two instructions in one prompt disagree",
    why: "The agent joins the files without resolving conflicts, so the model may follow either instruction. This \
          rule checks common settings, such as the package manager, and direct negations. It is only a note if the \
          inner file says that it overrides the outer one.",
    example: &["AGENTS.md:      - Use pnpm.", "api/AGENTS.md:  - 使用 npm 管理依赖。"],
    fix: "Remove one of the two instructions, or say where each applies.",
    check: Check::Stack(check),
};

/// The search stops after this many findings.
const MOST_FINDINGS: usize = 100;

struct File<'a> {
    entry: &'a Entry,
    document: &'a Document,
    reading: Arc<Reading>,
}

impl<'a> File<'a> {
    fn read(entry: &'a Entry, document: &'a Document) -> Self {
        let reading = document.derived(|text| Reading::new(text, &document.derived(Markdown::parse)));
        Self { entry, document, reading }
    }

    fn origin(&self) -> Origin {
        if self.entry.scope == Scope::Project { Origin::Project } else { Origin::Personal }
    }

    fn conflicts_with(&self, later: &Self) -> Vec<Conflict> {
        let text = later.document.lf_text();
        if Arc::ptr_eq(&self.reading, &later.reading) {
            return compare::within(&later.reading, text);
        }
        compare::between(&self.reading, self.origin(), &later.reading, text)
    }
}

fn check(stack: &Stack, context: &Context) -> Vec<Finding> {
    let loaded: Vec<_> = stack.instructions().collect();
    // Start with the innermost files. Another thread may already be parsing the outer ones, which stacks share.
    let inner_first = loaded.par_iter().rev();
    let mut files: Vec<_> = inner_first.map(|(entry, document)| File::read(entry, document)).collect();
    files.reverse();
    let (mut findings, mut index) = (Vec::new(), Index::default());
    for (position, later) in files.iter().enumerate() {
        let rivals = index.rivals(&later.reading, |earlier| !files[earlier].conflicts_with(later).is_empty());
        index.add(position, &later.reading, later.origin());
        for earlier in rivals.into_iter().map(|rival| &files[rival]).chain([later]) {
            for conflict in earlier.conflicts_with(later) {
                findings.push(finding(conflict, earlier, later, context));
                if findings.len() == MOST_FINDINGS {
                    return findings;
                }
            }
        }
    }
    findings
}

fn finding(conflict: Conflict, outer: &File, inner: &File, context: &Context) -> Finding {
    let (later, later_also) = places(inner, &conflict.later, "later in the prompt");
    let (earlier, earlier_also) = places(outer, &conflict.earlier, "earlier");
    let [first, last] = [&earlier, &later].map(|place| place.cited_as(&context.repo.show(&place.path)));
    let Conflict { setting, earlier: Side { value: a, .. }, later: Side { value: b, .. } } = conflict;
    let message =
        format!("{first} and {last} disagree on {setting}: the first {a}, but the second {b}; {last} comes later");
    let in_one_file = outer.entry.path == inner.entry.path;
    let overrides = inner.reading.overrides_outer && !in_one_file;
    let fix = match (overrides, in_one_file) {
        (true, _) => "If the override is intended, no change is needed.",
        (false, true) => RULE.fix,
        (false, false) => {
            "Remove one of the two, say where each applies, or say in the later file that it overrides the earlier."
        }
    };
    let places = [vec![later, earlier], later_also, earlier_also].concat();
    RULE.finding(places, message).with_fix(fix).with_facts(Facts::Named(setting)).note_if(overrides)
}

/// The location of one side's sentence, and of the other lines that say the same.
fn places(file: &File, side: &Side, label: &'static str) -> (Location, Vec<Location>) {
    let place = |span: &Range<usize>| Location::span(&file.entry.path, file.document, span.clone());
    let main = place(&side.span).labelled(label);
    let mut also: Vec<_> = side.also.iter().map(|span| place(span).labelled("also")).collect();
    also.retain(|other| other.line != main.line);
    (main, also)
}
