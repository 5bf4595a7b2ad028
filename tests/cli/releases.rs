//! What differs between releases of pi, and what we say about a release that we do not know.

use serde_json::json;

use crate::support::{NEWEST, Tree, list, pi, strings, text};

const UNKNOWN: &str = "99.0.0";

/// A copy of the newest known release under another version number.
fn release(version: &str) -> Tree {
    let mut tree = Tree::new(&[("repo/AGENTS.md", "Be kind.\n")]);
    tree.write("pi/package.json", &json!({ "version": version }).to_string());
    tree.copy_folder("pi/dist", &format!("{}/dist", pi(NEWEST)));
    tree.args = vec!["--pi".to_owned(), tree.path("pi")];
    tree
}

/// Inserts `addition` after the first `mark` that follows `name` in a file of the copy.
fn edit(tree: &Tree, file: &str, name: &str, mark: char, addition: &str) {
    let file = format!("pi/dist/{file}.js");
    let mut code = std::fs::read_to_string(tree.path(&file)).unwrap();
    let start = code.find(name).unwrap();
    code.insert_str(start + code[start..].find(mark).unwrap() + 1, addition);
    tree.write(&file, &code);
}

fn caveats(tree: &Tree, command: &str) -> Vec<String> {
    let report = tree.json(&[command]);
    let about_release = strings(&report["caveats"]).into_iter().filter(|caveat| caveat.contains(NEWEST));
    about_release.map(str::to_owned).collect()
}

#[test]
fn an_unknown_release_with_the_same_functions_has_no_caveat() {
    for version in [UNKNOWN, "0.1.0"] {
        let tree = release(version);
        edit(&tree, "core/resource-loader", "function loadProjectContextFiles", '\n', "\n    // A new comment.\n");
        edit(&tree, "core/resource-loader", "    dedupeThemes(", '\n', "        unmirrored();\n");
        for command in ["prompt", "files", "audit", "check"] {
            assert_eq!(caveats(&tree, command), [""; 0], "{command} on {version}");
        }
        tree.run(&["prompt", "--tools", "+grep"]).expect(0).says("- grep:");
    }
}

#[test]
fn a_changed_function_gives_a_caveat_for_its_topic_alone() {
    for (file, name, topic) in [
        ("core/resource-loader", "function loadProjectContextFiles", "context files"),
        ("core/package-manager", "    dedupePackages(", "packages"),
        ("utils/frontmatter", "const extractFrontmatter", "skills"),
        ("core/trust-manager", "const TRUST_REQUIRING", "trust"),
    ] {
        let tree = release(UNKNOWN);
        edit(&tree, file, name, '\n', "        changed(),\n");
        for command in ["prompt", "audit"] {
            let caveats = caveats(&tree, command);
            assert!(caveats.len() == 1 && caveats[0].contains(&format!("these topics: {topic}. ")), "{caveats:?}");
        }
    }
}

#[test]
fn an_unknown_release_without_code_has_a_general_caveat() {
    Tree::new(&[]).run(&["files", "--pi", UNKNOWN]).expect(0).says("may load other files");
}

#[test]
fn tables_are_read_from_the_install() {
    let tree = release(UNKNOWN);
    tree.write("repo/.pi/hooks/start.sh", "");
    assert_eq!(tree.json(&["files"])["trust"]["trusted"], true);
    edit(&tree, "core/settings-manager", "const DEFAULT_TOOL_NAMES", '[', "\"grep\", ");
    edit(&tree, "core/trust-manager", "const TRUST_REQUIRING", '[', "\n    \"hooks\",");
    let report = tree.json(&["prompt"]);
    let tools: Vec<_> = list(&report["tools"]).iter().map(|tool| text(&tool["name"])).collect();
    assert_eq!(tools, ["grep", "read", "bash", "edit", "write"]);
    assert_eq!(report["trust"]["trusted"], false);
    assert_eq!(caveats(&tree, "prompt"), [""; 0]);
}

#[test]
fn an_older_pi_loads_the_extension_with_plain_spaces_instead() {
    let (named, twin) = ("repo/tools/my\u{3000}tool.ts", "repo/tools/my tool.ts");
    let tree =
        Tree::new(&[(named, ""), ("repo/.pi/settings.json", "{\"extensions\": [\"../tools/my\u{3000}tool.ts\"]}")]);
    let runs = |version: &str, file: &str| {
        let findings = tree.json(&["audit", "--pi", version]).findings();
        findings.iter().any(|finding| finding.contains("runs-code") && finding.contains(file))
    };
    tree.run(&["files", "--approve", "--pi", "1.11.0"]).expect(0);
    tree.run(&["files", "--approve", "--pi", "1.10.0"]).expect(2).says("has a Unicode space");
    assert!(runs("1.10.0", named));
    tree.write(twin, "");
    assert!(runs("1.10.0", twin) && !runs("1.10.0", named));
    assert!(runs("1.11.0", named) && !runs("1.11.0", twin));
}
