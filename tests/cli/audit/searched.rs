//! What the audit says about the code that it searched, and about the code that it could not.

use crate::support::{Tree, skill};

#[test]
fn a_searched_script_counts_as_read_and_one_in_another_language_does_not() {
    let tree = Tree::new(&[
        ("repo/.agents/skills/a/SKILL.md", &skill("a")),
        ("repo/.agents/skills/a/searched.py", "print(1)\n"),
        ("repo/.agents/skills/a/other.rb", "puts 1\n"),
    ]);
    let out = tree.run(&["audit"]).expect(0).says("Read 2 files").says("other.rb: the audit searches only").out;
    assert!(!out.contains("searched.py"), "{out}");
}

#[test]
fn a_script_that_cannot_be_searched_is_a_warning_for_an_agent_that_is_not_audited() {
    let tree = Tree::new(&[
        ("repo/.mcp.json", r#"{"mcpServers": {"a": {"command": "node", "args": ["server.js"]}}}"#),
        ("repo/server.js", "run();\n"),
    ]);
    tree.run(&["audit", "--harness", "pi"]).expect(0);
    tree.write("repo/server.js", &"(".repeat(100));
    tree.run(&["audit", "--harness", "pi"]).expect(1).says("server.js").says("nested too deeply");
}

#[test]
fn no_wider_audit_is_advised_for_a_tool_that_has_none() {
    let tree = Tree::new(&[("repo/.cursor/mcp.json", r#"{"mcpServers": {"a": {"command": "serve"}}}"#)]);
    let out = tree.run(&["audit"]).expect(0).says("can run commands from .cursor/mcp.json").out;
    assert!(!out.contains("To audit those too"), "{out}");
}
