//! `tests/oracle` does the same with records that the real pi wrote.

use serde_json::{Value, json};

use crate::support::{Tree, list, number, skill, strings, text};

const PRIVATE: &str = "a private remark";

/// Writes messages as one branch of a session.
fn record(tree: &Tree, name: &str, messages: impl IntoIterator<Item = Value>) {
    // pi compares the folder once resolved, not as it is spelled.
    let mut lines = vec![json!({ "type": "session", "cwd": format!("{}/", tree.cwd) }).to_string()];
    for (index, message) in (1..).zip(messages) {
        let (id, parent) = (format!("e{index}"), format!("e{}", index - 1));
        lines.push(json!({ "type": "message", "id": id, "parentId": parent, "message": message }).to_string());
    }
    tree.write(
        &format!(
            "home/.pi/agent/sessions/--{}--/{name}.jsonl",
            tree.cwd.trim_start_matches('/').replace(['/', ':'], "-")
        ),
        &lines.join("\n"),
    );
}

fn system(tree: &Tree, skills: &[&str], tools: &[&str]) -> Value {
    let listing = |name: &&str| {
        let file =
            tree.path(&format!("home/.agents/skills/{name}/SKILL.md")).replace('/', std::path::MAIN_SEPARATOR_STR);
        let fields = [("name", *name), ("description", &format!("Handles {name}.")), ("location", &file)];
        format!("  <skill>\n{}  </skill>\n", fields.map(|(tag, text)| format!("    <{tag}>{text}</{tag}>\n")).concat())
    };
    let skills = format!("<skills>\n{}</skills>", skills.iter().map(listing).collect::<String>());
    let tool = |name: &&str| json!({ "name": name, "description": "Does one job well. ".repeat(50) });
    let tools: Vec<_> = tools.iter().map(tool).collect();
    json!({ "role": "system", "sections": { "preamble": "Start.", "skills": skills }, "toolsAdded": tools })
}

fn call(name: &str, arguments: Value) -> Value {
    let content =
        json!([{ "type": "text", "text": PRIVATE }, { "type": "toolCall", "name": name, "arguments": arguments }]);
    json!({ "role": "assistant", "content": content, "usage": { "input": 7, "cacheRead": 2000, "cacheWrite": 500 } })
}

fn heavy() -> Tree {
    let servers = json!({ "mcpServers": {
        "git-hub": { "command": "x", "env": { "TOKEN": "secret" }, "exposure": "direct" },
        "down": { "command": "x" },
        "off": { "command": "x", "enabled": false },
    } });
    let mut tree = Tree::new(&[
        ("home/code/.git/HEAD", ""),
        ("home/.pi/agent/mcp.json", &servers.to_string()),
        (
            "home/.pi/agent/extensions/web.ts",
            "pi.registerTool({ name: 'search' }); pi.registerTool({ name: 'fetch' });",
        ),
    ]);
    tree.cwd = tree.path("home/code");
    for name in ["read", "typed", "idle", "new"] {
        tree.write(&format!("home/.agents/skills/{name}/SKILL.md"), &skill(name));
    }
    let typed =
        format!("<skill name=\"typed\" location=\"{}\">\n{PRIVATE}", tree.path("home/.agents/skills/typed/SKILL.md"));
    let messages = [
        system(&tree, &["idle", "read", "typed"], &["read", "search", "fetch", "stray", "mcp__git_hub__issues"]),
        json!({ "role": "user", "content": [{ "type": "text", "text": typed }] }),
        call("read", json!({ "path": "~/.agents/skills/read/SKILL.md" })),
        call("bash", json!({ "command": "cat '../.agents/skills/read/SKILL.md' | head" })),
        json!({ "role": "toolResult", "content": PRIVATE, "nestedCalls": [{ "name": "search", "arguments": { "q": PRIVATE } }] }),
    ];
    record(&tree, "1", messages);
    tree
}

#[test]
fn each_part_of_a_record_has_an_owner_or_says_that_it_has_none() {
    let report = heavy().json(&["budget", "--last-session"]);
    let tools_of = |kind: &str| {
        let owners = list(&report["budget"]["owners"]).iter().filter(|owner| owner["kind"] == kind);
        owners.flat_map(|owner| strings(&owner["tools"])).collect::<Vec<_>>()
    };
    let expected = [vec!["read"], vec!["search", "fetch"], vec!["mcp__git_hub__issues"], vec!["stray"]];
    assert_eq!(["agent", "extension", "server", "unknown"].map(tools_of), expected);
    let caveats = strings(&report["caveats"]);
    assert!(
        caveats[0].starts_with("These files changed since this session: ~/.agents/skills/new/SKILL.md."),
        "{caveats:?}"
    );
    assert!(caveats[1].ends_with("the total does not include them: down."), "{caveats:?}");
}

