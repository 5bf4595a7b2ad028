//! What an agent sends before the first word of the user: messages, cut into sections, and tool definitions.

use std::ops::Range;

use serde::{Deserialize, Serialize};
use serde_json::Value;

#[derive(Default)]
pub struct Request {
    /// The messages, one after the other.
    pub text: String,
    /// They tile the text.
    pub messages: Vec<Message>,
    /// They tile the text too.
    pub sections: Vec<Section>,
    pub tools: Vec<Tool>,
    /// What the agent sends as well, and no count here includes.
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
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Builder {
    /// The agent's own code.
    Real,
    /// Ours, standing in for the agent's, which was not at hand.
    Outline,
    /// Ours, for an agent whose code is never run: the user's text is exact, and the agent's is folded.
    Folded,
    /// A session that the agent recorded.
    Session,
    /// The command needs no request.
    None,
}

#[derive(Clone)]
pub struct Section {
    pub kind: SectionKind,
    pub path: Option<String>,
    /// A skill's name, or that of a section that we do not know.
    pub name: Option<String>,
    pub span: Range<usize>,
    /// Where a file's own text stands, inside the harness's wrapping.
    pub body: Option<Range<usize>>,
    /// For a folded line, the size of the agent's text that it stands for.
    pub recorded: Option<Recorded>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum SectionKind {
    Preamble,
    Tools,
    Rules,
    /// The harness's paragraph about itself.
    Docs,
    /// The text that replaces the four above.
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
    /// Whether the user wrote it, as against the harness.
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

/// Characters, then tokens in o200k_base and in cl100k_base.
#[derive(Clone, Copy, Default, Deserialize)]
pub struct Recorded(pub usize, pub usize, pub usize);

#[derive(Clone, Deserialize, Serialize)]
pub struct Tool {
    pub name: String,
    #[serde(default)]
    pub description: String,
    #[serde(default)]
    pub parameters: Value,
    #[serde(skip)]
    pub recorded: Option<Recorded>,
}

impl Section {
    pub fn new(kind: SectionKind, span: Range<usize>) -> Self {
        Self { kind, path: None, name: None, span, body: None, recorded: None }
    }
}

impl Request {
    /// What is appended from now on belongs to a new message.
    pub fn start_message(&mut self, role: Role) {
        self.messages.push(Message { role, span: self.text.len()..self.text.len() });
    }

    /// Without [`Self::start_message`], all is one system message.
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

    /// Appends one of the user's texts, between the agent's wrapping.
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
