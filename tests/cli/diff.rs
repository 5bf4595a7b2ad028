use crate::support::{NEWEST, OLDEST, Tree, list, pi, skill, text};

#[test]
fn another_folder_shows_its_text_and_its_tokens() {
    let tree = Tree::new(&[("repo/sub/AGENTS.md", "Only here.\n")]);
    tree.run(&["diff", "--dir", "."]).expect(0).says("No difference");
    tree.run(&["diff", "--dir", "sub"]).expect(1).says("+Only here.").says("context sub/AGENTS.md 0");
}

#[test]
fn another_release_differs_but_another_install_path_does_not() {
    let (tree, newest) = (Tree::new(&[]), pi(NEWEST));
    tree.copy_folder("copy", &newest);
    tree.run(&["diff", "--pi", &newest, "--against-pi", "{ROOT}/copy"]).expect(0);
    let run =
        tree.run(&["diff", "--pi", &pi(OLDEST), "--against-pi", &newest]).expect(1).says(&format!("+++ pi {NEWEST}"));
    assert!(!run.out.contains(&newest));
}

#[cfg(unix)]
#[test]
fn a_revision_is_read_with_its_links_and_without_a_checkout() {
    let tree = Tree::new(&[("repo/docs/rules.md", "Old rule.\n"), ("repo/.gitignore", ".pi/\n")]).with_git();
    tree.link("repo/AGENTS.md", "docs/rules.md");
    tree.write("repo/.pi/APPEND_SYSTEM.md", "Mine, and in no revision.");
    tree.commit();
    tree.run(&["diff", "-a", "--rev", "HEAD"]).expect(0);
    tree.write("repo/docs/rules.md", "New rule.\n");
    tree.write("repo/.agents/skills/a/SKILL.md", &skill("a"));
    let before = tree.state();
    let report = tree.json(&["diff", "-a", "--rev", "HEAD"]);
    assert!(report.code == 1 && text(&report["diff"]["text"]).contains("-Old rule.\n+New rule.\n"));
    assert!(
        list(&report["diff"]["sections"]).iter().any(|change| change["label"] == "skill a" && change["before"] == 0)
    );
    assert_eq!(tree.state(), before);
}

#[test]
fn a_bad_revision_gives_exit_2() {
    let tree = Tree::new(&[]).with_git();
    tree.commit();
    tree.run(&["diff", "--rev", "absent"]).expect(2).says("cannot find the revision `absent`");
    tree.run(&["diff", "--rev=--output=written"]).expect(2);
    assert!(!tree.has("repo/written"));
}

#[cfg(unix)]
#[test]
fn nothing_that_the_git_config_names_is_run() {
    let tree = Tree::new(&[("repo/AGENTS.md", "Rule.\n"), ("repo/.gitattributes", "* filter=x diff=x\n")]).with_git();
    tree.commit();
    tree.script("trap", "touch {ROOT}/ran; exit 1");
    for hook in ["post-index-change", "reference-transaction"] {
        tree.script(&format!("repo/.git/hooks/{hook}"), "touch {ROOT}/ran");
    }
    let programs = [
        "core.fsmonitor",
        "core.pager",
        "core.sshCommand",
        "filter.x.clean",
        "filter.x.smudge",
        "diff.x.textconv",
        "diff.external",
    ];
    for key in programs.into_iter().chain(["remote.origin.uploadpack"]) {
        tree.git(&["config", key, "{ROOT}/trap"]);
    }
    let all = |codes: [i32; 2]| {
        tree.run(&["diff", "--rev", "HEAD"]).expect(codes[0]);
        tree.run(&["check", "--staged", "--baseline", "HEAD"]).expect(codes[1]);
        assert!(!tree.has("ran"));
    };
    all([0, 0]);

    // In a partial clone, a missing object makes git fetch it through the named program.
    let object = tree.git(&["rev-parse", "HEAD:AGENTS.md"]);
    tree.remove(&format!("repo/.git/objects/{}/{}", &object[..2], object[2..].trim()));
    for (key, value) in
        [("remote.origin.url", "{ROOT}/home"), ("remote.origin.promisor", "true"), ("protocol.file.allow", "always")]
    {
        tree.git(&["config", key, value]);
    }
    all([2, 0]);
    tree.try_git(&["cat-file", "blob", object.trim()]);
    assert!(tree.has("ran"), "plain git does run it");
}

#[test]
fn line_ends_that_a_checkout_converts_are_no_change() {
    let tree = Tree::new(&[("repo/AGENTS.md", "Rule.\r\n"), ("repo/.gitattributes", "* text eol=crlf\n")]).with_git();
    tree.commit();
    tree.run(&["diff", "--rev", "HEAD"]).expect(0);
}

#[test]
fn all_folders_are_compared_and_each_change_is_shown_once() {
    let files = ["", "api/", "web/", "gone/"].map(|folder| format!("repo/{folder}AGENTS.md"));
    let tree = Tree::new(&files.each_ref().map(|file| (file.as_str(), "- Amounts are in cents.\n"))).with_git();
    tree.commit();
    tree.run(&["diff", "--rev", "HEAD", "--all"]).expect(0).says("in any folder");
    tree.write("repo/api/AGENTS.md", "- Amounts are in mills.\n");
    tree.write("repo/api/v2/AGENTS.md", "- Version two is frozen.\n");
    tree.remove("repo/gone/AGENTS.md");
    tree.run(&["diff", "--rev", "HEAD"]).expect(0).says("in this folder");

    let report = tree.json(&["diff", "--rev", "HEAD", "--all"]);
    let folders: Vec<_> =
        list(&report["diff"]["folders"]).iter().map(|folder| report.relative(&folder["path"])).collect();
    assert_eq!((report.code, folders), (1, ["repo/api", "repo/api/v2", "repo/gone"].map(String::from).to_vec()));
    assert_eq!(text(&report["diff"]["text"]).matches("+- Amounts are in mills.").count(), 1);
}
