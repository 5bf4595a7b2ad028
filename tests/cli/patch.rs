//! `--format patch`. Each test applies the patch with the real git.

use std::fs;

use crate::support::{Run, Tree, list, skill, text};

const CLAUDE: [&str; 2] = ["--harness", "claude-code"];
const SKILL: &str = "repo/.agents/skills/till/SKILL.md";

fn repository(files: &[(&str, &str)]) -> Tree {
    let tree = Tree::new(files).with_git();
    tree.commit();
    tree
}

fn patch(tree: &Tree, args: &[&str]) -> Run {
    tree.run(&[args, &["--format", "patch"]].concat()).expect(0)
}

/// Applies the patch in the folder `root` of the tree.
pub fn apply_in(tree: &Tree, root: &str, args: &[&str]) -> Run {
    let run = patch(tree, args);
    tree.write("fix.patch", &run.out);
    tree.git(&["-C", &tree.path(root), "apply", &tree.path("fix.patch")]);
    run
}

/// Applies the patch, and requires a second one to be empty.
fn apply(tree: &Tree, args: &[&str]) -> Run {
    let run = apply_in(tree, "repo", args);
    assert_eq!(patch(tree, args).out, "");
    run
}

fn read(tree: &Tree, name: &str) -> String {
    fs::read_to_string(tree.path(name)).unwrap()
}

fn prompt(tree: &Tree, folder: &str, agent: &str) -> String {
    tree.run(&["prompt", folder, "-q", "--harness", agent]).expect(0).out
}

fn rules(topic: &str, count: usize) -> String {
    (0..count)
        .map(|number| format!("- The {topic} on shelf {number} is counted twice before the doors open.\n"))
        .collect()
}

#[test]
fn frontmatter_is_mended_and_keeps_its_bytes() {
    for (broken, mended) in [
        ("description: Use when: 结账", "description: \"Use when: 结账\""),
        ("description: Use when: \"paying\"", "description: 'Use when: \"paying\"'"),
        ("description: It's for: C:\\till", "description: \"It's for: C:\\\\till\""),
        ("description: \"Say \"hi\" first\"", "description: 'Say \"hi\" first'"),
        ("description: \"pay\" or \"refund\"", "description: '\"pay\" or \"refund\"'"),
        ("description: 'It's the till'", "description: \"It's the till\""),
        ("description: Closes issue #12 too", "description: \"Closes issue #12 too\""),
        ("description: [beta] Pays", "description: \"[beta] Pays\""),
        ("description: Pays.\r\n  Use when: asked", "description: \"Pays.\r\n  Use when: asked\""),
        ("description: Pays.\r\n  - Use when: asked", "description: \"Pays.\r\n  - Use when: asked\""),
        ("description：结账", "description: 结账"),
        ("description: Pays\r\nargument-hint: [a] [b]", "description: Pays\r\nargument-hint: \"[a] [b]\""),
        (
            "description: Pays\r\ndisable-model-invocation: \"true\"",
            "description: Pays\r\ndisable-model-invocation: true",
        ),
    ] {
        let file = |field: &str| format!("\u{feff}---\r\nname: till\r\n{field}\r\n---\r\nRing it up.");
        let tree = repository(&[(SKILL, &file(broken))]);
        apply(&tree, &["check"]);
        assert_eq!(read(&tree, SKILL), file(mended));
        tree.run(&["check", "--fail-on", "warning"]).expect(0);
    }
}

#[test]
fn a_guess_has_no_patch() {
    for header in
        ["description: Pays # reword this", "description: \"Pays", "description: Pays\n  license: MIT", "name: till"]
    {
        let tree = repository(&[(SKILL, &format!("---\n{header}\n---\n"))]);
        assert_eq!(patch(&tree, &["check", "--unsafe-fixes"]).says("Findings to fix by hand").out, "", "{header}");
    }
}

