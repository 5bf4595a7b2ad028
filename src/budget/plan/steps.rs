//! Turns the chosen cuts into steps that can be taken one after the other, each with the text to paste.

use indexmap::IndexMap;
use itertools::Itertools;
use rustc_hash::FxHashMap;
use serde_json::Value;

use super::cuts::{Cut, Harm, Ledger, Subject};
use super::passages::Placed;
use crate::budget::Size;
use crate::model::{Adjustment, Cause, Entry, Fix, Key, LeverKind, Owner};
use crate::phrase;
use crate::repo::Repo;

pub struct Step {
    pub harm: Harm,
    /// The owner of the text that the step cuts.
    pub owner: Owner,
    pub what: String,
    /// The skills that it takes off the list.
    pub skills: Vec<String>,
    /// What to do and what is lost. The edits follow it.
    pub advice: String,
    /// The changes to make. A setting or flag includes the values from earlier steps. Line numbers refer to the
    /// unedited files.
    pub adjustments: Vec<Adjustment>,
    /// The adjustments as edits to files.
    pub fix: Option<Fix>,
    /// The advice and the edits as one text.
    pub how: String,
    /// What this step saves in addition to the earlier steps.
    pub size: Size,
    /// True if the step's size is only an estimate.
    pub is_estimate: bool,
}

/// Skills of one owner that are cut in the same way, and for the same reason, make one step.
pub fn group(cuts: Vec<&Cut>) -> Vec<Vec<&Cut>> {
    let mut groups = IndexMap::<_, Vec<&Cut>>::new();
    for (index, cut) in cuts.into_iter().enumerate() {
        let own_step = (!cut.lever.kind.is_skill()).then_some(index);
        groups.entry((own_step, cut.harm, &cut.owner, &cut.lever.advice)).or_default().push(cut);
    }
    groups.into_values().collect()
}

pub fn build(subject: &Subject, groups: &[Vec<&Cut>], mut ledger: Ledger) -> Vec<Step> {
    let (mut steps, mut so_far, mut placed) = (Vec::new(), Vec::new(), FxHashMap::default());
    // If the agent's size limit already cuts text, that text fills the space that a step frees.
    let is_held_back = |entry: &Entry| entry.cut().is_some() || entry.cause() == Some(Cause::OverBudget);
    let is_full = subject.stack.files.iter().any(is_held_back);
    for group in groups {
        let first = group[0];
        let (mut size, mut spans, mut edits) = (Size::default(), Vec::new(), Vec::new());
        for cut in group {
            spans.extend(ledger.left_of(cut).spans);
            size = size + ledger.saving(cut);
            ledger.take(cut);
            for edit in &cut.lever.edits {
                merge(&mut edits, edit);
            }
        }
        let mut edits: Vec<_> = edits.iter().map(|edit| merge(&mut so_far, edit).clone()).collect();
        so_far.retain(|edit| !matches!(edit, Adjustment::Lines { .. }));
        if let LeverKind::RemovesText { section } | LeverKind::MovesText { section, .. } = first.lever.kind
            && let Some(file) = placed.entry(section).or_insert_with(|| Placed::at(subject, section))
        {
            match first.lever.kind {
                LeverKind::MovesText { index, .. } => edits.extend(subject.moves[index].adjustment(file, &spans)),
                _ => edits.extend(spans.iter().filter_map(|span| file.deletion(span))),
            }
        }
        let skills: Vec<_> =
            group.iter().filter(|cut| cut.lever.kind.is_skill()).map(|cut| cut.lever.subject.clone()).collect();
        steps.push(Step {
            harm: first.harm,
            owner: first.owner.clone(),
            what: what(subject, group),
            advice: first.lever.advice.clone(),
            how: how(&skills, &first.lever.advice, &edits, subject.repo),
            is_estimate: first.lever.is_estimate || is_full,
            skills,
            adjustments: edits,
            fix: None,
            size,
        });
    }
    steps
}

fn what(subject: &Subject, group: &[&Cut]) -> String {
    let first = group[0];
    let thing = match (first.lever.kind.is_skill(), group.len()) {
        (true, 1) => format!("the listing of the skill {}", first.lever.subject),
        (true, count) => format!("the listings of {count} skills in {}", first.owner.name),
        _ => first.lever.subject.clone(),
    };
    let uses: Option<usize> = group.iter().map(|cut| cut.uses).sum();
    let sessions = subject.usage.map(|usage| {
        let counts = usage.within(first.owner.scope);
        let sessions = phrase::count(counts.clone().map(|counts| counts.sessions).sum(), "session");
        if counts.count() > 1 { format!("{sessions} across your folders") } else { sessions }
    });
    match uses.zip(sessions) {
        Some((0, sessions)) => format!("{thing}, never used in {sessions}"),
        Some((uses, sessions)) => format!("{thing}, used {} in {sessions}", phrase::count(uses, "time")),
        None => thing,
    }
}

/// Merges an edit into an earlier edit of the same setting or flag, or else appends it. Returns the result.
fn merge<'a>(edits: &'a mut Vec<Adjustment>, edit: &Adjustment) -> &'a Adjustment {
    let is_same = |known: &Adjustment| match (known, edit) {
        (Adjustment::Setting { file, keys, .. }, Adjustment::Setting { file: other, keys: others, .. }) => {
            file == other && keys == others
        }
        (Adjustment::Flag { flag, .. }, Adjustment::Flag { flag: other, .. }) => flag == other,
        _ => false,
    };
    let known = if matches!(edit, Adjustment::Lines { .. }) { None } else { edits.iter().position(is_same) };
    let Some(position) = known else { return edits.push_mut(edit.clone()) };
    match (&mut edits[position], edit) {
        (Adjustment::Setting { value, .. }, Adjustment::Setting { value: more, .. }) => merge_values(value, more),
        (Adjustment::Flag { items, .. }, Adjustment::Flag { items: more, .. }) => add_new(items, more),
        _ => {}
    }
    &edits[position]
}

