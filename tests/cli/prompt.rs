use std::process::Stdio;

use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};
use unicode_width::UnicodeWidthStr;

use crate::support::{BINARY, NEWEST, OLDEST, Run, Tree, case, list, number, pi, skill, strings, text};

const MODELS: (&str, &str) = (
    "home/.pi/agent/models.json",
    "{\"providers\": {\"lab\": {\"baseUrl\": \"http://localhost\", // mine\n\"models\": [{\"id\": \"m1\", \"name\": \"Model One\", \"contextWindow\": 10000},]}}}",
);

#[test]
fn a_pipe_gets_the_exact_prompt_and_the_summary_goes_aside() {
    let tree = Tree::new(&[("repo/AGENTS.md", "Tabs\tand \x1b[1m escapes\r\n")]);
    let args = ["prompt", "--pi", &pi(NEWEST)];
    let run = tree.run(&args).expect(0).says("Paid on every request");
    assert_eq!(run.out, text(&tree.json(&args)["prompt"]));
    assert!(run.out.contains("Tabs\tand \x1b[1m escapes\r\n") && !run.err.contains('\x1b'));
    assert_eq!(tree.run(&[&args[..], &["--quiet"]].concat()).err, "");
}

#[test]
fn the_outline_notice_survives_quiet() {
    let tree = Tree::new(&[]);
    for format in ["terminal", "json"] {
        assert!(
            tree.run(&["prompt", "--quiet", "--format", format]).says("only an outline").err.contains("--pi latest")
        );
    }
}

/// The sizes were recorded with this path for the install.
#[cfg(unix)]
#[test]
fn the_outline_s_total_is_near_the_real_one() {
    let mut tree = Tree::of_case(&case("showcase/shop"));
    let outline = number(&tree.json(&["prompt", "-a", "-t", "read,grep,edit"])["total"]["tokens"]);
    tree.set("PI_PACKAGE_DIR", "/usr/local/lib/node_modules/@earendil-works/pi-coding-agent");
    let real = number(&tree.json(&["prompt", "-a", "-t", "read,grep,edit", "--pi", &pi(NEWEST)])["total"]["tokens"]);
    assert!(outline.abs_diff(real) < 15, "{outline} against {real}");
}

#[test]
fn the_docs_section_of_0_84_4_has_its_published_size() {
    let report = Tree::new(&[]).json(&["prompt", "--pi", &pi(OLDEST)]);
    let docs = list(&report["sections"]).iter().find(|section| section["kind"] == "docs").unwrap();
    let paragraph = text(&report["prompt"])[number(&docs["start"])..number(&docs["end"])].trim_end();
    assert_eq!(paragraph.chars().count(), 1007 + 3 * pi(OLDEST).chars().count());
}

#[test]
fn an_undecided_project_says_what_approve_would_add() {
    let tree = Tree::new(&[("repo/.pi/skills/a/SKILL.md", &skill("a")), ("repo/.pi/APPEND_SYSTEM.md", "More.")]);
    let tokens =
        |flags: &[&str]| number(&tree.json(&[&["prompt", "--pi", &pi(NEWEST)], flags].concat())["total"]["tokens"]);
    let gain = tokens(&["--approve"]) - tokens(&[]);
    tree.run(&["prompt", "--pi", &pi(NEWEST)])
        .says("an interactive one would ask")
        .says(&format!("--approve would add 2 files and {gain} tokens"));
}

#[test]
fn pi_s_own_spellings_can_be_pasted() {
    let tree = Tree::new(&[("repo/AGENTS.md", "Rules."), ("repo/.pi/SYSTEM.md", "Base.")]);
    let line =
        "prompt . -a -na -nc -xt bash -t -edit --thinking high -p hi --offline -n x --append-system-prompt -nt -c";
    let report = tree.json(&line.split(' ').collect::<Vec<_>>());
    assert_eq!(list(&report["tools"]).iter().map(|tool| text(&tool["name"])).collect::<Vec<_>>(), ["read", "write"]);
    assert!(report.with_status("loaded").is_empty() && text(&report["prompt"]).contains("\n-nt\n"));
    assert!(report["caveats"].to_string().contains("resumed session"));
}

