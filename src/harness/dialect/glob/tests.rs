use proptest::prelude::*;

use super::*;
use crate::harness::dialect::testing::{assert_recorded, seeded, text_of};

/// The tree that `manifest_globs.json` was recorded in. `linked` is a link to `/top/shared`.
const FILES: [&str; 9] = [
    "/top/pkg/README.md",
    "/top/pkg/.hidden/h/SKILL.md",
    "/top/pkg/skills/a/SKILL.md",
    "/top/pkg/skills/a-b/SKILL.md",
    "/top/pkg/skills/b/deep/SKILL.md",
    "/top/pkg/skills/linked/SKILL.md",
    "/top/pkg/skills/loose.md",
    "/top/pkg/skills/.draft.md",
    "/top/shared/SKILL.md",
];

fn list(folder: &str) -> Vec<DirEntry> {
    let below = FILES.iter().filter_map(|file| file.strip_prefix(folder.trim_end_matches('/'))?.strip_prefix('/'));
    let entry = |rest: &str| {
        let name = rest.split('/').next().unwrap();
        DirEntry { name: name.to_owned(), is_dir: name != rest, is_link: name == "linked" }
    };
    below.map(entry).collect()
}

fn is_match(pattern: &str, path: &str) -> Result<bool, OverLimit> {
    Glob::new(pattern, &Work::default())?.matches(path, &Work::default())
}

fn expand(pattern: &str, root: &str, list: &dyn Fn(&str) -> Vec<DirEntry>) -> Result<Vec<String>, OverLimit> {
    super::expand(pattern, root, list, &Work::default())
}

#[test]
fn matches_as_minimatch_does() {
    assert_recorded(include_str!("../../../../testdata/dialect/globs.json"), |(pattern, path): &(String, String)| {
        is_match(pattern, path).unwrap()
    });
}

#[test]
fn expands_as_pi_does() {
    assert_recorded(include_str!("../../../../testdata/dialect/manifest_globs.json"), |pattern: &String| {
        expand(pattern, "/top/pkg", &list).unwrap()
    });
}

#[test]
fn expands_below_a_drive() {
    let on_drive = |folder: &str| folder.strip_prefix("C:").map(list).unwrap_or_default();
    for pattern in ["../s*", "/top/s*", r"C:\top\s*", "../../../top/s*"] {
        assert_eq!(expand(pattern, "C:/top/pkg", &on_drive).unwrap(), ["C:/top/shared"], "{pattern}");
    }
}

#[test]
fn patterns_that_make_backtracking_explode_get_an_answer() {
    for pattern in ["*a".repeat(40) + "b", "+(a|aa)+(a|aa)b".to_owned(), "*(".repeat(8) + "a" + &")".repeat(8) + "b"] {
        assert_eq!(is_match(&pattern, &"a".repeat(60)), Ok(false), "{pattern}");
    }
    assert_eq!(is_match(&("**/a/".repeat(40) + "b"), &"a/".repeat(100)), Ok(false));
}

#[test]
fn refuses_costly_patterns() {
    for (pattern, words) in [
        ("{a,b}".repeat(40), "alternatives"),
        ("{1..9000000000000000000}".to_owned(), "alternatives"),
        ("{1..999}".to_owned() + &"a".repeat(999), "bytes"),
        ("a".repeat(MAX_PATTERN_BYTES + 1), "bytes"),
        ("{a,".repeat(99) + &"}".repeat(99), "deep"),
        ("@(".repeat(99), "deep"),
        ("[".repeat(99), "unclosed"),
        ("+(a|*)".repeat(500), "steps"),
    ] {
        assert!(is_match(&pattern, &"a".repeat(250)).unwrap_err().0.contains(words), "{pattern}");
    }
}

#[test]
fn an_endless_tree_ends_the_expansion() {
    let folder = |n| DirEntry { name: format!("d{n}"), is_dir: n == 0, is_link: false };
    assert!(expand("**/x", "/", &|_| (0..2000).map(folder).collect()).is_err());
}

const SYNTAX: &[&str] = &[
    "a", "é", ".", "..", "/", "*", "**", "?", "[", "]", "-", "{", "}", ",", "1", "\\", "!", "@(", "+(", "!(", "|", ")",
];

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn a_leading_bang_inverts(pattern in text_of(SYNTAX), path in "[aé./]{0,6}") {
        prop_assert_eq!(is_match(&format!("!{pattern}"), &path), is_match(&pattern, &path).map(|found| !found));
    }

    #[test]
    fn a_group_of_one_changes_nothing(pattern in "a[ab?*]{0,6}", name in "[ab]{0,6}") {
        prop_assert_eq!(is_match(&format!("@({pattern})"), &name), is_match(&pattern, &name));
    }

    #[test]
    fn expansion_finds_only_what_exists(pattern in text_of(SYNTAX)) {
        for path in expand(&format!("{pattern}*"), "/top/pkg", &list).unwrap() {
            prop_assert!(FILES.iter().any(|file| file.starts_with(&path)), "{path}");
        }
    }
}
