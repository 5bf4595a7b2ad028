//! A plan moves sections into linked documents.

use serde_json::Value;

use crate::patch::apply_in;
use crate::support::{Tree, list, number, text};

/// Enough text to be worth moving. It gives no orders, and repeats no other.
fn facts(fruit: &str) -> String {
    (0..14).map(|number| format!("The {fruit} crate {number} stands on {fruit} shelf {number}.\n")).collect()
}

fn read(tree: &Tree, file: &str) -> String {
    std::fs::read_to_string(tree.path(file)).unwrap()
}

fn budget(tree: &Tree, args: &[&str]) -> Value {
    tree.json(&[&["budget"], args].concat())["budget"].clone()
}

fn whats(budget: &Value) -> Vec<&str> {
    list(&budget["plan"]).iter().map(|step| text(&step["what"])).collect()
}

#[test]
fn every_agent_sends_what_the_plan_promised() {
    let commands = format!("## Build (all)\n\nRun `make test`.\n{}", facts("sloe"));
    let whole = format!(
        "# Till\n\n{commands}\n## 代码规范\n\n{}\n---\n\nLayout (short)\n---\n{}```\nsrc\n```\n\n## Rules\n\n{}",
        facts("quince"),
        facts("medlar"),
        facts("rowan")
    );
    for (agent, file) in
        [("pi", "AGENTS.md"), ("codex", "AGENTS.md"), ("claude-code", "CLAUDE.md"), ("tiny-agent", "AGENTS.md")]
    {
        for (mark, line_end) in [("", "\n"), ("\u{feff}", "\r\n")] {
            let path = format!("repo/{file}");
            let tree = Tree::new(&[(&path, &format!("{mark}{}", whole.replace('\n', line_end)))]).with_git();
            let args = ["--harness", agent, "--target", "0"];
            let before = budget(&tree, &args);
            assert_eq!(whats(&before)[0], format!("\"Layout (short)\" in {file}"));
            apply_in(&tree, "repo", &[&["budget"], &args[..]].concat());
            let after = budget(&tree, &args);
            assert_eq!(after["every_request"]["tokens"], before["target"]["remaining"], "{agent} {line_end:?}");
            assert!(whats(&after).iter().all(|what| !what.contains(file)));
            let kept = read(&tree, &path).replace(line_end, "\n");
            assert!(kept.starts_with(&format!("{mark}# Till\n\n{commands}")) && kept.ends_with(&facts("rowan")));
            assert!(
                kept.contains("[详细说明](agent-docs/代码规范.md)。\n\n---\n\nLayout (short)\n---\n\nRead ["),
                "{kept}"
            );
            let moved = format!("## 代码规范\n\n{}", facts("quince"));
            assert_eq!(read(&tree, "repo/agent-docs/代码规范.md"), moved.replace('\n', line_end));
        }
    }
}

#[test]
fn reference_goes_first_and_commands_and_core_rules_stay() {
    let titles = ["常用命令", "Security", "Code style", "Adding a fruit", "目录结构"];
    let whole: String = titles.iter().map(|title| format!("## {title}\n\n{}\n", facts(title))).collect();
    let tree = Tree::new(&[("repo/AGENTS.md", &whole)]).with_git();
    let expected: Vec<_> = titles.iter().rev().map(|title| format!("\"## {title}\" in AGENTS.md")).collect();
    let lowest = budget(&tree, &["--target", "0"]);
    assert_eq!(whats(&lowest), expected[..3]);
    tree.run(&["budget", "--target", "0"]).says("Your commands and core rules stay");
    let just_below = (number(&lowest["target"]["remaining"]) - 1).to_string();
    assert_eq!(whats(&budget(&tree, &["--target", &just_below])), expected[..3]);
}

#[test]
fn links_still_work_and_names_are_free() {
    let links = "[a](a.md) ![b](<b c.png>) [c][def] [d](#till) [e](#claude) [f](https://example.com) `[g](a.md)`\n\
        <img src=\"a.png\">\n";
    let whole = format!(
        "# Till\n\n## API\n\n{}{links}\n## 2. API\n\n{}\n## Claude\n\n{}\n[def]: a.md\n",
        facts("sloe"),
        facts("quince"),
        facts("rowan")
    );
    let files = [("repo/AGENTS.md", &*whole), ("repo/CLAUDE.md", &whole), ("repo/a.md", ""), ("repo/b c.png", "")];
    let tree = Tree::new(&files).with_git();
    tree.write("repo/agent-docs/API.md", "Taken.\n");
    apply_in(&tree, "repo", &["budget", "--target", "0"]);
    let rebased = "[a](../a.md) ![b](<../b c.png>) [c](../a.md) [d](../AGENTS.md#till) [e](../AGENTS.md#claude) \
        [f](https://example.com) `[g](a.md)`\n<img src=\"../a.png\">\n";
    assert_eq!(read(&tree, "repo/agent-docs/api-2.md"), format!("## API\n\n{}{rebased}", facts("sloe")));
    assert!(tree.has("repo/agent-docs/api-3.md") && tree.has("repo/agent-docs/claude-notes.md"));
    assert!(read(&tree, "repo/AGENTS.md").ends_with("topic.\n\n[def]: a.md\n"));
    assert_eq!(read(&tree, "repo/CLAUDE.md"), read(&tree, "repo/AGENTS.md"));
}

#[test]
fn what_works_only_in_place_stays() {
    let whole = format!(
        "## Imports\n\n{}See @notes.md too.\n\n<!-- BEGIN tool -->\n## Tool\n\n{}<!-- END tool -->\n\n\
         ## Layout\n\n{}\n### Vans\n\n<!-- a note -->\n{}",
        facts("sloe"),
        facts("quince"),
        "@notes.md",
        facts("rowan")
    );
    let tree = Tree::new(&[
        ("repo/CLAUDE.md", &whole),
        ("repo/notes.md", "Be kind.\n"),
        ("repo/CLAUDE.local.md", &format!("## History\n\n{}", facts("pear"))),
        ("repo/.claude/rules/van.md", &format!("## Routes\n\n{}[Notes](../../notes.md)\n", facts("medlar"))),
        ("home/.claude/rules/me.md", &format!("## Glossary\n\n{}", facts("plum"))),
    ])
    .with_git();
    let args = ["budget", "--harness", "claude-code", "--target", "0"];
    tree.run(&args).says("Move it to another file");
    apply_in(&tree, "repo", &args);
    apply_in(&tree, "home", &[&args[..], &["--patch-root", "~"]].concat());
    let sent = tree.run(&["prompt", "--harness", "claude-code"]).out;
    let fruits = ["sloe", "quince", "pear", "rowan", "medlar", "plum"];
    assert_eq!(fruits.map(|fruit| sent.contains(&format!("{fruit} crate"))), [true, true, true, false, false, false]);
    assert!(sent.contains("[agent-docs/routes.md](../../agent-docs/routes.md)"), "{sent}");
    assert!(sent.contains("`~/.claude/agent-docs/glossary.md`"), "{sent}");
    assert!(read(&tree, "repo/agent-docs/routes.md").ends_with("[Notes](../notes.md)\n"));
}
