//! `check` where git takes part: the index, hooks and baselines.

use crate::check::words;
use crate::support::{BINARY, Tree};

#[cfg(unix)]
fn with_hook(files: &[(&str, &str)]) -> Tree {
    let tree = Tree::new(files).with_git();
    tree.script("repo/.git/hooks/pre-commit", &format!("PATH={{ROOT}}/bin exec {BINARY} check --staged"));
    tree
}

#[test]
fn staged_judges_the_index_and_not_the_working_tree() {
    let tree = Tree::new(&[("repo/AGENTS.md", &words(6000))]).with_git();
    tree.run(&["check", "--staged"]).expect(0);
    tree.git(&["add", "."]);
    tree.write("repo/AGENTS.md", "Small.");
    tree.run(&["check"]).expect(0);
    tree.run(&["check", "--staged"]).expect(1);
}

#[cfg(unix)]
#[test]
fn a_plain_hook_blocks_the_first_commit_and_commit_all() {
    let tree = with_hook(&[("repo/AGENTS.md", &words(6000))]);
    tree.git(&["add", "."]);
    tree.try_git(&["commit", "-m", "First"]).expect(1).says("over the limit");
    tree.write("repo/AGENTS.md", "Small.");
    tree.commit();
    // `commit -a` stages into an index of its own, which only GIT_INDEX_FILE names.
    tree.write("repo/AGENTS.md", &words(6000));
    tree.try_git(&["commit", "-am", "Grow"]).expect(1).says("over the limit");
}

#[cfg(unix)]
#[test]
fn the_hook_works_in_a_linked_worktree() {
    let mut tree = with_hook(&[("repo/AGENTS.md", "Small.")]);
    tree.commit();
    tree.git(&["worktree", "add", "-q", "../linked"]);
    tree.cwd = tree.path("linked");
    tree.commit();
    tree.write("linked/AGENTS.md", &words(6000));
    tree.try_git(&["commit", "-am", "Grow"]).expect(1).says("over the limit");
}

#[test]
fn a_baseline_fails_only_on_what_is_new_or_worse() {
    let old = format!("Fine.\u{e0068}\u{e0069}\u{e0021}\n{}", words(6000));
    let tree = Tree::new(&[("repo/AGENTS.md", &old)]).with_git();
    let check = || tree.run(&["check", "--baseline", "HEAD", "--fail-on", "note"]);
    check().expect(1);
    tree.commit();
    check().expect(0).says("in the baseline");
    tree.write("repo/AGENTS.md", &format!("\n\n{}", old.replacen("word word word word ", "", 2)));
    check().expect(0);
    tree.write("repo/AGENTS.md", &format!("{old}More."));
    check().expect(1).says("the baseline has only");
    tree.write("repo/AGENTS.md", &old);
    tree.write("repo/new/AGENTS.md", &words(5500));
    check().expect(1).says("error[file-too-large]: new/AGENTS.md");
    tree.run(&["check", "--baseline", "absent"]).expect(2);
}

#[test]
fn a_tracked_file_counts_though_a_pattern_ignores_it_and_no_git_is_there() {
    for version in ["2", "4"] {
        let mut tree = Tree::new(&[
            ("repo/.gitignore", "gen/\n"),
            ("repo/gen/a/AGENTS.md", &words(6000)),
            ("repo/gen/b/AGENTS.md", &words(6000)),
        ])
        .with_git();
        tree.git(&["add", "-f", ".gitignore", "gen/b"]);
        tree.git(&["update-index", "--index-version", version]);
        tree.set("PATH", "{ROOT}/home");
        assert_eq!(tree.json(&["check"]).findings(), ["error file-too-large repo/gen/b/AGENTS.md"]);
        tree.run(&["check", "--staged"]).expect(2).says("no git is on PATH");
        tree.run(&["check", "--since", "HEAD"]).expect(2).says("error: no git is on PATH");
    }
}

