//! Questions about one text or one file: `files --why TEXT`, `files --for`, `budget FILE`, and the short forms.

use crate::support::{Tree, case, case_names, list, number, strings, text};

const CLAUDE: [&str; 2] = ["--harness", "claude-code"];

/// Each match as `place cause`.
fn matches(tree: &Tree, words: &str, args: &[&str]) -> Vec<String> {
    let report = tree.json(&[&["files", "--why", words], args].concat());
    let line = |found: &serde_json::Value| {
        format!("{} {}", report.place(&found["location"]), found["cause"].as_str().unwrap_or("sent"))
    };
    list(&report["search"]["matches"]).iter().map(line).collect()
}

#[test]
fn a_pasted_rule_is_found_with_the_reason_that_it_is_not_sent() {
    let rules = "\u{feff}# Shop\r\n\r\n- **Never** ship on\r\n  a Friday.\r\n- 金額一律以分為單位。\r\n";
    let tree = Tree::new(&[("repo/AGENTS.md", "- Quince is the till.\n"), ("repo/CLAUDE.md", rules)]);
    let run = tree.run(&["files", "--why", "- never ship on a friday"]).expect(0);
    run.says("pi does not send this text")
        .says("CLAUDE.md:3 is not sent")
        .says("see: AGENTS.md")
        .says("sent by claude-code");
    assert_eq!(matches(&tree, "以分为单位", &CLAUDE), ["repo/CLAUDE.md:5 sent"]);
    tree.run(&["files", "--why", "ship on a monday"]).expect(0).says("was not found in 2 files");
}

#[test]
fn a_passage_of_a_loaded_file_may_still_not_be_sent() {
    let rules = "---\nnote: count twice\n---\n<!-- Count twice. -->\n\nCount twice.\n";
    let tree = Tree::new(&[("repo/CLAUDE.md", rules)]);
    let expected = ["repo/CLAUDE.md:6 sent", "repo/CLAUDE.md:2 not-in-prompt", "repo/CLAUDE.md:4 not-in-prompt"];
    assert_eq!(matches(&tree, "count twice", &CLAUDE), expected);
    assert!(matches(&tree, "count twice", &[]).iter().all(|found| found.ends_with(" sent")));

    tree.write("repo/AGENTS.md", &format!("Count twice.\n{}Count twice.\n", "Filler words.\n".repeat(3000)));
    let found = matches(&tree, "count twice", &["--harness", "codex"]);
    assert_eq!(found[..2], ["repo/AGENTS.md:1 sent", "repo/AGENTS.md:3002 over-budget"]);
}

#[test]
fn skills_documents_and_the_files_of_other_agents_are_searched() {
    let tree = Tree::new(&[
        ("repo/AGENTS.md", "Read docs/money.md first.\n"),
        ("repo/docs/money.md", "Round half up.\n"),
        ("repo/NOTES.md", "Round half up.\n"),
        ("repo/.cursor/rules/a.mdc", "Sort the shelf.\n"),
        ("repo/api/AGENTS.md", "Sort the shelf.\n"),
        (
            "home/.agents/skills/till/SKILL.md",
            "---\nname: till\ndescription: Open the drawer.\n---\nOpen the drawer.\n",
        ),
        ("home/.agents/skills/till/more/steps.md", "Open the drawer.\n"),
    ]);
    assert_eq!(
        matches(&tree, "round half up", &[]),
        ["repo/docs/money.md:1 on-demand", "repo/NOTES.md:1 not-in-prompt"]
    );
    let found = matches(&tree, "sort the shelf", &[]);
    assert_eq!(found, ["repo/.cursor/rules/a.mdc:1 other-agent", "repo/api/AGENTS.md:1 below-folder"]);
    let found = matches(&tree, "open the drawer", &[]).join(" ").replace("home/.agents/skills/till/", "");
    assert_eq!(found, "SKILL.md:3 sent SKILL.md:5 on-demand more/steps.md:1 on-demand");
    tree.run(&["files", "--append-system-prompt", "Be brief.", "--why", "be brief"])
        .says("A flag or a setting gives it");
}

#[test]
fn subagents_settings_and_ignored_files_in_subfolders_are_searched() {
    let tree = Tree::new(&[
        ("repo/.gitignore", "*.local.md\n"),
        ("repo/api/CLAUDE.local.md", "My own notes.\n"),
        ("repo/.claude/agents/judge.md", "---\nname: judge\ndescription: Weigh the fruit.\n---\nWeigh the fruit.\n"),
        ("repo/.codex/config.toml", "# A remark.\ndeveloper_instructions = \"Stack the crates.\"\n"),
    ]);
    assert_eq!(matches(&tree, "my own notes", &CLAUDE), ["repo/api/CLAUDE.local.md:1 on-demand"]);
    let found = matches(&tree, "weigh the fruit", &CLAUDE);
    assert_eq!(found, ["repo/.claude/agents/judge.md:3 sent", "repo/.claude/agents/judge.md:5 on-demand"]);
    assert_eq!(matches(&tree, "stack the crates", &["--harness", "codex"]), ["repo/.codex/config.toml:2 untrusted"]);
    assert!(matches(&tree, "a remark", &["--harness", "codex"]).is_empty());
}