#[test]
fn a_normal_run_offers_the_patch_and_json_has_its_edits() {
    let tree = repository(&[(SKILL, "\u{feff}---\r\ndescription: a: b\r\n---\r\n"), ("repo/pkg/a.txt", "")]);
    let state = tree.state();
    tree.run(&["check"]).says("1 finding has a patch: pi-inspect check --format patch | git apply");
    let below = tree.command(env!("CARGO_BIN_EXE_pi-inspect"), &["check"]).current_dir(tree.path("repo/pkg")).output();
    Run::from(below.unwrap()).says("| git -C .. apply");
    patch(&tree, &["check", "--fail-on", "note"])
        .says("quote the `description`")
        .says("your text for pi in the root: 0 →");
    let report = tree.json(&["check"]);
    let (fix, edit) = (&report["findings"][0]["patch"], &report["findings"][0]["patch"]["edits"][0]);
    assert_eq!((&fix["safe"], text(&edit["kind"]), text(&edit["text"])), (&true.into(), "replace", "\"a: b\""));
    assert_eq!((&edit["start"], &edit["end"]), (&21.into(), &25.into()));
    assert_eq!(tree.state(), state);
    tree.run(&["audit", "--format", "patch"]).expect(2);
    tree.run(&["check", "--format", "patch", "--patch-root", "nowhere"]).expect(2).says("is not a folder");
}

#[test]
fn a_fix_that_causes_a_warning_is_left_out_and_the_others_stay() {
    let broken = |name: &str| format!("---\nname: {name}\ndescription: a: b\n---\n");
    let tree = repository(&[
        ("repo/.pi/skills/a/SKILL.md", &skill("a")),
        ("repo/.agents/skills/a/SKILL.md", &broken("a")),
        ("repo/.agents/skills/b/SKILL.md", &broken("b")),
    ]);
    apply(&tree, &["check"]).says("it would cause a new skill-collision");
    assert_eq!(tree.json(&["check"]).findings().len(), 1);
    assert_eq!(read(&tree, "repo/.agents/skills/a/SKILL.md"), broken("a"));
}

#[test]
fn references_follow_a_renamed_file() {
    let tree = repository(&[
        (
            "repo/AGENTS.md",
            "# Till\r\n\r\n- Read [one](guides/a.md#top) and [两](./guides/库存.md), then `guides/a.md`.",
        ),
        ("repo/guides/a.md", "Count.\n"),
        ("repo/guides/库存.md", "盘点。\n"),
    ]);
    tree.git(&["mv", "guides", "manual"]);
    apply(&tree, &["check", "--since", "HEAD"]);
    let mended = "# Till\r\n\r\n- Read [one](manual/a.md#top) and [两](./manual/库存.md), then `manual/a.md`.";
    assert_eq!(read(&tree, "repo/AGENTS.md"), mended);
}

#[test]
fn a_missing_file_for_claude_code_is_added() {
    let tree =
        repository(&[("repo/CLAUDE.md", "- Quince is the till.\n"), ("repo/a b/AGENTS.md", "- Rowan is the shed.\n")]);
    apply(&tree, &[&["check"][..], &CLAUDE].concat());
    assert_eq!(read(&tree, "repo/a b/CLAUDE.md"), "@AGENTS.md\n");
}

#[cfg(unix)]
#[test]
fn the_rules_of_the_root_reach_claude_code_in_every_subfolder() {
    for own in [&[][..], &[("repo/CLAUDE.md", "- Damson is the boat.\n")]] {
        let files = [
            ("repo/AGENTS.md", "- Quince is the till.\n"),
            ("repo/a/CLAUDE.md", "- Medlar is the store.\n"),
            ("repo/b/AGENTS.md", "- Rowan is the shed.\n"),
        ];
        let tree = repository(&[&files, own].concat());
        apply(&tree, &[&["check"][..], &CLAUDE].concat());
        let [a, b] = ["a", "b"].map(|folder| prompt(&tree, folder, "claude-code"));
        assert!(a.contains("Quince") && a.contains("Medlar") && b.contains("Quince") && b.contains("Rowan"));
        assert_eq!(a.contains("Damson"), !own.is_empty());
    }
}

#[test]
fn a_shadowed_file_is_merged_only_when_asked() {
    let lost = "# CLAUDE.md\n\n## Same\n\n- Quince is the till.\n\n## Own\n\n- Quince is the till.\n- Sloe is the van:\n  ```sh\n  drive\n\n  park\n  ```\n";
    let tree = repository(&[("repo/AGENTS.md", "- Quince is the till.\r\n- drive"), ("repo/CLAUDE.md", lost)]);
    assert_eq!(patch(&tree, &["check"]).says("--unsafe-fixes").out, "");
    apply(&tree, &["check", "--harness", "all", "--unsafe-fixes"]);
    let merged = "- Quince is the till.\n- drive\n\n## Own\n\n- Sloe is the van:\n  ```sh\n  drive\n\n  park\n  ```";
    assert_eq!(read(&tree, "repo/AGENTS.md"), merged.replace('\n', "\r\n"));
    assert_eq!(read(&tree, "repo/CLAUDE.md"), "@AGENTS.md\n");
    assert!(!tree.has("repo/.claude"));
}

