//! Snapshots in `golden/`. `INSTA_UPDATE=always cargo test` renews them.

use serde_json::{Value, json};
use sha2::{Digest, Sha256};

use crate::support::{NEWEST, OLDEST, Tree, case, case_names, list, number, pi, text};

pub fn assert_golden(name: &str, content: &str) {
    insta::with_settings!({ snapshot_path => "../../golden", prepend_module_to_snapshot => false, omit_expression => true }, {
        insta::assert_snapshot!(name.replace('/', "--"), content);
    });
}

fn digest(wording: &str) -> String {
    let hash: String = Sha256::digest(wording)[..6].iter().map(|byte| format!("{byte:02x}")).collect();
    format!("{} characters, {hash}", wording.chars().count())
}

/// The user's text in full, and the harness's own as a size and a digest.
fn reduced(tree: &Tree, version: &str) -> String {
    let run = tree.run(&["prompt", "--pi", &pi(version), "--model", "probe/one", "--format", "json"]);
    let Ok(report) = serde_json::from_str::<Value>(&run.out) else { return format!("exit {}: {}", run.code, run.err) };
    assert_eq!(report["harness"]["builder"], "real");
    let section = |section: &Value| {
        let part = tree.portable(&text(&report["prompt"])[number(&section["start"])..number(&section["end"])]);
        match text(&section["kind"]) {
            kind @ ("system" | "append" | "context" | "skill") => {
                let lines = part.split_inclusive('\n').map(|line| format!("  {line:?}\n"));
                format!(
                    "{kind} {}\n{}",
                    tree.portable(section["path"].as_str().unwrap_or("(flag)")),
                    lines.collect::<String>()
                )
            }
            kind => format!("{kind}: {}\n", digest(&part)),
        }
    };
    let tool = |tool: &Value| {
        format!(
            "tool {}: {}\n",
            text(&tool["name"]),
            digest(&json!([tool["description"], tool["parameters"]]).to_string())
        )
    };
    list(&report["sections"]).iter().map(section).chain(list(&report["tools"]).iter().map(tool)).collect()
}

#[test]
fn prompts_of_both_releases() {
    // How deep a looping link goes depends on the system.
    let names = ["loading", "packages", "showcase"].map(case_names).concat();
    for name in names.iter().filter(|name| !name.ends_with("one-looping-link")) {
        let mut tree = Tree::of_case(&case(name));
        tree.set("PI_PACKAGE_DIR", "/opt/pi");
        let releases = [NEWEST, OLDEST].map(|version| format!("== pi {version}\n{}", reduced(&tree, version)));
        assert_golden(name, &releases.join("\n"));
    }
}

/// With the outline, which holds none of the harness's wording, and chars4, which no temporary name can change.
#[test]
fn every_command_on_a_terminal_and_as_json() {
    let tree = Tree::of_case(&case("showcase/shop"));
    let commands = [
        ("prompt", "prompt --tokenizer chars4"),
        ("files", "files --approve"),
        ("files-why", "files --why CLAUDE.md"),
        ("budget", "budget --approve --tokenizer chars4 --context-window 20000 --sort cost"),
        ("budget-all", "budget --all --approve --tokenizer chars4"),
        ("diff", "diff --trust --tokenizer chars4"),
        ("compare-shop", "compare --trusted --tokenizer chars4"),
        ("conflicts", "conflicts"),
        ("audit", "audit"),
        ("check", "check --max-file-lines 10"),
        ("tiny-agent-prompt", "prompt --harness tiny-agent --tokenizer chars4"),
        ("tiny-agent-files", "files --harness tiny-agent"),
        ("tiny-agent-audit", "audit --harness tiny-agent"),
    ];
    for (name, line) in commands {
        let args: Vec<_> = line.split(' ').collect();
        let run = tree.run(&args);
        assert_golden(
            &format!("commands/{name}"),
            &tree.portable(&format!("$ {line}\nexit {}\n{}\n{}", run.code, run.out, run.err)),
        );
        assert_golden(&format!("commands/{name}.json"), &tree.portable(&format!("{:#}", tree.json(&args).value)));
    }
    assert_golden("commands/check.github", &tree.run(&["check", "--format", "github"]).out);
    assert_golden("commands/snapshot", &tree.run(&["prompt", "--format", "snapshot"]).out);
}
