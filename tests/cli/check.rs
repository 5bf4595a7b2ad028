use crate::support::{Tree, list, skill, text};

const CONFIG: &str = "repo/pi-inspect.toml";

/// About this many tokens, under two headings.
pub fn words(tokens: usize) -> String {
    format!("## Small\nOne.\n\n## Large\n{}\n", "word ".repeat(tokens))
}

#[test]
fn a_file_over_the_limit_fails_with_the_excess_the_headings_and_the_ways_round() {
    let tree = Tree::new(&[("repo/AGENTS.md", &words(4900)), ("repo/CLAUDE.md", &words(5100))]);
    let run = tree.run(&["check"]).expect(1).says("CLAUDE.md has 5,109 tokens, 109 over the limit of 5,000");
    run.says("\"## Large\" (line 4, 5,104 tokens)").says("--max-file-tokens 5500").says("--baseline HEAD");
    tree.run(&["check", "--max-file-tokens", "5109"]).expect(0);
    for flag in ["--max-file-chars", "--max-file-lines", "--max-prompt-tokens"] {
        tree.run(&["check", "--max-file-tokens", "9000", flag, "4"]).expect(1).says(flag);
    }
}

#[test]
fn a_stack_counts_its_skills_and_is_reported_at_the_topmost_folder() {
    let tree = Tree::new(&[("repo/AGENTS.md", &words(80)), ("repo/a/AGENTS.md", "Aa."), ("repo/b/AGENTS.md", "Bb.")]);
    tree.run(&["check", "--max-prompt-tokens", "100"]).expect(0);
    tree.write("repo/.agents/skills/s/SKILL.md", &skill("s"));
    assert_eq!(
        tree.json(&["check", "--max-prompt-tokens", "100"]).findings(),
        ["error prompt-too-large repo/AGENTS.md"]
    );
    tree.run(&["check", "--max-prompt-tokens", "100"]).says("also exceeded in 2 folders below");
}