#[test]
fn a_duplicate_is_dropped_unless_an_agent_needs_it() {
    let (same, own) = (format!("## Stock\n\n{}\n", rules("quince", 12)), "## Shed\n\n- Rowan is the shed.\n");
    let tree = repository(&[("repo/AGENTS.md", &same), ("repo/pkg/AGENTS.md", &format!("# Pkg\n\n{same}{own}"))]);
    // tiny-agent reads only the file in its own folder.
    tree.write("repo/pi-inspect.toml", "harnesses = [\"pi\", \"tiny-agent\"]\n");
    assert_eq!(patch(&tree, &["check", "--unsafe-fixes"]).says("tiny-agent would lose text of pkg/AGENTS.md").out, "");
    tree.remove("repo/pi-inspect.toml");
    apply(&tree, &["check", "--unsafe-fixes"]);
    assert_eq!(read(&tree, "repo/pkg/AGENTS.md"), format!("# Pkg\n\n{own}"));
}

#[test]
fn reference_material_moves_out_of_a_large_file() {
    let (commands, history) = (rules("sloe", 20), rules("medlar", 15) + "\nSee [the map](map.md).\n");
    let whole = format!("# Till\n\n## Build commands\n\n{commands}\n## 历史 notes\n\n{history}");
    let tree = repository(&[("repo/AGENTS.md", &whole), ("repo/map.md", "")]);
    apply(&tree, &["check", "--max-file-lines", "35", "--unsafe-fixes"]);
    let kept = read(&tree, "repo/AGENTS.md");
    assert!(kept.contains(&commands) && kept.contains("(agent-docs/历史-notes.md)") && !kept.contains("medlar"));
    assert_eq!(
        read(&tree, "repo/agent-docs/历史-notes.md"),
        format!("## 历史 notes\n\n{}", history.replace("(map", "(../map"))
    );
}

#[test]
fn overlapping_fixes_take_two_runs() {
    let (same, cited) = (rules("quince", 12), "- Read `old/a.md` before counting the stock.\n");
    let tree = repository(&[
        ("repo/AGENTS.md", "- Rowan is the shed.\n"),
        ("repo/CLAUDE.md", &format!("{same}{cited}")),
        ("repo/old/a.md", "Count.\n"),
    ]);
    tree.git(&["mv", "old", "new"]);
    let args = ["check", "--since", "HEAD", "--unsafe-fixes"];
    // The merge would carry the dead reference into another file, so it has to wait for the other fix.
    apply_in(&tree, "repo", &args).says("a second run may have more");
    apply(&tree, &args);
    assert_eq!(read(&tree, "repo/AGENTS.md"), format!("- Rowan is the shed.\n\n{same}{}", cited.replace("old", "new")));
}

#[test]
fn a_reference_keeps_its_spelling() {
    for (old, from, to, new) in [
        ("Read [it](a/库%20存.md).", "a/库 存.md", "b c/库 存.md", "Read [it](b%20c/库%20存.md)."),
        ("Read [it](a/%E5%BA%93.md#x).", "a/库.md", "b/库.md", "Read [it](b/库.md#x)."),
        ("Read [it](<a/x y.md>).", "a/x y.md", "b/x y.md", "Read [it](<b/x y.md>)."),
        ("Read [it](/pkg/a/x.md).", "a/x.md", "b/x.md", "Read [it](/pkg/b/x.md)."),
        ("Read `a/x.md:12` first.", "a/x.md", "b/other.md", "Read `b/other.md:12` first."),
        ("Read `a/x.md` first.", "a/x.md", "../b/x.md", "Read `b/x.md` first."),
        ("The guides are in `a/b/`.", "a/b/x.md", "c/b/x.md", "The guides are in `c/b/`."),
        ("Read @a/x.md first.", "a/x.md", "../b/x.md", "Read @../b/x.md first."),
    ] {
        let tree = repository(&[("repo/pkg/AGENTS.md", old), (&format!("repo/pkg/{from}"), "Count.\n")]);
        tree.write(&format!("repo/pkg/{to}"), "Count.\n");
        tree.git(&["rm", "-q", &format!("pkg/{from}")]);
        let run = patch(&tree, &["check", "--since", "HEAD"]);
        assert!(!run.out.is_empty(), "{old}: {}", run.err);
        apply(&tree, &["check", "--since", "HEAD"]);
        assert_eq!(read(&tree, "repo/pkg/AGENTS.md"), new);
    }
}

