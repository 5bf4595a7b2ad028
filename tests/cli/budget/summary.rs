use crate::support::{Tree, skill};

#[cfg(unix)]
#[test]
fn the_summary_fits_one_screen_in_the_worst_case() {
    let mut tree = Tree::new(&[]);
    let (mut folder, long) = ("repo".to_owned(), "很长的名字".repeat(4));
    for index in 0..40 {
        folder += "/folder";
        tree.write(&format!("{folder}/AGENTS.md"), &format!("Rule {index}.\n@missing.md\n"));
        tree.write(&format!("{folder}/CLAUDE.md"), &format!("A rule that is lost, number {index}.\n"));
        tree.write(&format!("{folder}/.agents/skills/s{index}/SKILL.md"), &skill(&format!("s{index}")));
        tree.write(&format!("home/.pi/agent/extensions/{long}{index}.ts"), "");
    }
    tree.write("home/.pi/agent/mcp.json", r#"{"mcpServers": {"one": {"command": "x"}}}"#);
    tree.cwd = tree.path(&folder);
    for (columns, trust) in [("80", "-a"), ("80", "-na"), ("48", "-a")] {
        tree.set("COLUMNS", columns);
        let run = tree.run(&["prompt", "--summary", trust]).expect(0).says("smaller sources").says("Paid on every");
        assert_eq!((run.out.lines().count(), run.err.as_str()), (40, ""), "{}", run.out);
        assert!(run.out.lines().all(|line| line.chars().count() <= columns.parse().unwrap()), "{}", run.out);
    }
}

#[test]
fn the_full_summary_ends_on_the_budget() {
    let tree = Tree::new(&[("repo/AGENTS.md", "Rules.\n"), ("repo/CLAUDE.md", "Other rules, which are lost.\n")]);
    let summary = tree.run(&["prompt"]).says("shadowed-file").err;
    assert!(summary.lines().next_back().unwrap().starts_with("Paid on every request"), "{summary}");
}

#[test]
fn a_manual_skill_is_no_problem_and_each_skill_is_listed_once() {
    let manual = "---\ndescription: By hand.\ndisable-model-invocation: true\n---\n";
    let tree = Tree::new(&[
        ("home/.agents/skills/hand/SKILL.md", manual),
        ("home/.agents/skills/auto/SKILL.md", &skill("auto")),
    ]);
    for command in [&["prompt"][..], &["files"], &["files", "--why", "hand"]] {
        let run = tree.run(command).expect(0);
        let screen = (run.out + &run.err).to_lowercase();
        assert!(!screen.contains("not loaded") && !screen.contains("fix:"), "{screen}");
    }
    let screen = tree.run(&["budget"]).says("hand unlisted").out;
    assert_eq!(screen.lines().filter(|line| line.trim_start().starts_with("auto ")).count(), 1);
}
