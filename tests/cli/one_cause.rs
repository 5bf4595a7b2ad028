//! `check` reports one cause once, with all its places.

use crate::quiet::rules;
use crate::support::{Tree, skill};

#[test]
fn a_heavy_root_file_is_one_error_however_many_files_it_cuts() {
    let (root, own) = (rules(780, "root"), rules(100, "package"));
    let tree = Tree::new(&[("repo/AGENTS.md", &root), ("repo/a/AGENTS.md", &own), ("repo/b/AGENTS.md", &own)]);
    let report =
        tree.json(&["check", "--harness", "codex", "--max-file-tokens", "99999", "--max-prompt-tokens", "99999"]);
    assert_eq!(report.findings(), ["error cut-file repo/AGENTS.md"]);
}

#[test]
fn copies_of_one_file_are_one_finding_and_stubs_are_none() {
    for (text, expected) in [(rules(20, "tax"), 1), ("Follow the GUIDE.md beside this file.".to_owned(), 0)] {
        let tree = Tree::new(&[("repo/AGENTS.md", &text), ("repo/a/AGENTS.md", &text), ("repo/b/AGENTS.md", &text)]);
        assert_eq!(tree.json(&["check"]).findings().len(), expected, "{text}");
    }
}

#[test]
fn one_dead_path_in_many_files_is_one_warning() {
    for (files, warnings) in [(3, 3), (4, 1)] {
        let tree = Tree::new(&[("repo/docs/a.md", "")]);
        (0..files)
            .for_each(|at| tree.write(&format!("repo/p{at}/AGENTS.md"), &format!("For p{at}, read `docs/gone.md`.")));
        assert_eq!(tree.json(&["check"]).findings().len(), warnings);
    }
}

#[test]
fn one_rule_against_many_files_is_one_conflict_and_an_archive_has_none() {
    let tree = Tree::new(&[("repo/AGENTS.md", "- Use pnpm."), ("repo/archive/AGENTS.md", "- Use bun.")]);
    assert_eq!(tree.json(&["check"]).findings(), [""; 0]);
    tree.write("repo/a/AGENTS.md", "- Use yarn.");
    tree.write("repo/b/AGENTS.md", "- Use npm.");
    assert_eq!(tree.json(&["check"]).findings(), ["warning conflict repo/a/AGENTS.md:1"]);
    tree.run(&["check"]).says("b/AGENTS.md").says("the first also conflicts with 1 other file");
}

#[test]
fn many_imports_with_one_mistake_are_one_warning() {
    let tree = Tree::new(&[("repo/web/CLAUDE.md", "@docs/a.md\n@docs/b.md\n@docs/c.md\n@docs/d.md\n")]);
    ["a", "b", "c", "d"].iter().for_each(|name| tree.write(&format!("repo/docs/{name}.md"), "Be brief."));
    assert_eq!(
        tree.json(&["check", "--harness", "claude-code"]).findings(),
        ["warning lost-import repo/web/CLAUDE.md:1"]
    );
}

#[test]
fn many_paths_in_one_moved_or_missing_folder_are_one_finding() {
    for (count, holder, expected, cause) in [
        (10, "src/shop", 10, "It may now be src/shop/db/t3.py."),
        (11, "src/shop", 1, "the files of src/ are now in src/shop/, which also breaks 10 other references"),
        (11, "", 1, "there is no folder src/db/, which also breaks 10 other references"),
    ] {
        let text: String = (0..count).map(|number| format!("Read `src/db/t{number}.py`.\n\n")).collect();
        let tree = Tree::new(&[("repo/AGENTS.md", &text), ("repo/src/a.py", "")]);
        for number in (0..count).filter(|_| !holder.is_empty()) {
            tree.write(&format!("repo/{holder}/db/t{number}.py"), "");
        }
        let report = tree.json(&["check"]);
        assert_eq!(report.findings().len(), expected);
        assert!(report["findings"].to_string().contains(cause), "{cause}");
    }
}

#[test]
fn a_merged_finding_keeps_the_fix_of_each_place() {
    let link = "See [the guide](Guide.md).";
    let tree = Tree::new(&[("repo/AGENTS.md", link), ("repo/guide.md", "")]);
    for folder in ["a", "b", "c"] {
        tree.write(&format!("repo/{folder}/AGENTS.md"), &format!("{link} It is about {folder}."));
    }
    let report = tree.json(&["check"]);
    assert_eq!(report.findings(), ["warning dead-reference repo/AGENTS.md:1"]);
    assert_eq!(report["findings"][0]["detail"].to_string(), r#"["a/AGENTS.md:1: Change the path to ../guide.md."]"#);
}

#[test]
fn two_files_that_shadow_each_other_are_one_finding_with_the_smaller_move() {
    let tree = Tree::new(&[("repo/AGENTS.md", &rules(20, "tax")), ("repo/CLAUDE.md", &rules(15, "stock"))]);
    let report = tree.json(&["check", "--harness", "all"]);
    assert_eq!(report.findings(), ["warning shadowed-file repo/CLAUDE.md:1"]);
    assert!(report["findings"][0]["message"].to_string().contains("Also, AGENTS.md has 20 lines"));
    assert!(report["findings"][0]["fix"].to_string().contains("into AGENTS.md"));
}

#[test]
fn a_copy_of_all_the_rules_is_one_finding() {
    let tree = Tree::new(&[("repo/CLAUDE.md", "- Be brief."), ("repo/may/CLAUDE.md", "- Hurry.")]);
    for topic in ["tax", "stock", "wage", "rent"] {
        for folder in ["repo", "repo/may"] {
            tree.write(&format!("{folder}/.claude/rules/{topic}.md"), &rules(20, topic));
        }
    }
    let findings = tree.json(&["check", "--harness", "claude-code"]).findings();
    assert_eq!(findings, ["warning duplicate-text repo/may/.claude/rules/rent.md"]);
}

#[test]
fn a_habit_is_one_finding_and_a_wrapper_in_any_language_is_a_note() {
    for (body, severity) in [("Count the coins.", "warning"), ("Invocá la skill `NAME`.", "note")] {
        let tree = Tree::new(&[("repo/CLAUDE.md", "- Be brief.")]);
        for name in ["rent", "stock", "tax", "wage"] {
            tree.write(&format!("repo/.claude/skills/{name}/SKILL.md"), &skill(name));
            tree.write(&format!("repo/.claude/commands/{name}.md"), &body.replace("NAME", name));
        }
        let report = tree.json(&["check", "--harness", "claude-code"]);
        assert_eq!(report.findings(), [format!("{severity} skill-collision repo/.claude/commands/rent.md")]);
        assert!(report["findings"][0]["detail"][2].to_string().contains("takes the name `wage`"));
    }
}
