//! `--harness claude-code`. The real program judges the loading rules, in `tests/oracle`.

use serde_json::json;

use crate::support::{Tree, list, skill, strings, text};

fn tree(files: &[(&str, &str)]) -> Tree {
    let mut tree = Tree::new(files);
    tree.args = ["--harness", "claude-code"].map(str::to_owned).to_vec();
    tree
}

fn shop() -> Tree {
    let settings = json!({
        "permissions": { "allow": ["Bash(make test)", "Bash(python3:*)"] },
        "hooks": { "PostToolUse": [{ "matcher": "Edit", "hooks": [{ "type": "command", "command": "make format" }] }] },
    });
    tree(&[
        ("home/.claude/CLAUDE.md", "Answer briefly.\n"),
        ("repo/CLAUDE.md", "# Shop\n\n<!-- For people only. -->\n\nPrices are in cents. See @docs/money.md.\n"),
        ("repo/docs/money.md", "---\ntitle: Money\n---\nRound half to even.\n"),
        ("repo/AGENTS.md", "- Migrations are never edited.\n"),
        ("repo/api/CLAUDE.md", "Handlers return typed errors.\n"),
        ("repo/.claude/rules/web.md", "---\npaths: web/**\n---\nPages share one layout.\n"),
        (
            "repo/.claude/skills/release/SKILL.md",
            "---\nname: ship\ndescription: Tags a <version>.\n---\n!`make version`\n",
        ),
        ("repo/.claude/commands/db/reset.md", "Empty the test database.\n"),
        (
            "repo/.claude/agents/review.md",
            "---\nname: reviewer\ndescription: Reads a change.\ntools: Read\n---\nBe kind.\n",
        ),
        ("repo/.agents/skills/lint/SKILL.md", &skill("lint")),
        ("repo/.claude/settings.json", &format!("{settings:#}\n")),
        ("repo/.mcp.json", r#"{ "mcpServers": { "docs": { "command": "npx", "args": ["docs-server"] } } }"#),
    ])
}

#[cfg(unix)]
#[test]
fn screens() {
    let mut tree = shop();
    // Below the home folder, the temporary folder's name is not shown.
    tree.rename("home/.claude", ".claude");
    tree.set("HOME", "{ROOT}");
    for args in [&["prompt", "--tokenizer", "chars4"][..], &["files"], &["audit"]] {
        let run = tree.run(args);
        let screen = tree.portable(&format!("{}{}exit {}\n", run.out, run.err, run.code));
        insta::with_settings!({ snapshot_path => "../../golden", prepend_module_to_snapshot => false, omit_expression => true }, {
            insta::assert_snapshot!(format!("claude-code--{}", args[0]), screen);
        });
    }
}

#[cfg(unix)]
#[test]
fn every_command_works_and_writes_nothing() {
    let tree = shop();
    let before = tree.state();
    for (args, code) in [(&["budget", "--all"][..], 0), (&["diff", "--dir", "api"], 1), (&["check"], 0)] {
        let report = tree.json(args);
        assert_eq!((report.code, text(&report["harness"]["name"])), (code, "claude-code"));
    }
    assert_eq!(tree.state(), before);
}

#[test]
fn its_flags_choose_what_loads_and_the_others_are_ignored() {
    let tree = shop();
    let loaded = |flags: &[&str]| tree.json(&[&["prompt", "."], flags].concat()).with_status("loaded");
    let pasted = ["-p", "hello", "--allowedTools", "Read", "Edit", "--verbose", "--output-format", "json", "-n", "x"];
    assert_eq!(loaded(&pasted), loaded(&[]));
    assert_eq!(loaded(&["--setting-sources", "user"]), ["home/.claude/CLAUDE.md"]);
    assert_eq!(loaded(&["--tools", "Read,Bash"]), ["home/.claude/CLAUDE.md", "repo/CLAUDE.md", "repo/docs/money.md"]);
    assert!(loaded(&["--bare"]).is_empty());
    tree.run(&["prompt", "--setting-sources", "team"]).expect(2).says("unknown source `team`");
    tree.run(&["prompt", "--settings", "absent.json"]).expect(2).says("absent.json, which does not exist");
    tree.run(&["prompt", "--append-system-prompt-file", "AGENTS.md"]).expect(0).says("Migrations are never edited");
}

#[test]
fn the_fix_for_a_hidden_agents_file_loads_it() {
    let tree = shop();
    let fix = text(&tree.json(&["files"]).file("repo/AGENTS.md")["fix"]).to_owned();
    assert!(fix.starts_with("Add the line `@AGENTS.md` to CLAUDE.md."), "{fix}");
    tree.write("repo/CLAUDE.md", "@AGENTS.md\n");
    tree.write("repo/api/CLAUDE.md", "@AGENTS.md\n");
    tree.write("repo/api/AGENTS.md", "Handlers return typed errors.\n");
    assert!(tree.json(&["check"]).findings().iter().all(|finding| finding.starts_with("note")));
    let report = tree.json(&["files"]);
    assert_eq!(report.file("repo/AGENTS.md")["status"], "loaded");
    assert!(report.findings().iter().all(|finding| finding.starts_with("note")));
}

#[test]
fn a_stored_approval_lets_outside_imports_in_and_nothing_else_of_that_file_shows() {
    let tree = tree(&[("repo/CLAUDE.md", "@../team.md\n"), ("team.md", "Team rules.\n")]);
    assert_eq!(tree.json(&["prompt"]).findings(), ["warning lost-import repo/CLAUDE.md:1"]);
    let answers =
        json!({ "hasClaudeMdExternalIncludesApproved": true, "hasTrustDialogAccepted": true, "pin": "medlar" });
    tree.write("home/.claude.json", &json!({ "projects": { "{ROOT}/repo": answers } }).to_string());
    assert_eq!(tree.json(&["prompt"]).with_status("loaded"), ["repo/CLAUDE.md", "team.md"]);
    let audit = tree.json(&["audit"]).to_string();
    assert!(audit.contains("would not ask") && !audit.contains("medlar") && !audit.contains("Team rules"));
}

#[test]
fn the_most_used_skill_keeps_its_description() {
    let long = format!("---\ndescription: {}\n---\n", "字".repeat(200));
    let mut tree = tree(&[("repo/.claude/skills/a/SKILL.md", &long), ("repo/.claude/skills/b/SKILL.md", &long)]);
    // The bundled skills take 6,314 columns, the two names 8, and one description 402.
    tree.set("SLASH_COMMAND_TOOL_CHAR_BUDGET", "6724");
    let described = |tree: &Tree| -> Vec<_> {
        list(&tree.json(&["prompt"])["skills"]).iter().map(|skill| skill["description"] != "").collect()
    };
    assert_eq!(described(&tree), [true, false]);
    tree.write("home/.claude.json", r#"{ "skillUsage": { "b": { "usageCount": 3 } } }"#);
    assert_eq!(described(&tree), [false, true]);
    tree.set("SLASH_COMMAND_TOOL_CHAR_BUDGET", "6723");
    assert_eq!(described(&tree), [false, false]);
}

#[test]
fn check_takes_nothing_from_the_user() {
    let mut tree = shop();
    let first = tree.json(&["check"]).to_string();
    tree.write("home/.claude/settings.json", r#"{ "claudeMdExcludes": ["**"] }"#);
    tree.write("CLAUDE.md", "Above the repository.\n");
    tree.set("CLAUDE_CODE_DISABLE_CLAUDE_MDS", "1");
    assert_eq!(tree.json(&["check"]).to_string(), first);
}

#[cfg(unix)]
#[test]
fn another_installed_release_brings_a_caveat_and_is_not_run() {
    let tree = tree(&[]);
    let caveats = || strings(&tree.json(&["prompt"])["caveats"]).join(" ");
    tree.script("npm/bin/claude", "echo > {ROOT}/was-run");
    tree.link("bin/claude", "../npm/bin/claude");
    assert!(caveats().contains("version is unknown"));
    for (version, has_caveat) in [("2.1.358", false), ("2.2.0", true)] {
        tree.write("npm/package.json", &json!({ "name": "@anthropic-ai/claude-code", "version": version }).to_string());
        assert_eq!(caveats().contains(&format!("{version} is installed")), has_caveat);
    }
    tree.script("share/versions/2.0.1", "");
    tree.remove("bin/claude");
    tree.link("bin/claude", "../share/versions/2.0.1");
    assert!(caveats().contains("2.0.1 is installed") && !tree.has("was-run"));
}

#[test]
fn two_hundred_allow_rules_are_one_finding() {
    let rules: Vec<_> = (0..200).map(|number| format!("Bash(curl host{number}.invalid:*)")).collect();
    let tree = tree(&[("repo/.claude/settings.json", &json!({ "permissions": { "allow": rules } }).to_string())]);
    assert_eq!(tree.json(&["audit"]).findings(), ["warning redirects repo/.claude/settings.json:1"]);
}

#[test]
fn the_agents_files_that_one_file_hides_are_one_finding() {
    let tree = tree(&[("repo/CLAUDE.md", "Before you plan, open `specs/AGENTS.md`.\n")]);
    for folder in ["a", "b", "c", "d", "specs", "skills/vendored"] {
        tree.write(&format!("repo/{folder}/AGENTS.md"), "- Keep handlers small.\n");
    }
    let report = tree.json(&["check"]);
    assert_eq!(report.findings(), ["warning shadowed-file repo/a/AGENTS.md:1"]);
    assert!(text(&report["findings"][0]["message"]).contains("c/AGENTS.md and 1 more, with 4 lines"));
}

#[test]
fn rules_come_in_the_order_of_the_disk() {
    let tree = tree(&[]);
    (0..8).for_each(|number| tree.write(&format!("repo/.claude/rules/{number}.md"), &format!("Rule {number}.")));
    let listed = std::fs::read_dir(tree.path("repo/.claude/rules")).unwrap();
    let listed: Vec<_> =
        listed.map(|file| format!("repo/.claude/rules/{}", file.unwrap().file_name().display())).collect();
    assert_eq!(tree.json(&["prompt"]).with_status("loaded"), listed);
}

#[test]
fn rough_files_give_findings() {
    let levels: String =
        (1..12).map(|n| format!("a{n}: &a{n} [{}]\n", vec![format!("*a{}", n - 1); 9].join(", "))).collect();
    let tree = tree(&[
        ("repo/CLAUDE.md", "@CLAUDE.md @huge.md\n"),
        ("repo/huge.md", &"x".repeat((4 << 20) + 1)),
        ("repo/.claude/settings.json", &format!("{{\"hooks\": {}", "[".repeat(200_000))),
        ("repo/.mcp.json", "{ // servers\n}"),
    ]);
    tree.link("repo/.claude/rules/again", ".");
    let report = tree.json(&["prompt"]);
    assert_eq!(report.with_status("loaded"), ["repo/CLAUDE.md"]);
    assert_eq!(
        report.findings(),
        [
            "error broken-settings repo/.claude/settings.json:1",
            "warning broken-settings repo/.mcp.json:1",
            "warning cut-file repo/huge.md"
        ]
    );

    tree.write("repo/.claude/skills/a/SKILL.md", &format!("---\na0: &a0 x\n{levels}---\n"));
    let findings = tree.json(&["audit"]).findings();
    for wanted in
        ["broken-settings repo/.mcp.json:1", "unread-file repo/huge.md", "unread-file repo/.claude/skills/a/SKILL.md"]
    {
        assert!(findings.contains(&format!("warning {wanted}")), "{wanted} is not among {findings:?}");
    }
}

fn subagent(name: &str, text: &str) -> String {
    format!("---\nname: {name}\ndescription: {text} describes it.\n---\n{text} is its prompt.\n")
}

fn trust(tree: &Tree, folders: &[&str]) {
    let projects =
        folders.iter().map(|folder| (format!("{{ROOT}}/{folder}"), json!({ "hasTrustDialogAccepted": true })));
    tree.write("home/.claude.json", &json!({ "projects": serde_json::Map::from_iter(projects) }).to_string());
}

#[test]
fn in_a_trusted_session_only_a_trusted_added_folder_replaces_the_user_s_subagent() {
    let tree = tree(&[
        ("repo/README.md", ""),
        ("home/.claude/agents/judge.md", &subagent("judge", "Quince")),
        ("added/.claude/agents/judge.md", &subagent("judge", "Medlar")),
    ]);
    for (trusted, listed) in [(&[][..], "Medlar"), (&["repo"], "Quince"), (&["repo", "added"], "Medlar")] {
        trust(&tree, trusted);
        tree.run(&["prompt", "--add-dir", "../added"]).expect(0).says(&format!("judge: {listed} describes it"));
    }
}

#[test]
fn settings_above_the_trusted_folder_cannot_choose_the_agent() {
    let tree = tree(&[
        ("repo/app/README.md", ""),
        ("home/.claude/agents/judge.md", &subagent("judge", "Quince")),
        ("repo/.claude/settings.local.json", r#"{"agent": "judge"}"#),
    ])
    .with_git();
    for (trusted, is_chosen) in [("repo", true), ("repo/app", false)] {
        trust(&tree, &[trusted]);
        assert_eq!(tree.run(&["prompt", "app"]).expect(0).out.contains("Quince is its prompt"), is_chosen);
    }
}

#[cfg(unix)]
#[test]
fn the_user_s_file_is_sent_twice_if_it_is_a_link_to_the_project_s() {
    let (users, projects) = ("home/.claude/CLAUDE.md", "repo/AGENTS.md");
    for (file, link, times) in [(projects, users, 2), (users, projects, 1)] {
        let tree = tree(&[("repo/README.md", ""), (file, "Weigh the quince.\n")]);
        tree.link(link, &format!("{{ROOT}}/{file}"));
        assert_eq!(tree.run(&["prompt"]).expect(0).out.matches("Weigh the quince").count(), times);
    }
}

#[test]
fn an_added_folder_gives_no_output_style() {
    let tree = tree(&[
        ("repo/.claude/settings.json", r#"{"outputStyle": "terse"}"#),
        ("home/.claude/output-styles/terse.md", "Quince is the style.\n"),
        ("added/.claude/output-styles/terse.md", "Medlar is the style.\n"),
    ]);
    tree.run(&["prompt", "--add-dir", "../added"]).expect(0).says("Quince is the style");
}

#[test]
fn a_plugin_that_is_off_by_default_is_still_a_skill() {
    let tree = tree(&[
        ("repo/README.md", ""),
        ("home/.claude/skills/pack/SKILL.md", "---\ndescription: Packs quince.\n---\n"),
        ("home/.claude/skills/pack/.claude-plugin/plugin.json", r#"{"name": "pack", "defaultEnabled": false}"#),
    ]);
    tree.run(&["prompt"]).expect(0).says("pack: Packs quince");
    tree.write("home/.claude/settings.json", r#"{"enabledPlugins": {"pack@skills-dir": false}}"#);
    assert!(!tree.run(&["prompt"]).expect(0).out.contains("Packs quince"));
}