#[test]
fn a_shared_finding_is_reported_once_and_fails_as_asked() {
    let tree = Tree::new(&[
        ("repo/AGENTS.md", "@docs/x.md\n"),
        ("repo/a/AGENTS.md", "Aa."),
        ("repo/b/AGENTS.md", "Bb."),
        ("repo/.pi/extensions/x.ts", ""),
    ]);
    tree.write("repo/.pi/settings.json", r#"{"packages": ["npm:kit"], "shellPath": "zsh", "skills": ["~/mine"]}"#);
    assert_eq!(tree.json(&["check"]).findings(), ["warning unexpanded-import repo/AGENTS.md:1"]);
    tree.run(&["check"]).expect(0);
    tree.run(&["check", "--fail-on", "warning"]).expect(1);
    tree.write(CONFIG, "fail-on = \"warning\"");
    tree.run(&["check"]).expect(1);
}

#[test]
fn paths_choose_the_stacks() {
    let tree = Tree::new(&[
        ("repo/AGENTS.md", "Root."),
        ("repo/a/AGENTS.md", "Aa."),
        ("repo/b/rules.md", &words(6000)),
        ("repo/main.rs", ""),
        (CONFIG, ""),
    ]);
    tree.link("repo/b/AGENTS.md", "rules.md");
    for (path, code) in [
        ("a/AGENTS.md", 0),
        ("a", 0),
        ("main.rs", 0),
        ("a/CLAUDE.md", 0),
        ("b/rules.md", 1),
        ("AGENTS.md", 1),
        ("pi-inspect.toml", 1),
        ("typo.md", 2),
    ] {
        assert_eq!(tree.run(&["check", path]).code, code, "{path}");
    }
}

#[test]
fn the_answer_does_not_depend_on_the_machine() {
    let rules = "Use npm.\n".to_owned() + &words(6000);
    let plain = Tree::new(&[("repo/AGENTS.md", &rules), ("repo/.gitignore", "*.override.md\n")]);
    let mut personal = Tree::new(&[
        ("repo/AGENTS.md", &rules.replace('\n', "\r\n")),
        ("repo/.gitignore", "*.override.md\n"),
        ("repo/AGENTS.override.md", "Mine."),
        ("repo/.git/info/exclude", "scratch/\n"),
        ("repo/scratch/AGENTS.md", &words(7000)),
        ("AGENTS.md", "Use pnpm."),
        ("home/.pi/agent/trust.json", "broken"),
    ]);
    let answer = |tree: &Tree| {
        [["check", "--format", "sarif"], ["prompt", "--format", "snapshot"]].map(|args| tree.run(&args).out)
    };
    assert!(answer(&plain)[0].contains("6,012 tokens"));
    assert_eq!(answer(&plain), answer(&personal));
    personal.env.clear();
    assert_eq!(answer(&plain), answer(&personal));
}

#[test]
fn the_config_sets_limits_exclusions_severities_and_ignores() {
    let tree = Tree::new(&[
        ("repo/AGENTS.md", "@a.md\n"),
        ("repo/legacy/AGENTS.md", &words(500)),
        ("repo/new/AGENTS.md", &words(500)),
        ("repo/vendor/x/AGENTS.md", &words(500)),
        ("repo/known/AGENTS.md", "@b.md\n"),
    ]);
    let ignore =
        |rule: &str, path: &str| format!("[[ignore]]\nrule = \"{rule}\"\npath = \"{path}\"\nreason = \"Accepted.\"\n");
    let head = "exclude = [\"vendor/**\"]\nlimits.max-file-tokens = 100\nseverity.unexpanded-import = \"error\"\n\
                [[overrides]]\npath = \"legacy\"\nlimits.max-file-tokens = 600\n";
    tree.write(CONFIG, &[head, &ignore("unexpanded-import", "known/*.md"), &ignore("conflict", "**")].concat());
    let expected = [
        "error unexpanded-import repo/AGENTS.md:1",
        "error file-too-large repo/new/AGENTS.md",
        "note unused-ignore repo/pi-inspect.toml:12",
    ];
    assert_eq!(tree.json(&["check"]).findings(), expected);
}

#[test]
fn the_config_names_the_version_and_the_harness() {
    let tree = Tree::new(&[(CONFIG, "pi = \"0.84.4\"")]);
    assert_eq!(tree.json(&["check"])["harness"]["version"], "0.84.4");
    tree.write(CONFIG, "harness = \"tiny-agent\"");
    assert!(["check", "prompt"].iter().all(|command| tree.json(&[command])["harness"]["name"] == "tiny-agent"));
}

#[test]
fn a_mistake_in_the_config_names_its_line() {
    for (config, message) in [
        ("[limits]\nmax-file-token = 1", "toml:2: unknown key `max-file-token`; did you mean `max-file-tokens`?"),
        ("\nmax_file_lines = 1", "toml:2: unknown key `max_file_lines`; did you mean `limits.max-file-lines`?"),
        ("excludes = []", "toml:1: unknown key `excludes`; did you mean `exclude`?"),
        ("[severity]\nconflicts = \"off\"", "toml:2: there is no rule `conflicts`; did you mean `conflict`?"),
        ("[[ignore]]\nrule = \"conflict\"", "toml:1: missing field `reason`"),
        ("pi = \"./node_modules/pi\"", "toml:1: `pi` must be a full version number"),
        ("[[snapshots]]\nfile = \"../x\"", "toml:2: this path leaves the repository"),
    ] {
        Tree::new(&[(CONFIG, config)]).run(&["check"]).expect(2).says(message);
    }
}

#[test]
fn the_starting_config_is_valid_with_and_without_its_examples() {
    let tree = Tree::new(&[]);
    let starter = tree.run(&["init"]).expect(0).out;
    tree.write(CONFIG, &starter);
    tree.run(&["check"]).expect(0);
    let examples = starter.lines().map(|line| {
        line.strip_prefix("# ").filter(|rest| rest.contains(" = ") || rest.starts_with('[')).unwrap_or(line)
    });
    tree.write(CONFIG, &examples.collect::<Vec<_>>().join("\n"));
    tree.run(&["check"]).expect(1).says("prompt.snapshot cannot be used");
}

#[test]
fn a_stale_snapshot_fails_with_a_diff_and_the_command_that_renews_it() {
    let tree = Tree::new(&[
        ("repo/my app/AGENTS.md", "Old.  \n"),
        (CONFIG, "[[snapshots]]\nfile = \"app.snap\"\nfolder = \"my app\""),
    ]);
    let renew = || {
        tree.write(
            "repo/app.snap",
            &tree.run(&["prompt", "my app", "--format", "snapshot"]).expect(0).out.replace('\n', "\r\n"),
        )
    };
    renew();
    tree.run(&["check"]).expect(0);
    tree.write("repo/my app/AGENTS.md", "New.\n");
    tree.run(&["check", "my app/AGENTS.md"])
        .expect(1)
        .says("-| Old. ¶ +| New.")
        .says("$ pi-inspect prompt 'my app' --format snapshot > app.snap");
    renew();
    tree.run(&["check"]).expect(0);
}

#[test]
fn a_snapshot_is_held_against_its_own_agent_whichever_is_checked() {
    for (config, made_for) in [("harness = \"pi\"", "pi"), ("harnesses = [\"codex\", \"pi\"]", "codex"), ("", "codex")]
    {
        let tree =
            Tree::new(&[("repo/AGENTS.md", "Old.\n"), (CONFIG, &format!("{config}\n[[snapshots]]\nfile = \"s\""))]);
        tree.write("repo/s", &tree.run(&["prompt", "--format", "snapshot", "--harness", made_for]).expect(0).out);
        let check_with_each = |code| {
            tree.run(&["check"]).expect(code);
            for agent in ["pi", "codex", "claude-code", "all"] {
                tree.run(&["check", "--harness", agent]).expect(code);
            }
        };
        check_with_each(0);
        tree.write("repo/AGENTS.md", "New.\n");
        check_with_each(1);
    }
}

#[test]
fn findings_at_one_place_come_in_the_same_order_every_time() {
    let tree = Tree::new(&[("repo/AGENTS.md", "- Amounts are in cents.\n")]);
    for number in 0..8 {
        tree.write(&format!("repo/p{number}/CLAUDE.md"), "- Keep it small.\n");
    }
    let report = tree.json(&["check", "--harness", "claude-code"]);
    let winners: Vec<_> = list(&report["findings"][0]["locations"])[1..].iter().map(|at| report.place(at)).collect();
    assert_eq!(winners, (0..8).map(|number| format!("repo/p{number}/CLAUDE.md")).collect::<Vec<_>>());
}

#[test]
fn sarif_has_relative_paths_help_and_fingerprints_that_survive_a_move() {
    let tree = Tree::new(&[("repo/文档 1/AGENTS.md", "@a.md\n")]);
    let sarif = || {
        serde_json::from_str::<serde_json::Value>(&tree.run(&["check", "--format", "sarif"]).out).unwrap()["runs"][0]
            .clone()
    };
    let before = sarif();
    let result = &before["results"][0];
    assert_eq!(
        result["locations"][0]["physicalLocation"]["artifactLocation"]["uri"],
        "%E6%96%87%E6%A1%A3%201/AGENTS.md"
    );
    let rule = &list(&before["tool"]["driver"]["rules"])[result["ruleIndex"].as_u64().unwrap() as usize];
    assert!(rule["id"] == result["ruleId"] && text(&rule["help"]["text"]).contains("Fix:"));
    tree.write("repo/文档 1/AGENTS.md", "# Title\n\n@a.md\n");
    assert_eq!(sarif()["results"][0]["partialFingerprints"], result["partialFingerprints"]);
}

#[test]
fn under_an_override_the_fix_names_the_override() {
    let config = "[[overrides]]\npath = \"AGENTS.md\"\nlimits.max-file-tokens = 50";
    Tree::new(&[("repo/AGENTS.md", &words(100)), (CONFIG, config)])
        .run(&["check"])
        .expect(1)
        .says("this path's [[overrides]] entry");
}
