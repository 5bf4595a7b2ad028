//! `conflicts`, with judges that answer, lie, hang and fail.

use std::collections::HashSet;

use itertools::Itertools;
use serde_json::json;

use crate::support::{BINARY, Tree, list, text};

const ROOT_RULES: &str = "# Shop\n\n- Tests talk to a **real** database.\n";
const API_RULES: &str = "- 测试里的数据库一律用假的。\n";

fn tree() -> Tree {
    let mut tree = Tree::new(&[("repo/AGENTS.md", ROOT_RULES), ("repo/api/AGENTS.md", API_RULES)]);
    tree.cwd = tree.path("repo/api");
    tree
}

fn claim(line: usize, quote: &str, why: &str) -> serde_json::Value {
    json!({
        "a": { "path": "api/AGENTS.md", "line": 1, "quote": "一律用假的" },
        "b": { "path": "AGENTS.md", "line": line, "quote": quote },
        "why": why,
    })
}

/// A judge that keeps what it is asked, and where, and says this.
fn answering(tree: &Tree, answer: &str) {
    tree.write("answer", answer);
    tree.script("bin/judge", "cat >> {ROOT}/asked; pwd > {ROOT}/where; cat {ROOT}/answer");
}

fn read(tree: &Tree, name: &str) -> String {
    std::fs::read_to_string(tree.path(name)).unwrap()
}

#[test]
fn an_opinion_whose_quotes_hold_is_a_finding() {
    let tree = tree();
    let answer = json!({ "conflicts": [claim(3, "talk to a real database", "Real or fake.\u{1b}[2J")] });
    answering(&tree, &format!("Let me think {{about it}}.\n```json\n{answer}\n```\n"));
    let report = tree.json(&["conflicts", "--judge-command", "judge"]);
    assert_eq!((report.code, report.findings()), (1, vec!["warning conflict repo/api/AGENTS.md:1".to_owned()]));
    assert_eq!(report.place(&report["findings"][0]["locations"][1]), "repo/AGENTS.md:3");
    assert_eq!(report["findings"][0]["opinion"], true);
    assert!(!read(&tree, "where").starts_with(&tree.root));
    assert_eq!(read(&tree, "asked"), tree.run(&["conflicts", "--print-request"]).expect(0).out);

    let run = tree.run(&["conflicts", "--judge-command", "judge"]).expect(1);
    assert!(!run.out.contains('\u{1b}'));
    run.says("Asking the judge: 1 request,").says("in a model's opinion: Real or fake.␛[2J");
}

#[test]
fn pairs_that_cannot_be_checked_are_dropped_and_counted() {
    let tree = tree();
    let mut elsewhere = claim(3, "real", "");
    elsewhere["b"]["path"] = "../home/.ssh/config".into();
    let lies = [
        claim(3, "never written", ""),
        claim(1, "talk to a", ""),
        claim(99, "real", ""),
        claim(3, "", ""),
        elsewhere,
        json!(7),
    ];
    answering(&tree, &json!({ "conflicts": lies }).to_string());
    let report = tree.json(&["conflicts", "--judge-command", "judge"]);
    assert_eq!((report.code, report.findings().len()), (0, 0));
    assert_eq!(report["conflicts"]["judge"]["dropped"], 6);
}

#[test]
fn a_judge_that_fails_is_never_no_conflicts() {
    let tree = tree();
    tree.script("bin/hangs", "sleep 600 & wait");
    tree.script("bin/fails", "echo '{\"conflicts\": []}'; printf 'out of credit\\n\\nSee:\\n  a.md\\n' >&2; exit 3");
    tree.script("bin/echoes", "cat");
    tree.script("bin/floods", "yes");
    for (judge, cause) in [
        ("hangs", "did not answer within 2 s"),
        ("fails", "out of credit"),
        ("echoes", "gave no JSON object"),
        ("floods", "printed over 4 MiB"),
        ("missing", "not found"),
    ] {
        let limit = if judge == "hangs" { "2" } else { "60" };
        let run = tree.run(&["conflicts", "--judge-command", judge, "--judge-timeout", limit]).expect(2).says(cause);
        assert!(!run.out.contains("No conflict"), "{}", run.out);
    }
    tree.run(&["conflicts", "--judge"]).expect(2).says("none is on PATH");
}

