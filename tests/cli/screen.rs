//! Mistyped options, the pager, and what the everyday screens leave out.

use unicode_width::UnicodeWidthStr;

use crate::support::{NEWEST, Tree, case, pi};

fn with_extension() -> Tree {
    Tree::new(&[("repo/AGENTS.md", "- Prices are cents.\n"), ("home/.pi/agent/extensions/x.js", "")])
}

#[test]
fn an_option_meant_for_us_is_never_an_extensions_flag() {
    let tree = with_extension();
    for (line, message) in [
        ("prompt . --sumary", "Did you mean `--summary`?"),
        ("prompt . --plan deep --Format=json", "Did you mean `--format`?"),
        ("prompt . --aprove", "Did you mean `--approve`?"),
        ("prompt . --summ", "Did you mean `--summary`?"),
        ("files . --hlep", "Did you mean `--help`?"),
        ("files . --no_pager", "Did you mean `--no-pager`?"),
        ("files . --traget 60%", "Did you mean `--target`? These commands have it: `budget`."),
        ("files . --version", "Did you mean `pi-inspect --version`?"),
        ("prompt . --staged", "`prompt` has no option `--staged`. These commands have it: `check`"),
        ("check --summary", "`check` has no option `--summary`. These commands have it: `prompt`"),
        ("diff --rve main", "Did you mean `--rev`?"),
    ] {
        assert_eq!(tree.run(&line.split(' ').collect::<Vec<_>>()).expect(2).says(message).out, "");
    }
    for flag in ["--plan", "--plan-mode", "--preset", "--ssh", "--no-sandbox"] {
        tree.run(&["prompt", ".", flag]).expect(0).says("pi starts only if one of your extensions adds it");
    }
}

#[test]
fn a_bad_command_line_does_not_leave_an_agent_out_of_compare() {
    let tree = Tree::new(&[("repo/CLAUDE.md", "- Prices are cents.\n")]);
    tree.run(&["compare", ".", "--bogus"]).expect(2).says("Unknown option `--bogus`");
    tree.run(&["compare", ".", "--mode", "yaml"]).expect(2).says("--mode");
    with_extension()
        .run(&["compare", ".", "--bogus"])
        .expect(0)
        .says("tokens pi codex")
        .says("Unknown option `--bogus`");
}

#[test]
fn an_unknown_option_is_not_blamed_on_the_agent() {
    let error = Tree::new(&[]).run(&["prompt", ".", "--plan"]).expect(2).err;
    assert!(error.starts_with("error: Unknown option `--plan`. "), "{error}");
}

#[test]
fn a_folder_alone_gives_its_summary() {
    let tree = Tree::new(&[("repo/api/AGENTS.md", "- Prices are cents.\n"), ("repo/files/AGENTS.md", "- Hi.\n")]);
    let summary = tree.run(&["prompt", "api", "--summary"]).expect(0).out;
    assert_eq!(tree.run(&["api"]).expect(0).out, summary);
    assert_eq!(tree.run(&["--no-pager", "./api"]).expect(0).out, summary);
    tree.run(&["files"]).expect(0).says("Loaded, in prompt order");
    tree.run(&["./gone"]).expect(2).says("./gone");
    tree.run(&["promt"]).expect(2).says("'prompt'");
}

#[test]
fn a_total_is_incomplete_only_when_text_is_missing() {
    let models = r#"{"providers": {"acme": {"baseUrl": "http://localhost", "api": "openai-completions", "apiKey": "x",
        "models": [{"id": "oak"}]}}}"#;
    let tree = Tree::new(&[("home/.pi/agent/models.json", models)]);
    let summary = ["prompt", "--summary", "--pi", &pi(NEWEST), "--continue", "--model", "acme/oak"];
    assert!(!tree.run(&summary).says("caveat:").out.contains("incomplete"));
    tree.write("home/.pi/agent/extensions/x.js", "");
    tree.run(&summary).says("(incomplete)");
}

