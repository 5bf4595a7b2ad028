//! The JSON report, version 1. It is a promise: keys may be added, and none may change or go.
//! The doc comments are the published schema's descriptions.

use schemars::JsonSchema;
use serde::Serialize;
use serde_json::Value;

use crate::budget::tree::NodeKind;
use crate::builder::SectionKind;
use crate::harness::{Cause, Decider, FileKind, Scope};
use crate::report::Source;
use crate::rules::Severity;

/// What `--format json` prints. Paths are absolute, spelled as the harness spells them.
#[derive(Serialize, JsonSchema)]
#[schemars(title = "pi-inspect report")]
pub struct Report<'a> {
    #[schemars(extend("const" = 1))]
    pub schema_version: u32,
    pub harness: Harness<'a>,
    pub repository: &'a str,
    pub cwd: &'a str,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub trust: Option<Trust<'a>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub model: Option<Model<'a>>,
    /// What cannot be known without running the harness; empty when the answer is exact.
    pub caveats: Vec<&'a str>,
    /// From `prompt`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub prompt: Option<&'a str>,
    /// From `prompt` and `budget`.
    #[serde(flatten)]
    pub counts: Option<Counts<'a>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub budget: Option<Budget<'a>>,
    /// From `budget --all`, the most expensive first.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub folders: Option<Vec<Folder<'a>>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub diff: Option<Diff<'a>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub audit: Option<Audit<'a>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub check: Option<Check<'a>>,
    /// The loaded ones first, in prompt order.
    pub files: Vec<File<'a>>,
    pub findings: Vec<Finding<'a>>,
}

#[derive(Serialize, JsonSchema)]
pub struct Harness<'a> {
    pub name: &'a str,
    pub version: Option<&'a str>,
    pub builder: Source,
    pub path: Option<&'a str>,
}

#[derive(Serialize, JsonSchema)]
pub struct Trust<'a> {
    pub trusted: bool,
    pub decided_by: Decider,
    pub reason: &'a str,
    pub location: Option<Location<'a>>,
    /// From `prompt`, when trust would change something.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub approve_would_add: Option<Gain>,
}

#[derive(Serialize, JsonSchema)]
pub struct Gain {
    pub files: usize,
    /// Negative when the project's files replace longer text; null when it cannot be known.
    pub tokens: Option<i64>,
}

#[derive(Serialize, JsonSchema)]
pub struct Model<'a> {
    pub provider: &'a str,
    pub id: &'a str,
    pub name: &'a str,
    pub context_window: Option<usize>,
}

#[derive(Clone, Copy, Serialize, JsonSchema)]
pub struct Size {
    /// Unicode scalar values.
    pub chars: usize,
    pub tokens: usize,
}

#[derive(Serialize, JsonSchema)]
pub struct Counts<'a> {
    pub total: Total<'a>,
    /// They tile the prompt, and add up to `total`.
    pub sections: Vec<Section<'a>>,
    /// In request order.
    pub tools: Vec<Tool<'a>>,
}

/// The prompt without the tool definitions. In an outline, folded lines count as the text that they stand for.
#[derive(Serialize, JsonSchema)]
pub struct Total<'a> {
    #[serde(flatten)]
    pub size: Size,
    pub tokenizer: &'a str,
    /// False when there are caveats.
    pub complete: bool,
}

#[derive(Serialize, JsonSchema)]
pub struct Section<'a> {
    pub kind: SectionKind,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub path: Option<&'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub name: Option<&'a str>,
    /// UTF-8 byte offsets.
    pub start: usize,
    pub end: usize,
    #[serde(flatten)]
    pub size: Size,
    /// Of the tokens of the prompt and the tool definitions together, from 0 to 1.
    pub share: f64,
}

/// Its size is that of name, description and parameters as compact JSON.
#[derive(Serialize, JsonSchema)]
pub struct Tool<'a> {
    pub name: &'a str,
    pub description: &'a str,
    pub parameters: &'a Value,
    #[serde(flatten)]
    pub size: Size,
    pub share: f64,
}

