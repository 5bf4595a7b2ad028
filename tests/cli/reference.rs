//! What is generated from the program must match what is committed.

use crate::support::{Tree, project_file};

#[test]
fn the_generated_docs_are_current() {
    for (file, args) in [
        ("docs/rules.md", ["explain", "--markdown"]),
        ("docs/schemas/config.json", ["schema", "config"]),
        ("docs/schemas/report.json", ["schema", "report"]),
    ] {
        let committed = std::fs::read_to_string(project_file(file)).unwrap();
        assert!(Tree::new(&[]).run(&args).out == committed, "renew it: cargo run -- {} > {file}", args.join(" "));
    }
}

#[test]
fn explain_gives_the_why_and_the_fix_or_the_nearest_rule() {
    let tree = Tree::new(&[]);
    tree.run(&["explain", "cut-description"]).expect(0).says("Why In YAML").says("Fix Put the description");
    tree.run(&["explain", "shadow-file"]).expect(2).says("did you mean `shadowed-file`?");
    tree.run(&["explain"]).expect(0).says("unused-ignore");
}

#[test]
fn help_completions_and_the_man_page_know_the_commands() {
    let tree = Tree::new(&[]);
    for command in ["prompt", "files", "budget", "diff", "audit", "check"] {
        tree.run(&[command, "--help"]).expect(0).says(&format!("Examples: pi-inspect {command}"));
    }
    for shell in ["bash", "zsh", "fish", "powershell"] {
        tree.run(&["completions", shell]).expect(0).says("against-pi");
    }
    tree.run(&["man"]).expect(0).says(".TH pi-inspect 1");
    tree.run(&["man", "check"]).expect(0).says("baseline");
}