#[test]
fn two_full_guides_are_joined_only_when_asked() {
    let tree = repository(&[("repo/AGENTS.md", "- Rowan is the shed.\n"), ("repo/CLAUDE.md", &rules("quince", 20))]);
    let args = [&["check"][..], &CLAUDE].concat();
    assert_eq!(patch(&tree, &args).says("--unsafe-fixes").out, "");
    apply(&tree, &[&args[..], &["--unsafe-fixes"]].concat());
    assert_eq!(read(&tree, "repo/CLAUDE.md"), format!("@AGENTS.md\n\n{}", rules("quince", 20)));
}

#[test]
fn a_staged_check_patches_the_working_tree() {
    let tree = repository(&[(SKILL, "---\ndescription: a: b\n---\n")]);
    tree.write(SKILL, "---\r\nname: till\r\ndescription: a: b\r\n---\r\n");
    apply_in(&tree, "repo", &["check", "--staged"]);
    assert_eq!(read(&tree, SKILL), "---\r\nname: till\r\ndescription: \"a: b\"\r\n---\r\n");
}

#[test]
fn personal_files_need_their_own_root() {
    let (file, broken) = ("home/.pi/agent/skills/a/SKILL.md", "---\ndescription: a: b\n---\n");
    let tree = repository(&[
        ("repo/AGENTS.md", "Be kind.\n"),
        (file, broken),
        ("home/.pi/agent/settings.json", "{\n\t\"packages\": [\"npm:kit\",],\n}"),
    ]);
    assert_eq!(patch(&tree, &["files"]).says("--patch-root ~").out, "");
    apply_in(&tree, "home", &["files", "--patch-root", "~"]);
    assert_eq!(read(&tree, "home/.pi/agent/settings.json"), "{\n\t\"packages\": [\"npm:kit\"]\n}");
    assert_eq!(read(&tree, file), "---\ndescription: \"a: b\"\n---\n");
    tree.write("home/.pi/agent/npm/node_modules/kit/package.json", "{\"version\": \"1.0.0\"}");
    tree.write("home/.pi/agent/npm/node_modules/kit/skills/b/SKILL.md", broken);
    assert_eq!(patch(&tree, &["files", "--patch-root", "~"]).says("is in an installed package").out, "");
}

#[cfg(unix)]
#[test]
fn a_link_is_never_edited_through() {
    let broken = "---\ndescription: a: b\n---\n";
    let tree = repository(&[("repo/shelf/in/SKILL.md", broken), ("home/out/SKILL.md", broken)]);
    tree.link("repo/.agents/skills/in", "../../shelf/in");
    tree.link("repo/.agents/skills/out", "../../../home/out");
    let out = patch(&tree, &["files", "-a", "--patch-root", ".."]).out;
    assert_eq!(Vec::from_iter(out.lines().filter(|line| line.starts_with("+++"))), ["+++ b/repo/shelf/in/SKILL.md"]);
}

#[test]
fn a_secret_stays_out_of_the_patch() {
    let secret = format!("token: ghp_{}", "a1B2c3".repeat(6));
    let tree = repository(&[(SKILL, &format!("---\ndescription: a: b\n---\n{secret}\n"))]);
    assert!(!apply(&tree, &["check"]).out.contains("ghp_"));
    tree.write(SKILL, &format!("---\ndescription: a: b\n{secret}\n---\n"));
    assert_eq!(patch(&tree, &["check"]).says("would show a secret").out, "");
}