#[derive(Serialize, JsonSchema)]
pub struct Budget<'a> {
    /// The prompt and the tool definitions.
    pub every_request: Size,
    pub harness_text: Size,
    pub user_text: Size,
    pub context_window: Option<usize>,
    pub context_window_share: Option<f64>,
    /// The session file, with --last-session.
    pub session: Option<&'a str>,
    pub tree: Vec<Node<'a>>,
    /// Skill files, paid only when they are used.
    pub on_demand: Vec<Node<'a>>,
    pub savings: Vec<Saving<'a>>,
}

#[derive(Serialize, JsonSchema)]
pub struct Node<'a> {
    pub kind: NodeKind,
    pub label: &'a str,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub path: Option<&'a str>,
    #[serde(flatten)]
    pub size: Size,
    pub children: Vec<Node<'a>>,
}

#[derive(Serialize, JsonSchema)]
pub struct Saving<'a> {
    pub tokens: usize,
    pub what: &'a str,
    pub how: &'a str,
}

#[derive(Serialize, JsonSchema)]
pub struct Folder<'a> {
    pub path: &'a str,
    /// Of the prompt.
    #[serde(flatten)]
    pub size: Size,
    pub tool_tokens: usize,
    pub user_tokens: usize,
    pub files: usize,
    pub skills: usize,
}

#[derive(Serialize, JsonSchema)]
pub struct Diff<'a> {
    pub differs: bool,
    pub tokenizer: &'a str,
    pub before: Side<'a>,
    pub after: Side<'a>,
    pub sections: Vec<Change<'a>>,
    /// A unified diff.
    pub text: &'a str,
}

#[derive(Serialize, JsonSchema)]
pub struct Side<'a> {
    pub name: &'a str,
    /// Of the prompt and the tool definitions.
    pub tokens: usize,
}

#[derive(Serialize, JsonSchema)]
pub struct Change<'a> {
    /// Null for a tool definition.
    pub kind: Option<SectionKind>,
    pub label: &'a str,
    pub path: Option<&'a str>,
    pub before: usize,
    pub after: usize,
    pub change: i64,
}

#[derive(Serialize, JsonSchema)]
pub struct Audit<'a> {
    pub without_trust: Vec<Item<'a>>,
    pub keep_out: &'a str,
    pub with_trust: Vec<Item<'a>>,
    pub here_and_now: Vec<Item<'a>>,
    pub folders: usize,
    pub read: &'a [String],
    pub not_read: Vec<Item<'a>>,
}

#[derive(Serialize, JsonSchema)]
pub struct Item<'a> {
    pub text: &'a str,
    pub location: Option<Location<'a>>,
}

#[derive(Serialize, JsonSchema)]
pub struct Check<'a> {
    pub passed: bool,
    pub stacks: Vec<Stack<'a>>,
}

#[derive(Serialize, JsonSchema)]
pub struct Stack<'a> {
    pub path: &'a str,
    pub tokens: usize,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Status {
    /// It reaches the prompt.
    Loaded,
    Skipped,
}

#[derive(Serialize, JsonSchema)]
pub struct File<'a> {
    pub path: &'a str,
    pub kind: FileKind,
    pub scope: Scope,
    pub status: Status,
    pub reason: &'a str,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub cause: Option<Cause>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub fix: Option<&'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub decided_by: Option<Location<'a>>,
}

#[derive(Serialize, JsonSchema)]
pub struct Finding<'a> {
    pub rule: &'a str,
    pub severity: Severity,
    pub message: &'a str,
    pub fix: &'a str,
    /// The first is the main one.
    pub locations: Vec<Location<'a>>,
    /// Lines to show as they are, such as a diff.
    pub detail: &'a [String],
    /// The same across runs and machines, while the finding's own lines stay.
    pub fingerprint: String,
    /// With --baseline: that revision has it already, so it does not fail.
    pub in_baseline: bool,
}

#[derive(Serialize, JsonSchema)]
pub struct Location<'a> {
    pub path: &'a str,
    /// From 1.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub line: Option<usize>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub quote: Option<&'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub label: Option<&'a str>,
}