#[test]
fn text_in_a_file_that_is_not_utf8_is_found_and_called_garbled() {
    let tree = Tree::new(&[]);
    tree.write_bytes("repo/AGENTS.md", b"\xD6\xD0\xCE\xC4\n");
    tree.run(&["files", "--why", "中文"]).says("AGENTS.md:1 is not sent").says("Save the file as UTF-8");
}

#[test]
fn a_search_tells_nothing_about_private_text() {
    let tree = Tree::new(&[
        ("repo/CLAUDE.md", "@.env\n@../outside.md\nDeploy with API_KEY=sk-0123456789abcdefghijklmn today.\n"),
        ("repo/.env", "WORD=hidden quince\n"),
        ("outside.md", "A hidden medlar.\n"),
    ]);
    let ask =
        |words: &str, format: &str| tree.run(&["files", "--why", words, "--format", format, CLAUDE[0], CLAUDE[1]]);
    for format in ["terminal", "json"] {
        assert_eq!(ask("hidden quince", format).says("private: .env").out, ask("hidden damson", format).out);
        assert!(!ask("deploy with", format).says("today").out.contains("0123456789"));
    }
    assert_eq!(ask("hidden medlar", "json").out, ask("hidden damson", "json").out);
    ask("hidden medlar", "terminal").says("outside.md:1");
}

/// `tests/oracle/on_read.py` recorded `loaded` from the real Claude Code.
#[cfg(unix)]
#[test]
fn a_read_loads_what_it_loads_in_claude_code() {
    for name in case_names("on-read") {
        let case = case(&name);
        let mut loaded = Tree::of_case(&case).json(&["files", "--for", text(&case["read"])]).with_status("loaded");
        loaded.sort();
        assert_eq!(loaded, strings(&case["loaded"]), "{name}");
    }
}

