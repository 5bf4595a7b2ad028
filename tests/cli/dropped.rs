//! What an agent drops is a finding in both `check` and `files`, and a check says what it did not cover.

use std::collections::BTreeSet;
use std::fs;

use serde_json::{Value, json};

use crate::support::{Report, Tree, case, case_names, list, project_file, skill, text};

/// The rules that say that something is not loaded.
const DROPS: [&str; 10] = [
    "broken-settings",
    "dependency-skill",
    "dropped-file",
    "dropped-skill",
    "ignored-setting",
    "lost-import",
    "misread-frontmatter",
    "unmatched-pattern",
    "would-not-start",
    "wrong-case",
];

fn tree(harness: &str, files: &[(&str, &str)]) -> Tree {
    let mut all = json!({ "repo/.git/HEAD": "ref: refs/heads/main\n" });
    for (name, content) in files {
        all[format!("repo/{name}")] = json!(content);
    }
    Tree::of_case(&json!({ "harness": harness, "cwd": "repo", "args": [], "files": all }))
}

/// The warnings and errors about dropped things, each as its place and its severity.
fn alarms(report: &Report) -> BTreeSet<(String, String)> {
    let drops = list(&report["findings"]).iter().filter(|finding| DROPS.contains(&text(&finding["rule"])));
    let loud = drops.filter(|finding| finding["severity"] != "note");
    loud.map(|finding| (report.place(&finding["locations"][0]), text(&finding["severity"]).to_owned())).collect()
}

/// The alarms in the repository, on which the two commands must agree.
fn agreed(tree: &Tree, name: &str) -> BTreeSet<(String, String)> {
    let mut in_files = alarms(&tree.json(&["files"]));
    in_files.retain(|(place, _)| !place.starts_with("home/"));
    assert_eq!(alarms(&tree.json(&["check"])), in_files, "check and files differ on {name}");
    in_files
}

#[test]
fn check_and_files_report_the_same_drops() {
    let mut found = 0;
    for name in case_names("dropped") {
        let (case, tree) = (case(&name), Tree::of_case(&case(&name)));
        found += agreed(&tree, &name).len();
        let report = tree.json(&["files"]);
        let places = list(&report["findings"]).iter().flat_map(|finding| list(&finding["locations"]));
        let flagged: Vec<&Value> = places.map(|place| &place["path"]).collect();
        for file in list(&report["files"]).iter().filter(|file| file["cause"] == "dropped") {
            assert!(flagged.contains(&&file["path"]), "{}: no finding for {}", case["about"], file["path"]);
        }
    }
    assert!(found >= 20, "only {found} drops were compared");
}

#[test]
fn settings_have_the_effect_that_the_real_agents_showed() {
    for line in fs::read_to_string(project_file("testdata/settings.jsonl")).unwrap().lines() {
        let row: Value = serde_json::from_str(line).unwrap();
        let tree = tree(text(&row["harness"]), &[(text(&row["file"]), text(&row["text"]))]);
        let severities: BTreeSet<_> = agreed(&tree, line).into_iter().map(|(_, severity)| severity).collect();
        let effect = match Vec::from_iter(severities.iter().map(String::as_str))[..] {
            [] => "taken",
            ["error"] => "void",
            _ if tree.run(&["check"]).out.contains("would-not-start") => "fatal",
            _ => "skipped",
        };
        assert_eq!(effect, row["effect"], "{line}");
    }
}

