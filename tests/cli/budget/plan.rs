//! `tests/oracle/plan.py` applies a plan to the real pi.

use serde_json::{Value, json};

use crate::support::{NEWEST, Tree, list, number, pi, skill, text};

const SHARED: &str = "- Run the tests before you push.\n- Keep each function short.\n- Name things for what they do.\n\
    - Write the reason in a comment.\n- Never commit a built file.\n";

fn steps(tree: &Tree, args: &[&str]) -> Vec<Value> {
    list(&tree.json(&[&["budget"], args].concat())["budget"]["plan"]).to_vec()
}

fn whats(steps: &[Value]) -> Vec<&str> {
    steps.iter().map(|step| text(&step["what"])).collect()
}

#[test]
fn copies_go_first_and_the_team_s_rules_last() {
    let tree = Tree::new(&[
        ("repo/AGENTS.md", &format!("## Team\n{SHARED}{}\n", "Many words. ".repeat(100))),
        ("home/.pi/agent/AGENTS.md", &format!("## Mine\nBe brief.\n{SHARED}{}\n", "Spell well. ".repeat(40))),
        ("home/.agents/skills/a/SKILL.md", &skill("a")),
        ("home/.agents/skills/group/b/SKILL.md", &skill("b")),
    ]);
    let steps = steps(&tree, &["--target", "0", "-t", "+grep"]);
    let expected = [
        "the text in ~/.pi/agent/AGENTS.md that repeats AGENTS.md",
        "the listings of 2 skills in ~/.agents/skills",
        "the tool grep",
        "\"## Mine\" in ~/.pi/agent/AGENTS.md",
        "\"## Team\" in AGENTS.md",
    ];
    assert_eq!(whats(&steps), expected);
    let deleted = |step: &Value| -> Vec<_> {
        let file = std::fs::read_to_string(tree.path("home/.pi/agent/AGENTS.md")).unwrap();
        list(&step["patch"]["edits"])
            .iter()
            .map(|edit| file[number(&edit["start"])..number(&edit["end"])].to_owned())
            .collect()
    };
    assert_eq!(deleted(&steps[0]), [SHARED]);
    let moved = format!("## Mine\nBe brief.\n{}\n", "Spell well. ".repeat(40).trim_end());
    assert_eq!(steps[3]["patch"]["edits"][2]["text"], moved);
    tree.run(&["budget", "--target", "0"])
        .expect(0)
        .says("These steps cannot reduce")
        .says("After all these steps, the request still has")
        .says("from the bottom up");
}

#[test]
fn a_plan_stops_at_its_target() {
    let (tree, newest) = (Tree::new(&[("repo/AGENTS.md", "Be kind.\n")]).with_git(), pi(NEWEST));
    for index in 0..20 {
        tree.write(&format!("home/.agents/skills/s{index}/SKILL.md"), &skill(&format!("s{index}")));
    }
    let report = tree.json(&["budget", "--pi", &newest, "--target", "80%"]);
    let (budget, target) = (&report["budget"], &report["budget"]["target"]);
    assert_eq!(number(&target["tokens"]), number(&budget["every_request"]["tokens"]) * 4 / 5);
    let edits = list(&budget["plan"][0]["patch"]["edits"]);
    let one_skill = number(&budget["plan"][0]["tokens"]) / edits.len();
    assert!(number(&target["tokens"]) - number(&target["remaining"]) <= one_skill);
    crate::patch::apply_in(&tree, "home", &["budget", "--pi", &newest, "--target", "80%", "--patch-root", "~"]);
    assert_eq!(tree.json(&["budget", "--pi", &newest])["budget"]["every_request"]["tokens"], target["remaining"]);
    tree.run(&["budget", "--target", "100,000"]).expect(0).says("already meets the target");
    for wrong in ["half", "120%", "NaN%", "1.5"] {
        tree.run(&["budget", "--target", wrong]).expect(2).says("give a number of tokens");
    }
}

