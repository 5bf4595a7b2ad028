use proptest::prelude::*;

use super::*;
use crate::harness::dialect::testing::{assert_recorded, seeded, text_of};

#[test]
fn parses_as_pi_does() {
    assert_recorded(include_str!("../../../../../testdata/dialect/git_sources.json"), |source: &String| {
        parse(source).map(|git| (git.host, git.path, git.reference))
    });
}

const STARTS: &[&str] = &["git:", "git:a.b/", "git:git@a.b:", "https://github.com/", "ssh://a.b/", "git:gist:"];
const SYNTAX: &[&str] = &["u", "é", "/", "/r", "..", "%2e", "%2f", "%", "@", ":", "#", "\\", ".git"];

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn the_clone_stays_below_its_host(start in prop::sample::select(STARTS), rest in text_of(SYNTAX)) {
        if let Some(git) = parse(&format!("{start}{rest}")) {
            let folder = format!("{}/{}", git.host, git.path);
            prop_assert!(!folder.starts_with('/') && !folder.contains('\\'));
            prop_assert!(folder.split('/').all(|name| name != ".."));
        }
    }
}