#[test]
fn a_parent_folder_needs_no_request_of_its_own_and_no_outside_file_is_sent() {
    let tree = tree();
    tree.write("repo/api/v2/AGENTS.md", "- Version two is frozen.\n");
    tree.write("home/secret", "- The vault's word is quince.\n");
    tree.link("repo/web/AGENTS.md", "{ROOT}/home/secret");
    answering(&tree, "{\"conflicts\": []}");
    let report = tree.json(&["conflicts", "--all", "--judge-command", "judge"]);
    let asked = read(&tree, "asked");
    assert_eq!((report.code, asked.matches("END OF FILES").count()), (0, 1));
    assert!(!asked.contains("quince") && text(&list(&report["caveats"])[0]).contains("web/AGENTS.md"));
}

#[test]
fn many_files_are_packed_so_that_every_two_meet() {
    let tree = Tree::new(&[]);
    let requests = |count: usize, lines: usize| {
        for number in 0..count {
            tree.write(&format!("repo/.claude/rules/r{number}.md"), &"- The shelf holds quince.\n".repeat(lines));
        }
        tree.run(&["conflicts", "--harness", "claude-code", "--print-request"])
    };
    assert_eq!(requests(60, 1).expect(0).out.matches("END OF FILES").count(), 1);

    let printed = requests(60, 100).expect(0).out;
    let names = |request: &str| request.lines().filter(|line| line.starts_with("FILE ")).map(str::to_owned).collect();
    let packed: Vec<Vec<String>> = printed.split("END OF FILES").map(names).collect();
    let pairs: HashSet<(_, _)> = packed.iter().flat_map(|names| names.iter().tuple_combinations()).collect();
    assert_eq!((packed.len() - 1, pairs.len()), (21, 60 * 59 / 2));

    requests(60, 1000).expect(2).says("over 1000 requests");
}

#[test]
fn a_printed_request_steers_no_terminal_and_no_log() {
    let tree = Tree::new(&[("repo/##[error]x/AGENTS.md", "A \u{1b}]0;title\u{7} rule ##[group].\n")]);
    for line in [&["conflicts", "--all", "--print-request"][..], &["check", "--format", "markdown"]] {
        let out = tree.run(line).out;
        assert!(out.contains("error]x") && !out.contains("##[") && !out.contains('\u{1b}'), "{out}");
    }
}

#[test]
fn ctrl_c_ends_the_judge_and_what_it_started() {
    let tree = tree();
    // The judge sends the signal itself. Its child holds the pipe open for as long as it lives.
    assert!(std::process::Command::new("mkfifo").arg(tree.path("pipe")).status().unwrap().success());
    tree.script(
        "bin/judge",
        "pwd > {ROOT}/where; exec 3> {ROOT}/pipe; (sleep 20; echo survived >&3) & kill -INT $1; wait",
    );
    let mut command = tree.command(BINARY, &["conflicts", "--judge-command", "judge $PPID"]);
    let mut child = command.stderr(std::process::Stdio::null()).spawn().unwrap();
    assert_eq!(read(&tree, "pipe"), "");
    assert_eq!(std::os::unix::process::ExitStatusExt::signal(&child.wait().unwrap()), Some(2));
    assert!(!std::path::Path::new(read(&tree, "where").trim()).exists());
}

#[test]
fn only_the_command_line_names_a_judge() {
    let mut tree = tree();
    tree.script("repo/bin/pi", "touch {ROOT}/ran");
    tree.script("repo/bin/judge", "touch {ROOT}/ran");
    tree.set("PATH", "{ROOT}/repo/bin:{ROOT}/bin");
    tree.run(&["conflicts", "--judge"]).expect(2);
    tree.run(&["conflicts", "--judge-command", "judge"]).expect(2);
    tree.script("bin/pi", "touch {ROOT}/ran");
    for command in ["conflicts", "prompt", "audit", "check"] {
        tree.run(&[command]).expect(0);
    }
    assert!(!tree.has("ran"));
}
