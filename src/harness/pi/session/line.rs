//! The fields that we read from one line of a session file. The text of messages is not decoded.

use serde::Deserialize;
use serde_json::value::RawValue;
use serde_json::{Map, Value};

#[derive(Default, Deserialize)]
#[serde(rename_all = "camelCase", default)]
pub struct Line<'text> {
    pub id: Option<String>,
    pub parent_id: Option<String>,
    /// Set only in the session's header line.
    pub cwd: Option<String>,
    #[serde(borrow)]
    pub message: Option<Message<'text>>,
    /// The checkpoint written by a compaction, which replaces all earlier system entries.
    #[serde(borrow)]
    pub system_message: Option<Message<'text>>,
    /// Set only in an entry that changes the model.
    provider: Option<String>,
    model_id: Option<String>,
}

#[derive(Default, Deserialize)]
#[serde(rename_all = "camelCase", default)]
pub struct Message<'text> {
    pub role: String,
    #[serde(borrow)]
    pub content: Option<&'text RawValue>,
    pub sections: Option<Map<String, Value>>,
    pub tools_added: Vec<Value>,
    pub tools_removed: Vec<Value>,
    /// In milliseconds since 1970.
    pub timestamp: Value,
    /// The tool calls that another tool made, such as those from a script.
    #[serde(borrow)]
    pub nested_calls: Option<&'text RawValue>,
    provider: Option<String>,
    model: Option<String>,
    usage: Value,
}

impl Line<'_> {
    /// The provider and id of the model that this entry selects, or that wrote this message.
    pub fn model(self) -> Option<(String, String)> {
        match self.message {
            Some(message) => message.provider.zip(message.model),
            None => self.provider.zip(self.model_id),
        }
    }
}

impl Message<'_> {
    /// The input tokens that the provider reported for this reply. `None` if the request failed.
    pub fn input_tokens(&self) -> Option<usize> {
        let parts = ["input", "cacheRead", "cacheWrite"].map(|key| self.usage[key].as_u64().unwrap_or(0));
        usize::try_from(parts.into_iter().fold(0, u64::saturating_add)).ok().filter(|&tokens| tokens > 0)
    }
}
