//! What the language server shows.

mod client;
mod rough;

use serde_json::{Value, json};

use crate::support::{Tree, case, case_names, list, number, skill, text};
use client::{Client, apply, at, span};

const DEAD: &str = "Read [the plan](docs/gone.md) first.\n";
const SKILL: &str = ".agents/skills/till/SKILL.md";

fn section(title: &str, lines: usize) -> String {
    let line = |index| format!("The {title} part keeps record {index} in the ledger of shop {}.\n", index * 7);
    format!("## {title}\n\n{}\n", (0..lines).map(line).collect::<String>())
}

#[test]
fn diagnostics_are_the_findings_of_check() {
    let mut compared = 0;
    for name in ["showcase", "compare"].into_iter().flat_map(case_names) {
        let mut tree = Tree::of_case(&case(&name));
        tree.args = vec!["--harness".to_owned(), "all".to_owned()];
        if !std::path::Path::new(&tree.cwd).join("AGENTS.md").is_file() {
            continue;
        }
        let report = tree.json(&["check", "AGENTS.md"]);
        let mut client = Client::new(&tree);
        client.open("AGENTS.md");
        client.current("AGENTS.md");
        for finding in list(&report["findings"]) {
            let place = &finding["locations"][0];
            let uri = url::Url::from_file_path(text(&place["path"])).unwrap();
            let is_it = |it: &Value| {
                it["code"] == finding["rule"]
                    && text(&it["message"]).starts_with(text(&finding["message"]))
                    && number(&it["range"]["start"]["line"]) + 1 == place["line"].as_u64().unwrap_or(1) as usize
            };
            assert!(list(&client.diagnostics[uri.as_str()]).iter().any(is_it), "{name}: {finding}");
            compared += 1;
        }
        let is_found = |it: &Value| list(&report["findings"]).iter().any(|finding| finding["rule"] == it["code"]);
        assert!(client.diagnostics.values().flat_map(list).all(is_found), "{name}");
    }
    assert!(compared >= 5, "{compared}");
}

#[test]
fn an_unsaved_buffer_counts_until_it_is_closed() {
    let tree = Tree::new(&[("repo/AGENTS.md", "Be brief.\n")]);
    let mut client = Client::new(&tree);
    client.open("AGENTS.md");
    assert!(client.rules("AGENTS.md").is_empty());
    client.change("AGENTS.md", DEAD);
    assert_eq!(client.rules("AGENTS.md"), ["dead-reference"]);
    client.open_as("docs/gone.md", "Not saved yet.\n");
    assert!(client.rules("AGENTS.md").is_empty());
    client.close("docs/gone.md");
    assert_eq!(client.rules("AGENTS.md"), ["dead-reference"]);
    client.close("AGENTS.md");
    assert!(client.rules("AGENTS.md").is_empty());
}

#[test]
fn the_config_chooses_agents_limits_and_severities() {
    let config = "harness = \"claude-code\"\n[limits]\nmax-file-lines = 1\n[severity]\ndead-reference = \"note\"\n";
    let tree = Tree::new(&[("repo/pi-inspect.toml", config), ("repo/.claude/CLAUDE.md", &format!("Hello.\n{DEAD}"))]);
    let mut client = Client::new(&tree);
    client.open(".claude/CLAUDE.md");
    let found = client.current(".claude/CLAUDE.md");
    let found: Vec<_> = found.iter().map(|it| format!("{} {}", it["severity"], text(&it["code"]))).collect();
    assert_eq!(found, ["1 file-too-large", "3 dead-reference"]);
    assert_eq!(client.hints(".claude/CLAUDE.md"), ["0:6 [file: 14 of 5,000 tokens; 2 of 1 line, 1 over]"]);
    client.open_as("pi-inspect.toml", "");
    assert!(client.rules(".claude/CLAUDE.md").is_empty());
    assert_eq!(client.hints(".claude/CLAUDE.md"), ["0:6 [file: 14 of 5,000 tokens] [not checked]"]);
}