fn tools(tree: &Tree, flags: &[&str]) -> Vec<String> {
    let report = tree.json(&[&["budget"], flags].concat());
    let recorded = list(&report["budget"]["owners"]).iter().filter(|owner| owner["recorded"] == true);
    let mut tools: Vec<_> = recorded.flat_map(|owner| strings(&owner["tools"])).map(str::to_owned).collect();
    tools.sort();
    tools
}

#[test]
fn the_default_total_has_what_active_extensions_and_servers_added() {
    let mut tree = heavy();
    assert_eq!(tools(&tree, &[]), ["fetch", "mcp__git_hub__issues", "search", "stray"]);
    assert_eq!(tools(&tree, &["-xt", "s*", "--no-mcp"]), ["fetch"]);
    tree.run(&["prompt", "--summary"]).says("[recorded]").says("at least").says("add: down.");
    assert!(!tree.run(&["budget", "--format", "html"]).out.contains("Does one job well"));
    assert!(!tree.run(&["prompt", "--format", "json"]).out.contains("Does one job well"));

    tree.write("home/other/AGENTS.md", "Be brief.");
    tree.cwd = tree.path("home/other");
    assert_eq!(tools(&tree, &[]), ["fetch", "mcp__git_hub__issues", "search", "stray"]);
    std::fs::remove_file(tree.path("home/.pi/agent/extensions/web.ts")).unwrap();
    assert_eq!(tools(&tree, &[]), ["mcp__git_hub__issues"]);
}

#[test]
fn without_a_record_the_total_is_a_lower_bound_with_no_price() {
    let model = json!({ "id": "m", "cost": { "input": 3, "output": 3, "cacheRead": 0, "cacheWrite": 0 } });
    let provider =
        json!({ "baseUrl": "http://x.invalid", "api": "openai-completions", "apiKey": "k", "models": [model] });
    let tree = Tree::new(&[("home/.pi/agent/models.json", &json!({ "providers": { "p": provider } }).to_string())]);
    tree.run(&["budget", "--model", "p/m"]).says("for 1,000 requests");
    tree.write("home/.pi/agent/extensions/web.ts", "pi.registerTool({ name: 'search' });");
    let run = tree.run(&["budget", "--model", "p/m"]).says("sends at least").says("web.ts").says("Send pi one message");
    assert!(!run.out.contains('$'), "{}", run.out);
}