#[test]
fn the_rules_for_a_file_come_with_their_reasons() {
    let tree = Tree::new(&[
        ("repo/CLAUDE.md", "Root.\n"),
        ("repo/src/db/CLAUDE.md", "Ledger.\n"),
        ("repo/src/db/AGENTS.md", "Cents.\n"),
        ("repo/src/ui/CLAUDE.md", "Van.\n"),
        ("repo/.claude/rules/sql.md", "---\npaths: src/db/**\n---\nMedlar.\n"),
        ("repo/.claude/settings.json", r#"{"permissions": {"deny": ["Read(./src/db/*.key)"]}}"#),
    ]);
    let ask = |file: &str, agent: &str| tree.run(&["files", "--for", file, "--harness", agent]);
    let run = ask("src/db/new.ts", "claude-code").says("its pattern `src/db/**` matches").says("does not exist");
    assert!(!run.says("reads no AGENTS.md once it finds CLAUDE.md").out.contains("src/ui"));
    ask("src/db/a.key", "claude-code").says("The deny rule at .claude/settings.json:1 matches");
    for agent in ["pi", "codex"] {
        ask("src/db/new.ts", agent).says("nothing more").says("src/db/AGENTS.md why: it is below the folder");
    }
    ask("src/ui/new.ts", "codex").says("src/ui/CLAUDE.md why: it is below the folder where codex starts, and even");
    ask("src", "pi").expect(2).says("is a folder");
    let why = |file: &str| tree.run(&["files", "--for", file, "--why", "medlar", CLAUDE[0], CLAUDE[1]]);
    why("src/db/new.ts").says("sql.md:4 is sent ");
    why("src/ui/new.ts").says("sql.md:4 is sent only on demand");
}

#[test]
fn the_start_decides_what_loads_on_demand() {
    let tree = Tree::new(&[
        ("repo/.claude/settings.json", r#"{"claudeMdExcludes": ["**/off/CLAUDE.md"]}"#),
        ("repo/off/CLAUDE.md", "Off.\n"),
        ("repo/a/CLAUDE.md", "One.\n"),
        ("repo/a/b/AGENTS.md", "Two.\n"),
        ("repo/a/.claude/rules/css.md", "---\npaths: '*.css'\n---\nThree.\n"),
    ]);
    let report = tree.json(&["files", CLAUDE[0], CLAUDE[1]]);
    assert_eq!(report.file("repo/off/CLAUDE.md")["cause"], "disabled");
    assert_eq!(report.file("repo/a/b/AGENTS.md")["cause"], "on-demand");
    assert!(text(&report.file("repo/a/.claude/rules/css.md")["reason"]).contains("*.css"));
}

#[test]
fn one_file_is_counted_by_heading() {
    let rules = "# Stock\n\nCount it.\n\n## 货架\n\n```\n# Not a heading\n```\n\n# Money\n\nUse cents.\n";
    let tree = Tree::new(&[("repo/AGENTS.md", rules), ("repo/api/AGENTS.md", "# Api\n"), ("repo/.env", "# Quince\n")]);
    let report = tree.json(&["budget", "AGENTS.md"]);
    let (budget, file) = (&report["file_budget"], &report["file_budget"]["tree"]);
    let headings = list(&file["children"]);
    assert_eq!(Vec::from_iter(headings.iter().map(|node| text(&node["label"]))), ["# Stock", "# Money"]);
    assert_eq!(list(&headings[0]["children"]).len(), 1);
    assert_eq!(headings.iter().map(|node| number(&node["tokens"])).sum::<usize>(), number(&file["tokens"]));
    assert_eq!(budget["sent_tokens"], file["tokens"]);
    tree.run(&["budget", "api/AGENTS.md"]).says("# Api").says("sends no part of this file").says("Start pi in api");
    assert!(!tree.run(&["budget", ".env"]).expect(0).out.contains("Quince"));
    tree.run(&["budget", "AGENTS.md", "--all"]).expect(2).says("--all needs a folder");
}

#[test]
fn a_stat_has_the_tokens_without_the_lines() {
    let tree = Tree::new(&[("repo/a/AGENTS.md", "Quince.\n"), ("repo/b/AGENTS.md", "Medlar and sloe.\n")]);
    for format in ["terminal", "json", "markdown"] {
        let run = tree.run(&["diff", "a", "--dir", "b", "--stat", "--format", format]).expect(1).says("b/AGENTS.md");
        assert!(!run.out.contains("Medlar"), "{}", run.out);
    }
    tree.run(&["diff", "a", "--dir", "a", "--stat"]).expect(0).says("No difference");
}

#[test]
fn every_folder_with_instructions_is_compared_and_a_gap_is_listed_once() {
    let tree = Tree::new(&[
        ("repo/AGENTS.md", "- Quince.\n"),
        ("repo/api/AGENTS.md", "- Sloe.\n"),
        ("repo/api/deep/AGENTS.md", "- Rowan.\n"),
        ("repo/api/.claude/CLAUDE.md", "- Medlar.\n"),
        ("repo/web/.claude/settings.json", "{}"),
        ("repo/node_modules/x/AGENTS.md", "- Damson.\n"),
    ]);
    let report = tree.json(&["compare", "--all"]);
    let folders: Vec<_> = list(&report["comparisons"]).iter().map(|folder| report.relative(&folder["path"])).collect();
    assert_eq!(folders, ["repo", "repo/api", "repo/api/deep"]);
    let run = tree.run(&["compare", "--all"]).expect(0).says("Not sent to every agent in api/deep");
    assert_eq!(run.out.matches("CLAUDE.md: not sent to pi or codex").count(), 1, "{}", run.out);
}

#[test]
fn a_file_that_git_ignores_still_loads_on_demand() {
    let files = ["sub/CLAUDE.local.md", "made/deep/CLAUDE.md", "made/.claude/rules/style.md"];
    let tree = Tree::new(&[("repo/.gitignore", "*.local.md\nmade/\n")]).with_git();
    for file in files {
        tree.write(&format!("repo/{file}"), "Count twice.\n");
        let run = tree.run(&[&["files", "--why", file], &CLAUDE[..]].concat()).expect(0);
        let words: Vec<_> = run.out.split_whitespace().collect();
        assert!(words.join(" ").contains("loads when the model reads a file in its folder"), "{}", run.out);
    }
}

#[test]
fn a_skipped_import_from_outside_the_repository_is_private() {
    let tree = Tree::new(&[("repo/CLAUDE.md", "@../x.md\n"), ("x.md", "Count twice.\n")]);
    assert!(matches(&tree, "count twice", &CLAUDE).is_empty());
    tree.run(&["files", "--why", "count twice", "--format", "json", CLAUDE[0], CLAUDE[1]]).says("the text is private");

    // The user's own file may name any path.
    let tree = tree.with_git();
    tree.write("repo/CLAUDE.md", "Be brief.\n");
    tree.commit();
    tree.write("repo/CLAUDE.local.md", "@../x.md\n");
    assert_eq!(matches(&tree, "count twice", &CLAUDE), ["x.md:1 not-in-prompt"]);
}
