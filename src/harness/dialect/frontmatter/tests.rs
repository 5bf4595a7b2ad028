use proptest::prelude::*;
use serde_json::{Value as Json, json};

use super::*;
use crate::harness::dialect::testing::{assert_recorded, seeded, text_of};

fn header(yaml: &str) -> Result<Frontmatter, Error> {
    parse(&format!("---\n{yaml}\n---\n"))
}

fn from_json(value: &Json) -> Value {
    match value {
        Json::Null => Value::Null,
        Json::Bool(flag) => Value::Bool(*flag),
        Json::String(text) => Value::Text(text.clone()),
        _ => Value::Other,
    }
}

fn rejection(yaml: &str) -> (usize, String) {
    match header(yaml) {
        Err(Error::Invalid { line, cause, .. }) => (line, cause),
        other => panic!("not rejected: {other:?}"),
    }
}

#[test]
fn reads_yaml_as_pi_does() {
    let cases: Vec<Json> = serde_json::from_str(include_str!("../../../../testdata/dialect/frontmatter.json")).unwrap();
    for case in cases {
        let parsed = read_fields(case["yaml"].as_str().unwrap(), 1);
        assert_eq!(parsed.is_err(), case["error"] == true, "{case}");
        let found: Vec<_> = parsed.unwrap_or_default().into_iter().map(|(key, field)| (key, field.value)).collect();
        let recorded = case["value"].as_object().cloned().unwrap_or_default();
        assert_eq!(found.len(), recorded.len(), "{case}");
        assert!(found.iter().all(|(key, value)| *value == from_json(&recorded[key])), "{case}");
    }
}

#[test]
fn finds_the_description_that_pi_finds() {
    assert_recorded(include_str!("../../../../testdata/dialect/descriptions.json"), |text: &String| {
        match parse(text).as_ref().map(|header| header.get("description").map(|field| &field.value)) {
            Err(_) => json!({ "error": true }),
            Ok(Some(Value::Text(description))) => json!(description),
            Ok(_) => Json::Null,
        }
    });
}

#[test]
fn locates_the_body() {
    for (text, body) in [
        ("---\na: 1\n---\nbody", Some("\nbody")),
        ("---\r\na: 1\r\n---\r\nbody", Some("\r\nbody")),
        ("---\n---body", Some("body")),
        ("---é\n-----", Some("--")),
        ("---\na: 1\n", None),
        ("\n---\na: 1\n---\n", None),
    ] {
        let header = parse(text).unwrap();
        assert_eq!(header.is_fenced().then(|| &text[header.body_start..]), body, "{text:?}");
    }
}

#[test]
fn counts_lines_by_line_feeds() {
    for (text, line) in
        [("---\r\na: |\r\n  x\r\n\r\nb: 1\r\n---", 5), ("---\ra: 1\rb: 1\r---", 3), ("--- b: 1\n---", 1)]
    {
        assert_eq!(parse(text).unwrap().get("b").unwrap().line, line, "{text:?}");
    }
}

#[test]
fn reports_the_text_that_a_comment_takes() {
    for (yaml, lost) in [
        ("v: Fixes issue #12 fast \nw: 1", Some("#12 fast")),
        ("v: one\n  two # three", Some("# three")),
        ("v: #1 choice", Some("#1 choice")),
        ("v: C#", None),
        ("v: 'a' # b", None),
        ("v: a\n# b", None),
    ] {
        assert_eq!(header(yaml).unwrap().get("v").unwrap().cut_by_comment.as_deref(), lost, "{yaml:?}");
    }
}

#[test]
fn names_the_line_and_the_cause() {
    for (yaml, line, words) in [
        ("name: a\ndescription: Use when: asked", 3, "contains `: `"),
        ("description: a\n  b: c", 3, "contains `: `"),
        ("name:a\ndescription: b", 2, "`field: value`"),
        ("description: a\nb\nname: c", 3, "`field: value`"),
        ("a: 1\nb: 2\na: 3", 4, "`a` appears twice"),
        ("m:\n\tk: v", 3, "tab"),
        ("m:\n    a: [1]\n  b: 2", 4, "not aligned"),
        ("v: @me", 2, "starts with `@`"),
        ("v: **bold** text", 2, "starts with `*`"),
        ("v: [a] [b]", 2, "follows the closing"),
        ("v: [a,\nb]", 2, "`[` is not closed"),
        ("v: \"a\nb\"", 2, "not closed"),
        ("v: \"a\n  C:\\qux\"", 3, "backslash"),
        ("v: > text", 2, "`|` or `>`"),
        ("v: 1\n...\nw: 2", 4, "`...`"),
    ] {
        let (found_line, cause) = rejection(yaml);
        assert!(found_line == line && cause.contains(words), "{yaml:?}: line {found_line}: {cause}");
    }
}

#[test]
fn rejects_the_growth_that_pi_rejects() {
    let level = |n: usize| format!("a{n}: &a{n} [{}]\n", format!("*a{}, ", n - 1).repeat(9));
    assert!(rejection(&format!("a0: &a0 x\n{}", (1..12).map(level).collect::<String>())).1.contains("aliases"));
    for opener in ["- ", "[", "? "] {
        assert!(rejection(&format!("v:\n {}", opener.repeat(100_000))).1.contains("deep"));
    }
}

#[test]
fn refuses_what_pi_accepts_only_at_a_cost() {
    let copies: String = (0..90).map(|n| format!("k{n}: *a\n")).collect();
    for yaml in [
        format!("v:\n{}", "- ".repeat(200)),
        format!("v: {}", "a".repeat(MAX_HEADER_BYTES)),
        format!("v: &a {}\n{copies}", "a".repeat(100_000)),
    ] {
        assert!(matches!(header(&yaml), Err(Error::OverLimit(_))));
    }
}

const SYNTAX: &[&str] = &[
    "a", "v: ", ":", " ", "\n", "\n  ", "\t", "\r", "- ", "? ", "#", "\"", "'", "\\", "[", "]", "{", "}", ",", "&x ",
    "*x", "!", "!<", "|", ">", "+", "2", "...", "---", "é", "\u{feff}",
];

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn any_header_gets_an_answer_within_the_file(yaml in text_of(SYNTAX)) {
        if let Err(Error::Invalid { line, .. }) = header(&yaml) {
            prop_assert!((2..=2 + yaml.matches(['\n', '\r']).count()).contains(&line));
        }
    }

    #[test]
    fn a_json_string_reads_back(text in any::<String>()) {
        let parsed = header(&format!("v: {}", json!(text))).unwrap();
        prop_assert_eq!(&parsed.get("v").unwrap().value, &Value::Text(text));
    }
}
