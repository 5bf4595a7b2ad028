//! The answer of `budget`.

use schemars::JsonSchema;
use serde::Serialize;

use super::common::{Size, share, size};
use super::names::NodeKind;
use crate::budget::tree;
use crate::report;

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

pub fn nodes(level: &[tree::Node]) -> Vec<Node<'_>> {
    level
        .iter()
        .map(|node| Node {
            kind: node.kind.into(),
            label: &node.label,
            path: node.path.as_deref(),
            size: size(node.size),
            children: nodes(&node.children),
        })
        .collect()
}

pub fn budget(budget: &report::Budget) -> Budget<'_> {
    let every_request = budget.counted.every_request();
    Budget {
        every_request: size(every_request),
        harness_text: size(budget.counted.not_users()),
        user_text: size(budget.counted.users()),
        context_window: budget.context_window,
        context_window_share: budget.context_window.map(|window| share(every_request.tokens, window)),
        session: budget.session.as_deref(),
        tree: nodes(&budget.sections),
        on_demand: nodes(&budget.on_demand),
        savings: budget
            .savings
            .iter()
            .map(|saving| Saving { tokens: saving.tokens, what: &saving.what, how: &saving.how })
            .collect(),
    }
}

pub fn folder(row: &report::FolderCost) -> Folder<'_> {
    Folder {
        path: &row.folder,
        size: size(row.prompt),
        tool_tokens: row.tools.tokens,
        user_tokens: row.users.tokens,
        files: row.files,
        skills: row.skills,
    }
}