#[test]
fn the_values_in_your_own_settings_stay_out_of_the_patch() {
    let (file, args) = ("home/.pi/agent/mcp.json", ["files", "--patch-root", "~"]);
    let tree = repository(&[("repo/AGENTS.md", "Be kind.\n")]);
    let server = |body: &str| format!("{{\"mcpServers\": {{\"a\": {{\n{body}\n}}}}}}\n");
    for values in [
        r#""env": {"A": "}\"", "DB": "quince"}"#,
        "\"headers\": {\n\"X-Shop\": \"quince\"}",
        "\"args\": [\"--token\",\n\"quince42\"]",
    ] {
        tree.write(file, &server(&format!("\"command\": \"till\",\n{values},\n\"cwd\": \".\",")));
        assert_eq!(patch(&tree, &args).says("would show a secret").out, "", "{values}");
        tree.write(file, &server(&format!("{values},\n\"command\": \"till\",\n\"timeout\": 9,\n\"cwd\": \".\",")));
        assert!(!apply_in(&tree, "home", &args).out.contains("quince"), "{values}");
        assert!(read(&tree, file).ends_with("\"cwd\": \".\"\n}}}\n"));
    }
}

#[test]
fn a_fix_may_not_put_one_more_agent_over_the_limit() {
    let tree = repository(&[("repo/AGENTS.md", &rules("quince", 20))]);
    let args = ["check", "--harness", "all"];
    tree.write("repo/CLAUDE.md", "Be kind to the people at the till.\n");
    assert!(patch(&tree, &args).out.contains("+@AGENTS.md"));
    let run = patch(&tree, &[&args[..], &["--max-prompt-tokens", "100"]].concat());
    assert_eq!(run.says("prompt-too-large").out, "");
}

#[test]
fn the_advice_on_a_frontmatter_line_is_not_masked_as_a_secret() {
    let tree = repository(&[(SKILL, "---\ndescription: Pays\nstray\nname: till\n---\n")]);
    assert!(tree.run(&["check", "--format", "json"]).out.contains("`field: value`"));
}