#[test]
fn a_rename_or_a_small_new_file_below_is_no_worse() {
    let tree = Tree::new(&[("repo/AGENTS.md", &words(16_000))]).with_git();
    tree.commit();
    tree.rename("repo/AGENTS.md", "repo/CLAUDE.md");
    tree.run(&["check", "--baseline", "HEAD"]).expect(0);
    tree.rename("repo/CLAUDE.md", "repo/AGENTS.md");
    tree.write("repo/sub/AGENTS.md", "One line.");
    tree.run(&["check", "--baseline", "HEAD"]).expect(1);
    tree.write("repo/AGENTS.md", &words(15_900));
    tree.run(&["check", "--baseline", "HEAD"]).expect(0);
}

#[test]
fn a_submodule_is_in_no_snapshot_and_its_bump_is_a_caveat() {
    let tree = Tree::new(&[("repo/.agents/skills/a/SKILL.md", &crate::support::skill("a"))]).with_git();
    let bump = || {
        tree.git(&["-C", ".agents/skills", "commit", "-qm", "Bump", "--allow-empty"]);
        tree.commit();
    };
    tree.git(&["-C", ".agents/skills", "init", "-q"]);
    tree.write("repo/pi-inspect.toml", "[[snapshots]]\nfile = \"p.snap\"");
    tree.write("repo/p.snap", &tree.run(&["prompt", "--format", "snapshot"]).out);
    bump();
    tree.run(&["check"]).expect(0);
    tree.run(&["check", "--staged"]).expect(0);
    bump();
    tree.run(&["diff", "--rev", "HEAD~1"]).says("were at another commit: .agents/skills");
}

const TOO_LARGE: [&str; 1] = ["error file-too-large repo/gen/AGENTS.md"];

/// An oversized file that git both tracks and ignores.
fn tracked_and_ignored(init: &[&str]) -> Tree {
    let tree =
        Tree::new(&[("repo/.gitignore", "gen/\n"), ("repo/gen/AGENTS.md", &words(6000))]).with_programs(&["git"]);
    tree.git(&[&["init", "-q"], init].concat());
    tree.git(&["add", "-f", "."]);
    tree
}

#[test]
fn a_split_index_is_read_with_its_shared_part() {
    for (version, format) in [("2", "sha1"), ("4", "sha1"), ("2", "sha256")] {
        let tree = tracked_and_ignored(&["--object-format", format]);
        (0..200).for_each(|number| tree.write(&format!("repo/a/{number}"), ""));
        tree.git(&["add", "."]);
        tree.git(&["config", "splitIndex.maxPercentChange", "100"]);
        tree.git(&["update-index", "--index-version", version, "--split-index"]);
        assert_eq!(tree.json(&["check"]).findings(), TOO_LARGE);
        // A changed entry stands in the small file without its name, and a removed one as a bit.
        tree.write("repo/gen/AGENTS.md", &words(6001));
        tree.git(&["add", "-f", "gen"]);
        tree.git(&["rm", "-rqf", "a"]);
        assert_eq!(tree.json(&["check"]).findings(), TOO_LARGE);
        assert_eq!(tree.json(&["check", "--staged"]).findings(), TOO_LARGE);
        tree.git(&["rm", "-qf", "--cached", "gen/AGENTS.md"]);
        tree.run(&["check"]).expect(0);
    }
}

#[test]
fn a_sparse_index_is_read() {
    let tree = tracked_and_ignored(&[]);
    tree.write("repo/far/AGENTS.md", "Small.");
    tree.commit();
    tree.git(&["sparse-checkout", "set", "--cone", "--sparse-index", "gen"]);
    assert!(tree.git(&["ls-files", "--sparse"]).contains("far/\n"));
    assert_eq!(tree.json(&["check"]).findings(), TOO_LARGE);
    assert_eq!(tree.json(&["check", "--staged"]).findings(), TOO_LARGE);
}

/// A clone that has fetched only the files at the root of the second of two commits.
fn partial_sparse_clone() -> Tree {
    let mut tree = Tree::new(&[
        ("repo/AGENTS.md", "Run `make far`.\n"),
        ("repo/Makefile", "near:\n"),
        ("repo/far/Makefile", "far:\n"),
        ("repo/far/AGENTS.md", "Old.\n"),
        ("repo/far/.pi/settings.json", "{}"),
        ("repo/.agents/skills/ship/SKILL.md", &crate::support::skill("ship")),
    ])
    .with_git();
    tree.commit();
    tree.write("repo/far/AGENTS.md", "New.\n");
    tree.commit();
    tree.git(&["config", "uploadpack.allowFilter", "true"]);
    tree.git(&["clone", "-q", "--filter=blob:none", "--sparse", "file://{ROOT}/repo", "../clone"]);
    tree.cwd = tree.path("clone");
    tree
}

