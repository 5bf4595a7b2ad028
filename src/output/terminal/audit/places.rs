//! Writes long lists of places briefly.

use std::hash::Hash;

use indexmap::IndexMap;
use itertools::Itertools;
use rustc_hash::FxHashSet;

use crate::model::Location;
use crate::phrase;
use crate::platform::path;
use crate::repo::Repo;

/// A list names this many places, and counts the rest.
pub const NAMED: usize = 6;

/// The values of each key, in the order in which the keys first appear.
pub fn grouped<Key: Eq + Hash, Value>(pairs: impl Iterator<Item = (Key, Value)>) -> Vec<(Key, Vec<Value>)> {
    let mut groups = IndexMap::<Key, Vec<Value>>::new();
    for (key, value) in pairs {
        groups.entry(key).or_default().push(value);
    }
    groups.into_iter().collect()
}

/// Summarizes many files by their folders, such as the scripts of each skill.
pub fn by_folder(repo: &Repo, files: &[&Location]) -> String {
    let folders: Vec<_> = files.iter().map(|file| path::parent(&file.path)).sorted().dedup().collect();
    if files.len() <= 3 || folders.len() == files.len() {
        return list(repo, files, NAMED);
    }
    let all: FxHashSet<_> = folders.iter().copied().collect();
    let is_top = |folder: &&&str| !path::ancestors(folder).skip(1).any(|above| all.contains(above));
    let tops: Vec<_> = folders.iter().filter(is_top).map(|folder| Location::file(folder)).collect();
    format!("{} in {}", phrase::count(files.len(), "file"), list(repo, &tops.iter().collect_vec(), NAMED))
}

/// `a.md:3, 7`, or `skills/{a, b, c}/SKILL.md`, or the places one by one.
pub fn list(repo: &Repo, places: &[&Location], most: usize) -> String {
    let names: Vec<_> = places.iter().map(|place| place.cited_as(&repo.show(&place.path))).unique().collect();
    if places.iter().all(|place| place.line.is_some() && place.path == places[0].path) && names.len() > 1 {
        let lines: Vec<_> =
            places.iter().filter_map(|place| place.line).unique().map(|line| line.to_string()).collect();
        return format!("{}:{}", repo.show(&places[0].path), phrase::some_of(&lines, most));
    }
    let parts: Vec<Vec<&str>> = names.iter().map(|name| name.split('/').collect()).collect();
    // At least one part of each path stays inside the braces.
    let room = parts.iter().map(|name| name.len() - 1).min().filter(|_| names.len() > 2).unwrap_or(0);
    let start = (0..room).take_while(|index| parts.iter().map(|name| name[*index]).all_equal()).count();
    let end =
        (1..=room - start).take_while(|back| parts.iter().map(|name| name[name.len() - back]).all_equal()).count();
    if start + end == 0 {
        return phrase::some_of(&names, most);
    }
    let own: Vec<_> = parts.iter().map(|name| name[start..name.len() - end].join("/")).collect();
    let own = format!("{{{}}}", phrase::some_of(&own, most));
    [&parts[0][..start], &[own.as_str()], &parts[0][parts[0].len() - end..]].concat().join("/")
}
