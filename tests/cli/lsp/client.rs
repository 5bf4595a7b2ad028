//! A scripted editor.

use std::collections::BTreeMap;
use std::io::{BufRead, BufReader, Read, Write};
use std::process::{Child, ChildStdin, Stdio};
use std::sync::mpsc::{self, Receiver};
use std::time::Duration;

use serde_json::{Value, json};

use crate::support::{BINARY, Tree, list, number, text};

/// Only a server that hangs takes this long.
const PATIENCE: Duration = Duration::from_secs(300);

pub struct Client<'a> {
    tree: &'a Tree,
    server: Child,
    input: Option<ChildStdin>,
    output: Receiver<Value>,
    last_id: usize,
    /// The newest of each file, by URI.
    pub diagnostics: BTreeMap<String, Value>,
    /// All that the server sent by itself, except diagnostics.
    pub others: Vec<Value>,
}

impl<'a> Client<'a> {
    /// It can make, rename and delete files, and cannot watch them.
    pub fn new(tree: &'a Tree) -> Self {
        let edit = json!({ "documentChanges": true, "resourceOperations": ["create", "rename", "delete"] });
        Self::with(tree, &json!({ "workspace": { "workspaceEdit": edit, "inlayHint": { "refreshSupport": true } } }))
    }

    pub fn with(tree: &'a Tree, capabilities: &Value) -> Self {
        let mut client = Self::uninitialized(tree);
        client.ask("initialize", json!({ "rootUri": client.uri(""), "capabilities": capabilities }));
        client.notify("initialized", json!({}));
        client
    }

    pub fn uninitialized(tree: &'a Tree) -> Self {
        let mut command = tree.command(BINARY, &["lsp"]);
        let mut server = command.args(&tree.args).stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        let (mut stream, (sender, output)) = (BufReader::new(server.stdout.take().unwrap()), mpsc::channel());
        std::thread::spawn(move || {
            let mut header = String::new();
            while stream.read_line(&mut header).unwrap() > 0 && stream.read_line(&mut header).unwrap() > 0 {
                let mut body = vec![0; header.strip_prefix("Content-Length: ").unwrap().trim().parse().unwrap()];
                stream.read_exact(&mut body).unwrap();
                sender.send(serde_json::from_slice(&body).unwrap()).ok();
                header.clear();
            }
        });
        let (input, diagnostics) = (server.stdin.take(), BTreeMap::new());
        Self { tree, server, input, output, last_id: 0, diagnostics, others: Vec::new() }
    }

    /// `name` is a path from the working directory.
    pub fn uri(&self, name: &str) -> String {
        url::Url::from_file_path(format!("{}/{name}", self.tree.cwd)).unwrap().into()
    }

    pub fn write(&mut self, bytes: &[u8]) {
        self.input.as_mut().unwrap().write_all(bytes).unwrap();
    }

    pub fn send(&mut self, body: &str) {
        self.write(format!("Content-Length: {}\r\n\r\n{body}", body.len()).as_bytes());
    }

    pub fn notify(&mut self, method: &str, params: Value) {
        self.send(&json!({ "jsonrpc": "2.0", "method": method, "params": params }).to_string());
    }

    pub fn request(&mut self, method: &str, params: Value) -> Value {
        self.last_id += 1;
        self.send(&json!({ "jsonrpc": "2.0", "id": self.last_id, "method": method, "params": params }).to_string());
        loop {
            if let Some(response) = self.receive() {
                return response;
            }
        }
    }

    #[track_caller]
    pub fn ask(&mut self, method: &str, params: Value) -> Value {
        let response = self.request(method, params);
        response.get("result").unwrap_or_else(|| panic!("{response}")).clone()
    }

    /// Returns the message only if it answers the last request.
    pub fn receive(&mut self) -> Option<Value> {
        let message = self.output.recv_timeout(PATIENCE).expect("the server answers");
        match message["method"].as_str() {
            None if message["id"] == self.last_id => return Some(message),
            Some("textDocument/publishDiagnostics") => {
                let params = &message["params"];
                self.diagnostics.insert(text(&params["uri"]).to_owned(), params["diagnostics"].clone());
            }
            _ => self.others.push(message),
        }
        None
    }