#[test]
fn a_conflict_links_to_its_other_side_and_follows_edits_there() {
    let tree = Tree::new(&[("repo/AGENTS.md", "# Shop\n\nUse tabs.\n"), ("repo/api/AGENTS.md", "Never use npm.\n")]);
    let mut client = Client::new(&tree);
    client.open("AGENTS.md");
    client.open("api/AGENTS.md");
    assert!(client.rules("api/AGENTS.md").is_empty());
    client.change("AGENTS.md", "# Shop\n\nAlways use npm.\n");
    for (name, other, line) in [("AGENTS.md", "api/AGENTS.md", 0), ("api/AGENTS.md", "AGENTS.md", 2)] {
        let found = client.current(name);
        let link = &found[0]["relatedInformation"][0]["location"];
        assert_eq!((text(&link["uri"]), number(&link["range"]["start"]["line"])), (&*client.uri(other), line));
    }
    assert!(client.others.iter().any(|it| it["method"] == "workspace/inlayHint/refresh"));
    client.change("AGENTS.md", "# Shop\n");
    assert!(client.rules("api/AGENTS.md").is_empty());
}

#[test]
fn positions_hold_with_chinese_emoji_crlf_and_a_byte_order_mark() {
    let line = "见😀 [计划](docs/gone.md)。";
    let long = format!("{}{line}", "字😀 ".repeat(400));
    for agent in ["pi", "codex", "claude-code", "tiny-agent"] {
        for (on_disk, in_buffer) in [("", ""), ("\u{feff}", ""), ("\u{feff}", "\u{feff}")] {
            for body in [format!("{line}\r\n"), format!("# 标题😀\r\n\r\n{line}\r\n"), format!("{long}\r\n")] {
                let mut tree = Tree::new(&[("repo/AGENTS.md", &format!("{on_disk}{body}"))]);
                tree.args = vec!["--harness".to_owned(), agent.to_owned()];
                let (mut client, buffer) = (Client::new(&tree), format!("{in_buffer}{body}"));
                client.open_as("AGENTS.md", &buffer);
                let found = client.current("AGENTS.md");
                let dead = found.iter().find(|it| it["code"] == "dead-reference").unwrap();
                assert_eq!(&buffer[span(&buffer, &dead["range"])], "[计划](docs/gone.md)", "{agent}");
                let first_line = buffer.split('\r').next().unwrap().encode_utf16().count();
                assert!(client.hints("AGENTS.md")[0].starts_with(&format!("0:{first_line} ")));
            }
        }
    }
}

#[test]
fn a_change_of_a_range_is_applied_too() {
    let tree = Tree::new(&[("repo/AGENTS.md", "一\r\n😀 [计划](a.md)\r\n"), ("repo/a.md", "")]);
    let mut client = Client::new(&tree);
    client.open("AGENTS.md");
    let range = json!({ "start": { "line": 1, "character": 8 }, "end": { "line": 1, "character": 9 } });
    let (file, change) =
        (json!({ "uri": client.uri("AGENTS.md"), "version": 2 }), json!({ "range": range, "text": "b" }));
    client.notify("textDocument/didChange", json!({ "textDocument": file, "contentChanges": [change] }));
    assert!(text(&client.current("AGENTS.md")[0]["message"]).contains("b.md"));
}

