//! Keeps the open buffers, answers requests, and publishes diagnostics.

use std::collections::{BTreeMap, BTreeSet};
use std::panic::{self, AssertUnwindSafe};
use std::sync::Arc;

use anyhow::{Result, anyhow};
use lsp_server::{ErrorCode, Message, Notification, Request, Response};
use lsp_types::{
    ClientCapabilities, CodeAction, CodeActionKind, CodeActionParams, CodeActionTriggerKind, Diagnostic,
    DidChangeTextDocumentParams, DidChangeWorkspaceFoldersParams, DidCloseTextDocumentParams,
    DidOpenTextDocumentParams, DidSaveTextDocumentParams, Hover, HoverContents, HoverParams, InitializeParams,
    InlayHint, InlayHintParams, MessageType, NumberOrString, Position, PublishDiagnosticsParams, ShowMessageParams,
    TextDocumentSyncKind, Url,
};
use serde_json::{Value, from_value, json, to_value};

use super::buffer::Buffer;
use super::diagnostics::{self, ByFile, SOURCE};
use super::workspace::Workspace;
use super::{actions, hints, uri};
use crate::engine::Choice;
use crate::engine::editor::Place;
use crate::model::{Cause, Document, FileKind};
use crate::platform::Style;
use crate::repo::Repo;
use crate::source::{Watch, is_markdown};

pub struct Server<'a> {
    choice: &'a Choice<'a>,
    /// What the editor supports. `None` before `initialize`.
    client: Option<ClientCapabilities>,
    folders: Vec<String>,
    buffers: BTreeMap<Url, Buffer>,
    /// The last check of each repository, keyed by the repository's root.
    checks: BTreeMap<String, LastCheck>,
    /// The buffers that were opened or edited since their diagnostics were published.
    edited: BTreeSet<Url>,
    requests_sent: i32,
    pub outbox: Vec<Message>,
    pub is_shut_down: bool,
}

#[derive(Default)]
struct LastCheck {
    repo: Repo,
    is_stale: bool,
    has_failed: bool,
    watch: Arc<Watch>,
    diagnostics: ByFile,
    /// The kind of each open file, as the checked agents see it, keyed by real path.
    kinds: BTreeMap<String, FileKind>,
}

impl<'a> Server<'a> {
    pub fn new(choice: &'a Choice<'a>) -> Self {
        Self {
            choice,
            client: None,
            folders: Vec::new(),
            buffers: BTreeMap::new(),
            checks: BTreeMap::new(),
            edited: BTreeSet::new(),
            requests_sent: 0,
            outbox: Vec::new(),
            is_shut_down: false,
        }
    }

    pub fn requested(&mut self, Request { id, method, params }: Request) {
        let answer = match (&self.client, method.as_str()) {
            _ if self.is_shut_down => Err((ErrorCode::InvalidRequest, "the server is shut down".to_owned())),
            (Some(_), "initialize") => Err((ErrorCode::InvalidRequest, "the server is initialized already".to_owned())),
            (Some(_), _) | (_, "initialize") => match guarded(|| self.answer(&method, params)) {
                Ok(Some(result)) => Ok(result),
                Ok(None) => Err((ErrorCode::MethodNotFound, format!("pi-inspect does not support {method}"))),
                Err(error) if error.is::<serde_json::Error>() => Err((ErrorCode::InvalidParams, error.to_string())),
                Err(error) => Err((ErrorCode::InternalError, format!("{error:#}"))),
            },
            (None, _) => Err((ErrorCode::ServerNotInitialized, "the first request must be initialize".to_owned())),
        };
        self.outbox.push(Message::Response(match answer {
            Ok(result) => Response::new_ok(id, result),
            Err((code, message)) => Response::new_err(id, code as i32, diagnostics::printable(&message)),
        }));
    }

    pub fn notified(&mut self, Notification { method, params }: Notification) {
        if self.client.is_some()
            && !self.is_shut_down
            && let Err(error) = guarded(|| self.update(&method, params))
        {
            self.show_error(&format!("pi-inspect ignored {method}: {error:#}"));
        }
    }

