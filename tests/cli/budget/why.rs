use crate::support::{Tree, skill};

#[test]
fn why_takes_a_skill_s_name() {
    let tree = Tree::new(&[
        ("repo/.agents/skills/folder/SKILL.md", &skill("docs")),
        ("home/.agents/skills/mine/SKILL.md", &skill("docs")),
        ("repo/.agents/skills/broken/SKILL.md", "No header."),
        ("repo/docs/guide.md", ""),
    ]);
    tree.run(&["files", "-a", "--why", "docs"])
        .says(".agents/skills/folder/SKILL.md is loaded")
        .says("~/.agents/skills/mine/SKILL.md is not loaded");
    tree.run(&["files", "-a", "--why", "broken"]).says("broken/SKILL.md is not loaded");
    tree.run(&["files", "--why", "nothing"]).says("no skill has this name");
}

#[test]
fn why_knows_an_active_extension() {
    let tree = Tree::new(&[("repo/.pi/extensions/guard/index.ts", "")]);
    for asked in [".pi/extensions/guard", ".pi/extensions/guard/index.ts"] {
        tree.run(&["files", "-a", "--why", asked]).says(&format!("{asked} is active"));
        tree.run(&["files", "--why", asked]).says("the project is not trusted");
    }
}

#[test]
fn only_prose_is_sent_to_an_agents_file() {
    let tree = Tree::new(&[("repo/.mcp.json", "{}"), ("repo/.env", ""), ("repo/NOTES.md", "")]);
    tree.run(&["files", "--why", ".mcp.json"]).says("copy their entries to .pi/mcp.json");
    for (file, is_prose) in [(".mcp.json", false), (".env", false), ("NOTES.md", true)] {
        assert_eq!(tree.run(&["files", "--why", file]).out.contains("AGENTS.md"), is_prose, "{file}");
    }
}
