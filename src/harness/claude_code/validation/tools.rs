//! The names of Claude Code's tools, and the names that people write by mistake.

use crate::harness::dropped::meant;
use crate::text::is_one_of;

/// Claude Code's tool names, including old names that still work.
const KNOWN: &str = "Agent AskUserQuestion Bash BashOutput CronCreate CronDelete CronList Edit EnterPlanMode \
    EnterWorktree ExitPlanMode ExitWorktree Glob Grep KillBash KillShell ListMcpResourcesTool LSP Monitor NotebookEdit \
    PowerShell Read ReadMcpResourceTool SendMessage Skill Task TaskCreate TaskGet TaskList TaskOutput TaskStop \
    TaskUpdate TodoWrite ToolSearch WebFetch WebSearch Workflow Write";

/// Tools that were removed, and other agents' tools, each with the tool that does their job.
const REPLACED: [(&str, &str); 5] = [
    ("MultiEdit EditFile Update apply_patch", "Edit"),
    ("ReadFile NotebookRead View LS", "Read"),
    ("WriteFile Create", "Write"),
    ("Shell Run Exec Terminal", "Bash"),
    ("Fetch", "WebFetch"),
];

pub fn is_known(name: &str) -> bool {
    is_one_of(KNOWN, name)
}

/// The tool that an unknown name was probably meant to be. `None` for a name that may be a tool we do not know.
pub fn instead_of(name: &str) -> Option<&'static str> {
    if is_known(name) {
        return None;
    }
    let first_word = name.split([' ', ':', '(']).next().unwrap_or_default();
    let replacement = REPLACED.iter().find(|(old, _)| meant(name, old).is_some()).map(|(_, tool)| *tool);
    let completed =
        || KNOWN.split(' ').find(|tool| name.len() > 2 && tool.strip_prefix(name).is_some_and(|rest| rest.len() == 1));
    meant(first_word, KNOWN).or(replacement).or_else(completed)
}