#[test]
fn a_plan_edits_settings_in_place() {
    let (settings, kit) = ("home/.pi/agent/settings.json", "home/.pi/agent/npm/node_modules/kit");
    let tree = repository(&[
        ("repo/AGENTS.md", "Be kind.\n"),
        (settings, "{\r\n\t\"theme\":  \"dark\",\r\n\t\"packages\": [\"npm:kit\"]\r\n}"),
        (&format!("{kit}/package.json"), r#"{"version": "1.0.0"}"#),
        (&format!("{kit}/skills/a/SKILL.md"), &skill("a")),
        (&format!("{kit}/skills/b/SKILL.md"), &skill("b")),
    ]);
    assert_eq!(patch(&tree, &["budget", "--patch-root", "~"]).says("--unsafe-fixes").out, "");
    apply_in(&tree, "home", &["budget", "--target", "0", "--patch-root", "~"]).says("every request");
    let entry = r#"{"source": "npm:kit", "skills": ["-skills/a/SKILL.md", "-skills/b/SKILL.md"]}"#;
    assert_eq!(read(&tree, settings), format!("{{\r\n\t\"theme\":  \"dark\",\r\n\t\"packages\": [{entry}]\r\n}}"));
    assert!(list(&tree.json(&["prompt"])["skills"]).is_empty());
}

#[test]
fn misnamed_and_misplaced_files_are_moved() {
    let tree = repository(&[
        ("repo/agents.md", "- Quince is the till.\n"),
        ("repo/.agents/skills/a/Skill.md", &skill("a")),
        ("repo/.agents/skills/结账 b.md", &(skill("b") + "See [the map](map.txt).\n")),
        ("repo/.agents/skills/map.txt", ""),
        ("repo/.pi/agent/skills/c/SKILL.md", &skill("c")),
    ]);
    tree.write_bytes("repo/.pi/agent/skills/c/assets/logo.png", b"\x89\0\xff");
    apply(&tree, &["files", "-a"]);
    assert_eq!(list(&tree.json(&["prompt", "-a"])["skills"]).len(), 3);
    assert!(prompt(&tree, ".", "pi").contains("Quince") && tree.has("repo/.pi/skills/c/assets/logo.png"));
    assert!(read(&tree, "repo/.agents/skills/结账 b/SKILL.md").contains("(../map.txt)"));
}

#[test]
fn a_skill_in_a_group_moves_up_for_claude_code() {
    let tree = repository(&[
        ("repo/.claude/skills/group/a/SKILL.md", &skill("a")),
        ("repo/.claude/skills/NOTES.md", "Notes.\n"),
    ]);
    apply(&tree, &[&["files"][..], &CLAUDE].concat());
    assert!(tree.has("repo/.claude/skills/a/SKILL.md") && tree.has("repo/.claude/skills/NOTES.md"));
}

#[test]
fn imports_are_mended() {
    for (broken, mended) in [
        ("见 @notes/a.md。", "见 @notes/a.md 。"),
        ("@/notes/a.md", "@notes/a.md"),
        ("@库存.md", "@./库存.md"),
        ("Read @notes/the van.md first.", "Read @notes/the\\ van.md first."),
    ] {
        let files = ["repo/notes/a.md", "repo/库存.md", "repo/notes/the van.md"].map(|name| (name, "Quince.\n"));
        let tree =
            repository(&[&files[..], &[("repo/CLAUDE.md", &format!("\u{feff}# Till\r\n\r\n{broken}\r\n"))]].concat());
        apply(&tree, &[&["check"][..], &CLAUDE].concat());
        assert_eq!(read(&tree, "repo/CLAUDE.md"), format!("\u{feff}# Till\r\n\r\n{mended}\r\n"));
        assert!(prompt(&tree, ".", "claude-code").contains("Quince"));
    }
}

#[cfg(unix)]
#[test]
fn the_patch_of_compare_tells_every_agent_in_every_folder() {
    let tree = repository(&[
        ("repo/AGENTS.md", "- Quince is the till.\n"),
        ("repo/CLAUDE.md", "- Medlar is the store.\n- Sloe is the van.\n"),
        ("repo/pkg/AGENTS.md", "- Rowan is the shed.\n"),
        (SKILL, &skill("till")),
    ]);
    apply(&tree, &["compare", "--all"]).says("--unsafe-fixes");
    assert!(tree.has("repo/.claude/skills/till/SKILL.md") && read(&tree, "repo/CLAUDE.md").starts_with("- Medlar"));
    apply(&tree, &["compare", "--all", "--unsafe-fixes"]);
    for agent in ["pi", "codex", "claude-code"] {
        let told = prompt(&tree, "pkg", agent);
        assert_eq!(["Quince", "Medlar", "Rowan"].map(|word| told.matches(word).count()), [1; 3], "{agent}");
    }
}

#[test]
fn an_import_from_the_home_folder_keeps_its_start() {
    let tree = repository(&[
        ("repo/AGENTS.md", "Be kind.\n"),
        ("home/.claude/CLAUDE.md", "@~/My Drive/style.md\n"),
        ("home/My Drive/style.md", "Quince.\n"),
    ]);
    apply_in(&tree, "home", &[&["files", "--patch-root", "~"][..], &CLAUDE].concat());
    assert_eq!(read(&tree, "home/.claude/CLAUDE.md"), "@~/My\\ Drive/style.md\n");
}

#[cfg(unix)]
#[test]
fn an_import_that_is_lost_in_a_subfolder_becomes_a_link() {
    let tree = repository(&[
        ("repo/AGENTS.md", "- Quince is the till.\n"),
        ("repo/CLAUDE.md", "@AGENTS.md\n"),
        ("repo/pkg/CLAUDE.md", "- Rowan is the shed.\n"),
    ]);
    apply(&tree, &[&["check", "--unsafe-fixes"][..], &CLAUDE].concat());
    assert!(prompt(&tree, "pkg", "claude-code").contains("Quince"));
}

#[test]
fn a_prompt_template_is_quoted_and_a_label_follows_its_link() {
    let template = "repo/.pi/prompts/sow.md";
    let tree = repository(&[
        (template, "---\ndescription: Plan: one tray\n---\nSow.\n"),
        ("repo/AGENTS.md", "Read [a/x.md](a/x.md).\n"),
        ("repo/a/x.md", "Count.\n"),
    ]);
    tree.git(&["mv", "a", "b"]);
    apply(&tree, &["check", "--since", "HEAD"]);
    assert_eq!(read(&tree, template), "---\ndescription: \"Plan: one tray\"\n---\nSow.\n");
    assert_eq!(read(&tree, "repo/AGENTS.md"), "Read [b/x.md](b/x.md).\n");
}
