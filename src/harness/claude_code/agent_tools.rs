//! The tools that a subagent may use. If the session starts as a subagent, that subagent's tools decide whether the
//! lists of skills and subagents are sent.

use crate::model::{Cause, Location, Skip};

/// The tools that a subagent may use.
#[derive(Clone, Default)]
pub struct Tools {
    /// The allowed tools. If there are none, the list of subagents says "All tools".
    pub allowed: Vec<String>,
    /// Whether `tools` is absent or `*`. An empty `tools` leaves a session with no tools.
    pub allows_all: bool,
    pub denied: Vec<String>,
}

/// The subagent that the session starts as.
pub struct Chosen {
    pub name: String,
    pub tools: Tools,
    pub file: Option<String>,
}

impl Chosen {
    /// Why the session does not have this tool.
    pub fn without_tool(&self, tool: &str) -> Option<Skip> {
        let Tools { allowed, allows_all, denied } = &self.tools;
        let is_allowed = *allows_all || allowed.iter().any(|rule| is_tool(rule, tool));
        let has = is_allowed && !denied.iter().any(|rule| is_tool(rule, tool));
        (!has).then(|| {
            self.skip(Cause::NoReadingTool, &format!("has no {tool} tool, so the list for that tool is not sent"))
        })
    }

    pub fn skip(&self, cause: Cause, what: &str) -> Skip {
        let reason = format!("the session starts as the subagent `{}`, which {what}", self.name);
        let skip = Skip::new(cause, reason, "Change that subagent's `tools` or `disallowedTools`.");
        skip.by(self.file.as_deref().map(Location::file))
    }
}

/// `Task` is the old name of `Agent`.
pub fn is_tool(rule: &str, tool: &str) -> bool {
    let name = rule.split('(').next().unwrap_or_default();
    name == tool || (name, tool) == ("Task", "Agent")
}
