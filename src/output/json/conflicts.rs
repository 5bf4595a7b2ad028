//! The answer of `conflicts`, beside its findings.

use schemars::JsonSchema;
use serde::Serialize;

use crate::report::Hearing;

#[derive(Serialize, JsonSchema)]
pub struct Conflicts<'a> {
    /// Null when no judge was used.
    pub judge: Option<Judge<'a>>,
}

#[derive(Serialize, JsonSchema)]
pub struct Judge<'a> {
    pub requests: usize,
    pub tokens: usize,
    pub answered: usize,
    /// Conflicts that were discarded because the judge's quotes did not match the files.
    pub dropped: usize,
    pub failure: Option<&'a str>,
}

pub fn conflicts(hearing: Option<&Hearing>) -> Conflicts<'_> {
    let judge = hearing.map(|&Hearing { requests, tokens, answered, dropped, ref failure }| Judge {
        requests,
        tokens,
        answered,
        dropped,
        failure: failure.as_deref(),
    });
    Conflicts { judge }
}