#[test]
fn a_caveat_names_a_package_once() {
    let tree = Tree::new(&[
        ("home/.pi/agent/settings.json", r#"{"packages": ["npm:kit"]}"#),
        ("home/.pi/agent/npm/node_modules/kit/package.json", r#"{"name": "kit", "version": "1.0.0"}"#),
        ("home/.pi/agent/npm/node_modules/kit/extensions/a.js", ""),
        ("home/.pi/agent/npm/node_modules/kit/extensions/b.js", ""),
    ]);
    assert!(!tree.run(&["."]).says(": npm:kit.").out.contains("a.js"));
}

#[test]
fn why_gives_one_reason_and_one_fix() {
    let tree = Tree::of_case(&case("showcase/shop"));
    for file in ["CLAUDE.md", ".agents/skills/seed", "~/.pi/agent/skills/release"] {
        let shown = tree.run(&["files", "--approve", "--why", file]).expect(0).out;
        assert_eq!(shown.matches("fix:").count(), 1, "{shown}");
    }
}

#[test]
fn all_agents_include_tiny_agent_only_with_its_folder() {
    let tree = Tree::new(&[("repo/AGENTS.md", "@style.md\n"), ("repo/style.md", "- Prices are cents.\n")]);
    let mentions = |command| tree.json(&[command, "--harness", "all"]).to_string().contains("tiny-agent");
    assert!(!mentions("check") && !mentions("audit"));
    tree.write("repo/api/.tiny-agent/notes.txt", "");
    assert!(mentions("check") && mentions("audit"));
}

#[test]
fn an_error_is_wrapped_between_words() {
    let folder = "x".repeat(90);
    let error = Tree::new(&[]).run(&["files", &folder]).expect(2).err;
    assert!(error.contains(&folder));
    assert!(error.lines().all(|line| line.width() <= 80 || !line.trim().contains(' ')), "{error}");
}

#[cfg(unix)]
mod pager {
    use crate::prompt::on_terminal;
    use crate::support::Tree;

    /// Its `less` marks each line. The prompt is longer than the screen.
    fn tree() -> Tree {
        let mut tree = Tree::new(&[("repo/AGENTS.md", &"- Prices are cents.\n".repeat(60))]);
        tree.script("bin/less", r#"sed "s/^/[$LESS] /""#);
        tree.set("LINES", "40");
        tree
    }

    #[test]
    fn only_long_output_on_a_terminal_is_paged() {
        let tree = tree();
        assert!(on_terminal(&tree, &["prompt"]).lines().all(|line| line.starts_with("[FRX] ")));
        for args in [&["files"][..], &["prompt", "--no-pager"], &["--no-pager", "prompt"]] {
            assert!(!on_terminal(&tree, args).contains("[FRX]"), "{args:?}");
        }
        assert!(!tree.run(&["prompt"]).out.contains("[FRX]"));
    }

    #[test]
    fn variables_choose_the_pager_and_a_missing_one_loses_no_output() {
        let mut tree = tree();
        tree.set("PAGER", "LESS=mine less");
        assert!(on_terminal(&tree, &["prompt"]).starts_with("[mine] "));
        for pager in ["", "cat", "missing", "missing 2>/dev/null"] {
            tree.set("PI_INSPECT_PAGER", pager);
            let shown = on_terminal(&tree, &["prompt"]);
            assert!(shown.contains("Prices are cents") && !shown.contains("[mine]"), "{pager}");
        }
    }

    #[test]
    fn ctrl_c_waits_for_the_pager() {
        use std::os::unix::process::ExitStatusExt;
        let tree = tree();
        // The pager sends the signal itself, and then looks whether we are still its parent.
        tree.script("bin/less", "cat >/dev/null; kill -INT $PPID; sleep 0.2; kill -0 $PPID && echo waited");
        let (shown, status) = crate::prompt::run_on_terminal(&tree, &["prompt"]);
        assert_eq!((shown.trim(), status.signal()), ("waited", Some(2)));
    }

    #[test]
    fn the_pager_never_comes_from_the_repository() {
        let mut tree = tree();
        tree.script("repo/tools/less", "echo planted");
        tree.set("PATH", "{ROOT}/repo/tools:tools:{ROOT}/bin");
        for pager in ["less", "less -S;", "tools/less", "tools/less 2>/dev/null", "'{ROOT}/repo/tools/less'"] {
            tree.set("PAGER", pager);
            let shown = on_terminal(&tree, &["prompt"]);
            assert!(shown.contains("Prices are cents") && !shown.contains("planted"), "{pager}");
        }
    }
}
