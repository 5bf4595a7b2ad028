//! What the language server survives, notices and leaves alone.

use serde_json::{Value, json};

use super::DEAD;
use super::client::Client;
use crate::support::{Tree, text};

fn shown(client: &Client) -> Vec<String> {
    let messages = client.others.iter().filter(|it| it["method"] == "window/showMessage");
    messages.map(|it| text(&it["params"]["message"]).to_owned()).collect()
}

#[test]
fn the_exit_code_says_whether_there_was_a_shutdown() {
    let tree = Tree::new(&[]);
    let mut client = Client::uninitialized(&tree);
    assert_eq!(client.request("textDocument/hover", json!({}))["error"]["code"], -32002);
    assert_eq!(client.exit_code(), 1);

    let mut client = Client::new(&tree);
    assert_eq!(client.ask("shutdown", Value::Null), Value::Null);
    assert_eq!(client.request("textDocument/hover", json!({}))["error"]["code"], -32600);
    client.notify("exit", Value::Null);
    assert_eq!(client.exit_code(), 0);
}

#[test]
fn a_bad_message_is_reported_and_the_next_is_understood() {
    let tree = Tree::new(&[("repo/AGENTS.md", DEAD)]);
    let mut client = Client::new(&tree);
    let bad: [(&[u8], &str); 7] = [
        (b"Content-Length: 5\r\n\r\n{nope", "not valid JSON"),
        (b"Content-Length: 2\r\n\r\n\xff\xfe", "not valid JSON"),
        (b"Content-Length: 2\r\n\r\n[]", "not a request"),
        (b"Content-Length: many\r\n\r\n{}", "no valid Content-Length"),
        (b"Hello\r\n\r\n", "no valid Content-Length"),
        (b"Content-Length: 999999999999999\r\n\r\n{}", "larger than the limit"),
        (b"Content-Length: 33\r\n\r\n{\"method\":\"textDocument/didOpen\"}", "ignored textDocument/didOpen"),
    ];
    for (count, (bytes, cause)) in bad.into_iter().enumerate() {
        client.write(bytes);
        client.open("AGENTS.md");
        assert_eq!(client.rules("AGENTS.md"), ["dead-reference"]);
        assert!(shown(&client)[count].contains(cause), "{:?}", shown(&client));
    }
    assert_eq!(client.others.iter().filter(|it| it["error"]["code"] == -32700).count(), 6);
    assert_eq!(client.request("textDocument/inlayHint", json!({ "range": 1 }))["error"]["code"], -32602);

    let untitled = json!({ "uri": "untitled:AGENTS.md", "languageId": "markdown", "version": 1, "text": DEAD });
    client.notify("textDocument/didOpen", json!({ "textDocument": untitled }));
    client.change("never-opened.md", DEAD);
    client.open_as(".git", DEAD);
    assert!(client.hints("never-opened.md").is_empty() && client.actions("AGENTS.md", 999).is_empty());
    assert_eq!((client.rules("AGENTS.md").len(), shown(&client).len()), (1, bad.len()));
}

#[test]
fn a_huge_buffer_is_reported_as_unread() {
    let tree = Tree::new(&[("repo/AGENTS.md", "Be brief.\n")]);
    let mut client = Client::new(&tree);
    client.open_as("AGENTS.md", &"# Word\n".repeat(700_000));
    assert!(text(&client.current("AGENTS.md")[0]["message"]).contains("4 MiB"));
    assert!(client.hints("AGENTS.md").is_empty());
    client.change("AGENTS.md", DEAD);
    assert_eq!(client.rules("AGENTS.md"), ["dead-reference"]);
}

#[test]
fn a_broken_config_never_looks_like_a_pass() {
    let tree = Tree::new(&[("repo/AGENTS.md", DEAD), ("repo/pi-inspect.toml", "\nfail-onn = 1\n")]);
    let mut client = Client::new(&tree);
    client.open("AGENTS.md");
    client.open_as("README.md", "# Shop\n");
    assert!(text(&client.current("AGENTS.md")[0]["message"]).starts_with("This file was not checked: "));
    let mistake = &client.current("pi-inspect.toml")[0];
    assert_eq!(mistake["message"], "unknown key `fail-onn`; did you mean `fail-on`?");
    assert_eq!(mistake["range"]["start"]["line"], 1);
    assert!(client.rules("README.md").is_empty());
    assert_eq!(client.hints("AGENTS.md"), ["0:36 [file: 12 tokens] [not checked]"]);

    tree.write("repo/pi-inspect.toml", "");
    client.wait_for("pi-inspect.toml", 0);
    assert_eq!(client.rules("AGENTS.md"), ["dead-reference"]);
}