    pub fn show_error(&mut self, message: &str) {
        let params = ShowMessageParams { typ: MessageType::ERROR, message: diagnostics::printable(message) };
        self.outbox.push(Notification::new("window/showMessage".to_owned(), params).into());
    }

    pub fn look_at_disk(&mut self) {
        for check in self.checks.values_mut() {
            check.is_stale |= check.watch.sees_change();
        }
    }

    fn answer(&mut self, method: &str, params: Value) -> Result<Option<Value>> {
        Ok(Some(match method {
            "initialize" => self.initialize(from_value(params)?),
            "textDocument/inlayHint" => to_value(self.inlay_hints(&from_value(params)?))?,
            "textDocument/hover" => to_value(self.hover(&from_value(params)?))?,
            "textDocument/codeAction" => to_value(self.code_actions(&from_value(params)?)?)?,
            "shutdown" => {
                self.is_shut_down = true;
                self.checks.clear();
                Value::Null
            }
            _ => return Ok(None),
        }))
    }

    fn initialize(&mut self, params: InitializeParams) -> Value {
        #[expect(deprecated, reason = "some editors send no other")]
        let folders = params.workspace_folders.into_iter().flatten().map(|folder| folder.uri).chain(params.root_uri);
        self.folders = folders.filter_map(|folder| uri::to_path(Style::NATIVE, &folder)).collect();
        self.client = Some(params.capabilities);
        json!({
            "serverInfo": { "name": SOURCE, "version": env!("CARGO_PKG_VERSION") },
            "capabilities": {
                "textDocumentSync": { "openClose": true, "change": TextDocumentSyncKind::FULL, "save": true },
                "inlayHintProvider": true,
                "hoverProvider": true,
                "codeActionProvider": { "codeActionKinds": [CodeActionKind::QUICKFIX] },
                "workspace": { "workspaceFolders": { "supported": true, "changeNotifications": true } },
            },
        })
    }

    fn update(&mut self, method: &str, params: Value) -> Result<()> {
        match method {
            "textDocument/didOpen" => {
                let file = from_value::<DidOpenTextDocumentParams>(params)?.text_document;
                let Some(named) = uri::to_path(Style::NATIVE, &file.uri) else { return Ok(()) };
                let (place, document) = (Place::of(&named, &self.folders)?, Document::of_text(&file.text));
                self.mark_stale(&place.repo);
                self.edited.insert(file.uri.clone());
                self.buffers
                    .insert(file.uri, Buffer { named, place, document, version: file.version, is_edited: false });
            }
            "textDocument/didChange" => {
                let DidChangeTextDocumentParams { text_document: file, content_changes } = from_value(params)?;
                let Some(buffer) = self.buffers.get_mut(&file.uri) else { return Ok(()) };
                content_changes.into_iter().for_each(|change| buffer.apply(change));
                buffer.version = file.version;
                // Editing a Markdown file that the last check did not read cannot change the result.
                if let Some(check) = self.checks.get_mut(&buffer.place.repo.root) {
                    let is_unread = is_markdown(&buffer.place.real) && !check.watch.has_read(&buffer.place.real);
                    check.is_stale |= check.has_failed || !is_unread;
                }
                self.edited.insert(file.uri);
            }
            "textDocument/didSave" => {
                let file = from_value::<DidSaveTextDocumentParams>(params)?.text_document;
                let Some(buffer) = self.buffers.get_mut(&file.uri) else { return Ok(()) };
                buffer.is_edited = false;
                let repo = buffer.place.repo.clone();
                self.mark_stale(&repo);
            }
            "textDocument/didClose" => {
                let file = from_value::<DidCloseTextDocumentParams>(params)?.text_document;
                if let Some(buffer) = self.buffers.remove(&file.uri) {
                    self.mark_stale(&buffer.place.repo);
                }
            }
            "workspace/didChangeWatchedFiles" => self.checks.values_mut().for_each(|check| check.is_stale = true),
            "workspace/didChangeWorkspaceFolders" => {
                let event = from_value::<DidChangeWorkspaceFoldersParams>(params)?.event;
                let [added, removed] = [event.added, event.removed]
                    .map(|all| Vec::from_iter(all.iter().filter_map(|it| uri::to_path(Style::NATIVE, &it.uri))));
                self.folders.retain(|folder| !removed.contains(folder));
                self.folders.extend(added);
            }
            _ => {}
        }
        Ok(())
    }