#[test]
fn hints_give_the_tokens_of_budget_the_limit_and_the_cut() {
    let rules =
        format!("# Shop\n\n{}### Inner\n\n```sh\n# no heading\n```\n\n{}", section("Till", 300), section("Stock", 300));
    let tree = Tree::new(&[("repo/AGENTS.md", &rules), (&format!("repo/{SKILL}"), &skill("till"))]);
    let budget = tree.json(&["budget", "AGENTS.md"]);
    let cut = tree.json(&["check", "--harness", "codex"]).findings();
    let cut = cut.iter().find_map(|it| it.strip_prefix("error cut-file repo/AGENTS.md:")).unwrap();
    let cut: usize = cut.parse().unwrap();

    let mut client = Client::new(&tree);
    client.open("AGENTS.md");
    let hints: Vec<_> = client.hints("AGENTS.md").iter().map(|hint| hint.replace(",", "")).collect();
    let title = &budget["file_budget"]["tree"]["children"][0];
    let (till, total) = (&title["children"][0], number(&title["tokens"]));
    let expected = [
        format!("0:6 {total} tokens [file: {total} of 5000 tokens {} over]", total - 5000),
        format!("2:7 {} tokens", till["tokens"]),
        format!("305:9 {} tokens", till["children"][0]["tokens"]),
        format!("311:8 {} tokens", title["children"][1]["tokens"]),
        format!("{}:{} [codex cuts the file at this line]", cut - 1, rules.lines().nth(cut - 1).unwrap().len()),
    ];
    assert_eq!(hints, expected);

    client.open_as("api/AGENTS.md", "Be brief.\n");
    assert_eq!(client.hints("api/AGENTS.md"), ["0:9 [file: 3 of 5,000 tokens] [codex has no room left for this file]"]);
    client.change("AGENTS.md", "Be kind.\n");
    assert_eq!(client.hints("api/AGENTS.md"), ["0:9 [file: 3 of 5,000 tokens]"]);
    client.open(SKILL);
    assert_eq!(client.hints(SKILL), ["0:3 [file: 13 tokens, read on demand]"]);
}

#[test]
fn the_hover_says_who_loads_the_file_and_from_where() {
    let tree = Tree::new(&[
        ("repo/AGENTS.md", "Be brief.\n\nBe kind.\n"),
        ("repo/api/CLAUDE.md", "Check inputs.\n"),
        ("repo/web/AGENT.md", "Use labels.\n"),
        ("repo/.pi/skills/till/SKILL.md", &skill("till")),
        ("repo/.gitignore", "CLAUDE.local.md\n"),
        ("repo/CLAUDE.local.md", "Call me Ann.\n"),
    ]);
    let mut client = Client::new(&tree);
    let expected: [(_, &[_]); 5] = [
        (
            "AGENTS.md",
            &[
                "Loaded by pi, codex, claude-code.",
                "codex loads it when it starts in the root or below:",
                "claude-code does not load it when it starts in api or below: claude-code reads no AGENTS.md",
            ],
        ),
        (
            "api/CLAUDE.md",
            &[
                "Loaded by pi, claude-code.",
                "pi loads it when it starts in api or below:",
                "claude-code loads it on demand when it starts in the root:",
            ],
        ),
        ("web/AGENT.md", &["No agent loads this file.", "pi does not look there. Put its rules in web/AGENTS.md."]),
        (".pi/skills/till/SKILL.md", &["Loaded by pi.", "pi loads it when it starts in the root:"]),
        ("CLAUDE.local.md", &["Loaded by claude-code.", "This file is not checked."]),
    ];
    for (name, sentences) in expected {
        client.open(name);
        let hover = client.hover(name, 0).unwrap();
        assert!(sentences.iter().all(|sentence| hover.contains(sentence)), "{hover}");
    }
    assert_eq!(client.hover("AGENTS.md", 2), None);
}

#[test]
fn other_markdown_files_get_nothing() {
    let text = format!("# Guide\n\n{DEAD}");
    let tree = Tree::new(&[("repo/AGENTS.md", DEAD), ("repo/README.md", &text), ("repo/docs/guide.md", &text)]);
    let mut client = Client::new(&tree);
    for name in ["README.md", "docs/guide.md", "../home/notes.md"] {
        client.open_as(name, &text);
        assert!(client.rules(name).is_empty() && client.hints(name).is_empty() && client.actions(name, 2).is_empty());
        assert_eq!(client.hover(name, 0), None);
    }
    assert!(client.rules("AGENTS.md").is_empty());

    // An import makes it an instruction file.
    tree.write("repo/pi-inspect.toml", "harness = \"claude-code\"\n");
    client.open_as("api/CLAUDE.md", "@../docs/guide.md\n");
    assert_eq!(client.rules("docs/guide.md"), ["dead-reference"]);
    assert!(client.hints("docs/guide.md")[0].contains("of 5,000 tokens"));
    client.change("docs/guide.md", "Be brief.\n");
    assert!(client.rules("docs/guide.md").is_empty());
}