#[test]
fn where_pi_would_not_start_the_exit_is_2() {
    let oldest = pi(OLDEST);
    let cases: [(&str, &str, &[&str], &str); 7] = [
        ("home/.pi/agent/trust.json", "{\"/x\": 1}", &[], "trust.json:1: a value is not true, false or null"),
        ("home/.pi/agent/settings.json", "{\"skills\": [1]}", &[], "`skills` is not a list of strings"),
        ("home/.pi/agent/settings.json", "{\"packages\": [{}]}", &[], "a package has no `source`"),
        ("repo/x", "", &["--pi", &oldest, "--no-mcp"], "pi 0.84.4 does not have --no-mcp"),
        ("repo/x", "", &["--tools", "read,+ls"], "--tools mixes"),
        ("repo/x", "", &["--tools=read"], "Write --tools VALUE"),
        ("repo/x", "", &["-e", "absent.ts"], "does not exist"),
    ];
    for (file, content, flags, cause) in cases {
        Tree::new(&[(file, content)])
            .run(&[&["prompt"], flags].concat())
            .expect(2)
            .says("pi would not start")
            .says(cause);
    }
}

#[test]
fn a_missing_folder_or_a_file_gets_the_remedy() {
    let tree = Tree::new(&[("repo/AGENTS.md", "")]);
    tree.run(&["prompt", "absent"]).expect(2).says("absent does not exist");
    tree.run(&["prompt", "AGENTS.md"]).expect(2).says("is not a folder");
}

