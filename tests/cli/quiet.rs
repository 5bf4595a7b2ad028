//! One cause is reported once, advice looks at what is there, and a dead reference needs evidence.

use crate::support::{Tree, skill};

fn rules(count: usize, topic: &str) -> String {
    (0..count).map(|number| format!("- Keep {topic} record {number} in its own ledger.\n")).collect()
}

#[test]
fn each_kind_of_dead_reference_stands_beside_one_that_is_not() {
    let lines = [
        ("Read `docs/gone.md`.", true),
        ("Read `elsewhere/gone.md`.", false),
        ("Services are in `src/services/`.", true),
        ("Bundles are in `src/dist/`.", false),
        ("Import `src/db/users`.", false),
        ("Logging is in `src/db/log`.", true),
        ("Tables are in `src/DB/users.ts`.", true),
        ("`useMap.js` draws it.", true),
        ("`users.js` runs it.", false),
        ("Tests are in `src/unit/a.test.ts`.", true),
        ("Users are in `server/db/users.ts`.", true),
        ("Run `node src/seed.js`.", true),
        ("Run `pytest src/one.ts`.", false),
        (r"The key list is in `C:\Users\marit\keys.txt`.", true),
        ("Open https://a.example.invalid/Users/piet/a.", false),
        ("`docs/old.md` → `docs/a.md`", false),
        ("`src/old.ts` 曾经很长。", false),
    ];
    let text: String = lines.iter().map(|(line, _)| format!("{line}\r\n\r\n")).collect();
    let tree = Tree::new(&[
        ("repo/AGENTS.md", &text),
        ("repo/docs/a.md", ""),
        ("repo/src/useMap.ts", ""),
        ("repo/src/db/users.ts", ""),
    ]);
    let dead = lines.iter().enumerate().filter(|(_, (_, is_dead))| *is_dead);
    let expected: Vec<_> =
        dead.map(|(at, _)| format!("warning dead-reference repo/AGENTS.md:{}", at * 2 + 1)).collect();
    assert_eq!(tree.json(&["check"]).findings(), expected);
    tree.run(&["check"]).says("Change the path to src/db/users.ts.");
}

#[test]
fn a_heavy_root_file_is_one_error_however_many_files_it_cuts() {
    let (root, own) = (rules(780, "root"), rules(100, "package"));
    let tree = Tree::new(&[("repo/AGENTS.md", &root), ("repo/a/AGENTS.md", &own), ("repo/b/AGENTS.md", &own)]);
    let report =
        tree.json(&["check", "--harness", "codex", "--max-file-tokens", "99999", "--max-prompt-tokens", "99999"]);
    assert_eq!(report.findings(), ["error cut-file repo/AGENTS.md"]);
}

#[test]
fn a_shadowed_file_is_a_note_only_if_the_model_is_told_to_read_it() {
    for (winner, severity) in [
        ("开始前请先阅读 CLAUDE.md。", "note"),
        ("Read these first:\n\n- `CLAUDE.md`", "note"),
        ("Do not read CLAUDE.md.", "warning"),
        ("Keep CLAUDE.md in sync.", "warning"),
    ] {
        let tree = Tree::new(&[("repo/AGENTS.md", winner), ("repo/CLAUDE.md", &rules(6, "tax"))]);
        assert_eq!(
            tree.json(&["check"]).findings(),
            [format!("{severity} shadowed-file repo/CLAUDE.md:1")],
            "{winner}"
        );
    }
}

#[test]
fn a_guide_for_people_is_never_shortened_or_emptied() {
    let tree = Tree::new(&[("repo/AGENTS.md", "Be brief."), ("repo/CONTRIBUTING.md", &rules(30, "tax"))]);
    tree.link("repo/CLAUDE.md", "CONTRIBUTING.md");
    let findings = tree.json(&["check", "--max-file-tokens", "50"])["findings"].to_string();
    assert!(findings.contains("Leave that file as it is") && findings.contains("Replace the link with a short file"));
}

#[test]
fn a_readme_needs_no_frontmatter_and_no_link_goes_where_a_folder_is() {
    let tree = Tree::new(&[
        ("repo/.pi/skills/README.md", "Our skills."),
        ("repo/.pi/skills/a/SKILL.md", &skill("a")),
        ("repo/.claude/skills/a/SKILL.md", &skill("a")),
    ]);
    tree.run(&["files", "--approve", "--why", ".pi/skills/README.md"]).says("a README is not a skill");
    tree.run(&["files", "--harness", "claude-code", "--why", ".pi/skills/a/SKILL.md"]).says("is loaded in its place");
}