fn merge_values(value: &mut Value, more: &Value) {
    match (value, more) {
        (Value::Array(items), Value::Array(more)) => add_new(items, more),
        (Value::Object(members), Value::Object(more)) => {
            for (key, value) in more {
                merge_values(members.entry(key).or_insert(Value::Null), value);
            }
        }
        (value, more) => *value = more.clone(),
    }
}

fn add_new<T: Clone + PartialEq>(items: &mut Vec<T>, more: &[T]) {
    for item in more {
        if !items.contains(item) {
            items.push(item.clone());
        }
    }
}

pub struct Paste {
    /// Says where the edit goes. It ends in a colon if there is text to paste.
    pub place: String,
    pub text: Option<String>,
}

/// An edit that is the same in several files is described once, and so are several keys of one table.
pub fn pastes(edits: &[Adjustment], repo: &Repo) -> Vec<Paste> {
    let mut pastes = Vec::new();
    for run in edits.chunk_by(is_repeated) {
        let files = run.iter().filter_map(Adjustment::file).map(|file| repo.show(file)).collect_vec();
        let (place, text) = match &run[0] {
            Adjustment::Lines { lines, text, .. } if text.is_empty() && lines.len() == 1 => {
                (format!("Delete line {} of {}.", lines.start, files[0]), None)
            }
            Adjustment::Lines { lines, text, .. } if text.is_empty() => {
                (format!("Delete lines {}-{} of {}.", lines.start, lines.end - 1, files[0]), None)
            }
            Adjustment::Lines { lines, text, .. } => {
                let verb = if lines.is_empty() { "Insert as" } else { "Replace" };
                (format!("{verb} line {} of {}:", lines.start, braced(&files)), Some(text.clone()))
            }
            Adjustment::Move { lines, to, pointer, .. } => {
                let (lines, to) = (format!("{}-{}", lines.start, lines.end - 1), repo.show(to));
                (format!("Move lines {lines} of {} to {to}, and leave:", files[0]), Some(pointer.clone()))
            }
            Adjustment::Setting { .. } => {
                let settings = run.iter().filter_map(|edit| match edit {
                    Adjustment::Setting { keys, value, .. } => Some(setting(&files[0], keys, value)),
                    _ => None,
                });
                let (mut places, texts): (Vec<_>, Vec<_>) = settings.unzip();
                (places.swap_remove(0), Some(texts.join(",\n")))
            }
            Adjustment::Flag { flag, items } => {
                ("Add to the command line:".to_owned(), Some(format!("{flag} {}", items.join(","))))
            }
        };
        pastes.push(Paste { place, text });
    }
    pastes
}

pub fn how(skills: &[String], advice: &str, edits: &[Adjustment], repo: &Repo) -> String {
    let mut how = advice.to_owned();
    if edits.is_empty() && skills.len() > 1 {
        how = format!("For each of {}: {advice}", skills.join(", "));
    }
    for Paste { place, text } in pastes(edits, repo) {
        how += &format!("\n{place}{}", text.map(|text| format!("\n{text}")).unwrap_or_default());
    }
    how
}

fn is_repeated(left: &Adjustment, right: &Adjustment) -> bool {
    match (left, right) {
        (Adjustment::Lines { lines, text, .. }, Adjustment::Lines { lines: others, text: other, .. }) => {
            !text.is_empty() && lines == others && text == other
        }
        (Adjustment::Setting { file, keys, .. }, Adjustment::Setting { file: other, keys: others, .. }) => {
            matches!((&keys[..], &others[..]), ([table, Key::Name(_)], [same, Key::Name(_)]) if table == same && file == other)
        }
        _ => false,
    }
}

fn setting(file: &str, keys: &[Key], value: &serde_json::Value) -> (String, String) {
    let Some((last, outer)) = keys.split_last() else { return (format!("Write {file}:"), format!("{value:#}")) };
    let spelled = |key: &Key| match key {
        Key::Name(name) => name.clone(),
        Key::Index(index) => index.to_string(),
    };
    let within = outer.iter().map(spelled).join(".");
    match last {
        Key::Index(index) => (format!("In {file}, replace entry {} of `{within}`:", index + 1), format!("{value:#}")),
        Key::Name(name) => {
            let within = if outer.is_empty() { String::new() } else { format!(" in `{within}`") };
            (format!("In {file}, set{within}:"), format!("{}: {value:#}", Value::from(name.as_str())))
        }
    }
}

/// Writes several paths as one, such as `skills/{a, b}/SKILL.md`.
fn braced(files: &[String]) -> String {
    let paths = files.iter().map(|file| file.split_inclusive(['/', '\\']).collect_vec()).collect_vec();
    let shortest = paths.iter().map(Vec::len).min().unwrap_or(0);
    if paths.len() < 2 {
        return files.concat();
    }
    let start = (0..shortest - 1).take_while(|&index| paths.iter().map(|parts| parts[index]).all_equal()).count();
    let has_one_name = shortest - start > 1 && paths.iter().map(|parts| parts.last()).all_equal();
    let name = if has_one_name { format!("/{}", paths[0][paths[0].len() - 1]) } else { String::new() };
    let middle = |parts: &Vec<&str>| parts[start..parts.len() - usize::from(has_one_name)].concat();
    let middles = paths.iter().map(|parts| middle(parts).trim_end_matches(['/', '\\']).to_owned()).sorted().join(", ");
    format!("{}{{{middles}}}{name}", paths[0][..start].concat())
}