#[test]
fn unfetched_files_are_named_and_fail_only_if_the_commit_changes_them() {
    let tree = partial_sparse_clone();
    for harness in ["pi", "all"] {
        let run = tree.run(&["check", "--staged", "--baseline", "HEAD", "--harness", harness]);
        run.expect(0).says("no findings").says("never fetched").says("far/AGENTS.md").says("ship/SKILL.md");
    }
    tree.run(&["check", "--staged", "--format", "markdown"])
        .expect(0)
        .says("**Caveat:** Not checked")
        .says("far/AGENTS.md");
    let old = tree.git(&["rev-parse", "HEAD~:far/AGENTS.md"]);
    tree.git(&["update-index", "--cacheinfo", &format!("100644,{},far/AGENTS.md", old.trim())]);
    assert_eq!(tree.json(&["check", "--staged"]).findings(), ["error unread-file clone/far/AGENTS.md"]);
}

#[test]
fn a_baseline_that_was_never_fetched_is_an_error() {
    let tree = partial_sparse_clone();
    let check = || tree.run(&["check", "--staged", "--baseline", "HEAD~"]);
    check().expect(2).says("never fetched that revision's far/AGENTS.md").says("git diff --cached --stat HEAD~");
    tree.git(&["diff", "--cached", "--stat", "HEAD~"]);
    check().expect(0);
}

#[track_caller]
fn assert_index_unread(tree: &Tree, cause: &str) {
    tree.run(&["check"]).expect(1).says("error[unread-file]").says("git's index cannot be read").says(cause);
    tree.run(&["check", "--staged"]).expect(2).says("git's index cannot be read");
}

#[cfg(unix)]
#[test]
fn an_index_that_cannot_be_read_is_not_an_empty_one() {
    let tree = tracked_and_ignored(&[]);
    let whole = std::fs::read(tree.path("repo/.git/index")).unwrap();
    for damaged in [&whole[..whole.len() - 30], b"", b"not an index, though it is long enough"] {
        tree.write_bytes("repo/.git/index", damaged);
        assert_index_unread(&tree, "damaged");
    }
    tree.remove("repo/.git/index");
    assert!(std::process::Command::new("mkfifo").arg(tree.path("repo/.git/index")).status().unwrap().success());
    assert_index_unread(&tree, "a pipe");

    let tree = tracked_and_ignored(&[]);
    tree.git(&["update-index", "--split-index"]);
    tree.remove(&format!("repo/{}", tree.git(&["rev-parse", "--shared-index-path"]).trim()));
    assert_index_unread(&tree, "sharedindex");
}

#[test]
fn an_index_that_unpacks_to_far_more_than_its_size_is_refused() {
    // Each entry of version 4 keeps most of the name before it: 7 MB stand for 400 MB of names.
    let count: u32 = 100_000;
    let mut index = [b"DIRC".as_slice(), &4u32.to_be_bytes(), &count.to_be_bytes()].concat();
    for number in 0..count {
        let (dropped, start) = if number == 0 { (0, "d/".repeat(2000)) } else { (6, String::new()) };
        index.extend([0; 60].into_iter().chain([0x0F, 0xFF, dropped]).chain(format!("{start}{number:06}\0").bytes()));
    }
    index.extend([0; 20]);
    let tree = tracked_and_ignored(&[]);
    tree.write_bytes("repo/.git/index", &index);
    assert_index_unread(&tree, "unpack");
}

#[test]
fn a_file_that_is_only_announced_is_not_staged() {
    for format in ["sha1", "sha256"] {
        let tree = Tree::new(&[("repo/AGENTS.md", "Small."), ("repo/CLAUDE.md", "Other.")]).with_programs(&["git"]);
        tree.git(&["init", "-q", "--object-format", format]);
        let loaded = || tree.json(&["check", "--staged"]).with_status("loaded");
        tree.git(&["add", "CLAUDE.md"]);
        tree.git(&["add", "-N", "AGENTS.md"]);
        assert_eq!(loaded(), ["repo/CLAUDE.md"]);
        tree.write("repo/AGENTS.md", "");
        tree.git(&["add", "AGENTS.md"]);
        assert_eq!(loaded(), ["repo/AGENTS.md"]);
    }
}

