//! `compare`, and `--harness all`. `tests/oracle/compare.py` tries the advice on the real agents.

use serde_json::json;

use crate::support::{Tree, case, list, skill, text};

#[cfg(unix)]
#[test]
fn the_screen() {
    let run = Tree::of_case(&case("compare/three-agents"));
    let screen = run.run(&["compare", "--tokenizer", "chars4"]).expect(0).out;
    // The folder's name wraps, and a skill's path is part of its tokens, so the root's length is fixed.
    crate::golden::assert_golden("commands/compare", screen.split_once("\n\n").unwrap().1);
}

#[test]
fn agreement_for_want_of_trust_says_so() {
    let tree = Tree::new(&[("repo/.pi/skills/z/SKILL.md", &skill("z"))]);
    tree.run(&["compare"]).expect(0).says("Add --trusted to compare them too. At the start, all of them get the same");
    assert!(!tree.run(&["compare", "--trusted"]).says("Not sent to every agent").out.contains("Add --trusted"));
}

#[test]
fn each_file_has_a_status_for_each_agent() {
    let tree = Tree::of_case(&case("compare/three-agents"));
    tree.write("repo/AGENTS.md", &"- Amounts are in cents.\n".repeat(2000));
    let report = tree.json(&["compare"]);
    let status = |name: &str| {
        &list(&report["compare"]["files"]).iter().find(|file| report.relative(&file["path"]) == name).unwrap()["status"]
    };
    assert_eq!(*status("repo/AGENTS.md"), json!({ "pi": "loaded", "codex": "cut", "claude-code": "skipped" }));
    assert_eq!(
        *status("repo/.claude/rules/sql.md"),
        json!({ "pi": "skipped", "codex": "skipped", "claude-code": "on-demand" })
    );
}

#[test]
fn links_imports_and_copies_are_no_gaps() {
    let rules = "# Shop\n\n- Amounts are in cents.\n";
    for claude_md in [None, Some("@AGENTS.md\n"), Some(rules)] {
        let tree = Tree::new(&[("repo/AGENTS.md", rules), ("repo/.agents/skills/till/SKILL.md", &skill("till"))]);
        tree.link("repo/.claude/skills", "../.agents/skills");
        match claude_md {
            Some(text) => tree.write("repo/CLAUDE.md", text),
            None => tree.link("repo/CLAUDE.md", "AGENTS.md"),
        }
        tree.run(&["compare", "--trusted"]).expect(0).says("all of them get the same");
        tree.run(&["compare"]).expect(0).says("(till): not sent to pi").says("till/SKILL.md: Pass --approve");
    }
}

#[test]
fn under_all_agents_a_finding_is_given_once_and_names_them() {
    let tree = Tree::new(&[("repo/AGENTS.md", &"- Amounts are in cents.\n".repeat(2000))]);
    tree.write("repo/pi-inspect.toml", "harnesses = [\"pi\", \"codex\"]\nlimits.max-prompt-tokens = 99999\n");
    let agents = |flags: &[&str], rule: &str| {
        let report = tree.json(&[&["check"], flags].concat());
        let of_rule = list(&report["findings"]).iter().filter(|finding| text(&finding["rule"]) == rule);
        of_rule.map(|finding| finding["harnesses"].clone()).collect::<Vec<_>>()
    };
    assert_eq!(agents(&[], "file-too-large"), [json!(["pi", "codex"])]);
    assert_eq!(agents(&["--harness", "all"], "cut-file"), [json!(["codex"])]);
    assert!(agents(&["--harness", "pi"], "cut-file").is_empty());
}

#[test]
fn agents_are_not_said_to_agree_about_what_was_not_read() {
    let cases: [(&str, &[u8], &str); 5] = [
        ("AGENTS.md", b"\xFF\xFE-\0 \0A\0\n\0", "AGENTS.md could not be compared: it is saved as UTF-16"),
        ("CLAUDE.md", b"\xFF\xFE-\0 \0A\0\n\0", "CLAUDE.md could not be compared: it is saved as UTF-16"),
        (".agents/skills/a/SKILL.md", b"\xFF\xFE-\0-\0-\0\n\0", "SKILL.md could not be compared"),
        (".claude/rules/big.md", &vec![b'a'; 5 << 20], "big.md could not be compared"),
        ("CLAUDE.md", &vec![b'a'; 5 << 20], "pi is left out"),
    ];
    for (name, bytes, caveat) in cases {
        let tree = Tree::new(&[]);
        tree.write_bytes(&format!("repo/{name}"), bytes);
        tree.run(&["compare", "--trusted"]).expect(0).says("The comparison is incomplete").says(caveat);
        assert_eq!(tree.json(&["compare"])["compare"]["complete"], false, "{name}");
    }
}
