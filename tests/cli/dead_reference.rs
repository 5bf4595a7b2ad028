//! `dead-reference`: what a change breaks, and what was dead already.

use crate::support::{Tree, skill};

const RULES: &str = "\
- Read [the guide](docs/guide.md).
- Fares are in `src/fares.ts`.
- Deploy with `./scripts/ship.sh --all`.
- Settings are in `config/`.
- Run `npm run lint`.
- Run `make verify`.
- Run `just seed`.
- Limits are in limits.toml.
";

fn committed() -> Tree {
    let tree = Tree::new(&[
        ("repo/AGENTS.md", RULES),
        ("repo/docs/guide.md", "Guide."),
        ("repo/src/fares.ts", "export {};"),
        ("repo/scripts/ship.sh", ""),
        ("repo/config/a.json", ""),
        ("repo/limits.toml", ""),
        ("repo/package.json", r#"{"scripts": {"lint": "x"}}"#),
        ("repo/Makefile", "include make/*.mk\nverify:\n"),
        ("repo/make/more.mk", ""),
        ("repo/justfile", "seed:\n"),
        ("repo/other.txt", ""),
    ])
    .with_git();
    tree.commit();
    tree
}

fn warnings(lines: impl IntoIterator<Item = usize>) -> Vec<String> {
    lines.into_iter().map(|line| format!("warning dead-reference repo/AGENTS.md:{line}")).collect()
}

#[test]
fn a_change_that_removes_anything_cited_is_reported_though_the_file_is_untouched() {
    let tree = committed();
    assert_eq!(tree.json(&["check", "--staged"]).findings(), warnings([]));
    tree.git(&["rm", "-rq", "scripts", "config", "limits.toml", "justfile"]);
    tree.rename("repo/docs/guide.md", "repo/docs/old/guide.md");
    tree.rename("repo/src/fares.ts", "repo/src/prices.ts");
    tree.write("repo/package.json", r#"{"scripts": {"lint:js": "x"}}"#);
    tree.write("repo/Makefile", "include make/*.mk\n");
    tree.git(&["add", "-A"]);
    for args in
        [&["check", "--staged"][..], &["check", "--baseline", "HEAD"], &["check", "--since", "HEAD", "other.txt"]]
    {
        assert_eq!(tree.json(args).findings(), warnings(1..=8), "{args:?}");
    }
    let run = tree.run(&["check", "--staged"]).expect(0).says("which this change removes from package.json");
    run.says("Change the path to docs/old/guide.md")
        .says("Change the path to src/prices.ts")
        .says("It may now be `lint:js`");
    // Once it is committed, only the sure kinds are left.
    tree.commit();
    assert_eq!(tree.json(&["check", "--staged"]).findings(), warnings(1..=2));
    assert_eq!(tree.json(&["check", "--staged", "other.txt"]).findings(), warnings([]));
}

#[test]
fn a_change_that_leaves_it_findable_or_tells_of_it_is_not() {
    let tree = committed();
    tree.rename("repo/src/fares.ts", "repo/api/src/fares.ts");
    tree.write("repo/Makefile", "include make/*.mk\n");
    tree.write("repo/make/more.mk", "verify:\n");
    tree.git(&["rm", "-q", "--cached", "limits.toml", "scripts/ship.sh"]);
    tree.write("repo/.gitignore", "limits.toml\n");
    tree.remove("repo/scripts/ship.sh");
    tree.write(
        "repo/AGENTS.md",
        &RULES.replace("Deploy with `./scripts/ship.sh --all`", "Our `scripts/ship.sh` has been retired"),
    );
    tree.git(&["add", "-A"]);
    assert_eq!(tree.json(&["check", "--staged"]).findings(), warnings([]));
}

#[test]
fn what_was_dead_already_is_reported_only_where_that_is_sure() {
    let sure = "[Guide](docs/gone.md)\n\n`src/gone.ts`\n\n`make gone`\n\n```sh\njust gone\n```\n";
    let unsure = [
        "`gone.ts`",
        "`src/build/`",
        "`npm run gone`",
        "`src/gone.md`",
        "`other/gone.ts`",
        "`lib/deep.ts`",
        "`src/made.ts`",
        "`src/foo.ts`",
        "Create `src/next.ts`. Then edit `src/next.ts`.",
        "Never use `make old`.",
        "[Page](/about)",
        "[Next door](../b/a.md)",
        "[Manual](submodule/a.md)",
        "`make web`",
    ];
    let tree = Tree::new(&[
        ("repo/AGENTS.md", &format!("{sure}\n{}\n\n`old/notes.md`", unsure.join("\n\n"))),
        ("repo/.gitignore", "made.ts\n"),
        ("repo/src/a.js", ""),
        ("repo/specs/a/AGENTS.md", "Tests are in `src/planned.ts`."),
        ("repo/.agents/skills/a/SKILL.md", &(skill("a") + "Run `make test`.")),
        ("repo/lib/a.ts", ""),
        ("repo/web/lib/deep.ts", ""),
        ("repo/web/notes.md", ""),
        ("repo/web/Makefile", "web:\n"),
        ("repo/Makefile", "all:\n"),
        ("repo/justfile", "all:\n"),
        ("repo/submodule/.git", "gitdir: elsewhere"),
    ]);
    let expected = [warnings([1, 3, 5, 8]), vec!["note dead-reference repo/AGENTS.md:39".to_owned()]].concat();
    assert_eq!(tree.json(&["check"]).findings(), expected);
    tree.write("repo/Makefile", "-include local.mk\n");
    assert_eq!(tree.json(&["check"]).findings()[..3], warnings([1, 3, 8]));
}

#[test]
fn a_skill_is_read_from_its_own_folder_and_a_shared_file_once() {
    let tree = Tree::new(&[
        (
            "repo/.agents/skills/a/SKILL.md",
            &(skill("a") + "[Kept](ref/kept.md), [root](CLAUDE.md), [lost](ref/lost.md)"),
        ),
        ("repo/.agents/skills/a/ref/kept.md", ""),
        ("repo/CLAUDE.md", "# Rules\r\r[Lost](lost.md)\r"),
        ("repo/api/AGENTS.md", "Fine."),
    ]);
    tree.link("repo/AGENTS.md", "CLAUDE.md");
    let expected =
        ["warning dead-reference repo/.agents/skills/a/SKILL.md:7", "warning dead-reference repo/CLAUDE.md:3"];
    assert_eq!(tree.json(&["check"]).findings(), expected);
}

#[test]
fn task_files_in_utf16_are_read_like_any_other() {
    let tree = Tree::new(&[("repo/AGENTS.md", "Run `make lint`.\nRun `just seed`.\nRun `npm run pack`.\n")]).with_git();
    let save = |name: &str, text: &str| {
        tree.write_bytes(name, &text.encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<_>>());
    };
    tree.write("repo/package.json", r#"{"scripts": {"pack": ""}}"#);
    tree.commit();
    save("repo/Makefile", "\u{feff}lint:\r\n");
    save("repo/justfile", "\u{feff}seed:\r\n");
    save("repo/package.json", "\u{feff}{\"scripts\": {\"pack\": \"\"}}");
    let findings = || tree.json(&["check", "--since", "HEAD"]).findings();
    assert_eq!(findings(), warnings([]));
    save("repo/Makefile", "\u{feff}other:\r\n");
    assert_eq!(findings(), warnings([1]));
    // Without a byte order mark the file cannot be read, so it may define anything.
    save("repo/Makefile", "lint:\r\n");
    assert_eq!(findings(), warnings([]));
}

#[test]
fn a_skill_s_sample_script_is_not_dead_and_a_module_may_have_become_a_folder() {
    let tree = Tree::new(&[
        ("repo/AGENTS.md", "Fares are in `src/fares.ts`.\n"),
        ("repo/src/fares/index.ts", ""),
        ("repo/src/main.ts", ""),
        ("repo/ship.sh", ""),
        ("repo/.agents/skills/a/SKILL.md", &(skill("a") + "\n```sh\n./wait-for-health.sh\n```\n")),
    ]);
    assert_eq!(tree.json(&["check"]).findings(), warnings([1]));
    tree.run(&["check"]).says("It may now be src/fares/index.ts");
}

#[test]
fn a_skill_s_missing_source_file_is_dead_only_if_the_skill_is_about_this_repository() {
    let (file, text) = ("repo/.agents/skills/a/SKILL.md", skill("a") + "Try it in `src/scratch.ts`.");
    let tree = Tree::new(&[(file, &text), ("repo/src/fares.ts", "")]);
    assert_eq!(tree.json(&["check"]).findings(), warnings([]));
    tree.write(file, &(text + " Fares are in `src/fares.ts`."));
    assert_eq!(tree.json(&["check"]).findings(), [format!("warning dead-reference {file}:7")]);
}

#[test]
fn a_line_that_also_gives_the_real_path_means_another_place() {
    let row = "Here it is `docs/how-to-sail.md`, and at a customer's `docs/ferry/how-to-sail.md`.";
    let tree = Tree::new(&[("repo/AGENTS.md", row), ("repo/docs/how-to-sail.md", "")]);
    assert_eq!(tree.json(&["check"]).findings(), warnings([]));
    tree.write("repo/AGENTS.md", "Read `docs/ferry/how-to-sail.md`.");
    assert_eq!(tree.json(&["check"]).findings(), warnings([1]));
}

#[test]
fn a_line_that_is_copied_into_two_files_is_one_finding() {
    let text = skill("a") + "Read [the guide](guide.md).";
    let tree = Tree::new(&[("repo/.agents/skills/a/SKILL.md", &text), ("repo/.claude/skills/a/SKILL.md", &text)]);
    let args = ["check", "--harness", "all"];
    assert_eq!(tree.json(&args).findings().len(), 1);
    tree.run(&args).says("the same is true in 1 other place").says(".claude/skills/a/SKILL.md");
}

#[test]
fn a_link_is_dead_despite_a_doubtful_word_nearby() {
    let text = "If you add a fare, read [the guide](docs/fares.md).\n\nIf you add a zone, read `docs/zones.md`.\n\n\
                Read [the plan](docs/plan.md) if it exists.\n";
    let tree = Tree::new(&[("repo/AGENTS.md", text), ("repo/docs/other.md", "")]);
    assert_eq!(tree.json(&["check"]).findings(), warnings([1]));
}
