//! What `check` passes over, broken files, the pre-commit hook, and what a team sees.

use std::fs;

use serde_json::Value;

use crate::check::words;
use crate::support::{Tree, list, project_file, skill, text};

const NONE: [&str; 0] = [];

#[test]
fn samples_and_the_like_are_passed_over_and_counted_until_they_are_included() {
    let material = ["skills/a", "examples/app", "templates", "tests/__fixtures__/a", "vendor/lib", ".cursor"];
    let tree = Tree::new(&[
        ("repo/skills/a/SKILL.md", &skill("a")),
        ("repo/cli/SKILL.md", &skill("b")),
        ("repo/cli/go.mod", ""),
    ]);
    for folder in material.iter().chain(&["examples", "cli", ".github"]) {
        tree.write(&format!("repo/{folder}/AGENTS.md"), "@a.md\n\nFine.\u{e0068}\u{e0069}\u{e0021}");
    }
    let stacks = |args: &[&str]| list(&tree.json(args)["check"]["stacks"]).len();
    assert_eq!(stacks(&["check"]), 4);
    tree.run(&["check"]).says("Skipped 6 instruction files");
    assert_eq!([stacks(&["check", "examples/app/AGENTS.md"]), stacks(&["check", "examples/app"])], [0, 1]);
    assert!(tree.json(&["audit"]).findings().iter().any(|finding| finding.contains("vendor/lib/AGENTS.md")));
    tree.write("repo/pi-inspect.toml", "include = [\"examples\", \"templates/AGENTS.md\"]");
    assert_eq!(stacks(&["check"]), 6);
}

#[test]
fn a_few_lines_that_reword_the_winner_are_not_lost() {
    let winner =
        "- Always run the unit tests before each commit.\n- Use pnpm for installs.\n- 金额一律以分为单位保存。\n";
    let reworded = "- Before committing, run the tests.\n- Install with pnpm.\n- 保存金额时以分为单位\n";
    let tree = Tree::new(&[("repo/AGENTS.md", winner), ("repo/CLAUDE.md", reworded)]);
    assert_eq!(tree.json(&["check"]).findings(), NONE);
    for own in ["- Use npm for installs.", "- Never use pnpm for installs.", "- Prices are integer cents."] {
        tree.write("repo/CLAUDE.md", &format!("{reworded}{own}"));
        assert_eq!(tree.json(&["check"]).findings(), ["warning shadowed-file repo/CLAUDE.md:4"], "{own}");
    }
}

#[test]
fn a_link_in_the_wrong_case_to_the_loaded_file_loses_nothing() {
    let tree = Tree::new(&[("repo/AGENTS.md", "Rules.")]);
    tree.link("repo/claude.md", "AGENTS.md");
    assert_eq!(tree.json(&["check"]).findings(), NONE);
}

#[test]
fn every_agent_is_told_of_a_broken_link() {
    let tree = Tree::new(&[("repo/.agents/skills/a", "../../skills/a"), ("repo/.claude/skills/a", "../../skills/a")]);
    tree.link("repo/AGENTS.md", "gone.md");
    tree.link("repo/CLAUDE.md", "gone.md");
    for (agent, files) in
        [("codex", [".agents/skills/a", "AGENTS.md"]), ("claude-code", [".claude/skills/a", "CLAUDE.md"])]
    {
        let findings = tree.json(&["check", "--harness", agent]).findings();
        assert!(
            files.iter().all(|file| findings.contains(&format!("warning broken-symlink repo/{file}"))),
            "{findings:?}"
        );
    }
}

#[test]
fn no_fix_moves_text_into_a_file_without_room() {
    let tree = Tree::new(&[
        ("repo/AGENTS.md", &words(4000)),
        ("repo/CLAUDE.md", &"- Prices are integer cents.\n".repeat(300)),
    ]);
    tree.run(&["check"]).says("would put AGENTS.md over a size limit");
    tree.run(&["check", "--max-file-tokens", "9000"]).says("Move its rules into AGENTS.md");
}

#[test]
fn a_dangling_link_is_reported_unless_colleagues_may_have_its_target() {
    let tree = Tree::new(&[("repo/.gitignore", "built/\n")]);
    tree.link("repo/.pi/skills/gone", "../../gone");
    tree.link("repo/.pi/skills/built", "../../built/a");
    tree.link("repo/.pi/skills/installed", "../../node_modules/a");
    tree.link("repo/.agents", ".elsewhere");
    let expected = ["warning broken-symlink repo/.agents", "warning broken-symlink repo/.pi/skills/gone"];
    assert_eq!(tree.json(&["check"]).findings(), expected);
}

#[test]
fn only_a_path_alone_is_a_link_checked_out_as_text() {
    let tree = Tree::new(&[
        ("repo/.agents/skills", "../shared"),
        ("repo/docs/a.md", ""),
        ("repo/a/AGENTS.md", "See ../docs/a.md"),
    ]);
    tree.write("repo/.pi/skills/LICENSE", "MIT");
    assert_eq!(tree.json(&["check"]).findings(), ["warning broken-symlink repo/.agents/skills"]);
}

