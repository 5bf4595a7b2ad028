//! The answer of `check`.

use schemars::JsonSchema;
use serde::Serialize;

use crate::report::Checked;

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

pub fn check(checked: &Checked) -> Check<'_> {
    let stacks = checked.stacks.iter().map(|(path, tokens)| Stack { path, tokens: *tokens }).collect();
    Check { passed: checked.passed, stacks }
}
