//! Installed plugins, and the other texts that Claude Code and Codex list: what they cost, and what stays unknown.

use serde_json::{Value, json};

use crate::support::{Tree, case, list, number, text};

const CLAUDE: [&str; 2] = ["--harness", "claude-code"];
const CODEX: [&str; 2] = ["--harness", "codex"];
const KIT: &str = "home/.claude/plugins/cache/m/kit/1";
const CODEX_KIT: &str = "home/.codex/plugins/cache/m/kit/local";

/// The tests give `--harness` themselves.
fn listed(name: &str) -> Tree {
    let mut case = case(&format!("listed/{name}"));
    case.as_object_mut().unwrap().remove("harness");
    Tree::of_case(&case)
}

fn with_kit() -> Tree {
    listed("claude-code-installed-plugin-is-listed")
}

fn prompt(tree: &Tree, args: &[&str]) -> String {
    tree.run(&[&["prompt"], args].concat()).expect(0).out
}

fn owner(tree: &Tree, harness: &[&str], name: &str) -> Value {
    let report = tree.json(&[&["budget"], harness].concat());
    list(&report["budget"]["owners"]).iter().find(|owner| owner["name"] == name).cloned().unwrap_or_default()
}

#[test]
fn a_plugin_is_one_owner_of_its_skills_commands_and_subagents() {
    let tree = with_kit();
    let kit = owner(&tree, &CLAUDE, "kit@m");
    assert_eq!(kit["kind"], "plugin");
    let lines = "- kit:judge: Wren0003 judges it (Tools: All tools)\n- kit:ship: Wren0002 ships it\n\
        - kit:plan: Wren0001 plans a change\n";
    assert_eq!(number(&kit["chars"]), lines.len());
    tree.run(&["prompt", "--summary", "--harness", "claude-code"]).expect(0).says("plugin kit@m");
}

