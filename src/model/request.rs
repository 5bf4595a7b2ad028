//! What an agent sends before the user's first message: messages, split into sections, and tool definitions.

use std::ops::Range;
use std::sync::Arc;

use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::document::Document;

#[derive(Default)]
pub struct Request {
    /// The messages, one after the other.
    pub text: String,
    /// The messages. Their spans cover the whole text, without gaps or overlaps.
    pub messages: Vec<Message>,
    /// The sections. Their spans also cover the whole text.
    pub sections: Vec<Section>,
    pub tools: Vec<Tool>,
    /// Describes anything else that the agent sends but that is not counted here.
    pub left_out: Option<&'static str>,
}

pub struct Message {
    pub role: Role,
    pub span: Range<usize>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Role {
    System,
    Developer,
    User,
}

/// Where a request's text came from.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Builder {
    /// The agent's own code.
    Real,
    /// Our own outline, used when the agent's code is not available.
    Outline,
    /// Our own code, for an agent whose code we never run. The user's text is exact; the agent's is a placeholder.
    Folded,
    /// A session that the agent recorded.
    Session,
    /// The command needs no request.
    #[default]
    None,
}

#[derive(Clone)]
pub struct Section {
    pub kind: SectionKind,
    pub path: Option<String>,
    /// The name of a skill, or of an unknown section.
    pub name: Option<String>,
    pub span: Range<usize>,
    /// The span of the file's own text, without the agent's wrapper.
    pub body: Option<Range<usize>>,
    /// For a placeholder line, the size of the agent's text that it replaces.
    pub recorded: Option<Recorded>,
    /// Whether this was copied from a recorded session into a request that we rebuilt.
    pub is_from_session: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum SectionKind {
    Preamble,
    Tools,
    Rules,
    /// The agent's paragraph about its own documentation.
    Docs,
    /// The user's system prompt, which replaces the four kinds above.
    System,
    Append,
    AppendFrame,
    Context,
    ContextFrame,
    Skill,
    SkillsFrame,
    Model,
    Cwd,
    Other,
}

impl SectionKind {
    /// Whether the user wrote the section, rather than the agent.
    pub fn is_users(self) -> bool {
        matches!(self, Self::System | Self::Append | Self::Context | Self::Skill)
    }

    pub fn label(self) -> &'static str {
        match self {
            Self::Preamble => "preamble",
            Self::Tools => "tool list",
            Self::Rules => "rules",
            Self::Docs => "docs",
            Self::System => "system prompt",
            Self::Append => "appended text",
            Self::AppendFrame => "appended text's frame",
            Self::Context => "context",
            Self::ContextFrame => "context frame",
            Self::Skill => "skill",
            Self::SkillsFrame => "skill list's frame",
            Self::Model => "model",
            Self::Cwd => "working directory",
            Self::Other => "section",
        }
    }
}

/// A measured size: characters, tokens in o200k_base, and tokens in cl100k_base.
#[derive(Clone, Copy, Default, Deserialize)]
pub struct Recorded(pub usize, pub usize, pub usize);

#[derive(Clone, Default, Deserialize, Serialize)]
pub struct Tool {
    pub name: String,
    #[serde(default)]
    pub description: String,
    #[serde(default)]
    pub parameters: Value,
    #[serde(skip)]
    pub recorded: Option<Recorded>,
    /// Set if this entry is not a whole tool, but the user's text inside one of the agent's tools. Only that text is
    /// counted.
    #[serde(skip)]
    pub part: Option<Arc<Document>>,
    /// The file that holds that text.
    #[serde(skip)]
    pub path: Option<String>,
    #[serde(skip)]
    pub is_from_session: bool,
}

impl Section {
    pub fn new(kind: SectionKind, span: Range<usize>) -> Self {
        Self { kind, path: None, name: None, span, body: None, recorded: None, is_from_session: false }
    }
}

impl Request {
    pub fn section_at(&self, offset: usize) -> &Section {
        &self.sections[self.sections.partition_point(|section| section.span.end <= offset)]
    }

    /// Starts a new message. Text that is appended later belongs to it.
    pub fn start_message(&mut self, role: Role) {
        self.messages.push(Message { role, span: self.text.len()..self.text.len() });
    }

    /// If [`Self::start_message`] was never called, all text goes into one system message.
    fn append(&mut self, text: &str) {
        if self.messages.is_empty() {
            self.start_message(Role::System);
        }
        self.text.push_str(text);
        if let Some(last) = self.messages.last_mut() {
            last.span.end = self.text.len();
        }
    }

    /// Appends text whose sections are known already, with their spans in the whole request.
    pub fn extend(&mut self, text: &str, sections: impl IntoIterator<Item = Section>) {
        self.append(text);
        self.sections.extend(sections);
    }

    /// Appends one of the user's texts, with the agent's wrapper before and after it.
    pub fn push_text(&mut self, kind: SectionKind, path: Option<&String>, [before, text, after]: [&str; 3]) {
        let section = self.push(kind, &[before, text, after].concat());
        section.path = path.cloned();
        section.body = Some(section.span.start + before.len()..section.span.end - after.len());
    }

    /// Appends text as a section of its own.
    pub fn push(&mut self, kind: SectionKind, text: &str) -> &mut Section {
        let start = self.text.len();
        self.append(text);
        self.sections.push_mut(Section::new(kind, start..self.text.len()))
    }

    /// Appends a separator to the last section.
    pub fn separate(&mut self, separator: &str) {
        if let Some(last) = self.sections.len().checked_sub(1) {
            self.append(separator);
            self.sections[last].span.end = self.text.len();
        }
    }
}
