mod moves;
mod plan;
mod sessions;
mod summary;
mod why;

use serde_json::json;

use crate::support::{NEWEST, Tree, list, number, pi, skill, text};

#[test]
fn the_tree_goes_from_sections_to_headings_and_adds_up() {
    let rules = format!(
        "# Title\n\n## Short\nOne.\n\n## Long\n```\n# no heading\n```\n### Inner\n{}",
        "Many words. ".repeat(200)
    );
    let tree = Tree::new(&[("repo/AGENTS.md", &rules), ("home/.agents/skills/a/SKILL.md", &skill("a"))]);
    let report = tree.json(&["budget", "--pi", &pi(NEWEST), "--sort", "cost", "--context-window", "100000"]);
    let budget = &report["budget"];
    let headings = list(&budget["tree"][0]["children"][0]["children"]);
    assert_eq!(headings.iter().map(|node| text(&node["label"])).collect::<Vec<_>>(), ["## Long", "## Short"]);
    assert_eq!(headings[0]["children"][0]["label"], "### Inner");
    let sum = |nodes| list(nodes).iter().map(|node| number(&node["tokens"])).sum::<usize>();
    let whole = number(&budget["every_request"]["tokens"]);
    assert_eq!(sum(&budget["tree"]) + sum(&report["tools"]), whole);
    assert_eq!(number(&budget["user_text"]["tokens"]) + number(&budget["harness_text"]["tokens"]), whole);
    assert_eq!(budget["on_demand"][0]["chars"], skill("a").len());
    assert_eq!(sum(&budget["owners"]), whole);
    assert!(list(&budget["plan"]).iter().any(|step| step["what"] == "\"## Long\" in AGENTS.md"));
    assert!((budget["context_window_share"].as_f64().unwrap() - whole as f64 / 1e5).abs() < 1e-4);
}

#[test]
fn each_tokenizer_counts_the_whole_prompt() {
    let (tree, newest) = (Tree::new(&[("repo/AGENTS.md", "请用中文回答。")]), pi(NEWEST));
    let prompt = tree.run(&["prompt", "--pi", &newest]).out;
    let total = |name| number(&tree.json(&["budget", "--pi", &newest, "--tokenizer", name])["total"]["tokens"]);
    assert_eq!(total("cl100k_base"), tiktoken_rs::cl100k_base_singleton().encode_ordinary(&prompt).len());
    assert_eq!(total("chars4"), prompt.chars().count().div_ceil(4));
}

#[test]
fn the_cost_follows_the_model_s_prices() {
    let priced = json!({ "id": "priced", "cost": { "input": 3, "output": 15, "cacheRead": 0.3, "cacheWrite": 4 } });
    let provider = json!({ "baseUrl": "http://localhost", "api": "openai-completions", "apiKey": "none", "models": [priced, { "id": "free" }] });
    let tree = Tree::new(&[("home/.pi/agent/models.json", &json!({ "providers": { "own": provider } }).to_string())]);
    let report = tree.json(&["budget", "--model", "own/priced"]);
    let (tokens, cost) = (number(&report["budget"]["every_request"]["tokens"]) as f64, &report["budget"]["cost"]);
    assert!((cost["uncached"].as_f64().unwrap() - tokens * 1000.0 * 3e-6).abs() < 1e-9);
    let line = format!("${:.2} for 1,000 requests, or ${:.2} from the cache", tokens * 3e-3, tokens * 3e-4);
    tree.run(&["budget", "--model", "own/priced"]).says(&line);
    assert!(!tree.run(&["budget", "--model", "own/free"]).expect(0).out.contains('$'));
}

#[test]
fn all_gives_the_folders_that_differ_from_their_parents() {
    let tree = Tree::new(&[
        ("repo/AGENTS.md", "Root."),
        ("repo/plain/x", ""),
        ("repo/big/AGENTS.md", &"Words. ".repeat(300)),
        ("repo/tooled/.pi/APPEND_SYSTEM.md", &"Words. ".repeat(100)),
        ("repo/tooled/loses-it/x", ""),
    ]);
    let report = tree.json(&["budget", "--all", "-a"]);
    let folders: Vec<_> = list(&report["folders"]).iter().map(|row| report.relative(&row["path"])).collect();
    assert_eq!(folders, ["repo/big", "repo/tooled", "repo/tooled/loses-it", "repo"]);
}

/// `tests/oracle/sessions.py` does the same with a record that the real pi wrote.
#[test]
fn the_last_session_is_replayed_from_the_user_s_own_store() {
    let tree = Tree::new(&[("repo/.pi/settings.json", r#"{"sessionDir": "s"}"#)]);
    let system = |id: &str, parent: Option<&str>, fields: serde_json::Value| {
        let mut entry = json!({ "type": "message", "id": id, "parentId": parent, "message": fields });
        entry["message"]["role"] = "system".into();
        entry
    };
    let lines = [
        json!({ "type": "session", "cwd": tree.cwd }),
        system(
            "a",
            None,
            json!({ "sections": { "preamble": "Start.", "gone": "Old." }, "toolsAdded": [{ "name": "one" }, { "name": "two" }] }),
        ),
        system("abandoned", Some("a"), json!({ "sections": { "branch": "Not taken." } })),
        json!({ "type": "message", "id": "b", "parentId": "a", "message": { "role": "user", "content": "A private question." } }),
        system(
            "c",
            Some("b"),
            json!({ "sections": { "gone": null, "notes": "Added." }, "toolsRemoved": [{ "name": "one" }] }),
        ),
    ];
    let record = lines.map(|line| line.to_string()).join("\n");
    tree.write("repo/s/1.jsonl", &record);
    tree.run(&["budget", "--last-session", "-a"]).expect(2).says("has no session for this folder");
    tree.run(&["budget", "--last-session", "--session-dir", "s"]).expect(2).says("inside the repository");

    tree.write(
        &format!("home/.pi/agent/sessions/--{}--/1.jsonl", tree.cwd.trim_start_matches('/').replace(['/', ':'], "-")),
        &record,
    );
    let report = tree.json(&["budget", "--last-session"]);
    assert_eq!((number(&report["total"]["chars"]), list(&report["tools"]).len()), ("Start.\n\nAdded.".len(), 1));
    let diff = tree.run(&["diff", "--last-session", "--pi", &pi(NEWEST)]).expect(1).says("+Added.");
    assert!(!diff.out.contains("private"));
}
