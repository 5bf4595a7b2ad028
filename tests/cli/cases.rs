//! Each case in `testdata` says under `expect` what the user must be told.
//!
//! `rules` names rules that must be reported, and among them all that give a warning or an error.

use std::collections::BTreeSet;
use std::fs;

use serde::Deserialize;
use serde_json::Value;

use crate::support::{Report, Tree, case, case_names, list, project_file, text};

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Expect {
    command: Option<String>,
    rules: Vec<String>,
    /// All loaded files, in order.
    loaded: Option<Vec<String>>,
    #[serde(default)]
    skipped: Vec<String>,
    /// Places of any finding.
    #[serde(default)]
    flagged: Vec<String>,
    /// Places of a warning or an error.
    #[serde(default)]
    alarm: Vec<String>,
    /// Places of no warning or error; `*` is everywhere.
    #[serde(default)]
    clean: Vec<String>,
    /// Places of an error.
    #[serde(default)]
    error: Vec<String>,
    /// Places of no error; `*` is everywhere.
    #[serde(default)]
    no_error: Vec<String>,
    #[serde(default)]
    says: Vec<String>,
    #[serde(default)]
    never_says: Vec<String>,
    exit: Option<i32>,
}

/// The rules of some findings, and where they point, as `path` and as `path:line`.
fn rules_and_places(report: &Report, severities: &[&str]) -> [Vec<String>; 2] {
    let (mut rules, mut places) = (Vec::new(), Vec::new());
    for finding in list(&report["findings"]).iter().filter(|finding| severities.contains(&text(&finding["severity"]))) {
        rules.push(text(&finding["rule"]).to_owned());
        for location in list(&finding["locations"]) {
            places.extend([report.relative(&location["path"]), report.place(location)]);
        }
    }
    [rules, places]
}

fn shortfalls(case: &Value, expect: &Expect) -> Vec<String> {
    let command = expect.command.as_deref().unwrap_or("prompt");
    let report = Tree::of_case(case).json(&[command]);
    let told =
        if command == "audit" { report.to_string() } else { format!("{}{}", report["files"], report["findings"]) };
    let ([rules, flagged], [alarming_rules, alarms]) =
        (rules_and_places(&report, &["note", "warning", "error"]), rules_and_places(&report, &["warning", "error"]));
    let [_, errors] = rules_and_places(&report, &["error"]);
    let (loaded, skipped) = (report.with_status("loaded"), report.with_status("skipped"));

    let mut shortfalls = Vec::new();
    let mut require = |key: &str, wanted: &[String], holds: &dyn Fn(&String) -> bool| {
        shortfalls.extend(wanted.iter().filter(|wanted| !holds(wanted)).map(|wanted| format!("{key}: {wanted}")));
    };
    require("rules", &expect.rules, &|rule| rules.contains(rule));
    require("not in rules", &alarming_rules, &|rule| expect.rules.contains(rule));
    require("skipped", &expect.skipped, &|file| skipped.contains(file));
    require("flagged", &expect.flagged, &|place| flagged.contains(place));
    require("alarm", &expect.alarm, &|place| alarms.contains(place));
    require("clean", &expect.clean, &|place| !alarms.contains(place) && (place != "*" || alarms.is_empty()));
    require("error", &expect.error, &|place| errors.contains(place));
    require("no_error", &expect.no_error, &|place| !errors.contains(place) && (place != "*" || errors.is_empty()));
    require("says", &expect.says, &|words| told.contains(words));
    require("never_says", &expect.never_says, &|words| !told.contains(words));
    if expect.loaded.as_ref().is_some_and(|wanted| *wanted != loaded) {
        shortfalls.push(format!("loaded: {loaded:?}"));
    }
    if expect.exit.is_some_and(|code| code != report.code) {
        shortfalls.push(format!("exit: {}", report.code));
    }
    shortfalls
}

/// The folders of `testdata` that hold no trees to judge.
const OTHER_DATA: [&str; 6] = ["conflicts", "dialect", "on-read", "scan", "showcase", "stand-ins"];

/// These rest on letter case, or spell an absolute path as Unix does.
const UNIX_ONLY: [&str; 4] = [
    "codex/untrusted-repo-still-lists-skills",
    "loading/lower-case-file-names",
    "codex/every-kind-of-text",
    "codex/stray-git-folder-hides-root",
];

fn cases() -> Vec<(String, Value, Expect)> {
    let mut cases = Vec::new();
    for folder in fs::read_dir(project_file("testdata")).unwrap().map(|entry| entry.unwrap()) {
        let name = folder.file_name().into_string().unwrap();
        if !folder.path().is_dir() || OTHER_DATA.contains(&name.as_str()) {
            continue;
        }
        for name in case_names(&name) {
            let case = case(&name);
            let expect = Expect::deserialize(&case["expect"]).unwrap_or_else(|error| panic!("{name}: {error}"));
            cases.push((name, case, expect));
        }
    }
    cases
}

#[test]
fn every_case_tells_what_it_expects() {
    let cases = cases().into_iter().filter(|(name, ..)| cfg!(unix) || !UNIX_ONLY.contains(&name.as_str()));
    let results = cases.map(|(name, case, expect)| (name, shortfalls(&case, &expect)));
    let failed: Vec<_> = results.filter(|(_, found)| !found.is_empty()).collect();
    assert!(failed.is_empty(), "{failed:#?}");
}

#[test]
fn every_rule_is_expected_by_a_case() {
    let expected: BTreeSet<_> = cases().into_iter().flat_map(|(.., expect)| expect.rules).collect();
    let listing = Tree::new(&[]).run(&["explain"]).expect(0).out;
    let ids = listing.lines().filter(|line| !line.starts_with(' ')).filter_map(|line| line.split(' ').next());
    let untested: Vec<_> = ids.filter(|id| !expected.contains(*id)).collect();
    assert!(untested.is_empty(), "no case expects {untested:?}");
}
