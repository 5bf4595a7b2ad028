use crate::support::{Tree, case, list, skill, text};

fn with_stand_in() -> Tree {
    let mut tree =
        Tree::new(&[("repo/AGENTS.md", "\u{feff}Rules."), ("repo/.tiny-agent/skills/a/SKILL.md", &skill("<a>"))]);
    tree.add_files_of(&case("stand-ins/tiny-ts"));
    tree.args = ["--harness", "tiny-agent"].map(str::to_owned).to_vec();
    tree
}

#[cfg(unix)]
#[test]
fn a_built_package_renders_the_prompt_and_the_tools() {
    let tree = with_stand_in();
    let report = tree.json(&["prompt", "--tiny-agent", "{ROOT}/tiny", "--plugin", "edit,read", "--plugin", "edit"]);
    let expected = "A stand-in in {ROOT}/repo.\n\n<project_context>\n<project_instructions path=\"{ROOT}/repo/AGENTS.md\">\n\u{feff}Rules.\n\
                    </project_instructions>\n</project_context>\n\n<available_skills>\n<skill>\n\
                    <a>: Handles <a>. ({ROOT}/repo/.tiny-agent/skills/a/SKILL.md)\n</skill>\n</available_skills>";
    assert_eq!(tree.portable(text(&report["prompt"])), expected);
    let column =
        |key: &str, field: &str| list(&report[key]).iter().map(|item| text(&item[field])).collect::<Vec<_>>().join(" ");
    assert_eq!(column("tools", "description"), "Stand-in edit. Stand-in read.");
    assert_eq!(
        column("sections", "kind"),
        "preamble context_frame context context_frame skills_frame skill skills_frame"
    );
}

#[cfg(unix)]
#[test]
fn the_one_on_path_is_found_and_otherwise_the_outline_stands_in() {
    let tree = with_stand_in();
    assert_eq!(tree.json(&["prompt"])["harness"]["builder"], "outline");
    tree.script("tiny/dist/src/cli.js", "");
    tree.link("bin/tiny-ts", "../tiny/dist/src/cli.js");
    assert_eq!(tree.json(&["prompt"])["harness"]["builder"], "real");
    tree.run(&["prompt", "--tiny-agent", "{ROOT}/home"]).expect(2).says("npm run build");
}

#[test]
fn the_outline_of_an_empty_folder_has_the_known_size() {
    let tree = Tree::new(&[]);
    let report = tree.json(&["prompt", "--harness", "tiny-agent"]);
    assert_eq!(report["total"]["chars"], 932 + tree.cwd.len());
    assert_eq!(
        list(&report["tools"]).iter().map(|tool| tool["chars"].clone()).collect::<Vec<_>>(),
        [537, 537, 405, 749]
    );
}

#[test]
fn every_command_works() {
    let tree = with_stand_in();
    tree.write("repo/sub/AGENTS.md", "Below.");
    for (args, code) in [
        (&["files"][..], 0),
        (&["budget", "--all"], 0),
        (&["diff", "--dir", "sub"], 1),
        (&["audit"], 0),
        (&["check"], 0),
    ] {
        let report = tree.json(args);
        assert_eq!((report.code, text(&report["harness"]["name"])), (code, "tiny-agent"));
    }
}

#[test]
fn a_flag_of_the_other_harness_is_named_as_its() {
    with_stand_in().run(&["prompt", "-nc"]).expect(2).says("-nc is pi's flag");
    Tree::new(&[]).run(&["prompt", "--plugin", "read"]).expect(2).says("--plugin is tiny-agent's flag");
}

#[test]
fn its_own_flags_act_as_its_own_do() {
    let tree = with_stand_in();
    tree.run(&["prompt", "--plugin", "grep"]).expect(2).says("no plugin `grep`");
    tree.run(&["prompt", "--skill", "absent.md"]).expect(2).says("a skill cannot be read");
    tree.run(&["prompt", "--mcp", "notes"]).expect(0).says("does not start them: notes");
}

#[test]
fn its_folder_brings_a_hint_until_a_harness_is_chosen() {
    let tree = Tree::new(&[("repo/.tiny-agent/x", "")]);
    tree.run(&["prompt"]).says("--harness tiny-agent");
    assert!(tree.json(&["prompt", "--harness", "pi"]).findings().is_empty());
}

#[test]
fn check_counts_its_skills_in_its_own_format() {
    let tree = Tree::new(&[("repo/.tiny-agent/skills/a/SKILL.md", "---\nname: a\ndescription: Q&A <now>\n---\n")]);
    let listing = "<skill>\n<name>a</name>\n<description>Q&A <now></description>\n<location>.tiny-agent/skills/a/SKILL.md</location>\n</skill>\n";
    let tokens = tiktoken_rs::o200k_base_singleton().encode_ordinary(listing).len();
    assert_eq!(tree.json(&["check", "--harness", "tiny-agent"])["check"]["stacks"][0]["tokens"], tokens);
}