#[test]
fn a_package_is_filtered_in_the_settings_and_gains_nothing_by_it() {
    let root = "home/.pi/agent/npm/node_modules/kit";
    let tree = Tree::new(&[
        ("home/.pi/agent/settings.json", r#"{"packages": ["npm:kit", "https://me:secret@example.com/me/tools"]}"#),
        (&format!("{root}/package.json"), r#"{"version": "1.0.0", "pi": {"skills": ["skills"]}}"#),
        (&format!("{root}/skills/a/SKILL.md"), &skill("a")),
        (&format!("{root}/extensions/unlisted.js"), ""),
        ("home/.pi/agent/git/example.com/me/tools/skills/b/SKILL.md", &skill("b")),
    ]);
    let steps = steps(&tree, &["--target", "0"]);
    let entry = json!({ "source": "npm:kit", "extensions": [], "skills": ["-skills/a/SKILL.md"] });
    let written: Value = serde_json::from_str(text(&steps[0]["patch"]["edits"][0]["text"])).unwrap();
    assert_eq!((steps.len(), written), (1, entry));
    let screen = tree.run(&["budget"]).says("npm:kit (1 skill)").says("git:example.com/me/tools (1 skill)");
    assert!(!screen.out.contains("secret"));
}

#[test]
fn a_header_that_cannot_take_a_line_gets_a_setting() {
    let tree = Tree::new(&[
        ("home/.pi/agent/settings.json", r#"{"skills": ["!old"]}"#),
        ("home/.pi/agent/skills/flow/SKILL.md", "---\n{description: In one line.}\n---\n"),
        ("home/.agents/skills/set/SKILL.md", "---\r\ndescription: Set.\r\ndisable-model-invocation: false\r\n---\r\n"),
    ]);
    tree.run(&["budget", "--target", "0"])
        .says("Replace line 3 of ~/.agents/skills/set/SKILL.md: disable-model-invocation: true")
        .says(r#"settings.json, set: "skills": [ "!old", "-skills/flow/SKILL.md" ]"#);
}

#[test]
fn skills_from_an_installer_take_one_setting() {
    let tree = Tree::new(&[
        ("home/.agents/.skill-lock.json", r#"{"skills": {"a": {"source": "x/y"}, "b": {"source": "x/y"}}}"#),
        ("home/.agents/skills/a/SKILL.md", &skill("a")),
        ("home/.agents/skills/b/SKILL.md", &skill("b")),
        ("home/.agents/skills/mine/SKILL.md", &skill("mine")),
        ("home/.pi/agent/skills/kit/.git/HEAD", ""),
        ("home/.pi/agent/skills/kit/c/SKILL.md", &skill("c")),
    ])
    .with_git();
    #[cfg(unix)]
    std::os::unix::fs::symlink(tree.path("home/.agents/skills/a"), tree.path("home/.pi/agent/skills/link")).unwrap();
    crate::patch::apply_in(&tree, "home", &["budget", "--target", "0", "--patch-root", "~"]);
    assert!(list(&tree.json(&["prompt"])["skills"]).is_empty());
    let is_untouched = |folder: &str| {
        let text = std::fs::read_to_string(tree.path(&format!("home/{folder}/SKILL.md"))).unwrap();
        !text.contains("disable-model-invocation")
    };
    let folders = [".agents/skills/a", ".agents/skills/b", ".pi/agent/skills/kit/c", ".agents/skills/mine"];
    assert_eq!(folders.map(is_untouched), [true, true, true, false]);
}

#[test]
fn another_agent_gets_its_own_advice() {
    let tree = Tree::new(&[("repo/AGENTS.md", "Be kind.\n"), ("repo/.tiny-agent/skills/a/SKILL.md", &skill("a"))]);
    let steps = steps(&tree, &["--harness", "tiny-agent", "--target", "0"]);
    assert_eq!(whats(&steps), ["the listing of the skill a"]);
    assert!(text(&steps[0]["how"]).contains(".tiny-agent/skills"));
    tree.run(&["budget", "--harness", "tiny-agent", "--usage"]).expect(2).says("sessions are not read");
}
