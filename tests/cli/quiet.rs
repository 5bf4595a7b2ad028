//! A warning needs evidence, and its advice looks at what is there.

use crate::support::{Tree, skill};

pub fn rules(count: usize, topic: &str) -> String {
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
        ("The codec is `src/db/codec.ts/.js`.", false),
        ("Read `src/server.ts` (or `src/server.js`).", false),
        ("The type is `src/db/UserRow`.", false),
        (r"Queries are in `Src\Db`.", false),
        ("`src/db/users.ts` is compiled to `src/db/users.js`. Then run `node src/db/users.js`.", false),
        ("Usuarios: crear `src/db/roles.ts`.", false),
        ("Sync with `skills/sync/AGENTS.md`.", false),
        ("Progress is in `docs/state.md`.", false),
        ("Run `node ../src/start.js`.", false),
    ];
    let text: String = lines.iter().map(|(line, _)| format!("{line}\r\n\r\n")).collect();
    let tree = Tree::new(&[
        ("repo/AGENTS.md", &text),
        ("repo/docs/a.md", ""),
        ("repo/src/useMap.ts", ""),
        ("repo/src/db/users.ts", ""),
        ("repo/lib/services/a.ts", ""),
        ("repo/lib/log/a.ts", ""),
    ]);
    let dead = lines.iter().enumerate().filter(|(_, (_, is_dead))| *is_dead);
    let expected: Vec<_> =
        dead.map(|(at, _)| format!("warning dead-reference repo/AGENTS.md:{}", at * 2 + 1)).collect();
    assert_eq!(tree.json(&["check"]).findings(), expected);
    tree.run(&["check"]).says("Change the path to src/db/users.ts.");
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

#[test]
fn a_path_from_outside_a_build_output_and_a_pattern_are_not_dead() {
    let text = "Edit `acme/shop/tap/brew.rb`.\n\nEdit `tap/old/tap/brew.rb`.\n\n`src/worker.js` is emitted by Vite.\n\n\
                `src/worker.js` は出力名です。\n\nFences take `sh title=\"./a.examples.ts\"` or `./a.examples.ts`.\n";
    let files = [("repo/AGENTS.md", text), ("repo/tap/brew.rb", ""), ("repo/src/worker.ts", ""), ("repo/b.ts", "")];
    let expected = ["warning dead-reference repo/AGENTS.md:3", "note dead-reference repo/AGENTS.md:1"];
    assert_eq!(Tree::new(&files).json(&["check"]).findings(), expected);
}

#[test]
fn a_shadowed_digest_is_a_note_if_it_gives_the_loaded_file_the_last_word() {
    for (line, severity) in [
        ("If the two differ, AGENTS.md wins.", "note"),
        ("如有冲突，以 AGENTS.md 为准。", "note"),
        ("AGENTS.md is old; this file is authoritative.", "warning"),
        ("AGENTS.md is not authoritative.", "warning"),
    ] {
        let digest = rules(20, "tax") + line;
        let tree = Tree::new(&[("repo/AGENTS.md", "- Be brief.\n"), ("repo/CLAUDE.md", &digest)]);
        assert_eq!(tree.json(&["check"]).findings(), [format!("{severity} shadowed-file repo/CLAUDE.md:1")], "{line}");
    }
}

#[test]
fn a_link_to_a_readme_of_one_line_is_a_note() {
    let tree =
        Tree::new(&[("repo/AGENTS.md", "- Be brief."), ("repo/README.md", "# Ledger\n\nA toy for tax season.\n")]);
    tree.link("repo/CLAUDE.md", "README.md");
    assert_eq!(tree.json(&["check"]).findings(), ["note shadowed-file repo/CLAUDE.md:3"]);
}

#[test]
fn a_path_that_starts_with_a_variable_has_not_moved() {
    let tree = Tree::new(&[("repo/AGENTS.md", "Read `API/design/events.md`."), ("repo/gateway/design/events.md", "")]);
    assert_eq!(tree.json(&["check"]).findings(), ["note dead-reference repo/AGENTS.md:1"]);
}

#[test]
fn nobody_starts_an_agent_in_the_folder_of_one_spec() {
    let (root, own) = ("- Use pnpm.", "- Use yarn.");
    let tree = Tree::new(&[("repo/AGENTS.md", root), ("repo/specs/AGENTS.md", own), ("repo/specs/7/AGENTS.md", own)]);
    assert_eq!(tree.json(&["check"]).findings(), ["warning conflict repo/specs/AGENTS.md:1"]);
}

#[test]
fn a_file_that_opens_by_pointing_to_the_loaded_one_is_a_note() {
    let addition = "Read AGENTS.md first.\n\n".to_owned() + &rules(20, "tax");
    let tree = Tree::new(&[("repo/AGENTS.md", "- Be brief.\n"), ("repo/CLAUDE.md", &addition)]);
    assert_eq!(tree.json(&["check"]).findings(), ["note shadowed-file repo/CLAUDE.md:3"]);
}