    pub fn open(&mut self, name: &str) {
        self.open_as(name, &std::fs::read_to_string(format!("{}/{name}", self.tree.cwd)).unwrap());
    }

    pub fn open_as(&mut self, name: &str, text: &str) {
        let file = json!({ "uri": self.uri(name), "languageId": "markdown", "version": 1, "text": text });
        self.notify("textDocument/didOpen", json!({ "textDocument": file }));
    }

    pub fn change(&mut self, name: &str, text: &str) {
        let file = json!({ "uri": self.uri(name), "version": 2 });
        self.notify("textDocument/didChange", json!({ "textDocument": file, "contentChanges": [{ "text": text }] }));
    }

    pub fn close(&mut self, name: &str) {
        self.notify("textDocument/didClose", json!({ "textDocument": { "uri": self.uri(name) } }));
    }

    /// The server publishes what is due before it answers a request, even an unknown one.
    pub fn current(&mut self, name: &str) -> Vec<Value> {
        assert_eq!(self.request("test/unknown", Value::Null)["error"]["code"], -32601);
        self.diagnostics.get(&self.uri(name)).map(|all| list(all).to_vec()).unwrap_or_default()
    }

    pub fn rules(&mut self, name: &str) -> Vec<String> {
        self.current(name).iter().map(|it| it["code"].as_str().unwrap_or("not checked").to_owned()).collect()
    }

    /// Sends nothing, so the server has to notice by itself.
    pub fn wait_for(&mut self, name: &str, count: usize) {
        while self.diagnostics.get(&self.uri(name)).is_none_or(|all| list(all).len() != count) {
            self.receive();
        }
    }

    /// Each as `line:column label`.
    pub fn hints(&mut self, name: &str) -> Vec<String> {
        let params = json!({ "textDocument": { "uri": self.uri(name) }, "range": lines(0, 1_000_000) });
        let hint = |it: &Value| format!("{} {}", at(&it["position"]), text(&it["label"]));
        list(&self.ask("textDocument/inlayHint", params)).iter().map(hint).collect()
    }

    pub fn hover(&mut self, name: &str, line: usize) -> Option<String> {
        let position = json!({ "line": line, "character": 0 });
        let params = json!({ "textDocument": { "uri": self.uri(name) }, "position": position });
        self.ask("textDocument/hover", params)["contents"]["value"].as_str().map(|it| it.replace("\n\n", "\n"))
    }

    pub fn actions(&mut self, name: &str, line: usize) -> Vec<Value> {
        let (file, context) = (json!({ "uri": self.uri(name) }), json!({ "diagnostics": [] }));
        let params = json!({ "textDocument": file, "range": lines(line, line), "context": context });
        list(&self.ask("textDocument/codeAction", params)).to_vec()
    }

    pub fn exit_code(mut self) -> i32 {
        self.input.take();
        self.server.wait().unwrap().code().unwrap()
    }
}

impl Drop for Client<'_> {
    fn drop(&mut self) {
        self.server.kill().and_then(|()| self.server.wait()).ok();
    }
}

fn lines(first: usize, last: usize) -> Value {
    json!({ "start": { "line": first, "character": 0 }, "end": { "line": last, "character": 0 } })
}

pub fn at(position: &Value) -> String {
    format!("{}:{}", position["line"], position["character"])
}

/// The byte offsets of a range, worked out as an editor does.
pub fn span(buffer: &str, range: &Value) -> std::ops::Range<usize> {
    let offset = |position: &Value| {
        let start: usize = buffer.split_inclusive('\n').take(number(&position["line"])).map(str::len).sum();
        let units: Vec<_> = buffer[start..].encode_utf16().take(number(&position["character"])).collect();
        start + String::from_utf16(&units).unwrap().len()
    };
    offset(&range["start"])..offset(&range["end"])
}

pub fn apply(buffer: &str, edits: &Value) -> String {
    let mut edits: Vec<_> = list(edits).iter().map(|it| (span(buffer, &it["range"]), text(&it["newText"]))).collect();
    edits.sort_by_key(|(span, _)| std::cmp::Reverse(span.start));
    let mut edited = buffer.to_owned();
    edits.into_iter().for_each(|(span, text)| edited.replace_range(span, text));
    edited
}
