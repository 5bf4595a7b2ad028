//! The answer of `budget`.

mod plan;

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::Serialize;

use super::common::{Size, share, size};
use super::names::NodeKind;
use crate::budget::owners::Share;
use crate::budget::tree;
use crate::model;
use crate::report::{self, Body};
use plan::{Owner, Step, Target};

#[derive(Serialize, JsonSchema)]
pub struct Budget<'a> {
    /// The prompt and the tool definitions, with what recent sessions recorded of extensions and MCP servers.
    pub every_request: Size,
    /// Everything except the user's files and skills. `owners` says where it comes from.
    pub harness_text: Size,
    pub user_text: Size,
    pub context_window: Option<usize>,
    pub context_window_share: Option<f64>,
    /// The session file, with --last-session.
    pub session: Option<&'a str>,
    /// The session files that show what extensions and MCP servers add.
    pub recorded_in: &'a [String],
    pub tree: Vec<Node<'a>>,
    /// Skill files, which cost tokens only when the model reads them.
    pub on_demand: Vec<Node<'a>>,
    /// The tokens of each owner, the largest first. They add up to `every_request`.
    pub owners: Vec<Owned<'a>>,
    /// Steps that save tokens, the least harmful first. They do not overlap. Without --target, only the top steps.
    pub plan: Vec<Step<'a>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub target: Option<Target>,
    /// How often skills and tools were used. Present with --usage, and with --target if there are sessions.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub usage: Option<Usage<'a>>,
    /// The price of the request. Present if the model's prices are known and no text is missing from the total.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub cost: Option<Cost>,
}

#[derive(Serialize, JsonSchema)]
pub struct Owned<'a> {
    #[serde(flatten)]
    pub owner: Owner<'a>,
    #[serde(flatten)]
    pub size: Size,
    pub skills: Vec<&'a str>,
    pub tools: Vec<&'a str>,
    /// Whether some of its parts come from one of the sessions in `recorded_in`.
    pub recorded: bool,
}

/// Skills and tools that were not available in any of the sessions are omitted.
#[derive(Serialize, JsonSchema)]
pub struct Usage<'a> {
    pub sessions: usize,
    /// How often each skill was read, by name.
    pub skills: BTreeMap<&'a str, usize>,
    /// How often each tool was called, by name.
    pub tools: BTreeMap<&'a str, usize>,
}

/// The price of `every_request`, in dollars for 1,000 requests.
#[derive(Serialize, JsonSchema)]
pub struct Cost {
    pub uncached: f64,
    pub cached: Option<f64>,
}

/// The first request of the folder's newest session.
#[derive(Serialize, JsonSchema)]
pub struct LastSession {
    /// The prompt and the tool definitions.
    pub tokens: usize,
    /// The part that extensions and MCP servers added.
    pub added_tokens: usize,
    /// The provider's own count, which includes the first message.
    pub provider_tokens: Option<usize>,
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
pub struct Folder<'a> {
    pub path: &'a str,
    /// The size of the prompt.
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
        recorded_in: &budget.lenders,
        tree: nodes(&budget.sections),
        on_demand: nodes(&budget.on_demand),
        owners: budget.owners.iter().map(owned).collect(),
        plan: budget.plan.steps.iter().map(plan::step).collect(),
        target: plan::target(&budget.plan),
        usage: budget.usage.as_ref().map(|counts| usage(counts, &budget.on_demand)),
        cost: budget.cost.map(|report::Cost { uncached, cached }| Cost { uncached, cached }),
    }
}

fn owned(share: &Share) -> Owned<'_> {
    let labels = |kind| share.nodes.iter().filter(|node| node.kind == kind).map(|node| node.label.as_str()).collect();
    let (skills, tools) = (labels(tree::NodeKind::Skill), labels(tree::NodeKind::Tool));
    Owned { owner: plan::owner(&share.owner), size: size(share.size), skills, tools, recorded: share.is_from_session() }
}

fn usage<'a>(usage: &'a model::Usage, skills: &'a [tree::Node]) -> Usage<'a> {
    let reads = |node: &'a tree::Node| Some((node.label.as_str(), *usage.skills.get(node.path.as_ref()?)?));
    Usage {
        sessions: usage.sessions,
        skills: skills.iter().filter_map(reads).collect(),
        tools: usage.tools.iter().map(|(name, calls)| (name.as_str(), *calls)).collect(),
    }
}

pub fn last_session(report: &report::Report) -> Option<LastSession> {
    let session = match &report.body {
        Body::Prompt { last_session, .. } => (*last_session)?,
        Body::Budget(budget) => budget.last_session?,
        _ => return None,
    };
    Some(LastSession { tokens: session.tokens, added_tokens: session.added, provider_tokens: session.by_provider })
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