#[test]
fn only_what_cannot_be_known_is_a_caveat() {
    let newest = pi(NEWEST);
    let caveats = |file: (&str, &str), flags: &[&str]| {
        let report =
            Tree::new(&[MODELS, file]).json(&[&["prompt", "--pi", &newest, "--model", "lab/m1"], flags].concat());
        let is_only_about_the_model = strings(&report["caveats"]).iter().all(|caveat| caveat.contains("model"));
        assert_eq!(report["total"]["complete"], is_only_about_the_model);
        strings(&report["caveats"]).concat()
    };
    let extension = ("home/.pi/agent/extensions/x.ts", "");
    let server = ("home/.pi/agent/mcp.json", r#"{"mcpServers": {"notes": {"command": "x"}}}"#);
    assert!(caveats(extension, &[]).contains("x.ts"));
    assert!(caveats(server, &[]).contains("notes"));
    assert!(caveats(("repo/x", ""), &["-t", "+codemode"]).contains("codemode"));
    assert!(caveats(("home/.pi/agent/settings.json", r#"{"packages": ["npm:kit"]}"#), &[]).contains("npm:kit"));
    assert!(caveats(("repo/x", ""), &["--model", "else/m2"]).contains("m2"));
    assert_eq!(
        [caveats(extension, &["-ne"]), caveats(server, &["--no-mcp"]), caveats(("repo/.pi/extensions/x.ts", ""), &[])],
        ["", "", ""]
    );
}

#[test]
fn the_model_s_name_comes_from_the_catalogues() {
    let settings = ("home/.pi/agent/settings.json", r#"{"defaultProvider": "lab", "defaultModel": "m1"}"#);
    let report = Tree::new(&[MODELS, settings]).json(&["prompt", "--pi", &pi(NEWEST)]);
    assert!(text(&report["prompt"]).contains("Model One"));
    assert_eq!(report["model"]["context_window"], 10_000);
}

#[test]
fn a_closed_pipe_ends_it_quietly() {
    let tree = Tree::new(&[("repo/AGENTS.md", &"A line of rules.\n".repeat(20_000))]);
    let mut child = tree.command(BINARY, &["prompt"]).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    drop(child.stdout.take());
    assert_eq!(Run::from(child.wait_with_output().unwrap()).expect(0).err, "");
}

/// What the binary writes when its output is a terminal.
#[cfg(unix)]
pub fn on_terminal(tree: &Tree, args: &[&str]) -> String {
    let (shown, status) = run_on_terminal(tree, args);
    assert!(status.success());
    shown
}

#[cfg(unix)]
pub fn run_on_terminal(tree: &Tree, args: &[&str]) -> (String, std::process::ExitStatus) {
    use rustix::pty::{self, OpenptFlags};
    let controller = pty::openpt(OpenptFlags::RDWR | OpenptFlags::NOCTTY).unwrap();
    pty::grantpt(&controller).and_then(|()| pty::unlockpt(&controller)).unwrap();
    let name = pty::ptsname(&controller, Vec::new()).unwrap().into_string().unwrap();
    let terminal = std::fs::OpenOptions::new().write(true).open(name).unwrap();
    let mut child = tree.command(BINARY, args).env("TERM", "xterm").stdout(terminal).spawn().unwrap();
    let mut shown = Vec::new();
    // Linux reports the end of a terminal as an error.
    let _ = std::io::Read::read_to_end(&mut std::fs::File::from(controller), &mut shown);
    (String::from_utf8(shown).unwrap(), child.wait().unwrap())
}

#[cfg(unix)]
#[test]
fn a_terminal_gets_marked_sources_visible_controls_and_80_columns() {
    let mut tree = Tree::of_case(&case("showcase/shop"));
    tree.write("home/code/商店/前端/AGENTS.md", &format!("\x1b]0;title\x07{}", "很长的一行".repeat(40)));
    assert!(on_terminal(&tree, &["prompt", "前端"]).contains("\x1b[36m"));
    tree.set("NO_COLOR", "1");
    let shown = on_terminal(&tree, &["prompt", "前端", "--pi", &pi(NEWEST)]);
    assert!(shown.contains("┌─ context: 前端/AGENTS.md ─") && shown.contains("␛]0;title␇") && shown.contains('█'));
    assert!(!shown.contains('\x1b'));
    assert_eq!(shown.lines().find(|line| line.width() > 80), None);
}

fn awkward_text() -> impl Strategy<Value = String> {
    "(\n|\n\n| |word|中文|🙂|<docs>|</project_context>|</project_instructions>|<skill>|\r\n|&){0,12}"
}

proptest! {
    #![proptest_config(Config { cases: 40, rng_seed: RngSeed::Fixed(2026), failure_persistence: None, ..Config::default() })]

    #[test]
    fn sections_tile_the_prompt_and_add_up(
        texts in prop::collection::vec(prop::option::of(awkward_text()), 4),
        description in awkward_text(),
        version in prop::sample::select(&[Some(NEWEST), Some(OLDEST), None][..]),
    ) {
        let names = ["repo/.pi/SYSTEM.md", "repo/.pi/APPEND_SYSTEM.md", "home/.pi/agent/AGENTS.md", "repo/AGENTS.md"];
        let written: Vec<_> = names.into_iter().zip(&texts).filter_map(|(name, text)| Some((name, text.as_deref()?))).collect();
        let tree = Tree::new(&written);
        tree.write("repo/.pi/skills/a/SKILL.md", &format!("---\ndescription: {}\n---\n", serde_json::json!(description)));
        let install = version.map(pi);
        let flags: Vec<_> = install.iter().flat_map(|folder| ["--pi", folder]).collect();
        let report = tree.json(&[&["prompt", "-a"], &flags[..]].concat());
        let (prompt, sections) = (text(&report["prompt"]), list(&report["sections"]));

        let starts: Vec<_> = sections.iter().map(|section| number(&section["start"])).chain([prompt.len()]).collect();
        let ends: Vec<_> = [0].into_iter().chain(sections.iter().map(|section| number(&section["end"]))).collect();
        prop_assert_eq!(starts, ends);
        for key in ["chars", "tokens"] {
            prop_assert_eq!(sections.iter().map(|section| number(&section[key])).sum::<usize>(), number(&report["total"][key]));
        }
        if version.is_some() {
            prop_assert_eq!(number(&report["total"]["chars"]), prompt.chars().count());
            prop_assert_eq!(number(&report["total"]["tokens"]), tiktoken_rs::o200k_base_singleton().encode_ordinary(prompt).len());
        }
        let with_path: Vec<_> = sections.iter().filter(|section| section["path"].is_string()).collect();
        prop_assert_eq!(with_path.iter().map(|section| report.relative(&section["path"])).collect::<Vec<_>>(), report.with_status("loaded"));
        for (section, (_, content)) in with_path.iter().filter_map(|section| Some(section).zip(written.iter().find(|(name, _)| *name == report.relative(&section["path"])))) {
            prop_assert!(prompt[number(&section["start"])..number(&section["end"])].contains(content));
        }
    }
}
