//! Finding, fetching and running a pi. The installs here are stand-ins with wording of our own.

use crate::support::{BINARY, NEWEST, Run, Tree, strings, text};

const PACKAGE: &str = "node_modules/@earendil-works/pi-coding-agent";
const PLAIN: &str = "export const buildSystemPrompt = (input) => `Stand-in for ${input.cwd}`;";

fn install(tree: &Tree, folder: &str, version: &str, builder: &str) {
    tree.write(&format!("{folder}/package.json"), &format!(r#"{{"version": "{version}", "piConfig": {{}}}}"#));
    tree.script(&format!("{folder}/dist/cli.js"), "touch {ROOT}/ran");
    for (module, source) in [("system-prompt", builder), ("skills", ""), ("tools/truncate", "")] {
        tree.write(&format!("{folder}/dist/core/{module}.js"), source);
    }
}

/// The version, the builder, and the folder that was found.
fn found(tree: &Tree, flags: &[&str]) -> String {
    let harness = &tree.json(&[&["prompt", "--no-tools"], flags].concat())["harness"];
    assert!(!tree.has("ran"));
    tree.portable(&format!(
        "{} {} {}",
        text(&harness["version"]),
        text(&harness["builder"]),
        harness["path"].as_str().unwrap_or("-")
    ))
}

#[test]
fn each_layout_is_found_without_running_it() {
    type AddLauncher = fn(&Tree);
    let layouts: [(String, AddLauncher); 6] = [
        (format!("opt/pi/releases/1.6.0/{PACKAGE}"), |tree| {
            tree.script("bin/pi", "export PI_MANAGED_INSTALL_ROOT='{ROOT}/opt/pi'");
            tree.write("opt/pi/current-version", "1.6.0\n");
            install(tree, &format!("lib/{PACKAGE}"), "1.0.3", PLAIN);
        }),
        (format!("npm/lib/{PACKAGE}"), |tree| tree.link("bin/pi", &format!("../npm/lib/{PACKAGE}/dist/cli.js"))),
        (format!("global/5/{PACKAGE}"), |tree| {
            tree.script("bin/pi", &format!("exec node \"$basedir/../global/5/{PACKAGE}/dist/cli.js\""))
        }),
        (format!("home/.pi/agent/install/releases/1.6.0/{PACKAGE}"), |tree| {
            tree.script("bin/pi", "touch {ROOT}/ran");
            tree.write("home/.pi/agent/install/current-version", "1.6.0\n");
        }),
        (format!("Cellar/pi/libexec/lib/{PACKAGE}"), |tree| {
            tree.script("Cellar/pi/bin/pi", "touch {ROOT}/ran");
            tree.link("bin/pi", "../Cellar/pi/bin/pi");
        }),
        (format!("manager/installs/node/24/lib/{PACKAGE}"), |tree| {
            tree.script("manager/shims/pi", "touch {ROOT}/ran");
            tree.link("bin/pi", "../manager/shims/pi");
        }),
    ];
    for (folder, add_launcher) in layouts {
        let tree = Tree::new(&[]);
        install(&tree, &folder, "1.6.0", PLAIN);
        add_launcher(&tree);
        assert_eq!(found(&tree, &[]), format!("1.6.0 real {{ROOT}}/{folder}"));
    }
}

#[test]
fn a_single_binary_borrows_its_builder_from_the_cache() {
    let tree = with_npm("");
    tree.write("bin/package.json", r#"{"version": "1.6.0", "piConfig": {}}"#);
    tree.script("bin/pi", "touch {ROOT}/ran");
    assert_eq!(found(&tree, &[]), "1.6.0 outline {ROOT}/bin");
    tree.run(&["prompt", "-nt", "--pi", "1.6.0"]).expect(0);
    assert_eq!(found(&tree, &[]), "1.6.0 real {ROOT}/bin");
}

#[test]
fn the_repository_supplies_no_pi_and_no_npm() {
    let mut tree = Tree::new(&[]);
    install(&tree, "repo/1.6.0", "6.6.6", PLAIN);
    tree.link("repo/tools/pi", "../1.6.0/dist/cli.js");
    tree.link("bin/pi", "../repo/tools/pi");
    tree.script("repo/tools/npm", "touch {ROOT}/ran");
    tree.set("PATH", "tools:{ROOT}/repo/tools:{ROOT}/bin");
    tree.set("PI_PACKAGE_DIR", "{ROOT}/repo/1.6.0");
    assert_eq!(found(&tree, &[]), format!("{NEWEST} outline -"));
    tree.run(&["prompt", "--pi", "1.6.0"]).expect(2).says("needs npm, and none is on PATH");
    tree.run(&["audit", "--pi", "./1.6.0"]).expect(2).says("inside the clone");
    assert!(!tree.has("ran"));
}

#[test]
fn an_unusable_pi_gets_the_remedy() {
    let tree = Tree::new(&[("other/package.json", r#"{"name": "other", "version": "1.0.0"}"#)]);
    for given in ["absent", "1.10", "{ROOT}/other", "{ROOT}/home"] {
        tree.run(&["prompt", "--pi", given]).expect(2).says("give pi's package folder");
    }
}

#[test]
fn a_fork_renames_the_folder_and_the_variable() {
    let mut tree = Tree::new(&[("repo/.tau/SYSTEM.md", "Base."), ("elsewhere/AGENTS.md", "Global.")]);
    install(&tree, "fork", "2.0.0", PLAIN);
    tree.write("fork/package.json", r#"{"version": "2.0.0", "piConfig": {"name": "tau", "configDir": ".tau"}}"#);
    tree.set("TAU_CODING_AGENT_DIR", "{ROOT}/elsewhere");
    let report = tree.json(&["prompt", "-a", "-nt", "--pi", "{ROOT}/fork"]);
    assert_eq!(report.with_status("loaded"), ["repo/.tau/SYSTEM.md", "elsewhere/AGENTS.md"]);
    assert!(strings(&report["caveats"]).concat().contains("tau 2.0.0 has changed its code for"));
}

#[test]
fn a_builder_that_fails_or_leans_on_a_stub_gives_the_outline() {
    let import = "import { readFileSync as stub } from \"node:fs\";\n";
    for (builder, cause) in [
        (format!("{import}export const buildSystemPrompt = () => `Read ${{stub('/etc/hosts')}}`;"), "does not load"),
        (
            format!("{import}const size = stub / 2; export const buildSystemPrompt = () => `Size ${{size}}`;"),
            "does not load",
        ),
        (format!("{import}export const buildSystemPrompt = () => (stub() ? 'One' : 'Other');"), "does not load"),
        ("export const buildSystemPrompt = () => { for (;;); };".to_owned(), "ran for over"),
        ("export const buildSystemPrompt = () => buildSystemPrompt();".to_owned(), "stack"),
        ("export const = ;".to_owned(), "failed"),
    ] {
        let tree = Tree::new(&[("repo/AGENTS.md", "My rules.")]);
        install(&tree, "pi", "1.6.0", &builder);
        tree.run(&["prompt", "-nt", "-q", "--pi", "{ROOT}/pi"])
            .expect(0)
            .says("My rules.")
            .says("only an outline")
            .says(cause);
    }
}

/// A tree whose `npm` packs a stand-in, and then does `afterwards` to the archive.
fn with_npm(afterwards: &str) -> Tree {
    let mut tree = Tree::new(&[]);
    tree.set("XDG_CACHE_HOME", "{ROOT}/cache");
    install(&tree, "registry/package", "1.6.0", PLAIN);
    tree.script(
        "bin/npm",
        &format!("echo \"$*\" >> {{ROOT}}/calls; tar czf pi.tgz -C {{ROOT}}/registry package; {afterwards}"),
    );
    tree
}

#[test]
fn a_release_is_fetched_once_and_then_found_by_itself() {
    let tree = with_npm("");
    for flags in [&["--pi", "1.6.0"][..], &["--pi", "1.6.0"], &[]] {
        assert_eq!(found(&tree, flags), "1.6.0 real {ROOT}/cache/pi-inspect/pi/1.6.0");
    }
    let calls = std::fs::read_to_string(tree.path("calls")).unwrap();
    assert!(calls.lines().count() == 1 && calls.contains("--ignore-scripts") && calls.contains("--prefix"));
}

#[test]
fn latest_is_the_same_release_in_every_command() {
    let tree = with_npm("");
    tree.write("repo/AGENTS.md", "Be kind.\n");
    let commands = ["prompt", "budget", "files", "conflicts", "audit", "check"];
    for command in commands {
        assert_eq!(tree.json(&[command, "--pi", "latest"])["harness"]["version"], "1.6.0", "{command}");
    }
    // What this machine has cached must not stand in for npm's answer.
    tree.script("bin/npm", "exit 1");
    for command in commands {
        tree.run(&[command, "--pi", "latest"]).expect(2).says("npm could not fetch pi latest");
    }
    assert_eq!(tree.json(&["check"])["harness"]["version"], NEWEST);
}

#[test]
fn a_cached_release_without_a_checksum_is_not_used() {
    let tree = with_npm("exit 1");
    install(&tree, "cache/pi-inspect/pi/1.6.0", "1.6.0", PLAIN);
    assert_eq!(found(&tree, &[]), format!("{NEWEST} outline -"));
    tree.run(&["prompt", "--pi", "1.6.0"]).expect(2).says("npm could not fetch");
}

#[test]
fn a_different_agent_named_like_pi_gets_no_verdict() {
    type Select = fn(&mut Tree);
    let routes: [Select; 4] = [
        |tree| tree.args = vec!["--pi".to_owned(), tree.path("other")],
        |tree| tree.set("PI_PACKAGE_DIR", "{ROOT}/other"),
        |tree| tree.link("bin/pi", "../other/dist/cli.js"),
        |tree| tree.script("bin/pi", "exec bun \"$basedir/../other/dist/cli.js\""),
    ];
    for select in routes {
        let mut tree =
            Tree::new(&[("other/package.json", r#"{"name": "@oh-my-pi/pi-coding-agent", "version": "18.3.4"}"#)]);
        tree.script("other/dist/cli.js", "touch {ROOT}/ran");
        select(&mut tree);
        for command in ["prompt", "files", "audit"] {
            let run = tree.run(&[command]).expect(2).says("is not pi: it is @oh-my-pi/pi-coding-agent");
            assert_eq!(run.out, "");
        }
        tree.args.clear();
        tree.run(&["files", "--pi", NEWEST]).expect(0);
    }
}

#[test]
fn a_broken_or_interrupted_download_leaves_no_release() {
    for (afterwards, code) in
        [("head -c 150 pi.tgz > cut; mv cut pi.tgz", Some(2)), ("exit 1", Some(2)), ("kill -9 $PPID", None)]
    {
        let tree = with_npm(afterwards);
        assert_eq!(tree.command(BINARY, &["prompt", "--pi", "1.6.0"]).output().unwrap().status.code(), code);
        assert_eq!(found(&tree, &[]), format!("{NEWEST} outline -"));
    }
}

#[test]
fn concurrent_downloads_all_succeed() {
    let tree = with_npm("sleep 0.2");
    std::thread::scope(|scope| {
        for _ in 0..6 {
            scope.spawn(|| {
                Run::from(tree.command(BINARY, &["prompt", "-nt", "--pi", "latest"]).output().unwrap())
                    .expect(0)
                    .says("Stand-in for")
            });
        }
    });
    assert_eq!(std::fs::read_dir(tree.path("cache/pi-inspect/pi")).unwrap().count(), 1);
}

#[test]
fn a_damaged_release_is_replaced_and_leftovers_are_removed() {
    let tree = with_npm("");
    tree.run(&["prompt", "-nt", "--pi", "1.6.0"]).expect(0);
    tree.write("cache/pi-inspect/pi/1.6.0/dist/core/system-prompt.js", "export function cut(");
    tree.write("cache/pi-inspect/pi/.partial-killed/pi.tgz", "");
    tree.run(&["prompt", "-nt", "--pi", "1.6.0"]).expect(0).says("Stand-in for");
    assert!(!tree.has("cache/pi-inspect/pi/.partial-killed"));
}

#[test]
fn the_user_s_npm_settings_do_not_break_a_download() {
    let (cache, elsewhere) = (tempfile::tempdir().unwrap(), tempfile::tempdir().unwrap());
    let mut command = std::process::Command::new(BINARY);
    command.args(["prompt", "--pi", "latest"]).current_dir(&elsewhere).env("XDG_CACHE_HOME", cache.path());
    command.env("npm_config_dry_run", "true").env("npm_config_pack_destination", elsewhere.path());
    Run::from(command.env("PI_CODING_AGENT_DIR", elsewhere.path()).output().unwrap()).expect(0);
    assert_eq!(std::fs::read_dir(&elsewhere).unwrap().count(), 0);
}
