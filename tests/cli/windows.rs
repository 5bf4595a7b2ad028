//! What differs on Windows.

use crate::support::{Tree, case, list, skill, text};

#[test]
fn skills_come_in_the_order_of_the_disk_which_ignores_case() {
    let tree = Tree::new(&[]);
    for name in ["_x", "Gamma", "beta"] {
        tree.write(&format!("home/.pi/agent/skills/{name}/SKILL.md"), &skill(name));
    }
    let report = tree.json(&["prompt"]);
    let names: Vec<_> = list(&report["skills"]).iter().map(|skill| text(&skill["name"])).collect();
    assert_eq!(names, ["beta", "Gamma", "_x"]);
}

#[test]
fn a_trust_key_may_have_other_letter_case_and_slashes() {
    let tree = Tree::new(&[("repo/.pi/APPEND_SYSTEM.md", "Be brief.")]);
    for key in [tree.cwd.to_uppercase(), tree.cwd.to_lowercase().replace('/', "\\") + "\\"] {
        tree.write("home/.pi/agent/trust.json", &serde_json::json!({ &key: true }).to_string());
        assert_eq!(tree.json(&["prompt"])["trust"]["decided_by"], "stored", "{key}");
    }
}

#[test]
fn a_drive_s_root_is_a_folder_like_any_other() {
    let tree = Tree::new(&[("home/.pi/agent/AGENTS.md", "Be brief.")]);
    let drive = format!("{}\\", &tree.root[..2]);
    let report = tree.json(&["prompt", &drive]);
    assert_eq!(
        (text(&report["cwd"]), report.with_status("loaded")),
        (drive.as_str(), vec!["home/.pi/agent/AGENTS.md".to_owned()])
    );
}

#[test]
fn npm_s_shim_leads_to_the_install() {
    let package = "bin/node_modules/@earendil-works/pi-coding-agent";
    let tree = Tree::new(&[(
        "bin/pi.cmd",
        "@node \"%dp0%\\node_modules\\@earendil-works\\pi-coding-agent\\dist\\cli.js\" %*\r\n",
    )]);
    tree.write(
        &format!("{package}/package.json"),
        r#"{"name": "@earendil-works/pi-coding-agent", "version": "1.6.0"}"#,
    );
    tree.write(&format!("{package}/dist/cli.js"), "");
    let report = tree.json(&["files"]);
    assert_eq!(
        (text(&report["harness"]["version"]), report.relative(&report["harness"]["path"])),
        ("1.6.0", package.to_owned())
    );
}

#[test]
fn a_judge_s_line_goes_to_cmd() {
    let mut tree = Tree::new(&[("repo/AGENTS.md", "- Be brief.\n"), ("an answer.txt", "{\"conflicts\": []}")]);
    tree.set("PATH", &format!("{}\\system32", tree.env["SystemRoot"]));
    let line = format!("type \"{}\"", tree.path("an answer.txt").replace('/', "\\"));
    tree.run(&["conflicts", "--judge-command", &line]).expect(0).says("answered 1 of 1");
}

#[test]
fn every_screen_names_files_with_forward_slashes() {
    let tree = Tree::of_case(&case("showcase/shop"));
    for line in [
        "prompt 前端 --summary",
        "files",
        "budget 前端",
        "budget 前端 --format markdown",
        "diff --dir 前端",
        "compare 前端",
        "audit",
    ] {
        let run = tree.run(&line.split(' ').collect::<Vec<_>>());
        assert!(run.code < 2, "{line}: {}", run.err);
        run.says("前端/AGENTS.md");
    }
}
