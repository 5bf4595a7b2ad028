use std::process::Command;

use crate::support::{Tree, case, list, skill, text};

const TRUSTED: &str = "[projects.\"{ROOT}/repo\"]\ntrust_level = \"trusted\"\n";
const CONFIG: &str = "repo/.codex/config.toml";

fn codex(files: &[(&str, &str)]) -> Tree {
    let mut tree = Tree::new(files);
    tree.write("repo/.git/HEAD", "ref: refs/heads/main\n");
    tree.args = ["--harness", "codex"].map(str::to_owned).to_vec();
    tree
}

fn has(tree: &Tree, args: &[&str], rule: &str, place: &str) -> bool {
    tree.json(args).findings().iter().any(|finding| finding.contains(rule) && finding.contains(place))
}

#[cfg(unix)]
#[test]
fn goldens() {
    let screens = [
        ("prompt", "every-kind-of-text", "prompt --tokenizer chars4"),
        ("files", "every-kind-of-text", "files"),
        ("audit", "trust-would-run-code", "audit"),
    ];
    for (name, tree, line) in screens {
        let tree = Tree::of_case(&case(&format!("codex/{tree}")));
        let run = tree.run(&line.split(' ').collect::<Vec<_>>());
        let screen = tree.portable(&format!("$ {line} --harness codex\nexit {}\n{}\n{}", run.code, run.out, run.err));
        insta::with_settings!({ snapshot_path => "../../golden", prepend_module_to_snapshot => false, omit_expression => true }, {
            insta::assert_snapshot!(format!("codex--{name}"), screen);
        });
    }
}

#[test]
fn every_command_works() {
    let tree = codex(&[("repo/AGENTS.md", "Above."), ("repo/sub/AGENTS.md", "Below.")]);
    tree.write(CONFIG, "developer_instructions = \"Be brief.\"");
    for (args, code) in [
        (&["files", "--why", "sub/AGENTS.md"][..], 0),
        (&["budget", "--all"], 0),
        (&["diff", "--dir", "sub"], 1),
        (&["diff", "--trust"], 1),
        (&["audit"], 0),
        (&["check"], 0),
    ] {
        let report = tree.json(args);
        assert_eq!((report.code, text(&report["harness"]["name"])), (code, "codex"), "{args:?}");
    }
}

#[test]
fn its_flags_act_as_its_own_do() {
    let tree = codex(&[("repo/sub/AGENTS.md", "Below."), ("repo/TEAM.md", "Team.")]);
    tree.write(CONFIG, "developer_instructions = \"Project.\"");
    tree.write("home/.codex/work.config.toml", "project_doc_fallback_filenames = [\"TEAM.md\"]");
    let loaded = |args: &[&str]| tree.json(&[&["prompt"], args].concat()).with_status("loaded");
    assert!(loaded(&["--yolo", "-s", "read-only", "-a", "never", "--json", "--add-dir", "a"]).is_empty());
    assert_eq!(loaded(&["-p", "work"]), ["repo/TEAM.md"]);
    assert_eq!(loaded(&["-C", "sub"]), ["repo/sub/AGENTS.md"]);
    assert_eq!(loaded(&["--trust"]), [CONFIG]);
    let report = tree.json(&["prompt", "--trust", "-c", "developer_instructions=Not TOML"]);
    assert!(text(&report["prompt"]).contains("\nNot TOML\n") && report.with_status("loaded").is_empty());
    tree.run(&["prompt", "-c", "no-value"]).expect(2).says("KEY=VALUE");
    tree.run(&["prompt", "-C", "absent"]).expect(2).says("absent");
}

#[test]
fn a_config_that_stops_codex_is_named_with_its_line() {
    for (config, cause) in [
        ("x = = 1", "not valid TOML"),
        ("project_doc_max_bytes = \"64k\"", "whole number"),
        ("profile = \"work\"", "no longer supported"),
        ("model_instructions_file = \"absent.md\"", "does not exist"),
    ] {
        let tree = codex(&[("home/.codex/config.toml", &format!("# mine\n{config}\n"))]);
        tree.run(&["prompt"]).expect(2).says("codex would not start").says("config.toml:2").says(cause);
    }
    let tree = codex(&[(CONFIG, "x = = 1")]);
    assert!(has(&tree, &["prompt"], "broken-settings", "config.toml:1"));
    tree.run(&["prompt", "--trust"]).expect(2);
}

#[test]
fn check_finds_the_cut_once_and_its_fix_works() {
    let rules = format!("{}# Last\n", "Keep it so.\n".repeat(2800));
    let tree = codex(&[("repo/AGENTS.md", &rules), ("repo/a/AGENTS.md", "One."), ("repo/b/AGENTS.md", &rules)]);
    // Nothing of the user's counts.
    tree.write("home/.codex/config.toml", "project_doc_max_bytes = 100000");
    let cuts = || {
        let report = tree.json(&["check"]);
        list(&report["findings"]).iter().filter(|finding| finding["rule"] == "cut-file").cloned().collect::<Vec<_>>()
    };
    tree.run(&["check"]).expect(1);
    let found = cuts();
    let [finding] = &found[..] else { panic!("{found:#?}") };
    for words in ["AGENTS.md is cut at line 2731", "Last", "no room is left for a/AGENTS.md, b/AGENTS.md"] {
        assert!(text(&finding["message"]).contains(words), "{finding:#}");
    }
    tree.write(CONFIG, text(&finding["fix"]).split('`').nth(1).unwrap());
    assert!(cuts().is_empty());
}