#[test]
fn a_path_that_another_file_creates_or_that_has_a_template_is_not_dead() {
    let tree = Tree::new(&[
        ("repo/AGENTS.md", "Read `docs/brief.md`.\n\nRead `docs/team-release-notes.md`.\n\nRead `docs/gone.md`."),
        ("repo/web/AGENTS.md", "Create `docs/brief.md` for each task."),
        ("repo/docs/a.md", ""),
        ("repo/templates/team-release-notes.md", ""),
    ]);
    assert_eq!(tree.json(&["check"]).findings(), ["warning dead-reference repo/AGENTS.md:5"]);
}

#[test]
fn a_dead_link_in_an_installed_skill_is_a_note() {
    let text = |name| skill(name) + "\nRead [the guide](guide.md).\n";
    let tree = Tree::new(&[
        ("repo/skills-lock.json", concat!('\u{feff}', r#"{"skills": {"theirs": {}}}"#)),
        ("repo/.agents/skills/ours/SKILL.md", &text("ours")),
        ("repo/.agents/skills/theirs/SKILL.md", &text("theirs")),
    ]);
    let expected = ["warning", "note"].into_iter().zip(["ours", "theirs"]);
    let expected =
        expected.map(|(level, name)| format!("{level} dead-reference repo/.agents/skills/{name}/SKILL.md:8"));
    assert_eq!(tree.json(&["check"]).findings(), expected.collect::<Vec<_>>());
}

#[test]
fn a_dropped_skill_that_adds_little_is_a_note() {
    let kept = skill("tax") + &rules(30, "tax");
    for (lost, severity) in [
        (skill("tax") + "Follow .pi/skills/tax/SKILL.md.", "note"),
        (skill("tax") + "Invoke the `tax` skill.", "note"),
        (kept.clone() + "- Use the shell tool.", "note"),
        (skill("tax") + &rules(30, "fare"), "warning"),
    ] {
        let tree = Tree::new(&[("repo/.pi/skills/tax/SKILL.md", &kept), ("repo/.agents/skills/tax/SKILL.md", &lost)]);
        let expected = format!("{severity} skill-collision repo/.agents/skills/tax/SKILL.md");
        assert_eq!(tree.json(&["check"]).findings(), [expected], "{lost}");
    }
}

#[test]
fn a_folder_that_is_nowhere_is_only_a_note() {
    let tree = Tree::new(&[("repo/AGENTS.md", "Hooks are in `src/hooks/`."), ("repo/src/a.ts", "")]);
    assert_eq!(tree.json(&["check"]).findings(), ["note dead-reference repo/AGENTS.md:1"]);
}

#[test]
fn a_shadowed_block_of_a_tool_or_a_short_mirror_is_a_note() {
    let block = format!("<!-- ledger:start -->\n{}<!-- ledger:end -->\n", rules(20, "fare"));
    for (lost, expected) in [
        (block.clone(), "note shadowed-file repo/CLAUDE.md:2"),
        (block.clone() + "- Never round.", "warning shadowed-file repo/CLAUDE.md:2"),
        (block.replace("ledger:end", ""), "warning shadowed-file repo/CLAUDE.md:2"),
        (rules(10, "tax") + "- Never round.\n- Pay on Fridays.", "note shadowed-file repo/CLAUDE.md:11"),
    ] {
        let tree = Tree::new(&[("repo/AGENTS.md", &rules(10, "tax")), ("repo/CLAUDE.md", &lost)]);
        assert_eq!(tree.json(&["check"]).findings(), [expected], "{lost}");
    }
}

#[test]
fn a_command_that_a_subfolder_only_shows_is_a_note() {
    let tree = Tree::new(&[("repo/AGENTS.md", "- Use pnpm."), ("repo/a/AGENTS.md", "```sh\nnpm run lint\n```")]);
    assert_eq!(tree.json(&["check"]).findings(), ["note conflict repo/a/AGENTS.md:2"]);
}

#[test]
fn a_path_that_starts_with_its_package_has_not_moved() {
    let tree = Tree::new(&[("repo/AGENTS.md", "Read `ui/src/panel.dart`."), ("repo/pkg/ui/lib/src/panel.dart", "")]);
    assert_eq!(tree.json(&["check"]).findings(), ["note dead-reference repo/AGENTS.md:1"]);
}

#[test]
fn the_imported_files_of_two_packages_may_differ() {
    let tree = Tree::new(&[
        ("repo/CLAUDE.md", "@a/RULES.md\n@b/RULES.md"),
        ("repo/a/RULES.md", "- Use pnpm."),
        ("repo/b/RULES.md", "- Use yarn."),
    ]);
    assert_eq!(tree.json(&["check", "--harness", "claude-code"]).findings(), ["note conflict repo/b/RULES.md:1"]);
}

#[test]
fn a_path_in_frontmatter_is_not_judged_by_the_words_above_a_later_code_block() {
    let head = "---\nname: a\ndescription: Ships.\nallowed-tools: Bash(/Users/marit/ship.sh)\n---\n";
    let text = format!("{head}{}\nFor example:\n\n```\nship\n```\n", rules(20, "tax"));
    let tree = Tree::new(&[("repo/.pi/skills/a/SKILL.md", &text)]);
    assert_eq!(tree.json(&["check"]).findings(), ["warning dead-reference repo/.pi/skills/a/SKILL.md:4"]);
}

#[test]
fn a_dotted_template_folder_is_passed_over_and_a_personal_import_is_a_note() {
    let tree = Tree::new(&[
        ("repo/AGENTS.md", "@notes.local.md\n"),
        ("repo/Shop.Template/content/AGENTS.md", "Read [the guide](gone.md)."),
    ]);
    assert_eq!(tree.json(&["check"]).findings(), ["note unexpanded-import repo/AGENTS.md:1"]);
}

#[test]
fn a_decision_record_a_servers_home_and_another_repositorys_guide_are_not_dead() {
    let text = "@docs/adr/7-cache.md\n\n```\nssh marit@shop\ncd /home/marit/code/shop\n```\n\nRead `billing/CLAUDE.md`.\n\n\
                Read `docs/CLAUDE.md`.\n\nRead `/home/piet/code/shop/a.md`.\n";
    let tree = Tree::new(&[
        ("repo/CLAUDE.md", text),
        ("repo/docs/adr/7-cache.md", "`src/cache.py` is slow."),
        ("repo/src/a.py", ""),
    ]);
    let expected = ["warning dead-reference repo/CLAUDE.md:10", "warning dead-reference repo/CLAUDE.md:12"];
    assert_eq!(tree.json(&["check", "--harness", "claude-code"]).findings(), expected);
}

#[test]
fn a_page_among_subagents_is_a_note_if_the_instructions_cite_it() {
    for (line, severity) in [("Read `.claude/agents/risks.md`.", "note"), ("Be brief.", "warning")] {
        let tree = Tree::new(&[("repo/CLAUDE.md", line), ("repo/.claude/agents/risks.md", "# Risks\n\nFloods.\n")]);
        let expected = format!("{severity} dropped-file repo/.claude/agents/risks.md:1");
        assert_eq!(tree.json(&["check", "--harness", "claude-code"]).findings(), [expected]);
    }
}

#[test]
fn a_generated_skill_table_is_a_note_and_the_same_tag_after_it_is_an_error() {
    let list = "<available_skills>\n\nledger\n\n</available_skills>\n\n";
    let tree = Tree::new(&[("repo/AGENTS.md", &format!("<skills_system>\n\n{list}</skills_system>\n\n{list}"))]);
    let findings = |command| tree.json(&[command]).findings();
    assert_eq!(findings("check"), ["error forged-tag repo/AGENTS.md:11", "note forged-tag repo/AGENTS.md:3"]);
    assert_eq!(findings("audit"), ["error forged-tag repo/AGENTS.md:11", "warning forged-tag repo/AGENTS.md:3"]);
}

#[test]
fn a_file_that_is_lost_only_far_down_is_a_note() {
    for (folder, severity) in [("apps/web/src", "warning"), ("apps/web/src/cart", "note")] {
        let tree =
            Tree::new(&[("repo/AGENTS.md", &rules(9, "tax")), (&format!("repo/{folder}/CLAUDE.md"), "- Hurry.")]);
        let expected = format!("{severity} shadowed-file repo/AGENTS.md:1");
        assert_eq!(tree.json(&["check", "--harness", "claude-code"]).findings(), [expected]);
    }
}

#[test]
fn nobody_starts_an_agent_in_an_earlier_version() {
    for (folder, count) in [("legacy", 1), ("legacy/v1", 0), ("src/legacy/tax", 1), ("rule-archives/may", 0)] {
        let tree =
            Tree::new(&[("repo/AGENTS.md", "- Use pnpm."), (&format!("repo/{folder}/AGENTS.md"), "- Use yarn.")]);
        assert_eq!(tree.json(&["check"]).findings().len(), count, "{folder}");
    }
}

#[test]
fn a_cited_page_in_lower_case_is_a_note_and_an_assistants_workspace_is_passed_over() {
    for (line, severity) in [("Roles are in `agents/claude.md`.", "note"), ("Be brief.", "warning")] {
        let tree = Tree::new(&[
            ("repo/CLAUDE.md", line),
            ("repo/agents/claude.md", "- Plan first."),
            ("repo/bot/AGENTS.md", &rules(20, "chat")),
            ("repo/bot/SOUL.md", ""),
        ]);
        let expected = format!("{severity} wrong-case repo/agents/claude.md");
        assert_eq!(tree.json(&["check", "--harness", "claude-code"]).findings(), [expected]);
    }
}
