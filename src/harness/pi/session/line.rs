//! The fields that we read of one line of a session file. What was said stays undecoded.

use serde::Deserialize;
use serde_json::value::RawValue;
use serde_json::{Map, Value};

#[derive(Default, Deserialize)]
#[serde(rename_all = "camelCase", default)]
pub struct Line<'text> {
    pub id: Option<String>,
    pub parent_id: Option<String>,
    /// In the header.
    pub cwd: Option<String>,
    #[serde(borrow)]
    pub message: Option<Message<'text>>,
    /// A compaction's checkpoint, which stands for all system entries before it.
    #[serde(borrow)]
    pub system_message: Option<Message<'text>>,
    /// In a change of model.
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
    /// The calls that a tool made itself, as a script does.
    #[serde(borrow)]
    pub nested_calls: Option<&'text RawValue>,
    provider: Option<String>,
    model: Option<String>,
    usage: Value,
}

impl Line<'_> {
    /// The provider and the id of the model that was chosen here, or that answered.
    pub fn model(self) -> Option<(String, String)> {
        match self.message {
            Some(message) => message.provider.zip(message.model),
            None => self.provider.zip(self.model_id),
        }
    }
}

impl Message<'_> {
    /// The provider's count of the request that this answers. A request that failed has none.
    pub fn input_tokens(&self) -> Option<usize> {
        let parts = ["input", "cacheRead", "cacheWrite"].map(|key| self.usage[key].as_u64().unwrap_or(0));
        usize::try_from(parts.into_iter().fold(0, u64::saturating_add)).ok().filter(|&tokens| tokens > 0)
    }
}