#[cfg(unix)]
#[test]
fn the_hook_works_when_the_git_folder_is_elsewhere() {
    let mut tree = with_hook(&[("repo/.gitignore", "gen/\n"), ("repo/gen/AGENTS.md", "Small.")]);
    tree.rename("repo/.git", "store.git");
    tree.set("GIT_DIR", "{ROOT}/store.git");
    tree.set("GIT_WORK_TREE", "{ROOT}/repo");
    tree.git(&["add", "-f", "."]);
    tree.commit();
    tree.write("repo/gen/AGENTS.md", &words(6000));
    tree.cwd = tree.path("repo/gen");
    tree.try_git(&["commit", "-am", "Grow"]).expect(1).says("over the limit");
    assert_eq!(tree.json(&["check"]).findings(), TOO_LARGE);
    tree.run(&["check", "--staged", "--baseline", "HEAD"]).expect(0);
}

#[test]
fn a_linked_exclude_file_is_read_and_a_linked_gitignore_is_not() {
    let tree = Tree::new(&[("repo/gen/AGENTS.md", &words(6000)), ("home/exclude", "gen/\n")]);
    tree.link("repo/.gitignore", "{ROOT}/home/exclude");
    assert_eq!(tree.json(&["check"]).findings(), TOO_LARGE);
    tree.link("repo/.git/info/exclude", "{ROOT}/home/exclude");
    tree.run(&["check"]).expect(0);
}

fn differs_from_head(tree: &Tree) -> bool {
    tree.run(&["diff", "--rev", "HEAD"]).out.contains("@@")
}

#[test]
fn an_id_that_git_fills_in_is_no_change() {
    let tree = Tree::new(&[("repo/.gitattributes", "*.md ident eol=crlf\n"), ("repo/AGENTS.md", "$Id$\nUse tabs.\n")]);
    let tree = tree.with_git();
    tree.commit();
    assert!(!differs_from_head(&tree));
    tree.remove("repo/AGENTS.md");
    tree.git(&["checkout", "-q", "."]);
    assert!(tree.run(&["prompt"]).out.contains("$Id: ") && !differs_from_head(&tree));
    tree.write("repo/.gitattributes", "*.md eol=crlf\n");
    assert!(differs_from_head(&tree));
}

#[test]
fn a_link_checked_out_as_text_is_no_change() {
    let tree = Tree::new(&[("repo/rules.md", "Use tabs.\n")]).with_git();
    tree.link("repo/AGENTS.md", "rules.md");
    tree.commit();
    tree.git(&["config", "core.symlinks", "false"]);
    assert!(!differs_from_head(&tree));
    tree.remove("repo/AGENTS.md");
    tree.git(&["checkout", "-q", "."]);
    assert!(!tree.run(&["prompt"]).out.contains("Use tabs.") && !differs_from_head(&tree));
    tree.write("repo/AGENTS.md", "Use spaces.");
    assert!(differs_from_head(&tree));
}

#[test]
fn staged_files_are_judged_alike_with_crlf() {
    let tree = Tree::new(&[("repo/AGENTS.md", "# Shop\r\n\r\n- Amounts are in cents.\r\n")]).with_git();
    tree.git(&["config", "core.autocrlf", "true"]);
    tree.write(
        "repo/pi-inspect.toml",
        "limits.max-file-chars = 32\r\nsnapshots = [{ file = \"prompt.snapshot\" }]\r\n",
    );
    let snapshot = tree.run(&["prompt", "--format", "snapshot"]).expect(0).out;
    tree.write("repo/prompt.snapshot", &snapshot.replace('\n', "\r\n"));
    tree.commit();
    tree.run(&["check", "--staged"]).expect(0);
    tree.run(&["check"]).expect(0);
    tree.run(&["diff", "--rev", "HEAD"]).expect(0);
    tree.run(&["check", "--staged", "--max-file-chars", "31"]).expect(1);
}
