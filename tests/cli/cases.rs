//! Each case in `testdata` says under `expect` what the user must be told.

use serde_json::Value;

use crate::support::{Report, Tree, case, case_names, list, strings};

/// Where findings point, each as `path` and as `path:line`.
fn places(report: &Report, with_notes: bool) -> Vec<String> {
    let findings = list(&report["findings"]).iter().filter(|finding| with_notes || finding["severity"] != "note");
    let locations = findings.flat_map(|finding| list(&finding["locations"]));
    locations.flat_map(|location| [report.relative(&location["path"]), report.place(location)]).collect()
}

fn shortfalls(case: &Value) -> Vec<String> {
    let expect = &case["expect"];
    let command = expect["command"].as_str().unwrap_or("prompt");
    let report = Tree::of_case(case).json(&[command]);
    let told =
        if command == "audit" { report.to_string() } else { format!("{}{}", report["files"], report["findings"]) };
    let (alarms, flagged, skipped) = (places(&report, false), places(&report, true), report.with_status("skipped"));
    let among = |found: &[String], wanted: &str| found.iter().any(|place| place == wanted);
    let holds = |key: &str, wanted: &str| match key {
        "skipped" => among(&skipped, wanted),
        "flagged" => among(&flagged, wanted),
        "alarm" => among(&alarms, wanted),
        "clean" => !among(&alarms, wanted) && (wanted != "*" || alarms.is_empty()),
        "says" => told.contains(wanted),
        _ => !told.contains(wanted),
    };
    let mut shortfalls = Vec::new();
    for key in ["skipped", "flagged", "alarm", "clean", "says", "never_says"] {
        shortfalls.extend(
            strings(&expect[key]).iter().filter(|wanted| !holds(key, wanted)).map(|wanted| format!("{key}: {wanted}")),
        );
    }
    if expect["loaded"].is_array() && report.with_status("loaded") != strings(&expect["loaded"]) {
        shortfalls.push(format!("loaded: {:?}", report.with_status("loaded")));
    }
    if expect["exit"].is_number() && expect["exit"] != report.code {
        shortfalls.push(format!("exit: {}", report.code));
    }
    shortfalls
}

#[test]
fn every_case_tells_what_it_expects() {
    let names = ["loading", "packages", "audit", "tiny-agent"].map(case_names).concat();
    let failed: Vec<_> =
        names.iter().map(|name| (name, shortfalls(&case(name)))).filter(|(_, found)| !found.is_empty()).collect();
    assert!(failed.is_empty(), "{failed:#?}");
}
