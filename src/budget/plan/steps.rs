//! Turns the chosen cuts into steps that can be taken one after the other.

use indexmap::IndexMap;
use rustc_hash::FxHashMap;
use serde_json::Value;

use super::cuts::{Cut, Harm, Subject};
use super::ledger::Ledger;
use super::passages::Placed;
use super::wording;
use crate::budget::Size;
use crate::model::{Cause, Edit, Entry, LeverKind, Owner};
use crate::phrase;

pub struct Step {
    pub harm: Harm,
    /// The owner of the text that the step cuts.
    pub owner: Owner,
    pub what: String,
    /// The skills that it takes off the list.
    pub skills: Vec<String>,
    /// What to do and what is lost. The edits follow it.
    pub advice: String,
    /// A setting or flag includes the values from earlier steps. Line numbers refer to the unedited files.
    pub edits: Vec<Edit>,
    /// The advice and the edits as one text.
    pub how: String,
    /// What this step saves in addition to the earlier steps.
    pub size: Size,
    /// Its size is known only roughly.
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
        so_far.retain(|edit| !matches!(edit, Edit::Lines { .. }));
        if let LeverKind::RemovesText { section } = first.lever.kind {
            let file = placed.entry(section).or_insert_with(|| Placed::at(subject, section));
            edits.extend(spans.iter().filter_map(|span| file.as_ref()?.deletion(span)));
        }
        let skills: Vec<_> =
            group.iter().filter(|cut| cut.lever.kind.is_skill()).map(|cut| cut.lever.subject.clone()).collect();
        steps.push(Step {
            harm: first.harm,
            owner: first.owner.clone(),
            what: what(subject, group),
            advice: first.lever.advice.clone(),
            how: wording::how(&skills, &first.lever.advice, &edits, subject.repo),
            is_estimate: first.lever.is_estimate || is_full,
            skills,
            edits,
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
    match uses.zip(subject.usage.map(|usage| phrase::count(usage.sessions, "session"))) {
        Some((0, sessions)) => format!("{thing}, never used in {sessions}"),
        Some((uses, sessions)) => format!("{thing}, used {} in {sessions}", phrase::count(uses, "time")),
        None => thing,
    }
}

/// Merges an edit into an earlier edit of the same setting or flag, or else appends it. Returns the result.
fn merge<'a>(edits: &'a mut Vec<Edit>, edit: &Edit) -> &'a Edit {
    let is_same = |known: &Edit| match (known, edit) {
        (Edit::Setting { file, keys, .. }, Edit::Setting { file: other, keys: others, .. }) => {
            file == other && keys == others
        }
        (Edit::Flag { flag, .. }, Edit::Flag { flag: other, .. }) => flag == other,
        _ => false,
    };
    let known = if matches!(edit, Edit::Lines { .. }) { None } else { edits.iter().position(is_same) };
    let Some(position) = known else { return edits.push_mut(edit.clone()) };
    match (&mut edits[position], edit) {
        (Edit::Setting { value, .. }, Edit::Setting { value: more, .. }) => merge_values(value, more),
        (Edit::Flag { items, .. }, Edit::Flag { items: more, .. }) => add_new(items, more),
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
