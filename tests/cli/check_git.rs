//! `check` where git takes part: the index, hooks and baselines.

use crate::check::words;
use crate::support::{BINARY, Tree};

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
        let tree = Tree::new(&[
            ("repo/.gitignore", "gen/\n"),
            ("repo/gen/a/AGENTS.md", &words(6000)),
            ("repo/gen/b/AGENTS.md", &words(6000)),
        ])
        .with_git();
        tree.git(&["add", "-f", ".gitignore", "gen/b"]);
        tree.git(&["update-index", "--index-version", version]);
        tree.remove("bin/git");
        assert_eq!(tree.json(&["check"]).findings(), ["error file-too-large repo/gen/b/AGENTS.md"]);
        tree.run(&["check", "--staged"]).expect(2).says("no git is on PATH");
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
