//! Finds the earlier files that a file may conflict with, so that a stack of many files needs few comparisons.

use std::collections::BTreeSet;
use std::hash::BuildHasher;

use rustc_hash::{FxBuildHasher, FxHashMap};

use super::compare::Origin;
use super::reading::Reading;
use super::statement::Statement;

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

    /// Returns the files that may conflict with `later`. The files of a group say the same, so `conflicts` is asked
    /// only about the first of them.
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