#[test]
fn merge_markers_in_code_count_unless_the_file_is_about_them() {
    let fenced = "```\n<<<<<<< HEAD\nnpm i\n=======\npnpm i\n>>>>>>> main\n```\n";
    let tree = Tree::new(&[
        ("repo/AGENTS.md", &fenced.replace('\n', "\r")),
        ("repo/a/AGENTS.md", &format!("A conflict:\n{fenced}")),
    ]);
    assert_eq!(tree.json(&["check"]).findings(), ["warning merge-markers repo/AGENTS.md:2"]);
}

#[test]
fn the_fix_for_a_filter_that_misses_a_global_skill_works() {
    let tree = Tree::new(&[
        ("home/.pi/agent/skills/sql/SKILL.md", &skill("sql")),
        ("repo/.pi/settings.json", r#"{"skills": ["!sql"]}"#),
    ]);
    let fixed = r#"["~/.pi/agent/skills", "!sql"]"#;
    let report = tree.json(&["files", "--approve"]);
    assert!(matches!(list(&report["findings"]), [only] if text(&only["fix"]).contains(fixed)));
    tree.write("repo/.pi/settings.json", &format!(r#"{{"skills": {fixed}}}"#));
    let report = tree.json(&["files", "--approve"]);
    assert!(report.findings().is_empty() && report.with_status("loaded").is_empty());
}

#[test]
fn the_hook_sees_deletions_and_takes_a_name_with_a_dash() {
    let hook = fs::read_to_string(project_file(".pre-commit-hooks.yaml")).unwrap();
    assert!(hook.contains("always_run: true"));
    let entry: Vec<_> =
        hook.lines().find_map(|line| line.strip_prefix("  entry: pi-inspect ")).unwrap().split(' ').collect();
    let tree = Tree::new(&[("repo/rules.md", "Rules."), ("repo/big/AGENTS.md", &words(6000)), ("repo/-notes.txt", "")])
        .with_git();
    tree.link("repo/api/AGENTS.md", "../rules.md");
    tree.commit();
    let args = [&entry[..], &["-notes.txt"]].concat();
    assert_eq!(tree.json(&args).findings(), NONE);
    tree.git(&["rm", "-q", "rules.md"]);
    assert_eq!(tree.json(&args).findings(), ["warning broken-symlink repo/api/AGENTS.md"]);
    tree.run(&["check", "-typo"]).expect(2);
}

#[test]
fn findings_of_the_baseline_are_one_line_and_no_annotation() {
    let tree = Tree::new(&[("repo/AGENTS.md", "@a.md\n"), ("repo/api/AGENTS.md", "@b.md\n")]).with_git();
    tree.commit();
    for format in ["terminal", "github"] {
        let run = tree.run(&["check", "--baseline", "HEAD", "--format", format]).says("2 findings in the baseline");
        assert!(!run.out.contains("unexpanded-import"));
    }
    assert_eq!(list(&tree.json(&["check", "--baseline", "HEAD"])["findings"]).len(), 2);
}

#[test]
fn a_sarif_message_doubles_braces_and_links_its_related_locations() {
    let tree =
        Tree::new(&[("repo/{0}/AGENTS.md", "- Use pnpm."), ("repo/{0}/CLAUDE.md", "- Prices are integer cents.")]);
    let sarif: Value = serde_json::from_str(&tree.run(&["check", "--format", "sarif"]).out).unwrap();
    let result = &sarif["runs"][0]["results"][0];
    let message = text(&result["message"]["text"]);
    assert!(message.starts_with("{{0}}/CLAUDE.md has") && message.contains("[{{0}}/AGENTS.md](1)"), "{message}");
    assert_eq!(result["relatedLocations"][0]["id"], 1);
}

#[test]
fn a_snapshot_survives_trailing_blanks_and_other_line_ends() {
    let tree = Tree::new(&[("repo/AGENTS.md", "One.\n"), ("repo/pi-inspect.toml", "[[snapshots]]\nfile = \"p.snap\"")]);
    let snapshot = tree.run(&["prompt", "--format", "snapshot"]).out;
    for saved in [snapshot.replacen('\n', " \n", 1), snapshot.replace('\n', "\r")] {
        tree.write("repo/p.snap", &saved);
        tree.run(&["check"]).expect(0);
    }
    tree.write("repo/AGENTS.md", "One. \n");
    tree.run(&["check"]).expect(1);
}

#[test]
fn lone_carriage_returns_hide_nothing() {
    let shared: String = (1..40).map(|number| format!("- Rule number {number} holds everywhere.\n")).collect();
    let findings = |line_end: &str| {
        let files = [
            ("AGENTS.md", format!("# A\n@a.md\n{shared}")),
            ("CLAUDE.md", "# B\n- Cents.\n".into()),
            ("a/AGENTS.md", format!("# C\n{shared}")),
        ];
        let tree = Tree::new(&[]);
        files.iter().for_each(|(name, text)| tree.write(&format!("repo/{name}"), &text.replace('\n', line_end)));
        tree.json(&["check", "--max-file-lines", "40"]).findings()
    };
    assert_eq!(findings("\n").len(), 4);
    assert_eq!(findings("\r"), findings("\n"));
}
