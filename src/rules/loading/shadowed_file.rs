use itertools::Itertools;
use rustc_hash::FxHashSet;

use super::rewording::Said;
use crate::model::{Cause, Document, Entry, Facts, Finding, Location, Severity, Stack};
use crate::phrase;
use crate::platform::path;
use crate::repo::Repo;
use crate::rules::rule::{Check, Context, LOADING, Rule};
use crate::rules::size;

pub static RULE: Rule = Rule {
    id: "shadowed-file",
    severity: Severity::Warning,
    jobs: LOADING,
    summary: "A file with rules of its own is shadowed by another",
    why: "An agent that finds several instruction files may take one and drop the rest without a word. Links, \
          copies, stubs and a few lines that reword the winner are not reported. It is a note for a full override, and for a file that points at the \
          winner and adds to it.",
    example: &["AGENTS.md:  - Use pnpm.", "CLAUDE.md:  - Run the tests before each commit.   <- never sent"],
    fix: "Move its rules into the file that wins, or remove that file.",
    check: Check::Stack(check),
};

/// A file that points at the winner is a stub with this many lines of prose, and a signpost with this many of any kind.
const STUB_LINES: usize = 3;
const SIGNPOST_LINES: usize = 15;

/// So few lines may be a summary of the winner in other words.
const SUMMARY_LINES: usize = 12;

/// A file with less than one line of its own in this many is a copy.
const COPY_RATIO: usize = 10;

/// Files that one file shadows, up to which each has a finding of its own.
const SEPARATE: usize = 3;

fn check(stack: &Stack, context: &Context) -> Vec<Finding> {
    let shadowed =
        stack.files.iter().filter(|entry| matches!(entry.cause(), Some(Cause::Shadowed | Cause::Overridden)));
    shadowed.filter_map(|entry| judge(entry, stack, context)).collect()
}

fn judge(entry: &Entry, stack: &Stack, context: &Context) -> Option<Finding> {
    let (skip, lost) = (entry.skip.as_ref()?, entry.document.as_ref()?);
    let winner = stack.entry(&skip.decided_by.as_ref()?.path)?;
    let (kept, winner_name) = (winner.document.as_ref()?, path::name(&winner.path));
    if lost.text == kept.text {
        return None;
    }
    let points_elsewhere = |line: &str| {
        ["agents.md", "claude", &winner_name.to_lowercase()].iter().any(|word| line.to_lowercase().contains(word))
    };
    let mut own: Vec<_> = lines_not_in(lost, &[kept]).filter(|(_, line)| !points_elsewhere(line)).collect();
    if (1..=SUMMARY_LINES).contains(&own.len()) {
        let said = kept.derived(|_| Said::of(rule_lines(kept).map(|(_, line)| line)));
        own.retain(|(_, line)| !said.is_reworded_by(line));
    }
    let all = rule_lines(lost).count();
    let is_pointer = lost.text.contains(winner_name);
    let is_list_item =
        |(number, _): &(usize, &str)| lost.text[lost.line_span(*number)].trim_start().starts_with(['-', '*']);
    let is_stub = is_pointer && own.len() <= STUB_LINES && !own.iter().any(is_list_item);
    if own.is_empty() || own.len() * COPY_RATIO < all || is_stub {
        return None;
    }
    let is_deliberate = if skip.cause == Cause::Overridden {
        // A few lines over a long file were meant as an addition.
        rule_lines(kept).count() * 2 >= all && !kept.text.contains(path::name(&entry.path))
    } else {
        let imports =
            |line: &str| line.trim().strip_prefix('@').is_some_and(|file| file.trim_start_matches("./") == winner_name);
        (is_pointer && own.len() <= SIGNPOST_LINES) || lost.lf_text().lines().any(imports)
    };
    let places = vec![Location::line(&entry.path, lost, own[0].0), Location::file(&winner.path).labelled("wins")];
    let name = context.repo.show(&entry.path);
    let message = format!("{name} has {} that the model never sees: {}", phrase::count(own.len(), "line"), skip.reason);
    let added = own.iter().map(|(_, line)| *line).collect::<Vec<_>>().join("\n");
    let fix = if size::has_room(winner, kept, &added, stack, context) {
        skip.fix.clone()
    } else {
        format!(
            "{winner_name} has no room for them under the limits, so make a skill of the rules that still hold, and delete the rest."
        )
    };
    let finding = RULE.finding(places, message).with_fix(fix).note_if(is_deliberate);
    Some(finding.with_facts(Facts::LostLines(own.len())))
}

/// One file can shadow those of every folder below it. Many such findings have one cause and one fix, and become one.
pub fn fold_many(findings: &mut Vec<Finding>, repo: &Repo) {
    let (own, others): (Vec<_>, _) = std::mem::take(findings).into_iter().partition(|finding| finding.rule == RULE.id);
    *findings = others;
    let cause = |finding: &Finding| {
        (finding.locations.last().cloned(), finding.fix.clone(), finding.severity.name(), finding.known)
    };
    let causes: Vec<_> = own.iter().map(cause).unique().collect();
    let mut groups = own.into_iter().into_group_map_by(cause);
    for mut group in causes.iter().filter_map(|cause| groups.remove(cause)) {
        let Some(winner) = group[0].locations.last().cloned().filter(|_| group.len() > SEPARATE) else {
            findings.append(&mut group);
            continue;
        };
        let names: Vec<_> = group.iter().map(|finding| repo.show(finding.path())).collect();
        let lines = group.iter().filter_map(|finding| finding.facts.amount()).sum();
        let message = format!(
            "{} keeps out {}, with {} that the model never sees",
            repo.show(&winner.path),
            phrase::some_of(&names, SEPARATE),
            phrase::count(lines, "line")
        );
        let locations = group.iter().map(|finding| finding.locations[0].clone()).chain([winner]).collect();
        findings.push(Finding { message, locations, facts: Facts::LostLines(lines), ..group.swap_remove(0) });
    }
}

/// Each line that says something, without its list mark, and with its number.
fn rule_lines(document: &Document) -> impl Iterator<Item = (usize, &str)> {
    let lines =
        (1..).zip(document.lf_text().lines().map(|line| line.trim().trim_start_matches(['-', '*', '+', '>', ' '])));
    lines.filter(|(_, line)| {
        line.contains(char::is_alphanumeric) && !["#", "<!--", "```"].iter().any(|mark| line.starts_with(mark))
    })
}

pub fn lines_not_in<'a>(lost: &'a Document, kept: &[&'a Document]) -> impl Iterator<Item = (usize, &'a str)> + use<'a> {
    let kept: FxHashSet<&str> = kept.iter().flat_map(|document| rule_lines(document)).map(|(_, line)| line).collect();
    rule_lines(lost).filter(move |(_, line)| !kept.contains(line))
}
