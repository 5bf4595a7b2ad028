//! A request with its sizes.

use schemars::JsonSchema;
use serde::Serialize;
use serde_json::Value;

use super::common::{Size, share, size};
use super::names::{Role, SectionKind};
use crate::budget::Counted;
use crate::report;

#[derive(Serialize, JsonSchema)]
pub struct Counts<'a> {
    pub total: Total<'a>,
    /// The prompt's messages. They cover the prompt without gaps or overlaps.
    pub messages: Vec<Message>,
    /// The prompt's sections. They cover the prompt without gaps or overlaps, and add up to `total`.
    pub sections: Vec<Section<'a>>,
    /// The tool definitions, in request order.
    pub tools: Vec<Tool<'a>>,
}

/// The prompt without the tool definitions. In an outline, each placeholder line counts as the text that it replaces.
#[derive(Serialize, JsonSchema)]
pub struct Total<'a> {
    #[serde(flatten)]
    pub size: Size,
    pub tokenizer: &'a str,
    /// False when the agent may send text that is not counted, or when its own text is only estimated.
    pub complete: bool,
    /// Describes text that the agent also sends, but that the total does not include.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub left_out: Option<&'a str>,
}

#[derive(Serialize, JsonSchema)]
pub struct Message {
    pub role: Role,
    /// UTF-8 byte offsets.
    pub start: usize,
    pub end: usize,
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
    /// Its share of all tokens in the prompt and the tool definitions, from 0 to 1.
    pub share: f64,
}

/// A tool's size is the size of its name, description and parameters as compact JSON.
#[derive(Serialize, JsonSchema)]
pub struct Tool<'a> {
    pub name: &'a str,
    pub description: &'a str,
    pub parameters: &'a Value,
    #[serde(flatten)]
    pub size: Size,
    pub share: f64,
}

pub fn counts<'a>(counted: &'a Counted, report: &report::Report) -> Counts<'a> {
    let whole = counted.every_request().tokens;
    let sections = counted.request.sections.iter().zip(&counted.sections).map(|(section, &own)| Section {
        kind: section.kind.into(),
        path: section.path.as_deref(),
        name: section.name.as_deref(),
        start: section.span.start,
        end: section.span.end,
        size: size(own),
        share: share(own.tokens, whole),
    });
    let tools = counted.request.tools.iter().zip(&counted.tools).map(|(tool, &own)| Tool {
        name: &tool.name,
        description: &tool.description,
        parameters: &tool.parameters,
        size: size(own),
        share: share(own.tokens, whole),
    });
    let total = Total {
        size: size(counted.total()),
        tokenizer: counted.tokenizer.name(),
        complete: report.is_complete() && counted.request.left_out.is_none(),
        left_out: counted.request.left_out,
    };
    let messages = counted.request.messages.iter().map(|message| Message {
        role: message.role.into(),
        start: message.span.start,
        end: message.span.end,
    });
    Counts { total, messages: messages.collect(), sections: sections.collect(), tools: tools.collect() }
}
