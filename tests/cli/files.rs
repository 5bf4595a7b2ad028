//! Each cause is named with the place that decided it, and its fix makes the file load.

mod asking;

use crate::support::{Tree, skill, text};

type Words<'a> = &'a [&'a str];

const GLOBAL: &str = "home/.pi/agent";
const SKILL: &str = "home/.pi/agent/skills/a/SKILL.md";
const SETTINGS: &str = "home/.pi/agent/settings.json";

/// `told` is the cause, then the deciding place if there is one.
#[track_caller]
fn assert_skipped(tree: &Tree, flags: &[&str], file: &str, told: &str, fix_says: &str) {
    let report = tree.json(&[&["files"], flags].concat());
    let entry = report.file(file);
    let place =
        if entry["decided_by"].is_null() { String::new() } else { format!(" {}", report.place(&entry["decided_by"])) };
    assert_eq!(format!("{}{place}", text(&entry["cause"])), told);
    assert!(text(&entry["fix"]).contains(fix_says), "{entry:#}");
}

#[track_caller]
fn assert_loaded(tree: &Tree, flags: &[&str], file: &str) {
    assert_eq!(tree.json(&[&["files"], flags].concat()).file(file)["status"], "loaded");
}

#[test]
fn removing_the_winner_loads_the_loser() {
    let global_skill = skill("a");
    for (winner, loser, cause) in [
        ("repo/AGENTS.override.md", "repo/AGENTS.md", "overridden"),
        ("repo/AGENTS.md", "repo/CLAUDE.md", "shadowed"),
        ("repo/.pi/SYSTEM.md", "home/.pi/agent/SYSTEM.md", "replaced"),
        ("repo/.pi/APPEND_SYSTEM.md", "home/.pi/agent/APPEND_SYSTEM.md", "replaced"),
    ] {
        let tree = Tree::new(&[(winner, "One."), (loser, &global_skill)]);
        assert_skipped(&tree, &["-a"], loser, &format!("{cause} {winner}"), "remove");
        tree.remove(winner);
        assert_loaded(&tree, &["-a"], loser);
    }
}

#[test]
fn changing_the_flags_loads_the_file() {
    let files = [
        ("repo/AGENTS.md", "Rules."),
        ("home/.pi/agent/SYSTEM.md", "Base."),
        (SKILL, &skill("a")),
        ("repo/.pi/skills/b/SKILL.md", &skill("b")),
    ];
    let tree = Tree::new(&files);
    let cases: [(Words, &str, &str, &str, Words); 5] = [
        (&["-nc"], files[0].0, "switched-off", "Run without --no-", &[]),
        (
            &["--system-prompt", "Text"],
            files[1].0,
            "replaced",
            "this file's path",
            &["--system-prompt", "{ROOT}/home/.pi/agent/SYSTEM.md"],
        ),
        (&["-ns"], SKILL, "switched-off", "--skill", &["-ns", "--skill", "~/.pi/agent/skills/a"]),
        (&["-t", "edit"], SKILL, "no-reading-tool", "Add `read`", &["-t", "edit,read"]),
        (&[], files[3].0, "untrusted", "--approve", &["--approve"]),
    ];
    for (flags, file, cause, fix, fixed) in cases {
        assert_skipped(&tree, flags, file, cause, fix);
        assert_loaded(&tree, fixed, file);
    }
}

#[test]
fn editing_the_deciding_line_loads_the_skill() {
    let good = skill("a");
    let ignore_file = "home/.pi/agent/skills/.gitignore";
    for (file, before, after, told, fix) in [
        (ignore_file, "# mine\nA/\n", "# mine\n", "ignored :2", "Remove that line"),
        (SETTINGS, "{\"skills\": [\n\"!a\"]}", "{\"skills\": []}", "disabled :2", "Remove or narrow"),
        (SKILL, "---\ndescription: A\ndisable-model-invocation: true\n---", &good, "manual-only :3", "Nothing to do"),
        (
            SKILL,
            "---\ndescription: Use when: asked\n---",
            "---\ndescription: \"Use when: asked\"\n---",
            "dropped :2",
            "quotes",
        ),
        (SKILL, "---\nname: a\ndescription：处理文件\n---", &good, "dropped :3", "ASCII colon"),
        (SKILL, "---\ndescription:\u{a0}Helps.\n---", &good, "dropped :2", "ordinary space"),
        (SKILL, "---\nname: a\n---", &good, "dropped :1", "Add a line `description"),
        (SKILL, &format!("\n{good}"), &good, "dropped :1", "Remove everything before"),
    ] {
        let tree = Tree::new(&[(SKILL, &good), (file, before)]);
        assert_skipped(&tree, &[], SKILL, &told.replace(':', &format!("{file}:")), fix);
        tree.write(file, after);
        assert_loaded(&tree, &[], SKILL);
    }
}

#[test]
fn renaming_the_loser_of_a_collision_loads_it() {
    let winner = "repo/.pi/skills/b/SKILL.md";
    let tree = Tree::new(&[(SKILL, &skill("a")), (winner, &(skill("a") + "More."))]);
    assert_skipped(&tree, &["-a"], SKILL, &format!("collision {winner}"), "another `name`");
    assert_eq!(tree.json(&["prompt", "-a"]).findings(), [format!("warning skill-collision {SKILL}")]);
    tree.write(SKILL, &skill("c"));
    assert_loaded(&tree, &["-a"], SKILL);
}

#[cfg(unix)]
#[test]
fn moving_a_near_miss_loads_it() {
    for (from, to, cause, fix) in [
        ("repo/sub/agents.md", "repo/sub/AGENTS.md", "wrong-case", "Rename it to AGENTS.md"),
        ("home/.pi/agent/skills/a/skill.md", SKILL, "wrong-case", "Rename it to SKILL.md"),
        ("repo/.pi/SYSTEM.md", "repo/sub/.pi/SYSTEM.md", "misplaced", "move it into sub/.pi"),
        ("repo/sub/SYSTEM.md", "repo/sub/.pi/SYSTEM.md", "misplaced", "Move it into sub/.pi"),
        (".agents/skills/a/SKILL.md", "repo/.agents/skills/a/SKILL.md", "misplaced", "the repository's .agents/skills"),
        ("home/.pi/skills/a/SKILL.md", SKILL, "misplaced", "into ~/.pi/agent/skills"),
        ("home/.pi/AGENTS.md", "home/.pi/agent/AGENTS.md", "misplaced", "Move it into ~/.pi/agent"),
        ("home/.agents/skills/a.md", "home/.agents/skills/a/SKILL.md", "misplaced", "a folder of its own"),
        ("repo/.claude/skills/a/SKILL.md", "repo/.agents/skills/a/SKILL.md", "other-agent", "into .agents/skills"),
        ("repo/.cursorrules", "repo/AGENTS.md", "other-agent", "in AGENTS.md"),
    ] {
        let tree = Tree::new(&[(from, &skill("a")), ("repo/sub/x", "")]);
        assert_skipped(&tree, &["sub", "-a"], from, cause, fix);
        tree.rename(from, to);
        assert_loaded(&tree, &["sub", "-a"], to);
    }
}

#[test]
fn a_file_below_is_listed_by_files_alone_and_loads_from_its_folder() {
    let tree = Tree::new(&[("repo/sub/AGENTS.md", "Rules.")]);
    assert_skipped(&tree, &[], "repo/sub/AGENTS.md", "below-folder", "Start pi in sub");
    assert_loaded(&tree, &["sub"], "repo/sub/AGENTS.md");
    assert!(tree.json(&["prompt"]).with_status("skipped").is_empty());
}

#[cfg(unix)]
#[test]
fn a_file_reached_twice_loads_once_from_1_10_on() {
    let tree = Tree::new(&[("home/.pi/agent/AGENTS.md", "Rules.")]);
    tree.link("AGENTS.md", &format!("{GLOBAL}/AGENTS.md"));
    assert_skipped(&tree, &[], "AGENTS.md", &format!("reached-twice {GLOBAL}/AGENTS.md"), "Nothing is lost");
    assert_loaded(&tree, &["--pi", "1.9.1"], "AGENTS.md");
}

#[test]
fn why_answers_for_any_path() {
    let tree = Tree::new(&[
        ("repo/AGENTS.md", "Rules."),
        ("repo/src/main.rs", ""),
        (SETTINGS, "{}"),
        (SKILL, &skill("a")),
        ("other/AGENTS.md", ""),
    ]);
    tree.write("home/.pi/agent/skills/a/notes.txt", "");
    for (path, answer) in [
        ("AGENTS.md", "AGENTS.md is loaded"),
        ("src/main.rs", "it is not an instruction file"),
        ("src", "a folder, and nothing in it loads"),
        ("absent.md", "this path does not exist"),
        ("../other/AGENTS.md", "only from the folder where it starts"),
        ("~/.pi/agent/settings.json", "it is read and takes effect"),
        ("~/.pi/agent/skills/a", "SKILL.md is loaded"),
        ("~/.pi/agent/skills/a/notes.txt", "belongs to the skill `a`"),
    ] {
        tree.run(&["files", "--why", path]).expect(0).says(answer);
    }
}

#[test]
fn only_rules_of_its_own_make_a_shadowed_file_a_warning() {
    let rules = "- Keep prices in cents.\n- Tag releases.\n- Log in JSON.\n- Sort imports.\n";
    for (winner, winner_text, loser_text, severity) in [
        ("AGENTS.md", rules, "- Deploy on Mondays.\n", Some("warning")),
        ("AGENTS.md", rules, &rules.replace('\n', "\r\n"), None),
        ("AGENTS.md", rules, "# Claude\n\nAll guidance is in one place.\nSee AGENTS.md.\n", None),
        ("AGENTS.md", rules, "@AGENTS.md\n\n- Use plan mode.\n", Some("note")),
        ("AGENTS.override.md", rules, "- Deploy on Mondays.\n", Some("note")),
        ("AGENTS.override.md", "- Be brief.\n", rules, Some("warning")),
    ] {
        let tree = Tree::new(&[(&format!("repo/{winner}"), winner_text), ("repo/CLAUDE.md", loser_text)]);
        let found = tree.json(&["prompt"]).findings();
        assert_eq!(found.first().and_then(|finding| finding.split(' ').next()), severity, "{loser_text}");
    }
}

#[test]
fn each_mistake_has_its_finding() {
    let passage: String = (0..30).map(|step| format!("- Step {step} of the checklist has its own words.\n")).collect();
    let long = format!("---\nname: Bad_Name\ndescription: {}\n---", "x".repeat(1025));
    let cases: [(&[(&str, &str)], Words); 8] = [
        (
            &[("home/.pi/agent/AGENTS.md", "Hi.\n"), ("repo/AGENTS.md", "Hi.\r\n")],
            &["warning duplicate-text repo/AGENTS.md"],
        ),
        (
            &[("home/.pi/agent/AGENTS.md", &passage), ("repo/AGENTS.md", &format!("# Ours\n{passage}"))],
            &["warning duplicate-text repo/AGENTS.md:2"],
        ),
        (&[("AGENTS.md", "Stray.")], &["note stray-parent-file AGENTS.md"]),
        (
            &[(SKILL, &long)],
            &[
                "note skill-limits home/.pi/agent/skills/a/SKILL.md:2",
                "note skill-limits home/.pi/agent/skills/a/SKILL.md:3",
            ],
        ),
        (
            &[(SKILL, "---\ndescription: A\ndisable-model-invocation: yes\n---")],
            &["warning misread-frontmatter home/.pi/agent/skills/a/SKILL.md:3"],
        ),
        (&[(SETTINGS, "{\n\"skills\": [],\n}")], &["error broken-settings home/.pi/agent/settings.json:2"]),
        (
            &[(SETTINGS, "\u{feff}{\"skills\": [\"~/absent\",\r\n\"!idle\"]}")],
            &[
                "warning unmatched-pattern home/.pi/agent/settings.json:1",
                "note unmatched-pattern home/.pi/agent/settings.json:2",
            ],
        ),
        (&[("repo/AGENTS.md", "Use npm.\n"), ("repo/CLAUDE.md", "Use npm.\n"), ("repo/docs/x.md", "")], &[]),
    ];
    for (files, expected) in cases {
        assert_eq!(Tree::new(files).json(&["prompt"]).findings(), expected);
    }
}

#[test]
fn other_encodings_are_garbled_as_pi_garbles_them_and_not_guessed_at() {
    for (encoding, words) in
        [(encoding_rs::GBK, "#\n请使用中文回答。"), (encoding_rs::WINDOWS_1252, "#\nGrößen prüfen.")]
    {
        let (tree, bytes) = (Tree::new(&[]), encoding.encode(words).0);
        tree.write_bytes("repo/AGENTS.md", &bytes);
        let run = tree.run(&["prompt"]).says("is not UTF-8 at line 2, so pi garbles it");
        assert!(run.out.contains(&*String::from_utf8_lossy(&bytes)));
    }
}

#[test]
fn conflicts_need_one_prompt_and_an_override_is_a_note() {
    let tree = Tree::new(&[("repo/a/AGENTS.md", "Use npm.\n"), ("repo/b/AGENTS.md", "Use pnpm.\n")]);
    assert!(tree.json(&["check"]).findings().is_empty());
    tree.write("repo/AGENTS.md", "使用 npm 管理依赖。\n");
    assert_eq!(tree.json(&["check"]).findings(), ["warning conflict repo/b/AGENTS.md:1"]);
    tree.write("repo/b/AGENTS.md", "This file overrides the root AGENTS.md.\n\nUse pnpm.\n");
    assert_eq!(tree.json(&["check"]).findings(), ["note conflict repo/b/AGENTS.md:3"]);
}

#[test]
fn why_gives_the_true_cause_for_settings_extensions_and_templates() {
    let tree = Tree::new(&[
        ("repo/.pi/settings.json", "{,}"),
        ("repo/.pi/extensions/e.ts", ""),
        ("repo/.pi/prompts/p.md", ""),
        ("repo/sub/x", ""),
    ]);
    for (line, answer) in [
        ("-a --why .pi/settings.json", "why: pi ignores this whole file"),
        ("-a -ne --why .pi/extensions/e.ts", "--no-extensions is given"),
        ("sub -a --why .pi/extensions/e.ts", "only in the folder where it starts"),
        ("-na --why .pi/prompts/p.md", "why: the project is not trusted"),
        ("-a --why .pi/prompts/p.md", "a prompt template"),
    ] {
        tree.run(&["files"].into_iter().chain(line.split(' ')).collect::<Vec<_>>()).says(answer);
    }
}

#[test]
fn mistyped_paths_are_named() {
    let tree = Tree::new(&[(SETTINGS, r#"{"packages": ["./absent"]}"#), ("repo/My Prompts/x", "")]);
    let found = tree
        .json(&["prompt", "--system-prompt", "My Prompts/sys.md", "--append-system-prompt", "Follow docs/rules.md"])
        .findings();
    assert_eq!(
        found,
        [format!("warning unmatched-pattern {SETTINGS}:1"), "warning path-as-text repo/My Prompts/sys.md".to_owned()]
    );
    tree.write(SETTINGS, r#"{"skills": "./skills"}"#);
    tree.run(&["prompt"]).expect(2).says("settings.json:1: `skills` is a string");
}
