//! The language server, which presents `engine/editor` through the Language Server Protocol. This file has the message
//! loop.

mod actions;
mod buffer;
mod diagnostics;
mod hints;
mod server;
mod transport;
mod uri;
mod workspace;

use std::collections::VecDeque;
use std::io::{self, ErrorKind, Read, Write};
use std::sync::mpsc::RecvTimeoutError;
use std::time::{Duration, Instant};

use lsp_server::{ErrorCode, Message, Request, Response};
use serde_json::json;

use crate::engine::Choice;
use server::Server;
use transport::Incoming;

/// How often the server looks for changes on disk. Not every editor reports them.
const POLL: Duration = Duration::from_millis(500);

/// If looking for changes is slow, the server waits this many times as long as the last look took. This keeps an idle
/// server's CPU use low.
const POLL_SHARE: u32 = 200;

/// Serves until the client leaves. Returns whether it asked for a shutdown first.
pub fn serve(input: impl Read + Send + 'static, output: &mut impl Write, choice: &Choice) -> io::Result<bool> {
    let mut server = Server::new(choice);
    match run(&mut server, input, output) {
        Err(error) if error.kind() != ErrorKind::BrokenPipe => Err(error),
        _ => Ok(server.is_shut_down),
    }
}

fn run(server: &mut Server, input: impl Read + Send + 'static, output: &mut impl Write) -> io::Result<()> {
    let (incoming, mut next_look) = (transport::listen(input), Instant::now() + POLL);
    loop {
        // All edits that are waiting are applied first, and then checked once.
        let mut batch: VecDeque<_> = match incoming.recv_timeout(next_look.saturating_duration_since(Instant::now())) {
            Ok(first) => [first].into_iter().chain(incoming.try_iter().take(transport::QUEUE)).collect(),
            Err(RecvTimeoutError::Timeout) => VecDeque::new(),
            Err(RecvTimeoutError::Disconnected) => return Ok(()),
        };
        let now = Instant::now();
        if now >= next_look {
            server.look_at_disk();
            next_look = now + (now.elapsed() * POLL_SHARE).clamp(POLL, POLL * 10);
        }
        while let Some(message) = batch.pop_front() {
            match message {
                Ok(Message::Notification(notification)) if notification.method == "exit" => return Ok(()),
                Ok(Message::Notification(notification)) => server.notified(notification),
                Ok(Message::Request(request)) if is_canceled(&request, &batch) => {
                    let (code, message) = (ErrorCode::RequestCanceled as i32, "canceled".to_owned());
                    server.outbox.push(Response::new_err(request.id, code, message).into());
                }
                Ok(Message::Request(request)) => {
                    server.check_stale();
                    flush(server, output)?;
                    server.requested(request);
                }
                Ok(Message::Response(_)) => {}
                Err(cause) => {
                    let message = format!("pi-inspect ignored a message from the editor: {cause}");
                    server.show_error(&message);
                    reject(&message, output)?;
                }
            }
            flush(server, output)?;
        }
        server.check_stale();
        flush(server, output)?;
    }
}

fn is_canceled(request: &Request, later: &VecDeque<Incoming>) -> bool {
    later.iter().any(|message| match message {
        Ok(Message::Notification(it)) => it.method == "$/cancelRequest" && it.params["id"] == json!(request.id),
        _ => false,
    })
}

fn flush(server: &mut Server, output: &mut impl Write) -> io::Result<()> {
    server.outbox.drain(..).try_for_each(|message| message.write(output))
}

/// JSON-RPC answers an unreadable message with a null id, which lsp-server's `Response` cannot hold.
fn reject(message: &str, output: &mut impl Write) -> io::Result<()> {
    let error = json!({ "code": ErrorCode::ParseError as i32, "message": message });
    let body = json!({ "jsonrpc": "2.0", "id": null, "error": error }).to_string();
    write!(output, "Content-Length: {}\r\n\r\n{body}", body.len())?;
    output.flush()
}

#[cfg(test)]
mod tests {
    use std::cell::Cell;

    use super::*;
    use crate::platform::{Style, path};

    #[test]
    fn a_panic_is_reported_and_the_next_edit_is_checked() {
        let folder = tempfile::tempdir().unwrap();
        std::fs::create_dir(folder.path().join(".git")).unwrap();
        let uri = uri::from_path(Style::NATIVE, &path::from_os(&folder.path().join("AGENTS.md"))).unwrap();
        let (file, start) = (json!({ "uri": uri, "version": 2 }), json!({ "line": 0, "character": 0 }));
        let opened = json!({ "uri": uri, "languageId": "markdown", "version": 1, "text": "Be brief.\n" });
        let changed = json!({ "textDocument": file, "contentChanges": [{ "text": "See [the plan](gone.md).\n" }] });
        let script = [
            json!({ "id": 1, "method": "initialize", "params": { "capabilities": {} } }),
            json!({ "method": "textDocument/didOpen", "params": { "textDocument": opened } }),
            json!({ "id": 2, "method": "textDocument/hover", "params": { "textDocument": file, "position": start } }),
            json!({ "method": "textDocument/didChange", "params": changed }),
            json!({ "id": 3, "method": "shutdown" }),
        ];
        let input: String = script.map(|it| format!("Content-Length: {}\r\n\r\n{it}", it.to_string().len())).concat();

        let has_failed = Cell::new(false);
        let flags = |agent: &'static crate::harness::Agent| {
            assert!(has_failed.replace(true), "a planted bug");
            Ok(agent.no_flags())
        };
        let (choice, mut output) = (Choice { named: Vec::new(), implied: None, flags: &flags }, Vec::new());
        assert!(serve(io::Cursor::new(input), &mut output, &choice).unwrap());
        let output = String::from_utf8(output).unwrap();
        let (_, after) = output.split_once("This file was not checked: internal error: a planted bug").unwrap();
        assert!(after.contains("dead-reference"), "{output}");
    }

    #[test]
    fn the_release_build_can_catch_a_panic() {
        let manifest: toml::Table = include_str!("../../Cargo.toml").parse().unwrap();
        assert_eq!(manifest["profile"]["release"].get("panic"), None);
    }
}