#[test]
fn a_safe_fix_edits_the_unsaved_text() {
    let broken = "---\r\nname: till\r\ndescription: 收银😀 Use when: asked\r\n---\r\n\r\nSteps.\r\n";
    for (on_disk, in_buffer) in [("", ""), ("\u{feff}", ""), ("\u{feff}", "\u{feff}")] {
        let tree = Tree::new(&[(&format!("repo/{SKILL}"), &format!("{on_disk}{}", skill("till")))]);
        let (mut client, buffer) = (Client::with(&tree, &json!({})), format!("{in_buffer}{broken}"));
        client.open_as(SKILL, &buffer);
        let line = number(&client.current(SKILL)[0]["range"]["start"]["line"]);
        let actions = client.actions(SKILL, line);
        assert_eq!((actions.len(), &actions[0]["isPreferred"]), (1, &json!(true)));
        assert_eq!(list(&actions[0]["diagnostics"]), client.current(SKILL));
        let fixed = apply(&buffer, &actions[0]["edit"]["changes"][client.uri(SKILL)]);
        assert_eq!(fixed, buffer.replace("收银😀 Use when: asked", "\"收银😀 Use when: asked\""));
        client.change(SKILL, &fixed);
        assert!(client.rules(SKILL).is_empty() && client.actions(SKILL, line).is_empty());
    }
}

#[test]
fn an_unsafe_fix_is_marked_and_equals_the_patch() {
    let rules = format!("# Shop\n\n{}{}", section("Till", 300), section("Stock", 100));
    let tree = Tree::new(&[("repo/AGENTS.md", &rules)]).with_git();
    let mut client = Client::new(&tree);
    client.open("AGENTS.md");
    let actions = client.actions("AGENTS.md", 50);
    assert_eq!(actions[0]["title"], "Unsafe: Move \"Till\" from AGENTS.md into agent-docs/, to be read on demand");
    assert_eq!(actions[0]["isPreferred"], false);
    let [shortened, created, filled] = list(&actions[0]["edit"]["documentChanges"]) else { panic!("{actions:?}") };
    assert_eq!(
        (text(&created["uri"]), &shortened["textDocument"]["version"]),
        (&*client.uri("agent-docs/till.md"), &json!(1))
    );

    let mut plain = Client::with(&tree, &json!({}));
    plain.open("AGENTS.md");
    assert!(plain.actions("AGENTS.md", 0).is_empty(), "it cannot create files");

    tree.write("fix.patch", &tree.run(&["check", "--format", "patch", "--unsafe-fixes"]).expect(0).out);
    tree.git(&["apply", "../fix.patch"]);
    let read = |name: &str| std::fs::read_to_string(tree.path(name)).unwrap();
    assert_eq!(apply(&rules, &shortened["edits"]), read("repo/AGENTS.md"));
    assert_eq!(apply("", &filled["edits"]), read("repo/agent-docs/till.md"));
}

#[cfg(unix)]
#[test]
fn links_keep_the_editor_s_names() {
    let mut tree = Tree::new(&[("repo/AGENTS.md", "Use tabs.\n"), ("repo/api/AGENTS.md", "Never use npm.\n")]);
    tree.link("repo/CLAUDE.md", "AGENTS.md");
    tree.link("我的 link", "repo");
    tree.cwd = tree.path("我的 link");
    let mut client = Client::new(&tree);
    client.open_as("CLAUDE.md", "Always use npm.\n");
    let link = &client.current("CLAUDE.md")[0]["relatedInformation"][0]["location"];
    assert_eq!(
        (text(&link["uri"]), at(&link["range"]["start"]).starts_with("0:")),
        (&*client.uri("api/AGENTS.md"), true)
    );
}

#[test]
fn outside_git_the_workspace_folder_is_the_root() {
    let tree =
        Tree::new(&[("repo/pi-inspect.toml", "limits.max-file-tokens = 2\n"), ("repo/api/AGENTS.md", "Be brief.\n")]);
    std::fs::remove_dir(tree.path("repo/.git")).unwrap();
    let mut client = Client::new(&tree);
    client.open("api/AGENTS.md");
    assert_eq!(client.rules("api/AGENTS.md"), ["file-too-large"]);
}
