//! Markdown and HTML hold no path of the machine, and of personal files only the size.

#[cfg(unix)]
mod private;

use crate::support::{NEWEST, Tree, pi, skill};

const PERSONAL: [&str; 5] = ["quince", "medlar", "sloe", "damson", "rowan"];
const HOSTILE: &str = "</script><img src=x onerror=alert(1)> @octocat [x](y)";

fn tree() -> Tree {
    let mut tree = Tree::new(&[
        ("home/.pi/agent/AGENTS.md", "# My quince\n\n- Use npm.\n"),
        ("home/.pi/agent/skills/medlar/SKILL.md", &skill("medlar")),
        ("home/secret", "The sloe is under the mat.\n"),
        ("repo/.gitignore", "mine/\n"),
        ("repo/.agents/skills/mine/damson/SKILL.md", &skill("damson")),
        ("repo/.agents/skills/till/SKILL.md", &skill("till")),
        ("repo/AGENTS.md", "# Shop\n"),
    ])
    .with_git();
    tree.commit();
    tree.write("repo/AGENTS.md", &format!("# Shop\n\n## Tools\n\n- Use pnpm.\n\n## {HOSTILE}\n\n```\n````\n"));
    tree.link("repo/.pi/APPEND_SYSTEM.md", "{ROOT}/home/secret");
    tree.args = ["--approve", "--pi", &pi(NEWEST), "--system-prompt", "Speak of the rowan."].map(String::from).to_vec();
    tree
}

#[test]
fn personal_text_and_paths_stay_out_unless_asked_for() {
    let tree = tree();
    for line in [
        "budget --format html",
        "budget --format html --target 1",
        "budget --format html --all",
        "budget --format markdown --target 1",
        "budget --format markdown --all",
        "diff --rev HEAD --format markdown",
        "diff --rev HEAD --all --format markdown",
    ] {
        let page = tree.run(&line.split(' ').collect::<Vec<_>>()).out;
        assert!(page.contains("What pi is told in repo"), "{line}: {page}");
        for word in PERSONAL.into_iter().chain([tree.root.as_str(), &pi(NEWEST)]) {
            assert!(!page.contains(word), "{line} shows {word}");
        }
    }
    let page = tree.run(&["budget", "--format", "html", "--personal"]).expect(0).out;
    assert_eq!(PERSONAL.map(|word| page.contains(word)), [true, true, false, true, true]);
    assert!(!page.contains(&tree.root));
}

#[test]
fn a_file_s_text_stays_text() {
    let tree = tree();
    let page = tree.run(&["budget", "--format", "html"]).expect(0).out;
    assert!(page.contains("Use pnpm.") && !page.contains("<img") && page.contains("default-src 'none'"));
    assert_eq!(page.matches("</script>").count(), 2);
    tree.run(&["diff", "--rev", "HEAD", "--format", "markdown"]).expect(1).says("`````diff").says("+- Use pnpm.");
}

#[test]
fn check_says_whether_it_passed() {
    let tree = Tree::new(&[("repo/AGENTS.md", "- Amounts are in cents.\n")]);
    tree.run(&["check", "--format", "markdown"]).expect(0).says("### pi-inspect check passed");
    let failed = tree.run(&["check", "--format", "markdown", "--max-file-tokens", "1"]).expect(1);
    failed.says("check failed").says("**error** `file-too-large` at `AGENTS.md`");
}