#[test]
fn the_plan_disables_a_plugin_in_a_file_that_outranks_the_one_that_enables_it() {
    let tree = with_kit();
    let plan = ["budget", "--target", "0", "--harness", "claude-code"];
    let run = tree.run(&plan).says("the plugin kit@m").says("~/.claude/settings.json").says("\"kit@m\": false");
    assert!(!run.out.contains("disable-model-invocation"), "{}", run.out);

    tree.write("repo/.claude/settings.json", r#"{"enabledPlugins": {"kit@m": true}}"#);
    tree.run(&plan).says(".claude/settings.local.json");
    tree.write("repo/.claude/settings.local.json", r#"{"enabledPlugins": {"kit@m": false}}"#);
    assert_eq!(owner(&tree, &CLAUDE, "kit@m"), Value::Null);
    let skill = tree.path(&format!("{KIT}/skills/plan/SKILL.md"));
    tree.run(&["files", "--why", &skill, "--harness", "claude-code"]).says("disables its plugin kit@m");
}

#[test]
fn a_plugin_that_the_repository_enables_stays_personal() {
    let tree = with_kit();
    tree.rename("home/.claude/settings.json", "repo/settings.json");
    tree.write("repo/.claude/settings.json", r#"{"enabledPlugins": {"kit@m": true}}"#);
    for format in ["markdown", "html"] {
        let args = ["budget", "--harness", "claude-code", "--format", format];
        let shared = tree.run(&args).expect(0).says("A personal plugin").out;
        assert!(!shared.contains("kit@m") && !shared.contains("kit:") && !shared.contains("Wren"), "{shared}");
        tree.run(&[&args[..], &["--personal"]].concat()).expect(0).says("kit:plan");
    }
}

#[test]
fn a_plugins_names_and_descriptions_are_spelled_as_claude_code_lists_them() {
    let tree = with_kit();
    tree.write(
        &format!("{KIT}/skills/部 署/SKILL.md"),
        "---\r\nname: go\r\nwhen_to_use: <Now>\r\npaths: src/**\r\n---\r\nBody\r\n",
    );
    tree.write(
        &format!("{KIT}/agents/team/a.md"),
        "---\ndescription: <example><Task> n < 5\ntools: Grep\nmemory: user\n---\n",
    );
    tree.write(&format!("{KIT}/workflows/a.js"), "export const meta = {name: 'sweep', description: 'Sweeps'}");
    let prompt = prompt(&tree, &CLAUDE);
    for line in [
        "- kit:--- (kit:go): Body - &lt;Now&gt;\n",
        "- kit:team:a: <example>&lt;Task> n < 5 (Tools: Grep, Write, Edit, Read)\n",
        "- kit:sweep: Sweeps\n- kit:ship:",
    ] {
        assert!(prompt.contains(line), "{line} is not in {prompt}");
    }
}

#[test]
fn a_plugin_with_a_faulty_manifest_or_an_unmet_need_is_not_listed() {
    let tree = with_kit();
    for (manifest, cause) in [
        (json!({"name": "kit", "commands": "commands"}), "does not start with `./`"),
        (json!({"name": "my kit"}), "has a space"),
        (json!({"name": "kit", "dependencies": ["base"]}), "needs the plugin base"),
    ] {
        tree.write(&format!("{KIT}/.claude-plugin/plugin.json"), &manifest.to_string());
        let report = tree.json(&["files", "--harness", "claude-code"]);
        let reason = text(&report.file(&format!("{KIT}/commands/ship.md"))["reason"]);
        assert!(reason.contains(cause), "{reason}");
    }
}

#[test]
fn caveats_name_the_servers_hooks_and_plugins_that_cannot_be_seen() {
    let tree = with_kit();
    assert_eq!(tree.json(&["prompt", "--harness", "claude-code"])["caveats"], json!([]));
    let server = json!({"command": "run", "env": {"KEY": "Quince"}});
    let project = json!({"mcpServers": {"nearby": server}, "disabledMcpServers": ["paused"]});
    let state = json!({"mcpServers": {"mine": server, "paused": server}, "projects": {tree.path("repo"): project}});
    tree.write("home/.claude.json", &state.to_string());
    tree.write("repo/.mcp.json", &json!({"mcpServers": {"ours": server}}).to_string());
    tree.write("repo/.claude/settings.json", r#"{"enabledPlugins": {"gone@m": true}}"#);
    tree.write(&format!("{KIT}/.mcp.json"), &json!({"docs": server}).to_string());
    tree.write(
        &format!("{KIT}/hooks/hooks.json"),
        r#"{"hooks": {"Stop": [{"hooks": [{"type": "command", "command": "a"}]}]}}"#,
    );
    let caveats = tree.json(&["prompt", "--harness", "claude-code"])["caveats"].to_string();
    for named in ["gone@m", "mine, nearby, ours", "plugin:kit:docs", "the plugin kit@m"] {
        assert!(caveats.contains(named), "{named} is not in {caveats}");
    }
    assert!(!caveats.contains("paused") && !caveats.contains("Quince"), "{caveats}");
}

#[test]
fn the_chosen_subagent_and_the_settings_add_their_texts() {
    let agent = "---\nname: lead\ndescription: Leads\nmemory: project\ninitialPrompt: Begin.\n---\nYou lead.\n";
    let settings = json!({"agent": "lead", "language": "中文", "attribution": {"pr": "By us"}, "permissions": {"deny": ["Agent(idle)"]}});
    let tree = Tree::new(&[
        ("repo/.claude/agents/lead.md", agent),
        ("repo/.claude/agents/idle.md", "---\nname: idle\ndescription: Idles\n---\n"),
        ("repo/.claude/agent-memory/lead/MEMORY.md", "Remember the till.\n"),
        ("repo/.claude/settings.json", &settings.to_string()),
    ]);
    let given = r#"{"aide": {"description": "Helps", "prompt": "Help.", "disallowedTools": ["Bash"]}}"#;
    let prompt = prompt(&tree, &["--harness", "claude-code", "--agents", given]);
    let lines: Vec<_> = prompt.lines().filter(|line| !line.is_empty() && !line.starts_with("[folded")).collect();
    let listed = ["- aide: Helps (Tools: All tools except Bash)", "- lead: Leads (Tools: All tools)"];
    assert_eq!(lines, [&["You lead.", "Remember the till.", "By us", "Begin.", "中文"][..], &listed].concat());
}

#[test]
fn a_codex_plugin_is_an_owner_that_the_plan_disables() {
    let tree = listed("codex-plugin-commands-become-skills");
    tree.write(&format!("{CODEX_KIT}/.mcp.json"), r#"{"mcpServers": {"docs": {"command": "run"}}}"#);
    assert_eq!(owner(&tree, &CODEX, "kit@m")["kind"], "plugin");
    let run = tree.run(&["budget", "--harness", "codex"]).expect(0);
    run.says("`[plugins.\"kit@m\"]`").says("enabled = false").says("docs (of the plugin kit@m)");
}

#[test]
fn codex_roles_count_for_their_files_and_stay_personal() {
    let role = |description: &str| {
        format!("name = 'judge'\ndescription = '{description}'\ndeveloper_instructions = 'Judge.'\n")
    };
    let tree =
        Tree::new(&[("home/.codex/agents/a.toml", &role("Quince")), ("repo/.codex/agents/b.toml", &role("Ours"))]);
    assert_eq!(number(&owner(&tree, &CODEX, "~/.codex/agents/a.toml")["chars"]), "judge: {\nQuince\n}\n".len());
    let shared = tree.run(&["budget", "--harness", "codex", "--format", "html"]).expect(0).out;
    assert!(!shared.contains("Quince") && !shared.contains("role judge"), "{shared}");

    let trusted = tree.json(&["prompt", "--harness", "codex", "--trust"]);
    assert_eq!(list(&trusted["tools"]).len(), 1);
    assert_eq!(trusted["tools"][0]["description"], "judge: {\nOurs\n}\n");
    assert_eq!(tree.json(&["prompt", "--harness", "codex", "-c", "agents.enabled=false"])["tools"], json!([]));
}

#[test]
fn codex_gets_the_ends_of_its_memory_and_the_approved_commands() {
    let rules = "prefix_rule(pattern=[['git', 'jj'], ['push', 'pull']])\nprefix_rule(pattern=['ls'])\n\
        prefix_rule(pattern=['rm'], decision='prompt')\n";
    let summary = format!("{}{}{}\n", "a".repeat(5000), "b".repeat(41), "c".repeat(5000));
    let tree = Tree::new(&[("home/.codex/rules/a.rules", rules), ("home/.codex/memories/memory_summary.md", &summary)]);
    let plain = prompt(&tree, &CODEX);
    assert!(plain.contains("- [\"ls\"]\n- [\"jj\", \"[push|pull]\"]\n- [\"git\", \"[push|pull]\"]\n["), "{plain}");
    assert!(!plain.contains("aaa"));
    let other = prompt(&tree, &["--harness", "codex", "--enable", "memories", "-a", "never"]);
    assert!(other.contains("a…11 tokens truncated…c") && !other.contains("\"ls\""));
}

#[test]
fn a_plugin_in_a_skills_folder_is_no_dependency_of_one_from_a_marketplace() {
    let tree = with_kit();
    tree.write(&format!("{KIT}/.claude-plugin/plugin.json"), r#"{"name": "kit", "dependencies": ["base"]}"#);
    tree.write("home/.claude/skills/base/.claude-plugin/plugin.json", r#"{"name": "base"}"#);
    assert!(!prompt(&tree, &CLAUDE).contains("kit:plan"));
    let given = tree.path("home/.claude/skills/base");
    assert!(prompt(&tree, &[&CLAUDE[..], &["--plugin-dir", &given]].concat()).contains("kit:plan"));
}
