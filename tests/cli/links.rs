//! Links are followed as the system follows them, and one that we cannot follow is never taken for nothing.

use std::ffi::OsStr;
use std::fs;
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::symlink;
use std::path::Path;

use crate::support::{Tree, skill};

const SECRET: &str = "The text outside.";

fn with_secret() -> Tree {
    Tree::new(&[("home/secret", SECRET), ("home/other/file", "")])
}

fn link_bytes(tree: &Tree, name: &[u8], target: &[u8]) {
    symlink(OsStr::from_bytes(target), Path::new(&tree.cwd).join(OsStr::from_bytes(name))).unwrap();
}

/// The system leads `AGENTS.md` outside. So the prompt has the text, and the audit has an error and not the text.
#[track_caller]
fn assert_leaks(tree: &Tree) {
    assert_eq!(fs::read_to_string(tree.path("repo/AGENTS.md")).unwrap(), SECRET);
    tree.run(&["prompt"]).expect(0).says(SECRET);
    let report = tree.json(&["audit"]);
    assert!(report.findings().contains(&"error link-leaves-repo repo/AGENTS.md".to_owned()), "{:?}", report.findings());
    assert!(report.code == 1 && !report.to_string().contains(SECRET));
}

/// Makes `repo/deep`, a link to a folder whose real path is longer than the system takes in one call.
fn add_deep_folder(tree: &Tree) {
    let stretch = format!("{}/", "d".repeat(200)).repeat(4);
    let mut reached = ".".to_owned();
    for number in 0..7 {
        fs::create_dir_all(tree.path(&format!("repo/{reached}/{stretch}"))).unwrap();
        tree.link(&format!("repo/step{number}"), &format!("{reached}/{stretch}"));
        reached = format!("step{number}");
    }
    tree.link("repo/deep", &reached);
}

#[test]
fn through_a_name_that_is_not_utf8() {
    let tree = with_secret().with_git();
    link_bytes(&tree, b"\xFF", b"../home/secret");
    link_bytes(&tree, b"AGENTS.md", b"\xFF");
    // The name that a lossy decoding gives is a decoy.
    tree.write("repo/\u{fffd}", "Harmless.");
    assert_leaks(&tree);
    tree.commit();
    for check in [&["check"][..], &["check", "--staged"]] {
        assert_eq!(tree.json(check).findings(), ["warning link-leaves-repo repo/AGENTS.md"]);
    }
}

#[test]
fn a_file_behind_such_a_name_is_audited() {
    let tree = Tree::new(&[]);
    fs::write(Path::new(&tree.cwd).join(OsStr::from_bytes(b"\xFF")), "Fine.\u{e0068}\u{e0069}\u{e0021}").unwrap();
    link_bytes(&tree, b"AGENTS.md", b"\xFF");
    tree.run(&["audit"]).expect(1).says("hidden-text");
}

#[test]
fn a_link_is_seen_beside_a_file_whose_name_decodes_to_the_same() {
    let tree = Tree::new(&[("home/a.md", &skill("a"))]);
    tree.link("repo/.pi/skills/\u{fffd}.md", "{ROOT}/home/a.md");
    fs::write(Path::new(&tree.cwd).join(OsStr::from_bytes(b".pi/skills/\x80.md")), "").unwrap();
    tree.run(&["audit"]).expect(1).says("link-leaves-repo");
}

#[test]
fn out_of_the_repository_and_back() {
    let tree = with_secret();
    tree.link("repo/x", "../home/secret");
    tree.link("repo/AGENTS.md", "../home/other/../../repo/x");
    assert_leaks(&tree);
}

#[test]
fn dots_after_a_link_leave_its_target() {
    let tree = with_secret();
    tree.write("repo/secret", "Harmless.");
    tree.link("repo/x", "../home/other");
    tree.link("repo/AGENTS.md", "x/../secret");
    assert_leaks(&tree);
}

#[test]
fn through_a_real_path_that_is_too_long_to_name() {
    let tree = with_secret();
    add_deep_folder(&tree);
    tree.link("repo/deep/out", "{ROOT}/home/secret");
    tree.link("repo/AGENTS.md", "deep/out");
    assert_leaks(&tree);

    tree.write("repo/deep/skills/far/SKILL.md", &skill("far"));
    tree.link("repo/.pi/skills", "../deep/skills");
    let loaded = tree.json(&["files", "--approve"]).with_status("loaded");
    assert_eq!(loaded, ["repo/AGENTS.md", "repo/.pi/skills/far/SKILL.md"]);
}

/// Node's idea of a real path decides what pi drops as a duplicate. The answers were recorded from pi 1.10.0.
#[test]
fn duplicates_go_by_the_real_path_that_node_gives() {
    let loaded = |links: &[(&[u8], &[u8])]| {
        let tree = Tree::new(&[("AGENTS.md", "Above."), ("home/f", "Other."), ("home/other/file", "")]);
        links.iter().for_each(|(name, target)| link_bytes(&tree, name, target));
        tree.json(&["files"]).with_status("loaded").len()
    };
    assert_eq!(loaded(&[(b"AGENTS.md", b"x"), (b"x", b"../AGENTS.md")]), 1);
    assert_eq!(loaded(&[(b"AGENTS.md", b"\xFF"), (b"\xFF", b"../AGENTS.md")]), 2);
    assert_eq!(loaded(&[(b"AGENTS.md", b"x/../f"), (b"x", b"../home/other"), (b"f", b"../AGENTS.md")]), 1);
}

#[test]
fn into_the_git_folder_of_a_nested_clone() {
    let tree = Tree::new(&[("repo/vendor/.git/config", SECRET)]);
    tree.link("repo/AGENTS.md", "vendor/.git/config");
    assert_leaks(&tree);
}

#[test]
fn a_loop_is_a_finding_and_the_next_file_loads() {
    let tree = Tree::new(&[("repo/CLAUDE.md", "Use tabs.")]);
    tree.link("repo/AGENTS.md", "AGENTS.md");
    tree.run(&["prompt"]).expect(0).says("Use tabs.");
    tree.run(&["audit"]).expect(1).says("unread-file").says("its links loop");
}

#[test]
fn links_that_are_too_costly_in_sum_are_refused() {
    let tree = Tree::new(&[]);
    for number in 0..30 {
        tree.link(&format!("repo/hop{number}"), &format!("{}hop{}", "./".repeat(500), number + 1));
    }
    (0..100).for_each(|number| tree.link(&format!("repo/.pi/skills/s{number}"), "../../hop0"));
    tree.run(&["prompt", "--approve"]).expect(2).says("following the links takes more than the limit");
    tree.run(&["audit"]).expect(1).says("following the links takes more than the limit");
}
