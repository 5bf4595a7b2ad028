use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::catalogue::{CATALOGUE, Kind};
use super::compare::{self, Conflict, Origin};
use super::reading::Reading;
use crate::text::markdown::Markdown;

fn read(text: &str) -> Reading {
    Reading::new(text, &Markdown::parse(text))
}

fn conflicts(outer: &str, inner: &str) -> Vec<Conflict> {
    compare::between(&read(outer), Origin::Personal, &read(inner), inner)
}

fn data(name: &str) -> String {
    std::fs::read_to_string(format!("{}/testdata/conflicts/{name}", env!("CARGO_MANIFEST_DIR"))).unwrap()
}

/// The rows of a table in `testdata/conflicts`, with `\n` for a line break.
fn rows(name: &str) -> Vec<String> {
    let table = data(name);
    table.lines().filter(|row| !row.is_empty() && !row.starts_with("//")).map(|row| row.replace("\\n", "\n")).collect()
}

#[test]
fn each_example_gives_exactly_its_findings() {
    let mut wrong = Vec::new();
    for row in rows("examples.txt") {
        let mut parts = row.split(" => ");
        let (outer, inner) = parts.next().unwrap().split_once(" || ").unwrap();
        let describe = |it: &Conflict| format!("{}: {} / {}", it.setting, it.earlier.value, it.later.value);
        let found: Vec<String> = conflicts(outer, inner).iter().map(describe).collect();
        if found != parts.collect::<Vec<_>>() {
            wrong.push(format!("{row:?} gave {found:?}"));
        }
    }
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}

/// The rows that conflict with the last rule above them. If `wanted` is false, the rows that do not.
fn rows_that_conflict(name: &str, wanted: bool) -> Vec<String> {
    let (mut rule, mut found) = (String::new(), Vec::new());
    for row in rows(name) {
        match row.strip_prefix("= ") {
            Some(next) => rule = next.to_owned(),
            None if conflicts(&row, &rule).is_empty() != wanted => found.push(row),
            None => {}
        }
    }
    found
}

#[test]
fn each_wording_conflicts_with_its_rule() {
    assert_eq!(rows_that_conflict("wordings.txt", false), [""; 0]);
}

#[test]
fn no_near_miss_conflicts_with_its_rule() {
    assert_eq!(rows_that_conflict("near-misses.txt", true), [""; 0]);
}

#[test]
fn the_short_pairs_stay_above_their_floor() {
    let (mut right, mut reported, mut real) = (0.0, 0.0, 0.0);
    for line in data("pairs.jsonl").lines() {
        let pair: serde_json::Value = serde_json::from_str(line).unwrap();
        let is_reported = !conflicts(pair["outer"].as_str().unwrap(), pair["inner"].as_str().unwrap()).is_empty();
        let is_real = pair["label"] == "conflict";
        right += f64::from(is_real && is_reported);
        reported += f64::from(is_reported);
        real += f64::from(is_real);
    }
    assert!(right / reported >= 0.95 && right / real >= 0.40, "{right} right of {reported} reported and {real} real");
}

#[test]
fn a_side_is_its_sentence_and_the_others_that_say_the_same() {
    let inner = "# Tools\n\nKeep it small. Use pnpm.\n\n- Never use npm\n";
    let found = conflicts("Use npm.\n", inner);
    assert_eq!(found.len(), 1);
    assert_eq!(&inner[found[0].later.span.clone()], "Use pnpm");
    assert_eq!(&inner[found[0].later.also[0].clone()], "Never use npm");
}

#[test]
fn within_a_repository_folders_may_describe_their_own_tools() {
    let count = |outer, origin, inner| compare::between(&read(outer), origin, &read(inner), inner).len();
    for (outer, inner) in
        [("Testing: Vitest", "Testing: Jest"), ("Use Zustand.", "Do not use Zustand for server data.")]
    {
        assert_eq!((count(outer, Origin::Project, inner), count(outer, Origin::Personal, inner)), (0, 1), "{inner}");
    }
    assert_eq!(count("Testing: Vitest", Origin::Project, "Write the tests with Jest."), 1);
}

#[test]
fn only_plain_negation_is_found_within_a_file() {
    let count = |text: &str| compare::within(&read(text), text).len();
    assert_eq!(count("Always cache responses.\n\nNever cache responses.\n"), 1);
    assert_eq!(count("## Python\nAlways cache responses.\n## Rust\nNever cache responses.\n"), 0);
    assert_eq!(count("Use npm.\n\nUse pnpm.\n"), 0);
}

#[test]
fn the_catalogue_is_well_formed() {
    let mut names = std::collections::BTreeSet::new();
    for setting in &CATALOGUE.settings {
        let name = setting.name;
        assert!(names.insert(name), "{name} is listed twice");
        assert!(!setting.values.is_empty() && setting.subjects.len() <= 32, "{name}");
        assert_eq!(name.contains('*'), setting.subjects.iter().any(|subject| !subject.is_empty()), "{name}");
        assert_eq!(setting.numbers.is_some(), setting.values.iter().any(|value| value.contains("{}")), "{name}");
        assert!(setting.numbers.is_some() || !matches!(setting.kind, Kind::Limit | Kind::Version), "{name}");
    }
}

#[test]
fn traditional_characters_in_the_data_would_never_match() {
    let folder = format!("{}/src/rules/content/conflict/data", env!("CARGO_MANIFEST_DIR"));
    for file in std::fs::read_dir(folder).unwrap() {
        let text = std::fs::read_to_string(file.unwrap().path()).unwrap();
        let is_folded = |&c: &char| crate::text::lexer::is_han(c) && crate::text::lexer::fold(c) != c;
        assert_eq!(text.chars().filter(is_folded).collect::<String>(), "");
    }
}

#[test]
fn a_file_of_endless_values_keeps_a_bounded_number_of_statements() {
    let text: String = (10..3000).map(|lines| format!("Keep files under {lines} lines.\n\n")).collect();
    assert_eq!(read(&text).statements.values().map(Vec::len).sum::<usize>(), 32);
}

/// Random mixes of catalogue phrases and Markdown. They cover much more code than random letters do.
fn markdown() -> impl Strategy<Value = String> {
    let data = [include_str!("data/cues.txt"), include_str!("data/style.txt"), include_str!("data/workflow.txt")];
    let words: Vec<_> = data.iter().flat_map(|file| file.split([' ', '|', ',', '\n'])).collect();
    let marks =
        "npm @Python 3.12@4 @, @: @. @。@`@(@)@\n@\n- @\n## @|@\n|-|-|\n@```\n@**@/@?@but @not @commit @英文@，";
    let piece = prop_oneof![
        prop::sample::select(words).prop_map(|word| format!("{word} ")),
        prop::sample::select(marks.split('@').collect::<Vec<_>>()).prop_map(str::to_owned),
    ];
    prop::collection::vec(piece, 0..40).prop_map(|pieces| pieces.concat())
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 2000,
        rng_seed: RngSeed::Fixed(6),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn any_text_gives_spans_of_its_own(outer in markdown(), inner in markdown()) {
        for statement in read(&outer).statements.values().flatten() {
            prop_assert!(outer.get(statement.span.clone()).is_some());
        }
        for found in conflicts(&outer, &inner) {
            prop_assert!(outer.get(found.earlier.span).is_some() && inner.get(found.later.span).is_some());
        }
    }
}