    fn mark_stale(&mut self, repo: &Repo) {
        let check = self.checks.entry(repo.root.clone()).or_default();
        (check.repo, check.is_stale) = (repo.clone(), true);
    }

    /// Checks each repository where something changed, and publishes the diagnostics that differ.
    pub fn check_stale(&mut self) {
        let mut due = std::mem::take(&mut self.edited);
        let only_edited = due.first().filter(|_| due.len() == 1).and_then(|uri| self.buffers.get(uri));
        // An editor asks for the hints of the edited buffer by itself.
        let may_change_other_hints = self.buffers.len() > usize::from(only_edited.is_some());
        let stale: Vec<_> = self.checks.extract_if(.., |_, check| check.is_stale).collect();
        for (root, old) in &stale {
            let new = self.check(old);
            let files = old.diagnostics.keys().chain(new.diagnostics.keys());
            due.extend(files.filter(|uri| old.diagnostics.get(uri) != new.diagnostics.get(uri)).cloned());
            if self.buffers.values().any(|buffer| buffer.place.repo.root == *root) {
                self.checks.insert(root.clone(), new);
            }
        }
        for uri in due {
            let (diagnostics, version) = (self.published(&uri), self.buffers.get(&uri).map(|buffer| buffer.version));
            let params = PublishDiagnosticsParams { uri, diagnostics, version };
            self.outbox.push(Notification::new("textDocument/publishDiagnostics".to_owned(), params).into());
        }
        let can_refresh =
            self.client.as_ref().and_then(|it| it.workspace.as_ref()?.inlay_hint.as_ref()?.refresh_support);
        if !stale.is_empty() && may_change_other_hints && can_refresh == Some(true) {
            self.requests_sent = self.requests_sent.wrapping_add(1);
            let method = "workspace/inlayHint/refresh".to_owned();
            self.outbox.push(Request::new(self.requests_sent.into(), method, ()).into());
        }
    }

    fn check(&mut self, old: &LastCheck) -> LastCheck {
        let mut new = LastCheck { repo: old.repo.clone(), ..LastCheck::default() };
        let result = guarded(|| {
            let workspace = Workspace::new(&old.repo, &self.buffers);
            let Some(report) = workspace.project.check(self.choice, &new.watch)? else { return Ok(()) };
            new.diagnostics = diagnostics::of_report(&report, &workspace);
            for entry in report.files.iter().filter(|entry| entry.cause() != Some(Cause::NotASkill)) {
                for (_, buffer) in workspace.buffers_of(&entry.path) {
                    new.kinds.entry(buffer.place.real.clone()).or_insert(entry.kind);
                }
            }
            Ok(())
        });
        let Err(error) = result else { return new };
        let cause = format!("{error:#}");
        let failure = guarded(|| Ok(diagnostics::of_failure(&cause, &Workspace::new(&old.repo, &self.buffers))));
        // Show only one message, even though the cause changes with each keystroke in a broken config.
        if !old.has_failed
            && !failure.as_ref().is_ok_and(|files| files.keys().any(|uri| self.buffers.contains_key(uri)))
        {
            self.show_error(&format!("pi-inspect cannot check {}: {cause}", old.repo.root));
        }
        LastCheck { has_failed: true, diagnostics: failure.unwrap_or_default(), ..new }
    }

    fn published(&self, uri: &Url) -> Vec<Diagnostic> {
        self.checks.values().filter_map(|check| check.diagnostics.get(uri)).flatten().cloned().collect()
    }