#[test]
fn changes_on_disk_are_noticed_without_the_editor_s_help() {
    let tree =
        Tree::new(&[("repo/AGENTS.md", "Use tabs.\n"), ("repo/api/AGENTS.md", DEAD), ("repo/api/docs/a.md", "")]);
    let mut client = Client::new(&tree);
    client.open_as("api/AGENTS.md", &format!("{DEAD}\nNever use npm.\n"));
    client.wait_for("api/AGENTS.md", 1);
    tree.write("repo/api/docs/gone.md", "");
    client.wait_for("api/AGENTS.md", 0);
    tree.write("repo/AGENTS.md", "Always use npm.\n");
    client.wait_for("api/AGENTS.md", 1);
    tree.remove("repo/api/docs/gone.md");
    client.wait_for("api/AGENTS.md", 2);
    tree.write("repo/.gitignore", "dist\n");
    client.notify("workspace/didChangeWatchedFiles", json!({ "changes": [] }));
    assert_eq!(client.rules("api/AGENTS.md").len(), 2);
    tree.write("repo/.gitignore", "dist\napi/\n");
    client.wait_for("api/AGENTS.md", 0);
}

#[test]
fn a_busy_editor_does_not_hide_a_change_on_disk() {
    let tree = Tree::new(&[("repo/AGENTS.md", DEAD)]);
    let mut client = Client::new(&tree);
    client.open("AGENTS.md");
    assert_eq!(client.rules("AGENTS.md"), ["dead-reference"]);
    tree.write("repo/docs/gone.md", "");
    let is_noticed = |_| {
        std::thread::sleep(std::time::Duration::from_millis(20));
        client.rules("AGENTS.md").is_empty()
    };
    assert!((0..10_000).any(is_noticed));
}

#[test]
fn a_file_that_the_editor_decoded_is_still_reported_as_misencoded() {
    let tree = Tree::new(&[]);
    tree.write_bytes("repo/AGENTS.md", b"\xD6\xD0\xCE\xC4\n");
    let mut client = Client::new(&tree);
    client.open_as("AGENTS.md", "中文\n");
    assert!(text(&client.current("AGENTS.md")[0]["message"]).contains("not UTF-8"));
}

#[cfg(unix)]
#[test]
fn it_runs_no_program_writes_nothing_and_quotes_no_private_text() {
    let mut tree = Tree::new(&[
        ("repo/AGENTS.md", &format!("{DEAD}{}", super::section("Till", 400))),
        ("repo/.git/config", "[core]\n\tfsmonitor = bin/git\n"),
        ("repo/.gitignore", "CLAUDE.local.md\n"),
        ("home/diary.md", "Read [my secret](private-words.md).\n"),
    ]);
    tree.link("repo/api/AGENTS.md", "{ROOT}/home/diary.md");
    for program in ["git", "pi", "npm", "node", "codex", "claude", "sh"] {
        tree.script(&format!("repo/bin/{program}"), "touch {ROOT}/ran");
    }
    tree.set("PATH", "{ROOT}/repo/bin:bin");
    tree.args = vec!["--harness".to_owned(), "all".to_owned()];
    let before = tree.state();
    let mut client = Client::new(&tree);
    client.open("AGENTS.md");
    client.open_as("CLAUDE.local.md", "Call me Ann.\n");
    for name in ["AGENTS.md", "CLAUDE.local.md"] {
        assert!(client.hover(name, 0).is_some() && !client.hints(name).is_empty());
    }
    assert!(!client.actions("AGENTS.md", 0).is_empty());
    assert_eq!(client.rules("api/AGENTS.md"), ["link-leaves-repo"]);
    assert!(!format!("{:?}", client.diagnostics).contains("private-words"));
    assert_eq!(tree.state(), before);
}
