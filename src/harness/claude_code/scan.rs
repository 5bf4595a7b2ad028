//! Lists and sorts the files below a folder, as Claude Code does for rules, commands, subagents and output styles.

use rustc_hash::{FxHashMap, FxHashSet};

use crate::harness::Loader;
use crate::limits;
use crate::model::FileKind;
use crate::platform::path;
use crate::source::{self, Kind};

/// Every file at any depth, in byte order. Links are followed, and a folder is entered once.
pub fn files_below(loader: &mut Loader, top: &str, role: FileKind) -> Vec<String> {
    let mut files = Vec::new();
    if loader.probe(top, role) == Kind::Folder {
        enter(loader, top, role, 0, &mut FxHashSet::default(), &mut files);
    }
    files
}

/// Like `files_below`, but in the order that the file system lists them. Results that must be the same on every machine
/// still use byte order.
pub fn files_as_listed(loader: &mut Loader, top: &str, role: FileKind) -> Vec<String> {
    let mut files = files_below(loader, top, role);
    if files.len() > 1 && !loader.disk.is_sealed() {
        let mut orders = FxHashMap::default();
        let mut position = |file: &str| {
            let folder = path::parent(file);
            let order = orders.entry(folder.to_owned()).or_insert_with(|| source::listing_order(folder));
            order.get(path::name(file)).copied()
        };
        files.sort_by_cached_key(|file| {
            let way: Vec<_> = path::ancestors(file).take_while(|above| *above != top).collect();
            way.into_iter().rev().map(&mut position).collect::<Vec<_>>()
        });
    }
    files
}

fn enter(
    loader: &mut Loader,
    folder: &str,
    role: FileKind,
    depth: usize,
    entered: &mut FxHashSet<String>,
    files: &mut Vec<String>,
) {
    if depth >= limits::DEPTH {
        return loader.too_deep(folder);
    }
    if !entered.insert(loader.disk.real(folder)) {
        return;
    }
    for child in loader.list(folder).iter() {
        let file = path::join(folder, &child.name);
        match loader.follow(&file, child, role) {
            Kind::Folder => enter(loader, &file, role, depth + 1, entered, files),
            Kind::File => files.push(file),
            Kind::Missing | Kind::Special | Kind::Outside => {}
        }
    }
}

/// Punctuation sorts before digits and letters, in this order.
const MARKS: &str = "\t\n _-,;:!?.'\"()[]{}@*/\\&#%`^+<=>|~$";

/// The sort key of a name. Letter case matters only between names that are otherwise equal, and then lower case comes
/// first.
pub fn collation_key(name: &str) -> (Vec<usize>, Vec<bool>) {
    let weight = |letter: char| MARKS.find(letter).unwrap_or(MARKS.len() + letter as usize);
    (name.chars().flat_map(char::to_lowercase).map(weight).collect(), name.chars().map(char::is_uppercase).collect())
}

#[cfg(test)]
mod tests {
    #[test]
    fn marks_come_first_then_digits_then_letters_of_either_case() {
        let sorted = ["_a", ".a", "10", "2", "a", "A", "a b", "a-b", "a:b", "ab", "B", "c", "部署"];
        assert!(sorted.is_sorted_by_key(|name| super::collation_key(name)));
    }
}