#[test]
fn silent_mistakes_are_reported_and_their_working_twins_are_not() {
    let matcher = |matcher: &str| {
        let hooks = json!([{ "type": "command", "command": "true" }]);
        json!({ "hooks": { "PostToolUse": [{ "matcher": matcher, "hooks": hooks }] } }).to_string()
    };
    let deny = |rules: &[&str]| json!({ "permissions": { "deny": rules } }).to_string();
    let server = |name: &str, entry: Value| json!({ "mcpServers": { name: entry } }).to_string();
    let agent = |fields: &str| format!("---\r\ndescription: 审查代码\r\n{fields}\r\n---\r\nReview.\r\n");
    let (claude, settings, subagent) = ("claude-code", ".claude/settings.json", ".claude/agents/a.md");
    let pairs = [
        (claude, settings, matcher("read"), matcher("Edit|MultiEdit")),
        (claude, settings, matcher("Read Write"), matcher("Read,Write")),
        (claude, settings, matcher("Bash(git commit:*)"), matcher("Bash(Output)?")),
        (claude, settings, matcher("*.txt"), matcher("mcp__.*")),
        (claude, settings, deny(&["Write(.env)"]), deny(&["Write(.env)", "Edit(.env)"])),
        (claude, settings, deny(&["Read (x)"]), deny(&["Bash*"])),
        (claude, settings, deny(&["ReadFile(x)"]), deny(&["Edit", "MultiEdit"])),
        (claude, settings, deny(&[".env"]), deny(&[])),
        (claude, settings, r#"{"permission": {"deny": ["Read"]}}"#.into(), r#"{"_permissions": 1}"#.into()),
        (claude, settings, r#"{"deny": ["Read"]}"#.into(), r#"{"mcpServers": {}}"#.into()),
        (claude, ".mcp.json", r#"{"servers": {"a": {"command": "true"}}}"#.into(), "{}".into()),
        (claude, ".mcp.json", server("a", json!({"type": "local"})), server("a b.c", json!({"command": "true"}))),
        (claude, subagent, agent("name: a:b"), agent("name: 审查")),
        (claude, subagent, agent("name: 7"), agent("name: a\r\nhooks:")),
        (claude, subagent, agent("name: a\r\nallowed-tools: Read"), agent("name: a\r\ntools: Read")),
        (claude, subagent, format!("\n{}", agent("name: a")), format!("\u{feff}{}", agent("name: a"))),
        ("pi", ".pi/mcp.json", server("a.b", json!({"command": "true"})), server("a", json!({"enabled": false}))),
        ("pi", ".pi/settings.json", r#"{"prompts": ["gone"]}"#.into(), r#"{"prompts": ["!gone"]}"#.into()),
        (
            "pi",
            "package.json",
            r#"{"pi": {"extensions": ["a.ts"]}}"#.into(),
            r#"{"pi": {"extensions": ["dist"]}}"#.into(),
        ),
        ("codex", ".codex/hooks.json", r#"{"hooks": {"stop": [{}]}}"#.into(), r#"{"hooks": {"Stop": []}}"#.into()),
    ];
    for (harness, file, wrong, right) in pairs {
        assert_eq!(agreed(&tree(harness, &[(file, &wrong)]), &wrong).len(), 1, "{wrong}");
        assert_eq!(agreed(&tree(harness, &[(file, &right)]), &right).len(), 0, "{right}");
    }
}

#[test]
fn a_misplaced_file_is_reported_unless_it_is_deliberate() {
    let review = skill("review");
    let rows = [
        ("claude-code", ".claude/skills/team/review/SKILL.md", (".claude/skills/review/SKILL.md", review.as_str())),
        ("claude-code", ".claude/skills/review.md", ("CLAUDE.md", "Follow .claude/skills/review.md.\n")),
        ("claude-code", ".claude/rules/review.mdc", ("CLAUDE.md", "Follow .claude/rules/review.mdc.\n")),
        ("codex", ".agents/skills/review.md", (".agents/skills/review/SKILL.md", &review)),
        ("codex", ".codex/AGENTS.md", (".zshrc", "")),
        ("pi", ".agents/skills/review.md", (".agents/skills/review/SKILL.md", &review)),
        ("pi", ".pi/agent/prompts/review.md", (".pi/agent/models.json", "{}")),
        ("pi", ".pi/prompts/git/review.md", (".pi/settings.json", r#"{"prompts": ["prompts/git"]}"#)),
    ];
    for (harness, file, excuse) in rows {
        let alarm = (format!("repo/{file}"), "warning".to_owned());
        assert_eq!(agreed(&tree(harness, &[(file, &review)]), file), BTreeSet::from([alarm]));
        assert_eq!(agreed(&tree(harness, &[(file, &review), excuse]), file), BTreeSet::new(), "{file}");
    }
}

#[test]
fn a_check_says_what_it_did_not_cover() {
    let tree =
        Tree::new(&[("repo/.claude/CLAUDE.md", "Weigh in grams.\n"), ("repo/.cursorrules", "Weigh in grams.\n")]);
    let run = tree.run(&["check"]).expect(0).says("nothing was checked").says("--harness claude-code").says("Cursor");
    assert!(!run.out.contains("passed"));
    let run = tree.run(&["check", "--harness", "claude-code"]).expect(0).says("passed:");
    assert!(!run.out.contains("--harness claude-code"));
}

#[test]
fn settings_alone_count_as_checked() {
    let tree = Tree::new(&[("repo/.pi/settings.json", "{}")]);
    tree.run(&["check"]).expect(0).says("passed:").says("1 file");
}

#[test]
fn init_names_the_agents_that_the_repository_has() {
    let tree = Tree::new(&[("repo/api/CLAUDE.md", "Weigh in grams.\n"), ("repo/fixtures/a/.codex/config.toml", "")]);
    tree.run(&["init"]).expect(0).says("harnesses = [\"claude-code\"]");
    tree.write("repo/AGENTS.md", "Weigh in grams.\n");
    tree.run(&["init"]).expect(0).says("harnesses = [\"pi\", \"claude-code\"]");
}
