//! Turns a verified fix into an LSP code action. The editor makes the edits, so the server never writes a file.

use std::collections::BTreeMap;

use lsp_types::{
    CodeAction, CodeActionKind, CreateFile, DeleteFile, Diagnostic, DocumentChangeOperation, DocumentChanges, OneOf,
    OptionalVersionedTextDocumentIdentifier, Range, RenameFile, ResourceOp, ResourceOperationKind, TextDocumentEdit,
    TextEdit, Url, WorkspaceEdit, WorkspaceEditClientCapabilities,
};

use super::buffer::{BOM, position};
use super::workspace::Workspace;
use crate::model::{Document, Edit, Fix};
use crate::text::visible::visible;

/// The code action for a fix. `None` if this editor cannot make all of its edits; for example, no editor can make a
/// symlink.
pub fn of_fix(
    fix: &Fix,
    diagnostics: Vec<Diagnostic>,
    workspace: &Workspace,
    client: &WorkspaceEditClientCapabilities,
) -> Option<CodeAction> {
    let texts = text_edits(fix, workspace)?;
    let files = file_operations(fix, workspace, client.resource_operations.as_deref().unwrap_or_default())?;
    let edit = if files.is_empty() && client.document_changes != Some(true) {
        WorkspaceEdit::new(texts.into_iter().map(|(uri, (_, edits))| (uri, edits)).collect())
    } else {
        // A text is edited before its file is renamed.
        let texts = texts.into_iter().map(|(uri, (version, edits))| edit_document(uri, version, edits));
        let document_changes = Some(DocumentChanges::Operations(texts.chain(files).collect()));
        WorkspaceEdit { document_changes, ..WorkspaceEdit::default() }
    };
    Some(CodeAction {
        title: format!("{}{}", if fix.is_safe { "" } else { "Unsafe: " }, visible(&fix.title)),
        kind: Some(CodeActionKind::QUICKFIX),
        diagnostics: Some(diagnostics),
        edit: Some(edit),
        is_preferred: Some(fix.is_safe),
        ..CodeAction::default()
    })
}

/// Each file's edits, with the version of its buffer.
type TextEdits = BTreeMap<Url, (Option<i32>, Vec<TextEdit>)>;

fn text_edits(fix: &Fix, workspace: &Workspace) -> Option<TextEdits> {
    let mut by_file = TextEdits::new();
    for edit in &fix.edits {
        let Edit::Replace { path, range, text } = edit else { continue };
        let saved = workspace.project.text(path)?;
        let (uri, version, shown) = match workspace.buffers_of(path).first() {
            Some((uri, buffer)) => ((*uri).clone(), Some(buffer.version), buffer.document.clone()),
            None => (workspace.uri(path)?, None, Document::of_text(saved.strip_prefix(BOM).unwrap_or(&saved))),
        };
        // The fix's offsets include a byte order mark, which the editor hides and cannot edit.
        let hidden = saved.strip_suffix(&shown.text)?.len();
        let [start, end] = [range.start.checked_sub(hidden)?, range.end - hidden].map(|at| position(&shown, at));
        by_file.entry(uri).or_insert((version, Vec::new())).1.push(TextEdit::new(Range::new(start, end), text.clone()));
    }
    Some(by_file)
}

fn file_operations(
    fix: &Fix,
    workspace: &Workspace,
    supported: &[ResourceOperationKind],
) -> Option<Vec<DocumentChangeOperation>> {
    let mut operations = Vec::new();
    // A file is deleted first, because another may take its place.
    let (deletions, others): (Vec<_>, Vec<_>) = fix.edits.iter().partition(|edit| matches!(edit, Edit::Delete { .. }));
    for edit in deletions.into_iter().chain(others) {
        let uri = workspace.uri(edit.path())?;
        let (kind, operation) = match edit {
            Edit::Replace { .. } => continue,
            Edit::Link { .. } => return None,
            Edit::Create { .. } => {
                let file = CreateFile { uri: uri.clone(), options: None, annotation_id: None };
                (ResourceOperationKind::Create, ResourceOp::Create(file))
            }
            Edit::Rename { to, .. } => {
                let (old_uri, new_uri) = (uri.clone(), workspace.uri(to)?);
                let file = RenameFile { old_uri, new_uri, options: None, annotation_id: None };
                (ResourceOperationKind::Rename, ResourceOp::Rename(file))
            }
            Edit::Delete { .. } => {
                (ResourceOperationKind::Delete, ResourceOp::Delete(DeleteFile { uri: uri.clone(), options: None }))
            }
        };
        if !supported.contains(&kind) {
            return None;
        }
        operations.push(DocumentChangeOperation::Op(operation));
        if let Edit::Create { text, .. } = edit {
            operations.push(edit_document(uri, None, vec![TextEdit::new(Range::default(), text.clone())]));
        }
    }
    Some(operations)
}

fn edit_document(uri: Url, version: Option<i32>, edits: Vec<TextEdit>) -> DocumentChangeOperation {
    DocumentChangeOperation::Edit(TextDocumentEdit {
        text_document: OptionalVersionedTextDocumentIdentifier { uri, version },
        edits: edits.into_iter().map(OneOf::Left).collect(),
    })
}
