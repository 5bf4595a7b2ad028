//! The answer of `check`.

use schemars::JsonSchema;
use serde::Serialize;

use crate::report::Checked;

#[derive(Serialize, JsonSchema)]
pub struct Check<'a> {
    pub passed: bool,
    /// A stack is all that loads in one folder: its instruction files, those above it, and the skill list.
    pub stacks: Vec<Stack<'a>>,
    /// Instruction files that were not checked, because they are in a skill, sample, template or similar folder.
    pub passed_over: &'a [String],
}

#[derive(Serialize, JsonSchema)]
pub struct Stack<'a> {
    pub path: &'a str,
    pub tokens: usize,
}

pub fn check(checked: &Checked) -> Check<'_> {
    let stacks = checked.stacks.iter().map(|(path, tokens)| Stack { path, tokens: *tokens }).collect();
    Check { passed: checked.passed, stacks, passed_over: &checked.passed_over }
}
