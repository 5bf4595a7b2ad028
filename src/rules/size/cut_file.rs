use std::collections::BTreeMap;

use crate::model::{Cause, Cut, Entry, Facts, FileKind, Finding, Location, Severity, Stack};
use crate::phrase;
use crate::rules::rule::{Check, Context, Job, LOADING, Rule};

pub static RULE: Rule = Rule {
    id: "cut-file",
    severity: Severity::Warning,
    jobs: LOADING,
    summary: "The agent truncates or skips an instruction file because of its size limit",
    why: "The agent drops all text beyond its size limit, and the model is not told which rules are missing. `check` \
          reports this as an error.",
    example: &["AGENTS.md       <- 40 KiB, of which the first 32 are sent", "api/AGENTS.md   <- not sent at all"],
    fix: "Shorten the files, or raise the limit.",
    check: Check::AllStacks(check),
};

/// A truncated or skipped file and the files dropped after it. Subfolders that share the file share one finding.
struct Loss<'a> {
    first: &'a Entry,
    /// The later files that no longer fit, with their line counts.
    left_out: BTreeMap<&'a str, usize>,
    /// The size in bytes of the largest set of files that one folder loads, and its fix, which also suits the rest.
    largest: (usize, &'a str),
    heavy_parent: Option<&'a Entry>,
}

fn check(stacks: &[&Stack], context: &Context) -> Vec<Finding> {
    let mut losses = BTreeMap::<&str, Loss>::new();
    for stack in stacks {
        // The first file that did not fit, and the total bytes of that file and the later ones.
        let (mut first, mut bytes) = (None, 0);
        for (entry, fix) in stack.files.iter().filter_map(|entry| Some((entry, fix(entry)?))) {
            if entry.skip.is_none() {
                (first, bytes) = (None, 0);
            }
            let first = *first.get_or_insert(entry);
            let loss = losses.entry(&first.path).or_insert_with(|| Loss {
                first,
                left_out: BTreeMap::new(),
                largest: (0, fix),
                heavy_parent: heavy_parent(first, stack),
            });
            bytes += entry.document.as_ref().map_or(0, |document| document.text.len());
            loss.largest = loss.largest.max((bytes, fix));
            if entry.path != first.path {
                loss.left_out.insert(&entry.path, lines_from(entry, 1));
            }
        }
    }
    losses.values().map(|loss| finding(loss, context)).collect()
}

/// The largest file before `cut`, if it is larger than the part of `cut` that still fits.
fn heavy_parent<'a>(cut: &Entry, stack: &'a Stack) -> Option<&'a Entry> {
    let sent = |entry: &Entry| entry.sent().filter(|_| entry.skip.is_none()).map_or(0, |sent| sent.text.len());
    let earlier = stack.instructions().map(|(entry, _)| entry).take_while(|entry| entry.path != cut.path);
    earlier.max_by_key(|entry| sent(entry)).filter(|entry| cut.cut().is_some() && sent(entry) > sent(cut))
}

/// Returns `None` if the file is sent in full, or is skipped for a reason other than size.
fn fix(entry: &Entry) -> Option<&str> {
    match (&entry.skip, entry.cut()) {
        _ if entry.kind == FileKind::Skill => None,
        (Some(skip), _) => (skip.cause == Cause::OverBudget).then_some(&skip.fix),
        (None, cut) => Some(&cut?.fix),
    }
}

fn lines_from(entry: &Entry, line: usize) -> usize {
    entry.document.as_ref().map_or(0, |document| document.line_at(document.text.len()).saturating_sub(line))
}

fn finding(Loss { first, left_out, largest, heavy_parent }: &Loss, context: &Context) -> Finding {
    let (mut message, mut places) = match (&first.skip, first.cut()) {
        (None, Some(cut)) => (cut_short(first, cut, context), vec![cut.lost.clone()]),
        _ => (
            format!("{} is not loaded: {}", context.repo.show(&first.path), first.reason()),
            vec![Location::file(&first.path)],
        ),
    };
    if !left_out.is_empty() {
        let names: Vec<_> = left_out.keys().map(|file| context.repo.show(file)).collect();
        message += &format!("; no room is left for {}", phrase::some_of(&names, 3));
    }
    places.extend(left_out.keys().map(|file| Location::file(file).labelled("left out")));
    let lost_lines = lines_from(first, places[0].line.unwrap_or(1)) + left_out.values().sum::<usize>();
    let severity = if context.job == Job::Check { Severity::Error } else { Severity::Warning };
    let finding = RULE.finding(places, message).with_fix(largest.1).with_facts(Facts::LostLines(lost_lines));
    Finding { heavy_parent: heavy_parent.map(|entry| entry.real_path().to_owned()), ..finding.at_level(severity) }
}

fn cut_short(entry: &Entry, cut: &Cut, context: &Context) -> String {
    let line = cut.lost.line.unwrap_or(1);
    let message = format!("{} is cut at line {line}: {}", context.repo.show(&entry.path), cut.reason);
    if cut.lost_headings.is_empty() {
        return message;
    }
    let titles: Vec<_> = cut.lost_headings.iter().map(|title| format!("\"{}\"", phrase::clip(title, 60))).collect();
    format!("{message}; the model never sees {}", phrase::some_of(&titles, 5))
}

pub static CUT_SKILL_LIST: Rule = Rule {
    id: "cut-skill-list",
    severity: Severity::Warning,
    jobs: LOADING,
    summary: "The skill list is larger than the agent allows",
    why: "The agent silently shortens descriptions or leaves skills out. The model cannot choose a skill that it \
          does not know about.",
    example: &["- invoices: Makes and sends invoices", "- refunds   <- no room for its description"],
    fix: "Shorten the descriptions, list fewer skills, or raise the budget.",
    check: Check::Stack(cut_skill_list),
};

/// Reports one finding for the whole list, because no single skill is the cause.
fn cut_skill_list(stack: &Stack, _: &Context) -> Vec<Finding> {
    let (mut places, mut explanation, mut left_out) = (Vec::new(), None, 0);
    for entry in stack.files.iter().filter(|entry| entry.kind == FileKind::Skill) {
        let (label, reason, fix) = match (&entry.skip, entry.cut()) {
            (Some(skip), _) if skip.cause == Cause::OverBudget => ("left out", &skip.reason, &skip.fix),
            (None, Some(cut)) => ("shortened", &cut.reason, &cut.fix),
            _ => continue,
        };
        left_out += usize::from(entry.skip.is_some());
        places.push(Location::file(&entry.path).labelled(label));
        explanation.get_or_insert((reason, fix));
    }
    let Some((reason, fix)) = explanation else { return Vec::new() };
    let losses = [(left_out, "left out"), (places.len() - left_out, "shortened")];
    let losses = losses.iter().filter(|(count, _)| *count > 0);
    let losses: Vec<_> = losses.map(|(count, fate)| format!("{} {fate}", phrase::count(*count, "skill"))).collect();
    vec![CUT_SKILL_LIST.finding(places, format!("{}: {reason}", losses.join(" and "))).with_fix(fix)]
}