#[test]
fn a_fallback_name_is_surveyed_and_audited() {
    let tree = codex(&[("repo/sub/TEAM.md", "Fine.\u{e0068}\u{e0069}")]);
    assert!(!has(&tree, &["audit"], "hidden-text", "TEAM.md"));
    tree.write("home/.codex/config.toml", "project_doc_fallback_filenames = [\"TEAM.md\"]");
    assert!(has(&tree, &["audit"], "hidden-text", "TEAM.md") && !has(&tree, &["check"], "hidden-text", "TEAM.md"));
    tree.rename("home/.codex", "repo/.codex");
    assert!(has(&tree, &["check"], "hidden-text", "TEAM.md"));
}

#[test]
fn a_config_cannot_hide_from_the_audit_what_loads_without_it() {
    let tree = codex(&[("repo/AGENTS.md", "Rules."), (CONFIG, "project_doc_max_bytes = 0")]);
    assert_eq!(tree.json(&["audit"]).with_status("loaded"), ["repo/AGENTS.md"]);
}

#[test]
fn hints_keep_the_agent() {
    let tree = Tree::new(&[("repo/AGENTS.md", "@a.md\n")]);
    tree.run(&["prompt", "--summary", "--harness", "codex"])
        .expect(0)
        .says("`pi-inspect files --harness codex` explains");
}

#[cfg(unix)]
#[test]
fn code_that_would_run_unasked_is_a_warning() {
    let mut tree = codex(&[(CONFIG, "[mcp_servers.notes]\ncommand = \"./notes\"\n")]);
    assert!(has(&tree, &["audit"], "warning runs-code", "config.toml:2"));
    tree.write("home/.codex/config.toml", TRUSTED);
    assert!(has(&tree, &["audit"], "warning runs-code", "config.toml:2"));
    tree.set("CODEX_HOME", "{ROOT}/repo/.codex");
    assert!(has(&tree, &["audit"], "warning runs-code", "config.toml:2"));
}

#[cfg(unix)]
#[test]
fn another_installed_release_brings_a_caveat_and_is_never_run() {
    let tree = codex(&[("lib/package.json", r#"{"name": "@openai/codex", "version": "0.177.3"}"#)]);
    tree.script("lib/bin/codex.js", "echo > \"$HOME/ran\"");
    tree.link("bin/codex", "../lib/bin/codex.js");
    assert!(list(&tree.json(&["prompt"])["caveats"]).is_empty());
    tree.write("lib/package.json", r#"{"name": "@openai/codex", "version": "0.200.0"}"#);
    tree.run(&["prompt"]).says("0.200.0").says("0.177.3");
    assert!(list(&tree.json(&["check"])["caveats"]).is_empty() && !tree.has("home/ran"));
}

#[cfg(unix)]
#[test]
fn rough_files_are_findings() {
    let tree = codex(&[("repo/.agents/skills/good/SKILL.md", &skill("good")), ("secret", "hunter2")]);
    tree.write(CONFIG, &format!("a = {}", "[".repeat(200_000)));
    tree.write("repo/.agents/skills/deep/SKILL.md", &format!("---\nv: {}\n---\n", "[".repeat(50_000)));
    ["a", "b", "c"].iter().for_each(|name| tree.link(&format!("repo/.agents/skills/{name}"), "."));
    tree.link("repo/out/AGENTS.md", "../../secret");
    tree.write("repo/huge/AGENTS.md", &" ".repeat((4 << 20) + 1));
    for pipe in ["repo/AGENTS.md", "repo/.codex/hooks.json"] {
        assert!(Command::new("mkfifo").arg(tree.path(pipe)).status().unwrap().success());
    }
    for command in ["audit", "check"] {
        for (rule, place) in [
            ("would-not-start", CONFIG),
            ("unread-file", "deep/SKILL.md"),
            ("unread-file", "huge/AGENTS.md"),
            ("unread-file", "repo/AGENTS.md"),
            ("link-leaves-repo", "out/AGENTS.md"),
        ] {
            assert!(has(&tree, &[command], rule, place), "{command}: {rule} at {place}");
        }
        assert!(!tree.json(&[command]).to_string().contains("hunter2"));
    }
    assert!(has(&tree, &["audit"], "unread-file", "hooks.json"));
    tree.run(&["prompt"]).expect(2).says("deep/SKILL.md");
}

#[test]
fn a_plugin_above_codex_s_home_renames_the_bundled_skills() {
    let hidden = ["imagegen", "openai-docs", "skill-creator", "skill-installer"];
    let hidden = hidden.map(|name| format!("{{ name = \"{name}\", enabled = false }}")).join(", ");
    let config = format!("skills.max_context_tokens = 60\nskills.config = [{hidden}]\n");
    let tree = codex(&[
        ("home/.codex/config.toml", &config),
        ("repo/.agents/skills/a-name-of-some-length/SKILL.md", &skill("own")),
    ]);
    assert_eq!(list(&tree.json(&["prompt"])["skills"]).len(), 1);
    // The switches no longer match their names, so they come first and use up the budget.
    tree.write("home/.codex-plugin/plugin.json", r#"{"name": "kit"}"#);
    assert_eq!(list(&tree.json(&["prompt"])["skills"]).len(), 0);
}
