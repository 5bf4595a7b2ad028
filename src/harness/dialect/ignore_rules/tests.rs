use proptest::prelude::*;

use super::*;
use crate::harness::dialect::testing::{assert_recorded, seeded, text_of};

fn rules(files: &[(impl AsRef<str>, impl AsRef<str>)]) -> Result<IgnoreRules, OverLimit> {
    let mut rules = IgnoreRules::default();
    for (file, (prefix, text)) in files.iter().enumerate() {
        rules.add(text.as_ref(), prefix.as_ref(), file)?;
    }
    Ok(rules)
}

impl IgnoreRules {
    fn on(&self, path: &str) -> Option<IgnoredBy> {
        self.ignored(path, &Work::default())
    }
}

#[test]
fn ignores_what_pi_ignores() {
    let recorded = include_str!("../../../../testdata/dialect/ignore_rules.json");
    assert_recorded(recorded, |(files, path): &(Vec<(String, String)>, String)| {
        rules(files).unwrap().on(path).is_some()
    });
}

#[test]
fn names_the_deciding_line() {
    let rules = rules(&[("", "*.md\r\n# note\r\n/Drafts/ \r\n"), ("a/", "!*.md\nx.md")]).unwrap();
    let by = |file, line, pattern: &str| Some(IgnoredBy { file, line, pattern: pattern.to_owned() });
    assert_eq!(rules.on("b/x.md"), by(0, 1, "*.md"));
    assert_eq!(rules.on("a/x.md"), by(1, 2, "x.md"));
    assert_eq!(rules.on("a/y.md"), None);
}

#[test]
fn the_limit_is_per_folder() {
    let half = "*.abcdef\n".repeat(MAX_FOLDER_BYTES / 15);
    assert!(rules(&[("a/", &half), ("b/", &half)]).is_ok());
    assert!(rules(&[("a/", &half), ("a/", &half)]).is_err());
}

#[test]
fn many_stars_get_an_answer() {
    let rules = rules(&[("", "*a".repeat(40) + "b\n" + &"**/a*/".repeat(40) + "b")]).unwrap();
    assert_eq!(rules.on(&("a/".repeat(100) + &"a".repeat(200))), None);
}

const SYNTAX: &[&str] =
    &["a", "B", "😀", "/", "*", "**", "?", "[", "]", "[:", ":]", "-", "\\", "!", "#", " ", "\n", "\r"];

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn case_does_not_matter(text in text_of(SYNTAX), path in "[ab/]{0,6}") {
        let rules = rules(&[("", &text), ("a/", &text)]).unwrap();
        prop_assert_eq!(rules.on(&path), rules.on(&path.to_uppercase()));
    }

    #[test]
    fn a_folder_takes_its_contents_along(text in text_of(SYNTAX), folder in "([ab]{1,2}/){1,2}") {
        let rules = rules(&[("", text + "\n!x")]).unwrap();
        prop_assert_eq!(rules.on(&format!("{folder}x")), rules.on(&folder));
    }
}