    fn listed_kind(&self, place: &Place) -> Option<FileKind> {
        self.checks.get(&place.repo.root)?.kinds.get(&place.real).copied()
    }

    fn inlay_hints(&self, params: &InlayHintParams) -> Vec<InlayHint> {
        let Some(buffer @ Buffer { place, .. }) = self.buffers.get(&params.text_document.uri) else {
            return Vec::new();
        };
        let listed = self.listed_kind(place);
        let costs = Workspace::new(&place.repo, &self.buffers).project.costs(place, listed);
        let mut hints = costs.map(|costs| hints::inlay_hints(&costs, listed.is_some(), buffer)).unwrap_or_default();
        hints.retain(|hint| (params.range.start.line..=params.range.end.line).contains(&hint.position.line));
        hints
    }

    fn hover(&self, params: &HoverParams) -> Option<Hover> {
        let asked = &params.text_document_position_params;
        let place = &self.buffers.get(&asked.text_document.uri).filter(|_| asked.position.line == 0)?.place;
        let project = Workspace::new(&place.repo, &self.buffers).project;
        let is_checked = self.listed_kind(place).is_some();
        if !is_checked && !project.is_for_agents(place) {
            return None;
        }
        Some(Hover { contents: HoverContents::Markup(hints::hover(&project.reach(place), is_checked)), range: None })
    }

    fn code_actions(&self, params: &CodeActionParams) -> Result<Vec<CodeAction>> {
        let (uri, context, range) = (&params.text_document.uri, &params.context, params.range);
        let Some(Buffer { place, .. }) = self.buffers.get(uri) else { return Ok(Vec::new()) };
        let is_wanted = |kind: &CodeActionKind| CodeActionKind::QUICKFIX.as_str().starts_with(kind.as_str());
        // Some editors ask for actions at each cursor move, and verifying a fix takes several checks. So fixes for the
        // whole file appear on other lines only when the user asks.
        let is_by_hand = context.trigger_kind != Some(CodeActionTriggerKind::AUTOMATIC);
        if context.only.as_ref().is_some_and(|kinds| !kinds.iter().any(is_wanted)) {
            return Ok(Vec::new());
        }
        let mut by_rule = BTreeMap::<_, Vec<_>>::new();
        for diagnostic in self.published(uri) {
            let Some(NumberOrString::String(rule)) = diagnostic.code.clone() else { continue };
            let start = diagnostic.range.start;
            // A finding about the whole file starts where the file does, and its fix is offered on every line.
            if (range.start.line..=range.end.line).contains(&start.line) || is_by_hand && start == Position::default() {
                by_rule.entry(rule).or_default().push(diagnostic);
            }
        }
        let workspace = Workspace::new(&place.repo, &self.buffers);
        let client =
            self.client.as_ref().and_then(|it| it.workspace.as_ref()?.workspace_edit.clone()).unwrap_or_default();
        let lines = range.start.line as usize + 1..=range.end.line as usize + 1;
        let mut actions = Vec::<CodeAction>::new();
        for (rule, diagnostics) in by_rule {
            for fix in workspace.project.fixes(self.choice, &rule, place, &lines)? {
                let action = actions::of_fix(&fix, diagnostics.clone(), &workspace, &client);
                actions.extend(action.filter(|action| actions.iter().all(|other| other.edit != action.edit)));
            }
        }
        actions.sort_by_key(|action| action.is_preferred != Some(true));
        Ok(actions)
    }
}

/// Turns a panic into an error. This is safe because a check keeps no state that could be left half changed.
fn guarded<T>(work: impl FnOnce() -> Result<T>) -> Result<T> {
    panic::catch_unwind(AssertUnwindSafe(work)).unwrap_or_else(|payload| {
        let message = payload.downcast_ref::<String>().map(String::as_str).or(payload.downcast_ref::<&str>().copied());
        Err(anyhow!("internal error: {}. This is a bug in pi-inspect", message.unwrap_or("unknown")))
    })
}
