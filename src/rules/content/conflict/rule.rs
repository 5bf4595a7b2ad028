//! The `conflict` rule: reports conflicts between the files that are loaded in one folder.

use std::collections::BTreeSet;
use std::hash::BuildHasher;
use std::ops::Range;
use std::sync::Arc;

use rayon::prelude::*;
use rustc_hash::{FxBuildHasher, FxHashMap};

use super::compare::{self, Conflict, Origin, Side};
use super::reading::Reading;
use super::statement::Statement;
use crate::model::{Document, Entry, Facts, Finding, Location, Scope, Severity, Stack};
use crate::platform::path;
use crate::rules::rule::{Check, Context, LOADING, Rule};
use crate::text::markdown::Markdown;

pub static RULE: Rule = Rule {
    id: "conflict",
    severity: Severity::Warning,
    jobs: LOADING,
    summary: "Two instructions in one prompt disagree",
    why: "The agent joins the files without resolving conflicts, so the model may follow either instruction. This \
          rule checks common settings, such as the package manager, and direct negations. It is only a note if the \
          inner file says that it overrides the outer one, or only shows its value in a command or a table.",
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
    // Start with the innermost files. Other folders share the outer ones, so another thread may be parsing those.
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
    let Conflict { setting, earlier: Side { value: a, .. }, later: Side { value: b, .. }, is_only_shown } = conflict;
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
    // A parent may import the files of two packages. Each is still about its own folder.
    let [above, below] = [outer, inner].map(|file| path::parent(&file.entry.path));
    let are_siblings = path::name(&outer.entry.path) == path::name(&inner.entry.path)
        && outer.entry.importer.is_some()
        && !path::contains(above, below)
        && !path::contains(below, above);
    let places = [vec![later, earlier], later_also, earlier_also].concat();
    RULE.finding(places, message)
        .with_fix(fix)
        .with_facts(Facts::Named(setting))
        .note_if(overrides || is_only_shown || are_siblings)
}

/// The location of one side's sentence, and of the other lines that say the same.
fn places(file: &File, side: &Side, label: &'static str) -> (Location, Vec<Location>) {
    let place = |span: &Range<usize>| Location::span(&file.entry.path, file.document, span.clone());
    let main = place(&side.span).labelled(label);
    let mut also: Vec<_> = side.also.iter().map(|span| place(span).labelled("also")).collect();
    also.retain(|other| other.line != main.line);
    (main, also)
}

#[derive(PartialEq, Eq, Hash)]
enum Topic {
    /// A key of [`Reading::statements`].
    Setting((usize, usize)),
    /// A key of [`Reading::orders`].
    Order((u64, bool)),
}

/// The positions of the files that mention each topic, grouped by a hash of what they say about it.
#[derive(Default)]
pub struct Index(FxHashMap<Topic, FxHashMap<u64, Vec<usize>>>);

impl Index {
    /// The hashes must cover everything that decides in `compare` whether there is a conflict.
    pub fn add(&mut self, file: usize, reading: &Reading, origin: Origin) {
        let mut add = |topic, view| self.0.entry(topic).or_default().entry(view).or_default().push(file);
        for (&key, statements) in &reading.statements {
            let meaning = |it: &Statement| {
                let number = it.number.map(|number| (number.least, number.most));
                (it.value, number, it.stance as u8, it.strength as u8, it.scope)
            };
            let meanings: Vec<_> = statements.iter().map(meaning).collect();
            add(Topic::Setting(key), FxBuildHasher.hash_one((meanings, reading.languages(), origin as u8)));
        }
        for (&(key, is_ban), order) in &reading.orders {
            let says_both = reading.orders.contains_key(&(key, !is_ban));
            add(Topic::Order((key, is_ban)), FxBuildHasher.hash_one((order.scope, says_both)));
        }
    }

    /// Returns the files that may conflict with `later`. All files in a group say the same thing, so `conflicts` is
    /// called only for the first file of each group.
    pub fn rivals(&self, later: &Reading, conflicts: impl Fn(usize) -> bool) -> BTreeSet<usize> {
        let settings = later.statements.keys().map(|&key| Topic::Setting(key));
        let opposites = later.orders.keys().map(|&(key, is_ban)| Topic::Order((key, !is_ban)));
        let groups = settings.chain(opposites).filter_map(|topic| self.0.get(&topic)).flat_map(FxHashMap::values);
        let (mut rivals, mut answers) = (BTreeSet::new(), FxHashMap::default());
        for group in groups {
            if *answers.entry(group[0]).or_insert_with(|| conflicts(group[0])) {
                rivals.extend(group);
            }
        }
        rivals
    }
}