#[test]
fn a_skill_that_an_extension_may_add_is_not_called_unloaded() {
    let tree = Tree::new(&[
        ("home/.pi/agent/settings.json", r#"{ "packages": ["../../maps"] }"#),
        ("home/maps/package.json", r#"{ "pi": { "extensions": ["index.js"], "skills": ["gone"] } }"#),
        ("home/maps/index.js", "pi.on('resources_discover', skills);"),
        ("home/maps/skills/route/SKILL.md", &skill("route")),
    ]);
    tree.run(&["files", "--why", "../home/maps/skills/route/SKILL.md"]).says("may be added by an extension");
    tree.write("home/maps/index.js", "pi.on('session_start', greet);");
    tree.run(&["files", "--why", "../home/maps/skills/route/SKILL.md"]).says("is not loaded");
}

#[test]
fn a_given_request_is_counted_as_it_is() {
    let request = json!({ "prompt": "Start.\n\n<cwd>\n/\n</cwd>\n\nMore.", "tools": [{ "name": "search" }] });
    let tree = Tree::new(&[("request.json", &request.to_string()), ("broken.json", "{")]);
    let report = tree.json(&["budget", "--request", "../request.json", "--no-approve"]);
    assert_eq!((number(&report["total"]["chars"]), text(&report["tools"][0]["name"])), (29, "search"));
    tree.run(&["budget", "--request", "../broken.json"]).expect(2).says("broken.json is not a JSON object");
}

#[test]
fn a_record_refuses_flags_that_would_have_changed_it() {
    let tree = heavy();
    for flags in [&["--no-skills"][..], &["-xt", "read"], &["--no-mcp"]] {
        tree.run(&[&["budget", "--last-session"], flags].concat()).expect(2).says("cannot apply --");
    }
}

#[test]
fn only_counts_leave_the_sessions() {
    let tree = heavy();
    let usage = &tree.json(&["budget", "--usage"])["budget"]["usage"];
    assert_eq!(usage["skills"], json!({ "idle": 0, "read": 2, "typed": 1 }));
    assert_eq!([&usage["tools"]["search"], &usage["tools"]["fetch"]], [1, 0]);
    for format in ["terminal", "json"] {
        let run = tree.run(&["budget", "--last-session", "--usage", "--target", "0", "--format", format]).expect(0);
        assert!(!run.out.contains("private") && !run.out.contains("secret"));
    }
    Tree::new(&[]).run(&["budget", "--usage"]).expect(2).says("has no session for this folder");
}

#[test]
fn what_another_folder_uses_is_not_unused() {
    let mut tree = heavy();
    let unused = |tree: &Tree| -> Vec<String> {
        let report = tree.json(&["budget", "--last-session", "--target", "0"]);
        let steps = list(&report["budget"]["plan"]).iter().filter(|step| step["harm"] == "unused");
        steps.map(|step| text(&step["what"]).to_owned()).collect()
    };
    let is_about = |whats: &[String], name: &str| whats.iter().any(|what| what.contains(name));
    assert!(is_about(&unused(&tree), "skill idle") && is_about(&unused(&tree), "tool fetch"));
    let other = tree.path("home/work/other");
    let here = std::mem::replace(&mut tree.cwd, other);
    let read = call("read", json!({ "path": "../../.agents/skills/idle/SKILL.md" }));
    record(&tree, "1", [system(&tree, &["idle"], &["fetch"]), read, call("fetch", json!({}))]);
    record(&tree, "2", [system(&tree, &["idle"], &["fetch"])]);
    tree.cwd = here;
    let whats = unused(&tree);
    assert!(!is_about(&whats, "skill idle") && !is_about(&whats, "tool fetch"), "{whats:?}");
    assert!(is_about(&whats, "stray, never used in 3 sessions across your folders"), "{whats:?}");
}

#[test]
fn what_is_never_used_goes_before_what_is() {
    let report = heavy().json(&["budget", "--last-session", "--target", "0"]);
    let steps = list(&report["budget"]["plan"]);
    let harms: Vec<_> = steps.iter().map(|step| text(&step["harm"])).collect();
    assert_eq!(harms, ["unused", "unused", "unused", "unused", "listing", "tools"]);
    assert_eq!(steps[3]["flags"][1], "stray,fetch");
    let saved: usize = steps.iter().map(|step| number(&step["tokens"])).sum();
    assert_eq!(saved + number(&report["budget"]["target"]["remaining"]), report["budget"]["every_request"]["tokens"]);
}

#[test]
fn prompt_points_to_the_first_request_of_the_last_session() {
    let tree = heavy();
    let budget = &tree.json(&["budget", "--last-session"])["budget"];
    let added =
        list(&budget["owners"]).iter().filter(|owner| owner["kind"] != "agent" && owner["kind"] != "skill_folder");
    let added: usize = added.map(|owner| number(&owner["tokens"])).sum();
    let expected =
        json!({ "tokens": budget["every_request"]["tokens"], "added_tokens": added, "provider_tokens": 2507 });
    assert_eq!(tree.json(&["prompt"])["last_session"], expected);
    tree.run(&["prompt", "--summary"]).says("provider counted 2,507");
}

#[test]
fn later_entries_replace_and_remove_earlier_ones_however_many_there_are() {
    let tree = Tree::new(&[]);
    let entry = |index: usize| {
        let (new, old) = (format!("s{index}"), format!("s{}", index.wrapping_sub(5000)));
        let sections = json!({ &new: "x", &old: null });
        json!({ "role": "system", "sections": sections, "toolsAdded": [{ "name": new }], "toolsRemoved": [{ "name": old }] })
    };
    record(&tree, "1", (0..10_000).map(entry));
    let report = tree.json(&["budget", "--last-session", "--tokenizer", "chars4"]);
    let (sections, tools) = (list(&report["sections"]), list(&report["tools"]));
    assert_eq!((sections.len(), tools.len(), text(&tools[0]["name"])), (5000, 5000, "s5000"));
}

#[cfg(unix)]
#[test]
fn the_screens_of_a_heavy_set_up() {
    let tree = heavy();
    let screens = [
        ("budget-target", "budget --last-session --target 10% --tokenizer chars4"),
        ("budget-usage", "budget --usage --depth 1 --tokenizer chars4"),
        ("prompt-summary", "prompt --summary --tokenizer chars4"),
    ];
    for (name, line) in screens {
        let run = tree.run(&line.split(' ').collect::<Vec<_>>()).expect(0);
        // The session's path holds that of the temporary folder.
        let screen: String = run.out.split_inclusive('\n').filter(|line| !line.starts_with("Session")).collect();
        insta::with_settings!({ snapshot_path => "../../../golden", prepend_module_to_snapshot => false, omit_expression => true }, {
            insta::assert_snapshot!(format!("commands--{name}"), format!("$ {line}\n{}", tree.portable(&screen)));
        });
    }
}
